//! The tickets that a prompt, a commit or a branch's name refers to. Two sides that name one may be doing the same work.

mod branch;
mod notice;
mod prose;
#[cfg(test)]
mod tests;

pub use branch::in_branch;
pub use notice::{Naming, Rival, notice};
pub use prose::{in_commit, in_task};
use serde::{Deserialize, Serialize};

use crate::text::among;

/// What stands before a number in names that only look like a tracker's keys: standards, algorithms, versions, counts.
const NO_PROJECTS: &str = "utf ucs sha md crc aes des rsa hmac blake ed ec curve iso iec ieee rfc ecma es ansi ascii latin \
    cp windows win koi gb euc cve cwe ghsa rustsec pysec pep jsr jep bcp fips nist soc wcag pkcs http tls ssl ipv ip rs \
    gpl lgpl agpl bsd mpl apache cc by gpt claude llama covid utc gmt x86 arm amd base int uint float fp bf mp node python \
    py java jdk go php ruby vue react angular ubuntu debian macos ios android rhel centos es6 v version rev release rc \
    alpha beta patch step phase part stage round try attempt take wave sprint week day top level tier pr pull mr";

/// Words after which a number is surely a ticket's.
const TICKET_WORDS: &str = "issue issues ticket tickets bug gh";
const CLOSING_WORDS: &str = "fix fixes fixed fixing bugfix hotfix close closes closed closing resolve resolves resolved \
    address addresses implement implements solve solves ref refs";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    /// `#482` or `ABC-123`.
    pub id: String,
    /// `owner/name` in lower case, where that was spelt out.
    pub repository: Option<String>,
    /// It may be something else, as `retry-20` may. It counts only if the other side leaves no doubt.
    pub is_guess: bool,
}

impl Ticket {
    fn numbered(digits: &str) -> Self {
        Self { id: format!("#{digits}"), repository: None, is_guess: false }
    }

    /// `None` unless `project` could be a tracker's.
    fn keyed(project: &str, digits: &str) -> Option<Self> {
        let is_project = (2..=10).contains(&project.len())
            && project.starts_with(|c: char| c.is_ascii_alphabetic())
            && project.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !among(NO_PROJECTS, &project.to_ascii_lowercase());
        let id = format!("{}-{digits}", project.to_ascii_uppercase());
        (is_project && is_number(digits)).then_some(Self { id, repository: None, is_guess: false })
    }

    /// What every spelling of it has.
    pub fn digits(&self) -> &str {
        self.id.rsplit(['#', '-']).next().unwrap_or_default()
    }

    /// `remotes` are the addresses of the repository in which a bare number is meant.
    pub fn is(&self, other: &Self, remotes: &[String]) -> bool {
        // A fork has another owner and the same name. With no hosted remote, any repository may be this one.
        let is_ours = |repository: &String| {
            let mut names = remotes.iter().filter_map(|url| hosted_name(url)).peekable();
            let name = repository.rsplit('/').next().unwrap_or_default();
            names.peek().is_none() || names.any(|ours| ours.eq_ignore_ascii_case(name))
        };
        self.id == other.id
            && !(self.is_guess && other.is_guess)
            && match (&self.repository, &other.repository) {
                (Some(one), None) | (None, Some(one)) => is_ours(one),
                (one, other) => one == other,
            }
    }
}

/// The last part of a remote's address, unless that is a folder.
fn hosted_name(url: &str) -> Option<&str> {
    let (before, _) = url.split_once(':')?;
    let name = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next();
    name.filter(|_| before.len() > 1 && before != "file" && !before.contains('/'))
}

fn is_number(digits: &str) -> bool {
    (1..=7).contains(&digits.len())
        && !digits.starts_with('0')
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Each ticket once, and as a guess only if it is never more.
fn add(tickets: &mut Vec<Ticket>, new: Ticket) {
    match tickets.iter_mut().find(|known| known.id == new.id && known.repository == new.repository) {
        Some(known) => known.is_guess &= new.is_guess,
        None => tickets.push(new),
    }
}
