//! Every pair of sides in a repository, for `conflicts`, its MCP tool and the view.
//!
//! Only sides that change one file are merged, and only in that file, so the cost follows how much they overlap.

mod asked;
mod duplicates;
mod found;
mod landed;
mod merges;
mod names;
mod paths;
mod received;
pub mod sides;
mod submodules;
pub mod work;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use analysis::collision::Verdict;
use analysis::picture::{Kind, Meeting, Pair, Picture};
use analysis::text::count;
use anyhow::Result;

pub use self::asked::ask_for;
use self::found::Found;
use self::merges::Ancestry;
use self::paths::Paths;
use self::work::Work;
use super::evidence::generated;
use crate::base::faults;
use crate::workspace::Workspace;

/// Merges, names and duplicates each read every changed file, and unpacking it takes longer than most of what they do.
const KEPT_BYTES: usize = 32 << 20;

/// The picture, and the place in it of the side called `name`. A branch that is asked for is a side however old it is.
pub fn around(workspace: &Workspace, name: Option<&str>) -> Result<(Picture, Option<usize>)> {
    let mut works = sides::gather(workspace)?;
    let only = name.map(|name| ask_for(workspace, &mut works, name)).transpose()?;
    Ok((of_works(workspace, &works)?, only))
}

/// The repository's branches must have been surveyed.
pub fn of_works(workspace: &Workspace, works: &[Work]) -> Result<Picture> {
    let (ancestry, mut found) = (Ancestry::new(workspace), Found::among(works.len()));
    workspace.repo.keep_blobs(KEPT_BYTES);
    Paths::of(workspace, works)?.compare(&ancestry, &mut found)?;
    submodules::compare(workspace, works, &ancestry, &mut found).unwrap_or_else(faults::fault);
    names::compare_all(workspace, works, &ancestry, &mut found).unwrap_or_else(faults::fault);

    let mut duplicates = duplicates::among(workspace, works, &ancestry, &found);
    let mut meetings = std::mem::take(&mut found.meetings);
    duplicates.keys().for_each(|sides| _ = meetings.entry(*sides).or_default());

    let mut kinds = HashMap::new();
    for file in meetings.values_mut().flatten().filter(|file| file.kind != Kind::Symbol) {
        if !kinds.contains_key(&file.path) {
            kinds.insert(file.path.clone(), generated(workspace, &file.path)?);
        }
        file.generated = kinds[&file.path];
    }
    let pair = |(sides, mut files): (_, Vec<Meeting>)| {
        files.sort_by_cached_key(|it| {
            (Reverse(it.verdict), it.generated.is_some(), it.path.clone(), it.cause.clone())
        });
        files.dedup_by(|a, b| (a.verdict, &a.path, &a.cause) == (b.verdict, &b.path, &b.cause));
        let common = duplicates.remove(&sides);
        let others = common.iter().flatten().filter(|path| files.iter().all(|file| file.path != **path));
        let alike = others.map(|path| Meeting::new(path, Verdict::Clean, Kind::SameLines)).collect();
        Pair { sides, files, duplicate: common.is_some(), alike, is_cut: found.tally(sides).is_cut }
    };
    Ok(Picture {
        sides: works.iter().map(|work| work.side.clone()).collect(),
        pairs: meetings.into_iter().map(pair).collect(),
    })
}

/// A sentence on the branches that are too old to have been looked at, if there are any.
pub fn left_out(workspace: &Workspace) -> Result<Option<String>> {
    let Workspace { room, lines, settings, .. } = workspace;
    let (recent, old): (Vec<_>, Vec<_>) =
        room.branches(&workspace.repo_id())?.into_iter().partition(|it| it.ts >= settings.horizon());
    let mut names = BTreeSet::from_iter(
        old.iter().filter(|it| !lines.ignores_branch(&it.branch)).map(|it| it.branch.short()),
    );
    let others = recent.iter().map(|it| &it.branch).chain(lines.all()?.iter().map(|line| &line.branch));
    others.for_each(|branch| _ = names.remove(branch.short()));
    let branches = if names.len() == 1 { "1 branch".to_owned() } else { format!("{} branches", names.len()) };
    let days = count(settings.memory_days as usize, "day");
    Ok((!names.is_empty()).then(|| format!("This leaves out {branches} with no commit in {days}. AGENTMASH_MEMORY_DAYS sets how far to look back.")))
}
