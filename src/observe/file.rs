//! Noticing that one working file has changed, and deciding who changed it.

use std::ops::RangeInclusive;

use analysis::blame::{Marks, blame, rewrapped};
use analysis::content::Content;
use analysis::credit::{Command, credit};
use analysis::diff::{self, Lines};
use analysis::edit::summary;
use analysis::fingerprint::Fingerprint;
use analysis::record::{Kind, Maker, Record, WORKTREE_TOOL};
use analysis::shell::Effect;
use anyhow::Result;
use githook::{ObjectId, OnDisk};

use super::{footprints, saves};
use crate::room::{Intent, Origin, Run, Snapshot, View};
use crate::site::Site;
use crate::{clock, ids};

/// A working file at one moment.
#[derive(Debug, Clone)]
pub struct Look {
    pub path: String,
    pub raw: OnDisk,
    pub content: Content,
    pub print: Fingerprint,
    /// Its blob in HEAD.
    pub head: Option<ObjectId>,
    pub committed: Content,
}

impl Look {
    pub fn take(site: &Site, path: &str) -> Result<Self> {
        Self::of(site, path, OnDisk::read(&site.checkout().top.join(path))?)
    }

    pub fn of(site: &Site, path: &str, raw: OnDisk) -> Result<Self> {
        // HEAD is read again because a worker may outlive a commit or a checkout.
        let head = site.repo.blob_id(site.repo.head_of(site.checkout())?.commit, path)?;
        let content = site.repo.working_content(site.checkout(), path, &raw, head)?;
        let (print, committed) = (Fingerprint::of(&content), site.repo.blob(head)?);
        Ok(Self { path: path.to_owned(), raw, content, print, head, committed })
    }

    pub fn is_dirty(&self) -> bool {
        self.content != self.committed
    }

    fn snapshot(&self, ts: i64) -> Snapshot {
        Snapshot {
            ts,
            state: self.content.state(),
            head: self.head,
            dirty: self.is_dirty(),
            print: self.print.clone(),
        }
    }
}

/// Why a file is being looked at.
#[derive(Debug, Clone, Copy)]
pub enum Cause<'a> {
    /// Any change is of unknown origin. It is recorded with `origin`, and `more` changes went unlisted.
    Found { origin: Origin, more: usize },
    /// An actor says that it has just made this edit.
    Reported { actor: i64, record: &'a Record, call: Option<&'a str> },
}

impl Cause<'_> {
    pub const FOUND: Self = Self::Found { origin: Origin::Here, more: 0 };
}

/// Looks at a file, and records any change since it was last seen.
pub fn observe(site: &Site, path: &str, cause: Cause<'_>) -> Result<Look> {
    let started = clock::file_now();
    let look = Look::take(site, path)?;
    let seen = site.room.snapshot(&site.id, path)?;
    let is_known = seen.is_some_and(|seen| seen.state == look.content.state() && seen.head == look.head);
    if site.settings.disabled || (is_known && matches!(cause, Cause::Found { .. })) {
        return Ok(look);
    }
    site.room.write(|| {
        // Another process may have seen a later state while this one waited for the room.
        let raw = OnDisk::read(&site.checkout().top.join(path))?;
        let look = if raw == look.raw { look } else { Look::of(site, path, raw)? };
        advance(site, &look, cause, started)?;
        Ok(look)
    })
}

/// Moves the file's snapshot on to `look`, which was taken at `ts`. The caller is the room's writer.
pub fn advance(site: &Site, look: &Look, cause: Cause<'_>, ts: i64) -> Result<()> {
    let seen = site.room.snapshot(&site.id, &look.path)?;
    let before = seen.unwrap_or_else(|| Snapshot {
        ts: 0,
        state: look.committed.state(),
        head: look.head,
        dirty: false,
        print: Fingerprint::of(&look.committed),
    });
    let step = Step { site, look, before };
    let changed = step.before.state != look.content.state();
    let intents =
        if changed || matches!(cause, Cause::Reported { .. }) { step.intents()? } else { Vec::new() };
    if changed {
        step.follow_rewrapping()?;
    }
    match cause {
        Cause::Found { .. } if !changed => (),
        Cause::Found { origin, more } => {
            let landed = step.land(&intents)?;
            if !landed.iter().any(|intent| intent.state == look.content.state()) {
                step.found(&landed, origin, more)?;
            }
        }
        Cause::Reported { actor, record, call } => {
            let (own, others): (Vec<_>, Vec<_>) =
                intents.into_iter().partition(|intent| intent.actor == actor);
            let own = own.into_iter().find(|intent| intent.call.as_deref() == call);
            step.reported(actor, record, own, &if changed { step.land(&others)? } else { Vec::new() })?;
        }
    }
    site.room.set_snapshot(&site.id, &look.path, &look.snapshot(ts))
}

/// A file's move from one state to the next.
struct Step<'a> {
    site: &'a Site,
    look: &'a Look,
    before: Snapshot,
}

