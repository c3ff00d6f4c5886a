//! A syntax tree as one flat list, filled by a single cursor walk. Nothing that reads it needs to recurse.

use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::Language;
use crate::diff::Lines;

/// No person writes source that is nested deeper.
const MAX_DEPTH: usize = 1000;
const MAX_SCOPES: usize = 32;

pub fn parse(
    language: &Language,
    text: &str,
    has_time: &mut dyn FnMut() -> bool,
) -> Option<tree_sitter::Tree> {
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)()).ok()?;
    let mut progress =
        |_: &ParseState| if has_time() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)))
}

struct Entry<'a> {
    kind: &'a str,
    field: &'a str,
    bytes: Range<usize>,
    line: u32,
    parent: usize,
    /// The nearest node around it that is one of its language's scopes.
    scope: usize,
    /// Where the entries of its descendants end.
    end: usize,
    is_named: bool,
    is_flaw: bool,
}

pub struct Tree<'a> {
    text: &'a str,
    entries: Vec<Entry<'a>>,
}

impl<'a> Tree<'a> {
    /// Leaves out comments. What is nested too deeply is kept as one flaw.
    pub fn flatten(language: &Language, tree: &'a tree_sitter::Tree, text: &'a str) -> Option<Self> {
        let mut entries: Vec<Entry<'a>> = Vec::with_capacity(text.len() / 4);
        let (mut cursor, mut open, mut scopes) = (tree.walk(), Vec::new(), Vec::new());
        loop {
            let node = cursor.node();
            if !node.is_extra() || node.is_error() {
                let is_too_deep = open.len() >= MAX_DEPTH;
                let is_misread = language.references.contains(&node.kind())
                    && text.get(node.byte_range()).is_some_and(|word| language.reserved.contains(&word));
                entries.push(Entry {
                    scope: scopes.last().copied().unwrap_or(0),
                    kind: node.kind(),
                    field: cursor.field_name().unwrap_or_default(),
                    bytes: node.byte_range(),
                    line: node.start_position().row as u32,
                    parent: open.last().copied().unwrap_or(0),
                    end: entries.len() + 1,
                    is_named: node.is_named(),
                    is_flaw: is_too_deep || is_misread || node.is_error() || node.is_missing(),
                });
                if !is_too_deep && cursor.goto_first_child() {
                    open.push(entries.len() - 1);
                    scopes.extend(language.is_scope(node.kind()).then(|| entries.len() - 1));
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else {
                    return (!entries.is_empty()).then_some(Self { text, entries });
                };
                cursor.goto_parent();
                scopes.pop_if(|scope| *scope == parent);
                entries[parent].end = entries.len();
            }
        }
    }

    pub fn root(&'a self) -> Node<'a> {
        Node { tree: self, at: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree<'a>,
    /// Its place in the order of the source.
    pub at: usize,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry<'a> {
        &self.tree.entries[self.at]
    }

    pub fn kind(self) -> &'a str {
        self.entry().kind
    }

    /// The field of its parent that it fills, or nothing.
    pub fn role(self) -> &'a str {
        self.entry().field
    }

    pub fn text(self) -> &'a str {
        self.tree.text.get(self.entry().bytes.clone()).unwrap_or_default()
    }

    /// The text of a name or of a string.
    pub fn unquoted(self) -> &'a str {
        self.text().trim_matches(['"', '\'', '`'])
    }

    pub fn line(self) -> u32 {
        self.entry().line
    }

    pub fn lines(self) -> Lines {
        let last = Self { at: self.end() - 1, ..self };
        self.line()..last.line() + 1 + last.text().trim_end().matches('\n').count() as u32
    }

    pub fn end(self) -> usize {
        self.entry().end
    }

    pub fn is_named(self) -> bool {
        self.entry().is_named
    }

    pub fn is_flaw(self) -> bool {
        self.entry().is_flaw
    }

    pub fn is_leaf(self) -> bool {
        self.end() == self.at + 1
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        Self { at: self.entry().parent, ..self }
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| (node.at > 0).then(|| node.parent())).skip(1)
    }

    /// The nearest scope around it, which may be the root.
    pub fn scope(self) -> Self {
        Self { at: self.entry().scope, ..self }
    }

    /// The innermost scopes around it, and last the root.
    pub fn scopes(self) -> impl Iterator<Item = Self> {
        let inner = std::iter::successors(Some(self.scope()), |scope| Some(scope.scope()));
        inner.take_while(|scope| scope.at > 0).take(MAX_SCOPES).chain([self.tree.root()])
    }

    /// The top-level statement that it is part of.
    pub fn statement(self) -> Self {
        self.ancestors().take_while(|node| node.at > 0).last().unwrap_or(self)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |at: usize| (at < self.end()).then_some(Self { at, ..self });
        std::iter::successors(within(self.at + 1), move |child| within(child.end()))
    }

    pub fn next(self) -> Option<Self> {
        (self.end() < self.parent().end()).then_some(Self { at: self.end(), ..self })
    }

    pub fn previous(self) -> Option<Self> {
        let (parent, last) = (self.parent().at, Self { at: self.at.checked_sub(1)?, ..self });
        [last].into_iter().chain(last.ancestors()).take_while(|node| node.at > parent).last()
    }

    pub fn named_children(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is_named())
    }

    /// Itself and everything in it, in the order of the source.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        (self.at..self.end()).map(move |at| Self { at, ..self })
    }

    pub fn fields(self, role: &str) -> impl Iterator<Item = Self> {
        self.named_children().filter(move |child| child.role() == role)
    }

    pub fn field(self, role: &str) -> Option<Self> {
        self.fields(role).next()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }
}
