//! What the end-to-end tests and the benchmarks share.

#![allow(dead_code, unused_imports, reason = "tests and benchmarks each use a part")]

pub mod api;
mod faults;
pub mod machines;
mod mcp;
pub mod merges;
mod postgres;
pub mod relay;
pub mod renames;
pub mod replay;
mod room;
pub mod scenes;
mod server;
mod session;
mod team;
mod tools;
pub mod week;
mod world;

pub use api::{Api, Reply};
pub use mcp::Mcp;
pub use postgres::Postgres;
pub use server::{Server, eventually};
pub use session::{Said, Session, tick};
pub use team::{Team, commit_line, set_line};
pub use tools::tool;
pub use world::{PROJECT, Ran, World, binary};
