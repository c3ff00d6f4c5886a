//! The short soak, and proof that each of its checks can fail. `cargo bench -- soak` is the long one.

mod interruptions;
mod run;
mod shared;

use std::time::Duration;

use serde_json::json;

use crate::support::World;
use run::conflicts::warnings_in;
use run::ledger::{Advice, Report};
use run::outcome::{Outcome, leftovers};
use run::{Length, Plan, asked};

#[test]
fn a_team_works_on_while_processes_are_killed() {
    let outcome = Plan { seed: asked("SEED", 1), length: Length::Steps(asked("STEPS", 5)) }.run();
    each_check_can_fail(&outcome);
}

/// Spoils a good run's evidence in one way after another.
fn each_check_can_fail(good: &Outcome) {
    let check = |expected: &str, spoil: &dyn Fn(&mut Outcome)| {
        let mut outcome = good.clone();
        spoil(&mut outcome);
        let failures = outcome.failures();
        assert!(failures.iter().any(|failure| failure.starts_with(expected)), "{expected} in {failures:#?}");
    };
    check("lost: bob's room lacks", &|run| run.logs.homes[1].clear());
    check("lost: the server lacks", &|run| drop(run.logs.server.pop()));
    check("doubled: 1 ids", &|run| run.logs.server.push(run.logs.server[0].clone()));
    for (expected, kind, is_commit) in
        [("Edit", "edit", false), ("the commit", "edit", true), ("the prompt", "prompt", false)]
    {
        let is_such =
            |body: &serde_json::Value| body["event_type"] == kind && body["commit"].is_string() == is_commit;
        check(&format!("lost: no record of {expected}"), &|run| {
            run.logs.server.retain(|entry| !is_such(&entry.body))
        });
        check(if expected == "Edit" { "doubled: no edit" } else { "doubled: 2 records" }, &|run| {
            let again: Vec<_> =
                run.logs.server.iter().filter(|entry| is_such(&entry.body)).cloned().collect();
            run.logs.server.extend(again.into_iter().map(|mut entry| {
                entry.body["report_id"] = json!(format!("{} again", entry.text("report_id")));
                entry
            }));
        });
    }
    check("doubled: nobody made the commit", &|run| drop(run.ledger.commits.pop()));
    check("lost: no record of Edit", &|run| {
        let edit = run.ledger.edits.iter().find(|edit| edit.report == Report::AtOnce).unwrap();
        run.ledger.edits.push(edit.clone());
    });
    check("hook:", &|run| run.faults.push("gave up after its budget".to_owned()));
    check("overrun:", &|run| (run.is_timed, run.ledger.hooks[0].took) = (true, Duration::from_secs(3)));
    check("disk: a home", &|run| run.ledger.peak_disk += 100 << 20);
    check("disk: a room", &|run| run.expired_room += 1 << 20);
    check("unwarned: nobody", &|run| {
        run.ledger.advice.clear();
        let edits = run.pairs.iter_mut().flat_map(|pair| pair.edits.as_flattened_mut());
        edits.for_each(|edit| edit.has_killed_hook = true);
    });
    check("unwarned: Edit", &|run| run.ledger.advice.iter_mut().for_each(|advice| advice.at = i64::MAX));
    check("false alarm:", &|run| {
        let advice = run.ledger.advice.iter_mut();
        advice.for_each(|advice| advice.text = advice.text.replace(" changed ", " will conflict "));
    });
    check("wrong:", &|run| run.forecasts.iter_mut().for_each(|(_, verdict)| *verdict = "clean".to_owned()));
    check("removal:", &|run| run.logs.server[0].body["file_path"] = "after-removal.txt".into());
    check("empty:", &|run| run.pairs.clear());
    check("empty:", &|run| run.ledger.counts.restarts = 0);
}

#[test]
fn a_stray_process_and_a_git_lock_are_noticed() {
    let world = World::new();
    world.sh(&world.root, "git init -q shop");
    assert_eq!(leftovers(&world.root, 0), [""; 0]);
    world.sh(&world.root, "touch shop/.git/index.lock");
    let mut stray = world.command("sleep", &world.root).arg("60").spawn().unwrap();
    let left = leftovers(&world.root, 1);
    stray.kill().and_then(|()| stray.wait()).unwrap();
    assert!(
        matches!(&left[..], [process, lock] if process.starts_with("process") && lock.ends_with("index.lock")),
        "{left:?}"
    );
}

#[test]
fn only_a_named_conflict_is_a_warning() {
    let named = |text: &str| {
        let advice = Advice { at: 0, branch: "topic-0-1".to_owned(), text: text.to_owned() };
        warnings_in(&advice).into_iter().filter_map(|warning| warning.other).collect::<Vec<_>>()
    };
    let first = "[AgentMash: PARALLEL EDIT] Branch topic-1-1: bob changed line 3 of src/module1.ts just now.";
    let conflict = "[AgentMash: PARALLEL EDIT] Branches topic-1-1, topic-4-1 will conflict with your edit in src/module1.ts.";
    let others = "Also here: origin/topic-2-1 (line 3, conflict); topic-3-1 (line 9); 2 more.";
    assert_eq!(named(&format!("{conflict} {others}")), ["topic-1-1", "topic-4-1", "topic-2-1"]);
    assert_eq!(named(&format!("{first} Forecast: clean.")), [""; 0]);
    assert_eq!(named(&format!("{first} Forecast: unknown.")), [""; 0]);
}
