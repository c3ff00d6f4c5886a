//! Merging two commits without a working tree, which needs git 2.38.

use crate::{Git, ObjectId, Result, object_id};

pub enum Merge {
    Tree(ObjectId),
    Conflicts(Vec<String>),
}

impl Git {
    /// `None` when git gave no tree. It exits with 1 for some failures as well as for a conflict.
    pub(crate) fn merge(self, ours: impl ToString, theirs: impl ToString) -> Result<Option<Merge>> {
        let git = self.args(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"]);
        let (is_clean, output) = git.args([ours.to_string(), theirs.to_string()]).answer()?;
        let output = String::from_utf8_lossy(&output);
        let mut fields = output.split('\0').filter(|field| !field.is_empty());
        Ok(fields.next().and_then(object_id).map(|tree| match is_clean {
            true => Merge::Tree(tree),
            false => Merge::Conflicts(fields.map(str::to_owned).collect()),
        }))
    }
}
