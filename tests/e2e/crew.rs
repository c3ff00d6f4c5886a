//! Teams on disk, the guard, and members' names in the room.

use std::fs;

use serde_json::{Value, json};

use crate::rules::{ask, diagnosis};
use crate::support::World;

const FLEX: &str = ".claude/agents/flex-frontend.md";
const MANIFEST: &str = ".claude/agentmash-crew/teams.json";

#[test]
fn teams_share_members_and_leave_nothing_behind() {
    let world = World::new();
    let shop = world.shop();
    let crew = |args: &str| {
        world.sh(&shop, &format!("agentmash {args} >/dev/null; ls .claude/agents 2>/dev/null | xargs"))
    };
    assert_eq!(crew("crew add Web --agents flex --dry-run"), "");
    assert_eq!(crew("crew add Web --agents flex"), "flex-frontend.md mash-coordinator.md");
    assert_eq!(crew("team add 'Моя команда' --agents all").split(' ').count(), 22);
    crew("crew add web --agents pipe-backend");
    let teams = world.agentmash(&shop, &["crew", "list", "--json"]).ok().json()["teams"].take();
    assert_eq!(teams[0]["slug"], "moya-komanda");
    assert_eq!(teams[1]["members"], json!(["mash-coordinator", "flex-frontend", "pipe-backend"]));
    assert!(diagnosis(&world, &shop, "crew").starts_with("ok"));
    for wrong in [
        "remove Web --agents mash",
        "add Solo --agents mash",
        "add X --agents nobody",
        "add $x --agents flex",
    ] {
        let args: Vec<_> = ["crew"].into_iter().chain(wrong.split(' ')).collect();
        assert_eq!(world.agentmash(&shop, &args).code, Some(1), "{wrong}");
    }
    crew("crew remove moya-komanda");
    assert_eq!(crew("crew remove Web --agents flex"), "mash-coordinator.md pipe-backend.md");
    crew("crew remove Web");
    assert_eq!(world.sh(&shop, "git status --short; ls .claude | xargs"), "agentmash settings.json");
}

#[test]
fn what_is_the_persons_is_kept() {
    let world = World::new();
    let shop = world.shop();
    let add = || world.agentmash(&shop, &["crew", "add", "Web", "--agents", "flex"]);
    let is_mine = || fs::read_to_string(shop.join(FLEX)).unwrap() == "mine\n";
    world.sh(&shop, "mkdir ../elsewhere; ln -s ../../elsewhere .claude/agents");
    assert!(add().stderr.contains("symbolic link"));
    world.sh(&shop, &format!("rm .claude/agents; mkdir .claude/agents; echo mine >{FLEX}"));
    assert!(add().stderr.contains(FLEX) && is_mine() && !shop.join(".claude/skills").exists());

    world.sh(&shop, "agentmash crew add Web --agents flex --force");
    assert!(!is_mine());
    world.sh(&shop, &format!("echo mine >{FLEX}; rm .claude/skills/run-crew/SKILL.md"));
    let drift = diagnosis(&world, &shop, "crew");
    assert!(
        drift.contains("flex-frontend.md was edited") && drift.contains("SKILL.md is missing"),
        "{drift}"
    );
    world.sh(
        &shop,
        "agentmash crew update; test -f .claude/skills/run-crew/SKILL.md; agentmash crew remove Web --force",
    );
    assert!(is_mine());
}

#[test]
fn a_node_clients_team_is_taken_over() {
    const GUARD: &str = ".claude/agentmash-crew/crew-guard.mjs";
    const MASH: &str = ".claude/agents/mash-coordinator.md";
    let world = World::new();
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    let hash = world.sh(&shop, "echo old | sha256sum | cut -d' ' -f1");
    let manifest = json!({
        "schema": 1, "source": {"name": "agentmash-crew", "version": "0.3.0", "url": ""}, "createdSettings": true,
        "teams": [{"slug": "web", "name": "Web", "members": ["mash-coordinator", "flex-frontend"]}],
        "files": {FLEX: hash, MASH: hash, GUARD: hash, "keep.txt": hash},
    });
    let hook = json!({"type": "command", "command": format!("node \"$CLAUDE_PROJECT_DIR/{GUARD}\"")});
    let settings = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}});
    world.sh(&shop, &format!("mkdir -p .claude/agents .claude/agentmash-crew; echo old | tee {MASH} {GUARD} keep.txt; echo mine >{FLEX}"));
    fs::write(shop.join(MANIFEST), manifest.to_string()).unwrap();
    fs::write(shop.join(".claude/settings.json"), settings.to_string()).unwrap();
    let text = |path: &str| fs::read_to_string(shop.join(path)).unwrap();

    assert!(world.sh(&shop, "agentmash crew update").contains("agentmash init"));
    assert!(text(MASH).contains("claim") && text(FLEX) == "mine\n" && text("keep.txt") == "old\n");
    assert!(shop.join(GUARD).exists(), "the old guard stays until ours runs");

    world.sh(&shop, "agentmash init; agentmash crew update");
    assert!(!shop.join(GUARD).exists() && !text(".claude/settings.json").contains("crew-guard"));
    assert!(text(".claude/settings.json").contains("hook pre_edit") && text(FLEX) == "mine\n");
    assert_eq!(serde_json::from_str::<Value>(&text(MANIFEST)).unwrap()["files"][FLEX], hash);
}

#[test]
fn the_guard_is_for_crew_members_only() {
    let world = World::new();
    let bob = world.teammate(&world.shop(), "bob");
    let flex = bob.member("a", "agentmash-crew:flex-frontend");
    for _ in 0..2 {
        ask(&flex, "cd src && git stash").refuses(&["guard (stash)"]);
    }
    ask(&flex, "git status").is_quiet();
    for other in [bob.clone(), bob.subagent("b"), flex.with("AGENTMASH_CREW_GUARD", "0")] {
        ask(&other, "git stash").is_quiet();
    }
}

#[test]
fn members_side_by_side_warn_each_other_by_name() {
    let world = World::new();
    let shop = world.shop();
    let bob = world.teammate(&shop, "bob");
    let (flex, pipe) = (bob.member("a", "agentmash-crew:flex-frontend"), bob.member("b", "pipe-backend"));
    pipe.read("notes.txt").is_quiet();
    flex.set_line(3, "flex").is_quiet();
    pipe.set_line(4, "pipe").notes(&["subagent flex-frontend"]);
    flex.set_line(5, "flex again").notes(&["subagent pipe-backend"]);
    bob.subagent("c").write("other.txt", "x");
    let mut names: Vec<_> = world.edits(&shop).iter().map(|edit| edit["agent_type"].to_string()).collect();
    names.sort();
    names.dedup();
    assert_eq!(names, ["\"flex-frontend\"", "\"pipe-backend\"", "null"]);
    assert!(world.sh(&shop, "agentmash status").contains("notes.txt  flex-frontend"));
}
