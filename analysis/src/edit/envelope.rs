//! Reads the `*** Begin Patch` format of `apply_patch`.

use std::collections::HashMap;

use super::{Change, FileChange, PatchError, PatchHunk, PatchLine, Reach};

/// The most sections for one file whose result is worked out.
const MAX_STEPS: usize = 16;

/// The changes between `*** Begin Patch` and `*** End Patch`. Text around the two is ignored.
pub fn parse_envelope(text: &str) -> Result<Vec<FileChange>, PatchError> {
    let mut lines = text.lines().zip(1..);
    lines.find(|(line, _)| line.trim() == "*** Begin Patch").ok_or(PatchError::NotAPatch)?;
    let mut files: Vec<FileChange> = Vec::new();
    while let Some((line, number)) = lines.next() {
        // Inside an update an indented marker is a line of context, unless nothing follows it.
        let updating = matches!(files.last(), Some(FileChange { change: Change::Patch(_), .. }));
        let marker = if updating { line.trim_end() } else { line.trim() };
        if marker == "*** End Patch"
            || (line.trim() == "*** End Patch" && lines.clone().all(|(line, _)| line.trim().is_empty()))
        {
            return Ok(by_file(files.into_iter().map(without_empty_hunks)));
        }
        let path = |header: &str| marker.strip_prefix(header).map(str::trim).filter(|path| !path.is_empty());
        let malformed = |expected| PatchError::Malformed { line: number, expected };
        if let Some(path) = path("*** Add File:") {
            files.push(FileChange::new(path, Change::Write(String::new())));
        } else if let Some(path) = path("*** Update File:") {
            files.push(FileChange::new(path, Change::Patch(Vec::new())));
        } else if let Some(path) = path("*** Delete File:") {
            files.push(FileChange::new(path, Change::Delete));
        } else if let Some(FileChange { change: Change::Patch(hunks), move_to, .. }) = files.last_mut() {
            match path("*** Move to:") {
                Some(path) => *move_to = Some(path.into()),
                None => extend(hunks, line).ok_or(malformed("`@@`, or start with a space, `+` or `-`"))?,
            }
        } else if let Some(FileChange { change: Change::Write(text), .. }) = files.last_mut()
            && let Some(added) = line.strip_prefix('+')
        {
            text.extend([added, "\n"]);
        } else if !marker.is_empty() {
            return Err(malformed("an Add File, Update File or Delete File header"));
        }
    }
    Err(PatchError::Truncated)
}

/// Makes one change of the sections for a path, up to one that moves it.
fn by_file(sections: impl Iterator<Item = FileChange>) -> Vec<FileChange> {
    let (mut files, mut places) = (Vec::<FileChange>::new(), HashMap::new());
    for FileChange { path, change, move_to } in sections {
        let at = *places.entry(path.clone()).or_insert(files.len());
        if move_to.is_some() {
            places.remove(&path);
        }
        let Some(file) = files.get_mut(at) else {
            files.push(FileChange { path, change, move_to });
            continue;
        };
        file.move_to = move_to;
        file.change = match (std::mem::replace(&mut file.change, Change::Keep), change) {
            (_, last @ (Change::Write(_) | Change::Delete)) => last,
            (Change::Steps(steps), last) if steps.len() < MAX_STEPS => {
                Change::Steps([steps, vec![last]].concat())
            }
            (Change::Steps(_) | Change::Opaque(_), _) => Change::Opaque(Reach::InPlace),
            (first, last) => Change::Steps(vec![first, last]),
        };
    }
    files
}

/// Adds one line to an update, or gives `None` when it cannot be part of one.
fn extend(hunks: &mut Vec<PatchHunk>, line: &str) -> Option<()> {
    let header = line.strip_prefix("@@");
    let open = hunks.last().is_some_and(|hunk| !hunk.at_end && (header.is_none() || hunk.lines.is_empty()));
    if !open {
        if line.trim().is_empty() {
            return Some(());
        }
        hunks.push(PatchHunk::default());
    }
    let hunk = hunks.last_mut()?;
    match header {
        Some(anchor) if anchor.trim().is_empty() => {}
        Some(anchor) => hunk.anchors.push(anchor.strip_prefix(' ').unwrap_or(anchor).to_owned()),
        None if line.trim_end() == "*** End of File" => hunk.at_end = true,
        None => hunk.lines.push(PatchLine::parse(line)?),
    }
    Some(())
}

fn without_empty_hunks(mut file: FileChange) -> FileChange {
    if let Change::Patch(hunks) = &mut file.change {
        hunks.retain(|hunk| !hunk.lines.is_empty());
        if hunks.is_empty() {
            file.change = Change::Keep;
        }
    }
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_file_is_read() {
        let text = "<<EOF\n*** Begin Patch\r\n*** Add File: /a b\n+a\n+\n*** Update File: b\n*** Move to: c\n\
                    *** Update File: d\n@@ fn f\n *** End Patch\n*** Delete File: e\n*** End Patch\nEOF";
        let lines = vec![PatchLine::Context("*** End Patch".into())];
        let hunk = PatchHunk { anchors: vec!["fn f".into()], lines, ..PatchHunk::default() };
        let files = vec![
            FileChange::new("/a b", Change::Write("a\n\n".into())),
            FileChange { move_to: Some("c".into()), ..FileChange::new("b", Change::Keep) },
            FileChange::new("d", Change::Patch(vec![hunk])),
            FileChange::new("e", Change::Delete),
        ];
        assert_eq!(parse_envelope(text), Ok(files));
    }

    #[test]
    fn sections_for_one_path_are_one_change() {
        let apply = |sections: &str| {
            let files = parse_envelope(&format!("*** Begin Patch\n{sections}*** End Patch")).unwrap();
            assert_eq!(files.len(), 1);
            let applied = files[0].change.apply(Some(b"a\nb\nc\n")).unwrap();
            (String::from_utf8(applied.text.unwrap()).unwrap(), applied.quoted)
        };
        assert_eq!(apply("*** Delete File: f\n*** Add File: f\n+d\n"), ("d\n".into(), vec![]));
        let (first, second) = ("*** Update File: f\n@@\n-a\n+x\n+y\n", "*** Update File: f\n@@\n-c\n+z\n");
        for sections in [[first, second], [second, first]] {
            assert_eq!(apply(&sections.concat()), ("x\ny\nb\nz\n".into(), vec![0..1, 2..3]));
        }
    }

    #[test]
    fn broken_envelopes_say_why() {
        assert_eq!(parse_envelope("hello"), Err(PatchError::NotAPatch));
        assert_eq!(parse_envelope("*** Begin Patch\n*** Add File: a\n+a"), Err(PatchError::Truncated));
        let stray = parse_envelope("*** Begin Patch\n*** Update File: a\né\n*** End Patch");
        assert!(matches!(stray, Err(PatchError::Malformed { line: 3, .. })));
    }
}
