//! The hunks of a unified diff.

use git2::{DiffOptions, Patch};

/// From the first `@@` on, and empty for equal texts.
pub fn unified_hunks(old: &[u8], new: &[u8]) -> Result<Vec<u8>, git2::Error> {
    let mut options = DiffOptions::new();
    options.force_text(true).indent_heuristic(true);
    let patch = Patch::from_buffers(old, None, new, None, Some(&mut options))?.to_buf()?;
    let start = patch.windows(4).position(|window| window == b"\n@@ ");
    Ok(start.map(|at| patch[at + 1..].to_vec()).unwrap_or_default())
}
