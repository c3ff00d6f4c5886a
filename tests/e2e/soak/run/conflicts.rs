//! Which branches conflict according to git, and whether anyone had been warned.

use std::collections::BTreeSet;

use super::code;
use super::desk::Desk;
use super::ledger::{Advice, Edit, Ledger, Report, TRUNK};
use super::office::Office;
use super::records::Logs;

/// Two branches that git cannot merge in one file, with the edits that meet in each of its conflicts. The second
/// branch may have been squashed, and then the first conflicts with trunk.
#[derive(Debug, Clone)]
pub struct Pair {
    pub branches: [String; 2],
    pub path: String,
    pub edits: Vec<[Edit; 2]>,
}

/// Merges every desk's last commit with every other's, and with trunk.
pub fn pairs(office: &Office, desks: &[Desk<'_>]) -> Vec<Pair> {
    let (hub, ledger) = (&office.hub, office.ledger().clone());
    let judge = hub.root.join("judge.git");
    hub.sh(&hub.root, "git clone -q --bare --single-branch origin.git judge.git");
    let mut names: Vec<&str> = desks.iter().map(|desk| desk.at.branch.as_str()).collect();
    for (desk, name) in desks.iter().zip(&names) {
        hub.sh(&judge, &format!("git fetch -q '{}' {name}:{name}", desk.at.dir.display()));
    }
    names.push(TRUNK);
    let mut pairs: Vec<Pair> = Vec::new();
    for (at, ours) in names.iter().enumerate() {
        for theirs in &names[at + 1..] {
            let merge = [
                "-c",
                "merge.conflictStyle=diff3",
                "merge-tree",
                "--write-tree",
                "--name-only",
                "--no-messages",
            ];
            let merged = hub.run(hub.command("git", &judge).args(merge).args([ours, theirs]), b"");
            let mut lines = merged.stdout.lines();
            let tree = lines.next().unwrap_or_else(|| panic!("{merged:?}"));
            for path in lines {
                for sides in conflicts_in(&hub.sh(&judge, &format!("git show {tree}:{path}"))) {
                    let edits =
                        sides.map(|name| ledger.edits.iter().find(|edit| edit.name == name).unwrap().clone());
                    // What a branch has only taken over from trunk is judged in the merge with trunk.
                    if edits[0].branch != *ours || (edits[1].branch != *theirs && *theirs != TRUNK) {
                        continue;
                    }
                    let branches = edits.each_ref().map(|edit| edit.branch.clone());
                    match pairs.iter_mut().find(|pair| pair.branches == branches && pair.path == path) {
                        Some(pair) => pair.edits.push(edits),
                        None => pairs.push(Pair { branches, path: path.to_owned(), edits: vec![edits] }),
                    }
                }
            }
        }
    }
    pairs
}

/// The edits on the two sides of each conflict in a merged file.
fn conflicts_in(merged: &str) -> Vec<[&str; 2]> {
    let after = |marker: &'static str| merged.split(marker).skip(1).map(|side| code::author(side).unwrap());
    after("<<<<<<<").zip(after("=======")).map(Into::into).collect()
}

/// Someone on `branch` was told that the work on `other` conflicts with theirs in `path`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    pub at: i64,
    pub branch: String,
    /// `None` for a checkout with a detached HEAD, which is in the middle of a squash.
    pub other: Option<String>,
    pub path: String,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', '(', ')']).map(|word| word.trim_end_matches('.').trim_start_matches("origin/"))
}

fn branches_in(text: &str) -> impl Iterator<Item = String> {
    words(text).filter(|word| *word == TRUNK || word.starts_with("topic-")).map(str::to_owned)
}

/// The conflicts that a hook's text names. A forecast of `clean` or `unknown` is no warning.
pub fn warnings_in(advice: &Advice) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for advisory in advice.text.split("[AgentMash: ") {
        let Some(path) = words(advisory).find(|word| word.starts_with("src/")) else { continue };
        let (first, rest) = advisory.split_once("Also here: ").unwrap_or((advisory, ""));
        let sides = first.split_once(" will conflict ").or(first.split_once(" will still conflict "));
        let mut others = Vec::from_iter(sides.iter().flat_map(|(sides, _)| branches_in(sides).map(Some)));
        others.extend((sides.is_some() && others.is_empty()).then_some(None));
        for named in rest.split("; ").filter(|named| named.contains("conflict")) {
            others.extend(branches_in(named).map(Some));
        }
        let (at, branch) = (advice.at, &advice.branch);
        warnings.extend(others.into_iter().map(|other| Warning {
            at,
            branch: branch.clone(),
            other,
            path: path.to_owned(),
        }));
    }
    warnings
}

