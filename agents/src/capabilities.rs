//! What an agent's hooks can do, and the tier that follows from it.

/// The hook flow picks a delivery from these, never from the agent's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capabilities {
    /// A note given before a tool runs reaches the model.
    pub note_before_tool: bool,
    /// A note given after a read, or after any other tool, reaches the model.
    pub note_after_read: bool,
    /// So does one at the end of a turn, which then goes on.
    pub note_at_stop: bool,
    /// Some of its releases accept a note and then drop it, so whatever must be heard is still a refusal.
    pub may_drop_notes: bool,
    pub refuse: bool,
    pub reports_after_tool: bool,
    pub sees_prompts: bool,
    pub ends_sessions: bool,
    /// A hook that fails makes the agent refuse the tool call.
    pub fails_closed: bool,
}

impl Capabilities {
    pub(crate) const NONE: Self = Self {
        note_before_tool: false,
        note_after_read: false,
        note_at_stop: false,
        may_drop_notes: false,
        refuse: false,
        reports_after_tool: false,
        sees_prompts: false,
        ends_sessions: false,
        fails_closed: false,
    };
    /// A full set of hooks, around which no note reaches the model.
    pub(crate) const REFUSES: Self = Self {
        refuse: true,
        reports_after_tool: true,
        sees_prompts: true,
        ends_sessions: true,
        ..Self::NONE
    };
    /// The same, but a note can follow a tool.
    pub(crate) const NOTES_AFTER: Self = Self { note_after_read: true, ..Self::REFUSES };
    pub(crate) const NOTES: Self = Self { note_before_tool: true, ..Self::NOTES_AFTER };

    /// Whether a note around a tool can be counted on to reach the model.
    pub fn surely_takes_notes(self) -> bool {
        (self.note_before_tool || self.note_after_read) && !self.may_drop_notes
    }

    pub fn tier(self) -> Tier {
        match self {
            Self { note_before_tool: true, .. } => Tier::Note,
            Self { refuse: true, .. } => Tier::RefuseOnce,
            Self { note_after_read: true, .. } => Tier::Afterwards,
            Self { reports_after_tool: true, .. } => Tier::Reports,
            _ => Tier::Mcp,
        }
    }
}

/// The best way in which a warning about an edit reaches an agent's model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    Note,
    RefuseOnce,
    Afterwards,
    Reports,
    Mcp,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::RefuseOnce => "refuse once",
            Self::Afterwards => "tell afterwards",
            Self::Reports => "heads-up only",
            Self::Mcp => "MCP only",
        }
    }
}
