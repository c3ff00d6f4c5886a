//! Roughly what a change is about, without a parse. It may name too much, and says where a parse is worth its time.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::layout::{Layout, Opening, declared, indent, is_a_call, is_a_link};
use super::shape::MAX_DEPTH;
use super::words::{Cue, has_word, module_word, name_cue, words};
use super::{Change, DEFAULT, Family, How, SIZE_LIMIT, Work};
use crate::content::Content;
use crate::diff::{self, Hunk, Lines};

/// The most lines that are looked at for naming an altered type.
const MAX_DEPENDANTS: usize = 1000;

pub type Cues = BTreeSet<Cue>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Sketch {
    /// What may name the declarations in which it changes a function's body.
    pub bodies: Cues,
    /// The same for those in which it changes or removes anything else.
    pub altered: Cues,
    /// The same for those that it adds.
    pub added: Cues,
    /// Every word that it writes, and the names that those are imported by.
    pub written: Cues,
    /// It changes a statement that passes on a whole module, whose names only a parse can find.
    pub changes_a_glob: bool,
    /// Equal for changes that differ only in bodies.
    pub outer_hash: u64,
}

impl Sketch {
    pub fn of(path: &str, before: &Content, after: &Content) -> Self {
        let is_outlined =
            [before, after].iter().all(|it| it.bytes().is_none_or(|text| text.len() <= SIZE_LIMIT));
        let Some(family) = Family::of(path).filter(|_| is_outlined) else { return Self::default() };
        let mut sketch = Self::default();
        let [old, new] = [before, after].map(|content| Layout { lines: content.lines().collect(), family });
        let hunks = hunks(&old.lines, &new.lines);
        let mut new_names = Cues::new();
        for hunk in &hunks {
            let names = sketch.read(path, &old, &hunk.before);
            sketch.altered.extend(names.into_iter().map(|(_, name)| name));
            for (line, name) in sketch.read(path, &new, &hunk.after) {
                let is_new = hunks.iter().any(|hunk| hunk.after.contains(&(line as u32)));
                if is_new { &mut new_names } else { &mut sketch.altered }.insert(name);
            }
            let written = diff::slice(&new.lines, &hunk.after);
            sketch.written.extend(written.iter().flat_map(|line| words(line)).map(name_cue));
        }
        // A new name hides one that a glob passed on.
        let is_a_glob = |lines: std::ops::Range<usize>| {
            old.lines[lines.clone()].iter().any(|line| passes_on_a_glob(family, old.lines[lines.start], line))
        };
        if !new_names.is_empty() && old.links().any(is_a_glob) {
            sketch.altered.append(&mut new_names);
        }
        sketch.added = &new_names - &sketch.altered;
        if !hunks.is_empty() {
            sketch.follow_links(path, &old, &new);
        }
        sketch
    }

    /// Notes the bodies that these lines are in. Gives the other names, each after the line that declares it.
    fn read(&mut self, path: &str, layout: &Layout<'_>, changed: &Lines) -> Vec<(usize, Cue)> {
        let mut outer = Vec::new();
        let (mut at, mut end) = (changed.start as usize, changed.end as usize);
        while at < end {
            let (line, statements) = (layout.lines[at], layout.statements(at));
            let (Some(depth), [around @ .., _]) = (indent(line), &statements[..]) else {
                at += 1;
                continue;
            };
            let (outermost, is_a_body) = (statements[0], layout.is_a_body(around));
            let mut names = names_of(path, layout, at, &statements);
            if at == changed.start as usize && layout.family != Family::Python {
                let hidden = layout.unclosed(at).into_iter().rfind(|line| *line < outermost.at);
                names.extend(
                    hidden.into_iter().flat_map(|at| names_of(path, layout, at, &layout.statements(at))),
                );
            }
            let is_a_whole = !is_a_link(outermost.first) && !is_a_group(outermost.first);
            if depth == 0 && is_a_group(line) {
                end = end.max(layout.end_of(at));
            }
            // Deeper lines are part of the same body, or of the same declaration.
            let least = if is_a_body {
                depth
            } else if is_a_whole {
                1
            } else {
                usize::MAX
            };
            let same =
                layout.lines[at + 1..end].iter().take_while(|it| indent(it).is_none_or(|it| it >= least));
            let lines = at..at + 1 + same.count();
            at = lines.end;
            if is_a_body {
                self.bodies.extend(names.into_iter().map(|(_, name)| name));
                continue;
            }
            self.outer_hash =
                layout.lines[lines].iter().fold(self.outer_hash, |sum, it| sum.rotate_left(1) ^ xxh3_64(it));
            self.changes_a_glob |= passes_on_a_glob(layout.family, outermost.first, line);
            outer.extend(names);
        }
        outer
    }

