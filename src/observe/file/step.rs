//! Giving a file's change to the edits that were announced or reported for it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use analysis::blame::{Marks, blame, rewrapped};
use analysis::content::Content;
use analysis::diff::{self, Lines};
use analysis::fingerprint::Fingerprint;
use analysis::loss::layout;
use analysis::record::{AuthorKind, Edit, Record};
use anyhow::Result;

use super::{Cause, WorkingFile, baseline, moved, rewrites, see};
use crate::base::{clock, faults, ids};
use crate::observe::{footprints, lost};
use crate::store::room::{Batch, Intent, Origin, Snapshot, View};
use crate::workspace::{Workspace, branch_of, strict};

/// The writes that move the file's snapshot on to `file`, which was taken at `ts`. The caller has the file's lock.
pub(super) fn advance<'a>(
    workspace: &'a Workspace,
    file: &'a WorkingFile,
    cause: Cause<'_>,
    ts: i64,
) -> Result<Batch<'a>> {
    file.print.ready_to_store();
    let seen = workspace.room.snapshot(&workspace.id, &file.path)?;
    let before = seen.unwrap_or_else(|| Snapshot {
        ts: 0,
        state: file.committed.state(),
        head: file.head,
        dirty: false,
        print: Fingerprint::of(&file.committed),
    });
    let (returned, batch, views, has_appended) = Default::default();
    let mut step = Step { workspace, file, before, returned, batch, views, has_appended };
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
            moved::depart(workspace, &file.path, &step.before, &step.batch)?;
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
    let snapshot = file.snapshot(ts);
    step.batch.add(move || workspace.room.set_snapshot(&workspace.id, &file.path, &snapshot));
    Ok(step.batch)
}

/// A file's move from one state to the next.
pub(super) struct Step<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) file: &'a WorkingFile,
    pub(super) before: Snapshot,
    /// Lost work that is in the file again, as from a patch. It keeps the authors that it had.
    pub(super) returned: Vec<Marks>,
    pub(super) batch: Batch<'a>,
    /// The views in the batch, by actor.
    views: RefCell<HashMap<i64, View>>,
    /// The batch has an edit.
    has_appended: Cell<bool>,
}

impl Step<'_> {
    /// Whether some edit has left the file as it is now.
    pub(super) fn is_recorded(&self) -> Result<bool> {
        let (Workspace { room, id, .. }, file) = (self.workspace, self.file);
        Ok(self.has_appended.get() || room.has_recorded(id, &file.path, &file.content)?)
    }

    pub(super) fn is_move(&self) -> bool {
        self.before.state == Snapshot::ELSEWHERE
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
        for (at, marks) in rewrapped(&self.file.print, &hunks, &pieces, &marks) {
            let (seq, state) = (edits[at].seq, edits[at].state);
            self.batch.add(move || room.mark(seq, state, &marks));
        }
        Ok(())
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
                let (room, stored) = (&self.workspace.room, intent.clone());
                self.batch.add(move || room.update_intent(&stored));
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
        self.batch.add(move || workspace.room.drop_intents(actor, Some(path)));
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
        } else if self.append(record.clone(), Origin::Here, &marks, false)? {
            self.sees_all(actor);
            Ok(())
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
            let (room, seq) = (&self.workspace.room, newest.seq);
            self.batch.add(move || room.make_private(seq));
        }
        let is_unclaimed = found.is_some_and(|record| record.owner().is_none());
        Ok(if is_unclaimed { newest.marks } else { Marks::default() })
    }

    /// The file really changed, so an id that is taken is that of an earlier edit just like this one.
    fn append_change(&self, record: Record<Edit>, marks: &Marks) -> Result<()> {
        let marks = &self.or_layout(marks.clone());
        if !self.append(record.clone(), Origin::Here, marks, false)? {
            self.append(Record { id: ids::fresh_record()?, ..record }, Origin::Here, marks, false)?;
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

    /// Whether the record is new. One that `is_kept_back` is sent to no server.
    pub(super) fn append(
        &self,
        mut record: Record<Edit>,
        origin: Origin,
        marks: &Marks,
        is_kept_back: bool,
    ) -> Result<bool> {
        let Self { workspace, file, .. } = *self;
        let room = &workspace.room;
        if room.has_record(&record.id)? {
            return Ok(false);
        }
        let replaced = if self.before.dirty { rewrites::replaced(self, &record)? } else { Vec::new() };
        let mut draft = None;
        if origin == Origin::Here {
            strict::add_owed_note(workspace, &mut record, &self.batch)?;
            let versions = [&file.committed, &file.content];
            draft =
                Some(footprints::Draft::of_edit(workspace, record.clone(), workspace.head.commit, versions)?);
        }
        let (state, marks) = (file.content.state(), marks.clone());
        self.batch.add(move || {
            let append = || draft.map_or_else(|| room.append(&record, origin), footprints::Draft::append);
            let Some(seq) = room.keeping_back(is_kept_back, append)? else { return Ok(()) };
            rewrites::note(workspace, &file.path, &replaced, seq)?;
            room.mark(seq, state, &marks)
        });
        self.has_appended.set(true);
        Ok(true)
    }

    fn sees_all(&self, actor: i64) {
        let Self { workspace, file, .. } = *self;
        self.views.borrow_mut().insert(actor, View { seq: 0, head: file.head, print: file.print.clone() });
        self.batch.add(move || see(workspace, actor, file));
    }

    /// An actor knows what its own edit or command made, but not the lines that it only moved or formatted.
    pub(super) fn note_own(&self, actor: i64, quoted: &[Lines]) -> Result<()> {
        let (workspace, file, before) = (self.workspace, self.file, &self.before);
        let (Workspace { room, id, .. }, drafted) = (workspace, self.views.borrow().get(&actor).cloned());
        let is_drafted = drafted.is_some();
        let mut view = if is_drafted { drafted } else { room.view(actor, id, &file.path)? };
        if view.is_none() && before.dirty && (self.is_move() || !before.print.rewraps(&file.print).is_empty())
        {
            if before.print.changes(&file.print).is_empty() {
                return Ok(());
            }
            view = Some(View { seq: 0, head: before.head, print: baseline(workspace, file)? });
        }
        let Some(view) = view.filter(|view| view.print != before.print) else {
            self.sees_all(actor);
            return Ok(());
        };
        let print = view.print.after_own_change(&before.print, &file.print, quoted);
        let head = if view.head == before.head { file.head } else { view.head };
        let view = View { print, head, ..view };
        self.views.borrow_mut().insert(actor, view.clone());
        self.batch.add(move || {
            // A view that was only drafted has got its place in the log by now.
            let stored = if is_drafted { room.view(actor, id, &file.path)? } else { None };
            room.set_view(actor, id, &file.path, &View { seq: stored.map_or(view.seq, |it| it.seq), ..view })
        });
        Ok(())
    }
}
