//! Outlines, each made once for one content and then remembered by the room.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use analysis::content::Content;
use analysis::symbols::shape::Handling;
use analysis::symbols::{Language, Outline, SIZE_LIMIT};
use serde::Serialize;

use super::resolve::Packages;
use crate::base::{faults, platform};
use crate::store::room::Room;

/// The most processor time that one file is parsed for.
const MAX_PARSE: Duration = Duration::from_secs(2);
/// The most outlines that one process keeps at hand.
const MAX_KEPT: usize = 512;

pub struct Outlines {
    room: Rc<Room>,
    kept: RefCell<HashMap<String, Option<Rc<Outline>>>>,
    pub packages: Packages,
    gave_up: Cell<bool>,
    /// An agent is waiting to edit, so a change that is noticed on the way is recorded without its names.
    pub is_hurried: Cell<bool>,
    /// An edit has changed names that barrels may pass on under others, which only a survey finds out.
    pub wants_survey: Cell<bool>,
}

impl Outlines {
    pub(super) fn new(room: Rc<Room>) -> Self {
        let (kept, packages, gave_up, is_hurried, wants_survey) = Default::default();
        Self { room, kept, packages, gave_up, is_hurried, wants_survey }
    }

    /// Whether a parse has run out of time, so that what has been worked out since may not be all.
    pub fn gave_up(&self) -> bool {
        self.gave_up.get()
    }

    pub fn in_a_hurry<T>(&self, work: impl FnOnce() -> T) -> T {
        let was = self.is_hurried.replace(true);
        let value = work();
        self.is_hurried.set(was);
        value
    }

    /// A missing file has an empty outline. There is none for another language, or past the size or time limit.
    pub fn of(&self, path: &str, content: &Content, deadline: Option<Instant>) -> Option<Rc<Outline>> {
        let language = Language::of(path)?;
        if *content == Content::Absent {
            return Some(Rc::default());
        }
        let (bytes, key) = source("outline", language, content)?;
        if let Some(kept) = self.kept.borrow().get(&key) {
            return kept.clone();
        }
        let parse = || self.parse(path, (language, bytes), deadline, &key, Some);
        let recalled = self.room.recall::<Option<Outline>>(&key).map_err(faults::fault).ok().flatten();
        let outline = recalled.unwrap_or_else(parse).map(Rc::new);
        let mut kept = self.kept.borrow_mut();
        if kept.len() >= MAX_KEPT {
            kept.clear();
        }
        kept.insert(key, outline.clone());
        outline
    }

    /// What a file does with the names that it uses. It is remembered only once it has cost a parse of its own.
    pub fn handling(
        &self,
        path: &str,
        content: &Content,
        deadline: Option<Instant>,
    ) -> Option<Arc<Handling>> {
        let outline = self.of(path, content, deadline)?;
        if outline.handling.is_some() || *content == Content::Absent {
            return Some(outline.handling.clone().unwrap_or_default());
        }
        let language = Language::of(path)?;
        let (bytes, key) = source("handling", language, content)?;
        let own = |outline: Outline| outline.handling.map(Arc::unwrap_or_clone);
        let recalled = self.room.recall::<Option<Handling>>(&key).map_err(faults::fault).ok().flatten();
        let handling =
            Arc::new(recalled.unwrap_or_else(|| self.parse(path, (language, bytes), deadline, &key, own))?);
        let whole = Outline { handling: Some(handling.clone()), ..Outline::clone(&outline) };
        self.kept.borrow_mut().insert(source("outline", language, content)?.1, Some(Rc::new(whole)));
        Some(handling)
    }

    /// Parses a file, and remembers the `part` of its outline under `key`.
    fn parse<T: Serialize>(
        &self,
        path: &str,
        (language, bytes): (&Language, &[u8]),
        deadline: Option<Instant>,
        key: &str,
        part: impl FnOnce(Outline) -> Option<T>,
    ) -> Option<T> {
        // Half of a hook's remaining time is left for saying what it knows without this file.
        let end = deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 2);
        // Giving up on a file is remembered, so it must not depend on how busy the machine was.
        let began = platform::thread_time();
        let is_too_hard = || platform::thread_time().saturating_sub(began) > MAX_PARSE;
        let mut has_time = || end.is_none_or(|end| Instant::now() < end) && !is_too_hard();
        let found = Outline::of(language, bytes, &mut has_time).and_then(part);
        if found.is_none() {
            self.gave_up.set(true);
            faults::skipped(format!("{path} took too long to parse, and was compared by its lines"));
        }
        if found.is_some() || is_too_hard() {
            self.room.remember(key, &found).unwrap_or_else(faults::fault);
        }
        found
    }
}

/// The bytes to parse, and the key under which `what` is remembered of them.
fn source<'a>(what: &str, language: &Language, content: &'a Content) -> Option<(&'a [u8], String)> {
    let bytes = content.bytes().filter(|bytes| bytes.len() <= SIZE_LIMIT)?;
    Some((bytes, format!("{what} {} {} {:x}", env!("CARGO_PKG_VERSION"), language.name, content.state())))
}
