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
                "The key may have been rotated, or the server restored from a backup. Ask an admin of the room for an \
                 invitation, and run `agentmash join LINK`. If no admin is left, the server's operator names one with \
                 `agentmash serve admin NAME`. If the server has lost the room, start a new one with \
                 `agentmash init --server URL --force`."
            }
            (_, "member_removed" | "credential_revoked") => {
                "To come back, have an admin run `agentmash invite --for NAME`, and run `agentmash join LINK`. \
                 `agentmash leave` goes back to the room on this machine."
            }
            (_, "link_ended") => "Ask an admin of the room for a new link.",
            (_, "invitation_unused") => {
                "Run `agentmash join LINK`. For AGENTMASH_ROOM, make a link with `agentmash invite --ci`."
            }
            (_, "name_taken") => {
                "If the name is yours, run `agentmash invite --me` on your other machine, or have an admin run \
                 `agentmash invite --for NAME`, and join with that link. Otherwise choose another in AGENTMASH_DEV."
            }
            (_, "not_your_invitation") => "Pass the link on, or run `agentmash leave` first.",
            (_, "insufficient_scope") => {
                "Ask an admin, whom `agentmash members` names. For a machine of your own, run `agentmash invite --me`."
            }
            (_, "purge_forbidden") => {
                "Add --mine to erase your own, or ask an admin, whom `agentmash members` names."
            }
            (_, "last_admin") => {
                "Make someone who has joined an admin first: `agentmash members role NAME admin`."
            }
            (_, "member_unknown") => {
                "`agentmash members` lists them. Someone who has only the teammates' link is shut out by \
                 `agentmash rotate --grace-minutes 0`."
            }
            (_, "credential_unknown" | "credential_changed") => "`agentmash members` shows how things stand.",
            (404, "") if self.is_explained => "The server may be older than this agentmash. Upgrade it.",
            (400, _) if self.is_explained => "Change that, then try again.",
            (_, "room_deleted") => {
                "Start a new room with `agentmash init --server URL --force`, or join another."
            }
            (300..400, _) => "A key never follows a redirect. Use the server's final address.",
            (429, _) => "Wait a minute, then try again.",
            _ => "Check the server's log.",
        }
    }
}
