//! What keeps agentmash from seeing, or from doing as it was told. Silence means that nobody is there, so each of
//! these is said: once to the person by a hook, and with every answer by a command.

pub mod ledger;
mod team;

use analysis::text::{ago, clean, mask};
use analysis::time::HOUR;
use anyhow::Result;
use serde::Serialize;

use crate::base::failure::next_step;
use crate::base::{clock, faults, stand_in};
use crate::workspace::Workspace;
pub use team::{of_link, of_server};

const SEE_DOCTOR: &str = "Run `agentmash doctor` for the details.";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Trouble {
    /// What is wrong and what it costs, in whole sentences. It never quotes a setting's value, which could be a secret.
    pub cause: String,
    pub fix: String,
    /// Somebody's work may be missing from an answer.
    #[serde(skip)]
    pub blinds: bool,
    /// Stays the same for as long as this is the same trouble, however its wording changes.
    #[serde(skip)]
    pub key: String,
}

impl Trouble {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        let cause = cause.into();
        Self { key: cause.clone(), cause, fix: fix.into(), blinds: false }
    }

    pub fn blinding(self) -> Self {
        Self { blinds: true, ..self }
    }

    pub fn known_by(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// An error that ended a whole look.
    pub fn of_error(error: &anyhow::Error) -> Self {
        let fix = next_step(error).unwrap_or(SEE_DOCTOR);
        let cause = format!("Other people's work may go unseen: {}.", shown(&format!("{error:#}")));
        Self::new(cause, fix).blinding().known_by(fix)
    }

    /// One source that failed while the others went on.
    pub fn of_fault(message: &str) -> Self {
        Self::new(format!("Some work may have gone unseen: {}.", shown(message)), SEE_DOCTOR).blinding()
    }

    pub fn sentence(&self) -> String {
        format!("{} {}", self.cause, self.fix)
    }
}

/// Text from git, the system or a server, as part of one sentence.
fn shown(message: &str) -> String {
    clean(&mask(message), 400).trim_end_matches('.').to_owned()
}

/// That the configured trunk is not there, so that the one which git suggests serves in its place.
pub fn of_trunk(workspace: &Workspace) -> Option<Trouble> {
    let found = workspace.repo.trunk(Some(workspace.settings.trunk.as_deref()?)).ok()??;
    (!workspace.is_configured(&found)).then(|| {
        Trouble::new(
            "The setting trunk names no branch that this repository has, so trunk is worked out from git.",
            "Fetch that branch, or mend the name in config.json or AGENTMASH_TRUNK.",
        )
    })
}

/// That the room has started afresh, if that was since `since`.
pub fn of_fresh_start(workspace: &Workspace, since: i64) -> Result<Option<Trouble>> {
    let Some(start) = workspace.room.fresh_start()?.filter(|start| start.ts >= since) else {
        return Ok(None);
    };
    let (what, fix) = match &start.kept_at {
        Some(path) if stand_in::is_in_use() || !path.exists() => {
            ("found damaged", "Nothing needs doing.".to_owned())
        }
        Some(path) => {
            ("found damaged", format!("The old file is kept as {}, which you may delete.", path.display()))
        }
        None => ("found deleted", "Nothing needs doing.".to_owned()),
    };
    let cause = format!(
        "This repository's room was {what} {}, and a fresh one serves. Work in checkouts and on branches is found \
         again from git, but this machine's earlier tasks, claims and authors are forgotten.",
        ago(clock::now() - start.ts)
    );
    Ok(Some(Trouble::new(cause, fix).known_by(start.ts.to_string())))
}

/// All that is amiss with a command's answer.
#[derive(Debug, Default, Serialize)]
pub struct Caveats {
    /// While there is any, a file with no holders is unknown, not free.
    pub unseen: Vec<Trouble>,
    pub warnings: Vec<Trouble>,
}

impl Caveats {
    /// To be asked once the answer has been worked out, since it takes in the faults that were met on the way.
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let mut all = workspace.settings.troubles.clone();
        all.extend(of_trunk(workspace));
        all.extend(of_link(workspace));
        all.extend(of_server(workspace, None)?);
        all.extend(of_fresh_start(workspace, clock::now() - HOUR)?);
        all.extend(faults::take().iter().map(|message| Trouble::of_fault(message)));
        let (unseen, warnings) = all.into_iter().partition(|trouble| trouble.blinds);
        Ok(Self { unseen, warnings })
    }

    pub fn is_blind(&self) -> bool {
        !self.unseen.is_empty()
    }

    pub fn sentences(&self) -> impl Iterator<Item = String> {
        self.unseen.iter().chain(&self.warnings).map(|trouble| analysis::text::printable(&trouble.sentence()))
    }
}
