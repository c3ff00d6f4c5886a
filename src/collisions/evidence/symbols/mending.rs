//! Telling the uses that a teammate has brought along with their change from those that it leaves broken.

use std::rc::Rc;

use analysis::content::Content;
use analysis::diff::{self, Lines};
use analysis::symbols::words::has_member;
use analysis::symbols::{Change, How, Outline, Reference, split_member};

/// The asker's file, where the same teammate has changed it too.
pub struct Mending<'a> {
    ours: &'a Content,
    outline: Rc<Outline>,
    /// The lines of `ours` that the teammate's work did not start from.
    written: Vec<Lines>,
    /// Their version, unless it is on another machine.
    theirs: Option<(Content, Rc<Outline>)>,
}

impl<'a> Mending<'a> {
    pub fn new(
        start: &Content,
        (ours, outline): (&'a Content, Rc<Outline>),
        theirs: Option<(Content, Rc<Outline>)>,
    ) -> Self {
        let hunks = diff::diff(start.version().lines(), ours.version().lines());
        Self { ours, outline, written: hunks.into_iter().map(|hunk| hunk.after).collect(), theirs }
    }

    /// Whether the asker has left this use alone, and their version has lost it or may have adapted it.
    pub fn covers(&self, (path, change): (&str, &Change), target: &Reference) -> bool {
        let member = split_member(&change.name).1;
        let is_written = |line: &u32| self.written.iter().any(|written| written.contains(line));
        let is_ours = self.outline.use_of(target).is_some_and(|found| found.lines.iter().any(is_written))
            || member.is_some_and(|member| {
                (0..)
                    .zip(self.ours.lines())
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
