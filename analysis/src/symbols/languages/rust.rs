//! Rust. A path has no module of its own: each of its names is looked up in the scope that the last one led to.

use super::{Family, Language};
use crate::symbols::builder::Builder;
use crate::symbols::syntax::Node;
use crate::symbols::{EVERYTHING, Reference};

pub const RUST: Language = Language {
    name: "rust",
    family: Family::Rust,
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    declarations: &[
        ("function_item", "name"),
        ("struct_item", "name"),
        ("enum_item", "name"),
        ("union_item", "name"),
        ("trait_item", "name"),
        ("type_item", "name"),
        ("const_item", "name"),
        ("static_item", "name"),
    ],
    wrappers: &[],
    bodies: &[("function_item", "body"), ("const_item", "value"), ("static_item", "value")],
    holders: &[],
    blocks: &["block", "declaration_list"],
    functions: &["function_item"],
    classes: &[],
    methods: &[],
    constructors: &[],
    reserved: &[],
    references: &["identifier", "type_identifier", "crate", "self", "super"],
    separators: &["::"],
    variables: &[
        ("let_declaration", "pattern"),
        ("parameter", "pattern"),
        ("for_expression", "pattern"),
        ("closure_parameters", ""),
        ("tuple_pattern", ""),
        ("tuple_struct_pattern", ""),
        ("enum_variant", "name"),
    ],
    types: &[],
    groupings: &["parenthesized_expression"],
    literals: &[],
    quotes: &[],
    prose: &[],
    is_comment: |node| {
        matches!(node.kind(), "visibility_modifier" | "attribute_item") || is_private_field(node)
    },
    is_internal: |node| node.kind() == "mutable_specifier" && node.parent().kind() == "parameter",
    inherits: |_| false,
    is_exported: is_public,
    read_imports,
    read_exports: read_methods,
};

fn is_public(item: Node<'_>) -> bool {
    item.child("visibility_modifier").is_some()
}

/// The fields of an enum's variant are public without saying so.
fn is_private_field(node: Node<'_>) -> bool {
    node.kind() == "field_declaration" && node.parent().parent().kind() == "struct_item" && !is_public(node)
}

fn read_methods<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    for block in root.children().filter(|item| item.kind() == "impl_item") {
        let Some(owner) = block.field("type").map(|owner| owner.field("type").unwrap_or(owner)) else {
            continue;
        };
        let owner = owner.field("name").unwrap_or(owner).text();
        if let Some(name) = block.field("trait") {
            builder.note_trait(owner, name.field("name").unwrap_or(name).text());
        }
        let items = block.field("body").into_iter().flat_map(Node::named_children);
        for (name, method) in items.filter_map(|item| Some((item.field("name")?.text(), item))) {
            if is_public(method) {
                builder.declare_method(owner, owner, name, method);
            } else if block.field("trait").is_some() {
                builder.note_member(owner, name);
            }
        }
    }
}

fn read_imports<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    for statement in root.children().filter(|node| node.kind() == "extern_crate_declaration") {
        builder.note_import(statement);
        if let Some((name, alias)) = statement.field("name").zip(statement.field("alias")) {
            let target = Reference::new("", &[if name.text() == "self" { "crate" } else { name.text() }]);
            builder.link(alias.text(), target.clone(), statement);
            builder.bind(alias.text(), target, statement);
        }
    }
    for statement in root.walk().filter(|node| node.kind() == "use_declaration") {
        builder.note_import(statement);
        let inline_modules = statement.ancestors().filter(|node| node.kind() == "mod_item").count();
        let mut trees: Vec<(Vec<&str>, Node<'a>)> =
            statement.fields("argument").map(|tree| (Vec::new(), tree)).collect();
        while let Some((mut path, tree)) = trees.pop() {
            let list = Some(tree).filter(|tree| tree.kind() == "use_list").or(tree.field("list"));
            let alias = tree.field("alias");
            let spelled = if list.is_some() || alias.is_some() { tree.field("path") } else { Some(tree) };
            let names =
                spelled.into_iter().flat_map(Node::walk).filter(|part| part.is_leaf() && part.is_named());
            path.extend(names.map(Node::text).take(16));
            if let Some(list) = list {
                let items = list.named_children().filter(|_| path.len() < 16);
                trees.extend(items.map(|inner| (path.clone(), inner)));
                continue;
            }
            // Inside `mod tests { … }`, `super` is this very file.
            let inner = path.iter().take(inline_modules).take_while(|name| **name == "super").count();
            path.drain(..inner);
            path.pop_if(|name| *name == "self");
            let Some(&last) = path.last() else { continue };
            let target = Reference::new("", &path);
            if tree.kind() == "use_wildcard" {
                builder.note_use(target.clone(), tree);
                builder.link(EVERYTHING, target, tree);
                continue;
            }
            let local = alias.map_or(last, Node::text);
            if statement.parent().at == root.at {
                builder.link(local, target.clone(), tree);
            }
            builder.bind(local, target, tree);
        }
    }
}
