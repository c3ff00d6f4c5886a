//! Finding a place nearby where the lines that an edit adds would merge with everyone's.

use analysis::collision::placement::{self, Placement};
use analysis::collision::{Holder, Place, Verdict};
use analysis::fingerprint::Fingerprint;

use super::{PathQuery, Pending};

impl PathQuery<'_> {
    /// Each place is tried by forecasting the whole edit again. `holders` are all that the edit as it is has met.
    pub fn way_out(&self, holder: &Holder, holders: &[Holder]) -> Option<Placement> {
        let Pending::Known { content: next, quoted, exact: true, .. } = self.pending else { return None };
        holder.clash.attempt.filter(|_| holder.generated.is_none())?;
        // What is wrong whatever this edit does is no fault of the new place.
        let is_no_worse = |other: &Holder| {
            let as_bad = |known: &Holder| {
                known.key == other.key
                    && known.verdict == other.verdict
                    && (known.clash.attempt.is_none() || known.conflicts.len() > other.conflicts.len())
            };
            other.place == Place::Here
                || other.verdict == Verdict::Clean
                || (other.clash.attempt.is_none() && holders.iter().any(as_bad))
        };
        placement::nearby(&self.file.path, &self.file.content, next, &holder.clash.at).into_iter().find_map(
            |(placement, content)| {
                self.in_time().ok()?;
                let (print, quoted) = (Fingerprint::of(&content), quoted.clone());
                let moved = Pending::Known { content, print, quoted, exact: true };
                let met = PathQuery { pending: &moved, ..*self }.holders_of_the_file();
                // A search that ran out of time may have missed someone.
                (met.iter().all(is_no_worse) && self.in_time().is_ok()).then_some(placement)
            },
        )
    }
}
