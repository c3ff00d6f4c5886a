//! What a room's settings and purges mean for the records that come after them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::body::{Body, Invalid};
use super::draft::{Draft, Effect};

/// What a purge of events removes. Settings stay, and so do claims and resolutions, less their text.
pub const PURGED_KINDS: &[&str] =
    &["edit", "prompt", "footprint", "undone", "session_start", "session_end", "heartbeat", "other"];
/// The kinds that [`erase_text`] changes.
pub const WORDED_KINDS: &[&str] = &["claim", "resolution"];
/// The kind of the record by which a developer purges their own.
pub const ERASURE_KIND: &str = "erasure";
pub const MAX_MINUTES: i64 = 365 * 24 * 60;

/// Takes what was typed out of a claim's or a resolution's fields, and tells whether there was any. Either kind of
/// purge does so. The claim still covers its paths, and the resolution still closes its collision.
pub fn erase_text(fields: &mut Map<String, Value>) -> bool {
    let task = fields.get_mut("claim").and_then(|claim| claim.get_mut("task"));
    let mut erased = task.is_some_and(|task| std::mem::replace(task, json!("")) != "");
    if let Some(Value::Object(resolution)) = fields.get_mut("resolution") {
        for name in ["note", "url"] {
            erased |= resolution.remove(name).is_some_and(|text| !text.is_null());
        }
    }
    erased
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Prompts,
    Events,
}

impl Scope {
    pub fn of(body: &Body) -> Result<Self, Invalid> {
        match body.choice("scope", &["prompts", "events"])? {
            Some("prompts") => Ok(Self::Prompts),
            Some(_) => Ok(Self::Events),
            None => super::body::invalid("scope is required: prompts or events"),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Prompts => "prompts",
            Self::Events => "events",
        }
    }
}

/// Where a setting is `None`, the server's default applies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub reconcile_mode: String,
    pub stream_diffs: bool,
    pub branch_memory: String,
    pub token_mode: String,
    pub retention_days: Option<i64>,
    pub scope: Option<String>,
    pub window_min: Option<i64>,
    pub default_branch: Option<String>,
    /// Settings that only newer clients know.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            reconcile_mode: "approve".into(),
            stream_diffs: false,
            branch_memory: "on".into(),
            token_mode: "off".into(),
            retention_days: None,
            scope: None,
            window_min: None,
            default_branch: None,
            others: Map::new(),
        }
    }
}

impl Settings {
    /// The known settings that a body changes. Null restores a server's default, and otherwise changes nothing.
    pub fn changes(body: &Body) -> Result<Map<String, Value>, Invalid> {
        let chosen = [
            ("reconcile_mode", json!(body.choice("reconcile_mode", &["approve", "auto", "off"])?)),
            ("stream_diffs", json!(body.flag("stream_diffs")?)),
            ("branch_memory", json!(body.choice("branch_memory", &["on", "off"])?)),
            ("token_mode", json!(body.choice("token_mode", &["off", "any"])?)),
        ];
        let optional = [
            ("retention_days", json!(body.number("retention_days", 1..=365)?)),
            ("scope", json!(body.choice("scope", &["file", "dir"])?)),
            ("window_min", json!(body.number("window_min", 1..=MAX_MINUTES)?)),
            ("default_branch", json!(body.branch("default_branch")?)),
        ];
        let chosen = chosen.into_iter().filter(|(_, value)| !value.is_null());
        let optional = optional.into_iter().filter(|(name, _)| body.0.contains_key(*name));
        Ok(chosen.chain(optional).map(|(name, value)| (name.to_owned(), value)).collect())
    }

    pub(super) fn knows(name: &str) -> bool {
        json!(Self::default()).get(name).is_some()
    }

    pub fn needs_token(&self) -> bool {
        self.token_mode != "off"
    }
}

/// For each developer who has erased their own records, the times up to which they have.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Erased(BTreeMap<String, [Option<i64>; 2]>);

impl Erased {
    pub fn until(&self, developer: &str, scope: Scope) -> Option<i64> {
        if self.0.is_empty() { None } else { self.0.get(&developer.to_lowercase())?[scope as usize] }
    }

    /// Tells whether that reaches further than before.
    pub fn raise(&mut self, developer: &str, scope: Scope, ts: i64) -> bool {
        let until = &mut self.0.entry(developer.to_lowercase()).or_default()[scope as usize];
        std::mem::replace(until, (*until).max(Some(ts))) < Some(ts)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    pub settings: Settings,
    /// The number and time of the newest settings record.
    pub settings_seq: i64,
    pub settings_ts: i64,
    pub prompts_purged: Option<i64>,
    pub events_purged: Option<i64>,
    pub erased: Erased,
}

impl Policy {
    /// Takes in the record that would get the number `seq`. False when it is not to be stored.
    pub fn admit(&mut self, draft: &mut Draft, seq: i64) -> bool {
        let ts = Some(draft.ts);
        let erased = |scope| self.erased.until(draft.text("developer")?, scope);
        let events = self.events_purged.max(erased(Scope::Events));
        let prompts = self.prompts_purged.max(erased(Scope::Prompts));
        if ts <= events && PURGED_KINDS.contains(&draft.kind.as_str()) {
            return false;
        }
        if ts <= prompts.max(events) {
            draft.hint = None;
            erase_text(&mut draft.fields);
        }
        if !self.settings.stream_diffs {
            draft.diff = None;
        }
        match &draft.effect {
            Effect::None => {}
            Effect::Purge(Scope::Prompts) => self.prompts_purged = self.prompts_purged.max(ts),
            Effect::Purge(Scope::Events) => self.events_purged = self.events_purged.max(ts),
            Effect::Erase(scope, developer) => drop(self.erased.raise(developer, *scope, draft.ts)),
            // Settings that are sent again must not undo newer ones.
            Effect::Settings(_) if draft.relayed && draft.ts < self.settings_ts => return false,
            Effect::Settings(changes) => {
                let mut all = json!(self.settings);
                changes.iter().for_each(|(name, value)| all[name] = value.clone());
                let Ok(settings) = Settings::deserialize(&all) else { return false };
                draft.ts = draft.ts.max(self.settings_ts);
                (self.settings, self.settings_seq, self.settings_ts) = (settings, seq, draft.ts);
                draft.fields.insert("settings".to_owned(), all);
            }
        }
        true
    }
}
