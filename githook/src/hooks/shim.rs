//! The texts that go into other people's repositories. One that was released must always be recognised.

use super::chain::Chain;
use super::template::Template;

pub const MARKER: &str = "agentmash-git-hook";

/// What a user adds to their own hook. It has no marker, so that their file never looks like ours.
pub const LINE: &str = r#"{ PATH="$HOME/.agentmash/bin:$PATH" agentmash hook post_commit --client git; } </dev/null >/dev/null 2>&1 || true"#;

/// The config hook. Git appends the hook's arguments, which the closing `:` swallows.
pub const COMMAND: &str = r#"{ PATH="$HOME/.agentmash/bin:$PATH" agentmash hook post_commit --client git; } </dev/null >/dev/null 2>&1; : agentmash-git-hook"#;

pub const TEMPLATE: Template<0> = Template { text: include_str!("shim.sh"), blanks: [] };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shim {
    Current,
    /// The Node client's, which starts its own script and not this binary.
    Node,
}

/// The text as it is written today. Release 0.1.0 looked on `PATH` first, where a package may have put a launcher.
pub fn renewed(text: &str) -> String {
    text.replace("$PATH:$HOME/.agentmash/bin", "$HOME/.agentmash/bin:$PATH")
}

pub fn render(chain: &Chain) -> String {
    TEMPLATE.fill([], chain)
}

pub fn recognise(text: &str) -> Option<Shim> {
    if TEMPLATE.wrote(&renewed(text)) {
        Some(Shim::Current)
    } else {
        (text.contains(MARKER) && !text.contains("hook post_commit")).then_some(Shim::Node)
    }
}

/// Whether a line that is not a comment runs the client.
pub fn calls_client(text: &str) -> bool {
    text.lines().filter(|line| !line.trim_start().starts_with('#')).any(|line| {
        let code = line.split(" #").next().unwrap_or(line);
        code.split_once(" hook post_commit").is_some_and(|(program, _)| program.contains("agentmash"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sourced(first_line: &str) -> String {
        render(&Chain::Sourced { shell: "/bin/sh".into(), first_line: first_line.into() })
    }

    #[test]
    fn only_an_untouched_shim_is_ours() {
        assert_eq!(recognise(&render(&Chain::Direct)), Some(Shim::Current));
        assert_eq!(recognise(&sourced("#!/bin/sh")), Some(Shim::Current));
        assert_eq!(recognise("#!/bin/sh\n# agentmash-git-hook\nnode x.mjs &\n"), Some(Shim::Node));
        assert_eq!(recognise(&format!("{}make tags\n", TEMPLATE.text)), None);
        assert_eq!(recognise(&format!("make tags\n{COMMAND}\n")), None);
        assert_eq!(recognise(LINE), None);
        assert_eq!(recognise(""), None);
    }

    #[test]
    fn a_hooks_first_line_is_quoted() {
        assert!(sourced("echo 'a'").contains(r"agentmash_first_line='echo '\''a'\'''"));
    }

    #[test]
    fn all_three_texts_run_the_same_command() {
        let command = LINE.strip_suffix(" || true").unwrap();
        assert!(TEMPLATE.text.lines().any(|line| line == command));
        assert_eq!(COMMAND, format!("{command}; : {MARKER}"));
    }

    #[test]
    fn a_comment_does_not_call_the_client() {
        assert!(calls_client(LINE));
        assert!(calls_client("\"$HOME/bin/agentmash\" hook post_commit --client git"));
        assert!(!calls_client(&format!("  # {LINE}")));
        assert!(!calls_client("true # agentmash hook post_commit"));
        assert!(!calls_client("agentmash hook pre_edit"));
    }
}
