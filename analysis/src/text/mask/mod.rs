//! Finds secrets in text and hides them. Four checks look at the same text, and whatever any of them
//! finds is hidden. Each takes time in proportion to the text's length.

mod context;
mod random;
mod shapes;
#[cfg(test)]
mod tests;
mod vendors;

use std::ops::Range;

const HIDDEN: &str = "[hidden]";

/// Replaces each secret with `[hidden]`.
pub fn mask(text: &str) -> String {
    mask_with(text, &[], usize::MAX)
}

/// Masks the text as it reads without its hidden characters, each of which may still start a word. The
/// caller must cut it to `kept` characters: the slowest check is spared the rest of a long text.
pub fn mask_start(text: &str, kept: usize) -> String {
    let mut visible = String::with_capacity(text.len());
    let mut seams = Vec::new();
    for part in text.split(super::is_hidden).filter(|part| !part.is_empty()) {
        seams.push(visible.len());
        visible.push_str(part);
    }
    mask_with(&visible, &seams, kept)
}

fn mask_with(text: &str, seams: &[usize], kept: usize) -> String {
    let mut secrets = Vec::new();
    shapes::find(text, seams, &mut secrets);
    context::find(text, &mut secrets);
    random::find(text, &mut secrets);
    for (done, window) in vendors::windows(text).enumerate() {
        vendors::find(text, window.clone(), &mut secrets);
        // Once per doubling, so that asking stays cheap.
        if done.is_power_of_two() && shows_more_than(&text[..window.start], &mut secrets, kept) {
            break;
        }
    }
    hide(text, &mut secrets)
}

fn shows_more_than(start: &str, secrets: &mut [Range<usize>], kept: usize) -> bool {
    kept < start.len() && super::sanitise(&hide(start, secrets)).chars().nth(kept).is_some()
}

fn hide(text: &str, secrets: &mut [Range<usize>]) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in secrets.iter().filter(|secret| secret.start < text.len()) {
        if secret.start >= copied {
            out.extend([&text[copied..secret.start], HIDDEN]);
        }
        copied = copied.max(secret.end.min(text.len()));
    }
    out + &text[copied..]
}

/// How many bytes at the start of the text are in the alphabet.
fn run(text: &[u8], alphabet: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&b| alphabet(b)).count()
}

/// Where the longest runs of an alphabet are. It must hold all bytes outside ASCII, or none of them.
fn runs(text: &str, alphabet: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + run(&text.as_bytes()[end..], |b| !alphabet(b));
        end = start + run(&text.as_bytes()[start..], &alphabet);
        (start < end).then_some(start..end)
    })
}
