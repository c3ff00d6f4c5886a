//! One working file, converted to the form git would store, without reading the index.

use std::fs::{self, File, Metadata};
use std::io::{ErrorKind, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::UNIX_EPOCH;

use analysis::content::{Content, TEXT_LIMIT};
use gix::ObjectId;
use gix::attrs::StateRef;
use gix::worktree::stack::state::{attributes, ignore};

use crate::{Checkout, Error, Repo, Result};

/// A working file as it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OnDisk {
    /// Nothing is there, or nothing that git would track as a file.
    Missing,
    /// A file's bytes, or a link's target.
    Bytes(Vec<u8>),
    /// Too large to read. Its size and time tell one state from another.
    Huge(String),
}

impl OnDisk {
    pub fn read(path: &Path) -> Result<Self> {
        let metadata = match fs::symlink_metadata(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Self::Missing);
            }
            other => other.map_err(Error::io(path))?,
        };
        if metadata.is_symlink() {
            let target = fs::read_link(path).map_err(Error::io(path))?;
            return Ok(Self::Bytes(target.into_os_string().into_encoded_bytes()));
        }
        if !metadata.is_file() {
            return Ok(Self::Missing);
        }
        if metadata.len() > TEXT_LIMIT as u64 {
            return Ok(Self::Huge(format!("{} {:?}", metadata.len(), metadata.modified().ok())));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        match File::open(path).and_then(|file| file.take(TEXT_LIMIT as u64 + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::Missing),
            other => other.map(|_| Self::Bytes(bytes)).map_err(Error::io(path)),
        }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }
}

fn modified_ms(metadata: &Metadata) -> i64 {
    let elapsed = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    elapsed.map_or(0, |time| time.as_millis() as i64)
}

/// When `path` last changed, from its modification time to its status time, which a move or a copy that keeps
/// times also sets. For a missing file, the same of the folder that lost it.
pub fn changed_at(path: &Path) -> Option<(i64, RangeInclusive<i64>)> {
    let metadata = path.ancestors().find_map(|path| fs::symlink_metadata(path).ok())?;
    let modified = modified_ms(&metadata);
    #[cfg(unix)]
    let (touched, is_coarse) = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime() * 1000 + metadata.ctime_nsec() / 1_000_000, metadata.ctime_nsec() == 0)
    };
    #[cfg(not(unix))]
    let (touched, is_coarse) = (modified, false);
    // Some file systems keep whole seconds.
    Some((modified, touched..=touched + if is_coarse { 999 } else { 0 }))
}

/// What git does to a path's bytes on the way in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Conversion {
    Nothing,
    /// CRLF becomes LF. With `unless_stored`, not in a file that was committed with CRLF.
    LineEnds {
        unless_stored: bool,
    },
    /// A filter such as LFS, `ident` or another encoding: only git can tell.
    Foreign,
}

impl Repo {
    /// The stored form of `raw`, the file at `path` in `checkout`, whose HEAD has the blob `head`.
    pub fn working_content(
        &self,
        checkout: &Checkout,
        path: &str,
        raw: &OnDisk,
        head: Option<ObjectId>,
    ) -> Result<Content> {
        let committed = self.blob(head)?;
        let unless_clean = |dirty: Content| {
            let is_clean = head.is_some() && checkout.dirty(Some(path))?.is_empty();
            Ok(if is_clean { committed.clone() } else { dirty })
        };
        match raw {
            OnDisk::Missing if head.is_none() => Ok(Content::Absent),
            OnDisk::Missing if !checkout.is_populated() => Ok(committed),
            OnDisk::Missing if !checkout.was_ever_sparse() => Ok(Content::Absent),
            OnDisk::Missing if checkout.leaves_out(path) => Ok(committed),
            OnDisk::Missing => unless_clean(Content::Absent),
            OnDisk::Huge(identity) => unless_clean(Content::opaque(identity.as_bytes())),
            OnDisk::Bytes(bytes) if committed.bytes() == Some(bytes) => Ok(committed),
            OnDisk::Bytes(bytes) => match self.conversion(path)? {
                Conversion::Foreign => unless_clean(Content::opaque(bytes)),
                conversion => self.convert(bytes, conversion, &committed),
            },
        }
    }

    /// The stored form of bytes that are not on disk yet.
    pub fn pending_content(&self, path: &str, bytes: &[u8], head: Option<ObjectId>) -> Result<Content> {
        self.convert(bytes, self.conversion(path)?, &self.blob(head)?)
    }

    fn convert(&self, bytes: &[u8], conversion: Conversion, committed: &Content) -> Result<Content> {
        let has_crlf = |bytes: &[u8]| memchr::memmem::find(bytes, b"\r\n").is_some();
        match conversion {
            Conversion::Foreign => Ok(Content::opaque(bytes)),
            _ if !Content::is_text(bytes) => Ok(Content::opaque(self.hash(bytes)?.as_bytes())),
            Conversion::LineEnds { unless_stored }
                if has_crlf(bytes) && !(unless_stored && committed.bytes().is_some_and(has_crlf)) =>
            {
                Ok(Content::text(gix::bstr::ByteSlice::replace(bytes, "\r\n", "\n")))
            }
            _ => Ok(Content::text(bytes)),
        }
    }

