//! The files that a tool call is about, as rules see them.

use std::path::{Path, PathBuf};

use agents::Tool;
use analysis::edit::FileChange;
use analysis::shell;
use githook::{Checkout, resolve_links};

use crate::observe::writes::writes;

/// The files that a tool writes, moves or deletes, as far as its input shows.
pub fn written_by(tool: Option<&Tool>, cwd: &Path) -> Vec<PathBuf> {
    let (changes, wildcards): (Vec<FileChange>, _) = match tool {
        Some(Tool::Edit { files, .. }) => (files.clone(), Vec::new()),
        Some(Tool::Shell { command, .. }) => {
            let script = shell::analyse(command, &resolve_links(cwd), std::env::home_dir().as_deref());
            ([writes(&script), script.writes].concat(), shell::wildcard_writes(command))
        }
        _ => return Vec::new(),
    };
    let paths = changes.into_iter().flat_map(|change| std::iter::once(change.path).chain(change.move_to));
    paths.chain(wildcards.into_iter().map(PathBuf::from)).map(|path| cwd.join(path)).collect()
}

/// Each path as globs see it: from the top of its worktree, or whole if it is outside the repository. A link goes
/// by its own name and by its target's.
pub fn names(paths: &[PathBuf], checkout: &Checkout) -> Vec<String> {
    let name = |path: PathBuf| {
        let worktree =
            path.parent().and_then(Checkout::containing).filter(|it| it.common_dir == checkout.common_dir);
        let top = worktree.as_ref().map_or(&checkout.top, |worktree| &worktree.top);
        analysis::path::slashed(path.strip_prefix(top).unwrap_or(&path))
    };
    let spellings = paths.iter().flat_map(|path| {
        let link = path.parent().zip(path.file_name()).map(|(folder, name)| resolve_links(folder).join(name));
        link.into_iter().chain([resolve_links(path)])
    });
    spellings.map(name).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
