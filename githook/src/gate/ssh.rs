//! Signing and verifying evidence with the program and the key that git is set up to sign with.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use analysis::gate::{Evidence, NAMESPACE, Statement};

use super::Store;
use super::scratch::private_folder;
use crate::{Error, Result};

pub struct Verifier {
    program: String,
    /// Where relative paths in git's config start.
    dir: PathBuf,
    revoked: Option<String>,
}

pub struct Signer {
    /// The person's `user.email`, under which the list of signers has to know their key.
    pub name: String,
    /// A path, or a public key whose private half an agent holds.
    key: String,
    tool: Verifier,
}

fn write(folder: &Path, name: &str, text: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    fs::write(&path, text).map_err(Error::io(&path))?;
    Ok(path)
}

fn complaint(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn literal(key: &str) -> Option<&str> {
    key.strip_prefix("key::").or(key.starts_with("ssh-").then_some(key))
}

impl Verifier {
    pub fn of(store: &Store) -> Result<Self> {
        Ok(Self {
            program: store.config("gpg.ssh.program", Some("path"))?.unwrap_or("ssh-keygen".into()),
            dir: store.dir.clone(),
            revoked: store.config("gpg.ssh.revocationFile", Some("path"))?,
        })
    }

    fn command(&self, action: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.dir).args(["-Y", action]).stdin(Stdio::null());
        command
    }

    fn run(&self, command: &mut Command) -> Result<Output> {
        command.output().map_err(|cause| Error::Signing(format!("could not start {}: {cause}", self.program)))
    }

    /// The key that signed, if `signers` lists it for the statement's signer at `time`, or else now.
    pub fn verify(&self, evidence: &Evidence, signers: &str, time: Option<&str>) -> Result<Option<String>> {
        let folder = private_folder()?;
        let text = write(folder.path(), "statement", &evidence.statement.text())?;
        let mut command = self.command("verify");
        command.args(["-n", NAMESPACE, "-I", &evidence.statement.signer]);
        command.arg("-f").arg(write(folder.path(), "signers", signers)?);
        command.arg("-s").arg(write(folder.path(), "signature", &evidence.armoured())?);
        command.args(time.map(|time| format!("-Overify-time={time}")));
        command.args(self.revoked.iter().flat_map(|path| ["-r", path]));
        let output = self.run(command.stdin(File::open(&text).map_err(Error::io(&text))?))?;
        let said = String::from_utf8_lossy(&output.stdout);
        let key = said.strip_prefix("Good ").and_then(|said| said.rsplit_once(" with "));
        Ok(key.filter(|_| output.status.success()).map(|(_, key)| key.trim().to_owned()))
    }
}

impl Signer {
    /// `None` unless git has both an email address and an SSH signing key.
    pub fn of(store: &Store) -> Result<Option<Self>> {
        let key = match store.config("user.signingKey", Some("path"))? {
            Some(key) => Some(key),
            None => default_key(store)?,
        };
        // Anything else is the id of a GPG key.
        let key = key.filter(|key| literal(key).is_some() || store.dir.join(key).exists());
        let tool = Verifier::of(store)?;
        Ok(store.config("user.email", None)?.zip(key).map(|(name, key)| Self { name, key, tool }))
    }

    /// Whether `signers` surely lacks this name. It needs no key, so it can be asked before slow checks run.
    pub fn is_missing_from(&self, signers: &str) -> Result<bool> {
        let folder = private_folder()?;
        let mut command = self.tool.command("match-principals");
        command.args(["-I", &self.name, "-f"]).arg(write(folder.path(), "signers", signers)?);
        Ok(complaint(&self.tool.run(&mut command)?).contains("No principal matched"))
    }

    pub fn sign(&self, statement: Statement) -> Result<Evidence> {
        let folder = private_folder()?;
        let mut command = self.tool.command("sign");
        command.args(["-n", NAMESPACE, "-f"]);
        match literal(&self.key) {
            Some(key) => command.arg(write(folder.path(), "key.pub", key)?).arg("-U"),
            None => command.arg(&self.key),
        };
        let output = self.tool.run(command.arg(write(folder.path(), "statement", &statement.text())?))?;
        match fs::read_to_string(folder.path().join("statement.sig")) {
            Ok(signature) if output.status.success() => Ok(Evidence::new(statement, &signature)),
            _ => Err(Error::Signing(format!("{} could not sign: {}", self.tool.program, complaint(&output)))),
        }
    }
}

/// The first key that `gpg.ssh.defaultKeyCommand` prints.
fn default_key(store: &Store) -> Result<Option<String>> {
    let Some(line) = store.config("gpg.ssh.defaultKeyCommand", None)? else { return Ok(None) };
    let output = crate::shell(&line).and_then(|mut shell| shell.current_dir(&store.dir).output());
    let output = output.map_err(|cause| Error::Signing(format!("could not run `{line}`: {cause}")))?;
    let keys = String::from_utf8_lossy(&output.stdout);
    Ok(keys.lines().next().filter(|key| literal(key).is_some()).map(str::to_owned))
}
