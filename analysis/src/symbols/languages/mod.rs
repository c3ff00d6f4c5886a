//! A language is a grammar, a table of node kinds, and a reader for its import statements.

mod go;
mod javascript;
mod python;
mod rust;

use std::collections::BTreeSet;

use super::builder::Builder;
use super::syntax::Node;

/// Languages of one family import each other, and share their rules for finding modules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    JavaScript,
    Python,
    Rust,
    Go,
}

impl Family {
    pub fn of(path: &str) -> Option<Self> {
        Language::of(path).map(|language| language.family)
    }
}

type Kinds = &'static [&'static str];
/// Pairs of a node's kind and one of its fields.
type Fields = &'static [(&'static str, &'static str)];
type Reader = for<'a> fn(Node<'a>, &mut Builder<'a>);

pub struct Language {
    pub name: &'static str,
    pub family: Family,
    pub extensions: Kinds,
    pub(super) grammar: fn() -> tree_sitter::Language,
    /// Declarations, with the field that names each.
    pub(super) declarations: Fields,
    /// Nodes whose children are still at the top level.
    pub(super) wrappers: Kinds,
    /// What a declaration's users cannot see, beside the values of `holders`. The rest is its signature.
    pub(super) bodies: Fields,
    /// Declarations that only give a value a name, with the field of that value.
    pub(super) holders: Fields,
    /// Scopes other than functions.
    pub(super) blocks: Kinds,
    pub(super) functions: Kinds,
    /// Declarations whose `body` holds methods.
    pub(super) classes: Kinds,
    pub(super) methods: Kinds,
    pub(super) constructors: Kinds,
    /// Keywords that the grammar also takes for names, so that a half-typed line swallows one unnoticed.
    pub(super) reserved: Kinds,
    /// Tokens that can start a dotted path, and those that join it.
    pub(super) references: Kinds,
    pub(super) separators: Kinds,
    /// Where a name is a variable or a label. With no field, any child of that kind of node is one.
    pub(super) variables: Fields,
    /// Declarations that give no value, and the nodes in which a name asks for none.
    pub(super) types: Kinds,
    /// Nodes that a formatter may add or remove.
    pub(super) groupings: Kinds,
    /// Nodes whose text is not all in their children.
    pub(super) literals: Kinds,
    /// Tokens in which the kind of quotation mark does not matter.
    pub(super) quotes: Kinds,
    /// Tokens in which white space does not matter.
    pub(super) prose: Kinds,
    /// Whether a node is a comment in all but syntax.
    pub(super) is_comment: fn(Node<'_>) -> bool,
    /// Whether a part of a heading is of no concern to users, and so counts as body.
    pub(super) is_internal: fn(Node<'_>) -> bool,
    /// Whether a class may have members from another.
    pub(super) inherits: fn(Node<'_>) -> bool,
    pub(super) is_exported: fn(Node<'_>) -> bool,
    pub(super) read_imports: Reader,
    /// Reads the exports that `is_exported` does not find.
    pub(super) read_exports: Reader,
}

static ALL: [&Language; 6] = [
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &javascript::JAVASCRIPT,
    &python::PYTHON,
    &rust::RUST,
    &go::GO,
];

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        ALL.into_iter().find(|language| language.extensions.contains(&extension))
    }

    pub fn extensions() -> impl Iterator<Item = &'static str> {
        ALL.into_iter().flat_map(|language| language.extensions.iter().copied())
    }

    /// The declarations directly in `parent`, each under every name that it declares.
    pub(super) fn declared_in<'a>(&self, parent: Node<'a>) -> Vec<(&'a str, Node<'a>)> {
        let (mut found, mut skip_end) = (Vec::new(), 0);
        for node in parent.walk().skip(1) {
            if node.at < skip_end || node.kind() == "ERROR" || self.wrappers.contains(&node.kind()) {
                continue;
            }
            // `a = b = 1` declares both, in a chain that is not absurdly long.
            let is_chained =
                |right: &Node<'_>| right.kind() == node.kind() && node.ancestors().nth(16).is_none();
            skip_end = node.field("right").filter(is_chained).map_or(node.end(), |right| right.at);
            if let Some((_, role)) = self.declarations.iter().find(|(kind, _)| *kind == node.kind()) {
                // Each name hashes the whole node, so a huge pattern would take quadratic time.
                found.extend(node.fields(role).flat_map(names_in).take(64).map(|name| (name, node)));
            }
        }
        found
    }

    pub(super) fn is_holder(&self, node: Node<'_>) -> bool {
        self.holders.iter().any(|(kind, _)| *kind == node.kind())
    }

