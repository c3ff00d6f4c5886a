//! What happens to a file's copy when the file changes, and whether the change has lost work.

use analysis::blame::Marks;
use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use analysis::loss::{Hand, How, Transition, layout};
use analysis::record::{Kind, Record, SessionId, Undone};
use anyhow::Result;
use githook::{ObjectId, OnDisk};

use super::changer::Changer;
use super::owners::{Owned, has_layout, owners};
use super::review::{base_of, has_work};
use super::shelf;
use crate::base::{clock, platform};
use crate::observe::cause::Cause;
use crate::observe::footprints;
use crate::store::copies::watchlist::{News, Watchlist};
use crate::store::copies::{Form, Kept, Loss, Shelf, Who};
use crate::store::room::{Origin, Snapshot};
use crate::workspace::working_file::WorkingFile;
use crate::workspace::{Workspace, branch_of};

/// Runs before a file's snapshot moves on from `before` to `file`. The caller has the file's lock. Gives the
/// marks of the lost work that has come back with it.
pub fn follow(
    workspace: &Workspace,
    before: &Snapshot,
    file: &WorkingFile,
    cause: Cause<'_>,
) -> Result<Vec<Marks>> {
    let (shelf, mut returned) = (shelf(workspace), Vec::new());
    if before.state != file.content.state() {
        for loss in close_what_is_back(workspace, &shelf, file)? {
            returned.push(Marks::of(&Fingerprint::of(&base_of(&workspace.repo, &loss)?), &loss.print()));
        }
        let changer = Changer::of(workspace, file, &before.print, before.ts, cause)?;
        let ahead = copy_ahead_of(&shelf, before, file);
        let before = ahead.as_ref().unwrap_or(before);
        // The process that filed this loss may have been killed before the room heard of it.
        if before.dirty && shelf.losses_of(&file.path).iter().all(|loss| loss.file.state != before.state) {
            Vanishing { workspace, before, file, changer: changer.as_ref() }.file(&shelf)?;
        }
        if let Some(session_id) =
            changer.and_then(|changer| changer.author.session_id).filter(|_| file.is_dirty())
        {
            Watchlist::update(&workspace.home, &session_id, |list| list.watch(&shelf.top, &file.path))?;
        }
    } else if let Cause::Reported { record, .. } = cause {
        Watchlist::update(&workspace.home, &record.session_id, |list| list.watch(&shelf.top, &file.path))?;
    }
    keep(workspace, &shelf, file).map(|()| returned)
}

/// The state of a copy that is newer than the snapshot, as when a hook was killed between writing the two.
fn copy_ahead_of(shelf: &Shelf, seen: &Snapshot, file: &WorkingFile) -> Option<Snapshot> {
    let is_ahead =
        |kept: &Kept| kept.ts > seen.ts && ![seen.state, file.content.state()].contains(&kept.state);
    let (kept, bytes) = shelf.kept(&file.path).filter(|(kept, bytes)| is_ahead(kept) && !bytes.is_empty())?;
    let content = if Content::is_text(&bytes) { Content::text(bytes) } else { Content::Opaque(kept.state) };
    let head = kept.base.as_deref().and_then(githook::object_id);
    Some(Snapshot { ts: kept.ts, state: kept.state, head, dirty: true, print: Fingerprint::of(&content) })
}

/// Does what [`follow`] does for a file that a rescue has written.
pub fn follow_rescue(workspace: &Workspace, file: &WorkingFile) -> Result<()> {
    let shelf = shelf(workspace);
    close_what_is_back(workspace, &shelf, file).and_then(|_| keep(workspace, &shelf, file))
}

/// Closes the losses of the path that a file was moved `from`, if it has their work.
pub fn follow_move(workspace: &Workspace, from: &str, file: &WorkingFile) -> Result<()> {
    let shelf = shelf(workspace);
    for loss in shelf.losses_of(from).iter().filter(|loss| loss.how == How::Deleted) {
        if has_work(&workspace.repo, loss, &file.content)? {
            shelf.close(loss)?;
        }
    }
    Ok(())
}

/// Copies an uncommitted file that the room knows and that has no copy.
pub fn ensure_copy(workspace: &Workspace, path: &str) -> Result<()> {
    let shelf = shelf(workspace);
    if !workspace.settings.keep_copies || shelf.has(path) {
        return Ok(());
    }
    let file = WorkingFile::take(workspace, path)?;
    let _turn = workspace.lock_file(path)?;
    match workspace.room.snapshot(&workspace.id, path)? {
        Some(seen) if seen.state == file.content.state() => keep(workspace, &shelf, &file),
        _ => Ok(()),
    }
}

