//! JavaScript and TypeScript, with both ES modules and CommonJS.

use super::{Family, Language};
use crate::symbols::builder::Builder;
use crate::symbols::syntax::Node;
use crate::symbols::{DEFAULT, EVERYTHING, Reference};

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
        ("variable_declarator", "value"),
        ("public_field_definition", "value"),
        ("export_statement", "value"),
        ("assignment_expression", "right"),
        ("pair", "value"),
    ],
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
    ],
    constructors: &["constructor"],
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
    is_remark: |node| node.kind() == "comment",
    is_exported: |node| export_of(node).is_some_and(|export| export.child(DEFAULT).is_none()),
    read_imports,
    read_exports,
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

fn read_imports<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    for node in root.walk() {
        match node.kind() {
            "import_statement" => read_import(node, builder),
            "call_expression" => {
                loaded_module(node).into_iter().for_each(|module| read_value(node, module, builder));
            }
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
        if let Some(module) = builder.bindings.get(node.text()).filter(|bound| bound.path.is_empty()) {
            read_value(node, module.clone(), builder);
        }
    }
}

fn read_import<'a>(statement: Node<'a>, builder: &mut Builder<'a>) {
    builder.is_import(statement);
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

/// Whether an import, an export or one of their names has the keyword `type`.
fn says_type(node: Node<'_>) -> bool {
    node.children().any(|part| part.kind() == "type" && part.role().is_empty())
}

/// The module of `require("…")` or `import("…")`.
fn loaded_module(call: Node<'_>) -> Option<Reference> {
    call.field("function").filter(|function| matches!(function.text(), "require" | "import"))?;
    let argument = call.field("arguments")?.named_children().next()?;
    let is_fixed = matches!(argument.kind(), "string" | "template_string") && !argument.text().contains("${");
    Some(Reference::new(argument.unquoted(), &[])).filter(|loaded| is_fixed && !loaded.module.is_empty())
}

/// Follows an expression that stands for `target` out to whatever takes names from it.
fn read_value<'a>(mut value: Node<'a>, mut target: Reference, builder: &mut Builder<'a>) {
    loop {
        let parent = value.parent();
        match (parent.kind(), value.role()) {
            ("await_expression" | "parenthesized_expression" | "as_expression", _) => (),
            ("member_expression" | "subscript_expression", "object") => {
                let index = parent.field("index").filter(|index| index.kind() == "string");
                let Some(name) = parent.field("property").or(index) else { break };
                if name.text() == "then" && target.path.is_empty() {
                    return first_parameter(parent.parent())
                        .into_iter()
                        .for_each(|pattern| bind_pattern(pattern, &target, builder));
                }
                target = target.then(&[name.unquoted()]);
            }
            ("variable_declarator", "value") => {
                return parent
                    .field("name")
                    .into_iter()
                    .for_each(|name| bind_pattern(name, &target, builder));
            }
            ("call_expression", "function") if target.path.is_empty() => target = target.then(&[DEFAULT]),
            _ => break,
        }
        value = parent;
    }
    builder.note_use(target, value);
}

/// The first parameter of the function that is passed to `call`.
fn first_parameter(call: Node<'_>) -> Option<Node<'_>> {
    let function = call.field("arguments")?.named_children().next()?;
    let parameter =
        function.field("parameter").or_else(|| function.field("parameters")?.named_children().next())?;
    Some(parameter.field("pattern").unwrap_or(parameter))
}

fn bind_pattern<'a>(pattern: Node<'a>, target: &Reference, builder: &mut Builder<'a>) {
    if pattern.kind() == "identifier" {
        return builder.bind(pattern.text(), target.clone(), pattern);
    }
    for part in pattern.named_children().filter(|_| pattern.kind() == "object_pattern") {
        let name = part.field("key").or(part.field("left")).unwrap_or(part);
        if part.kind() != "rest_pattern" {
            builder.bind(part.field("value").unwrap_or(name).text(), target.then(&[name.unquoted()]), part);
        }
    }
}

fn read_exports<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    for statement in root.named_children() {
        builder.is_type_only = false;
        match statement.kind() {
            "export_statement" => read_export(statement, builder),
            "expression_statement" => {
                let assignments = statement.child("assignment_expression");
                let next =
                    |outer: &Node<'a>| outer.field("right").filter(|inner| inner.kind() == outer.kind());
                for assignment in std::iter::successors(assignments, next).take(8) {
                    read_assignment(assignment, builder);
                }
            }
            _ => (),
        }
    }
}

