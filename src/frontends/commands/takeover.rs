//! The steps of `init`, `join` and `uninstall` that clear up after the Node client, besides replacing its entries.

use std::io::Write;
use std::path::Path;

use analysis::text::{count, printable};
use anyhow::Result;

use super::style;
use crate::services::crew::manifest::Manifest;
use crate::services::crew::plan::{self, NODE_GUARD, Options};
use crate::services::switching::outbox;
use crate::services::switching::scripts::Scripts;
use crate::workspace::Workspace;

/// Rewrites a crew that the Node client wrote, as `crew update` does. Our hooks are about to guard it.
pub fn crew(top: &Path, out: &mut dyn Write) -> Result<()> {
    if !top.join(NODE_GUARD).exists() {
        return Ok(());
    }
    let options = Options { force: false, is_guarded: true };
    match Manifest::load(top).and_then(|manifest| plan::plan(top, manifest, options)) {
        Ok(steps) if steps.iter().any(|(path, _)| path == NODE_GUARD) => {
            steps.iter().try_for_each(|(path, step)| plan::apply(top, path, step))?;
            writeln!(out, "{} the crew's files, but for any that you edited", style::good("wrote"))?;
        }
        Ok(_) => (),
        Err(error) => {
            let why = style::plain(error);
            writeln!(out, "{} the crew: {why}. Run `agentmash crew update`.", style::caution("skipped"))?;
        }
    }
    Ok(())
}

/// Removes its scripts where that loses nothing, and tells whether any went.
pub fn scripts(top: &Path, out: &mut dyn Write) -> Result<bool> {
    let Some(scripts) = Scripts::find(top)? else { return Ok(false) };
    scripts.remove(top)?;
    let removed = scripts.removable().len();
    if removed > 0 {
        writeln!(out, "{} {} of the Node client", style::good("removed"), count(removed, "script"))?;
    }
    if let Some((why, fix)) = scripts.obstacle() {
        writeln!(out, "{} {} {fix}", style::caution("to do"), printable(&why))?;
    }
    Ok(removed > 0)
}

pub fn outbox(workspace: &Workspace, out: &mut dyn Write) -> Result<()> {
    let taken = outbox::take_over(workspace)?;
    if taken > 0 {
        writeln!(out, "{} {} from the Node client's outbox", style::good("took "), count(taken, "report"))?;
    }
    Ok(())
}
