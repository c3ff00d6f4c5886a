//! Starting, ending and identifying processes.
//!
//! Every call of the system here is given a handle, which it checks, and room of the right size to write its answer in.
#![allow(unsafe_code)]

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::ptr;
use std::time::Duration;

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::{
    FILETIME, HANDLE, HANDLE_FLAG_INHERIT, STILL_ACTIVE, SetHandleInformation,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, GetCurrentProcess, GetCurrentThread, GetProcessHandleCount,
    GetProcessTimes, GetThreadTimes, OpenProcess, PROCESS_BASIC_INFORMATION, PROCESS_NAME_WIN32,
    PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW,
};

use crate::base::platform::{OwnGroup, Process};

/// How many places in the table of handles are looked at. An inherited handle has the place that it had in the parent.
const MAX_HANDLES: usize = 4096;

impl OwnGroup for Command {
    fn in_own_group(&mut self) -> &mut Self {
        self.creation_flags(CREATE_NEW_PROCESS_GROUP)
    }

    /// It gets a console without a window. With none at all, every git that it starts would open one.
    fn in_background(&mut self) -> &mut Self {
        self.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW)
    }
}

/// A child gets every inheritable handle, whatever its own streams are, so a worker would keep a hook's pipes open.
/// The standard three are not all: a shell in between passes its own on as well.
pub fn keep_streams_from_children() {
    let mut open = 0;
    // SAFETY: see the top of this file.
    unsafe { GetProcessHandleCount(GetCurrentProcess(), &mut open) };
    let handles = (1..=MAX_HANDLES).map(|place| ptr::without_provenance_mut(place * 4));
    // SAFETY: the call fails for a number that is no handle, and leaves any other as usable as it was.
    let changed =
        handles.filter(|&handle| unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) } != 0);
    changed.take(if open == 0 { MAX_HANDLES } else { open as usize }).for_each(drop);
}

/// A job, which also holds the children of a process that has exited.
pub struct Group(Option<OwnedHandle>);

impl Group {
    pub fn of(leader: &Child) -> Self {
        // SAFETY: see the top of this file. The new handle is nobody else's.
        let job = unsafe { owned(CreateJobObjectW(ptr::null(), ptr::null())) };
        // SAFETY: see the top of this file.
        Self(job.filter(
            |job| unsafe { AssignProcessToJobObject(job.as_raw_handle(), leader.as_raw_handle()) } != 0,
        ))
    }

    pub fn kill(self) {
        if let Some(job) = self.0 {
            // SAFETY: see the top of this file.
            unsafe { TerminateJobObject(job.as_raw_handle(), 1) };
        }
    }
}

/// # Safety
/// The handle is null, or open and the caller's to close.
unsafe fn owned(handle: HANDLE) -> Option<OwnedHandle> {
    // SAFETY: the caller says so.
    unsafe { HandleOrNull::from_raw_handle(handle) }.try_into().ok()
}

/// In units of 100 nanoseconds.
fn ticks(time: FILETIME) -> u64 {
    u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)
}

struct Running {
    handle: OwnedHandle,
    named_parent: u32,
    started: u64,
}

impl Running {
    fn of(pid: u32) -> Option<Self> {
        // SAFETY: see the top of this file. The new handle is nobody else's.
        let handle = unsafe { owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid)) }?;
        let (raw, mut basics) = (handle.as_raw_handle(), PROCESS_BASIC_INFORMATION::default());
        let [mut started, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
        let size = size_of_val(&basics) as u32;
        // SAFETY: see the top of this file.
        let is_known = unsafe {
            NtQueryInformationProcess(
                raw,
                ProcessBasicInformation,
                (&raw mut basics).cast(),
                size,
                ptr::null_mut(),
            ) >= 0
                && GetProcessTimes(raw, &mut started, &mut ended, &mut kernel, &mut user) != 0
        };
        let named_parent = basics.InheritedFromUniqueProcessId as u32;
        (is_known && basics.ExitStatus == STILL_ACTIVE).then(|| Self {
            handle,
            named_parent,
            started: ticks(started),
        })
    }

    /// A process goes on naming a parent that has exited, whose id a later process may have.
    fn parent(&self) -> Option<u32> {
        Self::of(self.named_parent).filter(|parent| parent.started <= self.started).map(|_| self.named_parent)
    }

    fn program(&self) -> Option<PathBuf> {
        let mut path = [0; 1024];
        let (raw, mut length) = (self.handle.as_raw_handle(), path.len() as u32);
        // SAFETY: see the top of this file.
        let is_known =
            unsafe { QueryFullProcessImageNameW(raw, PROCESS_NAME_WIN32, path.as_mut_ptr(), &mut length) };
        (is_known != 0).then(|| OsString::from_wide(&path[..length as usize]).into())
    }
}

pub fn parent_id() -> Option<u32> {
    Running::of(std::process::id())?.parent()
}

pub fn process(pid: u32) -> Option<Process> {
    let found = Running::of(pid)?;
    Some(Process {
        parent: found.parent().unwrap_or(0),
        name: found.program()?.file_stem()?.to_string_lossy().to_lowercase(),
        started: found.started.to_string(),
    })
}

pub fn thread_time() -> Duration {
    let [mut started, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: see the top of this file.
    unsafe { GetThreadTimes(GetCurrentThread(), &mut started, &mut ended, &mut kernel, &mut user) };
    Duration::from_nanos((ticks(kernel) + ticks(user)) * 100)
}