/// Two branches in a file, and the verdict of `agentmash check` on them.
pub type Forecast = (Warning, String);

pub fn forecasts_at(desk: &Desk<'_>) -> Vec<Forecast> {
    let answer = desk.at.world.agentmash(&desk.at.dir, &["check", "--json"]).ok().json();
    let mut forecasts = Vec::new();
    for file in answer["files"].as_array().unwrap() {
        for holder in file["holders"].as_array().unwrap() {
            let other = branches_in(holder["branch"].as_str().unwrap_or_default()).next();
            let path = file["path"].as_str().unwrap().to_owned();
            let about = Warning { at: i64::MAX, branch: desk.at.branch.clone(), other, path };
            forecasts.push((about, holder["forecast"].as_str().unwrap_or_default().to_owned()));
        }
    }
    forecasts
}

/// The conflicts that `agentmash check` shows a person.
pub fn checked_by(desk: &Desk<'_>) -> BTreeSet<Warning> {
    let conflicts = forecasts_at(desk).into_iter().filter(|(_, verdict)| verdict == "conflict");
    conflicts.map(|(warning, _)| warning).collect()
}

/// How a pair was warned, or why that could not be by the time of the edit that made the conflict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum How {
    InTimeOnOneMachine,
    InTimeAcrossMachines,
    /// Neither branch has an agent left.
    ByCheck,
    AfterAPersonsEdit,
    AfterAKilledHook,
    AfterAnOpaqueCommand,
    AfterAFetch,
    AfterTheRecordCame,
}

impl How {
    pub fn describe(self) -> &'static str {
        match self {
            Self::InTimeOnOneMachine => "by the time of the second edit, on one machine",
            Self::InTimeAcrossMachines => "by the time of the second edit, across machines",
            Self::ByCheck => "by `agentmash check`, as no agent is on either branch",
            Self::AfterAPersonsEdit => "later: the second edit was a person's",
            Self::AfterAKilledHook => "later: a hook of the second edit was killed",
            Self::AfterAnOpaqueCommand => "later: the second edit was a `sed -i`",
            Self::AfterAFetch => {
                "later: the first edit had landed from this machine, and had not been fetched"
            }
            Self::AfterTheRecordCame => "later: the first edit had not reached that machine",
        }
    }
}

pub struct Judge<'a> {
    pub ledger: &'a Ledger,
    pub logs: &'a Logs,
    /// What agents were told, and what people found with `agentmash check`.
    pub told: Vec<Warning>,
    pub checked: &'a BTreeSet<Warning>,
}

