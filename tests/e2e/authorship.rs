//! Whose lines are whose, after a formatter or a move.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{Session, World, tick, tool};

const ALICE: &str = "alice@example.com's agent";

/// Runs a command, again if it is refused for taking a teammate's work.
fn insist(session: &Session<'_>, command: &str) {
    if session.bash(command).refused {
        assert!(!session.bash(command).refused);
    }
}

/// A person's command, which no hook sees.
fn by_hand(world: &World, shop: &Path, command: &str) {
    tick();
    world.sh(shop, command);
    tick();
}

fn authors(world: &World, shop: &Path, path: &str) -> Vec<String> {
    let holder =
        |holder: &serde_json::Value| format!("{} {}", holder["developer"].as_str().unwrap(), holder["lines"]);
    let mut found: Vec<String> = world.holders(shop, path).iter().map(holder).collect();
    found.sort();
    found
}

/// A committed file in need of formatting, in which Alice puts `added` in place of the line `@`.
struct Sample {
    path: &'static str,
    text: &'static str,
    added: &'static str,
}

/// The runners for which it matters how a formatter rewrites: one who has not read Alice's lines, and Alice herself
/// in the command that writes them. Who else runs it changes only the bookkeeping, which one formatter shows.
const BOB_AND_ALICE: &[&str] = &["bob", "alice"];

/// Every line of Alice's has `ours` in it or is a bracket, and no committed one has.
fn check_formatter(sample: &Sample, command: &str, runners: &[&str]) {
    let Sample { path, text, added } = *sample;
    let (committed, written) = (text.replace("@\n", ""), text.replace("@\n", added));
    for &runner in runners {
        let world = World::new();
        let shop = world.shop();
        fs::write(shop.join(path), &committed).unwrap();
        fs::write(world.root.join("format.sh"), format!("{command} {path}")).unwrap();
        world.sh(&shop, "git add . && git commit -qm Sample");
        let [alice, bob, carol] = ["alice", "bob", "carol"].map(|name| world.teammate(&shop, name));
        bob.read(path);
        alice.read(path);
        if runner == "alice" {
            fs::write(world.root.join("draft"), &written).unwrap();
            alice.bash(&format!("cat ../draft >{path} && sh ../format.sh"));
        } else {
            alice.write(path, &written);
        }
        match runner {
            "person" => by_hand(&world, &shop, "sh ../format.sh"),
            "bob" => insist(&bob, "sh ../format.sh"),
            "carol" => insist(&carol, "sh ../format.sh"),
            _ => (),
        }
        let neat = fs::read_to_string(shop.join(path)).unwrap();
        assert_ne!(neat, written);
        let holders = world.holders(&shop, path);
        let [holder] = &holders[..] else { panic!("{runner}: {holders:?}\n{neat}") };
        assert_eq!(holder["developer"], "alice@example.com");
        let ranges: Vec<[usize; 2]> = serde_json::from_value(holder["lines"].clone()).unwrap();
        for (line, number) in neat.lines().zip(1..).filter(|(line, _)| line.contains(char::is_alphanumeric)) {
            let is_hers = ranges.iter().any(|[first, last]| (first..=last).contains(&&number));
            assert_eq!(is_hers, line.contains("ours"), "{runner}: line {number}, {ranges:?}\n{neat}");
        }
        bob.write(path, &committed).refuses(&[ALICE]);
        carol.write(path, &committed).refuses(&[ALICE]);
        alice.write(path, &format!("{written}\n")).is_quiet();
    }
}

#[test]
fn other_quotes_and_commas_leave_lines_their_author() {
    let sample = Sample { path: "a.ts", text: "log('a')\n@\nlog('b')\n", added: "ours('x', [\n'ours'\n])\n" };
    let command = r#"sed -i "s/'/\"/g; s/)$/);/; s/\"$/\",/; s/, \[/,\n[/""#;
    check_formatter(&sample, command, &["person", "bob", "carol", "alice"]);
}

