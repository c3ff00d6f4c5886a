//! The checks that are about this machine, whatever the repository.

use std::process::{Command, Stdio};

use analysis::text::{ago, count};
use analysis::time::DAY;

use super::Check;
use crate::base::home::Home;
use crate::base::program;
use crate::base::{clock, faults, platform};

/// Editors and git clients that are started from a desktop have a bare `PATH`, and find the binary by its link.
pub fn binary() -> Check {
    let Some(link) = program::kept_path() else {
        return Check::fail("binary", "There is no home directory.", "Set HOME.");
    };
    let version = Command::new(&link).arg("--version").stdin(Stdio::null()).output();
    let link = link.display();
    let problem = match version.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned()) {
        Ok(version) if version == concat!("agentmash ", env!("CARGO_PKG_VERSION")) => {
            return Check::ok("binary", format!("Hooks find it at {link}, even with a bare PATH."));
        }
        Ok(version) => format!("is not this binary: it says \"{version}\"."),
        Err(error) => format!(
            "does not run ({error}), so an editor or git client with a bare PATH would miss agentmash."
        ),
    };
    Check::warn("binary", format!("{link} {problem}"), "Run `agentmash doctor --fix`.")
}

pub fn recent_faults() -> Check {
    let now = clock::now();
    let faults = faults::since(now - DAY);
    let Some((file, last)) = faults.last() else {
        return Check::ok("hook-faults", "No hook has failed in the last day.");
    };
    let (number, when) = (count(faults.len(), "fault"), ago(now - last.ts));
    let last = format!("The last was `{}` in {}, {when}: {}", last.hook, last.dir.display(), last.message);
    let message =
        format!("Hooks logged {number} in the last day, so advice or reports may be missing. {last}");
    let fix = format!("Mend the cause. All of them are in {}, which you may then delete.", file.display());
    Check::warn("hook-faults", message, fix)
}

/// A room's write-ahead log lives partly in shared memory, which processes on two machines do not share.
pub fn network_home() -> Option<Check> {
    let dir = Home::find().ok()?.dir;
    let kind = platform::network_file_system(&githook::resolve_links(&dir))?;
    let message = format!(
        "{} is on a network file system ({kind}), where a room can be damaged if two machines use it.",
        dir.display()
    );
    Some(Check::warn(
        "home",
        message,
        "Set AGENTMASH_HOME to a folder on a local disk, for your agents as well.",
    ))
}
