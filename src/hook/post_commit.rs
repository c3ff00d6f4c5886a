//! The post-commit client. It runs inside `git commit`, so it only notes what cannot be known later and leaves
//! the rest to a worker.

use anyhow::{Context, Result};
use githook::Checkout;

use crate::home::{Home, env};
use crate::observe::commits::{Reported, unhinted};
use crate::worker::{self, Job};
use crate::{faults, settings};

pub fn run() -> Result<()> {
    // Git starts its hooks at the top of the working tree.
    let top = std::env::current_dir().context("cannot tell the working directory")?;
    let Some(checkout) = Checkout::at(&top) else {
        faults::skipped(format!("{} is not the top of a checkout", top.display()));
        return Ok(());
    };
    // A replayed commit is no new work. The next run of agentmash finds any other commit that is missed here.
    if checkout.is_replaying() {
        return Ok(());
    }
    let head = checkout.head()?;
    let Some(commit) = head.commit else { return Ok(()) };
    let home = Home::find()?;
    if settings::hints_off_by(&env) {
        unhinted::note(&home, commit)?;
    }
    let session = agents::ALL.iter().find_map(|agent| env(agent.env.session_id?));
    // At an `edit` stop the replayed commit comes this way too, and only the reflog tells it from a new one.
    let job = if checkout.is_rebasing() {
        Job::Survey
    } else {
        Job::Commit(Reported { commit, branch: head.label(), session })
    };
    worker::start(&home, &top, &job)
}
