//! What has to happen to a checkout's files for them to match its teams. All is read before anything is written.

use std::fs;
use std::path::Path;

use agents::install::extra;
use anyhow::{Context, Result, ensure};

use super::manifest::{self, Manifest, digest, read};
use super::team;
use crate::base::failure::failure;

/// The Node client's guard, and the file whose entry runs it.
pub const NODE_GUARD: &str = ".claude/agentmash-crew/crew-guard.mjs";
const SETTINGS: &str = ".claude/settings.json";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    Create(String),
    Update(String),
    Delete,
    /// The person changed it, so it stays as it is.
    KeepEdited,
    /// The same, but no team needs it any more, so it is theirs from now on.
    Disown,
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Files that were edited, or are not ours, are overwritten.
    pub force: bool,
    /// The repository has our hooks, whose guard can take the place of the Node client's.
    pub is_guarded: bool,
}

/// Each path with its step, the manifest last. `manifest` has the teams as they are to be.
pub fn plan(top: &Path, mut manifest: Manifest, options: Options) -> Result<Vec<(String, Step)>> {
    let (wanted, mut listed) = (team::files(&manifest.teams), std::mem::take(&mut manifest.files));
    let (mut steps, mut foreign) = (Vec::new(), Vec::new());
    for (path, text) in wanted {
        let (mut ours, written) = (digest(text.as_bytes()), listed.remove(&path));
        match (read(top, &path)?.as_deref().map(digest), written) {
            (None, _) => steps.push((path.clone(), Step::Create(text))),
            (Some(found), _) if found == ours => (),
            (found, written) if options.force || found == written => {
                steps.push((path.clone(), Step::Update(text)))
            }
            (_, Some(written)) => {
                ours = written;
                steps.push((path.clone(), Step::KeepEdited));
            }
            (_, None) => foreign.push(path.clone()),
        }
        manifest.files.insert(path, ours);
    }
    let cause = format!("the crew did not write {}, so nothing was changed", foreign.join(", "));
    ensure!(foreign.is_empty(), failure(cause, "Move what is yours away, or overwrite it with --force."));
    listed.retain(|path, _| team::could_write(path) || path == NODE_GUARD);
    for (path, written) in listed {
        let found = read(top, &path)?.as_deref().map(digest);
        if found.as_ref().is_some_and(|found| *found != written) {
            steps.push((path, Step::Disown));
        } else if path == NODE_GUARD && !options.is_guarded && !manifest.teams.is_empty() {
            manifest.files.insert(path, written);
        } else {
            if path == NODE_GUARD {
                steps.extend(unhook_node_guard(top, std::mem::take(&mut manifest.created_settings))?);
            }
            steps.extend(found.map(|_| (path, Step::Delete)));
        }
    }
    let text = manifest.text()?;
    let last = match (read(top, manifest::PATH)?, manifest.teams.is_empty()) {
        (found, true) => found.map(|_| Step::Delete),
        (None, false) => Some(Step::Create(text)),
        (Some(found), false) => (digest(&found) != digest(text.as_bytes())).then_some(Step::Update(text)),
    };
    steps.extend(last.map(|step| (manifest::PATH.to_owned(), step)));
    Ok(steps)
}

fn unhook_node_guard(top: &Path, made_the_file: bool) -> Result<Option<(String, Step)>> {
    let Some(bytes) = read(top, SETTINGS)? else { return Ok(None) };
    let text = String::from_utf8(bytes).with_context(|| format!("cannot read {SETTINGS}"))?;
    let rest = extra::remove(&text, "PreToolUse", &format!("node \"$CLAUDE_PROJECT_DIR/{NODE_GUARD}\""))
        .map_err(|error| failure(format!("{SETTINGS}, {error}"), "Mend it, then run the command again."))?;
    let is_spent = made_the_file && rest.split_whitespace().collect::<String>() == "{}";
    Ok((rest != text)
        .then(|| (SETTINGS.to_owned(), if is_spent { Step::Delete } else { Step::Update(rest) })))
}

pub fn apply(top: &Path, path: &str, step: &Step) -> Result<()> {
    let full = top.join(path);
    match step {
        Step::Create(text) | Step::Update(text) => fs::create_dir_all(full.parent().unwrap_or(top))
            .and_then(|()| agents::write_atomically(&full, text.as_bytes()))
            .with_context(|| format!("cannot write {path}")),
        Step::Delete => remove_with_empty_folders(top, path).with_context(|| format!("cannot delete {path}")),
        Step::KeepEdited | Step::Disown => Ok(()),
    }
}

/// Removes a file of the checkout at `top`, and the folders above it that are then empty.
pub fn remove_with_empty_folders(top: &Path, path: &str) -> std::io::Result<()> {
    let full = top.join(path);
    fs::remove_file(&full)?;
    // This stops, as it should, at the first folder that holds anything else.
    let _ = full.ancestors().skip(1).take_while(|folder| *folder != top).try_for_each(fs::remove_dir);
    Ok(())
}
