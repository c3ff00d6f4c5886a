//! The moments that the soak hits by chance, each held still: a write half done, a hook killed, a worker late.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::machines::Fleet;
use crate::support::relay::Mode;
use crate::support::{Team, World, commit_line, set_line};

/// Leaves `notes.txt` in `dir` empty or missing by `start`, and restores it once `look` has had time to see that.
fn while_half_written<T: Send>(world: &World, dir: &Path, start: &str, look: impl FnOnce() -> T + Send) -> T {
    let (file, lock) =
        (dir.join("notes.txt"), world.sh(dir, "git rev-parse --path-format=absolute --git-path index.lock"));
    let text = fs::read(&file).unwrap();
    world.sh(dir, &start.replace("LOCK", &lock));
    std::thread::scope(|scope| {
        let looking = scope.spawn(look);
        std::thread::sleep(std::time::Duration::from_millis(400));
        fs::write(&file, text).unwrap();
        let _ = fs::remove_file(lock);
        looking.join().unwrap()
    })
}

#[test]
fn a_file_in_the_middle_of_a_write_is_no_change() {
    let team = Team::new();
    let (other, bob) = (team.in_worktree("other", ""), team.bob());
    for start in [": >notes.txt", "touch LOCK && rm notes.txt"] {
        while_half_written(&team.world, &other, start, || bob.read("notes.txt")).is_quiet();
        while_half_written(&team.world, &team.shop, start, || bob.read("notes.txt")).is_quiet();
        assert_eq!(team.world.credits(&team.shop), [""; 0]);
    }
    team.world.sh(&other, ": >notes.txt");
    bob.set_line(5, "his").notes(&["Branch other", "will conflict"]);
}

#[test]
fn what_git_is_checking_out_is_nobodys_edit() {
    let team = Team::new();
    team.carol_pushes("main", &commit_line(5, "hers"));
    team.bob();
    team.sh("touch .git/index.lock && git show origin/main:notes.txt >notes.txt");
    assert_eq!(team.world.credits(&team.shop), [""; 0]);
}

#[test]
fn a_warning_that_was_never_printed_is_given_again() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    for (name, hold) in [("noted", "0"), ("held", "1")] {
        let session = team.world.teammate(&team.shop, name).with("AGENTMASH_HOLD", hold);
        let input = json!({"file_path": team.shop.join("notes.txt"), "old_string": "line 5\n", "new_string": "mine\n"});
        let payload = session.payload("PreToolUse", &json!({"tool_name": "Edit", "tool_input": input}));
        let unheard = format!("exec >/dev/full; {}", session.entries("PreToolUse", Some("Edit"))[0]);
        team.world.run(&mut session.command(&unheard), payload.to_string().as_bytes()).ok();

        let said = session.begin("Edit", input.clone()).said;
        assert!(said.note.contains("will conflict") && said.refused == (hold == "1"), "{said:?}");
        session.begin("Edit", input).said.is_quiet();
    }
}

#[test]
fn an_edit_keeps_its_author_when_its_report_is_killed() {
    let team = Team::new();
    let bob = team.bob();
    bob.begin_edit("notes.txt", "line 5\n", "five\n");
    team.sh(&set_line(5, "five"));
    bob.prompt("Go on");
    assert_eq!(team.world.credits(&team.shop), ["bob notes.txt"]);
    team.sh("git commit -qam Five && agentmash status");

    bob.begin_edit("notes.txt", "line 9\n", "nine\n");
    team.sh(&commit_line(9, "nine"));
    let credits = team.world.credits(&team.shop);
    assert_eq!(credits.iter().filter(|credit| *credit == "bob notes.txt").count(), 2, "{credits:?}");
}

#[test]
fn a_commands_write_keeps_its_author_when_a_commit_overtakes_its_report() {
    let team = Team::new();
    let bob = team.bob();
    for (line, command) in [(5, "sed -i 5s/line/his/ notes.txt"), (9, "make")] {
        let call = bob.begin("Bash", json!({"command": command}));
        team.sh(&format!("sed -i {line}s/line/his/ notes.txt; sleep 0.02; git commit -qam 'Line {line}'"));
        team.world.status(&team.shop);
        call.finish(json!({}));
    }
    // What is committed by hand while some unrelated command runs is not that command's.
    let edits = team.world.edits(&team.shop);
    let author_of =
        |subject: &str| &edits.iter().find(|edit| edit["task_hint"] == subject).unwrap()["author_session"];
    assert_eq!([author_of("Line 5"), author_of("Line 9")], [&json!("bob"), &json!(null)]);
    let credits = team.world.credits(&team.shop);
    assert_eq!(credits.iter().filter(|credit| *credit == "bob notes.txt").count(), 1, "{credits:?}");
}

