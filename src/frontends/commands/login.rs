//! `agentmash login` and `agentmash logout`

use std::io::Write;

use agents::install::Installed;
use agents::{ALL, Agent};
use anyhow::Result;

use super::RepoArg;
use super::connection::{Personal, agent_named, state_of};
use super::team::{Connected, leaving};

/// Connect every agent on this machine, for all your repositories. It needs no account, and is safe to run again
#[derive(clap::Args)]
pub struct Args {
    /// Connect exactly these agents, found or not
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = agent_named)]
    tools: Vec<&'static Agent>,
    /// Leave these agents alone
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = agent_named)]
    skip: Vec<&'static Agent>,
    /// Instead, get this machine its own credential for this repository's team room, as `join` does
    #[arg(long, conflicts_with_all = ["tools", "skip"])]
    room: bool,
    /// The name that it is for [default: git's user.email]
    #[arg(long, value_name = "NAME", requires = "room")]
    developer: Option<String>,
}

pub fn login(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    if args.room {
        return leaving::log_in(Connected::at(repo_arg)?, args.developer.as_deref(), out);
    }
    let personal = Personal::find()?;
    let among = |list: &[&Agent], agent: &Agent| list.iter().any(|listed| listed.id == agent.id);
    // An agent that the Node client was connected to has been asked for already, found or not.
    let is_switching = |agent: &'static Agent| !personal.with_node_entries(agent).is_empty();
    let is_wanted = |agent: &&'static Agent| match args.tools.as_slice() {
        [] => personal.machine().has(agent) || is_switching(agent),
        named => among(named, agent),
    };
    let wanted = ALL.iter().copied().filter(is_wanted).filter(|agent| !among(&args.skip, agent));
    let (held_back, chosen): (Vec<&Agent>, Vec<&Agent>) =
        wanted.partition(|agent| agent.by_name_only && args.tools.is_empty() && !is_switching(agent));
    for Agent { name, id, .. } in held_back {
        writeln!(out, "{name} is connected only when you ask: `agentmash tools add {id}`.")?;
    }
    // Entries beside the plugin's would only list the MCP tools twice. Those that are there already are kept current.
    let is_left_to_plugin = |agent: &&'static Agent| {
        let is_bare =
            || matches!(state_of(&personal.machine().settings(agent), false), Ok(Installed::Absent));
        args.tools.is_empty() && personal.has_plugin(agent) && !is_switching(agent) && is_bare()
    };
    let (by_plugin, chosen): (Vec<&Agent>, Vec<&Agent>) = chosen.into_iter().partition(is_left_to_plugin);
    for Agent { name, .. } in &by_plugin {
        writeln!(out, "{name} is connected by its agentmash plugin.")?;
    }
    if chosen.is_empty() && by_plugin.is_empty() {
        return Ok(writeln!(
            out,
            "Found no agent to connect. `agentmash tools` lists them, and `--tools` names some."
        )?);
    }
    personal.connect(&chosen, out)?;
    writeln!(out, "\nNew sessions of these agents now see each other, in every repository on this machine.")?;
    Ok(writeln!(
        out,
        "`agentmash tools` shows when each was last heard from, and `agentmash logout` undoes this."
    )?)
}

pub fn logout(out: &mut dyn Write) -> Result<()> {
    let personal = Personal::find()?;
    let by_plugin: Vec<_> = ALL.iter().filter(|agent| personal.has_plugin(agent)).collect();
    if !personal.disconnect(ALL, out)? && by_plugin.is_empty() {
        writeln!(out, "No agent was connected.")?;
    }
    for Agent { name, .. } in by_plugin {
        writeln!(out, "{name} stays connected until you uninstall its agentmash plugin there.")?;
    }
    Ok(())
}
