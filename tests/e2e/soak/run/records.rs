//! Whether the log holds what the ledger says was done, once each, and whether every home has that log.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::ledger::{Edit, Ledger, Report};
use super::office::{Office, PEOPLE};
use super::{container, leaver};
use crate::support::World;

/// A record in the server's log or in a home's room.
#[derive(Debug, Clone)]
pub struct Entry {
    pub body: Value,
    pub ts: i64,
    /// When a home stored it.
    pub stored: i64,
    /// The home keeps it to itself.
    is_private: bool,
}

impl Entry {
    pub fn text(&self, key: &str) -> &str {
        self.body[key].as_str().unwrap_or_default()
    }

    pub fn is_uncommitted_edit(&self) -> bool {
        self.text("event_type") == "edit" && self.text("commit").is_empty()
    }

    fn describe(&self) -> String {
        let keys =
            ["event_type", "session_id", "tool", "git_branch", "file_path", "change_summary", "report_id"];
        format!("{} {}", self.ts, keys.map(|key| self.text(key)).join(" "))
    }
}

#[derive(Clone)]
pub struct Logs {
    pub server: Vec<Entry>,
    pub homes: Vec<Vec<Entry>>,
}

fn room_of(home: &World) -> Vec<Entry> {
    let read = |row: &rusqlite::Row<'_>| {
        let body = serde_json::from_str(&row.get::<_, String>(0)?).unwrap();
        Ok(Entry { body, ts: row.get(1)?, stored: row.get(2)?, is_private: row.get(3)? })
    };
    let room = home.room();
    // Otherwise closing would fold the write-ahead log in, which is the product's job.
    room.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    let mut query = room.prepare("SELECT body, ts, stored, origin = 1 FROM records ORDER BY seq").unwrap();
    query.query_map([], read).unwrap().map(Result::unwrap).collect()
}

impl Logs {
    pub fn read(office: &Office) -> Self {
        let entry =
            |body: Value| Entry { ts: body["ts"].as_i64().unwrap(), body, stored: 0, is_private: false };
        // A home applies the room's settings, and does not store their record.
        let records = office.api.records().into_iter().filter(|body| body["event_type"] != "settings");
        Self { server: records.map(entry).collect(), homes: office.homes.iter().map(room_of).collect() }
    }

    /// What the server or a home lacks of the others' records.
    pub fn differences(&self) -> Vec<String> {
        let ids = |log: &[Entry]| {
            log.iter().map(|entry| entry.text("report_id").to_owned()).collect::<BTreeSet<_>>()
        };
        let (logged, mut found) = (ids(&self.server), Vec::new());
        if logged.len() < self.server.len() {
            found.push(format!(
                "doubled: {} ids are in the server's log again",
                self.server.len() - logged.len()
            ));
        }
        for (person, room) in PEOPLE.iter().zip(&self.homes) {
            let stored = ids(room);
            let unreceived = self.server.iter().filter(|entry| !stored.contains(entry.text("report_id")));
            found.extend(unreceived.map(|entry| format!("lost: {person}'s room lacks {}", entry.describe())));
            let unsent =
                room.iter().filter(|entry| !entry.is_private && !logged.contains(entry.text("report_id")));
            found.extend(
                unsent.map(|entry| format!("lost: the server lacks {person}'s {}", entry.describe())),
            );
        }
        found
    }

    /// Where the server's log disagrees with the ledger.
    pub fn errors(&self, ledger: &Ledger) -> Vec<String> {
        let mut logs = self.clone();
        logs.server.retain(|entry| {
            ![container::PATH, leaver::BEFORE, leaver::AFTER].contains(&entry.text("file_path"))
        });
        [logs.edit_errors(ledger), logs.commit_errors(ledger), logs.event_errors(ledger)].concat()
    }

