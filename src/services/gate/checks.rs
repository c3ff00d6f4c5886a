//! Running a repository's checks. This is the only place where the gate runs a repository's code.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use analysis::gate::Check;
use anyhow::{Context, Result, ensure};
use githook::gate::Scratch;

use crate::base::failure::failure;
use crate::base::platform::{self, Group, OwnGroup};

const POLL: Duration = Duration::from_millis(20);

/// Turns a signal to stop into an error, so that temporary folders are removed on the way out.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn watch() -> Result<Self> {
        let flag = Arc::new(AtomicBool::new(false));
        for &signal in platform::STOP_SIGNALS {
            // A second signal ends the process at once, in case git or the signing program hangs.
            signal_hook::flag::register_conditional_shutdown(signal, 1, Arc::clone(&flag))?;
            signal_hook::flag::register(signal, Arc::clone(&flag))?;
        }
        Ok(Self(flag))
    }

    pub fn check(&self) -> Result<()> {
        let fix = "Run `agentmash land` to start over.";
        ensure!(!self.0.load(Ordering::Relaxed), failure("interrupted, and nothing was landed", fix));
        Ok(())
    }
}

/// Succeeds if the check does, and leaves the tree's files as they were.
pub fn run(check: &Check, scratch: &Scratch, interrupt: &Interrupt) -> Result<()> {
    let name = &check.name;
    let start =
        |mut shell: Command| shell.current_dir(&scratch.top).stdin(Stdio::null()).in_own_group().spawn();
    let started = githook::shell(&check.command).and_then(start);
    let mut child = started.with_context(|| format!("could not start the check `{name}`"))?;
    let group = Group::of(&child);
    while matches!(child.try_wait(), Ok(None)) && interrupt.check().is_ok() {
        std::thread::sleep(POLL);
    }
    // Whatever the check left running could still write to the tree.
    group.kill();
    let status = child.wait()?;
    interrupt.check()?;
    if !status.success() {
        let cause = format!("the check `{name}` failed on the merged tree ({status})");
        return Err(failure(cause, "Merge trunk into your branch to see the same, mend it, and land again."));
    }
    let paths = scratch.changed()?.join(", ");
    let cause = format!("the check `{name}` changed {paths}, so it did not check the tree that would land");
    ensure!(paths.is_empty(), failure(cause, "Commit what it changes, or make it only read those files."));
    Ok(())
}
