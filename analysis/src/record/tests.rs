use serde_json::{Value, json};

use super::*;

/// A record from the fields that it has on the wire.
pub(crate) fn record(fields: Value) -> Record {
    serde_json::from_value(fields).unwrap()
}

/// `record` with some of its fields on the wire replaced.
pub(crate) fn with(base: &Record, fields: Value) -> Record {
    record(crate::protocol::joined(json!(base), fields))
}

#[test]
fn a_record_that_does_not_fit_its_kind_is_kept_whole() {
    for kind in ["edit", "footprint", "undone", "claim", "resolution"] {
        let fields = json!({"event_type": kind, "tool": "Edit", "task_hint": "fix", "symbols": ["a"]});
        let (read, wire) = (record(fields.clone()), WireRecord::deserialize(fields).unwrap());
        assert!(matches!(read.body, Kind::Unknown(_)) && read.tag().name() == kind);
        assert_eq!(json!(read), json!(wire));
    }
}

#[test]
fn only_an_edit_of_a_file_reads_as_one() {
    let reads = |fields: Value| Record::<Edit>::deserialize(fields).is_ok();
    assert!(reads(json!({"event_type": "edit", "file_path": "a"})));
    assert!(
        !reads(json!({"event_type": "edit"})) && !reads(json!({"event_type": "undone", "file_path": "a"}))
    );
}
