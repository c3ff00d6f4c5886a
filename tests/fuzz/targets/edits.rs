//! Patches and replacements, parsed and applied.

use analysis::diff;
use analysis::edit::{Change, PatchError, Replacement, parse_envelope, parse_unified, summary};

use super::{Target, parts, texts};

/// A patch, and the file that it is applied to.
pub const PATCH: Target = Target {
    name: "patch",
    check: patch,
    words: "*** Begin Patch\n¦*** End Patch\n¦*** Add File: ¦*** Update File: ¦*** Delete File: ¦*** Move to: ¦\
            *** End of File\n¦@@\n¦@@ -1,2 +1,3 @@\n¦@@ -0,0 +1 @@\n¦18446744073709551615¦diff --git ¦--- a/f\n¦\
            +++ b/f\n¦/dev/null¦rename from ¦rename to ¦copy to ¦new file mode ¦deleted file mode ¦\
            GIT binary patch\n¦\\ No newline\n¦\"a/\\303\"¦“¦–",
};

/// Two versions of a file, and a piece of text. Each way of writing the edit has to lead from one to the other.
pub const REWRITE: Target = Target {
    name: "rewrite",
    check: rewrite,
    words: "a\n¦b\n¦-- a\n¦++ b\n¦@@\n¦*** End Patch\n¦*** End of File\n¦\\ ¦“¦’¦\"¦'",
};

fn patch(input: &[u8]) {
    let ([text, _], [_, before]) = (texts(input), parts(input));
    for parsed in [parse_envelope(&text), parse_unified(&text)] {
        if let Err(PatchError::Malformed { line, .. }) = parsed {
            assert!((1..=text.lines().count()).contains(&line), "the error names a line that is not there");
        }
        for file in parsed.into_iter().flatten().take(8) {
            let mut paths = file.move_to.iter().chain([&file.path]);
            assert!(paths.all(|path| !path.as_os_str().is_empty()), "a file has no name: {file:?}");
            applied(&file.change, None);
            applied(&file.change, Some(before));
        }
    }
}

/// The result of a change, after checking what holds for every change.
pub fn applied(change: &Change, before: Option<&[u8]>) -> Option<Vec<u8>> {
    let summary = summary::of_change(change);
    assert!(!summary.is_empty() && !summary.contains('\n'), "{summary:?}");
    let applied = change.apply(before).ok()?;
    let lines = before.unwrap_or_default().split_inclusive(|&byte| byte == b'\n').count();
    let quoted = &applied.quoted;
    assert!(quoted.iter().all(|range| !range.is_empty() && range.end as usize <= lines), "{quoted:?}");
    assert!(quoted.is_sorted_by(|one, next| one.end < next.start), "{quoted:?}");
    applied.text
}

fn rewrite(input: &[u8]) {
    let [before, after, piece] = texts(input);
    let result = |change: &Change, before: &str| {
        applied(change, Some(before.as_bytes())).map(|text| String::from_utf8(text).unwrap())
    };
    let replace = |all| Replacement { old: piece.clone(), new: after.clone(), all };
    result(&Change::Replace(vec![replace(false), replace(true)]), &before);

    // Tools are lenient about line ends and byte order marks, so only text without them has one right answer.
    if [&before, &after, &piece].iter().any(|text| text.contains(['\r', '\u{FEFF}'])) || before == after {
        return;
    }
    if !piece.is_empty() && !after.is_empty() && before.contains(&piece) {
        let once = result(&Change::Replace(vec![replace(false)]), &before);
        assert_eq!(once, Some(before.replacen(&piece, &after, 1)));
    }
    let crlf = |text: &str| text.replace('\n', "\r\n");
    for context in [0, 1, 3] {
        let patch = unified(&before, &after, context);
        let change = &parse_unified(&patch).expect(&patch)[0].change;
        assert_eq!(result(change, &before).as_ref(), Some(&after), "{patch}");
        if before.contains('\n') {
            assert_eq!(result(change, &crlf(&before)), Some(crlf(&after)), "{patch}");
        }
    }
    if before.ends_with('\n') && after.ends_with('\n') {
        // An envelope has no line numbers, so only the whole file as context is sure to find the place.
        let whole = unified(&before, &after, usize::MAX);
        let body = whole.splitn(4, '\n').last().unwrap();
        let patch = format!("*** Begin Patch\n*** Update File: f\n@@\n{body}*** End Patch");
        let change = &parse_envelope(&patch).expect(&patch)[0].change;
        assert_eq!(result(change, &before), Some(after), "{patch}");
    }
}

/// What `diff -U<context>` prints.
fn unified(before: &str, after: &str, context: usize) -> String {
    let [old, new] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let marked = |mark: char, lines: &[&str]| -> String {
        let end = |line: &str| if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
        lines.iter().map(|line| format!("{mark}{line}{}", end(line))).collect()
    };
    let range = |start: usize, len: usize| format!("{},{len}", start + usize::from(len > 0));
    let mut patch = "--- a/f\n+++ b/f\n".to_owned();
    let hunks = diff::diff(&old, &new);
    for group in
        hunks.chunk_by(|one, next| (next.before.start - one.before.end).div_ceil(2) as usize <= context)
    {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let lead = context.min(first.before.start as usize);
        let trail = context.min(old.len() - last.before.end as usize);
        let [old_range, new_range] =
            [(&first.before, &last.before), (&first.after, &last.after)].map(|(from, to)| {
                range(from.start as usize - lead, lead + (to.end - from.start) as usize + trail)
            });
        patch += &format!("@@ -{old_range} +{new_range} @@\n");
        let mut copied = first.before.start as usize - lead;
        for hunk in group {
            patch += &marked(' ', &old[copied..hunk.before.start as usize]);
            patch += &marked('-', diff::slice(&old, &hunk.before));
            patch += &marked('+', diff::slice(&new, &hunk.after));
            copied = hunk.before.end as usize;
        }
        patch += &marked(' ', &old[copied..copied + trail]);
    }
    patch
}
