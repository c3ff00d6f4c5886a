//! `agentmash rescue`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use analysis::collision::Author;
use analysis::loss::How;
use analysis::text::{count, printable};
use analysis::time::iso;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{RepoArg, exit_code, print_json, style};
use crate::base::failure::next_step;
use crate::base::settings::Settings;
use crate::services::rescue::{self, Listed, Rescued};
use crate::store::copies::KEPT_DAYS;
use crate::store::stand_in::StandIn;

/// The list is cut to fit a screen.
const MAX_ROWS: usize = 50;

/// List uncommitted work that was wiped, or put it back
#[derive(clap::Args)]
pub struct Args {
    /// What to put back: an id from the list, a file, or a folder [default: only list]
    #[arg(value_name = "PATH|ID")]
    wanted: Vec<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct WireLoss<'a> {
    /// Null where no copy was kept.
    id: Option<&'a str>,
    path: &'a str,
    how: How,
    lost_at: String,
    owners: Vec<WireAuthor<'a>>,
    by: Option<WireAuthor<'a>>,
    removed_checkout: Option<PathBuf>,
}

#[derive(Serialize)]
struct WireAuthor<'a> {
    developer: &'a str,
    session_id: Option<&'a str>,
    task_hint: Option<&'a str>,
}

fn wire(listed: &Listed) -> WireLoss<'_> {
    fn author(author: &Author) -> WireAuthor<'_> {
        let Author { developer, session_id, hint, .. } = author;
        WireAuthor { developer, session_id: session_id.as_deref(), task_hint: hint.as_deref() }
    }
    WireLoss {
        id: listed.loss.can_be_rescued().then_some(&listed.loss.id),
        path: &listed.path,
        how: listed.loss.how,
        lost_at: iso(listed.loss.lost_ts),
        owners: listed.owners.iter().map(author).collect(),
        by: listed.by.as_ref().map(author),
        removed_checkout: listed.removed.as_ref().map(|top| top.to_string_lossy().into_owned().into()),
    }
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let checkout = repo_arg.checkout()?;
    let _stand_in = StandIn::if_needed(&checkout)?.inspect(|stand_in| stand_in.add_copies(&checkout));
    let workspace = repo_arg.look(Ok)?;
    crate::base::faults::take().into_iter().try_for_each(super::warn)?;
    if args.wanted.is_empty() {
        let all = rescue::list(&workspace)?;
        match args.json {
            true => print_json(out, &json!({ "lost": all.iter().map(wire).collect::<Vec<_>>() }))?,
            false => print(&workspace.settings, &all, out)?,
        }
        return Ok(ExitCode::SUCCESS);
    }
    let (done, mut answers) = (rescue::rescue(&workspace, &repo_arg.dir()?, &args.wanted)?, Vec::new());
    for (listed, rescued) in &done {
        let (result, message) = match rescued {
            Ok(rescued @ Rescued::Beside(_)) => ("beside", listed.outcome(rescued)),
            Ok(rescued) => ("restored", listed.outcome(rescued)),
            Err(error) => {
                let cause = style::plain(error);
                ("failed", format!("Could not rescue it: {cause}. {}", next_step(error).unwrap_or_default()))
            }
        };
        if !args.json {
            writeln!(out, "{message}")?;
        }
        answers
            .push(json!({"id": listed.loss.id, "path": listed.path, "result": result, "message": message}));
    }
    if args.json {
        print_json(out, &json!({ "rescued": answers }))?;
    }
    Ok(exit_code(answers.iter().all(|answer| answer["result"] == "restored")))
}

fn print(settings: &Settings, all: &[Listed], out: &mut dyn Write) -> Result<()> {
    if all.is_empty() {
        writeln!(out, "No uncommitted work is known to have been lost here in the last {KEPT_DAYS} days.")?;
    }
    for listed in all.iter().take(MAX_ROWS) {
        let id = if listed.loss.can_be_rescued() { &listed.loss.id } else { "(no copy) " };
        writeln!(out, "{id}  {}", style::strong(printable(&listed.path)))?;
        writeln!(out, "{:12}{}", "", style::faint(listed.facts()))?;
    }
    if all.len() > MAX_ROWS {
        writeln!(out, "and {}, which --json lists", count(all.len() - MAX_ROWS, "more file"))?;
    }
    if all.iter().any(|listed| listed.loss.can_be_rescued()) {
        writeln!(
            out,
            "\n`agentmash rescue PATH` or `agentmash rescue ID` merges one back. `agentmash rescue .` takes all."
        )?;
    }
    if !settings.keep_copies {
        writeln!(out, "{}", style::caution("AGENTMASH_COPIES is off here, so no new copies are kept."))?;
    }
    Ok(())
}
