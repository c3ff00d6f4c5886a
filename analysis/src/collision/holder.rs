//! Who else is in a file, and how loudly to say so.

use std::cmp::Reverse;

use serde::Serialize;

use crate::collision::Verdict;
use crate::collision::clash::Clash;
use crate::diff::Lines;
use crate::generated::Generated;
use crate::presence::Presence;
use crate::record::{AuthorKind, Body, CheckoutId, Provenance, Record, SessionId};
use crate::symbols::How;
use crate::symbols::overlap::{Confidence, Meets, Overlap};
use crate::text::quote;
use crate::time::minutes_ago;

/// The kind of evidence that shows a holder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Room,
    Worktree,
    Branch,
}

/// Where the teammate's version is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Place {
    /// In the asker's own working tree.
    #[default]
    Here,
    /// In another checkout on this machine, with its folder's name.
    Checkout(String),
    /// On another machine.
    Elsewhere,
    Branch,
    Trunk,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Act {
    #[default]
    Changed,
    Created,
    Deleted,
    Moved(String),
    /// Their edit was let through and has not been written yet.
    AboutToWrite,
    /// They changed another file: one in the same folder, or one that shares a name with this.
    Neighbour,
}

/// How a change in the asker's own tree stands to what the asker has read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sight {
    #[default]
    Read,
    /// The asker has not read the file at all.
    Unseen,
    /// The asker read the file before this change.
    Stale,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Author {
    pub developer: String,
    pub kind: AuthorKind,
    pub session_id: Option<SessionId>,
    pub agent_id: Option<String>,
    /// The crew member's name, if it is one.
    pub agent_type: Option<String>,
    pub commit: Option<String>,
    /// The agent's task, or the commit's subject.
    pub hint: Option<String>,
    pub ts: i64,
    /// Only an agent has one.
    pub presence: Option<Presence>,
}

impl Author {
    /// The writer of a record. `presence` is that of the record's session.
    pub fn of<B: Body>(record: &Record<B>, presence: Option<Presence>) -> Self {
        let Provenance { agent_id, agent_type, commit, task, .. } =
            record.provenance().cloned().unwrap_or_default();
        Self {
            developer: record.developer.clone(),
            kind: record.author_kind(),
            session_id: record.owner().cloned(),
            agent_id,
            agent_type,
            commit,
            hint: task.hint,
            ts: record.ts,
            presence: presence.filter(|_| record.author_kind() == AuthorKind::Agent),
        }
    }

    /// What to call the writer, if it is an agent.
    pub(crate) fn agent_noun(&self) -> String {
        let noun = if self.agent_id.is_some() { "subagent" } else { "agent" };
        self.agent_type.as_deref().map_or(noun.to_owned(), |name| format!("{noun} {}", quote(name, 24)))
    }

    pub(crate) fn short_commit(&self) -> Option<String> {
        self.commit.as_deref().map(|id| quote(id, 64).chars().take(7).collect())
    }

    /// `task: "…"`, or for a commit `message: "…"`, with at most `most` characters quoted.
    pub(crate) fn quoted_hint(&self, most: usize) -> Option<String> {
        let label = if self.kind == AuthorKind::Commit { "message" } else { "task" };
        let hint = self.hint.as_deref().filter(|hint| !hint.is_empty())?;
        Some(format!("{label}: \"{}\"", quote(hint, most)))
    }

    /// The writer as a sentence names them, where the work is in the reader's own tree.
    pub fn noun(&self) -> String {
        let name = quote(&self.developer, 80);
        match self.kind {
            AuthorKind::Unknown => "a person or a tool that does not report".to_owned(),
            _ if self.session_id.is_some() => format!("{name}'s {}", self.agent_noun()),
            _ => name,
        }
    }

    pub fn unknown(developer: String, ts: i64) -> Self {
        Self { developer, ts, ..Self::default() }
    }

