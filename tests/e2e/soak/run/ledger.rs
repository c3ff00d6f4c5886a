//! What the team did and was told, as the soak itself saw it. Nothing here comes from agentmash's records.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Epoch milliseconds.
pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
}

pub const TRUNK: &str = "main";

#[derive(Debug, Clone)]
pub struct Branch {
    pub name: String,
    pub desk: usize,
    pub home: usize,
    /// `None` for a person's branch.
    pub session: Option<String>,
    /// From when the branch may have rested on how many of trunk's squashes. Its own squash comes last.
    pub bases: Vec<(i64, usize)>,
    /// When its squash began.
    pub landed: Option<i64>,
}

impl Branch {
    /// The most of trunk's squashes that it may have rested on by that time.
    pub fn base_at(&self, time: i64) -> usize {
        self.bases.iter().rfind(|(since, _)| *since <= time).map_or(0, |(_, base)| *base)
    }
}

#[derive(Debug, Clone)]
pub struct Edit {
    /// The word that its lines carry.
    pub name: String,
    pub branch: String,
    pub path: String,
    pub function: usize,
    /// Before its first hook, between that and the write, and after its last hook.
    pub began: i64,
    pub writing: i64,
    pub ended: i64,
    /// How many of trunk's squashes its clone had fetched.
    pub fetched: usize,
    pub report: Report,
    pub has_killed_hook: bool,
    /// Its hook could not know which lines it would change.
    pub is_opaque: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Report {
    /// By its own hooks, which all ran to their end.
    AtOnce,
    /// It was announced, and the hook after it was killed, or its agent has none.
    Later,
    /// A hook was killed, and no other knew its result.
    Perhaps,
    /// It is a person's, and has no hooks.
    None,
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: String,
    pub paths: Vec<String>,
}

/// A session's start, prompt or end.
#[derive(Debug, Clone)]
pub struct Event {
    pub kind: &'static str,
    pub session: String,
    pub prompt: Option<String>,
    pub was_killed: bool,
}

/// Text that a tool's hook had for the model.
#[derive(Debug, Clone)]
pub struct Advice {
    pub at: i64,
    pub branch: String,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct HookRun {
    pub what: String,
    pub took: Duration,
    /// What the settings allow it, by default.
    pub budget: Duration,
}

#[derive(Debug, Clone, Default)]
pub struct Counts {
    pub rebases: usize,
    pub aborted_rebases: usize,
    pub refusals: usize,
    pub killed_hooks: usize,
    pub killed_workers: usize,
    pub killed_syncs: usize,
    pub restarts: usize,
    pub rebuilds: usize,
    pub removals: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Ledger {
    pub branches: Vec<Branch>,
    pub edits: Vec<Edit>,
    pub commits: Vec<Commit>,
    pub events: Vec<Event>,
    pub advice: Vec<Advice>,
    pub hooks: Vec<HookRun>,
    /// Hooks that broke their host's rules.
    pub misbehaved: Vec<String>,
    pub counts: Counts,
    /// The most bytes that any home has held, and any write-ahead log.
    pub peak_disk: u64,
    pub peak_wal: u64,
    /// Everything above in order, for whoever looks into a failure.
    pub journal: String,
}

impl Ledger {
    pub fn note(&mut self, who: &str, what: &str) {
        self.journal += &format!("{} {who}: {}\n", now(), what.replace('\n', " ⏎ "));
    }

    pub fn branch(&self, name: &str) -> Option<&Branch> {
        self.branches.iter().find(|branch| branch.name == name)
    }

    pub fn branch_mut(&mut self, name: &str) -> &mut Branch {
        self.branches.iter_mut().find(|branch| branch.name == name).unwrap()
    }

    pub fn branch_of(&self, edit: &Edit) -> &Branch {
        self.branch(&edit.branch).unwrap()
    }

    pub fn squashes(&self) -> usize {
        self.branches.iter().filter(|branch| branch.landed.is_some()).count()
    }
}
