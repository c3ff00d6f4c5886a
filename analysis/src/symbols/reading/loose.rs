//! Acts that may be on any type: members, literals and matches. Where the file says whose they are, that is noted.

use std::collections::{BTreeMap, HashSet};

use super::acts::{Actions, member_in};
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
            let mut note = |at: Node<'a>, owners, act| sites.push(Site::new(at.line(), owners, act));
            match node.kind() {
                "scoped_identifier"
                | "scoped_type_identifier"
                | "qualified_type"
                | "nested_type_identifier" => (),
                _ if let Some((name, value)) = member_in(node).zip(node.named_children().next()) => {
                    let owners =
                        if is_module(value) { vec![Word::new(value.text())] } else { self.owners(value) };
                    let nickname = owners.is_empty().then(|| self.nickname(value, name.unquoted())).flatten();
                    let act = Act::part(name.unquoted(), self.act(node, 1));
                    sites.push(Site { line: name.line(), owners, nickname, act });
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
                    let owners = value.map_or(Vec::new(), |it| self.owners(it));
                    let acts = match self.pattern(node, 0) {
                        Act::Several(acts) => acts,
                        act => vec![act],
                    };
                    for act in acts {
                        let Act::Part(name, _) = &act else { continue };
                        let nickname = self.nickname(value.unwrap_or(node), name.text().unwrap_or_default());
                        let nickname =
                            nickname.map(|name| if value.is_some() { name } else { String::new() });
                        sites.push(Site { line: node.line(), owners: owners.clone(), nickname, act });
                    }
                }
                "object" | "dictionary" if is_unclaimed(node) => {
                    note(node, Vec::new(), Act::Set(self.value(node, 1)))
                }
                "match_block" | "switch_body" | "block"
                    if node.kind() != "block" || node.parent().kind() == "match_statement" =>
                {
                    self.cover(node).into_iter().for_each(|act| note(node.parent(), Vec::new(), act));
                }
                "string" if is_structural && may_be_a_member(node) && strings.insert(node.unquoted()) => {
                    note(node, Vec::new(), Act::Spell(Word::new(node.unquoted())));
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
            Site::new(line, Vec::new(), act)
        }));
        sites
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
    (literal.role().is_empty() || parent.field("type").is_none())
        && !matches!(parent.kind(), "as_expression" | "satisfies_expression")
}

fn may_be_a_member(string: Node<'_>) -> bool {
    string.text().len() <= MAX_SPELLED && string.role() != "source"
}
