//! Which other files the indexes of names say are worth a look.

use std::collections::{BTreeMap, BTreeSet};

use analysis::content::Content;
use analysis::symbols::Language;
use analysis::symbols::migration::Migration;
use analysis::symbols::sketch::{Cues, Sketch};
use analysis::symbols::words::{Cue, file_cue, migration_cue, name_cue, spelled, words};
use anyhow::Result;

use crate::collisions::evidence::PathQuery;
use crate::observe::symbols::ranges::{self, Range};
use crate::observe::symbols::reexports;
use crate::store::room::NameCue;

/// Why one other file is worth a look.
#[derive(Debug, Default)]
pub struct Lead {
    /// The names that we spell and that work in a checkout or on another machine changes.
    pub changed: Cues,
    /// Such work has begun to use our file, or has our number.
    pub is_using: bool,
    /// The branches that may change a name that we spell, each with that name's cue.
    pub changing: BTreeSet<(Range, Cue)>,
    /// The branches that may have begun to use what we change, or have our number.
    pub using: BTreeSet<Range>,
}

#[derive(Default)]
pub struct Leads {
    pub by_path: BTreeMap<String, Lead>,
    /// The changed names that the asker's file spells, sorted.
    pub hits: Vec<Cue>,
    /// Those of them that are a barrel's names for something else.
    pub aliases: Vec<Cue>,
    /// Stands for the asker's own changes, as far as they matter to those who use the file.
    pub own_work: u64,
}

impl Leads {
    /// `next` is the asker's file with the pending edit.
    pub fn find(query: &PathQuery<'_>, next: &Content) -> Result<Self> {
        let PathQuery { workspace, file, .. } = query;
        let (room, repo_id, is_asked) = (&workspace.room, workspace.repo_id(), query.deadline.is_none());
        let (live, resting, summary) = (room.cues()?, room.branch_cues()?, ranges::summary(workspace)?);
        let text = next.bytes().filter(|_| Language::of(&file.path).is_some()).unwrap_or_default();
        // Only those who ask hear of a changed body on a branch, and no digest has those names.
        let mut hits: Vec<Cue> = match is_asked {
            true => words(text).map(name_cue).collect::<Cues>().into_iter().collect(),
            false => {
                let mut all =
                    [&live[..], &resting, &Vec::from_iter(summary.aliases.iter().map(|it| it.0))].concat();
                all.sort();
                all.dedup();
                spelled(text, &all)
            }
        };
        let (aliases, originals): (Vec<Cue>, Vec<Cue>) =
            summary.aliases.iter().copied().filter(|(alias, _)| hits.binary_search(alias).is_ok()).unzip();
        let migration = Migration::of(&file.path).as_ref().map(migration_cue);
        let among = |digest: &[Cue], cues: &mut dyn Iterator<Item = Cue>| -> Vec<Cue> {
            cues.filter(|cue| digest.binary_search(cue).is_ok()).collect()
        };

        let mut leads = Self { aliases, ..Self::default() };
        let mut found = among(&live, &mut hits.iter().copied());
        for (path, cue) in room.paths_cued(&found)? {
            leads.by_path.entry(path).or_default().changed.insert(cue);
        }
        for (path, _) in
            room.paths_cued(&among(&live, &mut migration.into_iter().chain([file_cue(&file.path)])))?
        {
            leads.by_path.entry(path).or_default().is_using = true;
        }

        hits.extend(originals);
        let altered = among(&resting, &mut hits.iter().copied().chain(migration));
        let altered = altered.into_iter().map(|cue| NameCue { cue, is_body: false });
        let bodies = hits.iter().filter(|_| is_asked).map(|&cue| NameCue { cue, is_body: true });
        for (cue, path, name) in room.ranges_cued(altered.chain(bodies))? {
            let Some(range) = Range::named(&name, &repo_id) else { continue };
            let lead = leads.by_path.entry(path).or_default();
            _ = if Some(cue) == migration {
                lead.using.insert(range)
            } else {
                lead.changing.insert((range, cue))
            };
            found.push(cue);
        }
        if summary.has_ranges {
            leads.add_users(query, next)?;
        }
        leads.hits =
            found.into_iter().chain(leads.aliases.iter().copied()).collect::<Cues>().into_iter().collect();
        leads.by_path.retain(|path, _| *path != file.path && super::is_inside(path));
        Ok(leads)
    }

    /// Adds the files on branches that have been given a name that the asker's work changes.
    fn add_users(&mut self, query: &PathQuery<'_>, next: &Content) -> Result<()> {
        let PathQuery { workspace, file, .. } = query;
        let fork = workspace.lines.own_fork()?.or(workspace.head.commit);
        let start = workspace.repo.content(fork, &file.path)?;
        let mut names = Cues::new();
        // A branch that is built on ours has what we committed, so undoing that is a change too.
        for start in [&start]
            .into_iter()
            .chain(Some(&file.committed).filter(|it| **it != start))
            .filter(|it| *it != next)
        {
            let sketch = Sketch::of(&file.path, start, next);
            if sketch.changes_a_glob {
                names.extend(reexports::passed_on(
                    workspace,
                    &file.path,
                    [start, next],
                    fork,
                    query.deadline,
                ));
            }
            names.extend(
                sketch
                    .altered
                    .into_iter()
                    .chain(sketch.bodies.into_iter().filter(|_| query.deadline.is_none())),
            );
            self.own_work = self.own_work.rotate_left(1) ^ sketch.outer_hash;
        }
        if !names.is_empty() {
            for (path, range) in ranges::writing(workspace, &names)? {
                self.by_path.entry(path).or_default().using.insert(range);
            }
        }
        Ok(())
    }
}
