//! What a file puts on `module.exports`, or on what TypeScript's `export =` names.

use std::collections::HashSet;

use super::exports::export_value;
use super::imports::loaded_module;
use super::{JAVASCRIPT, is_function};
use crate::symbols::builder::Builder;
use crate::symbols::syntax::Node;
use crate::symbols::{DEFAULT, EVERYTHING, MODULE, Reference};

const WHOLE: &str = "module.exports";
/// Functions that add nothing to an object that they are given.
const READERS: [&str; 6] =
    ["Object.freeze", "Object.keys", "Object.values", "Object.entries", "JSON.stringify", "console.log"];
/// The most names, spreads and wrapping calls that are followed from one value.
const MAX_STEPS: usize = 4;

struct Reader<'a, 'b> {
    builder: &'b mut Builder<'a>,
    /// The expressions that stand for the exports.
    owners: HashSet<&'a str>,
    /// The objects and classes that have been read.
    seen: HashSet<usize>,
}

pub fn read<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    let mut reader = Reader { builder, owners: ["exports", WHOLE].into(), seen: HashSet::new() };
    for statement in root.children().filter(|statement| statement.kind() == "export_statement") {
        let value = statement.child("=").and(statement.named_children().last());
        value.into_iter().for_each(|value| reader.whole(value, value));
    }
    for node in root.walk() {
        match node.kind() {
            "assignment_expression" if node.field("left").is_some_and(|left| left.text() == WHOLE) => {
                match is_on_loading(node) {
                    true => reader.whole(value_of(node), node),
                    false => reader.builder.note_opening(node),
                }
            }
            // In `var app = exports = module.exports = {}`, each name stands for them.
            "variable_declarator" if is_on_loading(node) => {
                let mut spelled =
                    JAVASCRIPT.chain_of(node).map(|value| value.field("left").unwrap_or(value).text());
                let is_owner = spelled.any(|text| text == WHOLE || text == "exports");
                reader.owners.extend(node.field("name").filter(|_| is_owner).map(Node::text));
            }
            _ => (),
        }
    }
    root.walk().for_each(|node| reader.addition(node));
}

/// Whether it is outside every function.
fn is_on_loading(node: Node<'_>) -> bool {
    !node.scopes().any(is_function)
}

fn value_of(holder: Node<'_>) -> Node<'_> {
    JAVASCRIPT.value_of(holder).unwrap_or(holder)
}

impl<'a> Reader<'a, '_> {
    /// `exports.a = …`, or `Object.assign(exports, …)`.
    fn addition(&mut self, node: Node<'a>) {
        let is_owner = |node: Option<Node<'_>>| node.is_some_and(|node| self.owners.contains(node.text()));
        match node.kind() {
            "assignment_expression"
                if let Some(left) = node.field("left")
                    && is_owner(left.field("object")) =>
            {
                match left.field("property") {
                    Some(name) if name.text() == "prototype" => (),
                    Some(name) if !is_on_loading(node) => self.builder.note_member(MODULE, name.text()),
                    Some(name) => export_value(name.text(), value_of(node), node, self.builder),
                    None => self.builder.note_opening(node),
                }
            }
            "arguments" if is_owner(node.named_children().next()) => {
                match node.parent().field("function").map(Node::text) {
                    Some("Object.assign") if is_on_loading(node) => {
                        node.named_children().skip(1).for_each(|part| self.part(part, node, 1));
                    }
                    Some("Object.defineProperty") => match node.named_children().nth(1) {
                        Some(name) if name.kind() == "string" => {
                            self.builder.note_member(MODULE, name.unquoted())
                        }
                        _ => self.builder.note_opening(node),
                    },
                    Some(reader) if READERS.contains(&reader) => (),
                    _ => self.builder.note_opening(node),
                }
            }
            _ => (),
        }
    }

    fn whole(&mut self, value: Node<'a>, holder: Node<'a>) {
        let is_frozen_or_merged =
            matches!(value.field("function").map(Node::text), Some("Object.freeze" | "Object.assign"));
        let parts: Vec<_> = match value.field("arguments").filter(|_| is_frozen_or_merged) {
            Some(parts) => parts.named_children().collect(),
            None => vec![value],
        };
        if let Some(&first) = parts.first() {
            if let Some(module) = self.module(first) {
                self.builder.link(DEFAULT, module.then(&[DEFAULT]), holder);
            } else if self.definition(first).kind() != "object" {
                export_value(DEFAULT, first, holder, self.builder);
            }
        }
        parts.into_iter().for_each(|part| self.part(part, holder, 0));
    }

    fn module(&self, value: Node<'a>) -> Option<Reference> {
        let bound = self.builder.bindings.get(value).filter(|bound| bound.path.is_empty());
        loaded_module(value).or(bound.cloned())
    }

    /// What the file gives a name for its value, or the expression itself.
    fn definition(&self, value: Node<'a>) -> Node<'a> {
        let declared = self.builder.locals.get(value.text()).and_then(|nodes| nodes.first());
        declared.map_or(value, |declaration| value_of(*declaration))
    }

    /// Exports the properties of `value`.
    fn part(&mut self, value: Node<'a>, holder: Node<'a>, steps: usize) {
        if let Some(module) = self.module(value) {
            return self.builder.link(EVERYTHING, module, holder);
        }
        self.owners.extend((value.kind() == "identifier").then(|| value.text()));
        let (language, definition) = (self.builder.language, self.definition(value));
        let class = definition.field("constructor").map_or(definition, |class| self.definition(class));
        if !self.seen.insert(definition.at) || is_function(definition) {
            return;
        }
        if language.classes.contains(&class.kind()) {
            let is_instance = class.at != definition.at;
            for (name, method) in language.methods_of(class) {
                if name != "constructor" && method.child("static").is_none() == is_instance {
                    self.builder.declare(name, name, method);
                }
            }
            language.attributes_of(class).into_iter().for_each(|name| self.builder.note_member(MODULE, name));
            if (language.inherits)(class) {
                self.builder.note_opening(class);
            }
        } else if definition.kind() == "object" && steps <= MAX_STEPS {
            for property in definition.named_children() {
                let name = property.field("key").or(property.field("name")).unwrap_or(property).unquoted();
                let value = property.field("value").unwrap_or(property);
                match property.named_children().next().filter(|_| property.kind() == "spread_element") {
                    Some(spread) => self.part(spread, property, steps + 1),
                    None => export_value(name, value, property, self.builder),
                }
            }
        } else {
            self.builder.note_opening(definition);
        }
    }
}
