//! `agentmash sync`

use std::io::Write;

use analysis::text::count;
use anyhow::Result;

use super::Connected;
use crate::base::clock;
use crate::frontends::commands::{Place, style};
use crate::observe;
use crate::team::exchange;
use crate::team::state::State;

pub fn run(place: &Place, out: &mut dyn Write) -> Result<()> {
    let (Connected { site, link, .. }, started) = (Connected::at(place)?, clock::now());
    site.settings.require_enabled()?;
    observe::survey(&site, None)?;
    let moved = exchange::once(&site, &link, None)?;
    site.room.tidy()?;
    writeln!(out, "Sent {} to {} and received {}.", count(moved.sent, "record"), link.url, moved.received)?;
    match State::of(&site.room)?.refusal.filter(|refusal| refusal.ts >= started) {
        Some(refusal) => {
            Ok(writeln!(out, "{} {}", style::caution("The server refused at least one:"), refusal.message)?)
        }
        None => Ok(()),
    }
}
