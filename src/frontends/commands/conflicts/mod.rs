//! `agentmash conflicts`

mod json;

use std::io::Write;
use std::process::ExitCode;

use analysis::picture::{Options, Tone, markdown, text};
use anyhow::Result;

use super::check::verdict_status;
use super::{RepoArg, print_json, print_lines, style};
use crate::base::clock;
use crate::collisions::picture;
use crate::services::survey::Reach;
use crate::services::trouble::{self, Caveats};
use crate::store::stand_in::StandIn;

/// Show which branches and checkouts conflict with each other, and in what order to merge them
#[derive(clap::Args)]
pub struct Args {
    /// Only the conflicts of this side, such as a branch [default: those of all sides]
    #[arg(value_name = "SIDE")]
    side: Option<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Print it as Markdown, for a pull request's comment or a CI summary
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Exit with 1 if a conflict is forecast, and else with 3 if some work could not be seen
    #[arg(long)]
    exit_code: bool,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let _stand_in = StandIn::if_needed(&repo_arg.checkout()?)?;
    let (workspace, (picture, only)) = repo_arg.look_within(Reach::Sides, |workspace| {
        let drawn = picture::around(&workspace, args.side.as_deref())?;
        workspace.room.require_in_place().map(|()| (workspace, drawn))
    })?;
    let mut caveats = Caveats::of(&workspace)?;
    caveats.unseen.extend(trouble::of_depth(&workspace)?);
    let options = Options { only, now: clock::now(), show_hints: workspace.settings.share_hints };
    let paint = |tone, text| match tone {
        Tone::Title => style::strong(text),
        Tone::Bad => style::bad(text),
        Tone::Caution => style::caution(text),
        Tone::Faint => style::faint(text),
    };
    if args.json {
        print_json(out, &json::answer(&picture, only, &caveats))?;
    } else if args.markdown {
        let warnings =
            caveats.sentences().map(|sentence| format!("\n> {}", analysis::picture::code(&sentence)));
        print_lines(out, std::iter::once(markdown(&picture, options)).chain(warnings))?;
    } else {
        print_lines(out, caveats.sentences().map(|sentence| format!("{}\n", style::caution(sentence))))?;
        writeln!(out, "{}", text(&picture, options, &paint))?;
        if let Some(note) = picture::left_out(&workspace)?.filter(|_| only.is_none()) {
            writeln!(out, "\n{}", style::faint(note))?;
        }
        if !picture.pairs.is_empty() {
            let more = "`agentmash show SIDE PATH` prints a side's change, and `--json` has everything.";
            writeln!(out, "\n{}", style::faint(more))?;
        }
    }
    let mut pairs = picture.pairs.iter().filter(|pair| only.is_none_or(|only| pair.sides.contains(&only)));
    Ok(if args.exit_code {
        verdict_status(pairs.any(|pair| pair.is_conflict()), &caveats)
    } else {
        ExitCode::SUCCESS
    })
}
