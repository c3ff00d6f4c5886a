//! Sorts a command's words into options and operands, and works out what `echo` and `printf` print.

use super::among;
use super::word::Word;

const SYSTEM_FOLDERS: &str = "/bin /usr/bin /usr/local/bin /opt/homebrew/bin";

#[derive(Default)]
pub(super) struct Arguments<'a> {
    /// Each option as `-x` or `--long`, with its value if it takes one.
    options: Vec<(String, Option<Word>)>,
    pub operands: Vec<&'a Word>,
    /// How many operands came before a `--`, if there is one.
    pub before_dashes: Option<usize>,
}

impl<'a> Arguments<'a> {
    /// `valued` lists the options that take a value, and `attached` those whose optional value can only be
    /// the rest of the same word, as in `-i.bak`.
    pub fn parse(words: &'a [Word], valued: &str, attached: &str) -> Self {
        Self::abbreviated(words, valued, attached, "")
    }

    /// For a program that takes the start of a long option for the whole. `flags` lists those without a value.
    pub fn abbreviated(words: &'a [Word], valued: &str, attached: &str, flags: &str) -> Self {
        let whole = |name: &str| {
            let known = || flags.split(' ').chain(valued.split(' ').filter(|_| !flags.is_empty()));
            let mut fitting = known().filter(|long| long.starts_with(name));
            let only = fitting.next().filter(|_| fitting.next().is_none());
            known().find(|long| *long == name).or(only).unwrap_or(name).to_owned()
        };
        let mut parsed = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if text == "--" {
                parsed.before_dashes = Some(parsed.operands.len());
                parsed.operands.extend(words.by_ref());
            } else if text.starts_with("--") {
                parsed.options.push(match text.split_once('=') {
                    Some((name, _)) => (whole(name), Some(word.tail(name.len() + 1))),
                    None if among(valued, &whole(text)) => (whole(text), words.next().cloned()),
                    None => (whole(text), None),
                });
            } else if text.len() > 1 && text.starts_with('-') {
                for (at, letter) in text.char_indices().skip(1) {
                    let (name, end) = (format!("-{letter}"), at + letter.len_utf8());
                    if among(valued, &name) || among(attached, &name) {
                        let next = end == text.len() && among(valued, &name);
                        let value = if next { words.next().cloned() } else { Some(word.tail(end)) };
                        parsed.options.push((name, value));
                        break;
                    }
                    parsed.options.push((name, None));
                }
            } else {
                parsed.operands.push(word);
            }
        }
        parsed
    }

    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| among(names, name))
    }

    pub fn count(&self, names: &str) -> usize {
        self.options.iter().filter(|(name, _)| among(names, name)).count()
    }

    /// The last of these options, which is the one that counts.
    pub fn last(&self, names: &str) -> Option<&str> {
        self.options.iter().map(|(name, _)| name.as_str()).rfind(|name| among(names, name))
    }

    pub fn has_only(&self, names: &str) -> bool {
        self.options.iter().all(|(name, _)| among(names, name))
    }

    pub fn values(&self, names: &'static str) -> impl Iterator<Item = &Word> {
        let named = self.options.iter().filter(move |(name, _)| among(names, name));
        named.filter_map(|(_, value)| value.as_ref())
    }

    pub fn value(&self, names: &'static str) -> Option<&Word> {
        self.values(names).last()
    }

    /// Removes the first operand when it is the program's script, which it is unless an option gave one.
    pub fn take_script(&mut self, options: &str) -> Option<&'a Word> {
        (!self.has(options) && !self.operands.is_empty()).then(|| self.operands.remove(0))
    }
}

