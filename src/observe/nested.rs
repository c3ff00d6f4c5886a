//! Noting which folders of a checkout are repositories of their own.

use analysis::record::CheckoutId;
use anyhow::Result;

use crate::workspace::Workspace;

fn key(id: &CheckoutId) -> String {
    format!("repositories in {id}")
}

pub fn known(workspace: &Workspace) -> Result<Vec<String>> {
    Ok(workspace.room.recall(&key(&workspace.id))?.unwrap_or_default())
}

/// Adds to the folders of this checkout that are known to be repositories, and forgets those that no longer are.
pub fn note(workspace: &Workspace, found: Vec<String>) -> Result<()> {
    if known(workspace)?.is_empty() && found.is_empty() {
        return Ok(());
    }
    workspace.room.update_memo(&key(&workspace.id), |all: &mut Vec<String>| {
        all.extend(found);
        all.sort();
        all.dedup();
        all.retain(|folder| workspace.checkout().top.join(folder).join(".git").exists());
    })
}
