//! `agentmash check`

mod json;
pub(super) mod text;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use analysis::forecast::Verdict;
use analysis::holder::Holder;
use analysis::teammate::Asker;
use analysis::text::printable;
use anyhow::Result;
use githook::{Checkout, resolve_links};

use super::{Place, print_json, style};
use crate::evidence::{Pending, Question, former_name};
use crate::failure::failure;
use crate::home::env;
use crate::observe::file::{Cause, Look, observe};
use crate::site::Site;
use crate::{clock, faults, unmerged};

/// The newest records that are searched for the files under a folder.
const MOST_RECORDS: u32 = 50_000;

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

pub(super) struct Checked {
    pub path: String,
    pub line_count: u32,
    pub holders: Vec<Holder>,
}

/// Finds everyone else in one file, whatever has been said of them before.
pub(super) fn examine(site: &Site, path: String) -> Result<Checked> {
    if site.ignores(&path)? {
        return Ok(Checked { path, line_count: 0, holders: Vec::new() });
    }
    let ((asker, actor), look) = (asker(site)?, observe(site, &path, Cause::FOUND)?);
    let question = Question {
        site,
        asker: &asker,
        actor,
        shown: false,
        look: &look,
        pending: &Pending::Nothing,
        deadline: None,
    };
    Ok(Checked { path, line_count: look.content.lines().count() as u32, holders: question.holders() })
}

pub fn run(place: &Place, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let (started, site) = (clock::now(), place.surveyed_site()?);
    let paths = if args.paths.is_empty() { changed_here(&site)? } else { named(&site, place, &args.paths)? };
    let files: Vec<Checked> = paths.into_iter().map(|path| examine(&site, path)).collect::<Result<_>>()?;
    if args.json {
        print_json(out, &json::answer(&site, &files))?;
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

/// The files with unmerged work of anyone's, and those that trunk has changed since this checkout left it.
fn changed_anywhere(site: &Site) -> Result<BTreeSet<String>> {
    let mut changed: BTreeSet<String> = changed_here(site)?.into_iter().collect();
    changed.extend(site.room.branch_files(&site.repo_id())?.into_iter().map(|(_, path)| path));
    changed.extend(
        unmerged::checkouts(site)?.into_iter().flat_map(|seen| seen.uncommitted).map(|(path, _)| path),
    );
    let received = site.room.window(site.horizon(), MOST_RECORDS)?.into_iter().map(|(_, record)| record);
    let here: Vec<String> = site.room.checkouts()?.into_iter().map(|(id, _)| id).collect();
    let elsewhere = received.filter(|record| record.checkout_id.as_ref().is_none_or(|id| !here.contains(id)));
    changed.extend(elsewhere.filter_map(|record| record.file_path));
    if let Some((head, trunk)) = site.head.commit.zip(site.trunk()?)
        && let Some(fork) = site.fork(&site.repo, head)?
    {
        let gained = site.repo.changes_between(&[(Some(fork), trunk.tip)])?.into_iter().flatten();
        changed.extend(gained.map(|change| change.from.unwrap_or(change.path)));
    }
    Ok(changed)
}

/// A folder stands for the files under it that anyone has changed.
fn named(site: &Site, place: &Place, given: &[PathBuf]) -> Result<Vec<String>> {
    let (dir, checkout) = (place.dir()?, site.checkout());
    // A path in a teammate's record could lead anywhere.
    let is_plain = |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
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
        let changed = changed_anywhere(site)?;
        paths.extend(
            changed.into_iter().filter(|path| is_plain(path) && checkout.top.join(path).starts_with(&full)),
        );
    }
    let mut seen = BTreeSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    Ok(paths)
}
