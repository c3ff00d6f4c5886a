//! The primitives, answered by libgit2.

use std::cell::RefCell;
use std::collections::{BinaryHeap, HashSet};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use analysis::scan;
use git2::{DiffOptions, ObjectType, Odb, OdbObject, Oid, Patch, Repository, RepositoryOpenFlags, opts};
use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::reflog::{MAX_MOVES, Move};
use super::source::{Detail, Node, Pair, Source};
use super::{Changed, trees};
use crate::{Error, Result, object_id};

/// The bytes of commits and trees that libgit2 keeps in one process, and the largest tree among them.
const OBJECT_CACHE: isize = 12 << 20;
const MAX_CACHED_TREE: usize = 256 << 10;
/// Packs are mapped in windows of this size, and only so many bytes at once. Mapped pages count as resident.
const WINDOW: usize = 2 << 20;
const MAX_MAPPED: usize = 40 << 20;
/// A larger file is left to the git program, whose memory is given back when it ends.
pub(super) const MAX_COMPARED: usize = 4 << 20;

pub struct Library {
    repo: Repository,
    common_dir: PathBuf,
    /// The commits at which a shallow clone's history is cut.
    cut_at: RefCell<HashSet<ObjectId>>,
}

#[allow(unsafe_code)]
fn set_limits() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Git does not hash each object that it reads either.
        opts::strict_hash_verification(false);
        // SAFETY: These write libgit2's globals without a lock. Every use of libgit2 comes after this `Once`.
        let _ = unsafe {
            [
                opts::set_cache_max_size(OBJECT_CACHE),
                opts::set_cache_object_limit(ObjectType::Tree, MAX_CACHED_TREE),
                opts::set_mwindow_size(WINDOW),
                opts::set_mwindow_mapped_limit(MAX_MAPPED),
            ]
        };
    });
}

fn fault(dir: &Path, error: impl Display) -> Error {
    Error::Repository { path: dir.to_owned(), message: error.to_string() }
}

impl Library {
    /// Fails for SHA-256, reftable, an extension that libgit2 does not know, and an owner that it does not trust.
    pub fn open(git_dir: &Path, common_dir: &Path) -> Result<Self> {
        set_limits();
        let flags = RepositoryOpenFlags::NO_SEARCH | RepositoryOpenFlags::NO_DOTGIT;
        let repo = Repository::open_ext(git_dir, flags, [""; 0]).map_err(|error| fault(git_dir, error))?;
        let library = Self { repo, common_dir: common_dir.to_owned(), cut_at: RefCell::default() };
        library.read_shallow_file();
        Ok(library)
    }

    pub fn read_shallow_file(&self) {
        let listing = fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default();
        self.cut_at.replace(listing.lines().filter_map(object_id).collect());
    }

    fn fault(&self, error: impl Display) -> Error {
        fault(&self.common_dir, error)
    }

    pub fn objects(&self) -> Result<Objects<'_>> {
        Ok(Objects { library: self, odb: self.repo.odb().map_err(|error| self.fault(error))? })
    }

    fn has_mailmap(&self) -> bool {
        let is_set = |key| self.repo.config().is_ok_and(|config| config.get_entry(key).is_ok());
        let has_file = match self.repo.workdir() {
            Some(top) => top.join(".mailmap").exists(),
            None => self.repo.revparse_single("HEAD:.mailmap").is_ok(),
        };
        has_file || is_set("mailmap.file") || is_set("mailmap.blob")
    }
}

/// Objects as they are stored. libgit2's own comparison of trees opens every folder, changed or not.
pub struct Objects<'a> {
    library: &'a Library,
    odb: Odb<'a>,
}

