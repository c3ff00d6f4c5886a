//! A served record as protocol 1 shows it: a row of `GET /events`, or a frame of a live stream.

use serde_json::{Value, json};

use super::joined;
use super::settlement::SETTLEMENT_KIND;
use crate::claims::Claim;
use crate::time::iso;

/// The kinds that protocol 1 calls events.
pub const EVENT_KINDS: &[&str] = &["edit", "prompt", "session_end", "other"];

/// A served record as a row of `GET /events`, which has every field even when it is null.
pub fn event_row(record: &Value) -> Value {
    let kind = record.get("reported_type").unwrap_or(&record["event_type"]);
    let mut row = json!({"id": record["seq"], "ts": record["ts"], "event_type": kind});
    row["timestamp"] = iso(record["ts"].as_i64().unwrap_or(0)).into();
    let fields = "developer session_id tool file_path git_branch task_hint prompt_id checkout_id change_summary \
                  agent_type end_reason report_id";
    fields.split(' ').for_each(|name| row[name] = record[name].clone());
    row["symbols"] = record.get("symbols").cloned().unwrap_or(json!([]));
    row
}

/// `None` for a record that protocol 1 has no frame for. `diffs` are those that came with its commit.
pub fn frame(record: Value, diffs: &[Value]) -> Option<Value> {
    let (developer, branch) = (&record["developer"], &record["git_branch"]);
    Some(match record["event_type"].as_str()? {
        kind if EVENT_KINDS.contains(&kind) => {
            let diff = diffs.iter().find(|diff| diff["event_id"] == record["seq"]);
            let frame = json!({"type": "event", "event": event_row(&record)});
            joined(frame, diff.map(|diff| json!({"diff": diff})).unwrap_or_default())
        }
        "claim" => json!({"type": "claim", "claim": Claim::of(&serde_json::from_value(record).ok()?)?}),
        "release" => match (&record["released"].as_array()?[..], &record["reason"]) {
            ([id], Value::Null) => json!({"type": "claim_released", "claim_id": id, "developer": developer}),
            (ids, reason) => {
                json!({"type": "claims_released", "claim_ids": ids, "developer": developer, "reason": reason, "branch": branch})
            }
        },
        "resolution" => {
            let made = json!({"developer": developer, "file_path": record["file_path"], "ts": record["ts"]});
            json!({"type": "resolution", "resolution": joined(made, record["resolution"].clone())})
        }
        SETTLEMENT_KIND => {
            joined(json!({"type": "branch_settled", "developer": developer}), record["settlement"].clone())
        }
        "settled" if record["cause"].is_null() && record["ended"].is_null() => {
            json!({"type": "branch_settled", "developer": developer, "branch": branch, "state": record["settled"]})
        }
        _ => return None,
    })
}
