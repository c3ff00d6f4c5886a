//! A record with a footprint, from when it is worked out to when it is stored.

use std::path::Path;

use analysis::content::Content;
use analysis::footprint::Footprint;
use analysis::record::{Edit, Record};
use anyhow::Result;
use githook::ObjectId;

use super::make::{digest, footprint, of_landed_commit};
use crate::base::faults;
use crate::observe::{symbols, withheld};
use crate::store::room::Origin;
use crate::workspace::Workspace;

/// The record of a file, which lacks only its number. Storing it takes no diff, parse or git process.
pub struct Draft<'a> {
    workspace: &'a Workspace,
    /// Of the checkout that the record is from.
    top: &'a Path,
    record: Record,
    may_be_sent: bool,
    /// Unless the checkout has no commit to make a footprint against.
    pub(super) given: Option<Given>,
}

/// What the room notes of a footprint, even of one that is kept out of its record.
#[derive(Clone, Copy)]
pub(super) struct Given {
    /// `None` for a footprint that is empty or has landed.
    pub digest: Option<u64>,
    /// When the file was edited, if it has just been.
    worked: Option<i64>,
}

impl<'a> Draft<'a> {
    /// An edit that took its file from one of these `versions` to the other, while HEAD was at `tip`.
    pub fn of_edit(
        workspace: &'a Workspace,
        mut edit: Record<Edit>,
        tip: Option<ObjectId>,
        versions: [&Content; 2],
    ) -> Result<Self> {
        let mut made = None;
        if let Some(tip) = tip {
            let (branch, Edit { file, by, .. }) =
                (edit.branch.as_deref().unwrap_or_default(), &mut edit.body);
            made = Some(match footprint(workspace, branch, [tip; 2], &file.path, versions[1])? {
                none if none.bases.is_empty() && by.commit.is_some() => {
                    of_landed_commit(workspace, tip, &file.path)?
                }
                made => made,
            });
            symbols::attach(workspace, file, Some(by), tip, versions[1]).unwrap_or_else(faults::fault);
        }
        Self::new(workspace, &workspace.checkout().top, edit.into(), made, versions)
    }

    /// A footprint that has been sent, to be sent again with more said about it.
    pub fn restating(workspace: &'a Workspace, record: Record) -> Result<Self> {
        let footprint = record.file().and_then(|file| file.footprint.as_ref());
        let given = footprint.map(digest).transpose()?.map(|digest| Given { digest, worked: None });
        Ok(Self { workspace, top: &workspace.checkout().top, record, may_be_sent: true, given })
    }

    pub(super) fn new(
        workspace: &'a Workspace,
        top: &'a Path,
        mut record: Record,
        footprint: Option<Footprint>,
        [before, after]: [&Content; 2],
    ) -> Result<Self> {
        let worked = record.edit().map(|_| record.ts);
        let given = footprint.as_ref().map(digest).transpose()?.map(|digest| Given { digest, worked });
        if let Some(file) = record.body.file_mut() {
            file.footprint = footprint;
        }
        let (record, may_be_sent) = withheld::clear(workspace, record, before, after)?;
        Ok(Self { workspace, top, record, may_be_sent, given })
    }

    /// Notes the footprint as the newest, and gives the record's place in the log unless it was there already. The
    /// caller is the room's writer.
    pub fn append(self) -> Result<Option<i64>> {
        let Self { workspace: Workspace { room, id, .. }, top, mut record, may_be_sent, given } = self;
        if let Some((Given { digest, worked }, file)) = given.zip(record.body.file_mut()) {
            let (id, branch) = (record.checkout_id.as_ref().unwrap_or(id), record.branch.as_deref());
            room.set_footprint(id, branch.unwrap_or_default(), &file.path, digest, worked)?;
            // Starting from the clock keeps the order when a room is begun afresh.
            let known = room.update_checkout(id, top, |known| {
                known.counter = (known.counter + 1).max(known.since.unwrap_or(0))
            })?;
            file.counter = Some(known.counter);
        }
        room.keeping_back(!may_be_sent, || room.append(&record, Origin::Here))
    }
}
