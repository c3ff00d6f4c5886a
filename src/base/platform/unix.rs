//! Linux, macOS and their kin.

use std::fs::{DirBuilder, File, Metadata, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, SystemTime};

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, getuid, kill_process_group, setrlimit};
use rustix::time::{ClockId, clock_gettime};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tokio::signal::unix::{SignalKind, signal};

use super::{OwnGroup, Process};

pub use std::os::unix::net::UnixDatagram as Datagram;

pub const BROWSER_OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
pub const STOP_SIGNALS: &[i32] = &[SIGINT, SIGTERM, SIGHUP];
pub const TOO_MANY_OPEN_FILES: i32 = rustix::io::Errno::MFILE.raw_os_error();
/// Whether a file can be renamed while SQLite has it open.
pub const MOVES_OPEN_DATABASES: bool = true;

impl OwnGroup for Command {
    fn in_own_group(&mut self) -> &mut Self {
        self.process_group(0)
    }
}

/// A child that was started in a group of its own, and all that it starts.
pub struct Group(Pid);

impl Group {
    pub fn of(leader: &Child) -> Self {
        Self(Pid::from_child(leader))
    }

    /// Ends what is left of it. Usually there is nothing.
    pub fn kill(self) {
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}

/// A child's own streams take the place of ours, so there is nothing to do.
pub fn keep_streams_from_children() {}

/// Takes a lock unless it is taken. A child that is given the file as a stream holds it until it exits.
pub fn try_lock_for_child(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).append(true).open(path)?;
    Ok(file.try_lock().is_ok().then_some(file))
}

/// Whether somebody holds a lock of either kind alone.
pub fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Waits until every child that was given this lock file has exited.
pub fn wait_for_holders(path: &Path) -> io::Result<()> {
    File::open(path)?.lock()
}

/// Sets the time of a file that may be locked.
pub fn touch(path: &Path) -> io::Result<()> {
    File::open(path)?.set_modified(SystemTime::now())
}

/// Lets a socket send a datagram of this size, and hold a few. macOS starts with room for 2,048 bytes.
pub fn widen(socket: &Datagram, bytes: usize) -> io::Result<()> {
    let socket = socket2::SockRef::from(socket);
    if socket.send_buffer_size()? < bytes {
        socket.set_send_buffer_size(bytes)?;
    }
    if socket.recv_buffer_size()? < 3 * bytes { socket.set_recv_buffer_size(3 * bytes) } else { Ok(()) }
}

/// The kind of file system that holds this canonical path, if other machines can share it.
pub fn network_file_system(path: &Path) -> Option<String> {
    #[cfg(target_os = "linux")]
    let mounts = std::fs::read("/proc/self/mounts").ok()?;
    #[cfg(not(target_os = "linux"))]
    let mounts = Command::new("/sbin/mount").output().ok()?.stdout;
    super::mounts::network_kind(&String::from_utf8_lossy(&mounts), path).map(str::to_owned)
}

pub fn parent_id() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

#[cfg(target_os = "linux")]
pub fn process(pid: u32) -> Option<Process> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    let mut fields = rest.split_whitespace();
    Some(Process {
        parent: fields.nth(1)?.parse().ok()?,
        name: name.to_owned(),
        started: fields.nth(17)?.to_owned(),
    })
}

#[cfg(not(target_os = "linux"))]
pub fn process(pid: u32) -> Option<Process> {
    let mut ps = Command::new("/bin/ps");
    let listed = ps.args(["-o", "ppid=,lstart=,comm=", "-p", &pid.to_string()]).env_clear().output().ok()?;
    let line = String::from_utf8_lossy(&listed.stdout);
    let words: Vec<&str> = line.split_whitespace().collect();
    let name = words.get(6..)?.join(" ").rsplit('/').next()?.trim_start_matches('-').to_owned();
    Some(Process { parent: words[0].parse().ok()?, name, started: words[1..6].join(" ") })
}

/// Ends at SIGTERM or SIGINT. It listens from this call on, which needs a running runtime.
pub fn asked_to_stop() -> io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// The same for the terminal closing.
pub fn hung_up() -> io::Result<impl Future<Output = ()>> {
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move { hangup.recv().await.unwrap_or_default() })
}

/// Tells whether this many files may now be open at once.
pub fn allow_open_files(needed: u64) -> bool {
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_none_or(|current| current >= needed) {
        return true;
    }
    let current = limit.maximum.map_or(needed, |most| most.min(needed));
    setrlimit(Resource::Nofile, Rlimit { current: Some(current), ..limit }).is_ok() && current == needed
}

