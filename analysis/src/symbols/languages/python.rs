//! Python. Every top-level name can be imported, and so can every name that a module imports.

use super::{Family, Language};
use crate::symbols::builder::Builder;
use crate::symbols::syntax::Node;
use crate::symbols::{EVERYTHING, Reference};

/// Base classes that give a class none of the members that its author would write.
const BARE: [&str; 9] =
    ["object", "ABC", "Generic", "Protocol", "Enum", "IntEnum", "StrEnum", "NamedTuple", "TypedDict"];

pub const PYTHON: Language = Language {
    name: "python",
    family: Family::Python,
    extensions: &["py", "pyi"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    declarations: &[
        ("function_definition", "name"),
        ("class_definition", "name"),
        ("assignment", "left"),
        ("type_alias_statement", "left"),
    ],
    wrappers: &[
        "decorated_definition",
        "expression_statement",
        "if_statement",
        "elif_clause",
        "else_clause",
        "try_statement",
        "except_clause",
        "finally_clause",
        "with_statement",
        "block",
    ],
    bodies: &[
        ("function_definition", "body"),
        ("class_definition", "body"),
        ("default_parameter", "value"),
        ("typed_default_parameter", "value"),
    ],
    holders: &[("assignment", "right"), ("type_alias_statement", "right")],
    blocks: &[],
    functions: &["function_definition"],
    classes: &["class_definition"],
    methods: &["function_definition", "assignment"],
    constructors: &["__init__"],
    reserved: &[],
    references: &["identifier"],
    separators: &["."],
    variables: &[
        ("assignment", "left"),
        ("for_statement", "left"),
        ("for_in_clause", "left"),
        ("parameters", ""),
        ("typed_parameter", ""),
        ("default_parameter", "name"),
        ("typed_default_parameter", "name"),
        ("keyword_argument", "name"),
    ],
    types: &[],
    groupings: &["parenthesized_expression"],
    literals: &["string_content"],
    quotes: &["string_start", "string_end"],
    prose: &[],
    is_comment: is_docstring,
    is_internal: |_| false,
    inherits,
    is_exported: |node| node.field("left").is_none_or(|name| name.text() != "__all__"),
    read_imports,
    read_exports: |_, _| (),
};

fn is_docstring(node: Node<'_>) -> bool {
    let is_statement = |node: Node<'_>| node.parent().kind() == "block";
    match node.kind() {
        "expression_statement" => node.children().all(|child| child.kind() == "string"),
        kind => kind == "string" && is_statement(node),
    }
}

fn inherits(class: Node<'_>) -> bool {
    let mut bases = class.field("superclasses").into_iter().flat_map(Node::named_children);
    bases.any(|base| {
        let base = base.field("value").filter(|_| base.kind() == "subscript").unwrap_or(base);
        base.kind() != "keyword_argument" && !BARE.contains(&base.field("attribute").unwrap_or(base).text())
    })
}

fn read_imports<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    let is_import = |node: &Node<'_>| matches!(node.kind(), "import_statement" | "import_from_statement");
    for statement in root.walk().filter(is_import) {
        builder.note_import(statement);
        let from = statement.field("module_name").map(Node::text);
        let is_top_level = statement.ancestors().all(|node| node.kind() != "function_definition");
        if let Some(module) = from.filter(|_| statement.child("wildcard_import").is_some()) {
            builder.link(EVERYTHING, Reference::new(module, &[]), statement);
        }
        for item in statement.fields("name") {
            let (name, alias) =
                (item.field("name").unwrap_or(item).text(), item.field("alias").map(Node::text));
            let package = name.split('.').next().unwrap_or(name);
            let (local, target) = match (from, alias) {
                (Some(module), _) => (alias.unwrap_or(name), Reference::new(module, &[name])),
                (None, Some(alias)) => (alias, Reference::new(name, &[])),
                (None, None) => (package, Reference::new(package, &[])),
            };
            if is_top_level {
                builder.link(local, target.clone(), item);
            }
            builder.bind(local, target, item);
        }
    }
}
