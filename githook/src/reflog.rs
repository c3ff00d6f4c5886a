//! Where HEAD and branches have been. The reflog is only a hint: it can be off, and its messages can be replaced.

use std::fs;

use gix::ObjectId;

use crate::{Branch, Repo, object_id};

const MOST_MOVES: &str = "--max-count=400";
const MOST_TIPS: usize = 32;

/// One entry of HEAD's reflog.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    pub to: ObjectId,
    /// Epoch seconds.
    pub time: i64,
    pub message: String,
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
        match self.message.split_once(": ").map_or(self.message.trim_end_matches(':'), |(action, _)| action) {
            "commit" | "commit (initial)" | "commit (amend)" => Some(Made::ByCommit),
            "cherry-pick" | "commit (cherry-pick)" | "revert" | "am"
                if !self.message.ends_with(": fast-forward") =>
            {
                Some(Made::ByApplying)
            }
            _ => None,
        }
    }

    /// The branch that HEAD was on before this move, if the move left it. A detached HEAD gives its id.
    pub fn left_branch(&self) -> Option<&str> {
        Some(self.message.strip_prefix("checkout: moving from ")?.split_once(" to ")?.0)
    }

    /// Tells this entry from the others, to find it again later.
    pub fn mark(&self) -> String {
        format!("{} {} {}", self.time, self.to, self.message.split(':').next().unwrap_or_default())
    }

    /// How many of `moves`, which come newest first, followed the one with this [`Self::mark`].
    pub fn count_since(moves: &[Self], mark: &str) -> usize {
        let time: i64 = mark.split(' ').next().and_then(|time| time.parse().ok()).unwrap_or(0);
        // The marked entry may have expired.
        let older = || moves.iter().position(|entry| entry.time < time);
        moves.iter().position(|entry| entry.mark() == mark).or_else(older).unwrap_or(moves.len())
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
            "--format=%H %gd %gs",
            MOST_MOVES,
        ]);
        let parse = |line: &str| {
            let (id, rest) = line.split_once(' ')?;
            let (time, message) = rest.split_once("@{")?.1.split_once('}')?;
            Some(Move { to: object_id(id)?, time: time.parse().ok()?, message: message.trim().to_owned() })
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

    /// The commits between `old` and HEAD that no remote has: what was made here, where there is no reflog.
    pub fn unpushed_since(&self, old: Option<ObjectId>) -> Vec<ObjectId> {
        let git = self.git().args([
            "rev-list",
            "--first-parent",
            "--reverse",
            MOST_MOVES,
            "HEAD",
            "--not",
            "--remotes",
        ]);
        git.args(old.map(|old| old.to_string()))
            .args(["--"])
            .text()
            .unwrap_or_default()
            .lines()
            .filter_map(object_id)
            .collect()
    }
}
