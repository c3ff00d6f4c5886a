//! What branches' changes to other files mean for ours, kept until the lines that spell those names change.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use analysis::collision::{Holder, Place, Source};
use analysis::content::Content;
use analysis::symbols::overlap::Overlap;
use analysis::symbols::sketch::Cues;
use analysis::symbols::spelling::Spellings;
use anyhow::Result;
use githook::{Branch, ObjectId, object_id};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::leads::{Lead, Leads};
use crate::collisions::evidence::{PathQuery, authors};
use crate::store::room::Hex;

/// What a finding depends on, beside the commits that it is about.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Grounds {
    /// The members that they changed, and the words by which we may touch a changed shape. These count only where
    /// our file spells them.
    pub members: Cues,
    /// The files that our uses led through.
    pub files: BTreeSet<String>,
    /// It matters on which lines we use a name, and not only whether we do.
    pub has_fine_points: bool,
    /// A shape has changed, so it matters what we do with a name and with its members.
    pub has_shapes: bool,
    /// An overlap names a line of ours.
    pub has_lines: bool,
}

/// The holders of one other file, each with the names in which it meets the asker.
pub type Met = Vec<(Holder, Vec<Overlap>)>;

/// What was found in one other file.
#[derive(Default)]
pub struct Finding {
    /// Each holder that meets the asker, with the commit that it was found in.
    pub holders: Vec<(Holder, Option<ObjectId>, Vec<Overlap>)>,
    pub grounds: Grounds,
    /// An agent reported some of the work, so another asker may get another answer.
    pub is_personal: bool,
    /// Our file has to do with that one, so its holders were looked for.
    pub is_looked_at: bool,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Stands for all that it depends on.
    against: u64,
    grounds: Grounds,
    holders: Vec<KeptHolder>,
}

#[derive(Serialize, Deserialize)]
struct KeptHolder {
    key: String,
    branch: Option<String>,
    is_trunk: bool,
    tip: Hex,
    commit: Hex,
    overlaps: Vec<Overlap>,
}

pub struct Remembered<'a> {
    query: &'a PathQuery<'a>,
    next: &'a Content,
    leads: &'a Leads,
    key: String,
    entries: BTreeMap<String, Entry>,
    /// Where this checkout left trunk. Its own commits since then change no file, and so no finding.
    fork: Option<ObjectId>,
    is_changed: bool,
    spellings: Spellings<'a>,
    /// When each file last changed.
    stamps: RefCell<HashMap<String, [i64; 2]>>,
}

impl<'a> Remembered<'a> {
    /// `None` while branches have moved that no survey has seen.
    pub fn open(query: &'a PathQuery<'a>, next: &'a Content, leads: &'a Leads) -> Result<Option<Self>> {
        let PathQuery { workspace, file, .. } = query;
        if leads.by_path.is_empty() || !workspace.lines.is_surveyed()? {
            return Ok(None);
        }
        let asker = if query.deadline.is_some() { "hook" } else { "command" };
        let key = format!(
            "neighbours {} {asker} {} {}",
            env!("CARGO_PKG_VERSION"),
            workspace.id.as_str(),
            file.path
        );
        let entries = workspace.room.recall(&key)?.unwrap_or_default();
        let mut remembered = Self {
            query,
            next,
            leads,
            key,
            entries,
            fork: workspace.lines.own_fork()?,
            is_changed: false,
            spellings: Spellings::default(),
            stamps: RefCell::default(),
        };
        remembered.sum(&Cues::new());
        Ok(Some(remembered))
    }

    fn sum(&mut self, more: &Cues) {
        let members = self.entries.values().flat_map(|entry| &entry.grounds.members).chain(more);
        let cues = Cues::from_iter(self.leads.hits.iter().chain(members).copied());
        self.spellings = Spellings::of(&self.query.file.path, self.next, cues.into_iter().collect());
    }

