//! Which holders a hook speaks of at all. An advisory has to change what the agent does next.

use crate::collision::{Act, Holder, Place, Sight, Urgency, Verdict};

/// The `mention` setting: who gets a line though nothing is wrong.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mention {
    /// Nobody.
    Conflicts,
    #[default]
    Active,
    All,
}

/// How much is known of what the file will hold after the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Known,
    /// It is only being read, and an edit may or may not follow.
    Open,
    /// A command is about to write it. What it wrote is looked at afterwards.
    Guessed,
}

#[derive(Debug, Clone, Copy)]
pub struct Interest {
    pub mention: Mention,
    /// The person has asked to hear of other files in the folder.
    pub in_neighbours: bool,
    pub outcome: Outcome,
}

impl Interest {
    /// How urgent a holder is at this moment, or `None` if it is passed over in silence.
    pub fn weigh(&self, holder: &Holder) -> Option<Urgency> {
        let is_unsure = match self.outcome {
            Outcome::Known => false,
            Outcome::Open => holder.verdict == Verdict::Unknown,
            Outcome::Guessed => holder.verdict == Verdict::Unknown || holder.place != Place::Here,
        };
        // Nobody is waiting on resting work, so there is time to see what really happens.
        let can_wait = is_unsure && !holder.is_active && holder.sight == Sight::Read && !holder.is_breaking();
        let urgency = if can_wait { Urgency::Quiet } else { holder.urgency() };
        let is_asked_for = self.in_neighbours && holder.act == Act::Neighbour;
        match (urgency, self.mention) {
            (Urgency::Quiet | Urgency::Mention, Mention::Conflicts) => None,
            (Urgency::Quiet, Mention::Active) if !is_asked_for => None,
            _ => Some(urgency.max(Urgency::Mention)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collision::holder::tests::agent;

    fn heard(mention: Mention, outcome: Outcome) -> [bool; 4] {
        let on_a_branch = |verdict, is_active| Holder {
            verdict,
            is_active,
            place: Place::Branch,
            sight: Sight::Read,
            ..agent()
        };
        [
            (Verdict::Clean, false),
            (Verdict::Clean, true),
            (Verdict::Unknown, false),
            (Verdict::Conflict, false),
        ]
        .map(|(verdict, is_active)| on_a_branch(verdict, is_active))
        .map(|holder| Interest { mention, in_neighbours: false, outcome }.weigh(&holder).is_some())
    }

    #[test]
    fn the_setting_moves_the_line() {
        assert_eq!(heard(Mention::Conflicts, Outcome::Known), [false, false, true, true]);
        assert_eq!(heard(Mention::Active, Outcome::Known), [false, true, true, true]);
        assert_eq!(heard(Mention::All, Outcome::Known), [true; 4]);
    }

    #[test]
    fn resting_work_waits_for_the_real_outcome() {
        assert_eq!(heard(Mention::Active, Outcome::Open), [false, true, false, true]);
        assert_eq!(heard(Mention::Active, Outcome::Guessed), [false, true, false, false]);
    }
}
