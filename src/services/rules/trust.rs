//! Which rules this machine has accepted. It is kept outside the room, so rules hold when the room is broken.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use analysis::rules::{self, Rule};
use anyhow::{Context, Result};
use githook::Checkout;
use serde::Serialize;
use serde_json::Value;

use crate::base::home::{Home, create_private};
use crate::base::ids;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Trusted,
    /// Rules were accepted in this repository, but not all of these.
    Changed,
    Untrusted,
}

impl Standing {
    /// Why rules do not run, if any do not.
    pub fn obstacle(self) -> Option<&'static str> {
        match self {
            Self::Trusted => None,
            Self::Changed => Some(
                "This repository's rules have changed since you trusted them. Those that are new or different do not run.",
            ),
            Self::Untrusted => {
                Some("This repository has rules that you have not trusted, so none of them runs.")
            }
        }
    }
}

pub const HOW_TO_TRUST: &str = "Read them with `agentmash rules`, and accept them with `agentmash trust`.";

/// One repository's accepted rules, a file for each version, since its worktrees may be on different branches.
pub struct Trust(PathBuf);

impl Trust {
    pub fn of(home: &Home, checkout: &Checkout) -> Self {
        // The time tells a repository from a later one at the same path, whose scripts may be quite different.
        let born = fs::metadata(&checkout.common_dir).and_then(|found| found.created()).ok();
        let born = born.and_then(|born| born.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        let path = ids::hex(checkout.common_dir.as_os_str().as_encoded_bytes());
        Self(home.dir.join("trust").join(ids::derived(&[&path, &born.as_nanos().to_string()])))
    }

    fn file(&self, rules: &Value) -> PathBuf {
        self.0.join(ids::derived(&[&rules.to_string()]))
    }

    pub fn standing(&self, written: &Value) -> Standing {
        if written.as_array().is_some_and(|all| all.len() == self.accepted(written).len()) {
            Standing::Trusted
        } else if self.0.is_dir() {
            Standing::Changed
        } else {
            Standing::Untrusted
        }
    }

    /// Those of the `written` rules that were in any list which was accepted. A slip in another does not stop them.
    pub fn accepted(&self, written: &Value) -> Vec<Rule> {
        let lists = if self.file(written).is_file() { vec![written.clone()] } else { self.versions() };
        let known: Vec<&Value> = lists.iter().filter_map(Value::as_array).flatten().collect();
        let numbered = written.as_array().into_iter().flatten().zip(1..);
        let trusted = numbered.filter(|(rule, _)| known.contains(rule));
        trusted.filter_map(|(rule, number)| rules::parse_one(number, rule).ok()).collect()
    }

    /// The lists that were accepted, oldest first.
    fn versions(&self) -> Vec<Value> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut dated: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok(), read(&entry.path())?)))
            .collect();
        dated.sort_by_key(|(accepted, _)| *accepted);
        dated.into_iter().map(|(_, list)| list).collect()
    }

    fn last_seen_file(&self, top: &Path) -> PathBuf {
        self.0.join("seen").join(ids::derived(&[&ids::hex(top.as_os_str().as_encoded_bytes())]))
    }

    /// The rules that the checkout at `top` had when its config was last read, or else those accepted last.
    /// `None` where nothing was ever accepted.
    pub fn last_seen(&self, top: &Path) -> Option<Value> {
        read(&self.last_seen_file(top)).or_else(|| self.versions().pop())
    }

    /// Hooks run side by side, so the file is replaced in one step.
    pub fn note_seen(&self, top: &Path, written: &Value) -> Result<()> {
        let file = self.last_seen_file(top);
        let staged = file.with_extension(std::process::id().to_string());
        create_private(&self.0.join("seen"))
            .and_then(|()| fs::write(&staged, written.to_string()))
            .and_then(|()| fs::rename(&staged, &file))
            .with_context(|| format!("cannot write in {}", self.0.display()))
    }

    pub fn accept(&self, rules: &Value) -> Result<()> {
        let written =
            create_private(&self.0).and_then(|()| fs::write(self.file(rules), format!("{rules}\n")));
        written.with_context(|| format!("cannot write in {}", self.0.display()))
    }

    /// Tells whether anything had been accepted.
    pub fn revoke(&self) -> Result<bool> {
        match fs::remove_dir_all(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).with_context(|| format!("cannot delete {}", self.0.display())),
        }
    }
}

fn read(path: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