    /// Adds the other names that imports and lists of exports give to those found so far.
    fn follow_links(&mut self, path: &str, old: &Layout<'_>, new: &Layout<'_>) {
        let spelled = |line: &[u8]| words(line).map(name_cue).collect::<Cues>();
        let mut imported = Cues::new();
        for line in new.links().flat_map(|lines| &new.lines[lines]) {
            let names_a_default =
                new.family == Family::JavaScript && line.contains(&b'/') && !line.contains(&b'{');
            if (has_word(line, "as") || names_a_default) && !self.written.is_disjoint(&spelled(line)) {
                imported.extend(spelled(line));
            }
        }
        self.written.extend(imported);
        if old.family != Family::JavaScript {
            return;
        }
        let is_assigned = |line: &[u8]| line.starts_with(b"module.exports") || line.starts_with(b"exports.");
        let mut is_listing = false;
        for line in &old.lines {
            if indent(line) == Some(0) {
                is_listing = is_assigned(line) || (line.starts_with(b"export") && is_a_link(line));
            }
            let is_renaming = || !line.starts_with(b"export {") || has_word(line, "as");
            if is_listing && words(line).count() < 32 && is_renaming() {
                let own = spelled(line);
                let is_default =
                    is_assigned(line) || has_word(line, "default") || line.starts_with(b"export =");
                for names in
                    [&mut self.bodies, &mut self.altered].into_iter().filter(|it| !it.is_disjoint(&own))
                {
                    names.extend(own.iter().copied().chain(is_default.then(|| name_cue(module_word(path)))));
                }
            }
        }
    }

    /// Adds the declarations of `after` whose headings name a type that has been altered, and may change with it.
    pub fn with_dependants(mut self, path: &str, after: &Content) -> Self {
        let Some(family) = Family::of(path).filter(|_| self.changes_more_than_bodies()) else { return self };
        let layout = Layout { lines: after.lines().collect(), family };
        let mut fresh = &self.altered | &self.added;
        // A function takes a type, which has a field of another, which has a field of the altered one.
        for _ in 0..MAX_DEPTH {
            let is_fresh = |word: &[u8]| word[0].is_ascii_uppercase() && fresh.contains(&name_cue(word));
            let mut found = Cues::new();
            for at in (0..layout.lines.len())
                .filter(|at| words(layout.lines[*at]).any(is_fresh))
                .take(MAX_DEPENDANTS)
            {
                let statements = layout.statements(at);
                if let [around @ .., _] = &statements[..]
                    && (!is_a_link(statements[0].first) || statements[0].first.starts_with(b"export default"))
                    && !layout.is_a_body(around)
                {
                    found.extend(names_of(path, &layout, at, &statements).into_iter().map(|(_, name)| name));
                }
            }
            fresh = &(&found - &self.altered) - &self.added;
            if fresh.is_empty() {
                break;
            }
            self.altered.extend(&fresh);
        }
        self
    }

    /// For work on another machine, of which only names are known.
    pub fn of_work(work: &Work) -> Self {
        let written = work.uses.iter().map(|used| name_cue(&used.name)).collect();
        Self { written, ..Self::default() }.with(&work.changes)
    }

