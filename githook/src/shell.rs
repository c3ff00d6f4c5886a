//! The POSIX shell, which git needs for its own hooks and so brings along on Windows.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::hooks::programs_named;

/// A command that runs `line` in `sh`.
pub fn shell(line: &str) -> io::Result<Command> {
    if !cfg!(windows) {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]);
        return Ok(command);
    }
    let found = programs_named("git")
        .iter()
        .find_map(|git| beside(git))
        .or_else(|| programs_named("sh").into_iter().next());
    let missing = || io::Error::other("no sh.exe is beside git or on PATH; install Git for Windows");
    let mut command = Command::new(found.ok_or_else(missing)?);
    // That shell splits its arguments by rules of its own, which would change quotes and backslashes in the line.
    command.args(["-c", r#"eval "unset LINE_FOR_SH; $LINE_FOR_SH""#]).env("LINE_FOR_SH", line);
    Ok(command)
}

/// Git for Windows puts only `cmd\git.exe` on `PATH`, and has another in `mingw64\bin`. Its `bin\sh.exe` adds the
/// usual tools to `PATH`, and MinGit lacks that one.
fn beside(git: &Path) -> Option<PathBuf> {
    let roots = git.ancestors().skip(2).take(2).filter(|root| root.join("cmd/git.exe").is_file());
    roots.flat_map(|root| ["bin/sh.exe", "usr/bin/sh.exe"].map(|sh| root.join(sh))).find(|sh| sh.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shell_of_git_for_windows_is_found_from_either_of_its_gits() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().join(name);
        for file in
            "Git/cmd/git.exe Git/bin/sh.exe Git/usr/bin/sh.exe Min/cmd/git.exe Min/usr/bin/sh.exe bin/sh.exe"
                .split(' ')
        {
            std::fs::create_dir_all(at(file).parent().unwrap()).unwrap();
            std::fs::write(at(file), "").unwrap();
        }
        assert_eq!(beside(&at("Git/cmd/git.exe")), Some(at("Git/bin/sh.exe")));
        assert_eq!(beside(&at("Git/mingw64/bin/git.exe")), Some(at("Git/bin/sh.exe")));
        assert_eq!(beside(&at("Min/cmd/git.exe")), Some(at("Min/usr/bin/sh.exe")));
        assert_eq!(beside(&at("shims/git.exe")), None);
    }
}
