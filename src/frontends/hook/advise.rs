//! From holders to an answer: what is new to this actor, and whether it is said or refused.

use std::cmp::Reverse;
use std::time::Instant;

use agents::{About, Answer, Tool};
use analysis::advisory::{Context, Occasion};
use analysis::collision::{Act, Asker, Holder, Place, Verdict};
use analysis::interest::{Interest, Outcome};
use analysis::ledger::{Channel, Delivery};
use anyhow::Result;

use super::call::{Call, Target};
use super::strict::{self, Gate};
use super::{claims, told};
use crate::base::{clock, faults};
use crate::collisions::evidence::{PathQuery, Pending};
use crate::collisions::follow_up;
use crate::observe::writes::MAX_PATHS;
use crate::store::room::Actor;
use crate::workspace::caller::asker;
use crate::workspace::working_file::WorkingFile;

/// The most files of one call whose holders are spoken of, and the same for claims.
pub const MAX_FILES: usize = 8;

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

    fn query<'a>(&'a self, call: &Call, asker: &'a Asker) -> PathQuery<'a> {
        PathQuery {
            workspace: &self.target.workspace,
            asker,
            actor: Some(self.actor.key),
            shown: self.pending.is_none(),
            file: &self.file,
            pending: self.pending.as_ref().unwrap_or(&Pending::Nothing),
            deadline: Some(call.deadline()),
        }
    }

    /// Whether this checkout has work of its own in the file.
    fn is_changed(&self) -> Result<bool> {
        let Target { workspace, path } = &self.target;
        let start = workspace.lines.own_fork()?.or(workspace.head.commit);
        Ok(self.file.is_dirty() || workspace.repo.blob_id(start, path)? != self.file.head)
    }

    fn interest(&self, call: &Call, holders: &[Holder]) -> Result<Interest> {
        let (settings, is_command) =
            (&self.target.workspace.settings, matches!(call.moment.kind.tool(), Some(Tool::Shell { .. })));
        let outcome = match self.pending {
            None if holders.iter().any(|it| it.verdict == Verdict::Unknown) && !self.is_changed()? => {
                Outcome::Open
            }
            Some(Pending::Unknown | Pending::Known { exact: false, .. }) if is_command => Outcome::Guessed,
            _ => Outcome::Known,
        };
        Ok(Interest { mention: settings.mention, in_neighbours: settings.scope_dir, outcome })
    }
}

pub fn advise(call: &Call, subjects: &[Subject]) -> Result<Answer> {
    let can = call.agent.can;
    let (mut news, mut blocked) = (Vec::new(), None);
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
        if files_told < MAX_FILES {
            told = news_of(call, subject, &asker, &holders, channel)?;
        }
        claims_told += usize::from(claimed.is_some());
        files_told += usize::from(!told.is_empty());
        news.push((subject, told, claimed));
    }

    let (mut refuse, mut texts) = (blocked.is_some(), Vec::from_iter(blocked));
    let is_blocked = refuse;
    for (subject, told, claimed) in news {
        let occasion = match told.first() {
            _ if is_blocked => Occasion::Block,
            Some(first) if first.delivery == Delivery::Refusal => Occasion::Refusal,
            _ if subject.pending.is_some() => Occasion::Edit,
            _ => Occasion::Look,
        };
        refuse |= occasion == Occasion::Refusal || matches!(claimed, Some((Delivery::Refusal, _)));
        texts.extend(told::words(subject, &told, occasion));
        texts.extend(claimed.map(|(_, text)| text));
    }
    let strict = subjects.iter().any(|subject| subject.target.workspace.settings.strict);
    let about = About { strict, ..About::default() };
    Ok(Answer { note: (!texts.is_empty()).then(|| texts.join("\n\n")), refuse, tell_person: None, about })
}

/// Those of a file's `holders` that matter now, and that its actor has not heard of.
fn news_of(
    call: &Call,
    subject: &Subject,
    asker: &Asker,
    holders: &[Holder],
    channel: Channel,
) -> Result<Vec<told::News>> {
    let interest = subject.interest(call, holders)?;
    if subject.pending.is_some() && interest.outcome == Outcome::Known {
        told::note_ended(subject, holders)?;
    }
    follow_up::note_moves(&subject.target.workspace, &subject.target.path, holders)?;
    let weighed = holders.iter().filter_map(|holder| Some((interest.weigh(holder)?, holder.clone())));
    let mut news = told::decide(call, subject, weighed.collect(), channel)?;
    if let Some(first) = news.first_mut().filter(|_| call.has_time_to_spare()) {
        first.holder.clash.way_out = subject.query(call, asker).way_out(&first.holder, holders);
    }
    Ok(news)
}

/// Each subject with its holders, so that what must refuse or block is never crowded out by lesser news.
fn gravest_first<'a>(call: &Call, subjects: &'a [Subject]) -> Result<Vec<(&'a Subject, Asker, Vec<Holder>)>> {
    let mut found = Vec::new();
    for subject in subjects {
        let Subject { target: Target { workspace, .. }, actor, pending, .. } = subject;
        if !found.is_empty() && Instant::now() >= call.deadline() {
            let (done, all) = (found.len(), subjects.len());
            faults::skipped(format!("had time for only {done} of this call's {all} files"));
            break;
        }
        call.watch_branches();
        if pending.is_some() {
            crate::team::exchange::catch_up_if_stale(workspace, call.server_deadline())?;
        }
        let asker = asker(workspace, actor)?;
        let mut holders = subject.query(call, &asker).holders();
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
