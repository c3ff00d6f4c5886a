//! The worded advice of `/api/v1/check`, in the hook's words.

use serde::Serialize;

use super::check::{Answer, Ask, Found, Meeting};
use crate::advisory::{Context, Occasion, QUOTED_IS_DATA, advisory};
use crate::claims::{Match, words};
use crate::holder::{Act, Author, Holder, Level, Place, Sight, Source};
use crate::record::Record;
use crate::text::quote;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Advice {
    pub level: &'static str,
    pub severity: i8,
    pub developer: String,
    pub file: String,
    pub text: String,
    pub parts: Vec<Part>,
    pub strict_block: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Part {
    pub level: &'static str,
    pub developer: String,
    pub text: String,
    #[serde(skip)]
    severity: i8,
}

/// One part each for the loudest write, the newest unmerged work and the newest claim.
pub fn advice(answer: &Answer<'_>, ask: &Ask<'_>, now: i64, show_hints: bool) -> Option<Advice> {
    let context = Context { path: &ask.path, line_count: 0, occasion: Occasion::Look, now, show_hints };
    let mut writes: Vec<(Level, Holder, &Found<'_>)> =
        answer.holders.iter().map(|found| ranked(found, ask, now)).collect();
    writes.sort_by_key(|(level, holder, _)| std::cmp::Reverse((*level, holder.author.ts)));
    let written = writes.first().and_then(|(level, first, found)| {
        let holders: Vec<&Holder> = writes.iter().map(|(_, holder, _)| holder).collect();
        let mut text = advisory(&holders, context)?.replacen(first.level(now).tag(), level.tag(), 1);
        // The hook always knows whose tree it is in. A caller that names no checkout must not be told.
        if ask.caller.checkout_id.is_none() || found.edit.record.checkout_id.is_none() {
            text = text.replacen(" in this working tree", "", 1);
        }
        if !found.symbols.is_empty() {
            let names: Vec<String> = found.symbols.iter().take(3).map(|name| quote(name, 120)).collect();
            text += &format!(" Their change touches {}, which yours depends on.", names.join(", "));
        }
        Some(part(*level, &first.author.developer, text))
    });
    let branches: Vec<Holder> =
        answer.unmerged.iter().map(|row| holder(&row.last.record, Place::Branch)).collect();
    let unmerged = advisory(&branches.iter().collect::<Vec<_>>(), context).zip(branches.first());
    let unmerged = unmerged.map(|(text, first)| part(Level::Parallel, &first.author.developer, text));
    let claimed = claimed(answer, context);

    let mut parts: Vec<Part> = [written, unmerged, claimed].into_iter().flatten().collect();
    let closing = format!(" {QUOTED_IS_DATA}");
    let quotes = parts.iter().any(|part| part.text.contains(&closing));
    parts.iter_mut().for_each(|part| part.text = part.text.replace(&closing, ""));
    let lines = parts.iter().map(|part| part.text.as_str()).chain(quotes.then_some(QUOTED_IS_DATA));
    let top = parts.iter().rev().max_by_key(|part| part.severity)?;
    Some(Advice {
        level: top.level,
        severity: top.severity,
        developer: top.developer.clone(),
        file: ask.path.clone(),
        text: lines.collect::<Vec<_>>().join("\n"),
        strict_block: answer.holders.iter().any(|found| !found.yours),
        parts,
    })
}

fn part(level: Level, developer: &str, text: String) -> Part {
    let (level, severity) = match level {
        Level::Nearby => ("nearby", 0),
        Level::Recent => ("recent", 1),
        Level::Parallel => ("parallel", 2),
        Level::Stale => ("stale", 3),
        Level::Active => ("active", 4),
    };
    Part { level, severity, developer: developer.to_owned(), text }
}

fn holder(record: &Record, place: Place) -> Holder {
    let path = record.file_path.as_deref().unwrap_or_default();
    let summary = record.change_summary.as_deref().unwrap_or_default();
    let change = summary.split_once(" · ").map_or(summary, |(_, change)| change);
    let mut holder = Holder::new(String::new(), Author::of(record, None), Source::Room, place, path);
    holder.branch.clone_from(&record.git_branch);
    holder.sight = Sight::Unseen;
    if let Some(to) = record.moved_to.as_deref().or(change.strip_prefix("moved to ")) {
        holder.act = Act::Moved(to.trim_end_matches(", in a patch").to_owned());
    } else if change.starts_with("deleted") {
        holder.act = Act::Deleted;
    }
    holder
}

fn ranked<'a>(found: &'a Found<'a>, ask: &Ask<'_>, now: i64) -> (Level, Holder, &'a Found<'a>) {
    let record = &found.edit.record;
    let differ = |ours: Option<&str>, theirs: &Option<String>| {
        ours.zip(theirs.as_deref()).is_some_and(|(a, b)| a != b)
    };
    let elsewhere =
        differ(ask.branch, &record.git_branch) || differ(ask.caller.checkout_id, &record.checkout_id);
    let mut holder = holder(record, if elsewhere { Place::Elsewhere } else { Place::Here });
    holder.author = Author::of(record, Some(found.presence));
    if found.meeting == Meeting::Dir {
        holder.act = Act::Neighbour;
    }
    let confirmed_here = found.meeting == Meeting::Symbol && !elsewhere;
    (if confirmed_here { Level::Active } else { holder.level(now) }, holder, found)
}

fn claimed(answer: &Answer<'_>, context: Context<'_>) -> Option<Part> {
    let mut matches: Vec<Match> = answer.claims.iter().map(|(found, _)| found.clone()).collect();
    let first = &mut matches.first_mut()?.claim;
    if !context.show_hints {
        first.terms.task.clear();
    }
    let developer = first.developer.clone();
    let text = words::advisory(&matches, context)?.replacen(" (task: \"\")", "", 1);
    Some(Part { level: "claimed", severity: -1, developer, text })
}
