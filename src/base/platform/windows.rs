//! Windows. What is missing here is listed under Platforms in docs/install.md.

use std::fs::{self, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use tokio::signal::windows::{ctrl_c, ctrl_close};

use super::{OwnGroup, Process};

/// Git for Windows brings one.
pub const SHELL: &str = "sh";
pub const BROWSER_OPENER: &str = "explorer";
pub const STOP_SIGNALS: &[i32] = &[SIGINT, SIGTERM];
pub const TOO_MANY_OPEN_FILES: i32 = 4;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

impl OwnGroup for Command {
    fn in_own_group(&mut self) -> &mut Self {
        self.creation_flags(CREATE_NEW_PROCESS_GROUP)
    }
}

/// Children are found through their parent, so those of a leader that has exited are missed.
pub fn kill_group(leader: u32) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
}

pub fn parent_id() -> Option<u32> {
    None
}

pub fn process(_: u32) -> Option<Process> {
    None
}

pub fn asked_to_stop() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

pub fn hung_up() -> io::Result<impl Future<Output = ()>> {
    let mut close = ctrl_close()?;
    Ok(async move { close.recv().await.unwrap_or_default() })
}

/// There is no such limit to raise.
pub fn allow_open_files(_: u64) -> bool {
    true
}

pub fn file_clock() -> Option<i64> {
    None
}

/// The standard library does not tell, so no time is vouched for and pruning comes later.
pub fn uptime() -> Duration {
    Duration::ZERO
}

/// Elapsed time, which is never less than a thread's own.
pub fn thread_time() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// Each user has a temporary folder and a home that others cannot read, so owners and modes are left to those.
pub fn user_id() -> u32 {
    0
}

pub fn is_owned(_: &Metadata) -> bool {
    true
}

pub fn create_private(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)
}

pub fn private_file() -> OpenOptions {
    OpenOptions::new()
}

/// Something that is made once for each installed system.
pub const INSTALLATION: &str = r"C:\Windows";

/// Clones of one image differ by their names, which no network changes.
pub fn system_id() -> Option<String> {
    std::env::var("COMPUTERNAME").ok()
}

pub fn container_root() -> Option<(u64, u64)> {
    None
}

pub fn inode(_: &Metadata) -> Option<u64> {
    None
}

pub fn change_stamp(found: &Metadata) -> u64 {
    found.last_write_time()
}

/// A symbolic link takes a privilege that most accounts lack.
pub fn link_program(program: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(program, link).or_else(|_| fs::copy(program, link).map(drop))
}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, link)
}

/// Files have no such mode here.
pub fn is_program(_: &Metadata) -> bool {
    false
}

pub fn is_private(_: &Metadata) -> bool {
    false
}

pub fn set_program(_: &fs::File, _: bool) -> io::Result<()> {
    Ok(())
}

/// There are no datagram sockets with a path, so none can be made, and the sync process polls.
pub enum Datagram {}

impl Datagram {
    pub fn unbound() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn bind(_: impl AsRef<Path>) -> io::Result<Self> {
        Self::unbound()
    }

    pub fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        match *self {}
    }

    pub fn set_read_timeout(&self, _: Option<Duration>) -> io::Result<()> {
        match *self {}
    }

    pub fn send_to(&self, _: &[u8], _: impl AsRef<Path>) -> io::Result<usize> {
        match *self {}
    }

    pub fn recv(&self, _: &mut [u8]) -> io::Result<usize> {
        match *self {}
    }
}

pub fn widen(_: &Datagram, _: usize) -> io::Result<()> {
    Ok(())
}

/// The canonical path of a mapped drive names its share too.
pub fn network_file_system(path: &Path) -> Option<String> {
    use std::path::{Component, Prefix};
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)).then(|| "a share".to_owned())
}

/// All threads share one heap here.
pub fn give_memory_back() {}

/// The system's heap does that by itself.
pub fn keep_little_free_memory() {}