fn keep(workspace: &Workspace, shelf: &Shelf, file: &WorkingFile) -> Result<()> {
    if !file.is_dirty() || !workspace.settings.keep_copies {
        return shelf.forget(&file.path);
    }
    let found = shelf.top.join(&file.path).symlink_metadata();
    let private = found.as_ref().is_ok_and(platform::is_private);
    let form = match (&file.raw, found) {
        (OnDisk::Missing, _) => Form::Deletion,
        (OnDisk::Huge(_), _) => Form::NotKept,
        (_, Ok(found)) if found.is_symlink() => Form::Link,
        (_, Ok(found)) if platform::is_program(&found) => Form::Program,
        _ => Form::File,
    };
    let bytes = file.raw.bytes().unwrap_or_default();
    let kept = Kept {
        path: file.path.clone(),
        ts: clock::now(),
        state: file.content.state(),
        base: file.head.map(|id| id.to_string()),
        branch: workspace.head.branch.clone(),
        form,
        private,
        checksum: xxhash_rust::xxh3::xxh3_64(bytes),
    };
    shelf.keep(&kept, bytes)
}

/// Closes the file's losses whose work it has again, as after `git stash pop`.
fn close_what_is_back(workspace: &Workspace, shelf: &Shelf, file: &WorkingFile) -> Result<Vec<Loss>> {
    let mut closed = Vec::new();
    for loss in shelf.losses_of(&file.path) {
        if has_work(&workspace.repo, &loss, &file.content)? {
            welcome_back(workspace, shelf, &loss)?;
            closed.push(loss);
        }
    }
    Ok(closed)
}

/// Has the room show a loss's work again, and its owners watch it.
pub fn welcome_back(workspace: &Workspace, shelf: &Shelf, loss: &Loss) -> Result<()> {
    shelf.close(loss)?;
    let path = loss.file.path.as_str();
    for session_id in loss.owners.iter().filter_map(|owner| owner.session_id.as_ref()) {
        Watchlist::update(&workspace.home, session_id, |list| list.watch(&workspace.checkout().top, path))?;
    }
    if !loss.undone.is_empty() {
        footprints::follow(workspace, branch_of(&workspace.head).as_deref(), [path].into_iter())?;
    }
    record_undone(workspace, shelf, loss, true)
}

/// Records that the work of a loss has gone, or is `back`.
fn record_undone(workspace: &Workspace, shelf: &Shelf, loss: &Loss, back: bool) -> Result<()> {
    if loss.undone.is_empty() {
        return Ok(());
    }
    let (path, undone) = (loss.file.path.clone(), Undone { sessions: loss.undone.clone(), back });
    let record = workspace.recorder.authorless_record(Kind::Undone { path, undone })?;
    let record = Record { checkout_id: Some(shelf.checkout_id.clone()), ..record };
    workspace.room.append(&record, Origin::Here).map(drop)
}

/// A change to a file that held uncommitted work.
struct Vanishing<'a> {
    workspace: &'a Workspace,
    before: &'a Snapshot,
    file: &'a WorkingFile,
    changer: Option<&'a Changer>,
}

