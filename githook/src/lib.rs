//! All of git for agentmash: checkouts, hooks, commits, working-tree comparison and branches.
//!
//! Nothing here knows about agents or the room's storage. Outside [`hooks`] and [`gate`], nothing takes a git
//! lock, writes a git object, changes a working tree or makes git fetch.

mod checkout;
mod disk;
mod error;
mod fetches;
pub mod gate;
mod history;
pub mod hooks;
mod lines;
mod merge;
mod merge_rules;
mod modes;
mod objects;
mod program;
mod refs;
mod relink;
pub mod remote;
mod repo;
mod salvage;
mod shell;
mod sparse;
mod stash;
mod status;
mod unified;

pub use checkout::{Checkout, canonical, resolve_links};
pub use disk::{OnDisk, changed_at};
pub use error::{Error, Result};
pub use gix::ObjectId;
pub use history::{
    Changed, Fork, Gained, HistoryScan, Likeness, Logged, MAX_COMMITS, Made, Reach, Reflog, Revision,
};
pub use lines::Role;
pub use merge_rules::GitTraits;
pub use objects::Commit;
pub use program::{Git, REPOSITORY_VARIABLES};
pub use refs::{Branch, Head, RefsStamp};
pub use relink::folders_beside;
pub use repo::Repo;
pub use shell::shell;
pub use stash::Stash;
pub use status::{Dirty, Status, StatusLine};
pub use unified::unified_hunks;

/// The seven digits by which the room names a commit or a detached HEAD.
pub fn short_id(id: ObjectId) -> String {
    id.to_hex_with_len(7).to_string()
}

/// Reads a full object id. Anything else, such as text from a teammate's record, is `None`.
pub fn object_id(hex: &str) -> Option<ObjectId> {
    ObjectId::from_hex(hex.trim().as_bytes()).ok()
}
