//! How this machine's git would merge a path, from its attributes, the configuration and git's version.

use std::path::Path;

use analysis::merge::{Algorithm, Driver, Rules};
use gix::attrs::StateRef;
use serde::{Deserialize, Serialize};

use crate::hooks::{Version, programs_named};
use crate::{Repo, Result};

/// Where releases of git differ in what they merge.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct GitTraits {
    obeys_algorithm: bool,
    rediffs: bool,
}

impl GitTraits {
    /// Starts git, so a caller keeps the answer for as long as [`GitTraits::stamp`] stays the same.
    pub fn ask(dir: &Path) -> Result<Self> {
        let version = Version::current(dir)?;
        Ok(Self {
            obeys_algorithm: version.merge_obeys_diff_algorithm(),
            rediffs: version.rediffs_slid_hunks(),
        })
    }

    /// Changes when the git on `PATH` is replaced.
    pub fn stamp() -> String {
        let program = programs_named("git").into_iter().next();
        let file = program.as_ref().and_then(|program| program.metadata().ok());
        format!("{program:?} {:?}", file.map(|file| (file.len(), file.modified().ok())))
    }
}

impl Repo {
    pub fn merge_rules(&self, path: &str, git: GitTraits) -> Result<Rules> {
        let algorithm = self.config("diff.algorithm").filter(|_| git.obeys_algorithm);
        Ok(Rules {
            driver: self.merge_driver(path)?,
            algorithm: match algorithm.map(|name| name.to_lowercase()).as_deref() {
                Some("myers" | "default") => Algorithm::Myers,
                Some("minimal") => Algorithm::Minimal,
                Some("patience") => Algorithm::Patience,
                _ => Algorithm::Histogram,
            },
            rediffs: git.rediffs,
            shows_base: self.config("merge.conflictStyle").is_some_and(|style| style.ends_with("diff3")),
        })
    }

    fn merge_driver(&self, path: &str) -> Result<Driver> {
        let found = self.attributes(path, &["merge"])?;
        let name = match found.iter_selected().next().map(|found| found.assignment.state) {
            Some(StateRef::Set) => None,
            Some(StateRef::Unset) => return Ok(Driver::Binary),
            Some(StateRef::Value(name)) => Some(name.as_bstr().to_string()),
            Some(StateRef::Unspecified) | None => self.config("merge.default"),
        };
        let Some(name) = name else { return Ok(Driver::Text) };
        Ok(match (self.config(&format!("merge.{name}.driver")).as_deref(), name.as_str()) {
            (None, "union") => Driver::Union,
            (Some(_), _) => Driver::Program,
            (None, "binary") => Driver::Binary,
            (None, _) => Driver::Text,
        })
    }

    /// Whether the attributes say that a tool writes the file, in GitHub's or GitLab's word for it.
    pub fn is_generated(&self, path: &str) -> Result<bool> {
        let found = self.attributes(path, &["linguist-generated", "gitlab-generated"])?;
        Ok(found.iter_selected().any(|found| match found.assignment.state {
            StateRef::Value(word) => word.as_bstr() != "false",
            state => state.is_set(),
        }))
    }

    /// Whether a merge carries one side's edits along with the other's move of the file.
    pub fn merge_follows_moves(&self) -> bool {
        let config = self.gix.config_snapshot();
        let key = ["merge.renames", "diff.renames"].into_iter().find(|key| config.string(*key).is_some());
        key.and_then(|key| config.boolean(key)).unwrap_or(true)
    }

    /// Whether a merge stops at a new file in a folder that the other side has moved.
    pub fn merge_stops_at_moved_folders(&self) -> bool {
        self.merge_follows_moves() && self.gix.config_snapshot().boolean("merge.directoryRenames").is_none()
    }
}
