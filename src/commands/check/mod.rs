//! `agentmash check`

mod json;
pub(super) mod text;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use analysis::forecast::Verdict;
use analysis::text::printable;
use anyhow::Result;

use super::{Place, print_json, style};
use crate::caller::Caller;
use crate::checking::{Checked, changed_here, examine, examine_named};
use crate::{clock, faults};

/// Show who else is in some files, and whether their work will conflict
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders [default: every file that this checkout has changed since it left trunk]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 if a conflict is forecast
    #[arg(long)]
    exit_code: bool,
}

pub fn run(place: &Place, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let (started, site) = (clock::now(), place.surveyed_site()?);
    let caller = Caller::of_command(&site)?;
    let files: Vec<Checked> = match args.paths.is_empty() {
        true => changed_here(&site)?
            .into_iter()
            .map(|path| examine(&site, &caller, path))
            .collect::<Result<_>>()?,
        false => examine_named(&site, &caller, &place.dir()?, &args.paths)?,
    };
    if args.json {
        print_json(out, &json::answer(&site, &files)?)?;
    } else {
        text::print(&site, &files, out)?;
    }
    // What could not be read must not pass for a free file.
    for (_, entry) in faults::since(started).iter().filter(|(_, entry)| entry.pid == std::process::id()) {
        writeln!(anstream::stderr(), "{} {}", style::caution("warning:"), printable(&entry.message))?;
    }
    let conflicts =
        files.iter().flat_map(|file| &file.holders).any(|holder| holder.verdict == Verdict::Conflict);
    Ok(if args.exit_code && conflicts { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
