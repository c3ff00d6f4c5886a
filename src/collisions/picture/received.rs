//! The sides on other machines, of whose files the room has only footprints.

use std::collections::BTreeMap;
use std::rc::Rc;

use analysis::collision::reported::{Reported, by_tree};
use analysis::collision::{Author, Place};
use analysis::picture::Side;
use analysis::presence::Presence;
use analysis::record::{CheckoutId, Record};
use anyhow::Result;
use githook::{ObjectId, object_id};

use super::sides::Finder;
use super::work::{File, Report, State, Work};
use crate::base::clock;
use crate::collisions::evidence::is_plain;
use crate::workspace::Workspace;

/// Their fetched branch is the same work, so it is brought up to date where there is one.
pub fn add(finder: &Finder<'_>, works: &mut Vec<Work>) -> Result<()> {
    let workspace = finder.workspace;
    let mut trees = BTreeMap::<(Option<CheckoutId>, Option<String>), (Author, Vec<File>)>::new();
    for path in workspace.room.received_files()?.iter().filter(|path| is_plain(path)) {
        for reported in by_tree(&workspace.room.received_for(path)?) {
            let Some(file) = file_of(finder, &reported)? else { continue };
            let tree = (reported.newest.checkout_id.clone(), reported.newest.branch.clone());
            trees.entry(tree).or_insert_with(|| (Author::of(reported.edit, None), Vec::new())).1.push(file);
        }
    }
    for ((checkout, branch), (editor, files)) in trees {
        let is_it = |edit: &Record| edit.checkout_id == checkout && edit.branch == branch;
        let author = finder.reporter(is_it)?.unwrap_or(editor);
        let is_active =
            author.presence.map_or(clock::now() - author.ts <= Presence::SILENT_AFTER, Presence::is_here);
        let side = Side {
            branch: branch.clone(),
            place: Place::Elsewhere,
            checkout,
            author,
            is_active,
            ..Side::default()
        };
        let repo = workspace.repo.clone();
        let mut work = Work {
            side,
            short: branch,
            repo,
            tip: None,
            fork: None,
            top: None,
            files,
            submodules: Vec::new(),
        };
        let tip = work.files.iter().find_map(|file| work.tip_of(file));
        if !workspace.lines.will_meet(&workspace.repo, tip, work.short.as_deref())? {
            continue;
        }
        // The new path of a committed move has a record too, as if the file were new.
        let arrivals: Vec<String> =
            work.files.iter().filter(|it| it.is_moved()).map(|it| it.path.clone()).collect();
        for file in std::mem::take(&mut work.files) {
            let is_arrival = !file.is_moved() && arrivals.contains(&file.path);
            if !is_arrival && !finder.trunk_has(&work, &file, |trunks| work.rebuilt(&file, &[trunks]))? {
                work.files.push(file);
            }
        }
        let is_fetched =
            |it: &&mut Work| it.side.place == Place::Branch && it.short.is_some() && it.short == work.short;
        match works.iter_mut().find(is_fetched) {
            _ if work.files.is_empty() => (),
            Some(fetched) => bring_up_to_date(fetched, work)?,
            None => works.push(work),
        }
    }
    Ok(())
}

/// `None` for work that is undone, merged or too old.
fn file_of(finder: &Finder<'_>, reported: &Reported<'_>) -> Result<Option<File>> {
    let (Workspace { repo, settings, .. }, state) = (finder.workspace, reported.file);
    // Without a footprint, work cannot be seen to land, so it counts only while it is fresh.
    let since = if state.footprint.is_some() { settings.horizon() } else { settings.window_start() };
    if reported.edit.ts < since
        || state.footprint.as_ref().is_some_and(|footprint| footprint.bases.is_empty())
    {
        return Ok(None);
    }
    let fetched = |hex: &str| object_id(hex).filter(|commit| repo.can_look_up(*commit, &state.path));
    let against =
        reported.bases().iter().take(3).find_map(|base| Some((fetched(&base.commit)?, base.shape.clone())));
    let fork: Option<ObjectId> =
        against.as_ref().map_or(Ok(None), |(commit, _)| finder.fork(repo, *commit))?;
    let footprint = state.footprint.clone().unwrap_or_default();
    let report = Report {
        against: against.filter(|_| !reported.has_uncommitted_move()),
        fork,
        commits: footprint.commits.iter().take(32).filter_map(|hex| object_id(hex)).collect(),
        mode: footprint.mode,
        exports: state.exports.clone(),
        fallback: footprint.bases.into_iter().last().map(|base| (base.commit, base.shape)),
    };
    let is_new = fork.is_some() && repo.blob_id(fork, &state.path)?.is_none();
    let path = reported.moved_to().filter(|to| is_plain(to)).unwrap_or(&state.path).clone();
    Ok(Some(File {
        was: (!is_new).then(|| state.path.clone()),
        path,
        state: State::Reported(Rc::new(report)),
    }))
}

/// A file keeps its fetched text, unless the other machine has changed it since.
fn bring_up_to_date(fetched: &mut Work, reported: Work) -> Result<()> {
    let mut is_ahead = false;
    for file in &reported.files {
        let known = fetched.files.iter().position(|known| known.path == file.path);
        let pushed = known
            .map_or(Ok(None), |at| fetched.content(&fetched.files[at]))?
            .map(|content| content.version());
        let theirs = reported.rebuilt(file, &Vec::from_iter(&pushed))?;
        let is_behind = || {
            let commits = &file.report()?.commits;
            let has_all = !commits.is_empty() && commits.iter().all(|commit| fetched.repo.has(*commit));
            Some(has_all && fetched.side.author.ts > reported.side.author.ts)
        };
        if pushed.is_none() || (theirs.is_some() && theirs != pushed && is_behind() != Some(true)) {
            known.map(|at| fetched.files.remove(at));
            fetched.files.push(file.clone());
            is_ahead = true;
        }
    }
    let Side { checkout, author, is_active, .. } = reported.side;
    (fetched.side.checkout, fetched.side.is_active) = (checkout, is_active);
    fetched.side.author = Author { hint: author.hint.clone().or(fetched.side.author.hint.take()), ..author };
    if is_ahead {
        fetched.side.place = Place::Elsewhere;
    }
    Ok(())
}
