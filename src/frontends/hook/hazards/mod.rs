//! Refusing, once, a command that would discard or take someone else's uncommitted work.

mod checkouts;
mod machine;
mod stakes;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use agents::{About, Answer};
use analysis::hazard::{Action, Fate, Files, Hazard, Risk, Subject, warning};
use analysis::strict::{self, Judgement};
use analysis::time::MINUTE;
use anyhow::Result;

pub use machine::ThisMachine;

use super::call::{Call, Target};
use super::losses;
use crate::base::{clock, faults, ids};
use crate::store::copies::Who;
use crate::store::room::Actor;
use crate::workspace::Workspace;
use crate::workspace::strict::{issue, with_acks};

/// A refused command passes if it is repeated within this time.
const REPEAT_WITHIN: i64 = 10 * MINUTE;

/// What the guard makes of a call.
#[derive(Default)]
pub struct Ruling {
    pub answer: Answer,
    /// The uncommitted files whose work the call removes, whoever's it is.
    pub threatened: Vec<Target>,
    /// The call is the repeat of a refused one. Once it has run, the refusal under this key is to be forgotten.
    pub excuse: Option<String>,
}

impl Ruling {
    pub fn covers(&self, target: &Target) -> bool {
        self.threatened.iter().any(|it| it.workspace.id == target.workspace.id && it.path == target.path)
    }
}

/// For an edit tool that deletes these files.
pub fn deletion(call: &Call, tool: &str, paths: Vec<PathBuf>) -> Ruling {
    let spelled = format!("{tool} {paths:?}");
    let hazard = paths.first().cloned().map(|dir| Hazard {
        command: tool.to_owned(),
        dir,
        action: Action::Delete(Files::Any(paths.into_iter().map(Files::Exactly).collect())),
    });
    rule(call, &spelled, hazard.as_slice())
}

/// `spelled` tells the repeat of this call from another call. A fault is logged, and refuses nothing.
pub fn rule(call: &Call, spelled: &str, hazards: &[Hazard]) -> Ruling {
    let (mut ruling, mut risks, mut first) = (Ruling::default(), Vec::new(), None);
    if hazards.is_empty() {
        return ruling;
    }
    for reached in checkouts::reached(call, hazards).map_err(faults::fault).unwrap_or_default() {
        let found =
            stakes::assess(call, &reached, &mut ruling.threatened).map_err(faults::fault).unwrap_or_default();
        // Strict mode in any of them holds for the call.
        if !found.is_empty() && first.as_ref().is_none_or(|first: &Rc<Workspace>| !first.settings.strict) {
            first = Some(reached.workspace.clone());
        }
        risks.extend(found);
    }
    if let Some(workspace) = first {
        decide(call, &workspace, spelled, risks, &mut ruling).unwrap_or_else(faults::fault);
    }
    let ends_stash = |it: &Hazard| matches!(it.action, Action::DropStash(_) | Action::Unstash { .. });
    if let Some(workspace) = call.own().filter(|_| !ruling.answer.refuse && hazards.iter().any(ends_stash)) {
        losses::forget_own_stashes(call, &workspace.home).unwrap_or_else(faults::fault);
    }
    ruling
}

