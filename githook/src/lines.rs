//! Long-lived branches: those that work leaves and returns to, and that are themselves nobody's unmerged work.

use std::collections::HashSet;
use std::fs;

use gix::ObjectId;
use serde::{Deserialize, Serialize};

use crate::{Branch, Repo, Result, object_id};

/// Words that the name of a release line is made of, besides its version.
const RELEASE_WORDS: [&str; 9] =
    ["release", "releases", "rel", "maint", "maintenance", "support", "stable", "lts", "production"];
/// The newest releases off trunk whose branch is looked for.
const MAX_TAGS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A default branch, or the one that a `develop` is released to.
    Main,
    /// Features gather here, and go on to a main branch.
    Develop,
    /// It goes its own way, and so does work on it.
    Release,
    /// A published site.
    Pages,
}

impl Role {
    /// The role that a branch's short name leaves no doubt of.
    pub fn of(name: &str) -> Option<Self> {
        match name {
            "main" | "master" | "trunk" => Some(Self::Main),
            "develop" | "development" => Some(Self::Develop),
            "gh-pages" | "gl-pages" => Some(Self::Pages),
            _ => names_a_release(&name.to_lowercase()).then_some(Self::Release),
        }
    }

    /// Whether only its history can say if a branch of this name is where features gather.
    pub fn may_be_develop(name: &str) -> bool {
        matches!(name, "dev" | "devel")
    }

    /// A name such as `feature/search` says that it is somebody's work, whatever it holds.
    pub fn may_be_release(name: &str) -> bool {
        !name.contains('/') || starts_like_a_release(name)
    }

    /// The line among the short names of the branches that have a release. A fix that left the line has it too.
    pub fn release_among(mut holders: Vec<&str>) -> Option<&str> {
        holders.sort_unstable();
        holders.dedup();
        if holders.len() > 1 {
            holders.retain(|name| starts_like_a_release(name));
        }
        holders.pop().filter(|_| holders.is_empty())
    }

    /// Whether work on any two lines with such a role ends up together.
    pub fn flows_to_main(self) -> bool {
        matches!(self, Self::Main | Self::Develop)
    }
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// `release/1.2`, `7-1-stable`, `v2` and `1.x`, but not `release-notes`, `support/4711` or `1234`.
fn names_a_release(name: &str) -> bool {
    let words = || name.split(['/', '-', '_', '.']);
    let is_version = |word: &str| word == "x" || is_number(word.strip_prefix('v').unwrap_or(word));
    let is_ticket = !name.contains('.') && words().any(|word| is_number(word) && word.len() > 2);
    let is_about_releases = |word: &str| RELEASE_WORDS.contains(&word) && !(word == "support" && is_ticket);
    words().all(|word| is_version(word) || is_about_releases(word) || word == "branch")
        && (words().any(is_about_releases) || name.contains('.') || name.starts_with('v'))
}

/// `v1.2.3`, but no pre-release: those are also cut from feature branches.
fn names_a_version(tag: &str) -> bool {
    let version = tag.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    version.contains('.') && version.split('.').all(is_number)
}

fn starts_like_a_release(name: &str) -> bool {
    name.split(['/', '-', '_']).next().is_some_and(|word| RELEASE_WORDS.contains(&word))
}

impl Repo {
    /// The remote that a fork sends its work to: `upstream`, or the one that the local `trunk` follows.
    pub fn forked_remote(&self, trunk: &str) -> Option<String> {
        let names = [Some("upstream".to_owned()), self.config(&format!("branch.{trunk}.remote"))];
        let is_another = |name: &String| {
            self.config(&format!("remote.{name}.url")).is_some() && self.remote().as_ref() != Some(name)
        };
        names.into_iter().flatten().find(is_another)
    }

