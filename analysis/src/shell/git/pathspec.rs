//! The files that git's pathspecs stand for.

use crate::hazard::{Files, Glob};
use crate::shell::expand::is_wild;
use crate::shell::programs::Call;
use crate::shell::word::Word;

/// Set, as by `--literal-pathspecs`, when no character of a pathspec is special.
pub const LITERAL: &str = "GIT_LITERAL_PATHSPECS";

impl Call<'_, '_> {
    /// With no pathspec, the folder that the command runs in.
    pub fn pathspecs_or_here(&self, words: &[&Word]) -> Option<Files> {
        match words {
            [] => Some(Files::under(self.scope.real_cwd()?)),
            words => Some(self.pathspecs(words)),
        }
    }

    /// With no pathspec, the whole checkout.
    pub fn pathspecs_or_all(&self, words: &[&Word]) -> Files {
        if words.is_empty() { Files::EVERY } else { self.pathspecs(words) }
    }

    /// One whose value is not known stands for no file.
    pub fn pathspecs(&self, words: &[&Word]) -> Files {
        let (mut included, mut excluded) = (Vec::new(), Vec::new());
        for word in words {
            let (excludes, files) = self.pathspec(word).unwrap_or((false, Files::NONE));
            if excludes { &mut excluded } else { &mut included }.push(files.within());
        }
        if included.is_empty() && !excluded.is_empty() {
            included.extend(self.pathspecs_or_here(&[]));
        }
        Files::Any(included).except(Files::Any(excluded))
    }

    fn pathspec(&self, word: &Word) -> Option<(bool, Files)> {
        let text = match word.known() {
            Some(text) if self.scope.recall(LITERAL).is_none() => text,
            _ if word.many.is_some() && !word.text.starts_with(':') && word.text.contains('/') => {
                return Some((false, self.scope.named_by(word)?));
            }
            // Where the shell finds nothing for a glob, git gets it, and looks in the folders below too.
            None if !word.tilde && word.as_typed().is_some() => &word.text,
            _ => return Some((false, self.scope.named_by(word)?)),
        };
        let (magic, pattern) = match text.strip_prefix(":(").and_then(|rest| rest.split_once(')')) {
            Some(long) => long,
            None if text.starts_with(':') => {
                let pattern = text[1..].trim_start_matches(['/', '!', '^']);
                (&text[1..text.len() - pattern.len()], pattern.strip_prefix(':').unwrap_or(pattern))
            }
            None => ("", text),
        };
        let has = |long: &str, short: &[char]| {
            magic.split(',').any(|word| word == long) || (!text.starts_with(":(") && magic.contains(short))
        };
        let mut scope = self.scope.clone();
        if has("top", &['/']) {
            scope.cwd = scope.machine.top(scope.cwd.as_deref()?);
        }
        let pattern = if pattern.is_empty() { "." } else { pattern };
        let (excludes, is_literal) = (has("exclude", &['!', '^']), has("literal", &[]));
        if has("icase", &[]) && !is_literal {
            return Some((excludes, Files::Matching(scope.real_cwd()?, pattern.into(), Glob::AnyCase)));
        }
        let glob = if has("glob", &[]) { Glob::Parts } else { Glob::Through };
        let matching =
            (!is_literal && is_wild(pattern)).then(|| scope.matching(pattern, false, glob)).flatten();
        let files = scope.named_by(&Word::literal(pattern)).into_iter().chain(matching).collect();
        Some((excludes, Files::Any(files)))
    }
}
