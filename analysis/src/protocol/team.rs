//! `GET /team` and `GET /activity`.

use serde_json::{Value, json};

use super::joined;
use super::view::{Logged, View};
use crate::group::{by_key, grouped};
use crate::record::{Record, Tag};
use crate::time::minutes_ago;

/// Everyone but the caller who has prompted or edited since `since`, most recently heard first.
pub fn developers(view: &View, caller: Option<&str>, since: i64) -> Vec<Value> {
    let counts = |Logged { record, .. }: &&Logged| {
        record.ts >= since
            && matches!(record.tag(), Tag::Edit | Tag::Prompt)
            && Some(&*record.developer) != caller
    };
    let developer = |records: &Vec<&Logged>| {
        let name = &records[0].record.developer;
        let (presence, heard) = view.presence(name)?;
        let of_kind = |kind| records.iter().copied().filter(move |logged| logged.record.tag() == kind);
        let edit = of_kind(Tag::Edit).next().map(|logged| &logged.record);
        let task = of_kind(Tag::Prompt).next().map(|logged| &logged.record).or(edit);
        let files =
            grouped(of_kind(Tag::Edit).filter(|edit| edit.record.edit().is_some()), |edit| edit.path());
        let files = files.iter().take(5).map(|edits| &edits[0].record);
        let describe =
            |edit: &Record| json!({"file_path": edit.path(), "task_hint": edit.hint(), "ts": edit.ts});
        let edits = files.clone().map(describe);
        let described = json!({
            "developer": name, "presence": presence, "minutes_ago": minutes_ago(heard, view.now),
            "branch": records.iter().find_map(|logged| logged.record.branch.as_ref()),
            "checkout_id": edit.and_then(|edit| edit.checkout_id.as_ref()),
            "prompt": task.and_then(|task| task.hint()),
            "agent_type": edit.and_then(|edit| edit.edit()?.by.agent_type.as_ref()),
            "files": files.map(|edit| edit.path()).collect::<Vec<_>>(), "edits": edits.collect::<Vec<_>>(),
        });
        Some((heard, described))
    };
    let groups = grouped(view.records.iter().filter(counts), |logged| logged.record.developer.clone());
    let mut found: Vec<(i64, Value)> = groups.iter().filter_map(developer).collect();
    found.sort_by_key(|(heard, _)| std::cmp::Reverse(*heard));
    found.into_iter().map(|(_, described)| described).collect()
}

/// [`crate::activity::activity`] since `since`, with the resolution of each hot file that has no open pair.
pub fn activity(view: &View, since: i64) -> Value {
    let recent = view.records.iter().take_while(|logged| logged.record.ts >= since);
    let records = recent.map(|logged| (logged.seq, &logged.record)).collect();
    let mut activity = crate::activity::activity(records, view.now);
    let by_file = by_key(view.edits(since).map(|edit| (edit.path(), edit)));
    let hot_files = std::mem::take(&mut activity.hot_files).into_iter().map(|file| {
        let edits = by_file.get(file.file_path.as_str()).into_iter().flatten().copied();
        let contest = view.contest(&file.file_path, &grouped(edits, |edit| &edit.record.developer));
        let newest = view.resolutions(&file.file_path).first().filter(|_| contest.worst().is_none());
        let resolution = newest.map(|record| {
            let made = json!({"developer": record.developer, "ts": record.ts});
            json!({"resolution": joined(json!(record)["resolution"].take(), made)})
        });
        joined(json!(file), resolution.unwrap_or_default())
    });
    let mut answer = json!(activity);
    answer["hot_files"] = hot_files.collect();
    answer
}
