//! Agents that show the person nothing.

use std::fs;

use serde_json::json;

use super::CONFIG;
use crate::support::{World, binary};

/// What a hook prints for this client, twice over, with a broken config.
fn printed(event: &str, client: &[&str]) -> [String; 2] {
    let world = World::new();
    let shop = world.shop();
    fs::write(shop.join(CONFIG), "{ oops").unwrap();
    let payload =
        json!({"agentmash": 1, "session_id": "bob", "cwd": shop, "files": ["notes.txt"]}).to_string();
    [(); 2].map(|()| {
        let mut command = world.command(binary(), &shop);
        command.args(["hook", event, "--client"]).args(client);
        world.run(&mut command, payload.as_bytes()).ok().stdout
    })
}

#[test]
fn the_model_is_asked_to_pass_it_on() {
    let [first, second] = printed("post_edit", &["deepseek"]);
    assert!(
        first.contains("Tell the user") && first.contains("config.json") && !first.contains("deny"),
        "{first}"
    );
    assert_eq!(second, "");
}

#[test]
fn an_agent_that_takes_no_notes_has_one_call_held() {
    let [first, second] = printed("pre_edit", &["mine", "--dialect", "deny-once"]);
    assert!(["deny", "config.json", "repeat it"].iter().all(|part| first.contains(part)), "{first}");
    assert_eq!(second.trim(), "{}");
}
