//! Sending this machine's records.

use analysis::protocol::policy::{ERASURE_KIND, Scope};
use analysis::record::SessionId;
use analysis::text;
use anyhow::Result;
use serde_json::{Value, json};

use super::{Exchange, PURGES_LOST};
use crate::base::refusal::Refusal;
use crate::base::{clock, faults, ids};
use crate::store::link::state::{State, SyncError};
use crate::store::room::Sending;
use crate::team::diffs::Diff;
use crate::team::http::LOG;

const BATCH_RECORDS: u32 = 200;
/// Servers take a body of 1 MiB.
const BATCH_BYTES: usize = 900 << 10;
/// Where a record holds what people typed.
const TYPED: [&str; 4] = ["/task_hint", "/change_summary", "/claim/task", "/resolution/note"];

impl Exchange<'_> {
    /// Sends all that is waiting, with those of `diffs` that belong to it, and gives the number of records.
    pub fn send(&self, diffs: &mut Vec<Diff>) -> Result<usize> {
        let outcome = self.send_all(diffs);
        if outcome.is_err() || State::of(self.room)?.send_failure.is_some() {
            State::update(self.room, |state| {
                let last = state.send_failure.take();
                state.send_failure = outcome.as_ref().err().map(|it| SyncError::after(last.as_ref(), it));
            })?;
        }
        outcome
    }

    fn send_all(&self, diffs: &mut Vec<Diff>) -> Result<usize> {
        // The real room would find the same work, and send it again under other ids.
        if crate::base::home::is_stand_in() {
            return Ok(0);
        }
        self.repeat_purges()?;
        if self.room.unsent_count()? == 0 || State::of(self.room)?.is_viewer() {
            return Ok(0);
        }
        self.confirm()?;
        let mut sent = 0;
        while let batch @ [_, ..] = &self.next_batch(diffs)?[..] {
            self.send_batch(batch)?;
            sent += batch.len();
        }
        Ok(sent)
    }

    /// A server that was restored from a backup may have lost a purge, and have again what that erased.
    fn repeat_purges(&self) -> Result<()> {
        if self.room.meta(PURGES_LOST)? != Some(true) {
            return Ok(());
        }
        let state = State::of(self.room)?;
        let purges = [("prompts", state.prompts_purged), ("events", state.events_purged)];
        let record = |(scope, ts): (&str, i64)| json!({ "report_id": ids::derived(&[scope, &ts.to_string()]), "event_type": "purge", "scope": scope, "ts": ts });
        let mut records: Vec<Value> = purges.into_iter().filter(|(_, ts)| *ts > 0).map(record).collect();
        if let Some(own) = state.filed_as() {
            for scope in [Scope::Prompts, Scope::Events] {
                let erasure = |ts: i64| json!({ "report_id": ids::derived(&[&own, scope.name(), &ts.to_string()]), "event_type": ERASURE_KIND, "scope": scope.name(), "ts": ts });
                records.extend(state.erased.until(&own, scope).map(erasure));
            }
        }
        if !records.is_empty() {
            match self.post(LOG, &json!({ "sent_at": clock::now(), "records": records })) {
                // A machine that may not purge leaves that to an admin's.
                Err(error) if Refusal::of(&error).is_some_and(|refusal| refusal.status == 403) => (),
                answer => drop(answer?),
            }
        }
        self.room.set_meta(PURGES_LOST, &false)
    }

    /// The oldest records that are waiting, with this machine's folders taken out of what people typed.
    fn next_batch(&self, diffs: &mut Vec<Diff>) -> Result<Vec<(i64, Value)>> {
        let tops: Vec<String> =
            self.room.checkouts()?.into_iter().map(|(_, top)| top.to_string_lossy().into_owned()).collect();
        let home = std::env::home_dir().map(|home| home.to_string_lossy().into_owned());
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for (seq, mut record) in self.room.unsent(BATCH_RECORDS)? {
            if let (Some(session), Some(hint)) = (record["session_id"].as_str(), record["task_hint"].as_str())
                && self.room.was_typed_apart(&SessionId::new(session), hint)?
            {
                record["task_hint"] = Value::Null;
            }
            for typed in TYPED {
                if let Some(Value::String(typed)) = record.pointer_mut(typed) {
                    *typed = text::without_folders(typed, &tops, home.as_deref());
                }
            }
            let diff = diffs.iter().position(|diff| record["report_id"] == diff.report_id);
            if let Some(Diff { before, after, truncated, edits, .. }) = diff.map(|at| &diffs[at]) {
                record["diff"] =
                    json!({ "before": before, "after": after, "truncated": truncated, "edits": edits });
            }
            bytes += record.to_string().len();
            if bytes > BATCH_BYTES && !batch.is_empty() {
                break;
            }
            if let Some(at) = diff {
                diffs.remove(at);
            }
            batch.push((seq, record));
        }
        Ok(batch)
    }

    fn send_batch(&self, batch: &[(i64, Value)]) -> Result<()> {
        let records: Vec<&Value> = batch.iter().map(|(_, record)| record).collect();
        let answer = match (self.post(LOG, &json!({ "sent_at": clock::now(), "records": records })), batch) {
            (Err(error), [(seq, _)]) if is_about_the_record(&error) => {
                return self.refused(*seq, &error.to_string());
            }
            // One record must not hold up those behind it, so it is found by halving.
            (Err(error), _) if is_about_the_record(&error) => {
                return batch.chunks(batch.len().div_ceil(2)).try_for_each(|half| self.send_batch(half));
            }
            (answer, _) => answer?,
        };
        let results = answer["results"].as_array().filter(|results| results.len() == batch.len());
        let results = results.ok_or_else(|| self.server.garbled())?;
        self.room.write(|| {
            batch.iter().zip(results).try_for_each(|((seq, _), result)| match result["status"].as_str() {
                Some("stored") => self.room.set_sending(*seq, Sending::Accepted),
                Some("duplicate") => self.room.set_sending(*seq, Sending::Logged(1)),
                Some("purged") => self.room.set_sending(*seq, Sending::Dropped),
                Some("refused") => self.refused(*seq, result["error"].as_str().unwrap_or("no reason")),
                _ => Err(self.server.garbled()),
            })
        })
    }

    fn refused(&self, seq: i64, why: &str) -> Result<()> {
        let message = text::clean(why, 300);
        faults::skipped(format!("the server refused record {seq}: {message}"));
        self.room.set_sending(seq, Sending::Dropped)?;
        State::update(self.room, |state| state.refusal = Some(SyncError::new(message)))
    }
}

pub fn is_about_the_record(error: &anyhow::Error) -> bool {
    Refusal::of(error).is_some_and(|refusal| {
        refusal.status == 413 || (refusal.is_explained && matches!(refusal.status, 400 | 422))
    })
}