    /// The short name of the branch that `branch` was made from, as far as git has noted it.
    pub fn started_from(&self, branch: &str) -> Option<String> {
        let created = self.log_of(&Branch::local_ref(branch)).pop().map(|(_, message)| message);
        let named = created.as_deref().and_then(|message| message.strip_prefix("branch: Created from "));
        let switched = || {
            let walk = ["log", "--walk-reflogs", "--format=%x09%gs", "HEAD", "--"];
            let log = match self.checkout.uses_reftable() {
                true => self.git().args(walk).bytes().ok()?,
                false => fs::read(self.checkout.git_dir.join("logs/HEAD")).ok()?,
            };
            let (log, to) = (String::from_utf8_lossy(&log), format!(" to {branch}"));
            let mut moves = log.lines().filter_map(|line| line.split_once("\tcheckout: moving from "));
            let first = |(_, moved): (&str, &str)| moved.strip_suffix(&to).map(str::to_owned);
            if self.checkout.uses_reftable() { moves.rev().find_map(first) } else { moves.find_map(first) }
        };
        let name = named.filter(|name| *name != "HEAD").map(str::to_owned).or_else(switched)?;
        let name = name.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
        let on_remote =
            name.split_once('/').filter(|(remote, _)| self.config(&format!("remote.{remote}.url")).is_some());
        Some(on_remote.map_or(name, |(_, short)| short).to_owned())
    }

    /// Whether `commit` came into the history of `tip` by a merge, and was not made on that branch itself.
    pub fn was_merged_into(&self, commit: ObjectId, tip: ObjectId) -> Result<bool> {
        let (made, mut at) = (self.commit(commit)?.ts, self.commit(tip)?);
        while at.id != commit {
            match at.parents.first().filter(|parent| at.ts >= made && self.has(**parent)) {
                Some(parent) => at = self.commit(*parent)?,
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    /// Whether a branch whose name leaves its role open is a `dev` that gathers other branches or several people's work.
    pub fn is_a_develop(&self, lines: &[ObjectId], tip: ObjectId) -> Result<bool> {
        let commits = self.commits_between(lines, tip)?;
        let own: HashSet<ObjectId> = commits.iter().map(|(id, _)| *id).collect();
        let authors: HashSet<String> =
            own.iter().filter_map(|id| Some(self.commit(*id).ok()?.author)).collect();
        let gathers = commits.iter().any(|(_, parents)| parents.get(1).is_some_and(|it| own.contains(it)));
        Ok(gathers || authors.len() > 1)
    }

    /// Which of `releases` each of `tips` has, leaving out those that `lines` have.
    pub fn releases_of(
        &self,
        tips: &[ObjectId],
        releases: &[ObjectId],
        lines: &[ObjectId],
    ) -> Result<Vec<Vec<ObjectId>>> {
        match tips.is_empty() || releases.is_empty() {
            true => Ok(vec![Vec::new(); tips.len()]),
            false => self.held_by(tips, releases, lines),
        }
    }

    /// The newest commits that are tagged as a version and that none of `lines` has.
    pub fn releases_outside(&self, lines: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let format = "--format=%(refname:strip=2) %(objectname) %(*objectname)";
        let git = self.git().args(["for-each-ref", "--sort=-creatordate", format]);
        let listing =
            git.args(lines.iter().map(|tip| format!("--no-merged={tip}"))).args(["refs/tags"]).text()?;
        let release = |line: &str| {
            let (tag, ids) = line.split_once(' ')?;
            object_id(ids.split_whitespace().last().filter(|_| names_a_version(tag))?)
        };
        Ok(listing.lines().filter_map(release).take(MAX_TAGS).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_line_is_named_by_its_version() {
        for name in
            "release/1.x release-2.4 releases/v3 1.x v2 2.4.x 7-1-stable stable REL_16_STABLE support/1.x"
                .split(' ')
        {
            assert_eq!(Role::of(name), Some(Role::Release), "{name}");
        }
        for name in
            "release-notes release/fix-script support/4711 1234 12-3 x hotfix/1.0.1 fix-1.2 v2-api dev"
                .split(' ')
        {
            assert_eq!(Role::of(name), None, "{name}");
        }
    }

    #[test]
    fn a_pre_release_is_no_version() {
        assert!(["v1.0.1", "2.4", "shop-1.2.3"].into_iter().all(names_a_version));
        assert!(!["v2.0.0-beta.1", "backup", "demo-3"].into_iter().any(names_a_version));
    }
}
