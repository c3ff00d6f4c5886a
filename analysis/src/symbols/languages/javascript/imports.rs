//! What a file takes from other modules: `import`, `require` and `import()`.

use super::{is_function, says_type};
use crate::symbols::builder::Builder;
use crate::symbols::languages::names_in;
use crate::symbols::shape::Act;
use crate::symbols::syntax::Node;
use crate::symbols::{DEFAULT, Reference};

/// Functions that are given a module's loader, and take its default export.
const LAZY: [&str; 4] = ["lazy", "dynamic", "loadable", "defineAsyncComponent"];

pub fn read<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    root.walk().for_each(|node| read_variables(node, builder));
    for node in root.walk() {
        match node.kind() {
            "import_statement" => read_import(node, builder),
            "call_expression" if let Some(module) = loaded_module(node) => read_value(node, module, builder),
            _ => (),
        }
    }
    // `const { a } = ns` and `ns["a"]` name an export without a dot.
    let is_taken_apart = |node: &Node<'_>| {
        node.kind() == "identifier"
            && match (node.parent().kind(), node.role()) {
                ("variable_declarator", "value") => node.parent().child("object_pattern").is_some(),
                place => place == ("subscript_expression", "object"),
            }
    };
    for node in root.walk().filter(is_taken_apart) {
        if let Some(module) = builder.bindings.get(node).filter(|bound| bound.path.is_empty()) {
            read_value(node, module.clone(), builder);
        }
    }
}

fn read_variables<'a>(node: Node<'a>, builder: &mut Builder<'a>) {
    let (pattern, scope) = match (node.kind(), node.role()) {
        ("variable_declarator", _) => (node.field("name").unwrap_or(node), scope_of(node)),
        ("identifier", "parameter") => (node, node.scope()),
        // The parameters of a function's type belong to no scope.
        ("formal_parameters", _) if is_function(node.parent()) => {
            let names = node.named_children().flat_map(|it| names_in(it.field("pattern").unwrap_or(it)));
            return names.for_each(|name| builder.bindings.add_variable(name, node.parent()));
        }
        _ => return,
    };
    names_in(pattern).into_iter().for_each(|name| builder.bindings.add_variable(name, scope));
}

/// A `var` belongs to its function, whichever block it is in.
fn scope_of(declarator: Node<'_>) -> Node<'_> {
    let is_var = declarator.parent().kind() == "variable_declaration";
    declarator.scopes().find(|scope| !is_var || scope.at == 0 || is_function(*scope)).unwrap_or(declarator)
}

fn read_import<'a>(statement: Node<'a>, builder: &mut Builder<'a>) {
    builder.note_import(statement);
    let source = statement.child("import_require_clause").unwrap_or(statement).field("source");
    let Some(module) = source.map(Node::unquoted).filter(|module| !module.is_empty()) else { return };
    for node in statement.walk() {
        let (local, path) = match (node.parent().kind(), node.kind()) {
            ("import_clause", "identifier") => (node, Some(DEFAULT)),
            ("namespace_import" | "import_require_clause", "identifier") => (node, None),
            (_, "import_specifier") => {
                let Some(name) = node.field("name") else { continue };
                (node.field("alias").unwrap_or(name), Some(name.unquoted()))
            }
            _ => continue,
        };
        builder.bind(local.text(), Reference::new(module, path.as_slice()), node);
        if says_type(statement) || says_type(node) {
            builder.type_bindings.insert(local.text());
        }
    }
}

/// The module of `require("…")` or `import("…")`.
pub fn loaded_module(call: Node<'_>) -> Option<Reference> {
    call.field("function").filter(|function| matches!(function.text(), "require" | "import"))?;
    let argument = call.field("arguments")?.named_children().next()?;
    let is_fixed = matches!(argument.kind(), "string" | "template_string") && !argument.text().contains("${");
    Some(Reference::new(argument.unquoted(), &[])).filter(|loaded| is_fixed && !loaded.module.is_empty())
}

