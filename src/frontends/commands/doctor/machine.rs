//! The checks that are about this machine, whatever the repository.

use std::process::{Command, Stdio};

use analysis::text::{ago, count};
use analysis::time::DAY;

use super::Check;
use crate::base::home::Home;
use crate::base::{clock, faults};

/// Editors and git clients that are started from a desktop have a bare `PATH`, and find the binary by its link.
pub fn binary() -> Check {
    let fix = "Run `agentmash doctor --fix`.";
    let Some(link) = Home::link() else {
        return Check::fail("binary", "There is no home directory.", "Set HOME.");
    };
    let version = Command::new(&link).arg("--version").stdin(Stdio::null()).output();
    match version.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned()) {
        Ok(version) if version == concat!("agentmash ", env!("CARGO_PKG_VERSION")) => {
            Check::ok("binary", format!("Hooks find it at {}, even with a bare PATH.", link.display()))
        }
        Ok(version) => Check::warn(
            "binary",
            format!("{} is not this binary: it says \"{version}\".", link.display()),
            fix,
        ),
        Err(error) => {
            let message = format!(
                "{} does not run ({error}), so an editor or git client with a bare PATH would miss agentmash.",
                link.display()
            );
            Check::warn("binary", message, fix)
        }
    }
}

pub fn recent_faults() -> Check {
    let now = clock::now();
    let faults = faults::since(now - DAY);
    let Some((file, last)) = faults.last() else {
        return Check::ok("hook-faults", "No hook has failed in the last day.");
    };
    let message = format!(
        "Hooks logged {} in the last day, so advice or reports may be missing. The last was `{}` in {}, {}: {}",
        count(faults.len(), "fault"),
        last.hook,
        last.dir.display(),
        ago(now - last.ts),
        last.message
    );
    Check::warn(
        "hook-faults",
        message,
        format!("Mend the cause. All of them are in {}, which you may then delete.", file.display()),
    )
}