impl Step<'_> {
    fn intents(&self) -> Result<Vec<Intent>> {
        let mut intents = self.site.room.intents(&self.look.path)?;
        intents.retain(|intent| intent.record.checkout_id.as_ref() == Some(&self.site.id));
        Ok(intents)
    }

    /// Lines that a formatter only rewrapped stay their author's.
    fn follow_rewrapping(&self) -> Result<()> {
        if !self.before.dirty || !self.look.is_dirty() {
            return Ok(());
        }
        let hunks = self.before.print.rewraps(&self.look.print);
        if hunks.is_empty() {
            return Ok(());
        }
        let edits = self.site.room.marked_in(&self.site.id, &self.look.path)?;
        let marks: Vec<&Marks> = edits.iter().map(|edit| &edit.marks).collect();
        let pieces = blame(&Fingerprint::of(&self.look.committed), &self.before.print, &marks);
        rewrapped(&self.look.print, &hunks, &pieces, &marks)
            .iter()
            .try_for_each(|(at, marks)| self.site.room.mark(edits[*at].seq, edits[*at].state, marks))
    }

    /// Records the edits that were let through, are now on disk, and have not reported yet.
    fn land(&self, intents: &[Intent]) -> Result<Vec<Intent>> {
        let mut landed = Vec::new();
        for intent in intents.iter().filter(|intent| !intent.landed) {
            if intent.state == self.look.content.state()
                || Marks::of(&self.before.print, &self.look.print).includes(&intent.marks)
            {
                let intent = Intent { landed: true, ..intent.clone() };
                self.append_change(Record { ts: clock::now(), ..intent.record.clone() }, &intent.marks)?;
                self.note_own(intent.actor, &intent.quoted)?;
                self.site.room.save_intent(&intent)?;
                landed.push(intent);
            }
        }
        Ok(landed)
    }

    /// The marks of the lines that neither the `landed` edits, a formatter nor a move of HEAD account for.
    fn rest(&self, landed: &[Intent]) -> Marks {
        let (before, after) = (&self.before.print, &self.look.print);
        let claimed = match landed {
            [] => Vec::new(),
            _ => blame(before, after, &landed.iter().map(|intent| &intent.marks).collect::<Vec<_>>()),
        };
        let uncommitted = (self.before.head != self.look.head)
            .then(|| Fingerprint::of(&self.look.committed).changes(after));
        let rewraps = before.rewraps(after);
        Marks::within(before, after, |lines| {
            !rewraps.iter().any(|hunk| diff::overlaps(&hunk.after, lines))
                && !claimed.iter().any(|piece| piece.author.is_some() && diff::overlaps(&piece.lines, lines))
                && uncommitted
                    .as_ref()
                    .is_none_or(|hunks| hunks.iter().any(|hunk| diff::overlaps(&hunk.after, lines)))
        })
    }

    fn reported(&self, actor: i64, record: &Record, intent: Option<Intent>, landed: &[Intent]) -> Result<()> {
        let (site, path) = (self.site, &self.look.path);
        site.room.drop_intents(actor, Some(path))?;
        let changed = self.before.state != self.look.content.state();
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
            see(site, actor, self.look)
        } else {
            // A second install's report must not make the rest of the file count as read.
            Ok(())
        }
    }

    fn unclaimed_marks(&self) -> Result<Marks> {
        let newest = self.site.room.marked_in(&self.site.id, &self.look.path)?.into_iter().next();
        let Some(newest) = newest.filter(|edit| edit.state == self.look.content.state()) else {
            return Ok(Marks::default());
        };
        let found = self.site.room.record(newest.seq)?;
        if found.as_ref().is_some_and(|record| record.maker() == Maker::Unknown) {
            // Otherwise the one change would show as the work of two.
            self.site.room.make_private(newest.seq)?;
        }
        let is_unclaimed = found.is_some_and(|record| record.owner().is_none());
        Ok(if is_unclaimed { newest.marks } else { Marks::default() })
    }

    fn found(&self, landed: &[Intent], origin: Origin, more: usize) -> Result<()> {
        let (site, look, now) = (self.site, self.look, clock::now());
        let (modified, when) =
            githook::changed_at(&site.checkout().top.join(&look.path)).unwrap_or((now, now..=now));
        // A folder's time is that of its last change, so a deletion may have come any time before.
        let earliest = if look.content == Content::Absent {
            self.before.ts.max(*when.start() - analysis::credit::LONGEST_COMMAND)
        } else {
            *when.start()
        };
        let run = credited(site, &look.path, &when, earliest)?;
        let marks = self.rest(landed);
        let is_new_work = look.is_dirty()
            && (landed.is_empty() || marks != Marks::default())
            && run.as_ref().is_none_or(|(run, _)| run.effect != Effect::Git)
            && !site
                .room
                .marked_in(&site.id, &look.path)?
                .iter()
                .any(|edit| edit.state == look.content.state())
            && (run.as_ref().is_some_and(|(_, writes)| *writes)
                || !site.repo.made_by_git(&look.path, &look.content, look.head.is_some(), modified)?);
        if is_new_work {
            let (record, origin) = match &run {
                Some((run, _)) => (self.credited_record(run, *when.start()), origin),
                None if let Some(save) = saves::record(site, look, &when)? => (save, origin),
                None => self.authorless_record(modified.clamp(self.before.ts.min(now), now), origin)?,
            };
            let summary = match look.content {
                Content::Absent => Some("deleted".to_owned()),
                _ => record.change_summary.clone(),
            };
            let state = format!("{} {when:?}", look.content.state());
            let record = Record {
                report_id: ids::derived(&[&site.id, &look.path, &state]),
                file_path: Some(look.path.clone()),
                change_summary: summary.map(|summary| summary::with_overflow(summary, more)),
                ..record
            };
            self.append(record, origin, &marks)?;
        }
        run.map_or(Ok(()), |(run, _)| self.note_own(run.actor, &[]))
    }

    fn credited_record(&self, run: &Run, ts: i64) -> Record {
        let change_summary = run.author.tool.as_deref().map(summary::of_command);
        let git_branch = self.site.head.label().and_then(|name| analysis::text::branch_name(&name));
        Record {
            ts: ts.max(run.author.ts).min(run.ended.unwrap_or(i64::MAX)),
            change_summary,
            git_branch,
            ..run.author.clone()
        }
    }

    fn authorless_record(&self, ts: i64, origin: Origin) -> Result<(Record, Origin)> {
        let site = self.site;
        let known = site.room.checkout(&site.id)?.unwrap_or_default();
        let was_there_first = known.since.is_none_or(|since| ts < since);
        // Untracked files that predate agentmash are mostly litter, and a formatter's whitespace is no news.
        let is_noise = (was_there_first && self.look.head.is_none())
            || (self.look.head.is_some() && self.before.print.changes(&self.look.print).is_empty());
        let record = Record {
            ts,
            tool: Some(WORKTREE_TOOL.to_owned()),
            change_summary: Some(summary::of_worktree(was_there_first, clock::now() - ts)),
            ..site.record(Kind::Edit, &site.developer(), &site.authorless_session())?
        };
        Ok((record, if is_noise || !site.settings.share_worktree { Origin::Private } else { origin }))
    }

    /// The file really changed, so an id that is taken is that of an earlier edit just like this one.
    fn append_change(&self, record: Record, marks: &Marks) -> Result<()> {
        if !self.append(record.clone(), Origin::Here, marks)? {
            self.append(Record { report_id: ids::random(ids::RECORD)?, ..record }, Origin::Here, marks)?;
        }
        Ok(())
    }

    /// Whether the record was new.
    fn append(&self, mut record: Record, origin: Origin, marks: &Marks) -> Result<bool> {
        if origin == Origin::Here {
            crate::strict::add_owed_note(self.site, &mut record)?;
            footprints::attach(self.site, &mut record, self.site.head.commit, &self.look.content)?;
        }
        match self.site.room.append(&record, origin)? {
            Some(seq) => self.site.room.mark(seq, self.look.content.state(), marks).map(|()| true),
            None => Ok(false),
        }
    }

    /// An actor knows what its own edit or command made.
    fn note_own(&self, actor: i64, quoted: &[Lines]) -> Result<()> {
        let (site, look) = (self.site, self.look);
        match site.room.view(actor, &site.id, &look.path)?.filter(|view| view.print != self.before.print) {
            None => see(site, actor, look),
            Some(view) => {
                let print = view.print.after_own_change(&self.before.print, &look.print, quoted);
                let head = if view.head == self.before.head { look.head } else { view.head };
                site.room.set_view(actor, &site.id, &look.path, &View { print, head, ..view })
            }
        }
    }
}

