//! Pairs of sides whose text merges and whose names do not: one changes an export that the other has begun to use, or
//! both add one name, or both take one number for a migration.
//!
//! A file is parsed only where a word that one side writes may name something that another alters or adds.

mod breaks;
mod numbers;
mod source;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use analysis::collision::Verdict;
use analysis::content::Content;
use analysis::picture::{Kind, Meeting};
use analysis::symbols::overlap::{Meets, Overlap, is_added_apart, is_had};
use analysis::symbols::words::{Cue, name_cue};
use analysis::symbols::{Change, DEFAULT, Declaration, Family, How, Language, abridge, compare, wording};
use anyhow::{Context, Result};
use githook::ObjectId;

use self::breaks::Reading;
use self::source::Source;
use super::found::Found;
use super::merges::Ancestry;
use super::work::Work;
use crate::base::faults;
use crate::workspace::Workspace;

/// The most source files of one side that are read for names.
const MAX_FILES: usize = 300;

pub fn compare_all(
    workspace: &Workspace,
    works: &[Work],
    ancestry: &Ancestry<'_>,
    found: &mut Found,
) -> Result<()> {
    let whole = |path: &str, content: &Content| workspace.outlines.of(path, content, None);
    let abridged = |abridge: fn(&str, &Content) -> Content| {
        let known = RefCell::new(HashMap::new());
        move |path: &str, content: &Content| {
            let outline = || {
                let sound = whole(path, &abridge(path, content)).filter(|outline| outline.flaws.is_none());
                sound.or_else(|| whole(path, content))
            };
            known.borrow_mut().entry((path.to_owned(), content.state())).or_insert_with(outline).clone()
        }
    };
    let (bare, headings) = (abridged(abridge::bare), abridged(abridge::headings));
    let (skimming, reading) =
        (Reading::skimming(workspace, &bare, &headings), Reading::whole(workspace, &whole));
    let names = Names { workspace, works, ancestry, skimming, reading };
    numbers::compare(works, found)?;

    let mut sources = Vec::new();
    for (at, work) in works.iter().enumerate() {
        for file in work.files.iter().filter(|file| Language::of(&file.path).is_some()).take(MAX_FILES) {
            sources.extend(Source::of(at, work, file)?);
        }
    }
    names.between_sides(&sources, found);
    names.with_trunk(&sources, found)
}

struct Names<'a, 'b> {
    workspace: &'a Workspace,
    works: &'a [Work],
    ancestry: &'a Ancestry<'b>,
    skimming: Reading<'a>,
    reading: Reading<'a>,
}

