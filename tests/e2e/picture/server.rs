//! The picture that a server draws from its log, with the verdicts that members' machines send.

use analysis::collision::reported::Log;
use analysis::record::Record;

use crate::support::commit_line;
use crate::support::machines::{Fleet, Machine, eventually};

/// Waits until the records that a machine has from and for the server make this picture.
#[track_caller]
fn shows(machines: [&Machine; 2], expected: &[&str]) {
    let mut last = Vec::new();
    let is_drawn = |last: &mut Vec<String>| {
        machines.iter().for_each(|machine| machine.sync());
        let room = machines[1].world.room();
        let mut rows =
            room.prepare("SELECT body FROM records WHERE server_seq IS NOT NULL OR origin = 2").unwrap();
        let bodies = rows.query_map([], |row| row.get::<_, String>(0)).unwrap();
        let records: Vec<Record> = bodies.map(|body| serde_json::from_str(&body.unwrap()).unwrap()).collect();
        let picture = Log::of(&records, 0, 0).picture();
        let of_pair = |pair: &analysis::picture::Pair| {
            let mut names = pair.sides.map(|at| picture.sides[at].name.as_str());
            names.sort();
            pair.files
                .iter()
                .map(|file| format!("{} {} {:?}", names.join(" "), file.path, file.verdict))
                .collect::<Vec<_>>()
        };
        *last = picture.pairs.iter().flat_map(of_pair).collect();
        last.sort();
        last == expected
    };
    assert!((0..4).any(|_| is_drawn(&mut last)), "{last:?}");
}

/// Bob leaves trunk a commit later than Alice, and she has fetched it.
fn apart(fleet: &Fleet, on_trunk: &str) -> (Machine, Machine) {
    let (alice, bob) = fleet.alice_and_bob();
    alice.sh("git switch -qc soft");
    bob.sh(&format!("git pull -q && {on_trunk} && git add -A && git commit -qm Trunk && git push -q && git switch -qc audit"));
    alice.sh("git fetch -q");
    (alice, bob)
}

#[test]
fn a_conflict_across_fork_points_is_known_and_leaves_when_it_is_undone() {
    let (fleet, server) = Fleet::on("server.db");
    let (alice, bob) = apart(&fleet, "sed -i '1i on top' notes.txt");
    let (hers, his) = (alice.session(), bob.session());
    hers.set_line(5, "hers");
    his.set_line(5, "his");
    // The sync processes send it by themselves.
    let has_verdict = "body -> '$.verdicts' IS NOT NULL AND server_seq > 0";
    eventually("a verdict", || alice.count(has_verdict) + bob.count(has_verdict) > 0);
    shows([&alice, &bob], &["audit soft notes.txt Conflict"]);

    his.edit("notes.txt", "his\n", "line 5\n");
    his.set_line(20, "his");
    shows([&alice, &bob], &[]);
    let before = bob.count("1");
    shows([&alice, &bob], &[]);
    assert_eq!(bob.count("1"), before, "a verdict that stands is not sent again");
    drop(server);
}

#[test]
fn a_conflict_with_trunk_is_known_until_the_branch_has_settled_it() {
    let (fleet, _server) = Fleet::on("server.db");
    let (alice, bob) = apart(&fleet, "sed -i 's/^line 5$/trunk/' notes.txt");
    alice.sh(&commit_line(5, "hers"));
    shows([&alice, &bob], &["main soft notes.txt Conflict"]);
    alice.sh("git merge -q -X ours --no-edit origin/main");
    shows([&alice, &bob], &[]);
}

#[test]
fn a_union_file_merges_and_a_renamed_branch_keeps_its_conflict() {
    let (fleet, _server) = Fleet::on("server.db");
    let (alice, bob) = apart(&fleet, "echo 'src/cart.ts merge=union' >.gitattributes");
    alice.sh("git merge -q origin/main");
    for (machine, name) in [(&alice, "hers"), (&bob, "his")] {
        machine.sh(&format!("echo // {name} >>src/cart.ts && {}", commit_line(5, name)));
    }
    shows([&alice, &bob], &["audit soft notes.txt Conflict"]);
    alice.sh("git branch -m soft-deletes");
    shows([&alice, &bob], &["audit soft-deletes notes.txt Conflict"]);
    alice.sh("git switch -q main && git branch -m soft-deletes later");
    shows([&alice, &bob], &["audit later notes.txt Conflict"]);
    alice.sh("git branch -qD later");
    shows([&alice, &bob], &[]);
}
