//! The picture as Markdown, for a pull request's comment or a CI summary.
//!
//! Whatever a teammate wrote is inside a code span, so that it cannot mention anyone, link anywhere or end a table.

use super::order::order;
use super::report::{NOT_ALL_COMPARED, Options, Sections, nature, place};
use super::{Kind, Meeting, Pair, Picture};
use crate::collision::Verdict;
use crate::text::{count, cut, printable};

/// GitHub takes a comment of 65,536 characters. Each table and list gets a part of that.
const MAX_PART: usize = 10_000;
const MAX_FILES: usize = 5;
/// A longer table is folded away.
const MAX_OPEN: usize = 15;

/// Any text as a code span.
pub fn code(text: &str) -> String {
    let text = cut(&printable(text), 400).replace('|', r"\|");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// The `head` and as many of the `rows` as there is room for.
fn part(title: &str, head: &str, rows: Vec<String>) -> Option<String> {
    let mut room = MAX_PART;
    let fits = |row: &&String| room.checked_sub(row.len() + 1).inspect(|left| room = *left).is_some();
    let shown: Vec<&str> = rows.iter().take_while(fits).map(String::as_str).collect();
    let more = (shown.len() < rows.len()).then(|| format!("\n\nAnd {} more.", rows.len() - shown.len()));
    let body = format!("{head}{}{}", shown.join("\n"), more.unwrap_or_default());
    match rows.len() {
        0 => None,
        1..=MAX_OPEN => Some(format!("### {title}\n\n{body}")),
        all => Some(format!("<details><summary>{title} ({all})</summary>\n\n{body}\n\n</details>")),
    }
}

pub fn markdown(picture: &Picture, Options { only, show_hints, .. }: Options) -> String {
    let (all, name) = (Sections::of(picture, only), |at: usize| code(&picture.sides[at].name));
    let describe = |file: &Meeting| {
        let place = place(file).map(|place| format!(" at {}", code(&place))).unwrap_or_default();
        format!(
            "{}{place}: {}",
            code(&file.path),
            file.cause.as_deref().map_or(nature(file).to_owned(), code)
        )
    };
    let table = |title: &str, pairs: &[&Pair], is_shown: fn(&Meeting) -> bool| {
        let row = |pair: &&Pair| {
            let files: Vec<String> = pair.files.iter().filter(|file| is_shown(file)).map(describe).collect();
            let more = (files.len() > MAX_FILES)
                .then(|| format!("and {}", count(files.len() - MAX_FILES, "more file")));
            let files: Vec<String> = files
                .into_iter()
                .take(MAX_FILES)
                .chain(more)
                .chain(pair.is_cut.then(|| NOT_ALL_COMPARED.to_owned()))
                .collect();
            format!("| {} | {} | {} |", name(pair.sides[0]), name(pair.sides[1]), files.join("<br>"))
        };
        part(title, "| Side | And | Where |\n|---|---|---|\n", pairs.iter().map(row).collect())
    };
    let steps = (1..).zip(order(picture)).filter(|(_, step)| only.is_none_or(|only| only == step.side));
    let steps = steps.map(|(number, step): (usize, _)| {
        let task = picture.sides[step.side].author.hint.as_deref().filter(|_| show_hints);
        let files = step.files();
        let mut rebase: Vec<String> = files.keys().take(MAX_FILES).map(|path| code(path)).collect();
        rebase.extend((files.len() > MAX_FILES).then(|| format!("and {} more", files.len() - MAX_FILES)));
        let task = task.map(|task| code(&cut(task, 80))).unwrap_or_default();
        format!("| {number} | {} | {task} | {} |", name(step.side), rebase.join(", "))
    });
    let twins =
        all.duplicates.iter().map(|pair| format!("- {} and {}", name(pair.sides[0]), name(pair.sides[1])));
    let parts = [
        Some(format!("## Conflicts between branches\n\n{}", all.summary(picture, only, &code))),
        table("Conflicts", &[&all.conflicts[..], &all.regenerated].concat(), |file| {
            file.verdict == Verdict::Conflict
        }),
        table("Names that break", &all.breaks, |file| file.kind == Kind::Symbol),
        table("No forecast", &all.unknown, |file| file.verdict == Verdict::Unknown),
        part("Largely the same change", "", twins.collect()),
        part("Suggested order", "| | Side | Task | Has to rebase in |\n|--:|---|---|---|\n", steps.collect()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
