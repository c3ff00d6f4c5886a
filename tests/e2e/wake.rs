//! The wake entry, run as its agent would run it.

use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Session, World};

fn entry(world: &World) -> String {
    let settings: Value =
        serde_json::from_slice(&fs::read(world.home.join(".claude/settings.json")).unwrap()).unwrap();
    let hook = &settings["hooks"]["Stop"][0]["hooks"][0];
    assert_eq!(hook["asyncRewake"], true);
    hook["command"].as_str().unwrap().to_owned()
}

fn pause(world: &World, session: &Session<'_>) -> Child {
    let mut command = session.command(&entry(world));
    let mut child =
        command.env("AGENTMASH_WAKE_MIN", "1").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(session.payload("Stop", &json!({})).to_string().as_bytes())
        .unwrap();
    child
}

fn outcome(child: Child) -> (Option<i32>, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_paused_session_is_woken_once_and_only_by_a_new_conflict() {
    let world = World::new();
    let shop = world.shop();
    world.agentmash(&shop, &["wake", "on"]).ok();
    let alice = world.teammate(&world.worktree(&shop, "alices"), "alice");
    let script = world.teammate(&shop, "bob");
    let bob = script.clone().with("CLAUDE_CODE_ENTRYPOINT", "cli");
    bob.prompt("Reword the notes and the cart");
    bob.set_line(5, "bob");
    bob.write("both.txt", "bob");
    alice.write("both.txt", "alice");
    assert_eq!(outcome(pause(&world, &script)), (Some(0), String::new()), "nobody is at a terminal");

    let (waiter, started) = (pause(&world, &bob), Instant::now());
    let sql = "SELECT count(*) FROM told WHERE holder LIKE 'notice wake %'";
    while world.room().query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap() == 0 {
        assert!(started.elapsed() < Duration::from_mins(1), "{}", world.log());
        std::thread::sleep(Duration::from_millis(20));
    }
    alice.set_line(5, "alice");
    let (code, text) = outcome(waiter);
    assert!(code == Some(2) && text.starts_with("[AgentMash: WAKE]"), "{code:?} {text}\n{}", world.log());
    assert!(text.contains("notes.txt: alice@example.com") && !text.contains("both.txt"), "{text}");

    assert_eq!(outcome(pause(&world, &bob)), (Some(0), String::new()));
}

#[test]
fn the_entry_comes_and_goes_beside_the_others() {
    let world = World::new();
    let original = "{\n  // Mine\n  \"model\": \"opus\"\n}\n";
    let path = world.home.join(".claude/settings.json");
    fs::create_dir(world.home.join(".claude")).and_then(|()| fs::write(&path, original)).unwrap();
    world.sh(&world.home, "agentmash wake on; agentmash wake on; agentmash wake off");
    assert_eq!(fs::read_to_string(&path).unwrap(), original);

    world.sh(&world.home, "agentmash tools add claude; agentmash wake on; agentmash tools add claude");
    let text = fs::read_to_string(&path).unwrap();
    let lines_with = |words| text.lines().filter(|line| line.contains(words)).count();
    assert_eq!((lines_with("--wake"), lines_with("hook stop --client claude --global")), (1, 2));
    world.sh(&world.home, "agentmash logout");
    assert_eq!(fs::read_to_string(&path).unwrap(), original);
}
