//! husky 9, which points git at a folder of generated hooks, `_`, that run the team's scripts in the folder above.

use std::path::Path;

use super::folder::Folder;
use super::ledger::{Deed, Ledger};
use super::manager::Manager;

/// Whether husky made the folder. It keeps that out of git, so no file of the team's will ever be there.
pub fn generated(folder: &Folder) -> bool {
    let has_stub =
        [&folder.hook, &folder.local].iter().any(|f| f.executable && f.manager() == Some(Manager::Husky));
    has_stub && folder.dir.join("h").is_file()
}

/// Whether this repository put a shim among the team's scripts in `dir`, as release 0.1.0 did.
pub fn was_placed_among_scripts(dir: &Path, ledger: &Ledger) -> bool {
    ledger.has(Deed::Placed, dir) && generated(&Folder::read(&dir.join("_")))
}

/// Where husky's hooks look for the team's scripts. husky 5 to 8 point git at the scripts themselves.
pub fn scripts(hooks: &Folder) -> Option<Folder> {
    if generated(hooks) {
        hooks.dir.parent().map(Folder::read)
    } else {
        hooks.dir.join("_/husky.sh").is_file().then(|| Folder::read(&hooks.dir))
    }
}
