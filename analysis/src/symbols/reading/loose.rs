//! Acts that may be on any type: members, literals and matches. Where the file says whose they are, that is noted.

use std::collections::{BTreeMap, HashSet};

use super::acts::{Actions, member_in};
use super::variables::holder_of;
use super::{is_capitalised, last_name};
use crate::symbols::Family;
use crate::symbols::shape::{Act, Marks, Record, Site, Word};
use crate::symbols::syntax::Node;

/// No more sites of one file are kept.
const MAX_SITES: usize = 20_000;
/// A longer string is no member of a union.
const MAX_SPELLED: usize = 60;

impl<'a> Actions<'a> {
    /// `is_module` says whether a token stands for an imported module.
    pub fn loose(&self, root: Node<'a>, is_module: &dyn Fn(Node<'a>) -> bool) -> Vec<Site> {
        let (mut sites, mut strings) = (Vec::new(), HashSet::new());
        let mut methods = BTreeMap::<&str, (u32, Record)>::new();
        let is_structural = self.reader.is(Family::JavaScript) || self.reader.is(Family::Python);
        let has_variants =
            self.reader.is(Family::Rust) && root.walk().any(|node| node.kind() == "use_wildcard");
        for node in root.walk().filter(|node| node.is_named()) {
            self.begin();
            let mut note = |at: Node<'a>, owners, act| sites.push(Site { line: at.line(), owners, act });
            match node.kind() {
                "scoped_identifier"
                | "scoped_type_identifier"
                | "qualified_type"
                | "nested_type_identifier" => (),
                _ if let Some((name, value)) = member_in(node).zip(node.named_children().next()) => {
                    let owners =
                        if is_module(value) { vec![Word::new(value.text())] } else { self.owners(value) };
                    note(name, owners, Act::part(name.unquoted(), self.act(node, 1)));
                }
                "identifier"
                    if node.parent().kind() == "token_tree"
                        && node.previous().is_some_and(|it| it.kind() == ".") =>
                {
                    let value = node.previous().and_then(Node::previous);
                    let value = value.filter(|value| value.previous().is_none_or(|it| it.kind() != "."));
                    note(
                        node,
                        value.map_or(Vec::new(), |it| self.owners(it)),
                        Act::part(node.text(), self.act(node, 1)),
                    );
                }
                "identifier" | "type_identifier" if node.text() == "Self" => {
                    note(node, self.owners(node), self.act(node, 0))
                }
                // A glob may have brought in the variants of an enum.
                "identifier" | "type_identifier"
                    if has_variants && is_capitalised(node.text()) && is_bare(node) =>
                {
                    note(node, Vec::new(), Act::part(node.text(), self.act(node, 1)));
                }
                "object_pattern" if node.parent().field("type").is_none() => {
                    let value = node.parent().field("value").filter(|_| node.role() == "name");
                    note(node, value.map_or(Vec::new(), |it| self.owners(it)), self.pattern(node, 0));
                }
                "object" | "dictionary" if is_unclaimed(node) => {
                    note(node, Vec::new(), Act::Set(self.value(node, 1)))
                }
                "match_block" | "switch_body" | "block"
                    if node.kind() != "block" || node.parent().kind() == "match_statement" =>
                {
                    self.cover(node).into_iter().for_each(|act| note(node.parent(), Vec::new(), act));
                }
                "string" if is_structural && node.text().len() <= MAX_SPELLED && node.role() != "source" => {
                    if strings.insert(node.unquoted()) {
                        note(node, Vec::new(), Act::Spell(Word::new(node.unquoted())));
                    }
                }
                "method_declaration" => {
                    let receiver =
                        node.field("receiver").and_then(|list| list.named_children().next()?.field("type"));
                    let owner = methods.entry(receiver.map_or("", last_name));
                    self.reader
                        .add_member(node, &mut owner.or_insert_with(|| (node.line(), Record::default())).1);
                }
                _ => (),
            }
            if sites.len() >= MAX_SITES {
                break;
            }
        }
        // A Go type implements an interface by having its methods.
        sites.extend(methods.into_values().map(|(line, record)| {
            let act = Act::Implement(Box::new(Record { marks: Marks::CONTRACT, ..record }));
            Site { line, owners: Vec::new(), act }
        }));
        sites
    }

    /// The names in the type of `value`, or none if the file does not say what that is.
    fn owners(&self, value: Node<'a>) -> Vec<Word> {
        let names = |kind: Node<'a>| {
            let all: Vec<_> = kind
                .walk()
                .filter(|it| it.is_leaf() && (it.is_named() || it.parent().kind() == "predefined_type"))
                .take(16)
                .collect();
            let is_open = |name: &Node<'a>| match name.text() {
                "Self" | "any" | "Any" | "typeof" | "ReturnType" => true,
                _ => self.reader.parameter_named(*name).is_some(),
            };
            // `Config["server"]` is some other type than those that it names.
            let is_known = !all.iter().any(is_open) && !kind.walk().any(|it| it.kind() == "lookup_type");
            all.iter().filter(|_| is_known).map(|name| Word::new(name.unquoted())).collect()
        };
        if matches!(value.text(), "this" | "self" | "Self" | "cls" | "super" | "super()") {
            let is_home =
                |it: &Node<'_>| it.kind() == "impl_item" || self.reader.language.classes.contains(&it.kind());
            let Some(home) = value.ancestors().find(is_home) else { return Vec::new() };
            let name = home.field("name").or(home.field("type"));
            return name.map(|name| Word::new(last_name(name))).into_iter().collect();
        }
        if value.kind() != "identifier" {
            return made_by(value).map(Word::new).into_iter().collect();
        }
        let Some(holder) = self.variables.binder(value).map(holder_of) else {
            let is_global = self.reader.is(Family::JavaScript)
                && matches!(value.text(), "console" | "process" | "document" | "window");
            let is_type = is_capitalised(value.text())
                && value.text().contains(char::is_lowercase)
                && !self.reader.is(Family::Go);
            return Vec::from_iter((is_type || is_global).then(|| Word::new(value.text())));
        };
        match holder.field("type").filter(|_| !holder.kind().ends_with("_pattern")) {
            Some(kind) => names(kind),
            None if holder.kind().starts_with("for_") => Vec::new(),
            None => holder
                .field("value")
                .or(holder.field("right"))
                .and_then(made_by)
                .map(Word::new)
                .into_iter()
                .collect(),
        }
    }
}

