//! Listing what was lost, and putting it back. This is the only code that writes a working file.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use analysis::collision::Author;
use analysis::content::Content;
use analysis::loss::{How, by_whom, put_back};
use analysis::text::{ago, printable};
use anyhow::{Context, Result};
use githook::{Checkout, OnDisk, Repo, resolve_links};

use crate::base::failure::failure;
use crate::base::{clock, faults, platform};
use crate::observe::cause::Cause;
use crate::observe::file::{observe, observe_restored};
use crate::observe::lost::{Review, Standing, author, base_of, shelf, welcome_back};
use crate::services::repo_arg::RepoArg;
use crate::store::copies::{Form, KEPT_DAYS, Kept, Loss, Shelf};
use crate::workspace::Workspace;
use crate::workspace::working_file::WorkingFile;

/// A loss that can be put back from this checkout.
pub struct Listed {
    pub loss: Loss,
    /// Where the work belongs, from the top of the checkout that was asked.
    pub path: String,
    /// The checkout that it was in, if that is gone.
    pub removed: Option<PathBuf>,
    pub owners: Vec<Author>,
    pub by: Option<Author>,
    shelf: Shelf,
    /// The repository inside that it belongs to, if any, and its path in the checkout that gets it.
    inner: Option<Rc<Workspace>>,
    target: String,
}

pub enum Rescued {
    PutBack,
    Merged,
    Deleted,
    /// It clashes with newer work, and was written to this path instead.
    Beside(String),
}

/// A loss, and what came of putting it back.
pub type Attempt = (Listed, Result<Rescued>);

impl Listed {
    /// "alice's agent, discarded 2 min ago by bob's agent".
    pub fn facts(&self) -> String {
        let mut owners: Vec<String> = self.owners.iter().map(Author::noun).collect();
        owners.dedup();
        let of = if owners.is_empty() { String::new() } else { format!(" of {}", owners.join(" and ")) };
        let what = if self.loss.file.state == Content::Absent.state() { "a deletion" } else { "work" };
        let from = self.removed.as_ref().map(|top| format!(" ({})", printable(&top.to_string_lossy())));
        let by = match &self.by {
            Some(by) if self.owners.iter().all(|it| it.session_id == by.session_id) => {
                "by that session".to_owned()
            }
            by => by_whom(by.as_ref()),
        };
        let when = ago(clock::now() - self.loss.lost_ts);
        format!("{what}{of}, {}{} {when} {by}", self.loss.how.word(), from.unwrap_or_default())
    }

    pub fn outcome(&self, rescued: &Rescued) -> String {
        let path = printable(&self.path);
        match rescued {
            Rescued::PutBack => format!("Put {path} back as it was."),
            Rescued::Merged => format!("Merged the lost work into {path}, and kept what is newer."),
            Rescued::Deleted => format!("Deleted {path} again, as the lost work had."),
            Rescued::Beside(name) => format!(
                "{path} has newer work in the same place, so it was left alone. The lost version is beside it, as \
                 {path}{}. Take what you need from that file, then delete it.",
                printable(name.strip_prefix(&self.target).unwrap_or(name)),
            ),
        }
    }
}

/// What is lost in this checkout, in the repositories inside it, and with checkouts that are gone. Newest first.
pub fn list(workspace: &Workspace) -> Result<Vec<Listed>> {
    let (top, mut all) = (&workspace.checkout().top, Vec::new());
    for shelf in Shelf::all(&workspace.home) {
        let folder = workspace.checkout().relative(&shelf.top).filter(|_| shelf.room_id != workspace.room.id);
        let is_gone = Checkout::at(&shelf.top).is_none();
        let is_ours = shelf.checkout_id == workspace.id || (is_gone && shelf.room_id == workspace.room.id);
        if !is_ours && folder.is_none() {
            continue;
        }
        let open = || RepoArg { repo: Some(shelf.top.clone()) }.surveyed_workspace().map(Rc::new);
        let inner = (!is_ours && !is_gone).then(open).transpose()?;
        let home = inner.as_deref().unwrap_or(workspace);
        let review = Review::of(home);
        for loss in shelf.losses() {
            // A file that cannot be read just now must not hide its loss.
            if review.judge(&shelf, &loss).map_err(faults::fault) == Ok(Standing::Closed) {
                continue;
            }
            let path = folder.iter().chain([&loss.file.path]).cloned().collect::<Vec<_>>().join("/");
            let owners = loss.owners.iter().map(|who| author(home, who, loss.file.ts));
            all.push(Listed {
                target: if inner.is_some() { loss.file.path.clone() } else { path.clone() },
                path,
                removed: (shelf.top != *top && is_gone).then(|| shelf.top.clone()),
                owners: owners.collect::<Result<_>>()?,
                by: loss.by.as_ref().map(|who| author(home, who, loss.lost_ts)).transpose()?,
                shelf: shelf.clone(),
                inner: inner.clone(),
                loss,
            });
        }
    }
    all.sort_by(|a, b| b.loss.lost_ts.cmp(&a.loss.lost_ts).then_with(|| a.path.cmp(&b.path)));
    Ok(all)
}

