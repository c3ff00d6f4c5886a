//! The worded advice of `/api/v1/check`, in the hook's words.

use serde::Serialize;

use super::check::{Answer, Ask, Found};
use crate::advisory::{Context, Occasion, QUOTED_IS_DATA, advisory, worded};
use crate::claims::{Match, words};
use crate::collision::{Act, Author, Holder, Level, Place, Sight, Source, Verdict};
use crate::record::Record;
use crate::symbols::overlap::{Confidence, Meets, Overlap};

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
    let mut writes: Vec<Holder> = answer.holders.iter().map(|found| writer(found, ask)).collect();
    writes.sort_by_key(|holder| std::cmp::Reverse((holder.level(now), holder.author.ts)));
    let written = writes.first().and_then(|first| {
        // The hook always knows whose tree it is in. Here that takes a checkout's id from both sides.
        let here = if ask.caller.checkout_id == Some(&first.key) { " in this working tree" } else { "" };
        let text = worded(&writes.iter().collect::<Vec<_>>(), context, here)?;
        Some(part(first.level(now), &first.author.developer, text))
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

/// Its key is its checkout's id.
fn holder(record: &Record, place: Place) -> Holder {
    let path = record.path().unwrap_or_default();
    let summary = record.edit().and_then(|edit| edit.summary.as_deref()).unwrap_or_default();
    let change = summary.split_once(" · ").map_or(summary, |(_, change)| change);
    let key = record.checkout_id.as_deref().unwrap_or_default().to_owned();
    let mut holder = Holder::new(key, Author::of(record, None), Source::Room, place, path);
    holder.branch.clone_from(&record.branch);
    holder.sight = Sight::Unseen;
    let moved_to = record.edit().and_then(|edit| edit.moved_to.as_deref());
    if let Some(to) = moved_to.or(change.strip_prefix("moved to ")) {
        holder.act = Act::Moved(to.trim_end_matches(", in a patch").to_owned());
    } else if change.starts_with("deleted") {
        holder.act = Act::Deleted;
    }
    holder
}

fn writer(found: &Found<'_>, ask: &Ask<'_>) -> Holder {
    let record = &found.edit.record;
    let differ = |ours: Option<&str>, theirs: Option<&str>| ours.zip(theirs).is_some_and(|(a, b)| a != b);
    let elsewhere = differ(ask.branch, record.branch.as_deref())
        || differ(ask.caller.checkout_id, record.checkout_id.as_deref());
    let overlap = |name: &&str| Overlap::new(name, Meets::Named, Confidence::High);
    let holder = Holder {
        is_active: found.presence.is_here(),
        author: Author::of(record, Some(found.presence)),
        overlaps: found.symbols.iter().map(overlap).collect(),
        ..holder(record, if elsewhere { Place::Elsewhere } else { Place::Here })
    };
    if found.edit.path() == ask.path {
        holder
    } else {
        Holder { act: Act::Neighbour, verdict: Verdict::Clean, sight: Sight::Read, ..holder }
    }
}

fn claimed(answer: &Answer<'_>, context: Context<'_>) -> Option<Part> {
    let mut matches: Vec<Match> = answer.claims.iter().map(|(found, _)| found.clone()).collect();
    let first = &mut matches.first_mut()?.claim;
    if !context.show_hints {
        first.terms.task.clear();
    }
    let developer = first.developer.clone();
    let text = words::advisory(&matches, context)?;
    Some(Part { level: "claimed", severity: -1, developer, text })
}
