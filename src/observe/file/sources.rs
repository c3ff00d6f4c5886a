//! Finding the missing file that a new one used to be.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use analysis::record::CheckoutId;
use analysis::time::MINUTE;
use anyhow::Result;
use githook::Checkout;

use super::WorkingFile;
use super::moved::last_known;
use crate::base::{clock, once};
use crate::workspace::Workspace;
use crate::workspace::working_file::name;

/// How many missing files a new one is compared with, on either side of it in the order of their names' endings.
const MAX_COMPARED: usize = 12;
/// The most files that a look at one path checks for being still there, besides those of its name or content.
const MAX_CHECKED: usize = 128;
/// A file that has been missing for longer is recognised only by its exact content.
const MAX_MOVE: i64 = 10 * MINUTE;
/// One `git status` serves a process for this long.
const STATUS_LIFE: Duration = Duration::from_secs(5);

/// A path backwards. In this order a file lies beside those that share its name, and then its folder's.
type Ending = Vec<u8>;

fn ending(path: &str) -> Ending {
    path.bytes().rev().collect()
}

fn shared_length(one: &Ending, other: &Ending) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

pub fn is_missing(checkout: &Checkout, path: &str) -> bool {
    checkout.top.join(path).symlink_metadata().ok().is_none_or(|found| found.is_dir())
}

/// The missing files of a checkout, indexed so that each search costs the same however many there are.
#[derive(Default)]
pub struct Sources {
    by_state: BTreeMap<(u64, Ending), String>,
    /// With its last lines, once they have been needed, if it may have been edited on its way.
    by_name: BTreeMap<Ending, (String, OnceCell<Option<Fingerprint>>)>,
}

impl Sources {
    /// The files that are known to have left, and the `missing` ones.
    pub fn with<'a>(workspace: &Workspace, missing: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        let mut sources = Self::default();
        for (path, state) in workspace.room.departures(&workspace.id)? {
            sources.add(path, state);
        }
        for path in missing {
            if let Some(last) = last_known(workspace, path)? {
                sources.add(path.clone(), last.state);
            }
        }
        Ok(sources)
    }

    /// Those that can be found for one file, with no comparison of the whole tree.
    pub fn near(workspace: &Workspace, file: &WorkingFile, is_new: bool) -> Result<Self> {
        let mut missing = Vec::new();
        let state = file.content.state();
        if is_new {
            let seen = workspace.room.last_states(&workspace.id)?.into_iter().enumerate();
            let likely = seen.filter(|(at, (path, last))| {
                *at < MAX_CHECKED || *last == state || name(path) == name(&file.path)
            });
            let paths = likely.map(|(_, (path, _))| path);
            missing.extend(paths.filter(|path| is_missing(workspace.checkout(), path)).take(MAX_CHECKED));
        }
        let mut sources = Self::with(workspace, &missing)?;
        if is_new && file.head.is_none() && sources.same(workspace, file).is_none() {
            committed_twin(workspace, file)?.into_iter().for_each(|path| sources.add(path, state));
        }
        Ok(sources)
    }

    fn add(&mut self, path: String, state: u64) {
        self.by_state.insert((state, ending(&path)), path.clone());
        self.by_name.insert(ending(&path), (path, OnceCell::new()));
    }

    /// The missing file with just this content, and the most similar path.
    pub fn same(&self, workspace: &Workspace, file: &WorkingFile) -> Option<&str> {
        let (state, end) = (file.content.state(), ending(&file.path));
        let before = self.by_state.range((state, Vec::new())..(state, end.clone())).rev().take(MAX_COMPARED);
        let after = self.by_state.range((state, end.clone())..).take_while(|(key, _)| key.0 == state);
        let mut found: Vec<_> = before.chain(after.take(MAX_COMPARED)).collect();
        found.sort_by_key(|((_, other), _)| std::cmp::Reverse(shared_length(other, &end)));
        // Empty files are all alike.
        let fits = |path: &&str| file.print.line_count() > 0 || name(path) == name(&file.path);
        let mut paths = found.into_iter().map(|(_, path)| path.as_str()).filter(fits);
        paths.find(|path| *path == file.path || is_missing(workspace.checkout(), path))
    }

    /// The file that went missing a moment ago and is most like this one.
    pub fn similar(&self, workspace: &Workspace, file: &WorkingFile) -> Result<Option<&str>> {
        let end = ending(&file.path);
        let before = self.by_name.range(..end.clone()).rev().take(MAX_COMPARED);
        let mut near: Vec<_> = before.chain(self.by_name.range(end.clone()..).take(MAX_COMPARED)).collect();
        // Of equally similar files, the last is chosen.
        near.sort_by_key(|(other, _)| shared_length(other, &end));
        let mut candidates = Vec::new();
        for (_, (path, print)) in near {
            let print = once::get_or_try(print, || {
                let seen = workspace.room.snapshot(&workspace.id, path)?;
                let is_recent = seen.is_none_or(|seen| seen.state != 0 || clock::now() - seen.ts < MAX_MOVE);
                let may_be_moved = is_recent && is_missing(workspace.checkout(), path);
                Ok(if may_be_moved { last_known(workspace, path)?.map(|last| last.print) } else { None })
            })?;
            candidates.extend(print.clone().map(|print| (path.as_str(), print)));
        }
        Ok(file.print.closest(candidates))
    }
}

thread_local! {
    /// The last status: when, of which checkout, and the committed files that it missed.
    static MISSED: RefCell<Option<(Instant, CheckoutId, Vec<String>)>> = const { RefCell::new(None) };
}

/// The committed file with this content that is missing, though nothing has ever looked at it. Git is asked only
/// if it has the content, which is seldom so for a new file that was not moved.
fn committed_twin(workspace: &Workspace, file: &WorkingFile) -> Result<Option<String>> {
    let Content::Text(bytes) = &file.content else { return Ok(None) };
    let (repo, checkout) = (&workspace.repo, workspace.checkout());
    let id = repo.hash(bytes)?;
    if bytes.is_empty() || !repo.has(id) {
        return Ok(None);
    }
    let known = MISSED.take().filter(|(when, id, _)| when.elapsed() < STATUS_LIFE && *id == workspace.id);
    let (when, mut missed) = match known {
        Some((when, _, missed)) => (when, missed),
        None => {
            let paths = checkout.dirty(None)?.into_iter().filter(|entry| !entry.new).map(|entry| entry.path);
            (Instant::now(), paths.filter(|path| is_missing(checkout, path)).collect())
        }
    };
    missed.sort_by_key(|path| name(path) != name(&file.path));
    let has_it = |path: &&String| repo.blob_id(workspace.head.commit, path).is_ok_and(|it| it == Some(id));
    let twin = missed.iter().take(MAX_CHECKED).find(has_it).cloned();
    MISSED.set(Some((when, workspace.id.clone(), missed)));
    Ok(twin)
}
