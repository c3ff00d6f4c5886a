//! Programs that print the names of files, which `xargs`, a loop or a substitution then hands to another.

use super::among;
use super::programs::Call;
use super::walk::Stream;
use super::word::Word;
use crate::hazard::{Files, Glob, State};

impl Call<'_, '_> {
    /// The names that a program other than git prints.
    pub fn listed(&self, input: &Stream) -> Option<Vec<Word>> {
        match self.name {
            "pwd" => Some(vec![Word::literal(self.scope.cwd.as_deref()?.to_str()?)]),
            "realpath" => {
                let path = self.scope.resolve(self.arguments("").operands.first()?)?;
                Some(vec![Word::literal(path.to_str()?)])
            }
            "echo" | "printf" if self.words.iter().any(|word| word.many.is_some()) => {
                Some(self.words[usize::from(self.name == "printf")..].to_vec())
            }
            "ls" => match &self.arguments("").operands[..] {
                [] => Some(vec![Word::listing(self.scope.matching("*", false, Glob::Shell)?)]),
                // It prints what is in a folder without the folder's name.
                operands => {
                    Some(operands.iter().filter(|it| it.many.is_some()).map(|it| (*it).clone()).collect())
                }
            },
            "find" => self.find(),
            "grep" | "egrep" | "fgrep" => self.grep(input.names.as_deref()?),
            "awk" if !self.keeps_every_line() => self.awk(input.names.as_deref()?),
            // These take the columns of a status off, or change only order and separators.
            "sort" | "uniq" | "tr" | "cut" | "awk" | "sed" | "cat" | "tee" if self.keeps_every_line() => {
                input.names.clone().filter(|names| names.iter().all(|name| name.many.is_some()))
            }
            _ => None,
        }
    }

    fn keeps_every_line(&self) -> bool {
        let arguments = self.arguments("-F");
        let script = arguments.operands.first().map_or("", |word| word.text.trim_start());
        match self.name {
            "awk" => script.starts_with('{') && !script.contains("if"),
            "sed" => script.starts_with('s') && !arguments.has("-n"),
            _ => true,
        }
    }

    /// A program that picks lines of a status by their first column, as in `$1 == "??" { print $2 }`.
    fn awk(&self, names: &[Word]) -> Option<Vec<Word>> {
        let test = self.arguments("-F").operands.first()?.known()?.split_once('{')?.0.trim();
        let column = match test.strip_prefix("$1") {
            Some(rest) => rest.trim_start().strip_prefix("==")?.trim().trim_matches('"'),
            None => test.strip_prefix('/')?.strip_suffix('/')?,
        };
        Some(vec![Word::listing(self.all_of(names)?.and(in_status_column(column)?))])
    }

    fn all_of(&self, names: &[Word]) -> Option<Files> {
        names.iter().map(|name| self.scope.named_by(name)).collect::<Option<_>>().map(Files::Any)
    }

    fn grep(&self, names: &[Word]) -> Option<Vec<Word>> {
        let mut arguments = self.arguments("-e --regexp");
        let pattern = arguments.take_script("-e --regexp").or(arguments.value("-e --regexp"))?.known()?;
        if !arguments.operands.is_empty() || !arguments.has_only("-e --regexp -v -E -F -i -z") {
            return None;
        }
        let wanted = in_status_column(pattern).or_else(|| {
            let regex = match self.name {
                name if name == "fgrep" || arguments.has("-F") => regex_lite::escape(pattern),
                name if name == "egrep" || arguments.has("-E") => pattern.to_owned(),
                _ => pattern.replace(r"\|", "|").replace(r"\(", "(").replace(r"\)", ")"),
            };
            regex_lite::Regex::new(&regex).ok()?;
            let flags = if arguments.has("-i") { "(?i)" } else { "" };
            Some(Files::Mentioning(self.scope.real_cwd()?, format!("{flags}{regex}")))
        })?;
        let all = self.all_of(names)?;
        Some(vec![Word::listing(if arguments.has("-v") { all.except(wanted) } else { all.and(wanted) })])
    }

