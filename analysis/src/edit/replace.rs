//! Replaces text as editing tools do, and remembers which original lines were quoted.

use std::ops::Range;

use super::Replacement;
use super::apply::{ApplyError, Edited, is_crlf};

/// Chained replace-alls multiply a file's size, so growth is capped.
const MAX_GROWTH: usize = 64 << 20;

/// A stretch of the original file that no replacement has touched yet.
struct Survivor {
    now: Range<usize>,
    origin: usize,
}

pub(super) fn apply(replacements: &[Replacement], before: &[u8]) -> Result<Edited, ApplyError> {
    let crlf = is_crlf(before);
    let mut text = before.to_vec();
    let mut survivors = vec![Survivor { now: 0..text.len(), origin: 0 }];
    let mut quoted = Vec::new();
    for replacement in replacements {
        let (spans, new) = locate(replacement, &text, crlf).ok_or(ApplyError::NotFound)?;
        if spans.len().saturating_mul(new.len()) > MAX_GROWTH || text.len() > before.len() + MAX_GROWTH {
            return Err(ApplyError::TooLarge);
        }
        survivors = survive(survivors, &spans, new.len(), &mut quoted);
        let mut next = Vec::with_capacity(text.len() + new.len());
        let mut copied = 0;
        for span in spans {
            next.extend_from_slice(&text[copied..span.start]);
            next.extend_from_slice(new.as_bytes());
            copied = span.end;
        }
        next.extend_from_slice(&text[copied..]);
        text = next;
    }
    Ok((text, lines_of(quoted, before)))
}

/// The spans to replace, and the new text in the file's own line ends and quotes.
fn locate(replacement: &Replacement, text: &[u8], crlf: bool) -> Option<(Vec<Range<usize>>, String)> {
    let old = replacement.old.trim_start_matches('\u{FEFF}');
    if old.is_empty() {
        let whole = 0..text.len();
        return text.trim_ascii().is_empty().then(|| (vec![whole], replacement.new.clone()));
    }
    // A file with mixed line ends may hold the text in its rarer form.
    [crlf, !crlf].into_iter().find_map(|crlf| {
        let spell =
            |text: &str| if crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.into() };
        let (mut old, mut new) = (spell(old), spell(&replacement.new));
        if occurrences(text, &old).next().is_none() {
            old = with_any_quotes(text, &old)?;
            new = curl_like(&old, &new);
        }
        if new.is_empty() && !old.ends_with('\n') {
            let line = format!("{old}{}", spell("\n"));
            if occurrences(text, &line).next().is_some() {
                old = line;
            }
        }
        let limit = if replacement.all { usize::MAX } else { 1 };
        Some((occurrences(text, &old).take(limit).collect(), new))
    })
}

/// Text can only match inside a valid stretch of UTF-8, where the standard search is linear.
fn occurrences<'a>(text: &'a [u8], needle: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut next = 0;
    text.utf8_chunks().flat_map(move |chunk| {
        let base = next;
        next += chunk.valid().len() + chunk.invalid().len();
        chunk.valid().match_indices(needle).map(move |(at, _)| base + at..base + at + needle.len())
    })
}

/// The file's own spelling of `old`, where the two differ only in straight and curly quotes.
fn with_any_quotes(text: &[u8], old: &str) -> Option<String> {
    let straighten = |text: &str| text.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let needle = straighten(old);
    if !needle.contains(['\'', '"']) {
        return None;
    }
    text.utf8_chunks().find_map(|chunk| {
        let straight = straighten(chunk.valid());
        let skipped = straight[..straight.find(&needle)?].chars().count();
        Some(chunk.valid().chars().skip(skipped).take(needle.chars().count()).collect())
    })
}

/// Curls the kinds of quote in `new` that are curly in the text it replaces.
fn curl_like(old: &str, new: &str) -> String {
    let (single, double) = (old.contains(['‘', '’']), old.contains(['“', '”']));
    let mut opens = true;
    let curl = |c| {
        let curled = match (c, opens) {
            ('"', true) if double => '“',
            ('"', false) if double => '”',
            ('\'', true) if single => '‘',
            ('\'', false) if single => '’',
            _ => c,
        };
        opens = c.is_whitespace() || "([{—–".contains(c);
        curled
    };
    new.chars().map(curl).collect()
}

