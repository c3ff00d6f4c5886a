//! One file's part in what `show` prints: a patch as git writes it, or the line ranges where the text is not at hand.

use crate::content::Content;
use crate::footprint::Shape;
use crate::merge::Mode;
use crate::text::{count, printable, quote};

/// Why there is no more of a file than its line ranges.
pub const WHY_NO_TEXT: &str = "This work is on another machine and has not been pushed and fetched. No code leaves a \
    machine, so only its line ranges are known.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FilePatch {
    pub path: String,
    pub body: Body,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Body {
    /// With its headers, byte for byte as `git apply` takes it.
    Diff(Vec<u8>),
    /// A sentence on what was done, and one line for each hunk.
    Ranges(Vec<String>),
}

#[derive(Debug, Clone, Copy)]
pub struct Version<'a> {
    pub path: &'a str,
    pub content: &'a Content,
    pub mode: Mode,
}

/// A path after its prefix, quoted as git does where it could be misread.
fn spelt(prefix: &str, path: &str) -> String {
    if !path.contains(|c: char| c.is_control() || "\"\\".contains(c)) {
        return format!("{prefix}{path}");
    }
    let escape = |byte: u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{prefix}{}\"", path.bytes().map(escape).collect::<String>())
}

/// `hunks` are those of the two texts. `None` if nothing has changed.
pub fn of_versions(old: Version<'_>, new: Version<'_>, hunks: Vec<u8>) -> Option<FilePatch> {
    let [is_new, is_gone] = [old, new].map(|version| *version.content == Content::Absent);
    if old.content == new.content && (is_new || (old.path, old.mode) == (new.path, new.mode)) {
        return None;
    }
    let [was, is] = [old, new].map(|version| match version.mode {
        Mode::Plain => "100644",
        Mode::Executable => "100755",
        Mode::Link => "120000",
    });
    let (from, to) = (if is_new { new.path } else { old.path }, if is_gone { old.path } else { new.path });
    let (a, b) = (spelt("a/", from), spelt("b/", to));
    let mut head = format!("diff --git {a} {b}\n");
    head += &match (is_new, is_gone) {
        (true, _) => format!("new file mode {is}\n"),
        (_, true) => format!("deleted file mode {was}\n"),
        _ if was != is => format!("old mode {was}\nnew mode {is}\n"),
        _ => String::new(),
    };
    if from != to {
        head += &format!("rename from {}\nrename to {}\n", spelt("", from), spelt("", to));
    }
    let [a, b] = [(a, is_new), (b, is_gone)]
        .map(|(name, is_absent)| if is_absent { "/dev/null".to_owned() } else { name });
    let is_opaque = [old, new].iter().any(|version| matches!(version.content, Content::Opaque(_)));
    let end = |name: &str| if name.contains(' ') { "\t" } else { "" };
    let diff = match is_opaque {
        true if old.content != new.content => format!("{head}Binary files {a} and {b} differ\n").into_bytes(),
        false if !hunks.is_empty() => {
            [format!("{head}--- {a}{}\n+++ {b}{}\n", end(&a), end(&b)).into_bytes(), hunks].concat()
        }
        _ => head.into_bytes(),
    };
    Some(FilePatch { path: to.to_owned(), body: Body::Diff(diff) })
}

/// For a submodule that pointed at the commit `old`, and points at `new`.
pub fn of_submodule(path: &str, old: Option<String>, new: Option<String>) -> FilePatch {
    let (a, b) = (spelt("a/", path), spelt("b/", path));
    let (state, from, to, hunk) = match (&old, &new) {
        (Some(old), Some(new)) => (format!("index {old}..{new}"), &*a, &*b, "-1 +1"),
        (None, _) => ("new file mode".to_owned(), "/dev/null", &*b, "-0,0 +1"),
        (_, None) => ("deleted file mode".to_owned(), &*a, "/dev/null", "-1 +0,0"),
    };
    let mut diff = format!("diff --git {a} {b}\n{state} 160000\n--- {from}\n+++ {to}\n@@ {hunk} @@\n");
    diff.extend(
        [('-', old), ('+', new)]
            .into_iter()
            .filter_map(|(sign, id)| Some(format!("{sign}Subproject commit {}\n", id?))),
    );
    FilePatch { path: path.to_owned(), body: Body::Diff(diff.into_bytes()) }
}

/// For a file that was at `was` in the commit `base`, and has since got this `shape`.
pub fn of_footprint(was: Option<&str>, path: &str, base: Option<&str>, shape: Option<&Shape>) -> FilePatch {
    let base = base.map(|commit| quote(commit, 64).chars().take(7).collect::<String>()).unwrap_or_default();
    let what = match (shape, was) {
        (None, _) => "changed, by a client that sends no line ranges".to_owned(),
        (_, Some(was)) if was != path => format!("moved here from {}", printable(was)),
        (Some(Shape::Deleted), _) => "deleted".to_owned(),
        (_, None) => "a new file".to_owned(),
        (Some(Shape::Text { .. }), _) => format!("changed, with lines numbered as in {base}"),
        _ => "changed in a way that has no lines".to_owned(),
    };
    let hunks = shape.map_or(&[][..], Shape::hunks).iter().map(|hunk| {
        let (lines, new) = (hunk.lines(), count(hunk.2 as usize, "line"));
        let old = if lines.len() == 1 {
            format!("line {}", lines.end)
        } else {
            format!("lines {}-{}", lines.start.saturating_add(1), lines.end)
        };
        match (lines.is_empty(), hunk.2) {
            (true, _) if lines.start == 0 => format!("  {new} added at the top"),
            (true, _) => format!("  {new} added after line {}", lines.start),
            (_, 0) => format!("  {old} removed"),
            _ => format!("  {old} replaced by {new}"),
        }
    });
    let lines = std::iter::once(format!("{}: {what}", printable(path))).chain(hunks).collect();
    FilePatch { path: path.to_owned(), body: Body::Ranges(lines) }
}

/// All of a side's change. Ranges come first, as comments, which `git apply` passes over.
pub fn whole(files: &[FilePatch]) -> Vec<u8> {
    let (mut ranges, mut diffs) = (Vec::new(), Vec::new());
    for file in files {
        match &file.body {
            Body::Diff(diff) => diffs.extend_from_slice(diff),
            Body::Ranges(lines) => ranges.extend(lines.iter().map(String::as_str)),
        }
    }
    let comments = ranges.first().map(|_| WHY_NO_TEXT).into_iter().chain(ranges.iter().copied());
    [comments.map(|line| format!("# {line}\n")).collect::<String>().into_bytes(), diffs].concat()
}
