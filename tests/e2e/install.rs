//! `init`, `uninstall`, and the commands that they put in an agent's settings.

use std::fs;

use crate::support::World;

/// Every file and folder that an install could touch, with modes and checksums.
const INVENTORY: &str = "find . -path ./.git -prune -o -print | sort; ls -l .git/hooks | cut -c1-10
    find . -path ./.git -prune -o -type f -exec cksum {} + | sort; cksum .git/hooks/* .git/config .git/info/exclude";

fn check_round_trip(before: &str) {
    let world = World::new();
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    world.sh(&shop, before);
    let original = world.sh(&shop, INVENTORY);
    world.agentmash(&shop.join("src"), &["init"]).ok();
    let installed = world.sh(&shop, INVENTORY);
    world.sh(&shop, "grep -q 'agentmash hook pre_edit' .claude/settings.json; test -f .claude/agentmash/config.json; test -x .git/hooks/post-commit");
    assert!(!world.agentmash(&shop, &["init"]).ok().stdout.contains("wrote"));
    assert_eq!(world.sh(&shop, INVENTORY), installed);
    world.agentmash(&shop, &["doctor"]).ok();
    for _ in 0..2 {
        world.agentmash(&shop, &["uninstall"]).ok();
        assert_eq!(world.sh(&shop, INVENTORY), original);
    }
}

#[test]
fn init_twice_changes_nothing_and_uninstall_leaves_no_trace() {
    check_round_trip("true");
}

#[test]
fn uninstall_restores_the_bytes_of_what_was_there() {
    check_round_trip(
        r#"mkdir -p .claude/agentmash; echo '{"label": "mine"}' >.claude/agentmash/config.json
        printf '\357\273\277{\r\n\t// mine\r\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}\r\n}' >.claude/settings.json
        printf '#!/bin/sh\necho mine\n' >.git/hooks/post-commit; chmod 750 .git/hooks/post-commit"#,
    );
}

#[test]
fn a_repair_does_not_make_our_config_the_persons() {
    let world = World::new();
    world.recipe("shop", &[]);
    let script = "agentmash init --no-git-hook; test ! -e .git/hooks/post-commit
        sed -i 's/agentmash hook stop/other/' .claude/settings.json; agentmash init; agentmash uninstall";
    world.sh(&world.root.join("shop"), script);
    assert!(!world.root.join("shop/.claude/agentmash").exists());
}

#[test]
fn init_refuses_broken_settings_and_folders_that_are_no_repository() {
    let world = World::new();
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    world.sh(&shop, r#"mkdir .claude; printf '{\n"hooks": oops' >.claude/settings.json"#);
    let original = world.sh(&shop, INVENTORY);
    let ran = world.agentmash(&shop, &["init"]);
    assert!(
        ran.code == Some(1) && ran.stderr.contains("settings.json") && ran.stderr.contains("line 2"),
        "{ran:?}"
    );
    assert_eq!(world.sh(&shop, INVENTORY), original);
    let ran = world.agentmash(&world.home, &["init"]);
    assert!(ran.code == Some(1) && ran.stderr.contains("not in a git working tree"), "{ran:?}");
}

#[test]
fn entries_find_the_binary_by_its_link_and_survive_its_loss_or_crash() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    fs::remove_file(world.bin.join("agentmash")).unwrap();
    world.teammate(&shop, "bob").read("notes.txt").notes(&["alice@example.com"]);

    fs::remove_file(world.home.join(".agentmash/bin/agentmash")).unwrap();
    for fault in ["not found", "status 127", "it went boom", "status 2", "status 137"] {
        world.expects_fault(fault);
    }
    // Some shells say this under the hook's redirection, and others after it.
    world.may_race_into_fault("Killed");
    let carol = world.session(&shop, "carol");
    assert!(carol.start("startup").message.contains("install agentmash"));
    carol.set_line(6, "carol").is_quiet();
    for (line, crash) in [(7, "echo it went boom >&2; exit 2"), (8, "kill -9 $$")] {
        world.sh(&world.bin, &format!("printf '#!/bin/sh\\n%s\\n' '{crash}' >agentmash; chmod +x agentmash"));
        carol.start("startup").is_quiet();
        carol.set_line(line, "carol").is_quiet();
        carol.stop().is_quiet();
    }
}

#[test]
fn uninstall_keeps_a_config_that_has_gained_anything() {
    let world = World::new();
    let shop = world.shop();
    let config = shop.join(".claude/agentmash/config.json");
    let rules = r#"{"rules": [{"on": "shell", "match": "^git push", "reason": "Ask first"}]}"#;
    for text in [rules, &rules.replace(',', ""), r#"{"label": "shop", "share_hints": false}"#] {
        std::fs::write(&config, text).unwrap();
        assert!(world.agentmash(&shop, &["uninstall"]).ok().stdout.contains("holds more"));
        assert_eq!(std::fs::read_to_string(&config).unwrap(), text);
    }
}
