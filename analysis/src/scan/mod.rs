//! What a repository's history says about agents getting in each other's way.

mod attribution;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use attribution::{Credit, Maker, credits};
pub use attribution::{Signature, Trace};

use crate::group;
use crate::time::iso;

/// A larger commit is a reformatting, a move or an import, which overlaps with everything.
pub const MAX_FILES: usize = 100;
const MAX_HOT_FILES: usize = 10;

#[derive(Debug, Clone, Default)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    /// When it was authored, which a rebase leaves alone.
    pub ts: i64,
    pub author_name: String,
    pub author_email: String,
    pub committer_name: String,
    pub committer_email: String,
    pub message: String,
    /// Empty for a merge.
    pub files: Vec<String>,
    /// For a merge that was replayed, the files that conflicted.
    pub conflicts: Option<Vec<String>>,
}

impl Commit {
    fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

#[derive(Debug, Serialize)]
pub struct Scan {
    pub commits: Commits,
    pub agents: Vec<Agent>,
    pub overlaps: Overlaps,
    pub hottest_files: Vec<HotFile>,
    pub merges: Merges,
}

/// Merges are counted apart.
#[derive(Debug, Default, Serialize)]
pub struct Commits {
    pub total: usize,
    pub by_agents: usize,
    pub unattributed: usize,
    pub automation: usize,
    /// Counted above, and left out of the overlaps.
    pub too_large: usize,
}

#[derive(Debug, Serialize)]
pub struct Agent {
    pub name: String,
    pub commits: usize,
    pub people: usize,
    pub attributed_by: BTreeMap<Trace, usize>,
}

/// "Human" stands for a commit with no trace of an agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Overlaps {
    pub agent_agent: usize,
    pub agent_human: usize,
    pub human_human: usize,
}

impl Overlaps {
    pub fn with_agents(self) -> usize {
        self.agent_agent + self.agent_human
    }

    pub fn total(self) -> usize {
        self.with_agents() + self.human_human
    }
}

#[derive(Debug, Serialize)]
pub struct HotFile {
    pub path: String,
    pub commits: usize,
    pub sessions: usize,
    pub overlaps: Overlaps,
}

#[derive(Debug, Default, Serialize)]
pub struct Merges {
    /// Those with two parents.
    pub total: usize,
    pub replayed: usize,
    /// Those whose only conflicts were in files that are left out.
    pub conflicted_in_left_out_files: usize,
    /// Newest first.
    pub conflicted: Vec<Conflict>,
}

#[derive(Debug, Serialize)]
pub struct Conflict {
    pub commit: String,
    pub date: String,
    pub subject: String,
    pub files: Vec<String>,
    pub resolved_by: String,
    pub resolved_with: Option<String>,
}