#[test]
fn a_command_is_not_credited_with_the_other_lines_of_such_a_commit() {
    let team = Team::new();
    let bob = team.bob();
    team.sh(&format!("{} && agentmash status", set_line(20, "by hand")));
    let call = bob.begin("Bash", json!({"command": "sed -i 5s/line/his/ notes.txt"}));
    team.sh("sed -i 5s/line/his/ notes.txt; sleep 0.02; git commit -qam Both; agentmash status");
    call.finish(json!({}));
    let edits = team.world.edits(&team.shop);
    assert_eq!(edits.iter().find(|edit| edit["task_hint"] == "Both").unwrap()["author_session"], json!(null));

    // Lines that git brought are nobody's, and do not make a reported command count again.
    team.carol_pushes("topic", &commit_line(30, "hers"));
    bob.bash("git restore --source origin/topic notes.txt");
    bob.bash("sed -i 9s/line/his/ notes.txt");
    team.sh("git commit -qam Again");
    let credits = team.world.credits(&team.shop);
    assert_eq!(credits.iter().filter(|credit| *credit == "bob notes.txt").count(), 2, "{credits:?}");
}

#[test]
fn a_change_that_found_its_author_in_time_is_sent_once() {
    let (fleet, _server) = Fleet::on("server.db");
    let (alice, bob) = fleet.alice_and_bob();
    fleet.relay.set(Mode::Down);
    let session = alice.session();
    alice.sh(&set_line(5, "hers"));
    session.prompt("Go on");
    let input =
        json!({"file_path": alice.shop.join("notes.txt"), "old_string": "line 5", "new_string": "hers"});
    session.hook("PostToolUse", &json!({"tool_name": "Edit", "tool_input": input}));
    assert_eq!(alice.count("kind = 'edit' AND path = 'notes.txt'"), 2);
    fleet.relay.set(Mode::Forward);
    alice.sync();
    bob.sync();
    assert_eq!(
        bob.world
            .credits(&bob.shop)
            .iter()
            .filter(|credit| credit.ends_with("notes.txt"))
            .collect::<Vec<_>>(),
        ["alice notes.txt"]
    );
}

#[test]
fn a_commit_that_is_reported_late_does_not_hide_a_later_edit() {
    let team = Team::new();
    let far = team.far_machine("main");
    let shop = far.root.join("shop");
    let alice = far.teammate(&shop, "alice");
    let edit = alice.begin_edit("notes.txt", "line 5\n", "hers\n");
    far.sh(&shop, &format!("{} && git push -q && {}", commit_line(20, "pushed"), set_line(5, "hers")));
    edit.finish(json!({}));
    far.status(&shop);
    team.sh("git pull -q origin main");
    let bob = team.bob();
    team.world.receive_from(&far);
    bob.set_line(5, "his").notes(&["alice@example.com", "conflict with your edit at line 5"]);
}

#[test]
fn a_commit_that_a_fetch_has_half_brought_is_no_base() {
    let team = Team::new();
    let far = team.far_machine("topic");
    let shop = far.root.join("shop");
    far.sh(&shop, &format!("{} && {}", commit_line(20, "one"), commit_line(30, "two")));
    far.teammate(&shop, "alice").set_line(5, "hers");
    team.sh(&format!(
        "git -C '{}' cat-file commit HEAD | git hash-object -t commit -w --stdin",
        shop.display()
    ));
    let bob = team.bob();
    team.world.receive_from(&far);
    bob.set_line(5, "his").notes(&["alice@example.com", "conflict with your edit at line 5"]);

    team.sh(&format!("git fetch -q '{}' topic", shop.display()));
    let holders = team.world.holders(&team.shop, "notes.txt");
    assert_eq!(holders.iter().find(|holder| holder["same_tree"] == false).unwrap()["forecast"], "conflict");
}

#[test]
fn a_worker_that_takes_over_stores_nothing_again() {
    let team = Team::new();
    let session = team.world.session(&team.shop, "bob");
    for pause in [0, 1] {
        std::thread::sleep(std::time::Duration::from_secs(pause));
        for (trigger, event) in [("SessionStart", "session_start"), ("UserPromptSubmit", "prompt")] {
            let payload = session.payload(trigger, &json!({"prompt": "Go on"})).to_string();
            let late = format!("agentmash hook {event} --client claude --late=1798190747304");
            team.world.run(&mut session.command(&late), payload.as_bytes()).ok();
        }
    }
    let sql = "SELECT count(*) FROM records WHERE kind IN ('session_start', 'prompt')";
    assert_eq!(team.world.room().query_row(sql, [], |row| row.get(0)), Ok(2));
}

#[test]
fn a_hook_that_is_killed_while_it_hands_over_is_no_fault_of_the_worker() {
    let team = Team::new();
    team.sh("agentmash hook prompt --client claude --late=1798190747304 </dev/null");
    assert!(team.world.log().contains("killed while it handed its work over"));
}

#[test]
fn a_merges_result_is_gits_even_if_stored_in_the_same_instant() {
    let team = Team::new();
    team.bob();
    team.sh(&format!(
        "{} && id=$(git hash-object -w notes.txt | sed 's,..,&/,') && touch -r notes.txt .git/objects/$id
         touch .git/index.lock",
        set_line(5, "merged")
    ));
    assert_eq!(team.world.credits(&team.shop), [""; 0]);
}
