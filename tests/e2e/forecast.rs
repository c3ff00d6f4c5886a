//! Work in other trees: when it must be told, and when it must not be called a conflict.

use crate::support::World;

#[test]
fn another_worktrees_uncommitted_lines_conflict() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) =
        (world.teammate(&world.worktree(&shop, "soft"), "alice"), world.teammate(&shop, "bob"));
    alice.prompt("add soft deletes");
    alice.edit("src/user.ts", "active: true", "active: true, deletedAt: null").is_quiet();
    let said = bob.edit("src/user.ts", "active: true", "active: false");
    said.notes(&[
        "PARALLEL EDIT",
        "alice@example.com",
        "soft",
        "conflict",
        "line 2, in createUser",
        "deletedAt: null",
    ]);
    assert!(bob.stop().message.contains("will conflict at line 2"));
    world.assert_no_faults();
}
