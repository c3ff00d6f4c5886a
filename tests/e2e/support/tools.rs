//! The pinned programs that `tests/run` installs.

use std::path::{Path, PathBuf};

use super::world::PROJECT;

/// The path of an installed tool. A test that needs one is `#[ignore]`d, and fails if it runs without it.
pub fn tool(name: &str) -> PathBuf {
    let folder = std::env::var_os("AGENTMASH_TEST_TOOLS");
    let path = folder.map_or(Path::new(PROJECT).join("target/tools"), PathBuf::from).join("bin").join(name);
    assert!(path.exists(), "{} is missing; tests/run installs it", path.display());
    path
}
