//! The shared checkout as git and the disk show it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use crate::support::World;

/// The lines of each file, by its path from the top.
pub type Files = BTreeMap<String, Vec<String>>;

#[derive(Clone, Default)]
pub struct State {
    pub disk: Files,
    pub index: Files,
    pub head: Files,
    /// The stash's commits, newest first.
    pub stashes: Vec<String>,
    pub stashed: BTreeSet<String>,
    /// Every line in the history of any branch.
    pub committed: BTreeSet<String>,
}

pub fn lines_of(files: &Files) -> BTreeSet<&String> {
    files.values().flatten().collect()
}

impl State {
    pub fn paths(&self) -> BTreeSet<&String> {
        self.disk.keys().chain(self.index.keys()).chain(self.head.keys()).collect()
    }

    pub fn versions(&self, path: &str) -> [Option<&Vec<String>>; 3] {
        [&self.disk, &self.index, &self.head].map(|files| files.get(path))
    }

    /// The lines that are on disk or in a commit. A dropped stash is no commit, since git may prune it.
    pub fn kept(&self) -> BTreeSet<&String> {
        self.disk.values().flatten().chain(&self.stashed).chain(&self.committed).collect()
    }
}

#[derive(Clone)]
pub struct Tree<'a> {
    pub world: &'a World,
    pub dir: PathBuf,
}

impl Tree<'_> {
    /// It does not wait for background workers, so they run on into the next step.
    pub fn attempt(&self, script: &str) -> Output {
        self.world.command("sh", &self.dir).args(["-c", script]).output().unwrap()
    }

    pub fn sh(&self, script: &str) -> String {
        let output = self.attempt(script);
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        let file = self.dir.join(path);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, text)).unwrap();
    }

    pub fn state(&self) -> State {
        // An unmerged path has no single version in the index, and `git grep` leaves it out.
        let listings =
            self.sh("git grep --cached -e '' -- src; echo @@@; git grep -e '' HEAD -- src; echo @@@
            stashes=$(git stash list --format=%H); echo $stashes; echo @@@
            [ -z \"$stashes\" ] || git log -p -m --format= $stashes --not --branches; echo @@@
            git log -p --format= --branches");
        let [index, head, stashes, stashed, committed] = listings.split("@@@\n").collect::<Vec<_>>()[..]
        else {
            panic!("{listings}")
        };
        let mut disk = Files::new();
        self.read_folder(Path::new("src"), &mut disk);
        State {
            disk,
            index: by_file(index),
            head: by_file(head),
            stashes: stashes.split_whitespace().map(str::to_owned).collect(),
            stashed: added(stashed),
            committed: added(committed),
        }
    }

    fn read_folder(&self, folder: &Path, files: &mut Files) {
        for entry in fs::read_dir(self.dir.join(folder)).into_iter().flatten().map(Result::unwrap) {
            let path = folder.join(entry.file_name());
            if entry.file_type().unwrap().is_dir() {
                self.read_folder(&path, files);
            } else {
                let text = fs::read_to_string(entry.path()).unwrap();
                files.insert(path.display().to_string(), text.lines().map(str::to_owned).collect());
            }
        }
    }
}

fn by_file(listing: &str) -> Files {
    let mut files = Files::new();
    for (path, line) in listing.lines().filter_map(|row| row.trim_start_matches("HEAD:").split_once(':')) {
        files.entry(path.to_owned()).or_default().push(line.to_owned());
    }
    files
}

fn added(patch: &str) -> BTreeSet<String> {
    patch.lines().filter_map(|line| line.strip_prefix('+')).map(str::to_owned).collect()
}