    pub(crate) fn attributes(&self, path: &str, names: &[&str]) -> Result<gix::attrs::search::Outcome> {
        let index = gix::index::State::new(self.gix.object_hash());
        let source = attributes::Source::WorktreeThenIdMapping;
        let mut stack = self.gix.attributes_only(&index, source).map_err(|error| self.fault(error))?;
        let mut found = stack.selected_attribute_matches(names.iter().copied());
        stack.at_entry(path, None).map_err(|error| self.fault(error))?.matching_attributes(&mut found);
        Ok(found)
    }

    fn conversion(&self, path: &str) -> Result<Conversion> {
        let found = self.attributes(path, &["filter", "ident", "working-tree-encoding", "text", "eol"])?;
        let states: Vec<StateRef<'_>> = found.iter_selected().map(|found| found.assignment.state).collect();
        let [filter, ident, encoding, text, eol] = states[..] else { return Ok(Conversion::Nothing) };
        let has_driver = |name: &gix::bstr::BStr| {
            ["clean", "process"].iter().any(|key| self.config(&format!("filter.{name}.{key}")).is_some())
        };
        let autocrlf = || {
            let is_input = || self.config("core.autocrlf").is_some_and(|value| value == "input");
            self.gix.config_snapshot().boolean("core.autocrlf").unwrap_or_else(is_input)
        };
        Ok(match text {
            _ if filter.as_bstr().is_some_and(has_driver) || ident.is_set() || encoding.is_set() => {
                Conversion::Foreign
            }
            StateRef::Unset => Conversion::Nothing,
            StateRef::Set => Conversion::LineEnds { unless_stored: false },
            StateRef::Value(_) => Conversion::LineEnds { unless_stored: true },
            StateRef::Unspecified if eol.is_set() => Conversion::LineEnds { unless_stored: false },
            StateRef::Unspecified if autocrlf() => Conversion::LineEnds { unless_stored: true },
            StateRef::Unspecified => Conversion::Nothing,
        })
    }

    /// Whether an ignore rule matches. Git tracks a committed file whatever the rules say, so ask only for others.
    pub fn is_excluded(&self, path: &str) -> Result<bool> {
        let index = gix::index::State::new(self.gix.object_hash());
        let source = ignore::Source::WorktreeThenIdMappingIfNotSkipped;
        let mut stack = self.gix.excludes(&index, None, source).map_err(|error| self.fault(error))?;
        Ok(stack.at_entry(path, None).map_err(|error| self.fault(error))?.is_excluded())
    }

    /// Whether git itself put this uncommitted `content` in the working tree: by a merge that stopped, a stash,
    /// a reset, or a checkout of one file from elsewhere. `written` is the file's modification time.
    pub fn made_by_git(&self, path: &str, content: &Content, tracked: bool, written: i64) -> Result<bool> {
        let states = ["AUTO_MERGE", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "ORIG_HEAD"];
        for (name, id) in self.checkout.states(&states) {
            // `ORIG_HEAD` and `AUTO_MERGE` stay behind, and a file they lack may since have been deleted by hand.
            let proves_absence = name.ends_with("_HEAD") && name != "ORIG_HEAD";
            let same = self.has(id) && self.content(Some(id), path)? == *content;
            if same && (*content != Content::Absent || proves_absence) {
                return Ok(true);
            }
        }
        let Some(bytes) = content.bytes().filter(|bytes| !bytes.is_empty()) else { return Ok(false) };
        let has = |marker: &str| memchr::memmem::find(bytes, marker.as_bytes()).is_some();
        let has_markers = has("\n=======") && has("\n>>>>>>> ");
        if has_markers && self.checkout.dirty(Some(path))?.iter().any(|entry| entry.unmerged) {
            return Ok(true);
        }
        // A staged blob that is older than the file is where the file came from. `git add` makes a newer one.
        let id = self.hash(bytes)?;
        let stored = self.written_at(id);
        if !self.has(id) || stored.is_some_and(|time| time > written) {
            return Ok(false);
        }
        // A checkout under way writes the file, then the index, then HEAD, and a rebase goes on to the next.
        // A merge stores its result just before it writes the file, which may be within one tick of the clock.
        Ok(self.checkout.is_index_locked()
            || self.checkout.is_rebasing()
            || (tracked
                && stored != Some(written)
                && self.checkout.dirty(Some(path))?.iter().any(|entry| entry.staged))
            || self.blob_id(self.head_of(&self.checkout)?.commit, path)? == Some(id)
            || changed_at(&self.checkout.top.join(path)).is_none_or(|(modified, _)| modified != written))
    }

    /// When an object was written, as long as it is loose.
    pub fn written_at(&self, id: ObjectId) -> Option<i64> {
        let hex = id.to_string();
        let loose = self.checkout.common_dir.join("objects").join(&hex[..2]).join(&hex[2..]);
        fs::metadata(loose).ok().map(|metadata| modified_ms(&metadata))
    }
}
