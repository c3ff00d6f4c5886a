//! What a team server answered in place of a success, and what to do about it.

use std::time::Duration;

/// An answer that is not a success.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the server answered {status}: {message}")]
pub struct Refusal {
    pub status: u16,
    pub code: String,
    pub message: String,
    pub retry_after: Option<Duration>,
    /// It is in the protocol's own shape, and so no error page of a proxy's.
    pub is_explained: bool,
}

impl Refusal {
    pub fn of(error: &anyhow::Error) -> Option<&Self> {
        error.downcast_ref()
    }

    pub fn fix(&self) -> &'static str {
        match (self.status, self.code.as_str()) {
            (_, "token_required") => "This room needs a developer token. Run `agentmash login --room`.",
            (_, "room_unauthorized" | "room_rotated" | "room_unknown") => {
                "The key may have been rotated. Ask a teammate for the join link, and run `agentmash join LINK`. \
                 If the server has lost the room, start a new one with `agentmash init --server URL --force`."
            }
            (_, "room_deleted") => {
                "Start a new room with `agentmash init --server URL --force`, or join another."
            }
            (300..400, _) => "A key never follows a redirect. Use the server's final address.",
            (429, _) => "Wait a minute, then try again.",
            _ => "Check the server's log.",
        }
    }
}
