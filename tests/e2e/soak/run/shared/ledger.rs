//! Who wrote each line and what became of it, from the soak's own acts and from git. No two lines are alike.
//! Nothing here comes from agentmash's records, or from its idea of what a command would do.

use std::collections::{BTreeMap, BTreeSet};

use super::commands::Kind;
use super::tree::{State, lines_of};

/// An agent's number, or [`PERSON`].
pub type Who = usize;
pub const AGENTS: usize = 4;
pub const PERSON: Who = AGENTS;

type People = BTreeSet<Who>;

/// How surely agentmash has had its chance to keep a copy of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    /// A person wrote it, and no hook has fired since.
    Unseen,
    /// A hook has fired, and may have left the looking to a worker.
    Due,
    Seen,
}

#[derive(Debug)]
struct Line {
    author: Who,
    sight: Sight,
    /// Somebody read it and wrote another in its place, so nobody wants it back.
    is_replaced: bool,
    /// The step at which it last went from the disk, and by whose hand.
    went: Option<(usize, Who)>,
}

/// A command that an agent ran.
pub struct Act<'a> {
    pub who: Who,
    pub kind: Kind,
    pub command: &'a str,
    pub succeeded: bool,
    pub refusals: &'a [String],
}

#[derive(Default)]
pub struct Ledger {
    lines: BTreeMap<String, Line>,
    /// Who made each path or moved a file there, and who took each away. That is work too, with no line to show.
    makers: BTreeMap<String, People>,
    removers: BTreeMap<String, People>,
    stash_owners: BTreeMap<String, People>,
    /// The step at which each agent last heard of a loss.
    told: BTreeMap<Who, usize>,
    pub step: usize,
    pub state: State,
    pub counts: BTreeMap<&'static str, usize>,
    /// Each begins with the name of its check.
    pub failures: Vec<String>,
}

pub const WRITTEN: &str = "Lines written";
pub const WIPED_BY_AGENTS: &str = "Lines wiped by agents";
pub const WIPED_BY_HAND: &str = "Lines wiped by the person";
pub const OVER_OTHERS: &str = "Commands refused over somebody else's work";
pub const OVER_OWN: &str = "Commands let through over only the caller's work";
pub const TOLD: &str = "Notes of a loss";
pub const RESCUED: &str = "Lines that only a rescue brought back";

impl Ledger {
    pub fn count(&mut self, what: &'static str, more: usize) {
        *self.counts.entry(what).or_default() += more;
    }

    fn fail(&mut self, check: &str, what: &str) {
        self.failures.push(format!("{check}: step {}: {what}", self.step));
    }

    pub fn new_line(&mut self, author: Who, sight: Sight) -> String {
        let text = format!("export const mark{} = \"by {author}\";", self.lines.len());
        self.lines.insert(text.clone(), Line { author, sight, is_replaced: false, went: None });
        self.count(WRITTEN, 1);
        text
    }

    pub fn replace(&mut self, text: &str) {
        self.lines.get_mut(text).into_iter().for_each(|line| line.is_replaced = true);
    }

    pub fn made(&mut self, path: &str, who: Who) {
        self.makers.entry(path.to_owned()).or_default().insert(who);
    }

    /// Moves the lines on disk from one sight to a surer one.
    pub fn promote(&mut self, from: Sight, to: Sight) {
        for text in lines_of(&self.state.disk) {
            self.lines
                .get_mut(text)
                .filter(|line| line.sight == from)
                .into_iter()
                .for_each(|line| line.sight = to);
        }
    }

    pub fn told(&mut self, who: Who) {
        self.told.insert(who, self.step);
        self.count(TOLD, 1);
    }

