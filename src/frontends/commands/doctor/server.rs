//! The checks of a team server, as this machine sees it.

use std::time::Instant;

use analysis::text::ago;
use analysis::time::DAY;
use anyhow::Result;

use super::Check;
use crate::base::clock;
use crate::store::link::Link;
use crate::store::link::state::{Freshness, State};
use crate::team::{self, exchange};
use crate::workspace::Workspace;

pub(super) fn checks(workspace: &Workspace) -> Vec<Check> {
    match (&workspace.link, team::invitation(workspace)) {
        _ if workspace.settings.disabled => Vec::new(),
        (Some(link), _) => {
            connected(workspace, link).unwrap_or_else(|error| vec![Check::of_error("server", &error)])
        }
        (None, Some(invitation)) => {
            let fix = team::how_to_accept(&workspace.settings);
            vec![Check::warn("server", invitation.trim_end_matches(fix).trim_end(), fix)]
        }
        (None, None) => {
            workspace.cut_off.iter().map(|it| Check::of_trouble("server", it, it.blinds)).collect()
        }
    }
}

fn connected(workspace: &Workspace, link: &Link) -> Result<Vec<Check>> {
    let started = Instant::now();
    let exchanged = exchange::once(workspace, link, Some(team::http::PATIENCE));
    let (took, state) = (started.elapsed().as_millis(), State::of(&workspace.room)?);
    let copy = Freshness::of(&workspace.room, &link.url)?;
    let mut checks = vec![match exchanged {
        Ok(_) => Check::ok("server", format!("{} Syncing took {took} ms.", copy.sentence())),
        Err(error) => Check { message: copy.sentence(), ..Check::of_error("server", &error) },
    }];
    if let Some(unnamed) = &state.unnamed {
        checks.push(Check::warn(
            "server-credential",
            unnamed.sentence(),
            unnamed.why.fix.as_deref().unwrap_or_default(),
        ));
    }
    if let Some(refusal) = state.refusal.filter(|refusal| clock::now() - refusal.ts < DAY) {
        let message =
            format!("The server refused a record {}: {}", ago(clock::now() - refusal.ts), refusal.message);
        let fix = "Later records were not held up. Upgrade the server if this goes on.";
        checks.push(Check::warn("server-refusals", message, fix));
    }
    Ok(checks)
}
