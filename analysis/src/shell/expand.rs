//! Variables, substitutions and braces, as far as the line and the environment tell their values.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::among;
use super::arguments::is_assignment;
use super::findings::Scope;
use super::word::{Many, Special, Word, is_of_a_name};

/// A word that would become more words than this, or a longer one, is left as it is.
const MAX_WORDS: usize = 256;
const MAX_BYTES: usize = 16 * 1024;
/// The most variables that are kept track of. Each scope that sets one copies them all.
const MAX_VARIABLES: usize = 128;

/// The folders that `pushd` has left. No variable can have this name.
const DIR_STACK: &str = "pushed folders";

/// What the line has set. A value is one word, but for `$@` and the values of a long loop.
#[derive(Clone, Default)]
pub(super) struct Variables(Rc<BTreeMap<String, Rc<[Word]>>>);

/// What each of a command's substitutions prints, where that is known.
type Outputs<'a> = &'a [Option<Vec<Word>>];

impl Scope<'_> {
    pub fn set(&mut self, name: &str, value: Vec<Word>) {
        if self.variables.0.len() < MAX_VARIABLES || self.variables.0.contains_key(name) {
            Rc::make_mut(&mut self.variables.0).insert(name.to_owned(), value.into());
        }
    }

    /// A variable that the line itself has set.
    pub fn recall(&self, name: &str) -> Option<Word> {
        self.variables.0.get(name)?.last().cloned()
    }

    /// Sets `$0` and those that follow it.
    pub fn set_arguments(&mut self, words: &[Word]) {
        for at in 0..=9 {
            self.set(&at.to_string(), words.get(at).cloned().into_iter().collect());
        }
        self.set("@", words.get(1..).unwrap_or_default().to_vec());
    }

    /// Whatever a branch or a loop has set may or may not be so afterwards.
    pub fn forget_what_changed(&mut self, inner: &Self) {
        for (name, value) in inner.variables.0.iter() {
            if self.variables.0.get(name).is_none_or(|own| !Rc::ptr_eq(own, value)) {
                self.set(name, vec![Word::unknown("$")]);
            }
        }
    }

    /// Where `popd` or `cd -` goes back to.
    pub fn former_dir(&self, command: &str) -> Option<PathBuf> {
        self.resolve(&self.recall(if command == "popd" { DIR_STACK } else { "OLDPWD" })?)
    }

    /// Follows `cd`, `pushd` or `popd`.
    pub fn change_dir(&mut self, to: Option<PathBuf>, command: &str) {
        let from = std::mem::replace(&mut self.cwd, to);
        let from = from.as_ref().and_then(|dir| dir.to_str()).map_or(Word::unknown("$"), Word::literal);
        let mut stack = self.variables.0.get(DIR_STACK).map(|stack| stack.to_vec()).unwrap_or_default();
        match command {
            "pushd" if stack.len() < MAX_WORDS => stack.push(from.clone()),
            "popd" => drop(stack.pop()),
            _ => {}
        }
        self.set(DIR_STACK, stack);
        self.set("OLDPWD", vec![from]);
    }

    /// Takes down the variables that a command of these `words` sets for those after it.
    pub fn assign(&mut self, words: &[Word], outputs: Outputs<'_>) {
        let Some((first, rest)) = words.split_first() else { return };
        let assignments = match first.text.as_str() {
            "export" | "local" | "declare" | "readonly" => rest,
            "read" | "unset" | "mapfile" => {
                return rest.iter().for_each(|name| self.set(&name.text, vec![Word::unknown("$")]));
            }
            _ if words.iter().all(|word| is_assignment(&word.text) || word.text == "[[") => words,
            _ => return,
        };
        // The parser gives the values of an array as the word `[[`.
        let is_array = words.iter().any(|word| word.text == "[[");
        for word in assignments.iter().filter(|word| is_assignment(&word.text)) {
            let name = word.text.split('=').next().unwrap_or_default();
            let value = match is_array || name.ends_with('+') {
                true => vec![Word::unknown("$")],
                false => self.assigned(word.tail(name.len() + 1), outputs),
            };
            self.set(name.trim_end_matches('+'), value);
        }
    }

    /// Sets the expanded assignments that stand before a program's name.
    pub fn export(&mut self, words: &[Word]) {
        for word in words.iter().filter(|word| is_assignment(&word.text)) {
            let name = word.text.split('=').next().unwrap_or_default();
            self.set(name, vec![word.tail(name.len() + 1)]);
        }
    }

    /// The value of an assignment, in which nothing is split or matched.
    fn assigned(&self, mut value: Word, outputs: Outputs<'_>) -> Vec<Word> {
        value.specials.retain(|(_, special)| !matches!(special, Special::Wild));
        for (_, special) in &mut value.specials {
            if let Special::Variable { quoted, .. } | Special::Output { quoted, .. } = special {
                *quoted = true;
            }
        }
        (value.expands, value.tilde) = (!value.specials.is_empty(), value.text.starts_with("~/"));
        self.expand(&[value], outputs)
    }

    /// The words that a program receives. One that cannot be worked out stays as it is.
    pub fn expand(&self, words: &[Word], outputs: Outputs<'_>) -> Vec<Word> {
        let expand = |word: &Word| {
            let expanded = (word.expands && !word.specials.is_empty()).then(|| self.expanded(word, outputs));
            expanded.flatten().unwrap_or_else(|| vec![word.clone()])
        };
        words.iter().flat_map(expand).collect()
    }

    pub fn expand_one(&self, word: &Word, outputs: Outputs<'_>) -> Word {
        <[Word; 1]>::try_from(self.expand(std::slice::from_ref(word), outputs))
            .map_or_else(|_| word.clone(), |[only]| only)
    }

    fn expanded(&self, word: &Word, outputs: Outputs<'_>) -> Option<Vec<Word>> {
        // The word is put together as a glob, with a NUL wherever it splits.
        let (mut pattern, mut done) = (String::new(), 0);
        for (range, special) in &word.specials {
            pattern += &escaped(word.text.get(done..range.start)?);
            done = range.end;
            let (values, quoted) = match special {
                Special::Wild => {
                    pattern += word.text.get(range.clone())?;
                    continue;
                }
                Special::Variable { spelled, quoted } => (self.value(spelled)?, *quoted),
                Special::Output { index, quoted } => (outputs.get(*index)?.clone()?, *quoted),
                Special::Unknown => return None,
            };
            let is_all = word.specials.len() == 1 && *range == (0..word.text.len());
            if is_all && (values.is_empty() || values.iter().any(|value| value.many.is_some())) {
                return Some(values);
            }
            let spelled: Option<Vec<String>> =
                values.iter().map(|value| self.spelled(value, quoted)).collect();
            pattern += &spelled?.join("\0");
            if pattern.len() > MAX_BYTES {
                return None;
            }
        }
        pattern += &escaped(word.text.get(done..)?);
        if pattern.len() > MAX_BYTES {
            return None;
        }
        let keeps_empty = word.quoted && pattern.is_empty();
        let mut words = Vec::new();
        for field in pattern.split('\0').filter(|field| !field.is_empty() || keeps_empty) {
            let patterns = without_braces(field)?;
            words.extend(patterns.iter().map(|pattern| Word { tilde: word.tilde, ..word_of(pattern) }));
        }
        (words.len() <= MAX_WORDS).then_some(words)
    }

    /// One value as a part of a glob.
    fn spelled(&self, value: &Word, quoted: bool) -> Option<String> {
        let text = match &value.many {
            Some(Many::Glob(pattern)) => return Some(pattern.clone()),
            _ if value.tilde => self.resolve(value)?.to_str()?.to_owned(),
            _ => value.known()?.to_owned(),
        };
        let unquoted = |c: char| match c {
            ' ' | '\t' | '\n' => "\0".to_owned(),
            '*' | '?' | '[' | ']' => c.to_string(),
            _ => escaped(c.encode_utf8(&mut [0; 4])),
        };
        Some(if quoted { escaped(&text) } else { text.chars().map(unquoted).collect() })
    }

    /// `name`, `name:-default` or `name:?message`. The other forms change the value, and are not followed.
    fn value(&self, spelled: &str) -> Option<Vec<Word>> {
        let length = spelled.find(|c| !is_of_a_name(c)).unwrap_or(spelled.len()).max(1);
        let (name, form) = spelled.split_at_checked(length)?;
        let of_path = |path: &std::path::Path| Some(vec![Word::literal(path.to_str()?)]);
        let value = match self.variables.0.get(if name == "*" { "@" } else { name }) {
            Some(value) => Some(value.to_vec()),
            None if name == "PWD" => Some(of_path(self.cwd.as_deref()?)?),
            None if name == "HOME" => self.home.and_then(of_path),
            None if among("OLDPWD _", name) || self.variables.0.len() >= MAX_VARIABLES => return None,
            None => self.machine.variable(name).map(|value| vec![Word::literal(&value)]),
        };
        match form.strip_prefix(':').unwrap_or(form).split_at_checked(1) {
            None | Some(("?", _)) => value,
            Some(("-", default)) if !default.contains(['$', '`', '"', '\'']) => {
                value.filter(|value| !value.is_empty()).or_else(|| Some(vec![Word::literal(default)]))
            }
            _ => None,
        }
    }
}

