//! `GET /check`: who else has written a file, or a name that it uses.

use serde_json::{Value, json};

use super::joined;
use super::memory::{Caller, Memory, Row};
use super::view::{Logged, View, symbols_of};
use crate::claims::Match;
use crate::group::grouped;
use crate::path::folder;
use crate::presence::Presence;
use crate::record::{AuthorKind, Record};
use crate::time::{HOUR, MINUTE, iso, minutes_ago};

const MAX_HOLDERS: usize = 20;
const MAX_UNMERGED: usize = 5;
const MAX_FOLDED: usize = 3;
const FOLDED_AGE: i64 = 48 * HOUR;

#[derive(Debug, Clone, Default)]
pub struct Ask<'a> {
    pub path: String,
    pub caller: Caller<'a>,
    pub branch: Option<&'a str>,
    /// Matched against edits of this file.
    pub symbols: Vec<String>,
    /// Matched against edits of other files.
    pub imports: Vec<String>,
    /// With this, the caller's other sessions count too.
    pub session: Option<&'a str>,
    pub lobby_session: Option<&'a str>,
    /// The caller understands `unmerged`, so none of it is folded into the holders.
    pub memory: bool,
    pub window_minutes: i64,
    pub neighbours: bool,
}

impl Ask<'_> {
    fn is_by(&self, developer: &str) -> bool {
        self.caller.developer == Some(developer)
    }

    fn owns(&self, record: &Record) -> bool {
        self.is_by(&record.developer)
            && self.session.is_none_or(|own| {
                own == record.session_id.as_str() || record.author_kind() != AuthorKind::Agent
            })
    }
}

/// From closest to farthest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MatchKind {
    Symbol,
    File,
    Dir,
}

#[derive(Debug, Clone)]
pub(super) struct Found<'a> {
    pub edit: &'a Logged,
    pub kind: MatchKind,
    /// The names that both sides share.
    pub symbols: Vec<&'a str>,
    pub commit: Option<&'a str>,
    pub presence: Presence,
    pub yours: bool,
}

#[derive(Debug, Clone)]
pub struct Answer<'a> {
    pub(super) holders: Vec<Found<'a>>,
    pub(super) unmerged: Vec<Row<'a>>,
    /// With each, whether it is that of another of the caller's sessions.
    pub(super) claims: Vec<(Match, bool)>,
}

pub fn check<'a>(view: &'a View, ask: &Ask<'_>, memory: Memory<'_>) -> Answer<'a> {
    let rows = memory.rows(view);
    let theirs = view.edits(view.now - ask.window_minutes * MINUTE).filter(|edit| !ask.owns(&edit.record));
    let groups = grouped(theirs, |edit| (&edit.record.developer, edit.path()));
    let found = |edits: &Vec<&'a Logged>| {
        let edit = edits[0];
        let here = edit.path() == ask.path;
        let wanted = if here { &ask.symbols } else { &ask.imports };
        let mut symbols = symbols_of(edits);
        symbols.retain(|name| wanted.iter().any(|wanted| wanted == name));
        let kind = match () {
            () if !symbols.is_empty() => MatchKind::Symbol,
            () if here => MatchKind::File,
            () if ask.neighbours && folder(edit.path()) == folder(&ask.path) => MatchKind::Dir,
            () => return None,
        };
        let row = rows.iter().find(|row| row.last.seq == edit.seq);
        Some(Found {
            edit,
            kind,
            symbols,
            commit: row.and_then(|row| row.landed_at.or(row.whole_commit())),
            presence: presence(view, &edit.record.developer),
            yours: ask.is_by(&edit.record.developer),
        })
    };
    let mut holders: Vec<Found<'_>> = groups.iter().filter_map(found).collect();
    holders.sort_by_key(|found| found.kind);
    holders.truncate(MAX_HOLDERS);

    let mut unmerged = memory.shown_to(view, ask.caller);
    let holds = |row: &Row<'_>| {
        let mut here = holders.iter().filter(|found| found.edit.path() == ask.path);
        here.any(|found| found.edit.record.developer == row.developer())
    };
    unmerged.retain(|row| row.last.path() == ask.path && !holds(row));
    if !ask.memory {
        unmerged.retain(|row| is_worth_folding(view, row, ask));
    }
    unmerged.truncate(if ask.memory { MAX_UNMERGED } else { MAX_FOLDED });

    let lobby = ask.lobby_session.map(|session| format!("lobby:{session}"));
    let claims = view.claims().into_iter().filter_map(|claim| {
        let yours = ask.caller.developer.is_some_and(|name| claim.is_by(name));
        let is_own =
            |own: &str| own == claim.session_id.as_str() || lobby.as_deref() == Some(&claim.session_id);
        if yours && ask.session.is_none_or(is_own) {
            return None;
        }
        Some((claim.meeting(std::slice::from_ref(&ask.path), &ask.symbols)?, yours))
    });
    Answer { holders, unmerged, claims: claims.collect() }
}

