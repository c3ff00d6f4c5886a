//! Windows. `unix.rs` says what each item is for.

mod datagram;
mod locks;
mod processes;

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::time::Duration;

pub use datagram::Datagram;
pub use locks::*;
pub use processes::*;
use signal_hook::consts::{SIGINT, SIGTERM};
use tokio::signal::windows::{ctrl_c, ctrl_close};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, GetFileInformationByHandle,
};
use windows_sys::Win32::System::SystemInformation::GetTickCount64;

pub const BROWSER_OPENER: &str = "explorer";
pub const STOP_SIGNALS: &[i32] = &[SIGINT, SIGTERM];
pub const TOO_MANY_OPEN_FILES: i32 = 4;
pub const MOVES_OPEN_DATABASES: bool = false;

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

#[allow(unsafe_code)]
pub fn uptime() -> Duration {
    // SAFETY: it takes nothing and cannot fail.
    Duration::from_millis(unsafe { GetTickCount64() })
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

/// The time of creation says nothing here, since a file inherits that from one which had its name a moment ago.
pub fn birth(_: &Metadata) -> Option<std::time::SystemTime> {
    None
}

#[allow(unsafe_code)]
pub fn inode(path: &Path, _: &Metadata) -> Option<u64> {
    let file = File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path).ok()?;
    let mut found = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the answer is of this type.
    let is_known = unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut found) } != 0;
    is_known.then(|| u64::from(found.nFileIndexHigh) << 32 | u64::from(found.nFileIndexLow))
}

pub fn change_stamp(found: &Metadata) -> (i64, i64) {
    (found.last_write_time().cast_signed(), 0)
}

/// Makes a copy, because a symbolic link takes a privilege that most accounts lack.
pub fn link_program(program: &Path, link: &Path) -> io::Result<()> {
    fs::copy(program, link).map(drop)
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

/// A socket has room for the largest datagram from the start.
pub fn widen(_: &Datagram, _: usize) -> io::Result<()> {
    Ok(())
}

/// The canonical path of a mapped drive names its share too.
pub fn network_file_system(path: &Path) -> Option<String> {
    use std::path::{Component, Prefix};
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)).then(|| "a share".to_owned())
}

/// A server is not tuned for load here.
pub fn give_way() {}

/// All threads share one heap here.
pub fn give_memory_back() {}

/// The system's heap does that by itself.
pub fn keep_little_free_memory() {}
