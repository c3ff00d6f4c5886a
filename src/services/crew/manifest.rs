//! `teams.json`: a repository's teams, and what each of their files held when it was written.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::team::Team;
use crate::base::failure::failure;
use crate::base::ids;

pub const PATH: &str = ".claude/agentmash-crew/teams.json";
const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Manifest {
    schema: u32,
    source: Value,
    /// The Node client made the settings file for its guard.
    pub created_settings: bool,
    pub teams: Vec<Team>,
    pub files: BTreeMap<String, String>,
}

impl Manifest {
    /// An empty one where the checkout has none.
    pub fn load(top: &Path) -> Result<Self> {
        let Some(bytes) = read(top, PATH)? else { return Ok(Self::default()) };
        let broken = |cause: String| failure(format!("{PATH}: {cause}"), "Mend it, or restore it from git.");
        let manifest: Self = serde_json::from_slice(&bytes).map_err(|error| broken(error.to_string()))?;
        if manifest.schema != SCHEMA {
            let cause = format!("{PATH} has schema {}, and this version reads {SCHEMA}", manifest.schema);
            return Err(failure(cause, "Update agentmash."));
        }
        manifest.teams.iter().try_for_each(Team::check).map_err(|error| broken(error.to_string()))?;
        Ok(manifest)
    }

    pub fn text(&self) -> Result<String> {
        let source = json!({"name": "agentmash", "version": env!("CARGO_PKG_VERSION"), "url": env!("CARGO_PKG_REPOSITORY")});
        let mut manifest = Self { schema: SCHEMA, source, ..self.clone() };
        manifest.teams.sort_by(|a, b| a.slug.cmp(&b.slug));
        Ok(serde_json::to_string_pretty(&manifest)? + "\n")
    }
}

/// Line ends do not count, because git may convert them at checkout.
pub fn digest(bytes: &[u8]) -> String {
    ids::hex(&Sha256::digest(String::from_utf8_lossy(bytes).replace("\r\n", "\n")))
}

/// A file of the checkout. A link on the way to it is refused, since it could lead a write anywhere.
pub fn read(top: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    let mut steps = Path::new(path).ancestors().filter(|step| !step.as_os_str().is_empty());
    if let Some(link) = steps.find(|step| top.join(step).is_symlink()) {
        let fix = "The crew's files are never written through a link. Put a real file or folder there.";
        return Err(failure(format!("{} is a symbolic link", link.display()), fix));
    }
    let full = top.join(path);
    match fs::metadata(&full) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => {
            Err(failure(format!("{path} is not a regular file"), "Move it away."))
        }
        _ => fs::read(&full).map(Some).with_context(|| format!("cannot read {path}")),
    }
}
