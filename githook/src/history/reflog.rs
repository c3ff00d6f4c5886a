//! Where HEAD and branches have been. The reflog is only a hint: it can be off, and its messages can be replaced.

use std::collections::HashMap;
use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use gix::ObjectId;

use crate::{Branch, Head, Repo, Result, object_id, short_id};

pub(super) const MAX_MOVES: usize = 400;
const MAX_TIPS: usize = 32;
/// A file that is younger than this can be written again without its time changing.
const SAME_TICK: Duration = Duration::from_millis(10);

/// One entry of a reflog.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Move {
    pub to: ObjectId,
    /// Epoch seconds.
    pub time: i64,
    pub message: String,
    /// The subject of the commit that it moved to.
    pub subject: String,
}

/// How a commit came to be made in this checkout.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Made {
    /// By `git commit`, which may also amend a commit or conclude a squash.
    ByCommit,
    /// By `git cherry-pick`, `git revert` or `git am`.
    ByApplying,
}

/// A commit that was made in this checkout.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Logged {
    pub id: ObjectId,
    /// HEAD before it.
    pub previous: Option<ObjectId>,
    pub made: Made,
    pub branch: Option<String>,
}

impl Move {
    fn action_and_detail(&self) -> (&str, &str) {
        self.message.split_once(": ").unwrap_or((self.message.trim_end_matches(':'), ""))
    }

    /// `None` when HEAD only moved to a commit, or a rebase replayed one.
    fn made(&self) -> Option<Made> {
        let (action, detail) = self.action_and_detail();
        match action {
            "commit" | "commit (initial)" | "commit (amend)" => Some(Made::ByCommit),
            "cherry-pick" | "commit (cherry-pick)" | "revert" | "am" => {
                (detail != "fast-forward").then_some(Made::ByApplying)
            }
            _ if action.ends_with(')') || action.starts_with("rebase") || action.starts_with("pull") => None,
            // `GIT_REFLOG_ACTION` replaces the action, but only an entry for a new commit quotes its subject.
            _ => (!detail.is_empty() && detail == self.subject).then_some(Made::ByCommit),
        }
    }

    /// The step of a rebase that it is, such as `start` or `pick`.
    fn rebase_step(&self) -> Option<&str> {
        let (action, step) = self.action_and_detail().0.strip_suffix(')')?.rsplit_once(" (")?;
        (action != "commit").then_some(step)
    }

    /// The branch that HEAD was on before this move, if the move left it.
    fn left_branch(&self) -> Option<String> {
        let left = self.message.strip_prefix("checkout: moving from ")?.split_once(" to ")?.0;
        Some(object_id(left).map_or_else(|| left.to_owned(), short_id))
    }

    fn name(&self) -> String {
        format!("{} {} {}", self.time, self.to, self.message.split(':').next().unwrap_or_default())
    }
}

/// A script can come back to one commit within a second, so entries that are alike are numbered.
fn mark(moves: &[Move]) -> Option<String> {
    let newest = moves.first()?;
    let alike = moves.iter().filter(|entry| entry.to == newest.to && entry.name() == newest.name());
    Some(format!("{} {}", newest.name(), alike.count()))
}

/// The latest moves of HEAD. There are none before the first commit, or with the reflog off.
#[derive(Debug, Clone)]
pub struct Reflog {
    /// Newest first.
    moves: Vec<Move>,
    /// A rebase is under way, and not at a stop that was asked for.
    is_replaying: bool,
}

impl Reflog {
    /// Names the newest entry, to find it again later.
    pub fn mark(&self) -> Option<String> {
        mark(&self.moves)
    }

    fn count_since(&self, marked: &str) -> usize {
        let moves = &self.moves;
        let time: i64 = marked.split(' ').next().and_then(|time| time.parse().ok()).unwrap_or(0);
        let is_marked =
            |at: &usize| moves[*at].time == time && mark(&moves[*at..]).as_deref() == Some(marked);
        // The marked entry may have expired.
        let older = || moves.iter().position(|entry| entry.time < time);
        (0..moves.len()).find(is_marked).or_else(older).unwrap_or(moves.len())
    }

    /// The commits made since a [`Self::mark`] or a time in epoch seconds, oldest first. HEAD is now on `branch`.
    pub fn commits_since(&self, mark: &str, mut branch: Option<String>) -> Vec<Logged> {
        let mut commits = Vec::new();
        for (at, entry) in self.moves.iter().enumerate().take(self.count_since(mark)) {
            if let Some(made) =
                entry.made().filter(|made| *made != Made::ByCommit || !self.ends_a_conflict(at))
            {
                commits.push(Logged {
                    id: entry.to,
                    previous: self.before(at),
                    made,
                    branch: branch.clone(),
                });
            }
            branch = entry.left_branch().or(branch);
        }
        commits.reverse();
        commits
    }

