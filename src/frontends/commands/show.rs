//! `agentmash show`

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use analysis::patch;
use analysis::text::{printable, quote};
use anyhow::Result;

use super::{RepoArg, style, warn};
use crate::collisions::show::show;
use crate::services::survey::Reach;
use crate::services::trouble::Caveats;
use crate::store::stand_in::StandIn;
use crate::workspace::inside;

/// Print what another branch or checkout has changed, uncommitted work included
#[derive(clap::Args)]
pub struct Args {
    /// A branch, a worktree's folder, or any other name that `conflicts` or an advisory gives
    #[arg(value_name = "SIDE")]
    side: String,
    /// Only these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let _stand_in = StandIn::if_needed(&repo_arg.checkout()?)?;
    let (shown, caveats) = repo_arg.look_within(Reach::Sides, |workspace| {
        let (checkout, dir) = (workspace.checkout(), repo_arg.dir()?);
        let paths: Vec<String> =
            args.paths.iter().map(|path| inside(checkout, &dir, path)).collect::<Result<_>>()?;
        let mut shown = show(&workspace, &args.side, &paths)?;
        // An advisory's paths start from the top, wherever its reader's shell has got to.
        if shown.files.is_empty() && !paths.is_empty() && dir != checkout.top {
            let paths: Result<Vec<String>> =
                args.paths.iter().map(|path| inside(checkout, &checkout.top, path)).collect();
            shown = paths.map_or(Ok(shown), |paths| show(&workspace, &args.side, &paths))?;
        }
        Ok((shown, Caveats::of(&workspace)?))
    })?;
    caveats.sentences().try_for_each(warn)?;
    if shown.files.is_empty() {
        let place = if args.paths.is_empty() { "that this checkout lacks" } else { "there" };
        return warn(format!("{} has no change {place}", quote(&shown.side.name, 200)));
    }
    let patch = patch::whole(&shown.files);
    if !std::io::stdout().is_terminal() {
        // The stream for people drops escape codes, which a patch has to keep.
        return Ok(std::io::stdout().write_all(&patch)?);
    }
    for line in String::from_utf8_lossy(&patch).lines() {
        let safe = line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
        let painted = match safe.as_bytes() {
            [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] | [b'd', ..] => style::strong(safe),
            [b'+', ..] => style::good(safe),
            [b'-', ..] => style::bad(safe),
            [b'@', ..] => style::faint(safe),
            _ => safe,
        };
        writeln!(out, "{painted}")?;
    }
    Ok(())
}
