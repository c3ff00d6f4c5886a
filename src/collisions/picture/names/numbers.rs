//! Sides that take one number for different migrations or documents.

use std::collections::HashMap;

use analysis::collision::Verdict;
use analysis::picture::{Kind, Meeting};
use analysis::symbols::migration::Migration;
use anyhow::Result;

use super::super::found::Found;
use super::super::work::{File, Work};

pub fn compare(works: &[Work], found: &mut Found) -> Result<()> {
    let trunk = works.iter().enumerate().find(|(_, work)| work.side.is_trunk());
    let mut taken = HashMap::<String, Vec<(usize, &File, Migration<'_>)>>::new();
    for (at, work) in works.iter().enumerate() {
        for file in work.files.iter().filter(|file| file.was.is_none() || file.is_moved()) {
            let Some(migration) = Migration::of(&file.path) else { continue };
            let had = file.was.as_deref().and_then(Migration::of);
            if had.is_some_and(|had| had.slot() == migration.slot()) || work.is_deleted(file)? {
                continue;
            }
            let has = |work: &Work, path: &str| work.files.iter().any(|own| own.path == path);
            let earlier = taken.entry(migration.slot()).or_default();
            // A side that has both files has the clash by itself.
            let is_rival = |(other, theirs, number): &&(usize, &File, Migration<'_>)| {
                number.clashes_with(&migration)
                    && !has(work, &theirs.path)
                    && !has(&works[*other], &file.path)
            };
            let mut rivals =
                Vec::from_iter(earlier.iter().filter(is_rival).map(|(at, it, _)| (*at, it.path.clone())));
            if let Some((trunk_at, trunk)) = trunk {
                rivals
                    .extend(gained(trunk, work, file, &migration)?.into_iter().map(|path| (trunk_at, path)));
            }
            for (other, path) in rivals {
                let what = if migration.is_document { "document" } else { "migration" };
                let meeting = Meeting {
                    cause: Some(format!("both add a {what} numbered {}", migration.number)),
                    other_path: Some(path),
                    ..Meeting::new(&file.path, Verdict::Clean, Kind::Symbol)
                };
                found.add([at.min(other), at.max(other)], meeting);
            }
            earlier.push((at, file, migration));
        }
    }
    Ok(())
}

/// The paths with this number that trunk has got since the side left it.
fn gained(trunk: &Work, work: &Work, file: &File, migration: &Migration<'_>) -> Result<Vec<String>> {
    let (repo, home, Some(fork)) = (&trunk.repo, migration.folder, work.fork_of(file)) else {
        return Ok(Vec::new());
    };
    let entries = |commit, folder: &str| repo.entries(commit, folder.trim_end_matches('/'));
    let (had, mut paths) = (entries(Some(fork), home)?, Vec::new());
    for entry @ (name, is_folder) in &entries(trunk.tip, home)? {
        if had.contains(entry) {
            continue;
        }
        // A migration may be a folder, with its text inside.
        let path = format!("{home}{name}");
        let inside = if *is_folder { entries(trunk.tip, &path)? } else { Vec::new() };
        let inside = inside.into_iter().map(|(name, _)| format!("{path}/{name}"));
        let clashes = |path: &String| Migration::of(path).is_some_and(|other| other.clashes_with(migration));
        paths.extend(inside.chain([path.clone()]).find(clashes));
    }
    paths.retain(|path| work.files.iter().all(|own| own.path != *path));
    Ok(paths)
}
