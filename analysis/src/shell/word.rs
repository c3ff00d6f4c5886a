//! Reads one shell word: its quotes, escapes and expansions.

use super::syntax::{Command, Parser, ends_word};

#[derive(Clone, Default)]
pub(super) struct Word {
    /// The word without its quotes. Variables stay as they are spelled.
    pub text: String,
    /// A variable, substitution or glob decides what the word becomes.
    pub expands: bool,
    /// It starts with a `~` that stands for the home directory.
    pub tilde: bool,
    pub quoted: bool,
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub fn unknown(text: &str) -> Self {
        Self { expands: true, ..Self::literal(text) }
    }

    /// The text, if that is exactly what the program receives.
    pub fn known(&self) -> Option<&str> {
        (!self.expands && !self.tilde).then_some(&self.text)
    }

    /// The word from a byte offset on, as in the value of `--out=x`.
    pub fn tail(&self, from: usize) -> Self {
        Self { expands: self.expands, ..Self::literal(self.text.get(from..).unwrap_or_default()) }
    }
}

impl<'a> Parser<'a> {
    /// Reads a word, and adds the commands it substitutes to `command`.
    pub fn word(&mut self, command: &mut Command) -> Word {
        let mut word = Word { tilde: self.rest.starts_with('~'), ..Word::default() };
        let (mut in_quotes, mut bracket, mut brace) = (false, false, false);
        while let Some(c) = self.rest.chars().next() {
            if !in_quotes && (self.eat("<(") || self.eat(">(")) {
                word.expands = true;
                command.substitutions.push(self.list(")"));
                continue;
            }
            if !in_quotes && ends_word(c) {
                break;
            }
            self.rest = &self.rest[c.len_utf8()..];
            word.quoted |= matches!(c, '"' | '\'' | '\\');
            match c {
                '"' => in_quotes = !in_quotes,
                '\'' if !in_quotes => word.text.push_str(self.until('\'', false)),
                '\\' => match self.rest.chars().next() {
                    Some(next) if !in_quotes || "$`\"\\\n".contains(next) => {
                        self.rest = &self.rest[next.len_utf8()..];
                        word.text.extend((next != '\n').then_some(next));
                    }
                    _ => word.text.push(c),
                },
                '`' => {
                    word.expands = true;
                    let inside = self.until('`', true);
                    let after = std::mem::replace(&mut self.rest, inside);
                    command.substitutions.push(self.list(""));
                    self.understood &= !inside.contains("\\`");
                    self.rest = after;
                }
                '$' => self.dollar(&mut word, command, in_quotes),
                _ => {
                    if !in_quotes {
                        word.expands |=
                            matches!(c, '*' | '?') || (c == ']' && bracket) || (c == '}' && brace);
                        bracket |= c == '[';
                        brace |= c == '{';
                    }
                    word.text.push(c);
                }
            }
        }
        if in_quotes {
            self.understood = false;
            word.expands = true;
        }
        word
    }

    fn dollar(&mut self, word: &mut Word, command: &mut Command, in_quotes: bool) {
        word.text.push('$');
        if self.rest.starts_with("((") {
            self.balanced('(', ')');
        } else if self.rest.starts_with('{') {
            word.text.push_str(self.balanced('{', '}'));
        } else if self.eat("(") {
            command.substitutions.push(self.list(")"));
        } else if !in_quotes && self.eat("'") {
            self.until('\'', true);
        } else if !self.rest.starts_with(|c| starts_expansion(c) || (c == '"' && !in_quotes)) {
            return;
        }
        word.expands = true;
    }

    /// The text before the next `close`, which is consumed too.
    fn until(&mut self, close: char, escapes: bool) -> &'a str {
        let mut escaped = false;
        self.take_before(|c| {
            let closes = c == close && !escaped;
            escaped = escapes && c == '\\' && !escaped;
            closes
        })
    }

    /// The text between the bracket that comes next and its partner. Commands in it are not parsed.
    pub fn balanced(&mut self, open: char, close: char) -> &'a str {
        self.rest = self.rest.strip_prefix(open).unwrap_or(self.rest);
        let mut depth = 1;
        let inside = self.take_before(|c| {
            depth += i32::from(c == open) - i32::from(c == close);
            depth == 0
        });
        self.understood &= !inside.contains("$(") && !inside.contains('`');
        inside
    }

    fn take_before(&mut self, closes: impl FnMut(char) -> bool) -> &'a str {
        let split = self.rest.split_once(closes);
        self.understood &= split.is_some();
        let (inside, rest) = split.unwrap_or_default();
        self.rest = rest;
        inside
    }

    /// What a heredoc with an unquoted delimiter holds, unless it has expansions.
    pub fn unquoted_document(&mut self, body: &str) -> Option<String> {
        let mut text = String::with_capacity(body.len());
        let mut expands = false;
        let mut chars = body.chars().peekable();
        while let Some(c) = chars.next() {
            match (c, chars.peek()) {
                ('\\', Some('$' | '`' | '\\' | '\n')) => {
                    text.extend(chars.next().filter(|&next| next != '\n'))
                }
                ('`', _) | ('$', Some('(')) => {
                    self.understood = false;
                    expands = true;
                }
                ('$', Some(&next)) if starts_expansion(next) => expands = true,
                _ => text.push(c),
            }
        }
        (!expands).then_some(text)
    }
}

fn starts_expansion(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_{[@*#?$!-".contains(c)
}
