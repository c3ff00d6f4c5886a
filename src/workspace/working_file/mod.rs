//! Reading one working file, and its committed version beside it.

mod settled;

use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use anyhow::Result;
use githook::{ObjectId, OnDisk};
pub use settled::read_settled;

use super::Workspace;
use crate::store::room::Snapshot;

/// The last part of a path.
pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A working file at one moment.
#[derive(Debug, Clone)]
pub struct WorkingFile {
    pub path: String,
    pub raw: OnDisk,
    pub content: Content,
    pub print: Fingerprint,
    /// Its blob in HEAD.
    pub head: Option<ObjectId>,
    pub committed: Content,
}

impl WorkingFile {
    pub fn take(workspace: &Workspace, path: &str) -> Result<Self> {
        Self::of(workspace, path, read_settled(workspace, workspace.checkout(), path)?)
    }

    pub fn of(workspace: &Workspace, path: &str, raw: OnDisk) -> Result<Self> {
        let head = workspace.repo.blob_id(workspace.head_now()?.commit, path)?;
        let content = workspace.repo.working_content(workspace.checkout(), path, &raw, head)?;
        let (print, committed) = (Fingerprint::of(&content), workspace.repo.blob(head)?);
        Ok(Self { path: path.to_owned(), raw, content, print, head, committed })
    }

    pub fn is_dirty(&self) -> bool {
        self.content != self.committed
    }

    pub fn line_count(&self) -> u32 {
        self.content.lines().count() as u32
    }

    pub fn snapshot(&self, ts: i64) -> Snapshot {
        let (state, dirty) = (self.content.state(), self.is_dirty());
        Snapshot { ts, state, head: self.head, dirty, print: self.print.clone() }
    }
}
