//! `agentmash digest`: a period of the room's work, for a terminal, a script or a chat.

mod webhook;

use std::io::Write;
use std::time::Duration;

use analysis::digest::wording::{Line, Page};
use analysis::digest::{Digest, Facts, Thresholds, chat, digest};
use analysis::text::{count, quote};
use analysis::time::duration;
use anyhow::{Result, bail, ensure};
use clap::builder::RangedU64ValueParser;
use serde::Serialize;
use tempfile::TempDir;

use super::team::connect::address;
use super::{RepoArg, print_json, style};
use crate::base::clock;
use crate::base::failure::misuse;
use crate::base::home::env;
use crate::base::ids::is_key;
use crate::base::settings::split_link;
use crate::observe::{self, unmerged, withheld};
use crate::store::link::state::Freshness;
use crate::store::link::{Link, credentials};
use crate::store::room::Room;
use crate::team::exchange::Exchange;
use crate::team::http::{PATIENCE, Server};
use crate::workspace::Workspace;
use webhook::Webhook;

const MAX_RECORDS: u32 = 200_000;

/// Sum up who worked on what, where their work met, and what stalled
#[derive(clap::Args)]
pub struct Args {
    /// The period, which ends now, as in 7d, 36h or 90m
    #[arg(long, default_value = "7d", value_name = "DURATION", value_parser = duration)]
    since: i64,
    /// Where the digest goes
    #[arg(long, value_enum, default_value_t = To::Text)]
    to: To,
    /// The same as --to json
    #[arg(long, conflicts_with = "to")]
    json: bool,
    /// Slack's webhook URL, or Telegram's bot token or URL [default: AGENTMASH_DIGEST_WEBHOOK]
    #[arg(long, value_name = "SECRET")]
    webhook: Option<String>,
    /// The Telegram chat [default: AGENTMASH_DIGEST_CHAT_ID]
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    chat_id: Option<String>,
    /// Print what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Show each person's latest task, which is the text of a prompt
    #[arg(long)]
    include_hints: bool,
    /// Add the address of the team's server, without the room key
    #[arg(long)]
    link: bool,
    /// The fewest developers in a hot zone
    #[arg(long, default_value_t = 2, value_name = "N", value_parser = at_least(2))]
    hot_min_devs: usize,
    /// The fewest edits in a hot zone
    #[arg(long, default_value_t = 4, value_name = "N", value_parser = at_least(1))]
    hot_min_edits: usize,
    /// How close two people's edits must be for them to have met
    #[arg(long, default_value = "48h", value_name = "DURATION", value_parser = duration)]
    hot_window: i64,
    /// The fewest files that a listed pair met in
    #[arg(long, default_value_t = 2, value_name = "N", value_parser = at_least(1))]
    pair_min_files: usize,
    /// After how many idle days a branch has stalled
    #[arg(long, default_value_t = 3, value_name = "DAYS", value_parser = clap::value_parser!(u32).range(1..))]
    stall_days: u32,
    /// How long each request to Slack or Telegram may take
    #[arg(long, default_value_t = 10_000, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// The team's server, for a clone that has not joined it. It is only read [default: AGENTMASH_URL]
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// That room's key [default: AGENTMASH_ROOM]
    #[arg(long, value_name = "KEY")]
    room: Option<String>,
    // Stray words are caught here because the parser's own error would quote a secret.
    #[arg(hide = true)]
    stray: Vec<String>,
}

fn at_least(least: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..)
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum To {
    Text,
    Json,
    Slack,
    Telegram,
}

