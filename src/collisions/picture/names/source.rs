//! One side's work on one source file, and the words that say whether it is worth a parse.

use std::cell::OnceCell;

use analysis::content::Content;
use analysis::path::folder;
use analysis::symbols::sketch::Sketch;
use analysis::symbols::words::{has_word, module_word, name_cue};
use analysis::symbols::{Change, Family, How, abridge};
use anyhow::Result;
use githook::ObjectId;

use super::super::work::{File, Work};
use crate::observe::symbols::word_of;
use crate::workspace::outlines::Outlines;

pub struct Source<'a> {
    /// The side's place among all.
    pub at: usize,
    pub work: &'a Work,
    /// Git carries an edit across a move, but an import of the old path finds nothing. So a move is a deletion here too.
    pub path: String,
    /// Before and after, unless it is on another machine.
    pub texts: Option<[Content; 2]>,
    /// The commit that has the first of those.
    pub start: Option<ObjectId>,
    /// The commit that the second goes on from.
    pub tip: Option<ObjectId>,
    pub reported: Option<&'a analysis::symbols::Work>,
    pub sketch: Sketch,
    excerpt: OnceCell<Option<Content>>,
}

impl<'a> Source<'a> {
    pub fn of(at: usize, work: &'a Work, file: &'a File) -> Result<Vec<Self>> {
        let span = [work.fork_of(file), work.tip_of(file)];
        let Some(now) = work.content(file)? else {
            let Some(names) = file.report().and_then(|report| report.exports.as_ref()) else {
                return Ok(Vec::new());
            };
            let path = file.was.clone().unwrap_or_else(|| file.path.clone());
            let cues = |fits: fn(&&Change) -> bool| {
                names.changes.iter().filter(fits).map(|it| name_cue(word_of(&path, it))).collect()
            };
            let words = names.uses.iter().flat_map(|used| [&used.name, module_word(&used.path)]);
            let sketch = Sketch {
                altered: cues(|it| it.may_break()),
                added: cues(|it| it.how == How::Added),
                written: words.map(name_cue).collect(),
                ..Sketch::default()
            };
            let ([start, tip], reported, excerpt) = (span, Some(names), OnceCell::new());
            return Ok(vec![Self { at, work, path, texts: None, start, tip, reported, sketch, excerpt }]);
        };
        let source = |path: &str, texts| Self::of_texts((at, work), path, span, texts);
        let before = work.start(file)?;
        let left = file.was.as_ref().filter(|_| file.is_moved());
        let left = left.map(|was| source(was, [before.clone(), Content::Absent]));
        Ok(left.into_iter().chain([source(&file.path, [before, now])]).collect())
    }

    pub fn of_texts(
        (at, work): (usize, &'a Work),
        path: &str,
        [start, tip]: [Option<ObjectId>; 2],
        texts: [Content; 2],
    ) -> Self {
        let (sketch, excerpt) = (Sketch::of(path, &texts[0], &texts[1]), OnceCell::new());
        Self {
            at,
            work,
            path: path.to_owned(),
            texts: Some(texts),
            start,
            tip,
            reported: None,
            sketch,
            excerpt,
        }
    }

    /// As little of its present text as shows all that it has begun to use or declare.
    pub fn excerpt(&self, outlines: &Outlines) -> Option<&Content> {
        let make = || {
            let [old, new] = self.texts.as_ref()?;
            let is_sound =
                |text: &Content| outlines.of(&self.path, text, None).is_some_and(|it| it.flaws.is_none());
            Some(
                Some(abridge::excerpt(&self.path, [old, new]))
                    .filter(is_sound)
                    .unwrap_or_else(|| new.clone()),
            )
        };
        self.excerpt.get_or_init(make).as_ref()
    }

    /// Tells it from the other sources of one picture.
    pub fn key(&self) -> (usize, Option<ObjectId>, String) {
        (self.at, self.start, self.path.clone())
    }

    pub fn may_import(&self, path: &str) -> bool {
        let spells = |word: &str| match &self.texts {
            Some([_, now]) => now.bytes().is_some_and(|text| has_word(text, word)),
            None => self.reported.is_some_and(|work| work.uses.iter().any(|used| used.path == path)),
        };
        let (home, package) = (folder(path), folder(path).rsplit('/').next().unwrap_or_default());
        match Family::of(path) {
            family if family != Family::of(&self.path) => false,
            _ if path == self.path => true,
            Some(Family::Go) => home == folder(&self.path) || spells(package),
            // A name that is not imported from its own file mostly comes through the barrel of its folder.
            _ => {
                module_word(path).split('-').all(spells)
                    || (home != folder(&self.path) && spells(package) && package != "src")
            }
        }
    }
}
