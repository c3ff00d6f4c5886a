//! Broken settings, a damaged room, a failing source and slow hooks.

use std::fs::{self, File};

use serde_json::json;

use super::{CONFIG, is_told_once, is_warned, rivals, turn};
use crate::support::World;

#[test]
fn a_mistake_in_the_settings_is_told_once_and_again_when_it_recurs() {
    let world = World::new();
    let shop = rivals(&world);
    let (bob, sound) = (world.teammate(&shop, "bob"), fs::read(shop.join(CONFIG)).unwrap());
    assert_eq!(turn(&bob), "");
    let mistakes = [
        (CONFIG, "{\n<<<<<<< HEAD\n}", "config.json, line 2: not valid JSON", 3),
        (CONFIG, "{\n<<<<<<< HEAD\n}", "config.json, line 2: not valid JSON", 3),
        (".env", "A=1\nAGENTMASH_HOLD=\"open\n", ".env, line 2: the quote is not closed", 0),
    ];
    for (round, (path, text, told, status)) in mistakes.into_iter().enumerate() {
        fs::write(shop.join(path), text).unwrap();
        is_told_once(&bob, &[told]);
        is_warned(&world.session(&shop, &format!("carol-{round}")));
        let ran = world.agentmash(&shop, &["check", "--exit-code", "src/cart.ts"]);
        assert!(ran.code == Some(status) && ran.stdout.contains(told), "{ran:?}");
        assert!(world.agentmash(&shop, &["doctor"]).stdout.contains(told));
        fs::write(shop.join(CONFIG), &sound).unwrap();
        fs::write(shop.join(".env"), "").unwrap();
        assert_eq!(turn(&bob), "");
    }
}

#[test]
fn a_mistyped_off_switch_switches_off_and_says_so() {
    for (name, value) in [("AGENTMASH_DISABLE", "flase"), ("AGENTMASH_DISABLED", "1")] {
        let world = World::new();
        let shop = rivals(&world);
        let bob = world.session(&shop, "bob").with(name, value);
        is_told_once(&bob, &[name]);
        bob.set_line(5, "bob").is_quiet();
    }
}

#[test]
fn nothing_is_pruned_by_a_memory_that_could_not_be_read() {
    let world = World::new();
    let shop = rivals(&world);
    fs::write(shop.join(CONFIG), r#"{"memory_days": 30"#).unwrap();
    world.age(10 * 24 * 60);
    world.status(&shop);
    let sql = "SELECT count(*) FROM records WHERE session = 'alice'";
    assert_ne!(world.room().query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap(), 0);
}

#[test]
fn a_damaged_room_is_kept_and_a_fresh_one_serves() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.fill(b'x'),
        Vec::clear,
        |bytes| bytes.truncate(5000),
        |bytes| bytes[4096..].fill(0xFF),
    ];
    for damage in damages {
        let world = World::new();
        let shop = rivals(&world);
        world.status(&shop);
        let mut bytes = fs::read(world.room_file()).unwrap();
        damage(&mut bytes);
        fs::write(world.room_file(), &bytes).unwrap();
        let bob = world.session(&shop, "bob");
        let said = bob.begin_edit("notes.txt", "line 5\n", "bob\n").said;
        let kept = said.notes(&["conflict"]).message.split("kept as ").nth(1).expect(&said.message);
        assert!(fs::read(kept.split(", ").next().unwrap()).unwrap() == bytes);
        assert_eq!(turn(&bob), "");
    }
}

#[test]
fn a_purge_deletes_a_room_that_was_set_aside() {
    let world = World::new();
    let shop = world.shop();
    world.session(&shop, "bob").prompt("Plan the layoffs");
    world.status(&shop);
    world.sh(&shop, "printf junk | dd conv=notrunc status=none of=$(ls ~/.agentmash/rooms/*.db)");
    world.status(&shop);
    let holders = || world.sh(&shop, "grep -rl layoffs ~/.agentmash || true");
    assert!(holders().contains(".damaged"));
    world.agentmash(&shop, &["purge", "prompts", "--yes"]).ok();
    assert_eq!(holders(), "");
    assert!(!world.agentmash(&shop, &["status"]).ok().stdout.contains("kept as"));
}