    fn against(&self, lead: &Lead, grounds: &Grounds) -> Result<u64> {
        let Grounds { members, files, has_fine_points, has_shapes, has_lines } = grounds;
        let PathQuery { workspace, asker, deadline, .. } = self.query;
        let mut all = Vec::from(self.spellings.imports.to_le_bytes());
        let names = lead
            .changing
            .iter()
            .map(|(_, cue)| cue)
            .chain(&lead.changed)
            .chain(members)
            .chain(&self.leads.aliases);
        if *has_shapes {
            let cues = members.iter().copied();
            // In a long file nearly every edit is in some passage, and a hook cannot afford a parse for each.
            let sum = match deadline.is_some() && !has_lines {
                true => self.spellings.expressions(cues),
                false => self.spellings.passages(cues, *has_lines),
            };
            all.extend(sum.to_le_bytes());
        }
        for spelling in names.filter_map(|cue| self.spellings.get(*cue)) {
            all.extend(if *has_fine_points { spelling.lines } else { spelling.ways }.to_le_bytes());
        }
        let ranges = lead.changing.iter().map(|(range, _)| range).chain(&lead.using);
        let commits = ranges.flat_map(|range| [range.base, range.tip]).chain(self.fork);
        commits.for_each(|id| all.extend(id.as_bytes()));
        let own_work =
            if deadline.is_some() || lead.using.is_empty() { self.leads.own_work } else { self.next.state() };
        let stamp = |path: &String| {
            let find = || {
                githook::changed_at(&workspace.checkout().top.join(path)).map(|(at, when)| [at, *when.end()])
            };
            *self.stamps.borrow_mut().entry(path.clone()).or_insert_with(|| find().unwrap_or_default())
        };
        all.extend(files.iter().flat_map(stamp).flat_map(i64::to_le_bytes));
        all.extend(if lead.using.is_empty() { 0 } else { own_work }.to_le_bytes());
        all.extend(lead.changed.iter().flat_map(|cue| cue.to_le_bytes()));
        all.extend([lead.is_using, asker.warn_self].map(u8::from).into_iter().chain(asker.developer.bytes()));
        Ok(xxh3_64(&all))
    }

    /// The holders of `path` that meet the asker, unless anything has changed since they were found.
    pub fn recall(&self, path: &str, lead: &Lead) -> Result<Option<Met>> {
        let Some(entry) = self.entries.get(path) else { return Ok(None) };
        if entry.against != self.against(lead, &entry.grounds)? {
            return Ok(None);
        }
        let (workspace, mut holders) = (self.query.workspace, Vec::new());
        let horizon = workspace.settings.horizon();
        let listed = match entry.holders.is_empty() {
            true => Vec::new(),
            false => workspace.room.branches_in(&workspace.repo_id(), path, horizon)?,
        };
        for KeptHolder { key, branch, is_trunk, tip: Hex(tip), commit, overlaps } in &entry.holders {
            let is_it = |other: &Branch| other.tip == *tip && Some(other.label()) == branch.as_deref();
            let stands = match listed.iter().map(|it| &it.branch).find(|it| is_it(it)) {
                _ if *is_trunk => workspace.lines.trunk()?.is_some_and(is_it),
                // A local branch of the same name may have gone further.
                Some(it) => {
                    workspace.repo.tip(&Branch::local_ref(it.short()))?.is_none_or(|local| local == *tip)
                }
                None => false,
            };
            let author = authors::of_commit(&workspace.recorder, workspace.repo.commit(commit.0)?)?;
            if !stands || author.ts < horizon {
                return Ok(None);
            }
            let place = if *is_trunk { Place::Trunk } else { Place::Branch };
            let holder = Holder::new(key.clone(), author, Source::Branch, place, path);
            holders.push((Holder { branch: branch.clone(), ..holder }, overlaps.clone()));
        }
        Ok(Some(holders))
    }

    pub fn keep(&mut self, path: &str, lead: &Lead, finding: &Finding) -> Result<()> {
        let kept = |(holder, tip, overlaps): &(Holder, Option<ObjectId>, Vec<Overlap>)| {
            let commit = holder.author.commit.as_deref().filter(|_| holder.source == Source::Branch)?;
            let (key, branch, is_trunk) =
                (holder.key.clone(), holder.branch.clone(), holder.place == Place::Trunk);
            let (tip, commit) = (Hex((*tip)?), Hex(object_id(commit)?));
            Some(KeptHolder { key, branch, is_trunk, tip, commit, overlaps: overlaps.clone() })
        };
        let Finding { grounds, is_personal, .. } = finding;
        let holders: Option<Vec<KeptHolder>> = finding.holders.iter().map(kept).collect();
        // Past the deadline, a parse may have been given up.
        let Some(holders) = holders.filter(|_| !is_personal && !self.query.workspace.outlines.gave_up())
        else {
            return Ok(());
        };
        if grounds.members.iter().any(|cue| self.spellings.get(*cue).is_none()) {
            self.sum(&grounds.members);
        }
        let against = self.against(lead, grounds)?;
        self.entries.insert(path.to_owned(), Entry { against, grounds: grounds.clone(), holders });
        self.is_changed = true;
        Ok(())
    }

    pub fn save(mut self) -> Result<()> {
        self.entries.retain(|path, _| self.leads.by_path.contains_key(path));
        if self.is_changed { self.query.workspace.room.remember(&self.key, &self.entries) } else { Ok(()) }
    }
}
