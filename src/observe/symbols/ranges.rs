//! The index of names for branches and trunk. It is made from sketches, so a file is parsed only when asked about.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Instant;

use analysis::content::Content;
use analysis::symbols::Language;
use analysis::symbols::migration::Migration;
use analysis::symbols::sketch::{Cues, Sketch};
use analysis::symbols::words::{Cue, migration_cue, name_cue};
use anyhow::{Context, Result};
use githook::{ObjectId, object_id};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::survey::{MAX_FILES, bases, is_followed};
use super::{aliases, reexports, word_of};
use crate::base::faults;
use crate::store::room::{BranchLeads, NameCue, quiet_path};
use crate::workspace::Workspace;
use crate::workspace::history::short;

/// A transaction ends once it has this many rows, so that no hook waits long for it.
const MAX_ROWS: usize = 1000;
/// The most searches that wait for a survey.
const MAX_ASKED: usize = 32;
/// Stands for the files of trunk's range, which are all that differ.
const ALL: &str = "all";

/// What was committed from `base` to `tip`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Range {
    pub base: ObjectId,
    pub tip: ObjectId,
}

impl Range {
    fn name(self, repo_id: &str) -> String {
        format!("{repo_id} {} {}", self.tip, self.base)
    }

    /// `None` for the range of another repository.
    pub fn named(name: &str, repo_id: &str) -> Option<Self> {
        let (tip, base) = name.strip_prefix(repo_id)?.trim_start().split_once(' ')?;
        Some(Self { base: object_id(base)?, tip: object_id(tip)? })
    }

    /// What trunk has that this checkout lacks.
    fn of_trunk(workspace: &Workspace) -> Result<Option<Self>> {
        let ends = workspace.lines.own_fork()?.zip(workspace.lines.trunk_tip()?);
        Ok(ends.map(|(base, tip)| Self { base, tip }).filter(|range| range.base != range.tip))
    }

    fn written_key(self) -> String {
        format!("written {} {}", self.base, self.tip)
    }

    /// The words that each of its files has been given.
    fn written(self, workspace: &Workspace) -> Result<Vec<(String, Cues)>> {
        Ok(workspace.room.recall(&self.written_key())?.unwrap_or_default())
    }
}

/// What a checkout's hooks need to know of the index.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    /// Stands for the branches and the HEAD that it was made for.
    made_for: u64,
    pub has_ranges: bool,
    /// The cue of each other name that a barrel gives to a changed name, and the cue of that name.
    pub aliases: Vec<(Cue, Cue)>,
}

fn summary_key(workspace: &Workspace) -> String {
    format!("branch names {}", workspace.id.as_str())
}

/// Asks for a survey if this checkout has yet to see how it differs from trunk.
pub fn summary(workspace: &Workspace) -> Result<Summary> {
    let is_indexed = |range: Range| workspace.room.is_indexed(&range.name(&workspace.repo_id()), ALL);
    if !Range::of_trunk(workspace)?.map_or(Ok(true), is_indexed)? {
        workspace.outlines.wants_survey.set(true);
    }
    Ok(workspace.room.recall(&summary_key(workspace))?.unwrap_or_default())
}

/// The sketch of a change from one blob to another.
pub fn sketch(workspace: &Workspace, path: &str, [old, new]: [Option<ObjectId>; 2]) -> Result<Sketch> {
    let name = |id: Option<ObjectId>| id.map(short).unwrap_or_default();
    let make = || {
        let after = workspace.repo.blob(new)?;
        Ok(Sketch::of(path, &workspace.repo.blob(old)?, &after).with_dependants(path, &after))
    };
    workspace.room.memo(&format!("sketch {} {} {path}", name(old), name(new)), make)
}