    /// Adds changes that the text does not show.
    pub fn with(mut self, changes: &[Change]) -> Self {
        for change in changes {
            let names =
                [change.name.as_str(), change.new_name()].into_iter().flat_map(|name| name.split('.'));
            if change.how == How::Body && !change.may_break() { &mut self.bodies } else { &mut self.altered }
                .extend(names.map(name_cue));
        }
        self
    }

    /// With the changes that a parse found in place of its own guesses.
    pub fn confirmed(self, changes: &[Change]) -> Self {
        let (added, rest): (Vec<Change>, Vec<Change>) =
            changes.iter().cloned().partition(|it| it.how == How::Added);
        let mut sketch = Self { written: self.written, ..Self::default() }.with(&rest);
        sketch.added = added.iter().flat_map(|change| change.name.split('.')).map(name_cue).collect();
        // Who changes a default export spells no name of it.
        if changes.iter().any(|change| change.name.starts_with(DEFAULT)) {
            sketch.altered.extend(self.altered);
            sketch.bodies.extend(self.bodies);
        }
        sketch
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
            && self.written.is_empty()
            && !self.changes_more_than_bodies()
            && !self.changes_a_glob
    }

    pub fn changes_more_than_bodies(&self) -> bool {
        !(self.altered.is_empty() && self.added.is_empty())
    }

    fn is_about_any(&self, names: &Cues) -> bool {
        [&self.bodies, &self.altered, &self.added, &self.written].iter().any(|own| !own.is_disjoint(names))
    }

    /// Whether either change does more than a body's work on a declaration that the other touches or spells.
    pub fn may_break(&self, other: &Self) -> bool {
        !self.added.is_disjoint(&other.added)
            || self.is_about_any(&other.altered)
            || other.is_about_any(&self.altered)
    }

    /// The same, counting bodies too.
    pub fn may_meet(&self, other: &Self) -> bool {
        self.may_break(other) || self.is_about_any(&other.bodies) || other.is_about_any(&self.bodies)
    }
}

/// Most changes are small, so what both versions begin and end with is left out of the diff.
pub(super) fn hunks(old: &[&[u8]], new: &[&[u8]]) -> Vec<Hunk> {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let end =
        old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    // Some of the same lines stay, so that a hunk can slide to where a declaration begins.
    let (start, end) = (start.saturating_sub(32), end.saturating_sub(32));
    let shift = |lines: Lines| lines.start + start as u32..lines.end + start as u32;
    let hunks = diff::diff(&old[start..old.len() - end], &new[start..new.len() - end]);
    hunks.into_iter().map(|hunk| Hunk { before: shift(hunk.before), after: shift(hunk.after) }).collect()
}

/// The names that the line at `at` is part of, each after the line that declares it.
fn names_of(path: &str, layout: &Layout<'_>, at: usize, statements: &[Opening<'_>]) -> Vec<(usize, Cue)> {
    let Some(outermost) = statements.first() else { return Vec::new() };
    if is_a_link(outermost.first) {
        return linked(path, layout, at, outermost).into_iter().map(|name| (at, name)).collect();
    }
    let mut names = Vec::new();
    if layout.family == Family::JavaScript && is_a_call(outermost.first) {
        return names;
    }
    let is_decoration = |line: &[u8]| line.starts_with(b"@") || line.starts_with(b"#[");
    if is_decoration(outermost.first) {
        let is_decorated = |at: &usize| {
            let line = layout.lines[*at];
            indent(line) == Some(0) && line[0].is_ascii_alphabetic()
        };
        let below = (at..layout.lines.len()).find(is_decorated);
        return below.map_or(names, |at| names_of(path, layout, at, &layout.statements(at)));
    }
    for statement in statements {
        let own = declared(statement.first.trim_ascii_start());
        let is_default = ["default", "exports"].iter().any(|word| has_word(statement.first, word));
        names.extend(own.iter().map(|name| (statement.at, name_cue(name))));
        names.extend(is_default.then(|| (statement.at, name_cue(module_word(path)))));
        if !is_a_group(statement.first) && !own.is_empty() {
            break;
        }
    }
    names
}

