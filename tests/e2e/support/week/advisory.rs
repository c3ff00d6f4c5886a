//! What an advisory claims, read with as little regard to its wording as can be.

use super::stage::TRUNK;

const OPENING: &str = "[AgentMash";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    Conflict,
    /// It forecasts no conflict and has a name in backticks, so it may be about a break.
    Break,
    Neither,
}

pub struct Advisory<'a> {
    pub text: &'a str,
    /// The text without the code and the tasks that it quotes.
    own_words: String,
}

impl<'a> Advisory<'a> {
    pub fn all_in(note: &'a str) -> Vec<Self> {
        let starts = note.match_indices(OPENING).map(|(at, _)| at);
        let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([note.len()]).collect();
        let texts = bounds.windows(2).map(|pair| note[pair[0]..pair[1]].trim());
        texts.filter(|text| !text.is_empty()).map(Self::new).collect()
    }

    fn new(text: &'a str) -> Self {
        let (mut prose, mut fence) = (String::new(), None);
        for line in text.lines() {
            match fence {
                None if line.starts_with("```") => fence = Some(line),
                None => prose += &format!("{line}\n"),
                Some(opening) => fence = fence.filter(|_| line != opening),
            }
        }
        Self { text, own_words: outside(&prose.replace("\\\"", ""), '"') }
    }

    pub fn claim(&self) -> Claim {
        let words = outside(&self.own_words, '`').to_lowercase();
        if ["conflict", "conflicts", "conflicting"].iter().any(|word| has(&words, word)) {
            Claim::Conflict
        } else if self.own_words.contains('`') {
            Claim::Break
        } else {
            Claim::Neither
        }
    }

    /// A long path may have lost its start to an ellipsis.
    pub fn names_file(&self, path: &str) -> bool {
        let is_its_end = |(at, _)| has(&self.own_words, &format!("…{}", &path[at..]));
        has(&self.own_words, path) || path.char_indices().any(is_its_end)
    }

    pub fn names_branch(&self, branch: &str) -> bool {
        let is_named = |name: &str| has(&self.own_words, name);
        is_named(branch)
            || is_named(&format!("origin/{branch}"))
            || (branch == TRUNK && (is_named("trunk") || is_named("Trunk")))
    }
}

fn outside(text: &str, quote: char) -> String {
    text.split(quote).step_by(2).collect::<Vec<_>>().join(" ")
}

/// Whether `name` stands in `text` by itself, and not as part of a longer word, path or number.
fn has(text: &str, name: &str) -> bool {
    let is_part = |it: char| it.is_alphanumeric() || "/._-".contains(it);
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(is_part)
            && !text[at + name.len()..].trim_start_matches('.').starts_with(is_part)
    })
}
