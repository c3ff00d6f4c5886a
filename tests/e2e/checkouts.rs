//! Checkouts that lack files, have moved or are damaged.

use std::path::Path;

use crate::support::{Team, World, commit_line, set_line};

/// Each holder of `notes.txt` in another tree, as its forecast and developer.
fn holders(world: &World, dir: &Path) -> Vec<String> {
    let found = world.holders(dir, "notes.txt");
    let others = found.iter().filter(|holder| holder["same_tree"] == false);
    others
        .map(|it| format!("{} {}", it["forecast"].as_str().unwrap(), it["developer"].as_str().unwrap()))
        .collect()
}

fn lost(world: &World, dir: &Path) -> Vec<serde_json::Value> {
    world.agentmash(dir, &["rescue", "--json"]).ok().json()["lost"].as_array().unwrap().clone()
}

#[test]
fn a_worktree_without_a_checkout_deletes_nothing() {
    let team = Team::new();
    team.sh("git worktree add -q --no-checkout -b later ../later");
    team.assert_nobody_at(&team.bob(), 5);
    let status = team.world.status(&team.world.root.join("later"));
    assert!(status["unmerged"].as_array().unwrap().iter().all(|work| work["branch"] == "ours"), "{status}");
}

#[test]
fn only_what_is_left_out_now_is_no_deletion() {
    let team = Team::new();
    team.sh("echo '// mine' >>src/cart.ts");
    let theirs = team.in_worktree("theirs", "git sparse-checkout set docs");
    assert_eq!(team.holders("src/cart.ts"), [""; 0]);
    for widen in ["git sparse-checkout disable", "git restore . && git sparse-checkout set src"] {
        team.world.sh(&theirs, &format!("{widen} && rm -r src"));
        assert_eq!(team.holders("src/cart.ts"), ["conflict worktree theirs"], "{widen}");
    }
}

#[test]
fn worktrees_authors_and_copies_follow_a_move() {
    let inside = "shop/trees/inside";
    for (worktree, script, shop, now) in [
        ("theirs", "mv shop moved", "moved", "theirs"),
        ("theirs", "mv theirs moved", "shop", "moved"),
        ("theirs", "git -C shop worktree move ../theirs ../tmp/far", "shop", "tmp/far"),
        ("theirs", "mkdir far && mv shop theirs far", "far/shop", "far/theirs"),
        (inside, "mv shop tmp/far", "tmp/far", "tmp/far/trees/inside"),
        (inside, "cp -a shop far && rm -rf shop", "far", "far/trees/inside"),
    ] {
        let world = World::new();
        let now = world.root.join(now);
        world.sh(
            &world.shop(),
            &format!("echo trees >>.git/info/exclude && git worktree add -q -b theirs ../{worktree}"),
        );
        world.teammate(&world.root.join(worktree), "alice").set_line(5, "alice");
        world.teammate(&world.root.join("shop"), "bob").set_line(5, "bob");
        world.sh(&world.root, script);

        let shop = world.root.join(shop);
        assert_eq!(holders(&world, &shop), ["conflict alice@example.com"], "{script}");
        assert_eq!(holders(&world, &now), ["conflict bob@example.com"], "{script}");
        assert!(lost(&world, &shop).is_empty(), "{script}");
        world.sh(&shop, "git restore notes.txt && agentmash rescue notes.txt && grep -q bob notes.txt");
    }
}

#[test]
fn a_copy_and_a_newcomer_at_the_old_path_are_other_checkouts() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    let first = world.checkout_id(&shop);
    world.sh(&world.root, "cp -a shop copy && mv shop moved && git clone -q moved shop");
    let id_in = |name: &str| {
        let dir = world.root.join(name);
        world.session(&dir, name).write(&format!("{name}.txt"), "new\n");
        let edit = world.edits(&dir).into_iter().find(|edit| edit["session_id"] == name).unwrap();
        edit["checkout_id"].as_str().unwrap().to_owned()
    };
    let [newcomer, copy, moved] = ["shop", "copy", "moved"].map(id_in);
    assert_eq!(moved, first);
    assert!(newcomer != first && copy != first && copy != newcomer);
}

#[test]
fn a_damaged_ref_hides_nothing() {
    let absent = "1".repeat(40);
    for name in ["remotes/origin/main", "remotes/origin/topic", "heads/ours", "heads/theirs", "heads/main"] {
        let team = Team::new();
        team.carol_pushes("topic", &commit_line(5, "hers"));
        team.carol_pushes("main", "echo '// more' >>src/cart.ts && git commit -qam Elsewhere");
        team.in_worktree("theirs", &set_line(5, "theirs"));
        team.sh(&commit_line(5, "mine"));
        let file = team.shop.join(".git/refs").join(name);
        std::fs::write(&file, "").unwrap();
        let mut holders = team.holders("notes.txt");
        holders.sort();
        assert_eq!(holders, ["conflict branch origin/topic", "conflict worktree theirs"], "{name}");
        let status = team.world.status(&team.shop);
        assert!(
            status["unmerged"].as_array().unwrap().iter().all(|work| work["file_count"] == 1),
            "{status}"
        );

        std::fs::write(&file, &absent).unwrap();
        // `git status` fails in the checkout that is on this branch.
        if ["heads/ours", "heads/theirs"].contains(&name) {
            team.world.expects_fault("bad object HEAD");
        }
        team.bob().edit("notes.txt", "mine", "better").notes(&["conflict", "theirs", "origin/topic"]);
    }
}

#[test]
fn a_ref_that_cannot_be_made_good_is_told_of() {
    for file in ["refs/remotes/origin/main", "packed-refs"] {
        let team = Team::new();
        team.in_worktree("theirs", &set_line(5, "theirs"));
        let bob = team.bob();
        team.sh(&format!("rm -r .git/logs && echo junk >.git/{file}"));
        bob.set_line(5, "mine").notes(&["conflict", "theirs"]);
        team.world.expects_fault(&format!("{file} is damaged"));
        if file == "packed-refs" {
            team.world.expects_fault("packed-refs: junk");
        }
    }
}

#[test]
fn what_a_reset_leaves_is_nobodys_edit_under_reftable() {
    let world = World::new();
    let shop = world.shop();
    let cloned = world.run(
        world.command("git", &world.root).args(["clone", "--ref-format=reftable", "shop", "table"]),
        b"",
    );
    if cloned.code != Some(0) {
        return eprintln!("skipped: this git has no reftable");
    }
    let table = world.root.join("table");
    world.sh(&shop, &commit_line(5, "pulled"));
    world.sh(&table, "git pull -q");
    world.teammate(&table, "bob");
    world.sh(&table, "git reset -q HEAD~");
    assert!(!world.credits(&table).contains(&"nobody notes.txt".to_owned()));
}
