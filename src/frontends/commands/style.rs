//! Colours. The output stream drops them when it is no terminal, or when `NO_COLOR` is set.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

const MAX_PATHS: usize = 3;

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn strong(text: impl Display) -> String {
    paint(Style::new().bold(), text)
}

pub fn faint(text: impl Display) -> String {
    paint(Style::new().dimmed(), text)
}

pub fn good(text: impl Display) -> String {
    paint(AnsiColor::Green.on_default(), text)
}

pub fn caution(text: impl Display) -> String {
    paint(AnsiColor::Yellow.on_default(), text)
}

pub fn bad(text: impl Display) -> String {
    paint(AnsiColor::Red.on_default().bold(), text)
}

/// An error with all its causes, or any other text from outside, made safe for a terminal.
pub fn plain(text: impl Display) -> String {
    analysis::text::printable(&format!("{text:#}"))
}

/// A title, and after it a fainter remark.
pub fn titled(title: impl Display, remark: impl Display) -> String {
    format!("{} {}", strong(title), faint(remark))
}

/// Those that are known, in one faint line.
pub fn facts(facts: impl IntoIterator<Item = Option<String>>) -> String {
    faint(facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
}

/// The first few of `total` paths, and how many more there are.
pub fn first_paths<'a>(paths: impl Iterator<Item = &'a String>, total: usize) -> String {
    let more = (total > MAX_PATHS).then(|| format!("{} more", total - MAX_PATHS));
    paths.take(MAX_PATHS).map(plain).chain(more).collect::<Vec<_>>().join(", ")
}