/// The files that have been given any of these words on a branch or on trunk, each with its range. Where there is a
/// `deadline`, those that spell another name for one may be left for a survey to find.
pub fn writing(
    workspace: &Workspace,
    words: &Cues,
    deadline: Option<Instant>,
) -> Result<Vec<(String, Range)>> {
    let (room, repo_id) = (&workspace.room, workspace.repo_id());
    let made_for = room.recall::<Summary>(&summary_key(workspace))?.unwrap_or_default().made_for;
    let key = format!("writing {made_for:x} {:x}", xxh3_64(&serde_json::to_vec(words)?));
    let search = |words: &Cues| {
        let mut found = Vec::new();
        for name in room.indexed_ranges()?.into_keys() {
            let Some(range) = Range::named(&name, &repo_id) else { continue };
            let files = range.written(workspace)?.into_iter();
            found.extend(
                files.filter(|(_, own)| !own.is_disjoint(words)).map(|(path, _)| (path, name.clone())),
            );
        }
        Ok(found)
    };
    let found: Vec<(String, String)> = if let Some(known) = room.memoised(&key)? {
        known
    } else if let Some(all) = aliases::with_others(workspace, words, deadline)? {
        room.memo(&key, || search(&all))?
    } else {
        ask_for(workspace, words)?;
        room.memo(&format!("{key} as spelled"), || search(words))?
    };
    Ok(found.into_iter().filter_map(|(path, name)| Some((path, Range::named(&name, &repo_id)?))).collect())
}

fn asked_key(workspace: &Workspace) -> String {
    format!("names asked for {}", workspace.id.as_str())
}

/// Has the next survey find the files that spell these words by any name.
fn ask_for(workspace: &Workspace, words: &Cues) -> Result<()> {
    let mut asked: Vec<Cues> = workspace.room.recall(&asked_key(workspace))?.unwrap_or_default();
    workspace.outlines.wants_survey.set(true);
    if !asked.contains(words) {
        asked.insert(0, words.clone());
        asked.truncate(MAX_ASKED);
        workspace.room.remember(&asked_key(workspace), &asked)?;
    }
    Ok(())
}

/// Does the searches that hooks had no time for.
pub fn answer_hooks(workspace: &Workspace) -> Result<()> {
    let asked: Vec<Cues> = workspace.room.recall(&asked_key(workspace))?.unwrap_or_default();
    if !asked.is_empty() {
        workspace.room.remember(&asked_key(workspace), &Vec::<Cues>::new())?;
    }
    asked.iter().try_for_each(|words| writing(workspace, words, None).map(drop))
}

/// The files of one range that have been given this word.
pub fn writing_in(workspace: &Workspace, range: Range, word: &str) -> Result<Vec<String>> {
    let files = range.written(workspace)?.into_iter();
    Ok(files.filter(|(_, words)| words.contains(&name_cue(word))).map(|(path, _)| path).collect())
}

/// Brings the index up to date with the survey of branches, and with trunk.
pub fn survey(workspace: &Workspace) -> Result<()> {
    let (room, repo_id) = (&workspace.room, workspace.repo_id());
    let (listed, trunk) = (listed(workspace)?, Range::of_trunk(workspace)?);
    let made_for = xxh3_64(format!("{:?} {trunk:?} {listed:?}", workspace.head.commit).as_bytes());
    let known = room.recall::<Summary>(&summary_key(workspace))?.unwrap_or_default();
    let indexed = room.indexed_ranges()?;
    let has_trunk = trunk.is_none_or(|range| indexed.contains_key(&range.name(&repo_id)));
    if known.made_for == made_for && has_trunk {
        return Ok(());
    }
    let word = |paths: &BTreeSet<String>| format!("{:x}", xxh3_64(format!("{paths:?}").as_bytes()));
    let trunk_tip = workspace.lines.trunk_tip()?;
    let lines: HashSet<ObjectId> =
        workspace.lines.all()?.iter().map(|line| line.branch.tip).chain(trunk_tip).collect();
    let is_outdated = |(name, files): &(&String, &String)| {
        Range::named(name, &repo_id).is_some_and(|range| match files.as_str() {
            ALL => !lines.contains(&range.tip),
            _ => listed.get(&range.tip).is_none_or(|paths| word(paths) != **files),
        })
    };
    let outdated: Vec<&String> = indexed.iter().filter(is_outdated).map(|(name, _)| name).collect();
    if !outdated.is_empty() {
        room.forget_ranges(&outdated)?;
    }
    let outdated: HashSet<&String> = outdated.into_iter().collect();
    let is_due = |range: &Range| {
        let name = range.name(&repo_id);
        range.base != range.tip && (!indexed.contains_key(&name) || outdated.contains(&name))
    };
    let mut batch = Batch { workspace, ranges: Vec::new() };
    if let Some(range) = trunk.filter(is_due) {
        let changes = workspace.repo.changes_between(&[(Some(range.base), range.tip)])?.into_iter().flatten();
        let paths = changes.flat_map(|change| change.from.into_iter().chain([change.path]));
        batch.add(range, ALL.to_owned(), &paths.filter(|path| is_followed(path)).collect())?;
    }
    for (&tip, paths) in &listed {
        let mut add = || {
            let ranges = bases(workspace, &workspace.repo, tip)?.into_iter().map(|base| Range { base, tip });
            ranges.filter(is_due).try_for_each(|range| batch.add(range, word(paths), paths))
        };
        add().with_context(|| format!("passed over the names in {tip}")).unwrap_or_else(faults::fault);
    }
    batch.save()?;
    if trunk.is_some() || !listed.is_empty() {
        aliases::list_barrels(workspace)?;
    }
    let aliases = aliases::of_committed(workspace, &room.all_branch_cues()?)?;
    room.remember(
        &summary_key(workspace),
        &Summary { made_for, has_ranges: trunk.is_some() || !listed.is_empty(), aliases },
    )
}

