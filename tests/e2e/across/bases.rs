//! Teammates who left trunk at a commit that this clone lacks.

use super::{Office, at_line, does};
use crate::support::{Team, commit_line, set_line};

/// Moves every line down by two.
const INSERT: &str =
    "(echo new; echo newer; cat notes.txt) >new && mv new notes.txt && git commit -qam Insert";

#[test]
fn what_trunk_did_in_between_is_carried_along() {
    let office = Office::open();
    let (alice, bob) = (&office.alice, office.member("bob"));
    office.forge("git commit -q --allow-empty -m Elsewhere && git push -q");
    does(alice, &format!("git pull -q && git switch -qc topic && {}", commit_line(10, "a secret plan")));
    assert_eq!(at_line(&bob, 10), ["topic conflict"]);
    assert_eq!(at_line(&bob, 12), ["topic clean"]);

    office.forge(&format!("{} && {INSERT} && git push -q", commit_line(20, "a secret of trunk")));
    does(alice, &format!("git pull -q --rebase origin main && {}", set_line(32, "not committed")));
    let check = |trunk: &str| {
        for (line, forecast) in [(10, "conflict"), (12, "clean"), (30, "conflict"), (32, "clean")] {
            let mut holders = at_line(&bob, line);
            holders.retain(|holder| holder != trunk);
            assert_eq!(holders, [format!("topic {forecast}")], "line {line}");
        }
        assert_eq!(at_line(&bob, 20), ["origin/main conflict", "topic clean"]);
    };
    check("");
    // Each now has a commit that the other lacks.
    bob.sh(&commit_line(25, "his"));
    check("");
    bob.session()
        .begin_edit("notes.txt", "line 20\n", "mine\n")
        .said
        .notes(&["origin/main (trunk) will conflict"]);
    let blob = bob.sh("git rev-parse origin/main:notes.txt");
    assert_eq!(
        bob.count(&format!("origin = 2 AND (body LIKE '%secret of%' OR body LIKE '%{}%')", &blob[..12])),
        0
    );
    bob.sh("git fetch -q");
    check("origin/main clean");
}

#[test]
fn shallow_clones_share_the_salt_and_nothing_else() {
    let office = Office::open();
    let (alice, bob) = (&office.alice, office.member("bob"));
    does(alice, &format!("git switch -qc topic && {}", commit_line(10, "hers")));
    office.forge("git commit -q --allow-empty -m Elsewhere && git push -q");
    let early = office.shallow_member("early");
    does(&early, &format!("git switch -qc cloud && {}", commit_line(20, "theirs")));
    assert_eq!(at_line(&early, 10), ["topic conflict"]);
    assert_eq!(at_line(&bob, 20), ["cloud conflict", "topic clean"]);

    // A clone that begins after trunk's next change has no version in common with either, until one of them fetches.
    office.forge(&format!("{INSERT} && git push -q"));
    let late = office.shallow_member("late");
    assert_eq!(at_line(&late, 12), ["cloud unknown", "topic unknown"]);
    does(alice, "git fetch -q");
    assert_eq!(at_line(&late, 12), ["cloud unknown", "topic conflict"]);
    assert_eq!(at_line(&late, 10), ["cloud unknown", "topic clean"]);
}

#[test]
fn a_file_is_followed_through_an_unfetched_move_and_whatever_its_line_ends() {
    let office = Office::open();
    office.forge(
        "echo '*.txt text eol=crlf' >.gitattributes && git add . && git commit -qm Ends && git push -q",
    );
    let (alice, bob) = (office.member("alice2"), office.member("bob"));
    office.forge(&format!("git mv notes.txt moved.txt && git commit -qm Move && {}", "git push -q"));
    does(
        &alice,
        "git pull -q && git switch -qc topic && sed -i.old '10s/line/hers/' moved.txt && rm *.old && git commit -qam Hers",
    );
    assert_eq!(at_line(&bob, 10), ["topic conflict"]);
    assert_eq!(at_line(&bob, 20), ["topic clean"]);
}

#[test]
fn two_sides_elsewhere_are_compared_from_bases_that_we_lack() {
    let office = Office::open();
    let (alice, bob, carol) = (&office.alice, office.member("bob"), office.member("carol"));
    let forecasts = || {
        let pairs = bob.run(&["conflicts", "--json"]).ok().json()["pairs"].take();
        let files = pairs.as_array().unwrap().iter().flat_map(|pair| pair["files"].as_array().unwrap());
        files.map(|file| file["forecast"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    office.forge(&format!("{} && git push -q", commit_line(10, "trunk")));
    does(alice, &format!("git pull -q && git switch -qc above && {}", commit_line(9, "above")));
    does(&carol, &format!("git pull -q && git switch -qc below && {}", commit_line(11, "below")));
    assert_eq!(forecasts(), [""; 0]);
    office.forge(&format!("{} && git push -q", commit_line(30, "trunk again")));
    does(&carol, "git pull -q --rebase origin main");
    assert_eq!(forecasts(), [""; 0]);
    does(alice, &format!("git pull -q --rebase origin main && {}", commit_line(12, "beside")));
    assert_eq!(forecasts(), ["conflict"]);
    // Footprints of release 0.1.0 have no trail, and can still be held against each other.
    bob.world.room().execute("UPDATE records SET body = json_remove(body, '$.footprint.trail')", []).unwrap();
    assert_eq!(forecasts(), ["conflict"]);
}

#[test]
fn a_full_clone_needs_no_salt_even_when_trunk_was_rewritten() {
    let team = Team::new();
    team.carol_pushes("main", &commit_line(30, "to be taken back"));
    let rewrite = format!("git reset -q --hard HEAD~ && {} && git push -qf", commit_line(1, "instead"));
    team.world.sh(&team.carol, &rewrite);
    let far = team.far_machine("soft");
    far.teammate(&far.root.join("shop"), "alice").set_line(5, "hers");
    let bob = team.bob();
    team.world.receive_from(&far);
    bob.begin_edit("notes.txt", "line 20\n", "mine\n").said.notes(&["Forecast: clean"]);
    bob.begin_edit("notes.txt", "line 5\n", "mine\n")
        .said
        .notes(&["soft will conflict with your edit at line 5"]);
    // A footprint of release 0.1.0 has no trail.
    team.world
        .room()
        .execute("UPDATE records SET body = json_remove(body, '$.footprint.trail')", [])
        .unwrap();
    assert_eq!(team.holders("notes.txt"), ["unknown room soft", "clean branch origin/main"]);
}

#[test]
fn a_sed_that_names_its_lines_gets_a_verdict_before_it_runs() {
    let team = Team::new();
    let far = team.far_machine("soft");
    far.teammate(&far.root.join("shop"), "alice").set_line(5, "hers");
    let bob = team.bob();
    team.world.receive_from(&far);
    bob.bash("sed -i.old 20,21d notes.txt").notes(&["Forecast: clean"]);
    bob.bash("sed -i.old 4,5d notes.txt").notes(&["will conflict with your edit"]);
}