impl Objects<'_> {
    pub fn fault(&self, error: impl Display) -> Error {
        self.library.fault(error)
    }

    pub fn read(&self, id: ObjectId, kind: ObjectType) -> Result<OdbObject<'_>> {
        let object = Oid::from_bytes(id.as_bytes()).and_then(|id| self.odb.read(id));
        let object = object.map_err(|error| self.fault(error))?;
        if object.kind() == kind { Ok(object) } else { Err(self.fault(format!("{id} is no {kind}"))) }
    }

    /// A blob, unless it has more than `limit` bytes.
    pub fn blob(&self, id: ObjectId, limit: usize) -> Result<OdbObject<'_>> {
        let header = Oid::from_bytes(id.as_bytes()).and_then(|id| self.odb.read_header(id));
        match header.map_err(|error| self.fault(error))? {
            (size, _) if size > limit => Err(self.fault(format!("{id} is too large to compare"))),
            _ => self.read(id, ObjectType::Blob),
        }
    }

    pub fn small_blob(&self, id: ObjectId) -> Result<OdbObject<'_>> {
        self.blob(id, MAX_COMPARED)
    }

    pub fn blob_id(&self, commit: ObjectId, path: &str) -> Result<Option<ObjectId>> {
        trees::find(self, self.commit(commit)?.1, path)
    }

    /// A commit and its tree.
    fn commit(&self, id: ObjectId) -> Result<(Node, ObjectId)> {
        let object = self.read(id, ObjectType::Commit)?;
        let (mut node, mut tree) = (Node { id, parents: Vec::new(), time: 0 }, None);
        for (name, value) in object.data().lines().map_while(|line| line.split_once_str(" ")) {
            match name {
                b"tree" => tree = ObjectId::from_hex(value).ok(),
                b"parent" => node.parents.extend(ObjectId::from_hex(value).ok()),
                b"committer" => {
                    let time = value.rsplit_once_str("> ").and_then(|(_, when)| when.split_str(" ").next());
                    node.time = time.and_then(|time| time.to_str().ok()?.parse().ok()).unwrap_or(0);
                    break;
                }
                _ => (),
            }
        }
        if self.library.cut_at.borrow().contains(&id) {
            node.parents.clear();
        }
        Ok((node, tree.ok_or_else(|| self.fault(format!("{id} names no tree")))?))
    }

    fn changes(&self, (base, tip): Pair, detail: Detail) -> Result<Vec<Changed>> {
        let (node, new) = self.commit(tip)?;
        if base.is_none() && node.parents.len() > 1 {
            return Ok(Vec::new());
        }
        let old = base.or(node.parents.first().copied()).map(|base| self.commit(base)).transpose()?;
        let mut changes = trees::compare(self, old.map(|(_, tree)| tree), new, detail)?;
        for change in changes.iter_mut().filter(|_| detail == Detail::Counts) {
            change.counts = self.counts(change)?;
        }
        Ok(changes)
    }

    fn counts(&self, change: &Changed) -> Result<Option<(u32, u32)>> {
        let read = |id: Option<ObjectId>| id.map(|id| self.small_blob(id)).transpose();
        let blobs = [read(change.old)?, read(change.new)?];
        let [old, new] = blobs.each_ref().map(|blob| blob.as_ref().map_or(&[][..], OdbObject::data));
        // Git takes a file for binary if its first 8,000 bytes hold a zero.
        if [old, new].iter().any(|data| data[..data.len().min(8000)].contains(&0)) {
            return Ok(None);
        }
        let mut options = DiffOptions::new();
        let patch =
            Patch::from_buffers(old, None, new, None, Some(options.force_text(true).context_lines(0)));
        let (_, added, removed) = patch.and_then(|it| it.line_stats()).map_err(|error| self.fault(error))?;
        Ok(Some((added as u32, removed as u32)))
    }

    fn described(&self, node: &Node) -> Result<scan::Commit> {
        let object = self.read(node.id, ObjectType::Commit)?;
        let commit = gix::objs::CommitRef::from_bytes(object.data(), node.id.kind());
        let commit = commit.map_err(|error| self.fault(error))?;
        if commit.encoding.is_some() {
            return Err(self.fault("only git converts a commit's encoding"));
        }
        let author = commit.author().map_err(|error| self.fault(error))?;
        let committer = commit.committer().map_err(|error| self.fault(error))?;
        Ok(scan::Commit {
            id: node.id.to_string(),
            parents: node.parents.iter().map(ObjectId::to_string).collect(),
            ts: author.seconds().saturating_mul(1000),
            author_name: author.name.to_string(),
            author_email: author.email.to_string(),
            committer_name: committer.name.to_string(),
            committer_email: committer.email.to_string(),
            message: commit.message.to_string(),
            ..scan::Commit::default()
        })
    }
}

impl Source for Library {
    fn commits(&self, tips: &[ObjectId], _hidden: &[ObjectId]) -> Result<Vec<Node>> {
        let objects = self.objects()?;
        tips.iter().map(|tip| Ok(objects.commit(*tip)?.0)).collect()
    }

    fn diff_trees(&self, pairs: &[Pair], detail: Detail) -> Result<Vec<Option<Vec<Changed>>>> {
        let objects = self.objects()?;
        Ok(pairs.iter().map(|pair| objects.changes(*pair, detail).ok()).collect())
    }

    fn reflog(&self, name: &str) -> Result<Vec<Move>> {
        // Asked for a reflog that is not there, libgit2 would create it.
        let folder = if name == "HEAD" { self.repo.path() } else { &self.common_dir };
        if !folder.join("logs").join(name).is_file() {
            return Ok(Vec::new());
        }
        let log = self.repo.refname_to_id(name).and_then(|_| self.repo.reflog(name));
        let log = log.map_err(|error| self.fault(error))?;
        let text = |bytes: Option<&[u8]>| bytes.unwrap_or_default().to_str_lossy().into_owned();
        let read = |entry: git2::ReflogEntry<'_>| {
            // Like git, it passes over an entry whose commit is gone.
            let commit = self.repo.find_commit(entry.id_new()).ok()?;
            Some(Move {
                to: ObjectId::try_from(entry.id_new().as_bytes()).ok()?,
                time: entry.committer().when().seconds(),
                message: text(entry.message_bytes()).trim().to_owned(),
                subject: text(commit.summary_bytes()),
            })
        };
        Ok(log.iter().filter_map(read).take(MAX_MOVES).collect())
    }

    fn log(&self, tip: ObjectId, since: i64) -> Result<Vec<scan::Commit>> {
        if self.has_mailmap() {
            return Err(self.fault("libgit2 matches the names of a mailmap by other rules than git"));
        }
        let objects = self.objects()?;
        let mut nodes = vec![objects.commit(tip)?.0];
        let mut queue = BinaryHeap::from([(nodes[0].time, std::cmp::Reverse(0))]);
        let (mut seen, mut commits) = (HashSet::from([tip]), Vec::new());
        while let Some((_, std::cmp::Reverse(at))) = queue.pop().filter(|(time, _)| *time >= since) {
            commits.push(objects.described(&nodes[at])?);
            for parent in std::mem::take(&mut nodes[at].parents).into_iter().filter(|id| seen.insert(*id)) {
                let (node, _) = objects.commit(parent)?;
                queue.push((node.time, std::cmp::Reverse(nodes.len())));
                nodes.push(node);
            }
        }
        Ok(commits)
    }
}
