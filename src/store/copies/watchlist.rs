//! For each session, the files in which it has uncommitted work, and the losses that it has yet to hear of.
//!
//! It is one small file outside any room, because every hook reads it and a session can work in several repositories.

use std::fs;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use analysis::record::{CheckoutId, SessionId};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::FOLDER;
use crate::base::home::Home;
use crate::base::{disk, ids, platform};

/// Each hook asks the disk about this many files at most. The next survey finds a loss in any other.
const MAX_FILES: usize = 64;
const MAX_NEWS: usize = 200;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watchlist {
    /// Newest first.
    pub files: Vec<Watched>,
    pub news: Vec<News>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Watched {
    pub top: PathBuf,
    pub path: String,
    /// What [`stamp`] gave when the file was last looked at.
    pub stamp: Option<(i64, i64)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct News {
    pub checkout_id: CheckoutId,
    pub path: String,
    pub loss_id: String,
    /// The subagent whose work it was.
    pub agent_id: Option<String>,
    pub person_knows: bool,
    /// The session stashed the work itself, so this is news only once that stash is gone.
    pub own_stash: Option<String>,
}

/// A value that every write to the file changes. `None` where there is no file.
pub fn stamp(file: &Path) -> Option<(i64, i64)> {
    fs::symlink_metadata(file).ok().map(|found| platform::change_stamp(&found))
}

fn file(home: &Home, session_id: &SessionId) -> PathBuf {
    home.dir.join(FOLDER).join("sessions").join(ids::derived(&[session_id]))
}

/// A writer that was killed may have left the end of a longer list behind the first value.
fn parse(bytes: &[u8]) -> Watchlist {
    serde_json::Deserializer::from_slice(bytes).into_iter().next().and_then(Result::ok).unwrap_or_default()
}

impl Watchlist {
    pub fn of(home: &Home, session_id: &SessionId) -> Self {
        fs::read(file(home, session_id)).map(|bytes| parse(&bytes)).unwrap_or_default()
    }

    pub fn update(home: &Home, session_id: &SessionId, change: impl FnOnce(&mut Self)) -> Result<()> {
        let path = file(home, session_id);
        let update = || -> Result<()> {
            let open = || platform::private_file().read(true).write(true).create(true).open(&path);
            let mut file = open().or_else(|_| disk::make_folder_of(&path).and_then(|_| open()))?;
            let mut bytes = Vec::new();
            file.lock()?;
            file.read_to_end(&mut bytes)?;
            let mut list = parse(&bytes);
            change(&mut list);
            list.files.truncate(MAX_FILES);
            list.news.truncate(MAX_NEWS);
            let bytes = serde_json::to_vec(&list)?;
            file.rewind()?;
            file.write_all(&bytes)?;
            Ok(file.set_len(bytes.len() as u64)?)
        };
        update().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Watches a file from how it is now. A checkout whose path is not UTF-8 is left to the surveys.
    pub fn watch(&mut self, top: &Path, path: &str) {
        self.unwatch(top, path);
        if top.to_str().is_some() {
            let (top, stamp) = (top.to_owned(), stamp(&top.join(path)));
            self.files.insert(0, Watched { top, path: path.to_owned(), stamp });
        }
    }

    pub fn unwatch(&mut self, top: &Path, path: &str) {
        self.files.retain(|file| file.top != top || file.path != path);
    }
}
