//! The picture as text, as Markdown, and in the workflow that the manual gives.

use crate::support::{Team, commit_line};

fn team() -> Team {
    let team = Team::new();
    for (branch, line) in [("soft-deletes", 5), ("audit-log", 6), ("tidy", 30)] {
        team.carol_pushes(branch, &commit_line(line, &format!("Work on {branch}")));
    }
    team
}

#[test]
fn the_text_has_the_conflicts_and_then_the_order() {
    let text = team().sh("agentmash conflicts");
    let parts = [
        "3 sides with work that main lacks. 1 pair conflicts.",
        "notes.txt, lines 5-6  both change these lines",
        "Merge first, with no conflict",
        "tidy  \"Work on tidy\"  carol@example.com",
        "Then rebase, and merge",
        "notes.txt, against ",
    ];
    let places: Vec<_> = parts.iter().map(|part| text.find(part).expect(&text)).collect();
    assert!(places.is_sorted(), "{text}");
    assert_eq!(Team::new().sh("agentmash conflicts"), "Nobody has unmerged work.");
}

/// The workflow's steps run in a fresh clone with no set-up, beside a `gh` that lists the open pull requests.
#[test]
fn the_example_workflow_writes_a_summary_and_a_comment() {
    let team = team();
    let world = &team.world;
    let workflow = include_str!("../../../docs/conflicts.yml");
    let steps = &yaml_rust2::YamlLoader::load_from_str(workflow).unwrap()[0]["jobs"]["conflicts"]["steps"];
    let named =
        |step: &&yaml_rust2::Yaml| step["name"].as_str().is_some_and(|name| !name.starts_with("Install"));
    let script: Vec<&str> =
        steps.as_vec().unwrap().iter().filter(named).filter_map(|step| step["run"].as_str()).collect();
    world.sh(
        &world.root,
        r#"n=0; for b in soft-deletes audit-log tidy; do n=$((n + 1)); git -C origin.git update-ref refs/pull/$n/head $b; done
        git clone -q --single-branch origin.git ci && git -C ci checkout -q --detach && mkdir tools
        printf '%s\n' '#!/bin/sh' '[ "$2" = list ] && seq 3 || echo "$@" >../commented' >tools/gh && chmod +x tools/gh"#,
    );
    let set_up = "export PATH=$PWD/../tools:$PATH NUMBER=2 GITHUB_STEP_SUMMARY=../summary RUNNER_TEMP=..";
    world.sh(&world.root.join("ci"), &format!("{set_up}\n{}", script.join("\n")));
    let [summary, comment, commented] =
        ["summary", "comment.md", "commented"].map(|name| world.sh(&world.root, &format!("cat {name}")));
    assert!(summary.contains("3 sides with work that `main` lacks. 1 pair conflicts."), "{summary}");
    assert!(
        comment.contains("`pr/2` conflicts with 1 other side") && comment.contains("`pr/1`"),
        "{comment}"
    );
    assert!(
        comment.contains("`notes.txt` at `lines 5-6`") && commented.starts_with("pr comment 2"),
        "{comment}"
    );
}
