//! Declarations, found by their keywords and indentation, which needs no parser and works in any language.

use crate::content::Content;
use crate::diff::Lines;
use crate::text::among;

const KEYWORDS: &str =
    "function class interface type enum struct trait impl def fn func module const let var";
const CONTROL: &str = "if else for while switch match catch return with elif await new";
const MAX_NAME_BYTES: usize = 80;

/// Each name that follows a declaring keyword, outside comments.
pub(crate) fn names(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| ["#", "*", "//", "/*"].iter().any(|mark| line.starts_with(mark));
    text.lines().map(str::trim_start).filter(move |line| !is_comment(line)).flat_map(|line| {
        let tokens = line.split_whitespace().filter(|&token| token != "mut");
        tokens.clone().zip(tokens.skip(1)).filter_map(|(before, token)| {
            let keyword = before.trim_end_matches('*').rsplit(ends_name).next()?;
            let name = token.split(ends_name).next()?;
            let is_name = name.starts_with(|c: char| !c.is_numeric()) && name.len() <= MAX_NAME_BYTES;
            (is_name && among(KEYWORDS, keyword) && !among(KEYWORDS, name)).then_some(name)
        })
    })
}

fn ends_name(c: char) -> bool {
    !c.is_alphanumeric() && c != '_' && c != '$'
}

/// The name of the innermost function, type or top-level value that holds the zero-based `line`.
pub fn enclosing(content: &Content, line: u32) -> Option<String> {
    let lines: Vec<&[u8]> = content.lines().take(line as usize + 1).collect();
    let mut depth = usize::MAX;
    for text in lines.into_iter().rev().filter(|text| !text.trim_ascii().is_empty()) {
        let indent = text.len() - text.trim_ascii_start().len();
        if indent >= depth {
            continue;
        }
        let text = String::from_utf8_lossy(&text[indent..text.len().min(indent + 300)]);
        if let Some(name) = declared(text.trim_end(), indent == 0) {
            return Some(name.to_owned());
        }
        // A closing bracket ends a block or a long signature, whose first line is just as deep.
        depth = indent
            + usize::from(text.starts_with([')', ']']) || (depth == usize::MAX && text.starts_with('}')));
    }
    None
}

/// The same for some lines. A gap lies in a declaration only if the lines on both sides of it do.
pub fn around(content: &Content, lines: &Lines) -> Option<String> {
    if !lines.is_empty() {
        return enclosing(content, lines.start);
    }
    let written =
        (0..).zip(content.lines()).skip(lines.start as usize).find(|(_, text)| !text.trim_ascii().is_empty());
    enclosing(content, written?.0).filter(|name| {
        lines.start.checked_sub(1).and_then(|at| enclosing(content, at)).as_ref() == Some(name)
    })
}

pub(crate) fn declared(line: &str, top_level: bool) -> Option<&str> {
    if line.starts_with(['/', '#', '*', '"', '\'', '-']) {
        return None;
    }
    // A Go method has its receiver before its name.
    if let Some((_, rest)) = line.strip_prefix("func (").and_then(|rest| rest.split_once(") ")) {
        return rest.split(ends_name).next().filter(|name| !name.is_empty());
    }
    let line = line.strip_prefix("pub(").and_then(|rest| rest.split_once(')')).map_or(line, |(_, rest)| rest);
    let head = line.split(['(', '=', '{', ':', '<']).next()?;
    let words: Vec<&str> = head.split(ends_name).filter(|word| !word.is_empty()).collect();
    let has = |list| words.iter().any(|word| among(list, word));
    if has(CONTROL) && !has("fn def impl") {
        return None;
    }
    if let Some(at) = words.iter().rposition(|word| among(KEYWORDS, word)) {
        let is_value = matches!(words[at], "const" | "let" | "var");
        let is_function = line.contains("=>") || line.contains("function");
        return words.get(at + 1).copied().filter(|_| !is_value || top_level || is_function);
    }
    // A method, or a function in the C family: a name, its parameters, and an opening brace.
    let opens = line[head.len()..].starts_with('(')
        && line.ends_with('{')
        && !line.contains("=>")
        && !head.contains('.');
    words.last().copied().filter(|_| opens)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `@` marks the line asked about.
    fn check(source: &str, expected: Option<&str>) {
        let line = source.lines().position(|line| line.contains('@')).unwrap() as u32;
        assert_eq!(enclosing(&Content::text(source), line).as_deref(), expected);
    }

    #[test]
    fn finds_the_innermost_declaration() {
        check(
            "export async function createUser(a) {\n  if (a) {\n    const b = @;\n  }\n}\n",
            Some("createUser"),
        );
        check("class Cart:\n    def total(self):\n        return @\n", Some("total"));
        check("class Cart {\n  add(item: Item): void {\n    @\n  }\n}\n", Some("add"));
        check("pub(crate) fn run(\n    a: u8,\n) -> u8 {\n    @\n}\n", Some("run"));
        check("func (s *Server) Start() {\n\t@\n}\n", Some("Start"));
        check("export const limit = @;\n", Some("limit"));
    }

    #[test]
    fn a_line_outside_any_declaration_has_none() {
        check("function a() {\n  b();\n}\n\nrun(@);\n", None);
        check("Some prose, with a @ in it.\n", None);
    }
}
