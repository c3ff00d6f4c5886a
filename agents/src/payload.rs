//! Reads one JSON object from a hook's input, without waiting for that input to end.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use analysis::text::lenient_json;
use serde_json::Value;

/// The most bytes that a payload may have.
pub const LIMIT: usize = 8 << 20;

const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the input is empty; a hook expects one JSON object on standard input")]
    Empty,
    #[error("the input ended after {0} bytes, in the middle of its JSON object")]
    Truncated(usize),
    #[error("the input is not a JSON object")]
    NotAnObject,
    #[error("the payload is larger than the limit of {} MiB, so it was discarded", LIMIT >> 20)]
    TooLarge,
    #[error("the input is not valid JSON: {0}")]
    Malformed(serde_json::Error),
    #[error("the input could not be read: {0}")]
    Io(#[from] io::Error),
}

/// Returns as soon as the object's closing brace has arrived.
///
/// An object over [`LIMIT`] is still read to its end, so that the agent's write does not fail.
pub fn read(input: impl Read) -> Result<Value, PayloadError> {
    let mut input = BufReader::with_capacity(64 << 10, input);
    let (mut framer, mut kept, mut size) = (Framer::default(), Vec::new(), 0_usize);
    loop {
        let chunk = match input.fill_buf() {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            other => other?,
        };
        let length = chunk.len();
        match (length, size) {
            (0, 0) => return Err(PayloadError::Empty),
            (0, ..=LIMIT) => return Err(PayloadError::Truncated(size)),
            (0, _) => return Err(PayloadError::TooLarge),
            _ => {}
        }
        let chunk = if size == 0 { from_opening_brace(chunk)? } else { chunk };
        let end = framer.find_end(chunk);
        let part = &chunk[..end.unwrap_or(chunk.len())];
        size = size.saturating_add(part.len());
        match (size <= LIMIT, end) {
            (true, _) => kept.extend_from_slice(part),
            (false, Some(_)) => return Err(PayloadError::TooLarge),
            (false, None) => (),
        }
        if end.is_some() {
            return lenient_json(&kept).map_err(PayloadError::Malformed);
        }
        input.consume(length);
    }
}

/// Skips blanks and a byte order mark. It goes byte by byte because a mark can be split between reads.
fn from_opening_brace(chunk: &[u8]) -> Result<&[u8], PayloadError> {
    let padding = chunk.iter().take_while(|byte| byte.is_ascii_whitespace() || BOM.contains(byte)).count();
    match &chunk[padding..] {
        rest @ ([] | [b'{', ..]) => Ok(rest),
        _ => Err(PayloadError::NotAnObject),
    }
}

/// Finds where an object ends, in constant memory.
#[derive(Default)]
struct Framer {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Framer {
    /// The offset just past the closing brace, if it is in this chunk.
    fn find_end(&mut self, chunk: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < chunk.len() {
            if self.escaped {
                self.escaped = false;
            } else if self.in_string {
                at += memchr::memchr2(b'"', b'\\', &chunk[at..])?;
                self.escaped = chunk[at] == b'\\';
                self.in_string = self.escaped;
            } else {
                match chunk[at] {
                    b'"' => self.in_string = true,
                    b'{' => self.depth += 1,
                    b'}' if self.depth <= 1 => return Some(at + 1),
                    b'}' => self.depth -= 1,
                    _ => {}
                }
            }
            at += 1;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Gives a byte at a time, and fails where a pipe that stays open would block.
    struct OpenPipe<'a>(&'a [u8]);

    impl Read for OpenPipe<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            assert!(!self.0.is_empty(), "waited for more input");
            self.0.read(&mut buffer[..1])
        }
    }

    #[track_caller]
    fn check(input: &[u8], expected: Value) {
        assert_eq!(read(input).unwrap(), expected);
        assert_eq!(read(OpenPipe(input)).unwrap(), expected);
    }

    #[test]
    fn an_object_is_returned_once_it_is_complete() {
        check(b"{}", json!({}));
        check(b"\xEF\xBB\xBF \r\n{\"a\":[{}]}", json!({"a": [{}]}));
        check(br#"{"a":"}\"{\\"}"#, json!({"a": "}\"{\\"}));
        check(b"{\"a\":1}{ more", json!({"a": 1}));
    }

    #[test]
    fn bad_characters_are_replaced() {
        check(b"{\"a\":\"x\xFFy\"}", json!({"a": "x\u{fffd}y"}));
        check(br#"{"a":"\ud83d","b":"\ude00\ud83d\ude00"}"#, json!({"a": "\u{fffd}", "b": "\u{fffd}😀"}));
        check(br#"{"a":"\\ud83d\ud83d\n"}"#, json!({"a": "\\ud83d\u{fffd}\n"}));
    }

    #[test]
    fn each_fault_has_its_own_error() {
        let error = |input: &str| read(input.as_bytes()).unwrap_err();
        assert!(matches!(error(""), PayloadError::Empty));
        assert!(matches!(error("\u{feff}\n"), PayloadError::Empty));
        assert!(matches!(error("{\"a\":\"}"), PayloadError::Truncated(7)));
        assert!(matches!(error("[{}]"), PayloadError::NotAnObject));
        assert!(matches!(error("{a\\}"), PayloadError::Malformed(_)));
        let deep = format!("{{\"a\":{}}}", "[".repeat(100_000));
        assert!(matches!(error(&deep), PayloadError::Malformed(_)));
    }

    #[test]
    fn a_payload_over_the_limit_is_drained_and_refused() {
        let sized = |size: usize| {
            let filler = io::repeat(b'x').take(size as u64 - 8);
            b"{\"a\":\"".chain(filler).chain(&b"\"}"[..])
        };
        assert_eq!(read(sized(LIMIT)).unwrap()["a"].as_str().unwrap().len(), LIMIT - 8);
        for size in [LIMIT + 1, 50 << 20] {
            let mut input = sized(size);
            assert!(matches!(read(input.by_ref().chain(OpenPipe(b""))), Err(PayloadError::TooLarge)));
            assert_eq!(input.read(&mut [0]).unwrap(), 0);
        }
    }
}
