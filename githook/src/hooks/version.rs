//! Which gits this machine has, and which of them run hooks from config.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt};

use super::file::is_executable;
use crate::{Git, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u32, u32);

/// Where an editor or a desktop client finds git when it does not have the shell's `PATH`.
const USUAL_PLACES: [&str; 7] = [
    "/usr/bin",
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/opt/local/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/Library/Developer/CommandLineTools/usr/bin",
    "/Applications/Xcode.app/Contents/Developer/usr/bin",
];

impl Version {
    /// The git on `PATH`. One whose version cannot be read counts as old, since a hook file suits any git.
    pub fn current(dir: &Path) -> Result<Self> {
        Ok(Self::parse(&Git::at(dir).args(["version"]).text()?).unwrap_or_default())
    }

    fn parse(output: &str) -> Option<Self> {
        let mut numbers = output.strip_prefix("git version ")?.split(|c: char| !c.is_ascii_digit());
        Some(Self(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    }

    pub fn has_merge_tree(self) -> bool {
        self >= Self(2, 38)
    }

    /// From 2.47 the setting was read for a merge, but the default strategy then overrode it.
    pub fn merge_obeys_diff_algorithm(self) -> bool {
        self >= Self(2, 50)
    }

    pub fn rediffs_slid_hunks(self) -> bool {
        self >= Self(2, 54)
    }

    pub fn has_config_hooks(self) -> bool {
        self >= Self(2, 54)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// Every copy of a program on `PATH`. Relative entries are skipped: they would run a repository's own files.
pub fn on_path(name: &str) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let name = format!("{name}{}", env::consts::EXE_SUFFIX);
    let folders = env::split_paths(&path).filter(|dir| dir.is_absolute());
    folders.map(|dir| dir.join(&name)).filter(|program| is_executable(program)).collect()
}

/// The gits on this machine that would silently ignore a config hook.
pub fn older_gits() -> Vec<(PathBuf, Version)> {
    let usual = USUAL_PLACES.iter().map(|dir| Path::new(dir).join("git"));
    let mut seen = std::collections::HashSet::new();
    on_path("git")
        .into_iter()
        .chain(usual)
        // On macOS this one only forwards to the developer tools, and opens a dialog where they are absent.
        .filter(|git| !(cfg!(target_os = "macos") && git == Path::new("/usr/bin/git")))
        .filter(|git| git.canonicalize().is_ok_and(|real| seen.insert(real)))
        .filter_map(|git| {
            let output = Command::new(&git).arg("version").stdin(Stdio::null()).output().ok()?;
            let version = Version::parse(&String::from_utf8_lossy(&output.stdout))?;
            (!version.has_config_hooks()).then_some((git, version))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(output: &str, config_hooks: Option<bool>) {
        assert_eq!(Version::parse(output).map(Version::has_config_hooks), config_hooks);
    }

    #[test]
    fn config_hooks_begin_at_2_54() {
        check("git version 2.53.9\n", Some(false));
        check("git version 2.9.5", Some(false));
        check("git version 2.39.5 (Apple Git-154)", Some(false));
        check("git version 2.54.0.windows.1", Some(true));
        check("git version 2.54-rc1", Some(true));
        check("git version 3.0.0", Some(true));
        check("git version", None);
        check("hub version 2.60", None);
    }
}
