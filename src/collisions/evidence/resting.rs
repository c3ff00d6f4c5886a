//! Each branch's merge with our committed file, kept so that an edit far from its lines needs no merge.

use std::collections::{HashMap, HashSet};

use analysis::collision::{Holder, Place, Source, Verdict, margin};
use analysis::content::{Content, Version};
use analysis::diff::{self, Hunk, Lines};
use analysis::merge::Driver;
use anyhow::Result;
use githook::{Branch, ObjectId};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::ours::OurSide;
use super::theirs::{Found, TheirFile, TheirSide, TheirTree};
use super::{PathQuery, Pending, authors};
use crate::store::room::Hex;
use crate::workspace::history::short;
use crate::workspace::working_file::WorkingFile;

/// Stands for all that the merges depend on but the branches, and then each by its tip.
#[derive(Default, Serialize, Deserialize)]
struct Kept {
    against: u64,
    merges: HashMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Where the branch left trunk, and the tip of trunk for which that is known to hold.
    fork: Option<Hex>,
    trunk: u64,
    is_listed: bool,
    /// `None` for anything but a clean merge of text under one name.
    merge: Option<CleanMerge>,
}

#[derive(Serialize, Deserialize)]
struct CleanMerge {
    margins: Vec<Lines>,
    /// `None` if this checkout or trunk has their work.
    news: Option<News>,
}

#[derive(Serialize, Deserialize)]
struct News {
    lines: Vec<Lines>,
    spots: Vec<Vec<u32>>,
    /// Their newest commit that changed the file.
    commit: Hex,
    base: Hex,
    their_start: Hex,
    our_start: Hex,
    /// Their file at their start and at their tip.
    blobs: [Hex; 2],
    state: u64,
}

pub struct RestingMerges<'a> {
    ours: &'a OurSide<'a>,
    key: String,
    kept: Kept,
    is_changed: bool,
    trunk: u64,
    /// From the committed file to the present one.
    uncommitted: Vec<Hunk>,
    /// The lines of the committed file that the present one and the pending edit disturb.
    disturbed: Vec<Lines>,
}

impl<'a> RestingMerges<'a> {
    /// `None` unless our file is text that has the name and the mode that it had where we left trunk.
    pub fn open(ours: &'a OurSide<'a>) -> Result<Option<Self>> {
        let OurSide { workspace, repo, file, path, .. } = *ours;
        let (head, rules) = (workspace.head.commit, ours.rules()?);
        let is_text = [ours.now(), ours.next()].iter().all(|version| matches!(version, Version::Lines(_)));
        let is_plain = is_text
            && file.committed.bytes().is_some()
            && rules.driver == Driver::Text
            && ours.seeks.get().is_none()
            && ours.former_name()?.is_none()
            && ours.names_on_trunk()?.is_empty()
            && repo.mode(head, path)? == Some(ours.mode()?)
            && repo.blob_id(head, path)? == file.head;
        if !is_plain {
            return Ok(None);
        }
        let trunk = workspace.lines.trunk_tip()?;
        let on_trunk = (ours.on_trunk(path)?, repo.mode(trunk, path)?);
        let version = env!("CARGO_PKG_VERSION");
        let against =
            xxh3_64(format!("{version} {head:?} {:?} {on_trunk:?} {rules:?}", ours.fork()?).as_bytes());
        let key = format!("resting {} {path}", workspace.id.as_str());
        let kept = workspace.room.recall::<Kept>(&key)?.filter(|kept| kept.against == against);

        let committed = file.is_dirty().then(|| file.committed.version());
        let committed = committed.as_ref().unwrap_or(ours.now()).lines();
        let (now, next) = (ours.now().lines(), ours.next().lines());
        let uncommitted = rules.diff(committed, now);
        let mut disturbed = margin::disturbed(&uncommitted, committed, now);
        if next != now {
            disturbed.extend(margin::disturbed(&rules.diff(committed, next), committed, next));
        }
        Ok(Some(Self {
            ours,
            key,
            kept: kept.unwrap_or(Kept { against, ..Kept::default() }),
            is_changed: false,
            trunk: trunk.map_or(0, |tip| xxh3_64(tip.as_bytes())),
            uncommitted,
            disturbed,
        }))
    }

