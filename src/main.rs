//! agentmash tells a coding agent, before it writes, who else is in that code.

mod base;
mod collisions;
mod frontends;
mod observe;
mod services;
mod store;
mod team;
mod workspace;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use base::program::{self, Absent};
use frontends::{cli, hook};
use services::worker;

/// A worker that takes longer than this over one job is stuck.
const WORKER_BUDGET: Duration = Duration::from_secs(300);

/// The next hook starts another sync process, which may be of a newer binary.
const SYNC_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    let only_prints = args.iter().any(|arg| arg == "--help" || arg == "-h" || arg == "--print-command");
    // The gate needs git's variables to see the objects of a push that is still in quarantine.
    if args.get(1).is_none_or(|arg| arg != "gate") {
        forget_calling_git();
    }
    // Hooks and workers come before the argument parser, for speed and because they may never fail.
    match args.get(1).and_then(|arg| arg.to_str()) {
        Some("hook") if !only_prints => hook::main(&args[2..]),
        Some(worker::COMMAND) => hook::guard::run(WORKER_BUDGET, |guard| {
            worker::run(&args[2..], &|| guard.renew(WORKER_BUDGET)).map(|()| None)
        }),
        Some(team::waking::COMMAND) if args.len() == 3 => hook::guard::run(SYNC_LIFE, |_| {
            team::daemon::run(args[2].as_ref(), services::verdicts::report_since).map(|()| None)
        }),
        Some(program::COMMAND) => hook::guard::run(WORKER_BUDGET, |_| {
            program::keep().unwrap_or_else(base::faults::skipped);
            Ok(None)
        }),
        _ => {
            // The command does not depend on it, and `doctor` tells if hooks are left with another version.
            let _ = program::is_due(Absent::Leave).then(program::keep);
            return cli::main(args);
        }
    }
    ExitCode::SUCCESS
}

/// Git's hooks inherit variables that name its repository and index, and gix would obey some of them.
#[allow(unsafe_code)]
fn forget_calling_git() {
    for name in githook::REPOSITORY_VARIABLES {
        // SAFETY: no other thread has been started.
        unsafe { std::env::remove_var(name) };
    }
}
