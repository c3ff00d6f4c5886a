//! Which room a repository is in, how it forgets, and what happens to one that cannot be read.

use std::fs;

use crate::support::World;

#[test]
fn a_room_survives_a_move_and_a_new_remote_and_is_shared_by_clones() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    let room = world.status(&shop)["room_ref"].clone();
    world.sh(&world.root, "mv shop moved && git clone -q moved local");
    let check = |name: &str| {
        let dir = world.root.join(name);
        assert_eq!(world.status(&dir)["room_ref"], room, "{name}");
        assert!(world.credits(&dir).contains(&"alice notes.txt".to_owned()), "{name}");
    };
    check("moved");
    check("local");
    world.sh(&world.root, "git -C moved remote add origin git@example.com:Team/shop.git");
    check("moved");
    world.sh(
        &world.root,
        "git clone -q moved far && git -C far remote set-url origin https://example.com/Team/shop",
    );
    check("far");
    world.sh(&world.root, "git init -q stranger");
    assert_ne!(world.status(&world.root.join("stranger"))["room_ref"], room);
}

#[test]
fn hooks_prune_the_room_after_seven_days() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    let kept = || -> u32 {
        let sql = "SELECT (SELECT count(*) FROM records WHERE session = 'alice') + (SELECT count(*) FROM actors WHERE session = 'alice')";
        world.room().query_row(sql, [], |row| row.get(0)).unwrap()
    };
    let all = kept();
    world.age(6 * 24 * 60);
    world.teammate(&shop, "bob").with("AGENTMASH_MENTION", "all").read("notes.txt").notes(&["6 days ago"]);
    assert_eq!(kept(), all);
    world.age(2 * 24 * 60);
    world.teammate(&shop, "carol").with("AGENTMASH_MENTION", "all").read("notes.txt").is_quiet();
    assert_eq!(kept(), 0);
}

#[test]
fn a_deleted_clone_leaves_nothing_but_its_records() {
    let world = World::new();
    let shop = world.shop();
    world.status(&shop);
    let kept = || {
        let sql = "SELECT (SELECT count(*) FROM checkouts) + (SELECT count(*) FROM branches)
                   + (SELECT count(*) FROM branch_files) + (SELECT count(*) FROM meta WHERE key LIKE 'survey %')";
        let rows: u32 = world.room().query_row(sql, [], |row| row.get(0)).unwrap();
        (rows, world.sh(&shop, "ls ~/.agentmash/run"))
    };
    let before = kept();
    world.sh(&shop, "git clone -q . ../clone && cd ../clone && echo x >>notes.txt && git commit -qam X && agentmash status");
    assert_ne!(kept(), before);
    world.sh(&shop, "rm -rf ../clone && agentmash status");
    assert_eq!(kept(), before);
}

/// Spoils the room, checks that nothing writes to it, and gives doctor's advice.
fn advice_for(world: &World, spoil: impl FnOnce()) -> String {
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    world.status(&shop);
    spoil();
    let spoiled = fs::read(world.room_file()).unwrap();
    let said = world.session(&shop, "bob").set_line(30, "bob");
    assert!(said.note.is_empty() && said.message.contains("Upgrade agentmash"), "{said:?}");
    world.expects_fault("written by a newer agentmash");
    for command in ["status", "init"] {
        assert_eq!(world.agentmash(&shop, &[command]).code, Some(1));
    }
    let ran = world.agentmash(&shop, &["doctor", "--json", "--fix"]);
    let report = ran.json();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == "room").unwrap();
    assert!(ran.code == Some(1) && check["status"] == "fail", "{ran:?}");
    assert!(fs::read(world.room_file()).unwrap() == spoiled);
    check["fix"].as_str().unwrap().to_owned()
}

#[test]
fn a_newer_room_is_left_alone() {
    let world = World::new();
    let advice = advice_for(&world, || world.room().pragma_update(None, "user_version", 999).unwrap());
    assert!(advice.contains("Upgrade agentmash"), "{advice}");
}
