//! `agentmash scan` on real repositories that were never set up.

use std::path::PathBuf;

use serde_json::json;

use crate::support::World;

fn history() -> (World, PathBuf) {
    let world = World::new();
    world.recipe("agents-history", &[]);
    let dir = world.root.join("history");
    (world, dir)
}

#[test]
fn it_finds_agents_overlaps_and_real_conflicts_and_writes_nothing() {
    let (world, dir) = history();
    let files = || world.sh(&world.root, "find . -type f -exec cksum {} + | sort");
    let before = files();
    let ran = world.agentmash(&dir.join("src"), &["scan", "--json", "--agent-bot", "Helper"]).ok();
    let report = ran.json();
    assert_eq!(
        report["commits"],
        json!({"total": 6, "by_agents": 3, "unattributed": 2, "automation": 1, "too_large": 0})
    );
    assert_eq!([0, 1, 2].map(|at| &report["agents"][at]["name"]), ["Claude Code", "Codex", "Helper"]);
    assert_eq!(report["overlaps"], json!({"agent_agent": 1, "agent_human": 1, "human_human": 0}));
    assert_eq!(report["hottest_files"][0]["path"], "src/app.ts");
    let merges = &report["merges"];
    assert_eq!([&merges["replayed"], &merges["conflicted_in_left_out_files"]], [3, 1]);
    let [conflict] = &merges["conflicted"].as_array().unwrap()[..] else { panic!("{merges}") };
    assert_eq!(
        (&conflict["files"], &conflict["resolved_by"]),
        (&json!(["src/app.ts"]), &json!("carol@example.com"))
    );

    let text = world.agentmash(&world.root, &["scan", "history"]).ok().stdout;
    for part in
        ["6 commits", "Unattributed", "1 of 3 merges", "resolved by carol", "lower bound", "heuristic"]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert_eq!((files(), &*ran.stderr), (before, ""));
}

#[test]
fn bare_shallow_and_partial_clones_say_what_they_can_and_fetch_nothing() {
    let (world, dir) = history();
    world.sh(&dir, "git config uploadpack.allowFilter true");
    let scan = |name: &str, options: &str| {
        world.sh(&world.root, &format!("git clone -q {options} file://$PWD/history {name}"));
        world.agentmash(&world.root, &["scan", name, "--json"]).ok().json()
    };
    assert_eq!(scan("bare", "--bare")["merges"]["replayed"], 3);
    let shallow = scan("shallow", "--depth 2");
    assert!(shallow["shallow"] == true && shallow["notes"].to_string().contains("--unshallow"), "{shallow}");
    let partial = scan("partial", "--bare --filter=blob:none");
    assert!(
        partial["commits"]["total"] == 6 && partial["notes"][0].to_string().contains("2 merges could not"),
        "{partial}"
    );
}

#[test]
fn a_long_history_is_read_whole_and_cut_at_the_days_asked_for() {
    let world = World::new();
    world.recipe("long-history", &["1200"]);
    let scan = |days| {
        world
            .agentmash(&world.root, &["scan", "history", "--json", "--no-merges", "--days", days])
            .ok()
            .json()
    };
    let all = scan("90");
    assert_eq!(
        [&all["commits"]["total"], &all["merges"]["total"], &all["merges"]["replayed"]],
        [1176, 24, 0]
    );
    assert_eq!((&all["agents"][0]["commits"], &all["commits"]["too_large"]), (&json!(392), &json!(1)));
    assert!((580..=590).contains(&scan("40")["commits"]["total"].as_u64().unwrap()));
}

#[test]
fn trouble_with_git_exits_1_and_a_wrong_command_2() {
    let (world, dir) = history();
    world.sh(&world.root, "git init -q empty");
    let code = |args: &[&str]| world.agentmash(&dir, &[&["scan"], args].concat()).code.unwrap();
    assert_eq!(
        [&["../home"][..], &["../empty"], &["--branch", "none"], &["--branch=--all"]].map(code),
        [1; 4]
    );
    assert_eq!([&["--days", "0"][..], &["--window", "x"], &["--unknown"], &["a", "b"]].map(code), [2; 4]);
}

#[test]
#[ignore = "needs `script`; tests/run installs it"]
fn on_a_terminal_it_shows_progress_and_no_escape_from_history() {
    let (world, dir) = history();
    world.sh(&dir, r#"for who in a b; do echo $who >"$(printf 'x\033[2J')"; git add .; git commit -qm x --author "$who <$who@x>"; done"#);
    let shown = world.sh(&dir, "NO_COLOR=1 script -qec 'agentmash scan' /dev/null");
    assert!(shown.contains("Replaying merges: 3 of 3") && shown.contains("x\u{fffd}[2J"), "{shown}");
}