impl Vanishing<'_> {
    /// Files a loss, if this is one.
    fn file(&self, shelf: &Shelf) -> Result<()> {
        let Self { workspace, before, file, changer } = *self;
        let repo = &workspace.repo;
        let base = Fingerprint::of(&repo.blob(before.head.filter(|id| repo.has(*id)))?);
        let is_bare = !file.is_dirty() || file.print.line_count() == 0;
        let edits = workspace.room.marked_in(&workspace.id, &file.path)?;
        let step = Transition { base: &base, was: &before.print, now: &file.print };
        if !is_bare && !has_layout(&edits) && !step.may_lose() {
            return Ok(());
        }
        // What a commit has taken meanwhile is safe, whatever has become of the file since.
        let saved = self.committed_since()?.map(|blob| repo.blob(blob)).transpose()?;
        if saved.as_ref().is_some_and(|saved| saved.state() == before.state) {
            return Ok(());
        }
        let copy = shelf.kept(&file.path).filter(|(kept, _)| kept.state == before.state);
        let git_has_it = || copy.as_ref().map_or(Ok(true), |(_, bytes)| Ok(repo.has(repo.hash(bytes)?)));
        let text = copy.as_ref().filter(|(_, bytes)| has_layout(&edits) && Content::is_text(bytes));
        let typed = text.map(|(_, bytes)| Fingerprint::of(&Content::text(bytes)));
        let was = typed.as_ref().filter(|typed| **typed == before.print).unwrap_or(&before.print);
        let owned = owners(workspace, &edits, &base, (was, before.state), git_has_it)?;
        let wiped = is_bare && saved.is_none();
        let hand = |it: &Owned| changer.map_or(Hand::Unknown, |changer| changer.hand(&it.author));
        let pieces: Vec<_> = owned.iter().map(|it| (&it.piece, hand(it))).collect();
        let lacked_by = |now: &Fingerprint| Transition { base: &base, was, now }.lost(&pieces, wiped);
        let unsaved = saved.map(|saved| lacked_by(&Fingerprint::of(&saved)));
        let is_unsaved = |at: &usize| unsaved.as_ref().is_none_or(|all| all.contains(at));
        let lost: Vec<_> =
            lacked_by(&file.print).into_iter().filter(is_unsaved).map(|at| &owned[at]).collect();
        if lost.is_empty() {
            return Ok(());
        }
        let lines: Vec<_> = lost.iter().map(|it| it.piece.lines.clone()).collect();
        let (kept, bytes) = copy.unwrap_or_else(|| {
            let (path, base) = (file.path.clone(), before.head.map(|id| id.to_string()));
            let (ts, state, form) = (before.ts, before.state, Form::NotKept);
            (Kept { path, ts, state, base, branch: None, form, private: false, checksum: 0 }, Vec::new())
        });
        let is_earlier = file.is_dirty() && edits.iter().any(|edit| edit.state == file.content.state());
        let earlier = file.content.bytes().filter(|_| is_earlier).map(|bytes| repo.hash(bytes));
        let mut loss = Loss {
            id: String::new(),
            file: kept,
            lost_ts: clock::now(),
            how: match file.content {
                Content::Absent => How::Deleted,
                _ if file.is_dirty() && changer.is_none_or(|changer| !changer.discards()) => How::Overwritten,
                _ => How::Discarded,
            },
            left_nothing: file.content == Content::Absent,
            went_back_to: earlier.transpose()?.map(|id| id.to_string()),
            layout: layout::keys(&base, was, &lines),
            lines: (!wiped).then_some(lines),
            owners: Vec::new(),
            by: None,
            undone: Vec::new(),
            hashes: Loss::hashes_of(&before.print),
        };
        if let Some(stash) = repo.stash(0)?.filter(|stash| stash.ts + 1000 > before.ts)
            && has_work(repo, &loss, &repo.blob(repo.stashed_blob(&stash, &file.path)?)?)?
        {
            loss.how = How::Stashed;
        }
        let left = owned.iter().filter(|it| !lost.iter().any(|lost| std::ptr::eq(*lost, *it)));
        let mut staying: Vec<&SessionId> = left.filter_map(session_of).collect();
        staying.extend(
            changer.and_then(|changer| changer.author.session_id.as_ref()).filter(|_| file.is_dirty()),
        );
        report(workspace, shelf, loss, &bytes, &lost, changer, &staying)
    }

    /// The file's blob in the last of the commits that have changed it since it was seen, if any has.
    fn committed_since(&self) -> Result<Option<Option<ObjectId>>> {
        let (repo, path) = (&self.workspace.repo, &self.file.path);
        let mut blob = self.before.head;
        for (previous, commit) in repo.commits_made_since(self.before.ts)? {
            if repo.has(commit) && repo.blob_id(previous.filter(|id| repo.has(*id)), path)? == blob {
                blob = repo.blob_id(Some(commit), path)?;
            }
        }
        Ok((blob != self.before.head).then_some(blob))
    }
}

fn session_of(owned: &Owned) -> Option<&SessionId> {
    owned.record.as_ref().map(|record| &record.session_id)
}

/// Files a loss, has the room stop showing the work of all but the `staying` sessions, and leaves word for its owners.
pub(super) fn report(
    workspace: &Workspace,
    shelf: &Shelf,
    mut loss: Loss,
    bytes: &[u8],
    lost: &[&Owned],
    changer: Option<&Changer>,
    staying: &[&SessionId],
) -> Result<()> {
    let path = loss.file.path.clone();
    // Short enough to type, and never taken for an option.
    let name = format!("{}\0{path}\0{}\0{}", shelf.checkout_id, loss.file.state, loss.file.ts);
    loss.id = format!("{:010x}", xxhash_rust::xxh3::xxh3_64(name.as_bytes()) >> 24);
    loss.by = changer.map(|changer| Who::of(&changer.author));
    let mut shown = workspace.edits_of(&path)?;
    shown.retain(|edit| edit.checkout_id.as_ref() == Some(&shelf.checkout_id));
    for owned in lost {
        let who = Who::of(&owned.author);
        if !loss.owners.contains(&who) {
            loss.owners.push(who);
        }
        let is_shown = |session: &&SessionId| shown.iter().any(|edit| edit.session_id == **session);
        let gone = session_of(owned).filter(is_shown).filter(|session| !staying.contains(session));
        loss.undone.extend(gone.filter(|it| !loss.undone.iter().any(|known| known == *it)).cloned());
    }
    shelf.file_loss(&loss, bytes)?;
    record_undone(workspace, shelf, &loss, false)?;
    let stash = if loss.how == How::Stashed { workspace.repo.stash(0)? } else { None };
    for owner in &loss.owners {
        let is_own_doing = changer.is_some_and(|changer| changer.owns(&owner.author(0)));
        let Some(session_id) = owner.session_id.as_ref().filter(|_| !is_own_doing || stash.is_some()) else {
            continue;
        };
        let news = News {
            checkout_id: shelf.checkout_id.clone(),
            path: path.clone(),
            loss_id: loss.id.clone(),
            agent_id: owner.agent_id.clone(),
            person_knows: changer.is_none(),
            own_stash: stash.as_ref().filter(|_| is_own_doing).map(|stash| stash.id.to_string()),
        };
        Watchlist::update(&workspace.home, session_id, |list| {
            list.news.retain(|known| *known != news);
            list.news.push(news);
        })?;
    }
    Ok(())
}
