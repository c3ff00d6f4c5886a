//! Whose member an access is of, as far as the file says.

use super::acts::{Actions, member_in};
use super::variables::holder_of;
use super::{is_capitalised, last_name};
use crate::symbols::Family;
use crate::symbols::shape::Word;
use crate::symbols::syntax::Node;
use crate::symbols::words::parts_of;

impl<'a> Actions<'a> {
    /// What the file calls `value`, if its `member` has a name that many types have, or one of the file's own.
    pub(super) fn nickname(&self, value: Node<'a>, member: &str) -> Option<String> {
        let is_common = parts_of(member).nth(1).is_none() || self.variables.member(member).is_some();
        let inward =
            |node: &Node<'a>| node.named_children().next().filter(|_| !node.kind().ends_with("identifier"));
        // A chain of calls that begins with a constructor is taken to go on with what that made.
        let mut chain = std::iter::successors(Some(value), inward).take(64);
        let name = chain.find_map(made_by).unwrap_or_else(|| match value.kind() {
            "call_expression" | "subscript_expression" | "index_expression" => {
                inward(&value).map_or("", last_name)
            }
            _ => last_name(value),
        });
        is_common.then(|| parts_of(name).last().unwrap_or_default().to_lowercase())
    }

    /// The names in the type of `value`, or none if the file does not say what that is.
    pub(super) fn owners(&self, value: Node<'a>) -> Vec<Word> {
        let names = |kind: Node<'a>| {
            let all: Vec<_> = kind
                .walk()
                .filter(|it| it.is_leaf() && (it.is_named() || it.parent().kind() == "predefined_type"))
                .take(16)
                .collect();
            let is_open = |name: &Node<'a>| match name.text() {
                "Self" | "any" | "Any" | "typeof" | "ReturnType" => true,
                _ => self.reader.parameter_named(*name).is_some(),
            };
            // `Config["server"]` is some other type than those that it names.
            let is_known = !all.iter().any(is_open) && !kind.walk().any(|it| it.kind() == "lookup_type");
            all.iter().filter(|_| is_known).map(|name| Word::new(name.unquoted())).collect()
        };
        if matches!(value.text(), "this" | "self" | "Self" | "cls" | "super" | "super()") {
            let is_home =
                |it: &Node<'_>| it.kind() == "impl_item" || self.reader.language.classes.contains(&it.kind());
            let Some(home) = value.ancestors().find(is_home) else { return Vec::new() };
            let name = home.field("name").or(home.field("type"));
            return name.map(|name| Word::new(last_name(name))).into_iter().collect();
        }
        let is_own = |object: Node<'_>| matches!(object.text(), "this" | "self");
        if let Some(field) = member_in(value).filter(|_| value.named_children().next().is_some_and(is_own)) {
            return self
                .variables
                .member(field.text())
                .and_then(|it| it.field("type"))
                .map_or(Vec::new(), names);
        }
        if value.kind() != "identifier" {
            return made_by(value).map(Word::new).into_iter().collect();
        }
        let Some(holder) = self.variables.binder(value).map(holder_of) else {
            let is_global = self.reader.is(Family::JavaScript)
                && matches!(value.text(), "console" | "process" | "document" | "window");
            let is_type = is_capitalised(value.text())
                && value.text().contains(char::is_lowercase)
                && !self.reader.is(Family::Go);
            return Vec::from_iter((is_type || is_global).then(|| Word::new(value.text())));
        };
        match holder.field("type").filter(|_| !holder.kind().ends_with("_pattern")) {
            Some(kind) => names(kind),
            None if holder.kind().starts_with("for_") => Vec::new(),
            None => holder
                .field("value")
                .or(holder.field("right"))
                .and_then(made_by)
                .map(Word::new)
                .into_iter()
                .collect(),
        }
    }
}

/// The type that an expression plainly makes.
fn made_by(value: Node<'_>) -> Option<&str> {
    match value.kind() {
        "new_expression" => value.field("constructor").map(last_name),
        "struct_expression" => value.field("name").map(last_name).filter(|name| *name != "Self"),
        "composite_literal" => value.field("type").map(last_name),
        "unary_expression" | "expression_list" if value.named_children().nth(1).is_none() => {
            value.named_children().next().filter(|inner| inner.kind() != value.kind()).and_then(made_by)
        }
        "call" => value.field("function").map(last_name).filter(|name| is_capitalised(name)),
        "call_expression" => {
            let path = value
                .field("function")
                .filter(|it| matches!(last_name(*it), "new" | "default"))?
                .field("path")?;
            Some(last_name(path)).filter(|name| !["Self", "Default", "Box", "Rc", "Arc"].contains(name))
        }
        kind @ ("array" | "string" | "list") => Some(kind),
        _ => None,
    }
}
