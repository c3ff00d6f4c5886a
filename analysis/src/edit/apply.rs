//! Works out in memory what a file will hold after an edit.

use std::ops::Range;

use super::{Change, hunks, notebook, replace};
use crate::diff::{self, Lines};

pub(super) const BOM: &[u8] = b"\xEF\xBB\xBF";

/// A file after an edit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Applied {
    /// `None` when the file is deleted.
    pub text: Option<Vec<u8>>,
    /// The zero-based lines of the old file that the edit quotes, sorted and disjoint.
    pub quoted: Vec<Lines>,
}

/// Why the result of an edit is not known.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ApplyError {
    #[error("the result cannot be known before the command runs")]
    Opaque,
    #[error("the text to replace is not in the file")]
    NotFound,
    #[error("the file does not exist")]
    MissingFile,
    #[error("the notebook cannot be edited: {0}")]
    BadNotebook(String),
    #[error("the edit is too large to work out in time")]
    TooLarge,
}

impl Change {
    /// Applies the change as the real tool would. `before` is `None` for a missing file.
    pub fn apply(&self, before: Option<&[u8]>) -> Result<Applied, ApplyError> {
        let existing = || before.ok_or(ApplyError::MissingFile);
        let whole = |text| Applied { text, quoted: Vec::new() };
        let content = before.unwrap_or_default();
        let (bom, body) = content.split_at(if content.starts_with(BOM) { BOM.len() } else { 0 });
        let edited = match self {
            Self::Opaque(_) => return Err(ApplyError::Opaque),
            Self::Write(text) => return Ok(whole(Some(text.clone().into_bytes()))),
            Self::Append(text) => return Ok(whole(Some([content, text.as_bytes()].concat()))),
            Self::Lines(edit) => return edit.apply(existing()?).map(|text| whole(Some(text))),
            Self::Delete => return existing().map(|_| whole(None)),
            Self::Keep => return existing().map(|text| whole(Some(text.to_vec()))),
            Self::Steps(steps) => return in_turn(steps, before),
            Self::Cell(edit) => existing().and_then(|_| Ok((notebook::apply(edit, body)?, Vec::new()))),
            Self::Replace(replacements) => replace::apply(replacements, body),
            Self::Patch(hunks) => hunks::apply(hunks, body),
        };
        let (mut text, quoted) = match edited {
            Err(ApplyError::NotFound) if before.is_none() => return Err(ApplyError::MissingFile),
            other => other?,
        };
        if !text.starts_with(bom) {
            text.splice(..0, bom.iter().copied());
        }
        let narrow = |line: usize| u32::try_from(line).unwrap_or(u32::MAX);
        let quoted = quoted.iter().filter(|lines| !lines.is_empty());
        let quoted = quoted.map(|lines| narrow(lines.start)..narrow(lines.end));
        Ok(Applied { text: Some(text), quoted: diff::coalesce(quoted) })
    }
}

fn in_turn(steps: &[Change], before: Option<&[u8]>) -> Result<Applied, ApplyError> {
    fn lines(text: Option<&[u8]>) -> Vec<&[u8]> {
        text.unwrap_or_default().split_inclusive(|&byte| byte == b'\n').collect()
    }
    let (mut text, mut quoted) = (before.map(<[u8]>::to_vec), Vec::new());
    for step in steps {
        let hunks = diff::diff(&lines(before), &lines(text.as_deref()));
        let applied = step.apply(text.as_deref())?;
        quoted.extend(applied.quoted.iter().map(|lines| diff::backward(&hunks, lines)));
        text = applied.text;
    }
    Ok(Applied { text, quoted: diff::coalesce(quoted.into_iter().filter(|lines| !lines.is_empty())) })
}

/// New content, and the lines of the old content that were quoted, in any order.
pub(super) type Edited = (Vec<u8>, Vec<Range<usize>>);

/// Whether most lines end in CRLF.
pub(super) fn is_crlf(text: &[u8]) -> bool {
    text.contains(&b'\r')
        && 2 * text.windows(2).filter(|pair| pair == b"\r\n").count()
            > text.iter().filter(|&&byte| byte == b'\n').count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::Reach;

    #[test]
    fn whole_file_changes() {
        let text = |change: Change, before| change.apply(before).map(|applied| applied.text);
        assert_eq!(text(Change::Write("b".into()), Some(b"a")), Ok(Some(b"b".to_vec())));
        assert_eq!(text(Change::Append("b".into()), Some(b"a")), Ok(Some(b"ab".to_vec())));
        assert_eq!(text(Change::Append("b".into()), None), Ok(Some(b"b".to_vec())));
        assert_eq!(text(Change::Keep, Some(b"a")), Ok(Some(b"a".to_vec())));
        assert_eq!(text(Change::Delete, Some(b"a")), Ok(None));
        assert_eq!(text(Change::Delete, None), Err(ApplyError::MissingFile));
        assert_eq!(text(Change::Opaque(Reach::End), Some(b"a")), Err(ApplyError::Opaque));
    }
}
