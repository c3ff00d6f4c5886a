//! `agentmash check`

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use analysis::advisory::{Context, Occasion, advisory, lines_phrase};
use analysis::diff::{self, Lines};
use analysis::forecast::Verdict;
use analysis::holder::{Act, Holder, Place as Where, Source};
use analysis::presence::Presence;
use analysis::record::Maker;
use analysis::teammate::Asker;
use analysis::text::{ago, clean, count, printable, quote};
use analysis::time::iso;
use anyhow::Result;
use githook::{Checkout, resolve_links};
use serde::Serialize;

use super::{Place, print_json, style};
use crate::evidence::{Pending, Question, former_name};
use crate::failure::failure;
use crate::home::env;
use crate::observe::file::{Cause, Look, observe};
use crate::site::Site;
use crate::{clock, faults, unmerged};

/// Show who else is in some files, where, and whether their work will conflict with this checkout's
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

struct Checked {
    path: String,
    line_count: u32,
    holders: Vec<Holder>,
}

pub fn run(place: &Place, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let (started, site) = (clock::now(), place.surveyed_site()?);
    let paths = if args.paths.is_empty() { changed_here(&site)? } else { named(&site, place, &args.paths)? };
    let (asker, actor) = asker(&site)?;
    let mut files = Vec::new();
    for path in paths {
        if site.ignores(&path)? {
            files.push(Checked { path, line_count: 0, holders: Vec::new() });
            continue;
        }
        let look = observe(&site, &path, Cause::FOUND)?;
        let question = Question {
            site: &site,
            asker: &asker,
            actor,
            shown: false,
            look: &look,
            pending: &Pending::Nothing,
            deadline: None,
        };
        files.push(Checked {
            path,
            line_count: look.content.lines().count() as u32,
            holders: question.holders(),
        });
    }
    if args.json {
        print_json(
            out,
            &serde_json::json!({ "files": files.iter().map(|file| wire(&site, file)).collect::<Vec<_>>() }),
        )?;
    } else {
        print(&site, &files, out)?;
    }
    // What could not be read must not pass for a free file.
    for (_, entry) in faults::since(started).iter().filter(|(_, entry)| entry.pid == std::process::id()) {
        writeln!(anstream::stderr(), "{} {}", style::caution("warning:"), printable(&entry.message))?;
    }
    let conflicts =
        files.iter().flat_map(|file| &file.holders).any(|holder| holder.verdict == Verdict::Conflict);
    Ok(if args.exit_code && conflicts { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// An agent that runs this in its shell asks as its session. Anyone else asks as a person in this checkout.
fn asker(site: &Site) -> Result<(Asker, Option<i64>)> {
    let session = agents::ALL.iter().find_map(|agent| env(agent.env.session_id?));
    if let Some(actor) = session.map(|session| site.room.actor(&session, None)).transpose()?.flatten() {
        return Ok((crate::hook::asker(site, &actor)?, Some(actor.key)));
    }
    let (developer, began, warn_self) = (site.developer(), clock::now(), site.settings.warn_self);
    Ok((
        Asker {
            developer,
            session_id: None,
            agent_id: None,
            began,
            warn_self,
            earlier_subagents: Vec::new(),
        },
        None,
    ))
}

/// The files that differ from where this checkout left trunk. A moved file is checked under its new name.
fn changed_here(site: &Site) -> Result<Vec<String>> {
    let mut paths: BTreeSet<String> =
        site.checkout().dirty(None)?.into_iter().map(|entry| entry.path).collect();
    let Some(head) = site.head.commit else { return Ok(paths.into_iter().collect()) };
    let upstream =
        site.head.branch.as_deref().map(|branch| site.repo.upstream(branch)).transpose()?.flatten();
    let from_upstream =
        || upstream.map_or(Ok(None), |upstream| site.merge_base(upstream.tip, &site.repo, head));
    let fork =
        site.fork(&site.repo, head)?.map_or_else(from_upstream, |fork| Ok(Some(fork)))?.unwrap_or(head);
    let new: Vec<String> = paths
        .iter()
        .filter(|path| matches!(site.repo.blob_id(Some(head), path), Ok(None)))
        .cloned()
        .collect();
    paths.extend(
        site.repo.changes_between(&[(Some(fork), head)])?.into_iter().flatten().map(|change| change.path),
    );
    if site.room.dirty_snapshots(&site.id)?.iter().any(|(_, _, missing)| *missing) {
        for path in new {
            former_name(site, &Look::take(site, &path)?, Some(head))?.map(|former| paths.remove(&former));
        }
    }
    Ok(paths.into_iter().collect())
}

/// A folder stands for the files under it that anyone has changed.
fn named(site: &Site, place: &Place, given: &[PathBuf]) -> Result<Vec<String>> {
    let (dir, checkout) = (place.dir()?, site.checkout());
    let mut paths: Vec<String> = Vec::new();
    for path in given {
        let full = resolve_links(&dir.join(path));
        let is_inside = Checkout::containing(&full).is_some_and(|found| found == *checkout);
        let relative = if full == checkout.top { Some(String::new()) } else { checkout.relative(&full) };
        let Some(relative) = relative.filter(|_| is_inside) else {
            let cause =
                format!("{} is not part of the repository at {}", path.display(), checkout.top.display());
            return Err(failure(
                cause,
                "Name a file in this working tree, or choose its repository with --repo.",
            ));
        };
        if !full.is_dir() {
            paths.push(relative);
            continue;
        }
        let mut changed: BTreeSet<String> = changed_here(site)?.into_iter().collect();
        changed.extend(site.room.branch_files(&site.repo_id())?.into_iter().map(|(_, path)| path));
        changed.extend(
            unmerged::checkouts(site)?.into_iter().flat_map(|seen| seen.uncommitted).map(|(path, _)| path),
        );
        paths.extend(changed.into_iter().filter(|path| checkout.top.join(path).starts_with(&full)));
    }
    let mut seen = BTreeSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    Ok(paths)
}

#[derive(Serialize)]
struct WireFile<'a> {
    path: &'a str,
    level: Option<&'static str>,
    advisory: Option<String>,
    holders: Vec<WireHolder<'a>>,
}

#[derive(Serialize)]
struct WireHolder<'a> {
    developer: &'a str,
    source: Source,
    branch: Option<&'a str>,
    file_path: &'a str,
    forecast: Verdict,
    lines: Vec<[u32; 2]>,
    symbols: [&'a str; 0],
    confidence: &'static str,
    level: &'static str,
    same_tree: bool,
    change: &'static str,
    moved_to: Option<&'a str>,
    conflict_lines: Vec<[u32; 2]>,
    declaration: Option<&'a str>,
    session_id: Option<&'a str>,
    agent_id: Option<&'a str>,
    commit: Option<&'a str>,
    task_hint: Option<String>,
    presence: Option<Presence>,
    last_touched: String,
}

fn wire<'a>(site: &Site, file: &'a Checked) -> WireFile<'a> {
    let (now, show_hints) = (clock::now(), site.settings.share_hints);
    let numbered =
        |ranges: &[Lines]| ranges.iter().map(|lines| diff::numbered(lines, file.line_count)).collect();
    let holder = |holder: &'a Holder| {
        let (change, moved_to) = match &holder.act {
            Act::Changed | Act::Neighbour => ("changed", None),
            Act::Created => ("created", None),
            Act::Deleted => ("deleted", None),
            Act::Moved(to) => ("moved", Some(to.as_str())),
            Act::AboutToWrite => ("pending", None),
        };
        WireHolder {
            developer: &holder.author.developer,
            source: holder.source,
            branch: holder.branch.as_deref(),
            file_path: &holder.file_path,
            forecast: holder.verdict,
            lines: numbered(&holder.lines),
            symbols: [],
            confidence: if holder.act == Act::Neighbour { "low" } else { "medium" },
            level: holder.level(now).tag(),
            same_tree: holder.place == Where::Here,
            change,
            moved_to,
            conflict_lines: numbered(&holder.conflicts),
            declaration: holder.declaration.as_deref(),
            session_id: holder.author.session_id.as_deref(),
            agent_id: holder.author.agent_id.as_deref(),
            commit: holder.author.commit.as_deref(),
            task_hint: holder.author.hint.as_deref().filter(|_| show_hints).map(|hint| clean(hint, 500)),
            presence: holder.author.presence,
            last_touched: iso(holder.author.ts),
        }
    };
    let context =
        Context { path: &file.path, line_count: file.line_count, occasion: Occasion::Look, now, show_hints };
    WireFile {
        path: &file.path,
        level: file.holders.first().map(|holder| holder.level(now).tag()),
        advisory: advisory(&file.holders.iter().collect::<Vec<_>>(), context),
        holders: file.holders.iter().map(holder).collect(),
    }
}

