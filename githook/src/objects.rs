//! Commits, trees and blobs, read by id.

use std::collections::HashMap;

use analysis::content::{Content, TEXT_LIMIT};
use gix::ObjectId;
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryMode;

use crate::{Repo, Result};

/// The bytes of trees and the number of blobs that one [`Repo`] keeps, so that a long survey stays small.
const MAX_TREE_BYTES: usize = 8 << 20;
const MAX_BLOBS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    /// The author's email address, or name if there is none.
    pub author: String,
    pub committer: String,
    pub subject: String,
    /// The committer's time, in epoch milliseconds.
    pub ts: i64,
}

#[derive(Default)]
pub(crate) struct Blobs {
    kept: HashMap<ObjectId, Content>,
    bytes: usize,
    allowance: usize,
}

/// A name that is not UTF-8 has been passed on with replacement characters, and is found by those.
fn named(entries: TreeRefIter<'_>, name: &str) -> Option<(ObjectId, EntryMode)> {
    let is_lossy = name.contains(char::REPLACEMENT_CHARACTER);
    let is_it = |own: &[u8]| own == name.as_bytes() || (is_lossy && String::from_utf8_lossy(own) == name);
    entries.flatten().find(|entry| is_it(entry.filename)).map(|entry| (entry.oid.to_owned(), entry.mode))
}

