//! The background process that takes the wider looks which a hook has no time for.
//!
//! One worker serves a room at a time. Any other leaves its job in a queue, and waits only if nobody is waiting yet.

mod queue;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use githook::Checkout;

use crate::base::background::detached;
use crate::base::checkout_ids::CheckoutIds;
use crate::base::home::Home;
use crate::base::settings::Settings;
use crate::base::trouble::Trouble;
use crate::base::{disk, faults};
use crate::observe::commits::Reported;
use crate::services::repo_arg::once_more_if_damaged;
use crate::services::survey::{self, Reach};
use crate::services::trouble::ledger::{Intermittent, Ledger};
use crate::store::room::aliases;
use crate::workspace::Workspace;
use queue::{Queue, Request};

/// The first argument of a worker. It is not for people, and may change with the binary.
pub const COMMAND: &str = "--worker";

#[derive(Debug, Clone)]
pub enum Job {
    /// Compare the working tree, and take the other steps that are due.
    Survey(Reach),
    /// The same for one checkout, beginning with this commit.
    Commit(Reported),
    /// Only fold the room's write-ahead log in.
    Tidy,
}

pub fn start(home: &Home, top: &Path, job: &Job) -> Result<()> {
    let mut args: Vec<OsString> = vec![COMMAND.into(), top.into()];
    match job {
        Job::Survey(Reach::Checkout) => args.push("compare".into()),
        Job::Survey(Reach::Repository) => args.push("look-around".into()),
        Job::Survey(Reach::Sides | Reach::Everything) => args.push("survey".into()),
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

fn running_lock(room: &str) -> String {
    format!("{room}-running")
}

fn tidying_lock(room: &str) -> String {
    format!("{room}-tidying")
}

/// Whether to start a worker only for the write-ahead log. Any other folds it in as it ends, and one `is_coming` or not.
pub fn is_tidying_due(Workspace { home, room, .. }: &Workspace, is_coming: bool) -> bool {
    room.needs_tidying()
        && (room.needs_tidying_now() || !(is_coming || home.is_locked(&running_lock(&room.id))))
        && !home.is_locked(&tidying_lock(&room.id))
}

fn job_of(args: &[OsString]) -> Result<Job> {
    let words: Vec<&str> = args.iter().skip(1).filter_map(|word| word.to_str()).collect();
    let given = |word: &str| Some(word.to_owned()).filter(|word| !word.is_empty());
    Ok(match words[..] {
        ["compare"] => Job::Survey(Reach::Checkout),
        ["look-around"] => Job::Survey(Reach::Repository),
        ["survey"] => Job::Survey(Reach::Everything),
        ["tidy"] => Job::Tidy,
        ["commit", id, branch, session] => Job::Commit(Reported {
            commit: githook::object_id(id).context("not a commit id")?,
            branch: given(branch),
            session: given(session),
        }),
        _ => bail!("unknown job"),
    })
}

/// `args` are those after [`COMMAND`]. `renew` is called before each job, to give it its own time.
pub fn run(args: &[OsString], renew: &dyn Fn()) -> Result<()> {
    let job = job_of(args)?;
    let Some(checkout) = Checkout::at(Path::new(&args[0])) else { return Ok(()) };
    let home = Home::find()?;
    let room = match aliases::known_room(&home, &checkout) {
        Some(room) => room,
        None if Settings::of(&checkout).disabled => return Ok(()),
        None => CheckoutIds::of_home(&home)?.of_repo(&checkout),
    };
    if matches!(job, Job::Tidy) {
        let tidying = home.lock_file(&tidying_lock(&room))?;
        return if tidying.try_lock().is_ok() { serve(args) } else { Ok(()) };
    }
    let queue = Queue::of(&home, &room);
    if let Err(error) = queue.add(&Request::of_this_process(args)) {
        faults::skipped(format!("{error:#}"));
        let _running = home.lock(&running_lock(&room))?;
        return serve(args);
    }
    // Whoever waits gives up their place before they read the queue, so they see every job that found it taken.
    while let Some(place) = queue.wait_in_line()? {
        let running = home.lock(&running_lock(&room))?;
        drop(place);
        crate::store::turns::prune(&home);
        for (request, files) in queue.jobs() {
            // A job that kills its worker must not kill the next one too.
            files.iter().try_for_each(|file| disk::remove(file))?;
            renew();
            request.adopt_variables();
            serve(&request.args).unwrap_or_else(faults::fault);
        }
        drop(running);
        // The one that was waiting may have run out of time.
        if queue.jobs().is_empty() {
            break;
        }
    }
    Ok(())
}

fn serve(args: &[OsString]) -> Result<()> {
    let job = job_of(args)?;
    // The checkout may have been removed since the hook ran.
    let Some(checkout) = Checkout::at(Path::new(&args[0])) else { return Ok(()) };
    let settings = Settings::of(&checkout);
    if settings.disabled {
        return Ok(());
    }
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
        Job::Survey(reach) => survey::within(&workspace, reach, None),
        Job::Commit(reported) => survey::within(&workspace, Reach::Checkout, Some(reported)),
        Job::Tidy => Ok(()),
    };
    surveyed.and(crate::team::waking::wake(&workspace, None)).and(workspace.room.tidy())
}
