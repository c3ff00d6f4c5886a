//! Everything that decides whether, and how, git runs the client in one checkout.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::config::{Config, Registration};
use super::file::{self, HookFile, Kind, path_from_bytes, read_text};
use super::folder::{Folder, Local};
use super::husky;
use super::ledger::{Deed, Ledger};
use super::manager::Manager;
use super::shim::Shim;
use super::version::{self, Version};
use super::way::{Facts, Obstacle, Occupant, Place};
use crate::{Checkout, Git, Result};

/// Hooks whose text shows who manages the folder, the one that matters most first.
const TELLING_HOOKS: [&str; 7] = [
    "post-commit",
    "post-commit.local",
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "pre-push",
    "post-merge",
];

pub struct Survey<'a> {
    pub checkout: &'a Checkout,
    pub version: Version,
    pub config: Config,
    pub ledger: Ledger,
    /// Where git looks for hook files, if it does.
    pub hooks: Option<Folder>,
    /// Where husky's hooks look for the team's scripts, if husky is installed.
    pub husky: Option<Folder>,
    pub manager: Option<Manager>,
    pub uses_lfs: bool,
    worktrees: Vec<PathBuf>,
}

impl<'a> Survey<'a> {
    pub fn take(checkout: &'a Checkout) -> Result<Self> {
        let config = Config::read(checkout)?;
        let hooks = hooks_dir(checkout, &config)?.map(|dir| Folder::read(&dir));
        let texts =
            hooks.iter().flat_map(|folder| TELLING_HOOKS.map(|name| read_text(&folder.dir.join(name))));
        let signs: Vec<_> = texts.filter_map(|text| Manager::of_hook(&text)).collect();
        let named_husky = hooks.iter().any(|it| it.dir.ends_with(".husky/_") || it.dir.ends_with(".husky"));
        let owner = signs.iter().find(|manager| **manager != Manager::GitLfs).or(signs.first()).copied();
        let manager = named_husky.then_some(Manager::Husky).or(owner).or(config.manager());
        let uses_lfs = signs.contains(&Manager::GitLfs)
            || config.has_local_lfs()
            || read_text(&checkout.top.join(".gitattributes")).contains("filter=lfs");
        Ok(Self {
            checkout,
            version: Version::current(&checkout.top)?,
            ledger: Ledger::read(&checkout.common_dir)?,
            husky: hooks.as_ref().and_then(husky::scripts),
            worktrees: worktrees(checkout)?,
            config,
            hooks,
            manager,
            uses_lfs,
        })
    }

    /// The folder that holds the shim, or would. One that the team has committed among its husky scripts stays.
    pub fn target(&self) -> Option<&Folder> {
        let is_committed = |scripts: &&Folder| scripts.hook.is_ours() && self.is_tracked(&scripts.hook.path);
        self.husky.as_ref().filter(is_committed).or(self.hooks.as_ref())
    }