impl Repo {
    pub fn has(&self, id: ObjectId) -> bool {
        id.kind() == self.gix.object_hash() && self.gix.has_object(id)
    }

    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        let object = self.gix.find_commit(id).map_err(|error| self.fault(error))?;
        let commit = object.decode().map_err(|error| self.fault(error))?;
        let name = |person: Option<gix::actor::SignatureRef<'_>>| match person {
            Some(person) if person.email.is_empty() => person.name.to_string(),
            Some(person) => person.email.to_string(),
            None => "unknown".to_owned(),
        };
        Ok(Commit {
            id,
            tree: commit.tree(),
            parents: commit.parents().collect(),
            author: name(commit.author().ok()),
            committer: name(commit.committer().ok()),
            subject: commit.message().summary().to_string(),
            ts: commit.committer().map_or(0, |committer| committer.seconds().saturating_mul(1000)),
        })
    }

    /// A commit's subject and body.
    pub fn message(&self, id: ObjectId) -> Result<String> {
        let object = self.gix.find_commit(id).map_err(|error| self.fault(error))?;
        Ok(object.message_raw().map_err(|error| self.fault(error))?.to_string())
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        if let Some(tree) = self.commit_trees.borrow().get(&commit) {
            return Ok(*tree);
        }
        let object = self.gix.find_object(commit).map_err(|error| self.fault(error))?;
        let tree = match object.try_into_commit() {
            Ok(found) => found.tree_id().map_err(|error| self.fault(error))?.detach(),
            // A tree stands for itself, as `AUTO_MERGE` needs.
            Err(_) => commit,
        };
        self.commit_trees.borrow_mut().insert(commit, tree);
        Ok(tree)
    }

    /// The blob at `path` in a commit. A folder or a submodule there is none, and so is no commit.
    pub fn blob_id(&self, commit: Option<ObjectId>, path: &str) -> Result<Option<ObjectId>> {
        Ok(self.file_entry(commit, path)?.map(|(id, _)| id))
    }

    pub(crate) fn file_entry(
        &self,
        commit: Option<ObjectId>,
        path: &str,
    ) -> Result<Option<(ObjectId, EntryMode)>> {
        Ok(self.entry(commit, path)?.filter(|(_, mode)| mode.is_blob_or_symlink()))
    }

    /// The commit that a submodule at `path` points at.
    pub fn submodule_at(&self, commit: Option<ObjectId>, path: &str) -> Result<Option<ObjectId>> {
        Ok(self.entry(commit, path)?.filter(|(_, mode)| mode.is_commit()).map(|(id, _)| id))
    }

    fn entry(&self, commit: Option<ObjectId>, path: &str) -> Result<Option<(ObjectId, EntryMode)>> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let Some(tree) = self.folder_id(commit, folder)? else { return Ok(None) };
        self.read_tree(tree, |entries| named(entries, name))
    }

    /// Whether the trees that lead to `path` are here. A fetch that is under way, or was cut short, has brought
    /// commits without their trees, and perhaps without their parents.
    pub fn can_look_up(&self, commit: ObjectId, path: &str) -> bool {
        self.has(commit) && self.blob_id(Some(commit), path).is_ok()
    }

    /// The names in one folder of a commit, and whether each is a folder.
    pub fn entries(&self, commit: Option<ObjectId>, folder: &str) -> Result<Vec<(String, bool)>> {
        let Some(tree) = self.folder_id(commit, folder)? else { return Ok(Vec::new()) };
        self.read_tree(tree, |entries| {
            entries.flatten().map(|entry| (entry.filename.to_string(), entry.mode.is_tree())).collect()
        })
    }

    pub fn folder_id(&self, commit: Option<ObjectId>, folder: &str) -> Result<Option<ObjectId>> {
        let mut id = commit.map(|commit| self.tree_of(commit)).transpose()?;
        for name in folder.split('/').filter(|_| !folder.is_empty()) {
            let Some(tree) = id else { break };
            let entry = self.read_tree(tree, |entries| named(entries, name))?;
            id = entry.filter(|(_, mode)| mode.is_tree()).map(|(id, _)| id);
        }
        Ok(id)
    }

    fn read_tree<T>(&self, id: ObjectId, read: impl FnOnce(TreeRefIter<'_>) -> T) -> Result<T> {
        let (trees, bytes) = &mut *self.trees.borrow_mut();
        if *bytes > MAX_TREE_BYTES {
            (*trees, *bytes) = Default::default();
        }
        let data = match trees.entry(id) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => {
                let data = self.gix.find_object(id).map_err(|error| self.fault(error))?.detach().data;
                *bytes += data.capacity();
                new.insert(data)
            }
        };
        Ok(read(TreeRefIter::from_bytes(data, id.kind())))
    }

    /// A blob's content. One that a partial clone lacks is opaque, like a binary one.
    pub fn blob(&self, id: Option<ObjectId>) -> Result<Content> {
        let Some(id) = id else { return Ok(Content::Absent) };
        if let Some(content) = self.blobs.borrow().kept.get(&id) {
            return Ok(content.clone());
        }
        let header = self.gix.try_find_header(id).map_err(|error| self.fault(error))?;
        let data = match header {
            Some(header) if header.size() <= TEXT_LIMIT as u64 => {
                Some(self.gix.find_object(id).map_err(|error| self.fault(error))?.detach().data)
            }
            _ => None,
        };
        let content = data
            .filter(|data| Content::is_text(data))
            .map_or_else(|| Content::opaque(id.as_bytes()), Content::text);
        let Blobs { kept, bytes, allowance } = &mut *self.blobs.borrow_mut();
        if kept.len() > MAX_BLOBS && *bytes >= *allowance {
            (*kept, *bytes) = Default::default();
        }
        *bytes += content.bytes().map_or(0, <[u8]>::len) + size_of::<(ObjectId, Content)>();
        kept.insert(id, content.clone());
        Ok(content)
    }

    /// Has it keep up to this many bytes of blobs, for work that comes back to many of them.
    pub fn keep_blobs(&self, bytes: usize) {
        self.blobs.borrow_mut().allowance = bytes;
    }

    pub fn content(&self, commit: Option<ObjectId>, path: &str) -> Result<Content> {
        self.blob(self.blob_id(commit, path)?)
    }

    /// The id that git would give these bytes. Nothing is written.
    pub fn hash(&self, bytes: &[u8]) -> Result<ObjectId> {
        gix::objs::compute_hash(self.gix.object_hash(), gix::objs::Kind::Blob, bytes)
            .map_err(|error| self.fault(error))
    }
}
