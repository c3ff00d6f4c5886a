//! `agentmash status`

use std::io::Write;

use agents::install::Installed;
use analysis::activity::{Activity, MAX_RECORDS, Session, activity};
use analysis::claims::Claim;
use analysis::collision::Verdict;
use analysis::presence::Presence;
use analysis::record::AuthorKind;
use analysis::text::{ago, count, printable, quote};
use analysis::time::{DAY, MINUTE};
use analysis::unmerged::{Work, at_a_glance};
use analysis::view::contested::ContestedFile;
use anyhow::Result;
use serde::Serialize;

use super::connection::{Personal, state_of};
use super::{RepoArg, print_json, print_lines, print_section, style};
use crate::base::settings::Settings;
use crate::base::{clock, faults};
use crate::collisions::contests;
use crate::observe::unmerged::{self, Seen};
use crate::services::trouble::Caveats;
use crate::store::link::state::{Freshness, State};
use crate::store::stand_in::StandIn;
use crate::team::claims;
use crate::workspace::Workspace;

/// The lists are cut to fit a screen.
const MAX_FILES: usize = 5;
const MAX_CONTESTS: usize = 10;
const MAX_SESSIONS: usize = 20;

/// Show who is working on what
#[derive(clap::Args)]
pub struct Args {
    /// Print the room as JSON
    #[arg(long)]
    json: bool,
    /// Keep the answer up to date, with forecast conflicts first, until interrupted
    #[arg(long, conflicts_with = "json")]
    watch: bool,
    /// How far back to look [default: 60]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=525_600))]
    minutes: Option<u32>,
}

/// Protocol 1's `/activity` answer, with more fields.
#[derive(Serialize)]
struct Status {
    room_ref: String,
    label: String,
    #[serde(flatten)]
    activity: Activity,
    contested_files: Vec<ContestedFile>,
    claims: Vec<Claim>,
    unmerged: Vec<Work>,
    unmerged_count: usize,
    /// Checkouts that the room sees only on disk.
    unreported_checkouts: Vec<Seen>,
    memory_days: u32,
    window_minutes: u32,
    stream_diffs: bool,
    recent_diffs: [(); 0],
    you: Vec<String>,
    /// Present with a team server.
    #[serde(skip_serializing_if = "Option::is_none")]
    sync: Option<Freshness>,
    #[serde(flatten)]
    caveats: Caveats,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    if args.watch {
        return super::status_watch::run(repo_arg, out, &|workspace, out| {
            let status = gather(workspace, args.minutes)?;
            print_conflicts(&status.contested_files, out)?;
            print(workspace, &status, out)
        });
    }
    let _stand_in = StandIn::if_needed(&repo_arg.checkout()?)?;
    let (status, workspace) =
        repo_arg.look(|workspace| Ok((gather(&workspace, args.minutes)?, workspace)))?;
    if args.json { print_json(out, &status) } else { print(&workspace, &status, out) }
}

fn gather(workspace: &Workspace, minutes: Option<u32>) -> Result<Status> {
    let minutes = minutes.unwrap_or(workspace.settings.activity_min);
    let since = clock::now() - i64::from(minutes) * MINUTE;
    let window = workspace.room.window(since, MAX_RECORDS)?;
    let checkouts = unmerged::checkouts(workspace)?;
    let work = unmerged::work(workspace, &checkouts)?;
    Ok(Status {
        room_ref: workspace.room_ref(),
        label: workspace.label(),
        contested_files: ContestedFile::all(&contests::in_repository(workspace, since)?, &window),
        activity: activity(window, clock::now()),
        claims: claims::live(&workspace.room)?,
        unmerged_count: work.len(),
        unmerged: at_a_glance(work),
        unreported_checkouts: unmerged::unreported(workspace, checkouts)?,
        memory_days: workspace.settings.memory_days,
        window_minutes: minutes,
        stream_diffs: workspace.link.is_some() && State::of(&workspace.room)?.stream_diffs,
        recent_diffs: [],
        you: vec![workspace.recorder.developer().to_lowercase()],
        sync: workspace.freshness()?,
        caveats: Caveats::of(workspace)?,
    })
}

fn is_set_up(settings: &Settings) -> bool {
    let is_connected = |personal: Personal| {
        let state = |agent| state_of(&personal.machine().settings(agent), true);
        agents::ALL.iter().any(|&agent| state(agent).is_ok_and(|state| state != Installed::Absent))
    };
    settings.configured || Personal::find().is_ok_and(is_connected)
}

