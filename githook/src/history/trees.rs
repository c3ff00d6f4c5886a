//! Comparing two trees in this process, as far as the answer is sure to be git's.

use std::cmp::Ordering;
use std::collections::HashMap;

use git2::ObjectType;
use gix::ObjectId;

use super::library::Objects;
use super::source::Detail;
use super::{Changed, Likeness};
use crate::Result;

/// Deeper folders are left to git, so that no tree can exhaust the stack.
const MAX_DEPTH: usize = 128;
/// With more files that went or came, git is asked at once whether any of them moved.
const MAX_UNPAIRED: usize = 48;

const ID_LENGTH: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Folder,
    File { is_executable: bool },
    Link,
    Submodule,
}

/// One entry of a tree: its mode, a space, its name, a zero and its id.
#[derive(Clone, Copy)]
struct Entry<'a>(&'a [u8]);

impl<'a> Entry<'a> {
    fn first_of(tree: &'a [u8]) -> Option<Self> {
        tree.get(..memchr::memchr(0, tree)? + 1 + ID_LENGTH).map(Self)
    }

    fn mode_and_name(self) -> (&'a [u8], &'a [u8]) {
        let text = &self.0[..self.0.len() - ID_LENGTH - 1];
        memchr::memchr(b' ', text).map_or((text, &[]), |space| (&text[..space], &text[space + 1..]))
    }

    fn kind(self) -> Kind {
        let mode = self.mode_and_name().0.iter().fold(0, |mode: u32, digit| mode << 3 | u32::from(digit & 7));
        match mode >> 12 {
            0o04 => Kind::Folder,
            0o10 => Kind::File { is_executable: mode & 0o100 != 0 },
            0o12 => Kind::Link,
            _ => Kind::Submodule,
        }
    }

    fn id(self) -> ObjectId {
        ObjectId::from_bytes_or_panic(&self.0[self.0.len() - ID_LENGTH..])
    }

    /// A folder sorts as if its name ended in a slash.
    fn key(self) -> impl Iterator<Item = &'a u8> {
        self.mode_and_name().1.iter().chain((self.kind() == Kind::Folder).then_some(&b'/'))
    }
}

struct Comparison<'a> {
    objects: &'a Objects<'a>,
    detail: Detail,
    folder: Vec<u8>,
    /// Each change, and whether it is of a symbolic link.
    found: Vec<(Changed, bool)>,
}

/// Fails where only git can say which files moved.
pub fn compare(
    objects: &Objects<'_>,
    old: Option<ObjectId>,
    new: ObjectId,
    detail: Detail,
) -> Result<Vec<Changed>> {
    let mut comparison = Comparison { objects, detail, folder: Vec::new(), found: Vec::new() };
    comparison.folders([old, Some(new)], 0)?;
    if detail >= Detail::Renames {
        comparison.pair_moves()?;
    }
    Ok(comparison.found.into_iter().map(|(change, _)| change).collect())
}

impl Comparison<'_> {
    fn folders(&mut self, [old, new]: [Option<ObjectId>; 2], depth: usize) -> Result<()> {
        let objects = self.objects;
        if depth > MAX_DEPTH {
            return Err(objects.fault("its folders are nested too deeply"));
        }
        let read = |id: Option<ObjectId>| id.map(|id| objects.read(id, ObjectType::Tree)).transpose();
        let trees = [read(old)?, read(new)?];
        let [mut old, mut new] = trees.each_ref().map(|tree| tree.as_ref().map_or(&[][..], |it| it.data()));
        while !(old.is_empty() && new.is_empty()) {
            let first = Entry::first_of(old);
            if let Some(rest) = first.and_then(|entry| new.strip_prefix(entry.0)) {
                (old, new) = (&old[new.len() - rest.len()..], rest);
                continue;
            }
            let (went, came) = match (first, Entry::first_of(new)) {
                (None, None) => return Err(objects.fault("a tree is damaged")),
                (Some(went), Some(came)) => match went.key().cmp(came.key()) {
                    Ordering::Less => (Some(went), None),
                    Ordering::Equal => (Some(went), Some(came)),
                    Ordering::Greater => (None, Some(came)),
                },
                one => one,
            };
            old = &old[went.map_or(0, |entry| entry.0.len())..];
            new = &new[came.map_or(0, |entry| entry.0.len())..];
            self.entries([went, came], depth)?;
        }
        Ok(())
    }

    fn entries(&mut self, sides: [Option<Entry<'_>>; 2], depth: usize) -> Result<()> {
        let (kinds, [old, new]) = (sides.map(|it| it.map(Entry::kind)), sides.map(|it| it.map(Entry::id)));
        let are_all = |kind| kinds.iter().flatten().all(|it| *it == kind);
        let is_ignored = self.detail > Detail::Entries && are_all(Kind::Submodule);
        if is_ignored || (old == new && kinds[0] == kinds[1]) {
            return Ok(());
        }
        let length = self.folder.len();
        self.folder.extend(sides[0].or(sides[1]).map_or(&[][..], |entry| entry.mode_and_name().1));
        if are_all(Kind::Folder) {
            self.folder.push(b'/');
            self.folders([old, new], depth + 1)?;
        } else {
            let path = String::from_utf8_lossy(&self.folder).into_owned();
            self.found.push((Changed { path, from: None, old, new, counts: None }, are_all(Kind::Link)));
        }
        self.folder.truncate(length);
        Ok(())
    }

    /// Pairs each file that went with the one identical file that came. libgit2 scores the likeness of the rest
    /// otherwise than git does, and a forecast has to follow git's merge, so any doubt is an error.
    fn pair_moves(&mut self) -> Result<()> {
        let mut by_content: HashMap<(ObjectId, bool), [Vec<usize>; 2]> = HashMap::new();
        for (at, (change, is_link)) in self.found.iter().enumerate() {
            if let (Some(id), None) | (None, Some(id)) = (change.old, change.new) {
                by_content.entry((id, *is_link)).or_default()[usize::from(change.old.is_none())].push(at);
            }
        }
        let doubt = || Err(self.objects.fault("a file may have moved"));
        let (mut gone, mut added) = (Vec::new(), Vec::new());
        for ((id, _), [went, came]) in by_content {
            match (&went[..], &came[..]) {
                (_, []) => gone.push(id),
                ([], _) => added.push(id),
                (&[from], &[to]) => {
                    self.found[from].0.old = None;
                    self.found[to].0.from = Some(std::mem::take(&mut self.found[from].0.path));
                    self.found[to].0.old = Some(id);
                }
                _ => return doubt(),
            }
        }
        self.found.retain(|(change, _)| change.old.or(change.new).is_some());
        if gone.is_empty() || added.is_empty() {
            return Ok(());
        }
        if gone.len() + added.len() > MAX_UNPAIRED {
            return doubt();
        }
        let likeness = |id: &ObjectId| Ok(Likeness::of(self.objects.small_blob(*id)?.data()));
        let gone: Vec<Likeness> = gone.iter().map(likeness).collect::<Result<_>>()?;
        for id in &added {
            let new = likeness(id)?;
            if gone.iter().any(|old| old.may_pair_with(&new)) {
                return doubt();
            }
        }
        Ok(())
    }
}