/// A module, or a block with no name of its own such as `const (` or `if`, declares what is in it.
fn is_a_group(line: &[u8]) -> bool {
    let is_a_branch =
        |word: &&[u8]| matches!(*word, b"if" | b"else" | b"elif" | b"try" | b"except" | b"with");
    let is_a_module = words(line).take(3).any(|word| matches!(word, b"mod" | b"namespace"));
    !is_a_link(line)
        && words(line).next().is_some()
        && (is_a_module || declared(line.trim_ascii_start()).first().is_none_or(is_a_branch))
}

/// The names that a line of an import or of a list of exports may pass on.
fn linked(path: &str, layout: &Layout<'_>, at: usize, statement: &Opening<'_>) -> Vec<Cue> {
    let whole = layout.links().find(|lines| lines.start == statement.at).unwrap_or(at..at + 1);
    // Its first and last lines say where every name leads.
    let lines = if indent(layout.lines[at]) == Some(0) { whole } else { at..at + 1 };
    let spelled = layout.lines[lines].iter().flat_map(|line| words(line));
    let names = spelled
        .filter(|word| !matches!(*word, b"import" | b"export" | b"from" | b"type" | b"as" | b"use" | b"pub"));
    match layout.family {
        Family::Go => Vec::new(),
        Family::JavaScript if statement.first.starts_with(b"import") => {
            let lists = layout.links().filter(|lines| layout.lines[lines.start].starts_with(b"export"));
            let exported: Cues = lists
                .flat_map(|lines| &layout.lines[lines])
                .flat_map(|line| words(line))
                .map(name_cue)
                .collect();
            names.map(name_cue).filter(|name| exported.contains(name)).collect()
        }
        _ => {
            let is_default = ["default", "exports"].iter().any(|word| has_word(statement.first, word))
                || statement.first.starts_with(b"export =");
            names.map(name_cue).chain(is_default.then(|| name_cue(module_word(path)))).collect()
        }
    }
}

fn passes_on_a_glob(family: Family, statement: &[u8], line: &[u8]) -> bool {
    match family {
        Family::JavaScript => {
            line.starts_with(b"export *") || (has_word(statement, "exports") && has_word(line, "require"))
        }
        Family::Python => is_a_link(statement) && line.contains(&b'*'),
        Family::Rust => statement.starts_with(b"pub") && is_a_link(statement) && line.contains(&b'*'),
        Family::Go => false,
    }
}

/// Whether a file may pass on any of the sorted `cues` under another name.
pub fn may_rename(path: &str, content: &Content, cues: &[Cue]) -> bool {
    let Some(family) = Family::of(path) else { return false };
    let layout = Layout { lines: content.lines().collect(), family };
    let links = || layout.links().flat_map(|lines| &layout.lines[lines]);
    let is_cued = |line: &&&[u8]| words(line).any(|word| cues.binary_search(&name_cue(word)).is_ok());
    let mut renaming = links().filter(is_cued);
    if family != Family::JavaScript {
        return renaming.any(|line| has_word(line, "as"));
    }
    let is_common_js = has_word(content.bytes().unwrap_or_default(), "exports");
    let lists = layout.links().filter(|lines| layout.lines[lines.start].starts_with(b"export"));
    let listed: Cues =
        lists.flat_map(|lines| &layout.lines[lines]).flat_map(|line| words(line)).map(name_cue).collect();
    let names_it_anew = |line: &[u8]| {
        !line.contains(&b'{') || ["as", "default"].iter().any(|word| has_word(line, word)) || is_common_js
    };
    let is_passed_on = |line: &[u8]| {
        is_common_js
            || words(line)
                .any(|word| !matches!(word, b"from" | b"type" | b"as") && listed.contains(&name_cue(word)))
    };
    let has_a_default =
        links().any(|line| line.starts_with(b"export default") || line.starts_with(b"export ="));
    renaming.any(|line| (has_a_default || names_it_anew(line)) && is_passed_on(line))
}
