//! Which of the picture's meetings someone has marked as resolved. A resolution names sessions, and a side has none.

use std::collections::BTreeMap;

use crate::collision::{self, Collision, Contest, Place};
use crate::group;
use crate::picture::{Meeting, Side};
use crate::record::{Kind, Party, Record, same_developer};

pub struct Resolved<'a> {
    contests: &'a [Contest],
    /// The records of each file that has a resolution.
    files: BTreeMap<&'a str, Vec<&'a Record>>,
}

/// Whether work in this tree is the side's, which may go by the name of its fetched copy.
pub(super) fn is_of(side: &Side, tree: &collision::Side) -> bool {
    let short = side.branch.as_deref().and_then(|name| Some(name.split_once('/')?.1));
    match (&side.checkout, &tree.checkout) {
        (Some(ours), Some(theirs)) => {
            ours == theirs
                && (side.branch == tree.branch || (short.is_some() && short == tree.branch.as_deref()))
        }
        _ => {
            side.branch == tree.branch
                && (side.place != Place::Elsewhere || side.author.is_by(&tree.author.developer))
        }
    }
}

impl<'a> Resolved<'a> {
    /// `records` come oldest first.
    pub fn of(contests: &'a [Contest], records: &'a [Record]) -> Self {
        let mut files = group::by_key(records.iter().filter_map(|record| Some((record.path()?, record))));
        files.retain(|_, records| records.iter().any(|it| matches!(it.body, Kind::Resolution { .. })));
        Self { contests, files }
    }

    pub fn has(&self, [a, b]: [&Side; 2], meeting: &Meeting) -> bool {
        std::iter::once(&meeting.path).chain(&meeting.other_path).any(|path| {
            let Some(records) = self.files.get(path.as_str()) else { return false };
            let by_contest =
                self.contests.iter().find(|it| it.path == *path).and_then(|it| verdict(it, [a, b]));
            by_contest.unwrap_or_else(|| has_settled(records, a, b) || has_settled(records, b, a))
        })
    }
}

/// `None` if the contest does not have the two.
fn verdict(contest: &Contest, [a, b]: [&Side; 2]) -> Option<bool> {
    let is_theirs = |collision: &&Collision| {
        let [x, y] = collision.sides.map(|at| &contest.sides[at]);
        !collision.same_tree && ((is_of(a, x) && is_of(b, y)) || (is_of(a, y) && is_of(b, x)))
    };
    contest.collisions.iter().filter(is_theirs).map(|collision| collision.resolved).reduce(|a, b| a && b)
}

/// Whether a side's editor has settled with `other`, which has reported no edit of the file, as trunk never does.
/// Which of its commits changed the file is not known here, so any new one opens the matter again.
fn has_settled(records: &[&Record], side: &Side, other: &Side) -> bool {
    let last_edit = |side: &Side| {
        let is_its = |it: &&&Record| is_of(side, &collision::Side::of(it, collision::Author::of(it, None)));
        records.iter().filter(|it| it.edit().is_some()).rfind(is_its).map(|edit| edit.editor())
    };
    let Some((editor, edited)) = last_edit(side).filter(|_| other.is_trunk() || last_edit(other).is_none())
    else {
        return false;
    };
    let closes = |[ours, theirs]: &[Party; 2]| {
        ours.includes(&editor)
            && (other.is_trunk() || same_developer(&theirs.developer, &other.author.developer))
    };
    let mut newer = records.iter().filter(|record| record.ts > edited.max(other.author.ts));
    newer.any(
        |it| matches!(&it.body, Kind::Resolution { resolution, .. } if resolution.pairs.iter().any(closes)),
    )
}
