//! What the end-to-end tests and the benchmarks share.

#![allow(dead_code, unused_imports, reason = "tests and benchmarks each use a part")]

mod tools;
mod world;

pub use tools::tool;
pub use world::{Ran, World};
