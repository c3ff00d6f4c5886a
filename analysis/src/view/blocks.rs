//! History as work blocks: one session's unbroken run on one task, however many edits it took.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::{Few, name, path, words};
use crate::group;
use crate::path::covers;
use crate::presence::Presence;
use crate::record::{AuthorKind, Record, SessionId, Tag};
use crate::text::quote;

/// Git's times are whole seconds, so a commit can seem this much older than an edit that is in it.
const COMMIT_ROUNDING: i64 = 1000;

#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Any part of a developer's name, in any case.
    pub person: Option<String>,
    /// Any part of a path, in any case. After `./` it is exactly one file, or one folder with all below it.
    pub path: Option<String>,
}

impl Filter {
    fn has_person(&self, developer: &str) -> bool {
        self.person.as_ref().is_none_or(|part| developer.to_lowercase().contains(&part.to_lowercase()))
    }

    fn has_path(&self, file: &str) -> bool {
        self.path.as_ref().is_none_or(|given| match given.strip_prefix("./") {
            Some(exact) => exact.is_empty() || covers(exact.trim_end_matches('/'), file),
            None => format!("/{file}").to_lowercase().contains(&given.replace('\\', "/").to_lowercase()),
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Block {
    pub developer: String,
    pub session_id: String,
    /// `agent`, `commit`, `person`, or `unknown` for changes with no known author.
    pub kind: &'static str,
    pub client: Option<String>,
    pub branch: Option<String>,
    pub task: Option<String>,
    pub start: i64,
    pub end: i64,
    pub edits: usize,
    pub commits: usize,
    /// Those that the filter names come first, and then the most edited.
    pub files: Few<String>,
}

/// A block's records, oldest first. There is always one.
struct Run<'a> {
    records: Vec<&'a Record>,
    /// What the session was asked. A commit's subject is no task.
    task: Option<&'a str>,
}

fn is_commit(record: &Record) -> bool {
    record.author_kind() == AuthorKind::Commit
}

impl Run<'_> {
    fn goes_on_with(&self, record: &Record) -> bool {
        let is_near = |last: &&Record| Presence::of(last.tag(), last.ts, record.ts).is_here();
        let asked = record.hint().filter(|_| record.tag() == Tag::Prompt);
        let is_another_task = (asked.zip(self.task))
            .is_some_and(|(asked, task)| asked != task && !crate::text::is_follow_up(asked));
        self.records.last().is_some_and(is_near) && !is_another_task
    }

    /// A session that came and went without a prompt or an edit did no work.
    fn block(&self, filter: &Filter, most_files: usize) -> Option<Block> {
        let work = || self.records.iter().filter(|it| matches!(it.tag(), Tag::Edit | Tag::Prompt));
        let first = work().next()?;
        // A commit's author may go by another name than the session that made it.
        let worker = work().find(|it| !is_commit(it)).unwrap_or(first);
        // A session that is closed later was not at work meanwhile.
        let last = self.records.iter().rfind(|it| !matches!(it.tag(), Tag::SessionEnd))?;
        let edits = || self.records.iter().filter(|record| record.tag() == Tag::Edit);
        let files = group::counts(edits().filter_map(|edit| edit.path()));
        let is_in_path = filter.path.is_none() || files.keys().any(|file| filter.has_path(file));
        if !is_in_path || !work().any(|it| filter.has_person(&it.developer)) {
            return None;
        }
        let mut files: Vec<(&str, usize)> = files.into_iter().collect();
        files.sort_by_cached_key(|(file, edits)| Reverse((filter.has_path(file), *edits)));
        let latest = |field: fn(&Record) -> &Option<String>| {
            self.records.iter().rev().find_map(|it| words(field(it).as_deref()))
        };
        let (committed, uncommitted): (Vec<&Record>, Vec<_>) = edits().partition(|edit| is_commit(edit));
        Some(Block {
            developer: name(&worker.developer),
            session_id: quote(worker.acting_session(), 200),
            kind: worker.author_kind().word(),
            client: words(worker.client.as_deref()).or_else(|| latest(|record| &record.client)),
            branch: latest(|record| &record.branch),
            task: words(self.task.or_else(|| committed.iter().find_map(|it| it.hint()))),
            start: first.ts,
            end: last.ts,
            edits: uncommitted.len(),
            commits: group::distinct(committed.iter().map(|edit| &edit.session_id)).count(),
            files: Few::of_mapped(&files, most_files, |(file, _)| path(file)),
        })
    }
}

/// The session that each commit is the work of, by the commit's stand-in session. It is the one that a record of the
/// commit names, or else the one whose uncommitted edit of one of its files is the newest in that checkout.
fn makers<'a>(records: &[&'a Record]) -> HashMap<&'a SessionId, &'a SessionId> {
    let mut edits: Vec<&Record> = records.iter().copied().filter(|it| it.tag() == Tag::Edit).collect();
    edits.sort_by_key(|it| it.ts.saturating_add(if is_commit(it) { COMMIT_ROUNDING } else { 0 }));
    let mut uncommitted: HashMap<(&str, Option<&str>), &Record> = HashMap::new();
    let mut clues: Vec<(&SessionId, &SessionId, i64)> = Vec::new();
    for edit in edits {
        let file = (edit.checkout_id.as_ref().map_or(edit.developer.as_str(), |id| id.as_str()), edit.path());
        if is_commit(edit) {
            let writer = uncommitted.remove(&file).and_then(|it| Some((it.owner()?, it.ts)));
            let clue = edit.owner().map(|named| (named, i64::MAX)).or(writer);
            clues.extend(clue.map(|(session, weight)| (&edit.session_id, session, weight)));
        } else if edit.author_kind() != AuthorKind::Unknown {
            uncommitted.insert(file, edit);
        }
    }
    clues.sort_by_key(|(_, _, weight)| *weight);
    clues.into_iter().map(|(commit, session, _)| (commit, session)).collect()
}

