//! Adds, replaces and removes one item of a JSON object or array, leaving every other byte as it is.

use std::ops::Range;

use jsonc_parser::ast::{Array, Object};
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

/// Where an object or array and its items lie in the text.
#[derive(Debug, Clone)]
pub struct Container {
    /// Everything between the brackets.
    inside: Range<usize>,
    items: Vec<Range<usize>>,
}

impl Container {
    pub fn object(object: &Object) -> Self {
        Self::new(object, &object.properties)
    }

    pub fn array(array: &Array) -> Self {
        Self::new(array, &array.elements)
    }

    fn new(node: &impl Ranged, items: &[impl Ranged]) -> Self {
        let items = items.iter().map(|item| item.start()..item.end()).collect();
        Self { inside: node.start() + 1..node.end() - 1, items }
    }

    pub fn has_one_item(&self) -> bool {
        self.items.len() == 1
    }

    pub fn is_last(&self, index: usize) -> bool {
        index + 1 == self.items.len()
    }

    /// What lies between an item, or the closing bracket, and the item or bracket before it.
    fn gap_before(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(self.inside.start, |previous| self.items[previous].end);
        start..self.items.get(index).map_or(self.inside.end, |item| item.start)
    }

    /// Whether another item or a comment is left when one item is removed.
    pub fn outlasts_an_item(&self, text: &str) -> bool {
        !self.has_one_item() || (0..=self.items.len()).any(|index| text[self.gap_before(index)].contains('/'))
    }

    pub fn remove(&self, text: &str, index: usize) -> String {
        if !self.outlasts_an_item(text) {
            return splice(text, self.inside.clone(), "");
        }
        let (before, after) = (self.gap_before(index), self.gap_before(index + 1));
        let comma = find_comma(text, after.clone()).or_else(|| find_comma(text, before.clone()));
        let rest_of_line = text[self.items[index].end..].lines().next().unwrap_or_default();
        let ends_line = rest_of_line.chars().all(|c| c == ',' || c.is_whitespace());
        // The line break that ends a comment has to stay unless another one follows.
        let keeps_break = ends_in_line_comment(&text[before.clone()]) && !ends_line;
        let start = if keeps_break { before.end } else { text[..before.end].trim_end().len() };
        let item = start..after.start;
        match comma {
            Some(at) if at >= item.end => splice(&splice(text, at..at + 1, ""), item, ""),
            Some(at) => splice(&splice(text, item, ""), at..at + 1, ""),
            None => splice(text, item, ""),
        }
    }
}

/// A file's own habits, which new text follows.
pub struct Layout {
    pub newline: &'static str,
    indent: String,
    one_line: bool,
}

impl Layout {
    pub fn of(text: &str, root: Option<&Object>) -> Self {
        let first = root.and_then(|root| root.properties.first());
        let indent = first.map(|first| indent_at(text, first.start())).filter(|indent| !indent.is_empty());
        Self {
            newline: newline_of(text),
            indent: indent.unwrap_or("  ").to_owned(),
            one_line: first.is_some() && root.is_some_and(|root| !root.text(text).contains('\n')),
        }
    }

    /// Gives a text of nothing but blanks and comments its top-level object.
    pub fn start(&self, text: &str) -> String {
        let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { self.newline };
        format!("{text}{line_break}{{}}{}", self.newline)
    }

    /// Adds a last item, with `key` when the container is an object.
    pub fn append(&self, text: &str, container: &Container, key: Option<&str>, value: &Value) -> String {
        let tail = container.gap_before(container.items.len());
        let at = text[..tail.end].trim_end().len();
        let last = container.items.last();
        let broken = |gap: Range<usize>| text[gap].contains('\n');
        let is_inline = match last {
            Some(_) => !broken(container.gap_before(0)) && !broken(tail.clone()),
            None => self.one_line,
        };
        let key = key.map(|key| format!("{}:{}", Value::from(key), if is_inline { "" } else { " " }));
        let key = key.unwrap_or_default();
        let outer = indent_at(text, container.inside.start);
        let mut item = if is_inline {
            format!("{key}{value}")
        } else {
            let indent = match last {
                Some(last) => indent_at(text, last.start).to_owned(),
                None => format!("{outer}{}", self.indent),
            };
            format!("{}{indent}{key}{}", self.newline, self.pretty(value, &indent))
        };
        match last {
            Some(last) if find_comma(text, tail.clone()).is_none() => {
                return splice(&splice(text, at..at, &item), last.end..last.end, ",");
            }
            Some(_) => item.push(','),
            None if !is_inline && !broken(at..tail.end) => item.extend([self.newline, outer]),
            None => {}
        }
        splice(text, at..at, &item)
    }

    pub fn replace(&self, text: &str, array: &Container, index: usize, value: &Value) -> String {
        self.replace_range(text, array.items[index].clone(), value)
    }

    pub fn replace_range(&self, text: &str, old: Range<usize>, value: &Value) -> String {
        let is_inline = !text[old.clone()].contains('\n');
        let new = if is_inline { value.to_string() } else { self.pretty(value, indent_at(text, old.start)) };
        splice(text, old, &new)
    }

    fn pretty(&self, value: &Value, indent: &str) -> String {
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent.as_bytes());
        let mut serializer = Serializer::with_formatter(&mut bytes, formatter);
        value.serialize(&mut serializer).expect("memory takes any value");
        String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", self.newline))
    }
}

pub fn splice(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

pub fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |at| at + 1)
}

/// The offset past the end of the line.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}

/// The blanks that begin the line holding `offset`.
fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..offset];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether the last comment in a gap between items is one that runs to the end of its line.
fn ends_in_line_comment(mut gap: &str) -> bool {
    let mut is_line = false;
    while let Some((_, comment)) = gap.split_once('/') {
        is_line = comment.starts_with('/');
        let inside = comment.get(1..).unwrap_or_default();
        gap = inside.split_once(if is_line { "\n" } else { "*/" }).map_or("", |(_, rest)| rest);
    }
    is_line
}

/// The comma in a gap between items, which otherwise holds only blanks and comments.
fn find_comma(text: &str, gap: Range<usize>) -> Option<usize> {
    let mut rest = &text[gap.clone()];
    loop {
        rest = &rest[rest.find([',', '/'])?..];
        rest = match rest.strip_prefix("/*") {
            Some(comment) => comment.split_once("*/")?.1,
            None if rest.starts_with('/') => rest.split_once('\n')?.1,
            None => return Some(gap.end - rest.len()),
        };
    }
}
