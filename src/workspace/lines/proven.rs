//! The lines whose names leave their role open, and whose history shows it.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use githook::{Branch, ObjectId, RefsStamp, Role};
use serde::{Deserialize, Serialize};

use super::{Line, Lines};
use crate::base::ids;
use crate::store::room::{Hex, Surveyed};

/// The releases that no line has, and the branches that do.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
struct Releases {
    /// Stands for the tags and for which lines there are. A line that moves on can only take releases in.
    against: String,
    commits: Vec<Hex>,
    /// The full names of branches.
    holders: Vec<String>,
}

impl Lines {
    /// Those of `others` that are a `dev` which gathers work, or have a release that none of `lines` has, by short
    /// name. A branch that is still where it is `known` to be is not walked again.
    pub(super) fn proven(
        &self,
        lines: &[Line],
        others: &[&Branch],
        known: &HashMap<String, Surveyed>,
    ) -> Result<Vec<(String, Role)>> {
        let (repo, mut found) = (&self.repo, Vec::new());
        let tips: Vec<ObjectId> = lines.iter().map(|line| line.branch.tip).collect();
        for branch in others.iter().filter(|branch| Role::may_be_develop(branch.short())) {
            let key = format!("gathers {}", ids::derived(&[&format!("{tips:?} {}", branch.tip)]));
            if self.room.memo(&key, || Ok(repo.is_a_develop(&tips, branch.tip)?))? {
                found.push((branch.short().to_owned(), Role::Develop));
            }
        }
        let mut others: Vec<&Branch> =
            others.iter().filter(|it| Role::may_be_release(it.short())).copied().collect();
        if others.is_empty() {
            return Ok(found);
        }
        let names: Vec<&String> = lines.iter().map(|line| &line.branch.name).collect();
        let against =
            ids::derived(&[&format!("{names:?} {:?}", RefsStamp::of_tags(&repo.checkout.common_dir))]);
        let key = format!("releases {}", self.ids.of_repo(&repo.checkout));
        let last: Releases = self.room.recall(&key)?.unwrap_or_default();
        let commits: Vec<ObjectId> = match last.against == against {
            true => last.commits.iter().map(|commit| commit.0).collect(),
            false => repo.releases_outside(&tips)?,
        };
        if last.against == against {
            let holders: HashSet<&String> = last.holders.iter().collect();
            let has_moved = |branch: &Branch| known.get(&branch.name).is_none_or(|it| it.branch != *branch);
            others.retain(|branch| holders.contains(&branch.name) || has_moved(branch));
        }
        let held = repo.releases_of(&Vec::from_iter(others.iter().map(|it| it.tip)), &commits, &tips)?;
        let holders = || others.iter().zip(&held).filter(|(_, held)| !held.is_empty());
        for release in &commits {
            let names =
                holders().filter(|(_, held)| held.contains(release)).map(|(branch, _)| branch.short());
            found.extend(Role::release_among(names.collect()).map(|name| (name.to_owned(), Role::Release)));
        }
        let holders = holders().map(|(branch, _)| branch.name.clone()).collect();
        let now = Releases { against, commits: commits.into_iter().map(Hex).collect(), holders };
        if now != last {
            self.room.remember(&key, &now)?;
        }
        Ok(found)
    }
}