#[derive(Serialize)]
struct Report {
    /// The room's public reference, never its key.
    room: String,
    label: String,
    #[serde(flatten)]
    digest: Digest,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<String>,
    sync: Option<Freshness>,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let chat_id = args.chat_id.clone().or_else(|| env("AGENTMASH_DIGEST_CHAT_ID"));
    let (webhook, pinned) = (destination(args, chat_id.is_some())?, pinned_time()?);
    let mut workspace = repo_arg.surveyed_workspace()?;
    let _scratch = other_room(&workspace, args)?.map(|link| visit(&mut workspace, link)).transpose()?;
    let report = gather(&workspace, args, pinned.unwrap_or_else(clock::now))?;
    let page = report.digest.page(&report.label, notes(&workspace, &report));
    let bodies = match args.to {
        To::Text if !args.json => return print(&page, out),
        To::Text | To::Json => return print_json(out, &report),
        To::Slack => vec![chat::slack(&page)],
        To::Telegram => chat::telegram(&page, chat_id.as_deref()),
    };
    let Some(webhook) = webhook.filter(|_| !args.dry_run) else {
        return bodies.iter().try_for_each(|body| print_json(out, body));
    };
    webhook.send(&bodies, Duration::from_millis(args.timeout.into()))?;
    Ok(writeln!(out, "Sent the digest to {} in {}.", webhook.service(), count(bodies.len(), "message"))?)
}

/// The room that `--server` and `--room`, or their variables, name, unless the workspace follows it already.
fn other_room(workspace: &Workspace, args: &Args) -> Result<Option<Link>> {
    let (url, key) = (args.server.as_deref().map(address), args.room.as_deref());
    let is_asked =
        |link: &Link| url.is_none_or(|url| url == link.url) && key.is_none_or(|key| link.has_had(key));
    let (named, room) = (env("AGENTMASH_URL"), env("AGENTMASH_ROOM"));
    let link = room.as_deref().and_then(split_link);
    let (named, room) = link.map_or((named.as_deref(), room.as_deref()), |(url, key)| (Some(url), Some(key)));
    let is_exported = workspace.settings.team.is_from_environment && named.is_some();
    if workspace.link.as_ref().map_or(url.or(key).is_none() && !is_exported, is_asked) {
        return Ok(None);
    }
    if credentials::link_of(&workspace.home, &workspace.room.id)?.is_some_and(|joined| !is_asked(&joined)) {
        let fix = "Leave --server and --room out, or run `agentmash leave` first.";
        return Err(misuse("this repository has joined another room", fix));
    }
    let link = url.or(named).zip(key.or(room));
    let link = link.map(|(url, key)| Some(Link::new(address(url), None, key.to_owned())));
    link.ok_or_else(|| misuse("a room needs its server and its key", "Give both --server and --room."))
}

/// Reads a room into a copy that lasts as long as the returned folder, so that the repository neither joins the
/// room nor keeps anything of it.
fn visit(workspace: &mut Workspace, link: Link) -> Result<TempDir> {
    let (server, folder) = (Server::of(&link)?, tempfile::tempdir_in(workspace.home.folder("run")?)?);
    let about = server.get("/rooms/self", PATIENCE)?;
    let told = |name: &str| about[name].as_str().map(|text| quote(text, 80));
    let mut settings = (*workspace.settings).clone();
    settings.label = told("label").or(settings.label);
    let link = Link { room_ref: told("room_ref"), ..link };
    *workspace = workspace.visiting(Room::scratch(folder.path())?, link, settings)?;
    Exchange::new(workspace, server, None).catch_up()?;
    workspace.home.forget_locks(&workspace.room.id);
    observe::branches::survey(workspace)?;
    Ok(folder)
}

