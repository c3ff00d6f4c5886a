//! Go. Every top-level name counts, since the other files of its package can use it.

use super::{Family, Language};
use crate::symbols::builder::Builder;
use crate::symbols::syntax::Node;
use crate::symbols::{EVERYTHING, Reference};

pub const GO: Language = Language {
    name: "go",
    family: Family::Go,
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    declarations: &[
        ("function_declaration", "name"),
        ("type_spec", "name"),
        ("type_alias", "name"),
        ("const_spec", "name"),
        ("var_spec", "name"),
    ],
    wrappers: &["type_declaration", "const_declaration", "var_declaration", "var_spec_list"],
    bodies: &[
        ("function_declaration", "body"),
        ("method_declaration", "body"),
        ("const_spec", "value"),
        ("var_spec", "value"),
    ],
    holders: &[],
    blocks: &[],
    functions: &["function_declaration", "method_declaration"],
    classes: &[],
    methods: &[],
    constructors: &[],
    reserved: &[],
    references: &["identifier", "type_identifier", "package_identifier"],
    separators: &["."],
    variables: &[
        ("short_var_declaration", "left"),
        ("range_clause", "left"),
        ("parameter_declaration", "name"),
        ("variadic_parameter_declaration", "name"),
        ("var_spec", "name"),
        ("const_spec", "name"),
    ],
    types: &[],
    groupings: &["parenthesized_expression"],
    literals: &[],
    quotes: &[],
    prose: &[],
    is_comment: |_| false,
    is_internal: |node| {
        is_unexported_field(node) || node.role() == "name" && node.parent().parent().role() == "receiver"
    },
    inherits: |_| false,
    is_exported: |node| node.field("name").is_some_and(|name| !matches!(name.text(), "_" | "init" | "main")),
    read_imports,
    read_exports: read_methods,
};

/// Only its own package sees it, so it is a member of its own and no part of its type's signature.
fn is_unexported_field(node: Node<'_>) -> bool {
    let is_unexported = |name: Node<'_>| !name.text().starts_with(char::is_uppercase);
    node.kind() == "field_declaration"
        && node.parent().parent().parent().kind() == "type_spec"
        && node.field("name").is_some()
        && node.fields("name").all(is_unexported)
}

fn read_methods<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    let types = GO.declared_in(root).into_iter().filter(|(_, node)| node.kind() == "type_spec");
    for (owner, declaration) in types {
        for field in declaration.walk().filter(|node| is_unexported_field(*node)) {
            let Some(kind) = field.field("type") else { continue };
            for name in field.fields("name").take(64) {
                builder.declare_method(owner, owner, name.text(), kind);
            }
        }
    }
    for method in root.children().filter(|node| node.kind() == "method_declaration") {
        let receiver = method.field("receiver").into_iter().flat_map(Node::walk);
        let owner = receiver.filter(|node| node.kind() == "type_identifier").map(Node::text).next();
        if let Some((owner, name)) = owner.zip(method.field("name")) {
            builder.declare_method(owner, owner, name.text(), method);
        }
    }
}

fn read_imports<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    for node in root.walk() {
        match node.kind() {
            "package_clause" => builder.note_import(node),
            // In `User{Name: name}`, the key is a field and not something of the package's.
            "literal_element" if node.role() == "key" && node.walk().count() == 2 && !is_in_map(node) => {
                builder.note_import(node);
            }
            "import_spec" => {
                builder.note_import(node);
                let Some(path) = node.field("path").map(Node::unquoted) else { continue };
                match node.field("name").map_or_else(|| package_name(path), Node::text) {
                    "." => builder.link(EVERYTHING, Reference::new(path, &[]), node),
                    name => builder.bind(name, Reference::new(path, &[]), node),
                }
            }
            _ => (),
        }
    }
}

fn is_in_map(key: Node<'_>) -> bool {
    let literal = key.parent().parent().parent();
    literal.field("type").is_some_and(|kind| matches!(kind.kind(), "map_type" | "slice_type" | "array_type"))
}

/// The name that a package has by convention: `billy` for `example.com/go-billy/v5`.
fn package_name(path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}
