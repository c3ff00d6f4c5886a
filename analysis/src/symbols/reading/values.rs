//! What can be seen of a value where it is written.

use super::acts::Actions;
use super::variables::holder_of;
use super::{MAX_MEMBERS, Reader, last_name};
use crate::symbols::Family;
use crate::symbols::shape::{Call, LIST, Marks, Member, Plain, Record, Type, Word};
use crate::symbols::syntax::Node;

/// How deep a literal is read.
const MAX_NESTING: usize = 3;
/// The most elements of a list that are read.
const MAX_ELEMENTS: usize = 16;

impl<'a> Reader<'a> {
    /// `Unknown` for anything but a literal of a plain kind.
    pub(super) fn literal(self, node: Node<'a>) -> Type {
        let plain = match node.kind() {
            "string" | "string_literal" | "interpreted_string_literal" | "raw_string_literal" => Plain::Text,
            "template_string" | "concatenated_string" => return Type::Plain(Plain::Text, Word::default()),
            "integer" | "integer_literal" | "int_literal" => Plain::Integer,
            "number" | "float" | "float_literal" => Plain::Number,
            "true" | "false" | "boolean_literal" => Plain::Truth,
            "undefined" | "none" => return Type::nothing(),
            "null" | "nil" => return Type::Plain(Plain::Null, Word::default()),
            _ => return Type::Unknown,
        };
        Type::Literal(plain, Word::new(node.unquoted()))
    }
}

impl<'a> Actions<'a> {
    pub(super) fn value(&self, node: Node<'a>, depth: usize) -> Type {
        if depth > MAX_NESTING || !self.spend() {
            return Type::Unknown;
        }
        match node.kind() {
            "parenthesized_expression" | "jsx_expression" | "literal_element" => {
                node.named_children().next().map_or(Type::Unknown, |inner| self.value(inner, depth))
            }
            "object" | "dictionary" | "field_initializer_list" | "literal_value" => {
                self.fields(node, depth).into()
            }
            "array" | "list" => {
                let elements = node.named_children().take(MAX_ELEMENTS);
                Type::named(LIST, elements.map(|element| self.value(element, depth + 1)).collect())
            }
            "arrow_function" | "function_expression" | "method_definition" | "lambda" | "func_literal" => {
                let mut callable = self.reader.callable(node);
                callable.parameters.iter_mut().for_each(|parameter| parameter.name = Word::default());
                Type::Function(vec![callable])
            }
            "new_expression" => Type::named(node.field("constructor").map_or("", last_name), Vec::new()),
            "identifier" | "shorthand_property_identifier"
                if let Some(binder) = self.variables.binder(node) =>
            {
                let holder = holder_of(binder);
                let is_constant = holder.parent().child("const").is_some();
                match (self.reader.annotation(holder), holder.field("value").filter(|_| is_constant)) {
                    (Type::Unknown, Some(value)) => self.value(value, depth + 1),
                    (kind, _) if holder.kind() == "optional_parameter" => {
                        Type::either([kind, Type::nothing()])
                    }
                    (kind, _) => kind,
                }
            }
            _ => self.reader.literal(node),
        }
    }

    /// The fields that a literal sets.
    pub(super) fn fields(&self, literal: Node<'a>, depth: usize) -> Record {
        let mut record = Record::default();
        for (place, part) in literal.named_children().take(MAX_MEMBERS).enumerate() {
            let key = ["key", "field", "name"].iter().find_map(|role| part.field(role));
            let value = || self.value(part.field("value").unwrap_or(part), depth + 1);
            match part.kind() {
                "attribute_item" => (),
                "literal_element" => {
                    record.marks = record.marks | Marks::ORDERED;
                    record.members.push(Member::new(&place.to_string(), value(), Marks::NONE));
                }
                "shorthand_property_identifier" | "shorthand_field_initializer" => {
                    record.members.push(Member::new(last_name(part), value(), Marks::NONE));
                }
                _ => match key.filter(|key| self.is_fixed_key(*key)) {
                    Some(key) => record.members.push(Member::new(key.unquoted(), value(), Marks::NONE)),
                    None => record.marks = record.marks | Marks::OPEN,
                },
            }
        }
        record
    }

    fn is_fixed_key(&self, key: Node<'a>) -> bool {
        if self.reader.is(Family::Python) {
            key.kind() == "string"
        } else {
            key.kind() != "computed_property_name"
                || key.child("identifier").is_some_and(|it| self.variables.binder(it).is_none())
        }
    }

    /// A call with the arguments in `list`, whose result is still to be followed.
    pub(super) fn arguments(&self, list: Option<Node<'a>>) -> Call {
        let argument = |node: Node<'a>| match (node.kind(), node.field("name").zip(node.field("value"))) {
            ("spread_element" | "list_splat" | "variadic_argument", _) => {
                Member::new("", Type::Unknown, Marks::REST)
            }
            ("dictionary_splat", _) => Member::new("", Type::Unknown, Marks::NAMED_REST),
            ("keyword_argument", Some((name, value))) => {
                Member::new(name.text(), self.value(value, 0), Marks::BY_NAME)
            }
            _ => Member { kind: self.value(node, 0), ..Member::default() },
        };
        let arguments = match list {
            Some(only) if only.kind() == "generator_expression" => vec![Member::default()],
            list => {
                let all = list.into_iter().flat_map(Node::named_children).take(MAX_MEMBERS);
                all.filter(|node| node.kind() != "attribute_item").map(argument).collect()
            }
        };
        Call { arguments, ..Call::default() }
    }

    /// An element is a call of its component with one argument.
    pub(super) fn element(&self, tag: Node<'a>) -> Call {
        let mut props = Record::default();
        for attribute in tag.fields("attribute").take(MAX_MEMBERS) {
            let mut parts = attribute.named_children().filter(|_| attribute.kind() == "jsx_attribute");
            let Some(name) = parts.next() else {
                props.marks = Marks::OPEN;
                continue;
            };
            let value =
                parts.next().map_or(Type::Literal(Plain::Truth, Word::new("true")), |it| self.value(it, 1));
            props.members.push(Member::new(name.text(), value, Marks::NONE));
        }
        if tag.kind() == "jsx_opening_element" && tag.parent().named_children().nth(2).is_some() {
            props.members.push(Member::new("children", Type::Unknown, Marks::NONE));
        }
        let arguments = vec![Member { kind: props.into(), ..Member::default() }];
        Call { arguments, marks: Marks::LAX, ..Call::default() }
    }
}
