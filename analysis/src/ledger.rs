//! Saying each thing once.

use serde::{Deserialize, Serialize};

use crate::collision::{Holder, Sight, Urgency, Verdict};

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
    verdict: u8,
    unread: bool,
    erases: bool,
    spots: Vec<u32>,
}

const MAX_SPOTS: usize = 2048;

impl Said {
    fn covers(&self, holder: &Holder) -> bool {
        let known = |hunk: &Vec<u32>| hunk.iter().any(|spot| self.spots.binary_search(spot).is_ok());
        holder.verdict as u8 <= self.verdict
            && (self.unread || holder.sight == Sight::Read)
            && (self.erases || !holder.erases)
            && (self.spots.len() >= MAX_SPOTS || holder.spots.iter().all(known))
    }

    fn add(&mut self, holder: &Holder) {
        self.verdict = self.verdict.max(holder.verdict as u8);
        self.unread |= holder.sight != Sight::Read;
        self.erases |= holder.erases;
        self.spots.extend(holder.spots.iter().flatten());
        self.spots.sort_unstable();
        self.spots.dedup();
        self.spots.truncate(MAX_SPOTS);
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
    /// How to tell of this holder now, if at all: when its change is on new lines or its verdict is worse.
    /// What is decided is also noted, and the caller must store that before it refuses.
    pub fn decide(&mut self, holder: &Holder, channel: Channel) -> Option<Delivery> {
        let is_new = |said: &Option<Said>| !said.as_ref().is_some_and(|said| said.covers(holder));
        let deserves_refusal = match holder.urgency() {
            Urgency::Protect => true,
            Urgency::Warn => channel.hold || !channel.note,
            Urgency::Inform | Urgency::Mention => false,
        };
        let delivery = if deserves_refusal && channel.refuse && is_new(&self.refused) {
            self.refused.get_or_insert_default().add(holder);
            Delivery::Refusal
        } else if channel.note && is_new(&self.said) {
            Delivery::Note
        } else {
            return None;
        };
        self.said.get_or_insert_default().add(holder);
        Some(delivery)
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
    use crate::collision::holder::tests::agent;

    const NOTES: Channel = Channel { note: true, refuse: true, hold: false };
    const HOLD: Channel = Channel { hold: true, ..NOTES };
    const REFUSES: Channel = Channel { note: false, ..NOTES };

    fn read() -> Holder {
        Holder { sight: Sight::Read, ..agent() }
    }

    fn sequence<const N: usize>(channel: Channel, holders: [Holder; N]) -> [Option<Delivery>; N] {
        let mut told = Told::default();
        holders.map(|holder| told.decide(&holder, channel))
    }

    #[test]
    fn speaks_again_only_for_new_lines_or_a_worse_verdict() {
        let grown = Holder { spots: vec![vec![2, 3]], ..read() };
        let moved = Holder { spots: vec![vec![1], vec![9]], ..read() };
        let worse = Holder { verdict: Verdict::Conflict, ..read() };
        let said = sequence(NOTES, [read(), read(), grown, moved, worse.clone(), worse, read()]);
        assert_eq!(said, [Some(Note), None, None, Some(Note), Some(Note), None, None]);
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
        told.decide(&agent(), NOTES);
        told.file_was_read();
        assert_eq!([told.decide(&read(), NOTES), told.decide(&agent(), NOTES)], [None, Some(Note)]);
    }
}
