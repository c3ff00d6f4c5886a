//! What a file gives to other modules by `export`.

use super::imports::loaded_module;
use super::{commonjs, says_type};
use crate::symbols::builder::Builder;
use crate::symbols::syntax::Node;
use crate::symbols::{DEFAULT, EVERYTHING, Reference};

pub fn read<'a>(root: Node<'a>, builder: &mut Builder<'a>) {
    for statement in root.children().filter(|statement| statement.kind() == "export_statement") {
        read_export(statement, builder);
        builder.is_type_only = false;
    }
    commonjs::read(root, builder);
}

fn read_export<'a>(statement: Node<'a>, builder: &mut Builder<'a>) {
    let module = statement.field("source").map(Node::unquoted);
    if let Some(clause) = statement.child("export_clause") {
        builder.note_import(statement);
        for specifier in clause.named_children() {
            let mut names = specifier.children().filter(|part| !part.role().is_empty());
            let Some(original) = names.next() else { continue };
            let name = names.next().unwrap_or(original).unquoted();
            builder.is_type_only = says_type(statement) || says_type(specifier);
            match module.map(|module| Reference::new(module, &[original.unquoted()])) {
                Some(target) => {
                    builder.note_use(target.clone(), specifier);
                    builder.link(name, target, specifier);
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
    }
}

/// Exports what the file knows as `local`, and says whether it knows anything by that name.
fn export_local<'a>(name: &str, local: Node<'a>, at: Node<'a>, builder: &mut Builder<'a>) -> bool {
    if let Some(target) = builder.bindings.get(local).cloned() {
        builder.is_type_only |= builder.type_bindings.contains(local.text());
        builder.link(name, target, at);
        return true;
    }
    let nodes = builder.locals.get(local.text()).cloned().unwrap_or_default();
    nodes.iter().for_each(|node| builder.declare(name, local.text(), *node));
    builder.note_listing(name, at);
    !nodes.is_empty()
}

/// `holder` is the statement or the property that gives `value` its name.
pub fn export_value<'a>(name: &str, value: Node<'a>, holder: Node<'a>, builder: &mut Builder<'a>) {
    let member = value.field("object").and_then(loaded_module).zip(value.field("property"));
    if let Some(target) = loaded_module(value).or(member.map(|(module, name)| module.then(&[name.text()]))) {
        builder.link(name, target, holder);
    } else if !(value.is_leaf() && export_local(name, value, holder, builder)) {
        builder.declare(name, name, holder);
    }
}
