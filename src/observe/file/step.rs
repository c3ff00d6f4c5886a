//! Giving a file's change to the edits that were announced or reported for it.

use analysis::blame::{Marks, blame, rewrapped};
use analysis::content::Content;
use analysis::diff::{self, Lines};
use analysis::fingerprint::Fingerprint;
use analysis::loss::layout;
use analysis::record::{AuthorKind, Edit, Record};
use anyhow::Result;

use super::{Cause, WorkingFile, baseline, moved, rewrites, see};
use crate::base::{clock, faults, ids};
use crate::observe::{footprints, lost, withheld};
use crate::store::room::{Intent, Origin, Snapshot, View};
use crate::workspace::{Workspace, branch_of, strict};

/// Moves the file's snapshot on to `file`, which was taken at `ts`. The caller is the room's writer.
pub fn advance(workspace: &Workspace, file: &WorkingFile, cause: Cause<'_>, ts: i64) -> Result<()> {
    let seen = workspace.room.snapshot(&workspace.id, &file.path)?;
    let before = seen.unwrap_or_else(|| Snapshot {
        ts: 0,
        state: file.committed.state(),
        head: file.head,
        dirty: false,
        print: Fingerprint::of(&file.committed),
    });
    let mut step = Step { workspace, file, before, returned: Vec::new() };
    step.update_prints()?;
    // What a file lost while it moved is filed under its old path, which has the copy. One that has
    // already turned up whole has lost nothing.
    let nothing = Snapshot { state: 0, dirty: false, print: Fingerprint::default(), ..step.before };
    let has_moved = step.is_move()
        || (file.content == Content::Absent && moved::has_turned_up(workspace, &file.path, &step.before)?);
    let was_here = if has_moved { &nothing } else { &step.before };
    // A copy that cannot be written must not cost the edit its record.
    step.returned = lost::follow(workspace, was_here, file, cause).map_err(faults::fault).unwrap_or_default();
    let changed = step.before.state != file.content.state();
    let may_land = changed || matches!(cause, Cause::Reported { .. });
    let intents = if may_land { workspace.room.intents_in(&workspace.id, &file.path)? } else { Vec::new() };
    if changed {
        step.follow_rewrapping()?;
        if file.content == Content::Absent {
            moved::depart(workspace, &file.path, &step.before)?;
        }
    }
    match cause {
        Cause::Found { .. } if !changed => (),
        Cause::Found { origin, more } => {
            let landed = step.land(&intents)?;
            if !landed.iter().any(|intent| intent.state == file.content.state()) {
                step.found(&landed, origin, more)?;
            }
        }
        Cause::Reported { actor, record, call } => {
            let (own, mut others): (Vec<_>, Vec<_>) =
                intents.into_iter().partition(|intent| intent.actor == actor);
            let own = own.into_iter().find(|intent| intent.call.as_deref() == call);
            // Whoever else announced these very lines has not written them, or will report for themselves.
            others.retain(|other| own.as_ref().is_none_or(|own| own.landed || own.marks != other.marks));
            step.reported(actor, record, own, &if changed { step.land(&others)? } else { Vec::new() })?;
        }
    }
    workspace.room.set_snapshot(&workspace.id, &file.path, &file.snapshot(ts))
}

/// A file's move from one state to the next.
pub(super) struct Step<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) file: &'a WorkingFile,
    pub(super) before: Snapshot,
    /// Lost work that is in the file again, as from a patch. It keeps the authors that it had.
    pub(super) returned: Vec<Marks>,
}

