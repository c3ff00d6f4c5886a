//! Shell commands. Their text says which files to advise on; the working tree says afterwards what they changed.

use std::env::home_dir;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use agents::Answer;
use analysis::credit;
use analysis::edit::{Change, FileChange, summary};
use analysis::part::Part;
use analysis::shell::{self, Effect, Script};
use anyhow::Result;
use githook::{Checkout, resolve_links};

use super::advise::{MAX_FILES, can_look_past};
use super::call::{Call, Target};
use super::edits;
use super::hazards::{self, Ruling, ThisMachine};
use crate::base::{clock, ids};
use crate::observe::cause::Cause;
use crate::observe::file::{note_read, observe};
use crate::observe::writes::{MAX_PATHS, writes};
use crate::services::survey::Reach;
use crate::store::room::Run;
use crate::workspace::Workspace;

/// `command` is `None` for a tool whose input could not be read, which may have written anything.
fn analyse(call: &Call, command: Option<&str>) -> Script {
    let cwd = resolve_links(&call.cwd);
    match command {
        Some(command) => shell::analyse_on(&ThisMachine(call), command, &cwd, home_dir().as_deref()),
        None => Script { dirs: vec![cwd], ..Script::default() },
    }
}

/// Pairs the hooks before and after a command.
fn call_id(call: &Call, command: Option<&str>) -> String {
    ids::derived(&[call.moment.call_id.as_deref().or(command).unwrap_or_default()])
}

/// The files of the session's checkout that this command plainly writes, unless it is known to have ended.
pub fn still_writing(call: &Call, command: &str) -> Result<Vec<String>> {
    let Some(workspace) = call.own() else { return Ok(Vec::new()) };
    let (id, session, now) = (call_id(call, Some(command)), call.session_id(), clock::now());
    let mut runs = workspace.room.runs_during(&workspace.id, now, now)?;
    runs.retain(|run| run.ended.is_none() && run.call == id && run.author.session_id == session);
    Ok(runs.pop().map(|run| run.announced).unwrap_or_default())
}

pub fn before(call: &Call, tool: &str, command: Option<&str>) -> Result<Answer> {
    super::strict::take_acknowledgements(call, command.unwrap_or_default())?;
    let script = analyse(call, command);
    let ruling = hazards::rule(call, command.unwrap_or_default(), &script.hazards);
    let writes = writes(&script);
    let mut subjects = Vec::new();
    for (_, write) in writes.iter().enumerate().take_while(|(at, _)| can_look_past(call, *at)) {
        // Removing a link leaves its target alone.
        let is_link = write.change == Change::Delete && write.path.is_symlink();
        if let (Ok(target), true) = (call.target(&write.path)?, !is_link && !write.path.is_dir()) {
            let subject = edits::subject(call, target, Some(&write.change))?;
            let summary = match write.change {
                Change::Delete => summary::of_change(&write.change),
                _ => summary::of_command(tool),
            };
            edits::announce(call, &subject, tool, &write.change, &summary)?;
            subjects.push(subject);
        }
    }
    let mut reads = Vec::new();
    for path in script.reads.iter().take(MAX_PATHS).filter(|path| path.is_file()).take(MAX_FILES) {
        let Ok(target) = call.target(path)? else { continue };
        let is_advised = subjects.iter().any(|subject| subject.target.path == target.path);
        reads.push(target.clone());
        if !is_advised && subjects.len() < MAX_FILES {
            // The note arrives with the command's output, by when the agent has seen the file.
            subjects.push(edits::subject(call, target, None)?);
        }
    }
    let answer = edits::advise_or_withdraw(call, &mut subjects, &ruling)?;
    if !answer.refuse {
        for (workspace, run) in runs(call, tool, command, &script, &writes, &reads, &ruling)? {
            let written = subjects.iter().filter(|it| it.pending.is_some()).map(|it| &it.target);
            let announced = paths_in(&workspace, written).cloned().collect();
            workspace.room.save_run(&Run { started: clock::file_now(), announced, ..run })?;
        }
    }
    Ok(answer)
}

pub fn after(call: &Call, tool: &str, command: Option<&str>, duration_ms: Option<u64>) -> Result<Answer> {
    let Some(own) = call.own() else { return Ok(Answer::default()) };
    let (actor, ended) = (call.actor(&own)?, clock::now());
    let finish = |workspace: &Workspace, run: &mut Run| {
        (run.started, run.ended) = (credit::start_of(run.started, ended, duration_ms), Some(ended));
        workspace.room.save_run(run)
    };
    let mut finished = Vec::new();
    for (workspace, actor) in call.everywhere(&own, &actor)? {
        let open = workspace.room.write(|| {
            let mut open = workspace.room.take_open_runs(actor.key, Some(&call_id(call, command)))?;
            open.iter_mut().try_for_each(|run| finish(&workspace, run))?;
            Ok(open)
        })?;
        finished.extend(open.into_iter().map(|run| (workspace.clone(), run)));
    }
    if finished.is_empty() {
        // No hook ran before the command, so all that is known of its start is how long it took.
        let script = analyse(call, command);
        let reads: Vec<Target> =
            script.reads.iter().take(MAX_FILES).filter_map(|path| call.target(path).ok()?.ok()).collect();
        let runs = runs(call, tool, command, &script, &writes(&script), &reads, &Ruling::default())?;
        for (workspace, mut run) in runs {
            let guess = if duration_ms.is_some() { 0 } else { ended - analysis::time::MINUTE };
            // An end under the same id came from a second install, or from a script that uses one id for all.
            let earlier = workspace.room.runs_during(&workspace.id, ended - credit::MAX_COMMAND, ended)?;
            let same = earlier.iter().filter(|other| other.actor == run.actor && other.call == run.call);
            run.started = same.filter_map(|other| other.ended).fold(guess, i64::max);
            finish(&workspace, &mut run)?;
            finished.push((workspace, run));
        }
    }
    for (workspace, run) in finished {
        conclude(call, &workspace, &run)?;
    }
    call.watch_branches();
    Ok(Answer::default())
}

