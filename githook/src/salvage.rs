//! Reading what is left of refs that a crash has damaged, so that one bad file hides nothing else.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gix::ObjectId;

use crate::{Checkout, Repo, object_id};

const PACKED: &str = "packed-refs";

fn text(file: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
}

/// The commits that a reflog's ref has been at, newest first.
fn logged(log: &str) -> impl Iterator<Item = ObjectId> {
    log.lines().rev().filter_map(|line| object_id(line.split(' ').nth(1)?))
}

impl Checkout {
    /// The commit that HEAD's branch was last at, if the file of that branch no longer names any.
    pub(crate) fn lost_head(&self) -> Option<ObjectId> {
        let head = text(&self.git_dir.join("HEAD"))?;
        let name = head.trim().strip_prefix("ref: ")?;
        text(&self.common_dir.join(name))
            .filter(|value| object_id(value).is_none() && !value.starts_with("ref:"))?;
        logged(&text(&self.common_dir.join("logs").join(name))?).next()
    }
}

impl Repo {
    /// What is wrong with each ref that was needed and could not be made good, and how to mend it. Each is given once.
    pub fn take_damage(&self) -> Vec<String> {
        let describe = |name: &String| {
            let file = self.checkout.common_dir.join(name);
            let fix = match name.as_str() {
                PACKED => "Delete its bad lines, then run `git fetch`.",
                _ if name.starts_with("refs/remotes/") => "Delete that file, then run `git fetch`.",
                _ => {
                    "Delete that file, and make the branch again from a commit that `git fsck --lost-found` lists."
                }
            };
            format!("git's ref file {} is damaged, so work on a branch may go unseen. {fix}", file.display())
        };
        let mut damaged = self.damaged.borrow_mut();
        let untold =
            damaged.iter_mut().filter_map(|(name, told)| (!std::mem::replace(told, true)).then_some(name));
        untold.map(describe).collect()
    }

    fn note_damage(&self, name: &str) {
        self.damaged.borrow_mut().entry(name.to_owned()).or_default();
    }

    /// The value of a ref that the usual reader fails on, or whose commit is not there.
    pub(crate) fn salvage(&self, name: &str) -> Option<ObjectId> {
        let dir = &self.checkout.common_dir;
        let packed = || self.packed().into_iter().find(|(packed, _)| packed == name).map(|(_, id)| id);
        let Some(loose) = text(&dir.join(name)) else {
            self.note_damage(PACKED);
            return packed();
        };
        let loose = object_id(&loose).filter(|id| self.has(*id));
        loose.or_else(|| self.last_logged(&dir.join("logs").join(name))).or_else(|| {
            // The packed value may be older than the one that was lost.
            self.note_damage(name);
            packed()
        })
    }

    /// The newest commit in a reflog that is still there. Git writes the log before the ref.
    pub(crate) fn last_logged(&self, log: &Path) -> Option<ObjectId> {
        logged(&text(log)?).find(|id| self.has(*id))
    }

    /// The sound lines of `packed-refs`.
    fn packed(&self) -> Vec<(String, ObjectId)> {
        let parse = |line: &str| {
            let (id, name) = line.split_once(' ')?;
            Some((name.to_owned(), object_id(id).filter(|id| self.has(*id))?))
        };
        text(&self.checkout.common_dir.join(PACKED)).unwrap_or_default().lines().filter_map(parse).collect()
    }

    /// The names of all refs under some of `prefixes`, whether or not they can be read.
    pub(crate) fn names_on_disk(&self, prefixes: [&str; 2]) -> BTreeSet<String> {
        let mut names: BTreeSet<String> = self.packed().into_iter().map(|(name, _)| name).collect();
        names.retain(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)));
        let mut folders = prefixes.map(str::to_owned).to_vec();
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.checkout.common_dir.join(&folder)).into_iter().flatten().flatten()
            {
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(format!("{name}/"));
                } else {
                    names.insert(name);
                }
            }
        }
        names
    }
}