impl Step<'_> {
    pub(super) fn is_move(&self) -> bool {
        self.before.state == moved::ELSEWHERE
    }

    /// Brings what release 0.1.0 stored of the file up to date, while the text of its lines is at hand.
    fn update_prints(&mut self) -> Result<()> {
        let (Workspace { room, id, .. }, file) = (self.workspace, self.file);
        if !self.before.print.is_outdated() {
            return Ok(());
        }
        let known = [&Fingerprint::of(&file.committed), &file.print];
        self.before.print = self.before.print.updated(&known);
        for actor in room.readers(id, &file.path)? {
            if let Some(view) = room.view(actor, id, &file.path)?.filter(|view| view.print.is_outdated()) {
                room.set_view(actor, id, &file.path, &View { print: view.print.updated(&known), ..view })?;
            }
        }
        Ok(())
    }

    /// Lines that were only reformatted stay their author's.
    fn follow_rewrapping(&self) -> Result<()> {
        let Workspace { repo, room, id, .. } = self.workspace;
        let hunks = if self.before.dirty { self.before.print.rewraps(&self.file.print) } else { Vec::new() };
        if hunks.is_empty() {
            return Ok(());
        }
        let edits = room.marked_in(id, &self.file.path)?;
        let marks: Vec<&Marks> = edits.iter().map(|edit| &edit.marks).collect();
        // A commit's own hook may have run the formatter, and then the lines are in HEAD by now.
        let committed = match self.before.head {
            head if head == self.file.head => baseline(self.workspace, self.file)?,
            head => Fingerprint::of(&repo.blob(head.filter(|id| repo.has(*id)))?),
        };
        let pieces = blame(&committed, &self.before.print, &marks);
        let followed = rewrapped(&self.file.print, &hunks, &pieces, &marks);
        followed.iter().try_for_each(|(at, marks)| room.mark(edits[*at].seq, edits[*at].state, marks))
    }

    /// Records the edits that were let through, are now on disk, and have not reported yet.
    fn land(&self, intents: &[Intent]) -> Result<Vec<Intent>> {
        let mut landed = Vec::new();
        for intent in intents.iter().filter(|intent| !intent.landed) {
            if intent.state == self.file.content.state()
                || Marks::of(&self.before.print, &self.file.print).includes(&intent.marks)
            {
                // A move is announced as a write of every line.
                let marks = if self.is_move() { self.rest(&[]) } else { intent.marks.clone() };
                let intent = Intent { landed: true, marks, ..intent.clone() };
                // The command that announced it may have switched branches first.
                let (ts, branch) = (clock::now(), branch_of(&self.workspace.head));
                self.append_change(Record { ts, branch, ..intent.record.clone() }, &intent.marks)?;
                self.note_own(intent.actor, &intent.quoted)?;
                self.workspace.room.save_intent(&intent)?;
                landed.push(intent);
            }
        }
        Ok(landed)
    }

    /// The marks of the lines that neither the `landed` edits, a formatter nor a move of HEAD account for.
    pub(super) fn rest(&self, landed: &[Intent]) -> Marks {
        let (before, after) = (&self.before.print, &self.file.print);
        let claimed = match landed {
            [] => Vec::new(),
            _ => blame(before, after, &landed.iter().map(|intent| &intent.marks).collect::<Vec<_>>()),
        };
        let uncommitted = (self.before.head != self.file.head)
            .then(|| Fingerprint::of(&self.file.committed).changes(after));
        Marks::within(before, after, |lines| {
            let meets = |other: &Lines| diff::overlaps(other, lines);
            !claimed.iter().any(|piece| piece.author.is_some() && meets(&piece.lines))
                && uncommitted.as_ref().is_none_or(|hunks| hunks.iter().any(|hunk| meets(&hunk.after)))
        })
    }

    fn reported(
        &self,
        actor: i64,
        record: &Record<Edit>,
        intent: Option<Intent>,
        landed: &[Intent],
    ) -> Result<()> {
        let (workspace, path) = (self.workspace, &self.file.path);
        workspace.room.drop_intents(actor, Some(path))?;
        let changed = self.before.state != self.file.content.state();
        if intent.as_ref().is_some_and(|intent| intent.landed) {
            return if changed { self.found(landed, Origin::Here, 0) } else { Ok(()) };
        }
        let marks = match &intent {
            _ if changed => self.rest(landed),
            Some(intent) => intent.marks.clone(),
            // Another hook saw the write first, and could not tell whose it was.
            None => self.unclaimed_marks()?,
        };
        if changed {
            self.append_change(record.clone(), &marks)?;
            self.note_own(actor, intent.as_ref().map_or(&[], |intent| &intent.quoted))
        } else if self.append(record.clone(), Origin::Here, &marks)? {
            see(workspace, actor, self.file)
        } else {
            // A second install's report must not make the rest of the file count as read.
            Ok(())
        }
    }

    fn unclaimed_marks(&self) -> Result<Marks> {
        let newest = self.workspace.room.marked_in(&self.workspace.id, &self.file.path)?.into_iter().next();
        let Some(newest) = newest.filter(|edit| edit.state == self.file.content.state()) else {
            return Ok(Marks::default());
        };
        let found = self.workspace.room.edit(newest.seq)?;
        if found.as_ref().is_some_and(|record| record.author_kind() == AuthorKind::Unknown) {
            // Otherwise the one change would show as the work of two.
            self.workspace.room.make_private(newest.seq)?;
        }
        let is_unclaimed = found.is_some_and(|record| record.owner().is_none());
        Ok(if is_unclaimed { newest.marks } else { Marks::default() })
    }

    /// The file really changed, so an id that is taken is that of an earlier edit just like this one.
    fn append_change(&self, record: Record<Edit>, marks: &Marks) -> Result<()> {
        let marks = &self.or_layout(marks.clone());
        if !self.append(record.clone(), Origin::Here, marks)? {
            self.append(Record { id: ids::fresh_record()?, ..record }, Origin::Here, marks)?;
        }
        Ok(())
    }

    /// For a change that was made on purpose. If it wrote no line, then the layout was the point of it.
    pub(super) fn or_layout(&self, marks: Marks) -> Marks {
        if marks != Marks::default() {
            return marks;
        }
        layout::marks(&Fingerprint::of(&self.file.committed), &self.file.print)
    }

    /// Whether the record was new.
    pub(super) fn append(&self, mut record: Record<Edit>, origin: Origin, marks: &Marks) -> Result<bool> {
        let Self { workspace, file, .. } = *self;
        let appended = if origin == Origin::Here {
            strict::add_owed_note(workspace, &mut record)?;
            footprints::attach(workspace, &mut record, workspace.head.commit, &file.content)?;
            withheld::append(workspace, record.clone().into(), &file.committed, &file.content)
        } else {
            workspace.room.append(&record, origin)
        };
        let Some(seq) = appended? else { return Ok(false) };
        if self.before.dirty {
            rewrites::note(self, seq, &record)?;
        }
        self.workspace.room.mark(seq, self.file.content.state(), marks).map(|()| true)
    }

    /// An actor knows what its own edit or command made, but not the lines that it only moved or formatted.
    pub(super) fn note_own(&self, actor: i64, quoted: &[Lines]) -> Result<()> {
        let (workspace, file, before) = (self.workspace, self.file, &self.before);
        let mut view = workspace.room.view(actor, &workspace.id, &file.path)?;
        if view.is_none() && before.dirty && (self.is_move() || !before.print.rewraps(&file.print).is_empty())
        {
            if before.print.changes(&file.print).is_empty() {
                return Ok(());
            }
            view = Some(View { seq: 0, head: before.head, print: baseline(workspace, file)? });
        }
        match view.filter(|view| view.print != before.print) {
            None => see(workspace, actor, file),
            Some(view) => {
                let print = view.print.after_own_change(&self.before.print, &file.print, quoted);
                let head = if view.head == self.before.head { file.head } else { view.head };
                workspace.room.set_view(actor, &workspace.id, &file.path, &View { print, head, ..view })
            }
        }
    }
}
