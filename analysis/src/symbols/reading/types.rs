//! Types as they are written.

use super::{MAX_DEPTH, MAX_MEMBERS, Reader, last_name};
use crate::symbols::Family;
use crate::symbols::shape::{
    COMPUTED, Callable, FUTURE, LIST, Marks, Member, Plain, Record, TUPLE, Type, Word,
};
use crate::symbols::syntax::Node;

/// The most nodes of a bound, which is written out wherever its type parameter is named.
const MAX_BOUND: usize = 100;

impl<'a> Reader<'a> {
    pub(super) fn annotation(self, node: Node<'a>) -> Type {
        node.field("type").map_or(Type::Unknown, |kind| self.type_of(kind))
    }

    pub fn type_of(self, node: Node<'a>) -> Type {
        if self.depth > MAX_DEPTH {
            let tokens = node.walk().filter(|part| part.is_leaf() && part.is_named());
            return Type::named(&tokens.map(Node::text).collect::<Vec<_>>().join(" "), Vec::new());
        }
        let inner = self.deeper();
        let parts = || node.named_children().filter(|part| part.kind() != "lifetime").take(MAX_MEMBERS);
        let all = || parts().map(|part| inner.type_of(part)).collect::<Vec<_>>();
        match node.kind() {
            "type_annotation" | "type" | "constraint" | "type_elem" | "type_constraint" => {
                Type::either(parts().map(|part| self.type_of(part)))
            }
            "parenthesized_type" | "parenthesized_expression" => Type::either(all()),
            "conditional_type" => Type::named(COMPUTED, all()),
            "identifier" | "type_identifier" => {
                self.parameter_named(node).unwrap_or_else(|| self.by_name(node.text()))
            }
            "predefined_type" | "primitive_type" | "none" | "unit_type" => self.by_name(node.text()),
            "nested_type_identifier"
            | "scoped_type_identifier"
            | "qualified_type"
            | "attribute"
            | "member_type"
            | "member_expression" => self.by_name(last_name(node)),
            "generic_type" | "subscript" => self.applied(node),
            "union_type" | "binary_operator" => Type::either(flattened(node).map(|part| inner.type_of(part))),
            "intersection_type" => {
                let mut whole = Record::default();
                for part in flattened(node).map(|part| inner.type_of(part)) {
                    match part {
                        Type::Record(record) => whole.members.extend(record.members),
                        base => whole.bases.push(base),
                    }
                }
                whole.into()
            }
            "literal_type" => parts().next().map_or(Type::Unknown, |value| self.literal(value)),
            "string" => self.by_name(node.unquoted()),
            "type_predicate_annotation" | "type_predicate" => self.by_name("boolean"),
            "array_type" | "slice_type" if node.field("length").is_none() || self.is(Family::Rust) => {
                Type::named(LIST, all())
            }
            "type_binding" => inner.annotation(node),
            "readonly_type" => match all().pop() {
                Some(Type::Named(name, items)) if name.is(LIST) => Type::named("ReadonlyArray", items),
                other => other.unwrap_or_default(),
            },
            "tuple_type" => Type::named(TUPLE, all()),
            "required_parameter" | "optional_parameter" => self.annotation(node),
            "reference_type" => {
                let name = if node.child("mutable_specifier").is_some() { "&mut" } else { "&" };
                Type::named(name, vec![inner.annotation(node)])
            }
            "pointer_type" if self.is(Family::Go) => Type::named("*", all()),
            "function_type" if node.field("trait").is_none() => Type::Function(vec![inner.callable(node)]),
            "function_type" => {
                let name = node.field("trait").map_or("", last_name);
                Type::named(name, vec![Type::Function(vec![inner.callable(node)])])
            }
            "interface_type" if parts().next().is_none() => Type::Generic(Vec::new()),
            "object_type" if let Some(clause) = parts().find_map(|part| part.child("mapped_type_clause")) => {
                let parts = [clause, clause.parent()].map(|part| inner.annotation(part));
                Type::named("Record", parts.into())
            }
            "object_type" | "struct_type" | "interface_type" => inner.record(node).into(),
            "abstract_type" | "bounded_type" if node.text().starts_with("impl") => {
                Type::Generic(self.bounds(node))
            }
            _ if node.is_leaf() => Type::named(node.text(), Vec::new()),
            kind => {
                let signs = node.children().filter(|part| !part.is_named() && !",;".contains(part.kind()));
                Type::named(&signs.fold(kind.to_owned(), |name, sign| name + sign.kind()), all())
            }
        }
    }

