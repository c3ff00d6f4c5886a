//! How to run a hook that was renamed to `post-commit.local`, so that it cannot tell.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Chain {
    /// As a program, which sees its new name.
    Direct,
    /// Sourced by its own shell under its old name, for as long as its first line stays the same.
    Sourced { shell: String, first_line: String },
}

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

/// Programs that, given `$0`, would read the shim in place of the hook.
const READERS: [&str; 9] = ["python", "python3", "perl", "ruby", "node", "tclsh", "sed", "tail", "cat"];

/// `None` when the hook depends on a name that no way of running it would keep.
pub fn plan(text: &str, is_symlink: bool) -> Option<Chain> {
    if text.contains('\0') {
        // A compiled program that holds the hook's name probably compares it with its own.
        return (!text.contains("post-commit")).then_some(Chain::Direct);
    }
    let first_line = text.split('\n').next().unwrap_or_default();
    let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let reads_name = code.iter().any(|line| takes_own_name(line));
    let reads_file = code.iter().any(|line| needs_own_file(line, is_symlink));
    match shell(first_line) {
        Some(shell) if !reads_file => Some(Chain::Sourced { shell, first_line: first_line.to_owned() }),
        _ => (!reads_name).then_some(Chain::Direct),
    }
}

/// The command that starts the script's shell, ready to be followed by `-c`.
fn shell(first_line: &str) -> Option<String> {
    let Some(command) = first_line.strip_prefix("#!") else {
        // Git hands a script with no interpreter line to sh.
        return Some("/bin/sh".to_owned());
    };
    let mut words: Vec<_> = command.split_whitespace().filter(|word| !matches!(*word, "-" | "--")).collect();
    let mut names = words.iter().filter_map(|word| word.rsplit('/').next());
    let program =
        names.find(|name| *name != "env" && !name.starts_with('-')).filter(|it| SHELLS.contains(it))?;
    if program == "zsh" {
        // Otherwise zsh sets `$0` to the file it sources.
        words.extend(["+o", "functionargzero"]);
    }
    Some(words.join(" "))
}

fn has(line: &str, needles: &[&str]) -> bool {
    needles.iter().any(|needle| line.contains(needle))
}

fn takes_own_name(line: &str) -> bool {
    let own_path =
        ["$0", "${0", "BASH_SOURCE", "argv[0]", "process.argv[1]", "PROGRAM_NAME", "__file", "__FILE"];
    has(line, &own_path) && has(line, &["basename", "##*/", "case ", ".name", ".stem", "=~", "endswith"])
}

fn needs_own_file(line: &str, is_symlink: bool) -> bool {
    let names_path = has(line, &["$0", "${0}"]);
    let read = line.split([' ', '\t', '(', '`', '/']).any(|word| READERS.contains(&word));
    line.contains("BASH_SOURCE")
        || (names_path && read && !has(line, &["basename", "dirname"]))
        || (is_symlink && has(line, &["readlink", "realpath"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        let plan = match plan(text, false) {
            Some(Chain::Sourced { shell, .. }) => shell,
            Some(Chain::Direct) => "direct".to_owned(),
            None => "cannot".to_owned(),
        };
        assert_eq!(plan, expected);
    }

    #[test]
    fn a_shell_hook_is_sourced_by_its_own_shell() {
        check("#!/usr/bin/env sh\n. \"$(dirname \"$0\")/h\"", "/usr/bin/env sh");
        check("#! /bin/bash -e\ncase ${0##*/} in esac", "/bin/bash -e");
        check("#!/usr/bin/env -S bash -eu\n", "/usr/bin/env -S bash -eu");
        check("#!/bin/sh -\n", "/bin/sh");
        check("#!/bin/zsh\n", "/bin/zsh +o functionargzero");
        check("make tags\n", "/bin/sh");
    }

    #[test]
    fn a_hook_that_sourcing_would_break_runs_directly() {
        check("#!/usr/bin/env python3\nprint(sys.argv[1:])", "direct");
        check("#!/usr/bin/fish\n", "direct");
        check("#!/bin/bash\n[[ ${BASH_SOURCE[0]} == \"$0\" ]] && main", "direct");
        check("#!/bin/sh\nexec tclsh \"$0\" \"$@\"", "direct");
        check("\x7fELF\0", "direct");
        assert_eq!(plan("#!/bin/sh\n. \"$(readlink -f \"$0\").lib\"", true), Some(Chain::Direct));
    }

    #[test]
    fn a_name_that_cannot_be_kept_rules_out_chaining() {
        check("#!/usr/bin/env ruby\nhook = File.basename($0)", "cannot");
        check("#!/usr/bin/env python3\nrun(Path(__file__).name)", "cannot");
        check("#!/bin/bash\nrun \"${BASH_SOURCE##*/}\"", "cannot");
        check("\x7fELF\0pre-push\0post-commit\0", "cannot");
    }
}
