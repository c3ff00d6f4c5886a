//! What the end-to-end tests and the benchmarks share.

#![allow(dead_code, unused_imports, reason = "tests and benchmarks each use a part")]

mod world;

pub use world::{Ran, World};
