//! The events and tool inputs that Claude Code introduced, and most other agents took over unchanged.

use crate::Event;
use crate::install::Entry;
use crate::tools::Shape;

pub(crate) const SESSION_START: Entry = Entry::new("SessionStart", Event::SessionStart);
pub(crate) const PROMPT: Entry = Entry::new("UserPromptSubmit", Event::Prompt);
pub(crate) const BEFORE_TOOL: Entry = Entry::new("PreToolUse", Event::PreEdit);
pub(crate) const AFTER_TOOL: Entry = Entry::new("PostToolUse", Event::PostEdit);
pub(crate) const AFTER_FAILURE: Entry = Entry::new("PostToolUseFailure", Event::PostEdit);
pub(crate) const STOP: Entry = Entry::new("Stop", Event::Stop);
pub(crate) const SUBAGENT_STOP: Entry = Entry::new("SubagentStop", Event::Stop);
pub(crate) const SESSION_END: Entry = Entry::new("SessionEnd", Event::SessionEnd);

/// The six usual events, for an agent whose entries differ only in the tools that they match.
pub(crate) const fn usual_entries(before: &'static str, after: &'static str) -> [Entry; 6] {
    [SESSION_START, PROMPT, BEFORE_TOOL.matching(before), AFTER_TOOL.matching(after), STOP, SESSION_END]
}

pub(crate) const EDIT: Shape = Shape::Replace("file_path", "old_string", "new_string");
pub(crate) const MULTI_EDIT: Shape = Shape::Replacements("file_path", "edits", "old_string", "new_string");
pub(crate) const WRITE: Shape = Shape::Write("file_path", "content");
