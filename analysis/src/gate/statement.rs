//! Evidence as it is written in a landing commit's message.
//!
//! The signature is the last line, and signs every byte before it. A statement has one spelling only, so what is
//! read is always what was signed.

use super::{Check, Flaw};

const VERSION: &str = "Agentmash-Gate: 1";
const SIGNATURE: &str = "Agentmash-Signature: ";
/// The width of the lines of a signature as `ssh-keygen` writes it.
const ARMOUR_WIDTH: usize = 70;

/// A signer's word that these checks passed on this tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Statement {
    pub subject: String,
    /// The full name of the ref that it is to land on.
    pub trunk: String,
    /// Trunk's commit, and the one that was merged into it.
    pub onto: String,
    pub merges: String,
    pub tree: String,
    pub signer: String,
    pub checks: Vec<Check>,
}

/// A statement with a signature that has yet to be verified.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Evidence {
    pub statement: Statement,
    /// Base64, on one line.
    signature: String,
}

impl Statement {
    /// The text that is signed.
    pub fn text(&self) -> String {
        let Self { subject, trunk, onto, merges, tree, signer, checks } = self;
        let line =
            |check: &Check| format!("Agentmash-Check: {}\n", serde_json::json!([check.name, check.command]));
        format!(
            "{subject}\n\n{VERSION}\nAgentmash-Trunk: {trunk}\nAgentmash-Onto: {onto}\n\
             Agentmash-Merges: {merges}\nAgentmash-Tree: {tree}\nAgentmash-Signer: {signer}\n{}",
            checks.iter().map(line).collect::<String>()
        )
    }
}

impl Evidence {
    /// `armoured` is a signature as `ssh-keygen` writes it.
    pub fn new(statement: Statement, armoured: &str) -> Self {
        let lines = armoured.lines().map(str::trim).filter(|line| !line.starts_with("-----"));
        Self { statement, signature: lines.collect() }
    }

    pub fn read(message: &str) -> Result<Self, Flaw> {
        if !message.lines().any(|line| line.starts_with("Agentmash-Gate:")) {
            return Err(Flaw::Absent);
        }
        Self::parse(message).filter(|evidence| evidence.message() == message).ok_or(Flaw::Malformed)
    }

    fn parse(message: &str) -> Option<Self> {
        let (text, signature) = message.strip_suffix('\n')?.rsplit_once(SIGNATURE)?;
        let mut lines = text.lines();
        let subject = lines.next()?.to_owned();
        let mut values = lines.skip(2).map(|line| Some(line.split_once(": ")?.1.to_owned()));
        let header: Vec<String> = values.by_ref().take(5).collect::<Option<_>>()?;
        let [trunk, onto, merges, tree, signer] = header.try_into().ok()?;
        let checks = values.map(|value| {
            let (name, command) = serde_json::from_str(&value?).ok()?;
            Some(Check { name, command })
        });
        let checks = checks.collect::<Option<_>>()?;
        let statement = Statement { subject, trunk, onto, merges, tree, signer, checks };
        let is_base64 = signature.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        is_base64.then(|| Self { statement, signature: signature.to_owned() })
    }

    /// The whole message of the landing commit.
    pub fn message(&self) -> String {
        format!("{}{SIGNATURE}{}\n", self.statement.text(), self.signature)
    }

    /// The signature as `ssh-keygen` reads it.
    pub fn armoured(&self) -> String {
        let lines: Vec<_> =
            self.signature.as_bytes().chunks(ARMOUR_WIDTH).map(String::from_utf8_lossy).collect();
        format!("-----BEGIN SSH SIGNATURE-----\n{}\n-----END SSH SIGNATURE-----\n", lines.join("\n"))
    }
}