/// Cuts the spans out of the survivors, and adds the original bytes they covered to `quoted`.
fn survive(
    survivors: Vec<Survivor>,
    spans: &[Range<usize>],
    new_len: usize,
    quoted: &mut Vec<Range<usize>>,
) -> Vec<Survivor> {
    let mut out = Vec::new();
    let (mut passed, mut removed) = (0, 0);
    for Survivor { mut now, mut origin } in survivors {
        while !now.is_empty() {
            let len = match spans.get(passed) {
                Some(span) if span.end <= now.start => {
                    passed += 1;
                    removed += span.len();
                    continue;
                }
                Some(span) if span.start <= now.start => {
                    let len = span.end.min(now.end) - now.start;
                    quoted.push(origin..origin + len);
                    len
                }
                ahead => {
                    let len = ahead.map_or(now.end, |span| span.start.min(now.end)) - now.start;
                    let start = now.start - removed + passed * new_len;
                    out.push(Survivor { now: start..start + len, origin });
                    len
                }
            };
            now.start += len;
            origin += len;
        }
    }
    out
}

/// Turns disjoint, non-empty byte ranges into line ranges.
fn lines_of(mut spans: Vec<Range<usize>>, text: &[u8]) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| span.start);
    let (mut counted, mut line) = (0, 0);
    let mut line_at = |offset: usize| {
        line += text[counted..offset].iter().filter(|&&byte| byte == b'\n').count();
        counted = offset;
        line
    };
    spans.iter().map(|span| line_at(span.start)..line_at(span.end - 1) + 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::Change;

    /// An old text that starts with `*` replaces every occurrence.
    fn change(edits: &[(&str, &str)]) -> Change {
        let replacement = |&(old, new): &(&str, &str)| Replacement {
            old: old.trim_start_matches('*').into(),
            new: new.into(),
            all: old.starts_with('*'),
        };
        Change::Replace(edits.iter().map(replacement).collect())
    }

    #[track_caller]
    fn check(before: impl AsRef<[u8]>, edits: &[(&str, &str)], after: impl AsRef<[u8]>, quoted: &str) {
        let applied = change(edits).apply(Some(before.as_ref())).unwrap();
        assert_eq!(
            applied.text.unwrap().escape_ascii().to_string(),
            after.as_ref().escape_ascii().to_string()
        );
        assert_eq!(format!("{:?}", applied.quoted), quoted);
    }

    #[test]
    fn replacements_keep_the_original_numbering() {
        check("a\nb\na\n", &[("a", "x")], "x\nb\na\n", "[0..1]");
        check("a\nb\na\n", &[("*a", "x")], "x\nb\nx\n", "[0..1, 2..3]");
        check("a\nb\nc\nd\n", &[("a\n", "1\n2\n3\n"), ("d", "x")], "1\n2\n3\nb\nc\nx\n", "[0..1, 3..4]");
        check("a\nb\nc\n", &[("b", "x\ny"), ("y\nc", "z")], "a\nx\nz\n", "[1..3]");
    }

    #[test]
    fn the_files_encoding_survives() {
        check("a\r\nb\r\nc\r\n", &[("a\nb", "x\ny"), ("c", "1\n2")], "x\r\ny\r\n1\r\n2\r\n", "[0..3]");
        check("a\r\nb\nc\nd\n", &[("a\nb", "x")], "x\nc\nd\n", "[0..2]");
        check("\u{FEFF}a\n", &[("a", "b")], "\u{FEFF}b\n", "[0..1]");
        check(b"\xFF\na\xE9", &[("a", "b")], b"\xFF\nb\xE9", "[1..2]");
        check("é “it’s”\n", &[("\"it's\"", "\"he's\"")], "é “he’s”\n", "[0..1]");
    }

    #[test]
    fn empty_texts_create_and_delete() {
        check("a\nb\nc\n", &[("b", "")], "a\nc\n", "[1..2]");
        check("a\r\nb\r\n", &[("a", "")], "b\r\n", "[0..1]");
        check("a\n\nb", &[("a\n", "")], "\nb", "[0..1]");
        check("", &[("", "a"), ("a", "b")], "b", "[]");
        assert_eq!(change(&[("", "a")]).apply(None).unwrap().text.unwrap(), b"a");
    }

    #[test]
    fn edits_that_cannot_run_say_why() {
        assert_eq!(change(&[("", "a")]).apply(Some(b"x")), Err(ApplyError::NotFound));
        assert_eq!(change(&[("b", "a")]).apply(Some(b"x")), Err(ApplyError::NotFound));
        assert_eq!(change(&[("b", "a")]).apply(None), Err(ApplyError::MissingFile));
        let many = "a".repeat(10_000);
        assert_eq!(change(&[("*a", &many)]).apply(Some(many.as_bytes())), Err(ApplyError::TooLarge));
    }
}
