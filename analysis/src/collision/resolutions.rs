//! Resolutions: someone's word that a collision in a file has been dealt with.
//!
//! A resolution closes pairs of parties. A pair stays closed while the resolution is newer than both their
//! last edits.

use serde::Serialize;

use crate::collision::{Author, Holder};
use crate::record::{Body, Kind, Party, Record, RecordId, Resolution, Ruling, SessionId};
use crate::text::clean;
use crate::time::SECOND;

/// An edit that the resolver has seen may be dated so far ahead by another machine's clock.
const CLOCK_LEAD: i64 = 5 * SECOND;
pub const MAX_NOTE_CHARS: usize = 500;

/// A party, and when it last edited the file.
pub type Editor = (Party, i64);

impl<B: Body> Record<B> {
    pub fn editor(&self) -> Editor {
        (Party::session(&self.developer, self.acting_session()), self.ts)
    }
}

impl Author {
    /// Work that no session made goes by `otherwise`, since it may bear the caller's own name.
    pub fn editor(&self, otherwise: &str) -> Editor {
        let session_id = self.session_id.clone().unwrap_or_else(|| SessionId::new(otherwise));
        (Party::session(&self.developer, &session_id), self.ts)
    }
}

impl Holder {
    pub fn editor(&self) -> Editor {
        self.author.editor(&self.key)
    }
}

/// The answer to `POST /resolutions`, less `ok`, and the record to append.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Resolved {
    #[serde(skip)]
    pub record: Record,
    pub resolution: Stored,
    pub settled: Sides,
    /// Two others still collide in the file.
    pub still_open: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Stored {
    pub id: RecordId,
    pub file_path: String,
    pub developer: String,
    pub ts: i64,
    #[serde(flatten)]
    pub resolution: Resolution,
}

/// The developers that the caller settled with, or, if it did not edit the file, between.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Sides {
    pub with: Vec<String>,
    pub between: Vec<String>,
}

/// Whether a resolution among one file's `records` has closed this pair.
pub fn is_closed(records: &[Record], (a, a_ts): &Editor, (b, b_ts): &Editor) -> bool {
    let mut newer = records.iter().filter(|record| record.ts > *a_ts.max(b_ts));
    let closes = |[x, y]: &[Party; 2]| (x.includes(a) && y.includes(b)) || (x.includes(b) && y.includes(a));
    newer.any(|record| matches!(&record.body, Kind::Resolution { resolution, .. } if resolution.pairs.iter().any(closes)))
}

/// Settles the caller with each of the file's other `editors`, or those with each other if the caller is not
/// among them. `by` gives the record its id, time and author; `earlier` are the file's resolutions.
pub fn resolve(
    ruling: &Ruling,
    mut by: Record<()>,
    path: &str,
    caller: &Party,
    editors: &[Editor],
    earlier: &[Record],
) -> Resolved {
    // A resolution closes only what is older, and an edit may have come in the same millisecond.
    let after_each = editors.iter().map(|(_, ts)| ts.saturating_add(1));
    by.ts = after_each.filter(|ts| *ts <= by.ts.saturating_add(CLOCK_LEAD)).fold(by.ts, i64::max);
    let (own, others): (Vec<&Editor>, Vec<&Editor>) =
        editors.iter().partition(|(party, _)| caller.includes(party));
    let among_others: Vec<[&Editor; 2]> =
        others.iter().enumerate().flat_map(|(at, a)| others[..at].iter().map(|b| [*b, *a])).collect();
    let mut settled = Sides::default();
    let pairs: Vec<[Party; 2]> = if own.is_empty() {
        settled.between = developers(among_others.iter().flatten().map(|(party, _)| party));
        among_others.iter().map(|[a, b]| [a.0.clone(), b.0.clone()]).collect()
    } else {
        settled.with = developers(others.iter().map(|(party, _)| party));
        others.iter().map(|(party, _)| [caller.clone(), party.clone()]).collect()
    };
    let still_open = !own.is_empty() && among_others.iter().any(|[a, b]| !is_closed(earlier, a, b));
    let cleaned = |text: &Option<String>| text.as_deref().map(|text| clean(text, MAX_NOTE_CHARS));
    let ruling = Ruling { outcome: ruling.outcome, url: cleaned(&ruling.url), note: cleaned(&ruling.note) };
    let resolution = Resolution { ruling, developers: developers(pairs.iter().flatten()), pairs };
    let stored = Stored {
        id: by.id.clone(),
        file_path: path.to_owned(),
        developer: by.developer.clone(),
        ts: by.ts,
        resolution: resolution.clone(),
    };
    let record = by.with(Kind::Resolution { path: path.to_owned(), resolution });
    Resolved { record, resolution: stored, settled, still_open }
}

fn developers<'a>(parties: impl Iterator<Item = &'a Party>) -> Vec<String> {
    let names: std::collections::BTreeSet<&String> = parties.map(|party| &party.developer).collect();
    names.into_iter().cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims::tests::by;
    use crate::record::Outcome;

    fn editor(developer: &str, ts: i64) -> Editor {
        (Party::developer(developer), ts)
    }

    fn resolved(caller: &Editor, editors: &[Editor]) -> Resolved {
        let ruling = Ruling { outcome: Outcome::NoConflict, url: None, note: None };
        resolve(&ruling, by(&caller.0.developer, "1", 10), "a", &caller.0, editors, &[])
    }

    #[test]
    fn an_editor_settles_with_each_other_party_until_a_newer_edit() {
        let [ann, bob, cy] = [editor("ann", 1), editor("bob", 2), editor("cy", 3)];
        let done = resolved(&ann, &[ann.clone(), bob.clone(), cy.clone()]);
        assert_eq!((done.settled.with, done.still_open), (vec!["bob".into(), "cy".into()], true));
        let log = [serde_json::from_value(serde_json::to_value(done.record).unwrap()).unwrap()];
        assert!(is_closed(&log, &bob, &ann) && !is_closed(&log, &bob, &cy));
        assert!(!is_closed(&log, &ann, &editor("bob", 11)) && !is_closed(&log, &editor("ann", 11), &bob));
    }

    #[test]
    fn an_outsider_settles_the_others_with_each_other() {
        let [ann, bob] = [editor("ann", 1), editor("bob", 2)];
        let done = resolved(&editor("cy", 0), &[ann.clone(), bob.clone()]);
        assert_eq!((done.settled.between, done.still_open), (vec!["ann".into(), "bob".into()], false));
        assert!(is_closed(&[done.record], &ann, &bob));
    }

    #[test]
    fn one_developers_sessions_are_settled_apart() {
        let session = |id: &str| (Party::session("ann", &SessionId::new(id)), 1);
        let log = [resolved(&session("1"), &[session("1"), session("2")]).record];
        assert!(
            is_closed(&log, &session("2"), &session("1")) && !is_closed(&log, &session("1"), &session("3"))
        );
    }

    #[test]
    fn an_edit_of_any_age_is_settled_even_in_the_same_millisecond() {
        let [ann, bob] = [editor("ann", -30 * crate::time::DAY), editor("bob", 10)];
        assert!(is_closed(&[resolved(&ann, &[ann.clone(), bob.clone()]).record], &ann, &bob));
    }
}