fn read_export<'a>(statement: Node<'a>, builder: &mut Builder<'a>) {
    let module = statement.field("source").map(Node::unquoted);
    if let Some(clause) = statement.child("export_clause") {
        builder.is_import(statement);
        for specifier in clause.named_children() {
            let mut names = specifier.children().filter(|part| !part.role().is_empty()).map(Node::unquoted);
            let Some(original) = names.next() else { continue };
            let name = names.next().unwrap_or(original);
            builder.is_type_only = says_type(statement) || says_type(specifier);
            match module {
                Some(module) => {
                    builder.note_use(Reference::new(module, &[original]), specifier);
                    builder.link(name, Reference::new(module, &[original]), specifier);
                }
                None => drop(export_local(name, original, specifier, builder)),
            }
        }
    } else if let Some(module) = module {
        // The grammar does not know `export type *`, and leaves the `type` out as an error.
        let keyword = statement.child("ERROR").filter(|error| error.text() == "type");
        builder.excused.extend(keyword.map(|error| error.at));
        builder.is_type_only = keyword.is_some();
        let alias = statement.child("namespace_export").and_then(|export| export.children().last());
        builder.link(alias.map_or(EVERYTHING, Node::unquoted), Reference::new(module, &[]), statement);
    } else if let Some(declaration) = statement.field("declaration") {
        if statement.child(DEFAULT).is_some() {
            builder.declare(DEFAULT, declaration.field("name").map_or(DEFAULT, Node::text), declaration);
        }
    } else if let Some(value) = statement.field("value") {
        export_value(DEFAULT, value, statement, builder);
    } else if let Some(value) = statement.child("=").and(statement.named_children().last()) {
        export_whole(value, statement, builder);
    }
}

/// Exports what the file knows as `local`, and says whether it knows anything by that name.
fn export_local<'a>(name: &str, local: &str, at: Node<'a>, builder: &mut Builder<'a>) -> bool {
    if let Some(target) = builder.bindings.get(local).cloned() {
        builder.is_type_only |= builder.type_bindings.contains(local);
        builder.link(name, target, at);
        return true;
    }
    let nodes = builder.locals.get(local).cloned().unwrap_or_default();
    nodes.iter().for_each(|node| builder.declare(name, local, *node));
    builder.note_listing(name, at);
    !nodes.is_empty()
}

/// `holder` is the statement or the property that gives `value` its name.
fn export_value<'a>(name: &str, value: Node<'a>, holder: Node<'a>, builder: &mut Builder<'a>) {
    let member = value.field("object").and_then(loaded_module).zip(value.field("property"));
    if let Some(target) = loaded_module(value).or(member.map(|(module, name)| module.then(&[name.text()]))) {
        builder.link(name, target, holder);
    } else if !(value.is_leaf() && export_local(name, value.text(), holder, builder)) {
        builder.declare(name, name, if value.kind() == "class" { value } else { holder });
    }
}

fn read_assignment<'a>(assignment: Node<'a>, builder: &mut Builder<'a>) {
    let (Some(left), Some(value)) = (assignment.field("left"), assignment.field("right")) else { return };
    let is_exports = |node: Node<'_>| matches!(node.text(), "exports" | "module.exports");
    if left.text() == "module.exports" {
        export_whole(value, assignment, builder);
    } else if let Some(name) =
        left.field("object").filter(|object| is_exports(*object)).and(left.field("property"))
    {
        export_value(name.text(), value, assignment, builder);
    }
}

/// `module.exports = value`, or TypeScript's `export = value`.
fn export_whole<'a>(value: Node<'a>, holder: Node<'a>, builder: &mut Builder<'a>) {
    let function = value.field("function").map(Node::text);
    match value.field("arguments").filter(|_| matches!(function, Some("Object.freeze" | "Object.assign"))) {
        Some(parts) => parts.named_children().for_each(|part| export_part(part, holder, builder)),
        None => export_part(value, holder, builder),
    }
}

fn export_part<'a>(value: Node<'a>, holder: Node<'a>, builder: &mut Builder<'a>) {
    let whole_module = |value: Node<'a>, builder: &Builder<'a>| {
        loaded_module(value).or(builder
            .bindings
            .get(value.text())
            .filter(|bound| bound.path.is_empty())
            .cloned())
    };
    if let Some(module) = whole_module(value, builder) {
        builder.link(DEFAULT, module.then(&[DEFAULT]), holder);
        return builder.link(EVERYTHING, module, holder);
    }
    let named = builder.locals.get(value.text()).and_then(|nodes| nodes.first()?.field("value"));
    let Some(object) = named.into_iter().chain([value]).find(|node| node.kind() == "object") else {
        return export_value(DEFAULT, value, holder, builder);
    };
    for property in object.named_children() {
        let name = property.field("key").or(property.field("name")).unwrap_or(property).unquoted();
        match property.kind() {
            "spread_element" => {
                let module = property.named_children().next().and_then(|inner| whole_module(inner, builder));
                module.into_iter().for_each(|module| builder.link(EVERYTHING, module, property));
            }
            _ => export_value(name, property.field("value").unwrap_or(property), property, builder),
        }
    }
}
