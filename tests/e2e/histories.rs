//! The forecast held to `git merge-tree` on seeded random histories: from footprints, a fetched branch and a worktree.

use std::collections::BTreeSet;
use std::path::PathBuf;

use fastrand::Rng;

use crate::support::World;
use crate::support::scenes::{self, SCENES};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Who {
    Trunk,
    Ours,
    Theirs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Step {
    Commits(Who),
    MergesTrunk(Who),
    IsSquashed(Who),
    /// Each side merges the other's last commit, which leaves two merge bases.
    Cross,
}

use Step::*;
use Who::*;

/// The seeds to try: one, unless `AGENTMASH_TEST_ROUNDS` asks for more.
pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("AGENTMASH_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

#[test]
fn several_commits_a_side() {
    replay(&[Commits(Ours), Commits(Theirs), Commits(Ours), Commits(Theirs)]);
}

#[test]
fn we_merge_trunk() {
    replay(&[
        Commits(Trunk),
        Commits(Ours),
        Commits(Theirs),
        MergesTrunk(Ours),
        Commits(Ours),
        Commits(Theirs),
    ]);
}

#[test]
fn they_merge_trunk() {
    replay(&[
        Commits(Trunk),
        Commits(Ours),
        Commits(Theirs),
        MergesTrunk(Theirs),
        Commits(Ours),
        Commits(Theirs),
    ]);
}

#[test]
fn they_go_on_after_a_squash() {
    replay(&[
        Commits(Theirs),
        IsSquashed(Theirs),
        MergesTrunk(Ours),
        Commits(Theirs),
        Commits(Ours),
        Commits(Ours),
    ]);
}

#[test]
fn we_go_on_after_a_squash() {
    replay(&[
        Commits(Ours),
        IsSquashed(Ours),
        Commits(Ours),
        Commits(Trunk),
        Commits(Theirs),
        Commits(Theirs),
    ]);
}

#[test]
fn merges_cross() {
    replay(&[Commits(Ours), Commits(Theirs), Cross, Commits(Ours), Commits(Theirs)]);
}

fn replay(steps: &[Step]) {
    let wrong: Vec<String> =
        seeds().flat_map(|seed| Stage::play(steps, seed).disagreements(steps, seed)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A machine for each of [`Who`], with a clone.
struct Stage([World; 3]);

impl Stage {
    fn top(&self, who: Who) -> PathBuf {
        self.0[who as usize].root.join("clone")
    }

    fn sh(&self, who: Who, script: &str) -> String {
        self.0[who as usize].sh(&self.top(who), script)
    }

    fn fetch(&self, who: Who, from: Who, to: &str) {
        self.sh(who, &format!("git fetch -q '{}' +HEAD:{to}", self.top(from).display()));
    }

    /// Whatever a conflict leaves is committed as its resolution.
    fn merge(&self, who: Who, what: &str) {
        self.sh(
            who,
            &format!("git merge -q -X ours -m Merge {what} || {{ git ls-files -u | cut -f2 >>../unmerged && git add -A && git commit -qm Merge; }}"),
        );
    }

    fn play(steps: &[Step], seed: u64) -> Self {
        let (stage, mut rng) = (Self([(); 3].map(|()| World::new())), Rng::with_seed(seed));
        scenes::lay_out(&stage.top(Trunk), &mut rng);
        stage.sh(Trunk, "git init -q && git add -A && git commit -qm Start");
        for (who, branch) in [(Ours, "ours"), (Theirs, "theirs")] {
            let (world, origin) = (&stage.0[who as usize], stage.top(Trunk));
            world.sh(&world.root, &format!("git clone -q '{}' clone", origin.display()));
            stage.sh(who, &format!("git switch -qc {branch}"));
        }
        let report = || stage.sh(Theirs, "agentmash check --json nothing");
        report();
        for step in steps {
            match *step {
                Commits(who) => {
                    scenes::work(&stage.top(who), if who == Trunk { 40 } else { 75 }, &mut rng);
                    stage.sh(who, &format!("git add -A && git commit -qm '{who:?}'"));
                }
                MergesTrunk(who) => {
                    stage.sh(who, "git fetch -q");
                    stage.merge(who, "origin/main");
                }
                IsSquashed(who) => {
                    stage.fetch(Trunk, who, "refs/incoming");
                    stage.sh(Trunk, "git merge -q --squash refs/incoming && git commit -qm Squash");
                }
                Cross => {
                    stage.fetch(Ours, Theirs, "refs/incoming");
                    stage.fetch(Theirs, Ours, "refs/incoming");
                    [Ours, Theirs].into_iter().for_each(|who| stage.merge(who, "refs/incoming"));
                }
            }
            if matches!(step, Commits(Theirs) | MergesTrunk(Theirs) | Cross) {
                report();
            }
        }
        stage.sh(Ours, "git fetch -q");
        stage
    }

    /// The gravest forecast in each scene, for trunk and for their branch.
    fn forecasts(&self) -> [Vec<&'static str>; 2] {
        let world = &self.0[Ours as usize];
        let answer = world.agentmash(&self.top(Ours), &["check", "--json"]).ok().json();
        world.assert_no_faults();
        ["main", "theirs"].map(|branch| {
            let gravest = |scene: usize| {
                let files = answer["files"].as_array().unwrap().iter();
                let files = files.filter(|file| scene_of(file["path"].as_str().unwrap()) == Some(scene));
                let holders = files.flat_map(|file| file["holders"].as_array().unwrap());
                let theirs =
                    holders.filter(|it| it["branch"].as_str().is_some_and(|name| name.ends_with(branch)));
                let said: Vec<_> = theirs.map(|holder| &holder["forecast"]).collect();
                ["conflict", "unknown"].into_iter().find(|word| said.iter().any(|said| *said == word))
            };
            (0..SCENES).map(|scene| gravest(scene).unwrap_or("clean")).collect()
        })
    }

    /// The scenes in which git's merge of two revisions of our clone conflicts.
    fn conflicts(&self, one: &str, other: &str) -> BTreeSet<usize> {
        let merge =
            format!("git merge-tree --write-tree --name-only --no-messages {one} {other} || [ $? = 1 ]");
        self.sh(Ours, &merge).lines().skip(1).filter_map(scene_of).collect()
    }

    fn disagreements(&self, steps: &[Step], seed: u64) -> Vec<String> {
        let our_world = &self.0[Ours as usize];
        self.sh(Ours, "agentmash check --json nothing");
        our_world.receive_from(&self.0[Theirs as usize]);
        let [trunk, footprints] = self.forecasts();
        our_world.room().execute("DELETE FROM records WHERE origin = 2", []).unwrap();
        self.fetch(Ours, Theirs, "refs/remotes/origin/theirs");
        let [_, branch] = self.forecasts();
        self.sh(Ours, "git worktree add -q -b theirs ../theirs origin/theirs");
        let [_, worktree] = self.forecasts();

        let (with_trunk, with_them) =
            (self.conflicts("HEAD", "origin/main"), self.conflicts("HEAD", "theirs"));
        assert!((5..SCENES - 5).contains(&with_them.len()), "{with_them:?}");
        // A side's quarrel with what the other has taken from trunk is not a conflict of the two.
        let mut quarrels = self.conflicts("HEAD", "$(git merge-base theirs origin/main)");
        quarrels.extend(self.conflicts("$(git merge-base HEAD origin/main)", "theirs"));
        if steps.contains(&Cross) {
            // The base that git makes of two that conflict in their paths has files under names of its own making.
            quarrels
                .extend(self.sh(Ours, "touch ../unmerged && cat ../unmerged").lines().filter_map(scene_of));
        }
        let mut wrong = Vec::new();
        for (evidence, said) in
            [("trunk", trunk), ("footprints", footprints), ("branch", branch), ("worktree", worktree)]
        {
            // A footprint against trunk hides the unmerged commits that both sides have.
            if evidence == "footprints" && steps.contains(&Cross) {
                continue;
            }
            let (other, conflicts) =
                if evidence == "trunk" { ("origin/main", &with_trunk) } else { ("theirs", &with_them) };
            for (scene, said) in said.into_iter().enumerate() {
                let git = if conflicts.contains(&scene) { "conflict" } else { "clean" };
                if said != git && (evidence == "trunk" || !quarrels.contains(&scene)) {
                    let changes = |span: String| {
                        self.sh(Ours, &format!("git diff -M --raw --abbrev=4 {span} -- {scene}"))
                            .replace('\n', " ")
                    };
                    wrong.push(format!(
                        "seed {seed}, scene {scene} ({:?}), {evidence}: {said}, but git says {git}\n  ours {}\n  theirs {}",
                        scenes::theme(scene),
                        changes(format!("{other}...HEAD")),
                        changes(format!("HEAD...{other}")),
                    ));
                }
            }
        }
        wrong
    }
}

fn scene_of(path: &str) -> Option<usize> {
    path.split('/').next()?.parse().ok()
}