impl<'a> Names<'a, '_> {
    fn between_sides(&self, sources: &[Source<'a>], found: &mut Found) {
        let (mut writers, mut adders) = (HashMap::<Cue, Vec<usize>>::new(), HashMap::<_, Vec<usize>>::new());
        for (nth, Source { sketch, path, .. }) in sources.iter().enumerate() {
            sketch.written.iter().for_each(|cue| writers.entry(*cue).or_default().push(nth));
            sketch.added.iter().for_each(|cue| adders.entry((*cue, path)).or_default().push(nth));
        }
        for (nth, source @ Source { sketch, path, .. }) in sources.iter().enumerate() {
            let users =
                BTreeSet::from_iter(sketch.altered.iter().filter_map(|cue| writers.get(cue)).flatten());
            let rivals = BTreeSet::from_iter(sketch.added.iter().flat_map(|cue| &adders[&(*cue, path)]));
            let others = |all: BTreeSet<&usize>| {
                let all = all.into_iter().map(|nth| &sources[*nth]);
                Vec::from_iter(
                    all.filter(|it| it.at != source.at && Family::of(&it.path) == Family::of(path)),
                )
            };
            let rivals = others(rivals.into_iter().filter(|rival| **rival > nth).collect());
            let mut compare = || {
                others(users.clone())
                    .into_iter()
                    .try_for_each(|user| self.add_breaks(source, user, found))?;
                rivals.iter().try_for_each(|rival| self.add_same_names([source, rival], found))
            };
            compare()
                .with_context(|| format!("could not compare the names in {path}"))
                .unwrap_or_else(faults::fault);
        }
    }

    /// Trunk changes far more than any branch, so only the files that a side names, or has beside its own in Go, are read.
    fn with_trunk(&self, sources: &[Source<'a>], found: &mut Found) -> Result<()> {
        let Some(trunk) = self.works.iter().enumerate().find(|(_, work)| work.side.is_trunk()) else {
            return Ok(());
        };
        let (repo, Some(tip)) = (&self.workspace.repo, trunk.1.tip) else { return Ok(()) };
        let mut by_fork = BTreeMap::<ObjectId, Vec<&Source<'a>>>::new();
        for user in sources.iter().filter(|it| !(it.sketch.written.is_empty() && it.sketch.added.is_empty()))
        {
            if let Some(fork) = user.start.filter(|fork| *fork != tip) {
                by_fork.entry(fork).or_default().push(user);
            }
        }
        let spans: Vec<_> = by_fork.keys().map(|fork| (Some(*fork), tip)).collect();
        // Many forks have one version of a file, and trunk has made the same of each.
        let mut changers = HashMap::new();
        for ((fork, users), changes) in by_fork.iter().zip(repo.paths_between(&spans)?) {
            for change in
                changes.into_iter().filter(|it| it.old.is_some() && Language::of(&it.path).is_some())
            {
                for user in users.iter().filter(|user| user.may_import(&change.path)) {
                    let key = (change.path.clone(), change.old);
                    if !changers.contains_key(&key) {
                        let texts = [repo.blob(change.old)?, repo.blob(change.new)?];
                        let changer = Source::of_texts(trunk, &change.path, [Some(*fork), Some(tip)], texts);
                        changers.insert(key.clone(), changer);
                    }
                    let changer = &changers[&key];
                    if !user.sketch.written.is_disjoint(&changer.sketch.altered) {
                        self.add_breaks(changer, user, found)?;
                    }
                    if user.path == changer.path && !user.sketch.added.is_disjoint(&changer.sketch.added) {
                        self.add_same_names([user, changer], found)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The file in the newest commit that the two sides share.
    fn shared(&self, [one, other]: [&Source<'_>; 2]) -> Result<Option<Content>> {
        let Some((tip, other_tip)) = one.tip.zip(other.tip) else { return Ok(None) };
        let bases = self.ancestry.bases((&one.work.repo, tip), (&other.work.repo, other_tip))?;
        Ok(Some(one.work.repo.content(bases.first().copied(), &one.path)?))
    }

    fn add_breaks(&self, changer: &Source<'a>, user: &Source<'a>, found: &mut Found) -> Result<()> {
        // A changer that shares the commits which made the user's file what it is has seen it.
        let is_built_on = || match &user.texts {
            Some([_, text]) => anyhow::Ok(self.shared([user, changer])?.as_ref() == Some(text)),
            None => Ok(false),
        };
        if self.skimming.breaks(changer, user)?.is_empty() || is_built_on()? {
            return Ok(());
        }
        for (overlap, line) in self.reading.breaks(changer, user)? {
            let sides = [user.at.min(changer.at), user.at.max(changer.at)];
            broken(changer, user, &overlap, line).into_iter().for_each(|meeting| found.add(sides, meeting));
        }
        Ok(())
    }

    /// The exports that both add to one file, which then merges and has each twice. The lower side comes first.
    fn add_same_names(&self, sources @ [one, other]: [&Source<'a>; 2], found: &mut Found) -> Result<()> {
        let (path, sides) = (&one.path, [one.at, other.at]);
        let outline = |content: &Content| self.workspace.outlines.of(path, content, None);
        // To a sketch, an import is a new name too.
        let declares_one = |source: &Source<'_>| {
            let Some(excerpt) = source.excerpt(&self.workspace.outlines) else { return true };
            let is_in_both = |cue| sources.iter().all(|source| source.sketch.added.contains(&cue));
            let is_it = |it: &Declaration| it.name == DEFAULT || is_in_both(name_cue(&it.name));
            outline(excerpt).is_some_and(|outline| outline.declarations.iter().any(is_it))
        };
        if !sources.into_iter().all(declares_one) {
            return Ok(());
        }
        // Two new files at one path conflict or are the same, and a name that both were built on is there once.
        let Some(base @ Content::Text(_)) = self.shared(sources)? else { return Ok(()) };
        let added = |source: &Source<'_>| {
            let changes = match &source.texts {
                Some([old, new]) => compare(&*outline(old)?, &*outline(new)?),
                None => source.reported?.changes.clone(),
            };
            let new = changes.iter().filter(|change| matches!(change.how, How::Added | How::Renamed(_)));
            Some(BTreeSet::from_iter(new.map(|change| change.new_name().to_owned())))
        };
        let (Some(ours), Some(theirs), Some(had)) = (added(one), added(other), outline(&base)) else {
            return Ok(());
        };
        let texts =
            sources.map(|source| source.texts.as_ref().and_then(|[_, new]| Some((new, outline(new)?))));
        for name in ours.intersection(&theirs).filter(|name| had.declaration(name).is_none()) {
            let is_there_twice = match &texts {
                [Some((text, our)), Some((other_text, their))] => {
                    // In Python, the same definition twice is as good as once.
                    let may_repeat = Family::of(path) == Some(Family::Python)
                        && is_had(&Change::new(name, How::Added), our, Some(their));
                    !may_repeat && is_added_apart(name, &base, [(text, our), (other_text, their)])
                }
                _ => !found.has_conflict_in(sides, path),
            };
            if is_there_twice {
                let declared = texts[0].as_ref().and_then(|(_, outline)| outline.declaration(name));
                let meeting = Meeting {
                    lines: Vec::from_iter(declared.map(|it| [it.lines.start + 1; 2])),
                    declarations: vec![name.clone()],
                    cause: Some(format!("both add an export named `{name}`")),
                    ..Meeting::new(path, Verdict::Clean, Kind::Symbol)
                };
                found.add(sides, meeting);
            }
        }
        Ok(())
    }
}

fn broken(changer: &Source<'_>, user: &Source<'_>, overlap: &Overlap, line: Option<u32>) -> Option<Meeting> {
    let Meets::WeUse(how) = &overlap.meets else { return None };
    let why = overlap
        .broken
        .as_ref()
        .map(|broken| format!(": {}", wording::reason(broken, "", 80)))
        .unwrap_or_default();
    let ([changed_by, used_by], deed) =
        ([changer, user].map(|it| &it.work.side.name), wording::deed(&overlap.name, how, 80));
    Some(Meeting {
        other_path: Some(changer.path.clone()),
        lines: Vec::from_iter(line.filter(|_| overlap.broken.is_none()).map(|line| [line + 1; 2])),
        declarations: vec![overlap.name.clone()],
        cause: Some(format!(
            "{changed_by} {deed} in {}, and {used_by} has begun to use it{why}",
            changer.path
        )),
        ..Meeting::new(&user.path, Verdict::Clean, Kind::Symbol)
    })
}