fn print(site: &Site, files: &[Checked], out: &mut dyn Write) -> Result<()> {
    if files.is_empty() {
        return Ok(writeln!(
            out,
            "There are no changed files to check. Name a file to see who else is in it."
        )?);
    }
    let now = clock::now();
    let worst = |file: &Checked| file.holders.iter().map(|holder| holder.verdict).max();
    let mut ordered: Vec<&Checked> = files.iter().collect();
    ordered.sort_by_key(|file| std::cmp::Reverse(worst(file)));
    for file in ordered {
        let Some(first) = file.holders.first() else {
            writeln!(out, "{}  {}", printable(&file.path), style::faint("nobody else"))?;
            continue;
        };
        writeln!(out, "{}  {}", style::strong(printable(&file.path)), style::faint(first.level(now).tag()))?;
        file.holders
            .iter()
            .try_for_each(|holder| print_holder(holder, file.line_count, site.settings.share_hints, out))?;
    }
    let conflicts = files.iter().filter(|file| worst(file) == Some(Verdict::Conflict)).count();
    let shared = files.iter().filter(|file| !file.holders.is_empty()).count();
    Ok(writeln!(
        out,
        "\n{} checked: {shared} with someone else in it, {conflicts} forecast to conflict.",
        count(files.len(), "file")
    )?)
}