    /// An edit that a hook announced has one record, under its session. Any other may have one: it can be
    /// committed before anything has looked, and then the commit stands for it.
    fn edit_errors(&self, ledger: &Ledger) -> Vec<String> {
        let mut left: Vec<&Entry> = self.server.iter().filter(|entry| entry.is_uncommitted_edit()).collect();
        left.sort_by_key(|entry| entry.ts);
        let (mut found, mut edits) = (Vec::new(), ledger.edits.iter().collect::<Vec<&Edit>>());
        // The edits with the least leeway choose first, and each takes the earliest record that can be its own.
        edits.sort_by_key(|edit| (edit.report != Report::AtOnce, edit.report != Report::Later, edit.began));
        for edit in edits {
            let branch = ledger.branch_of(edit);
            let is_its = |entry: &&Entry| {
                let is_credited = Some(entry.text("session_id")) == branch.session.as_deref();
                let is_from_desk =
                    || ledger.branch(entry.text("git_branch")).is_some_and(|on| on.desk == branch.desk);
                entry.text("file_path") == edit.path
                    && entry.ts >= edit.began
                    && match edit.report {
                        Report::AtOnce => is_credited && entry.ts <= edit.ended,
                        Report::Later => is_credited,
                        Report::Perhaps | Report::None => is_credited || is_from_desk(),
                    }
            };
            match left.iter().position(is_its) {
                Some(at) => drop(left.remove(at)),
                None if matches!(edit.report, Report::Perhaps | Report::None) => (),
                None => found.push(format!("lost: no record of {edit:?}")),
            }
        }
        left.retain(|entry| !self.is_superseded(entry, ledger));
        found.extend(left.iter().map(|entry| format!("doubled: no edit is left for {}", entry.describe())));
        found
    }

    /// With the hook before an edit killed, a worker may find the change and send it with no author before the
    /// report names one. A log takes nothing back, but that home must have withdrawn it.
    pub fn is_superseded(&self, entry: &Entry, ledger: &Ledger) -> bool {
        let is_during = |edit: &Edit| {
            (edit.report, &*edit.branch, &*edit.path)
                == (Report::Perhaps, entry.text("git_branch"), entry.text("file_path"))
                && (edit.began..=edit.ended).contains(&entry.ts)
        };
        let mut withdrawn = self.homes.iter().flatten().filter(|kept| kept.is_private);
        ledger.edits.iter().any(is_during)
            && withdrawn.any(|kept| kept.body["report_id"] == entry.body["report_id"])
    }

    /// Each file of a commit has one record, whatever was killed. A rebase and a squash have none.
    fn commit_errors(&self, ledger: &Ledger) -> Vec<String> {
        let made = ledger.commits.iter().flat_map(|commit| {
            commit.paths.iter().map(|path| (format!("commit {} of {path}", commit.id), 1))
        });
        let logged = self
            .server
            .iter()
            .filter(|entry| entry.text("event_type") == "edit" && !entry.is_uncommitted_edit());
        compare(
            made,
            logged.map(|entry| format!("commit {} of {}", entry.text("commit"), entry.text("file_path"))),
        )
    }

    /// A session's start, end or prompt has one record, or at most one if its hook was killed.
    fn event_errors(&self, ledger: &Ledger) -> Vec<String> {
        let fired = ledger.events.iter().map(|event| {
            let prompt = event.prompt.as_deref().unwrap_or_default();
            (format!("{} of {} {prompt}", event.kind, event.session), usize::from(!event.was_killed))
        });
        let logged = self.server.iter().filter(|entry| {
            ["session_start", "prompt", "session_end"].contains(&entry.text("event_type"))
                && entry.text("commit").is_empty()
        });
        let name = |entry: &Entry| {
            format!(
                "{} of {} {}",
                entry.text("event_type"),
                entry.text("session_id"),
                entry.text("task_hint")
            )
        };
        compare(fired, logged.map(name))
    }
}

/// `done` gives each thing's name and the fewest records that it may have. None may have two.
fn compare(done: impl Iterator<Item = (String, usize)>, logged: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    logged.for_each(|name| *counts.entry(name).or_default() += 1);
    let judge = |(name, fewest): (String, usize)| match counts.remove(&name).unwrap_or(0) {
        count if count < fewest => Some(format!("lost: no record of the {name}")),
        0 | 1 => None,
        count => Some(format!("doubled: {count} records of the {name}")),
    };
    let found: Vec<String> = done.filter_map(judge).collect();
    found.into_iter().chain(counts.keys().map(|name| format!("doubled: nobody made the {name}"))).collect()
}
