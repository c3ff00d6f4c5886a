//! A line's commands with everything taken off that does not change which program does what.

use super::arguments::{Inner, inner_shell, program, unwrapped};
use super::syntax::{self, Command, Parsed, Redirect};
use super::{MAX_LINE_BYTES, among, git};

/// How many shells within shells are looked into.
const MAX_SHELLS: usize = 4;

/// The words of each command, without quotes, assignments, wrappers such as `sudo`, a system folder before the
/// program, or git's options before its subcommand. What `sh -c` or `eval` is given counts as commands too.
pub fn plain_commands(line: &str) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    if line.len() <= MAX_LINE_BYTES {
        add_line(line, 0, &mut found);
    }
    found
}

/// Whether the line has a git command that makes commits.
pub fn makes_commits(line: &str) -> bool {
    let commits = |words: &Vec<String>| {
        words.windows(2).any(|pair| pair[0] == "git" && among("commit cherry-pick revert am", &pair[1]))
    };
    plain_commands(line).iter().any(commits)
}

/// The operands of `rm`, `mv` and `sed -i` that the shell has yet to expand, as they are spelled.
pub fn wildcard_writes(line: &str) -> Vec<String> {
    let writes = |words: &Vec<String>| match words.first().map(String::as_str) {
        Some("rm" | "mv") => true,
        Some("sed") => words.iter().any(|word| word.starts_with("-i")),
        _ => false,
    };
    let operands =
        plain_commands(line).into_iter().filter(writes).flat_map(|words| words.into_iter().skip(1));
    operands.filter(|word| word.contains(['*', '?'])).collect()
}

fn add_line(line: &str, depth: usize, found: &mut Vec<Vec<String>>) {
    if depth <= MAX_SHELLS {
        let parsed = syntax::parse(line, 0);
        add_commands(&parsed.commands, &parsed, depth, found);
    }
}

fn add_commands(commands: &[Command], line: &Parsed, depth: usize, found: &mut Vec<Vec<String>>) {
    for command in commands {
        for inner in command.substitutions.iter().chain(command.group.iter().map(|(_, inner)| inner)) {
            add_commands(inner, line, depth, found);
        }
        let (words, _) = unwrapped(&command.words);
        let Some((first, rest)) = words.split_first().filter(|_| !command.header) else { continue };
        let name = program(first);
        let rest = if name == "git" { git::split_options(rest).1 } else { rest };
        let words: Vec<String> =
            std::iter::once(name.to_owned()).chain(rest.iter().map(|word| word.text.clone())).collect();
        let fed = command.redirects.iter().rev().find_map(|redirect| match redirect {
            Redirect::Document(index) => line.documents.get(*index)?.as_deref(),
            _ => None,
        });
        let inner = match inner_shell(name, rest) {
            Some(Inner::Word(word)) => Some(word.text.clone()),
            Some(Inner::Input) => fed.map(str::to_owned),
            None => (name == "eval").then(|| words[1..].join(" ")),
        };
        found.push(words);
        if let Some(line) = inner {
            add_line(&line, depth + 1, found);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_subcommand_makes_commits() {
        for line in [
            "git -C api commit -m x",
            "make && /usr/bin/git am <p",
            "sh -c 'git revert HEAD'",
            "npx git commit",
        ] {
            assert!(makes_commits(line), "{line}");
        }
        for line in [
            "make && git log --grep commit",
            "git stash push -m 'before I commit it'",
            "echo 'git commit' >x",
        ] {
            assert!(!makes_commits(line), "{line}");
        }
    }
}
