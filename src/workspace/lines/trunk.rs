//! Which branch is trunk: the long-lived line that a piece of work left and will return to.
//!
//! Release lines are ruled out by comparing times, so that having many of them costs no walk of history.

use anyhow::Result;
use githook::{Branch, ObjectId, Repo, Role};

use super::{Line, Lines};
use crate::base::once;

/// Where a piece of work left the lines.
pub struct Departure<'a> {
    /// The newest commit that it shares with any of them.
    pub fork: Option<ObjectId>,
    /// Those that have that commit, the likeliest first. There is none only in a repository without a trunk.
    pub lines: Vec<&'a Line>,
}

impl Lines {
    /// The configured branch, else the line that HEAD is on or has left.
    pub fn trunk(&self) -> Result<Option<&Branch>> {
        let choose = || {
            let trunk = self.choose_trunk()?.map(|line| line.branch.clone());
            self.history.trunk_tip.set(trunk.as_ref().map(|trunk| trunk.tip));
            Ok(trunk)
        };
        Ok(once::get_or_try(&self.trunk, choose)?.as_ref())
    }

    pub fn trunk_tip(&self) -> Result<Option<ObjectId>> {
        Ok(self.trunk()?.map(|trunk| trunk.tip))
    }

    fn choose_trunk(&self) -> Result<Option<&Line>> {
        let (lines, branch) = (self.all()?, self.head.branch.as_deref());
        let is_open = lines.len() > 1 && !self.is_configured(&lines[0].branch);
        let Some(head) = self.head.commit.filter(|_| is_open) else { return Ok(lines.first()) };
        let Departure { fork, lines } = self.departure(&self.repo, head, branch)?;
        let ([first, _, ..], Some(fork)) = (&lines[..], fork) else { return Ok(lines.first().copied()) };
        if lines.iter().all(|line| line.branch.short() == first.branch.short()) {
            return Ok(Some(first));
        }
        // Several lines have the commit that this work began at, so its history alone does not say.
        if let Some(line) = self.started_from(&self.repo, branch, fork, &lines)? {
            return Ok(Some(line));
        }
        let Some(develop) = lines.iter().find(|line| line.role == Role::Develop) else {
            return Ok(Some(first));
        };
        let tip = first.branch.tip;
        let key = format!("merged {fork} {tip}");
        let was_released = self.room.memo(&key, || Ok(self.repo.was_merged_into(fork, tip)?))?;
        Ok(Some(if was_released { develop } else { first }))
    }

