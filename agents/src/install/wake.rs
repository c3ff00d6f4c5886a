//! The optional entry with which an agent lets a hook wake a paused session.

use std::fs;

use serde_json::json;

use super::file::{FileError, Outcome, broken, failed, folder_of, read, write_atomically};
use super::line::{Ending, line};
use super::{Setting, entry, extra, former};
use crate::{Agent, Event};

/// The flag that marks the entry's hook.
pub const FLAG: &str = "--wake";
/// An answer that begins with this wakes the session. The shell makes the exit status 2 from it, so no crash can.
pub const MARK: &str = "wake:";
/// The longest that the hook waits. The entry's timeout is a minute more.
pub const MAX_MINUTES: u32 = 240;

fn call(agent: &Agent) -> String {
    entry::call(agent, Event::Stop, &format!(" {FLAG}"))
}

pub(crate) fn command(agent: &Agent) -> String {
    line(agent, &call(agent), Ending::Signal(MARK))
}

impl Setting {
    fn wake_trigger(&self) -> Option<&'static str> {
        self.agent.wakes_after.filter(|_| self.has_hooks())
    }

    /// Whether this file has the wake entry.
    pub fn wakes(&self) -> Result<bool, FileError> {
        Ok(self.wakes_by(&command(self.agent))? || self.wakes_as_formerly()?)
    }

    pub(super) fn wakes_as_formerly(&self) -> Result<bool, FileError> {
        self.wakes_by(&former::wake_line(&call(self.agent)))
    }

    fn wakes_by(&self, command: &str) -> Result<bool, FileError> {
        let Some(trigger) = self.wake_trigger() else { return Ok(false) };
        let Some(text) = read(&self.path)?.filter(|text| text.contains(FLAG)) else { return Ok(false) };
        Ok(extra::remove(&text, trigger, command).map_err(broken(&self.path))? != text)
    }

    /// Takes a former wake entry out for as long as `install` runs, whose memo must not hold it, and adds today's.
    pub(super) fn renewing_wake(
        &self,
        install: impl FnOnce() -> Result<Outcome, FileError>,
    ) -> Result<Outcome, FileError> {
        if !self.wakes_as_formerly()? {
            return install();
        }
        self.set_wake(false)?;
        let installed = install();
        self.set_wake(true)?;
        installed.map(|_| Outcome::Updated)
    }

    /// Adds or removes the wake entry, if this is the file for it, and tells whether that changed anything.
    pub fn set_wake(&self, on: bool) -> Result<bool, FileError> {
        let (path, command) = (&self.path, command(self.agent));
        let Some(trigger) = self.wake_trigger() else { return Ok(false) };
        if self.wakes_by(&command)? == on && !self.wakes_as_formerly()? {
            return Ok(false);
        }
        let text = read(path)?.unwrap_or_default();
        let handler = json!({"type": "command", "command": command, "timeout": (MAX_MINUTES + 1) * 60, "asyncRewake": true});
        let changed = extra::remove(&text, trigger, &former::wake_line(&call(self.agent))).and_then(|text| {
            if on { extra::add(&text, trigger, &handler) } else { extra::remove(&text, trigger, &command) }
        });
        let changed = changed.map_err(broken(path))?;
        let written = if !on && changed.trim() == "{}" && !path.is_symlink() {
            fs::remove_file(path)
        } else {
            fs::create_dir_all(folder_of(path)).and_then(|()| write_atomically(path, changed.as_bytes()))
        };
        written.map(|()| true).map_err(failed("write", path))
    }
}