    /// What a git subcommand prints, where a later command may act on it.
    pub fn git_output(&self, subcommand: &str) -> Option<Stream> {
        if !among("rev-parse show cat-file diff ls-files status", subcommand) {
            return None;
        }
        let (arguments, cwd) = (self.arguments("--diff-filter"), self.scope.cwd.as_deref()?);
        let any = |states: &[State]| Files::Any(states.iter().copied().map(Files::That).collect());
        let listing = |paths: &[&Word], files: Files| Some(self.pathspecs_or_here(paths)?.and(files));
        let names = |files| Stream::of_names(Some(vec![Word::listing(files)]));
        Some(match subcommand {
            "rev-parse" if arguments.has("--show-toplevel") => {
                Stream::of_names(Some(vec![Word::literal(self.scope.machine.top(cwd)?.to_str()?)]))
            }
            "show" | "cat-file" if arguments.operands.iter().any(|word| word.text.contains(':')) => {
                Stream { is_committed: true, ..Stream::default() }
            }
            "diff" => {
                // Against any one commit, the uncommitted changes are among those shown.
                let is_commit = |word: &Word| {
                    word.text == "HEAD"
                        || !word.text.contains("..") && self.scope.machine.is_revision(cwd, &word.text)
                };
                let commits = arguments.operands.iter().take(2).take_while(|word| is_commit(word)).count();
                let states: &[State] = match commits {
                    2.. => return None,
                    _ if arguments.has("--cached --staged") => &[State::Staged],
                    1 => &[State::Staged, State::Unstaged],
                    0 => &[State::Unstaged],
                };
                let mut files = listing(&arguments.operands[commits..], any(states))?;
                if let Some(letters) = arguments.value("--diff-filter") {
                    files = files.and(of_diff_filter(letters.known()?));
                }
                match arguments.has("--name-only") {
                    true => names(files),
                    false => Stream { diff_of: Some(files), ..Stream::default() },
                }
            }
            "ls-files" if !arguments.has("-i --ignored") => {
                let kinds = [
                    ("-o --others", State::Untracked),
                    ("-m --modified", State::Unstaged),
                    ("-d --deleted", State::Missing),
                ];
                let asked: Vec<State> =
                    kinds.iter().filter(|(it, _)| arguments.has(it)).map(|it| it.1).collect();
                let states = if asked.is_empty() { &[State::Staged, State::Unstaged][..] } else { &asked };
                names(listing(&arguments.operands, any(states))?)
            }
            "status" if arguments.has("-s --short --porcelain") => {
                names(listing(&arguments.operands, any(&[State::Staged, State::Unstaged, State::Untracked]))?)
            }
            _ => return None,
        })
    }
}

/// The files that a pattern picks by the first columns of `git status --short`, which are no part of a path.
fn in_status_column(pattern: &str) -> Option<Files> {
    Some(match pattern.trim_start_matches('^').replace('\\', "").trim_end() {
        "??" => Files::That(State::Untracked),
        " M" | ".M" => Files::That(State::Unstaged).and(of_diff_filter("M")),
        " D" | ".D" | "D" => of_diff_filter("D"),
        "M" => of_diff_filter("M"),
        _ => return None,
    })
}

/// Capitals pick kinds of change, and small letters leave them out. Conflicts, `U`, are git's doing and nobody's work.
fn of_diff_filter(letters: &str) -> Files {
    let (new, missing) = (Files::That(State::New), Files::That(State::Missing));
    let kind = |letter: char| match letter.to_ascii_uppercase() {
        'A' => new.clone(),
        'D' => missing.clone(),
        'M' => Files::EVERY.except(Files::Any(vec![new.clone(), missing.clone()])),
        _ => Files::NONE,
    };
    let of = |case: fn(&char) -> bool| Files::Any(letters.chars().filter(case).take(8).map(kind).collect());
    let picked =
        if letters.contains(char::is_uppercase) { of(char::is_ascii_uppercase) } else { Files::EVERY };
    picked.except(of(char::is_ascii_lowercase))
}
