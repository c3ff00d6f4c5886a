//! Adapters between coding agents' hook formats and agentmash.
//!
//! An adapter decodes its agent's payload into a [`Moment`], encodes an [`Answer`], and says where its
//! settings go. It decides nothing about collisions, and no vendor's field name leaves its file.

mod moment;

pub use moment::{Answer, Event, Kind, Moment, StartCause, Tool};