    fn by_name(self, name: &str) -> Type {
        let is_sized = |prefixes: &[&str]| {
            let mut sizes = prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix));
            sizes.any(|size| ["8", "16", "32", "64", "128", "size"].contains(&size))
        };
        let plain = match (self.language.family, name) {
            (Family::JavaScript, "any") | (Family::Python, "Any") => return Type::Any,
            (Family::JavaScript, "unknown") | (Family::Python, "object") | (Family::Go, "any") => {
                return Type::Generic(Vec::new());
            }
            (_, "void" | "undefined" | "None" | "()") => return Type::nothing(),
            (_, "string" | "str") => Plain::Text,
            (_, "boolean" | "bool") => Plain::Truth,
            (_, "number" | "float") => Plain::Number,
            (_, "int" | "uint") => Plain::Integer,
            _ if is_sized(&["i", "u", "int", "uint"]) => Plain::Integer,
            _ if is_sized(&["f", "float"]) => Plain::Number,
            _ => return Type::named(self.usual_name(name), Vec::new()),
        };
        Type::Plain(plain, Word::new(name))
    }

    fn usual_name(self, name: &str) -> &str {
        match name {
            _ if !self.is(Family::Python) => name,
            "list" | "List" => LIST,
            "Tuple" => TUPLE,
            "Dict" => "dict",
            "Set" => "set",
            "Type" => "type",
            "Awaitable" => FUTURE,
            _ => name,
        }
    }

    /// A type with arguments.
    fn applied(self, node: Node<'a>) -> Type {
        let list = node.field("type_arguments").or(node.child("type_parameter"));
        let given = list.into_iter().flat_map(Node::named_children).chain(node.fields("subscript"));
        let given = given.filter(|part| part.kind() != "lifetime").take(MAX_MEMBERS);
        let (name, is_python) = (last_name(node), self.is(Family::Python));
        if is_python && name == "Literal" {
            let value = |part: Node<'a>| part.named_children().next().filter(|_| part.kind() == "type");
            return Type::either(given.map(|part| self.literal(value(part).unwrap_or(part))));
        }
        let mut arguments: Vec<Type> = given.map(|part| self.deeper().type_of(part)).collect();
        match name {
            _ if arguments.is_empty() => self.by_name(name),
            "Optional" if is_python => Type::either(arguments.into_iter().chain([Type::nothing()])),
            "Union" if is_python => Type::either(arguments),
            "Annotated" | "Final" | "ClassVar" | "Required" | "NotRequired" if is_python => {
                arguments.remove(0)
            }
            "Readonly" | "PropsWithChildren" => arguments.remove(0),
            "FC" | "FunctionComponent" => {
                let parameters = vec![Member::new("", arguments.remove(0), Marks::NONE)];
                Type::Function(vec![Callable { parameters, ..Callable::default() }])
            }
            _ => Type::named(self.usual_name(name), arguments),
        }
    }

    /// What a name stands for, if it is a type parameter of a declaration around it or Rust's `Self`.
    pub(super) fn parameter_named(self, name: Node<'a>) -> Option<Type> {
        let mut around = name.ancestors().take_while(|node| node.at > 0).take(32);
        if name.text() == "Self" {
            let owner = around.find(|node| node.kind() == "impl_item")?.field("type")?;
            return Some(self.by_name(last_name(owner)));
        }
        let lists =
            around.filter_map(|node| node.children().take(8).find(|it| it.role() == "type_parameters"));
        let is_it = |parameter: &Node<'_>| {
            parameter.text() == name.text() || parameter.fields("name").any(|own| own.text() == name.text())
        };
        let parameter = lists.flat_map(Node::named_children).find(is_it)?;
        Some(if self.is_in_bound { Type::Generic(Vec::new()) } else { self.bounded(parameter) })
    }

    fn bounded(self, parameter: Node<'a>) -> Type {
        let name = parameter.field("name").map(Node::text);
        let clause = parameter.parent().parent().child("where_clause").into_iter();
        let predicates =
            clause.flat_map(Node::named_children).filter(|it| it.field("left").map(Node::text) == name);
        let lists = [parameter].into_iter().chain(predicates);
        let lists = lists.filter_map(|it| it.field("bounds").or(it.field("constraint")).or(it.field("type")));
        let reader = Self { is_in_bound: true, ..self };
        let lists = lists.filter(|list| list.end() - list.at <= MAX_BOUND);
        Type::Generic(lists.flat_map(|list| reader.bounds(list)).collect())
    }

    /// Each of several bounds that all hold.
    pub(super) fn bounds(self, list: Node<'a>) -> Vec<Type> {
        let (mut found, mut open) = (Vec::new(), vec![list]);
        while let Some(node) = open.pop() {
            match node.kind() {
                "trait_bounds" | "abstract_type" | "bounded_type" => open.extend(node.named_children()),
                "removed_trait_bound" | "use_bounds" => (),
                "lifetime" if node.text() != "'static" => (),
                _ => found.push(self.deeper().type_of(node)),
            }
        }
        found.retain(|bound| !matches!(bound, Type::Any) && *bound != Type::Generic(Vec::new()));
        found
    }

    pub(super) fn generics(self, declaration: Node<'a>) -> Vec<Member> {
        let mut found = Vec::new();
        let list = declaration.field("type_parameters").into_iter();
        for parameter in list.flat_map(Node::named_children).take(MAX_MEMBERS) {
            let has_default = parameter.field("value").or(parameter.field("default_type")).is_some();
            let marks = Marks::OPTIONAL.when(has_default)
                | Marks::LIFETIME.when(parameter.kind() == "lifetime_parameter");
            let generic = Member { kind: self.bounded(parameter), marks, ..Member::default() };
            found.extend(std::iter::repeat_n(generic, parameter.fields("name").count().max(1)));
        }
        found
    }
}

/// The operands of a chain of one operator, in their order.
fn flattened(chain: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let (mut found, mut open) = (Vec::new(), vec![chain]);
    while let Some(node) = open.pop() {
        if node.kind() == chain.kind() { open.extend(node.named_children()) } else { found.push(node) }
    }
    found.into_iter().rev()
}