/// `commits` begins with the tip, and `generated` holds the paths that the repository marks so.
pub fn scan(commits: &[Commit], known: &[Signature<'_>], generated: &HashSet<String>, window: i64) -> Scan {
    let credits = credits(commits, known);
    let matters = |path: &str| !is_noise(path) && !generated.contains(path);
    let (merges, changes): (Vec<_>, Vec<_>) =
        commits.iter().zip(&credits).partition(|(commit, _)| commit.is_merge());

    let mut counts = Commits { total: changes.len(), ..Commits::default() };
    let mut by_file: HashMap<&str, Vec<(i64, Session<'_>)>> = HashMap::new();
    for (commit, credit) in &changes {
        match credit.maker {
            Maker::Agent(..) => counts.by_agents += 1,
            Maker::Unattributed => counts.unattributed += 1,
            Maker::Automation => counts.automation += 1,
        }
        if commit.files.len() > MAX_FILES {
            counts.too_large += 1;
        } else if credit.maker != Maker::Automation {
            for path in &commit.files {
                by_file.entry(path).or_default().push((commit.ts, (credit.agent(), &credit.person)));
            }
        }
    }
    by_file.retain(|path, _| matters(path));
    let files = by_file.into_iter().map(|(path, changes)| overlaps_in(path, changes, window));
    let mut files: Vec<HotFile> = files.filter(|file| file.overlaps.total() > 0).collect();
    let sum = |part: fn(Overlaps) -> usize| files.iter().map(|file| part(file.overlaps)).sum();
    let overlaps = Overlaps {
        agent_agent: sum(|of| of.agent_agent),
        agent_human: sum(|of| of.agent_human),
        human_human: sum(|of| of.human_human),
    };
    files.sort_by_cached_key(|file| {
        (Reverse((file.overlaps.with_agents(), file.overlaps.total(), file.commits)), file.path.clone())
    });
    files.truncate(MAX_HOT_FILES);
    let agents = agents(changes.iter().map(|(_, credit)| *credit));
    Scan { commits: counts, agents, overlaps, hottest_files: files, merges: conflicts(&merges, &matters) }
}

/// An agent, or none, and the person behind it.
type Session<'a> = (Option<&'a str>, &'a str);

/// A change overlaps once, however many other sessions came shortly before it.
fn overlaps_in(path: &str, mut changes: Vec<(i64, Session<'_>)>, window: i64) -> HotFile {
    changes.sort_unstable();
    let mut overlaps = Overlaps::default();
    // The last two different sessions of people, then of agents. One of any two is somebody else.
    let mut latest: [[Option<(i64, Session<'_>)>; 2]; 2] = Default::default();
    for &(ts, session) in &changes {
        let [met_human, met_agent] = latest.map(|two| {
            two.iter().flatten().any(|&(then, other)| other != session && ts.saturating_sub(then) <= window)
        });
        let is_agent = session.0.is_some();
        match (is_agent, met_agent, met_human) {
            (true, true, _) => overlaps.agent_agent += 1,
            (true, false, true) | (false, true, _) => overlaps.agent_human += 1,
            (false, false, true) => overlaps.human_human += 1,
            (_, false, false) => (),
        }
        let [last, before] = &mut latest[usize::from(is_agent)];
        if let Some(other) = last.replace((ts, session)).filter(|(_, other)| *other != session) {
            *before = Some(other);
        }
    }
    let sessions = changes.iter().map(|(_, session)| session).collect::<HashSet<_>>().len();
    HotFile { path: path.to_owned(), commits: changes.len(), sessions, overlaps }
}

fn agents<'a>(credits: impl Iterator<Item = &'a Credit<'a>>) -> Vec<Agent> {
    let by_agent = group::by_key(credits.filter_map(|credit| match credit.maker {
        Maker::Agent(name, trace) => Some((name, (&credit.person, trace))),
        _ => None,
    }));
    let agent = |(name, commits): (&str, Vec<(&String, Trace)>)| Agent {
        name: name.to_owned(),
        commits: commits.len(),
        people: group::distinct(commits.iter().map(|(person, _)| person)).count(),
        attributed_by: group::counts(commits.iter().map(|(_, trace)| *trace)),
    };
    let mut agents: Vec<Agent> = by_agent.into_iter().map(agent).collect();
    agents.sort_by_key(|agent| Reverse(agent.commits));
    agents
}

fn conflicts(merges: &[(&Commit, &Credit<'_>)], matters: &dyn Fn(&str) -> bool) -> Merges {
    let mut found = Merges::default();
    for (commit, credit) in merges.iter().filter(|(commit, _)| commit.parents.len() == 2) {
        found.total += 1;
        let Some(conflicts) = &commit.conflicts else { continue };
        found.replayed += 1;
        let files: Vec<String> = conflicts.iter().filter(|path| matters(path)).cloned().collect();
        if files.is_empty() {
            found.conflicted_in_left_out_files += usize::from(!conflicts.is_empty());
            continue;
        }
        found.conflicted.push(Conflict {
            commit: commit.id.clone(),
            date: iso(commit.ts),
            subject: commit.subject().to_owned(),
            files,
            resolved_by: credit.person.clone(),
            resolved_with: credit.agent().map(str::to_owned),
        });
    }
    found
}

/// Lockfiles, changelogs and generated files, which everybody changes and nobody collides in by design.
fn is_noise(path: &str) -> bool {
    const LOCK_ENDINGS: [&str; 7] =
        [".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl"];
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let (stem, ending) = name.split_once('.').unwrap_or((&name, ""));
    let is_prose = matches!(ending, "" | "md" | "mdx" | "rst" | "txt" | "adoc");
    LOCK_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || matches!(&*name, "go.sum" | "go.work.sum" | "npm-shrinkwrap.json" | "package.resolved")
        || (is_prose && matches!(stem, "changelog" | "changes" | "history" | "news" | "release-notes"))
        || name.contains("_generated.")
        || name.contains(".gen.")
}
