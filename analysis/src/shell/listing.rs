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
            // These take the columns of a status off, or change only order and separators.
            "sort" | "uniq" | "tr" | "cut" | "awk" | "sed" | "cat" | "tee" => {
                input.names.clone().filter(|names| names.iter().all(|name| name.many.is_some()))
            }
            _ => None,
        }
    }

    fn grep(&self, names: &[Word]) -> Option<Vec<Word>> {
        let mut arguments = self.arguments("-e --regexp");
        let pattern = arguments.take_script("-e --regexp").or(arguments.value("-e --regexp"))?.known()?;
        if !arguments.operands.is_empty() || !arguments.has_only("-e --regexp -v -E -F -i -z") {
            return None;
        }
        // The first columns of `git status --short` are no part of a path.
        let wanted = match pattern.trim_start_matches('^').replace('\\', "").trim_end() {
            "??" => Files::That(State::Untracked),
            " M" | ".M" => Files::That(State::Unstaged),
            _ => {
                let regex = match self.name {
                    name if name == "fgrep" || arguments.has("-F") => regex_lite::escape(pattern),
                    name if name == "egrep" || arguments.has("-E") => pattern.to_owned(),
                    _ => pattern.replace(r"\|", "|").replace(r"\(", "(").replace(r"\)", ")"),
                };
                regex_lite::Regex::new(&regex).ok()?;
                let flags = if arguments.has("-i") { "(?i)" } else { "" };
                Files::Mentioning(self.scope.real(self.scope.cwd.as_deref()?), format!("{flags}{regex}"))
            }
        };
        let all = Files::Any(names.iter().map(|name| self.scope.named_by(name)).collect::<Option<_>>()?);
        Some(vec![Word::listing(if arguments.has("-v") { all.except(wanted) } else { all.and(wanted) })])
    }

    /// What a git subcommand prints, where a later command may act on it.
    pub fn git_output(&self, subcommand: &str) -> Stream {
        self.git_listing(subcommand).unwrap_or_default()
    }

    fn git_listing(&self, subcommand: &str) -> Option<Stream> {
        if !among("rev-parse show cat-file diff ls-files status", subcommand) {
            return None;
        }
        let (arguments, cwd) = (self.arguments(""), self.scope.cwd.as_deref()?);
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
                let with_head = arguments.operands.first().is_some_and(|word| word.text == "HEAD");
                let states: &[State] = match with_head {
                    _ if arguments.has("--cached --staged") => &[State::Staged],
                    true => &[State::Staged, State::Unstaged],
                    false => &[State::Unstaged],
                };
                let files = listing(&arguments.operands[usize::from(with_head)..], any(states))?;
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
