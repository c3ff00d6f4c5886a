//! Agents and a person who wipe each other's work in one checkout. docs/internals/soak.md has the method.

pub mod commands;
pub mod crowd;
pub mod ledger;
mod tree;
mod writing;

use std::fs;
use std::sync::Mutex;
use std::time::Instant;

use super::ledger::Ledger as Hooks;
use super::outcome::leftovers;
use super::{Length, Plan};
use crate::support::World;
use commands::{BY_HAND, Kind, PASS};
use crowd::Crowd;
use ledger::{AGENTS, Ledger, PERSON};

/// What every run must have had some of.
const ACTIVITY: [&str; 7] = [
    ledger::WRITTEN,
    ledger::WIPED_BY_AGENTS,
    ledger::WIPED_BY_HAND,
    ledger::OVER_OTHERS,
    ledger::OVER_OWN,
    ledger::TOLD,
    ledger::RESCUED,
];

/// Lets a crowd do `work` in this world. Gives its ledger, with the hooks' faults among the failures.
pub fn gathered(world: &World, seed: u64, work: impl FnOnce(&mut Crowd)) -> Ledger {
    let hooks = Mutex::new(Hooks::default());
    let mut crowd = Crowd::gather(world, &hooks, seed);
    work(&mut crowd);
    world.settle();
    let (mut ledger, hooks, log) = (crowd.ledger, hooks.lock().unwrap(), world.log());
    let faults = log.lines().filter(|line| line.contains(r#""kind":"fault""#));
    let faults = faults.chain(hooks.misbehaved.iter().map(String::as_str));
    ledger.failures.extend(faults.map(|fault| format!("hook: {fault}")).chain(leftovers(&world.root, 0)));
    fs::write(world.root.join("journal.txt"), &hooks.journal).unwrap();
    ledger
}

impl Plan {
    /// A step of the plan is a whole pass. Prints the figures, and panics if a check fails. The home is then kept.
    pub fn run_in_one_checkout(&self) {
        println!("Soak of one checkout with AGENTMASH_SOAK_SEED={}, for {:?}\n", self.seed, self.length);
        let (mut world, started, mut passes) = (World::new(), Instant::now(), 0);
        let Ledger { counts, mut failures, .. } = gathered(&world, self.seed, |crowd| {
            while match self.length {
                Length::Steps(steps) => passes < steps,
                Length::Seconds(seconds) => started.elapsed().as_secs() < seconds,
            } {
                pass(crowd, BY_HAND[passes as usize % BY_HAND.len()]);
                passes += 1;
            }
        });
        println!("| Figure | Value |\n|---|--:|\n| Passes | {passes} |");
        for what in ACTIVITY {
            let count = counts.get(what).copied().unwrap_or(0);
            println!("| {what} | {count} |");
            failures
                .extend((count == 0).then(|| format!("empty: the run shows nothing without any of: {what}")));
        }
        assert!(
            failures.is_empty(),
            "{}\n\n{} failures with AGENTMASH_SOAK_SEED={}. See journal.txt in {}",
            failures[..failures.len().min(40)].join("\n"),
            failures.len(),
            self.seed,
            world.keep().display()
        );
    }
}

/// Every kind of command, each after some writing, and then the audit.
fn pass(crowd: &mut Crowd, by_hand: &str) {
    let mut turns = PASS;
    crowd.random.shuffle(&mut turns);
    let wipe_at = crowd.random.usize(4..turns.len());
    let mut who = crowd.random.usize(..AGENTS);
    // The checkout is clean now, so an agent that goes on alone has only its own work at stake.
    let mut alone_for = 3;
    for (at, kinds) in turns.into_iter().enumerate() {
        for &kind in kinds {
            if alone_for > 0 {
                crowd.write(&[who]);
                crowd.write(&[who]);
            } else {
                who = crowd.random.usize(..AGENTS);
                write_together(crowd);
            }
            crowd.risk(who, kind);
        }
        alone_for -= usize::from(alone_for > 0);
        if at == wipe_at {
            write_together(crowd);
            if crowd.random.bool() {
                crowd.pause();
            }
            crowd.write(&[who]);
            crowd.by_hand(by_hand);
        } else if kinds == [Kind::Stage, Kind::Commit] {
            alone_for = 1;
        } else if crowd.random.u8(..5) == 0 {
            crowd.rescue_the_newest(who);
        }
    }
    crowd.audit();
}

fn write_together(crowd: &mut Crowd) {
    let mut writers: Vec<_> = (0..=PERSON).collect();
    crowd.random.shuffle(&mut writers);
    writers.truncate(crowd.random.usize(2..=3));
    // A save during an agent's command may be taken for that command's, so the person writes first.
    if let Some(at) = writers.iter().position(|who| *who == PERSON) {
        crowd.write(&[writers.remove(at)]);
    }
    crowd.write(&writers);
}
