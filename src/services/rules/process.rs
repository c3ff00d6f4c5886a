//! Runs a rule's command so that nothing of it outlasts its time or holds the hook's streams.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread::Builder;
use std::time::Duration;

use crate::base::platform::{Group, OwnGroup};

const MAX_OUTPUT_BYTES: usize = 16 << 10;
/// A child that left the process group can keep the output open, and is not waited for beyond this.
const LAST_OUTPUT: Duration = Duration::from_millis(100);

pub enum Ending {
    Passed,
    /// With the end of what it printed on both streams.
    Failed(String),
    /// The shell could not find or start the program, with what it said.
    NotStarted(String),
    Killed,
    TimedOut,
}

pub fn run(line: &str, dir: &Path, input: String, allowed: Duration) -> io::Result<Ending> {
    if allowed.is_zero() {
        return Ok(Ending::TimedOut);
    }
    let (mut reader, writer) = io::pipe()?;
    let (output_sender, output) = mpsc::channel();
    Builder::new().spawn(move || {
        let (mut kept, mut buffer) = (Vec::new(), [0; 8192]);
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            kept.extend_from_slice(&buffer[..length]);
            kept.drain(..kept.len().saturating_sub(MAX_OUTPUT_BYTES));
        }
        output_sender.send(String::from_utf8_lossy(&kept).into_owned())
    })?;
    let mut child = githook::shell(line)?
        .current_dir(dir)
        .env(super::INSIDE, "1")
        .in_own_group()
        .stdin(Stdio::piped())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let (group, stdin) = (Group::of(&child), child.stdin.take());
    let (status_sender, status) = mpsc::channel();
    // A command need not read its input, so writing it may block or fail.
    let ended = Builder::new()
        .spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())))
        .and_then(|_| Builder::new().spawn(move || status_sender.send(child.wait())))
        .map(|_| status.recv_timeout(allowed));
    group.kill();
    Ok(match ended?.ok().transpose()? {
        None => Ending::TimedOut,
        Some(status) if status.success() => Ending::Passed,
        Some(status) => {
            let said = output.recv_timeout(LAST_OUTPUT).unwrap_or_default();
            match status.code() {
                Some(126 | 127) => Ending::NotStarted(said),
                Some(_) => Ending::Failed(said),
                None => Ending::Killed,
            }
        }
    })
}