    pub fn of_commit(developer: String, id: String, subject: String, ts: i64) -> Self {
        let (commit, hint) = (Some(id), Some(subject));
        Self { developer, kind: AuthorKind::Commit, commit, hint, ts, ..Self::default() }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Holder {
    /// The same for one teammate's work from check to check, however it is seen.
    pub key: String,
    pub author: Author,
    pub source: Source,
    pub place: Place,
    /// The checkout that the work is in, where that is known.
    pub checkout: Option<CheckoutId>,
    pub branch: Option<String>,
    /// Other branches that have the very same version of the file.
    pub also_on: Vec<String>,
    /// Somebody is at this work now. Any other is resting.
    pub is_active: bool,
    /// The file they changed.
    pub file_path: String,
    pub generated: Option<Generated>,
    pub act: Act,
    pub verdict: Verdict,
    /// What they changed, in the asker's numbering.
    pub lines: Vec<Lines>,
    pub conflicts: Vec<Lines>,
    /// How work in another tree conflicts.
    pub clash: Clash,
    /// The declaration around the first conflict, of those that the pending edit has a part in if there are any.
    pub declaration: Option<String>,
    /// Their side of that conflict, when it is on this machine.
    pub excerpt: Option<String>,
    pub sight: Sight,
    /// The pending edit would erase uncommitted lines of theirs that the asker has not read.
    pub erases: bool,
    /// Their change, in the asker's own tree, replaced lines that the asker had written.
    pub replaces_ours: bool,
    /// See [`crate::collision::forecast::Forecast::spots`].
    pub spots: Vec<Vec<u32>>,
    /// The names in which their work meets the asker's, surest first.
    pub overlaps: Vec<Overlap>,
}

/// From quietest to loudest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Nearby,
    Recent,
    Parallel,
    Stale,
    Active,
}

impl Level {
    pub fn tag(self) -> &'static str {
        match self {
            Self::Nearby => "NEARBY EDIT",
            Self::Recent => "RECENT EDIT",
            Self::Parallel => "PARALLEL EDIT",
            Self::Stale => "STALE READ",
            Self::Active => "ACTIVE COLLISION",
        }
    }
}

/// The rows of the delivery table, from mildest to gravest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// It needs nothing of the asker.
    Quiet,
    /// Somebody is at work in the file, which is worth one line.
    Mention,
    /// Worth a note, but never a refusal: the harm is slight or unsure, or the change may be the asker's own.
    Inform,
    /// A full note, or one refusal where a note cannot be given or the person asked for that.
    Warn,
    /// Work would be lost: always refused once.
    Protect,
}

impl Holder {
    /// A holder about whose lines nothing is known yet.
    pub fn new(key: String, author: Author, source: Source, place: Place, file_path: &str) -> Self {
        let file_path = file_path.to_owned();
        Self { key, author, source, place, file_path, verdict: Verdict::Unknown, ..Self::default() }
    }

    /// Takes back a forecast that rests on a guess.
    pub fn doubt(&mut self) {
        (self.verdict, self.conflicts, self.clash) = (Verdict::Unknown, Vec::new(), Clash::default());
    }

    pub fn confidence(&self) -> Confidence {
        let by_file = if self.act == Act::Neighbour { Confidence::Low } else { Confidence::Medium };
        self.overlaps.first().map_or(by_file, |overlap| overlap.confidence.max(by_file))
    }

    /// The overlaps, unless they say no more than a forecast conflict does.
    pub fn overlaps_to_tell(&self) -> &[Overlap] {
        let is_plain = |overlap: &Overlap| overlap.meets == Meets::BothChanged(How::Body);
        let adds_nothing = self.verdict == Verdict::Conflict && self.overlaps.iter().all(is_plain);
        if adds_nothing { &[] } else { &self.overlaps }
    }

    pub fn is_confirmed(&self) -> bool {
        self.confidence() == Confidence::High
    }

    pub fn level(&self, now: i64) -> Level {
        if self.is_confirmed() {
            if self.place == Place::Here { Level::Active } else { Level::Parallel }
        } else if self.act == Act::Neighbour {
            Level::Nearby
        } else if self.place != Place::Here {
            Level::Parallel
        } else if self.sight == Sight::Stale && self.author.kind != AuthorKind::Agent {
            // A commit's date says nothing about when it arrived under the reader.
            Level::Stale
        } else if minutes_ago(self.author.ts, now) > 5 {
            Level::Recent
        } else if self.author.is_here() {
            Level::Active
        } else if self.sight == Sight::Read {
            Level::Recent
        } else {
            Level::Stale
        }
    }

    /// The names in which the two pieces of work will not fit together. That both change one declaration is left
    /// to the forecast.
    pub fn breaks(&self) -> impl Iterator<Item = &Overlap> {
        self.overlaps
            .iter()
            .filter(|it| it.confidence == Confidence::High && !matches!(it.meets, Meets::BothChanged(_)))
    }

    pub fn is_breaking(&self) -> bool {
        self.breaks().next().is_some()
    }

    /// Whether the author's session is there, or, for work of no session, whether it changed in a checkout lately.
    pub fn shows_activity(&self, now: i64) -> bool {
        let is_in_a_checkout = !matches!(self.place, Place::Branch | Place::Trunk);
        let is_fresh = is_in_a_checkout && now.saturating_sub(self.author.ts) <= Presence::SILENT_AFTER;
        self.author.presence.map_or(is_fresh, Presence::is_here)
    }

