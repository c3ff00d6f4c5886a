//! A session's start, its prompts and its end.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use agents::{Answer, Event, Kind as MomentKind, StartCause};
use analysis::activity::activity;
use analysis::heads_up::{self, Surroundings, heads_up};
use analysis::interest::Mention;
use analysis::record::{Kind, Record, RecordId, Task};
use analysis::share::Share;
use analysis::text;
use analysis::ticket::{self, Ticket};
use analysis::time::{MINUTE, SECOND};
use anyhow::Result;

use super::call::{Call, has_a_terminal};
use super::{fired, shell};
use crate::base::{clock, faults, ids};
use crate::collisions::evidence::sessions_in;
use crate::collisions::tickets;
use crate::observe::file::observe_announced;
use crate::services::survey::Reach;
use crate::store::room::{Actor, Origin};
use crate::team;
use crate::workspace::caller::asker;
use crate::workspace::{Workspace, host};

/// The newest records that a heads-up is worked out from.
const MAX_RECORDS: u32 = 2000;
/// The most files in which a heads-up looks whether the work that was reported is still there.
const MAX_CONFIRMED: usize = 12;
/// Two starts of a session this close together, for one cause, are one event that several installs fired for.
const SAME_START: i64 = 5 * SECOND;

pub fn start(call: &Call, cause: StartCause) -> Result<Answer> {
    let Some(workspace) = call.own() else { return Ok(Answer::default()) };
    call.survey_later(&workspace, Reach::Everything);
    let actor = call.actor(&workspace)?;
    host::note_session(&workspace, &actor.session_id)?;
    workspace.room.write(|| {
        let id = ids::of_record(&[&actor.session_id, &fired().to_string(), &format!("{cause:?}")]);
        let record = Record { id, ..call.record(&workspace, &actor, Kind::SessionStart)? };
        workspace.room.append(&record, Origin::Here)?;
        if cause != StartCause::Resumed {
            workspace.room.forget_context(actor.key)?;
        }
        workspace.room.update_actor(&actor, |actor| {
            let cause = format!("{cause:?}");
            let last = actor.started.replace((call.began, cause.clone()));
            if !last.is_some_and(|(when, why)| why == cause && (call.began - when).abs() < SAME_START) {
                actor.heads_up_reasons.clear();
            }
        })
    })?;
    let everywhere = call.everywhere(&workspace, &actor)?;
    for (inner, actor) in everywhere.iter().skip(1).filter(|_| cause != StartCause::Resumed) {
        inner.room.forget_context(actor.key)?;
    }
    if call.is_late {
        return Ok(Answer::default());
    }
    team::exchange::catch_up_if_stale(&workspace, call.server_deadline())?;
    let note = look_around(call, &workspace, &actor, false)?;
    let invitation = team::invitation(&workspace);
    let tell_person = if invitation.is_some() { invitation } else { introduction(call, &workspace)? };
    Ok(Answer { note, tell_person, ..Answer::default() })
}

/// An agent with no hook at a session's start or at a prompt shows which session is at work by its tool calls.
pub fn note_host(call: &Call) -> Result<()> {
    if call.is_late || call.agent.reports(Event::SessionStart) || call.agent.reports(Event::Prompt) {
        return Ok(());
    }
    let Some(workspace) = call.own() else { return Ok(()) };
    host::note_session(&workspace, &call.actor(&workspace)?.session_id)
}

/// Once for each machine and room, a person is told what is kept about them.
fn introduction(call: &Call, workspace: &Workspace) -> Result<Option<String>> {
    let key = format!("introduced {}", workspace.link.as_ref().map_or("", |link| &link.url));
    let is_first =
        || Ok(workspace.room.meta::<bool>(&key)?.is_none() && workspace.room.set_meta(&key, &true).is_ok());
    if !has_a_terminal(call.agent) || !workspace.room.write(is_first)? {
        return Ok(None);
    }
    let hints =
        ", and the start of each prompt with secrets masked. Set AGENTMASH_HINTS=0 to keep prompts out";
    let prompts = if workspace.settings.share_hints { hints } else { "" };
    let (who, closing) = match &workspace.link {
        Some(link) => (&*format!("your team, through {},", link.url), ""),
        None => ("the other agents in this repository on this machine", " Nothing leaves the machine."),
    };
    let what = format!("which files this session changes, on which branch{prompts}");
    Ok(Some(format!("agentmash tells {who} {what}.{closing}")))
}