/// The type that an expression plainly makes.
fn made_by(value: Node<'_>) -> Option<&str> {
    match value.kind() {
        "new_expression" => value.field("constructor").map(last_name),
        "struct_expression" => value.field("name").map(last_name).filter(|name| *name != "Self"),
        "composite_literal" => value.field("type").map(last_name),
        "unary_expression" | "expression_list" if value.named_children().nth(1).is_none() => {
            value.named_children().next().filter(|inner| inner.kind() != value.kind()).and_then(made_by)
        }
        "call" => value.field("function").map(last_name).filter(|name| is_capitalised(name)),
        "call_expression" => {
            let path = value
                .field("function")
                .filter(|it| matches!(last_name(*it), "new" | "default"))?
                .field("path")?;
            Some(last_name(path)).filter(|name| !["Self", "Default", "Box", "Rc", "Arc"].contains(name))
        }
        kind @ ("array" | "string" | "list") => Some(kind),
        _ => None,
    }
}

/// Whether a Rust name is no part of a path, and stands in an expression or a pattern.
fn is_bare(name: Node<'_>) -> bool {
    let is_built = matches!(name.parent().kind(), "struct_expression" | "struct_pattern");
    (is_built || name.kind() == "identifier" && name.role() != "name")
        && [name.previous(), name.next()].into_iter().flatten().all(|beside| beside.kind() != "::")
}

/// Whether a literal has no type of its own written beside it.
fn is_unclaimed(literal: Node<'_>) -> bool {
    let parent = literal.parent();
    parent.field("type").is_none() && !matches!(parent.kind(), "as_expression" | "satisfies_expression")
}