#[test]
fn a_room_whose_making_stopped_among_its_aliases_is_not_taken_for_deleted() {
    let world = World::new();
    let shop = world.shop();
    world.status(&shop);
    // A folder in an alias's place stops the making there, as a kill would. Each alias gets its turn.
    for alias in world.sh(&shop, "ls ~/.agentmash/rooms/aliases").lines() {
        let alias = format!("~/.agentmash/rooms/aliases/{alias}");
        world.sh(&shop, &format!("rm -r ~/.agentmash/rooms ~/.agentmash/run/rooms; mkdir -p {alias}; ! agentmash status && rmdir {alias}"));
        assert!(!world.agentmash(&shop, &["status"]).ok().stdout.contains("found deleted"));
    }
}

#[test]
fn a_deleted_room_is_told_and_still_knows_the_other_clones() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "git clone -q . ../clone");
    world.teammate(&world.root.join("clone"), "alice").set_line(5, "alice");
    fs::remove_file(world.room_file()).unwrap();
    assert_eq!(world.holders(&shop, "notes.txt").len(), 1);
    is_told_once(&world.session(&shop, "bob"), &["found deleted", "a fresh one serves"]);
}

#[test]
fn deleting_the_folder_of_rooms_is_told_too_and_keeps_the_rooms_id() {
    let world = World::new();
    let shop = rivals(&world);
    let file = world.room_file();
    fs::remove_dir_all(file.parent().unwrap()).unwrap();
    is_told_once(&world.session(&shop, "bob"), &["found deleted"]);
    assert_eq!(world.room_file(), file);
}

#[test]
fn a_trunk_that_names_no_branch_is_told_and_advice_goes_on() {
    let world = World::new();
    let shop = rivals(&world);
    fs::write(shop.join(CONFIG), r#"{"trunk": "mian"}"#).unwrap();
    let bob = world.session(&shop, "bob");
    is_told_once(&bob, &["trunk names no branch"]);
    is_warned(&bob);
    assert!(world.agentmash(&shop, &["check", "notes.txt"]).ok().stdout.contains("trunk names no branch"));
}

#[test]
fn a_source_that_fails_does_not_pass_for_a_free_file() {
    let world = World::new();
    let shop = world.shop();
    let tree = world.sh(
        &shop,
        "git switch -qc theirs && echo more >>notes.txt && git commit -qam More && git switch -q main
         git rev-parse theirs: && rm -f .git/objects/$(git rev-parse theirs: | sed 's|..|&/|')",
    );
    world.expects_fault(&tree);
    let ran = world.agentmash(&shop, &["check", "--exit-code", "notes.txt"]);
    assert!(
        ran.code == Some(3) && ran.stdout.contains("unseen") && !ran.stdout.contains("nobody else"),
        "{ran:?}"
    );
    let answer = world.agentmash(&shop, &["check", "--json", "notes.txt"]).ok().json();
    assert!(answer["unseen"][0]["cause"].is_string() && answer["unseen"][0]["fix"].is_string(), "{answer}");
    let bob = world.session(&shop, "bob");
    bob.mcp().says("forecast_paths", json!({"paths": ["notes.txt"]}), &["not known to be free"]);
    assert!(bob.set_line(5, "bob").message.contains("unseen"));
}

#[test]
fn repeated_timeouts_are_told_and_a_single_one_is_not() {
    let world = World::new();
    world.expects_fault("gave up after its budget of 700 ms");
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    world.agentmash(&shop, &["init", "--no-git-hook"]).ok();
    fs::remove_dir_all(world.home.join(".agentmash/rooms")).unwrap();
    let rooms = File::create(world.home.join(".agentmash/run/rooms.lock")).unwrap();
    rooms.lock().unwrap();
    let bob = world.session(&shop, "bob").with("AGENTMASH_TIMEOUT_MS", "700");
    let told = [(); 3].map(|()| bob.begin_edit("notes.txt", "line 5\n", "bob\n").said.message);
    assert_eq!(
        told.each_ref().map(|told| told.contains("AGENTMASH_TIMEOUT_MS")),
        [false, true, false],
        "{told:?}"
    );
}
