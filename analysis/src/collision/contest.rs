//! Everyone who meets in one file, and how each pair of them stands.

use std::cmp::Reverse;

use super::resolutions::is_closed;
use super::{Act, Author, Holder, Place, Verdict};
use crate::diff::Lines;
use crate::record::{CheckoutId, Record};

/// One teammate's unmerged work in a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Side {
    pub author: Author,
    /// `None` for a branch that is known only from git.
    pub checkout: Option<CheckoutId>,
    pub branch: Option<String>,
    pub lines: Vec<Lines>,
    pub deleted: bool,
}

/// Two sides that meet, by their places in [`Contest::sides`].
#[derive(Debug, Clone, PartialEq)]
pub struct Collision {
    pub sides: [usize; 2],
    pub verdict: Verdict,
    /// They write in one working tree, so there is nothing to merge.
    pub same_tree: bool,
    pub conflicts: Vec<Lines>,
    /// Someone has marked it as dealt with, and neither side has edited the file since.
    pub resolved: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Contest {
    pub path: String,
    pub sides: Vec<Side>,
    pub collisions: Vec<Collision>,
    /// The file's length, where it is known.
    pub line_count: Option<u32>,
}

impl Side {
    /// The writer of an edit, with no lines yet.
    pub fn of(edit: &Record, author: Author) -> Self {
        let (checkout, branch) = (edit.checkout_id.clone(), edit.branch.clone());
        Self { author, checkout, branch, lines: Vec::new(), deleted: false }
    }

    fn of_holder(holder: &Holder) -> Self {
        let Holder { author, checkout, branch, lines, act, .. } = holder.clone();
        Self { author, checkout, branch, lines, deleted: act == Act::Deleted }
    }

    /// One branch can be seen in a checkout, in that checkout's records, and fetched under a remote's name.
    fn is_in_the_tree_of(&self, other: &Self) -> bool {
        let is_copy = |one: &Self, other: &Self| {
            let short = one.branch.as_deref().and_then(|name| Some(name.split_once('/')?.1));
            short.is_some() && short == other.branch.as_deref()
        };
        let is_same_place = match (&self.checkout, &other.checkout) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.author.is_by(&other.author.developer),
        };
        is_same_place && (self.branch == other.branch || is_copy(self, other) || is_copy(other, self))
    }
}

impl Contest {
    pub fn new(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    /// The contest among the writers of `edits`, when nothing is known of their work but its path.
    pub fn of_editors<'a>(edits: impl Iterator<Item = &'a Record>, resolutions: &[Record]) -> Self {
        let (mut contest, edits) = (Self::default(), Vec::from_iter(edits));
        for (b, edit) in edits.iter().enumerate() {
            contest.sides.push(Side::of(edit, Author::of(edit, None)));
            contest.collisions.extend((0..b).map(|a| Collision {
                resolved: is_closed(resolutions, &edits[a].editor(), &edit.editor()),
                ..Collision::between([a, b], Verdict::Unknown, Vec::new())
            }));
        }
        contest
    }

    /// Adds what one checkout has found: the `holders` in its own tree and in others. `ours` is its work as a whole.
    pub fn add_holders(
        &mut self,
        ours: Side,
        holders: &[Holder],
        is_resolved: impl Fn(&Holder, Option<&Holder>) -> bool,
    ) {
        let writers = holders.iter().filter(|it| !matches!(it.act, Act::Neighbour | Act::AboutToWrite));
        let (here, elsewhere): (Vec<&Holder>, Vec<&Holder>) = writers.partition(|it| it.place == Place::Here);
        let shares = here.iter().map(|holder| Side::of_holder(holder)).collect();
        self.add_shares(shares, |a, b| is_resolved(here[a], Some(here[b])));
        for holder in elsewhere {
            let sides = [self.add_tree(&ours), self.add_tree(&Side::of_holder(holder))];
            let found = Collision::between(sides, holder.verdict, holder.conflicts.clone());
            self.add(Collision { resolved: is_resolved(holder, None), ..found });
        }
    }

    /// Adds those who have written in one working tree, as far as they are teammates of each other.
    pub(super) fn add_shares(&mut self, shares: Vec<Side>, is_resolved: impl Fn(usize, usize) -> bool) {
        for (b, later) in shares.iter().enumerate() {
            for (a, earlier) in shares[..b].iter().enumerate() {
                if earlier.author.works_beside(&later.author) {
                    let sides = [earlier, later].map(|share| self.add_share(share));
                    let found = Collision::between(sides, Verdict::Clean, Vec::new());
                    self.add(Collision { same_tree: true, resolved: is_resolved(a, b), ..found });
                }
            }
        }
    }