/// Refuses what cannot work before anything runs. Secrets come from the person, never from a repository's files.
fn destination(args: &Args, has_chat: bool) -> Result<Option<Webhook>> {
    let fix = "Give a webhook with --webhook, and a period with --since.";
    ensure!(args.stray.is_empty(), misuse("`digest` takes only options", fix));
    let fix = "Give the last part of the join link, from `mash_` on.";
    ensure!(args.room.as_deref().is_none_or(is_key), misuse("--room is not a room key", fix));
    let parse = match args.to {
        To::Slack => Webhook::slack,
        To::Telegram if has_chat || args.dry_run => Webhook::telegram,
        To::Telegram => bail!(misuse("no chat is named", "Give --chat-id, or set AGENTMASH_DIGEST_CHAT_ID.")),
        _ if args.webhook.is_none() && args.chat_id.is_none() => return Ok(None),
        _ => bail!(misuse("--webhook and --chat-id need a service", "Add --to slack or --to telegram.")),
    };
    let secret = args.webhook.clone().or_else(|| env("AGENTMASH_DIGEST_WEBHOOK"));
    let fix = "Set AGENTMASH_DIGEST_WEBHOOK, give --webhook, or add --dry-run.";
    ensure!(secret.is_some() || args.dry_run, misuse("no webhook is given", fix));
    secret.map(|secret| parse(secret.trim())).transpose()
}

fn pinned_time() -> Result<Option<i64>> {
    let Some(text) = env("AGENTMASH_DIGEST_NOW") else { return Ok(None) };
    let from_number = || Some(jiff::Timestamp::from_millisecond(text.parse().ok()?).ok()?.as_millisecond());
    let time = super::history::date_or_time(&text).or_else(from_number);
    let fix = "Write it like 2026-01-31T09:00:00Z, or in epoch milliseconds.";
    time.map(Some).ok_or_else(|| misuse("AGENTMASH_DIGEST_NOW is not a time", fix))
}

fn gather(workspace: &Workspace, args: &Args, now: i64) -> Result<Report> {
    let link = workspace.link.as_ref().filter(|_| args.link).map(|link| link.url.clone());
    let fix = "Leave --link out, or run `agentmash join LINK`.";
    ensure!(!args.link || link.is_some(), misuse("this room has no server to link to", fix));
    let since = now - 2 * args.since;
    let mut records: Vec<_> =
        workspace.room.window(since, MAX_RECORDS)?.into_iter().map(|(_, record)| record).collect();
    let cut_at = records.get(MAX_RECORDS as usize - 1).map(|oldest| oldest.ts);
    let mut older = workspace.room.past_edits(cut_at.unwrap_or(since))?;
    if matches!(args.to, To::Slack | To::Telegram) {
        withheld::report::censor(workspace, &mut records, &mut older)?;
    }
    let digest = digest(Facts {
        now,
        span: args.since,
        thresholds: Thresholds {
            hot_min_devs: args.hot_min_devs,
            hot_min_edits: args.hot_min_edits,
            hot_window_ms: args.hot_window,
            pair_min_files: args.pair_min_files,
            stall_days: args.stall_days,
        },
        include_hints: args.include_hints,
        older,
        known_since: workspace.room.known_since()?.max(cut_at).unwrap_or(now),
        truncated: cut_at.is_some(),
        unmerged: unmerged::branches(workspace)?,
        records,
    });
    let sync = workspace.freshness()?;
    Ok(Report { room: workspace.room_ref(), label: workspace.label(), digest, link, sync })
}

fn notes(workspace: &Workspace, report: &Report) -> Vec<Line> {
    let is_behind = report.sync.as_ref().is_some_and(|copy| !copy.current);
    let is_apart = crate::team::invitation(workspace).is_some();
    let gap = "This machine is not up to date with the team's server, so work done elsewhere may be missing.";
    let gap = (is_behind || is_apart).then(|| gap.to_owned());
    let link = report.link.iter().map(|url| format!("The room is at {url}"));
    gap.into_iter().chain(link).map(|text| Line::default().ours(text)).collect()
}

fn print(page: &Page, out: &mut dyn Write) -> Result<()> {
    let plain = |line: &Line| line.render(str::to_owned, str::to_owned);
    if !page.sections.is_empty() {
        writeln!(out, "{}", style::strong(plain(&page.title)))?;
    }
    writeln!(out, "{}", page.headline)?;
    for section in &page.sections {
        writeln!(out, "\n{}", style::strong(section.heading))?;
        section.lines.iter().try_for_each(|line| writeln!(out, "  {}", plain(line)))?;
    }
    Ok(())
}
