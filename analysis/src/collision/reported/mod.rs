//! Unmerged work as a room's log tells it, and the contests that follow from that alone.

mod picture;

use std::collections::{BTreeMap, HashMap};

use super::resolutions::is_closed;
use super::{Author, Collision, Contest, Side, finding, footprints};
use crate::footprint::{Base, Footprint, Shape};
use crate::group;
use crate::merge::Rules;
use crate::presence::Presence;
use crate::record::{FileState, Record, SessionId, Tag, same_developer};

/// Of one file, only the newest trees are compared, each with every other.
const MAX_TREES: usize = 24;

/// One checkout's work on one branch, in one file.
#[derive(Debug, Clone)]
pub struct Reported<'a> {
    /// The record that says how the file stands now, and what it says.
    pub newest: &'a Record,
    pub file: &'a FileState,
    /// The record that names the work's author.
    pub edit: &'a Record,
    /// All of its edits, oldest first.
    edits: Vec<&'a Record>,
}

/// A client that names no checkout is taken to have one for each developer.
fn checkout_of(record: &Record) -> &str {
    record.checkout_id.as_deref().unwrap_or(&record.developer)
}

/// The work that the records of one path tell of.
///
/// A checkout's counter decides which record is newest, since its clock may be wrong. A refreshed footprint has no
/// author of its own, and its edit may be on the branch that the work came from.
pub fn by_tree<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<Reported<'a>> {
    let order = |record: &&Record| record.file().and_then(|file| file.counter).unwrap_or(record.ts);
    let of_files = records.into_iter().filter(|record| record.file().is_some());
    let checkouts = group::by_key(of_files.map(|it| (checkout_of(it), it)));
    let mut trees = Vec::new();
    for mut records in checkouts.into_values() {
        records.sort_by_key(order);
        let all_edits = || records.iter().copied().filter(|record| record.edit().is_some());
        let newest: BTreeMap<_, &Record> = records.iter().map(|record| (&record.branch, *record)).collect();
        for (branch, newest) in newest {
            let edits: Vec<&Record> = all_edits().filter(|edit| edit.branch == *branch).collect();
            let last = edits.last().copied().or_else(|| all_edits().next_back()).unwrap_or(newest);
            // A commit can be reported after an edit that followed it.
            let later = edits.iter().rfind(|edit| last.commit().is_some() && edit.ts > last.ts);
            let edit = later.copied().unwrap_or(last);
            trees.extend(newest.file().map(|file| Reported { newest, file, edit, edits }));
        }
    }
    trees
}

impl<'a> Reported<'a> {
    /// Newest first. The last is where the work left trunk.
    pub fn bases(&self) -> &'a [Base] {
        self.file.bases()
    }

    pub(super) fn base(&self, commit: &str) -> Option<&'a Base> {
        self.bases().iter().find(|base| base.commit == commit)
    }

    pub fn is_same_tree(&self, other: &Self) -> bool {
        checkout_of(self.newest) == checkout_of(other.newest) && self.newest.branch == other.newest.branch
    }

    /// Where they moved the file, in a commit or not.
    pub fn moved_to(&self) -> Option<&'a String> {
        self.file.moved_to().or_else(|| self.edit.edit()?.moved_to.as_ref())
    }

    /// Until a move is committed, the footprint says only that the file is gone, and git may well merge it.
    pub fn has_uncommitted_move(&self) -> bool {
        self.moved_to().is_some() && self.file.moved_to().is_none()
    }

    /// Each teammate's newest edit and their part in `shape`. A hunk belongs to the first edit whose footprint had it.
    fn shares(&self, shape: Option<&Shape>, author: impl Fn(&Record) -> Author) -> Vec<(&'a Record, Side)> {
        let hunks = shape.map_or(&[][..], Shape::hunks);
        let mut shares: Vec<(&Record, Side)> = Vec::new();
        let mut first_writers: HashMap<(u32, &str), usize> = HashMap::new();
        for edit in self.edits.iter().copied().chain([self.edit]) {
            let side = Side { branch: self.newest.branch.clone(), ..Side::of(edit, author(edit)) };
            let known = shares.iter().position(|(_, known)| known.author.writer() == side.author.writer());
            let at = known.unwrap_or(shares.len());
            shares.splice(at..shares.len().min(at + 1), [(edit, side)]);
            let bases = edit.file().map_or(&[][..], FileState::bases);
            for hunk in bases.iter().flat_map(|base| base.shape.hunks()) {
                first_writers.entry((hunk.0, &hunk.3)).or_insert(at);
            }
        }
        let last = shares.iter().position(|(edit, _)| std::ptr::eq(*edit, self.edit)).unwrap_or(0);
        for hunk in hunks {
            let at = first_writers.get(&(hunk.0, hunk.3.as_str())).copied().unwrap_or(last);
            shares[at].1.lines.push(hunk.lines());
        }
        // Those whose lines are all gone have no share, where lines are known at all.
        shares.retain(|(_, side)| hunks.is_empty() || !side.lines.is_empty());
        shares
    }
}

