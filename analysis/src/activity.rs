//! The room at a glance, in the shape of protocol 1's `/activity`.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use crate::group;
use crate::presence::Presence;
use crate::record::{AuthorKind, CheckoutId, Edit, Kind, Record, SessionId, Tag};
use crate::time::iso;

/// The room at a glance is worked out from this many of the newest records.
pub const MAX_RECORDS: u32 = 50_000;
/// Clients read this many events as "cut off".
pub(crate) const MAX_EVENTS: usize = 150;

#[derive(Debug, Clone, Serialize)]
pub struct Activity {
    /// Most recently heard first.
    pub sessions: Vec<Session>,
    /// Files edited by two or more developers.
    pub hot_files: Vec<HotFile>,
    /// Newest first.
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Session {
    pub developer: String,
    pub session_id: SessionId,
    /// `agent`, `commit`, or `unknown` for changes with no known author.
    pub kind: &'static str,
    pub client: Option<String>,
    pub checkout_id: Option<CheckoutId>,
    pub task_hint: Option<String>,
    pub prompt_id: Option<String>,
    pub git_branch: Option<String>,
    pub agent_type: Option<String>,
    pub last_touched: String,
    pub last_ts: i64,
    pub last_seen_ts: i64,
    pub presence: Presence,
    pub presence_label: &'static str,
    pub ended: bool,
    /// Newest first.
    pub files: Vec<File>,
    #[serde(skip)]
    pub author_kind: AuthorKind,
}

#[derive(Debug, Clone, Serialize)]
pub struct File {
    pub file_path: String,
    pub ts: i64,
    pub change_summary: Option<String>,
    pub task_hint: Option<String>,
    pub prompt_id: Option<String>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct HotFile {
    pub file_path: String,
    pub developers: Vec<String>,
    /// How many sessions, and people outside any session.
    pub parties: usize,
    /// How many edits.
    pub count: usize,
    pub last_touched: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Event {
    pub id: i64,
    #[serde(flatten)]
    pub record: Record,
}

/// `records` are those of the window, each with its number in the log.
pub fn activity(records: Vec<(i64, impl Borrow<Record>)>, now: i64) -> Activity {
    let mut records: Vec<(i64, &Record)> =
        records.iter().map(|(id, record)| (*id, record.borrow())).collect();
    records.sort_by_key(|(id, record)| Reverse((record.ts, *id)));
    let undone: Vec<_> = records.extract_if(.., |(_, record)| record.tag() == Tag::Undone).collect();
    let gone = Gone::of(undone.iter().map(|(_, record)| *record));
    records.retain(|(_, record)| record.tag().is_work());

    let all = || records.iter().map(|(_, record)| *record);
    let by_session = group::by_key(all().map(|record| ((&record.session_id, &record.developer), record)));
    let mut sessions: Vec<_> = by_session.values().filter_map(|own| session(own, &gone, now)).collect();
    sessions.sort_by_key(|session| Reverse(session.last_seen_ts));

    let edits = all().filter_map(|record| Some((&record.edit()?.file.path, record)));
    let by_file = group::by_key(edits.filter(|(_, edit)| !gone.has(edit)));
    let mut hot_files: Vec<HotFile> = by_file.iter().filter_map(|(path, edits)| hot(path, edits)).collect();
    hot_files.sort_by(|a, b| (b.parties, &b.last_touched).cmp(&(a.parties, &a.last_touched)));

    let events = records.into_iter().filter(|(_, record)| is_event(record)).take(MAX_EVENTS);
    let events = events.map(|(id, record)| Event { id, record: record.clone() }).collect();
    Activity { sessions, hot_files, events }
}

pub(crate) fn is_event(record: &Record) -> bool {
    matches!(record.tag(), Tag::Edit | Tag::Prompt | Tag::SessionEnd)
}

/// A checkout, a file and a session.
type Whose<'a> = (&'a Option<CheckoutId>, Option<&'a str>, &'a SessionId);

/// When each piece of work vanished, unless it has come back.
struct Gone<'a>(HashMap<Whose<'a>, Option<i64>>);

impl<'a> Gone<'a> {
    /// `records` come newest first.
    fn of(records: impl Iterator<Item = &'a Record>) -> Self {
        let mut gone = HashMap::new();
        for record in records {
            let Kind::Undone { undone, .. } = &record.body else { continue };
            for session in &undone.sessions {
                let key = (&record.checkout_id, record.path(), session);
                gone.entry(key).or_insert((!undone.back).then_some(record.ts));
            }
        }
        Self(gone)
    }

