//! `agentmash watch`
//!
//! An event only says when to look. What changed, and whose change it is, comes from the same comparison of the
//! working tree that a hook starts, so a lost event loses nothing and an agent's edit is never counted twice.

mod folders;

use std::io::Write;

use analysis::collision::Verdict;
use analysis::record::AuthorKind;
use analysis::text::{printable, quote};
use analysis::time::MINUTE;
use anyhow::Result;

use self::folders::Folders;
use super::{RepoArg, check, style};
use crate::base::failure::failure;
use crate::base::settings::Settings;
use crate::base::{clock, faults};
use crate::collisions::checking::examine;
use crate::observe::saves;
use crate::services::survey;
use crate::workspace::Workspace;
use crate::workspace::caller::Caller;

/// The most records that are searched for one round's reports.
const MAX_RECORDS: u32 = 5000;

pub fn run(repo_arg: &RepoArg, out: &mut dyn Write) -> Result<()> {
    let mut workspace = repo_arg.surveyed_workspace()?;
    require_sharing(&workspace.settings)?;
    let only_one = workspace.home.lock_file(&format!("{}-watch", workspace.id))?;
    if only_one.try_lock().is_err() {
        let cause = format!("{} is being watched already", workspace.checkout().top.display());
        return Err(failure(cause, "Leave the other `agentmash watch` running, or stop it first."));
    }
    let mut folders = Folders::watch(workspace.checkout())?;
    let _claim = saves::claim(&workspace)?;
    let (began, mut printed) = (clock::now(), workspace.room.last_seq()?);
    let top = style::strong(style::plain(workspace.checkout().top.display()));
    let developer = style::strong(workspace.recorder.developer());
    writeln!(out, "Watching {top} and reporting saves as {developer}. Press Ctrl-C to stop.")?;
    loop {
        out.flush()?;
        folders.wait(&workspace)?;
        // HEAD, trunk and the settings may all have changed.
        let checkout = workspace.checkout().clone();
        workspace = Workspace::open(checkout.clone(), Settings::of(&checkout))?;
        require_sharing(&workspace.settings)?;
        // The next save tries again, so a busy room or a git in mid-step is no reason to stop.
        if let Err(error) = survey::run(&workspace, None).and_then(|()| workspace.room.tidy()) {
            super::warn(&error)?;
            faults::fault(error);
        }
        crate::team::waking::wake(&workspace, None)?;
        printed = print_reports(&workspace, began, printed, out)?;
    }
}

fn require_sharing(settings: &Settings) -> Result<()> {
    settings.require_enabled()?;
    if !settings.share_worktree {
        let cause = "sharing the working tree's changes is switched off here";
        return Err(failure(cause, "Set AGENTMASH_WORKTREE=1, then run this again."));
    }
    Ok(())
}

/// Prints what was reported of this checkout after the record numbered `printed`, and gives the last number seen.
fn print_reports(workspace: &Workspace, began: i64, printed: i64, out: &mut dyn Write) -> Result<i64> {
    let mut records = workspace.room.window(began - MINUTE, MAX_RECORDS)?;
    records.retain(|(seq, _)| *seq > printed);
    records.sort_by_key(|(seq, _)| *seq);
    for (_, record) in &records {
        let is_ours = record.checkout_id.as_ref() == Some(&workspace.id) && record.owner().is_none();
        let Some(edit) = record.edit().filter(|_| is_ours) else { continue };
        let (path, mut facts) =
            (edit.file.path.clone(), quote(edit.summary.as_deref().unwrap_or_default(), 100));
        facts.extend(record.branch.as_deref().map(|branch| format!(" · {}", quote(branch, 120))));
        writeln!(out, "{}  {}", printable(&path), style::faint(facts))?;
        if record.author_kind() == AuthorKind::Person {
            let file = examine(workspace, &Caller::of_command(workspace)?, path)?;
            for holder in file.holders.iter().filter(|holder| holder.verdict == Verdict::Conflict) {
                check::text::print_holder(holder, file.line_count, workspace.settings.share_hints, out)?;
            }
        }
    }
    Ok(records.last().map_or(printed, |(seq, _)| *seq))
}
