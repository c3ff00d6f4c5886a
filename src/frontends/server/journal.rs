//! The server's log: one JSON object a line on standard error.
//!
//! Callers give routes by their pattern and rooms by their ref, never a URL, a header or a body.

use std::io::Write;

use analysis::protocol::joined;
use serde_json::{Value, json};

fn write(level: &str, message: &str, fields: Value) {
    let head =
        json!({"time": analysis::time::iso(crate::base::clock::now()), "level": level, "message": message});
    let _ = std::io::stderr().write_all(format!("{}\n", joined(head, fields)).as_bytes());
}

pub fn info(message: &str, fields: Value) {
    write("info", message, fields);
}

pub fn warn(message: &str, fields: Value) {
    write("warn", message, fields);
}

pub fn error(message: &str, cause: &anyhow::Error) {
    write("error", message, json!({"cause": analysis::text::mask(&format!("{cause:#}"))}));
}
