//! What git and the compiler say of the agent's work against each branch. No part of agentmash is asked.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::script::{Change, changes};
use super::stage::{Scene, Stage};

/// A file in which the agent's work conflicts with a branch.
#[derive(Debug, Clone)]
pub struct Conflict {
    /// The path that the agent leaves it at.
    pub file: String,
    /// Every path that it has on either side.
    pub paths: BTreeSet<String>,
    pub branch: String,
}

/// What came of compiling, from the least telling to a confirmed break.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compiled {
    NotAsked,
    NoMerge,
    SideFails,
    Passes,
    Breaks,
}

struct Merge {
    tree: String,
    conflicts: Vec<String>,
}

pub struct Truth<'a> {
    stage: &'a Stage,
    pub scene: &'a Scene,
    work: &'a [Change],
    compiler: Option<&'a str>,
    /// Whether each tree compiles.
    compiled: RefCell<BTreeMap<String, bool>>,
}

impl<'a> Truth<'a> {
    pub fn new(stage: &'a Stage, scene: &'a Scene, work: &'a [Change], compiler: Option<&'a str>) -> Self {
        Self { stage, scene, work, compiler, compiled: RefCell::default() }
    }

    fn merges(&self, ours: &str, branches: &[&str]) -> Vec<Merge> {
        let asked: String =
            branches.iter().map(|name| format!("{ours} {}\n", self.scene.branches[*name])).collect();
        let answers = self.stage.git(&["merge-tree", "--stdin", "--name-only", "--no-messages"], &asked);
        let merge = |answer: &str| {
            let mut words = answer.split('\0').skip(1).map(str::to_owned);
            Merge { tree: words.next().unwrap(), conflicts: words.collect() }
        };
        let merges: Vec<Merge> = answers.split_terminator("\0\0").map(merge).collect();
        assert_eq!(merges.len(), branches.len(), "{answers}");
        merges
    }

    /// The conflicts of the work after `step`, without those that a branch has in the same places with the base.
    pub fn conflicts(&self, step: usize, branches: &[&str]) -> Vec<Conflict> {
        let merges = branches.iter().copied().zip(self.merges(&self.scene.after[step], branches));
        let (branches, merges): (Vec<_>, Vec<_>) = merges.filter(|(_, it)| !it.conflicts.is_empty()).unzip();
        let mut found = Vec::new();
        for ((branch, with), without) in
            branches.iter().zip(merges).zip(self.merges(&self.scene.base, &branches))
        {
            let moves = self.moves(branch);
            for path in &with.conflicts {
                let Some((file, paths)) = self.paths_of(path, &moves, &without) else { continue };
                let earlier = without.conflicts.iter().find(|path| paths.contains(*path));
                if earlier.is_none_or(|earlier| {
                    has_new_place(self.stage, (&with.tree, path), (&without.tree, earlier))
                }) {
                    found.push(Conflict { file, paths, branch: (*branch).to_owned() });
                }
            }
        }
        found
    }

    /// The paths in the base and on the branch of files that are at different ones, whichever side moved them.
    fn moves(&self, branch: &str) -> Vec<[String; 2]> {
        let compare =
            |paths: &[&str]| changes(self.stage, &self.scene.base, &self.scene.branches[branch], paths);
        // Looking for moves in the whole tree is slow, and only of use if the branch lacks one of the agent's files.
        let ours: Vec<&str> = self.work.iter().map(|change| &*change.paths[0]).collect();
        if !compare(&ours).iter().any(|change| matches!(change.status, 'D' | 'R')) {
            return Vec::new();
        }
        compare(&[]).into_iter().filter(|change| change.status == 'R').map(|change| change.paths).collect()
    }

    /// The agent's path for the file that git names `path`, and all of its paths. `None` for a file that the agent left
    /// alone, and that conflicts without its work.
    fn paths_of(
        &self,
        path: &String,
        moves: &[[String; 2]],
        without: &Merge,
    ) -> Option<(String, BTreeSet<String>)> {
        let at = |path: &String| self.work.iter().find(|change| change.paths.contains(path));
        let moved_by_them = || at(&moves.iter().find(|[_, to]| to == path)?[0]);
        // Git reports a new file in a folder that they moved at the path where it would go.
        let in_moved_folder =
            || self.work.iter().find(|change| change.paths[1].rsplit('/').next() == path.rsplit('/').next());
        let ours = match at(path).or_else(moved_by_them) {
            None if without.conflicts.contains(path) => return None,
            ours => ours.or_else(in_moved_folder),
        };
        let theirs = ours.and_then(|change| moves.iter().find(|[from, _]| *from == change.paths[0]));
        let paths = ours.map(|change| &change.paths).into_iter().chain(theirs).flatten();
        let paths = paths.chain([path]).cloned().collect();
        Some((ours.map_or(path, |change| &change.paths[1]).clone(), paths))
    }

    /// A break is a clean merge that fails to compile, of two sides that each compile.
    pub fn compile(&self, step: usize, branch: &str) -> Compiled {
        let Some(compiler) = self.compiler else { return Compiled::NotAsked };
        let ours = &self.scene.after[step];
        let merge = self.merges(ours, &[branch]).remove(0);
        let passes = |commit: &str| self.passes(compiler, commit);
        if !merge.conflicts.is_empty() {
            Compiled::NoMerge
        } else if passes(&merge.tree) {
            Compiled::Passes
        } else if passes(ours) && passes(&self.scene.branches[branch]) {
            Compiled::Breaks
        } else {
            Compiled::SideFails
        }
    }

    /// Every tree goes to one folder, whose untracked files stay, so that a compiler can keep its cache.
    fn passes(&self, compiler: &str, commit: &str) -> bool {
        let tree = self.stage.git(&["rev-parse", &format!("{commit}^{{tree}}")], "");
        *self.compiled.borrow_mut().entry(tree).or_insert_with(|| {
            let (world, build) = (&self.stage.world, self.stage.world.root.join("build"));
            fs::create_dir_all(&build).unwrap();
            let git = "GIT_INDEX_FILE=$PWD.index git --git-dir=../shop/.git --work-tree=.";
            world.sh(&build, &format!("{git} read-tree -u --reset {commit}"));
            world.run(world.command("sh", &build).args(["-c", compiler]), b"").code == Some(0)
        })
    }
}

/// Whether a file conflicts in one merged tree at a place where it does not in another.
/// A place is known by the branch's lines between its markers, which the agent's work cannot shift.
pub fn has_new_place(stage: &Stage, with: (&str, &str), without: (&str, &str)) -> bool {
    let [with, without] = [with, without].map(|(tree, path)| {
        let text = stage.git(&["cat-file", "--batch"], &format!("{tree}:{path}\n"));
        let theirs = |block: &str| {
            let (_, rest) = block.split_once("\n=======")?;
            Some(rest.split_once("\n>>>>>>> ")?.0.to_owned())
        };
        text.split("\n<<<<<<< ").skip(1).filter_map(theirs).collect::<Vec<_>>()
    });
    with.len() > without.len() || with.iter().any(|place| !without.contains(place))
}
