//! Where HEAD and branches have been. The reflog is only a hint: it can be off, and its messages can be replaced.

use std::fs;

use gix::ObjectId;

use crate::{Branch, Head, Repo, object_id};

const MOST_MOVES: &str = "--max-count=400";
const MOST_TIPS: usize = 32;

/// One entry of HEAD's reflog.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    pub to: ObjectId,
    /// Epoch seconds.
    pub time: i64,
    pub message: String,
    /// The subject of the commit that HEAD moved to.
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

impl Move {
    /// `None` when HEAD only moved to a commit, or a rebase replayed one.
    pub fn made(&self) -> Option<Made> {
        let (action, detail) =
            self.message.split_once(": ").unwrap_or((self.message.trim_end_matches(':'), ""));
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

    /// Whether this is the first commit of a branch, which amends nothing.
    pub fn is_initial(&self) -> bool {
        self.message.starts_with("commit (initial)")
    }

    /// The branch that HEAD was on before this move, if the move left it. A detached HEAD gives its id.
    pub fn left_branch(&self) -> Option<&str> {
        Some(self.message.strip_prefix("checkout: moving from ")?.split_once(" to ")?.0)
    }

    fn name(&self) -> String {
        format!("{} {} {}", self.time, self.to, self.message.split(':').next().unwrap_or_default())
    }

    /// Names the first of `moves`, which come newest first, to find it again later. A script can come back to
    /// one commit within a second, so entries that are alike are numbered.
    pub fn mark(moves: &[Self]) -> Option<String> {
        let newest = moves.first()?;
        let alike = moves.iter().filter(|entry| entry.to == newest.to && entry.name() == newest.name());
        Some(format!("{} {}", newest.name(), alike.count()))
    }

    /// How many of `moves` followed a [`Self::mark`]. A time in epoch seconds serves as a mark too.
    pub fn count_since(moves: &[Self], mark: &str) -> usize {
        let time: i64 = mark.split(' ').next().and_then(|time| time.parse().ok()).unwrap_or(0);
        let is_marked =
            |at: &usize| moves[*at].time == time && Self::mark(&moves[*at..]).as_deref() == Some(mark);
        // The marked entry may have expired.
        let older = || moves.iter().position(|entry| entry.time < time);
        (0..moves.len()).find(is_marked).or_else(older).unwrap_or(moves.len())
    }
}

impl Repo {
    /// The latest moves of HEAD, newest first. There are none before the first commit, or with the reflog off.
    pub fn moves(&self) -> Vec<Move> {
        self.reflog("HEAD")
    }

    fn reflog(&self, name: &str) -> Vec<Move> {
        let git = self.git().args([
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--date=unix",
            "--format=%H %gd %gs%x00%s",
            MOST_MOVES,
        ]);
        let parse = |line: &str| {
            let (id, rest) = line.split_once(' ')?;
            let (time, message) = rest.split_once("@{")?.1.split_once('}')?;
            let (message, subject) = message.split_once('\0')?;
            let (message, subject) = (message.trim().to_owned(), subject.to_owned());
            Some(Move { to: object_id(id)?, time: time.parse().ok()?, message, subject })
        };
        git.args([name, "--"]).text().unwrap_or_default().lines().filter_map(parse).collect()
    }

    /// The tips that `branch` gave up by an amend, a rebase or a reset, newest first.
    pub fn former_tips(&self, branch: &str) -> Vec<ObjectId> {
        let name = Branch::local_ref(branch);
        let entries: Vec<(ObjectId, String)> = if self.checkout.uses_reftable() {
            self.reflog(&name).into_iter().map(|entry| (entry.to, entry.message)).collect()
        } else {
            let log = fs::read(self.checkout.common_dir.join("logs").join(&name)).unwrap_or_default();
            let parse = |line: &str| {
                Some((
                    object_id(line.split(' ').nth(1)?)?,
                    line.split_once('\t').unwrap_or_default().1.to_owned(),
                ))
            };
            String::from_utf8_lossy(&log).lines().rev().take(400).filter_map(parse).collect()
        };
        // A plain commit builds on the tip before it, which therefore says nothing new.
        let given_up =
            entries.windows(2).filter(|pair| !pair[0].1.starts_with("commit: ")).map(|pair| pair[1].0);
        given_up.filter(|id| self.has(*id)).take(MOST_TIPS).collect()
    }

    /// The commits after `old` that only HEAD's own branch has, oldest first: what was made here, as far as can
    /// be told without a reflog.
    pub fn made_since(&self, old: Option<ObjectId>, head: &Head) -> Vec<ObjectId> {
        let Some(tip) = head.commit else { return Vec::new() };
        let git = self.git().args(["rev-list", "--first-parent", "--reverse", MOST_MOVES, &tip.to_string()]);
        git.args(["--not", "--remotes"])
            .args(head.branch.as_ref().map(|branch| format!("--exclude={branch}")))
            .args(["--branches"])
            .args(old.map(|old| old.to_string()))
            .args(["--"])
            .text()
            .unwrap_or_default()
            .lines()
            .filter_map(object_id)
            .collect()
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
        let moves = [entry("1", "checkout: b"), entry("2", "commit: Fix"), entry("1", "checkout: a")];
        for at in 0..moves.len() {
            assert_eq!(Move::count_since(&moves, &Move::mark(&moves[at..]).unwrap()), at);
        }
        assert_eq!((Move::count_since(&moves, "7"), Move::count_since(&moves, "8")), (3, 0));
    }
}
