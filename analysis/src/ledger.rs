//! Saying each thing once.

use serde::{Deserialize, Serialize};

use crate::collision::{Act, Holder, Place, Sight, Urgency, Verdict};

/// What one session has been told about one holder of one file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Told {
    said: Option<Said>,
    /// Refusals are counted apart, so that a note on a read does not cancel a later refusal.
    refused: Option<Said>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Said {
    /// It was more than a mention.
    in_full: bool,
    verdict: u8,
    unread: bool,
    erases: bool,
    spots: Vec<u32>,
    /// The edits that were told of the newest conflict.
    attempts: Vec<u64>,
    /// Our lines in conflict when that was last told. A command that leaves them so is no attempt.
    our_change: Option<u64>,
}

const MAX_SPOTS: usize = 2048;
/// An agent that has heard of one conflict this often means to go on.
const MAX_ATTEMPTS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum News {
    Fresh,
    /// Another attempt runs into a conflict that has been told.
    Repeat,
}

/// Names for each place that makes a holder worth a note. Its work elsewhere in another tree's file is none.
fn places(holder: &Holder) -> Vec<Vec<u32>> {
    let breaks = holder.breaks().map(|overlap| vec![overlap.spot()]);
    match (&holder.place, &holder.act) {
        _ if holder.generated.is_some() => Vec::new(),
        (_, Act::Neighbour) => breaks.collect(),
        (Place::Here, _) => holder.spots.clone(),
        (_, act) => {
            // A file that is deleted, moved or made twice has no lines to name the conflict by.
            let whole =
                [Act::Deleted, Act::Created]
                    .iter()
                    .position(|it| it == act)
                    .or(matches!(act, Act::Moved(_)).then_some(2));
            let whole = whole.filter(|_| holder.verdict == Verdict::Conflict).map(|kind| vec![kind as u32]);
            holder.clash.spots.iter().cloned().chain(whole).chain(breaks).collect()
        }
    }
}

impl Said {
    fn knows(&self, holder: &Holder) -> bool {
        let known = |hunk: &Vec<u32>| hunk.iter().any(|spot| self.spots.binary_search(spot).is_ok());
        self.in_full
            && (self.unread || holder.sight == Sight::Read)
            && (self.erases || !holder.erases)
            && (self.spots.len() >= MAX_SPOTS || places(holder).iter().all(known))
    }

    fn news(said: Option<&Self>, holder: &Holder, urgency: Urgency) -> Option<News> {
        let Some(said) = said else { return Some(News::Fresh) };
        let attempt = holder.clash.attempt.filter(|_| holder.generated.is_none());
        match attempt {
            _ if urgency <= Urgency::Mention => None,
            _ if !said.knows(holder) => Some(News::Fresh),
            Some(_) if holder.clash.our_change.is_some() && holder.clash.our_change == said.our_change => {
                None
            }
            Some(attempt) => (said.attempts.len() < MAX_ATTEMPTS && !said.attempts.contains(&attempt))
                .then_some(News::Repeat),
            None => (holder.verdict as u8 > said.verdict).then_some(News::Fresh),
        }
    }

    fn add(&mut self, holder: &Holder, urgency: Urgency, news: News) {
        if urgency <= Urgency::Mention {
            return;
        }
        self.in_full = true;
        self.verdict = self.verdict.max(holder.verdict as u8);
        self.unread |= holder.sight != Sight::Read;
        self.erases |= holder.erases;
        self.spots.extend(places(holder).into_iter().flatten());
        self.spots.sort_unstable();
        self.spots.dedup();
        self.spots.truncate(MAX_SPOTS);
        if news == News::Fresh {
            // The one before stays, so that a call that was refused passes whenever it is repeated.
            self.attempts.drain(..self.attempts.len().saturating_sub(1));
        }
        self.attempts.extend(holder.clash.attempt);
        self.our_change = holder.clash.our_change;
    }
}

/// How an agent can be reached at this moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Channel {
    pub note: bool,
    pub refuse: bool,
    /// The person prefers a refusal to a note, which reaches the model only after its edit has run.
    pub hold: bool,
}

/// From mildest to gravest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Delivery {
    Note,
    Refusal,
}

impl Told {
    /// How to tell of this holder now, if at all: when it matters at a new place, its verdict is worse, or another
    /// attempt still conflicts. What is decided is also noted, and the caller must store that before it refuses.
    pub fn decide(&mut self, holder: &mut Holder, urgency: Urgency, channel: Channel) -> Option<Delivery> {
        let news = |said: &Option<Said>| Said::news(said.as_ref(), holder, urgency);
        let deserves_refusal = |news: &News| match urgency {
            Urgency::Protect => true,
            Urgency::Warn => !channel.note || (channel.hold && *news == News::Fresh),
            Urgency::Inform | Urgency::Mention | Urgency::Quiet => false,
        };
        let (delivery, news) =
            match news(&self.refused).filter(|news| channel.refuse && deserves_refusal(news)) {
                Some(news) => (Delivery::Refusal, news),
                None => (Delivery::Note, news(&self.said).filter(|_| channel.note)?),
            };
        if delivery == Delivery::Refusal {
            self.refused.get_or_insert_default().add(holder, urgency, news);
        }
        self.said.get_or_insert_default().add(holder, urgency, news);
        holder.clash.is_repeat = news == News::Repeat;
        Some(delivery)
    }

    /// Whether the last word on this holder was that it conflicts.
    pub fn is_of_a_conflict(&self) -> bool {
        self.said.as_ref().is_some_and(|said| said.verdict == Verdict::Conflict as u8)
    }