/// The newest `most` blocks, each with up to `most_files` files. A commit joins the block that its session has open,
/// and is otherwise a block of its own.
pub fn blocks(records: &[Record], filter: &Filter, most: usize, most_files: usize) -> Few<Block> {
    // A commit is reported as a session that ends at once, which is not the end of the session that made it.
    let is_work = |it: &&Record| it.tag().is_work() && (it.tag() == Tag::Edit || !is_commit(it));
    let mut records: Vec<&Record> = records.iter().filter(is_work).collect();
    records.sort_by_key(|it| (it.ts, it.tag() == Tag::SessionEnd, it.tag() != Tag::Prompt));
    let makers = makers(&records);

    let mut runs: Vec<Run<'_>> = Vec::new();
    let mut newest: HashMap<(&str, &SessionId), usize> = HashMap::new();
    let mut developers: HashMap<&SessionId, &str> = HashMap::new();
    for record in records {
        let own = (record.developer.as_str(), &record.session_id);
        developers.insert(own.1, own.0);
        let maker = makers.get(own.1).map(|maker| record.owner().unwrap_or(maker));
        let of_maker = maker.and_then(|maker| Some((*developers.get(maker)?, maker)));
        let mut open = of_maker.iter().chain([&own]).filter_map(|key| newest.get(key).copied());
        let at = open.find(|at| runs[*at].goes_on_with(record)).unwrap_or_else(|| {
            newest.insert(own, runs.len());
            runs.push(Run { records: Vec::new(), task: None });
            runs.len() - 1
        });
        runs[at].records.push(record);
        runs[at].task = runs[at].task.or(record.hint().filter(|_| !is_commit(record)));
    }
    let mut blocks: Vec<Block> = runs.iter().filter_map(|run| run.block(filter, most_files)).collect();
    blocks.sort_by_key(|block| Reverse((block.end, block.start)));
    Few::of(blocks, most)
}
