//! `agentmash claim` and `agentmash release`, and the words that they share with the MCP tools.

use std::io::Write;
use std::path::{Path, PathBuf};

use analysis::advisory::QUOTED_IS_DATA;
use analysis::claims::{self as rules, EVERYTHING, Granted, Request, Until};
use analysis::text::{count, listed, printable, quote};
use anyhow::Result;

use super::{Place, check, print_json, style};
use crate::caller::Caller;
use crate::claims::{self, Ended};
use crate::clock;
use crate::site::Site;

const SHOWN_OVERLAPS: usize = 5;

/// Tell teammates and their agents where you are about to work
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, which need not exist yet
    #[arg(value_name = "PATH", required = true, num_args = 1..=rules::MOST_PATHS)]
    paths: Vec<PathBuf>,
    /// What the work is
    #[arg(short = 'm', long)]
    task: String,
    /// A function or type that the work will change; may be repeated
    #[arg(long = "symbol", value_name = "NAME")]
    symbols: Vec<String>,
    /// How long the claim lasts, from 5 to 480 [default: 120]
    #[arg(long, value_parser = clap::value_parser!(i64).range(rules::SHORTEST_TTL_MINUTES..=rules::LONGEST_TTL_MINUTES))]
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

pub fn run(place: &Place, args: &Args, out: &mut dyn Write) -> Result<()> {
    let site = place.surveyed_site()?;
    let request = Request {
        task: args.task.clone(),
        paths: claimable(&site, &place.dir()?, &args.paths)?,
        symbols: args.symbols.clone(),
        ttl_minutes: args.minutes,
        until: args.until_merged.then_some(Until::Merged),
    };
    let granted = claims::make(&site, &Caller::of_command(&site)?, &request)?;
    if args.json {
        print_json(out, &granted)
    } else {
        if let Some(copy) = site.freshness()?.filter(|copy| !copy.current) {
            writeln!(out, "{}", style::caution(printable(&copy.sentence())))?;
        }
        Ok(writeln!(out, "{}", granted_words(&request, &granted))?)
    }
}

pub fn release(place: &Place, args: &ReleaseArgs, out: &mut dyn Write) -> Result<()> {
    let site = place.surveyed_site()?;
    let paths = claimable(&site, &place.dir()?, &args.paths)?;
    let words = release_in_words(&site, &Caller::of_command(&site)?, args.id.as_deref(), paths)?;
    crate::team::exchange::flush(&site)?;
    Ok(writeln!(out, "{words}")?)
}

/// Paths that start from `dir`, as claims spell them.
pub fn claimable(site: &Site, dir: &Path, given: &[impl AsRef<Path>]) -> Result<Vec<String>> {
    // A claim covers whole folders, so a wildcard stands for the folder that it is in.
    let spelled = |path: String| {
        let plain: Vec<&str> = path.split('/').take_while(|part| !part.contains(['*', '?'])).collect();
        Some(plain.join("/")).filter(|path| !path.is_empty()).unwrap_or_else(|| EVERYTHING.to_owned())
    };
    given.iter().map(|path| check::inside(site, dir, path.as_ref()).map(spelled)).collect()
}

pub fn granted_words(request: &Request, granted: &Granted) -> String {
    let (now, claim) = (clock::now(), &granted.claim);
    let mut lines = vec![format!(
        "{} {} {} [claim {}].",
        if granted.renewed { "Renewed the claim on" } else { "Claimed" },
        listed(&claim.terms.paths, 8, 200),
        claim.lasts(now),
        claim.terms.id
    )];
    if request.until.is_some() && !claim.is_until_merged() {
        lines.push(
            "It runs by the clock, since this checkout is not on a branch that waits to be merged."
                .to_owned(),
        );
    }
    if let Some(replaced) = &granted.replaced {
        let task = quote(&replaced.task, rules::MOST_TASK_CHARS);
        lines.push(format!(
            "It takes over the claim of another of your sessions on this branch (task: \"{task}\")."
        ));
    }
    if granted.overlaps.is_empty() {
        lines.push("No teammate's claim overlaps it.".to_owned());
    } else {
        lines.push(format!(
            "It overlaps {}; neither is a lock:",
            count(granted.overlaps.len(), "other claim")
        ));
        lines.extend(
            granted.overlaps.iter().take(SHOWN_OVERLAPS).map(|found| format!("- {}", found.claim.line(now))),
        );
        lines.push(QUOTED_IS_DATA.to_owned());
    }
    lines.join("\n")
}

/// Ends the claim `id`, or else the caller's claims inside `paths`, or else all of the caller's.
pub fn release_in_words(
    site: &Site,
    caller: &Caller,
    id: Option<&str>,
    mut paths: Vec<String>,
) -> Result<String> {
    if let Some(id) = id {
        let was_live = claims::release(site, caller, id)?.released > 0;
        return Ok(format!(
            "Claim {} {}.",
            quote(id, 64),
            if was_live { "is released" } else { "had already ended" }
        ));
    }
    if paths.is_empty() {
        paths.push(EVERYTHING.to_owned());
    }
    let Ended { released, partial } = claims::release_inside(site, caller, &paths)?;
    let name =
        |claim: &rules::Claim| format!("{} [claim {}]", listed(&claim.terms.paths, 8, 200), claim.terms.id);
    let mut lines: Vec<String> = released.iter().map(|claim| format!("Released {}.", name(claim))).collect();
    lines.extend(
        partial.iter().map(|claim| format!("Kept {}, which covers more; release it by its id.", name(claim))),
    );
    if lines.is_empty() {
        let whose = if caller.is_person() { "You have made" } else { "This session has" };
        lines.push(format!(
            "{whose} no claim there to release. Another session's claim is released by its id."
        ));
    }
    Ok(lines.join("\n"))
}
