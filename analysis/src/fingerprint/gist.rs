//! What each line says, whichever way a formatter would write it.
//!
//! A gist is [`Ink`] over a line's tokens, so gists join across lines too. Imports have a hash and no length:
//! joining them only adds, and so their order does not count.

use std::ops::Range;

use super::dialect::Dialect;
use super::optional::optional;
use super::tokens::{Kind, Token, hash, tokens};
use super::{Ink, mix};

/// The gist of each of the `count` lines of `text`.
pub(super) fn gists(text: &[u8], count: usize, dialect: Dialect) -> Vec<Ink> {
    let mut gists = vec![Ink::default(); count];
    let mut code = tokens(text, dialect);
    let comments: Vec<Token<'_>> = code.extract_if(.., |token| token.kind == Kind::Comment).collect();
    let optional = optional(&code, dialect);
    let mut comments = comments.into_iter().peekable();
    let mut add_comments = |gists: &mut [Ink], until: u32| {
        while let Some(comment) = comments.next_if(|comment| comment.line < until) {
            let gist = &mut gists[comment.line as usize];
            // A comment moves with the import that it follows.
            *gist = if gist.is_import() {
                Ink { hash: mix(gist.hash, comment.hash), len: 0 }
            } else {
                gist.and(comment.hash)
            };
        }
    };
    let mut at = 0;
    while let Some(token) = code.get(at) {
        add_comments(&mut gists, token.line);
        let starts_a_line = at == 0 || code[at - 1].line != token.line;
        if let Some(end) = starts_a_line.then(|| import_end(&code, at, dialect)).flatten() {
            // An import that goes into a function, or out of one, has not merely been sorted.
            let offset = token.text.as_ptr().addr() - text.as_ptr().addr();
            let is_nested = matches!(dialect, Dialect::Python | Dialect::Rust)
                && matches!(text[..offset].last(), Some(b' ' | b'\t'));
            add_import(&mut gists, &code[at..end], dialect, is_nested);
            at = end;
            continue;
        }
        if !optional[at] {
            let gist = &mut gists[token.line as usize];
            *gist = gist.and(bare_key(&code, at, dialect).unwrap_or(token.hash));
        }
        at += 1;
    }
    add_comments(&mut gists, u32::MAX);
    gists
}

/// The hash that a quoted property name would have without its quotes.
fn bare_key(code: &[Token<'_>], at: usize, dialect: Dialect) -> Option<u32> {
    let [b'"' | b'\'', name @ .., _] = code[at].text else { return None };
    let is_key = dialect == Dialect::Script
        && code.get(at + 1)?.text == b":"
        && matches!(code[at.checked_sub(1)?].text, b"{" | b"," | b";");
    is_key.then(|| hash(name))
}

/// Where the import that starts at `start` ends, if one that may be sorted does.
fn import_end(code: &[Token<'_>], start: usize, dialect: Dialect) -> Option<usize> {
    let text = |at: usize| code.get(at).map_or(&b""[..], |token| token.text);
    let is_import = match (dialect, text(start)) {
        (Dialect::Rust, b"use") => true,
        (Dialect::Rust, b"pub") => {
            text(start + 1) == b"use" || (text(start + 1) == b"mod" && text(start + 3) == b";")
        }
        (Dialect::Rust, b"mod") => text(start + 2) == b";",
        (Dialect::Python, b"from") | (Dialect::Go, b"import") => true,
        // One that names nothing is there for its effects, whose order counts.
        (_, b"import") => code.get(start + 1)?.kind == Kind::Word || matches!(text(start + 1), b"{" | b"*"),
        _ => false,
    };
    if !is_import {
        return None;
    }
    let mut depth = 0;
    for (at, token) in code.iter().enumerate().skip(start).take(2000) {
        match token.text {
            b"(" | b"{" => depth += 1,
            b")" | b"}" => depth -= 1,
            _ => (),
        }
        let ends_a_line = code.get(at + 1).is_none_or(|next| next.line != token.line)
            && !matches!(token.text, b"," | b"import");
        if depth <= 0 && (ends_a_line || token.text == b";") {
            return Some(at + 1);
        }
    }
    None
}

/// Adds each name of an import to its line, hashed with where it comes from.
fn add_import(gists: &mut [Ink], import: &[Token<'_>], dialect: Dialect, is_nested: bool) {
    let find = |text: &[u8]| import.iter().position(|token| token.text == text);
    let list: Range<usize> = match (find(b"{"), import.iter().rposition(|token| token.text == b"}")) {
        (Some(open), Some(close)) if open < close => open + 1..close,
        _ if dialect == Dialect::Rust => {
            import.iter().rposition(|token| token.text == b"::").map_or(1, |at| at + 1)..import.len()
        }
        _ => find(b"import").map_or(1, |at| at + 1)..import.len(),
    };
    let counts = |token: &&Token<'_>| !matches!(token.text, b"(" | b")" | b";");
    let is_brace = |token: &&Token<'_>| dialect == Dialect::Rust && matches!(token.text, b"{" | b"}");
    let around = import[..list.start].iter().chain(&import[list.end..]);
    let around = around.filter(|token| counts(token) && !is_brace(token));
    let source = around.fold(1 + u32::from(is_nested), |hash, token| mix(hash, token.hash));
    let (mut stems, mut name, mut line, mut is_empty) = (vec![source], None, import[0].line, true);
    let mut add = |name: Option<u32>, line: u32| {
        let gist = &mut gists[line as usize];
        gist.hash = gist.hash.wrapping_add(name.unwrap_or(0));
    };
    for token in import[list].iter().filter(counts) {
        if dialect == Dialect::Go && token.line != line {
            add(name.take(), line);
        }
        let stem = stems.last().copied().unwrap_or(source);
        match token.text {
            b"{" => stems.push(name.take().unwrap_or(stem)),
            b"," => add(name.take(), line),
            b"}" => {
                add(name.take(), line);
                stems.pop();
            }
            _ => (name, line, is_empty) = (Some(mix(name.unwrap_or(stem), token.hash)), token.line, false),
        }
    }
    add(if is_empty { Some(source) } else { name }, line);
}
