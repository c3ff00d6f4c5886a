//! What a client sends to a team server.

use analysis::protocol::body::Body;
use analysis::protocol::intake::{self, Sender};
use analysis::record::Record;
use analysis::text::sanitise;
use serde_json::Value;

use super::Target;

/// The body of an event, or one record of a log.
pub const INTAKE: Target = Target {
    name: "intake",
    check: body,
    words: "\"event_type\":¦\"edit\"¦\"claim\"¦\"purge\"¦\"settings\"¦\"resolution\"¦\"file_path\":¦\"moved_to\":¦\
            \"task_hint\":¦\"change_summary\":¦\"footprint\":¦\"symbols\":[¦\"exports\":¦\"diff\":¦\"ts\":¦\
            \"timestamp\":¦\"seq\":1,¦null¦-9223372036854775808¦1e308¦../¦./¦~/¦C:\\\\¦\\ud83d¦\\u202e¦password=",
};

const SENDER: Sender = Sender::anyone(1_800_000_000_000);

fn body(input: &[u8]) {
    let Ok(body) = Body::parse(input) else { return };
    let event = intake::event(&body, SENDER, "fresh".into());
    assert!(event.iter().all(|draft| ["edit", "prompt", "session_end", "other"].contains(&&*draft.kind)));
    for draft in [event, intake::record(Value::Object(body.0), SENDER, -60_000)].into_iter().flatten() {
        let stored = draft.body();
        let record: Record = serde_json::from_str(&stored).expect(&stored);
        assert!(*record.id == draft.id && record.ts <= SENDER.now, "{stored}");
        let fields = serde_json::json!(record);
        for path in ["file_path", "moved_to"].iter().filter_map(|name| fields[name].as_str()) {
            let leaves = path.starts_with(['/', '\\']) || path.split(['/', '\\']).any(|part| part == "..");
            assert!(!leaves, "a path leaves the repository: {stored}");
        }
        for text in [fields["change_summary"].as_str(), draft.hint.as_deref(), Some(&record.developer)]
            .into_iter()
            .flatten()
        {
            assert_eq!(*text, sanitise(text), "{stored}");
        }
    }
}