#[test]
#[ignore = "needs prettier, which tests/run installs"]
fn real_prettier_takes_no_credit() {
    let text = r#"import {zebra, apple} from './animals'
interface Row { id: string, tags: string[] }
type Kind = 'a-very-long-name-of-a-kind' | 'another-very-long-name-of-a-kind' | 'the-third-kind'
const sizes = {'small': .50, 'large': 0XFF, 'huge': 1E+10, 'one': 1.0}
export function first(row: Row) {
  const made = new Map
  rows.forEach(row => made.set(row.id, `${name('it\'s')}`))
@
  return row.id && row.tags.length > 100000000000 || somethingElseEntirely(row) && yetAnotherTest(row) % 2 * 3
}
"#;
    let added = "  const ours = ours_mark('ours-deleted-by-the-user', 'ours-soft-deleted', ours_row => ours_row.id)\n  ours('ours')\n";
    let command = format!("{} {} --write", tool("node").display(), tool("prettier").display());
    check_formatter(&Sample { path: "a.ts", text, added }, &command, BOB_AND_ALICE);
}

#[test]
#[ignore = "needs black, which tests/run installs"]
fn real_black_takes_no_credit() {
    let text = r#"from animals import a_very_long_name_of_an_animal, another_very_long_name_of_an_animal, zebra_too
class Row():
    '''A row.
    '''
    sizes = {u'small': .5, 'large': 0XFF, 'huge': 1E+10, 'one': (1,)}  #sizes
def first(row, a_very_long_name_of_an_argument, another_very_long_name_of_an_argument, the_third_one_too, more):
    if (row.id // 2): print('it\'s'); print(F'{row}')
@
    for (key, value) in row.items():
        assert(value)
    total = a_very_long_name_of_an_argument + \
        another_very_long_name_of_an_argument + the_third_one_too * more
    return (total)
"#;
    let added = "    ours = ours_mark('ours-deleted-by-the-user-at-some-time', 'ours-soft-deleted-a-while-ago', 'ours-for-good-now')\n";
    check_formatter(
        &Sample { path: "a.py", text, added },
        &format!("{} -q", tool("black").display()),
        BOB_AND_ALICE,
    );
}

#[test]
#[ignore = "needs rustfmt, which tests/run links"]
fn real_rustfmt_takes_no_credit() {
    let text = r#"use std::io::{Write, Read};
use std::fmt::{Debug};
use std::collections::HashMap;
mod_like!();
struct Row<'a> { id: &'a str, tags: Vec<&'a str> }
fn first<T>(row: &Row, other: T) -> u32 where T: Debug {
    let sizes = row.tags.iter().map(|tag| { tag.len() });
@
    if row.id.is_empty() { return 0 }
    match row.id { "a" => { 1 }, "b" => a_very_long_name_of_a_function(with_a_long_argument_or_two, and_another_one_too_x), _ => { other(); 2 }, }
}
"#;
    let added = "    let ours = ours_mark(\"ours-deleted-by-the-user-at-some-time\", \"ours-soft-deleted-a-while-ago\", ours);\n";
    check_formatter(
        &Sample { path: "a.rs", text, added },
        &tool("rustfmt").display().to_string(),
        BOB_AND_ALICE,
    );
}

#[test]
#[ignore = "needs gofmt, which tests/run installs"]
fn real_gofmt_takes_no_credit() {
    let text = "package shop\nimport (\n\"strings\"\n@\n\"fmt\"\n\"bytes\"\n)\nfunc first(id string) int {\n\
                size := 0XFF; huge := 1E10;\nif (size > 1) { fmt.Println(id, huge,); }\nreturn size;\n}\n";
    let sample = Sample { path: "a.go", text, added: "\"a/ours\"\n" };
    check_formatter(&sample, &format!("{} -w", tool("gofmt").display()), BOB_AND_ALICE);
}

#[test]
fn a_real_change_among_formatted_lines_is_the_formatters_own() {
    let world = World::new();
    let shop = world.shop();
    let [alice, bob] = ["alice", "bob"].map(|name| world.teammate(&shop, name));
    alice.set_line(5, "one('a')\ntwo('b')\nthree('c')");
    bob.read("notes.txt");
    insist(&bob, r#"sed -i "s/'b'/'x'/; s/'/\"/g" notes.txt"#);
    assert_eq!(
        authors(&world, &shop, "notes.txt"),
        ["alice@example.com [[5,5],[7,7]]", "bob@example.com [[6,6]]"]
    );
    alice.write("notes.txt", "one('a')\ntwo('b')\nthree('c')\n").refuses(&["bob@example.com"]);
}

#[test]
fn fingerprints_of_the_first_release_are_brought_up_to_date() {
    let world = World::new();
    let shop = world.shop();
    let [alice, bob] = ["alice", "bob"].map(|name| world.teammate(&shop, name));
    alice.set_line(5, "call('a', b)");
    bob.read("notes.txt");
    for table in ["snapshots", "views"] {
        let sql =
            format!("UPDATE {table} SET print = substr(print, 1, length(print) / 2) WHERE length(print) > 0");
        world.room().execute(&sql, []).unwrap();
    }
    alice.prompt("go on");
    by_hand(&world, &shop, r#"sed -i "s/'a', b)/\n\"a\",\nb,\n);/" notes.txt"#);
    assert_eq!(authors(&world, &shop, "notes.txt"), ["alice@example.com [[5,8]]"]);
    alice.write("notes.txt", "mine\n").is_quiet();
}

/// Alice has added a function to `src/user.ts`. Bob read the file before that, and Carol after.
fn shared(world: &World) -> (PathBuf, [Session<'_>; 3]) {
    let shop = world.shop();
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|name| world.teammate(&shop, name));
    bob.read("src/user.ts");
    alice.read("src/user.ts");
    alice.edit("src/user.ts", "  remove(id);\n", "  hide(id);\n}\nfunction hide(id) {\n");
    carol.read("src/user.ts");
    (shop, [alice, bob, carol])
}

const HERS: &str = "alice@example.com [[8,10]]";

#[track_caller]
fn assert_followed(world: &World, shop: &Path, [alice, bob, carol]: &[Session<'_>; 3], to: &str) {
    let erase = |session: &Session<'_>| {
        session.begin("Write", json!({"file_path": shop.join(to), "content": "gone\n"})).fail()
    };
    erase(bob).refuses(&[ALICE]);
    assert!(!erase(carol).refused);
    erase(alice).is_quiet();
    assert_eq!(authors(world, shop, to), [HERS]);
}

#[test]
fn a_move_keeps_authors_and_reads_and_is_the_movers_edit() {
    for (command, to) in [
        ("mv src/user.ts people.ts", "people.ts"),
        ("git mv src/user.ts people.ts", "people.ts"),
        ("mv src lib", "lib/user.ts"),
        ("git mv src lib", "lib/user.ts"),
        ("mv src lib && touch lib/other", "lib/user.ts"),
        ("mkdir lib && mv src/* lib", "lib/user.ts"),
        ("mv src/user.ts src/cart.ts", "src/cart.ts"),
    ] {
        let world = World::new();
        let (shop, sessions) = shared(&world);
        insist(&sessions[1], command);
        assert!(world.credits(&shop).contains(&format!("bob {to}")), "{command}: {:?}", world.credits(&shop));
        assert_followed(&world, &shop, &sessions, to);
    }
}

#[test]
fn a_move_by_hand_is_followed_whichever_path_is_seen_first() {
    for first in ["src/user.ts", "lib/user.ts"] {
        let world = World::new();
        let (shop, sessions) = shared(&world);
        by_hand(&world, &shop, "mv src lib");
        world.session(&shop, "dave").read(first);
        assert_followed(&world, &shop, &sessions, "lib/user.ts");
    }
}

#[test]
fn a_file_is_followed_through_several_moves_and_back() {
    let world = World::new();
    let (shop, sessions) = shared(&world);
    for command in ["mv src lib", "mv lib app", "mv app lib"] {
        insist(&sessions[1], command);
    }
    assert_eq!(authors(&world, &shop, "lib/user.ts"), [HERS]);
    insist(&sessions[1], "mv lib src");
    assert_followed(&world, &shop, &sessions, "src/user.ts");
}

#[test]
fn a_committed_move_leaves_uncommitted_lines_their_author() {
    let world = World::new();
    let (shop, sessions) = shared(&world);
    insist(&sessions[1], "git mv src lib && git commit -qm Move");
    assert_eq!(authors(&world, &shop, "lib/user.ts"), [HERS]);
    sessions[1].write("lib/user.ts", "gone\n").refuses(&[ALICE]);
}

#[test]
fn a_mover_owns_only_the_lines_that_it_changed() {
    let script = "mv src/user.ts people.ts && sed -i s/true/false/ people.ts";
    for is_patch in [false, true] {
        let world = World::new();
        let (shop, [_, bob, _]) = shared(&world);
        if is_patch {
            let patch = "*** Begin Patch\n*** Update File: src/user.ts\n*** Move to: people.ts\n@@\n\
                         -  const user = { name, active: true };\n+  const user = { name, active: false };\n*** End Patch\n";
            world.sh(&shop, script);
            let payload = bob.payload(
                "PostToolUse",
                &json!({"tool_name": "apply_patch", "tool_input": {"command": patch}}),
            );
            let mut hook = bob.command("agentmash hook post_edit --client codex");
            world.run(&mut hook, payload.to_string().as_bytes()).ok();
        } else {
            insist(&bob, script);
        }
        assert_eq!(authors(&world, &shop, "people.ts"), [HERS, "bob@example.com [[2,2]]"], "{is_patch}");
        bob.write("people.ts", "gone\n").refuses(&[ALICE]);
    }
}

#[test]
fn moving_an_unread_file_does_not_read_it() {
    let world = World::new();
    let (shop, _) = shared(&world);
    let dave = world.teammate(&shop, "dave");
    insist(&dave, "mv src/user.ts people.ts");
    dave.write("people.ts", "gone\n").refuses(&[ALICE]);
}

#[test]
fn committed_lines_are_nobodys_after_a_move_that_nothing_saw() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    by_hand(&world, &shop, "mv notes.txt moved.txt");
    alice.write("moved.txt", "mine\n").is_quiet();
}

#[test]
fn a_file_written_like_a_lost_one_is_its_writers() {
    let world = World::new();
    let (shop, [_, bob, _]) = shared(&world);
    let text = fs::read_to_string(shop.join("src/user.ts")).unwrap();
    by_hand(&world, &shop, "rm src/user.ts");
    bob.write("people.ts", &text.replace("true", "false"));
    assert_eq!(authors(&world, &shop, "people.ts"), ["bob@example.com [[1,15]]"]);
}

#[test]
fn each_of_many_files_of_one_name_finds_its_own_source() {
    let world = World::new();
    let shop = world.shop();
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|name| world.teammate(&shop, name));
    let make = |names: &str| format!("for n in {names}; do mkdir src/$n; seq 9 >src/$n/index.ts; done");
    alice.bash(&make("$(seq 10 69)"));
    carol.bash(&make("70"));
    insist(&bob, "mv src lib");
    assert_eq!(authors(&world, &shop, "lib/69/index.ts"), ["alice@example.com [[1,9]]"]);
    assert_eq!(authors(&world, &shop, "lib/70/index.ts"), ["carol@example.com [[1,9]]"]);
}
