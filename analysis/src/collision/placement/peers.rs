//! Which lines can change places and leave a file meaning the same: entries of one list, of one kind.
//!
//! It goes by how lines look, in any language. Whatever is in doubt is no peer, and then no place is offered.

use crate::declaration::declared;
use crate::symbols::Language;
use crate::symbols::words::has_word;
use crate::text::among;

/// What the order of a file's lines means.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Code,
    Prose,
    /// Settings, data, and code in a language that is not known.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Import,
    /// A function, a type or a test.
    Declaration,
    /// An item of a list in prose, or a row of a table.
    Item(char),
    /// It starts with a word or a quotation mark, has this first mark after that, and ends in that one.
    Entry {
        is_quoted: bool,
        separator: Option<char>,
        end: Option<char>,
    },
}

/// Words that begin a line whose place decides what happens.
const ORDERED: &str = "return break continue throw raise yield await defer go if else elif for while switch match case \
    default try except finally catch with package where _";

impl Format {
    pub fn of(path: &str) -> Self {
        match path.rsplit('.').next().unwrap_or_default() {
            _ if Language::of(path).is_some() => Self::Code,
            "md" | "mdx" | "markdown" | "rst" | "adoc" => Self::Prose,
            _ => Self::Other,
        }
    }

    /// Whether a trimmed line is about the one after it, as a comment, a decorator or an attribute is.
    pub fn introduces(self, line: &str) -> bool {
        self != Self::Prose && ["//", "#", "@", "/*", "*"].iter().any(|start| line.starts_with(start))
    }

    /// Whether the `new` lines can go past the `passed` ones. `above` is all of the file before both.
    pub fn are_peers(self, above: &[&str], new: &[&str], passed: &[&str], is_higher: bool) -> bool {
        let Some((ours, theirs)) = self.entries(new).zip(self.entries(passed)) else { return false };
        let kind = ours[0].0;
        // What is set by name has to come before its use.
        let (set, using) = if is_higher { (&theirs, new) } else { (&ours, passed) };
        let is_used = |name: &&str| using.iter().any(|line| has_word(line.as_bytes(), name));
        ours.iter().chain(&theirs).all(|(other, _)| *other == kind)
            && (self != Self::Code || !set.iter().filter_map(|(_, name)| name.as_ref()).any(is_used))
            && self.allows(kind, above, new)
    }

    /// Whether order is of no account among such entries in the block that they are in.
    fn allows(self, kind: Kind, above: &[&str], new: &[&str]) -> bool {
        let depth = new.iter().find(|line| !line.trim().is_empty()).map_or(0, |line| indent(line));
        let opens =
            |line: &&&str| !line.trim().is_empty() && indent(line) < depth && !self.introduces(line.trim());
        let opener = above.iter().rfind(opens).map(|line| line.trim());
        match (kind, opener) {
            (Kind::Import | Kind::Declaration | Kind::Item(_), _) => true,
            // A call at the top of a program is a step of it.
            (Kind::Entry { separator, .. }, None) => self != Self::Code || separator == Some('='),
            (Kind::Entry { separator, end, .. }, Some(opener)) => {
                let is_keyed = separator == Some(':') || (self != Self::Code && separator == Some('='));
                let is_of_names =
                    is_import(opener) || opener.starts_with("export {") || opener.starts_with("__all__");
                let is_of_fields = opener.ends_with('{') && (end == Some(',') || !opener.contains(')'));
                is_of_names
                    || (is_keyed && (is_of_fields || (self != Self::Code && opener.ends_with(':'))))
                    || (opener.ends_with("struct {") || (opener.ends_with('[') && end == Some(',')))
            }
        }
    }

    /// Each entry's kind and the name that it sets. `None` unless the lines are one or more whole entries.
    fn entries<'a>(self, lines: &[&'a str]) -> Option<Vec<(Kind, Option<&'a str>)>> {
        let written = lines.iter().filter(|line| !line.trim().is_empty() && !self.introduces(line.trim()));
        let depth = indent(written.clone().next()?);
        let mut spans: Vec<[&str; 2]> = Vec::new();
        for line in written {
            match spans
                .last_mut()
                .filter(|_| indent(line) > depth || line.trim().starts_with([')', ']', '}']))
            {
                Some(span) => span[1] = line.trim(),
                None => spans.push([line.trim(); 2]),
            }
        }
        spans.into_iter().map(|[first, last]| self.entry(first, last, depth == 0)).collect()
    }

    fn entry<'a>(self, first: &'a str, last: &str, is_top: bool) -> Option<(Kind, Option<&'a str>)> {
        let word = first.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let start = first.chars().next()?;
        if self == Self::Prose {
            let is_item = ["- ", "* ", "+ "].iter().any(|mark| first.starts_with(mark));
            return is_item.then_some((Kind::Item(start), None));
        }
        let separator = first.chars().find(|c| "=:(".contains(*c));
        let is_callable = first
            .split_whitespace()
            .any(|word| among("fn def func function class struct enum trait impl interface", word));
        let is_block = first != last
            && separator == Some('(')
            && first.ends_with('{')
            && last.starts_with('}')
            && !last.ends_with(',');
        Some(match self {
            Self::Code
                if first.contains("__future__") || first.starts_with("import \"") && last.ends_with(';') =>
            {
                return None;
            }
            Self::Code if is_import(first) => (Kind::Import, None),
            Self::Code
                if among(ORDERED, word)
                    || (first.contains("=>") && !is_block && separator != Some(':') && !is_top) =>
            {
                return None;
            }
            Self::Code if is_callable || is_block => {
                (Kind::Declaration, declared(first, is_top).filter(|_| !is_block || first.contains("class ")))
            }
            _ if start.is_alphanumeric() || "\"'_/.*".contains(start) => {
                let name = first
                    .split_once('=')
                    .and_then(|(left, _)| left.split(':').next()?.split_whitespace().last());
                let end = last.chars().next_back().filter(|c| ",;".contains(*c));
                (Kind::Entry { is_quoted: "\"'".contains(start), separator, end }, name)
            }
            _ => return None,
        })
    }
}

fn is_import(line: &str) -> bool {
    let line = line.strip_prefix("pub(crate) ").or(line.strip_prefix("pub ")).unwrap_or(line);
    ["import ", "from ", "use "].iter().any(|start| line.starts_with(start))
        || (line.starts_with("mod ") && line.ends_with(';'))
        || (line.starts_with("export ") && line.contains(" from "))
        || line.contains("= require(")
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