fn print_holder(holder: &Holder, line_count: u32, show_hints: bool, out: &mut dyn Write) -> Result<()> {
    let verdict = match holder.verdict {
        Verdict::Conflict => style::bad("conflict"),
        Verdict::Unknown => style::caution("unknown "),
        Verdict::Clean => style::good("clean   "),
    };
    let lines =
        lines_phrase(if holder.conflicts.is_empty() { &holder.lines } else { &holder.conflicts }, line_count);
    let within =
        holder.declaration.as_deref().map(|name| format!(" in {}", quote(name, 60))).unwrap_or_default();
    let lines = lines.map_or_else(|| "the whole file".to_owned(), |lines| format!("{lines}{within}"));
    let what = match &holder.act {
        Act::Changed => lines,
        Act::AboutToWrite => format!("about to change {lines}"),
        Act::Created => "created it".to_owned(),
        Act::Deleted => "deleted it".to_owned(),
        Act::Moved(to) => format!("moved it to {}", printable(to)),
        Act::Neighbour => format!("next door, in {}", printable(&holder.file_path)),
    };
    let how = match (holder.author.maker, holder.author.presence) {
        (Maker::Agent, presence) => format!("agent, {}", presence.unwrap_or(Presence::Silent).word()),
        (Maker::Commit, _) => "committed".to_owned(),
        (Maker::Unknown, _) => "uncommitted".to_owned(),
    };
    let branch = quote(holder.branch.as_deref().unwrap_or("no branch"), 120);
    let place = match &holder.place {
        Where::Here => "this working tree".to_owned(),
        Where::Checkout(folder) => format!("{branch} in {}", quote(folder, 60)),
        Where::Elsewhere | Where::Branch => branch,
        Where::Trunk => format!("trunk ({branch})"),
    };
    let facts = style::faint(format!("{how} · {}", ago(clock::now() - holder.author.ts)));
    writeln!(out, "  {verdict}  {what} · {} · {place}  {facts}", quote(&holder.author.developer, 80))?;
    let hint = holder.author.hint.as_deref().filter(|_| show_hints);
    Ok(hint.map_or(Ok(()), |hint| {
        writeln!(out, "            {}", style::faint(format!("\"{}\"", clean(hint, 100))))
    })?)
}
