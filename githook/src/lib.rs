//! All of git for agentmash: checkouts, hooks, commits, working-tree comparison and branches.
//!
//! Nothing here knows about agents or the room's storage. Outside [`hooks`], nothing takes a git lock, writes
//! a git object, changes a working tree or makes git fetch.

mod error;
pub mod hooks;
mod program;

pub use error::{Error, Result};
pub use program::{Git, REPOSITORY_VARIABLES};
