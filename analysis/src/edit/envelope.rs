//! Reads the `*** Begin Patch` format of `apply_patch`.

use super::{Change, FileChange, PatchError, PatchHunk, PatchLine};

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
            return Ok(files.into_iter().map(without_empty_hunks).collect());
        }
        let path = |header: &str| marker.strip_prefix(header).map(str::trim).filter(|path| !path.is_empty());
        let malformed = |expected| PatchError::Malformed { line: number, expected };
        if let Some(path) = path("*** Add File:") {
            files.push(FileChange::new(path, Change::Write(String::new())));
        } else if let Some(path) = path("*** Update File:") {
            files.push(FileChange::new(path, Change::Patch(Vec::new())));
        } else if let Some(path) = path("*** Delete File:") {
            files.push(FileChange::new(path, Change::Delete));
        } else {
            match files.last_mut() {
                Some(FileChange { change: Change::Patch(hunks), move_to, .. }) => {
                    match path("*** Move to:") {
                        Some(path) => *move_to = Some(path.into()),
                        None => {
                            extend(hunks, line).ok_or(malformed("`@@`, or start with a space, `+` or `-`"))?
                        }
                    }
                }
                Some(FileChange { change: Change::Write(text), .. }) if line.starts_with('+') => {
                    text.extend([&line[1..], "\n"]);
                }
                _ if marker.is_empty() => {}
                _ => return Err(malformed("an Add File, Update File or Delete File header")),
            }
        }
    }
    Err(PatchError::Truncated)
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
    fn broken_envelopes_say_why() {
        assert_eq!(parse_envelope("hello"), Err(PatchError::NotAPatch));
        assert_eq!(parse_envelope("*** Begin Patch\n*** Add File: a\n+a"), Err(PatchError::Truncated));
        let stray = parse_envelope("*** Begin Patch\n*** Update File: a\né\n*** End Patch");
        assert!(matches!(stray, Err(PatchError::Malformed { line: 3, .. })));
    }
}
