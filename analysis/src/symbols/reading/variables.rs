//! Where each variable is declared and where it is spelled, so that a value can be followed through one.

use std::collections::HashMap;

use crate::symbols::syntax::Node;

/// The nodes that declare a variable, with the field that names it.
const BINDERS: [(&str, &str); 14] = [
    ("variable_declarator", "name"),
    ("required_parameter", "pattern"),
    ("optional_parameter", "pattern"),
    ("arrow_function", "parameter"),
    ("for_in_statement", "left"),
    ("assignment", "left"),
    ("typed_parameter", ""),
    ("typed_default_parameter", "name"),
    ("let_declaration", "pattern"),
    ("parameter", "pattern"),
    ("for_expression", "pattern"),
    ("parameter_declaration", "name"),
    ("var_spec", "name"),
    ("short_var_declaration", "left"),
];
/// A variable is known no further than the nearest of these around it.
const SCOPES: [&str; 14] = [
    "statement_block",
    "arrow_function",
    "function_declaration",
    "function_expression",
    "method_definition",
    "function_definition",
    "class_definition",
    "function_item",
    "closure_expression",
    "match_arm",
    "method_declaration",
    "func_literal",
    "function_type",
    "method_signature",
];

const MEMBERS: [&str; 6] = [
    "field_declaration",
    "function_item",
    "public_field_definition",
    "property_signature",
    "method_definition",
    "method_declaration",
];

pub struct Variables<'a> {
    /// The first declaration of each field and method.
    members: HashMap<&'a str, Node<'a>>,
    tokens: HashMap<&'a str, Vec<Node<'a>>>,
    /// Each token that declares a name, with the scope that it has it in.
    binders: HashMap<&'a str, Vec<(Node<'a>, Node<'a>)>>,
}

fn scope_of(binder: Node<'_>) -> Node<'_> {
    let is_scope = |node: &Node<'_>| {
        // Python's blocks are no scopes.
        node.at == 0
            || SCOPES.contains(&node.kind())
            || node.kind() == "block" && node.text().starts_with('{')
    };
    binder.ancestors().find(is_scope).unwrap_or(binder)
}

/// The node that declares or assigns `token`, with Go's list of names passed over.
pub fn holder_of(token: Node<'_>) -> Node<'_> {
    if token.parent().kind() == "expression_list" { token.parent().parent() } else { token.parent() }
}

fn is_binder(token: Node<'_>) -> bool {
    let (parent, holder) = (token.parent(), holder_of(token));
    let role = if parent.at == holder.at { token.role() } else { parent.role() };
    BINDERS.contains(&(holder.kind(), role))
        || parent.kind().ends_with("parameters")
        || parent.kind().ends_with("_pattern") && !matches!(role, "type" | "right")
}

impl<'a> Variables<'a> {
    pub fn of(root: Node<'a>) -> Self {
        let (mut tokens, mut binders) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        let mut members = HashMap::new();
        for token in root.walk() {
            if token.role() == "name" && MEMBERS.contains(&token.parent().kind()) {
                members.entry(token.text()).or_insert(token.parent());
            }
            match token.kind() {
                "identifier" if is_binder(token) => {
                    binders.entry(token.text()).or_default().push((token, scope_of(token)))
                }
                "identifier" if token.role() == "attribute" || token.role() == "name" => (),
                "identifier" | "shorthand_property_identifier" => {
                    tokens.entry(token.text()).or_default().push(token)
                }
                _ => (),
            }
        }
        Self { members, tokens, binders }
    }

    pub fn member(&self, name: &str) -> Option<Node<'a>> {
        self.members.get(name).copied()
    }

    /// The places that spell the variable which `binder` declares.
    pub fn spellings(&self, binder: Node<'a>) -> &[Node<'a>] {
        let all = self.tokens.get(binder.text()).map_or(&[][..], Vec::as_slice);
        let [start, end] =
            [binder.at, scope_of(binder).end()].map(|at| all.partition_point(|token| token.at < at));
        &all[start..end.max(start)]
    }

    /// The token that declares the variable which `token` spells.
    pub fn binder(&self, token: Node<'a>) -> Option<Node<'a>> {
        let all = self.binders.get(token.text())?;
        let earlier = all[..all.partition_point(|(binder, _)| binder.at < token.at)].iter().rev().take(64);
        // In `let x = x.y`, the second is still the earlier variable.
        let is_ready = |binder: Node<'_>| {
            holder_of(binder).field("body").is_some() || holder_of(binder).end() <= token.at
        };
        earlier
            .filter(|(binder, scope)| token.at < scope.end() && is_ready(*binder))
            .map(|(binder, _)| *binder)
            .next()
    }
}