pub fn prompt(call: &Call, prompt: Option<&str>) -> Result<Answer> {
    let Some(workspace) = call.own() else { return Ok(Answer::default()) };
    call.survey_later(&workspace, Reach::Repository);
    let actor = call.actor(&workspace)?;
    host::note_session(&workspace, &actor.session_id)?;
    let Some(hint) = prompt.and_then(text::task_hint) else { return Ok(Answer::default()) };
    close_open_work(call, &workspace, &actor)?;

    // Several installs may fire for one prompt.
    let seed = match &call.moment.call_id {
        Some(id) => ids::derived(&[&actor.session_id, id, &hint]),
        None => ids::derived(&[&actor.session_id, &(fired() / SECOND).to_string(), &hint]),
    };
    // A follow-up is a new turn at the task that stands.
    let standing = actor.task.as_ref().filter(|_| text::is_follow_up(&hint));
    let is_a_task = standing.is_none();
    let hint = standing.map_or(Some(hint), |task| task.hint.clone());
    let task = Task {
        prompt_id: Some(format!("p_{}", &ids::derived(&[&seed])[..12])),
        hint: hint.filter(|_| workspace.settings.share_hints),
    };
    let is_new = report_task(call, &workspace, &actor, &seed, &task)?;
    for (inner, actor) in call.everywhere(&workspace, &actor)?.iter().skip(1) {
        let task = Task { hint: task.hint.clone().filter(|_| inner.settings.share_hints), ..task.clone() };
        // A nested repository may have a team of its own, which hears only of sessions that have changed it.
        match inner.room.files_of(&actor.session_id, 1)?.is_empty() {
            true => inner.room.update_actor(actor, |actor| actor.task = Some(task))?,
            false => drop(report_task(call, inner, actor, &seed, &task)?),
        }
    }
    let named = ticket::in_task(&prompt.and_then(text::task_text).unwrap_or_default());
    if let Some(id) = task.prompt_id.as_deref().filter(|_| task.hint.is_some() && !named.is_empty()) {
        workspace.room.note_prompt_tickets(&actor.session_id, id, &named)?;
    }
    if !is_new || call.is_late {
        return Ok(Answer::default());
    }
    let rivals = is_a_task.then(|| same_ticket(call, &workspace, &actor, named).map_err(faults::fault).ok());
    let is_due = (clock::now() - actor.heads_up_at).abs() >= heads_up::PAUSE;
    let around = if is_due { look_around(call, &workspace, &actor, true)? } else { None };
    let notes = rivals.flatten().flatten().into_iter().chain(around);
    Ok(Answer::for_model(notes.reduce(|first, second| format!("{first}\n{second}"))))
}

/// The others at work on the tickets that the prompt has `named`, or that our branch is named for.
fn same_ticket(
    call: &Call,
    workspace: &Workspace,
    actor: &Actor,
    mut named: Vec<Ticket>,
) -> Result<Option<String>> {
    if named.iter().all(|ticket| ticket.is_guess) {
        let of_branch = ticket::in_branch(workspace.head.branch.as_deref().unwrap_or_default());
        named.extend(of_branch.into_iter().filter(|ticket| !ticket.is_guess));
    }
    if named.is_empty() {
        return Ok(None);
    }
    team::exchange::catch_up_if_stale(workspace, call.server_deadline())?;
    let rivals = tickets::news(workspace, &asker(workspace, actor)?, actor.key, &named, call.deadline())?;
    Ok(ticket::notice(&rivals, clock::now(), workspace.settings.share_hints))
}

/// Tells whether the room had not heard of this prompt.
fn report_task(call: &Call, workspace: &Workspace, actor: &Actor, id: &str, task: &Task) -> Result<bool> {
    let prompt = Kind::Prompt { task: task.clone(), tool: None };
    let record = Record { id: RecordId::new(id), ..call.record(workspace, actor, prompt)? };
    let room = &workspace.room;
    room.write(|| {
        room.update_actor(actor, |actor| (actor.task, actor.reported) = (Some(task.clone()), record.ts))?;
        Ok(room.append(&record, Origin::Here)?.is_some())
    })
}

