//! Other people's work in the asker's own working tree, where the danger is overwriting it.

use std::collections::HashSet;

use crate::blame::{Marks, Piece, blame};
use crate::collision::{Asker, Author, Holder, Place, Sight, Source, Verdict};
use crate::diff::{self, Hunk, Lines};
use crate::fingerprint::Fingerprint;
use crate::record::AuthorKind;

/// What the pending edit will do to the file.
#[derive(Debug, Clone, Copy)]
pub enum Pending<'a> {
    /// There is none, or it only adds to the end.
    Nothing,
    Becomes {
        next: &'a Fingerprint,
        quoted: &'a [Lines],
    },
    /// It may change any line, but starts from what is there.
    Unknown,
}

#[derive(Debug, Clone, Copy)]
pub struct Tree<'a> {
    pub head: &'a Fingerprint,
    pub now: &'a Fingerprint,
    /// The file as the asker last knew it.
    pub view: Option<&'a Fingerprint>,
    /// The recorded edits of this file in this checkout, newest first.
    pub edits: &'a [&'a Marks],
    /// How many of `edits` were recorded after the asker's view was taken.
    pub since_view: usize,
    pub pending: Pending<'a>,
}

/// Lines that are uncommitted, or that changed after the asker read the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub piece: Piece,
    pub uncommitted: bool,
    pub sight: Sight,
    /// The pending edit rewrites some of these lines.
    pub rewritten: bool,
    /// The pending edit drops some of these lines, and they are uncommitted and unread.
    pub erased: bool,
}

impl Tree<'_> {
    pub fn changes(&self) -> Vec<Change> {
        let uncommitted = blame(self.head, self.now, self.edits);
        let mut settled =
            self.view.map_or_else(Vec::new, |view| blame(view, self.now, &self.edits[..self.since_view]));
        let unread: Vec<Lines> = settled.iter().map(|piece| piece.lines.clone()).collect();
        settled.retain(|piece| !uncommitted.iter().any(|other| diff::overlaps(&other.lines, &piece.lines)));

        let (edit, quoted, dropped) = match self.pending {
            Pending::Becomes { next, quoted } if !(uncommitted.is_empty() && settled.is_empty()) => {
                let hunks = self.now.changes(next);
                let dropped = self.dropped(next, &hunks);
                (hunks, quoted, dropped)
            }
            _ => Default::default(),
        };
        let is_unread = |lines: &Lines| {
            let changed = self.view.is_none() || unread.iter().any(|unread| diff::overlaps(unread, lines));
            changed && !quoted.iter().any(|quote| quote.start <= lines.start && lines.end <= quote.end)
        };
        let judge = |piece: Piece, uncommitted: bool| {
            let each_line = || piece.lines.clone().map(|line| line..line + 1);
            let is_deletion = piece.lines.is_empty();
            let unread = (is_deletion && is_unread(&piece.lines)) || each_line().any(|line| is_unread(&line));
            Change {
                uncommitted,
                sight: match (unread, self.view) {
                    (false, _) => Sight::Read,
                    (true, None) => Sight::Unseen,
                    // It was there already, in a part of the file that the asker did not read.
                    (true, Some(_)) if piece.author.is_some_and(|at| at >= self.since_view) => Sight::Unseen,
                    (true, Some(_)) => Sight::Stale,
                },
                rewritten: edit.iter().any(|hunk| diff::overlaps(&hunk.before, &piece.lines)),
                erased: uncommitted
                    && each_line().any(|line| dropped.contains(&line.start) && is_unread(&line)),
                piece,
            }
        };
        let uncommitted = uncommitted.into_iter().map(|piece| judge(piece, true));
        uncommitted.chain(settled.into_iter().map(|piece| judge(piece, false))).collect()
    }

    /// The lines that the edit removes and does not put back somewhere else.
    fn dropped(&self, next: &Fingerprint, hunks: &[Hunk]) -> HashSet<u32> {
        let (now, added) = (self.now, || hunks.iter().map(|hunk| &hunk.after));
        let written: HashSet<_> = added().flat_map(|lines| diff::slice(&next.lines, lines)).collect();
        let said: HashSet<_> = added().flat_map(|lines| diff::slice(next.gists(), lines)).collect();
        let removed = hunks.iter().flat_map(|hunk| hunk.before.clone());
        let is_lost = |line: &u32| {
            let (ink, gist) = (&now.lines[*line as usize], &now.gists()[*line as usize]);
            !(ink.is_blank() || written.contains(ink) || (gist.is_telling() && said.contains(gist)))
        };
        removed.filter(is_lost).collect()
    }
}