/// Notes that an actor knows all of the file as it is.
pub fn see(site: &Site, actor: i64, look: &Look) -> Result<()> {
    let view = View { seq: site.room.last_seq()?, head: look.head, print: look.print.clone() };
    site.room.set_view(actor, &site.id, &look.path, &view)
}

/// The command that changed `path` within `when`, and whether it plainly writes it. A command that plainly
/// writes it may also have run as long ago as `earliest`.
pub fn credited(
    site: &Site,
    path: &str,
    when: &RangeInclusive<i64>,
    earliest: i64,
) -> Result<Option<(Run, bool)>> {
    let mut runs = site.room.runs_during(&site.id, earliest.min(*when.start()), *when.end())?;
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    let hashes: Vec<u32> = folders.chain([path]).map(Run::hash).collect();
    let among = |list: &[u32]| hashes.iter().any(|hash| list.contains(hash));
    let command = |run: &Run| {
        let writes = among(&run.writes);
        let ended = if writes && earliest < *when.start() {
            run.ended.map(|ended| ended.max(*when.start()))
        } else {
            run.ended
        };
        Command {
            actor: run.actor,
            started: run.started,
            ended,
            effect: run.effect,
            writes,
            names: among(&run.names),
        }
    };
    let commands: Vec<Command> = runs.iter().map(command).collect();
    Ok(credit(&commands, when)
        .map(|at| (runs.swap_remove(at), commands[at].writes && commands[at].effect != Effect::Git)))
}
