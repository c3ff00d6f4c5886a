//! Keeping the personal `.env`, which may hold a key, out of commits.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::base::settings::{DOTENV_PATH, STRANDED_DOTENV_PATH};
use crate::workspace::Workspace;

/// It is committed, so it also covers teammates who never run `init`.
pub const IGNORE_PATH: &str = ".claude/agentmash/.gitignore";
const RULE: &str = ".env\n";

fn add_line(file: &Path, line: &str) -> Result<bool> {
    let before = fs::read(file).unwrap_or_default();
    if String::from_utf8_lossy(&before).lines().any(|known| known.trim_end() == line.trim_end()) {
        return Ok(false);
    }
    let gap = if before.last().is_some_and(|last| *last != b'\n') { "\n" } else { "" };
    fs::create_dir_all(file.parent().unwrap_or(file))
        .and_then(|()| write!(fs::File::options().create(true).append(true).open(file)?, "{gap}{line}"))
        .with_context(|| format!("cannot write {}", file.display()))?;
    Ok(true)
}

/// Tells whether the rule was new.
pub fn ignore(top: &Path) -> Result<bool> {
    add_line(&top.join(IGNORE_PATH), RULE)
}

/// Takes the rule away, unless there is a `.env` for it to cover or someone has added to it.
pub fn stop_ignoring(top: &Path) -> Result<()> {
    let file = top.join(IGNORE_PATH);
    if !file.with_file_name(".env").exists()
        && fs::read_to_string(&file).is_ok_and(|text| text.trim() == RULE.trim())
    {
        fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
    }
    Ok(())
}

/// Covers a `.env` in a checkout that lacks the rule, as on an older branch, without touching the working tree.
pub fn exclude(workspace: &Workspace) -> Result<()> {
    for path in [DOTENV_PATH, STRANDED_DOTENV_PATH] {
        if workspace.checkout().top.join(path).is_file() && !workspace.repo.is_excluded(path)? {
            add_line(&workspace.checkout().common_dir.join("info/exclude"), &format!("/{path}\n"))?;
        }
    }
    Ok(())
}
