//! The lines that release 0.1.0 wrote. They still run in sh, but PowerShell and fish cannot parse them.

use std::path::Path;

use super::file::{FileError, Outcome, broken, read};
use super::{Content, Scope, Setting, SettingsError};

/// Each of them has this, however its file quotes it, and none of today's does.
const MARK: &str = "$PATH:$HOME/.agentmash/bin";
const RUN: &str = r#"PATH="$PATH:$HOME/.agentmash/bin" CALL 2>/dev/null"#;
const TIMED: &str = r#"trap "" INT QUIT; exec 2>/dev/null 3<&0; sleep 5 >/dev/null 3<&- & timer=$!; { RUN <&3 3<&- & trap "pkill -9 -P $!; kill -9 $!; exit 1" ALRM; wait $!; ended=$?; kill -9 $timer; exit $ended; } & wait $timer && kill -ALRM $!; wait $!"#;
const SHAPES: [&str; 6] = [
    "RUN || true",
    "(TIMED) || true",
    r#"RUN || (PATH="$PATH:$HOME/.agentmash/bin"; command -v agentmash) >/dev/null 2>&1 || echo '{"systemMessage":"This repository uses agentmash, which is missing on this machine: install agentmash (see its README), then run `agentmash init`"}'"#,
    r#"said=$(TIMED) && [ -n "$said" ] || said='{"permission":"allow"}'; printf '%s\n' "$said""#,
    r#"said=$(TIMED) && [ -n "$said" ] || said='{}'; printf '%s\n' "$said""#,
    r#"said=$(TIMED) && case "$said" in refuse:*) printf '%s\n' "${said#refuse:}" >&2; exit 2;; esac; exit 0"#,
];
const WAKE: &str =
    r#"said=$(RUN) && case "$said" in wake:*) printf '%s\n' "${said#wake:}" >&2; exit 2;; esac; exit 0"#;

fn filled(shape: &str, call: &str) -> String {
    shape.replace("TIMED", TIMED).replace("RUN", RUN).replace("CALL", call)
}

/// Whether this is a former line for `call`, with nothing of the person's own in it.
pub(super) fn is_line(line: &str, call: &str) -> bool {
    line.contains(MARK) && line.contains(call) && SHAPES.iter().any(|shape| filled(shape, call) == line)
}

pub(super) fn wake_line(call: &str) -> String {
    filled(WAKE, call)
}

impl Setting {
    /// Whether the text has this content as an earlier release wrote it.
    pub(super) fn has_former(&self, content: &Content, text: &str) -> Result<bool, SettingsError> {
        let holds = |mark: &str| {
            Ok(text.contains(mark)
                && self.remove_one(content, text)?.matches(mark).count() < text.matches(mark).count())
        };
        if self.scope == Scope::User && content.is_server() {
            // It starts the right program, so only its arguments can be behind.
            return Ok(holds(&self.server.command)? && self.add_one(content, text)? != text);
        }
        holds(MARK)
    }

    fn has_former_contents(&self) -> Result<bool, FileError> {
        let Some(text) = read(&self.path)? else { return Ok(false) };
        let body = crate::jsonc::split_bom(&text).1;
        let found =
            self.contents().try_fold(false, |found, content| Ok(found || self.has_former(content, body)?));
        found.map_err(broken(&self.path))
    }

    /// Whether the file has entries that still work, and that [`Self::renew`] would replace.
    pub fn is_outdated(&self) -> bool {
        matches!(self.has_former_contents(), Ok(true)) || matches!(self.wakes_as_formerly(), Ok(true))
    }

    /// Replaces outdated entries, and adds none to a file that had only the wake entry.
    pub fn renew(&self, memo_dir: &Path) -> Result<Outcome, FileError> {
        if self.has_former_contents()? {
            self.install(memo_dir)
        } else {
            self.renewing_wake(|| Ok(Outcome::Unchanged))
        }
    }
}
