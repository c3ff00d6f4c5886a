//! Locks that pass to a child process.
//!
//! An ordinary lock belongs to the process that took it, and keeps others from reading the file. What a child does
//! inherit is an open handle, along with what that handle forbids. So a file counts as locked while somebody has it open
//! and lets nobody else write.

use std::fs::{File, TryLockError};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_WRITE_ATTRIBUTES};

const POLL: Duration = Duration::from_millis(10);

fn is_taken(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32)
}

pub fn try_lock_for_child(path: &Path) -> io::Result<Option<File>> {
    let mut options = File::options();
    options.create(true).truncate(false).write(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE);
    match options.open(path) {
        Err(error) if is_taken(&error) => Ok(None),
        opened => opened.map(Some),
    }
}

pub fn is_locked(path: &Path) -> bool {
    match File::options().read(true).write(true).open(path) {
        Ok(file) => matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)),
        Err(error) => is_taken(&error),
    }
}

pub fn wait_for_holders(path: &Path) -> io::Result<()> {
    while try_lock_for_child(path)?.is_none() {
        std::thread::sleep(POLL);
    }
    Ok(())
}

/// No lock forbids this kind of access.
pub fn touch(path: &Path) -> io::Result<()> {
    File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)?.set_modified(SystemTime::now())
}
