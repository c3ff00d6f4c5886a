//! What `agentmash check` and `agentmash status` show of other people's work.

use serde_json::json;

use crate::support::{Team, World, commit_line, set_line};

/// Commits are a moment old, and a loaded machine can make that a minute.
fn without_ages(text: &str) -> String {
    let cut = |line: &str| match line.rsplit_once(" · ") {
        Some((start, age)) if age.ends_with("ago") || age == "just now" => start.to_owned(),
        _ => line.to_owned(),
    };
    text.lines().map(cut).collect::<Vec<_>>().join("\n")
}

#[test]
fn check_lists_our_changed_files_with_the_conflicts_first() {
    let team = Team::new();
    team.carol_pushes(
        "topic",
        "sed s/true/false/ src/user.ts >new && mv new src/user.ts && git commit -qam Deactivate",
    );
    team.in_worktree("dirty", &set_line(30, "theirs"));
    team.sh(&format!("{} && echo new >new.txt", commit_line(5, "mine")));
    assert_eq!(team.world.agentmash(&team.shop, &["check", "--exit-code"]).code, Some(0));
    team.sh("sed s/true/null/ src/user.ts >new && mv new src/user.ts");
    let expected = "\
src/user.ts  PARALLEL EDIT
  conflict  line 2 in createUser · carol@example.com · origin/topic  committed
            \"Deactivate\"
notes.txt  PARALLEL EDIT
  clean     line 30 · dev@example.com · dirty in dirty  uncommitted
new.txt  nobody else

3 files checked: 2 with someone else in it, 1 forecast to conflict.";
    assert_eq!(without_ages(&team.sh("agentmash check")), expected);
    assert_eq!(team.world.agentmash(&team.shop, &["check", "--exit-code"]).code, Some(1));
}

#[test]
fn check_answers_in_json_in_a_repository_that_was_never_set_up() {
    let world = World::new();
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    world.sh(&world.worktree(&shop, "topic"), &commit_line(5, "theirs"));
    world
        .sh(&shop, &format!("{} && (echo top; cat notes.txt) >new && mv new notes.txt", set_line(5, "mine")));
    let answer =
        world.agentmash(&shop.join("src"), &["check", "--json", "../notes.txt", "cart.ts"]).ok().json();
    assert_eq!(
        answer["files"][1],
        json!({"path": "src/cart.ts", "level": null, "advisory": null, "holders": [], "claims": []})
    );
    let file = &answer["files"][0];
    assert!(file["advisory"].as_str().unwrap().starts_with("[AgentMash: PARALLEL EDIT] "));
    let facts = ["developer", "source", "branch", "file_path", "forecast", "lines"]
        .map(|key| &file["holders"][0][key]);
    assert_eq!(
        json!(facts),
        json!(["dev@example.com", "worktree", "topic", "notes.txt", "conflict", [[6, 6]]])
    );
    assert_eq!(world.sh(&shop, "git status --short"), " M notes.txt");
}

#[test]
fn a_folder_stands_for_what_anyone_changed_in_it() {
    let team = Team::new();
    team.carol_pushes("main", &format!("echo '// more' >>src/cart.ts && {}", commit_line(5, "trunk")));
    team.in_worktree("dirty", "echo new >src/new.ts");
    let answer = team.world.agentmash(&team.shop, &["check", "--json", "src"]).ok().json();
    let paths: Vec<_> = answer["files"].as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(paths, ["src/cart.ts", "src/new.ts"]);
    assert!(team.sh("! agentmash check ../far 2>&1").contains("is not part of the repository"));
}

#[test]
fn status_shows_unmerged_branches_and_checkouts_that_report_nothing() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    let silent = team.in_worktree("silent", "echo new >new.txt");
    team.world.teammate(&team.in_worktree("busy", ""), "alice").set_line(30, "hers");
    let text = team.sh("agentmash status");
    let (branches, checkouts) =
        text.split_once("Unmerged branches").unwrap().1.split_once("report nothing").unwrap();
    for part in ["origin/topic  carol@example.com", "silent", "new.txt", "busy"] {
        assert!(branches.contains(part), "{part} in {text}");
    }
    assert!(checkouts.contains(&format!("{}  silent · 1 uncommitted file", silent.display())), "{text}");
    assert!(!checkouts.contains("busy"), "{text}");
}
