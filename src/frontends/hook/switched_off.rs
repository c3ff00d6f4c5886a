//! All that an agent's hook does while agentmash is switched off: it notes which work must never be sent, since a
//! later process will find that work and cannot tell.

use std::path::PathBuf;

use agents::{Agent, Invocation, Kind, Moment, Tool};
use analysis::credit::MAX_COMMAND;
use analysis::shell::{self, Effect};
use anyhow::Result;
use githook::{Checkout, Repo, resolve_links};

use crate::base::clock;
use crate::base::home::{Home, env};
use crate::observe::withheld::files;
use crate::store::pauses;

/// For a hook that has not read its payload. Input that makes no sense is no fault of a hook that is off.
pub fn run(entry: &Invocation) -> Result<()> {
    if !Home::find().is_ok_and(|home| home.dir.exists()) {
        return Ok(());
    }
    let Ok(payload) = agents::payload::read(std::io::stdin().lock()) else { return Ok(()) };
    let Some(agent) = entry.host(&payload, &env) else { return Ok(()) };
    entry.decode(agent, &payload).ok().flatten().map_or(Ok(()), |moment| note(agent, &moment))
}

pub fn note(agent: &Agent, moment: &Moment) -> Result<()> {
    let home = Home::find()?;
    let (cwd, _) = super::whereabouts::folders(agent, moment)?;
    let (mut named, mut places, mut runs) = (Vec::new(), vec![cwd.clone()], false);
    match moment.kind.tool() {
        Some(Tool::Edit { files, .. }) => named.extend(files.iter().map(|file| file.path.clone())),
        Some(Tool::Shell { command, .. }) => {
            let script = shell::analyse(command, &cwd, std::env::home_dir().as_deref());
            runs = script.effect != Effect::ReadOnly;
            places.extend(script.writes.into_iter().map(|write| write.path).chain(script.dirs));
        }
        Some(Tool::Unreadable { .. }) => runs = true,
        Some(Tool::Read { .. }) | None => (),
    }
    let full = |path: &PathBuf| resolve_links(&cwd.join(path));
    let named: Vec<PathBuf> = named.iter().map(full).collect();
    let mut checkouts: Vec<Checkout> =
        places.iter().chain(&named).filter_map(|path| Checkout::containing(&full(path))).collect();
    checkouts.sort_by(|a, b| a.top.cmp(&b.top));
    checkouts.dedup();

    let (now, writes, session) = (clock::now(), runs || !named.is_empty(), &moment.session_id);
    let is_under_way = writes && matches!(moment.kind, Kind::BeforeTool(_));
    for checkout in checkouts {
        let began = pauses::noted_at(&home, &checkout, session).unwrap_or(now - MAX_COMMAND);
        pauses::note(&home, &checkout, session, if is_under_way { now + MAX_COMMAND } else { now })?;
        if !writes || is_under_way {
            continue;
        }
        // The lines are noted now, since a stash or a commit may take them away before anything else looks.
        let is_here = |path: &&PathBuf| Checkout::containing(path).as_ref() == Some(&checkout);
        let mut paths: Vec<String> =
            named.iter().filter(is_here).filter_map(|path| checkout.relative(path)).collect();
        if runs {
            let is_new = |path: &String| {
                githook::changed_at(&checkout.top.join(path)).is_none_or(|(_, when)| *when.end() >= began)
            };
            paths.extend(checkout.dirty(None)?.into_iter().map(|entry| entry.path).filter(is_new));
        }
        let repo = Repo::open(checkout)?;
        paths.iter().try_for_each(|path| files::withhold_uncommitted(&home, &repo, path))?;
    }
    Ok(())
}