/// Puts back what each of `wanted` names: a loss by its id, or all those of a file or folder, by its path from `dir`.
/// One failure does not stop the rest.
pub fn rescue(workspace: &Workspace, dir: &Path, wanted: &[String]) -> Result<Vec<Attempt>> {
    let (mut all, mut chosen) = (list(workspace)?, Vec::new());
    for word in wanted {
        let given = dir.join(word);
        // A lost link is named by its own path.
        let full = match given.parent().zip(given.file_name()) {
            Some((folder, name)) => resolve_links(folder).join(name),
            None => resolve_links(&given),
        };
        let is_meant =
            |it: &Listed| it.loss.id == *word || workspace.checkout().top.join(&it.path).starts_with(&full);
        chosen.extend(all.extract_if(.., |it| is_meant(it)));
        if !chosen.iter().any(is_meant) {
            let fix = format!("`agentmash rescue` lists what was lost in the last {KEPT_DAYS} days.");
            return Err(failure(format!("no lost work is known by the id or path {word}"), fix));
        }
    }
    // The newest goes first, since it holds what earlier ones had unless that had been lost already.
    chosen.sort_by_key(|it| std::cmp::Reverse(it.loss.lost_ts));
    let put = |listed: Listed| {
        let rescued = put(listed.inner.as_deref().unwrap_or(workspace), &listed);
        (listed, rescued)
    };
    Ok(chosen.into_iter().map(put).collect())
}

fn put(workspace: &Workspace, Listed { loss, shelf: from, target, path, .. }: &Listed) -> Result<Rescued> {
    let fix = "An editor's history, or `git fsck --lost-found` for a file that was staged, may have it.";
    let no_copy =
        || failure(format!("no copy of {path} was kept: it was too large, or copies were off"), fix);
    let bytes = from.lost_bytes(loss).filter(|_| loss.can_be_rescued()).ok_or_else(no_copy)?;
    let full = workspace.checkout().top.join(target);
    let folder = full.parent().unwrap_or(&full);
    if workspace.checkout().relative(&full).is_none() || resolve_links(folder) != folder {
        let cause = format!("a folder above {path} is now a link to somewhere else");
        return Err(failure(cause, "Make it a real folder again, then try again."));
    }
    // This copies what is there now, and the lock keeps any other look from crediting what comes back.
    observe(workspace, target, Cause::FOUND)?;
    let _turn = workspace.lock_file(target)?;
    workspace.room.await_turn()?;
    let now = WorkingFile::of(workspace, target, OnDisk::read(&full)?)?;
    let rescued = match merged(&workspace.repo, loss, &bytes, &now, &full)? {
        Some(_) if loss.file.form == Form::Deletion => {
            (now.raw != OnDisk::Missing).then(|| fs::remove_file(&full)).transpose()?;
            Rescued::Deleted
        }
        Some(merged) => {
            write(&full, &merged, &loss.file, merged == bytes)?;
            if merged == bytes { Rescued::PutBack } else { Rescued::Merged }
        }
        None if loss.file.form == Form::Deletion => {
            let cause = format!("the lost work deleted {path}, which has been changed since");
            return Err(failure(cause, "Delete it yourself if that is still right."));
        }
        None => return beside(workspace.checkout(), target, &bytes, &loss.file),
    };
    if from.checkout_id == workspace.id {
        observe_restored(workspace, target)?;
        if shelf(workspace).losses_of(target).iter().any(|open| open.id == loss.id) {
            welcome_back(workspace, from, loss)?;
        }
    }
    // The work is back even if the home cannot be written to say so.
    from.close(loss).unwrap_or_else(faults::fault);
    Ok(rescued)
}

