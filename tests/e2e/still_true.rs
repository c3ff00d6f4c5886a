//! What is said about a teammate's work is so at the moment when it is said.

use serde_json::json;

use crate::support::{Session, World};

/// The ways in which a session takes back its change to line 5.
const UNDOINGS: [fn(&Session<'_>); 2] =
    [|it| drop(it.bash("git checkout -- notes.txt")), |it| drop(it.edit("notes.txt", "first\n", "line 5\n"))];

#[test]
fn their_side_is_their_code() {
    let world = World::new();
    let shop = world.shop();
    let code = "if (a <= b && c > \"d\") {\n\n\treturn 'e';\n}";
    world.teammate(&world.worktree(&shop, "hers"), "alice").set_line(5, code);
    world.teammate(&shop, "bob").set_line(5, "bob").notes(&[&format!("Their side:\n```\n{code}\n```\n")]);
}

#[test]
fn the_heads_up_names_no_work_that_was_undone_or_merged() {
    let heads_up = |then: &dyn Fn(&Session<'_>, &Session<'_>)| {
        let world = World::new();
        let shop = world.shop();
        let (alice, bob) =
            (world.teammate(&world.worktree(&shop, "hers"), "alice"), world.teammate(&shop, "bob"));
        // Had she come first, his edit would have told him of her already.
        bob.set_line(30, "bob");
        alice.set_line(5, "first");
        then(&alice, &bob);
        bob.prompt("Go on with the notes").note
    };
    assert!(heads_up(&|_, _| ()).contains("changed notes.txt, as you did"));
    for undo in UNDOINGS {
        assert_eq!(heads_up(&|alice, _| undo(alice)), "");
    }
    assert_eq!(heads_up(&|_, bob| drop(bob.edit("notes.txt", "bob\n", "line 30\n"))), "");
    let merged = heads_up(&|alice, bob| {
        alice.bash("git commit -qam Notes");
        bob.bash("git merge -q --autostash hers");
    });
    assert_eq!(merged, "");
}

#[test]
fn the_notice_names_work_that_was_written_over_and_none_that_was_undone() {
    for undo in UNDOINGS {
        let world = World::new();
        let shop = world.shop();
        let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
        alice.set_line(5, "first");
        undo(&alice);
        bob.set_line(5, "second");
        bob.stop().is_quiet();
        alice.stop().is_quiet();

        alice.read("notes.txt");
        alice.edit("notes.txt", "second", "third");
        assert!(alice.stop().message.contains("bob@example.com's agent in this working tree"));
        assert!(bob.stop().message.contains("alice@example.com's agent in this working tree"));
    }
}

#[test]
fn lines_are_counted_as_git_counts_them() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&world.worktree(&shop, "hers"), "alice").set_line(30, "alice");
    let bob = world.teammate(&shop, "bob");
    bob.edit("notes.txt", "line 4\nline 5\nline 6\n", "line 4\nfirst\nline 6\n");
    bob.edit("notes.txt", "fir", "fir\n");
    bob.set_line(9, "bob");
    let edits = world.edits(&shop);
    let summaries: Vec<_> = edits[1..].iter().map(|edit| edit["change_summary"].as_str().unwrap()).collect();
    assert_eq!(summaries, ["+1/-1 lines", "+2/-1 lines", "+1/-1 lines"]);
    assert_eq!(world.sh(&shop, "git diff --numstat"), "3\t2\tnotes.txt");
    let message = bob.stop().message;
    assert!(message.contains("notes.txt (this session: +3/-2 lines)"), "{message}");
}

#[test]
fn lines_outside_the_part_that_was_read_are_still_unread() {
    let world = World::new();
    let shop = world.shop();
    let original = std::fs::read_to_string(shop.join("notes.txt")).unwrap();
    let alice = world.teammate(&shop, "alice");
    alice.set_line(20, "one\ntwo\nthree\nfour");
    let read = |session: &Session<'_>, offset: u32, limit: u32| {
        let input = json!({"file_path": shop.join("notes.txt"), "offset": offset, "limit": limit});
        session.begin("Read", input).finish(json!({"type": "text"}));
    };
    let overwrite = |session: &Session<'_>| {
        session.begin("Write", json!({"file_path": shop.join("notes.txt"), "content": original})).said
    };
    let [bob, carol, dave, erin] = ["bob", "carol", "dave", "erin"].map(|name| world.teammate(&shop, name));
    read(&bob, 1, 10);
    overwrite(&bob).refuses(&["You have not read that change", "would erase"]);
    carol.bash("sed -n 1,21p notes.txt; tail -3 notes.txt");
    overwrite(&carol).refuses(&["would erase"]);

    let (frank, file) =
        (world.teammate(&shop, "frank"), json!({"startLine": 1, "numLines": 10, "totalLines": 40}));
    frank
        .begin("Read", json!({"file_path": shop.join("notes.txt")}))
        .finish(json!({"type": "text", "file": file}));
    overwrite(&frank).refuses(&["would erase"]);

    read(&dave, 1, 20);
    read(&dave, 22, 10);
    erin.bash("head -n 25 notes.txt");
    assert!(!overwrite(&dave).refused && !overwrite(&erin).refused);
}