/// The tip of each recent branch, with its unmerged source files.
fn listed(workspace: &Workspace) -> Result<BTreeMap<ObjectId, BTreeSet<String>>> {
    let horizon = workspace.room.kept_since(&workspace.settings)?;
    let mut listed = BTreeMap::<_, BTreeSet<String>>::new();
    for (tip, path) in workspace.room.tip_files(&workspace.repo_id(), horizon)? {
        if is_followed(&path) && !path.starts_with(&quiet_path("")) {
            listed.entry(tip).or_default().insert(path);
        }
    }
    Ok(listed)
}

/// Ranges that have been read, and not yet saved.
struct Batch<'a> {
    workspace: &'a Workspace,
    ranges: Vec<(Range, String, BranchLeads)>,
}

impl Batch<'_> {
    fn add(&mut self, range: Range, files: String, paths: &BTreeSet<String>) -> Result<()> {
        let (workspace, repo) = (self.workspace, &self.workspace.repo);
        let (mut leads, mut written) = (BranchLeads::new(), Vec::new());
        for path in paths.iter().take(MAX_FILES) {
            let blobs @ [old, new] =
                [repo.blob_id(Some(range.base), path)?, repo.blob_id(Some(range.tip), path)?];
            let mut lead = |cue, is_body| leads.push((NameCue { cue, is_body }, path.clone()));
            if let Some(migration) = Migration::of(path).filter(|_| old.is_none() && new.is_some()) {
                lead(migration_cue(&migration), false);
            }
            if old == new || Language::of(path).is_none() {
                continue;
            }
            let sketch = sketch(workspace, path, blobs)?;
            sketch.altered.iter().for_each(|cue| lead(*cue, false));
            (&sketch.bodies - &sketch.altered).into_iter().for_each(|cue| lead(cue, true));
            if sketch.changes_a_glob && old.is_some() {
                let versions: [Content; 2] = [repo.blob(old)?, repo.blob(new)?];
                let followed = reexports::of_range(workspace, range, path, versions.each_ref(), None)?;
                let changed = followed.changes.iter().map(|change| word_of(path, change));
                changed
                    .chain(followed.followed.iter().map(String::as_str))
                    .for_each(|name| lead(name_cue(name), false));
            }
            written.push((path.clone(), sketch.written));
        }
        workspace.room.remember(&range.written_key(), &written)?;
        self.ranges.push((range, files, leads));
        let rows: usize = self.ranges.iter().map(|(.., leads)| leads.len() + 1).sum();
        if rows >= MAX_ROWS { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        let (room, repo_id) = (&self.workspace.room, self.workspace.repo_id());
        let ranges = std::mem::take(&mut self.ranges);
        let named: Vec<_> =
            ranges.into_iter().map(|(range, files, leads)| (range.name(&repo_id), files, leads)).collect();
        if named.is_empty() { Ok(()) } else { room.index_ranges(&named) }
    }
}
