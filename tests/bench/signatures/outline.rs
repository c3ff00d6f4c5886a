//! What a source file declares and imports, read from its syntax alone and without any of the product's rules.

use std::collections::{BTreeMap, BTreeSet};

use tree_sitter::{Node, Parser, Tree};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    TypeScript,
    Rust,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "ts" | "tsx" | "mts" | "cts" => Some(Self::TypeScript),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

fn parse(path: &str, text: &str) -> Tree {
    let grammar = match Language::of(path) {
        Some(Language::Rust) => tree_sitter_rust::LANGUAGE,
        _ if path.ends_with(".tsx") => tree_sitter_typescript::LANGUAGE_TSX,
        _ => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).unwrap();
    parser.parse(text, None).unwrap()
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// The name that another file would import, and for a part of a class or of an `impl`, the name of that part.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub item: String,
    pub member: Option<String>,
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.item)?;
        self.member.iter().try_for_each(|member| write!(f, ".{member}"))
    }
}

/// The tokens of each declaration, without bodies, comments or layout. Overloads share one entry.
#[derive(Default)]
pub struct Shapes(pub BTreeMap<Name, String>);

impl Shapes {
    pub fn of(path: &str, text: &str) -> Self {
        let mut shapes = Self::default();
        shapes.collect(parse(path, text).root_node(), None, text);
        shapes
    }

    fn collect(&mut self, node: Node<'_>, owner: Option<&str>, text: &str) {
        let field = |name| node.child_by_field_name(name);
        let modifiers = || children(node).into_iter().filter(|child| child.kind().ends_with("_modifier"));
        let is_declaration = match node.kind() {
            "program"
            | "source_file"
            | "export_statement"
            | "ambient_declaration"
            | "lexical_declaration"
            | "class_body"
            | "declaration_list" => {
                return children(node).into_iter().for_each(|child| self.collect(child, owner, text));
            }
            "impl_item" if field("trait").is_none() => {
                let owner = field("type").and_then(|of| text[of.byte_range()].split('<').next());
                return field("body").into_iter().for_each(|body| self.collect(body, owner, text));
            }
            "function_item" | "struct_item" | "enum_item" | "trait_item" | "type_item" => {
                modifiers().any(|modifier| modifier.kind() == "visibility_modifier")
            }
            "method_definition"
            | "method_signature"
            | "abstract_method_signature"
            | "public_field_definition" => {
                modifiers().all(|modifier| &text[modifier.byte_range()] != "private")
            }
            "function_declaration"
            | "generator_function_declaration"
            | "function_signature"
            | "interface_declaration"
            | "type_alias_declaration"
            | "enum_declaration"
            | "class_declaration"
            | "abstract_class_declaration"
            | "variable_declarator" => true,
            _ => false,
        };
        let name = field("name").map(|name| &text[name.byte_range()]);
        let Some(name) = name.filter(|name| is_declaration && !name.starts_with('#')) else { return };
        let key = Name { item: owner.unwrap_or(name).to_owned(), member: owner.map(|_| name.to_owned()) };
        spell(node, text, self.0.entry(key).or_default());
        if let Some(body) = field("body").filter(|body| body.kind() == "class_body") {
            self.collect(body, Some(name), text);
        }
    }
}

fn spell(node: Node<'_>, text: &str, tokens: &mut String) {
    match node.kind() {
        "comment" | "line_comment" | "block_comment" | "attribute_item" | "block" | "statement_block"
        | "class_body" | "," | ";" | "\"" | "'" => (),
        _ if node.child_count() == 0 => tokens.extend([&text[node.byte_range()], " "]),
        kind => {
            let value = match kind {
                "arrow_function" => node.child_by_field_name("body"),
                "variable_declarator" | "public_field_definition" => node
                    .child_by_field_name("value")
                    .filter(|value| !matches!(value.kind(), "arrow_function" | "function_expression")),
                _ => None,
            };
            let shown = children(node).into_iter().filter(|child| Some(*child) != value);
            shown.for_each(|child| spell(child, text, tokens));
        }
    }
}

/// The names that a file takes from other files.
#[derive(Default)]
pub struct Mentions {
    /// In an import, or at the end of a path such as `crate::api::save`.
    imported: BTreeSet<String>,
    /// Whether it imports a whole module, so that any name may come from there.
    imports_all: bool,
    /// Outside imports, comments and strings.
    used: BTreeSet<String>,
    /// After a dot.
    members: BTreeSet<String>,
}

impl Mentions {
    pub fn of(path: &str, text: &str) -> Self {
        let (tree, mut found) = (parse(path, text), Self::default());
        let mut stack = vec![(tree.root_node(), false)];
        while let Some((node, in_import)) = stack.pop() {
            let word = |node: Node<'_>| text[node.byte_range()].to_owned();
            match node.kind() {
                "use_wildcard" | "namespace_import" => {
                    // A module of tests that imports its parent takes nothing from another file.
                    let scope = node.parent().and_then(|import| import.parent());
                    found.imports_all |= scope.is_none_or(|scope| scope.kind() != "declaration_list");
                }
                "scoped_identifier" | "scoped_type_identifier" => {
                    found.imported.extend(node.child_by_field_name("name").map(word));
                }
                "identifier" | "type_identifier" if in_import => found.imported.extend([word(node)]),
                "identifier" | "type_identifier" => found.used.extend([word(node)]),
                "field_identifier" | "property_identifier" => found.members.extend([word(node)]),
                _ => (),
            }
            let in_import = in_import || matches!(node.kind(), "import_statement" | "use_declaration");
            stack.extend(children(node).into_iter().map(|child| (child, in_import)));
        }
        found
    }

    pub fn imports(&self, name: &Name) -> bool {
        (self.imports_all || self.imported.contains(&name.item)) && self.used.contains(&name.item)
    }

    /// Whether it imports the item, and also spells the member if the name has one.
    pub fn spells(&self, name: &Name) -> bool {
        let is_spelled = |member: &String| {
            member == "constructor" || self.members.contains(member) || self.used.contains(member)
        };
        self.imports(name) && name.member.as_ref().is_none_or(is_spelled)
    }
}