fn decide(
    call: &Call,
    workspace: &Rc<Workspace>,
    spelled: &str,
    mut risks: Vec<Risk>,
    ruling: &mut Ruling,
) -> Result<()> {
    // The session's own room sees its acknowledgements, and the end of its commands.
    let (own, now) = (call.own(), clock::now());
    let is_strict = own.as_ref().is_some_and(|own| own.settings.strict || workspace.settings.strict);
    let own = own.unwrap_or_else(|| workspace.clone());
    let (actor, show_hints) = (call.actor(&own)?, own.settings.share_hints);

    // Whoever insisted on staging a teammate's work need not insist again to commit it.
    let staged_key = format!("staged anyway {}", actor.key);
    let staged: BTreeSet<String> = own.room.recall(&staged_key)?.unwrap_or_default();
    risks.retain(|risk| {
        risk.subject != Subject::Files(Fate::Committed)
            || !stakes_of(risk, true).all(|it| staged.contains(&it))
    });
    if risks.is_empty() {
        return Ok(());
    }
    let refusal = if !call.agent.can.refuse {
        ruling.answer.note = warning(&risks, show_hints, false);
        None
    } else if is_strict {
        block(call, &own, &actor, &risks)?
    } else {
        let words: Vec<&str> = spelled.split_whitespace().collect();
        let key = format!("refused {} {}", actor.key, ids::derived(&words));
        let stakes: Vec<String> = risks.iter().flat_map(|risk| stakes_of(risk, false)).collect();
        let told =
            own.room.recall::<(i64, Vec<String>)>(&key)?.filter(|(ts, _)| (now - ts).abs() < REPEAT_WITHIN);
        let mut told: BTreeSet<String> = told.into_iter().flat_map(|(_, told)| told).collect();
        if stakes.iter().all(|stake| told.contains(stake)) {
            ruling.excuse = Some(key);
            None
        } else {
            told.extend(stakes);
            own.room.remember(&key, &(now, told))?;
            warning(&risks, show_hints, true)
        }
    };
    if refusal.is_some() {
        let about = About { strict: is_strict, ..About::default() };
        ruling.answer = Answer { note: refusal, refuse: true, tell_person: None, about };
        return Ok(());
    }
    if let Some(risk) = risks.iter().find(|risk| risk.subject == Subject::Files(Fate::Staged)) {
        own.room.remember(&staged_key, &stakes_of(risk, true).collect::<Vec<_>>())?;
    }
    for risk in &risks {
        if let Subject::DropStash { entry } | Subject::PopStash { entry, .. } = risk.subject
            && let Some(stash) = workspace.repo.stash(entry)?
        {
            let session_id = Some(actor.session_id.clone());
            let who = Who { developer: workspace.recorder.developer(), session_id, agent_id: None };
            workspace.room.remember(&losses::dropped_key(&stash.id.to_string()), &(now, who))?;
        }
    }
    Ok(())
}

/// A name for each teammate's part in each file. With `exact`, their next edit makes another name.
fn stakes_of(risk: &Risk, exact: bool) -> impl Iterator<Item = String> {
    risk.holdings.iter().flat_map(move |holding| {
        let author = &holding.author;
        let who = format!("{:?} {:?} {:?}", author.session_id, author.agent_id, exact.then_some(author.ts));
        // A switch of branch disturbs a teammate whichever files they go on to.
        let is_by_file = !matches!(risk.subject, Subject::Switch { .. } | Subject::Rebase { .. });
        let paths = holding.paths.iter().map(move |path| if is_by_file { path.as_str() } else { "" });
        paths.map(move |path| ids::derived(&[&who, path]))
    })
}

/// Strict mode's refusal, unless the session has given a reason that holds.
fn block(call: &Call, own: &Workspace, actor: &Actor, risks: &[Risk]) -> Result<Option<String>> {
    let mut parts: Vec<String> = risks.iter().flat_map(|risk| stakes_of(risk, true)).collect();
    // A reason for taking the work is none for destroying it.
    parts.push(format!("{} {}", actor.session_id, risks.iter().any(|risk| risk.subject.discards())));
    let (token, terms) = (strict::token_of(&parts.join("\0")), strict::terms_at_risk(risks));
    let task = call.edit_record(own, actor, "", false)?.body.task.hint.unwrap_or_default();
    let judge = |acks: &mut strict::Acks| acks.judge(&token, &terms, &task, clock::now());
    let refusal = match with_acks(&own.room, &actor.session_id, judge)? {
        Judgement::Accepted { .. } => return Ok(None),
        Judgement::Refused(refusal) => Some(refusal),
        Judgement::Missing => None,
    };
    issue(&own.room, &token, &actor.session_id)?;
    let what = warning(risks, own.settings.share_hints, false).unwrap_or_default();
    Ok(Some(format!("{what}\n\n{}", strict::instructions("command", &token, &terms, refusal))))
}
