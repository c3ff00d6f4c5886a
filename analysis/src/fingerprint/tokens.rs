//! Splitting text in any language into tokens, each hashed without the spelling that formatters choose.
//!
//! A wrong guess is safe: lines that are split differently in two versions count as changed.

use super::dialect::Dialect;
use super::mix;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// A number, a pattern, or one line of a string.
    Literal,
    Sign,
    /// A word or sign in a comment.
    Comment,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a [u8],
    pub(super) hash: u32,
    pub(super) line: u32,
}

pub(super) fn hash(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811C_9DC5, |hash, &byte| mix(hash, byte.into()))
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub(super) fn tokens(text: &[u8], dialect: Dialect) -> Vec<Token<'_>> {
    let mut lexer = Lexer { rest: text, line: 0, dialect, tokens: Vec::with_capacity(text.len() / 5) };
    while let Some(&byte) = lexer.rest.first() {
        if byte.is_ascii_whitespace() || (byte == b'\\' && dialect == Dialect::Python) {
            lexer.line += u32::from(byte == b'\n');
            lexer.rest = &lexer.rest[1..];
        } else {
            lexer.token(byte);
        }
    }
    lexer.tokens
}

struct Lexer<'a> {
    rest: &'a [u8],
    line: u32,
    dialect: Dialect,
    tokens: Vec<Token<'a>>,
}

/// A string or pattern that goes on for longer is taken to be none, so that stray quotes cost little.
const MAX_LITERAL: usize = 1 << 14;

impl<'a> Lexer<'a> {
    fn token(&mut self, first: u8) {
        let rest = self.rest;
        let to_line_end = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        let has_slashes = self.dialect != Dialect::Python;
        match rest {
            [b'/', b'/', ..] if has_slashes => self.comment(to_line_end()),
            [b'/', b'*', ..] if has_slashes && self.dialect != Dialect::Other => {
                self.comment(memchr::memmem::find(rest, b"*/").map_or(rest.len(), |at| at + 2));
            }
            [b'#', next, ..] if !has_slashes || *next == b' ' => self.comment(to_line_end()),
            [b'/', ..] if self.pattern() => (),
            [b'"' | b'\'' | b'`', ..] if self.string(0) => (),
            [b'0'..=b'9', ..] => self.number(),
            [b'.', b'0'..=b'9', ..] if !self.follows_a_value() => self.number(),
            _ if is_word(first) => {
                let len = rest.iter().take_while(|&&byte| is_word(byte)).count();
                let is_prefix = len <= 2
                    && matches!(rest.get(len), Some(b'"' | b'\''))
                    && rest[..len].iter().all(|byte| b"rbfuRBFU".contains(byte));
                if !(is_prefix && self.string(len)) {
                    self.push(Kind::Word, len);
                }
            }
            [b'=' | b'!', b'=', b'=', ..] | [b'.', b'.', b'.', ..] => self.push(Kind::Sign, 3),
            [b'=' | b'!' | b'<' | b'>' | b':' | b'+' | b'-' | b'*', b'=', ..]
            | [b'=' | b'-', b'>', ..]
            | [b'?', b'.', ..] => self.push(Kind::Sign, 2),
            [b'&' | b'|' | b'?' | b'*' | b':' | b'.' | b'/', next, ..] if *next == first => {
                self.push(Kind::Sign, 2)
            }
            _ => self.push(Kind::Sign, 1),
        }
    }

    fn push(&mut self, kind: Kind, len: usize) {
        self.push_as(kind, len, hash(&self.rest[..len]));
    }

    fn push_as(&mut self, kind: Kind, len: usize, hash: u32) {
        let (text, rest) = self.rest.split_at(len);
        self.tokens.push(Token { kind, text, hash, line: self.line });
        self.rest = rest;
    }

    fn follows_a_value(&self) -> bool {
        self.tokens.last().is_some_and(|last| {
            last.line == self.line
                && last.text != b"return"
                && (last.kind != Kind::Sign || matches!(last.text, b")" | b"]" | b"}" | b"<"))
        })
    }

    fn comment(&mut self, len: usize) {
        let left = self.rest.len() - len;
        while self.rest.len() > left {
            let byte = self.rest[0];
            if byte.is_ascii_whitespace() {
                self.line += u32::from(byte == b'\n');
                self.rest = &self.rest[1..];
            } else {
                self.push(Kind::Comment, self.rest.iter().take_while(|&&byte| is_word(byte)).count().max(1));
            }
        }
    }

    /// Where `end` next comes after `from`, unescaped.
    fn closing(&self, from: usize, end: &[u8], spans_lines: bool) -> Option<usize> {
        let mut at = from;
        while at < self.rest.len().min(MAX_LITERAL) {
            match self.rest[at] {
                b'\\' if !(end == b"`" && self.dialect == Dialect::Go) => at += 1,
                b'\n' if !spans_lines => return None,
                byte if byte == end[0] && self.rest[at..].starts_with(end) => return Some(at),
                _ => (),
            }
            at += 1;
        }
        None
    }

    /// Takes a regular expression, if one starts here.
    fn pattern(&mut self) -> bool {
        let can_be =
            self.dialect == Dialect::Script && !self.follows_a_value() && self.rest.get(1) != Some(&b'>');
        let Some(end) = can_be.then(|| self.closing(1, b"/", false)).flatten() else { return false };
        // Its flags may come in any order.
        let flags = self.rest[end + 1..].iter().take_while(|byte| byte.is_ascii_lowercase());
        let (count, set) = flags.fold((0, 0), |(count, set), flag| (count + 1, set | 1 << (flag - b'a')));
        self.push_as(Kind::Literal, end + 1 + count, mix(hash(&self.rest[..end]), set));
        true
    }

