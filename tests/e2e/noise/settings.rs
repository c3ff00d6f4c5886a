//! The `mention` and `ignore` settings.

use serde_json::Value;

use super::alice;
use crate::support::{Team, commit_line};

fn configure(team: &Team, json: &str) {
    std::fs::create_dir_all(team.shop.join(".claude/agentmash")).unwrap();
    std::fs::write(team.shop.join(".claude/agentmash/config.json"), json).unwrap();
}

#[test]
fn mention_moves_the_line_between_a_word_and_silence() {
    let team = Team::new();
    team.carol_pushes("topic", "echo '// hers' >>src/cart.ts && git commit -qam Cart");
    alice(&team).set_line(35, "hers");

    configure(&team, r#"{"mention": "conflicts"}"#);
    let bob = team.bob();
    bob.read("notes.txt").is_quiet();
    bob.set_line(5, "far from hers").is_quiet();
    bob.prompt("Finish the notes").is_quiet();
    bob.set_line(35, "mine").notes(&["soft-deletes will conflict"]);

    let dave = team.world.teammate(&team.shop, "dave").with("AGENTMASH_MENTION", "all");
    assert!(dave.read("src/cart.ts").notes(&["origin/topic"]).lacks(&["clean"]).note.len() <= 240);
    dave.read("src/cart.ts").is_quiet();
}

#[test]
fn an_ignored_branch_is_nobodys_work_wherever_it_is_seen() {
    let team = Team::new();
    team.carol_pushes("renovate/npm/left-pad", &commit_line(5, "fetched"));
    team.carol_pushes("renovate/api", "sed -i s/findUser/getUser/ src/user.ts && git commit -qam Rename");
    team.sh(&format!(
        "git worktree add -q -b renovate/here ../here main && cd ../here && {}",
        commit_line(5, "here")
    ));
    let far = team.far_machine("renovate/far");
    far.teammate(&far.root.join("shop"), "alice").set_line(5, "far");
    let first = team.world.teammate(&team.shop, "first");
    team.world.receive_from(&far);
    assert_eq!(team.holders("notes.txt").len(), 3);
    first.write("src/app.ts", "import { findUser } from './user';\nfindUser('a');\n").notes(&["renamed"]);
    first.end("other");

    configure(&team, r#"{"ignore": {"branches": ["renovate/*"]}}"#);
    let bob = team.bob();
    bob.read("src/app.ts").is_quiet();
    team.assert_nobody_at(&bob, 5);
    let status = team.sh("agentmash status");
    assert!(!status.contains("conflict") && !status.contains("origin/renovate"), "{status}");
    team.carol_pushes("topic", &commit_line(5, "counts"));
    assert_eq!(team.holders("notes.txt"), ["conflict branch origin/topic"]);
}

#[test]
fn an_ignored_path_has_no_holder_elsewhere_and_is_still_guarded_here() {
    let team = Team::new();
    configure(&team, r#"{"ignore": {"paths": "*.txt"}}"#);
    team.carol_pushes("main", &commit_line(5, "trunk"));
    alice(&team).set_line(5, "hers");
    let (bob, dave) = (team.bob(), team.world.teammate(&team.shop, "dave"));
    team.assert_nobody_at(&bob, 5);
    dave.write("notes.txt", "all new\n").refuses(&["bob@example.com", "erase"]);
}

#[test]
fn a_mistake_in_ignore_is_named_and_costs_only_its_part() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    let cases = [
        (r#"["topic"]"#, "ignore must be an object", 1),
        (r#"{"branch": ["topic"]}"#, "and no branch", 1),
        (r#"{"branches": [7, " remotes/origin/{top,bottom}* "]}"#, "not text", 0),
    ];
    for (value, cause, holders) in cases {
        configure(&team, &format!("{{\n\"ignore\": {value}}}"));
        let answer: Value = team.world.agentmash(&team.shop, &["check", "--json", "notes.txt"]).json();
        assert!(answer.to_string().contains(cause) && answer.to_string().contains("line 2"), "{answer}");
        assert_eq!(answer["files"][0]["holders"].as_array().unwrap().len(), holders, "{value}");
    }
}
