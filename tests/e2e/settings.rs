//! Where settings come from, and what a broken file does.

use std::fs;

use crate::support::World;

const CONFIG: &str = ".claude/agentmash/config.json";

#[test]
fn the_nearest_source_wins_however_its_file_was_saved() {
    let mut world = World::new();
    let shop = world.shop();
    let files = [
        (CONFIG, "\u{feff}{\r\n  // a comment\r\n  \"activity_min\": 11\r\n}\r\n"),
        (".claude/agentmash/.env", "\u{feff}export AGENTMASH_ACTIVITY_MIN=12 # a comment\r\n"),
        (".env", "# a comment\r\nOTHER='a\r\nb'\r\nexport AGENTMASH_ACTIVITY_MIN=\"13\"\r\n"),
    ];
    assert_eq!(world.status(&shop)["window_minutes"], 60);
    for (minutes, (path, text)) in (11..).zip(files) {
        fs::write(shop.join(path), text).unwrap();
        assert_eq!(world.status(&shop)["window_minutes"], minutes);
    }
    assert_eq!(world.status(&world.worktree(&shop, "other"))["window_minutes"], 13);
    world.set("AGENTMASH_ACTIVITY_MIN", "14");
    assert_eq!(world.status(&shop)["window_minutes"], 14);
}

#[test]
fn a_broken_config_stops_the_commands_that_would_write_it() {
    let world = World::new();
    let shop = world.shop();
    fs::write(shop.join(CONFIG), "{\n  \"label\": oops\n}").unwrap();
    for command in ["init", "leave", "trust", "doctor"] {
        let ran = world.agentmash(&shop, &[command]);
        let printed = ran.stderr.clone() + &ran.stdout;
        assert!(ran.code == Some(1) && printed.contains(&format!("{CONFIG}, line 2")), "{ran:?}");
    }
}

#[test]
fn disable_stops_advice_and_reports() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    world.session(&shop, "bob").with("AGENTMASH_DISABLE", "1").set_line(20, "bob").is_quiet();
    fs::write(shop.join(".claude/agentmash/.env"), "AGENTMASH_DISABLE=true\n").unwrap();
    world.teammate(&shop, "carol").set_line(30, "carol").is_quiet();
    world.sh(&shop, "git commit -qam 'While off'");
    assert_eq!(world.credits(&shop), ["alice notes.txt"]);
}