    /// Takes the string whose quote follows `prefix` letters, if it is one.
    fn string(&mut self, prefix: usize) -> bool {
        let rest = self.rest;
        let quote = rest[prefix];
        let width = if rest[prefix..].starts_with(&[quote; 3]) { 3 } else { 1 };
        let spans_lines = width == 3 || quote == b'`' || (quote == b'"' && self.dialect == Dialect::Rust);
        let Some(end) = self.closing(prefix + width, &rest[prefix..prefix + width], spans_lines) else {
            return false;
        };
        // Two lifetimes or apostrophes make no string.
        if quote == b'\'' && rest.get(end + width).is_some_and(u8::is_ascii_alphabetic) {
            return false;
        }
        let body = &rest[prefix + width..end];
        let quote_counts = quote == b'`'
            || match self.dialect {
                Dialect::Script | Dialect::Python => false,
                Dialect::Rust | Dialect::Go => true,
                // Shells and their kin expand only what is in double quotes.
                Dialect::Other => body.contains(&b'$') || body.windows(2).any(|pair| pair == b"#{"),
            };
        let letters = rest[..prefix].iter().map(u8::to_ascii_lowercase).filter(|&letter| letter != b'u');
        let seed = letters
            .fold(if quote_counts { quote.into() } else { 1 }, |seed, letter| seed + u32::from(letter));
        let is_raw = rest[..prefix].iter().any(|letter| letter.eq_ignore_ascii_case(&b'r'));
        let whole = &rest[..end + width];
        for (at, part) in body.split(|&byte| byte == b'\n').enumerate() {
            self.line += u32::from(at > 0);
            // Formatters move a docstring's quotes to and from lines of their own.
            if !part.trim_ascii().is_empty() || (at == 0 && body.trim_ascii().is_empty()) {
                let hash = spelled(seed, part, is_raw, quote == b'`' && self.dialect == Dialect::Script);
                self.tokens.push(Token { kind: Kind::Literal, text: whole, hash, line: self.line });
            }
        }
        self.rest = &rest[whole.len()..];
        true
    }

    fn number(&mut self) {
        let rest = self.rest;
        let is_hex = matches!(rest, [b'0', b'x' | b'X', ..]);
        let goes_on = |at: &usize| match rest[*at] {
            b'.' => !rest.get(at + 1).is_some_and(|&next| {
                next == b'.' || (is_word(next) && !next.is_ascii_digit() && next | 32 != b'e')
            }),
            b'+' | b'-' => !is_hex && rest[at - 1] | 32 == b'e',
            byte => is_word(byte),
        };
        let len = (1..rest.len()).take_while(goes_on).count() + 1;
        let text = &rest[..len];
        // Outside code, 3.10 may be a version and 1M not 1m.
        if self.dialect == Dialect::Other && !is_hex || text.iter().all(u8::is_ascii_digit) {
            return self.push(Kind::Literal, len);
        }
        let lower = String::from_utf8_lossy(text).to_lowercase();
        let (digits, exponent) = lower.split_once('e').filter(|_| !is_hex).unwrap_or((&lower, ""));
        let digits = match digits.split_once('.') {
            Some((whole, fraction)) if !fraction.contains('.') => {
                let fraction = fraction.trim_end_matches('0');
                // Only JavaScript has one kind of number.
                let is_whole =
                    fraction.is_empty() && (self.dialect == Dialect::Script || !exponent.is_empty());
                let whole = if whole.is_empty() { "0" } else { whole };
                if is_whole { whole.to_owned() } else { format!("{whole}.{fraction}") }
            }
            _ => digits.to_owned(),
        };
        let exponent = exponent.trim_start_matches('+');
        let plain = if exponent.is_empty() { digits } else { format!("{digits}e{exponent}") };
        self.push_as(Kind::Literal, len, hash(plain.as_bytes()));
    }
}

/// Whether `text` goes on as `name) =>` does.
fn is_lone_parameter(text: &[u8]) -> bool {
    let after_name = &text[text.iter().take_while(|&&byte| is_word(byte)).count()..];
    after_name.strip_prefix(b")").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"=>"))
}

/// The hash of a string's text, whichever quotes are escaped and whatever the case of its hexadecimal escapes.
fn spelled(seed: u32, text: &[u8], is_raw: bool, is_template: bool) -> u32 {
    let (mut hash, mut rest, mut hex_digits, mut in_code) = (mix(0, seed), text, 0_u8, false);
    while let [byte, after @ ..] = rest {
        let mut byte = *byte;
        rest = after;
        match (byte, after.first()) {
            (b'\\', Some(b'"' | b'\'')) if !is_raw => continue,
            (b'\\', Some(&next)) if !is_raw => {
                let escapes = [(b'x', 2), (b'u', 4), (b'U', 8)];
                hex_digits = escapes.iter().find(|(kind, _)| *kind == next).map_or(0, |it| it.1);
                (hash, byte, rest) = (mix(hash, byte.into()), next, &after[1..]);
            }
            _ if hex_digits > 0 && byte.is_ascii_hexdigit() => {
                (byte, hex_digits) = (byte.to_ascii_lowercase(), hex_digits - 1);
            }
            (b'$', Some(b'{')) => in_code = is_template,
            // The parentheses of an arrow function's one parameter.
            (b'(', _) if in_code && is_lone_parameter(after) => continue,
            (b')', _) if in_code && after.trim_ascii_start().starts_with(b"=>") => continue,
            (b'}', _) => in_code = false,
            (b'\'', _) if in_code => byte = b'"',
            _ => hex_digits = 0,
        }
        if !byte.is_ascii_whitespace() {
            hash = mix(hash, byte.into());
        }
    }
    hash
}
