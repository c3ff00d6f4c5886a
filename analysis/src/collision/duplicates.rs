//! One piece of work in another tree is one holder, however many ways it is seen.

use crate::collision::{Holder, Place, Source, Verdict};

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
            (fetched.author, fetched.checkout, fetched.source) = (new.author, new.checkout, Source::Room)
        }
        Some(fetched) => *fetched = Holder { key: std::mem::take(&mut fetched.key), ..new },
        None => holders.push(new),
    }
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
}