/// The words of the command that is really run, without assignments and wrappers such as `sudo`, and the
/// folder in which a wrapper runs it, as `env -C` does.
pub(super) fn unwrapped(mut words: &[Word]) -> (&[Word], Option<Word>) {
    let mut dir = None;
    while let Some((first, mut rest)) = words.split_first() {
        let name = program(first);
        let valued = match name {
            _ if is_assignment(&first.text) => {
                words = rest;
                continue;
            }
            "command" if rest.first().is_some_and(|word| among("-v -V", &word.text)) => break,
            "sudo" | "doas" => "-u -g -h -p -D --user --group --chdir",
            "env" => "-u -C --unset --chdir",
            "timeout" => "-s -k --signal --kill-after",
            "nice" | "stdbuf" => "-n",
            "time" | "command" | "builtin" | "exec" | "nohup" => "-f -a",
            _ => break,
        };
        while let [option, after @ ..] = rest
            && option.text.starts_with('-')
        {
            if among("-C -D --chdir", &option.text) {
                dir = after.first().cloned();
            } else if option.text.starts_with("--chdir=") {
                dir = Some(option.tail("--chdir=".len()));
            }
            rest = after.get(usize::from(among(valued, &option.text))..).unwrap_or_default();
        }
        words = rest.get(usize::from(name == "timeout")..).unwrap_or_default();
    }
    (words, dir)
}

/// Where an inner shell gets its commands.
pub(super) enum Inner<'a> {
    Word(&'a Word),
    Input,
}

/// `None` unless the program is a shell that runs commands which the line itself may show.
pub(super) fn inner_shell<'a>(name: &str, words: &'a [Word]) -> Option<Inner<'a>> {
    let parse = |words| Arguments::parse(words, "-o -O", "");
    let operands = among("sh bash zsh dash ksh", name).then(|| parse(words))?.operands;
    let first = operands.into_iter().find(|word| !word.text.starts_with('+'));
    // The options that follow it are the script's own.
    let is_first = |word: &Word| first.is_some_and(|first| std::ptr::eq(first, word));
    let arguments = parse(&words[..words.iter().position(is_first).unwrap_or(words.len())]);
    match first {
        _ if arguments.has("-n") => None,
        Some(word) if arguments.has("-c") => Some(Inner::Word(word)),
        Some(word) if word.text != "-" && !arguments.has("-s") => None,
        _ => Some(Inner::Input),
    }
}

/// A program's name. A project's own `./bin/test` is not the `test` that is known here.
pub(super) fn program(word: &Word) -> &str {
    match word.text.rsplit_once('/') {
        Some((dir, name)) if among(SYSTEM_FOLDERS, dir) || name.starts_with("python") => name,
        _ => &word.text,
    }
}

pub(super) fn is_assignment(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| {
        let name = name.trim_end_matches('+');
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}

/// What `echo` prints, where all shells agree on it.
pub(super) fn echoed(words: &[Word]) -> Option<String> {
    let words: Vec<&str> = words.iter().map(Word::known).collect::<Option<_>>()?;
    let text = match words.as_slice() {
        ["-n", rest @ ..] => rest.join(" "),
        all => all.join(" ") + "\n",
    };
    let has_option = text.strip_prefix('-').is_some_and(|rest| rest.starts_with(['e', 'E', 'n']));
    (!has_option && !text.contains('\\')).then_some(text)
}

/// What `printf` prints, for a format with only `%s` and the common escapes.
pub(super) fn printed(words: &[Word]) -> Option<String> {
    let words: Vec<&str> = words.iter().map(Word::known).collect::<Option<_>>()?;
    let (format, values) = words.split_first().filter(|(format, _)| !format.starts_with('-'))?;
    let mut values = values.iter();
    let mut text = String::new();
    // The format repeats until the values run out.
    while text.len() <= super::MAX_LINE_BYTES {
        let unused = values.len();
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            match (c, if matches!(c, '%' | '\\') { Some(chars.next()?) } else { None }) {
                (_, None) | ('%', Some('%')) | ('\\', Some('\\')) => text.push(c),
                ('%', Some('s')) => text.push_str(values.next().unwrap_or(&"")),
                ('\\', Some('n')) => text.push('\n'),
                ('\\', Some('t')) => text.push('\t'),
                _ => return None,
            }
        }
        if values.len() == 0 || values.len() == unused {
            return Some(text);
        }
    }
    None
}
