//! `agentmash history`

use std::io::Write;
use std::path::{Component, Path};

use analysis::claims::relative_path;
use analysis::text::count;
use analysis::time::{MINUTE, duration, iso};
use analysis::view::blocks::{Block, Filter, blocks};
use anyhow::Result;
use serde_json::json;

use super::{RepoArg, print_json, style};
use crate::base::clock;
use crate::base::failure::failure;
use crate::services::view::survey::records;

const MAX_RECORDS: usize = 250_000;
const MAX_FILES: usize = 4;

/// Show past work in blocks: one session on one task without a break
#[derive(clap::Args)]
pub struct Args {
    /// Only developers with this in their name
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    /// Only work in files with this in their path. With ./ in front, exactly this file or folder
    #[arg(long)]
    path: Option<String>,
    /// An age such as 90m, 6h or 3d, a date in UTC, or a time such as 2026-03-01T09:00Z
    #[arg(long, value_name = "WHEN", default_value = "24h", value_parser = moment)]
    since: i64,
    /// The same forms as --since [default: now]
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    until: Option<i64>,
    /// The most blocks to show, newest first
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Print the blocks as JSON
    #[arg(long)]
    json: bool,
}

fn moment(text: &str) -> Result<i64, &'static str> {
    let age =
        duration(text).ok().filter(|_| text.ends_with(char::is_alphabetic)).map(|age| clock::now() - age);
    age.or_else(|| date_or_time(text)).ok_or("write it as in 90m, 6h, 3d, 2026-03-01 or 2026-03-01T09:00Z")
}

/// A date stands for its start in UTC.
pub fn date_or_time(text: &str) -> Option<i64> {
    let time = text.parse().or_else(|_| format!("{text}T00:00Z").parse());
    time.ok().map(jiff::Timestamp::as_millisecond)
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    if args.until.is_some_and(|until| until <= args.since) {
        return Err(failure("the period ends before it begins", "Give a --since that is before --until."));
    }
    let (began, workspace) = (clock::now(), repo_arg.surveyed_workspace()?);
    let in_repository = |given: &String| {
        let path = Path::new(given);
        if path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Ok(analysis::path::slashed(path));
        }
        let full = repo_arg.dir()?.join(path);
        let inside = full
            .strip_prefix(&workspace.checkout().top)
            .ok()
            .map(|it| format!("./{}", analysis::path::slashed(it)));
        inside.as_deref().and_then(relative_path).map(|exact| format!("./{exact}")).ok_or_else(|| {
            failure(format!("{given} is not a path in this repository"), "Name one without `..` in it.")
        })
    };
    let filter =
        Filter { person: args.person.clone(), path: args.path.as_ref().map(in_repository).transpose()? };
    let records = records(&workspace, args.since, args.until.unwrap_or(i64::MAX), MAX_RECORDS)?;
    let found = blocks(&records, &filter, args.limit, if args.json { usize::MAX } else { MAX_FILES });
    let truncated = records.len() >= MAX_RECORDS;
    let kept_days = workspace.settings.memory_days;
    // `--since 7d` was read a moment ago, and is not more than 7 days.
    let exceeds_kept = args.since < began - workspace.settings.memory() - MINUTE;
    if args.json {
        let until = args.until.unwrap_or_else(clock::now);
        let answer = json!({
            "since": args.since, "until": until, "truncated": truncated, "kept_days": kept_days,
            "exceeds_kept": exceeds_kept, "blocks": found,
        });
        return print_json(out, &answer);
    }

    let mut day = String::new();
    for block in &found.items {
        let date = stamp(block.end).0;
        if date != day {
            writeln!(out, "{}{}", if day.is_empty() { "" } else { "\n" }, style::titled(&date, "UTC"))?;
            day = date;
        }
        print_block(block, out)?;
    }
    if found.total == 0 {
        writeln!(out, "No work matches.")?;
    } else if found.total > found.items.len() {
        let rest = count(found.total - found.items.len(), "earlier block");
        writeln!(out, "\n{}", style::faint(format!("and {rest}; --limit shows more")))?;
    }
    if exceeds_kept {
        let days = count(kept_days as usize, "day");
        let warning = format!("The room keeps {days}, so this period reaches back further than its records.");
        writeln!(out, "{}{}", if found.total == 0 { "" } else { "\n" }, style::caution(warning))?;
    }
    if truncated {
        writeln!(out, "{}", style::caution(format!("Only the newest {MAX_RECORDS} records were read.")))?;
    }
    Ok(())
}

/// The date, and the time to the minute.
fn stamp(ts: i64) -> (String, String) {
    let stamp = iso(ts);
    let (date, time) = stamp.split_once('T').unwrap_or_default();
    (date.to_owned(), time.chars().take(5).collect())
}

fn print_block(block: &Block, out: &mut dyn Write) -> Result<()> {
    let author_kind = match block.kind {
        "person" => Some("by hand"),
        "unknown" => Some("found on disk"),
        _ => block.client.as_deref().map(|id| agents::by_id(id).map_or(id, |agent| agent.name)),
    };
    let counted = |n, noun| (n > 0).then(|| count(n, noun));
    let (edits, commits) = (counted(block.edits, "edit"), counted(block.commits, "commit"));
    let facts = style::facts([author_kind.map(str::to_owned), block.branch.clone(), edits, commits]);
    let (start, end) = (stamp(block.start).1, stamp(block.end).1);
    writeln!(out, "\n{start}–{end}  {}  {facts}", style::strong(&block.developer))?;
    if let Some(task) = &block.task {
        writeln!(out, "{:13}\"{task}\"", "")?;
    }
    let mut files = block.files.items.clone();
    files.extend(counted(block.files.total - files.len(), "more file"));
    if !files.is_empty() {
        writeln!(out, "{:13}{}", "", files.join(", "))?;
    }
    Ok(())
}
