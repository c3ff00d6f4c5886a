//! A line's recent first parents, which are the commits that its tip has been at, and a file's versions along them.

use std::rc::Rc;

use analysis::time::DAY;
use anyhow::Result;
use githook::ObjectId;

use super::{History, short};
use crate::store::room::Hex;

const MAX_COMMITS: usize = 256;
/// Beyond so many commits, a spine ends at the first that is [`MAX_AGE`] older than its tip.
const MIN_COMMITS: usize = 32;
const MAX_AGE: i64 = 30 * DAY;

impl History {
    /// `tip` and its first parents, as far as a clone is likely to be behind.
    pub fn spine(&self, tip: ObjectId) -> Result<Rc<[ObjectId]>> {
        if let Some(known) = self.spines.borrow().get(&tip) {
            return Ok(known.clone());
        }
        let (mut spine, mut commit) = (vec![tip], self.repo.commit(tip)?);
        let oldest = commit.ts.saturating_sub(MAX_AGE);
        while spine.len() < MAX_COMMITS && (spine.len() < MIN_COMMITS || commit.ts >= oldest) {
            // A shallow clone lacks the parent, and a treeless one its files.
            let Some(Ok(parent)) = commit.parents.first().map(|id| self.repo.commit(*id)) else { break };
            if !self.repo.has(parent.tree) {
                break;
            }
            spine.push(parent.id);
            commit = parent;
        }
        Ok(self.spines.borrow_mut().entry(tip).or_insert(spine.into()).clone())
    }

    /// The end of that spine.
    pub fn anchor(&self, tip: ObjectId) -> Result<ObjectId> {
        let find = || Ok(Hex(self.spine(tip)?.last().copied().unwrap_or(tip)));
        let Hex(anchor) = self.room.memo(&format!("anchor {}", short(tip)), find)?;
        // Another clone of the room may have reached further back.
        Ok(if self.repo.can_look_up(anchor, "") { anchor } else { find()?.0 })
    }

    /// Where in `commits` the file first differs from the one in the commit at `from`. It is found by halving, so a
    /// change that was taken back later may be passed over.
    pub fn next_version(&self, commits: &[ObjectId], from: usize, path: &str) -> Result<Option<usize>> {
        let blob = |at: usize| self.repo.blob_id(commits.get(at).copied(), path);
        let (known, mut same, mut other) = (blob(from)?, from, commits.len().saturating_sub(1));
        if blob(other)? == known {
            return Ok(None);
        }
        while other - same > 1 {
            let middle = same.midpoint(other);
            *(if blob(middle)? == known { &mut same } else { &mut other }) = middle;
        }
        Ok(Some(other))
    }
}
