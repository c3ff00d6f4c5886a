//! The tools that compare this checkout's files with teammates' work.

use std::collections::BTreeMap;
use std::path::PathBuf;

use analysis::claims::MAX_PATHS;
use analysis::collision::resolutions::{MAX_NOTE_CHARS, Resolved};
use analysis::collision::{Holder, Place};
use analysis::notice;
use analysis::record::{Outcome, Party, Ruling};
use analysis::text::{count, listed, quote};
use analysis::time::MINUTE;
use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::MAX_NAME;
use super::room::Lately;
use super::{Call, prose, section};
use crate::base::clock;
use crate::base::failure::failure;
use crate::collisions::{checking, evidence, resolutions};

/// The caller's newest files that are compared.
const MAX_OWN_FILES: u32 = 200;
const MAX_SHOWN: usize = 20;

/// The files that the caller has changed in this checkout, each with when it last did. Of an agent with no
/// hooks only the checkout is known, so every change in that counts.
fn own_files(Call { workspace, caller, .. }: &Call<'_>) -> Result<BTreeMap<String, i64>> {
    if caller.actor.is_none() {
        let written =
            |path: &str| githook::changed_at(&workspace.checkout().top.join(path)).map_or(0, |(at, _)| at);
        let paths = checking::changed_here(workspace)?.into_iter().take(MAX_OWN_FILES as usize);
        return Ok(paths.map(|path| (written(&path), path)).map(|(at, path)| (path, at)).collect());
    }
    let edits = workspace.room.files_of(&caller.session_id, MAX_OWN_FILES)?.into_iter();
    let here = edits.filter(|edit| edit.checkout_id.as_ref() == Some(&workspace.id));
    Ok(here.map(|edit| (edit.body.file.path, edit.ts)).collect())
}

fn others_in(Call { workspace, caller, .. }: &Call<'_>, path: &str) -> Result<(u32, Vec<Holder>)> {
    evidence::others_in(workspace, &caller.asker, caller.key(), path)
}

pub fn get_collisions(call: &Call<'_>, Lately { minutes }: Lately) -> Result<String> {
    let Call { workspace, caller, .. } = call;
    let (now, ours) = (clock::now(), Party::session(&caller.asker.developer, &caller.session_id));
    let mut files = Vec::new();
    for (path, edited) in own_files(call)? {
        let (line_count, mut theirs) = match caller.key() {
            Some(actor) => evidence::overlap_in(workspace, &caller.asker, actor, &path, None)
                .map(|overlap| (overlap.line_count, overlap.theirs))?,
            None => others_in(call, &path)?,
        };
        // Work in another tree collides until it is merged, however old it is.
        theirs.retain(|holder| {
            holder.place != Place::Here || holder.author.ts >= now - minutes.unwrap_or(60) * MINUTE
        });
        resolutions::drop_settled(&workspace.room, &path, &(ours.clone(), edited), &mut theirs)?;
        let party = |holder| {
            format!("\n  - {}", notice::party(holder, line_count, now, workspace.settings.share_hints))
        };
        if let Some(worst) = theirs.iter().map(|holder| holder.verdict).max() {
            files.push((worst, quote(&path, 200) + &theirs.iter().take(5).map(party).collect::<String>()));
        }
    }
    files.sort_by_key(|(worst, _)| std::cmp::Reverse(*worst));
    let advice = (!files.is_empty()).then(|| {
        "Tell the user about these, and leave fetching and merging to them. Once one is dealt with, call \
         mark_resolved for its file."
            .to_owned()
    });
    let title = format!("Teammates also changed {} that you changed:", count(files.len(), "file"));
    let listed = section(&title, files.into_iter().map(|(_, text)| text), MAX_SHOWN);
    let nothing = "No open collision: no teammate's unsettled work meets a file that you changed.";
    Ok(prose([listed, advice], nothing))
}

#[derive(Deserialize, JsonSchema)]
pub struct Mark {
    /// The file, relative to the top of the repository.
    #[schemars(length(min = 1, max = MAX_NAME))]
    file_path: String,
    /// How it was dealt with.
    #[schemars(with = "String", extend("enum" = Outcome::WORDS))]
    outcome: Outcome,
    /// The pull request's address. The outcome pr needs it.
    #[schemars(length(max = MAX_NOTE_CHARS))]
    url: Option<String>,
    /// Anything that teammates should know.
    #[schemars(length(max = MAX_NOTE_CHARS))]
    note: Option<String>,
}

pub fn mark_resolved(call: &Call<'_>, Mark { file_path, outcome, url, note }: Mark) -> Result<String> {
    let filled = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let request = Ruling { outcome, url: filled(url), note: filled(note) };
    if outcome == Outcome::Pr && request.url.is_none() {
        return Err(failure("`url` is missing", "Give the pull request's address with the outcome pr."));
    }
    let path = call.path(&file_path)?;
    if call.workspace.checkout().top.join(&path).is_dir() {
        return Err(failure("`file_path` is a folder", "Name one file, as get_collisions does."));
    }
    let (edited, (_, holders)) = (own_files(call)?.get(&path).copied(), others_in(call, &path)?);
    let Resolved { settled, still_open, .. } =
        resolutions::resolve(&call.workspace, &call.caller, &path, &request, edited, &holders)?;
    let path = quote(&path, 200);
    let sides = match (settled.with.is_empty(), settled.between.is_empty()) {
        (true, true) => return Ok(format!("There is no collision in {path}, so nothing was recorded.")),
        (false, _) => format!("with {}", listed(&settled.with, 8, 80)),
        (true, false) => format!("between {}", listed(&settled.between, 8, 80)),
    };
    let rest = if still_open {
        "Others still collide with each other in it."
    } else {
        "Nobody else collides in it."
    };
    Ok(format!("Marked {path} as settled {sides}, until either side edits it again. {rest}"))
}

#[derive(Deserialize, JsonSchema)]
pub struct Forecast {
    /// Files or folders, relative to the top of the repository.
    #[schemars(length(min = 1, max = MAX_PATHS), inner(length(min = 1, max = MAX_NAME)))]
    paths: Vec<PathBuf>,
}

pub fn forecast_paths(Call { workspace, caller, .. }: &Call<'_>, asked: Forecast) -> Result<String> {
    let mut files =
        crate::services::check::examine_named(workspace, caller, &workspace.checkout().top, &asked.paths)?;
    if files.is_empty() {
        return Ok("Nobody has changed or claimed anything there.".to_owned());
    }
    files.sort_by_key(|file| std::cmp::Reverse(file.holders.iter().map(|holder| holder.verdict).max()));
    let (mut advisories, mut free) = (Vec::new(), Vec::new());
    for file in &files {
        match file.advisory(&workspace.settings) {
            Some(advisory) => advisories.push(advisory.replace("\n\n[AgentMash", "\n  [AgentMash")),
            None => free.push(&file.path),
        }
    }
    let title = format!("Someone else is in {}:", count(advisories.len(), "file"));
    let free = (!free.is_empty()).then(|| format!("Nobody else is in: {}.", listed(&free, 50, 200)));
    let parts: Vec<String> = [section(&title, advisories, MAX_SHOWN), free].into_iter().flatten().collect();
    Ok(parts.join("\n\n"))
}
