//! Many agents in one room: nobody waits for another's slow work, and background work does not pile up.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::support::{World, commit_line, eventually};

/// Has `script` run before each git that agentmash starts.
fn before_git(world: &World, script: &str) {
    let (real, shim) = (world.sh(&world.root, "command -v git"), world.bin.join("git"));
    let text =
        format!("#!/bin/sh\nif [ \"$GIT_OPTIONAL_LOCKS\" = 0 ]; then {script}; fi\nexec '{real}' \"$@\"\n");
    fs::write(&shim, text).unwrap();
    fs::set_permissions(shim, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Calls `look` again and again while `work` runs.
fn meanwhile(mut look: impl FnMut() + Send, work: impl FnOnce()) {
    struct Ends<'a>(&'a AtomicBool);
    impl Drop for Ends<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                look();
                std::thread::sleep(Duration::from_millis(2));
            }
        });
        let _ends = Ends(&is_over);
        work();
    });
}

fn rows(world: &World, sql: &str) -> Vec<String> {
    let room = world.room();
    let mut query = room.prepare(sql).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn the_room_can_be_written_whenever_git_runs() {
    let world = World::new();
    let shop = world.shop();
    // Only git can tell whether a filtered file has changed.
    world.sh(&shop, "echo 'notes.txt ident' >.gitattributes && git add . && git commit -qm Filter");
    let (alice, asked) = (world.teammate(&shop, "alice"), world.root.join("asked"));
    before_git(
        &world,
        &format!("echo \"$*\" >'{0}'; while [ -e '{0}' ]; do sleep 0.01; done", asked.display()),
    );
    let (mut calls, mut under_the_lock) = (0, Vec::new());
    let answer = || {
        let Some(call) = fs::read_to_string(&asked).ok().filter(|call| !call.is_empty()) else { return };
        let room = world.room();
        room.busy_timeout(Duration::from_millis(500)).unwrap();
        under_the_lock.extend(room.execute_batch("BEGIN IMMEDIATE; COMMIT").is_err().then_some(call));
        calls += 1;
        fs::remove_file(&asked).unwrap();
    };
    meanwhile(answer, || {
        alice.set_line(5, "hers");
        alice.bash("git restore notes.txt");
        world.agentmash(&shop, &["rescue", "--json"]).ok();
        alice.set_line(6, "again");
        alice.bash(&commit_line(7, "committed"));
    });
    assert!(calls > 0 && under_the_lock.is_empty(), "{calls} calls: {under_the_lock:#?}");
}

#[test]
fn a_command_has_git_look_at_its_own_checkout_only_and_a_prompt_finds_the_rest() {
    let world = World::new();
    let shop = world.shop();
    let other = world.worktree(&shop, "other");
    let (alice, log) = (world.teammate(&shop, "alice"), world.root.join("calls"));
    // Branches that had only just moved at the start are looked at once more.
    alice.bash("sh /dev/null");
    world.sh(&other, "sed -i.log s/findUser/getUser/ src/user.ts");
    before_git(&world, &format!("echo \"$(pwd -P) $*\" >>'{}'", log.display()));
    alice.bash("sh /dev/null");
    let calls = fs::read_to_string(&log).unwrap();
    assert!(calls.lines().all(|call| call.starts_with(&format!("{} ", shop.display()))), "{calls}");
    assert_eq!(calls.matches(" status ").count(), 1, "{calls}");
    alice.prompt("Show the user in the cart");
    alice.write("src/cart.ts", "import { findUser } from './user';\nfindUser('a');\n").notes(&["findUser"]);
}

/// The workers of this world that are alive.
fn workers(world: &World) -> usize {
    let words = |entry: fs::DirEntry| fs::read_to_string(entry.path().join("cmdline")).ok();
    let all = fs::read_dir("/proc").unwrap().flatten().filter_map(words);
    all.filter(|words| words.contains(&format!("--worker\0{}/", world.root.display()))).count()
}

#[test]
fn one_worker_waits_for_all_checkouts_and_serves_each_under_its_own_name() {
    let world = World::new();
    let shop = world.shop();
    let names = ["ann", "ben", "cat", "dan"];
    let tops: Vec<PathBuf> = names.iter().map(|name| world.worktree(&shop, name)).collect();
    tops.iter().zip(names).for_each(|(top, name)| drop(world.teammate(top, name)));
    let running = world.hold_workers();
    let unsettled = |top: &Path, name: &str, script: &str| {
        let mut command = world.command("sh", top);
        assert!(command.args(["-ec", script]).env("AGENTMASH_DEV", name).status().unwrap().success());
    };
    for (top, name) in tops.iter().zip(names) {
        unsettled(top, name, &format!("{} && {}", commit_line(5, name), commit_line(6, name)));
        unsettled(top, name, &format!("echo {name} >{name}.txt && git add . && git commit -qm Add"));
    }
    let jobs = || fs::read_dir(world.home.join(".agentmash/run/jobs")).map_or(0, Iterator::count);
    eventually("all but one worker leave their jobs and go", || {
        (jobs() == 12 && workers(&world) == 1).then_some(())
    });
    drop(running);
    world.settle();
    let sql = "SELECT (body ->> '$.developer') || ' ' || branch || ' ' || count(*) FROM records
               WHERE kind = 'edit' AND session GLOB 'commit-*' GROUP BY body ->> '$.developer', branch";
    assert_eq!(rows(&world, sql), names.map(|name| format!("{name} {name} 3")));
    assert_eq!(jobs(), 0);
}

#[test]
fn a_job_is_not_served_under_another_agents_settings() {
    let world = World::new();
    let shop = world.shop();
    let private = world.worktree(&shop, "private");
    [(&shop, "alice"), (&private, "bob")].iter().for_each(|(top, name)| drop(world.teammate(top, name)));
    let running = world.hold_workers();
    for (top, shares) in [(&shop, "1"), (&private, "0")] {
        let script = format!("echo a >>src/cart.ts && git commit -q --allow-empty -m Shares{shares}");
        let mut command = world.command("sh", top);
        assert!(command.args(["-ec", &script]).env("AGENTMASH_WORKTREE", shares).status().unwrap().success());
    }
    drop(running);
    world.settle();
    let sql = "SELECT branch || ' ' || origin FROM records WHERE path = 'src/cart.ts' ORDER BY branch";
    assert_eq!(rows(&world, sql), ["main 0", "private 1"]);
}

#[test]
fn a_codemod_is_folded_into_the_room_as_it_is_recorded() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    let (log, mut longest) = (world.room_file().with_extension("db-wal"), 0);
    meanwhile(
        || longest = longest.max(fs::metadata(&log).map_or(0, |found| found.len())),
        || drop(alice.bash("sh -c 'for n in $(seq 600); do echo $n >$n.txt; done'")),
    );
    assert_eq!(rows(&world, "SELECT path FROM snapshots WHERE dirty").len(), 600);
    assert!(longest < 16 << 20, "{longest}");
}

#[test]
fn the_lines_of_a_huge_committed_file_are_not_counted() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "seq 700000 >huge.txt && seq 3 >small.txt && git add . && git commit -qm Generate");
    let summaries =
        rows(&world, "SELECT body ->> '$.change_summary' FROM records WHERE kind = 'edit' ORDER BY path");
    assert!(summaries[0].contains("binary file") && summaries[1].contains("+3"), "{summaries:?}");
}