    /// The files that `info/exclude` should list, each relative to its working tree.
    pub fn files_to_hide(&self) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        for dir in self.ledger.paths(Deed::Placed) {
            let Some(top) = self.worktree_of(&dir) else { continue };
            let folder = Folder::read(&dir);
            let ours = folder.shims().chain(Some(&folder.local).filter(|local| local.is_foreign()));
            files.extend(ours.filter_map(|file| Some(file.path.strip_prefix(top).ok()?.to_owned())));
        }
        files
    }

    /// The folders where an earlier install for this checkout may have left something.
    pub fn nearby_dirs(&self) -> Vec<PathBuf> {
        // A hooks path for this worktree alone leaves the usual folder in use by the others.
        let others_use_default = self.config.hooks_path().is_some_and(|entry| entry.scope == "worktree");
        let default = (!others_use_default).then(|| self.default_dir());
        let here = self.ledger.paths(Deed::Placed).into_iter();
        let here = here.filter(|dir| self.worktree_of(dir).is_none_or(|top| top == self.checkout.top));
        let here = here.filter(|dir| !(others_use_default && *dir == self.default_dir()));
        distinct(self.hooks.iter().chain(&self.husky).map(|f| f.dir.clone()).chain(default).chain(here))
    }

    /// The same for every checkout of the repository.
    pub fn all_dirs(&self) -> Vec<PathBuf> {
        let noted = [Deed::Placed, Deed::Chained].into_iter().flat_map(|deed| self.ledger.paths(deed));
        distinct(self.nearby_dirs().into_iter().chain([self.default_dir()]).chain(noted))
    }

    pub fn default_dir(&self) -> PathBuf {
        file::resolve(&self.checkout.common_dir.join("hooks"))
    }

    pub fn worktree_of(&self, path: &Path) -> Option<&Path> {
        let tops = self.worktrees.iter().filter(|top| path.starts_with(top));
        let top = tops.max_by_key(|top| top.as_os_str().len())?;
        // A bare repository may keep its worktrees inside itself.
        let in_git_dir =
            path.starts_with(&self.checkout.common_dir) && !top.starts_with(&self.checkout.common_dir);
        (!in_git_dir).then_some(top)
    }

    pub fn place(&self, dir: &Path) -> Place {
        let set_here =
            self.config.hooks_path().is_some_and(|entry| matches!(&*entry.scope, "local" | "worktree"));
        let in_use = self.hooks.as_ref().is_some_and(|folder| folder.dir == dir);
        if self.worktree_of(dir).is_some() {
            Place::WorkingTree
        } else if dir.starts_with(&self.checkout.common_dir) || (set_here && in_use) {
            Place::Local
        } else {
            Place::Shared
        }
    }

    /// Whether this repository may change a shim in the folder. Outside it, another may have put it there.
    pub fn owns(&self, dir: &Path) -> bool {
        dir.starts_with(&self.checkout.common_dir)
            || self.worktree_of(dir).is_some()
            || self.ledger.has(Deed::Placed, dir)
    }

    /// A file about which git cannot answer counts as tracked, so that it is left alone.
    pub fn is_tracked(&self, path: &Path) -> bool {
        self.lists(path, &["--cached"]).unwrap_or(true)
    }

    pub fn shows_in_status(&self, path: &Path) -> Result<bool> {
        self.lists(path, &["--others", "--exclude-standard"])
    }

    /// Whether listing the file in `info/exclude` would keep it out of `git status`. A `!` rule there or in a
    /// `.gitignore` overrules that, and one in the user's global file does not.
    fn can_hide(&self, path: &Path) -> bool {
        let Some(top) = self.worktree_of(path) else { return true };
        let ask = ["--no-literal-pathspecs", "check-ignore", "--verbose", "--no-index", "--stdin", "-z"];
        let input = [path.as_os_str().as_encoded_bytes(), b"\0"].concat();
        let Ok(answer) = Git::at(top).args(ask).input(input).optional_text() else { return false };
        match answer.unwrap_or_default().split('\0').collect::<Vec<_>>()[..] {
            [source, _, rule, ..] if rule.starts_with('!') => {
                Path::new(source).is_absolute() && !source.ends_with("info/exclude")
            }
            _ => true,
        }
    }

    fn lists(&self, path: &Path, which: &[&str]) -> Result<bool> {
        let Some(top) = self.worktree_of(path) else { return Ok(false) };
        Ok(!Git::at(top).args(["ls-files"]).args(which).args(["--"]).args([path]).bytes()?.is_empty())
    }

    /// The hook files that a commit runs, in order.
    pub fn running_files(&self) -> Vec<&HookFile> {
        let Some(hooks) = self.hooks.as_ref().filter(|folder| folder.hook.executable) else {
            return Vec::new();
        };
        let slot = hooks.slot();
        let mut files = vec![&hooks.hook];
        files.extend(Some(slot).filter(|slot| slot.executable && slot.path != hooks.hook.path));
        files
            .extend(Some(&hooks.local).filter(|local| slot.is_ours() && slot.executable && local.executable));
        // husky hands the team's script to sh, so that one needs no run bit.
        let reaches_husky = files.iter().any(|file| file.manager() == Some(Manager::Husky));
        files.extend(self.husky.iter().filter(|f| reaches_husky && f.dir != hooks.dir).map(|f| &f.hook));
        files
    }

    pub fn running_shim(&self) -> Option<&HookFile> {
        self.running_files().into_iter().find(|file| file.shim == Some(Shim::Current))
    }

    pub fn config_hook_runs(&self) -> bool {
        self.version.has_config_hooks()
            && self.config.registration() == Registration::Complete
            && self.config.opt_out().is_none()
    }

    /// Where the user made the client run by their own means.
    pub fn by_hand(&self) -> Option<String> {
        let files = self.running_files();
        if let Some(file) = files.iter().find(|file| file.calls_client()) {
            return Some(file.path.display().to_string());
        }
        let config = Some(&self.config).filter(|_| self.version.has_config_hooks());
        if let Some(entry) = config.and_then(Config::by_hand) {
            return Some(format!("{} in {}", entry.key, entry.file));
        }
        let mut managers =
            files.iter().filter_map(|file| file.manager()).chain(config.and_then(Config::manager));
        let manager = managers.find(|manager| manager.is_set_to_call_client(&self.checkout.top))?;
        Some(format!("the settings of {}", manager.name()))
    }

    /// A sentence for each way in which a commit runs the client.
    pub fn running_ways(&self) -> Vec<String> {
        let by_hand =
            self.by_hand().map(|place| format!("Commits are reported by the line added to {place}."));
        let file = self.checkout.common_dir.join("config");
        let config = self
            .config_hook_runs()
            .then(|| format!("Commits are reported by a config hook in {}.", file.display()));
        let shim = self.running_shim().map(|shim| {
            let chains = is_chaining(shim).then_some(", after your own hook in post-commit.local");
            format!("Commits are reported by the shim {}{}.", shim.path.display(), chains.unwrap_or_default())
        });
        [by_hand, config, shim].into_iter().flatten().collect()
    }

    pub fn facts(&self, forced: bool) -> Facts {
        let mut facts = Facts {
            config_hooks: self.version.has_config_hooks(),
            registration: self.config.registration(),
            opted_out: self.config.opt_out().is_some(),
            provided: self.by_hand().is_some(),
            obstacle: Some(Obstacle::HooksOff),
            uses_lfs: self.uses_lfs,
            forced,
            ..Facts::default()
        };
        let Some(folder) = self.target() else { return facts };
        let slot = folder.slot();
        let local = folder.local_state(&self.ledger);
        // An orphan is put back before anything else happens.
        let occupant = if local == Local::Orphaned { &folder.local } else { slot };
        let tracked = self.is_tracked(&slot.path);
        let borrowed = slot.is_ours() && !self.owns(&folder.dir) && !forced;
        facts.provided |= (borrowed || tracked) && self.running_shim().is_some();
        facts.place = self.place(&folder.dir);
        facts.forced |= self.ledger.has(Deed::Placed, &folder.dir);
        facts.generated = facts.place != Place::Shared && husky::generated(folder);
        facts.occupant = match (occupant.is_ours(), occupant.kind) {
            (true, _) => Occupant::Shim,
            (false, Kind::Absent) => Occupant::Nobody,
            (false, _) => Occupant::Foreign,
        };
        // `git lfs install` fails on any hook file that is not its own, and may be run at any time.
        facts.contested = folder.hook.is_foreign()
            || self.uses_lfs
            || self.manager == Some(Manager::SimpleGitHooks)
            || Manager::threatening(&self.checkout.top).is_some()
            || !version::on_path("git-lfs").is_empty();
        let lefthook = occupant.manager() == Some(Manager::Lefthook);
        let stays_hidden =
            self.can_hide(&slot.path) && (!slot.is_foreign() || self.can_hide(&folder.local.path));
        facts.obstacle = [
            (tracked, Obstacle::Tracked),
            (!slot.is_ours() && !stays_hidden, Obstacle::Visible),
            (borrowed, Obstacle::Shared),
            (slot.path != folder.hook.path && !folder.hook.executable, Obstacle::ManagerOff),
            (local == Local::Taken, Obstacle::LocalTaken),
            (lefthook && folder.old.is_foreign(), Obstacle::OldTaken),
            (occupant.chain().is_none(), Obstacle::Unchainable),
        ]
        .into_iter()
        .find_map(|(applies, obstacle)| applies.then_some(obstacle));
        facts
    }
}

