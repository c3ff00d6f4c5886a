//! Turns words into paths, and collects what a line does to each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::expand::Variables;
use super::word::Word;
use super::{Effect, Machine, Script, Transfer};
use crate::edit::{Change, FileChange, Reach};
use crate::hazard::{Files, Hazard};

const MAX_PATH_BYTES: usize = 1024;

/// Where a command runs, and how sure it is to run exactly once.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    /// `None` after a `cd` to somewhere unknown.
    pub cwd: Option<PathBuf>,
    pub home: Option<&'a Path>,
    pub machine: &'a dyn Machine,
    pub variables: Variables,
    pub conditional: bool,
    pub repeated: bool,
    pub depth: usize,
}

impl Scope<'_> {
    /// The path a word stands for, when that is certain.
    pub fn resolve(&self, word: &Word) -> Option<PathBuf> {
        let text = word.text.as_str();
        if word.expands || matches!(text, "" | "-") || text.contains(['\n', '\0']) || text.contains("://") {
            return None;
        }
        let path = match text.strip_prefix('~').filter(|_| word.tilde) {
            Some("") => self.home?.to_owned(),
            Some(rest) => self.home?.join(rest.strip_prefix('/')?),
            None if Path::new(text).has_root() => crate::path::native(text),
            None => self.cwd.as_ref()?.join(text),
        };
        (path.as_os_str().len() <= MAX_PATH_BYTES).then(|| normalised(&path))
    }

    /// The path of a file that could be someone's work.
    pub fn file(&self, word: &Word) -> Option<PathBuf> {
        self.resolve(word).filter(|path| {
            !is_device(path) && !path.iter().any(|part| part == ".git" || part == "node_modules")
        })
    }
}

/// `/dev/shm` is an ordinary file system, and can hold a checkout.
pub(super) fn is_device(path: &Path) -> bool {
    path.starts_with("/dev") && !path.starts_with("/dev/shm")
}

pub(super) fn normalised(path: &Path) -> PathBuf {
    let mut out = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(out.pop()),
            other => out.push(other),
        }
    }
    out
}

/// Paths in the order they were first seen.
#[derive(Default)]
pub(super) struct Paths {
    list: Vec<PathBuf>,
    seen: BTreeSet<PathBuf>,
}

impl Paths {
    pub fn extend(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.list.extend(paths.into_iter().filter(|path| self.seen.insert(path.clone())));
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub guesses: Paths,
    pub reads: Paths,
    pub named: Paths,
    pub dirs: Paths,
    /// Files that the line has read as input so far.
    pub inputs: BTreeSet<PathBuf>,
    /// The targets of redirections as they are spelled, so that `"$tmp"` is recognised later.
    pub outputs: BTreeSet<String>,
    /// The length of the line, and of all that inner shells have been given so far.
    pub parsed_bytes: usize,
    /// How many commands have been followed. Loops multiply them.
    pub steps: usize,
    pub hazards: Vec<Hazard>,
    /// An earlier command of the line may have made a branch that does not exist yet.
    pub makes_refs: bool,
    /// The repositories and worktrees that the line makes. Nobody has work in them yet.
    pub new_checkouts: Vec<PathBuf>,
    /// The files into which the line has saved a patch, each with the files whose uncommitted changes it holds.
    pub patches: BTreeMap<PathBuf, Files>,
    writes: Vec<Option<FileChange>>,
    write_index: BTreeMap<PathBuf, usize>,
    transfers: Vec<Transfer>,
    destinations: BTreeSet<PathBuf>,
    effect: Option<Effect>,
}

impl Findings {
    pub fn raise(&mut self, effect: Effect) {
        self.effect = self.effect.max(Some(effect));
    }

    /// Whether the disk is still as it was before the line.
    pub fn has_only_read(&self) -> bool {
        self.effect <= Some(Effect::ReadOnly)
    }

    pub fn guess<'w>(&mut self, scope: &Scope, words: impl IntoIterator<Item = &'w Word>) {
        self.guesses.extend(words.into_iter().filter_map(|word| scope.file(word)));
    }