/// Notes what a command that has ended showed, and has its changes looked for.
pub fn conclude(call: &Call, own: &Rc<Workspace>, run: &Run) -> Result<()> {
    run.excuse.as_ref().map(|key| own.room.remember(key, &())).transpose()?;
    let Some(workspace) = call.workspace_by_id(own, &run.checkout)? else { return Ok(()) };
    for path in &run.reads {
        let file = observe(&workspace, path, Cause::FOUND)?;
        // What was written while the command ran may have come after it showed the file.
        let changed = githook::changed_at(&workspace.checkout().top.join(path));
        if changed.is_some_and(|(_, when)| *when.start() <= run.started) {
            let parts = run.parts.iter().filter(|(hash, _)| *hash == Run::hash(path));
            let parts: Vec<_> = parts.map(|(_, part)| part).collect();
            note_read(&workspace, run.actor, &file, &parts)?;
        }
    }
    for path in &run.announced {
        observe(&workspace, path, Cause::FOUND)?;
        workspace.room.drop_intents(run.actor, Some(path))?;
    }
    if run.effect != Effect::ReadOnly {
        call.survey_later(&workspace, Reach::Checkout);
    }
    Ok(())
}

/// The command as it bears on each checkout that it runs in or names.
fn runs(
    call: &Call,
    tool: &str,
    command: Option<&str>,
    script: &Script,
    writes: &[FileChange],
    reads: &[Target],
    ruling: &Ruling,
) -> Result<Vec<(Rc<Workspace>, Run)>> {
    let mut workspaces: Vec<Rc<Workspace>> =
        reads.iter().chain(&ruling.threatened).map(|target| target.workspace.clone()).collect();
    let cwd = resolve_links(&call.cwd);
    let elsewhere = script.named.iter().filter(|path| path.parent() != Some(&cwd));
    let written = writes.iter().map(|write| &write.path);
    for path in script.dirs.iter().chain(written).chain(elsewhere).take(MAX_PATHS) {
        let checkout = Checkout::containing(&if *path == cwd { cwd.clone() } else { resolve_links(path) });
        workspaces.extend(call.workspace_of(checkout)?);
    }
    workspaces.sort_by(|a, b| a.id.cmp(&b.id));
    workspaces.dedup_by(|a, b| a.id == b.id);

    let commits = script.effect != Effect::ReadOnly && command.is_some_and(shell::makes_commits);
    let run = |workspace: Rc<Workspace>| {
        let actor = call.actor(&workspace)?;
        let relative = |path: &Path| workspace.checkout().relative(path);
        let hash =
            |path: &PathBuf| Some(Run::hash(&relative(path).or_else(|| relative(&resolve_links(path)))?));
        let threatened = paths_in(&workspace, &ruling.threatened).take(Run::MAX_THREATENED);
        let part = |(path, part): &(PathBuf, Part)| Some((hash(&resolve_links(path))?, part.clone()));
        let run = Run {
            checkout: workspace.id.clone(),
            actor: actor.key,
            call: call_id(call, command),
            effect: script.effect,
            commits,
            discards: script.hazards.iter().any(|hazard| hazard.action.discards()),
            threatens: threatened.map(|path| Run::hash(path)).collect(),
            excuse: ruling.excuse.clone(),
            writes: writes.iter().take(MAX_PATHS).filter_map(|write| hash(&write.path)).collect(),
            names: script.named.iter().take(4 * MAX_PATHS).filter_map(hash).collect(),
            reads: paths_in(&workspace, reads).cloned().collect(),
            parts: script.parts.iter().take(MAX_PATHS).filter_map(part).collect(),
            author: call.edit_record(&workspace, &actor, tool, script.effect == Effect::Any)?,
            ..Run::default()
        };
        Ok((workspace, run))
    };
    workspaces.into_iter().map(run).collect()
}

fn paths_in<'t>(
    workspace: &Workspace,
    targets: impl IntoIterator<Item = &'t Target>,
) -> impl Iterator<Item = &'t String> {
    targets.into_iter().filter(|target| target.workspace.id == workspace.id).map(|target| &target.path)
}
