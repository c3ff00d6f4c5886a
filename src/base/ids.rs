//! Identifiers in protocol 1's alphabet.

use analysis::record::RecordId;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

/// The length of a record's id.
pub const RECORD: usize = 22;

/// Whether `text` has the form of a room key.
pub fn is_key(text: &str) -> bool {
    text.strip_prefix("mash_").is_some_and(|rest| rest.len() >= 16 && analysis::protocol::body::is_id(rest))
}

pub fn encode(bytes: &[u8], length: usize) -> String {
    let mut text = URL_SAFE_NO_PAD.encode(bytes);
    text.truncate(length);
    text
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn random_bytes() -> std::io::Result<[u8; 32]> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(bytes)
}

pub fn random(length: usize) -> std::io::Result<String> {
    Ok(encode(&random_bytes()?, length))
}

/// The same for the same parts, so that an event seen twice is stored once.
pub fn derived(parts: &[&str]) -> String {
    encode(&Sha256::digest(parts.join("\0")), RECORD)
}

pub fn fresh_record() -> std::io::Result<RecordId> {
    random(RECORD).map(RecordId::new)
}

/// The id of a record that several processes may write, and that is to be stored once.
pub fn of_record(parts: &[&str]) -> RecordId {
    RecordId::new(derived(parts))
}
