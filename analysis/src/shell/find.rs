//! The files that `find` selects, and what it does to them.

use super::among;
use super::findings::Scope;
use super::programs::Call;
use super::word::Word;
use crate::hazard::{Files, Glob, State};

/// Parentheses are followed this deep.
const MAX_DEPTH: usize = 4;
/// A longer command is not followed, since each test is given a copy of those before it.
const MAX_WORDS: usize = 96;

enum Act<'a> {
    Print,
    Delete,
    Run(&'a [Word]),
}

struct Expression<'a, 'b> {
    scope: &'b Scope<'b>,
    words: &'a [Word],
    start: &'b Word,
    /// What `-prune` and the limits of depth leave of the files under `start`.
    reached: Files,
    acts: Vec<(Act<'a>, Files)>,
}

impl<'a> Call<'a, '_> {
    /// Each action with its files. `None` where a test depends on the disk, such as a file's age.
    fn found_by_find(&self) -> Option<Vec<(Act<'a>, Files)>> {
        if self.words.len() > MAX_WORDS {
            return None;
        }
        let words = &self.words[self.words.iter().take_while(|it| among("-H -L -P -E", &it.text)).count()..];
        let is_start = |word: &&Word| !word.text.starts_with('-') && !among("( !", &word.text);
        let (starts, words) = words.split_at(words.iter().take_while(is_start).count());
        let here = [Word::literal(".")];
        let mut all = Vec::new();
        for start in if starts.is_empty() { &here } else { starts } {
            let named = self.scope.named_by(start)?;
            let mut expression =
                Expression { scope: &self.scope, words, start, reached: named.within(), acts: Vec::new() };
            let matched = expression.either(0, &Files::EVERY).filter(|_| expression.words.is_empty())?;
            let Expression { reached, mut acts, .. } = expression;
            if acts.is_empty() {
                acts.push((Act::Print, matched));
            }
            all.extend(acts.into_iter().map(|(act, files)| (act, reached.clone().and(files))));
        }
        Some(all)
    }

    /// What `find` prints.
    pub fn find(&self) -> Option<Vec<Word>> {
        let printed = self.found_by_find()?.into_iter().filter(|(act, _)| matches!(act, Act::Print));
        Some(printed.map(|(_, files)| Word::listing(files)).collect())
    }

    pub fn find_and_act(&mut self) {
        for (act, files) in self.found_by_find().unwrap_or_default() {
            match act {
                Act::Print => (),
                Act::Delete => self.found.delete(self.text, files),
                Act::Run(command) => self.run_for(command, Some("{}"), vec![Word::listing(files)]),
            }
        }
    }
}

impl<'a> Expression<'a, '_> {
    fn next(&mut self) -> Option<&'a Word> {
        self.words.split_off_first()
    }

    fn eat(&mut self, names: &str) -> bool {
        self.words.first().is_some_and(|word| among(names, &word.text)) && self.next().is_some()
    }

    /// Alternatives joined by `-o`. `given` is what gets as far as them.
    fn either(&mut self, depth: usize, given: &Files) -> Option<Files> {
        let mut any = Vec::new();
        loop {
            let left = given.clone().except(Files::Any(any.clone()));
            let mut all = Vec::new();
            while self.words.first().is_some_and(|word| !among("-o -or )", &word.text)) {
                all.push(self.term(depth, &left.clone().and(Files::All(all.clone())))?);
            }
            any.push(Files::All(all));
            if !self.eat("-o -or") {
                return Some(Files::Any(any));
            }
        }
    }

    fn term(&mut self, depth: usize, given: &Files) -> Option<Files> {
        let (folder, name) = (Files::That(State::Folder), self.next().filter(|_| depth < MAX_DEPTH)?);
        Some(match name.text.as_str() {
            "(" => self.either(depth + 1, given).filter(|_| self.eat(")"))?,
            "!" | "-not" => Files::Not(Box::new(self.term(depth + 1, given)?)),
            "-name" => Files::Named(self.next()?.as_typed()?.to_owned(), Glob::Through),
            "-iname" => Files::Named(self.next()?.as_typed()?.to_owned(), Glob::AnyCase),
            "-path" | "-wholename" => {
                let pattern = self.next()?.as_typed()?;
                let start = self.scope.real_path(self.start)?;
                let own = format!("{}/", self.start.text.trim_end_matches('/'));
                let from_start =
                    |pattern: &str| Files::Matching(start.clone(), pattern.into(), Glob::Through);
                match (pattern.strip_prefix(&own), pattern.strip_prefix("*/")) {
                    (Some(rest), _) => from_start(rest),
                    (_, Some(rest)) => Files::Any(vec![from_start(rest), from_start(pattern)]),
                    _ => Files::Matching(self.scope.cwd.clone()?, pattern.to_owned(), Glob::Through),
                }
            }
            "-type" => match self.next()?.known()? {
                "d" => folder,
                "f" => Files::Not(Box::new(folder)),
                _ => return None,
            },
            "-maxdepth" | "-mindepth" => {
                let levels: usize = self.next()?.known()?.parse().ok()?;
                let start = self.scope.real_path(self.start)?;
                self.narrow(match levels.checked_sub(1) {
                    _ if name.text == "-maxdepth" => Files::Shallow(start, levels),
                    Some(above) => Files::Not(Box::new(Files::Shallow(start, above))),
                    None => Files::EVERY,
                })
            }
            "-prune" => {
                let pruned = given.clone().and(folder);
                self.narrow(Files::Not(Box::new(pruned.clone().within().except(pruned))))
            }
            "-print" | "-print0" => self.act(Act::Print, given),
            "-delete" => self.act(Act::Delete, given),
            "-exec" | "-execdir" => {
                let end = self.words.iter().position(|word| among("; +", &word.text))?;
                let command = &self.words[..end];
                self.words = &self.words[end + 1..];
                // Whether it succeeds, and so lets a later action run, is not known.
                self.act(Act::Run(command), given);
                Files::NONE
            }
            "-a" | "-and" | "-depth" | "-xdev" | "-mount" | "-true" => Files::EVERY,
            _ => return None,
        })
    }

    fn narrow(&mut self, to: Files) -> Files {
        self.reached = self.reached.clone().and(to);
        Files::EVERY
    }

    fn act(&mut self, act: Act<'a>, given: &Files) -> Files {
        self.acts.push((act, given.clone()));
        Files::EVERY
    }
}
