//! A repository's real merges, read with git alone: the files that both sides changed, and git's verdict on each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::World;

/// The commits around a merge whose versions of a file are replayed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// A few commits before the base.
    Earlier,
    Base,
    /// Halfway from the base to the first parent. The base, where there is no commit between them.
    Halfway,
    First,
    Second,
}

/// A file that both parents of a merge changed.
#[derive(Debug, Clone)]
pub struct File {
    /// Its path in the first parent and in the second, or its path in the base where that parent deleted it.
    pub names: [String; 2],
    /// For each [`Stage`], the blob at each path that the file has had.
    pub blobs: [Vec<(String, String)>; 5],
    pub conflicts: bool,
    /// The second parent conflicts with [`Stage::Halfway`] already.
    pub conflicts_halfway: bool,
}

impl File {
    pub fn at(&self, stage: Stage) -> &[(String, String)] {
        &self.blobs[stage as usize]
    }

    /// Whether a side moved or deleted it.
    pub fn leaves_its_path(&self) -> bool {
        let has = |stage, path: &String| self.at(stage).iter().any(|(known, _)| known == path);
        self.at(Stage::Base).iter().any(|(path, _)| !has(Stage::First, path) || !has(Stage::Second, path))
    }
}

#[derive(Debug, Clone)]
pub struct Merge {
    pub id: String,
    pub files: Vec<File>,
    /// Conflicts at other paths, as when one side adds a file to a folder that the other moved.
    pub other_conflicts: usize,
}

/// A scratch repository that borrows another's objects, so that nothing is written to that one.
pub struct Source {
    world: World,
    pub objects: PathBuf,
    pub head: String,
}

impl Source {
    pub fn open(repository: &Path) -> Self {
        let world = World::new();
        let found = world.sh(repository, "git rev-parse --path-format=absolute --git-path objects HEAD");
        let (objects, head) = found.split_once('\n').unwrap();
        world.borrow_objects(&world.root, Path::new(objects));
        Self { objects: objects.into(), head: head.to_owned(), world }
    }

    /// Exit status 1 is how git says "conflict" and "no merge base".
    fn git(&self, args: &[&str], input: &str) -> String {
        let ran = self.world.run(self.world.command("git", &self.world.root).args(args), input.as_bytes());
        assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
        ran.stdout
    }

    /// The newest merges of two parents, each as its id and theirs.
    pub fn newest(&self, most: usize) -> Vec<[String; 3]> {
        let count = format!("--max-count={most}");
        let listed = self
            .git(&["rev-list", "--parents", "--min-parents=2", "--max-parents=2", &count, &self.head], "");
        let ids = |line: &str| line.split(' ').map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
        listed.lines().map(ids).collect()
    }

    /// Each changed path of `base` with its path in `tip`, and each new path with itself.
    fn changes(&self, base: &str, tip: &str) -> BTreeMap<String, String> {
        let args = ["diff-tree", "-r", "-z", "-M", "--name-status", "--ignore-submodules", base, tip];
        let listed = self.git(&args, "");
        let (mut words, mut changes) = (listed.split('\0'), BTreeMap::new());
        while let (Some(status), Some(path)) = (words.next(), words.next()) {
            let to = if status.starts_with('R') { words.next().unwrap() } else { path };
            changes.insert(path.to_owned(), to.to_owned());
        }
        changes
    }

    fn conflicts(&self, ours: &str, theirs: &str) -> BTreeSet<String> {
        let listed =
            self.git(&["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs], "");
        listed.split('\0').skip(1).filter(|path| !path.is_empty()).map(str::to_owned).collect()
    }

    /// `None` for a merge with no base or with several, which one rebuilt base cannot stand for.
    pub fn merge(&self, [id, first, second]: &[String; 3]) -> Option<Merge> {
        let bases = self.git(&["merge-base", "--all", first, second], "");
        let [base] = bases.lines().collect::<Vec<_>>()[..] else { return None };
        let mut merge = Merge { id: id.clone(), files: Vec::new(), other_conflicts: 0 };
        if base == first || base == second {
            return Some(merge);
        }
        let (ours, theirs) = (self.changes(base, first), self.changes(base, second));
        let both: Vec<[&String; 3]> =
            ours.iter().filter_map(|(path, name)| Some([path, name, theirs.get(path)?])).collect();
        let conflicts = self.conflicts(first, second);
        merge.other_conflicts =
            conflicts.iter().filter(|path| !both.iter().any(|names| names.contains(path))).count();
        if both.is_empty() {
            return Some(merge);
        }
        let way =
            self.git(&["rev-list", "--first-parent", "--ancestry-path", &format!("{base}..{first}")], "");
        let way: Vec<&str> = way.lines().collect();
        let halfway = if way.len() > 1 { way[way.len() / 2] } else { base };
        let conflicts_halfway = self.conflicts(halfway, second);

        let earlier = format!("{base}~10");
        let commits = [earlier.as_str(), base, halfway, first, second];
        let asked: String = (both.iter())
            .flat_map(|names| commits.map(|commit| names.map(|path| format!("{commit}:{path}\0"))))
            .flatten()
            .collect();
        let answers = self.git(&["cat-file", "-z", "--batch-check=%(objecttype) %(objectname)"], &asked);
        let mut answers = answers.lines().map(|line| line.strip_prefix("blob "));
        for names in both {
            let blobs = commits.map(|_| {
                let found = names.map(|path| Some((path.clone(), answers.next().unwrap()?.to_owned())));
                found.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().collect()
            });
            let among = |paths: &BTreeSet<String>| names.iter().any(|name| paths.contains(*name));
            merge.files.push(File {
                names: [names[1].clone(), names[2].clone()],
                blobs,
                conflicts: among(&conflicts),
                conflicts_halfway: among(&conflicts_halfway),
            });
        }
        Some(merge)
    }
}

impl World {
    /// Makes `dir` an empty repository that can read `objects`.
    pub fn borrow_objects(&self, dir: &Path, objects: &Path) {
        std::fs::create_dir_all(dir).unwrap();
        self.sh(dir, "git init -q --template=");
        std::fs::write(dir.join(".git/objects/info/alternates"), objects.as_os_str().as_encoded_bytes())
            .unwrap();
    }
}
