//! History as work blocks: one session's unbroken run on one task, however many edits it took.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::{Few, name, path, words};
use crate::group;
use crate::path::covers;
use crate::presence::Presence;
use crate::record::{AuthorKind, Record, Tag};
use crate::text::quote;

#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Any part of a developer's name, in any case.
    pub person: Option<String>,
    /// A file, or a folder with all below it.
    pub path: Option<String>,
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
    task: Option<&'a str>,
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
        let first = self.records.iter().find(|it| matches!(it.tag(), Tag::Edit | Tag::Prompt))?;
        // A session that is closed later was not at work meanwhile.
        let last = self.records.iter().rfind(|it| !matches!(it.tag(), Tag::SessionEnd))?;
        let edits = || self.records.iter().filter(|record| record.tag() == Tag::Edit);
        let files = group::counts(edits().filter_map(|edit| edit.path()));
        let is_named = |file: &str| filter.path.as_deref().map(|it| covers(it.trim_end_matches('/'), file));
        if filter.path.is_some() && !files.keys().any(|file| is_named(file) == Some(true)) {
            return None;
        }
        let mut files: Vec<(&str, usize)> = files.into_iter().collect();
        files.sort_by_key(|(file, edits)| Reverse((is_named(file), *edits)));
        let latest = |field: fn(&Record) -> &Option<String>| {
            self.records.iter().rev().find_map(|it| words(field(it).as_deref()))
        };
        let (committed, uncommitted): (Vec<&Record>, Vec<_>) =
            edits().partition(|edit| edit.author_kind() == AuthorKind::Commit);
        Some(Block {
            developer: name(&first.developer),
            session_id: quote(first.acting_session(), 200),
            kind: first.author_kind().word(),
            client: latest(|record| &record.client),
            branch: latest(|record| &record.branch),
            task: words(self.task),
            start: first.ts,
            end: last.ts,
            edits: uncommitted.len(),
            commits: group::distinct(committed.iter().map(|edit| &edit.session_id)).count(),
            files: Few::of_mapped(&files, most_files, |(file, _)| path(file)),
        })
    }
}

/// The newest `most` blocks, each with up to `most_files` files. A commit belongs to the session that made it.
pub fn blocks(records: &[Record], filter: &Filter, most: usize, most_files: usize) -> Few<Block> {
    let person = filter.person.as_deref().map(str::to_lowercase);
    let is_meant =
        |record: &Record| person.as_ref().is_none_or(|it| record.developer.to_lowercase().contains(it));
    let mut records: Vec<&Record> = records.iter().filter(|it| it.tag().is_work() && is_meant(it)).collect();
    records.sort_by_key(|it| (it.ts, it.tag() == Tag::SessionEnd, it.tag() != Tag::Prompt));

    let mut runs: Vec<Run<'_>> = Vec::new();
    let mut newest: HashMap<(&str, &str), usize> = HashMap::new();
    for record in records {
        let key = (record.developer.as_str(), record.acting_session().as_str());
        let at = newest.get(&key).copied().filter(|at| runs[*at].goes_on_with(record)).unwrap_or_else(|| {
            newest.insert(key, runs.len());
            runs.push(Run { records: Vec::new(), task: None });
            runs.len() - 1
        });
        runs[at].records.push(record);
        runs[at].task = runs[at].task.or(record.hint());
    }
    let mut blocks: Vec<Block> = runs.iter().filter_map(|run| run.block(filter, most_files)).collect();
    blocks.sort_by_key(|block| Reverse((block.end, block.start)));
    Few::of(blocks, most)
}
