//! What a purge does to the records that a room has.

use analysis::protocol::policy::{PURGED_KINDS, Scope, WORDED_KINDS, erase_text};
use analysis::record::same_developer;
use anyhow::Result;
use serde_json::{Map, Value, json};

use super::records::kind_list;
use super::rooms::RoomId;
use super::sql::{Bulk, Sql, params};

const DELETE: Bulk = Bulk {
    each: "DELETE FROM records WHERE room = $1 AND seq = $2",
    arrays: "DELETE FROM records WHERE room = ($1::BIGINT[])[1] AND seq = ANY($2::BIGINT[])",
};
const FORGET_HINT: Bulk = Bulk {
    each: "UPDATE records SET hint = NULL WHERE room = $1 AND seq = $2",
    arrays: "UPDATE records SET hint = NULL WHERE room = ($1::BIGINT[])[1] AND seq = ANY($2::BIGINT[])",
};
/// One developer's records are read in steps of this many.
const STEP: i64 = 1000;

/// Purges the records up to `ts`, or those of them that are one developer's. Gives the number changed.
pub(super) fn purge(
    db: &mut dyn Sql,
    room: RoomId,
    scope: Scope,
    ts: i64,
    whose: Option<&str>,
) -> Result<u64> {
    let kinds = format!("kind IN ({})", kind_list(PURGED_KINDS));
    let (all, each, among) = match scope {
        Scope::Prompts => ("UPDATE records SET hint = NULL", &FORGET_HINT, "hint IS NOT NULL"),
        Scope::Events => ("DELETE FROM records", &DELETE, kinds.as_str()),
    };
    let affected = match whose {
        None => db.run(&format!("{all} WHERE room = $1 AND ts <= $2 AND {among}"), params![room.0, ts])?,
        Some(developer) => {
            let places = records_of(db, room, ts, among, developer)?;
            db.bulk(each, &places.iter().map(|seq| params![room.0, *seq]).collect::<Vec<_>>())?;
            places.len() as u64
        }
    };
    let erased = erase_agreements(db, room, ts, whose)?;
    Ok(affected + if scope == Scope::Prompts { erased } else { 0 })
}

fn is_by(fields: &Map<String, Value>, developer: &str) -> bool {
    fields.get("developer").and_then(Value::as_str).is_some_and(|name| same_developer(name, developer))
}

/// The two databases share no JSON functions, so a search of the text finds the candidates.
fn records_of(db: &mut dyn Sql, room: RoomId, ts: i64, among: &str, developer: &str) -> Result<Vec<i64>> {
    let sql = format!(
        "SELECT seq, body FROM records WHERE room = $1 AND seq > $2 AND ts <= $3 AND {among}
         AND lower(body) LIKE $4 ORDER BY seq LIMIT {STEP}"
    );
    // The databases differ on the case of other letters, and on what escapes a wildcard.
    let plain = |c: char| if c.is_ascii() && c != '\\' { c.to_ascii_lowercase() } else { '%' };
    let pattern: String = format!("%\"developer\":{}%", json!(developer)).chars().map(plain).collect();
    let (mut found, mut after) = (Vec::new(), 0);
    while let rows @ [_, ..] =
        &mut db.query(&sql, &[room.0.into(), after.into(), ts.into(), pattern.as_str().into()])?[..]
    {
        for row in rows {
            after = row.int()?;
            found.extend(is_by(&serde_json::from_str(&row.text()?)?, developer).then_some(after));
        }
    }
    Ok(found)
}

/// Each body is rewritten here, for the same reason.
fn erase_agreements(db: &mut dyn Sql, room: RoomId, ts: i64, whose: Option<&str>) -> Result<u64> {
    let kinds = kind_list(WORDED_KINDS);
    let sql = format!("SELECT seq, body FROM records WHERE room = $1 AND ts <= $2 AND kind IN ({kinds})");
    let mut erased = 0;
    for row in &mut db.query(&sql, &[room.0.into(), ts.into()])? {
        let (seq, mut fields) = (row.int()?, serde_json::from_str(&row.text()?)?);
        if whose.is_none_or(|developer| is_by(&fields, developer)) && erase_text(&mut fields) {
            let body = Value::Object(fields).to_string();
            let sql = "UPDATE records SET hint = NULL, body = $3 WHERE room = $1 AND seq = $2";
            erased += db.run(sql, params![room.0, seq, body.as_str()])?;
        }
    }
    Ok(erased)
}
