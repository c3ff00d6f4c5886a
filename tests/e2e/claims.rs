//! Claims made at the command line: who hears of them, and what ends them.

use std::path::Path;

use serde_json::json;

use crate::support::World;

fn claims(world: &World, repo: &Path) -> usize {
    world.status(repo)["claims"].as_array().unwrap().len()
}

#[test]
fn a_claim_is_told_once_after_writes_and_blocks_nothing() {
    let world = World::new();
    let shop = world.shop();
    let (alice, other) = (world.teammate(&shop, "alice"), world.worktree(&shop, "other"));
    let bob = world.teammate(&other, "bob").with("AGENTMASH_STRICT", "1").with("AGENTMASH_HOLD", "1");
    alice.bash("agentmash claim src -m 'split the user module'").is_quiet();
    alice.edit("src/user.ts", "remove(id)", "hide(id)").is_quiet();

    bob.set_line(1, "bob").is_quiet();
    let said = bob.edit("src/user.ts", "active: true", "active: false");
    said.notes(&["\n\n[AgentMash: CLAIMED] alice@example.com's agent claimed src", "split the user module"]);
    assert!(said.note.starts_with("[AgentMash: PARALLEL EDIT]"), "{said:?}");
    bob.edit("src/cart.ts", "[]", "[1]").is_quiet();
    bob.start("compact");
    bob.read("src/cart.ts").notes(&["CLAIMED", "That covers src/cart.ts"]);

    alice.end("other");
    assert_eq!(claims(&world, &shop), 0);
}

#[test]
fn a_person_claims_and_releases() {
    let world = World::new();
    let shop = world.shop();
    let other = world.worktree(&shop, "other");
    let run = |dir: &Path, args: &[&str]| world.agentmash(dir, args).ok().stdout;
    let made = world
        .agentmash(&shop.join("src"), &["claim", "cart.ts", "new", "-m", "totals", "--json"])
        .ok()
        .json();
    assert_eq!(made["claim"]["paths"], json!(["src/cart.ts", "src/new"]));
    assert_eq!(world.status(&other)["claims"][0], made["claim"]);
    assert!(run(&other, &["status"]).contains("dev@example.com claimed src/cart.ts, src/new"));
    assert!(run(&other, &["check", "src"]).contains("src/cart.ts  CLAIMED"));
    let checked = |dir| {
        world.agentmash(dir, &["check", "--json", "--exit-code", "src/new/a.ts"]).ok().json()["files"][0]
            .take()
    };
    assert_eq!(checked(&other)["claims"][0]["overlap"]["paths"], json!(["src/new"]));
    assert_eq!((&checked(&other)["level"], &checked(&shop)["level"]), (&json!("CLAIMED"), &json!(null)));
    world.teammate(&shop, "bob").read("src/cart.ts").notes(&["dev@example.com claimed src/cart.ts"]);

    let id = made["claim"]["id"].as_str().unwrap();
    assert!(
        world
            .sh(&shop, &format!("! AGENTMASH_DEV=eve agentmash release --id {id} 2>&1"))
            .contains("someone else's")
    );
    assert!(
        world.agentmash(&shop, &["claim", "..", "-m", "all"]).stderr.contains("not part of the repository")
    );
    assert!(run(&shop, &["release", "src/cart.ts"]).starts_with("Kept"));
    assert!(run(&shop, &["release"]).starts_with("Released"));
    assert!(run(&other, &["release", "--id", id]).contains("already ended"));
    assert_eq!(claims(&world, &shop), 0);
}

#[test]
fn a_claim_runs_out() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "agentmash claim src -m short --minutes 5 && agentmash claim notes.txt -m usual");
    let pass = |minutes: i64| {
        let sql = "UPDATE records SET body = json_set(body, '$.claim.expires_ts', (body ->> '$.claim.expires_ts') - ?)
                   WHERE kind = 'claim'";
        world.room().execute(sql, [minutes * 60_000]).unwrap();
        claims(&world, &shop)
    };
    assert_eq!([pass(0), pass(5), pass(110), pass(5)], [2, 1, 1, 0]);
}

/// An until-merged claim outlasts its session and an empty branch, and ends once `script` has run on trunk.
fn check_settles(script: &str) {
    let world = World::new();
    let shop = world.shop();
    let feature = world.worktree(&shop, "feature");
    let alice = world.teammate(&feature, "alice");
    alice.bash("agentmash claim src -m 'soft deletes' --until-merged");
    alice.end("clear");
    world.sh(&shop, "echo more >>notes.txt && git commit -qam More && git -C ../feature merge -q main");
    assert_eq!(claims(&world, &shop), 1);
    let next = world.session(&feature, "next").with("AGENTMASH_DEV", "alice@example.com");
    next.edit("src/cart.ts", "[]", "[1]").is_quiet();
    world.sh(&feature, "git commit -qam Work");
    assert_eq!(claims(&world, &shop), 1);
    world.sh(&shop, script);
    assert_eq!(claims(&world, &shop), 0);
}

#[test]
fn a_merge_ends_an_until_merged_claim() {
    check_settles("git merge -q feature");
}

#[test]
fn a_squash_ends_an_until_merged_claim() {
    check_settles("git merge -q --squash feature && git commit -qm Squashed");
}

#[test]
fn deleting_the_branch_ends_an_until_merged_claim() {
    check_settles("git worktree remove ../feature && git branch -qD feature");
}

#[test]
fn nothing_is_claimed_while_switched_off() {
    let mut world = World::new();
    let shop = world.shop();
    world.set("AGENTMASH_DISABLE", "1");
    let refused = world.agentmash(&shop, &["claim", "src", "-m", "split the user module"]);
    assert!(refused.code == Some(1) && refused.stderr.contains("Unset AGENTMASH_DISABLE"), "{refused:?}");
    assert_eq!(claims(&world, &shop), 0);
}
