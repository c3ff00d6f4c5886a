//! One piece of work in another tree is one holder, however many ways it is seen.

use crate::collision::{Holder, Place, Source, Verdict};
use crate::record::{Kind, Record};

/// Adds a branch's holder. A copy of a branch from before an amend or a rebase is the same work over again, so
/// of the two only the graver is kept, or else the one that was found first.
pub fn add_branch(holders: &mut Vec<Holder>, new: Holder) {
    let is_same = |known: &&mut Holder| {
        known.key == new.key
            && (known.author.developer == new.author.developer
                || new.spots.iter().any(|hunk| known.spots.contains(hunk)))
    };
    match holders.iter_mut().find(is_same) {
        Some(known) if new.verdict > known.verdict => *known = new,
        Some(_) => (),
        None => holders.push(new),
    }
}

/// Adds a holder on another machine. Their fetched branch is the same work: the room knows who and why, and the
/// branch may know the lines better.
pub fn add_received(holders: &mut Vec<Holder>, new: Holder) {
    // A fetched copy of our own branch goes by the name of its ref.
    let is_fetched = |holder: &Holder| {
        let short = holder.key.strip_prefix("refs/remotes/").and_then(|name| name.split_once('/'));
        holder.key == new.key || short.is_some_and(|(_, short)| new.branch.as_deref() == Some(short))
    };
    match holders.iter_mut().find(|holder| holder.place == Place::Branch && is_fetched(holder)) {
        Some(fetched) if new.verdict == Verdict::Unknown || fetched.verdict >= new.verdict => {
            (fetched.author, fetched.source) = (new.author, Source::Room)
        }
        Some(fetched) => *fetched = Holder { key: std::mem::take(&mut fetched.key), ..new },
        None => holders.push(new),
    }
}

/// Of the records of one path, the newest of each checkout and branch, each after the edit that names its author.
///
/// A checkout's counter decides which is newest, since its clock may be wrong. A refreshed footprint has no author
/// of its own, and its edit may be on the branch that the work came from.
pub fn latest(records: &[Record]) -> impl Iterator<Item = (&Record, &Record)> {
    let order = |record: &Record| record.counter.unwrap_or(record.ts);
    records.iter().filter_map(move |newest| {
        let of_checkout = records.iter().filter(|other| {
            other.checkout_id == newest.checkout_id
                && (other.checkout_id.is_some() || other.session_id == newest.session_id)
        });
        let is_on_branch = |other: &Record| other.git_branch == newest.git_branch;
        if of_checkout.clone().any(|other| is_on_branch(other) && order(other) > order(newest)) {
            return None;
        }
        let edits = of_checkout.filter(|other| other.event_type == Kind::Edit);
        let last = edits.clone().max_by_key(|edit| (is_on_branch(edit), order(edit))).unwrap_or(newest);
        // A commit can be reported after an edit that followed it.
        let follows = |edit: &&Record| last.commit.is_some() && is_on_branch(edit) && edit.ts > last.ts;
        Some((edits.filter(follows).max_by_key(|edit| order(edit)).unwrap_or(last), newest))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collision::holder::tests::agent;

    #[test]
    fn a_copy_of_a_branch_counts_once_with_the_graver_verdict() {
        let mut holders = vec![agent()];
        add_branch(&mut holders, Holder { verdict: Verdict::Conflict, ..agent() });
        add_branch(&mut holders, agent());
        assert_eq!(holders.iter().map(|holder| holder.verdict).collect::<Vec<_>>(), [Verdict::Conflict]);
    }

    #[test]
    fn a_refreshed_footprint_has_the_author_of_its_edit() {
        let record = |event_type, branch: &str, counter| Record {
            event_type,
            git_branch: Some(branch.into()),
            checkout_id: Some("co_1".into()),
            counter: Some(counter),
            ts: -counter,
            ..Record::default()
        };
        let records = [
            record(Kind::Edit, "main", 1),
            record(Kind::Footprint, "main", 2),
            record(Kind::Footprint, "topic", 3),
        ];
        let found: Vec<_> = latest(&records).map(|(edit, newest)| (-edit.ts, -newest.ts)).collect();
        assert_eq!(found, [(1, 2), (1, 3)]);
    }
}