/// The clock that files are stamped from, in epoch milliseconds, where that is not the usual one.
pub fn file_clock() -> Option<i64> {
    #[cfg(target_os = "linux")]
    {
        let time = clock_gettime(ClockId::RealtimeCoarse);
        Some(time.tv_sec * 1000 + time.tv_nsec / 1_000_000)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// How long the machine has been on, asleep or awake. Setting the clock does not change it.
pub fn uptime() -> Duration {
    #[cfg(target_os = "linux")]
    let clock = ClockId::Boottime;
    #[cfg(not(target_os = "linux"))]
    let clock = ClockId::Monotonic;
    Duration::try_from(clock_gettime(clock)).unwrap_or_default()
}

/// The processor time that this thread has used.
pub fn thread_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

/// Something that is made once for each installed system or container. The root of macOS is replaced by updates.
pub const INSTALLATION: &str =
    if cfg!(target_os = "macos") { "/private/var/db/.AppleSetupDone" } else { "/" };

/// The id that the system gave itself when it was installed.
pub fn system_id() -> Option<String> {
    let read = |file| std::fs::read_to_string(file).ok().filter(|id| !id.trim().is_empty());
    ["/etc/machine-id", "/var/lib/dbus/machine-id", "/etc/hostid"].into_iter().find_map(read)
}

/// In a container, the device and inode of its root, which no other running container has.
pub fn container_root() -> Option<(u64, u64)> {
    let signs = ["/.dockerenv", "/run/.containerenv", "/run/secrets/kubernetes.io"];
    signs.iter().find(|sign| Path::new(sign).exists())?;
    std::fs::metadata("/").ok().map(|root| (root.dev(), root.ino()))
}

pub fn user_id() -> u32 {
    getuid().as_raw()
}

pub fn is_owned(found: &Metadata) -> bool {
    found.uid() == user_id()
}

pub fn inode(_: &Path, found: &Metadata) -> Option<u64> {
    Some(found.ino())
}

/// Tells a file from an earlier one that had its inode.
pub fn birth(found: &Metadata) -> Option<std::time::SystemTime> {
    found.created().ok()
}

/// A value that every write to the file changes.
pub fn change_stamp(found: &Metadata) -> (i64, i64) {
    (found.ctime(), found.ctime_nsec())
}

/// Makes a folder and those above it, for their owner alone.
pub fn create_private(dir: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(dir)
}

/// Options under which a new file is for its owner alone.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

pub fn link_program(program: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, link)
}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Whether git would store the file as executable.
pub fn is_program(found: &Metadata) -> bool {
    found.mode() & 0o100 != 0
}

pub fn is_private(found: &Metadata) -> bool {
    found.mode() & 0o077 == 0
}

/// Lets whoever can read the file run it, or nobody.
pub fn set_program(file: &File, is_program: bool) -> io::Result<()> {
    let mode = file.metadata()?.mode() & 0o666;
    let runs = if is_program { (mode & 0o444) >> 2 } else { 0 };
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode | runs))
}

/// Has this thread give way to the others, for good. Only Linux has a nice value for each thread.
pub fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(15);
}

/// Hands freed memory back to the system. The GNU C library would keep it for the thread that last had it.
#[allow(unsafe_code)]
pub fn give_memory_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is the function's signature, and any thread may call it at any time.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// Has large blocks go back to the system as they are freed. The GNU C library would otherwise learn to keep tens of
/// megabytes for each thread.
#[allow(unsafe_code)]
pub fn keep_little_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_int;

        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        // SAFETY: this is the function's signature, and it refuses a value that it cannot use.
        unsafe extern "C" {
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        mallopt(M_MMAP_THRESHOLD, 256 << 10);
        mallopt(M_TRIM_THRESHOLD, 1 << 20);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_socket_as_narrow_as_on_macos_carries_a_large_datagram_once_widened() {
        let ((sender, receiver), mut message) = (Datagram::pair().unwrap(), vec![1; 48_000]);
        socket2::SockRef::from(&sender).set_send_buffer_size(2048).unwrap();
        assert!(sender.send(&message).is_err());
        widen(&sender, 64 << 10).and(widen(&receiver, 64 << 10)).and(sender.send(&message)).unwrap();
        assert_eq!(receiver.recv(&mut message).unwrap(), 48_000);
    }
}
