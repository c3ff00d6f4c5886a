//! JavaScript and TypeScript, with both ES modules and CommonJS.

mod commonjs;
mod exports;
mod imports;

use super::{Family, Language};
use crate::symbols::DEFAULT;
use crate::symbols::syntax::Node;

pub const TYPESCRIPT: Language = Language {
    name: "typescript",
    family: Family::JavaScript,
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    declarations: &[
        ("function_declaration", "name"),
        ("generator_function_declaration", "name"),
        ("function_signature", "name"),
        ("class_declaration", "name"),
        ("abstract_class_declaration", "name"),
        ("interface_declaration", "name"),
        ("type_alias_declaration", "name"),
        ("enum_declaration", "name"),
        ("internal_module", "name"),
        ("variable_declarator", "name"),
    ],
    wrappers: &[
        "export_statement",
        "ambient_declaration",
        "expression_statement",
        "lexical_declaration",
        "variable_declaration",
    ],
    bodies: &[
        ("function_declaration", "body"),
        ("generator_function_declaration", "body"),
        ("function_expression", "body"),
        ("generator_function", "body"),
        ("arrow_function", "body"),
        ("method_definition", "body"),
        ("class_declaration", "body"),
        ("abstract_class_declaration", "body"),
        ("class", "body"),
        ("internal_module", "body"),
        ("assignment_pattern", "right"),
        ("object_assignment_pattern", "right"),
    ],
    holders: &[
        ("variable_declarator", "value"),
        ("public_field_definition", "value"),
        ("field_definition", "value"),
        ("export_statement", "value"),
        ("assignment_expression", "right"),
        ("pair", "value"),
        ("required_parameter", "value"),
        ("optional_parameter", "value"),
    ],
    blocks: &["statement_block", "for_statement"],
    functions: &[
        "function_declaration",
        "generator_function_declaration",
        "function_expression",
        "generator_function",
        "arrow_function",
        "method_definition",
    ],
    classes: &["class_declaration", "abstract_class_declaration", "class"],
    methods: &[
        "method_definition",
        "method_signature",
        "abstract_method_signature",
        "public_field_definition",
        "field_definition",
    ],
    constructors: &["constructor"],
    reserved: &["export"],
    references: &["identifier", "type_identifier", "shorthand_property_identifier"],
    separators: &[".", "?.", "optional_chain"],
    variables: &[
        ("variable_declarator", "name"),
        ("required_parameter", "pattern"),
        ("optional_parameter", "pattern"),
        ("arrow_function", "parameter"),
        ("formal_parameters", ""),
    ],
    types: &[
        "interface_declaration",
        "type_alias_declaration",
        "type_identifier",
        "nested_type_identifier",
        "type_query",
        "type_annotation",
        "type_arguments",
        "import_clause",
        "export_clause",
    ],
    groupings: &[
        "parenthesized_expression",
        "parenthesized_type",
        "formal_parameters",
        "required_parameter",
        "union_type",
        "empty_statement",
    ],
    literals: &[],
    quotes: &[],
    prose: &["jsx_text"],
    is_comment: |node| node.kind() == "comment",
    is_internal,
    inherits: |class| {
        class.child("class_heritage").is_some_and(|heritage| heritage.text().starts_with("extends"))
    },
    is_exported: |node| export_of(node).is_some_and(|export| export.child(DEFAULT).is_none()),
    read_imports: imports::read,
    read_exports: exports::read,
};

pub const TSX: Language = Language {
    name: "tsx",
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..TYPESCRIPT
};

pub const JAVASCRIPT: Language = Language {
    name: "javascript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    ..TYPESCRIPT
};

fn export_of(declaration: Node<'_>) -> Option<Node<'_>> {
    declaration.ancestors().find(|node| node.kind() == "export_statement")
}

fn is_function(node: Node<'_>) -> bool {
    TYPESCRIPT.functions.contains(&node.kind())
}

/// Whether an import, an export or one of their names has the keyword `type`.
fn says_type(node: Node<'_>) -> bool {
    node.children().any(|part| part.kind() == "type" && part.role().is_empty())
}

fn is_internal(node: Node<'_>) -> bool {
    match node.kind() {
        "decorator" | "override_modifier" => true,
        "accessibility_modifier" => node.text() == "public" || node.parent().kind().ends_with("_parameter"),
        kind => kind == "readonly" && node.parent().kind().ends_with("_parameter"),
    }
}