    /// The one of `lines` that a local `branch`, which began at `fork`, follows or was made from.
    fn started_from<'a>(
        &self,
        repo: &Repo,
        branch: Option<&str>,
        fork: ObjectId,
        lines: &[&'a Line],
    ) -> Result<Option<&'a Line>> {
        let Some(branch) = branch else { return Ok(None) };
        let key = format!("started {} {fork} {branch}", self.ids.of(&repo.checkout.top));
        let started: Option<String> = self.room.memo(&key, || Ok(repo.started_from(branch)))?;
        let followed = repo.config(&format!("branch.{branch}.merge"));
        let mut hints =
            followed.iter().map(|name| name.trim_start_matches("refs/heads/")).chain(started.as_deref());
        Ok(hints.find_map(|short| lines.iter().copied().find(|line| line.branch.short() == short)))
    }

    /// Where the work at `tip` of `repo` left the lines. `branch` is its short name, if that is known.
    pub fn departure(&self, repo: &Repo, tip: ObjectId, branch: Option<&str>) -> Result<Departure<'_>> {
        self.departure_from(self.all()?, branch, |line| self.history.fork_from(line.branch.tip, repo, tip))
    }

    /// The same among given `lines`. `fork_from` gives the merge base of the work and one of them.
    pub fn departure_from<'a>(
        &self,
        lines: &'a [Line],
        branch: Option<&str>,
        mut fork_from: impl FnMut(&Line) -> Result<Option<ObjectId>>,
    ) -> Result<Departure<'a>> {
        let is_its_own = |line: &&Line| Some(line.branch.short()) == branch;
        let is_on_a_line = lines.iter().any(|line| is_its_own(&line));
        let is_open = |line: &&Line| if is_on_a_line { is_its_own(line) } else { line.role != Role::Pages };
        let mut open = lines.iter().filter(is_open).peekable();
        let Some(first) = open.next() else { return Ok(Departure { fork: None, lines: Vec::new() }) };
        let fork = fork_from(first)?;
        let mut found = Departure { fork, lines: vec![first] };
        let left = fork.filter(|_| open.peek().is_some());
        let left = left.map_or(Ok(i64::MIN), |fork| self.repo.commit(fork).map(|fork| fork.ts))?;
        // Work that has commits which the first line gained after a release parted from it did not leave that release.
        for line in open.filter(|line| is_on_a_line || line.role.flows_to_main() || left <= line.parted) {
            let Some(fork) = fork_from(line)? else { continue };
            let is_later = match found.fork {
                Some(known) if known == fork => {
                    found.lines.push(line);
                    continue;
                }
                // A feature may have merged a hotfix that `develop` has yet to get.
                Some(known) if line.role == Role::Develop => !self.history.is_in(fork, known)?,
                Some(known) => self.history.is_in(known, fork)?,
                None => true,
            };
            if is_later {
                found = Departure { fork: Some(fork), lines: vec![line] };
            }
        }
        Ok(found)
    }

    /// Where this checkout's HEAD left trunk.
    pub fn own_fork(&self) -> Result<Option<ObjectId>> {
        self.head.commit.map_or(Ok(None), |head| self.fork(&self.repo, head))
    }

    /// Where a commit of `repo` left its trunk.
    pub fn fork(&self, repo: &Repo, tip: ObjectId) -> Result<Option<ObjectId>> {
        match self.head.commit == Some(tip) {
            true => self.trunk()?.map_or(Ok(None), |trunk| self.history.merge_base(trunk.tip, repo, tip)),
            false => Ok(self.departure(repo, tip, None)?.fork),
        }
    }

    /// Whether the work at `tip` and ours will ever be merged. Work for one release line meets no other line's,
    /// and work on a branch that the settings ignore meets none.
    pub fn will_meet(&self, repo: &Repo, tip: Option<ObjectId>, branch: Option<&str>) -> Result<bool> {
        if self.ignores(branch) {
            return Ok(false);
        }
        let has_side_lines = self.all()?.iter().any(|line| !line.role.flows_to_main());
        let (Some(head), Some(tip), true) = (self.head.commit, tip, has_side_lines) else { return Ok(true) };
        let (trunk, first) = (self.trunk()?, self.all()?.first());
        // A release has every commit from before it was cut, which does not make the work that began there its own.
        let mut ours = self.departure(&self.repo, head, self.head.branch.as_deref())?.lines;
        if ours.iter().any(|line| line.role.flows_to_main()) {
            ours.retain(|line| line.role.flows_to_main() || Some(&line.branch) == trunk);
        }
        ours.extend(first.filter(|line| self.is_configured(&line.branch)));
        let meet = |one: &Line, other: &Line| {
            one.branch.short() == other.branch.short()
                || (one.role.flows_to_main() && other.role.flows_to_main())
        };
        let meets_ours = |line: &&Line| ours.iter().any(|own| meet(line, own));
        let Departure { fork, lines: theirs } = self.departure(repo, tip, branch)?;
        Ok(match (theirs.iter().filter(|line| meets_ours(line)).count(), fork) {
            (0, _) => false,
            // Work that could be for either of two lines counts, unless git has noted that it is for the other.
            (count, Some(fork)) if count < theirs.len() => {
                self.started_from(repo, branch, fork, &theirs)?.is_none_or(|line| meets_ours(&line))
            }
            _ => true,
        })
    }
}