impl Judge<'_> {
    /// Why the hook before `second` could not know that it conflicts with `first`.
    fn excuse(&self, first: &Edit, second: &Edit) -> Option<How> {
        let (theirs, ours) = (self.ledger.branch_of(first), self.ledger.branch_of(second));
        let (is_near, has_landed) =
            (theirs.home == ours.home, theirs.landed.is_some_and(|at| at <= second.ended));
        let is_fetched = theirs.base_at(second.ended) <= second.fetched;
        let has_come = self.logs.homes[ours.home].iter().any(|entry| {
            (entry.text("event_type"), entry.text("git_branch"), entry.text("file_path"))
                == ("edit", &first.branch, &first.path)
                && entry.ts >= first.writing
                && entry.stored < second.began
        });
        match second.report {
            Report::None => Some(How::AfterAPersonsEdit),
            _ if second.has_killed_hook => Some(How::AfterAKilledHook),
            _ if second.is_opaque => Some(How::AfterAnOpaqueCommand),
            _ if !is_fetched && has_landed && is_near => Some(How::AfterAFetch),
            _ if first.ended >= second.began || !(is_near || (has_landed && is_fetched) || has_come) => {
                Some(How::AfterTheRecordCame)
            }
            _ => None,
        }
    }

    fn is_about(&self, warning: &Warning, pair: &Pair) -> bool {
        let [ours, theirs] = &pair.branches;
        let (other, is_on_trunk) =
            (warning.other.as_ref(), self.ledger.branch(theirs).unwrap().landed.is_some());
        let names_theirs = other.is_some_and(|other| other == theirs || (is_on_trunk && other == TRUNK));
        warning.path == pair.path
            && ((warning.branch == *ours && names_theirs)
                || (warning.branch == *theirs && other == Some(ours)))
    }

    /// How the pair was warned, or what is wrong.
    pub fn verdict(&self, pair: &Pair) -> Result<How, String> {
        let warned =
            self.told.iter().filter(|warning| self.is_about(warning, pair)).map(|warning| warning.at).min();
        let (mut made, mut excuse) = (i64::MAX, None);
        for [one, other] in &pair.edits {
            let (first, second) = if one.began <= other.began { (one, other) } else { (other, one) };
            let why_not = self.excuse(first, second);
            if why_not.is_none() && warned.is_none_or(|at| at > second.ended) {
                return Err(format!("unwarned: {second:?} was let through over {first:?}"));
            }
            made = made.min(second.ended.max(first.ended));
            excuse = excuse.or(why_not);
        }
        let [ours, theirs] = pair.branches.each_ref().map(|name| self.ledger.branch(name).unwrap());
        let has_agent =
            [ours, theirs].iter().any(|branch| branch.session.is_some() && branch.landed.is_none());
        match (warned, excuse) {
            (Some(at), Some(excuse)) if at > made => Ok(excuse),
            (Some(_), _) if ours.home == theirs.home => Ok(How::InTimeOnOneMachine),
            (Some(_), _) => Ok(How::InTimeAcrossMachines),
            (None, _) if !has_agent && self.checked.iter().any(|shown| self.is_about(shown, pair)) => {
                Ok(How::ByCheck)
            }
            (None, _) => Err(format!("unwarned: nobody was ever told of {pair:?}")),
        }
    }

    /// Each forecast about an open branch on another machine, and the verdict that git gives.
    pub fn across_machines<'f>(
        &self,
        forecasts: &'f [Forecast],
        pairs: &[Pair],
    ) -> Vec<(&'f Forecast, &'static str)> {
        let judged = |forecast: &'f Forecast| {
            let (about, ours) = (&forecast.0, self.ledger.branch(&forecast.0.branch)?);
            self.ledger
                .branch(about.other.as_ref()?)
                .filter(|it| it.home != ours.home && it.landed.is_none())?;
            Some((
                forecast,
                if pairs.iter().any(|pair| self.is_about(about, pair)) { "conflict" } else { "clean" },
            ))
        };
        forecasts.iter().filter_map(judged).collect()
    }

    /// The warnings about two branches that had never changed the same function.
    pub fn false_alarms(&self) -> Vec<String> {
        let is_founded = |warning: &&Warning| {
            let in_file = || {
                self.ledger.edits.iter().filter(|edit| edit.path == warning.path && edit.began <= warning.at)
            };
            let other = warning.other.as_deref().and_then(|name| self.ledger.branch(name));
            // A branch also has the squashes that it rests on. Those that ours began with cannot conflict.
            let squashes = self.ledger.branch(&warning.branch).unwrap().base_at(0) + 1
                ..=other.map_or(usize::MAX, |other| other.base_at(warning.at));
            let is_theirs = |edit: &&Edit| {
                let branch = self.ledger.branch_of(edit);
                let has_landed = branch.landed.is_some_and(|at| at <= warning.at);
                warning.other.as_ref() == Some(&edit.branch)
                    || (has_landed && squashes.contains(&branch.base_at(warning.at)))
            };
            let mut ours = in_file().filter(|edit| edit.branch == warning.branch);
            warning.other.as_ref() != Some(&warning.branch)
                && ours.any(|ours| in_file().filter(is_theirs).any(|theirs| theirs.function == ours.function))
        };
        let unfounded = self.told.iter().chain(self.checked).filter(|warning| !is_founded(warning));
        unfounded.map(|warning| format!("false alarm: {warning:?}")).collect()
    }
}