    /// Replaces the side of the same writer in the same tree, or else adds one. Returns its index.
    fn add_share(&mut self, share: &Side) -> usize {
        let is_it =
            |side: &Side| side.is_in_the_tree_of(share) && side.author.writer() == share.author.writer();
        let at = self.sides.iter().position(is_it).unwrap_or(self.sides.len());
        self.sides.splice(at..self.sides.len().min(at + 1), [share.clone()]);
        at
    }

    /// The index of the side that stands for a tree as a whole. It is added if the tree has no side yet.
    pub(super) fn add_tree(&mut self, tree: &Side) -> usize {
        self.sides.iter().position(|side| side.is_in_the_tree_of(tree)).unwrap_or_else(|| {
            self.sides.push(tree.clone());
            self.sides.len() - 1
        })
    }

    /// A pair may be seen from both of its ends, and then counts once, with the graver verdict.
    pub(super) fn add(&mut self, new: Collision) {
        let [a, b] = new.sides;
        match self.collisions.iter_mut().find(|known| [[a, b], [b, a]].contains(&known.sides)) {
            Some(known) if new.verdict > known.verdict => {
                *known = Collision { resolved: known.resolved || new.resolved, ..new }
            }
            Some(known) => known.resolved |= new.resolved,
            None => self.collisions.extend((a != b).then_some(new)),
        }
    }

    /// The collisions that nobody has resolved.
    pub fn open(&self) -> impl Iterator<Item = &Collision> {
        self.collisions.iter().filter(|collision| !collision.resolved)
    }

    /// The gravest open collision.
    pub fn worst(&self) -> Option<&Collision> {
        self.open().max_by_key(|collision| collision.gravity())
    }

    pub fn is_conflict(&self) -> bool {
        self.open().any(|collision| collision.verdict == Verdict::Conflict)
    }

    /// Each side that is in an open collision, with the gravest that its tree is in. The gravest come first.
    pub fn parties(&self) -> Vec<(&Side, &Collision)> {
        let mut own: Vec<Option<&Collision>> = vec![None; self.sides.len()];
        for (collision, at) in self.open().flat_map(|collision| collision.sides.map(|at| (collision, at))) {
            own[at] = own[at].filter(|known| known.gravity() >= collision.gravity()).or(Some(collision));
        }
        let open = || self.sides.iter().zip(&own).filter_map(|(side, worst)| Some((side, (*worst)?)));
        let of_tree = |side: &Side| {
            let in_tree = open().filter(|(other, _)| other.is_in_the_tree_of(side));
            in_tree.map(|(_, worst)| worst).max_by_key(|worst| worst.gravity())
        };
        let mut parties: Vec<_> = open().filter_map(|(side, _)| Some((side, of_tree(side)?))).collect();
        parties.sort_by_key(|(side, worst)| (Reverse(worst.gravity()), &side.author.developer, &side.branch));
        parties
    }

    /// Where the open collisions conflict.
    pub fn conflicts(&self) -> Vec<Lines> {
        crate::diff::coalesce(self.open().flat_map(|collision| collision.conflicts.clone()))
    }

    /// The same with its resolutions forgotten.
    pub fn reopened(&self) -> Self {
        let reopen = |collision: &Collision| Collision { resolved: false, ..collision.clone() };
        Self { collisions: self.collisions.iter().map(reopen).collect(), ..self.clone() }
    }

    /// When a side of any collision last changed the file.
    pub fn last_change(&self) -> Option<i64> {
        self.collisions.iter().flat_map(|collision| collision.sides).map(|at| self.sides[at].author.ts).max()
    }
}

impl Collision {
    pub(super) fn between(sides: [usize; 2], verdict: Verdict, conflicts: Vec<Lines>) -> Self {
        Self { sides, verdict, same_tree: false, conflicts, resolved: false }
    }

    fn gravity(&self) -> (Verdict, bool) {
        (self.verdict, self.same_tree)
    }
}

/// The contests worth showing, the gravest first and the resolved last. A conflict stays until it is merged,
/// undone or resolved. Any other shows only if the file has changed since `since`.
pub fn worst_first(contests: impl IntoIterator<Item = Contest>, since: i64) -> Vec<Contest> {
    let is_shown = |contest: &Contest| contest.is_conflict() || contest.last_change() >= Some(since);
    let mut shown: Vec<Contest> = contests.into_iter().filter(is_shown).collect();
    shown.sort_by_cached_key(|contest| Reverse(contest.worst().map(Collision::gravity)));
    shown
}