    /// How a commit was made that is known to be of `branch`.
    pub fn commit(&self, id: ObjectId, branch: Option<String>) -> Option<Logged> {
        let at = self.first_at(id)?;
        Some(Logged {
            id,
            previous: self.before(at),
            made: self.moves[at].made().unwrap_or(Made::ByCommit),
            branch,
        })
    }

    /// Whether HEAD has been at this commit.
    pub fn has(&self, id: ObjectId) -> bool {
        self.first_at(id).is_some()
    }

    /// Whether HEAD last moved by a commit, a pull or a rebase, and not by going back to some other state.
    pub fn last_brought_commits(&self) -> bool {
        let brings =
            |last: &Move| ["rebase", "pull", "commit"].iter().any(|action| last.message.starts_with(action));
        self.moves.first().is_some_and(brings)
    }

    /// Later entries for a commit only moved HEAD back to it.
    fn first_at(&self, id: ObjectId) -> Option<usize> {
        self.moves.iter().rposition(|entry| entry.to == id)
    }

    /// Where HEAD was before the move at `at`. The first commit of a branch amends nothing.
    fn before(&self, at: usize) -> Option<ObjectId> {
        let is_initial = self.moves[at].message.starts_with("commit (initial)");
        self.moves.get(at + 1).filter(|_| !is_initial).map(|entry| entry.to)
    }

    /// Whether the commit at `at` was made by hand where a rebase had stopped at a conflict, and so only replays one.
    ///
    /// An `edit` stop has an entry of its own. A `break` or an `exec` has none, and is known only while it lasts.
    fn ends_a_conflict(&self, at: usize) -> bool {
        let stopped_after =
            self.moves[at..].iter().find(|entry| entry.made().is_none()).and_then(Move::rebase_step);
        let went_on = self.moves[..at].iter().rev().find_map(Move::rebase_step);
        stopped_after.is_some_and(|step| !["edit", "finish", "abort"].contains(&step))
            && went_on.map_or(self.is_replaying, |step| step != "start")
    }

    /// The commits that HEAD went away from without building on them.
    pub(crate) fn tips_left(&self) -> impl Iterator<Item = ObjectId> {
        self.moves.windows(2).filter(|pair| pair[0].made().is_none()).map(|pair| pair[1].to).take(MAX_TIPS)
    }

    pub(crate) fn was_made_after(&self, id: ObjectId, other: ObjectId) -> bool {
        let (later, earlier) = self.moves.split_at(self.first_at(other).unwrap_or(0));
        later.iter().any(|entry| entry.to == id && entry.made().is_some())
            && !earlier.iter().any(|entry| entry.to == id)
    }
}

impl Repo {
    pub fn reflog(&self) -> Reflog {
        let is_replaying = || self.checkout.is_replaying();
        // The rebase may go on while the entries are read.
        let (was_replaying, moves) = (is_replaying(), self.moves("HEAD"));
        Reflog { moves, is_replaying: was_replaying || is_replaying() }
    }

    /// The commits made in this checkout since a time in epoch milliseconds, oldest first, each after the one
    /// that HEAD was at before. Asking for many files reads the reflog once.
    pub fn commits_made_since(&self, ts: i64) -> Result<Vec<(Option<ObjectId>, ObjectId)>> {
        let log = if self.checkout.uses_reftable() { "reftable" } else { "logs/HEAD" };
        let Ok(written) = fs::metadata(self.checkout.git_dir.join(log)).and_then(|log| log.modified()) else {
            let head = self.head_of(&self.checkout)?.commit.map(|id| self.commit(id)).transpose()?;
            let is_new = |commit: &crate::Commit| commit.ts >= ts - ts % 1000;
            return Ok(Vec::from_iter(head.filter(is_new).map(|it| (it.parents.first().copied(), it.id))));
        };
        if written < UNIX_EPOCH + Duration::from_millis(ts.max(0) as u64) {
            return Ok(Vec::new());
        }
        let mut known = self.reflog.borrow_mut();
        known.take_if(|(read, _)| *read != written || written.elapsed().is_ok_and(|age| age < SAME_TICK));
        let (_, reflog) = known.get_or_insert_with(|| (written, self.reflog()));
        let recent = reflog.moves.iter().enumerate().take_while(|(_, entry)| entry.time >= ts / 1000);
        let commits = |entry: &Move| {
            entry.made().is_some()
                || entry.message.starts_with("commit")
                || entry.rebase_step() == Some("continue")
        };
        let mut made: Vec<_> = recent
            .filter(|(_, entry)| commits(entry))
            .map(|(at, entry)| (reflog.before(at), entry.to))
            .collect();
        made.reverse();
        Ok(made)
    }

    fn moves(&self, name: &str) -> Vec<Move> {
        self.history.sources.ask(|source| source.reflog(name)).unwrap_or_default()
    }

