//! Ages, counts and lists, as a sentence has them.

use super::{cut, printable, quote};

/// An age in words, rounded to the nearest unit. A time in the future is "just now".
pub fn ago(ms: i64) -> String {
    const MINUTE: i64 = 60_000;
    let rounded = |unit: i64| ms.saturating_add(unit / 2) / unit;
    match (rounded(MINUTE), rounded(60 * MINUTE)) {
        (..=0, _) => "just now".to_owned(),
        (minutes @ ..60, _) => format!("{minutes} min ago"),
        (_, ..=1) => "an hour ago".to_owned(),
        (_, hours @ ..48) => format!("{hours} hours ago"),
        _ => format!("{} days ago", rounded(24 * 60 * MINUTE)),
    }
}

/// A number and a noun whose plural ends in `s`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The first `most` items, each quoted to `longest` characters, and how many more there are.
pub fn listed(items: &[impl AsRef<str>], most: usize, longest: usize) -> String {
    let shown: Vec<String> = items.iter().take(most).map(|item| quote(item.as_ref(), longest)).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// The first `most` paths as they are spelled, and how many more there are.
pub fn paths(paths: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<String> =
        paths.iter().take(most).map(|path| cut(&printable(path.as_ref()), 160)).collect();
    match paths.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {}", shown.join(", "), count(rest, "more file")),
    }
}

/// A share, rounded to a whole percentage.
pub fn percent(part: usize, whole: usize) -> usize {
    (part * 100 + whole / 2) / whole.max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ages_and_counts_read_as_english() {
        for (seconds, words) in [
            (-500, "just now"),
            (29, "just now"),
            (30, "1 min ago"),
            (59 * 60, "59 min ago"),
            (3599, "an hour ago"),
            (7200, "2 hours ago"),
            (30 * 3600, "30 hours ago"),
            (48 * 3600, "2 days ago"),
        ] {
            assert_eq!(ago(seconds * 1000), words);
        }
        assert!(ago(i64::MAX).ends_with("days ago"));
        assert_eq!([0, 1, 2].map(|n| count(n, "file")), ["0 files", "1 file", "2 files"]);
    }
}
