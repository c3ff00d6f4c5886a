//! JSON as agents and other clients really write it.

use serde_json::Value;

/// Broken UTF-8 and halves of surrogate pairs become U+FFFD.
pub fn lenient_json(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(bytes).or_else(|_| {
        let mut bytes = bytes.to_vec();
        replace_lone_surrogates(&mut bytes);
        serde_json::from_str(&String::from_utf8_lossy(&bytes))
    })
}

/// JavaScript writes half of a surrogate pair when it cuts a string in the middle of a character.
fn replace_lone_surrogates(bytes: &mut [u8]) {
    let mut at = 0;
    while let Some(offset) = bytes.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        at += match (escaped_unit(bytes, at), escaped_unit(bytes, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                bytes[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            _ => 2,
        };
    }
}

fn escaped_unit(bytes: &[u8], at: usize) -> Option<u16> {
    let digits = bytes.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
