//! What needs nothing is not said, and a teammate who is only there gets one line.

use super::{alice, elsewhere};
use crate::support::{Said, Team, commit_line, set_line};

#[track_caller]
fn is_one_line(said: &Said, parts: &[&str]) {
    assert!(said.notes(parts).note.chars().count() <= 240 && !said.note.contains('\n'), "{said:#?}");
}

#[test]
fn resting_work_that_merges_is_listed_by_check_and_by_no_hook() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(35, "hers"));
    team.carol_pushes("moved", "git mv notes.txt moved.txt && git commit -qm Move");
    team.carol_pushes("main", &commit_line(20, "landed"));
    let bob = team.bob();
    bob.read("notes.txt").is_quiet();
    bob.set_line(5, "mine").is_quiet();
    bob.bash("sed -i 's/^line 7$/seven/' notes.txt").is_quiet();
    bob.prompt("Now tidy the notes").is_quiet();
    elsewhere(&bob).is_quiet();
    assert_eq!(team.holders("notes.txt").len(), 3);
    bob.set_line(35, "mine too")
        .notes(&["] Branch origin/topic will conflict with your edit at line 35 of notes.txt"]);
}

#[test]
fn an_active_teammate_gets_one_line_once_and_a_read_promises_nothing() {
    let team = Team::new();
    let (alice, bob) = (alice(&team), team.bob());
    alice.set_line(35, "hers");
    let said = bob.read("notes.txt");
    is_one_line(
        said.lacks(&["clean", "conflict"]),
        &["] Branch soft-deletes: alice", "line 35", "Add soft deletes"],
    );
    bob.set_line(5, "mine").is_quiet();
    alice.set_line(25, "more");
    bob.read("notes.txt").is_quiet();
    bob.set_line(6, "mine too").is_quiet();
    bob.prompt("Finish the notes").is_quiet();
    elsewhere(&bob).is_quiet();
}

#[test]
fn work_rests_once_its_session_ends_or_its_checkout_lies_still() {
    let team = Team::new();
    let alice = alice(&team);
    alice.set_line(35, "hers");
    alice.end("other");
    team.world.teammate(&team.shop, "first").read("notes.txt").is_quiet();

    // The branch is taken up again, though in another file.
    team.world.teammate(&alice.dir, "dave").write("other.txt", "more\n");
    is_one_line(&team.world.teammate(&team.shop, "second").read("notes.txt"), &["soft-deletes"]);
    team.world.age(20);
    team.world.teammate(&team.shop, "third").read("notes.txt").is_quiet();

    let by_hand = team.in_worktree("by-hand", &set_line(20, "typed"));
    is_one_line(&team.world.teammate(&team.shop, "fourth").read("notes.txt"), &["by-hand", "line 20"]);
    team.world.sh(&by_hand, "touch -d '1 hour ago' notes.txt");
    team.world.teammate(&team.shop, "fifth").read("notes.txt").is_quiet();
}

#[test]
fn a_change_in_this_tree_needs_nothing_once_it_is_read_and_its_author_has_gone() {
    let team = Team::new();
    let (alice, bob) = (team.world.teammate(&team.shop, "alice"), team.bob());
    alice.set_line(35, "hers");
    alice.end("other");
    team.sh(&set_line(20, "typed"));
    bob.read("notes.txt").is_quiet();
    bob.set_line(5, "mine").is_quiet();
}

#[test]
fn a_changed_body_needs_nothing_behind_an_import_or_beside_ours() {
    let team = Team::new();
    let (alice, bob) = (alice(&team), team.bob());
    alice.edit("src/user.ts", "remove(id)", "hide(id)");
    bob.write("src/app.ts", "import { deleteUser } from './user';\ndeleteUser('a');\n").is_quiet();
    alice.edit("src/user.ts", "active: true", "active: false");
    alice.end("other");
    bob.edit("src/user.ts", "return user;", "return { ...user };").is_quiet();
}

#[test]
fn what_cannot_be_compared_is_a_note_on_the_edit_and_stops_nobody_while_it_rests() {
    let team = Team::new();
    team.carol_pushes("main", r"printf 'a\0' >logo.png && git add . && git commit -qm Logo");
    team.sh("git merge -q origin/main");
    team.carol_pushes("topic", r"printf 'b\0' >logo.png && git commit -qam Redraw");
    let bob = team.bob().with("AGENTMASH_STRICT", "1").with("AGENTMASH_HOLD", "1");
    bob.read("logo.png").is_quiet();
    bob.write("logo.png", "c\0").notes(&["origin/topic", "Forecast: unknown"]);
}

#[test]
fn a_lock_file_and_a_generated_file_get_one_line_and_no_quote() {
    let team = Team::new();
    let write = |text: &str| {
        format!(
            "for f in Cargo.lock api.gen.ts; do seq 9 | sed 's/^5$/{text}/' >$f; done; git add .; git commit -qm Tool"
        )
    };
    team.carol_pushes(
        "main",
        &format!("echo '*.gen.ts linguist-generated=true' >.gitattributes; {}", write("5")),
    );
    team.sh("git merge -q origin/main");
    team.carol_pushes("one", &write("their first"));
    team.carol_pushes("two", &write("their second"));
    let bob = team.bob().with("AGENTMASH_STRICT", "1");
    for path in ["Cargo.lock", "api.gen.ts"] {
        let said = bob.edit(path, "5\n", "mine\n");
        is_one_line(said.lacks(&["their"]), &["origin/one", "origin/two", path, "conflict", "regenerate"]);
        bob.edit(path, "mine\n", "again\n").is_quiet();
    }
}
