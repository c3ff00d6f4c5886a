//! `cargo bench -- soak`: the long soak. `AGENTMASH_SOAK_SECONDS` and `AGENTMASH_SOAK_SEED` give its length and seed.

#[path = "../e2e/soak/run/mod.rs"]
mod run;

use run::{Length, Plan, asked};

pub fn run(_: &[String]) {
    Plan { seed: asked("SEED", 1), length: Length::Seconds(asked("SECONDS", 600)) }.run();
}
