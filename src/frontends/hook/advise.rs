//! From holders to an answer: what is new to this actor, and whether it is said or refused.

use std::cmp::Reverse;
use std::time::Instant;

use agents::{About, Answer};
use analysis::advisory::{Context, Occasion, advisory};
use analysis::collision::{Act, Asker, Holder, Place};
use analysis::ledger::{Channel, Delivery};
use anyhow::{Context as _, Result};

use super::call::{Call, Target};
use super::claims;
use super::strict::{self, Gate};
use super::turns::Unheard;
use crate::base::{clock, faults, ids};
use crate::collisions::evidence::{PathQuery, Pending};
use crate::observe::writes::MAX_PATHS;
use crate::store::room::Actor;
use crate::workspace::caller::asker;
use crate::workspace::working_file::WorkingFile;

/// The most files of one call whose holders are spoken of, and the same for claims.
pub const MAX_FILES: usize = 8;

const CANNOT_NOTE: &str = "cannot note what is about to be said";

/// One file of a call.
pub struct Subject {
    pub target: Target,
    pub actor: Actor,
    pub file: WorkingFile,
    /// `None` when the file is only being read.
    pub pending: Option<Pending>,
    /// The call wipes the file, so the command guard speaks for those who have work in it here.
    pub is_guarded: bool,
}

impl Subject {
    pub fn context(&self, occasion: Occasion) -> Context<'_> {
        let (Target { workspace, path }, line_count) = (&self.target, self.file.line_count());
        Context { path, line_count, occasion, now: clock::now(), show_hints: workspace.settings.share_hints }
    }
}

pub fn advise(call: &Call, subjects: &[Subject]) -> Result<Answer> {
    let can = call.agent.can;
    let (mut news, mut blocked, mut unheard) = (Vec::new(), None, None);
    let (mut claims_told, mut files_told) = (0, 0);
    for (subject, asker, holders) in gravest_first(call, subjects)? {
        let Subject { target: Target { workspace, .. }, pending, .. } = subject;
        let mut channel = match pending {
            Some(_) => super::delivery::channel(can, workspace.settings.hold),
            None => Channel { note: can.note_after_read, refuse: false, hold: false },
        };
        match strict::gate(call, subject, &holders)? {
            Gate::Open => (),
            Gate::Acknowledged => channel.refuse = false,
            Gate::Blocked(text) => {
                // One file is blocked at a time, and the rest get their advice at the retry.
                blocked = Some(text);
                break;
            }
        }
        // A claim is worth a refusal where a note would come only after the edit.
        let in_time = can.note_before_tool || !channel.refuse;
        let (mut told, mut claimed) = (Vec::new(), None);
        // What there is no room for stays news, for a retry or the next call.
        if claims_told < MAX_FILES {
            claimed = claims::tell(subject, &asker, Channel { note: channel.note && in_time, ..channel })?;
        }
        if !holders.is_empty() && files_told < MAX_FILES {
            let unheard = match &mut unheard {
                Some(unheard) => unheard,
                None => unheard.insert(Unheard::open(&workspace.home, call.moment).context(CANNOT_NOTE)?),
            };
            told = decide(subject, holders, channel, unheard)?;
        }
        claims_told += usize::from(claimed.is_some());
        files_told += usize::from(!told.is_empty());
        news.push((subject, told, claimed));
    }
    unheard.into_iter().for_each(Unheard::clear_once_said);

    let (mut refuse, mut texts) = (blocked.is_some(), Vec::from_iter(blocked));
    let is_blocked = refuse;
    for (subject, mut told, claimed) in news {
        told.sort_by_key(|(delivery, _)| *delivery != Delivery::Refusal);
        let occasion = match told.first() {
            _ if is_blocked => Occasion::Block,
            Some((Delivery::Refusal, _)) => Occasion::Refusal,
            _ if subject.pending.is_some() => Occasion::Edit,
            _ => Occasion::Look,
        };
        refuse |= occasion == Occasion::Refusal || matches!(claimed, Some((Delivery::Refusal, _)));
        let holders: Vec<&Holder> = told.iter().map(|(_, holder)| holder).collect();
        texts.extend((!holders.is_empty()).then(|| advisory(&holders, subject.context(occasion))).flatten());
        texts.extend(claimed.map(|(_, text)| text));
    }
    let strict = subjects.iter().any(|subject| subject.target.workspace.settings.strict);
    let about = About { strict, ..About::default() };
    Ok(Answer { note: (!texts.is_empty()).then(|| texts.join("\n\n")), refuse, tell_person: None, about })
}

/// Each subject with its holders, so that what must refuse or block is never crowded out by lesser news.
fn gravest_first<'a>(call: &Call, subjects: &'a [Subject]) -> Result<Vec<(&'a Subject, Asker, Vec<Holder>)>> {
    let mut found = Vec::new();
    for subject in subjects {
        let Subject { target: Target { workspace, .. }, actor, file, pending, .. } = subject;
        if !found.is_empty() && Instant::now() >= call.deadline() {
            let (done, all) = (found.len(), subjects.len());
            faults::skipped(format!("had time for only {done} of this call's {all} files"));
            break;
        }
        call.watch_branches();
        if pending.is_some() {
            crate::team::exchange::catch_up_if_stale(workspace, call.server_deadline())?;
        }
        let (asker, deadline) = (asker(workspace, actor)?, Some(call.deadline()));
        let query = PathQuery {
            workspace,
            asker: &asker,
            actor: Some(actor.key),
            shown: pending.is_none(),
            file,
            pending: pending.as_ref().unwrap_or(&Pending::Nothing),
            deadline,
        };
        let mut holders = query.holders();
        holders.retain(|it| !subject.is_guarded || it.place != Place::Here || it.act == Act::Neighbour);
        found.push((subject, asker, holders));
    }
    found.sort_by_key(|(.., holders)| Reverse(holders.iter().map(Holder::urgency).max()));
    Ok(found)
}

/// Whether there is room and time to look at one more file of a call, after this many. If not, that is logged.
pub fn can_look_past(call: &Call, files: usize) -> bool {
    let can = files < MAX_FILES || (files < MAX_PATHS && call.has_time_to_spare());
    if !can {
        faults::skipped(format!("only the first {files} files of this call were checked"));
    }
    can
}

/// The holders that are news to the subject's actor, and how each is told.
fn decide(
    Subject { target: Target { workspace, path }, actor, .. }: &Subject,
    holders: Vec<Holder>,
    channel: Channel,
    unheard: &mut Unheard,
) -> Result<Vec<(Delivery, Holder)>> {
    // A refusal is written down before it is given. Otherwise the retry would be refused as well.
    workspace.room.write(|| {
        let ledger = workspace.room.told(actor.key, &workspace.id, path)?;
        let mut told = Vec::new();
        for holder in holders {
            let name = ids::derived(&[&workspace.id, path, &holder.key]);
            let was_lost = unheard.take(&name);
            let known = ledger.iter().find(|(key, _)| *key == holder.key && !was_lost);
            let mut entry = known.map(|(_, entry)| entry.clone()).unwrap_or_default();
            let delivery = entry.decide(&holder, channel);
            if delivery.is_some() || was_lost {
                unheard.add(&name).context(CANNOT_NOTE)?;
                workspace.room.set_told(actor.key, &workspace.id, path, &holder.key, &entry)?;
            }
            told.extend(delivery.map(|delivery| (delivery, holder)));
        }
        Ok(told)
    })
}
