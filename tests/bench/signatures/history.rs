//! The commits that change a declaration which other files import, and a checkout in which to apply part of one.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use super::outline::{Language, Mentions, Name, Shapes};
use crate::support::World;

/// These keep a sweeping commit, or a type that every file imports, from outweighing the rest.
const MOST_FILES_IN_A_COMMIT: usize = 20;
const MOST_CHANGES_OF_A_COMMIT: usize = 3;
const MOST_UPDATED_USERS: usize = 4;
const MOST_OTHER_USERS: usize = 2;
/// Most changes make their commit update no user. One in this many of those is taken, to leave time for breaks.
const QUIET_CHANGES: u64 = 4;

pub struct Checkout<'a> {
    world: &'a World,
    pub path: PathBuf,
}

impl<'a> Checkout<'a> {
    /// An empty repository that reads the objects of `source`.
    pub fn new(world: &'a World, source: &Path, name: &str) -> Self {
        let path = world.root.join(name);
        let objects = world.sh(source, "git rev-parse --path-format=absolute --git-path objects");
        world.borrow_objects(&path, Path::new(&objects));
        Self { world, path }
    }

    /// Another worktree of this repository.
    pub fn beside(&self, name: &str, commit: &str) -> Self {
        let path = self.world.root.join(name);
        self.git(&["worktree", "add", "-q", "--detach", path.to_str().unwrap(), commit]);
        Self { world: self.world, path }
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.world.run(self.world.command("git", &self.path).args(args), b"").ok().stdout
    }

    /// Puts `branch` at the parent of `commit`, and stages the commit's version of `applied`.
    pub fn apply(&self, branch: &str, commit: &str, applied: &[String]) {
        self.git(&["checkout", "-qfB", branch, &format!("{commit}^")]);
        if !applied.is_empty() {
            let restore =
                ["--literal-pathspecs", "restore", "--staged", "--worktree", "--source", commit, "--"];
            self.git(&Vec::from_iter(restore.into_iter().chain(applied.iter().map(String::as_str))));
        }
    }
}

/// What one commit does to the declarations of one file.
pub struct Change {
    pub commit: String,
    pub file: String,
    /// Every path that the commit touches, and those of them that are new source files.
    pub touched: Vec<String>,
    pub added: Vec<String>,
    /// The tokens that the changed declarations gain or lose.
    pub words: BTreeSet<String>,
    pub users: Vec<User>,
}

pub struct User {
    pub path: String,
    /// The changed declarations that it imports.
    pub names: Vec<String>,
    pub updated: bool,
    /// The files of the commit which no longer declare something that it uses.
    pub loses_from: Vec<String>,
}

/// The declarations of one file that a commit changes, and those that it takes away.
struct Difference {
    file: String,
    changed: Vec<Name>,
    removed: Vec<Name>,
    words: BTreeSet<String>,
}

pub struct History<'a> {
    repo: &'a Checkout<'a>,
    language: Language,
    /// Where declarations and users are looked for, as git's pathspecs.
    paths: Vec<&'a str>,
    shapes: HashMap<String, Rc<Shapes>>,
}

impl<'a> History<'a> {
    pub fn new(repo: &'a Checkout<'a>, language: Language, paths: Vec<&'a str>) -> Self {
        Self { repo, language, paths, shapes: HashMap::new() }
    }

    /// Newest first, without merges or a first commit.
    pub fn commits(&self, tip: &str) -> Vec<String> {
        let list = ["rev-list", "--min-parents=1", "--max-parents=1", tip, "--"];
        self.repo.git(&[&list[..], &self.paths].concat()).lines().map(str::to_owned).collect()
    }

    pub fn changes(&mut self, commit: &str) -> Vec<Change> {
        let mut sources = self.touched(commit, &self.paths);
        sources.retain(|file| Language::of(&file.path) == Some(self.language));
        if sources.len() > MOST_FILES_IN_A_COMMIT {
            return Vec::new();
        }
        let differences: Vec<_> = sources.iter().filter_map(|file| self.difference(file)).collect();
        let paths = |status| sources.iter().filter(move |file| file.status == status).map(|file| &file.path);
        let (modified, deleted) = (Vec::from_iter(paths("M")), Vec::from_iter(paths("D")));
        let change = |difference: &Difference| {
            let mut candidates = self.files_that_spell(commit, &difference.changed);
            candidates.retain(|path| *path != difference.file && !deleted.contains(&path));
            candidates.sort_by_key(|path| xxh3_64(format!("{commit}{path}").as_bytes()));
            let (updated, others): (Vec<_>, Vec<_>) =
                candidates.iter().partition(|path| modified.contains(path));
            let pick = |paths: Vec<&String>, updated, most| {
                let read = |path: &String| self.user(commit, path, updated, difference, &differences);
                let mut users: Vec<_> = paths.into_iter().filter_map(read).take(3 * most).collect();
                users.sort_by_key(|(spells, _)| !spells);
                Vec::from_iter(users.into_iter().map(|(_, user)| user).take(most))
            };
            let mut users = pick(updated, true, MOST_UPDATED_USERS);
            if !users.is_empty() || xxh3_64(commit.as_bytes()).is_multiple_of(QUIET_CHANGES) {
                users.extend(pick(others, false, MOST_OTHER_USERS));
            }
            (!users.is_empty()).then(|| Change {
                commit: commit.to_owned(),
                file: difference.file.clone(),
                touched: self.touched(commit, &[]).into_iter().map(|file| file.path).collect(),
                added: paths("A").cloned().collect(),
                words: difference.words.clone(),
                users,
            })
        };
        let changed = differences.iter().filter(|difference| !difference.changed.is_empty());
        changed.filter_map(change).take(MOST_CHANGES_OF_A_COMMIT).collect()
    }

