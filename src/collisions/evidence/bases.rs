//! The base of a merge, which git makes up where merges have crossed and left several, and the moves since it.

use std::collections::{BTreeSet, HashMap};

use analysis::collision::Verdict;
use analysis::content::{Content, Version};
use analysis::merge::{self, Mode, Rules};
use anyhow::Result;
use githook::{Changed, ObjectId, Repo, object_id};

use super::ours::{MergeBases, OurSide};
use super::search::{committed_under, folders_above};
use super::{Pending, moves};
use crate::workspace::Workspace;

/// How many rounds of merges that cross each other are followed back.
const MAX_CROSSINGS: u32 = 6;
/// The most files of a folder that are tried, to see whether it is still there once the bases are merged.
const MAX_WITNESSES: usize = 64;
/// The most of our merges that a hook searches for paths that their parents disagreed on.
const MAX_MERGES: usize = 4;

/// A file in a commit. It has a mode if it is there.
pub type Stored = (Content, Option<Mode>);

pub fn stored(repo: &Repo, commit: Option<ObjectId>, path: &str) -> Result<Stored> {
    Ok((repo.content(commit, path)?, repo.mode(commit, path)?))
}

/// What has become of a file's name, where that decides the merge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RenameCase {
    /// A folder in another base took its path, so git gave it a name of its own making. Whoever has the file has moved it from there.
    SetAside,
    /// The merged bases have it under two names, and a side has moved one of them. Which one git will pick is not known.
    Doubled,
    /// They changed it at its old path, and have a file at its new one. Git merges their change into our file, and takes
    /// the result and theirs for two new files, which gives this verdict.
    Copied(Verdict),
}

/// The file in the merge base. Of several bases git makes one, by merging them from the oldest on.
pub fn merged_base(workspace: &Workspace, rules: Rules, bases: &[ObjectId], path: &str) -> Result<Stored> {
    merged(workspace, rules, bases, path, MAX_CROSSINGS)
}

fn merged(
    workspace: &Workspace,
    rules: Rules,
    bases: &[ObjectId],
    path: &str,
    crossings: u32,
) -> Result<Stored> {
    let Workspace { repo, history, .. } = workspace;
    let Some((&tip, older @ [_, ..])) = bases.split_first().filter(|_| crossings > 0) else {
        return stored(repo, bases.first().copied(), path);
    };
    let (mut newest, mut others) =
        (stored(repo, Some(tip), path)?, merged(workspace, rules, older, path, crossings)?);
    if others == newest {
        return Ok(newest);
    }
    let roots = match older {
        [only] => history.merge_bases(*only, repo, tip)?,
        _ => repo.merge_bases(older, repo, tip)?,
    };
    // Either may have moved the file here. Where the other moved it elsewhere, both paths get the merged file.
    let mut root_path = path.to_owned();
    if let Some(&root) = roots.first() {
        let (lacking, lacks, has) =
            if newest.1.is_none() { (&mut newest, tip, older[0]) } else { (&mut others, older[0], tip) };
        match (history.old_name(root, has, path)?, lacking.1) {
            (Some(from), None) => {
                let to = history.new_name(repo, root, lacks, &from)?;
                *lacking = stored(repo, Some(lacks), to.as_ref().unwrap_or(&from))?;
                root_path = from;
            }
            (Some(from), Some(_)) if history.new_name(repo, root, lacks, &from)?.as_deref() == Some(path) => {
                root_path = from
            }
            (None, None) if history.new_name(repo, root, lacks, path)?.is_some() => {
                return Ok((Content::Absent, None));
            }
            _ => (),
        }
    }
    let root = merged(workspace, rules, &roots, &root_path, crossings - 1)?;
    let has_no_lines = |(_, mode): &Stored| matches!(mode, None | Some(Mode::Link));
    Ok(if root_path != path && (newest.1.is_none() || others.1.is_none()) {
        // A move against a deletion leaves the file as it was, at its new path.
        root
    } else if newest == root {
        others
    } else if others == root {
        newest
    } else if has_no_lines(&newest) || has_no_lines(&others) {
        root
    } else {
        let mode = if newest.1 == root.1 { others.1 } else { newest.1 };
        (merge::common_base(rules, &root.0, &others.0, &newest.0), mode)
    })
}

