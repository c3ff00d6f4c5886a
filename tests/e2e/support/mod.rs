//! What the end-to-end tests and the benchmarks share.

#![allow(dead_code, unused_imports, reason = "tests and benchmarks each use a part")]

mod mcp;
pub mod merges;
pub mod renames;
pub mod replay;
mod room;
mod session;
mod team;
mod tools;
mod world;

pub use mcp::Mcp;
pub use session::{Said, Session, tick};
pub use team::{Team, commit_line, set_line};
pub use tools::tool;
pub use world::{PROJECT, Ran, World, binary};
