//! `agentmash wake`

use std::io::Write;

use agents::ALL;
use anyhow::Result;

use super::connection::Personal;

/// Have your paused sessions woken by a new conflict with their work
#[derive(clap::Args)]
pub struct Args {
    /// Without this, it shows whether waking is on
    #[arg(value_parser = ["on", "off"])]
    switch: Option<String>,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let (personal, wanted) = (Personal::find()?, args.switch.as_ref().map(|word| word == "on"));
    if wanted == Some(true) {
        crate::base::program::keep()?;
    }
    for &agent in ALL.iter().filter(|agent| agent.can_wake()) {
        for setting in personal.machine().settings(agent).iter().filter(|setting| setting.has_hooks()) {
            wanted.map(|on| setting.set_wake(on)).transpose()?;
            let state = if setting.wakes()? { "on" } else { "off" };
            writeln!(out, "Waking is {state} for {}, in {}.", agent.name, setting.path.display())?;
        }
    }
    if wanted == Some(true) {
        writeln!(
            out,
            "It applies to new sessions that agentmash follows. A woken session uses the model, as a prompt does."
        )?;
    }
    Ok(())
}