fn print(workspace: &Workspace, status: &Status, out: &mut dyn Write) -> Result<()> {
    let (now, sessions, contested_files) = (clock::now(), &status.activity.sessions, &status.contested_files);
    let period = format!("· the last {} min", status.window_minutes);
    writeln!(out, "{}", style::titled(quote(&status.label, 80), period))?;
    if let Some(copy) = status.sync.as_ref().filter(|copy| copy.current && copy.error.is_none()) {
        writeln!(out, "{}", style::faint(printable(&copy.sentence())))?;
    }
    status.caveats.sentences().try_for_each(|sentence| writeln!(out, "{}", style::caution(sentence)))?;
    if sessions.is_empty() && !status.caveats.is_blind() {
        let hint = match is_set_up(&workspace.settings) {
            true => "",
            false => " Run `agentmash login` or `agentmash init`, so that agents report.",
        };
        writeln!(out, "\nNobody has reported any work.{hint}")?;
    }
    let mut ordered: Vec<&Session> = sessions.iter().collect();
    ordered.sort_by_key(|session| session.presence);
    for session in ordered.iter().take(MAX_SESSIONS) {
        print_session(session, now, workspace.settings.share_hints, out)?;
    }
    print_rest(out, "\n", sessions.len(), MAX_SESSIONS, "more session")?;

    print_section(out, &style::strong("Claims"), status.claims.iter().map(|claim| claim.line(now)))?;

    let rows = contested_files.iter().take(MAX_CONTESTS).map(contested_row);
    print_section(out, &style::strong("Changed by more than one"), rows)?;
    print_rest(out, "  ", contested_files.len(), MAX_CONTESTS, "more file")?;

    let rows = status.unmerged.iter().map(|work| {
        let files = style::first_paths(work.files.iter().map(|file| &file.file_path), work.file_count);
        let facts = format!("{} · {}", quote(&work.developer, 80), ago(now - work.last_ts));
        format!("{}  {}  {files}", quote(&work.branch, 120), style::faint(facts))
    });
    print_section(out, &style::strong("Unmerged branches"), rows)?;
    print_rest(out, "  ", status.unmerged_count, status.unmerged.len(), "other")?;

    let rows = status.unreported_checkouts.iter().map(|seen| {
        let branch = quote(seen.branch.as_deref().unwrap_or("no commits"), 120);
        let facts = format!("{branch} · {}", count(seen.uncommitted_files, "uncommitted file"));
        format!("{}  {}", style::plain(seen.path.display()), style::faint(facts))
    });
    let title = style::titled("Checkouts that report nothing", "(their files are still compared)");
    print_section(out, &title, rows)?;

    if workspace.settings.disabled {
        writeln!(out, "\n{}", style::caution("AGENTMASH_DISABLE is on here, so nothing is reported."))?;
    }
    if let faults @ 1.. = faults::since(now - DAY).len() {
        let line =
            format!("Hooks logged {} in the last day; run `agentmash doctor`.", count(faults, "fault"));
        writeln!(out, "\n{}", style::caution(line))?;
    }
    Ok(())
}

/// What a watcher must not miss, for the top of the screen.
fn print_conflicts(files: &[ContestedFile], out: &mut dyn Write) -> Result<()> {
    let conflicts = files.iter().filter(|file| file.forecast == Verdict::Conflict && !file.resolved).count();
    if conflicts > 0 {
        writeln!(out, "{}", style::bad(format!("{} forecast", count(conflicts, "conflict"))))?;
        let shown = files.iter().take(conflicts.min(MAX_CONTESTS));
        print_lines(out, shown.map(|file| format!("  {}", contested_row(file))))?;
        writeln!(out)?;
    }
    Ok(())
}

fn contested_row(file: &ContestedFile) -> String {
    format!("{}  {}", style::caution(printable(&file.file_path)), style::faint(file.facts()))
}

fn print_rest(out: &mut dyn Write, indent: &str, total: usize, shown: usize, noun: &str) -> Result<()> {
    if total > shown {
        writeln!(out, "{indent}{}", style::faint(format!("and {}", count(total - shown, noun))))?;
    }
    Ok(())
}

fn print_session(session: &Session, now: i64, show_hints: bool, out: &mut dyn Write) -> Result<()> {
    let state = match (session.author_kind, session.presence) {
        (AuthorKind::Commit, _) => {
            style::faint(format!("committed {}", quote(session.session_id.trim_start_matches("commit-"), 12)))
        }
        (AuthorKind::Person, _) => style::faint("editing by hand"),
        (AuthorKind::Unknown, _) => style::faint("changed by hand, or by a tool that does not report"),
        (_, Presence::Working) => style::good("working"),
        (_, Presence::Idle) => style::caution("idle"),
        (_, presence) => style::faint(presence.word()),
    };
    let agent = session.client.as_deref().map(|id| agents::by_id(id).map_or(id, |agent| agent.name));
    let agent = agent.map(|name| {
        format!("{} {}", quote(name, 40), quote(&session.session_id, 200).chars().take(8).collect::<String>())
    });
    let branch = session.git_branch.as_deref().map(|branch| quote(branch, 120));
    let facts = style::facts([agent, branch, Some(ago(now - session.last_seen_ts))]);
    writeln!(out, "\n{}  {state}  {facts}", style::strong(quote(&session.developer, 80)))?;
    if let Some(hint) = session.task_hint.as_deref().filter(|_| show_hints) {
        writeln!(out, "  \"{}\"", quote(hint, 110))?;
    }
    for file in session.files.iter().take(MAX_FILES) {
        let summary = quote(file.change_summary.as_deref().unwrap_or_default(), 100);
        let member =
            file.agent_type.as_deref().map(|name| format!("{}  ", quote(name, 64))).unwrap_or_default();
        writeln!(out, "  {}  {member}{}", printable(&file.file_path), style::faint(summary))?;
    }
    print_rest(out, "  ", session.files.len(), MAX_FILES, "more file")
}
