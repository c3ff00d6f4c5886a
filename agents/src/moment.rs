//! What happened in an agent and what we say back, free of any vendor's format.

use std::path::PathBuf;

use analysis::edit::FileChange;

/// The `<event>` of `agentmash hook <event>`. The names are a fixed interface.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    SessionStart,
    Prompt,
    PreEdit,
    PostEdit,
    Stop,
    SessionEnd,
}

impl Event {
    pub const ALL: [Self; 6] =
        [Self::SessionStart, Self::Prompt, Self::PreEdit, Self::PostEdit, Self::Stop, Self::SessionEnd];

    pub fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "session_start",
            Self::Prompt => "prompt",
            Self::PreEdit => "pre_edit",
            Self::PostEdit => "post_edit",
            Self::Stop => "stop",
            Self::SessionEnd => "session_end",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|event| event.name() == name)
    }
}

/// One hook call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Moment {
    pub session_id: String,
    /// Set when a subagent of the session is acting.
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    /// What relative paths start from. It follows the shell's `cd` in some agents.
    pub cwd: Option<PathBuf>,
    /// The session's own directory, where a tool call names another to run in.
    pub project: Option<PathBuf>,
    /// The same in the hooks before and after one tool call, and for one prompt, where the agent has such ids.
    pub call_id: Option<String>,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    SessionStart(StartCause),
    /// Text submitted as a prompt, uncleaned. `None` when the agent says that no person wrote it.
    Prompt(Option<String>),
    BeforeTool(Tool),
    AfterTool {
        tool: Tool,
        /// A failed command may still have written; a failed edit or read did nothing.
        failed: bool,
        duration_ms: Option<u64>,
        /// The whole file as the edit found it, where the agent reports that.
        original: Option<String>,
    },
    /// The end of a turn, or of a subagent's run when `agent_id` is set.
    Stop {
        /// The turn was itself started by a stop hook.
        continued: bool,
    },
    SessionEnd {
        reason: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartCause {
    New,
    Resumed,
    /// The conversation was summarised, so what the agent had read is gone from its context.
    Compacted,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tool {
    /// `name` is the provenance stored in the room, such as `Edit`.
    Edit {
        name: String,
        files: Vec<FileChange>,
    },
    Read {
        paths: Vec<PathBuf>,
        part: analysis::part::Part,
    },
    Shell {
        name: String,
        command: String,
    },
    /// Named like an edit, but its input could not be read: the working tree is compared instead.
    Unreadable {
        name: String,
        why: String,
    },
}

impl Tool {
    /// The agent's name for the tool. Reads have none, because they are never stored.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Edit { name, .. } | Self::Shell { name, .. } | Self::Unreadable { name, .. } => Some(name),
            Self::Read { .. } => None,
        }
    }
}

impl Kind {
    pub fn tool(&self) -> Option<&Tool> {
        match self {
            Self::BeforeTool(tool) | Self::AfterTool { tool, .. } => Some(tool),
            _ => None,
        }
    }

    pub fn event(&self) -> Event {
        match self {
            Self::SessionStart(_) => Event::SessionStart,
            Self::Prompt(_) => Event::Prompt,
            Self::BeforeTool(_) => Event::PreEdit,
            Self::AfterTool { .. } => Event::PostEdit,
            Self::Stop { .. } => Event::Stop,
            Self::SessionEnd { .. } => Event::SessionEnd,
        }
    }
}

/// What a hook has to say. It can never approve a tool call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    /// Text for the model.
    pub note: Option<String>,
    /// The tool call is refused, with `note` as the reason.
    pub refuse: bool,
    /// Text for the person, which the model does not get.
    pub tell_person: Option<String>,
    pub about: About,
}

impl Answer {
    pub fn for_model(note: Option<String>) -> Self {
        Self { note, ..Self::default() }
    }

    pub fn for_person(tell_person: Option<String>) -> Self {
        Self { tell_person, ..Self::default() }
    }

    pub fn refusal(reason: String) -> Self {
        Self { note: Some(reason), refuse: true, ..Self::default() }
    }

    /// Both answers in one, this one's words first.
    pub fn and(self, other: Self) -> Self {
        let join = |first: Option<String>, second| {
            first.into_iter().chain(second).reduce(|all, next| format!("{all}\n\n{next}"))
        };
        Self {
            note: join(self.note, other.note),
            refuse: self.refuse || other.refuse,
            tell_person: join(self.tell_person, other.tell_person),
            about: other.about,
        }
    }
}

/// What an advisory concerns, for a host that wants more than its text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct About {
    /// Absolute paths.
    pub files: Vec<PathBuf>,
    /// Repeating a refused call is not enough, because the room is in strict mode or a rule refused it.
    pub strict: bool,
}
