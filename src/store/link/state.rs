//! How far this machine's copy has followed the server, and whether it can be trusted to be current.

use analysis::protocol::members::{Role, unverified};
use analysis::protocol::policy::Erased;
use analysis::text::{ago, count, quote};
use analysis::time::{MINUTE, SECOND};
use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::clock;
use crate::base::failure::fix_of;
use crate::base::refusal::Refusal;
use crate::base::settings::Settings;
use crate::store::room::Room;

const KEY: &str = "sync";
/// A server says something at least every ten seconds, so a longer silence means a lost connection, or sleep.
pub const MAX_SILENCE: i64 = 25 * SECOND;
/// After a failure, hooks leave the server to the sync process for this long.
const PAUSE_AFTER_FAILURE: i64 = 15 * MINUTE;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub epoch: Option<String>,
    pub cursor: i64,
    /// The id of the record at the cursor, by which a restored server knows that its log has gone another way.
    pub last: Option<String>,
    /// When the copy last had all of the server's log.
    pub heard: i64,
    /// Why following failed, and why sending did, until each works again.
    pub failure: Option<SyncError>,
    pub send_failure: Option<SyncError>,
    /// The reason for the last record that the server refused.
    pub refusal: Option<SyncError>,
    pub stream_diffs: bool,
    /// Records up to these times, by this machine's clock, have lost their prompts, or are gone.
    pub prompts_purged: i64,
    pub events_purged: i64,
    /// The same for single developers.
    pub erased: Erased,
    pub settings: RoomSettings,
    /// A server of release 0.1.0 does not say.
    pub you: Option<Standing>,
    pub unnamed: Option<Unnamed>,
}

/// What the server takes this machine for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    /// Its kind, such as `personal`, or `key` for the room's shared one.
    pub credential: String,
    pub role: Role,
    pub developer: Option<String>,
}

/// The server would not give this machine a credential for the name, so it goes on with the shared key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unnamed {
    pub name: String,
    pub why: SyncError,
}

impl Unnamed {
    pub fn sentence(&self) -> String {
        let Self { name, why } = self;
        format!(
            "This machine has no credential for {name}, so its work is shown as {}: {}.",
            unverified(name),
            why.message
        )
    }
}

/// A failed exchange with the server, kept so that hooks and commands can tell of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyncError {
    pub ts: i64,
    pub message: String,
    /// The server turned the key or the token down, which trying again does not mend.
    #[serde(default)]
    pub is_refusal: bool,
    #[serde(default)]
    pub fix: Option<String>,
    /// When this run of failures began, and how many have followed the first.
    #[serde(default)]
    pub since: i64,
    #[serde(default)]
    pub repeats: u32,
}

impl SyncError {
    pub fn new(message: String) -> Self {
        let ts = clock::now();
        Self { ts, message, is_refusal: false, fix: None, since: ts, repeats: 0 }
    }

    /// `last` is the failure before it, unless something has worked in between.
    pub fn after(last: Option<&Self>, error: &anyhow::Error) -> Self {
        let first = Self::new(format!("{error:#}"));
        Self {
            is_refusal: Refusal::of(error).is_some_and(|refusal| matches!(refusal.status, 401 | 403)),
            fix: fix_of(error).map(str::to_owned),
            since: last.map_or(first.since, |last| last.since),
            repeats: last.map_or(0, |last| last.repeats.saturating_add(1)),
            ..first
        }
    }
}

/// The settings that a room makes for all of its members.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoomSettings {
    scope: Option<String>,
    window_min: Option<u32>,
    pub retention_days: Option<u32>,
    reconcile_mode: Option<String>,
}

impl RoomSettings {
    pub fn apply(&self, settings: &mut Settings) {
        settings.scope_dir = self.scope.as_ref().map_or(settings.scope_dir, |scope| scope == "dir");
        settings.window_min = self.window_min.map_or(settings.window_min, |minutes| minutes.max(1));
        settings.memory_days = self.retention_days.map_or(settings.memory_days, |days| days.clamp(1, 365));
        settings.overlap_notice &= self.reconcile_mode.as_ref().is_none_or(|mode| mode != "off");
    }
}

impl State {
    pub fn of(room: &Room) -> Result<Self> {
        Ok(room.meta(KEY)?.unwrap_or_default())
    }

    pub fn save(&self, room: &Room) -> Result<()> {
        room.set_meta(KEY, self)
    }

    pub fn update(room: &Room, change: impl FnOnce(&mut Self)) -> Result<()> {
        room.write(|| {
            let mut state = Self::of(room)?;
            change(&mut state);
            state.save(room)
        })
    }

    pub fn is_viewer(&self) -> bool {
        self.you.as_ref().is_some_and(|you| you.role == Role::Viewer)
    }

    /// The name under which the server files this machine's records, where they do not choose it.
    pub fn filed_as(&self) -> Option<String> {
        let name = self.you.as_ref()?.developer.as_deref().map(|name| quote(name, 200));
        name.or_else(|| Some(unverified(&self.unnamed.as_ref()?.name)))
    }

    pub fn is_current(&self, now: i64) -> bool {
        self.failure.is_none() && (now - self.heard).abs() <= MAX_SILENCE
    }

    /// Whether a hook should spend some of its budget on the server. One failure spares the hooks after it.
    pub fn is_worth_waiting_for(&self, now: i64, is_followed: bool) -> bool {
        !(is_followed && self.is_current(now))
            && self.failure.as_ref().is_none_or(|failure| (now - failure.ts).abs() > PAUSE_AFTER_FAILURE)
    }
}

/// The copy's state, as commands and tools show it. It holds no key.
#[derive(Debug, Clone, Serialize)]
pub struct Freshness {
    pub server: String,
    /// False means that what teammates on other machines are doing is unknown.
    pub current: bool,
    pub last_heard_ts: Option<i64>,
    pub unsent: usize,
    pub error: Option<String>,
}

impl Freshness {
    pub fn of(room: &Room, server: &str) -> Result<Self> {
        let state = State::of(room)?;
        let current = state.is_current(clock::now());
        let last_heard_ts = Some(state.heard).filter(|heard| *heard > 0);
        let error = state.failure.or(state.send_failure).map(|trouble| trouble.message);
        Ok(Self { server: server.to_owned(), current, last_heard_ts, unsent: room.unsent_count()?, error })
    }

    pub fn sentence(&self) -> String {
        let heard = match self.last_heard_ts {
            Some(ts) => format!("was last heard from {}", ago(clock::now() - ts)),
            None => "has never been heard from".to_owned(),
        };
        let server = &self.server;
        let mut text = match self.current {
            true => format!("Up to date with {server}."),
            false => format!("What teammates on other machines are doing is unknown: {server} {heard}."),
        };
        if self.unsent > 0 {
            text += &format!(" Waiting to be sent: {}.", count(self.unsent, "record"));
        }
        text.extend(self.error.as_ref().map(|error| format!(" The last try failed: {error}.")));
        text
    }
}

#[cfg(test)]
mod tests {
    use super::State;

    #[test]
    fn the_state_that_release_0_1_0_kept_for_a_protocol_1_server_opens() {
        let state: State =
            serde_json::from_str(r#"{"legacy": true, "heard": 5, "prompts_purged": 3}"#).unwrap();
        assert_eq!(state, State { heard: 5, prompts_purged: 3, ..State::default() });
    }
}