    /// The conflict is gone, so it is news if it comes back.
    pub fn conflict_has_ended(&mut self) {
        for said in self.said.iter_mut().chain(&mut self.refused) {
            (said.verdict, said.our_change) = (Verdict::Clean as u8, None);
        }
        // Those that were refused stay, since a refused call passes whenever it is repeated.
        self.said.iter_mut().for_each(|said| said.attempts.clear());
    }

    /// The session has read the file, so the next unread change is news even on the same lines.
    pub fn file_was_read(&mut self) {
        if let Some(said) = &mut self.said {
            (said.unread, said.erases) = (false, false);
        }
        if let Some(refused) = &mut self.refused {
            refused.erases = false;
            // A refusal sends the agent to read the file, and its retry has to pass.
            refused.verdict = refused.verdict.max(if refused.unread { Verdict::Conflict as u8 } else { 0 });
            refused.unread = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Delivery::{Note, Refusal};
    use super::*;
    use crate::collision::clash::Clash;
    use crate::collision::holder::tests::agent;

    const NOTES: Channel = Channel { note: true, refuse: true, hold: false };
    const HOLD: Channel = Channel { hold: true, ..NOTES };
    const REFUSES: Channel = Channel { note: false, ..NOTES };

    fn read() -> Holder {
        Holder { sight: Sight::Read, ..agent() }
    }

    fn sequence<const N: usize>(channel: Channel, holders: [Holder; N]) -> [Option<Delivery>; N] {
        let mut told = Told::default();
        holders.map(|holder| decide(&mut told, holder, channel))
    }

    fn decide(told: &mut Told, mut holder: Holder, channel: Channel) -> Option<Delivery> {
        let urgency = holder.urgency();
        told.decide(&mut holder, urgency, channel)
    }

    /// A branch that conflicts at these places, with this attempt.
    fn conflict(places: &[u32], attempt: Option<u64>) -> Holder {
        let spots = places.iter().map(|place| vec![*place]).collect();
        let clash = Clash { spots, attempt, ..Clash::default() };
        Holder { place: Place::Branch, verdict: Verdict::Conflict, clash, ..read() }
    }

    #[test]
    fn a_teammate_is_mentioned_once_and_again_for_a_worse_verdict() {
        let moved = Holder { spots: vec![vec![1], vec![9]], ..read() };
        let worse = Holder { verdict: Verdict::Conflict, ..read() };
        let said = sequence(NOTES, [read(), read(), moved, worse.clone(), worse, read()]);
        assert_eq!(said, [Some(Note), None, None, Some(Note), None, None]);
    }

    #[test]
    fn an_unread_change_is_news_again_on_new_lines() {
        let grown = Holder { spots: vec![vec![2, 3]], ..agent() };
        let moved = Holder { spots: vec![vec![1], vec![9]], ..agent() };
        assert_eq!(sequence(NOTES, [agent(), grown, moved]), [Some(Note), None, Some(Note)]);
    }

    #[test]
    fn a_conflict_is_news_again_at_a_new_place_and_for_two_more_attempts() {
        let elsewhere = Holder { spots: vec![vec![77]], ..conflict(&[1], None) };
        let tries = [1, 1, 2, 3, 4].map(|attempt| conflict(&[1], Some(attempt)));
        assert_eq!(sequence(NOTES, tries), [Some(Note), None, Some(Note), Some(Note), None]);
        let places = [conflict(&[1], Some(1)), elsewhere, conflict(&[1, 5], None)];
        assert_eq!(sequence(NOTES, places), [Some(Note), None, Some(Note)]);
    }

    #[test]
    fn another_attempt_is_refused_only_where_no_note_can_tell_it() {
        let tries = || [1, 2, 1, 2].map(|attempt| conflict(&[1], Some(attempt)));
        assert_eq!(sequence(HOLD, tries()), [Some(Refusal), Some(Note), None, None]);
        assert_eq!(sequence(REFUSES, tries()), [Some(Refusal), Some(Refusal), None, None]);
    }

    #[test]
    fn a_conflict_that_comes_back_is_told_again() {
        for attempt in [None, Some(1)] {
            let mut told = Told::default();
            decide(&mut told, conflict(&[1], attempt), NOTES);
            told.conflict_has_ended();
            assert_eq!(decide(&mut told, conflict(&[1], attempt), NOTES), Some(Note));
        }
    }

    #[test]
    fn a_note_does_not_cancel_a_refusal_and_the_retry_passes() {
        let erasing = Holder { erases: true, ..agent() };
        assert_eq!(sequence(NOTES, [agent(), erasing.clone(), erasing]), [Some(Note), Some(Refusal), None]);
    }

    #[test]
    fn hold_turns_a_warning_into_one_refusal() {
        assert_eq!(sequence(HOLD, [read(), agent(), agent()]), [Some(Note), Some(Refusal), None]);
    }

    #[test]
    fn an_agent_that_can_only_refuse_is_not_stopped_for_a_mention() {
        assert_eq!(sequence(REFUSES, [read(), agent(), agent()]), [None, Some(Refusal), None]);
    }

    #[test]
    fn after_a_read_the_same_lines_can_be_stale_again() {
        let mut told = Told::default();
        decide(&mut told, agent(), NOTES);
        told.file_was_read();
        assert_eq!([read(), agent()].map(|holder| decide(&mut told, holder, NOTES)), [None, Some(Note)]);
    }
}
