//! Running the git program as a guest.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Error, ObjectId, Result, object_id};

/// Variables through which a calling git would point us at its own repository or index.
pub const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_CONFIG_PARAMETERS",
];

/// One call of git. It takes no optional lock, never fetches or prompts, and reads paths literally.
#[derive(Debug)]
pub struct Git {
    dir: PathBuf,
    args: Vec<OsString>,
    input: Option<Vec<u8>>,
    env: Vec<(&'static str, OsString)>,
    is_guest: bool,
}

impl Git {
    pub fn at(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), args: Vec::new(), input: None, env: Vec::new(), is_guest: true }
    }

    /// A call as the person would type it, for a command that runs their hooks. Those inherit all that git is
    /// given, so it gets none of a guest's settings.
    pub(crate) fn for_the_person(dir: &Path) -> Self {
        Self { is_guest: false, ..Self::at(dir) }
    }

    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub(crate) fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(bytes.into());
        self
    }

    pub(crate) fn env(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name, value.as_ref().to_owned()));
        self
    }

    /// New objects go to `scratch`, and the repository's own are read from `objects`.
    pub(crate) fn objects_in(self, scratch: &Path, objects: &Path) -> Self {
        // The variable is a list, so a path with a colon in it has to be quoted.
        let quoted = format!("\"{}\"", objects.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""));
        self.env("GIT_OBJECT_DIRECTORY", scratch).env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted)
    }

    /// Standard output, or an error that quotes git.
    pub fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.run(&[0])?.1)
    }

    /// Whether git said yes, and its output, for a command that says no with exit status 1.
    pub(crate) fn answer(self) -> Result<(bool, Vec<u8>)> {
        self.run(&[0, 1])
    }

    fn run(self, expected: &[i32]) -> Result<(bool, Vec<u8>)> {
        analysis::effort::Effort::GitProcess.note();
        let mut command = Command::new("git");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        if self.is_guest {
            command
                .envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_TERMINAL_PROMPT", "0")])
                .envs([("GIT_LITERAL_PATHSPECS", "1"), ("LC_ALL", "C")]);
        }
        command
            .current_dir(&self.dir)
            .envs(self.env.iter().map(|(name, value)| (name, value)))
            .args(&self.args)
            .stdin(if self.input.is_some() { Stdio::piped() } else { Stdio::null() })
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().map_err(Error::Spawn)?;
        let output = std::thread::scope(|scope| {
            if let (Some(mut stdin), Some(input)) = (child.stdin.take(), &self.input) {
                // A git that stops reading has failed, which its status tells.
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        })
        .map_err(Error::Spawn)?;
        if output.status.code().is_some_and(|code| expected.contains(&code)) {
            return Ok((output.status.success(), output.stdout));
        }
        let words: Vec<_> = self.args.iter().map(|arg| arg.to_string_lossy()).collect();
        // A hook may give its reason on either stream.
        let said = if self.is_guest { output.stderr } else { [output.stdout, output.stderr].concat() };
        Err(Error::Failed {
            command: words.join(" "),
            dir: self.dir,
            code: output.status.code(),
            message: String::from_utf8_lossy(&said).trim().to_owned(),
        })
    }

    /// Standard output without its last line end.
    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches(['\n', '\r']).to_owned())
    }

    /// The commit that a revision names, if the repository has it.
    pub(crate) fn commit_named(self, revision: &str) -> Result<Option<ObjectId>> {
        let asked =
            ["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")];
        Ok(self.args(asked).optional_text()?.as_deref().and_then(object_id))
    }

    /// As [`Git::text`], with `None` for exit status 1, which is how git says "there is none".
    pub fn optional_text(self) -> Result<Option<String>> {
        match self.text() {
            Err(Error::Failed { code: Some(1), .. }) => Ok(None),
            other => other.map(Some),
        }
    }
}
