//! A `sed` script that changes lines by their numbers, which every `sed` carries out alike.

use std::ops::Range;

use super::apply::ApplyError;

/// These zero-based lines give way to a text. An empty range is the gap before that line.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct LineEdit {
    lines: Range<usize>,
    /// The last line that the script names. With a shorter file it would do something else.
    last: usize,
    text: String,
}

impl LineEdit {
    /// Reads one `a`, `c`, `d` or `i` after a line's number, or a range of them.
    pub fn of_sed(script: &str) -> Option<Self> {
        let (address, command) = script.split_at(script.find(|c: char| !c.is_ascii_digit() && c != ',')?);
        let (first, last) = address.split_once(',').unwrap_or((address, address));
        let (start, last) = (first.parse::<usize>().ok()?.checked_sub(1)?, last.parse::<usize>().ok()?);
        let (letter, rest) = command.split_at_checked(1).filter(|_| start < last)?;
        let (lines, text) = match letter {
            "d" if rest.is_empty() => (start..last, String::new()),
            "c" => (start..last, text_of(rest)?),
            "i" if start + 1 == last => (start..start, text_of(rest)?),
            "a" if start + 1 == last => (last..last, text_of(rest)?),
            _ => return None,
        };
        Some(Self { lines, last, text })
    }

    pub(super) fn apply(&self, content: &[u8]) -> Result<Vec<u8>, ApplyError> {
        let mut lines: Vec<&[u8]> = content.split_inclusive(|byte| *byte == b'\n').collect();
        // Programs differ in what they make of a last line with no end.
        if self.last > lines.len() || !content.ends_with(b"\n") {
            return Err(ApplyError::Opaque);
        }
        lines.splice(self.lines.clone(), [self.text.as_bytes()]);
        Ok(lines.concat())
    }
}

/// The text after a command, unless it has an escape or another command follows.
fn text_of(rest: &str) -> Option<String> {
    let text = rest.strip_prefix("\\\n").unwrap_or(rest.trim_start_matches(' '));
    let lines: Vec<&str> = text.split("\\\n").collect();
    (!text.is_empty() && !lines.iter().any(|line| line.contains(['\\', '\n'])))
        .then(|| lines.join("\n") + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(script: &str, text: &str) -> Option<String> {
        String::from_utf8(LineEdit::of_sed(script)?.apply(text.as_bytes()).ok()?).ok()
    }

    #[test]
    fn numbered_lines_are_changed_as_sed_does() {
        for (script, result) in [
            ("2d", "a\nc\n"),
            ("1,2c\\\n  x\\\n  y", "  x\n  y\nc\n"),
            ("1i x; y", "x; y\na\nb\nc\n"),
            ("3a x", "a\nb\nc\nx\n"),
        ] {
            assert_eq!(applied(script, "a\nb\nc\n").as_deref(), Some(result), "{script}");
        }
    }

    #[test]
    fn any_other_script_is_not_guessed_at() {
        for script in
            ["s/a/b/", "2", "0a x", "2,1d", "2,4c x", "1,2a x", "1d;3d", "1i x\n2d", "1c a\\tb", "$d", "1é"]
        {
            assert_eq!(applied(script, "a\nb\nc\n"), None, "{script}");
        }
        assert_eq!(applied("1a x", "a"), None);
    }
}
