//! Putting lost lines back into a file that may have changed since.

use crate::diff::{self, Hunk, Lines};

/// `now` with the work of `was` back in it, or `None` where that would replace newer work.
///
/// `base` is what the work was done on. `lost` are the lines of `was` to bring
/// back, or `None` for all that it changed. Every line keeps its own bytes.
pub fn put_back(base: &[u8], was: &[u8], now: &[u8], lost: Option<&[Lines]>) -> Option<Vec<u8>> {
    let [base, was, now] =
        [base, was, now].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let [base_keys, was_keys, now_keys] = [&base, &was, &now].map(|lines| keys(lines));
    let (mut merged, mut copied) = (Vec::new(), 0);
    let mut add = |lines: &[&[u8]]| {
        for line in lines {
            // The line that was last in one version need not be last here.
            if merged.last().is_some_and(|last| *last != b'\n') {
                merged.extend(if line.ends_with(b"\r\n") { &b"\r\n"[..] } else { b"\n" });
            }
            merged.extend(*line);
        }
    };
    for region in diff::regions(&base_keys, &now_keys, &was_keys) {
        let is_meant = |lines: &Lines| {
            diff::touches(lines, &region.theirs)
                && (lines.is_empty() || region.theirs.is_empty() || diff::overlaps(lines, &region.theirs))
        };
        if lost.is_some_and(|lost| !lost.iter().any(is_meant)) {
            continue;
        }
        let (theirs, ours) = (diff::slice(&was_keys, &region.theirs), diff::slice(&now_keys, &region.ours));
        let original = diff::slice(&base_keys, &region.base);
        match region.changed {
            diff::Changed::Ours | diff::Changed::Alike => continue,
            diff::Changed::Theirs => (),
            diff::Changed::Both if adds_nothing(original, theirs, ours) => (),
            diff::Changed::Both if adds_nothing(original, ours, theirs) => continue,
            diff::Changed::Both => return None,
        }
        add(diff::slice(&now, &(copied..region.ours.start)));
        add(diff::slice(&was, &region.theirs));
        copied = region.ours.end;
    }
    add(&now[copied as usize..]);
    Some(merged)
}

/// Lines without their ends, which differ between git's form of a file and the one on disk.
fn keys<'a>(lines: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let bare = |line: &&'a [u8]| {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        line.strip_suffix(b"\r").unwrap_or(line)
    };
    lines.iter().map(bare).collect()
}

/// Whether `full` already has everything that `part` did to `base`, as when one of two neighbouring changes was lost.
fn adds_nothing(base: &[&[u8]], full: &[&[u8]], part: &[&[u8]]) -> bool {
    let removed =
        |side: &[&[u8]]| diff::diff(base, side).into_iter().flat_map(|hunk| hunk.before).collect::<Vec<_>>();
    let (by_full, written) = (removed(full), diff::diff(base, part));
    let is_written = |hunk: &Hunk| {
        !hunk.before.is_empty() && written.iter().any(|it| diff::overlaps(&it.after, &hunk.before))
    };
    removed(part).iter().all(|line| by_full.contains(line)) && !diff::diff(part, full).iter().any(is_written)
}
