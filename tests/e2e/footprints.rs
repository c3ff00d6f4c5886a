//! Teammates on another machine, of whose work only the records arrive.

use crate::support::{Said, Session, Team, World, commit_line};

fn alice(far: &World) -> Session<'_> {
    far.teammate(&far.root.join("shop"), "alice")
}

/// What a new session would be told if it edited this line, once the records have arrived.
fn told(team: &Team, far: &World, line: u32) -> Said {
    let session = team.world.teammate(&team.shop, &format!("bob{line}"));
    team.world.receive_from(far);
    session.begin_edit("notes.txt", &format!("line {line}\n"), "mine\n").said
}

#[test]
fn a_footprint_forecasts_without_any_code_and_is_emptied_when_undone() {
    let team = Team::new();
    let far = team.far_machine("soft");
    let alice = alice(&far);
    alice.set_line(5, "a secret plan");
    told(&team, &far, 5).notes(&["alice@example.com's agent", "soft", "conflict with your edit at line 5"]);
    told(&team, &far, 30).notes(&["Forecast: clean"]);
    let sent: String =
        team.world.room().query_row("SELECT group_concat(body) FROM records", [], |row| row.get(0)).unwrap();
    assert!(!sent.contains("secret"), "{sent}");
    alice.bash("git restore notes.txt");
    told(&team, &far, 6).is_quiet();
}

#[test]
fn a_footprint_and_its_fetched_branch_are_one_holder_until_the_squash() {
    let team = Team::new();
    let far = team.far_machine("soft");
    let alice = alice(&far);
    alice.set_line(5, "hers");
    alice.bash("git commit -qam Soft && git push -q origin soft");
    team.sh("git fetch -q");
    told(&team, &far, 5).notes(&["conflict"]).lacks(&["Also here"]);
    assert_eq!(team.holders("notes.txt"), ["clean room origin/soft"]);
    let squash = "git fetch -q && git merge -q --squash origin/soft && git commit -qm Squash";
    team.carol_pushes("main", &format!("{squash} && {}", commit_line(5, "again")));
    team.sh("git pull -q origin main");
    told(&team, &far, 6).is_quiet();
}

#[test]
fn two_people_on_one_branch_are_compared_from_its_pushed_tip() {
    let team = Team::new();
    team.sh(&format!("{} && git push -q origin ours", commit_line(5, "shared")));
    let far = team.far_machine("ours origin/ours");
    let alice = alice(&far);
    alice.bash(&commit_line(20, "hers"));
    told(&team, &far, 6).notes(&["line 20 ", "Forecast: clean"]);
    told(&team, &far, 20).notes(&["conflict with your edit at line 20"]);
    alice.bash("git push -q origin ours");
    team.sh("git fetch -q");
    told(&team, &far, 21).notes(&["conflict"]).lacks(&["Also here"]);
}

#[test]
fn a_footprint_follows_their_move_and_ours() {
    let team = Team::new();
    let far = team.far_machine("soft");
    let alice = alice(&far);
    alice.edit("src/user.ts", "true", "false");
    alice.bash(&format!("{} && git mv notes.txt hers.txt && git commit -qm Move", commit_line(5, "hers")));
    told(&team, &far, 30).notes(&["moved notes.txt to hers.txt", "Forecast: clean"]);
    told(&team, &far, 5).notes(&["moved notes.txt to hers.txt", "conflict with your edit at line 5"]);
    team.sh("git mv src/user.ts src/people.ts && git commit -qm Move");
    team.bob()
        .edit("src/people.ts", "true", "null")
        .notes(&["src/user.ts", "conflict with your edit at line 2"]);
}

#[test]
fn a_footprint_from_before_trunk_moved_the_file_still_counts() {
    let team = Team::new();
    let far = team.far_machine("soft");
    alice(&far).set_line(5, "hers");
    team.carol_pushes("main", "git mv notes.txt moved.txt && git commit -qm Move");
    team.sh("git merge -q origin/main && agentmash status");
    team.world.receive_from(&far);
    let bob = team.bob();
    bob.edit("moved.txt", "line 30\n", "mine\n").notes(&["line 5 of notes.txt", "Forecast: clean"]);
    bob.edit("moved.txt", "line 5\n", "mine\n").notes(&["conflict with your edit at line 5"]);
}

/// The paths that a machine's records name, after the first `skipped` records.
fn paths_after(world: &World, skipped: i64) -> Vec<String> {
    let room = world.room();
    let mut query = room.prepare("SELECT path FROM records WHERE seq > ? AND path IS NOT NULL").unwrap();
    query.query_map([skipped], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn last_seq(world: &World) -> i64 {
    world.room().query_row("SELECT max(seq) FROM records", [], |row| row.get(0)).unwrap()
}

#[test]
fn a_commit_reports_its_own_files_and_the_rest_of_its_branch_still_counts() {
    let team = Team::new();
    let far = team.far_machine("soft");
    let alice = alice(&far);
    alice.set_line(5, "hers");
    alice.bash("sh -c 'for n in $(seq 60); do echo $n >$n.txt; done' && git add . && git commit -qm Many");
    alice.set_line(10, "not committed");
    for commit in ["-m One", "-m Two", "--amend -m Three"] {
        alice.edit("src/cart.ts", "];", "1];");
        let before = last_seq(&far);
        alice.bash(&format!("git commit -q {commit} src/cart.ts"));
        assert_eq!(paths_after(&far, before), ["src/cart.ts"], "{commit}");
    }
    let check = |lines: [u32; 3]| {
        told(&team, &far, lines[0]).notes(&["conflict with your edit"]);
        told(&team, &far, lines[1]).notes(&["conflict with your edit"]);
        told(&team, &far, lines[2]).notes(&["Forecast: clean"]);
    };
    check([5, 10, 30]);
    // Whoever builds on the pushed branch has the committed line, and lacks only the other.
    alice.bash("git push -q origin soft");
    team.sh("git fetch -q && git merge -q origin/soft");
    check([9, 11, 6]);
}

#[test]
fn a_footprint_is_replaced_when_its_newest_base_is_rewritten_or_pushed_past() {
    let team = Team::new();
    let far = team.far_machine("soft");
    let alice = alice(&far);
    let check = |script: &str| {
        alice.bash(script);
        let sql = "SELECT body ->> '$.footprint.bases[0].commit' FROM records WHERE path = 'notes.txt' ORDER BY seq DESC";
        let base: String = far.room().query_row(sql, [], |row| row.get(0)).unwrap();
        assert_eq!(base, far.sh(&alice.dir, "git rev-parse HEAD"), "{script}");
    };
    check(&commit_line(5, "hers"));
    check("git commit -q --amend -m Reworded");
    check("git commit -q --allow-empty -m Later && git push -q origin soft");
    check("git merge -q --no-ff -m Merge $(git commit-tree -p main -m Side main^{tree})");
}
