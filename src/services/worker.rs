//! The background process that takes the wider looks which a hook has no time for.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use githook::Checkout;

use crate::base::background::detached;
use crate::base::checkout_ids::CheckoutIds;
use crate::base::faults;
use crate::base::home::Home;
use crate::base::settings::Settings;
use crate::base::trouble::Trouble;
use crate::observe::commits::Reported;
use crate::services::repo_arg::once_more_if_damaged;
use crate::services::survey;
use crate::services::trouble::ledger::{Intermittent, Ledger};
use crate::workspace::Workspace;

/// The first argument of a worker. It is not for people, and may change with the binary.
pub const COMMAND: &str = "--worker";

#[derive(Debug, Clone)]
pub enum Job {
    /// Compare the working tree, and survey branches and clones.
    Survey,
    /// The same, beginning with this commit.
    Commit(Reported),
    /// Only fold the room's write-ahead log in.
    Tidy,
}

pub fn start(home: &Home, top: &Path, job: &Job) -> Result<()> {
    let mut args: Vec<OsString> = vec![COMMAND.into(), top.into()];
    match job {
        Job::Survey => args.push("survey".into()),
        Job::Tidy => args.push("tidy".into()),
        Job::Commit(Reported { commit, branch, session }) => {
            args.extend(["commit".into(), commit.to_string().into()]);
            args.extend([branch, session].map(|word| word.clone().unwrap_or_default().into()));
        }
    }
    spawn(home, &args, None)
}

/// Every worker shares one lock from before it starts, so whoever takes it alone knows that none is running or about to.
pub fn spawn(home: &Home, args: &[OsString], input: Option<&[u8]>) -> Result<()> {
    let alive = home.lock_file("workers")?;
    alive.lock_shared().context("cannot lock the workers' file")?;
    let stdin = if input.is_some() { Stdio::piped() } else { Stdio::null() };
    let mut child =
        detached(alive)?.args(args).stdin(stdin).spawn().context("cannot start a background worker")?;
    let Some((mut pipe, input)) = child.stdin.take().zip(input) else { return Ok(()) };
    pipe.write_all(input).context("cannot hand over to a worker")
}

/// `args` are those after [`COMMAND`].
pub fn run(args: &[OsString]) -> Result<()> {
    let words: Vec<&str> = args.iter().skip(1).filter_map(|word| word.to_str()).collect();
    let given = |word: &str| Some(word.to_owned()).filter(|word| !word.is_empty());
    let job = match words[..] {
        ["survey"] => Job::Survey,
        ["tidy"] => Job::Tidy,
        ["commit", id, branch, session] => Job::Commit(Reported {
            commit: githook::object_id(id).context("not a commit id")?,
            branch: given(branch),
            session: given(session),
        }),
        _ => bail!("unknown job"),
    };
    // The checkout may have been removed since the hook ran.
    let Some(checkout) = Checkout::at(Path::new(&args[0])) else { return Ok(()) };
    let settings = Settings::of(&checkout);
    if settings.disabled {
        return Ok(());
    }
    let home = Home::find()?;
    let id = CheckoutIds::of_home(&home)?.of(&checkout.top);

    // One worker runs and one waits. The one that waits will see whatever a third was started for.
    let (waiting, running) =
        (home.lock_file(&format!("{id}-waiting"))?, home.lock_file(&format!("{id}-running"))?);
    let is_next = !matches!(job, Job::Tidy) && waiting.try_lock().is_ok();
    match job {
        Job::Survey if !is_next => return Ok(()),
        Job::Tidy if running.try_lock().is_err() => return Ok(()),
        _ => running.lock().context("cannot wait for another worker")?,
    }
    drop(waiting);
    crate::store::turns::prune(&home);

    githook::hooks::keep_up(&checkout).unwrap_or_else(|error| faults::fault(anyhow::Error::from(error)));
    let done = once_more_if_damaged(|| {
        // Neither a fault in the git hook, which `doctor` reports, nor one in a first attempt hides anyone's work.
        faults::take();
        work(checkout.clone(), settings.clone(), job.clone())
    });
    // Nobody reads a worker's output, so the next hook speaks for it.
    let fault = || faults::take().first().map(|message| Trouble::of_fault(message));
    if let Some(trouble) = done.as_ref().err().map(Trouble::of_error).or_else(fault) {
        Ledger::of(&checkout.common_dir).note(Intermittent::BackgroundFault, &trouble);
    }
    done
}

fn work(checkout: Checkout, settings: Settings, job: Job) -> Result<()> {
    let workspace = Workspace::open_carefully(checkout, settings)?;
    let surveyed = match job {
        Job::Survey => survey::run(&workspace, None),
        Job::Commit(reported) => survey::run(&workspace, Some(reported)),
        Job::Tidy => Ok(()),
    };
    surveyed.and(crate::team::waking::wake(&workspace, None)).and(workspace.room.tidy())
}
