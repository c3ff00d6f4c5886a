//! The post-commit client. It runs inside `git commit`, so it only notes what cannot be known later and leaves
//! the rest to a worker.

use anyhow::{Context, Result};
use githook::{Checkout, Repo};

use crate::base::home::{Home, env};
use crate::base::{clock, faults, settings};
use crate::observe::commits::Reported;
use crate::observe::withheld::commits::{Seen, withhold_subject};
use crate::observe::withheld::files;
use crate::services::survey::Reach;
use crate::services::worker::{self, Job};
use crate::workspace::settings_of;

pub fn run() -> Result<()> {
    // Git starts its hooks at the top of the working tree.
    let top = std::env::current_dir().context("cannot tell the working directory")?;
    let Some(checkout) = Checkout::at(&top) else {
        faults::skipped(format!("{} is not the top of a checkout", top.display()));
        return Ok(());
    };
    let head = checkout.head()?;
    let Some(commit) = head.commit else { return Ok(()) };
    let (home, is_replaying, seen) = (Home::find()?, checkout.is_replaying(), seen(&checkout));
    if seen == Seen::Off && !home.dir.exists() {
        return Ok(());
    }
    if !is_replaying {
        seen.note(&home, commit)?;
    }
    if seen != Seen::Open {
        let repo = Repo::open(checkout.clone())?;
        let commit = repo.commit(commit)?;
        // A rebase can reword a commit.
        withhold_subject(&home, &commit.subject)?;
        if seen == Seen::Off {
            crate::store::pauses::note(&home, &checkout, "", clock::now())?;
            return if is_replaying { Ok(()) } else { files::withhold_commit(&home, &repo, &commit) };
        }
    }
    // A replayed commit is no new work. The next run of agentmash finds any other commit that is missed here.
    if is_replaying {
        return Ok(());
    }
    let session = agents::ALL.iter().find_map(|agent| env(agent.env.session_id?));
    // At an `edit` stop the replayed commit comes this way too, and only the reflog tells it from a new one.
    let job = if checkout.is_rebasing() {
        Job::Survey(Reach::Checkout)
    } else {
        Job::Commit(Reported { commit, branch: head.label(), session })
    };
    worker::start(&home, &top, &job)
}

fn seen(checkout: &Checkout) -> Seen {
    match settings_of(checkout) {
        Ok(settings) if settings.disabled => Seen::Off,
        Ok(settings) if settings.share_hints => Seen::Open,
        Err(_) if settings::disabled_by(&env) => Seen::Off,
        Ok(_) => Seen::Unhinted,
        Err(error) => {
            faults::fault(error);
            Seen::Unhinted
        }
    }
}