fn look_around(
    call: &Call,
    workspace: &Rc<Workspace>,
    actor: &Actor,
    at_prompt: bool,
) -> Result<Option<String>> {
    if workspace.settings.mention == Mention::Conflicts {
        return Ok(None);
    }
    let now = clock::now();
    let window = workspace.room.window(workspace.settings.activity_start(), MAX_RECORDS)?;
    let edits = workspace.room.files_of(&actor.session_id, 200)?;
    let mut files: Vec<String> = edits.into_iter().map(|edit| edit.body.file.path).collect();
    let advised = workspace.room.advised_paths(actor.key, &workspace.id)?;
    files.retain(|path| !advised.contains(path));
    let branch = workspace.head.label();
    let (asker, reported) = (asker(workspace, actor)?, activity(window, now).sessions);
    let around = Surroundings {
        asker: &asker,
        branch: branch.as_deref(),
        files: &files,
        sessions: &reported,
        show_hints: workspace.settings.share_hints,
    };
    // The log says what was done. Only the files show what has been undone or merged since.
    let (mut present, deadline) = (BTreeMap::new(), call.deadline());
    let named = heads_up::files_to_name(around).into_iter().take(MAX_CONFIRMED);
    for path in named.take_while(|_| Instant::now() < deadline) {
        let found = sessions_in(workspace, &asker, actor.key, &path, Some(deadline));
        present.extend(found.map_err(faults::fault).ok().map(|found| (path, found)));
    }
    let (mut files, mut sessions) = (files.clone(), reported.clone());
    files.retain(|path| present.get(path).is_some_and(|(own, _)| *own != Share::None));
    for session in &mut sessions {
        let id = &session.session_id;
        session.files.retain(|file| present.get(&file.file_path).is_some_and(|(_, ids)| ids.contains(id)));
    }
    let around = Surroundings { files: &files, sessions: &sessions, ..around };
    workspace.room.update_actor(actor, |actor| {
        let found = heads_up(around, &actor.heads_up_reasons);
        actor.heads_up_reasons = found.reasons;
        if at_prompt && found.text.is_some() {
            actor.heads_up_at = now;
        }
        found.text
    })
}

/// Ends the commands and edits that an actor began and never reported.
pub fn close_open_work(call: &Call, workspace: &Rc<Workspace>, actor: &Actor) -> Result<()> {
    call.everywhere(workspace, actor)?.iter().try_for_each(|(it, actor)| close_work_in(call, it, actor))
}

fn close_work_in(call: &Call, workspace: &Rc<Workspace>, actor: &Actor) -> Result<()> {
    close_runs_in(call, workspace, actor)?;
    observe_announced(workspace).unwrap_or_else(faults::fault);
    workspace.room.drop_intents(actor.key, None)
}

/// Ends the commands that an actor began and never reported.
///
/// Such a command was most likely denied, and what the person has written by hand since is not its work, so it
/// is forgotten. Only the last moments of a turn are different: a command's report runs in the background, and
/// the stop can overtake it.
pub fn close_open_runs(call: &Call, workspace: &Rc<Workspace>, actor: &Actor) -> Result<()> {
    call.everywhere(workspace, actor)?.iter().try_for_each(|(it, actor)| close_runs_in(call, it, actor))
}

fn close_runs_in(call: &Call, workspace: &Rc<Workspace>, actor: &Actor) -> Result<()> {
    let is_stop = matches!(call.moment.kind, MomentKind::Stop { .. });
    let closed = workspace.room.write(|| {
        let mut open = workspace.room.take_open_runs(actor.key, None)?;
        for run in &mut open {
            // Whether it ran is not known, so what it would have shown does not count as read.
            (run.ended, run.reads) = (Some(call.began), Vec::new());
            if !call.agent.can.reports_after_tool || (is_stop && call.began - run.started < MINUTE) {
                workspace.room.save_run(run)?;
            }
        }
        Ok(open)
    })?;
    closed.iter().try_for_each(|run| shell::conclude(call, workspace, run))
}

pub fn end(call: &Call, reason: Option<&str>) -> Result<Answer> {
    let Some(workspace) = call.own() else { return Ok(Answer::default()) };
    let session = Actor { agent_id: None, ..call.actor(&workspace)? };
    call.everywhere(&workspace, &session)?
        .iter()
        .try_for_each(|(workspace, session)| end_in(call, workspace, session, reason))?;
    Ok(Answer::default())
}

fn end_in(call: &Call, workspace: &Rc<Workspace>, session: &Actor, reason: Option<&str>) -> Result<()> {
    let reason = reason.map(|reason| text::clean(reason, 50));
    let end = call.record(workspace, session, Kind::SessionEnd { reason, by: Box::default() })?;
    for actor in workspace.room.actors_of(&session.session_id)? {
        close_work_in(call, workspace, &actor)?;
        // A resumed session shows as present again at its first hook.
        workspace.room.update_actor(&actor, |actor| (actor.reported, actor.started) = (0, None))?;
    }
    workspace.room.write(|| match workspace.room.presence(&session.session_id, end.ts)? {
        Some(analysis::presence::Presence::Ended) => Ok(()),
        _ => workspace.room.append(&Record { ts: clock::now(), ..end }, Origin::Here).map(drop),
    })
}
