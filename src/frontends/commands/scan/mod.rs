//! `agentmash scan`: what git history alone says about agents overlapping.

mod text;

use std::collections::HashSet;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use analysis::scan::{Commit, Scan, Signature, scan};
use analysis::time::{DAY, HOUR, duration, iso};
use anyhow::Result;
use githook::HistoryScan;
use serde::Serialize;

use super::{RepoArg, print_json};
use crate::base::clock;
use crate::base::failure::failure;

/// Show from git history alone how often work has collided
#[derive(clap::Args)]
pub struct Args {
    /// The repository, which may be bare [default: the enclosing one]
    path: Option<PathBuf>,
    /// How many days to look back
    #[arg(long, default_value_t = 90, value_parser = clap::value_parser!(u32).range(1..))]
    days: u32,
    /// How close two changes to a file must be to overlap, as in 90m, 24h or 2d
    #[arg(long, default_value = "24h", value_name = "DURATION", value_parser = duration)]
    window: i64,
    /// The branch whose history is read
    #[arg(long, default_value = "HEAD", value_name = "NAME")]
    branch: String,
    /// Count this bot, login or address as an agent. May be repeated
    #[arg(long, value_name = "NAME")]
    agent_bot: Vec<String>,
    /// Skip the replay of merges, which takes most of the time
    #[arg(long)]
    no_merges: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    branch: &'a str,
    since: String,
    days: u32,
    window_hours: f64,
    shallow: bool,
    #[serde(flatten)]
    scan: Scan,
    notes: Vec<String>,
}

const CAVEAT: &str = "These counts are a lower bound: history does not show uncommitted work, or conflicts that a \
                      rebase or a squash resolved. Attribution is a heuristic, and misses an agent that leaves no trace.";

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let dir = RepoArg { repo: Some(repo_arg.dir()?.join(args.path.clone().unwrap_or_default())) }.dir()?;
    let history = HistoryScan::containing(&dir).map_err(|error| match error {
        githook::Error::Spawn(_) => error.into(),
        _ => failure(error, "Run this inside a git repository, or give the path of one."),
    })?;
    let tip = history.commit_named(&args.branch)?.ok_or_else(|| {
        let cause = format!("{} names no commit in {}", args.branch, dir.display());
        failure(cause, "Name a branch that has commits with --branch.")
    })?;
    let since = clock::now() - i64::from(args.days) * DAY;
    let mut notes = Vec::new();

    let meter = Meter::start();
    let mut commits = history.commits(&tip, since, &|done, of| meter.show("Reading commits", done, of))?;
    let replays = !args.no_merges && history.can_replay()?;
    if replays {
        history.replay(&mut commits, &|done, of| meter.show("Replaying merges", done, of))?;
    } else if !args.no_merges {
        notes.push("Merges were not replayed, because that needs git 2.38 or newer.".to_owned());
    }
    let generated = history.generated(&tip, &paths(&commits))?;
    drop(meter);

    let names = args.agent_bot.iter().map(|name| name.to_lowercase());
    let accounts: Vec<[String; 2]> = names.map(|name| [format!("{name}[bot]"), name]).collect();
    let accounts: Vec<[&str; 2]> = accounts.iter().map(|[bot, plain]| [&**bot, plain]).collect();
    let added = args.agent_bot.iter().zip(&accounts).map(|(name, accounts)| Signature::new(name, accounts));
    let known: Vec<Signature<'_>> = agents::SIGNATURES.iter().copied().chain(added).collect();
    let scan = scan(&commits, &known, &generated, args.window);

    if replays && scan.merges.replayed < scan.merges.total {
        let missed = analysis::text::count(scan.merges.total - scan.merges.replayed, "merge");
        notes.push(format!("{missed} could not be replayed, for lack of objects or of common history."));
    }
    if history.is_shallow {
        notes.push(
            "This is a shallow clone. `git fetch --unshallow` brings the rest of its history.".to_owned(),
        );
    }
    notes.push(CAVEAT.to_owned());
    let report = Report {
        branch: &args.branch,
        since: iso(since.max(0)),
        days: args.days,
        window_hours: args.window as f64 / HOUR as f64,
        shallow: history.is_shallow,
        scan,
        notes,
    };
    if args.json { print_json(out, &report) } else { text::print(&report, args.window, out) }
}

fn paths(commits: &[Commit]) -> HashSet<&str> {
    let all = commits.iter().flat_map(|commit| commit.files.iter().chain(commit.conflicts.iter().flatten()));
    all.map(String::as_str).collect()
}

/// One line of progress on a terminal's standard error, which is wiped when the work ends or fails.
struct Meter {
    is_shown: bool,
}

impl Meter {
    fn start() -> Self {
        let meter = Self { is_shown: std::io::stderr().is_terminal() };
        meter.write("Listing commits");
        meter
    }

    fn show(&self, step: &str, done: usize, total: usize) {
        self.write(&format!("{step}: {done} of {total}"));
    }

    /// Padding wipes the line before, so no terminal needs to know an escape sequence.
    fn write(&self, line: &str) {
        if self.is_shown {
            let _ = std::io::stderr().write_all(format!("{line:40}\r").as_bytes());
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.write("");
    }
}
