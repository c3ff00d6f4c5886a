//! `cargo bench -- soak [team|shared]`: the long soaks, one after the other unless one is named.
//! `AGENTMASH_SOAK_SECONDS` and `AGENTMASH_SOAK_SEED` give the length of each and the seed.

#[path = "../e2e/soak/run/mod.rs"]
mod run;

use run::{Length, Plan, asked};

pub fn run(args: &[String]) {
    let plan = Plan { seed: asked("SEED", 1), length: Length::Seconds(asked("SECONDS", 600)) };
    match args.first().map(String::as_str) {
        Some("team") => drop(plan.run()),
        Some("shared") => plan.run_in_one_checkout(),
        Some(other) => panic!("the soaks are `team` and `shared`, not `{other}`"),
        None => {
            plan.run();
            plan.run_in_one_checkout();
        }
    }
}
