//! What a pattern takes from a value, and what a match allows for.

use super::acts::Actions;
use super::{MAX_MEMBERS, is_capitalised, last_name};
use crate::symbols::shape::{Act, Word};
use crate::symbols::syntax::Node;

impl<'a> Actions<'a> {
    pub(super) fn pattern(&self, node: Node<'a>, steps: usize) -> Act {
        if node.text() == "_" {
            return Act::Nothing;
        }
        if !self.spend() {
            return Act::Whole;
        }
        let inner = |part: Node<'a>| self.pattern(part, steps + 1);
        let is_item = |part: &Node<'_>| part.role() != "type" && (part.is_named() || part.kind() == "_");
        let items = || node.children().filter(is_item).take(MAX_MEMBERS);
        let is_rest = |part: &Node<'_>| part.text().starts_with("..") || part.text().starts_with('*');
        let is_open = items().any(|part| is_rest(&part));
        match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" | "shorthand_field_identifier" => {
                self.variable(node, steps)
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                Act::Guard(Box::new(node.field("left").map_or(Act::Whole, inner)))
            }
            "array_pattern" => Act::Items(items().take_while(|part| !is_rest(part)).map(inner).collect()),
            "tuple_pattern" | "pattern_list" | "list_pattern" if !is_open => {
                Act::Items(items().map(inner).collect())
            }
            "object_pattern" => Act::several(items().filter(|part| !is_rest(part)).map(|part| {
                let key = part.field("key").or(part.field("left")).unwrap_or(part);
                Act::part(key.unquoted(), inner(part.field("value").unwrap_or(part)))
            })),
            "struct_pattern" | "tuple_struct_pattern" => {
                let field = |(place, part): (usize, Node<'a>)| match part.field("name") {
                    Some(name) if part.kind() == "field_pattern" => {
                        (name.text().to_owned(), inner(part.field("pattern").unwrap_or(name)))
                    }
                    _ => (place.to_string(), inner(part)),
                };
                let fields: Vec<_> =
                    items().take_while(|part| !is_rest(part)).enumerate().map(field).collect();
                let cover = Act::Cover(fields.iter().map(|(name, _)| Word::new(name)).collect());
                let parts = fields.into_iter().map(|(name, act)| Act::part(&name, act));
                Act::several(parts.chain((!is_open).then_some(cover)))
            }
            "class_pattern" => {
                let keywords =
                    items().filter_map(|part| part.child("keyword_pattern")?.named_children().next());
                Act::several(keywords.map(|name| Act::part(name.text(), Act::Whole)))
            }
            _ => Act::Whole,
        }
    }

    /// The names in the arms of a match or a switch that would have to be told of a new case.
    pub(super) fn cover(&self, body: Node<'a>) -> Option<Act> {
        let mut names = Vec::new();
        let mut returns = false;
        for arm in body.named_children().take(MAX_MEMBERS) {
            let insists =
                || ["never", "Never", "nreachable", "xhaustive"].iter().any(|it| arm.text().contains(it));
            match arm.kind() {
                "match_arm" | "case_clause" => {
                    let pattern = arm.field("pattern").or(arm.child("case_pattern"))?;
                    let is_python = arm.kind() == "case_clause";
                    if pattern.field("condition").or(arm.field("guard")).is_some() {
                        continue;
                    }
                    if is_catch_all(pattern.text()) {
                        returns = (is_python && insists()).then_some(true)?;
                    }
                    returns |= !is_python;
                    let words = pattern.walk().filter(|it| it.is_leaf() && is_capitalised(it.text()));
                    names.extend(words.map(|word| Word::new(word.text())));
                }
                "switch_case" => {
                    let value = arm.field("value")?;
                    names.push(Word::new(if value.kind() == "string" {
                        value.unquoted()
                    } else {
                        last_name(value)
                    }));
                    // With nothing after it, a switch whose cases return has to have a case for every value.
                    returns |= body.parent().next().is_none_or(|next| !next.is_named())
                        && arm.walk().any(|it| {
                            it.kind() == "return_statement" && it.named_children().next().is_some()
                        });
                }
                "switch_default" => returns = insists().then_some(true)?,
                _ => (),
            }
        }
        let after = body.parent().next().map_or("", Node::text);
        (returns || after.starts_with("assertNever") || after.starts_with("return assertNever"))
            .then_some(Act::Cover(names))
    }
}

/// `_` or a variable, alone or as all that a pattern such as `Some(_)` or `(_, _)` has inside.
fn is_catch_all(pattern: &str) -> bool {
    let inside =
        ["Some(", "Ok(", "("].iter().find_map(|start| pattern.strip_prefix(start)).unwrap_or(pattern);
    !inside.contains(char::is_uppercase)
        && !inside.contains(['"', '\''])
        && !inside.starts_with(char::is_numeric)
}
