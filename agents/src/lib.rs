//! Adapters between coding agents' hook formats and agentmash.
//!
//! An adapter says, mostly as data, how its agent's payload becomes a [`Moment`], how an [`Answer`] is printed,
//! and where its settings go. It decides nothing about collisions, and no vendor's field name leaves its file.
//! A new agent is one file in `adapters` with an [`Agent`] constant, one item in [`ALL`], and sample payloads.

mod adapters;
mod agent;
mod answers;
pub mod caller;
mod capabilities;
#[cfg(test)]
mod contract;
mod decode;
mod generic;
pub mod install;
mod invocation;
pub mod jsonc;
#[cfg(test)]
mod matrix;
mod moment;
mod normalized;
pub mod payload;
mod plugin;
mod signatures;
mod tools;
mod usual;
mod wire;

pub use adapters::{ALL, CLAUDE};
pub use agent::{Agent, Checked, Env, HostEnv};
pub use capabilities::{Capabilities, Tier};
pub use decode::DecodeError;
pub use install::file::write_atomically;
pub use invocation::{Invocation, UsageError};
pub use moment::{About, Answer, Event, Kind, Moment, StartCause, Tool};
pub use signatures::SIGNATURES;

/// The agent that `--client <id>` names.
pub fn by_id(id: &str) -> Option<&'static Agent> {
    ALL.iter().copied().find(|agent| agent.id == id)
}
