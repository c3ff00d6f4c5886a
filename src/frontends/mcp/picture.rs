//! The tools that look at whole sides: which of them conflict, and what one has changed.

use std::path::PathBuf;

use analysis::advisory::QUOTED_IS_DATA;
use analysis::claims::MAX_PATHS;
use analysis::patch::{Body, WHY_NO_TEXT};
use analysis::picture::{Options, text};
use analysis::text::{fenced_whole, paths, printable, quote};
use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Call;
use super::arguments::MAX_NAME;
use crate::base::clock;
use crate::collisions::picture;
use crate::collisions::show::show;
use crate::services::trouble;
use crate::workspace::inside;

/// An answer is at most about this long, which agents' programs pass on uncut.
const MAX_CHARS: usize = 24_000;

#[derive(Deserialize, JsonSchema)]
pub struct Conflicts {
    /// Only the conflicts of this side, such as a branch. Leave it out for those of all sides.
    #[schemars(length(min = 1, max = MAX_NAME))]
    side: Option<String>,
}

pub fn list_conflicts(Call { workspace, .. }: &Call<'_>, asked: Conflicts) -> Result<String> {
    let (picture, only) = picture::around(workspace, asked.side.as_deref())?;
    let options = Options { only, now: clock::now(), show_hints: workspace.settings.share_hints };
    let shallow =
        trouble::of_depth(workspace)?.map(|it| format!("{}\n\n", it.sentence())).unwrap_or_default();
    Ok(format!("{shallow}{}\n\n{QUOTED_IS_DATA}", text(&picture, options, &|_, text| text)))
}

#[derive(Deserialize, JsonSchema)]
pub struct Show {
    /// A branch, or any other name that list_conflicts or an advisory gives.
    #[schemars(length(min = 1, max = MAX_NAME))]
    side: String,
    /// Only these files or folders, relative to the top of the repository.
    #[serde(default)]
    #[schemars(length(max = MAX_PATHS), inner(length(min = 1, max = MAX_NAME)))]
    paths: Vec<PathBuf>,
}

pub fn show_side(Call { workspace, .. }: &Call<'_>, asked: Show) -> Result<String> {
    let checkout = workspace.checkout();
    let wanted: Vec<String> =
        asked.paths.iter().map(|path| inside(checkout, &checkout.top, path)).collect::<Result<_>>()?;
    let shown = show(workspace, &asked.side, &wanted)?;
    if shown.files.is_empty() {
        return Ok(format!("{} has no change there.", quote(&shown.side.name, 200)));
    }
    let (mut parts, mut left_out, mut room) = (Vec::new(), Vec::new(), MAX_CHARS);
    for file in &shown.files {
        let part = match &file.body {
            Body::Diff(diff) => {
                // The first file is cut if need be. Any other is given whole or named, so that it can be asked for.
                let fits = parts.is_empty() || diff.len() <= room;
                fits.then(|| fenced_whole(&printable(&file.path), &String::from_utf8_lossy(diff), room))
            }
            Body::Ranges(lines) => Some(lines.join("\n")).filter(|part| part.len() <= room),
        };
        room = room.saturating_sub(part.as_ref().map_or(0, String::len));
        match part {
            Some(part) => parts.push(part),
            None => left_out.push(&file.path),
        }
    }
    parts.extend(
        shown.files.iter().any(|file| matches!(file.body, Body::Ranges(_))).then(|| WHY_NO_TEXT.to_owned()),
    );
    parts.extend(
        (!left_out.is_empty())
            .then(|| format!("There is no room for {}. Ask for them by path.", paths(&left_out, 50))),
    );
    Ok(format!("{}\n\n{QUOTED_IS_DATA}", parts.join("\n\n")))
}
