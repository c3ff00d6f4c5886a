//! What a function takes and gives.

use super::{MAX_MEMBERS, Reader, is_decorated};
use crate::symbols::Family;
use crate::symbols::shape::{Callable, FUTURE, Marks, Member, Record, TUPLE, Type};
use crate::symbols::syntax::Node;

impl<'a> Reader<'a> {
    pub(super) fn callable(self, function: Node<'a>) -> Callable {
        let says =
            |word: &str| function.child("function_modifiers").unwrap_or(function).child(word).is_some();
        let is_overload = matches!(function.kind(), "function_signature" | "method_signature")
            || is_decorated(function, &["overload"]);
        let marks = Marks::UNSAFE.when(says("unsafe"))
            | Marks::CONSTANT.when(says("const"))
            | Marks::OVERLOAD.when(is_overload)
            | Marks::LAX.when(self.language.name == "javascript");
        let mut callable = Callable { generics: self.generics(function), marks, ..Callable::default() };
        let list = function.field("parameters").into_iter().flat_map(Node::named_children);
        for parameter in list.chain(function.field("parameter")).take(MAX_MEMBERS) {
            match self.language.family {
                Family::JavaScript => callable.parameters.extend(self.script_parameter(parameter)),
                Family::Python => self.python_parameter(parameter, &mut callable.parameters),
                Family::Rust => self.rust_parameter(parameter, &mut callable),
                Family::Go => callable.parameters.extend(self.go_parameters(parameter)),
            }
        }
        let has_receiver = callable.parameters.first().is_some_and(|first| !first.marks.has(Marks::REST));
        if has_receiver && is_bound(function) {
            callable.parameters.remove(0);
        }
        let reads_arguments = |node: Node<'_>| node.kind() == "identifier" && node.text() == "arguments";
        if marks.has(Marks::LAX) && function.walk().any(reads_arguments) {
            callable.parameters.push(Member::new("", Type::Unknown, Marks::REST));
        }
        callable.result = self.result(function);
        if says("async") && callable.result.arguments_of(FUTURE).is_none() && !says("*") {
            callable.result = Type::named(FUTURE, vec![callable.result]);
        } else if says("*") && callable.result == Type::Unknown {
            callable.result = Type::named("Generator", Vec::new());
        }
        callable
    }

    fn result(self, function: Node<'a>) -> Type {
        let Some(result) = function.field("return_type").or(function.field("result")) else {
            return if self.is(Family::Rust) || self.is(Family::Go) {
                Type::nothing()
            } else {
                Type::Unknown
            };
        };
        if result.kind() == "parameter_list" {
            let results = result.named_children().flat_map(|result| self.go_parameters(result));
            let mut all: Vec<Type> = results.map(|result| result.kind).collect();
            return if all.len() == 1 { all.remove(0) } else { Type::named(TUPLE, all) };
        }
        let found = self.type_of(result);
        // `impl Future<Output = T>` is what an `async fn` gives.
        let output = result.walk().find(|node| node.kind() == "type_binding");
        match (&found, output) {
            (Type::Generic(bounds), Some(output))
                if bounds.iter().any(|it| it.arguments_of("Future").is_some()) =>
            {
                Type::named(FUTURE, vec![self.annotation(output)])
            }
            _ => found,
        }
    }

    fn script_parameter(self, node: Node<'a>) -> Option<Member> {
        let pattern = node.field("pattern").or(node.field("left")).unwrap_or(node);
        let is_optional = matches!(node.kind(), "optional_parameter" | "assignment_pattern")
            || node.field("value").is_some();
        let (kind, marks) = (self.annotation(node), Marks::OPTIONAL.when(is_optional));
        Some(match (pattern.kind(), kind) {
            ("this", _) => return None,
            ("rest_pattern", Type::Named(_, mut items)) if items.len() == 1 => {
                Member::new("", items.remove(0), Marks::REST)
            }
            ("rest_pattern", _) => Member::new("", Type::Unknown, Marks::REST),
            ("object_pattern", Type::Unknown) => Member::new("", options(pattern).into(), marks),
            ("identifier", kind) => Member::new(pattern.text().trim_start_matches('_'), kind, marks),
            (_, kind) => Member::new("", kind, marks),
        })
    }

    fn python_parameter(self, node: Node<'a>, earlier: &mut Vec<Member>) {
        let name = match node.kind() {
            "typed_parameter" => node.named_children().next(),
            _ => node.field("name"),
        };
        let name = name.unwrap_or(node);
        let follows_star =
            std::iter::successors(node.previous(), |it| it.previous()).any(|it| it.text().starts_with('*'));
        let marks = match name.kind() {
            "keyword_separator" => return,
            "positional_separator" => {
                return earlier.iter_mut().for_each(|it| it.marks = it.marks.without(Marks::BY_NAME));
            }
            "list_splat_pattern" => Marks::REST,
            "dictionary_splat_pattern" => Marks::NAMED_REST | Marks::NOT_BY_PLACE,
            _ => {
                let optional = Marks::OPTIONAL.when(node.field("value").is_some());
                Marks::BY_NAME | optional | Marks::NOT_BY_PLACE.when(follows_star)
            }
        };
        earlier.push(Member::new(name.text(), self.annotation(node), marks));
    }

    fn rust_parameter(self, node: Node<'a>, callable: &mut Callable) {
        let pattern = node.field("pattern").map_or("", Node::text);
        match node.kind() {
            "attribute_item" => (),
            "variadic_parameter" => callable.parameters.push(Member::new("", Type::Unknown, Marks::REST)),
            kind if kind == "self_parameter" || pattern == "self" => {
                let way = match node.child("&") {
                    Some(_) => Marks::CHANGES_RECEIVER.when(node.child("mutable_specifier").is_some()),
                    None => Marks::TAKES_RECEIVER,
                };
                callable.marks = callable.marks | Marks::RECEIVER | way;
            }
            "parameter" => {
                let name = pattern.trim_start_matches('_');
                callable.parameters.push(Member::new(name, self.annotation(node), Marks::NONE));
            }
            _ => callable.parameters.push(Member::new("", self.type_of(node), Marks::NONE)),
        }
    }

    /// `a, b int` is two.
    fn go_parameters(self, node: Node<'a>) -> Vec<Member> {
        let marks = Marks::REST.when(node.kind() == "variadic_parameter_declaration");
        let names = node.fields("name").map(Node::text).chain(node.field("name").is_none().then_some(""));
        names.map(|name| Member::new(name.trim_start_matches('_'), self.annotation(node), marks)).collect()
    }
}

/// Whether a Python function is given its instance or class as its first argument.
fn is_bound(function: Node<'_>) -> bool {
    let mut around =
        function.ancestors().filter(|node| !matches!(node.kind(), "decorated_definition" | "block"));
    function.kind() == "function_definition"
        && around.next().is_some_and(|node| node.kind() == "class_definition")
        && !is_decorated(function, &["staticmethod"])
}

/// The options that a parameter with no type takes apart. Any of them may be left out, for all that it says.
fn options(pattern: Node<'_>) -> Record {
    let keys = pattern.named_children().filter(|part| part.kind() != "rest_pattern");
    let keys = keys.map(|part| part.field("key").or(part.field("left")).unwrap_or(part).unquoted());
    Record {
        members: keys.map(|key| Member::new(key, Type::Unknown, Marks::OPTIONAL)).collect(),
        marks: Marks::OPEN.when(pattern.child("rest_pattern").is_some()),
        ..Record::default()
    }
}
