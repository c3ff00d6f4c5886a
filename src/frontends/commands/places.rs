//! The variables, such as `CODEX_HOME`, that led `login` to an agent's folder. `logout` may run without them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use agents::Agent;
use agents::install::Machine;
use agents::install::file::write_atomically;
use anyhow::{Context, Result};

use crate::base::home::env;

const FILE: &str = "places.json";

pub type Variables = BTreeMap<String, String>;

/// Each set that has been used. A damaged file counts as none.
pub fn known(memos: &Path) -> BTreeSet<Variables> {
    serde_json::from_slice(&std::fs::read(memos.join(FILE)).unwrap_or_default()).unwrap_or_default()
}

/// Notes those that now decide where the agent's settings are.
pub fn note(memos: &Path, home: &Path, agent: &'static Agent) -> Result<()> {
    let used = RefCell::new(Variables::new());
    let watched =
        |name: &str| env(name).inspect(|value| drop(used.borrow_mut().insert(name.into(), value.clone())));
    Machine { home, env: &watched }.possible_settings(agent);
    let (used, mut all) = (used.into_inner(), known(memos));
    if used.is_empty() || !all.insert(used) {
        return Ok(());
    }
    let file = memos.join(FILE);
    write_atomically(&file, &serde_json::to_vec(&all)?)
        .with_context(|| format!("cannot write {}", file.display()))
}