/// The holder key of a session, or of one of its subagents, in the asker's own tree.
pub fn session_key(session: &str, agent_id: Option<&str>) -> String {
    format!("session:{session}:{}", agent_id.unwrap_or_default())
}

/// Groups changes by teammate, leaving out what is no holder: the asker's own and inherited work, commits that
/// it has read, and anything from before `horizon`.
pub fn holders(
    path: &str,
    changes: Vec<(Change, Author)>,
    asker: &Asker,
    pending: Pending<'_>,
    horizon: i64,
) -> Vec<Holder> {
    let mut holders: Vec<Holder> = Vec::new();
    for (change, author) in changes {
        let saves_handwork = change.erased && author.kind.is_handwork();
        let background = (asker.inherits(&author) && !saves_handwork) || author.ts < horizon;
        let arrived =
            change.sight == Sight::Stale && (author.kind != AuthorKind::Agent || author.ts >= horizon);
        let is_history = !change.uncommitted && change.sight == Sight::Read;
        if asker.owns(&author) || is_history || (background && !arrived) {
            continue;
        }
        let key = match (&author.session_id, &author.commit) {
            (Some(session), _) => session_key(session, author.agent_id.as_deref()),
            (None, Some(commit)) => format!("commit:{commit}"),
            (None, None) => "unknown".to_owned(),
        };
        let at = holders.iter().position(|holder| holder.key == key).unwrap_or_else(|| {
            let verdict = if matches!(pending, Pending::Unknown) { Verdict::Unknown } else { Verdict::Clean };
            let holder = Holder::new(key, author.clone(), Source::Room, Place::Here, path);
            holders.push(Holder { verdict, ..holder });
            holders.len() - 1
        });
        let holder = &mut holders[at];
        if author.ts > holder.author.ts {
            holder.author = author;
        }
        if change.rewritten {
            holder.verdict = Verdict::Conflict;
            holder.conflicts.push(change.piece.lines.clone());
        }
        if change.sight != Sight::Read {
            holder.sight = change.sight;
        }
        holder.erases |= change.erased;
        holder.lines.push(change.piece.lines);
        holder.spots.push(change.piece.spots);
    }
    for holder in &mut holders {
        holder.lines = diff::coalesce(holder.lines.drain(..));
        holder.conflicts = diff::coalesce(holder.conflicts.drain(..));
    }
    holders
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fingerprint::tests::print;

    const HEAD: &str = "a b c d e";
    const NOW: &str = "a b c THEIRS e";

    /// The sight of a teammate's one change, and whether the edit rewrites and erases it.
    fn check(view: Option<&str>, next: &str, quoted: Lines) -> (Sight, bool, bool) {
        let (head, now, view, next) = (print(HEAD), print(NOW), view.map(print), print(next));
        let marks = Marks::of(&head, &now);
        let pending = Pending::Becomes { next: &next, quoted: std::slice::from_ref(&quoted) };
        let tree =
            Tree { head: &head, now: &now, view: view.as_ref(), edits: &[&marks], since_view: 1, pending };
        let [change] = &tree.changes()[..] else { panic!("{:?}", tree.changes()) };
        assert_eq!((change.piece.author, change.piece.lines.clone()), (Some(0), 3..4));
        (change.sight, change.rewritten, change.erased)
    }

    #[test]
    fn writing_from_an_old_read_erases() {
        assert_eq!(check(Some(HEAD), "MINE b c d e", 0..0), (Sight::Stale, true, true));
        assert_eq!(check(None, "MINE", 0..0), (Sight::Unseen, true, true));
    }

    #[test]
    fn lines_that_were_read_or_quoted_are_rewritten_knowingly() {
        assert_eq!(check(Some(NOW), "a b c MINE e", 0..0), (Sight::Read, true, false));
        assert_eq!(check(Some(HEAD), "a b c MINE e", 3..4), (Sight::Read, true, false));
    }

    #[test]
    fn an_edit_elsewhere_is_only_stale() {
        assert_eq!(check(Some(HEAD), "MINE b c THEIRS e", 0..1), (Sight::Stale, false, false));
    }

    #[test]
    fn a_moved_line_is_not_erased() {
        assert_eq!(check(Some(HEAD), "THEIRS a b c e", 0..0), (Sight::Stale, true, false));
    }
}
