//! `GET /collisions`: files that two or more developers have edited and not resolved.

use serde_json::{Value, json};

use super::check::is_fresh_and_foreign;
use super::joined;
use super::memory::{Caller, Memory};
use super::view::{Logged, View, symbols_of};
use crate::group::grouped;
use crate::time::minutes_ago;

#[derive(Debug, Clone, Copy)]
pub struct Ask<'a> {
    pub developer: Option<&'a str>,
    pub session: Option<&'a str>,
    pub since: i64,
    /// The caller only reports collisions, so it may also hear of unmerged work.
    pub advisory: bool,
    /// The caller can ask git whether it has that work.
    pub memory: bool,
}

/// One developer's edits of one file, newest first.
type Side<'a> = Vec<&'a Logged>;

pub fn collisions(view: &View, ask: Ask<'_>, memory: Memory<'_>) -> Vec<Value> {
    let caller = Caller { developer: ask.developer, checkout_id: None };
    let hears_of_unmerged = ask.advisory && ask.developer.is_some();
    let unmerged = if hears_of_unmerged { memory.shown_to(view, caller) } else { Vec::new() };
    let mut found = Vec::new();
    for edits in grouped(view.edits(ask.since), |edit| edit.path()) {
        let path = edits[0].path();
        let sides = grouped(edits, |edit| edit.record.developer.clone());
        let contest = view.contest(path, &sides);
        let collide = |a: usize, b: usize| contest.open().any(|it| it.sides == [a.min(b), a.max(b)]);
        let picked = |is_picked: &dyn Fn(usize) -> bool| -> Vec<&Side<'_>> {
            (0..sides.len()).filter(|at| is_picked(*at)).map(|at| &sides[at]).collect()
        };
        let Some(developer) = ask.developer else {
            let open = picked(&|at| contest.open().any(|it| it.sides.contains(&at)));
            if !open.is_empty() {
                let parties: Vec<Value> = open.iter().map(|side| party(side, view.now)).collect();
                found.push(json!({"file_path": path, "key": key(&open), "parties": parties}));
            }
            continue;
        };
        let is_mine = |side: &Side<'_>| {
            side[0].record.developer == developer
                && ask.session.is_none_or(|id| side.iter().any(|edit| *edit.record.session_id == *id))
        };
        let Some(own) = sides.iter().position(is_mine) else { continue };
        let (mine, theirs) = (&sides[own], picked(&|at| collide(own, at)));
        if !theirs.is_empty() {
            found.push(item(mine, &theirs, view.now));
        }
        for row in unmerged.iter().filter(|row| row.last.path() == path) {
            let checkout = &row.last.record.checkout_id;
            let is_known = theirs.iter().any(|side| side[0].record.developer == row.developer())
                || (checkout.is_some() && *checkout == mine[0].record.checkout_id);
            if is_known || !(ask.memory || is_fresh_and_foreign(view, row, caller)) {
                continue;
            }
            let mut item = item(mine, &[&vec![row.last]], view.now);
            item["kind"] = "branch".into();
            item["key"] =
                format!("{}|branch:{}", item["key"].as_str().unwrap_or_default(), row.branch()).into();
            item["theirs"][0] = joined(item["theirs"][0].take(), row.described(view.now));
            found.push(item);
        }
    }
    found
}

fn key(sides: &[&Side<'_>]) -> String {
    let mut names: Vec<&str> = sides.iter().map(|side| side[0].record.developer.as_str()).collect();
    names.sort_unstable();
    format!("{}|{}", sides[0][0].path(), names.join(","))
}

fn item(mine: &Side<'_>, theirs: &[&Side<'_>], now: i64) -> Value {
    let mut shared = symbols_of(mine);
    shared.retain(|name| theirs.iter().any(|side| symbols_of(side).contains(name)));
    let branch = &mine[0].record.branch;
    json!({
        "file_path": mine[0].path(), "key": key(&[&[mine], theirs].concat()), "mine": party(mine, now),
        "theirs": theirs.iter().map(|side| party(side, now)).collect::<Vec<_>>(), "shared_symbols": shared,
        "same_branch": branch.is_some() && theirs.iter().all(|side| side[0].record.branch == *branch),
    })
}

fn party(side: &Side<'_>, now: i64) -> Value {
    let newest = &side[0].record;
    let mut same_session = side.iter().filter(|edit| edit.record.session_id == newest.session_id);
    json!({
        "developer": newest.developer, "branch": newest.branch,
        "task_hint": same_session.find_map(|edit| edit.record.hint()),
        "change_summary": side[0].summary(), "symbols": symbols_of(side), "minutes_ago": minutes_ago(newest.ts, now),
    })
}
