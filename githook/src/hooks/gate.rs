//! The gate's pre-receive hook, put beside whatever hook a bare repository has already.

use std::path::{Path, PathBuf};

use super::Installation;
use super::chain::Chain;
use super::file::{self, HookFile, Kind};
use super::template::Template;
use crate::gate::Store;
use crate::{Error, Result};

pub(super) const TEMPLATE: Template<2> =
    Template { text: include_str!("gate.sh"), blanks: ["agentmash_program=", "agentmash_trunk="] };
const MARKER: &str = "# agentmash-gate:";

struct Hooks {
    hook: HookFile,
    kept: HookFile,
    /// `core.hooksPath` leads out of the repository, to a folder that others may use.
    is_shared: bool,
    is_ours: bool,
    /// It is the gate's hook, but someone has changed it.
    is_edited: bool,
}

impl Hooks {
    fn of(store: &Store) -> Result<Self> {
        let path = |args: &[&str]| -> Result<PathBuf> {
            Ok(file::resolve(&file::path_from_bytes(store.git(args).bytes()?.trim_ascii_end())))
        };
        let git_dir = path(&["rev-parse", "--absolute-git-dir"])?;
        let folder = Store::at(&git_dir).git(&["--git-dir=.", "rev-parse", "--git-path", "hooks"]).bytes()?;
        let folder = file::resolve(&git_dir.join(file::path_from_bytes(folder.trim_ascii_end())));
        let hook = HookFile::read(folder.join("pre-receive"));
        let kept = HookFile::read(folder.join("pre-receive.local"));
        let is_ours = hook.kind == Kind::File && TEMPLATE.wrote(&hook.text);
        let is_edited = !is_ours && hook.text.contains(MARKER);
        Ok(Self { hook, kept, is_shared: !folder.starts_with(git_dir), is_ours, is_edited })
    }
}

/// Makes `program` judge every push to the ref `trunk`.
pub fn install(store: &Store, program: &Path, trunk: &str) -> Result<Installation> {
    let Hooks { ref hook, ref kept, is_shared, is_ours, is_edited } = Hooks::of(store)?;
    let refuse = |why: &str| {
        let advice = format!(
            "Have your own hook run `agentmash gate verify --trunk {trunk} OLD NEW` for each update of that ref, \
             and fail when it fails."
        );
        Ok(Installation::Refused { why: format!("{} {why}", hook.path.display()), advice })
    };
    let moves = hook.kind != Kind::Absent && !is_ours;
    let theirs = if moves { hook } else { kept };
    if is_shared {
        return refuse("is outside the repository, where other repositories may use it");
    } else if is_edited {
        return refuse("is the gate's hook, but has been edited");
    } else if moves && kept.kind != Kind::Absent {
        return refuse("cannot be kept as pre-receive.local, because that name is taken");
    }
    // A compiled program that holds the hook's name probably compares it with its own.
    let knows_name = theirs.text.contains('\0') && theirs.text.contains("pre-receive");
    let chain = match theirs.chain().filter(|_| !knows_name) {
        Some(chain) => chain,
        None if moves => return refuse("depends on its own name, so it cannot be moved aside"),
        None => Chain::Direct,
    };
    let text = TEMPLATE.fill([&analysis::path::slashed(program), trunk], &chain);
    let changed = hook.text != text || !hook.executable;
    if changed {
        let folder = hook.path.parent().unwrap_or(&hook.path);
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let staged = file::stage(&hook.path, text.as_bytes())?;
        file::set_mode(staged.path(), 0o755).map_err(Error::io(&hook.path))?;
        if moves {
            // A second name, and not a move, leaves no moment in which a push would meet no hook.
            std::fs::hard_link(&hook.path, &kept.path).or_else(|_| file::rename(&hook.path, &kept.path))?;
        }
        file::commit(staged, &hook.path)?;
    }
    let beside = if theirs.executable { ", and then runs pre-receive.local" } else { "" };
    Ok(Installation::Done { changed, how: format!("{} guards {trunk}{beside}.", hook.path.display()) })
}

/// Removes the gate, and gives the hook that was there its name back.
pub fn uninstall(store: &Store) -> Result<Installation> {
    let Hooks { hook, kept, is_ours, is_edited, .. } = Hooks::of(store)?;
    if is_edited {
        let why = format!("{} has been edited", hook.path.display());
        return Ok(Installation::Refused { why, advice: "Take the gate out of it by hand.".into() });
    }
    let how = match (is_ours, kept.kind) {
        (false, _) => "No gate is installed here.",
        (true, Kind::Absent) => file::remove(&hook.path).map(|()| "The gate is removed.")?,
        (true, _) => file::rename(&kept.path, &hook.path)
            .map(|()| "The gate is removed, and the earlier pre-receive hook is back.")?,
    };
    Ok(Installation::Done { changed: is_ours, how: how.into() })
}
