//! The family of languages that a text is in, as far as it decides what is mere formatting.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// JavaScript and TypeScript.
    Script,
    Python,
    Rust,
    /// Go, and those of its kind in which `'a'` is a character and `"a"` a string.
    Go,
    /// Anything else, for which the rules are cautious.
    Other,
}

impl Dialect {
    /// Goes by how lines begin, since a file's name changes when it moves.
    pub(super) fn of(text: &[u8]) -> Self {
        let mut guess = Self::Other;
        for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            let starts = |words: &[&str]| words.iter().any(|word| line.starts_with(word.as_bytes()));
            let has = |part: &str| memchr::memmem::find(line, part.as_bytes()).is_some();
            if starts(&["<?php"]) || (starts(&["#!/"]) && has("sh")) {
                return Self::Other;
            } else if starts(&["fn ", "pub ", "pub(", "async fn ", "impl ", "impl<", "#[derive"])
                || (starts(&["use "]) && has("::"))
            {
                return Self::Rust;
            } else if starts(&["func ", "#include"])
                || (starts(&["package "]) && !has(" =") && line.len() < 80)
            {
                return Self::Go;
            } else if (starts(&["def ", "async def "]) && (line.ends_with(b":") || line.ends_with(b"(")))
                || (starts(&["class ", "elif "]) && line.ends_with(b":"))
                || (starts(&["from "]) && has(" import "))
            {
                return Self::Python;
            } else if starts(&["export "]) && line.get(7).is_some_and(|byte| !byte.is_ascii_uppercase())
                || (starts(&["import "]) && has(" from "))
                || starts(&["module.exports", "async function "])
            {
                return Self::Script;
            } else if starts(&["const ", "let ", "var ", "function ", "interface "]) || has("=>") {
                guess = Self::Script;
            }
        }
        guess
    }
}
