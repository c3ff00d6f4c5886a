//! `agentmash check`

mod json;
pub(super) mod text;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use analysis::collision::Verdict;
use anyhow::Result;

use super::{RepoArg, print_json};
use crate::collisions::checking::{Checked, changed_here, examine};
use crate::services::check::examine_named;
use crate::services::trouble::Caveats;
use crate::store::stand_in::StandIn;
use crate::workspace::caller::Caller;

/// The status of `--exit-code` when no conflict was found, and one may have been missed.
const COULD_NOT_SEE: u8 = 3;

/// Show who else is in some files, and whether their work will conflict
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders [default: every file that this checkout has changed since it left trunk]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 if a conflict is forecast, and else with 3 if some work could not be seen
    #[arg(long)]
    exit_code: bool,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let _stand_in = StandIn::if_needed(&repo_arg.checkout()?)?;
    let (workspace, files) = repo_arg.look(|workspace| {
        let caller = Caller::of_command(&workspace)?;
        let examine = |path| examine(&workspace, &caller, path);
        let files: Vec<Checked> = match args.paths.is_empty() {
            true => changed_here(&workspace)?.into_iter().map(examine).collect::<Result<_>>()?,
            false => examine_named(&workspace, &caller, &repo_arg.dir()?, &args.paths)?,
        };
        workspace.room.require_in_place().map(|()| (workspace, files))
    })?;
    let caveats = Caveats::of(&workspace)?;
    if args.json {
        print_json(out, &json::answer(&workspace, &files, &caveats)?)?;
    } else {
        text::print(&workspace, &files, &caveats, out)?;
    }
    let conflicts =
        files.iter().flat_map(|file| &file.holders).any(|holder| holder.verdict == Verdict::Conflict);
    Ok(if args.exit_code { verdict_status(conflicts, &caveats) } else { ExitCode::SUCCESS })
}

/// The status that `--exit-code` asks for.
pub(super) fn verdict_status(has_conflict: bool, caveats: &Caveats) -> ExitCode {
    match has_conflict {
        true => ExitCode::FAILURE,
        false if caveats.is_blind() => ExitCode::from(COULD_NOT_SEE),
        false => ExitCode::SUCCESS,
    }
}
