//! An edit that changes only an indent is work like any other.

use std::path::PathBuf;

use super::{ask, insist, lost, text};
use crate::support::{Session, World};

const FILE: &str = "jobs.py";
const CODE: &str = "def run(jobs):\n    for job in jobs:\n        start(job)\n    log(job)\n\n\nLIMIT = 1\n";
const FIXED: &str = "        log(job)";

/// Alice has moved a line into the loop, and Bob has then changed another line of that file.
fn indented(world: &World) -> (PathBuf, Session<'_>, Session<'_>) {
    let shop = world.shop();
    std::fs::write(shop.join(FILE), CODE).unwrap();
    world.sh(&shop, "git add -A && git commit -qm Jobs");
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.edit(FILE, "    log(job)", FIXED);
    bob.edit(FILE, "LIMIT = 1", "LIMIT = 2");
    (shop, alice, bob)
}

#[test]
fn it_is_guarded_beside_the_callers_own_lines_and_stays_lost_until_it_is_back() {
    let world = World::new();
    let (shop, alice, bob) = indented(&world);
    insist(&bob, "git checkout .").refuses(&["jobs.py, by alice@example.com"]);
    bob.edit(FILE, "LIMIT = 1", "LIMIT = 2");
    alice.read("src/cart.ts").notes(&["WORK LOST", FILE]);
    world.agentmash(&shop, &["rescue", FILE]).ok();
    assert_eq!(text(&shop, FILE), CODE.replace("    log(job)", FIXED).replace('1', "2"));
}

#[test]
fn a_teammates_write_from_an_old_version_loses_it() {
    let world = World::new();
    let (shop, alice, bob) = indented(&world);
    bob.write(FILE, &CODE.replace('1', "2"));
    alice.read("src/cart.ts").notes(&["WORK LOST", "overwritten"]);
    world.agentmash(&shop, &["rescue", FILE]).ok();
    assert!(text(&shop, FILE).contains(FIXED));
}

#[test]
fn once_it_is_undone_only_a_formatters_layout_is_left_and_that_is_nobodys() {
    let world = World::new();
    let (shop, alice, bob) = indented(&world);
    alice.edit(FILE, FIXED, "    log(job)");
    world.sh(&shop, "sed -i 's/start(job)/start( job )/' jobs.py");
    ask(&bob, "git checkout .").lacks(&["WORK"]);
    assert_eq!(lost(&world, &shop), [""; 0]);
}
