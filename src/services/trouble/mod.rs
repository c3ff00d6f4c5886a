//! What keeps agentmash from seeing, or from doing as it was told. Silence means that nobody is there, so each of
//! these is said: once to the person by a hook, and with every answer by a command.

pub mod ledger;
mod team;

use analysis::text::ago;
use analysis::time::HOUR;
use anyhow::Result;
use serde::Serialize;

use crate::base::trouble::Trouble;
use crate::base::{clock, faults};
use crate::store::room::Room;
use crate::workspace::Workspace;
pub use team::{of_link, of_server};

/// That the configured trunk is not there, so that the one which git suggests serves in its place.
pub fn of_trunk(workspace: &Workspace) -> Option<Trouble> {
    let found = workspace.repo.trunk(Some(workspace.settings.trunk.as_deref()?)).ok()??;
    (!workspace.lines.is_configured(&found)).then(|| {
        Trouble::new(
            "The setting trunk names no branch that this repository has, so trunk is worked out from git.",
            "Fetch that branch, or mend the name in config.json or AGENTMASH_TRUNK.",
        )
    })
}

/// That a shallow clone has too little history to set its branches against each other.
pub fn of_depth(workspace: &Workspace) -> Result<Option<Trouble>> {
    let Workspace { repo, room, lines, settings, head, .. } = workspace;
    if !repo.checkout.is_shallow() {
        return Ok(None);
    }
    let branches = room.branches(&workspace.repo_id())?;
    let recent =
        branches.iter().filter(|it| it.ts >= settings.horizon() && !lines.ignores_branch(&it.branch));
    let mut is_cut = lines.trunk()?.is_none();
    for tip in recent.map(|it| it.branch.tip).chain(head.commit) {
        is_cut = is_cut || lines.fork(repo, tip)?.is_none();
    }
    let trouble = Trouble::new(
        "This clone is too shallow to show where some work left trunk, so that work is not compared.",
        "Run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`.",
    );
    Ok(is_cut.then(|| trouble.blinding()))
}

/// That the room has started afresh, if that was since `since`.
pub fn of_fresh_start(room: &Room, since: i64) -> Result<Option<Trouble>> {
    let Some(start) = room.fresh_start()?.filter(|start| start.ts >= since) else { return Ok(None) };
    let what = if start.kept_at.is_some() { "found damaged" } else { "found deleted" };
    let fix = match start.kept_at.filter(|path| !crate::base::home::is_stand_in() && path.exists()) {
        Some(path) => format!("The old file is kept as {}, which you may delete.", path.display()),
        None => "Nothing needs doing.".to_owned(),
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
        all.extend(of_fresh_start(&workspace.room, clock::now() - HOUR)?);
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