    fn authors<'a>(&self, lines: impl Iterator<Item = &'a String>) -> People {
        lines.filter_map(|text| Some(self.lines.get(text)?.author)).collect()
    }

    /// Those who have uncommitted work in these paths.
    pub fn owners<'a>(&self, paths: impl IntoIterator<Item = &'a String>) -> People {
        let (in_head, mut owners) = (lines_of(&self.state.head), People::new());
        for path in paths {
            let [disk, index, head] = self.state.versions(path);
            let lines = disk.into_iter().chain(index).flatten();
            owners.extend(self.authors(lines.filter(|line| !in_head.contains(line))));
            match (head, disk.and(index)) {
                (None, _) => owners.extend(self.makers.get(path).into_iter().flatten()),
                (Some(_), None) => owners.extend(self.removers.get(path).into_iter().flatten()),
                _ => (),
            }
        }
        owners
    }

    /// Those whose work a step really discarded, took or moved.
    fn touched(&self, after: &State) -> People {
        let before = &self.state;
        let changed = before.paths().into_iter().filter(|path| before.versions(path) != after.versions(path));
        let gone = before.stashes.iter().filter(|stash| !after.stashes.contains(stash));
        self.owners(changed)
            .into_iter()
            .chain(gone.flat_map(|stash| self.stash_owners[stash].clone()))
            .collect()
    }

    /// The wanted lines that a step left neither on disk nor in a commit.
    fn wiped(&self, after: &State) -> Vec<String> {
        let is_wanted = |text: &&String| self.lines.get(*text).is_some_and(|line| !line.is_replaced);
        self.state.kept().difference(&after.kept()).copied().filter(is_wanted).cloned().collect()
    }

    /// Holds the answer that a command got against what it then did.
    pub fn judge(&mut self, act: &Act, after: &State) {
        let mut at_stake = self.touched(after);
        // What a failed command would have touched cannot be seen, and a switch moves all that is there.
        if !act.succeeded || act.kind == Kind::Switch {
            at_stake.extend(self.owners(self.state.paths()));
        }
        match act.kind {
            Kind::Switch => at_stake.extend(self.authors(lines_of(&self.state.disk).into_iter())),
            Kind::Pop => at_stake
                .extend(self.state.stashes.first().into_iter().flat_map(|top| &self.stash_owners[top])),
            _ => (),
        }
        let (who, command) = (act.who, act.command);
        let refusal = act.refusals.iter().find(|text| text.contains("[AgentMash: WORK AT RISK]"));
        match (refusal, at_stake.iter().any(|owner| *owner != who)) {
            (Some(_), true) => self.count(OVER_OTHERS, 1),
            (Some(text), false) => {
                self.fail("own work", &format!("agent {who} was refused `{command}`: {text}"))
            }
            (None, false) if act.succeeded && !at_stake.is_empty() => self.count(OVER_OWN, 1),
            (None, _) => (),
        }

        let staged = lines_of(&after.index);
        let mut theirs = self.wiped(after);
        theirs.retain(|text| self.lines[text].author != who && !staged.contains(text));
        if refusal.is_none() && !theirs.is_empty() {
            self.fail("unguarded", &format!("agent {who} was let run `{command}`, which wiped {theirs:?}"));
        }
    }

    /// A rescue merges, so it must take away nothing that is wanted.
    pub fn judge_rescue(&mut self, command: &str, after: &State) {
        let wiped = self.wiped(after);
        if !wiped.is_empty() {
            self.fail("overwritten", &format!("`{command}` wiped {wiped:?}"));
        }
    }

    /// Takes in what one member's command did to the checkout.
    pub fn advance(&mut self, who: Who, after: State) {
        let mut stashed = self.touched(&after);
        stashed.insert(who);
        for stash in &after.stashes {
            self.stash_owners.entry(stash.clone()).or_insert_with(|| stashed.clone());
        }

        let wiped = self.wiped(&after);
        self.count(if who == PERSON { WIPED_BY_HAND } else { WIPED_BY_AGENTS }, wiped.len());
        for text in lines_of(&self.state.disk).difference(&lines_of(&after.disk)) {
            let Some(line) = self.lines.get_mut(*text) else { continue };
            line.went = Some((self.step, who));
            // An agent's command has a hook before it, which is agentmash's chance to see what goes.
            if who != PERSON {
                line.sight = Sight::Seen;
            }
        }

        if after.stashes.is_empty() {
            self.removers
                .retain(|path, _| !(after.disk.contains_key(path) && after.index.contains_key(path)));
        }
        let mut makers = People::from([who]);
        for path in self.state.disk.keys().filter(|path| !after.disk.contains_key(*path)) {
            self.removers.entry(path.clone()).or_default().insert(who);
            makers.extend(
                self.makers.get(path).filter(|_| !self.state.head.contains_key(path)).into_iter().flatten(),
            );
        }
        for path in after.disk.keys().filter(|path| !self.state.disk.contains_key(*path)) {
            self.makers.entry(path.clone()).or_insert_with(|| makers.clone());
        }
        self.state = after;
    }

    /// The seen and wanted lines that are neither on disk nor in a commit.
    pub fn missing(&self) -> BTreeSet<String> {
        let kept = self.state.kept();
        let owed = self.lines.iter().filter(|(_, line)| line.sight == Sight::Seen && !line.is_replaced);
        owed.map(|(text, _)| text).filter(|text| !kept.contains(text)).cloned().collect()
    }

    /// Each agent must have heard of a loss since another hand took a line of its own that is still missing.
    pub fn judge_notes(&mut self) {
        for text in self.missing() {
            let Line { author, went: Some((step, by)), .. } = self.lines[&text] else { continue };
            if author != PERSON && author != by && self.told.get(&author).is_none_or(|told| *told < step) {
                self.fail(
                    "untold",
                    &format!("agent {author} never heard that {by} took `{text}` at step {step}"),
                );
            }
        }
    }

    /// No rescue brought this line back. It is reported once.
    pub fn give_up(&mut self, text: &str) {
        let line = format!("{:?}", self.lines[text]);
        self.fail("beyond rescue", &format!("`{text}`: {line}"));
        self.replace(text);
    }
}
