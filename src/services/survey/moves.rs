//! What has moved since a checkout was last surveyed, which decides the steps that are due.

use anyhow::Result;
use githook::RefsStamp;
use serde::{Deserialize, Serialize};

use crate::base::{clock, disk, ids};
use crate::workspace::Workspace;

/// What a survey went by.
#[derive(Serialize, Deserialize)]
struct Grounds {
    began: i64,
    /// A digest of HEAD and of the settings that bear on branches.
    own: String,
    refs: RefsStamp,
}

pub struct Moves {
    now: Grounds,
    /// When the last survey began, if neither HEAD, the settings nor any branch has changed since.
    pub still_since: Option<i64>,
}

fn key(workspace: &Workspace) -> String {
    format!("surveyed {}", workspace.id)
}

impl Moves {
    /// It comes before the steps, so that what moves while they run is seen next time.
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let (Workspace { room, settings, head, link, .. }, checkout) = (workspace, workspace.checkout());
        let files = ["config", "shallow"].map(|name| disk::modified(&checkout.common_dir.join(name)));
        let server = link.as_ref().map(|link| &link.url);
        let own = (head, checkout.is_rebasing(), &settings.trunk, settings.memory(), files, server);
        let (own, began) =
            (ids::derived(&[env!("CARGO_PKG_VERSION"), &format!("{own:?}")]), clock::file_now());
        let last =
            room.recall::<Grounds>(&key(workspace))?.filter(|last| last.own == own && last.began <= began);
        let (still_since, refs) = match last.filter(|last| last.refs.is_current(&checkout.common_dir)) {
            Some(last) => (Some(last.began), last.refs),
            // A stamp that could miss the next change vouches for nothing.
            None => (
                None,
                Some(RefsStamp::take(&checkout.common_dir)).filter(RefsStamp::is_settled).unwrap_or_default(),
            ),
        };
        Ok(Self { now: Grounds { began, own, refs }, still_since })
    }

    /// Notes that every step which was due has been taken.
    pub fn note(&self, workspace: &Workspace) -> Result<()> {
        workspace.room.remember(&key(workspace), &self.now)
    }
}
