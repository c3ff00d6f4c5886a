//! What must hold for any input to each of our parsers. libFuzzer and the end-to-end tests run the same checks.
//!
//! A check panics when a property fails. None runs a command or opens a file that its input names.

mod edits;
mod footprint;
mod payload;
mod settings;
mod shell;
mod stretch;
mod text;
mod values;
mod wire;

use std::fs;
use std::path::Path;

pub struct Target {
    pub name: &'static str,
    pub check: fn(&[u8]),
    /// The dictionary, with `¦` between its words.
    words: &'static str,
}

pub const ALL: [&Target; 13] = [
    &edits::PATCH,
    &edits::REWRITE,
    &shell::SHELL,
    &shell::RULES,
    &payload::PAYLOAD,
    &settings::JSON,
    &settings::TOML,
    &settings::YAML,
    &footprint::FOOTPRINT,
    &text::TEXT,
    &text::OUTLINE,
    &wire::INTAKE,
    &stretch::STRETCH,
];

pub fn named(name: &str) -> Option<&'static Target> {
    ALL.into_iter().find(|target| target.name == name)
}

impl Target {
    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        self.words.split('¦').chain(["\n", "\r\n", "\x0C", "é", "\u{FEFF}", "\u{A0}", "\u{2028}"])
    }

    /// The inputs in `seeds/<name>.jsonl`, one JSON string to a line. `top` is the project's folder.
    pub fn seeds(&self, top: &Path) -> Vec<Vec<u8>> {
        let lines = fs::read_to_string(top.join(format!("tests/fuzz/seeds/{}.jsonl", self.name))).unwrap();
        let mut seeds: Vec<String> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        if self.name == payload::PAYLOAD.name {
            seeds.extend(payload::recorded(&top.join("agents/tests-data")));
        }
        seeds.into_iter().map(String::into_bytes).collect()
    }
}

/// An input's parts, which have form feeds between them. Those that it lacks are empty.
fn parts<const N: usize>(input: &[u8]) -> [&[u8]; N] {
    let mut parts = input.splitn(N, |&byte| byte == 0x0C);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn texts<const N: usize>(input: &[u8]) -> [String; N] {
    parts(input).map(|part| String::from_utf8_lossy(part).into_owned())
}

/// The choice with this name. Any other name picks one too, so that no input is wasted.
fn pick<'a, T>(choices: &'a [(String, T)], name: &str) -> &'a (String, T) {
    let by_chance = || &choices[name.bytes().map(usize::from).sum::<usize>() % choices.len()];
    choices.iter().find(|(known, _)| known == name).unwrap_or_else(by_chance)
}
