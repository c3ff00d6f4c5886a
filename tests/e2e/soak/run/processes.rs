//! Finding and killing the soak's own processes. Others run the same binary, so none is known by its name.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, getpgid, kill_process};

use crate::support::binary;

#[derive(Debug, Clone)]
pub struct Process {
    pub id: i32,
    pub args: Vec<String>,
}

impl Process {
    /// Whether its first argument is this.
    pub fn is(&self, role: &str) -> bool {
        self.args.get(1).is_some_and(|first| first == role)
    }

    /// A detached process leads its own group. A child that it is starting, such as git, has its arguments for a moment.
    pub fn is_detached(&self) -> bool {
        Pid::from_raw(self.id).is_some_and(|id| getpgid(Some(id)) == Ok(id))
    }

    pub fn kill(&self) -> bool {
        Pid::from_raw(self.id).is_some_and(|id| kill_process(id, Signal::KILL).is_ok())
    }
}

fn link(id: i32, name: &str) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{id}/{name}")).ok()
}

fn described(id: i32) -> Option<Process> {
    let line = fs::read_to_string(format!("/proc/{id}/cmdline")).ok()?;
    Some(Process { id, args: line.split_terminator('\0').map(str::to_owned).collect() })
}

/// The processes of the world at `root`. A detached one has lost its parent, but it works in that folder, or
/// has the world's lock file as its standard error.
pub fn within(root: &Path) -> Vec<Process> {
    let ids =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_inside =
        |id: &i32| ["cwd", "fd/2"].iter().any(|name| link(*id, name).is_some_and(|to| to.starts_with(root)));
    ids.filter(is_inside).filter_map(described).collect()
}

/// The hook that runs under this process.
fn hook_under(id: i32, binary: &Path) -> Option<Process> {
    if link(id, "exe").as_deref() == Some(binary) {
        return described(id).filter(|process| process.is("hook"));
    }
    let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children")).ok()?;
    children.split_whitespace().find_map(|child| hook_under(child.parse().ok()?, binary))
}

fn kill_hook(child: &mut Child, after: Duration) -> bool {
    let (id, binary) = (child.id() as i32, binary().canonicalize().unwrap());
    while child.try_wait().unwrap().is_none() {
        if hook_under(id, &binary).is_some() {
            std::thread::sleep(after);
            return hook_under(id, &binary).is_some_and(|hook| hook.kill());
        }
        std::thread::sleep(Duration::from_micros(300));
    }
    false
}

/// Runs a command until its output closes. With `kill_after`, the first hook that it starts is killed at that age,
/// and the flag tells whether it lived so long.
pub fn run(command: &mut Command, input: &str, kill_after: Option<Duration>) -> (Output, bool) {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It fits into the pipe.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let was_killed = kill_after.is_some_and(|after| kill_hook(&mut child, after));
    (child.wait_with_output().unwrap(), was_killed)
}
