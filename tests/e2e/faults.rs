//! A hostile machine: crowds, kills, locks, and homes that cannot be written.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::support::{World, binary};

/// Writes a file as the session of that name, and starts the hook that reports it.
fn start_report(world: &World, shop: &Path, name: &str) -> Child {
    fs::write(shop.join(name), name).unwrap();
    let input = json!({"file_path": name, "content": name});
    let payload = json!({"session_id": name, "tool_name": "Write", "tool_input": input, "tool_use_id": name});
    let mut command = world.command(binary(), shop);
    let mut child =
        command.args(["hook", "post_edit", "--client", "claude"]).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    child
}

#[test]
fn thirty_two_hooks_at_once_lose_no_record_even_before_there_is_a_room() {
    let world = World::new();
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    // On a busy machine, some of the crowd leave their reports to a worker.
    world.may_race_into_fault("gave up after its budget");
    let names: Vec<String> = (10..42).map(|number| format!("s{number}")).collect();
    let hooks: Vec<Child> = names.iter().map(|name| start_report(&world, &shop, name)).collect();
    hooks.into_iter().for_each(|mut hook| assert!(hook.wait().unwrap().success()));
    world.settle();
    let mut credits = world.credits(&shop);
    credits.sort();
    assert_eq!(credits, names.iter().map(|name| format!("{name} {name}")).collect::<Vec<_>>());
}

#[test]
fn a_kill_at_any_moment_leaves_the_room_sound() {
    let world = World::new();
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    let (mut random, mut finished) = (fastrand::Rng::with_seed(2), Vec::new());
    // The first kills fall while the room is being made, and the later ones while it is written.
    for round in 0..60 {
        let name = format!("s{round}");
        let mut hook = start_report(&world, &shop, &name);
        if round % 20 != 19 {
            std::thread::sleep(Duration::from_micros(random.u64(0..40_000)));
            hook.kill().unwrap();
        }
        finished.extend(hook.wait().unwrap().success().then(|| format!("{name} {name}")));
    }
    world.settle();
    let credits = world.credits(&shop);
    assert!(finished.len() >= 3 && finished.iter().all(|credit| credits.contains(credit)), "{credits:?}");
    let verdict: String = world.room().query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(verdict, "ok");
}

#[test]
fn a_locked_room_delays_a_report_and_never_an_agent() {
    let world = World::new();
    let shop = world.shop();
    let locker = world.room();
    locker.execute_batch("BEGIN IMMEDIATE").unwrap();
    world.session(&shop, "bob").begin_edit("notes.txt", "line 5\n", "bob\n").said.is_quiet();
    world.expects_fault("database is locked");
    assert!(start_report(&world, &shop, "alice").wait().unwrap().success());
    drop(locker);
    world.settle();
    assert_eq!(world.credits(&shop), ["alice alice"]);
}

#[test]
fn a_report_that_runs_out_of_time_is_finished_in_the_background() {
    let mut world = World::new();
    // The hook is meant to wait its whole budget out.
    world.env.remove("AGENTMASH_TIMEOUT_MS");
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    fs::create_dir_all(world.home.join(".agentmash/run")).unwrap();
    let rooms = File::create(world.home.join(".agentmash/run/rooms.lock")).unwrap();
    rooms.lock().unwrap();
    assert!(start_report(&world, &shop, "alice").wait().unwrap().success());
    world.expects_fault("gave up after its budget");
    rooms.unlock().unwrap();
    world.settle();
    assert_eq!(world.credits(&shop), ["alice alice"]);
}

#[test]
fn a_home_that_cannot_hold_a_room_is_logged_elsewhere() {
    let mut world = World::new();
    world.expects_fault("Not a directory");
    let shop = world.shop();
    // Permissions do not stop root, but nobody can make a folder inside a file.
    world.set("AGENTMASH_HOME", shop.join("notes.txt"));
    let alice = world.session(&shop, "alice");
    assert!(alice.start("startup").message.contains("set AGENTMASH_HOME"));
    alice.set_line(5, "alice").is_quiet();
    let ran = world.agentmash(&shop, &["doctor"]);
    let parts = ["set AGENTMASH_HOME", "Hooks logged 3 faults"];
    assert!(ran.code == Some(1) && parts.iter().all(|part| ran.stdout.contains(part)), "{ran:?}");
}

/// Runs a write that deserves a refusal, and then doctor, with the home on a file system that `spoil` has had.
/// After `mend`, the same write is refused.
fn check_on_spoiled_disk(spoil: &str, mend: &str, fault: &str) {
    let world = World::new();
    world.expects_fault(fault);
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    let input = json!({"file_path": "notes.txt", "content": "bob\n"});
    let payload = json!({"session_id": "bob", "tool_name": "Write", "tool_input": input});
    let script = format!(
        r#"hook() {{ printf %s "$PAYLOAD" | agentmash hook "$1" --client claude; }}
        agentmash status >/dev/null; cp -a ~ ../copy; mount -t tmpfs -o size=4m tmpfs ~; cp -a ../copy/. ~
        {spoil}
        said=$(hook pre_edit 2>&1)
        case $said in *deny*) exit 8;; *systemMessage*AGENTMASH_HOME*) ;; *) exit 7;; esac
        agentmash check notes.txt | grep -q alice
        agentmash doctor && exit 9
        {mend}
        hook pre_edit; flock ~/.agentmash/run/workers.lock true"#
    );
    let mut command = world.command("unshare", &shop);
    command.args(["-rm", "sh", "-ec", &script]).env("PAYLOAD", payload.to_string());
    let shown = world.run(&mut command, b"").ok().stdout;
    assert!(
        ["AGENTMASH_HOME", "Hooks logged 1 fault", "\"deny\""].iter().all(|part| shown.contains(part)),
        "{shown}"
    );
}

#[test]
#[ignore = "needs a mount namespace; tests/run checks for one"]
fn mounted_read_only_home_is_told_and_refuses_nothing() {
    check_on_spoiled_disk("mount -o remount,bind,ro ~", "mount -o remount,bind,rw ~", "readonly database");
}

#[test]
#[ignore = "needs a mount namespace; tests/run checks for one"]
fn mounted_full_disk_is_told_and_refuses_nothing() {
    check_on_spoiled_disk("cat /dev/zero >~/filler 2>/dev/null || true", "rm ~/filler", "disk is full");
}