impl OurSide<'_> {
    pub fn base_of(&self, bases: &[ObjectId], path: &str) -> Result<Stored> {
        match bases {
            [_, _, ..] => merged_base(self.workspace, self.rules()?, bases, path),
            _ => stored(self.repo, bases.first().copied(), path),
        }
    }

    fn is_in_base(&self, bases: &[ObjectId], path: &str) -> Result<bool> {
        Ok(self.base_of(bases, path)?.1.is_some())
    }

    /// The paths that our file may have in the base, if we have moved it since. Only several bases give several.
    pub fn names_in(&self, bases: &[ObjectId]) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for base in bases {
            if let Some(name) = moves::former_name(self.workspace, self.file, Some(*base))?
                && self.is_move(bases, &name, self.path)?
            {
                names.insert(name);
            }
        }
        Ok(names)
    }

    /// Whether a move since one of the bases is also one since their merge.
    fn is_move(&self, bases: &[ObjectId], from: &str, to: &str) -> Result<bool> {
        Ok(bases.len() == 1 || (self.is_in_base(bases, from)? && !self.is_in_base(bases, to)?))
    }

    /// Where `tip` has the file that the base has at `path`, if it was moved.
    pub fn new_name(
        &self,
        bases: &[ObjectId],
        repo: &Repo,
        tip: ObjectId,
        path: &str,
    ) -> Result<Option<String>> {
        for base in bases {
            if let Some(to) = self.history.new_name(repo, *base, tip, path)?
                && self.is_move(bases, path, &to)?
            {
                return Ok(Some(to));
            }
        }
        Ok(None)
    }

    pub fn rename_case(
        &self,
        bases: &MergeBases,
        repo: &Repo,
        tip: Option<ObjectId>,
    ) -> Result<Option<RenameCase>> {
        let MergeBases { all, base_path, .. } = bases;
        if bases.base == Some(Content::Absent) {
            return self.copied(all, repo, tip);
        }
        let (Some(tip), [_, _, ..], Some(_)) = (tip, &all[..], bases.base_mode) else { return Ok(None) };
        if self.names_in(all)?.len() > 1 {
            return Ok(Some(RenameCase::Doubled));
        }
        let to = self.new_name(all, repo, tip, base_path)?;
        for base in all {
            for (from, new) in self.history.renames(repo, *base, tip)? {
                if Some(&new) == to.as_ref() && from != *base_path && self.is_in_base(all, &from)? {
                    return Ok(Some(RenameCase::Doubled));
                }
            }
            for inner in committed_under(self.repo, Some(*base), base_path, MAX_WITNESSES)? {
                if self.is_in_base(all, &inner)? {
                    return Ok(Some(RenameCase::SetAside));
                }
            }
        }
        Ok(None)
    }

    fn copied(&self, bases: &[ObjectId], repo: &Repo, tip: Option<ObjectId>) -> Result<Option<RenameCase>> {
        let Some(former) = self.names_in(bases)?.pop_first() else { return Ok(None) };
        let (base, kept) = (self.base_of(bases, &former)?.0, repo.content(tip, &former)?);
        let copy = repo.content(tip, self.path)?;
        if kept == base || kept == Content::Absent || copy == Content::Absent {
            return Ok(None);
        }
        let ours = match self.query.pending {
            Pending::Nothing => &self.file.content,
            Pending::Known { content, .. } => content,
            Pending::Unknown => return Ok(Some(RenameCase::Copied(Verdict::Unknown))),
        };
        // Git settles two equal files before it follows the move.
        let is_same = *ours == copy || merge::common_base(self.rules()?, &base, ours, &kept) == copy;
        Ok(Some(RenameCase::Copied(if is_same { Verdict::Clean } else { Verdict::Conflict })))
    }

    /// Whether a branch may have the file under a name that neither we nor trunk know. That is so if it got its path
    /// in a merge whose parents disagreed on it, or by a move that trunk has too, and that they may have copied.
    /// It is also so if they may have saved it from trunk's deletion.
    pub fn may_have_any_name(&self) -> Result<bool> {
        if self.repo.blob_id(self.fork()?, self.path)?.is_some() {
            return self.shares_deletion_with_trunk();
        }
        for (path, parent) in self.disputed_paths()? {
            if path == self.path || moves::former_name(self.workspace, self.file, Some(parent))? == Some(path)
            {
                return Ok(true);
            }
        }
        self.shares_move_with_trunk()
    }

    pub fn shares_deletion_with_trunk(&self) -> Result<bool> {
        Ok(self.file.content == Content::Absent
            && *self.next() == Version::Absent
            && self.repo.blob_id(self.fork()?, self.path)?.is_some()
            && self.on_trunk(self.path)?.is_none()
            && self.names_on_trunk()?.is_empty())
    }

    pub fn shares_move_with_trunk(&self) -> Result<bool> {
        Ok(self.former_name()?.is_some() && self.on_trunk(self.path)?.is_some())
    }

    /// The paths that the parents of our merges disagreed on, each with the parent that had a file there.
    pub fn disputed_paths(&self) -> Result<Vec<(String, ObjectId)>> {
        let Self { repo, room, history, .. } = *self;
        let span = self.fork()?.zip(self.workspace.head.commit).filter(|(fork, head)| fork != head);
        let Some((fork, head)) = span else { return Ok(Vec::new()) };
        let merges: Vec<[String; 2]> = room.memo(&format!("merges {fork} {head}"), || {
            let commits = repo.commits_between(&[fork], head)?.into_iter();
            Ok(commits.filter_map(|(_, ids)| Some(ids.first_chunk()?.map(|id| id.to_string()))).collect())
        })?;
        let mut paths = Vec::new();
        for [one, other] in merges.iter().take(self.query.deadline.map_or(usize::MAX, |_| MAX_MERGES)) {
            let (Some(one), Some(other)) = (object_id(one), object_id(other)) else { continue };
            let found: Vec<(String, bool)> = room.memo(&format!("disputed {one} {other}"), || {
                let Some(root) = history.merge_base(one, repo, other)? else { return Ok(Vec::new()) };
                let sides = repo.changes_between(&[(Some(root), one), (Some(root), other)])?;
                let of_one = disputed_by(&sides[0], &sides[1]).map(|path| (path, true));
                Ok(of_one.chain(disputed_by(&sides[1], &sides[0]).map(|path| (path, false))).collect())
            })?;
            paths.extend(found.into_iter().map(|(path, is_one)| (path, if is_one { one } else { other })));
        }
        Ok(paths)
    }
}

/// The files of one `side` of a merge where the `other` has a folder, and those that the `other` deleted
/// or moved somewhere else.
fn disputed_by<'a>(side: &'a [Changed], other: &'a [Changed]) -> impl Iterator<Item = String> + 'a {
    let written = |changes: &'a [Changed]| changes.iter().filter(|change| change.new.is_some());
    let folders: BTreeSet<&str> = written(other).flat_map(|change| folders_above(&change.path)).collect();
    let moves: HashMap<&String, &String> =
        other.iter().filter_map(|change| Some((change.from.as_ref()?, &change.path))).collect();
    let deleted: BTreeSet<&String> = other.iter().filter(|it| it.new.is_none()).map(|it| &it.path).collect();
    let is_disputed = move |change: &&Changed| {
        folders.contains(change.path.as_str())
            || deleted.contains(change.from.as_ref().unwrap_or(&change.path))
            || change.from.as_ref().and_then(|from| moves.get(from)).is_some_and(|to| **to != change.path)
    };
    written(side).filter(is_disputed).map(|change| change.path.clone())
}