/// A room's newest records, in any order, sorted out for finding contests.
pub struct Log<'a> {
    /// Each file's edits and footprints, and its resolutions.
    files: BTreeMap<&'a str, (Vec<&'a Record>, Vec<Record>)>,
    settled: Vec<&'a Record>,
    /// The newest sign of each session.
    heard: HashMap<&'a SessionId, &'a Record>,
    /// Work without a footprint cannot be seen to land, so it counts only if it was done since this time.
    since: i64,
    now: i64,
}

impl<'a> Log<'a> {
    pub fn of(records: &'a [Record], since: i64, now: i64) -> Self {
        let mut log = Self { files: BTreeMap::new(), settled: Vec::new(), heard: HashMap::new(), since, now };
        let order = |record: &Record| (record.ts, record.tag() == Tag::SessionEnd);
        for record in records {
            match (record.tag(), record.path()) {
                (Tag::Resolution, Some(path)) => log.files.entry(path).or_default().1.push(record.clone()),
                (_, Some(path)) => log.files.entry(path).or_default().0.push(record),
                (Tag::Settled, _) => log.settled.push(record),
                _ => (),
            }
            if record.tag().is_work() {
                let newest = log.heard.entry(&record.session_id).or_insert(record);
                *newest = std::cmp::max_by_key(*newest, record, |it| order(it));
            }
        }
        log
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.files.keys().copied()
    }

    /// Every file's contest, for one who has nothing but the log.
    pub fn contests(&self) -> Vec<Contest> {
        let contest = |path| {
            let mut contest = Contest::new(path);
            self.add_to(&mut contest, Rules::default, |_| false);
            contest
        };
        super::worst_first(self.paths().map(contest), self.since)
    }

    /// Adds the collisions among the trees that have reported work in the contest's file, less those that are left out,
    /// as when they were looked at on disk. `rules` tells how git merges that file.
    pub fn add_to(
        &self,
        contest: &mut Contest,
        rules: impl FnOnce() -> Rules,
        is_left_out: impl Fn(&Record) -> bool,
    ) {
        let Some((records, resolutions)) = self.files.get(contest.path.as_str()) else { return };
        let mut trees = self.open_trees(records);
        trees.retain(|tree| !is_left_out(tree.newest));
        trees.truncate(MAX_TREES);
        let rules = if trees.len() > 1 { rules() } else { Rules::default() };
        let is_resolved = |a: &Record, b: &Record| {
            !resolutions.is_empty() && is_closed(resolutions, &a.editor(), &b.editor())
        };

        let mut places = Vec::new();
        for tree in &trees {
            // Lines are numbered as in a base that another tree has too, if there is one.
            let is_shared = |base: &&Base| {
                trees.iter().any(|other| !std::ptr::eq(other, tree) && other.base(&base.commit).is_some())
            };
            let shape = tree.bases().iter().find(is_shared).or(tree.bases().last()).map(|base| &base.shape);
            let (edits, shares): (Vec<_>, Vec<_>) =
                tree.shares(shape, |edit| self.author(edit)).into_iter().unzip();
            contest.add_shares(shares, |a, b| is_resolved(edits[a], edits[b]));
            let whole = Side {
                branch: tree.newest.branch.clone(),
                lines: shape.map_or(&[][..], Shape::hunks).iter().map(|hunk| hunk.lines()).collect(),
                deleted: shape == Some(&Shape::Deleted) && tree.moved_to().is_none(),
                ..Side::of(tree.edit, self.author(tree.edit))
            };
            let place = contest.add_tree(&whole);
            for (other, &at) in trees.iter().zip(&places) {
                let of_finding = |it: &finding::Finding| {
                    (
                        it.verdict,
                        it.lines.iter().map(|[first, last]| first.saturating_sub(1)..*last).collect(),
                    )
                };
                let found = finding::between(other, tree).map(of_finding);
                if let Some((verdict, conflicts)) = found.or_else(|| footprints::merge(rules, other, tree)) {
                    let resolved = is_resolved(other.edit, tree.edit);
                    let found = Collision::between([at, place], verdict, conflicts);
                    contest.add(Collision { resolved, ..found });
                }
            }
            places.push(place);
        }
    }

    fn author(&self, edit: &Record) -> Author {
        let last = self.heard.get(&edit.session_id);
        Author::of(edit, last.map(|last| Presence::of(last.tag(), last.ts, self.now)))
    }

    fn is_open(&self, Reported { newest, file, .. }: &Reported<'_>) -> bool {
        let mut on_branch = self.settled.iter().filter(|end| end.branch == newest.branch);
        let ends_it = |end: &&Record| match end.ending() {
            Some(_) => end.ends(newest),
            None => end.ts >= newest.ts && same_developer(&end.developer, &newest.developer),
        };
        file.footprint.as_ref().map_or(newest.ts >= self.since, Footprint::is_open) && !on_branch.any(ends_it)
    }
}
