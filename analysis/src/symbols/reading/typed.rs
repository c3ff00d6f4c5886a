//! What is done with a type where it is named: values are given it, held as it, or made to implement it.

use super::acts::Actions;
use super::declarations::members_of;
use super::{MAX_MEMBERS, is_decorated, last_name};
use crate::symbols::Family;
use crate::symbols::shape::{Act, Marks, Member, Record, Type, Word};
use crate::symbols::syntax::Node;

/// How a value holds the type that its annotation names.
#[derive(Clone, Copy, PartialEq)]
enum Holding {
    Itself,
    /// Any of its members may be left out.
    Partly,
    AsElements,
    AsKeys,
}

impl<'a> Actions<'a> {
    /// `None` unless `node` stands where a type does.
    pub(super) fn as_type(&self, node: Node<'a>, steps: usize) -> Option<Act> {
        let parent = node.parent();
        if let Some(heir) = self.heir(node) {
            return Some(Act::several([self.naming(node), self.inheritance(heir, node, steps)]));
        }
        let is_type = node.kind().ends_with("type_identifier") || node.kind() == "qualified_type";
        let is_annotation = self.reader.is(Family::Python)
            && node
                .ancestors()
                .take(6)
                .any(|it| matches!(it.kind(), "type" | "except_clause") && it.line() == node.line());
        let tested = if parent.kind() == "tuple" { parent } else { node };
        let is_tested = tested.parent().kind() == "argument_list"
            && tested
                .parent()
                .parent()
                .field("function")
                .is_some_and(|it| matches!(it.text(), "isinstance" | "issubclass"));
        let is_built =
            matches!(parent.kind(), "struct_expression" | "struct_pattern" | "generic_type_with_turbofish");
        if is_built
            || !(is_type
                || is_annotation
                || is_tested && tested.previous().is_some_and(|it| it.kind() == ","))
        {
            return None;
        }
        let whole = applied(node);
        if whole.role() == "path" {
            return Some(Act::several([self.naming(node), self.act(whole, steps + 1)]));
        }
        Some(Act::several([self.naming(node), self.annotated(whole, steps)]))
    }

    fn naming(&self, node: Node<'a>) -> Act {
        let whole = applied(node);
        let list = whole
            .field("type_arguments")
            .or(whole.parent().field("type_arguments").filter(|_| node.role() == "value"));
        let given =
            || list.into_iter().flat_map(Node::named_children).filter(|it| it.kind() != "type_binding");
        let lifetimes = given().filter(|it| it.kind() == "lifetime").count();
        let may_elide = lifetimes == 0 && node.ancestors().any(|it| it.kind().starts_with("function_"));
        let is_counted = self.reader.is(Family::Rust) && !may_elide;
        match self.reader.is(Family::Python)
            || !node.kind().contains("type") && list.is_none() && !self.reader.is(Family::JavaScript)
        {
            true => Act::Nothing,
            false => Act::Name((given().count() - lifetimes) as u8, is_counted.then_some(lifetimes as u8)),
        }
    }