    fn touched(&self, commit: &str, paths: &[&str]) -> Vec<Touched> {
        let raw =
            self.repo.git(&[&["diff-tree", "-r", "-z", "--no-commit-id", commit, "--"], paths].concat());
        let fields: Vec<&str> = raw.split_terminator('\0').collect();
        let read = |entry: &[&str]| {
            let [_, _, old, new, status] = entry[0].split(' ').collect::<Vec<_>>()[..] else {
                panic!("{entry:?}")
            };
            let [path, old, new, status] = [entry[1], old, new, status].map(str::to_owned);
            Touched { path, old, new, status }
        };
        fields.chunks(2).map(read).collect()
    }

    fn difference(&mut self, file: &Touched) -> Option<Difference> {
        let (old, new) = match file.status.as_str() {
            "M" => (self.shapes(&file.path, &file.old), self.shapes(&file.path, &file.new)),
            "D" => (self.shapes(&file.path, &file.old), Rc::default()),
            _ => return None,
        };
        let differing = old.0.iter().filter(|(name, shape)| new.0.get(name) != Some(shape));
        let (changed, removed): (Vec<_>, _) =
            differing.map(|(name, _)| name.clone()).partition(|name| new.0.contains_key(name));
        let mut gains = HashMap::<&str, i32>::new();
        for (shapes, gain) in [(&old, -1), (&new, 1)] {
            let words = changed.iter().flat_map(|name| shapes.0[name].split(' '));
            words.for_each(|word| *gains.entry(word).or_default() += gain);
        }
        let words =
            gains.into_iter().filter(|(_, gain)| *gain != 0).map(|(word, _)| word.to_owned()).collect();
        Some(Difference { file: file.path.clone(), changed, removed, words })
    }

    fn shapes(&mut self, path: &str, blob: &str) -> Rc<Shapes> {
        let read = || Rc::new(Shapes::of(path, &self.repo.git(&["cat-file", "blob", blob])));
        self.shapes.entry(blob.to_owned()).or_insert_with(read).clone()
    }

    /// As they were before the commit.
    fn files_that_spell(&self, commit: &str, names: &[Name]) -> Vec<String> {
        let parent = format!("{commit}^");
        let mut grep = self.repo.world.command("git", &self.repo.path);
        grep.args(["grep", "-lzwFI"]).args(names.iter().flat_map(|name| ["-e", &name.item]));
        let found = self.repo.world.run(grep.args([&parent, "--"]).args(&self.paths), b"");
        assert!(matches!(found.code, Some(0 | 1)), "{found:?}");
        let paths = found.stdout.split_terminator('\0').map(|entry| entry[parent.len() + 1..].to_owned());
        paths.filter(|path| Language::of(path) == Some(self.language)).collect()
    }

    /// The file as a user of `difference`, if it is one, and whether it spells a changed name in full.
    fn user(
        &self,
        commit: &str,
        path: &str,
        updated: bool,
        difference: &Difference,
        all: &[Difference],
    ) -> Option<(bool, User)> {
        let text = self.repo.git(&["cat-file", "blob", &format!("{commit}^:{path}")]);
        let mentions = Mentions::of(path, &text);
        let names: Vec<&Name> = difference.changed.iter().filter(|name| mentions.imports(name)).collect();
        let losses = all.iter().filter(|other| other.removed.iter().any(|name| mentions.spells(name)));
        let user = User {
            path: path.to_owned(),
            names: names.iter().map(ToString::to_string).collect(),
            updated,
            loses_from: losses.map(|other| other.file.clone()).collect(),
        };
        (!names.is_empty()).then(|| (names.iter().any(|name| mentions.spells(name)), user))
    }
}

struct Touched {
    path: String,
    old: String,
    new: String,
    status: String,
}
