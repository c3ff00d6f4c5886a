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
pub mod memory;
pub mod policy;
pub mod settlement;
pub mod team;
#[cfg(test)]
mod tests;
pub mod view;

use std::collections::HashMap;

use serde_json::Value;

/// The fields of two objects.
pub fn joined(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}

/// Groups in the order of their first items, each with its items in order.
fn grouped<T, K: std::hash::Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<T>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