pub(super) fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| "*?[]{},\\".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Each character of a glob with its place, and whether it is meant literally.
fn characters(pattern: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let mut chars = pattern.char_indices();
    std::iter::from_fn(move || match chars.next()? {
        (_, '\\') => chars.next().map(|(at, c)| (at, c, true)),
        (at, c) => Some((at, c, false)),
    })
}

pub(super) fn unescaped(pattern: &str) -> String {
    characters(pattern).map(|(_, c, _)| c).collect()
}

pub(super) fn is_wild(pattern: &str) -> bool {
    let has = |wanted: &str| characters(pattern).any(|(_, c, literal)| !literal && wanted.contains(c));
    has("*?") || (has("[") && has("]"))
}

fn word_of(pattern: &str) -> Word {
    let many = is_wild(pattern).then(|| Many::Glob(pattern.to_owned()));
    Word { expands: many.is_some(), many, ..Word::literal(&unescaped(pattern)) }
}

/// `a{b,c}` as `ab` and `ac`. `None` for too many, and for a range such as `{1..9}`.
fn without_braces(pattern: &str) -> Option<Vec<String>> {
    let (mut waiting, mut done) = (vec![pattern.to_owned()], Vec::new());
    while let Some(pattern) = waiting.pop() {
        // The innermost pair of braces with a comma: its `{`, each comma, and its `}`.
        let mut cuts = Vec::new();
        for (at, c, _) in characters(&pattern).filter(|(.., literal)| !literal) {
            match c {
                '{' => cuts = vec![at],
                ',' if !cuts.is_empty() => cuts.push(at),
                '}' if cuts.len() > 1 => {
                    cuts.push(at);
                    break;
                }
                '}' if cuts.pop().is_some_and(|start| pattern[start..at].contains("..")) => return None,
                _ => {}
            }
        }
        match cuts[..] {
            [start, _, .., end] if pattern[end..].starts_with('}') => {
                let choices = cuts.windows(2).rev().map(|pair| &pattern[pair[0] + 1..pair[1]]);
                waiting.extend(choices.map(|it| format!("{}{it}{}", &pattern[..start], &pattern[end + 1..])));
            }
            _ => done.push(pattern),
        }
        if waiting.len() + done.len() > MAX_WORDS {
            return None;
        }
    }
    Some(done)
}
