//! Fetching trunk, merging without a working tree, and pushing.

use gix::ObjectId;

use super::{Merge, Store};
use crate::{Branch, Git, Result};

/// Trunk as a remote has it.
pub struct Upstream {
    pub remote: String,
    /// Without `refs/heads/`.
    pub branch: String,
}

impl Upstream {
    pub fn ref_name(&self) -> String {
        Branch::local_ref(&self.branch)
    }
}

impl Store {
    /// Updates trunk's remote-tracking ref alone, and gives its commit.
    pub fn fetch(&self, upstream: &Upstream) -> Result<ObjectId> {
        let tracking = format!("refs/remotes/{}/{}", upstream.remote, upstream.branch);
        let refspec = format!("+{}:{tracking}", upstream.ref_name());
        let fetch = || {
            let git = Git::for_the_person(&self.dir);
            let git =
                git.args(["fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]);
            git.args(["--", &upstream.remote, &refspec]).bytes()
        };
        // A landing in another worktree may move the tracking ref at the same moment.
        fetch().or_else(|_| fetch())?;
        self.id(self.git(&["rev-parse", "--verify", &tracking]))
    }

    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<ObjectId> {
        self.id(self.git(&["merge-base", &one.to_string(), &other.to_string()]))
    }

    /// Makes a partial clone fetch both versions of each file that differs between two commits.
    pub fn fill_in(&self, before: ObjectId, after: ObjectId) -> Result<()> {
        let git = self.git(&["diff-tree", "-r", "--shortstat", &before.to_string(), &after.to_string()]);
        git.bytes().map(drop)
    }

    pub fn merge(&self, onto: ObjectId, head: ObjectId) -> Result<Merge> {
        let merged = self.git(&[]).merge(onto, head)?;
        merged.ok_or_else(|| self.fault(format!("git could not merge {head} into {onto}")))
    }

    /// Writes a merge commit that no ref points to.
    pub fn write_merge(&self, tree: ObjectId, parents: [ObjectId; 2], message: &str) -> Result<ObjectId> {
        self.commit_tree(tree, parents, message, "--no-gpg-sign")
    }

    /// As [`Self::write_merge`], and signed as a commit too if the person signs all of theirs.
    pub fn write_landing(&self, tree: ObjectId, parents: [ObjectId; 2], message: &str) -> Result<ObjectId> {
        let signs = self.config("commit.gpgSign", Some("bool"))?.as_deref() == Some("true");
        self.commit_tree(tree, parents, message, if signs { "--gpg-sign" } else { "--no-gpg-sign" })
    }

    fn commit_tree(
        &self,
        tree: ObjectId,
        parents: [ObjectId; 2],
        text: &str,
        sign: &str,
    ) -> Result<ObjectId> {
        let [onto, head] = parents.map(|parent| parent.to_string());
        let git =
            self.git(&["-c", "i18n.commitEncoding=UTF-8", "commit-tree", sign, "-p", &onto, "-p", &head]);
        self.id(git.args([tree.to_string()]).input(text))
    }

    /// Pushes without force, so it fails if trunk has commits that `commit` lacks.
    pub fn push(&self, upstream: &Upstream, commit: ObjectId) -> Result<()> {
        let git =
            Git::for_the_person(&self.dir).args(["push", "-q", "--no-follow-tags", "--", &upstream.remote]);
        git.args([format!("{commit}:{}", upstream.ref_name())]).bytes().map(drop)
    }

    pub fn has_uncommitted_changes(&self) -> Result<bool> {
        Ok(!self.git(&["status", "--porcelain", "--untracked-files=normal"]).bytes()?.is_empty())
    }
}