    /// Where a ref has pointed and why, newest first. Hooks ask this before an edit, so it reads no commit.
    pub(crate) fn log_of(&self, name: &str) -> Vec<(ObjectId, String)> {
        if self.checkout.uses_reftable() {
            return self.moves(name).into_iter().map(|entry| (entry.to, entry.message)).collect();
        }
        let log = fs::read(self.checkout.common_dir.join("logs").join(name)).unwrap_or_default();
        let parse = |line: &str| {
            Some((
                object_id(line.split(' ').nth(1)?)?,
                line.split_once('\t').unwrap_or_default().1.to_owned(),
            ))
        };
        String::from_utf8_lossy(&log).lines().rev().take(MAX_MOVES).filter_map(parse).collect()
    }

    /// The tips that `branch` gave up by an amend, a rebase or a reset, newest first.
    pub fn former_tips(&self, branch: &str) -> Vec<ObjectId> {
        let entries = self.log_of(&Branch::local_ref(branch));
        // A plain commit builds on the tip before it, which therefore says nothing new.
        let given_up =
            entries.windows(2).filter(|pair| !pair[0].1.starts_with("commit: ")).map(|pair| pair[1].0);
        given_up.filter(|id| self.has(*id)).take(MAX_TIPS).collect()
    }

    /// What a local branch that is gone is called now, if it was renamed.
    pub fn renamed_to(&self, old: &str) -> Result<Option<String>> {
        let entry = format!("renamed {} to ", Branch::local_ref(old));
        let was_it = |branch: &Branch| {
            !branch.is_remote() && self.log_of(&branch.name).iter().any(|(_, why)| why.contains(&entry))
        };
        Ok(self.branches()?.into_iter().find(was_it).map(|branch| branch.short().to_owned()))
    }

    /// The commits after `old` that only HEAD's own branch has, oldest first: what was made here, as far as can
    /// be told without a reflog.
    pub fn made_since(&self, old: Option<ObjectId>, head: &Head) -> Vec<ObjectId> {
        let Some(tip) = head.commit else { return Vec::new() };
        let own = head.branch.as_deref().map(Branch::local_ref);
        let others =
            self.branches().unwrap_or_default().into_iter().filter(|it| Some(&it.name) != own.as_ref());
        let hidden: Vec<ObjectId> = others.map(|branch| branch.tip).chain(old).collect();
        let commits: HashMap<_, _> = self.commits_between(&hidden, tip).into_iter().flatten().collect();
        let line = std::iter::successors(Some(tip), |id| commits.get(id)?.first().copied());
        let mut made: Vec<ObjectId> =
            line.take_while(|id| commits.contains_key(id)).take(MAX_MOVES).collect();
        made.reverse();
        made
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(digit: &str, message: &str) -> Move {
        Move {
            to: object_id(&digit.repeat(40)).unwrap(),
            time: 7,
            message: message.into(),
            subject: "Fix".into(),
        }
    }

    #[track_caller]
    fn check(message: &str, expected: Option<Made>) {
        assert_eq!(entry("1", message).made(), expected);
    }

    #[test]
    fn only_an_entry_for_a_new_commit_made_one() {
        check("commit: Fix", Some(Made::ByCommit));
        check("commit:", Some(Made::ByCommit));
        check("deploy: Fix", Some(Made::ByCommit));
        check("am: Fix", Some(Made::ByApplying));
        check("cherry-pick: fast-forward", None);
        check("commit (merge): Fix", None);
        check("deploy: Fast-forward", None);
        check("deploy (pick): Fix", None);
        check("rebase: Fix", None);
        check("pull --rebase origin main (pick): Fix", None);
        check("reset: moving to HEAD~", None);
    }

    #[test]
    fn a_mark_is_found_among_entries_that_are_alike() {
        let moves = vec![entry("1", "checkout: b"), entry("2", "commit: Fix"), entry("1", "checkout: a")];
        let reflog = Reflog { moves, is_replaying: false };
        for at in 0..3 {
            assert_eq!(reflog.count_since(&mark(&reflog.moves[at..]).unwrap()), at);
        }
        assert_eq!((reflog.count_since("7"), reflog.count_since("8")), (3, 0));
    }

    /// `actions` are oldest first.
    fn new_commits(actions: &str, is_replaying: bool) -> usize {
        let moves = actions.rsplit(", ").map(|action| entry("1", &format!("{action}: x"))).collect();
        Reflog { moves, is_replaying }.commits_since("0", None).len()
    }

    #[test]
    fn a_commit_in_mid_rebase_is_new_only_at_a_stop_that_was_asked_for() {
        assert_eq!(new_commits("rebase (start), commit, commit, rebase (finish), commit", false), 1);
        assert_eq!(new_commits("pull --rebase (start), commit, rebase (pick)", false), 0);
        assert_eq!(new_commits("rebase (start), rebase (pick), commit", true), 0);
        assert_eq!(
            new_commits("rebase (start), rebase (edit), commit (amend), commit, rebase (finish)", false),
            2
        );
        // The rebase of a detached HEAD, and one that was quit, end without an entry.
        assert_eq!(new_commits("rebase (start), rebase (pick), commit", false), 1);
        assert_eq!(new_commits("rebase (start), rebase (pick), commit, rebase (start)", true), 1);
    }
}
