//! `agentmash claim` and `agentmash release`

use std::io::Write;
use std::path::PathBuf;

use analysis::claims::{self as rules, Request};
use analysis::record::Until;
use analysis::text::printable;
use anyhow::Result;

use super::{RepoArg, print_json, style};
use crate::base::clock;
use crate::team::claims::{self, claimable, release_in_words};
use crate::workspace::caller::Caller;

/// Tell teammates and their agents where you are about to work
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, which need not exist yet
    #[arg(value_name = "PATH", required = true, num_args = 1..=rules::MAX_PATHS)]
    paths: Vec<PathBuf>,
    /// What the work is
    #[arg(short = 'm', long)]
    task: String,
    /// A function or type that the work will change; may be repeated
    #[arg(long = "symbol", value_name = "NAME")]
    symbols: Vec<String>,
    /// How long the claim lasts, from 5 to 480 [default: 120]
    #[arg(long, value_parser = clap::value_parser!(i64).range(rules::SHORTEST_TTL_MINUTES..=rules::MAX_TTL_MINUTES))]
    minutes: Option<i64>,
    /// Keep the claim until this branch is merged or deleted
    #[arg(long, conflicts_with = "minutes")]
    until_merged: bool,
    /// Print the claim and its overlaps as JSON
    #[arg(long)]
    json: bool,
}

/// End your claims
#[derive(clap::Args)]
pub struct ReleaseArgs {
    /// End only the claims that lie wholly inside these [default: all that you made in this checkout]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// End this claim, which any session of yours may have made
    #[arg(long, conflicts_with = "paths")]
    id: Option<String>,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let workspace = repo_arg.surveyed_workspace()?;
    workspace.settings.require_enabled()?;
    let request = Request {
        task: args.task.clone(),
        paths: claimable(workspace.checkout(), &repo_arg.dir()?, &args.paths)?,
        symbols: args.symbols.clone(),
        ttl_minutes: args.minutes,
        until: args.until_merged.then_some(Until::Merged),
    };
    let granted = claims::make(&workspace, &Caller::of_command(&workspace)?, &request)?;
    if args.json {
        return print_json(out, &granted);
    }
    if let Some(copy) = workspace.freshness()?.filter(|copy| !copy.current) {
        writeln!(out, "{}", style::caution(printable(&copy.sentence())))?;
    }
    Ok(writeln!(out, "{}", granted.words(&request, clock::now()))?)
}

pub fn release(repo_arg: &RepoArg, args: &ReleaseArgs, out: &mut dyn Write) -> Result<()> {
    let workspace = repo_arg.surveyed_workspace()?;
    let paths = claimable(workspace.checkout(), &repo_arg.dir()?, &args.paths)?;
    let words = release_in_words(&workspace, &Caller::of_command(&workspace)?, args.id.as_deref(), paths)?;
    crate::team::exchange::flush(&workspace)?;
    Ok(writeln!(out, "{words}")?)
}