    /// The branch's holder, if it has one. The outer `None` means that only a merge can tell.
    pub fn holder(
        &mut self,
        branch: &Branch,
        is_listed: bool,
        found: &mut Found,
    ) -> Result<Option<Option<Holder>>> {
        let (ours, tip) = (self.ours, branch.tip);
        if !ours.room.marked_on(branch.short(), ours.path)?.is_empty() {
            return Ok(None);
        }
        let name = short(tip);
        let known = self.kept.merges.get(&name).filter(|entry| entry.is_listed == is_listed);
        if known.is_none_or(|entry| entry.trunk != self.trunk) {
            let fork = ours.workspace.lines.fork(ours.repo, tip)?.map(Hex);
            let is_valid = known.is_some_and(|entry| entry.fork == fork);
            let merge = match self.kept.merges.remove(&name) {
                Some(entry) if is_valid => entry.merge,
                _ => merge_at_rest(ours, tip, is_listed)?,
            };
            self.kept.merges.insert(name.clone(), Entry { fork, trunk: self.trunk, is_listed, merge });
            self.is_changed = true;
        }
        let merge = self.kept.merges.get(&name).and_then(|entry| entry.merge.as_ref());
        let Some(merge) = merge.filter(|merge| !margin::touch(&merge.margins, &self.disturbed)) else {
            return Ok(None);
        };
        let key = ours.key(Some(branch.short()), &branch.name);
        let is_new = |news: &&News| !found.takes_in(&(news.state, None), &key, Some(branch.label()));
        let Some(news) = merge.news.as_ref().filter(is_new) else { return Ok(Some(None)) };
        found.states.push(((news.state, None), Some(key.clone())));
        let author = authors::of_commit(&ours.workspace.recorder, ours.repo.commit(news.commit.0)?)?;
        ours.met.borrow_mut().push(TheirTree {
            key: key.clone(),
            base: Some(news.base.0),
            their_start: Some(news.their_start.0),
            our_start: Some(news.our_start.0),
            file: TheirFile::Stored(news.blobs.map(|blob| blob.0)),
            top: None,
            tip: Some(tip),
        });
        let is_certain = !matches!(ours.query.pending, Pending::Unknown);
        Ok(Some(Some(Holder {
            branch: Some(branch.label().to_owned()),
            verdict: if is_certain { Verdict::Clean } else { Verdict::Unknown },
            lines: news.lines.iter().map(|lines| diff::forward(&self.uncommitted, lines)).collect(),
            spots: news.spots.clone(),
            ..Holder::new(key, author, Source::Branch, Place::Branch, ours.path)
        })))
    }

    /// Keeps what has been found for these branches, and forgets the rest.
    pub fn save(mut self, branches: &[Branch]) -> Result<()> {
        if !self.is_changed {
            return Ok(());
        }
        let tips: HashSet<String> = branches.iter().map(|it| short(it.tip)).collect();
        self.kept.merges.retain(|tip, _| tips.contains(tip));
        self.ours.room.remember(&self.key, &self.kept)
    }
}

/// Merges the file at `tip` with our committed one.
fn merge_at_rest(ours: &OurSide<'_>, tip: ObjectId, is_listed: bool) -> Result<Option<CleanMerge>> {
    let file = WorkingFile { content: ours.file.committed.clone(), ..ours.file.clone() };
    let query = PathQuery { file: &file, pending: &Pending::Nothing, ..*ours.query };
    let (at_rest, repo, path) = (OurSide::new(&query), ours.repo, ours.path);
    let mut bases = at_rest.meet(repo, Some(tip), false)?;
    bases.is_unmerged = is_listed;
    let (content, mode) = super::bases::stored(repo, Some(tip), path)?;
    let blobs = repo.blob_id(bases.start_commit, path)?.zip(repo.blob_id(Some(tip), path)?);
    let our_start = query.later(bases.base_commit, ours.fork()?)?;
    let modes = [bases.base_mode, bases.start_mode, mode, repo.mode(our_start, path)?];
    let (&[base_commit], Some(base @ Content::Text(_)), Some(their_start), Some(our_start), Some((old, new))) =
        (&bases.all[..], &bases.base, bases.start_commit, our_start, blobs)
    else {
        return Ok(None);
    };
    let is_text = bases.start.bytes().is_some() && content.bytes().is_some();
    if !is_text || bases.path != path || bases.rename_case.is_some() || modes != [Some(ours.mode()?); 4] {
        return Ok(None);
    }
    let version = content.version();
    let forecast = at_rest.forecast(&bases, &version, mode, false)?;
    if forecast.verdict != Verdict::Clean {
        return Ok(None);
    }
    let margins =
        margin::around_theirs(ours.rules()?, base.version().lines(), at_rest.now().lines(), version.lines());
    let state = content.state();
    let theirs = TheirSide {
        key: String::new(),
        place: Place::Branch,
        branch: None,
        repo,
        tip: Some(tip),
        top: None,
        content,
        moved_to: None,
    };
    let news = || -> Result<News> {
        Ok(News {
            lines: forecast.lines,
            spots: forecast.spots,
            commit: Hex(at_rest.newest_commit(&bases, repo, tip, path)?),
            base: Hex(base_commit),
            their_start: Hex(their_start),
            our_start: Hex(our_start),
            blobs: [Hex(old), Hex(new)],
            state,
        })
    };
    Ok(Some(CleanMerge { margins, news: theirs.has_news(&at_rest, &bases)?.then(news).transpose()? }))
}