/// Follows an expression that stands for `target` out to whatever takes names from it.
fn read_value<'a>(mut value: Node<'a>, mut target: Reference, builder: &mut Builder<'a>) {
    loop {
        let parent = value.parent();
        let pattern = match (parent.kind(), value.role()) {
            ("await_expression" | "parenthesized_expression" | "as_expression", _) => None,
            ("member_expression" | "subscript_expression", "object") => {
                let index = parent.field("index").filter(|index| index.kind() == "string");
                let Some(name) = parent.field("property").or(index) else { break };
                if name.text() == "then" && target.path.is_empty() {
                    let Some(parameter) = first_parameter(parent.parent()) else { break };
                    Some(parameter)
                } else {
                    target = target.then(&[name.unquoted()]);
                    None
                }
            }
            ("variable_declarator", "value") => parent.field("name"),
            ("assignment_expression", "right") => {
                let is_new =
                    |left: &Node<'a>| left.field("object").is_none() && builder.bindings.get(*left).is_none();
                let Some(left) = parent.field("left").filter(is_new) else { break };
                Some(left)
            }
            ("array", _) => {
                let Some(place) = place_after_all(value) else { break };
                Some(place)
            }
            ("call_expression", "function") if target.path.is_empty() => {
                return builder.note_value(target.then(&[DEFAULT]), value);
            }
            ("arrow_function", "body") if target.path.is_empty() && is_lazy(parent.parent().parent()) => {
                return builder.note_act(target.then(&[DEFAULT]), value, Act::Whole);
            }
            _ => break,
        };
        if let Some(pattern) = pattern {
            return bind_pattern(pattern, &target, builder);
        }
        value = parent;
    }
    builder.note_value(target, value);
}

fn is_lazy(call: Node<'_>) -> bool {
    call.field("function")
        .is_some_and(|callee| LAZY.contains(&callee.field("property").unwrap_or(callee).text()))
}

/// The part of the pattern that `item` ends up in, in `const [a, b] = await Promise.all([…])`.
fn place_after_all(item: Node<'_>) -> Option<Node<'_>> {
    let call = item.parent().parent().parent();
    call.field("function").filter(|callee| callee.text() == "Promise.all")?;
    let pattern = match call.parent() {
        then if then.kind() == "member_expression" => first_parameter(then.parent()),
        awaited => awaited.parent().field("name"),
    };
    // Commas give the place, since a pattern may have holes.
    let place = |part: Node<'_>| {
        let earlier = part.parent().children().take_while(|other| other.at < part.at).take(64);
        earlier.filter(|other| other.kind() == ",").count()
    };
    let mut parts = pattern.filter(|pattern| pattern.kind() == "array_pattern")?.named_children().take(30);
    parts.find(|part| place(*part) == place(item))
}

/// The first parameter of the function that is passed to `call`.
fn first_parameter(call: Node<'_>) -> Option<Node<'_>> {
    let function = call.field("arguments")?.named_children().next()?;
    let parameter =
        function.field("parameter").or_else(|| function.field("parameters")?.named_children().next())?;
    Some(parameter.field("pattern").unwrap_or(parameter))
}

fn bind_pattern<'a>(pattern: Node<'a>, target: &Reference, builder: &mut Builder<'a>) {
    let mut bind = |local: Node<'a>, target: Reference, at: Node<'a>| {
        builder.bind_in(builder.bindings.home_of(local), local.text(), target, at);
    };
    if pattern.kind() == "identifier" {
        return bind(pattern, target.clone(), pattern);
    }
    for part in pattern.named_children().filter(|_| pattern.kind() == "object_pattern") {
        let name = part.field("key").or(part.field("left")).unwrap_or(part);
        if part.kind() != "rest_pattern" {
            bind(part.field("value").unwrap_or(name), target.then(&[name.unquoted()]), part);
        }
    }
}
