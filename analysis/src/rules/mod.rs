//! A team's rules: what they say, and which commands and paths they are about. Running them is the caller's job.

pub mod guard;
mod parse;
#[cfg(test)]
mod tests;

use gix_glob::wildmatch::Mode;
use regex_lite::Regex;

pub use parse::{RuleError, parse, parse_one};

use crate::{shell, text};

/// The time that all the rules of one event share. Agents end a hook after five seconds.
const TIME_MS: u64 = 3000;
/// The same at a session's end, where some allow three.
const TIME_AT_END_MS: u64 = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum On {
    Shell,
    Edit,
    AfterEdit,
    SessionStart,
    Stop,
    SessionEnd,
}

impl On {
    pub const ALL: [Self; 6] =
        [Self::Shell, Self::Edit, Self::AfterEdit, Self::SessionStart, Self::Stop, Self::SessionEnd];

    pub fn name(self) -> &'static str {
        match self {
            Self::Shell => "shell",
            Self::Edit => "edit",
            Self::AfterEdit => "after_edit",
            Self::SessionStart => "session_start",
            Self::Stop => "stop",
            Self::SessionEnd => "session_end",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|on| on.name() == name)
    }

    /// Whether the tool has yet to run, so that it can be refused.
    pub fn refuses(self) -> bool {
        matches!(self, Self::Shell | Self::Edit)
    }

    pub fn time_ms(self) -> u64 {
        if self == Self::SessionEnd { TIME_AT_END_MS } else { TIME_MS }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    /// Its place in the list, from 1.
    pub number: usize,
    pub name: Option<String>,
    pub on: On,
    pub pattern: Option<String>,
    pub run: Option<String>,
    pub reason: Option<String>,
    /// A `run` that gives no answer counts as failed, and the rule holds while the config cannot be read.
    pub fails_closed: bool,
    pub timeout_ms: u64,
}

impl Rule {
    pub fn label(&self) -> String {
        label(self.number, self.name.as_deref())
    }

    /// Fails if the pattern is no regular expression. Reading a rule does not compile it, so that a hook pays
    /// only for the rules of its own moment.
    pub fn check(&self) -> Result<(), RuleError> {
        self.regex().map(drop)
    }

    fn regex(&self) -> Result<Option<Regex>, RuleError> {
        let compiled = self.pattern.as_deref().filter(|_| self.on == On::Shell).map(Regex::new).transpose();
        let cause = |error| format!("`match` is no regular expression ({error})");
        compiled.map_err(|error| RuleError { rule: self.label(), cause: cause(error) })
    }

    /// The commands of a shell line that it is about. Each is tried as it was written, and then in its plain form.
    pub fn commands_in(&self, line: &str) -> Result<Vec<String>, RuleError> {
        let regex = self.regex()?;
        let fits = |command: &String| regex.as_ref().is_none_or(|regex| regex.is_match(command));
        let written: Vec<_> = shell::commands(line).into_iter().filter(fits).collect();
        if !written.is_empty() {
            return Ok(written);
        }
        Ok(shell::plain_commands(line).iter().map(|words| words.join(" ")).filter(fits).collect())
    }

    /// Whether it is about this path, which is relative to the checkout or absolute outside it. The glob is read
    /// as in `.gitignore`: without a slash it fits at any depth, and a folder stands for all that is in it.
    pub fn covers(&self, path: &str) -> bool {
        let Some(pattern) = &self.pattern else { return true };
        let glob = pattern.trim_end_matches('/');
        let fits = |glob: &str, text: &str| {
            gix_glob::wildmatch(glob.into(), text.into(), Mode::NO_MATCH_SLASH_LITERAL)
        };
        if !glob.contains('/') {
            return path.split('/').any(|name| fits(glob, name));
        }
        let glob = glob.strip_prefix("./").or(glob.strip_prefix('/')).unwrap_or(glob);
        // Moving or removing a folder does so to everything in it.
        let is_inside = glob.strip_prefix(path).is_some_and(|rest| rest.starts_with('/'));
        is_inside
            || path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]).any(|start| fits(glob, start))
    }

    /// What is said when it does not hold. `detail` is what its command printed, or why that gave no answer.
    pub fn message(&self, detail: Option<&str>) -> String {
        let reason = self.reason.as_deref().map_or("Its check failed.".to_owned(), sentence);
        let what = if self.on.refuses() {
            "refused this call, and will refuse it again until it holds"
        } else {
            "applies"
        };
        let detail = detail.map(|detail| format!(" {detail}")).unwrap_or_default();
        format!("[AgentMash: RULE] {reason} This repository's {} {what}.{detail}", self.label())
    }
}

fn label(number: usize, name: Option<&str>) -> String {
    format!("rule {number}{}", name.map(|name| format!(" ({})", text::quote(name, 40))).unwrap_or_default())
}

fn sentence(reason: &str) -> String {
    let reason = text::printable(&reason.split_whitespace().collect::<Vec<_>>().join(" "));
    if reason.ends_with(['.', '!', '?']) { reason } else { reason + "." }
}
