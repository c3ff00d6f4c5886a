//! Which other files the indexes of names say are worth a look.

use std::collections::{BTreeMap, BTreeSet};

use analysis::content::Content;
use analysis::symbols::migration::Migration;
use analysis::symbols::reexports::Versions;
use analysis::symbols::sketch::{Cues, Sketch};
use analysis::symbols::words::{Cue, file_cue, migration_cue, name_cue, spelled, words};
use analysis::symbols::{Change, Language, compare};
use anyhow::Result;

use crate::collisions::evidence::PathQuery;
use crate::observe::symbols::ranges::{self, Range};
use crate::observe::symbols::{reexports, word_of};
use crate::store::room::NameCue;

/// Why one other file is worth a look.
#[derive(Debug, Clone, Default)]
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
        // A branch that is built on ours has what we committed, so undoing that is a change too.
        let starts = [Some(&start), Some(&file.committed).filter(|committed| **committed != start)];
        for start in starts.into_iter().flatten().filter(|start| *start != next) {
            let Sketch { altered: mut names, bodies, changes_a_glob, outer_hash, .. } =
                Sketch::of(&file.path, start, next).with_dependants(&file.path, next);
            self.own_work = self.own_work.rotate_left(1) ^ outer_hash;
            if changes_a_glob {
                names.extend(reexports::passed_on(
                    workspace,
                    &file.path,
                    [start, next],
                    fork,
                    query.deadline,
                ));
            } else if query.deadline.is_none() {
                names.extend(bodies);
            } else if !names.is_empty() && !ranges::writing(workspace, &names, query.deadline)?.is_empty() {
                // One parse of our file may save that of many of theirs.
                let key = format!("breaks {:x} {outer_hash:x} {names:?} {}", start.state(), file.path);
                if let Some(changes) = changes(query, &key, || Ok([start.clone(), next.clone()]))? {
                    let breaks = changes.iter().filter(|change| change.may_break());
                    names = breaks.map(|change| name_cue(word_of(&file.path, change))).collect();
                }
            }
            if !names.is_empty() {
                for (path, range) in ranges::writing(workspace, &names, query.deadline)? {
                    self.by_path.entry(path).or_default().using.insert(range);
                }
            }
        }
        Ok(())
    }
}

/// What a parse finds between two versions of the asker's file, kept under `key`. `None` if there is no parse, or if
/// the names that the file passes on may differ too. Shapes are left empty, since they are slow to read back.
pub fn changes(
    PathQuery { workspace, file, deadline, .. }: &PathQuery<'_>,
    key: &str,
    versions: impl FnOnce() -> Result<[Content; 2]>,
) -> Result<Option<Vec<Change>>> {
    let key = &format!("{} {key}", env!("CARGO_PKG_VERSION"));
    if let Some(known) = workspace.room.recall(key)? {
        return Ok(known);
    }
    let [Some(before), Some(after)] =
        versions()?.map(|content| workspace.outlines.of(&file.path, &content, *deadline))
    else {
        return Ok(None);
    };
    let is_plain = !Versions { path: &file.path, before: &before, after: &after }.may_differ();
    let mut changes = is_plain.then(|| compare(&before, &after));
    for shape in changes.iter_mut().flatten().filter_map(|change| change.shape.as_deref_mut()) {
        (shape.before, shape.after) = Default::default();
    }
    workspace.room.remember(key, &changes).map(|()| changes)
}