/// What the file is to hold. `None` where that would cost something that is there now.
fn merged(repo: &Repo, loss: &Loss, bytes: &[u8], now: &WorkingFile, full: &Path) -> Result<Option<Vec<u8>>> {
    // What a file fell back to is no newer work, though HEAD does not have it.
    let earlier = loss.went_back_to.as_deref().and_then(githook::object_id);
    if earlier.is_some() && earlier == now.content.bytes().map(|bytes| repo.hash(bytes)).transpose()? {
        return Ok(Some(bytes.to_vec()));
    }
    let base = match earlier.filter(|id| repo.has(*id)) {
        Some(id) => repo.blob(Some(id))?,
        None => base_of(repo, loss)?,
    };
    let is_text = |content: &Content| !matches!(content, Content::Opaque(_));
    Ok(match &now.raw {
        _ if full.is_dir() && !full.is_symlink() => None,
        // A file that was deleted afterwards is newer work too.
        OnDisk::Missing => {
            let is_free =
                loss.left_nothing || loss.how == How::CheckoutRemoved || loss.file.form == Form::Deletion;
            (is_free || base == Content::Absent).then(|| bytes.to_vec())
        }
        _ if now.content == base && loss.lines.is_none() => Some(bytes.to_vec()),
        OnDisk::Bytes(raw) if raw.is_empty() && loss.lines.is_none() && loss.how == How::Overwritten => {
            Some(bytes.to_vec())
        }
        OnDisk::Bytes(raw) if matches!(loss.file.form, Form::File | Form::Program) && !full.is_symlink() => {
            let are_texts = is_text(&base) && is_text(&now.content) && Content::is_text(bytes);
            let merge = || put_back(base.bytes().unwrap_or_default(), bytes, raw, loss.lines.as_deref());
            are_texts.then(merge).flatten()
        }
        _ => None,
    })
}

fn beside(checkout: &Checkout, path: &str, bytes: &[u8], kept: &Kept) -> Result<Rescued> {
    let top = &checkout.top;
    let names = (1..).map(|n| if n == 1 { format!("{path}.rescued") } else { format!("{path}.rescued-{n}") });
    for name in names {
        let full = top.join(&name);
        if full.symlink_metadata().is_err() {
            write(&full, bytes, kept, true)?;
        } else if OnDisk::read(&full)?.bytes() != Some(bytes) {
            continue;
        }
        return Ok(Rescued::Beside(name));
    }
    unreachable!("the names never run out")
}

/// Replaces the file in one step. A file that is merged into keeps its mode, and one that is `whole` gets the copy's.
fn write(full: &Path, bytes: &[u8], kept: &Kept, whole: bool) -> Result<()> {
    let write = || {
        let folder = full.parent().unwrap_or(full);
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        let draft = builder.prefix(".agentmash-");
        let draft = match kept.form {
            Form::Link => {
                let to = githook::hooks::path_from_bytes(bytes);
                draft.make_in(folder, |link| platform::link(&to, link))?.into_temp_path()
            }
            _ => {
                let mut options = if kept.private { platform::private_file() } else { fs::File::options() };
                let mut draft =
                    draft.make_in(folder, |path| options.write(true).create_new(true).open(path))?;
                draft.as_file_mut().write_all(bytes)?;
                if let Some(old) = full.symlink_metadata().ok().filter(|old| old.is_file()) {
                    draft.as_file().set_permissions(old.permissions())?;
                }
                if whole {
                    platform::set_program(draft.as_file(), kept.form == Form::Program)?;
                }
                draft.into_temp_path()
            }
        };
        draft.persist(full).map_err(|failed| failed.error)
    };
    write().with_context(|| format!("cannot write {}", full.display()))
}
