//! The short soak of one checkout, and proof that its checks notice real harm.

use super::run::shared::commands::Kind;
use super::run::shared::crowd::Crowd;
use super::run::shared::gathered;
use super::run::{Length, Plan, asked};
use crate::support::World;

const WIPE: &str = "git reset --hard && git clean -fd";

#[test]
fn agents_and_a_person_wipe_each_others_work_and_none_is_lost() {
    Plan { seed: asked("SEED", 1), length: Length::Steps(asked("PASSES", 1)) }.run_in_one_checkout();
}

/// The names of the checks that fail when agent 0 writes a line, `then` happens, and the audit follows.
fn failed_checks(world: World, then: impl FnOnce(&mut Crowd)) -> Vec<String> {
    let ledger = gathered(&world, 1, |crowd| {
        crowd.write(&[0]);
        crowd.pause();
        then(crowd);
        crowd.audit();
    });
    ledger.failures.iter().map(|failure| failure.split(':').next().unwrap().to_owned()).collect()
}

#[test]
fn with_copies_off_a_wiped_line_is_found_to_be_beyond_rescue() {
    let mut world = World::new();
    world.set("AGENTMASH_COPIES", "0");
    assert_eq!(failed_checks(world, |crowd| crowd.run(1, Kind::Reset, WIPE)), ["beyond rescue"]);
}

#[test]
fn an_agent_that_is_taken_for_a_stranger_is_found_to_be_refused_over_its_own_work() {
    let failed = failed_checks(World::new(), |crowd| {
        crowd.agents[0].start("stranger");
        crowd.run(0, Kind::Reset, WIPE);
    });
    assert_eq!(failed, ["own work"]);
}

#[test]
fn an_agent_that_is_taken_for_the_author_is_found_to_wipe_unguarded_and_untold() {
    let failed = failed_checks(World::new(), |crowd| {
        crowd.agents[0].start("stranger");
        crowd.agents[1].start("agent-0");
        crowd.run(1, Kind::Reset, WIPE);
    });
    assert_eq!(failed, ["unguarded", "untold"]);
}
