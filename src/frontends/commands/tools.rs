//! `agentmash tools`

use std::io::Write;

use agents::install::{Installed, switched_off};
use agents::{ALL, Agent};
use anyhow::Result;
use serde_json::json;

use super::connection::{Personal, agent_named, is_in_project, print_steps, state_of};
use super::{RepoArg, print_json, style};

/// List, connect or disconnect agents. The list says how each is warned, and what it cannot see
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print every agent as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Connect agents at user level, found or not
    Add(Named),
    /// Disconnect agents at user level
    Remove(Named),
}

#[derive(clap::Args)]
struct Named {
    /// The agents' ids, as `agentmash tools` lists them
    #[arg(required = true, value_name = "ID", value_delimiter = ',', value_parser = agent_named)]
    agents: Vec<&'static Agent>,
}

const ABSENT: &str = "not found";

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let personal = Personal::find()?;
    match &args.action {
        Some(Action::Add(named)) => personal.connect(&named.agents, out),
        Some(Action::Remove(named)) if personal.disconnect(&named.agents, out)? => Ok(()),
        Some(Action::Remove(_)) => Ok(writeln!(out, "Nothing was connected at user level.")?),
        None => list(repo_arg, &personal, args.json, out),
    }
}

fn list(repo_arg: &RepoArg, personal: &Personal, as_json: bool, out: &mut dyn Write) -> Result<()> {
    let (machine, checkout) = (personal.machine(), repo_arg.checkout().ok());
    let standing = |agent: &'static Agent| match state_of(&machine.settings(agent), false) {
        Ok(Installed::Complete) if switched_off(&machine.settings(agent)).is_some() => "hooks turned off",
        Ok(Installed::Complete) => "connected",
        Ok(Installed::Absent | Installed::Partial(_)) if personal.has_plugin(agent) => {
            "connected by its plugin"
        }
        Ok(Installed::Partial(_)) => "partly connected",
        Ok(Installed::Disabled) => "hooks turned off",
        Err(_) => "settings unreadable",
        _ if checkout.as_ref().is_some_and(|checkout| is_in_project(agent, &checkout.top)) => {
            "connected in this repository"
        }
        _ if machine.has(agent) => "not connected",
        _ => ABSENT,
    };
    let rows = ALL.iter().map(|&agent| (agent, standing(agent)));
    if as_json {
        let row = |(agent, standing): (&Agent, &str)| {
            json!({
                "id": agent.id, "name": agent.name, "state": standing, "tier": agent.can.tier().name(),
                "steps": agent.to_do(standing.starts_with("connected")),
                "blind_spots": agent.blind, "checked": agent.checked.to_string(),
                "last_heard_ms_ago": personal.last_heard_ms(agent),
            })
        };
        return print_json(out, &json!({"tools": rows.map(row).collect::<Vec<_>>()}));
    }
    let (absent, present): (Vec<_>, Vec<_>) = rows.partition(|(_, standing)| *standing == ABSENT);
    for (agent, standing) in present {
        let paint = if standing.starts_with("connected") { style::good } else { style::caution };
        writeln!(out, "{} ({}): {}", style::strong(agent.name), agent.id, paint(standing))?;
        writeln!(out, "  tier  {}; {}; {}", agent.can.tier().name(), personal.heard(agent), agent.checked)?;
        agent.blind.iter().try_for_each(|spot| writeln!(out, "  {} {spot}", style::faint("blind")))?;
        print_steps(agent, standing.starts_with("connected"), out)?;
    }
    let absent: Vec<_> = absent.iter().map(|(agent, _)| agent.id).collect();
    if !absent.is_empty() {
        writeln!(out, "{}", style::faint(format!("Not found: {}", absent.join(", "))))?;
    }
    Ok(writeln!(
        out,
        "\n`agentmash tools add <id>` connects or repairs one, and `agentmash doctor` names any fault."
    )?)
}
