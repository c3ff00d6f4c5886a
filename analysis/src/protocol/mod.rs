//! Wire protocol 1 as a server speaks it: what it takes in, and what it answers from a room's records.
//!
//! Its clients cannot compare versions of a file, so these answers go by paths, names and times.

pub mod advice;
pub mod body;
pub mod check;
pub mod collisions;
pub mod intake;
pub mod memory;
pub mod policy;
pub mod team;
#[cfg(test)]
mod tests;
pub mod view;
