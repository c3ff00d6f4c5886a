//! Strict mode in the hooks: blocking an edit, and taking its acknowledgement from a shell command's text.
//!
//! The hook reads the command before it runs, so the shell itself needs no right to write anything.

use analysis::advisory::{Occasion, advisory};
use analysis::collision::Holder;
use analysis::ledger::Told;
use analysis::strict::{self, Judgement};
use anyhow::Result;

use super::advise::Subject;
use super::call::{Call, Target};
use crate::base::clock;
use crate::workspace::strict::{acknowledge, issue, owe_note, with_acks};

pub enum Gate {
    /// Strict mode has no say in this file.
    Open,
    /// An acknowledgement stands, so the edit may get a note and no refusal.
    Acknowledged,
    Blocked(String),
}

pub fn gate(call: &Call, subject: &Subject, holders: &[Holder]) -> Result<Gate> {
    let Subject { target: Target { workspace, path }, actor, pending, .. } = subject;
    if !workspace.settings.strict || pending.is_none() || !call.agent.can.refuse {
        return Ok(Gate::Open);
    }
    let blockers: Vec<&Holder> = holders.iter().filter(|holder| strict::blocks(holder)).collect();
    let Some(first) = blockers.first() else { return Ok(Gate::Open) };
    // A shell command is seen in the room of the session's own checkout. With none, no block could be lifted.
    let Some(own) = call.own() else { return Ok(Gate::Open) };
    let token = strict::token(&actor.session_id, path, first);
    let terms = strict::terms(first, path, workspace.head.branch.as_deref());
    let task = call.edit_record(workspace, actor, "", false)?.body.task.hint.unwrap_or_default();
    let judge = |acks: &mut strict::Acks| acks.judge(&token, &terms, &task, clock::now());
    let refusal = match with_acks(&own.room, &actor.session_id, judge)? {
        Judgement::Missing => None,
        Judgement::Refused(refusal) => Some(refusal),
        Judgement::Accepted { reason, first_use } => {
            let note = strict::override_note(&first.author.developer, &reason);
            owe_note(workspace, &actor.session_id, path, &note)?;
            for holder in blockers.iter().filter(|_| first_use) {
                // The edit that goes ahead gets the advisory, whatever was said before.
                workspace.room.set_told(actor.key, &workspace.id, path, &holder.key, &Told::default())?;
            }
            return Ok(Gate::Acknowledged);
        }
    };
    issue(&own.room, &token, &actor.session_id)?;
    let what = advisory(&blockers, subject.context(Occasion::Block)).unwrap_or_default();
    Ok(Gate::Blocked(format!("{what}\n\n{}", strict::instructions("edit", &token, &terms, refusal))))
}

pub fn take_acknowledgements(call: &Call, command: &str) -> Result<()> {
    for (token, reason) in strict::acknowledgements(command) {
        call.own().map(|own| acknowledge(&own.room, &token, &reason)).transpose()?;
    }
    Ok(())
}
