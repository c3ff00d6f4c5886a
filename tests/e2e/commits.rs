//! What the git client reports.

use crate::support::World;

#[test]
fn a_plain_commit_shows_as_a_commit() {
    let world = World::new();
    let shop = world.shop();
    let bob = world.teammate(&shop, "bob");
    bob.read("notes.txt").is_quiet();
    world.sh(&shop, "sed -i 's/^line 7$/by hand/' notes.txt && git -c user.email=carol@example.com commit -qam 'Fix seven'");
    bob.set_line(30, "bob")
        .notes(&["STALE READ", "carol@example.com committed", "Fix seven"])
        .lacks(&["agent"]);
    let commit = &world.edits(&shop)[0];
    assert_eq!((&commit["tool"], &commit["task_hint"]), (&"git-commit".into(), &"Fix seven".into()));
    world.assert_no_faults();
}
