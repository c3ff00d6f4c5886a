//! Adapters between coding agents' hook formats and agentmash.
//!
//! An adapter decodes its agent's payload into a [`Moment`], encodes an [`Answer`], and says where its
//! settings go. It decides nothing about collisions, and no vendor's field name leaves its file.
//! A new agent is one file with an [`Agent`] constant, and one item in [`ALL`].

mod agent;
pub mod caller;
mod claude;
pub mod install;
pub mod jsonc;
mod moment;
pub mod payload;
mod wire;

pub use agent::{Agent, Capabilities, DecodeError, HostEnv};
pub use claude::CLAUDE;
pub use install::file::write_atomically;
pub use moment::{Answer, Event, Kind, Moment, StartCause, Tool};

/// Every supported agent.
pub const ALL: &[&Agent] = &[&CLAUDE];

/// The agent that `--client <id>` names.
pub fn by_id(id: &str) -> Option<&'static Agent> {
    ALL.iter().copied().find(|agent| agent.id == id)
}
