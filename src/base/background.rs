//! Starting this binary in the background.

use std::fs::File;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::platform::OwnGroup;

/// This binary, to be started with none of the caller's streams: an agent waits for a hook's streams to close.
///
/// Its standard error is `lock`, so a lock that is held on that file stays held until the child exits.
pub fn detached(lock: File) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe().context("cannot find this binary")?);
    command.in_background().stdin(Stdio::null()).stdout(Stdio::null()).stderr(lock);
    Ok(command)
}