fn presence(view: &View, developer: &str) -> Presence {
    view.presence(developer).map_or(Presence::Silent, |(presence, _)| presence)
}

fn edited_since(view: &View, row: &Row<'_>, caller: Caller<'_>) -> bool {
    let mut later = view.edits(row.last.record.ts);
    later.any(|edit| Some(&*edit.record.developer) == caller.developer && edit.path() == row.last.path())
}

/// An old client cannot ask git whether it has the work, so it hears only of work that it probably lacks.
fn is_worth_folding(view: &View, row: &Row<'_>, &Ask { caller, branch, .. }: &Ask<'_>) -> bool {
    let is_elsewhere = branch != Some(row.branch());
    is_elsewhere && is_fresh_and_foreign(view, row, caller) && !edited_since(view, row, caller)
}

pub(super) fn is_fresh_and_foreign(view: &View, row: &Row<'_>, caller: Caller<'_>) -> bool {
    let shows_use = |logged: &Logged| {
        Some(&*logged.record.developer) == caller.developer && logged.record.branch == row.last.record.branch
    };
    row.last.record.ts > view.now - FOLDED_AGE && !view.records.iter().any(shows_use)
}

impl Answer<'_> {
    pub fn has_unmerged_work(&self) -> bool {
        !self.unmerged.is_empty()
    }

    /// The `advice` that `/api/v1/check` adds, which is null where nobody is there.
    pub fn advice(&self, view: &View, ask: &Ask<'_>, show_hints: bool) -> Value {
        json!(super::advice::advice(self, ask, view.now, show_hints))
    }

    /// The fields of the answer that come from the records.
    pub fn json(&self, view: &View, ask: &Ask<'_>) -> Value {
        let mut holders: Vec<Value> = self.holders.iter().map(|found| found.json(view.now)).collect();
        let mut unmerged = Vec::new();
        for row in &self.unmerged {
            let presence = presence(view, row.developer());
            if ask.memory {
                let more = json!({"edited_since": edited_since(view, row, ask.caller), "presence": presence});
                unmerged.push(joined(row.described(view.now), more));
            } else {
                let (kind, commit) = (MatchKind::File, row.whole_commit());
                let found =
                    Found { edit: row.last, kind, symbols: Vec::new(), commit, presence, yours: false };
                holders.push(joined(found.json(view.now), json!({"kind": "branch"})));
            }
        }
        let claim = |(found, yours): &(Match, bool)| {
            joined(json!(found), if *yours { json!({"yours": true}) } else { Value::Null })
        };
        let mut answer = json!({
            "conflict": !holders.is_empty(), "holders": holders, "window_minutes": ask.window_minutes,
            "scope": if ask.neighbours { "dir" } else { "file" },
            "claimed": !self.claims.is_empty(), "claims": self.claims.iter().map(claim).collect::<Vec<_>>(),
        });
        if ask.memory {
            answer["unmerged"] = unmerged.into();
        }
        answer
    }
}

impl Found<'_> {
    fn json(&self, now: i64) -> Value {
        let record = &self.edit.record;
        let (match_kind, confidence) = match self.kind {
            MatchKind::Symbol => ("symbol", "high"),
            MatchKind::File => ("file", "medium"),
            MatchKind::Dir => ("dir", "low"),
        };
        let mut holder = json!({
            "developer": record.developer, "file_path": record.path(), "branch": record.branch,
            "change_summary": self.edit.summary(), "task_hint": record.hint(),
            "minutes_ago": minutes_ago(record.ts, now), "last_touched": iso(record.ts),
            "checkout_id": record.checkout_id, "match_kind": match_kind, "confidence": confidence,
            "symbols": self.symbols, "overlapping_symbols": self.symbols,
            "presence": self.presence, "presence_label": self.presence.label(),
        });
        if let Some(commit) = self.commit {
            holder["commit"] = commit.into();
        }
        if self.yours {
            holder["yours"] = true.into();
        }
        holder
    }
}
