//! Checking files at rest, for a command or an MCP tool: who else is in each.

use std::collections::BTreeSet;

use analysis::advisory::{Context, Occasion, advisory};
use analysis::claims::{Match, words};
use analysis::collision::{Act, Holder, Place};
use anyhow::Result;

use crate::base::clock;
use crate::base::settings::Settings;
use crate::collisions::evidence::{PathQuery, former_name, stranded};
use crate::observe::cause::Cause;
use crate::observe::file::observe;
use crate::team::claims;
use crate::workspace::Workspace;
use crate::workspace::caller::Caller;
use crate::workspace::working_file::WorkingFile;

pub struct Checked {
    pub path: String,
    pub line_count: u32,
    pub holders: Vec<Holder>,
    /// A person's own agents in this tree. They are in the file, and are no collision.
    pub own: Vec<Holder>,
    pub claims: Vec<Match>,
}

impl Checked {
    /// With its paths as they are from outside the `folder` that its repository is.
    pub fn under(mut self, folder: &str) -> Self {
        let lengthen = |path: &mut String| *path = format!("{folder}/{path}");
        lengthen(&mut self.path);
        for holder in self.holders.iter_mut().chain(&mut self.own) {
            lengthen(&mut holder.file_path);
            if let Act::Moved(to) = &mut holder.act {
                lengthen(to);
            }
        }
        self
    }

    pub fn level(&self) -> Option<&'static str> {
        let claimed = (!self.claims.is_empty()).then_some(words::TAG);
        self.holders.first().map(|holder| holder.level(clock::now()).tag()).or(claimed)
    }

    pub fn advisory(&self, settings: &Settings) -> Option<String> {
        let (path, line_count, show_hints) = (&self.path, self.line_count, settings.share_hints);
        let context = Context { path, line_count, occasion: Occasion::Look, now: clock::now(), show_hints };
        let written = advisory(&self.holders.iter().collect::<Vec<_>>(), context);
        written.into_iter().chain(words::advisory(&self.claims, context)).reduce(|a, b| format!("{a}\n\n{b}"))
    }
}

/// Finds everyone else in one file, whatever has been said of them before.
pub fn examine(workspace: &Workspace, caller: &Caller, path: String) -> Result<Checked> {
    let (asker, actor) = (&caller.asker, caller.key());
    let claims = claims::on_path(workspace, asker, &claims::live(&workspace.room)?, &path);
    if workspace.ignores(&path)? || workspace.checkout().top.join(&path).is_dir() {
        return Ok(Checked { path, line_count: 0, holders: Vec::new(), own: Vec::new(), claims });
    }
    let file = observe(workspace, &path, Cause::FOUND)?;
    let everyone = PathQuery::at_rest(workspace, asker, actor, &file).holders();
    let is_own = |holder: &Holder| {
        caller.is_person && holder.place == Place::Here && holder.author.is_by(&asker.developer)
    };
    let (own, holders) = everyone.into_iter().partition(is_own);
    Ok(Checked { path, line_count: file.line_count(), holders, own, claims })
}

/// The files that differ from where this checkout left trunk. A moved file is checked under its new name, and
/// a moved folder stands for what others have added to it as well.
pub fn changed_here(workspace: &Workspace) -> Result<Vec<String>> {
    let Workspace { repo, room, history, lines, .. } = workspace;
    let mut paths: BTreeSet<String> = repo.checkout.dirty(None)?.into_iter().map(|it| it.path).collect();
    let Some(head) = workspace.head.commit else { return Ok(paths.into_iter().collect()) };
    let fork = match (lines.fork(repo, head)?, &workspace.head.branch) {
        (None, Some(branch)) => history.upstream_base(branch, head)?,
        (fork, _) => fork,
    };
    let is_new = |path: &&String| matches!(repo.blob_id(Some(head), path), Ok(None));
    let new: Vec<String> = paths.iter().filter(is_new).cloned().collect();
    let committed = repo.changes_between(&[(fork.or(Some(head)), head)])?;
    paths.extend(committed.into_iter().flatten().map(|change| change.path));
    if !room.missing_paths(&workspace.id)?.is_empty() {
        for path in new {
            former_name(workspace, &WorkingFile::take(workspace, &path)?, Some(head))?
                .map(|former| paths.remove(&former));
        }
    }
    paths.extend(stranded(workspace)?);
    Ok(paths.into_iter().collect())
}