    /// Climbs out of a type to what it is the type of.
    fn annotated(&self, mut node: Node<'a>, steps: usize) -> Act {
        let mut holding = Holding::Itself;
        let holder = loop {
            let parent = node.parent();
            let as_elements = (holding == Holding::Itself).then_some(Holding::AsElements);
            let next = match parent.kind() {
                "type_annotation" | "type" | "parenthesized_type" | "readonly_type" | "reference_type"
                | "pointer_type" | "dynamic_type" | "abstract_type" | "intersection_type"
                | "generic_type" => Some(holding),
                "union_type" | "binary_operator" => {
                    let is_absence = |it: Node<'_>| matches!(it.text(), "null" | "undefined" | "None");
                    parent.named_children().all(|it| it.at == node.at || is_absence(it)).then_some(holding)
                }
                "array_type" | "slice_type" | "implicit_length_array_type" => as_elements,
                "index_type_query"
                    if parent.parent().kind() == "type_arguments"
                        && parent.next().is_some_and(|it| it.kind() == ",") =>
                {
                    Some(holding)
                }
                "map_type" if node.role() == "value" => as_elements,
                "type_arguments" | "type_parameter" => match last_name(parent.parent()) {
                    "Promise" | "Readonly" | "Optional" | "Box" | "Rc" | "Arc" => Some(holding),
                    "Partial" => (holding == Holding::Itself).then_some(Holding::Partly),
                    "Array" | "ReadonlyArray" | "list" | "List" => as_elements,
                    "Record" if node.next().is_some_and(|it| it.kind() == ",") => {
                        as_elements.map(|_| Holding::AsKeys)
                    }
                    _ => None,
                },
                "lookup_type"
                    if let Some(key) =
                        node.next().and_then(Node::next).filter(|it| it.kind() == "literal_type") =>
                {
                    return Act::part(key.unquoted(), Act::Nothing);
                }
                _ => break parent,
            };
            let Some(next) = next else { return picked(node) };
            (node, holding) = (parent, next);
        };
        let values: Vec<Node<'a>> = match (holder.kind(), node.role()) {
            ("composite_literal", _) => holder.field("body").into_iter().collect(),
            ("satisfies_expression", _) => holder.named_children().take(1).collect(),
            (_, "return_type") if !self.reader.is(Family::Rust) => self.returned(holder),
            (_, "type") if !self.reader.is(Family::Rust) => {
                holder.field("value").or(holder.field("right")).into_iter().collect()
            }
            _ => Vec::new(),
        };
        // Go has even one value in a list.
        let values = values
            .into_iter()
            .map(|it| it.named_children().next().filter(|_| it.kind() == "expression_list").unwrap_or(it));
        let sets = values.flat_map(|value| self.sets(value, holding));
        let binder = ["pattern", "name", "left"].iter().find_map(|role| holder.field(role));
        let binder = binder.or(holder.named_children().next().filter(|_| holder.kind() == "typed_parameter"));
        let is_variable = |it: &Node<'_>| {
            node.role() == "type" && (it.kind() == "identifier" || it.kind() == "object_pattern")
        };
        let held =
            binder.filter(is_variable).filter(|_| matches!(holding, Holding::Itself | Holding::Partly));
        let held = held.map(|binder| self.pattern(binder, steps + 1));
        let held = held.map(|act| if holding == Holding::Partly { partly(act) } else { act });
        Act::several(sets.chain(held.map(|act| Act::Hold(Box::new(act)))))
    }

    /// What a function returns, as far as it is written there.
    fn returned(&self, function: Node<'a>) -> Vec<Node<'a>> {
        let Some(body) = function.field("body") else { return Vec::new() };
        if !body.kind().ends_with("block") {
            return vec![body];
        }
        let is_own = |node: &Node<'a>| self.function_around(*node).is_some_and(|it| it.at == function.at);
        let statements = body.walk().filter(|node| node.kind() == "return_statement").filter(is_own);
        statements.filter_map(|statement| statement.named_children().next()).take(16).collect()
    }

    fn sets(&self, node: Node<'a>, holding: Holding) -> Vec<Act> {
        let is_written = |value: &Type| !matches!(value, Type::Unknown | Type::Named(..));
        let values = match (holding, self.value(node, 0)) {
            (Holding::AsKeys, Type::Record(record))
                if !record.marks.has(Marks::OPEN) || record.members.is_empty() =>
            {
                let keys = node.named_children().filter_map(|pair| pair.field("key"));
                let name =
                    |key: Node<'a>| if key.kind() == "string" { key.unquoted() } else { last_name(key) };
                return vec![Act::Cover(keys.map(|key| Word::new(name(key))).collect())];
            }
            (Holding::AsElements, Type::Named(_, elements)) => elements,
            (Holding::AsElements, Type::Record(record)) => {
                record.members.into_iter().map(|it| it.kind).collect()
            }
            (Holding::Partly, Type::Record(record)) => vec![Record { marks: Marks::OPEN, ..*record }.into()],
            (Holding::Itself, value) => vec![value],
            _ => Vec::new(),
        };
        values.into_iter().filter(is_written).map(Act::Set).collect()
    }

    /// The class, interface or `impl` that takes on the type which `node` names.
    pub(super) fn heir(&self, node: Node<'a>) -> Option<Node<'a>> {
        let whole = applied(node);
        let parent = whole.parent();
        match (parent.kind(), whole.role()) {
            ("impl_item", "trait") => Some(parent),
            ("extends_clause", "value") | ("implements_clause", _) => Some(parent.parent().parent()),
            ("class_heritage" | "extends_type_clause", _) => Some(parent.parent()),
            ("argument_list", _) if parent.role() == "superclasses" => Some(parent.parent()),
            _ => None,
        }
    }

    fn inheritance(&self, heir: Node<'a>, base: Node<'a>, steps: usize) -> Act {
        let mut record = Record::default();
        members_of(heir).for_each(|member| self.reader.add_member(member, &mut record));
        let language = self.reader.language;
        let fields =
            language.methods_of(heir).into_iter().map(|(name, _)| name).chain(language.attributes_of(heir));
        for name in fields.take(MAX_MEMBERS) {
            if record.member(&Word::new(name)).is_none() {
                record.members.push(Member::new(name, Type::Unknown, Marks::NONE));
            }
        }
        let list = applied(base).parent();
        let is_promised = list.kind() == "implements_clause";
        let has_others = match list.kind() {
            "argument_list" => list.named_children().filter(|it| it.kind() != "keyword_argument").count() > 1,
            _ => is_promised && (language.inherits)(heir),
        };
        let is_abstract = heir.kind() == "interface_declaration"
            || heir.child("abstract").is_some()
            || members_of(heir).any(|member| is_decorated(member, &["abstractmethod"]));
        record.marks = Marks::OPEN.when(has_others) | Marks::ABSTRACT.when(is_abstract);
        let is_super = |callee: &Node<'_>| {
            callee.role() == "function"
                && (callee.kind() == "super"
                    || callee.kind() == "attribute" && callee.text() == "super().__init__")
        };
        let supers = heir.walk().filter(|_| !is_promised).filter(is_super);
        let calls = supers.map(|callee| match self.call(callee.parent(), callee, steps) {
            Act::Call(mut call) => {
                call.marks = call.marks | Marks::INNER;
                Act::Call(call)
            }
            other => other,
        });
        Act::several([Act::Implement(Box::new(record))].into_iter().chain(calls))
    }
}

/// A type's name together with its arguments.
fn applied(name: Node<'_>) -> Node<'_> {
    let parent = name.parent();
    let is_head = matches!(parent.kind(), "generic_type" | "subscript") && parent.at + 1 == name.at;
    if is_head { parent } else { name }
}

/// The members that `Pick<T, "a" | "b">` takes from the type `node`.
fn picked(node: Node<'_>) -> Act {
    let list = node.parent();
    let keys =
        list.walk().take_while(|_| list.kind() == "type_arguments" && last_name(list.parent()) == "Pick");
    Act::several(keys.filter(|key| key.kind() == "string").map(|key| Act::part(key.unquoted(), Act::Nothing)))
}

/// Whoever holds part of a type allows for each member's absence already.
fn partly(act: Act) -> Act {
    match act {
        Act::Part(name, then) => Act::Part(name, Box::new(Act::Guard(then))),
        Act::Several(acts) => Act::several(acts.into_iter().map(partly)),
        act => act,
    }
}
