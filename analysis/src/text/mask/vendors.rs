//! The key formats of particular services, from the rules that the `redact-secret` crate maintains.

use std::ops::Range;
use std::sync::LazyLock;

use redact_secret::{BuiltInRegistry, DefaultPolicy};

use super::HIDDEN;

/// Some rules take quadratic time, so they see this many bytes at once.
const WINDOW: usize = 1024;

/// Windows overlap by more than the length of a key and the words that name it.
const STEP: usize = 768;

const MIN_KEY_BYTES: usize = 12;

static RULES: LazyLock<Option<BuiltInRegistry>> = LazyLock::new(|| BuiltInRegistry::with_built_in().ok());

pub fn windows(text: &str) -> impl Iterator<Item = Range<usize>> {
    (0..text.len())
        .step_by(STEP)
        .map(|start| text.floor_char_boundary(start)..text.floor_char_boundary(start + WINDOW))
}

pub fn find(text: &str, window: Range<usize>, secrets: &mut Vec<Range<usize>>) {
    // Every edit's hook masks a tool's name and a short summary, and need not load the rules for those.
    if text[window.clone()].split_whitespace().all(|word| word.len() < MIN_KEY_BYTES) {
        return;
    }
    let Some(Ok(findings)) = RULES.as_ref().map(|rules| rules.scan(&text[window.clone()], &DefaultPolicy))
    else {
        // Text that cannot be checked is not let through.
        return secrets.push(window);
    };
    let found =
        findings.iter().map(|found| window.start + found.range().start()..window.start + found.range().end());
    secrets.extend(found.filter(|found| !text[found.clone()].contains(HIDDEN.trim_matches(['[', ']']))));
}
