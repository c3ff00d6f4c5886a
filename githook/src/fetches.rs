//! When a clone last heard of all of its remote's branches.

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use crate::remote::{self, Remote};
use crate::{Repo, Result};

fn written_at(path: &Path) -> Option<i64> {
    Some(fs::metadata(path).ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis() as i64)
}

/// Whether a reflog's message, such as `pull --rebase origin: fast-forward`, is of a fetch that named no branch.
fn names_no_branch(message: &str) -> bool {
    let mut words = message.rsplit_once(": ").map_or("", |(command, _)| command).split(' ');
    matches!(words.next(), Some("fetch" | "pull")) && words.filter(|word| !word.starts_with('-')).count() <= 1
}

impl Repo {
    /// What [`Self::remote`] stands for, however its address is spelt.
    pub fn remote_identity(&self) -> Option<Remote> {
        remote::identify(&self.remote_url()?, &self.checkout.top)
    }

    /// The time of the last fetch that is known to have asked [`Self::remote`] for every branch. A branch that was
    /// pushed before then, and that this clone lacks, has been deleted.
    pub fn fetched_all_at(&self) -> Result<Option<i64>> {
        let Some(name) = self.remote() else { return Ok(None) };
        let every_branch = format!("refs/heads/*:refs/remotes/{name}/*");
        let refspec = self.config(&format!("remote.{name}.fetch")).unwrap_or_default();
        if refspec.trim_start_matches('+') != every_branch {
            return Ok(None);
        }
        let identity = self.remote_identity();
        // A branch that the command names is always for merging.
        let is_unasked_for = |line: &str| {
            let source =
                line.split_once("\tnot-for-merge\tbranch '").and_then(|(_, it)| it.split_once("' of "));
            source.is_some_and(|(_, url)| {
                identity.is_some() && remote::identify(url, &self.checkout.top) == identity
            })
        };
        let listed = [&self.checkout.git_dir, &self.checkout.common_dir].map(|folder| {
            let file = folder.join("FETCH_HEAD");
            // A fetch that comes in between must not lend its time to this list.
            let time = written_at(&file)?;
            fs::read_to_string(&file).ok()?.lines().any(is_unasked_for).then_some(time)
        });
        // That list does not tell where the remote has only the branch that is being merged.
        let logged = self.default_branch(&name, "main")?.and_then(|branch| {
            let time = written_at(&self.checkout.common_dir.join("logs").join(&branch.name))?;
            names_no_branch(&self.log_of(&branch.name).first()?.1).then_some(time)
        });
        Ok(listed.into_iter().chain([logged]).max().flatten())
    }
}

#[cfg(test)]
mod tests {
    use super::names_no_branch;

    #[test]
    fn a_fetch_of_named_branches_says_nothing_of_the_others() {
        for message in ["fetch: fast-forward", "pull -q --prune origin: fast-forward"] {
            assert!(names_no_branch(message), "{message}");
        }
        for message in
            ["pull origin main: fast-forward", "fetch origin main:main: fast-forward", "update by push"]
        {
            assert!(!names_no_branch(message), "{message}");
        }
    }
}
