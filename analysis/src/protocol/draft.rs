//! A record on its way into a server's log, with the fields that this version knows and those it does not.

use serde_json::{Map, Value, json};

use super::body::Body;
use super::policy::{ERASURE_KIND, Scope};
use crate::record::Record;

/// What a record does to its room, besides being in the log.
#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    None,
    Purge(Scope),
    /// A purge of one developer's records.
    Erase(Scope, String),
    Settings(Map<String, Value>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    pub id: String,
    pub kind: String,
    pub ts: i64,
    pub hint: Option<String>,
    /// All the other fields, known or not.
    pub(super) fields: Map<String, Value>,
    /// Streamed, and never stored.
    pub(super) diff: Option<Value>,
    pub effect: Effect,
    /// It was written elsewhere, perhaps long ago.
    pub(super) relayed: bool,
}

impl Draft {
    /// `fields` is an object. Its nulls are left out.
    pub fn new(id: String, kind: &str, ts: i64, fields: Value) -> Self {
        let mut fields = Body::of(fields).unwrap_or_default().0;
        let hint = fields.get("task_hint").and_then(Value::as_str).map(str::to_owned);
        let kept_apart = ["seq", "id", "report_id", "event_type", "ts", "task_hint", "diff"];
        fields.retain(|name, value| !value.is_null() && !kept_apart.contains(&name.as_str()));
        Self { id, kind: kind.to_owned(), ts, hint, fields, diff: None, effect: Effect::None, relayed: false }
    }

    pub fn of(record: &Record) -> Self {
        Self::new(record.id.to_string(), record.tag().name(), record.ts, json!(record))
    }

    pub fn purge(id: String, scope: Scope, ts: i64) -> Self {
        Self { effect: Effect::Purge(scope), ..Self::new(id, "purge", ts, json!({"scope": scope.name()})) }
    }

    /// It is a kind of its own, because a reader that overlooked the name on a purge would erase everyone's records.
    pub fn erasure(id: String, scope: Scope, developer: &str, ts: i64) -> Self {
        let fields = json!({"scope": scope.name(), "developer": developer});
        Self { effect: Effect::Erase(scope, developer.to_owned()), ..Self::new(id, ERASURE_KIND, ts, fields) }
    }

    pub fn settings(id: String, changes: Map<String, Value>, ts: i64) -> Self {
        Self { effect: Effect::Settings(changes), ..Self::new(id, "settings", ts, Value::Null) }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.fields.get(name)?.as_str()
    }

    /// The record as JSON, less its hint.
    pub fn body(&self) -> String {
        let mut head = json!({"report_id": self.id, "event_type": self.kind, "ts": self.ts}).to_string();
        match serde_json::to_string(&self.fields) {
            Ok(fields) if !self.fields.is_empty() => {
                head.pop();
                format!("{head},{}", &fields[1..])
            }
            _ => head,
        }
    }

    /// The diff as it is streamed with the record numbered `seq`.
    pub fn diff_frame(&self, seq: i64) -> Option<Value> {
        let mut frame = self.diff.clone().filter(|_| self.kind == "edit")?;
        (frame["event_id"], frame["ts"]) = (seq.into(), self.ts.into());
        for name in ["developer", "session_id", "file_path", "tool"] {
            frame[name] = self.text(name).into();
        }
        Some(frame)
    }
}
