//! The optional entry with which an agent lets a hook wake a paused session.

use std::fs;

use serde_json::json;

use super::file::{FileError, broken, failed, folder_of, read, write_atomically};
use super::{Setting, entry, extra};
use crate::{Agent, Event};

/// The flag that marks the entry's hook.
pub const FLAG: &str = "--wake";
/// An answer that begins with this wakes the session. The shell makes the exit status 2 from it, so no crash can.
pub const MARK: &str = "wake:";
/// The longest that the hook waits. The entry's timeout is a minute more.
pub const MAX_MINUTES: u32 = 240;

pub(super) fn command(agent: &Agent) -> String {
    entry::signalling(&entry::run(agent, Event::Stop, &format!(" {FLAG}")), MARK)
}

impl Setting {
    fn wake_trigger(&self) -> Option<&'static str> {
        self.agent.wakes_after.filter(|_| self.has_hooks())
    }

    /// Whether this file has the wake entry.
    pub fn wakes(&self) -> Result<bool, FileError> {
        let Some(trigger) = self.wake_trigger() else { return Ok(false) };
        let Some(text) = read(&self.path)?.filter(|text| text.contains(FLAG)) else { return Ok(false) };
        Ok(extra::remove(&text, trigger, &command(self.agent)).map_err(broken(&self.path))? != text)
    }

    /// Adds or removes the wake entry, if this is the file for it, and tells whether that changed anything.
    pub fn set_wake(&self, on: bool) -> Result<bool, FileError> {
        let (path, command) = (&self.path, command(self.agent));
        let Some(trigger) = self.wake_trigger() else { return Ok(false) };
        if self.wakes()? == on {
            return Ok(false);
        }
        let text = read(path)?.unwrap_or_default();
        let handler = json!({"type": "command", "command": command, "timeout": (MAX_MINUTES + 1) * 60, "asyncRewake": true});
        let changed =
            if on { extra::add(&text, trigger, &handler) } else { extra::remove(&text, trigger, &command) };
        let changed = changed.map_err(broken(path))?;
        let written = if !on && changed.trim() == "{}" && !path.is_symlink() {
            fs::remove_file(path)
        } else {
            fs::create_dir_all(folder_of(path)).and_then(|()| write_atomically(path, changed.as_bytes()))
        };
        written.map(|()| true).map_err(failed("write", path))
    }
}
