//! Repositories and changes of the less usual kinds, with nothing set up.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::pairs;
use crate::support::World;

/// `branch NAME SCRIPT [START]` commits what the script does on a new branch.
const HELP: &str = r#"commit() { git add -A && git commit -qm "$1"; }
    branch() { git switch -qc "$1" $3 && eval "$2" && commit "Work on $1" && git switch -q -; }
    start() { git init -q -b "${2:-main}" "$1" && cd "$1" && seq 30 >f && commit Start; }"#;

fn made(world: &World, script: &str) -> PathBuf {
    world.sh(&world.root, &format!("{HELP}\n{script}"));
    world.root.join("shop")
}

fn answer(world: &World, dir: &Path) -> Value {
    world.agentmash(dir, &["conflicts", "--json"]).ok().json()
}

#[test]
fn without_a_trunk_the_sides_start_where_they_all_meet() {
    let world = World::new();
    let shop = made(&world, "start shop base; branch one 'sed -i 5s/$/a/ f'; branch two 'sed -i 5s/$/b/ f'");
    for branch in ["base", "one"] {
        world.sh(&shop, &format!("git switch -q {branch}"));
        assert_eq!(pairs(&answer(&world, &shop)), ["one two f conflict same_lines"], "{branch}");
    }
    assert!(world.sh(&shop, "agentmash show two").contains("+5b"));
}

#[test]
fn a_shallow_clone_says_that_it_cannot_see_until_it_is_deepened() {
    let world = World::new();
    let shop = made(
        &world,
        r#"start origin; branch one 'sed -i 5s/$/a/ f'; branch two 'sed -i 5s/$/b/ f'
        git clone -q --depth 1 --no-single-branch "file://$PWD" ../shop"#,
    );
    let ran = world.agentmash(&shop, &["conflicts", "--exit-code"]);
    assert!(ran.code == Some(3) && ran.stdout.contains("git fetch --unshallow"), "{ran:?}");
    assert!(world.agentmash(&shop, &["show", "one"]).stderr.contains("git fetch --unshallow"));
    world.sh(&shop, "git fetch -q --unshallow");
    let found = answer(&world, &shop);
    assert_eq!(pairs(&found), ["one two f conflict same_lines"]);
    assert_eq!(found["unseen"].to_string(), "[]");
}

#[test]
fn submodules_and_modes_conflict_as_in_git_and_leave_when_they_are_squashed_in() {
    let world = World::new();
    let shop = made(
        &world,
        r#"start lib; branch left 'echo left >>f'; branch later 'echo later >>f' left; branch right 'echo right >>f'
        cd .. && start shop && git -c protocol.file.allow=always submodule -q add ../lib lib && commit Library
        for to in left later right; do branch $to "git -C lib checkout -q origin/$to"; git submodule -q update; done
        branch runs 'chmod +x f'; branch drops 'rm f'"#,
    );
    let sides = ["drops", "later", "left", "right", "runs"];
    let fails = |[a, b]: &[&str; 2]| {
        world.run(world.command("git", &shop).args(["merge-tree", "--write-tree", a, b]), b"").code != Some(0)
    };
    let in_git = Vec::from_iter((0..5).flat_map(|b| (0..b).map(move |a| [sides[a], sides[b]])).filter(fails));
    assert_eq!(in_git, [["later", "right"], ["left", "right"], ["drops", "runs"]]);
    assert_eq!(
        pairs(&answer(&world, &shop)),
        [
            "drops runs f conflict delete",
            "later right lib conflict same_lines",
            "left right lib conflict same_lines"
        ]
    );
    world.sh(&shop, "agentmash show right | git apply --cached && git diff --cached --quiet right");
    world.sh(&shop, "git commit -qm Right && git submodule -q update && git merge -q --squash runs && git commit -qm Runs");
    assert_eq!(
        pairs(&answer(&world, &shop)),
        [
            "drops main f conflict delete",
            "later main lib conflict same_lines",
            "left main lib conflict same_lines"
        ]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_path_that_is_not_utf_8_is_merged_like_any_other() {
    let world = World::new();
    let shop = made(
        &world,
        r#"start shop; name=$(printf 'caf\351'); echo start >"$name"; commit Latin
        branch one 'echo one >"$name"'; branch two 'echo two >"$name"'"#,
    );
    assert_eq!(pairs(&answer(&world, &shop)), ["one two caf\u{fffd} conflict same_lines"]);
}

#[test]
fn stacked_merged_old_and_binary_work_is_told_as_what_it_is() {
    let world = World::new();
    let shop = made(
        &world,
        r#"start shop; printf '\0' >logo; commit Logo
        branch merged 'echo merged >merged'; git merge -q merged
        branch lower 'sed -i 5s/$/a/ f'; branch upper 'sed -i 20s/$/a/ f' lower
        branch red 'printf "\0red" >logo'; branch blue 'printf "\0blue" >logo'
        git worktree add -q -b loose ../desk && echo loose >../desk/loose
        export GIT_COMMITTER_DATE=2020-01-01T00:00:00; branch old 'echo old >old'"#,
    );
    let text = world.sh(&shop, "agentmash conflicts");
    for part in [
        "upper  \"Work on upper\"",
        "Merge with no known conflict",
        "leaves out 1 branch with no commit in 7 days",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert!(world.sh(&shop, "agentmash conflicts merged").starts_with("merged has no unmerged work."));
    for side in ["../desk/", "refs/heads/loose"] {
        assert!(world.sh(&shop, &format!("agentmash show {side}")).contains("+loose"), "{side}");
    }
}