    /// Records the words of a command that may write any file it names.
    pub fn name<'w>(&mut self, scope: &Scope, words: impl IntoIterator<Item = &'w Word>) {
        self.named.extend(words.into_iter().filter_map(|word| match word.text.split_once('=') {
            Some((key, _)) if !key.contains('/') => scope.file(&word.tail(key.len() + 1)),
            _ if word.text.starts_with('-') => None,
            _ => scope.file(word),
        }));
    }

    pub fn write<'w>(&mut self, scope: &Scope, targets: impl IntoIterator<Item = &'w Word>, change: &Change) {
        for path in targets.into_iter().filter_map(|target| scope.file(target)) {
            self.record(scope, FileChange::new(path, change.clone()));
        }
    }

    pub fn record(&mut self, scope: &Scope, mut file: FileChange) {
        self.named.extend([file.path.clone()].into_iter().chain(file.move_to.clone()));
        match file.change {
            Change::Opaque(Reach::Whole) if self.inputs.contains(&file.path) => {
                file.change = Change::Opaque(Reach::InPlace);
            }
            Change::Append(_) if scope.repeated => file.change = Change::Opaque(Reach::End),
            Change::Lines(_) if scope.repeated => file.change = Change::Opaque(Reach::InPlace),
            _ => {}
        }
        if self.destinations.contains(&file.path) {
            file.change = combined(Change::Opaque(Reach::Whole), file.change, !scope.conditional);
        }
        let index = *self.write_index.entry(file.path.clone()).or_insert(self.writes.len());
        if index == self.writes.len() {
            self.writes.push(None);
        }
        if let Some(earlier) = self.writes[index].take() {
            file.change = combined(earlier.change, file.change, !scope.conditional);
            file.move_to = file.move_to.or(earlier.move_to);
        }
        self.writes[index] = Some(file);
    }

    pub fn transfer(&mut self, scope: &Scope, sources: &[&Word], destination: &Word, moves: bool) {
        let Some(target) = scope.file(destination) else {
            // A file that is moved to an unknown place is still gone from here.
            return self.guess(scope, sources.iter().copied().filter(|_| moves));
        };
        let paths: Vec<PathBuf> = sources.iter().filter_map(|source| scope.file(source)).collect();
        let from_output = matches!(sources, [source] if self.outputs.contains(&source.text));
        if from_output && self.inputs.contains(&target) {
            if let Some(&index) = paths.first().filter(|_| moves).and_then(|path| self.write_index.get(path))
            {
                self.writes[index] = None;
            }
            return self.record(scope, FileChange::new(target, Change::Opaque(Reach::InPlace)));
        }
        if self.write_index.contains_key(&target) {
            self.record(scope, FileChange::new(target.clone(), Change::Opaque(Reach::Whole)));
        }
        self.destinations.insert(target.clone());
        if paths.is_empty() {
            self.guesses.extend([target]);
        } else {
            self.transfers.push(Transfer { sources: paths, destination: target, moves });
        }
    }

    pub fn finish(mut self) -> Script {
        self.named.extend(self.guesses.list.iter().cloned());
        self.guesses.list.retain(|path| !self.write_index.contains_key(path));
        Script {
            writes: self.writes.into_iter().flatten().collect(),
            guesses: self.guesses.list,
            transfers: self.transfers,
            reads: self.reads.list,
            parts: Vec::new(),
            named: self.named.list,
            dirs: self.dirs.list,
            hazards: self.hazards,
            effect: self.effect.unwrap_or(Effect::ReadOnly),
        }
    }
}

/// One change that covers two in a row. The result is exact only if the second is `certain` to follow.
fn combined(first: Change, second: Change, certain: bool) -> Change {
    let reach = match (reach_of(&first), reach_of(&second)) {
        (Reach::Whole, _) | (_, Reach::Whole) => Reach::Whole,
        (Reach::End, Reach::End) => Reach::End,
        _ => Reach::InPlace,
    };
    match (first, second) {
        (Change::Delete, Change::Delete) => Change::Delete,
        _ if !certain => Change::Opaque(reach),
        (_, last @ (Change::Write(_) | Change::Delete)) => last,
        (Change::Write(text), Change::Append(more)) => Change::Write(text + &more),
        (Change::Append(text), Change::Append(more)) => Change::Append(text + &more),
        (Change::Delete, Change::Append(text)) => Change::Write(text),
        _ => Change::Opaque(reach),
    }
}

fn reach_of(change: &Change) -> Reach {
    match change {
        Change::Opaque(reach) => *reach,
        Change::Write(_) | Change::Delete => Reach::Whole,
        Change::Append(_) => Reach::End,
        _ => Reach::InPlace,
    }
}
