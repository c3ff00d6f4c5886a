//! Reading shapes and acts from a syntax tree. The grammars name their nodes differently enough to share one reader.

mod acts;
mod callables;
mod declarations;
mod loose;
mod macros;
mod owners;
mod patterns;
mod typed;
mod types;
mod values;
mod variables;

pub use acts::Actions;

use super::syntax::Node;
use super::{Family, Language};

/// Types and values that are nested deeper are compared by their text.
const MAX_DEPTH: usize = 7;
/// The most members, parameters or arguments of one thing that are read.
const MAX_MEMBERS: usize = 500;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    language: &'a Language,
    depth: usize,
    /// The bounds of a type parameter are being read, which may name it again.
    is_in_bound: bool,
}

impl<'a> Reader<'a> {
    pub fn new(language: &'a Language) -> Self {
        Self { language, depth: 0, is_in_bound: false }
    }

    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn is(self, family: Family) -> bool {
        self.language.family == family
    }
}

/// The last name of a path, without its type arguments.
fn last_name(mut node: Node<'_>) -> &str {
    loop {
        let inner = match node.kind() {
            "generic_type" | "generic_type_with_turbofish" | "pointer_type" | "reference_type" => {
                node.field("type").or(node.named_children().next())
            }
            "subscript" => node.field("value"),
            "call" | "generic_function" => node.field("function"),
            _ => node.named_children().last(),
        };
        let Some(inner) = inner else { return node.text() };
        node = inner;
    }
}

/// The Python decorators or Rust attributes of a declaration.
fn decorations(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let earlier = std::iter::successors(declaration.previous(), |node| node.previous());
    earlier.take_while(|node| matches!(node.kind(), "decorator" | "attribute_item"))
}

fn is_decorated(declaration: Node<'_>, names: &[&str]) -> bool {
    decorations(declaration).any(|decoration| names.contains(&last_name(decoration)))
}

fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
