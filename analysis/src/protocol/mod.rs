//! Wire protocol 1 as a server speaks it: what it takes in, and what it answers from a room's records.
//!
//! Its clients cannot compare versions of a file, so these answers go by paths, names and times.

mod advice;
pub mod agreements;
pub mod body;
pub mod check;
pub mod collisions;
pub mod draft;
pub mod frames;
pub mod intake;
pub mod members;
pub mod memory;
pub mod policy;
pub mod settlement;
pub mod team;
#[cfg(test)]
mod tests;
pub mod view;

use serde_json::Value;

/// The fields of two objects.
pub fn joined(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}