fn is_chaining(shim: &HookFile) -> bool {
    file::is_executable(&shim.path.with_file_name("post-commit.local"))
}

fn distinct(dirs: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::HashSet::new();
    dirs.filter(|dir| seen.insert(dir.clone())).collect()
}

fn hooks_dir(checkout: &Checkout, config: &Config) -> Result<Option<PathBuf>> {
    if config.hooks_path().is_some_and(|entry| entry.value.is_empty()) {
        return Ok(None);
    }
    let answer = Git::at(&checkout.top).args(["rev-parse", "--git-path", "hooks"]).bytes()?;
    let dir =
        file::resolve(&checkout.top.join(path_from_bytes(answer.strip_suffix(b"\n").unwrap_or(&answer))));
    // A folder that is missing can be made, but not through /dev/null or a dangling link.
    let usable = dir.ancestors().find(|part| part.symlink_metadata().is_ok()).is_some_and(Path::is_dir);
    Ok(usable.then_some(dir))
}

fn worktrees(checkout: &Checkout) -> Result<Vec<PathBuf>> {
    let listing = Git::at(&checkout.top).args(["worktree", "list", "--porcelain"]).bytes()?;
    let listed = listing.split(|byte| *byte == b'\n').filter_map(|line| line.strip_prefix(b"worktree "));
    let tops = listed.map(|top| file::resolve(&path_from_bytes(top)));
    // The list also names a bare repository, and a submodule's git directory in place of its checkout.
    Ok(tops.filter(|top| top.join(".git").exists()).chain([checkout.top.clone()]).collect())
}
