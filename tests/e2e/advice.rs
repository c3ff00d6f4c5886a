//! What sessions in one working tree are told about each other.

use crate::support::World;

#[test]
fn a_teammates_edit_is_told_on_the_read_and_only_once() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.prompt("add soft deletes");
    alice.read("notes.txt").is_quiet();
    alice.set_line(5, "alice").is_quiet();

    let said = bob.read("notes.txt");
    said.notes(&[
        "[AgentMash: ACTIVE COLLISION]",
        "alice@example.com's agent",
        "line 5 of notes.txt",
        "add soft deletes",
    ]);
    for line in 20..30 {
        bob.set_line(line, &format!("bob {line}")).is_quiet();
    }
    bob.edit("notes.txt", "alice\n", "bob\n").notes(&["rewrites what they wrote (line 5)"]);
    world.assert_no_faults();
}

#[test]
fn a_write_from_an_old_read_is_refused_once() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    bob.read("src/cart.ts").is_quiet();
    alice.edit("src/cart.ts", "[];", "[];\nexport const total = 0;").is_quiet();

    bob.write("src/cart.ts", "export const items = [1];\n").refuses(&[
        "alice@example.com",
        "erase",
        "repeat",
    ]);
    bob.write("src/cart.ts", "export const items = [1];\n").is_quiet();
    world.assert_no_faults();
}

#[test]
fn a_write_that_no_hook_reported_is_a_stale_read() {
    let world = World::new();
    let shop = world.shop();
    let bob = world.teammate(&shop, "bob");
    bob.read("notes.txt").is_quiet();
    world.sh(&shop, "sed -i 's/^line 7$/by hand/' notes.txt");
    bob.set_line(30, "bob").notes(&["[AgentMash: STALE READ]", "line 7", "after you read"]).lacks(&["agent"]);
    world.assert_no_faults();
}
