//! Proof that a world fails its test when a hook was quiet for the wrong reason.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use crate::support::World;

/// What a test with this body fails with once its world is dropped, or "" if it passes.
fn failure(body: impl FnOnce(&mut World)) -> String {
    let outcome = catch_unwind(AssertUnwindSafe(|| body(&mut World::new())));
    outcome.err().map(|panic| *panic.downcast::<String>().unwrap()).unwrap_or_default()
}

#[track_caller]
fn fails(part: &str, body: impl FnOnce(&mut World)) {
    let failure = failure(body);
    assert!(failure.contains(part), "{part:?} in {failure:?}");
}

const EMPTY: &str = "the input is empty";

/// A hook that gets no input, and so logs [`EMPTY`] and answers nothing.
fn fault_quietly(world: &World) {
    let ran = world.agentmash(&world.root, &["hook", "pre_edit", "--client", "claude"]).ok();
    assert_eq!(ran.stdout + &ran.stderr, "");
}

#[test]
fn a_fault_behind_a_quiet_answer_fails_in_whichever_log_it_is() {
    let undeclared = "a fault that the test did not declare";
    fails(undeclared, |world| fault_quietly(world));
    fails(undeclared, |world| {
        fault_quietly(world);
        world.sh(&world.home, "mv .agentmash/log/hooks.jsonl .agentmash/log/hooks.jsonl.1");
    });
    // The second can hold no folder, so its faults go to the spare log.
    for home in ["another/home", "home/.gitconfig"] {
        fails(undeclared, |world| {
            world.set("AGENTMASH_HOME", world.root.join(home));
            fault_quietly(world);
            assert_eq!(world.log(), "");
        });
    }
}

#[test]
fn a_declaration_covers_its_own_fault_and_only_a_race_may_stay_away() {
    let declaring = |declare: fn(&World, &str), fragment: &str, does_fault: bool| {
        failure(|world| {
            declare(world, fragment);
            does_fault.then(|| fault_quietly(world));
        })
    };
    assert_eq!(declaring(World::expects_fault, EMPTY, true), "");
    assert_eq!(
        declaring(World::expects_fault, EMPTY, false),
        format!("a declared fault never came: {EMPTY}")
    );
    assert_eq!(declaring(World::may_race_into_fault, EMPTY, true), "");
    assert_eq!(declaring(World::may_race_into_fault, EMPTY, false), "");
    assert!(declaring(World::may_race_into_fault, "another fault", true).contains(EMPTY));
    assert!(declaring(World::may_race_into_fault, "", true).contains("nobody meant"));
}

#[test]
fn a_test_that_has_failed_keeps_its_own_reason() {
    fails("its own reason", |world| {
        fault_quietly(world);
        assert_eq!("its own reason", "");
    });
}

/// Puts a script on `PATH`, in the place of the binary that hooks would run.
fn replace_binary(world: &World, script: &str) -> PathBuf {
    let path = world.bin.join("agentmash");
    // A shell writes it, because a file that this process has open for writing may not be run yet.
    world.sh(
        &world.bin,
        &format!(
            "rm -f agentmash ~/.agentmash/bin/agentmash; printf '#!/bin/sh\\n%s\\n' '{script}' >agentmash"
        ),
    );
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

#[test]
fn a_signal_a_status_or_stray_output_fails_though_the_installed_line_hides_it() {
    for (crash, told) in [("kill -9 $$", "status 137"), ("exit 101", "status 101"), ("echo boom >&2", "boom")]
    {
        fails(told, |world| {
            let shop = world.shop();
            replace_binary(world, crash);
            world.session(&shop, "bob").read("notes.txt").is_quiet();
        });
        fails(told, |world| {
            let mut hook = world.command(replace_binary(world, crash), &world.root);
            world.run(hook.args(["hook", "stop"]), b"");
        });
    }
}

#[test]
fn a_workers_last_words_fail() {
    fails("overflowed its stack", |world| {
        world.sh(&world.shop(), "echo overflowed its stack >>~/.agentmash/run/workers.lock");
    });
}
