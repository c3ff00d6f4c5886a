//! `agentmash digest`, over what real hooks reported.

mod delivery;
mod stand_in;

use std::path::Path;

use serde_json::{Value, json};

use crate::support::World;

const DAY: i64 = 24 * 60;

fn digest(world: &World, dir: &Path) -> Value {
    world.agentmash(dir, &["digest", "--to", "json"]).ok().json()
}

/// Alice and Bob each change two lines of notes.txt, which are then committed.
fn meet(world: &World, dir: &Path, first_line: u32) {
    for (name, line) in [("alice", first_line), ("bob", first_line + 2)] {
        let session = world.teammate(dir, name);
        session.prompt("a private plan");
        session.set_line(line, name);
        session.set_line(line + 1, name);
    }
    world.sh(dir, "git commit -qam Notes");
}

fn past_edits(world: &World) -> i64 {
    world.room().query_row("SELECT count(*) FROM past_edits", [], |row| row.get(0)).unwrap()
}

#[test]
fn a_new_room_has_its_hot_zone_no_comparison_and_no_prompt_unless_asked() {
    let world = World::new();
    let shop = world.shop();
    assert_eq!(world.agentmash(&shop, &["digest"]).ok().stdout.lines().count(), 1);
    meet(&world, &shop, 1);
    let json = digest(&world, &shop);
    assert_eq!(json["totals"], json!({"people": 2, "edits": 4, "files": 1}));
    assert_eq!([&json["hot_zones"][0]["path"], &json["hot_zones"][0]["kind"]], ["notes.txt", "file"]);
    assert!(
        json["comparison"].is_null() && json["has_hints"] == true && !json.to_string().contains("private")
    );
    let text = world.agentmash(&shop, &["digest"]).ok().stdout;
    assert!(text.contains("notes.txt: 4 edits by alice, bob") && text.contains("No comparison"), "{text}");
    assert!(world.agentmash(&shop, &["digest", "--include-hints"]).ok().stdout.contains("a private plan"));
}

#[test]
fn the_week_before_outlives_its_records_for_one_more_week_or_until_a_purge() {
    let world = World::new();
    let shop = world.shop();
    meet(&world, &shop, 1);
    world.age(6 * DAY);
    meet(&world, &shop, 11);
    world.age(9 * DAY);
    world.teammate(&shop, "carol").set_line(30, "carol");
    let before = digest(&world, &shop)["comparison"].clone();
    assert_eq!([&before["previous"]["edits"], &before["edits_change_percent"]], [4, -75], "{before}");
    assert_eq!(before["cooled"][0]["path"], "notes.txt");
    let prompts = "SELECT count(*) FROM records WHERE body LIKE '%private%'";
    assert_eq!((past_edits(&world), world.room().query_row(prompts, [], |row| row.get(0)).unwrap()), (4, 0));

    world.agentmash(&shop, &["purge", "events", "--yes"]).ok();
    assert!(past_edits(&world) == 0 && digest(&world, &shop)["comparison"].is_null());
}

#[test]
fn one_persons_agents_make_a_hot_zone_that_outlives_its_records() {
    let world = World::new();
    let shop = world.shop();
    for name in ["one", "two"] {
        let agent = world.session(&world.worktree(&shop, name), name);
        agent.set_line(1, name);
        agent.set_line(2, name);
    }
    let text = world.agentmash(&shop, &["digest"]).ok().stdout;
    assert!(text.contains("notes.txt: 4 edits by dev, with 2 agents in parallel"), "{text}");

    world.age(6 * DAY);
    let agents = ["one", "two"].map(|name| world.session(&world.root.join(name), &format!("{name} again")));
    for line in [3, 4] {
        agents.iter().for_each(|agent| drop(agent.set_line(line, &agent.id)));
    }
    world.age(9 * DAY);
    world.teammate(&shop, "carol").set_line(30, "carol");
    let cooled = digest(&world, &shop)["comparison"]["cooled"].clone();
    assert_eq!((past_edits(&world), &cooled[0]["agents"]), (4, &json!(2)));
}

#[test]
fn an_idle_branch_has_stalled_until_it_is_merged() {
    let mut world = World::new();
    let shop = world.shop();
    let topic = world.worktree(&shop, "topic");
    meet(&world, &topic, 1);
    world.teammate(&topic, "carol").set_line(9, "carol");
    world.teammate(&shop, "dana").prompt("think about it");
    world.age(4 * DAY);
    let stalled = digest(&world, &shop)["stalled"].clone();
    assert_eq!(
        [&stalled["branches"][0]["branch"], &stalled["sessions"][0]["developer"]],
        ["topic", "dana@example.com"]
    );

    world.sh(&topic, "git commit -qam Notes && git -C ../shop merge -q topic");
    let later = jiff::Timestamp::now().as_millisecond() + 4 * DAY * 60_000;
    world.set("AGENTMASH_DIGEST_NOW", later.to_string());
    let json = world.agentmash(&shop, &["digest", "--json", "--since", "10"]).ok().json();
    assert_eq!((&json["totals"]["edits"], &json["stalled"]["branches"]), (&json!(5), &json!([])));
}