    pub fn urgency(&self) -> Urgency {
        let is_here = self.place == Place::Here;
        let could_be_ours = is_here && self.author.kind == AuthorKind::Unknown;
        let warning = if could_be_ours { Urgency::Inform } else { Urgency::Warn };
        match self.verdict {
            _ if self.erases => Urgency::Protect,
            _ if self.is_breaking() => warning,
            _ if self.act == Act::Neighbour => Urgency::Quiet,
            _ if self.sight != Sight::Read => warning,
            Verdict::Conflict | Verdict::Unknown if self.generated.is_some() => Urgency::Inform,
            Verdict::Conflict => warning,
            Verdict::Unknown if self.is_active => warning,
            Verdict::Unknown => Urgency::Inform,
            Verdict::Clean if is_here && matches!(self.act, Act::Deleted | Act::Moved(_)) => Urgency::Inform,
            // Handwork in the asker's own tree is its own person's, and has been read.
            Verdict::Clean if self.is_active && !(is_here && self.author.kind.is_handwork()) => {
                Urgency::Mention
            }
            Verdict::Clean => Urgency::Quiet,
        }
    }
}

/// Puts the holder to describe first: by what is at stake, then level, verdict and recency.
pub fn sort(holders: &mut [Holder], now: i64) {
    holders.sort_by_key(|holder| {
        let matters = holder.urgency() > Urgency::Mention;
        let stake = (holder.erases, matters);
        Reverse((stake, holder.level(now), holder.verdict, holder.confidence(), holder.author.ts))
    });
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::time::MINUTE;

    /// A working agent's unread change in this tree, made at time 0.
    pub(crate) fn agent() -> Holder {
        let author = Author {
            kind: AuthorKind::Agent,
            session_id: Some(SessionId::new("theirs")),
            presence: Some(Presence::Working),
            hint: Some("add soft deletes".into()),
            ..Author::unknown("alice@example.com".into(), 0)
        };
        Holder {
            branch: Some("main".into()),
            is_active: true,
            verdict: Verdict::Clean,
            lines: vec![39..52, 60..61],
            sight: Sight::Stale,
            spots: vec![vec![1, 2]],
            ..Holder::new("theirs".into(), author, Source::Room, Place::Here, "src/user.ts")
        }
    }

    fn level(change: impl FnOnce(&mut Holder), minutes: i64) -> Level {
        let mut holder = agent();
        change(&mut holder);
        holder.level(minutes * MINUTE)
    }

    #[test]
    fn the_five_levels() {
        assert_eq!(level(|_| (), 5), Level::Active);
        assert_eq!(level(|_| (), 6), Level::Recent);
        assert_eq!(level(|holder| holder.author.presence = Some(Presence::Idle), 3), Level::Active);
        assert_eq!(level(|holder| holder.author.presence = Some(Presence::Ended), 1), Level::Stale);
        assert_eq!(level(|holder| holder.place = Place::Branch, 600), Level::Parallel);
        assert_eq!(level(|holder| holder.act = Act::Neighbour, 0), Level::Nearby);
    }

    #[test]
    fn a_change_already_read_is_not_stale() {
        let read = |holder: &mut Holder| {
            (holder.sight, holder.author.presence) = (Sight::Read, Some(Presence::Ended))
        };
        assert_eq!(level(read, 1), Level::Recent);
    }

    #[test]
    fn an_unreported_write_after_a_read_is_stale_at_any_age() {
        assert_eq!(level(|holder| holder.author = Author::unknown("dev".into(), 0), 60), Level::Stale);
    }

    #[test]
    fn a_change_with_no_author_refuses_only_to_save_work() {
        let unknown = Holder { author: Author::unknown("dev".into(), 0), ..agent() };
        assert_eq!(unknown.urgency(), Urgency::Inform);
        assert_eq!(Holder { erases: true, ..unknown }.urgency(), Urgency::Protect);
        assert_eq!(agent().urgency(), Urgency::Warn);
    }

    #[test]
    fn resting_work_matters_only_if_it_may_conflict() {
        let urgency = |verdict, is_active| {
            Holder { verdict, is_active, place: Place::Branch, sight: Sight::Read, ..agent() }.urgency()
        };
        let verdicts = [Verdict::Clean, Verdict::Unknown, Verdict::Conflict];
        assert_eq!(verdicts.map(|it| urgency(it, false)), [Urgency::Quiet, Urgency::Inform, Urgency::Warn]);
        assert_eq!(verdicts.map(|it| urgency(it, true)), [Urgency::Mention, Urgency::Warn, Urgency::Warn]);
    }
}
