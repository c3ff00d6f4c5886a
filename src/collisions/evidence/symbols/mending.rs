//! Telling the uses that a teammate has brought along with their change from those that it leaves broken.

use std::rc::Rc;
use std::sync::Arc;

use analysis::content::Content;
use analysis::diff::{self, Lines};
use analysis::symbols::overlap::{Meets, Overlap};
use analysis::symbols::shape::Handling;
use analysis::symbols::words::has_member;
use analysis::symbols::{Change, How, Outline, Reference, split_member};

use super::ours::Ours;
use super::uses::{Usage, UsingFile};

/// The asker's file, beside the teammate's version of it.
pub struct Mending<'a> {
    ours: &'a Ours<'a>,
    outline: Rc<Outline>,
    /// What the teammate's work started from, and the lines of ours that it lacks.
    start: Content,
    written: Vec<Lines>,
    /// Their version, unless it is on another machine.
    theirs: Option<(Content, Rc<Outline>)>,
}

impl<'a> Mending<'a> {
    pub fn new(ours: &'a Ours<'a>, start: &Content, theirs: Option<(Content, Rc<Outline>)>) -> Option<Self> {
        let hunks = diff::diff(start.version().lines(), ours.next.version().lines());
        let written = hunks.into_iter().map(|hunk| hunk.after).collect();
        Some(Self {
            ours,
            outline: ours.outline(ours.path(), ours.next)?,
            start: start.clone(),
            written,
            theirs,
        })
    }

    /// What is left of the break `overlap`, which a change to the file at a path does to one of the asker's uses.
    pub fn left(&self, changed: (&str, &Change), usage: &Usage, overlap: Overlap) -> Overlap {
        let (ours, path) = (self.ours, self.ours.path());
        if overlap.broken.is_none() {
            return if self.covers((path, changed.1), &usage.target) { overlap.unsure() } else { overlap };
        }
        let judge = |handling: &dyn Fn() -> Option<Arc<Handling>>| {
            usage.overlap(changed, &UsingFile { path, text: ours.next.bytes(), handling }, Meets::WeUse)
        };
        let fresh = judge(&|| ours.handling_since(path, [&self.start, ours.next]).map(Arc::new));
        // Whether they have adapted a value to a new type cannot be seen, and is taken on trust.
        let is_left = |(theirs, _): &(Content, _)| {
            judge(&|| ours.handling(path, theirs)).is_some_and(|it| it.is_certain_break())
        };
        match fresh.filter(|fresh| fresh.broken.is_some()) {
            Some(fresh) => fresh,
            None if self.theirs.as_ref().is_some_and(is_left) => overlap,
            None => overlap.unsure(),
        }
    }

    /// Whether the asker has left this use alone, and their version has lost it or may have adapted it.
    fn covers(&self, (path, change): (&str, &Change), target: &Reference) -> bool {
        let member = split_member(&change.name).1;
        let is_written = |line: &u32| self.written.iter().any(|written| written.contains(line));
        let is_ours = self.outline.use_of(target).is_some_and(|found| found.lines.iter().any(is_written))
            || member.is_some_and(|member| {
                (0..)
                    .zip(self.ours.next.lines())
                    .any(|(line, text)| has_member(path, text, member) && is_written(&line))
            });
        let is_left = |(text, outline): &(Content, Rc<Outline>)| {
            change.how != How::Signature
                && outline.use_of(target).is_some_and(|found| change.how != How::TypeOnly || found.values > 0)
                && member.is_none_or(|member| text.bytes().is_some_and(|text| has_member(path, text, member)))
        };
        !is_ours && !self.theirs.as_ref().is_some_and(is_left)
    }
}
