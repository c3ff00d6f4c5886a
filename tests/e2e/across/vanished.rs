//! Containers and cloud agents, which go without a word.

use super::{NOBODY, Office, at_line, does};
use crate::support::machines::{Machine, eventually};
use crate::support::{commit_line, set_line};

impl Office {
    /// A machine that runs a script on a new branch, and is gone.
    fn cloud(&self, branch: &str, script: &str) {
        does(&self.member("cloud"), &format!("git switch -qc {branch} && {script}"));
    }

    pub(super) fn sides_on_the_server(&self) -> Vec<String> {
        let key = self.link.rsplit('/').next().unwrap();
        let answer = self.server.anonymous().with("x-agentmash-room", key).get("/activity").is(200);
        let open = answer["unmerged"].as_array().unwrap().iter();
        open.map(|work| work["branch"].as_str().unwrap().to_owned()).collect()
    }
}

fn pushed(line: u32) -> String {
    format!("{} && git push -qu origin HEAD", commit_line(line, "theirs"))
}

/// Lets an hour pass, and has the machine fetch everything.
fn fetches_later(machine: &Machine, command: &str) {
    machine.sync();
    machine.world.age(60);
    does(machine, command);
}

#[test]
fn whoever_sees_a_branch_deleted_ends_its_work_for_everyone() {
    let office = Office::open();
    let (alice, bob) = (&office.alice, office.member("bob"));
    office.cloud("cloud", &format!("{} && echo more >>src/cart.ts && git commit -qam Unpushed", pushed(5)));
    does(&bob, "git fetch -q");
    office.forge("git push -q origin :cloud");
    does(&bob, "git fetch -q");
    assert_eq!(at_line(&bob, 5), ["origin/cloud conflict"]);
    assert_eq!(office.sides_on_the_server(), ["cloud"]);
    does(&bob, "git fetch -q --prune");
    assert_eq!([at_line(&bob, 5), at_line(alice, 5)], [NOBODY; 2]);
    assert_eq!(
        alice.count("branch = 'cloud' AND kind = 'settled' AND body ->> '$.developer' = 'bob@example.com'"),
        1
    );

    // What was never pushed is all that is left of it, if its machine is still at work.
    assert_eq!(bob.world.holders(&bob.shop, "src/cart.ts").len(), 1);
    fetches_later(&bob, "true");
    assert_eq!(bob.world.holders(&bob.shop, "src/cart.ts").len(), 0);
    assert_eq!(office.sides_on_the_server(), NOBODY);

    office.cloud("cloud", &commit_line(10, "under the same name"));
    fetches_later(&bob, "git fetch -q --prune");
    assert_eq!(at_line(&bob, 10), ["cloud conflict"]);
}

#[test]
fn a_branch_that_we_never_saw_is_over_only_after_a_fetch_of_everything() {
    let office = Office::open();
    let (alice, bob) = (&office.alice, office.member("bob"));
    does(&bob, "git fetch -q --prune");
    office.cloud("unpushed", &commit_line(20, "theirs"));
    office.cloud("cloud", &pushed(5));
    let both = ["cloud conflict", "unpushed clean"];
    assert_eq!(at_line(&bob, 5), both);
    office.forge("git commit -q --allow-empty -m Elsewhere && git push -q");
    fetches_later(&bob, "git pull -q origin main");
    assert_eq!(at_line(&bob, 5), both);

    let touched_up = format!("git merge -q --squash origin/cloud && {}", commit_line(5, "touched up"));
    office.forge(&format!("{touched_up} && git push -q origin main :cloud"));
    does(&bob, "git pull -q --prune");
    assert_eq!(at_line(&bob, 5), ["unpushed clean"]);
    assert_eq!(office.sides_on_the_server(), ["unpushed"]);
    // For Alice it has landed, and she has yet to fetch it.
    assert_eq!(at_line(alice, 5), both);
    alice.sh("git pull -q");
    assert_eq!(at_line(alice, 5), ["unpushed clean"]);
}

#[test]
fn a_merged_branch_is_over_though_it_stays_and_a_fork_s_is_not_ours_to_miss() {
    let office = Office::open();
    let bob = office.member("bob");
    office.cloud("merged", &pushed(5));
    let fork = "git clone -q --bare . ../fork.git && git remote set-url origin ../fork.git";
    let forker = office.member("cloud");
    does(
        &forker,
        &format!(
            "git switch -qc forked && {} && {fork} && git push -qu origin HEAD",
            commit_line(20, "theirs")
        ),
    );
    office.forge("git merge -q --no-ff -m Merge origin/merged && git push -q");
    fetches_later(&bob, "git pull -q --prune");
    assert_eq!(office.sides_on_the_server(), ["forked"]);
}

#[test]
fn a_checkout_that_is_still_there_reports_its_work_again() {
    let office = Office::open();
    let (alice, bob) = (&office.alice, office.member("bob"));
    does(alice, &format!("git switch -qc topic && {}", pushed(5)));
    does(&bob, "git fetch -q");
    office.forge("git push -q origin :topic");
    does(&bob, "git fetch -q --prune");
    does(alice, "true");
    fetches_later(&bob, "git fetch -q --prune");
    assert_eq!(at_line(&bob, 5), ["topic conflict"]);
    assert_eq!(bob.count("branch = 'topic' AND kind = 'settled'"), 1);
}

#[test]
fn a_rebuilt_container_takes_over_its_own_work_and_nobody_else_s() {
    let office = Office::open();
    let bob = office.member("bob");
    office.cloud(
        "cloud",
        &format!("{} && {} && {}", pushed(5), commit_line(10, "lost"), set_line(15, "lost too")),
    );
    let on_the_branch = |name| {
        let machine = office.member(name);
        does(&machine, "git switch -q cloud");
        machine
    };
    assert_eq!(at_line(&on_the_branch("carol"), 10), ["cloud conflict"]);
    let rebuilt = on_the_branch("cloud");
    // Carol has reported the branch by now.
    let others = |machine, line| at_line(machine, line).iter().filter(|it| it.ends_with("conflict")).count();
    assert_eq!([others(&rebuilt, 10), others(&bob, 10), others(&bob, 15)], [0; 3]);
    let holders = || bob.world.holders(&bob.shop, "notes.txt");
    assert_eq!(
        holders()
            .iter()
            .filter(|it| it["developer"].as_str().unwrap().ends_with("cloud@example.com"))
            .count(),
        1
    );
    does(&rebuilt, "git revert --no-edit HEAD");
    assert_eq!(
        holders()
            .iter()
            .filter(|it| it["developer"].as_str().unwrap().ends_with("cloud@example.com"))
            .count(),
        0
    );
}

#[test]
fn a_second_machine_does_not_silence_one_that_is_at_work() {
    let office = Office::open();
    let alice = &office.alice;
    does(alice, &format!("git switch -qc topic && {}", pushed(5)));
    alice.session().set_line(10, "not committed");
    alice.sync();
    let second = office.member("alice");
    does(&second, "git switch -q topic");
    assert_eq!(second.count("body ->> '$.ended.taken_over'"), 1);
    eventually("her first machine answers", || at_line(&second, 10) == ["topic conflict"]);
}
