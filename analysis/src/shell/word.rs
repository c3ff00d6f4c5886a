//! Reads one shell word: its quotes, escapes and expansions.

use std::ops::Range;
use std::rc::Rc;

use super::syntax::{Command, Parser, ends_word};
use crate::hazard::Files;

#[derive(Clone, Default)]
pub(super) struct Word {
    /// The word without its quotes. Variables stay as they are spelled.
    pub text: String,
    /// A variable, substitution or glob decides what the word becomes.
    pub expands: bool,
    /// It starts with a `~` that stands for the home directory.
    pub tilde: bool,
    pub quoted: bool,
    /// The stretches of `text` that the shell does not take as they stand, in order.
    pub specials: Vec<(Range<usize>, Special)>,
    /// What an expanded word stands for, where that is some files and not a text.
    pub many: Option<Many>,
}

#[derive(Clone)]
pub(super) enum Special {
    /// An unquoted character of a glob or of braces.
    Wild,
    /// What follows the `$`, without braces.
    Variable {
        spelled: String,
        quoted: bool,
    },
    /// An index into [`Command::substitutions`].
    Output {
        index: usize,
        quoted: bool,
    },
    Unknown,
}

#[derive(Clone)]
pub(super) enum Many {
    /// A glob, with a backslash before each character that is meant literally.
    Glob(String),
    /// What a program such as `find` lists.
    Listed(Rc<Files>),
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub fn unknown(text: &str) -> Self {
        Self { expands: true, ..Self::literal(text) }
    }

    /// One listing can be made from others, so one that has grown too large counts as unknown.
    pub fn listing(files: Files) -> Self {
        Self { many: (files.size() <= 512).then(|| Many::Listed(Rc::new(files))), ..Self::unknown("$") }
    }

    /// Notes that the text from `start` on is special.
    fn mark(&mut self, start: usize, special: Special) {
        self.specials.push((start..self.text.len(), special));
    }

    /// The text, if that is exactly what the program receives.
    pub fn known(&self) -> Option<&str> {
        (!self.expands && !self.tilde).then_some(&self.text)
    }

    /// The word as `eval` reads it again, unless a variable in it is not known.
    pub fn as_typed(&self) -> Option<&str> {
        (!self.expands || matches!(self.many, Some(Many::Glob(_)))).then_some(&self.text)
    }

    /// The word from a byte offset on, as in the value of `--out=x`.
    pub fn tail(&self, from: usize) -> Self {
        let later = self.specials.iter().filter(|(range, _)| range.start >= from);
        let specials = later.map(|(range, it)| (range.start - from..range.end - from, it.clone())).collect();
        Self { expands: self.expands, specials, ..Self::literal(self.text.get(from..).unwrap_or_default()) }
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
                word.mark(word.text.len(), Special::Unknown);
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
                    let index = command.substitutions.len();
                    word.mark(word.text.len(), Special::Output { index, quoted: in_quotes });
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
                    if !in_quotes && "*?[]{},".contains(c) {
                        word.mark(word.text.len() - 1, Special::Wild);
                    }
                }
            }
        }
        if in_quotes {
            self.understood = false;
            word.expands = true;
            word.mark(word.text.len(), Special::Unknown);
        }
        word
    }

    fn dollar(&mut self, word: &mut Word, command: &mut Command, quoted: bool) {
        let start = word.text.len();
        word.text.push('$');
        let special = if self.rest.starts_with("((") {
            self.balanced('(', ')');
            Special::Unknown
        } else if self.rest.starts_with('{') {
            let spelled = self.balanced('{', '}').to_owned();
            word.text.push_str(&spelled);
            Special::Variable { spelled, quoted }
        } else if self.eat("(") {
            let inner = self.list(")");
            command.substitutions.push(inner);
            Special::Output { index: command.substitutions.len() - 1, quoted }
        } else if !quoted && self.eat("'") {
            self.until('\'', true);
            Special::Unknown
        } else if self.rest.starts_with(starts_expansion) {
            let name = self.rest.split(|c| !is_of_a_name(c)).next().unwrap_or_default();
            let is_one_character = name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit());
            let (spelled, rest) = self.rest.split_at(if is_one_character { 1 } else { name.len() });
            self.rest = rest;
            word.text.push_str(spelled);
            Special::Variable { spelled: spelled.to_owned(), quoted }
        } else if !quoted && self.rest.starts_with('"') {
            Special::Unknown
        } else {
            return;
        };
        word.mark(start, special);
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

pub(super) fn is_of_a_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