    /// What a holder is given, then what that is given if it is a holder too, as in `a = b = 1`.
    pub(super) fn chain_of<'a>(&self, holder: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let held =
            |holder: &Node<'a>| holder.field(self.holders.iter().find(|(kind, _)| *kind == holder.kind())?.1);
        std::iter::successors(held(&holder), held).take(8)
    }

    pub(super) fn value_of<'a>(&self, holder: Node<'a>) -> Option<Node<'a>> {
        self.chain_of(holder).last()
    }

    /// That value if the declaration says nothing more of it, and otherwise the declaration.
    pub(super) fn held_by<'a>(&self, declaration: Node<'a>) -> Node<'a> {
        let is_plain = declaration.field("type").is_none() && declaration.child("static").is_none();
        self.value_of(declaration).filter(|_| is_plain).unwrap_or(declaration)
    }

    /// Whether an import inside a node of this kind means nothing outside it.
    pub(super) fn is_scope(&self, kind: &str) -> bool {
        self.functions.contains(&kind) || self.blocks.contains(&kind)
    }

    pub(super) fn has_heading(&self, node: Node<'_>) -> bool {
        self.functions.contains(&node.kind()) || self.classes.contains(&node.kind())
    }

    /// The members that a class's methods set on `this` or `self`.
    pub(super) fn attributes_of<'a>(&self, class: Node<'a>) -> BTreeSet<&'a str> {
        let targets = class.walk().take_while(|_| self.classes.contains(&class.kind()));
        let is_own = |target: &Node<'_>| {
            target.role() == "left"
                && target.field("object").is_some_and(|object| matches!(object.text(), "this" | "self"))
        };
        targets.filter(is_own).filter_map(|target| target.named_children().last()).map(Node::text).collect()
    }

    /// The methods and fields of a class that code outside it can reach.
    pub(super) fn methods_of<'a>(&self, class: Node<'a>) -> Vec<(&'a str, Node<'a>)> {
        let name_of = |member: Node<'a>| {
            ["name", "property", "left", "pattern"].iter().find_map(|role| member.field(role))
        };
        let body = class.field("body").filter(|_| self.classes.contains(&class.kind()));
        let is_private = |method: Node<'_>| {
            method.child("accessibility_modifier").is_some_and(|access| access.text() == "private")
        };
        // TypeScript's `constructor(public id)` declares a field.
        let fields = |member: Node<'a>| {
            let parameters = member.field("parameters").into_iter().flat_map(Node::named_children);
            parameters.filter(|one| one.child("accessibility_modifier").or(one.child("readonly")).is_some())
        };
        body.into_iter()
            .flat_map(Node::named_children)
            .map(|member| member.field("definition").or(member.child("assignment")).unwrap_or(member))
            .filter(|member| self.methods.contains(&member.kind()))
            .flat_map(|member| [member].into_iter().chain(fields(member)))
            .filter(|member| !is_private(*member))
            .filter_map(|method| Some((name_of(method).filter(|name| name.is_leaf())?.text(), method)))
            .filter(|(name, _)| !name.starts_with('#'))
            .collect()
    }

    /// A function that is given as a value has a signature and a body of its own.
    pub(super) fn is_body(&self, node: Node<'_>) -> bool {
        let is_in = |places: Fields| places.contains(&(node.parent().kind(), node.role()));
        !node.role().is_empty()
            && (is_in(self.bodies) || is_in(self.holders))
            && (node.role() == "body" || !self.functions.contains(&node.kind()))
    }

    /// Whether a declaration with no type of its own has a dotted name or a call for its value.
    pub(super) fn is_alias(&self, declaration: Node<'_>) -> bool {
        let value = match declaration.field("value").or(declaration.field("right")) {
            Some(value) => declaration.field("type").is_none().then_some(value),
            None => declaration.field("type").filter(|_| declaration.kind() == "type_item"),
        };
        value.is_some_and(|value| {
            let is_step = |(at, token): (usize, Node<'_>)| match at {
                0 => self.references.contains(&token.kind()),
                _ if at % 2 == 1 => self.separators.contains(&token.kind()),
                _ => token.is_named(),
            };
            matches!(value.kind(), "call_expression" | "call")
                || value.walk().filter(|node| node.is_leaf()).enumerate().all(is_step)
        })
    }

    pub(super) fn is_type(&self, node: Node<'_>) -> bool {
        self.types.contains(&node.kind())
    }

    pub(super) fn is_reference(&self, token: Node<'_>) -> bool {
        self.references.contains(&token.kind())
            && !self.declarations.contains(&(token.parent().kind(), token.role()))
    }

    pub(super) fn is_variable(&self, token: Node<'_>) -> bool {
        let is_list = |node: Node<'_>| node.kind().ends_with("_list") && !node.role().is_empty();
        let place = if is_list(token.parent()) { token.parent() } else { token };
        token.kind() == "identifier" && self.variables.contains(&(place.parent().kind(), place.role()))
    }
}

/// The names that a name or a destructuring pattern declares.
pub(super) fn names_in<'a>(node: Node<'a>) -> Vec<&'a str> {
    // Python's `type Pair[T] = …` has its name in the place of a type.
    if node.is_leaf() || node.kind() == "type" {
        return node.walk().filter(|part| part.is_leaf()).map(Node::text).take(1).collect();
    }
    let is_bound = |part: &Node<'_>| {
        matches!(part.kind(), "identifier" | "shorthand_property_identifier_pattern")
            && part.role() != "right"
            && part.parent().kind().contains("pattern")
    };
    node.walk().filter(is_bound).map(Node::text).collect()
}
