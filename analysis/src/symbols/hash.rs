//! Hashing a declaration so that only a change of meaning shows.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Language;
use super::syntax::Node;

/// Tokens that formatters add and remove. The shape of the tree keeps whatever they meant.
const PUNCTUATION: &[&str] = &[",", ";", "(", ")", "\"", "'", "\n"];

#[derive(Default)]
pub struct Hashes {
    pub signature: u64,
    /// Zero for a declaration that is all signature.
    pub body: u64,
    pub is_function: bool,
    pub is_flawed: bool,
}

pub fn mix(hash: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), hash)
}

/// `name` is left out wherever it occurs, so that a renamed declaration keeps its hashes.
pub fn hashes(language: &Language, declaration: Node<'_>, name: &str) -> Hashes {
    let value = language.value_of(declaration);
    let is_variable =
        language.is_holder(declaration) && !value.is_some_and(|value| language.has_heading(value));
    let found = if is_variable {
        let whole = |part: Node<'_>| {
            let Hashes { signature, body, .. } = of_tree(language, part, name);
            signature.wrapping_add(body)
        };
        let (signature, body) = (declaration.field("type").map_or(0, whole), value.map_or(0, whole));
        Hashes { signature, body, ..Hashes::default() }
    } else {
        // However a function or a class comes by its name, it is the same one.
        of_tree(language, language.held_by(declaration), name)
    };
    Hashes { is_flawed: declaration.walk().any(Node::is_flaw), ..found }
}

fn of_tree(language: &Language, root: Node<'_>, name: &str) -> Hashes {
    let has_heading = language.has_heading(root);
    let mut found = Hashes { signature: u64::from(has_heading), ..Hashes::default() };
    let (mut body_end, mut skip_end) = (0, 0);
    let mut open: Vec<usize> = Vec::new();
    for node in root.walk().skip(usize::from(has_heading)) {
        let is_own = has_heading && node.parent().at == root.at;
        let is_its_name = || node.role() == "name" || ["function", "=>"].contains(&node.kind());
        if node.at < skip_end || is_own && is_its_name() {
            continue;
        }
        while open.pop_if(|end| *end <= node.at).is_some() {}
        let (kind, parent) = (node.kind(), node.parent().kind());
        let is_quoted_key = kind == "string" && matches!(node.role(), "name" | "key");
        if (language.is_comment)(node) {
            skip_end = node.end();
            continue;
        }
        if node.at >= body_end && (language.is_body(node) || (language.is_internal)(node)) {
            body_end = node.end();
            found.is_function |= language.functions.contains(&parent);
        }
        let hash = if node.at < body_end { &mut found.body } else { &mut found.signature };
        let depth = open.len() as u64;
        if language.prose.contains(&kind) {
            *hash = node.text().split_whitespace().fold(*hash, mix);
        } else if node.is_leaf() && language.groupings.contains(&kind) {
            // An empty pair of brackets says nothing.
        } else if node.is_leaf() || is_quoted_key || language.literals.contains(&kind) {
            skip_end = node.end();
            let is_layout = !node.is_named()
                && (PUNCTUATION.contains(&kind) || (kind == "|" && language.groupings.contains(&parent)));
            let text =
                if is_quoted_key || language.quotes.contains(&kind) { node.unquoted() } else { node.text() };
            if !is_layout {
                *hash = mix(hash.wrapping_add(depth), if text == name { "" } else { text });
            }
        } else if !language.groupings.contains(&kind) {
            *hash = mix(hash.wrapping_add(depth), kind);
            open.push(node.end());
        }
    }
    found
}
