//! Every collision in the repository, for `status` and MCP.
//!
//! Each checkout on this machine is asked what `check` would say there. The log speaks for the trees that cannot be
//! asked: those on other machines, and branches that no checkout has out.

use std::collections::{BTreeMap, BTreeSet};

use analysis::collision::reported::Log;
use analysis::collision::resolutions::is_closed;
use analysis::collision::{Asker, Author, Contest, Holder, Side, worst_first};
use analysis::content::Content;
use analysis::diff;
use analysis::record::{CheckoutId, Record};
use anyhow::{Context, Result};

use super::checking::changed_here;
use super::evidence::PathQuery;
use crate::base::{clock, faults};
use crate::workspace::working_file::WorkingFile;
use crate::workspace::{Workspace, branch_of, neighbours};

/// Of one checkout's changed files, so many are compared on disk. Footprints speak for the rest.
const MAX_EXAMINED: usize = 200;

/// What the checkouts on this machine have found. It takes long to gather, so the view keeps it between records.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OnDisk {
    contests: BTreeMap<String, Contest>,
    /// Each checkout, branch and path that was looked at.
    examined: BTreeSet<(Option<CheckoutId>, Option<String>, String)>,
}

/// The contests to show for the time since `since`, the gravest first.
pub fn in_repository(workspace: &Workspace, since: i64) -> Result<Vec<Contest>> {
    let records =
        workspace.room.between(workspace.settings.horizon(), i64::MAX, analysis::view::MAX_RECORDS)?;
    Ok(OnDisk::gather(workspace)?.with_log(workspace, &records, since))
}

impl OnDisk {
    /// A checkout or a file that cannot be read is logged, and left to the log.
    pub fn gather(workspace: &Workspace) -> Result<Self> {
        Self::gather_in(workspace, &|_| true)
    }

    /// The same for only some files.
    pub fn gather_in(workspace: &Workspace, is_wanted: &dyn Fn(&String) -> bool) -> Result<Self> {
        let mut found = Self::default();
        found.add_checkout(workspace, is_wanted)?;
        for checkout in neighbours::all(workspace)? {
            let passed_over = format!("passed over the checkout {}", checkout.top.display());
            let added = workspace.beside(checkout).and_then(|other| {
                let is_ignored = workspace.lines.ignores(other.head.branch.as_deref());
                if is_ignored { Ok(()) } else { found.add_checkout(&other, is_wanted) }
            });
            added.context(passed_over).unwrap_or_else(faults::fault);
        }
        Ok(found)
    }

    fn add_checkout(&mut self, workspace: &Workspace, is_wanted: &dyn Fn(&String) -> bool) -> Result<()> {
        // In mid-rebase its files hold half of its branch. The other checkouts look at the whole.
        if workspace.checkout().is_rebasing() {
            return Ok(());
        }
        for path in changed_here(workspace)?.into_iter().filter(is_wanted).take(MAX_EXAMINED) {
            self.add_file(workspace, path).unwrap_or_else(faults::fault);
        }
        Ok(())
    }

    fn add_file(&mut self, workspace: &Workspace, path: String) -> Result<()> {
        if workspace.ignores(&path)? || workspace.checkout().top.join(&path).is_dir() {
            return Ok(());
        }
        let file = WorkingFile::take(workspace, &path)?;
        let asker = Asker::onlooker(workspace.recorder.developer());
        let holders = PathQuery::at_rest(workspace, &asker, None, &file).holders_of_the_file();
        if !holders.is_empty() {
            let (ours, resolutions) = (own_side(workspace, &file)?, workspace.room.resolutions_of(&path)?);
            let whole = ours.author.editor(&workspace.recorder.authorless_session());
            let is_resolved = |one: &Holder, other: Option<&Holder>| {
                is_closed(&resolutions, &one.editor(), &other.map_or(whole.clone(), Holder::editor))
            };
            let contest = self.contests.entry(path.clone()).or_insert_with(|| Contest::new(&path));
            contest.line_count.get_or_insert(file.line_count());
            contest.add_holders(ours, &holders, is_resolved);
        }
        self.examined.insert((Some(workspace.id.clone()), branch_of(&workspace.head), path));
        Ok(())
    }

    /// Adds what `records`, the room's newest, say of the other trees.
    pub fn with_log(&self, workspace: &Workspace, records: &[Record], since: i64) -> Vec<Contest> {
        let (log, mut contests) = (Log::of(records, since, clock::now()), self.contests.clone());
        for path in log.paths() {
            let rules = || workspace.history.merge_rules(path).map_err(faults::fault).unwrap_or_default();
            let is_left_out = |it: &Record| {
                workspace.ignores_work(it.branch.as_deref(), path)
                    || self.examined.contains(&(it.checkout_id.clone(), it.branch.clone(), path.to_owned()))
            };
            let contest = contests.entry(path.to_owned()).or_insert_with(|| Contest::new(path));
            log.add_to(contest, rules, is_left_out);
        }
        let sides = contests.values_mut().flat_map(|contest| &mut contest.sides);
        sides.filter(|_| !workspace.settings.share_hints).for_each(|side| side.author.hint = None);
        worst_first(contests.into_values(), since)
    }
}

/// All that a checkout has done to a file since it left trunk, in the name of whoever last edited it there.
fn own_side(workspace: &Workspace, file: &WorkingFile) -> Result<Side> {
    let fork = workspace.lines.own_fork()?;
    let start = workspace.repo.content(fork.or(workspace.head.commit), &file.path)?.version();
    let hunks = diff::diff(start.lines(), file.content.version().lines());
    let edits = workspace.edits_of(&file.path)?;
    let edit = edits.iter().find(|edit| edit.checkout_id.as_ref() == Some(&workspace.id));
    let unknown = || Author::unknown(workspace.recorder.developer(), 0);
    Ok(Side {
        author: edit.map_or_else(unknown, |edit| Author::of(edit, None)),
        checkout: Some(workspace.id.clone()),
        branch: workspace.head.label(),
        lines: hunks.into_iter().map(|hunk| hunk.after).collect(),
        deleted: file.content == Content::Absent,
    })
}
