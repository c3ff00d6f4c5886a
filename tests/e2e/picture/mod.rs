//! `conflicts` and `show`: every pair of sides, the order to merge them in, and each side's change.

mod against_git;
mod forms;
mod names;
mod repositories;
mod server;
mod show;
mod sides;

use serde_json::Value;

use crate::support::Team;

fn answer(team: &Team) -> Value {
    team.world.agentmash(&team.shop, &["conflicts", "--json"]).ok().json()
}

fn strings(list: &Value, key: &str) -> Vec<String> {
    let text = |item: &Value| if key.is_empty() { item } else { &item[key] }.as_str().unwrap().to_owned();
    list.as_array().unwrap().iter().map(text).collect()
}

/// Each file of each pair as its two sides in the order of the alphabet, its path, its forecast and its kind. Sorted.
fn pairs(answer: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for pair in answer["pairs"].as_array().unwrap() {
        let mut sides = ["a", "b"].map(|key| pair[key].as_str().unwrap());
        sides.sort();
        for file in pair["files"].as_array().unwrap() {
            let facts = ["path", "forecast", "kind"].map(|key| file[key].as_str().unwrap());
            found.push([&sides[..], &facts].concat().join(" "));
        }
    }
    found.sort();
    found
}
