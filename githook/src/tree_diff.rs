//! The files that differ between commits, with git's own rename detection and line counts.

use gix::ObjectId;

use crate::{Repo, Result, object_id};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Changed {
    pub path: String,
    /// The old path of a renamed file.
    pub from: Option<String>,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
    /// Lines added and removed. `None` for a binary file, or when they were not asked for.
    pub counts: Option<(u32, u32)>,
}

impl Repo {
    /// The files that `commit` changed against `base`, or against nothing, with line counts.
    pub fn commit_changes(&self, base: Option<ObjectId>, commit: ObjectId) -> Result<Vec<Changed>> {
        Ok(self.diff_trees(&[(base, commit)], &["-M", "--numstat"])?.pop().unwrap_or_default())
    }

    /// The files changed in each pair of base and tip, in one run of git.
    pub fn changes_between(&self, pairs: &[(Option<ObjectId>, ObjectId)]) -> Result<Vec<Vec<Changed>>> {
        self.diff_trees(pairs, &["-M"])
    }

    fn diff_trees(
        &self,
        pairs: &[(Option<ObjectId>, ObjectId)],
        detail: &[&str],
    ) -> Result<Vec<Vec<Changed>>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let line = |(base, tip): &(Option<ObjectId>, ObjectId)| {
            base.map_or(format!("{tip}\n"), |base| format!("{tip} {base}\n"))
        };
        let run = |detail: &[&str]| {
            let git = self.git().args([
                "diff-tree",
                "--stdin",
                "-r",
                "-z",
                "--raw",
                "--root",
                "--always",
                "--no-abbrev",
            ]);
            git.args(["--no-ext-diff", "--no-textconv", "--ignore-submodules=all"])
                .args(detail)
                .input(pairs.iter().map(line).collect::<String>())
                .bytes()
        };
        // A partial clone may lack the blobs that renames and counts are worked out from.
        let lists = parse(&run(detail).or_else(|_| run(&["--no-renames"]))?);
        if lists.len() != pairs.len() {
            return Err(self.fault(format!(
                "git diff-tree answered for {} of {} commits",
                lists.len(),
                pairs.len()
            )));
        }
        Ok(lists)
    }
}

/// Each commit's id is followed by its raw entries, then by their counts in the same order.
fn parse(output: &[u8]) -> Vec<Vec<Changed>> {
    let mut fields = output.split(|&byte| byte == 0).map(String::from_utf8_lossy);
    let mut lists: Vec<Vec<Changed>> = Vec::new();
    let mut counted = 0;
    while let Some(field) = fields.next() {
        let mut path = || fields.next().unwrap_or_default().into_owned();
        if let (Some(raw), Some(list)) = (field.strip_prefix(':'), lists.last_mut()) {
            let words: Vec<&str> = raw.split(' ').collect();
            let id = |at: usize| words.get(at).and_then(|hex| object_id(hex)).filter(|id| !id.is_null());
            let from = words.get(4).is_some_and(|status| status.starts_with('R')).then(&mut path);
            list.push(Changed { path: path(), from, old: id(2), new: id(3), counts: None });
        } else if let [added, removed, name] = field.splitn(3, '\t').collect::<Vec<_>>()[..] {
            if name.is_empty() {
                let _both_paths = (path(), path());
            }
            if let Some(entry) = lists.last_mut().and_then(|list| list.get_mut(counted)) {
                entry.counts = added.parse().ok().zip(removed.parse().ok());
            }
            counted += 1;
        } else if object_id(&field).is_some() {
            lists.push(Vec::new());
            counted = 0;
        }
    }
    lists
}
