//! Knowing withheld work again, wherever a stash, a rebase or a cherry-pick takes it.
//!
//! Work is known by how often each line occurs before and after it. That holds no position and no text.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::content::Content;

/// What was done to one file while agentmash was switched off.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Withheld {
    created: bool,
    /// A line's hash, and how many such lines the file had before and after.
    lines: BTreeSet<(u64, u32, u32)>,
}

/// How much may be said of a version of a file. Later ones allow less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Telling {
    Everything,
    /// That somebody changed the file, and not where or how.
    Name,
    Nothing,
}

/// A line of punctuation alone is in everybody's work. The whole content counts as one more line.
fn tally(content: &Content) -> HashMap<u64, u32> {
    let mut counts = HashMap::from([(content.state(), 1)]);
    let is_wordy = |line: &&[u8]| line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    for line in content.lines().filter(is_wordy) {
        let dense: Vec<u8> = line.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        *counts.entry(!xxh3_64(&dense)).or_default() += 1;
    }
    counts
}

fn count(tally: &HashMap<u64, u32>, line: u64) -> u32 {
    tally.get(&line).copied().unwrap_or(0)
}

impl Withheld {
    pub fn between(before: &Content, after: &Content) -> Self {
        let (old, new) = (tally(before), tally(after));
        let is_line = |hash: &&u64| ![before.state(), after.state()].contains(hash);
        let counted = old.keys().chain(new.keys()).filter(is_line);
        let mut lines: BTreeSet<_> =
            counted.map(|&line| (line, count(&old, line), count(&new, line))).collect();
        lines.retain(|(_, before, after)| before != after);
        if lines.is_empty() && before != after {
            lines.insert((after.state(), 0, 1));
        }
        Self { created: *before == Content::Absent && *after != Content::Absent, lines }
    }

    pub fn add(&mut self, more: Self) {
        self.created |= more.created;
        self.lines.extend(more.lines);
    }

    /// The same work in a file whose existence is no secret.
    pub fn lines_alone(self) -> Self {
        Self { created: false, ..self }
    }

    /// Whether all that lies between two versions is this work, or its undoing.
    pub fn accounts_for(&self, before: &Content, after: &Content) -> bool {
        let ours: BTreeSet<u64> = self.lines.iter().map(|(line, ..)| *line).collect();
        Self::between(before, after).lines.iter().all(|(line, ..)| ours.contains(line))
    }

    /// What may be said of `content`. What one of the `pushed` versions shows is no secret any more.
    pub fn telling(&self, content: &Content, pushed: &[Content]) -> Telling {
        if self.created && pushed.iter().all(|version| *version == Content::Absent) {
            return Telling::Nothing;
        }
        let (here, pushed) = (tally(content), pushed.iter().map(tally).collect::<Vec<_>>());
        let is_secret = |&(line, before, after): &(u64, u32, u32)| {
            let shows = |tally: &HashMap<u64, u32>| count(tally, line).cmp(&before) == after.cmp(&before);
            shows(&here) && !pushed.iter().any(shows)
        };
        if self.lines.iter().any(is_secret) { Telling::Name } else { Telling::Everything }
    }
}

/// A commit's subject without what `git revert` and `git commit --fixup` put around it.
pub fn bare_subject(subject: &str) -> &str {
    let subject = subject.trim();
    let prefixed = ["fixup! ", "squash! ", "amend! "].iter().find_map(|prefix| subject.strip_prefix(prefix));
    let quoted = || {
        ["Revert \"", "Reapply \""].iter().find_map(|start| subject.strip_prefix(start)?.strip_suffix('"'))
    };
    prefixed.or_else(quoted).map_or(subject, bare_subject)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(lines: &str) -> Content {
        Content::text(lines.replace(' ', "\n"))
    }

    #[test]
    fn work_is_known_among_other_changes_until_it_is_pushed_or_gone() {
        let (start, secret) = (text("a b }"), text("a secret } b }"));
        let work = Withheld::between(&start, &secret);
        let telling = |now: &str, pushed: &str| work.telling(&text(now), &[text(pushed)]);
        assert_eq!(telling("open b \tsecret", "a b }"), Telling::Name);
        assert_eq!(telling("a open } b }", "a b }"), Telling::Everything);
        assert_eq!(telling("open b secret", "secret"), Telling::Everything);
        assert!(work.accounts_for(&text("x"), &text("x secret")));
        assert!(!work.accounts_for(&start, &text("a secret open b }")));
    }

    #[test]
    fn a_deletion_a_reordering_and_a_binary_change_are_work_too() {
        for (before, after) in [
            (text("a b"), text("a")),
            (text("a b"), Content::Absent),
            (text("a b"), text("b a")),
            (Content::Opaque(1), Content::Opaque(2)),
        ] {
            let (work, pushed) = (Withheld::between(&before, &after), [before.clone()]);
            assert_eq!(work.telling(&after, &pushed), Telling::Name);
            assert_eq!(work.telling(&before, &pushed), Telling::Everything);
        }
    }

    #[test]
    fn a_new_files_name_is_a_secret_whatever_it_holds_later() {
        let work = Withheld::between(&Content::Absent, &text("a"));
        assert_eq!(work.telling(&text("b"), &[Content::Absent]), Telling::Nothing);
        assert_eq!(work.telling(&text("b"), &[text("a")]), Telling::Everything);
    }

    #[test]
    fn a_subject_is_found_inside_gits_wrappers() {
        assert_eq!(bare_subject("fixup! Revert \"Reapply \"Close it\"\""), "Close it");
        assert_eq!(bare_subject("Revert the parser"), "Revert the parser");
    }
}
