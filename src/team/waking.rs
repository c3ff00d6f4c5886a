//! Waking the sync process. That takes one datagram, whose delivery also shows that the process is alive.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::diffs::Diff;
use crate::base::background;
use crate::base::platform::{Datagram, widen};
use crate::store::room::Room;
use crate::workspace::Workspace;

/// The first argument of the sync process. It is not for people, and may change with the binary.
pub const COMMAND: &str = "--sync";
/// Enough for a diff of the greatest length, even if JSON escapes every character.
pub const MAX_MESSAGE: usize = 64 << 10;

pub fn socket_path(workspace: &Workspace) -> PathBuf {
    workspace.home.dir.join(format!("run/{}.sync", &workspace.room.id[..12]))
}

pub fn lock_name(room: &Room) -> String {
    format!("{}-sync", room.id)
}

pub fn is_running(workspace: &Workspace) -> bool {
    workspace.home.is_locked(&lock_name(&workspace.room))
}

/// Tells the sync process that there may be something to send, and starts it if it is not there.
pub fn wake(workspace: &Workspace, diff: Option<&Diff>) -> Result<()> {
    if workspace.link.is_none() || workspace.settings.disabled || crate::base::home::is_stand_in() {
        return Ok(());
    }
    let message = diff.map(serde_json::to_vec).transpose()?.unwrap_or_default();
    let send = |socket: Datagram| {
        if diff.is_some() {
            widen(&socket, MAX_MESSAGE)?;
        }
        socket.set_nonblocking(true).and_then(|()| socket.send_to(&message, socket_path(workspace)))
    };
    if Datagram::unbound().and_then(send).is_ok() {
        return Ok(());
    }
    // It may be starting, busy, or in a home whose path is too long for a socket. The lock's time says that we called.
    let lock = workspace.home.lock_file(&lock_name(&workspace.room))?;
    lock.set_modified(std::time::SystemTime::now())?;
    if lock.try_lock().is_err() {
        return Ok(());
    }
    let mut command = background::detached(lock.try_clone()?)?;
    command.arg(COMMAND).arg(&workspace.checkout().top).current_dir("/");
    let child = command.spawn().context("cannot start the sync process")?;
    lock.set_len(0)?;
    Ok(writeln!(&lock, "{}", child.id())?)
}
