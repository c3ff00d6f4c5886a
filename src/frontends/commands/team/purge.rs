//! `agentmash purge`

use std::io::Write;

use analysis::protocol::policy;
use analysis::text::count;
use anyhow::Result;
use clap::ValueEnum;
use serde_json::json;

use super::{Connected, workspace};
use crate::base::clock;
use crate::base::settings::named_server;
use crate::frontends::commands::RepoArg;
use crate::store::room::Whose;
use crate::team::exchange;
use crate::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Scope {
    Prompts,
    Events,
    Copies,
}

fn erase_copies(workspace: &Workspace, out: &mut dyn Write) -> Result<()> {
    let erased = count(crate::observe::lost::erase_copies(workspace)?, "uncommitted file");
    Ok(writeln!(out, "Deleted this machine's copies of {erased}.")?)
}

pub fn run(repo_arg: &RepoArg, scope: Scope, only_mine: bool, out: &mut dyn Write) -> Result<()> {
    let (workspace, now) = (workspace(repo_arg)?, clock::now());
    let (scope, noun) = match scope {
        Scope::Copies => return erase_copies(&workspace, out),
        Scope::Prompts => (policy::Scope::Prompts, "prompt text"),
        Scope::Events => (policy::Scope::Events, "event"),
    };
    let own = workspace.recorder.developer();
    let here = |workspace: &Workspace, out: &mut dyn Write| {
        if scope == policy::Scope::Events {
            erase_copies(workspace, out)?;
        }
        let erased =
            workspace.room.purge(scope, now, if only_mine { Whose::Ours(&own) } else { Whose::Everyone })?;
        workspace.room.tidy().map(|()| erased)
    };
    let is_unrelated = workspace.link.is_none() && workspace.settings.team.is_from_environment;
    if is_unrelated || named_server(&workspace.settings).is_none() {
        let erased = count(here(&workspace, out)?, noun);
        return Ok(writeln!(out, "Deleted {erased} from the room on this machine.")?);
    }
    let connected = Connected::of(workspace)?;
    if only_mine {
        // A server of release 0.1.0 has no members, and would overlook `own` and erase everyone's records.
        connected.get("/rooms/members")?;
    }
    // Nothing is erased here until the server has agreed.
    let answer = connected.post("/rooms/purge", &json!({ "scope": scope.name(), "own": only_mine }))?;
    here(&connected.workspace, out)?;
    exchange::once(&connected.workspace, &connected.link, None)?;
    let erased = count(answer["affected"].as_u64().unwrap_or(0) as usize, noun);
    let others = "Other machines delete theirs when they next sync.";
    Ok(writeln!(out, "Deleted {erased} from the server, and this machine's copies. {others}")?)
}
