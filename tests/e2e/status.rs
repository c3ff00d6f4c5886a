//! What `agentmash status` and `agentmash demo` show.

use crate::support::World;

#[test]
fn status_shows_who_does_what_as_text_and_as_json() {
    let world = World::new();
    let shop = world.shop();
    assert!(world.agentmash(&shop, &["status"]).ok().stdout.contains("Nobody has reported"));
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.prompt("add \u{1b}[31msoft deletes");
    alice.set_line(5, "alice");
    bob.set_line(30, "bob");
    bob.end("other");
    world.sh(&shop, "echo x >>src/cart.ts && git commit -qm 'Fix the cart' src");
    let text = world.agentmash(&shop, &["status"]).ok().stdout;
    let parts = [
        "alice@example.com  working",
        "soft deletes",
        "bob@example.com  ended",
        "dev@example.com  committed",
        "Fix the cart",
        "notes.txt  2 teammates (alice@example.com, bob@example.com): in one working tree",
    ];
    assert!(parts.iter().all(|part| text.contains(part)) && !text.contains('\u{1b}'), "{text}");
    assert_eq!(world.status(&shop)["hot_files"][0]["file_path"], "notes.txt");
}

#[test]
#[ignore = "needs `script`; tests/run installs it"]
fn on_a_terminal_status_has_colour_unless_asked_not_to() {
    let world = World::new();
    let shop = world.shop();
    let has_colour = |no_color: &str| {
        let script = format!("TERM=xterm NO_COLOR={no_color} script -qec 'agentmash status' /dev/null");
        world.sh(&shop, &script).contains('\u{1b}')
    };
    assert_eq!([has_colour(""), has_colour("1")], [true, false]);
}

#[test]
fn the_demo_shows_real_advisories_whatever_the_environment_and_leaves_nothing() {
    let mut world = World::new();
    world.set("AGENTMASH_DISABLE", "1");
    world.set("AGENTMASH_HOME", world.home.clone());
    let before = world.sh(&world.root, "find . | sort");
    let ran = world.agentmash(&world.root, &["demo"]).ok();
    let words: Vec<&str> = ran.stdout.split_whitespace().filter(|word| *word != "│").collect();
    let text = words.join(" ");
    for part in [
        "ACTIVE COLLISION",
        "Forecast: clean",
        "will conflict",
        "dana@example.com committed a change",
        "was refused once",
        "roles carol@example.com",
    ] {
        assert!(text.contains(part), "{part} in {}", ran.stdout);
    }
    assert!(!text.contains('\u{1b}') && !text.contains("fault"), "{}", ran.stdout);
    assert_eq!(world.sh(&world.root, "find . | sort"), before);
}

#[test]
fn a_repository_with_no_commit_has_no_unmerged_branch() {
    let world = World::new();
    world.sh(&world.root, "git init -q empty && echo x >empty/a.txt");
    assert_eq!(world.status(&world.root.join("empty"))["unmerged"], serde_json::json!([]));
}