    fn has(&self, edit: &Record) -> bool {
        let key = (&edit.checkout_id, edit.path(), &edit.session_id);
        self.0.get(&key).copied().flatten().is_some_and(|ts| edit.ts <= ts)
    }
}

/// `records` come newest first. A session that came and went without a prompt or an edit is left out.
fn session(records: &[&Record], gone: &Gone<'_>, now: i64) -> Option<Session> {
    let newest = *records.first()?;
    let newest_of = |kind: Tag| records.iter().copied().find(|record| record.tag() == kind);
    let (edit, prompt) = (newest_of(Tag::Edit), newest_of(Tag::Prompt));
    let author_kind = edit.map_or(AuthorKind::Agent, Record::author_kind);
    let presence = match author_kind {
        AuthorKind::Agent => Presence::of(newest.tag(), newest.ts, now),
        AuthorKind::Commit | AuthorKind::Person | AuthorKind::Unknown => Presence::Ended,
    };
    if edit.is_none() && prompt.is_none() && !presence.is_here() {
        return None;
    }
    let mut seen = BTreeSet::new();
    let edits = records.iter().filter(|record| record.tag() == Tag::Edit && !gone.has(record));
    if author_kind.is_handwork() && edits.clone().next().is_none() {
        return None;
    }
    let files = edits.filter_map(|record| {
        let Edit { file, by, summary, .. } = record.edit().filter(|edit| seen.insert(&edit.file.path))?;
        Some(File {
            file_path: file.path.clone(),
            ts: record.ts,
            change_summary: summary.clone(),
            task_hint: by.task.hint.clone(),
            prompt_id: by.task.prompt_id.clone(),
            agent_id: by.agent_id.clone(),
            agent_type: by.agent_type.clone(),
        })
    });
    let task = prompt.or(edit).and_then(|record| record.task()).cloned().unwrap_or_default();
    let last_ts = edit.or(prompt).unwrap_or(newest).ts;
    let latest =
        |field: fn(&Record) -> &Option<String>| records.iter().find_map(|record| field(record).clone());
    Some(Session {
        developer: newest.developer.clone(),
        session_id: newest.session_id.clone(),
        kind: author_kind.word(),
        client: latest(|record| &record.client),
        checkout_id: records.iter().find_map(|record| record.checkout_id.clone()),
        task_hint: task.hint,
        prompt_id: task.prompt_id,
        git_branch: latest(|record| &record.branch),
        agent_type: edit.and_then(|edit| edit.edit()?.by.agent_type.clone()),
        last_touched: iso(last_ts),
        last_ts,
        last_seen_ts: newest.ts,
        presence,
        presence_label: presence.label(),
        ended: presence == Presence::Ended,
        files: files.collect(),
        author_kind,
    })
}

/// `edits` come newest first. A commit of a session's work is that session's, not a second party.
fn hot(path: &str, edits: &[&Record]) -> Option<HotFile> {
    let mut parties: BTreeMap<(Option<&SessionId>, Option<String>), &str> = BTreeMap::new();
    for edit in edits.iter().rev() {
        let person = edit.owner().is_none().then(|| edit.developer.to_lowercase());
        parties.entry((edit.owner(), person)).or_insert(&edit.developer);
    }
    let people: BTreeMap<String, &str> = parties.values().map(|name| (name.to_lowercase(), *name)).collect();
    let developers: BTreeSet<&str> = people.into_values().collect();
    (developers.len() > 1).then(|| HotFile {
        file_path: path.to_owned(),
        developers: developers.into_iter().map(str::to_owned).collect(),
        parties: parties.len(),
        count: edits.len(),
        last_touched: iso(edits[0].ts),
    })
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::json;

    use super::*;
    use crate::record::tests::{record, with};

    pub(crate) fn edit(developer: &str, session: &str, path: &str, ts: i64) -> Record {
        record(
            json!({"event_type": "edit", "developer": developer, "session_id": session, "file_path": path, "git_branch": "main", "ts": ts}),
        )
    }

    pub(crate) fn of(records: Vec<Record>) -> Activity {
        activity((1..).zip(records).collect(), 1000)
    }

    #[test]
    fn a_hot_file_takes_two_people() {
        let is_hot = |second| !of(vec![edit("ann", "1", "x", 1), second]).hot_files.is_empty();
        let commit =
            with(&edit("bob", "commit-1", "x", 2), json!({"tool": "git-commit", "author_session": "1"}));
        assert!(is_hot(edit("bob", "2", "x", 2)));
        assert!(!is_hot(edit("ann", "2", "x", 2)) && !is_hot(edit("Ann", "2", "x", 2)) && !is_hot(commit));
    }

    #[test]
    fn the_newest_prompt_names_the_task_and_each_file_keeps_its_own() {
        let first = with(&edit("a", "1", "x", 1), json!({"task_hint": "first"}));
        let prompt = with(&first, json!({"event_type": "prompt", "task_hint": "second", "ts": 2}));
        let session = of(vec![first, prompt]).sessions.remove(0);
        assert_eq!(
            (session.task_hint.as_deref(), session.files[0].task_hint.as_deref()),
            (Some("second"), Some("first"))
        );
    }

    #[test]
    fn work_that_is_gone_is_not_shown_until_it_is_back() {
        let undone = |back: bool, ts| {
            with(
                &edit("a", "worktree-1", "x", ts),
                json!({"event_type": "undone", "undone": {"sessions": ["1"], "back": back}}),
            )
        };
        let mut records =
            vec![edit("a", "1", "x", 1), edit("a", "1", "y", 1), edit("b", "2", "x", 2), undone(false, 3)];
        let shown = |records: &[Record]| {
            let found = of(records.to_vec());
            (found.sessions.iter().map(|session| session.files.len()).sum::<usize>(), found.hot_files.len())
        };
        assert_eq!(shown(&records), (2, 0));
        records.push(undone(true, 4));
        assert_eq!(shown(&records), (3, 1));
    }
}
