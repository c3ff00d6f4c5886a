//! The forecast held to `git merge-tree` on seeded random histories: from footprints, a fetched branch and a worktree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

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

/// The seeds to try: one, unless `AGENTMASH_TEST_ROUNDS` asks for more. `AGENTMASH_TEST_SEED` is the first.
pub fn seeds() -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|number| number.parse::<u64>().unwrap());
    let first = number("AGENTMASH_TEST_SEED").unwrap_or(0);
    first..first + number("AGENTMASH_TEST_ROUNDS").unwrap_or(1)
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

/// We lack the commit at which they left trunk, and trunk has changed most files several times since ours.
#[test]
fn they_are_ahead_of_our_last_fetch() {
    let steps = [
        Commits(Trunk),
        MergesTrunk(Ours),
        Commits(Ours),
        Commits(Trunk),
        Commits(Trunk),
        MergesTrunk(Theirs),
        Commits(Theirs),
        Commits(Ours),
    ];
    for seed in seeds() {
        let (stage, mut rng) = (Stage::new(), Rng::with_seed(seed));
        scenes::lay_out(&stage.top(Trunk), &mut rng);
        stage.play(&steps, |who, top| scenes::work(top, if who == Trunk { 40 } else { 75 }, &mut rng));
        stage.sh(Ours, "agentmash check --json nothing");
        stage.0[Ours as usize].receive_from(&stage.0[Theirs as usize]);
        let [trunk, theirs] = stage.forecasts();
        stage.sh(Ours, "git fetch -q");
        stage.fetch(Ours, Theirs, "refs/incoming");
        let [with_trunk, with_them] = ["origin/main", "refs/incoming"].map(|it| stage.conflicts("HEAD", it));
        let judged = (0..SCENES).filter(|scene| !with_trunk.contains(scene));
        let git = |scene| if with_them.contains(&scene) { "conflict" } else { "clean" };
        let wrong = judged.clone().filter(|at| theirs[*at] != git(*at) || trunk[*at] != "clean");
        let wrong: Vec<_> = wrong.map(|at| (at, scenes::theme(at), git(at), theirs[at], trunk[at])).collect();
        let story = |(at, ..): &(usize, _, _, _, _)| {
            stage.sh(Ours, &format!("git log --all --graph -m -M --raw --abbrev=4 --format=%s -- {at}"))
        };
        assert_eq!(wrong, [], "seed {seed}\n{}", wrong.iter().map(story).collect::<Vec<_>>().join("\n\n"));
        assert!(["clean", "conflict"].iter().all(|word| judged.clone().any(|at| git(at) == *word)));
    }
}

#[test]
fn merges_cross() {
    replay(&[Commits(Ours), Commits(Theirs), Cross, Commits(Ours), Commits(Theirs)]);
}

/// Trunk and one side move a file to different paths, and that side keeps both. The other side moves it as trunk did.
#[test]
fn a_moved_file_has_two_copies() {
    let scenes = [
        (["mv a c", "mv a c", "mv a b", ""], "conflict"),
        (["mv a b", "mv a b", "mv a c", ""], "clean"),
        (["mv a b", "mv a b", "mv a c", "edit b 1"], "conflict"),
        (["mv a c", "mv a c", "mv a b", "edit b 1"], "clean"),
        (["mv a c", "mv a c", "mv a b", "rm c"], "conflict"),
        (["mv a c", "mv a c", "mv a b", "rm b"], "clean"),
        (["", "mv a c", "cp a b; mv a c", ""], "conflict"),
        (["mv a c", "mv a c", "mv a b", "edit b 1; edit c 5,9"], "conflict"),
    ];
    let steps = |one, other| [Commits(Trunk), Commits(other), Commits(one), MergesTrunk(one), Commits(one)];
    // Footprints do not tell which of two edited copies is more like the original.
    act_out(&steps(Theirs, Ours), &scenes, &[("footprints", 7)]);
    act_out(&steps(Ours, Theirs), &scenes, &[]);
}

#[test]
fn a_moved_file_is_copied_to_its_new_path() {
    let scenes = [
        (["mv a c", "cp a c", "", ""], "clean"),
        (["mv a c", "cp a c", "", "edit a 1; edit c 9"], "conflict"),
        (["mv a c", "cp a c", "", "edit a 1; edit c 1"], "clean"),
        (["mv a c", "cp a c", "", "edit a 1"], "clean"),
        (["mv a c", "cp a c", "", "edit c 1"], "conflict"),
    ];
    // Footprints do not tell whether the merged original equals the copy.
    let unknown = [("footprints", 1), ("footprints", 2), ("footprints", 4)];
    act_out(&[Commits(Ours), Commits(Theirs), Commits(Ours), Commits(Theirs)], &scenes, &unknown);
}

#[test]
fn merge_bases_conflict_over_paths() {
    const FOLDER: &str = "mkdir new; text inner >new/inner";
    let scenes = [
        (["mv a b", "mv a c", "", ""], "clean"),
        (["mv a b; edit b 1", "mv a c; edit c 9", "edit b 1", "edit c 9"], "clean"),
        (["mv a b", "mv a c", "rm c", "rm b"], "clean"),
        (["mv a b", "mv a c", "rm c; edit b 1", "rm b"], "conflict"),
        (["mv a b", "rm a", "edit b 1", "rm b"], "conflict"),
        (["text new >new", FOLDER, "", ""], "conflict"),
        ([FOLDER, "text new >new", "", ""], "conflict"),
        (["text new >new", FOLDER, "mv new~* kept", "mv new~* kept"], "clean"),
        (["text new >new", FOLDER, "mv new~* kept", "rm new~*"], "conflict"),
        (["text new >new", FOLDER, "rm -r new; mv new~* new", "rm -r new; mv new~* kept"], "conflict"),
        (["text new >new", FOLDER, "rm new~*", "rm new~*"], "clean"),
        (["text new >new", FOLDER, "rm new~*", "mv new~* kept"], "conflict"),
        (["chmod +x a", "ln -sf one a", "rm a~*; ln -sf two a", "rm a~*"], "conflict"),
        (["mv a b", "mv a c", "rm c; mv b d", "edit c 1"], "conflict"),
        (["mv a b", "mv a c", "edit c 1", "rm c; mv b d"], "conflict"),
    ];
    // The base has the file at two paths, and either may be the one that was moved to a third.
    let unknown = [("branch", 13), ("worktree", 13), ("branch", 14), ("worktree", 14)];
    act_out(&[Commits(Ours), Commits(Theirs), Cross, Commits(Ours), Commits(Theirs)], &scenes, &unknown);
}

/// A file that came with a commit which both sides have is not new in a folder that one of them moves later.
#[test]
fn a_shared_file_moves_with_its_folder() {
    const ADD: &str = "text new >old/new";
    let scenes = [
        ([ADD, "", "", "mv old moved"], "clean"),
        ([ADD, "", "edit old/new 1", "mv old moved; edit moved/new 9"], "clean"),
        ([ADD, "", "edit old/new 1", "mv old moved; edit moved/new 2"], "conflict"),
        (["", "", ADD, "mv old moved"], "conflict"),
        (["", "edit a 1", "", ""], "clean"),
    ];
    act_out(&[Commits(Ours), Commits(Theirs), Cross, Commits(Ours), Commits(Theirs)], &scenes, &[]);
}

#[test]
fn a_branch_goes_on_after_its_paths_are_squashed() {
    let goes_on = (["", "", "edit a 1", "edit a 1,2"], "conflict");
    let scenes = [
        (["text new >old/new", "", "", "mv old moved"], "conflict"),
        (["", "", "edit old/a 1", "mv old moved"], "clean"),
        goes_on,
    ];
    let steps = [
        Commits(Theirs),
        IsSquashed(Theirs),
        MergesTrunk(Ours),
        Commits(Trunk),
        Commits(Theirs),
        Commits(Ours),
    ];
    act_out(&steps, &scenes, &[]);

    let scenes = [
        (["mv a b", "", "", "rm a"], "conflict"),
        (["mv a b", "", "", "mv a c"], "conflict"),
        (["mv a b", "", "", "mv a b"], "clean"),
        (["mv a b", "", "", "edit a 1"], "clean"),
        (["mv old moved", "", "", "text new >old/new"], "conflict"),
        goes_on,
    ];
    act_out(
        &[Commits(Theirs), IsSquashed(Theirs), Commits(Trunk), Commits(Theirs), Commits(Ours)],
        &scenes,
        &[],
    );
}

/// Their work on the file is all under a name that we have never had.
#[test]
fn they_take_a_move_from_trunk() {
    let scenes = [
        (["mv a c", "edit a 1", "edit a 1,2", ""], "conflict"),
        (["mv a c", "edit a 1", "edit a 9", ""], "clean"),
        (["mv a c", "edit a 1", "", "edit c 2"], "conflict"),
        (["mv a c", "edit a 1", "", "edit c 9"], "clean"),
        (["mv a c", "edit a 1", "", ""], "clean"),
        (["mv a c", "edit a 1", "", "rm c"], "conflict"),
        (["mv a c", "edit a 1", "", "mv c d; edit d 2"], "conflict"),
        (["mv a c", "edit a 1", "", "mv c d; edit d 9"], "clean"),
        (["mv a c", "edit a 1", "", "edit c 5,31"], "conflict"),
        (["mv old moved", "edit old/a 1", "", "edit moved/a 2"], "conflict"),
    ];
    let steps = [Commits(Trunk), Commits(Ours), Commits(Theirs), MergesTrunk(Theirs), Commits(Theirs)];
    // Footprints do not tell whether enough of the file is left for git to follow the move.
    act_out(&steps, &scenes, &[("footprints", 8)]);

    // We have the move too, and they have reported nothing under the new name.
    let scenes = [
        (["mv a c", "edit a 1", "", "edit c 2"], "conflict"),
        (["mv a c", "edit a 1", "", "edit c 9"], "clean"),
    ];
    let steps = [
        Commits(Trunk),
        Commits(Theirs),
        MergesTrunk(Theirs),
        MergesTrunk(Ours),
        Commits(Ours),
        Commits(Ours),
    ];
    act_out(&steps, &scenes, &[]);

    let scenes = [
        (["mv a c", "edit a 1", "edit c 2", "mv c d"], "conflict"),
        (["mv a c", "edit a 1", "edit c 9", "mv c d"], "clean"),
        (["mv a c", "edit a 1", "edit c 2", "rm c"], "conflict"),
    ];
    act_out(
        &[Commits(Trunk), Commits(Ours), MergesTrunk(Theirs), Commits(Theirs), Commits(Trunk)],
        &scenes,
        &[],
    );
}

#[test]
fn trunks_new_file_follows_their_folder() {
    let scenes = [(["text late >old/late", "text new >old/new", "mv old moved", ""], "conflict")];
    let steps = [Commits(Trunk), Commits(Ours), Commits(Theirs), MergesTrunk(Theirs), Commits(Theirs)];
    // Footprints do not tell whether the merge left trunk's file in the old folder.
    act_out(&steps, &scenes, &[("footprints", 0)]);
}

/// Trunk and one side delete a file, and the other side keeps it when it merges trunk.
#[test]
fn a_file_is_saved_from_trunks_deletion() {
    let scenes = [
        (["rm a", "rm a", "mv a b", ""], "conflict"),
        (["rm a", "rm a", "mv a b", "edit b 1"], "conflict"),
        (["rm a", "rm a", "edit a 1", "mv a b"], "conflict"),
        (["rm a", "rm a", "chmod +x a", ""], "conflict"),
        (["rm a", "rm a", "mv a b", "rm b"], "clean"),
        (["rm a", "rm a", "", "text new >b"], "clean"),
        (["", "edit stays 1", "", ""], "clean"),
    ];
    let steps = |one, other| [Commits(Trunk), Commits(other), Commits(one), MergesTrunk(one), Commits(one)];
    // Footprints do not tell how much of the deleted file is in the new one.
    act_out(&steps(Theirs, Ours), &scenes, &[("footprints", 1), ("footprints", 2)]);
    act_out(&steps(Ours, Theirs), &scenes, &[]);
}

/// Trunk has their file too, which does not get it out of the way when their branch is merged.
#[test]
fn a_settled_file_is_in_the_way() {
    const FILE: &str = "text new >new";
    const FOLDER: &str = "mkdir new; text inner >new/inner";
    let scenes = [
        ([FILE, "", "", FOLDER], "conflict"),
        ([FOLDER, "", "", FILE], "conflict"),
        ([FILE, "rm new", "", FOLDER], "conflict"),
        ([FOLDER, "rm -r new", "", FILE], "conflict"),
        ([FILE, "", "rm new", FOLDER], "clean"),
        (["", "", "edit a 1", ""], "clean"),
    ];
    act_out(
        &[Commits(Theirs), IsSquashed(Theirs), Commits(Trunk), Commits(Theirs), Commits(Ours)],
        &scenes,
        &[],
    );
}

fn replay(steps: &[Step]) {
    let mut wrong = Vec::new();
    for seed in seeds() {
        let (stage, mut rng) = (Stage::new(), Rng::with_seed(seed));
        scenes::lay_out(&stage.top(Trunk), &mut rng);
        stage.play(steps, |who, top| scenes::work(top, if who == Trunk { 40 } else { 75 }, &mut rng));
        let found = stage.disagreements(steps, &[]).into_iter();
        wrong.extend(found.map(|text| format!("seed {seed}, {text}")));
        let conflicts = stage.conflicts("HEAD", "theirs");
        assert!((5..SCENES - 5).contains(&conflicts.len()), "{conflicts:?}");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Plays scenes that have a script for each commit, and git's verdict. The forecast must be `unknown` for just the
/// given evidence and scenes.
fn act_out<'a>(steps: &[Step], scenes: &[([&'a str; 4], &str)], unknown: &[(&str, usize)]) {
    const WORDS: &str = r#"text() { seq -f "$scene $1 %g" 10 40; }
        edit() { sed "$2s/$/ edited/" "$1" >edited && mv edited "$1"; }"#;
    let stage = Stage::new();
    let run = |who, script: &dyn Fn(usize) -> &'a str| {
        let each = |at| format!("(scene={at}; mkdir -p {at}; cd {at}; {}\n)\n", script(at));
        stage.sh(who, &format!("set -e\n{WORDS}\n{}", (0..scenes.len()).map(each).collect::<String>()));
    };
    std::fs::create_dir_all(stage.top(Trunk)).unwrap();
    run(Trunk, &|_| "text a >a; text stays >stays; mkdir old; text old >old/a");
    let mut commit = 0;
    stage.play(steps, |who, _| {
        run(who, &|at| scenes[at].0[commit]);
        commit += 1;
    });
    let wrong = stage.disagreements(steps, unknown);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    let conflicts = (0..scenes.len()).filter(|at| scenes[*at].1 == "conflict").collect();
    assert_eq!(stage.conflicts("HEAD", "theirs"), conflicts);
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

    fn new() -> Self {
        Self([(); 3].map(|()| World::new()))
    }

    /// Starts from the files in trunk's folder. `work` changes those of a clone before each commit.
    fn play(&self, steps: &[Step], mut work: impl FnMut(Who, &Path)) {
        self.sh(Trunk, "git init -q && git add -A && git commit -qm Start");
        for (who, branch) in [(Ours, "ours"), (Theirs, "theirs")] {
            let (world, origin) = (&self.0[who as usize], self.top(Trunk));
            world.sh(&world.root, &format!("git clone -q '{}' clone", origin.display()));
            self.sh(who, &format!("git switch -qc {branch}"));
        }
        let report = || self.sh(Theirs, "agentmash check --json nothing");
        report();
        for step in steps {
            match *step {
                Commits(who) => {
                    work(who, &self.top(who));
                    self.sh(who, &format!("git add -A && git commit --allow-empty -qm '{who:?}'"));
                }
                MergesTrunk(who) => {
                    self.sh(who, "git fetch -q");
                    self.merge(who, "origin/main");
                }
                IsSquashed(who) => {
                    self.fetch(Trunk, who, "refs/incoming");
                    self.sh(Trunk, "git merge -q --squash refs/incoming && git commit -qm Squash");
                }
                Cross => {
                    self.fetch(Ours, Theirs, "refs/incoming");
                    self.fetch(Theirs, Ours, "refs/incoming");
                    [Ours, Theirs].into_iter().for_each(|who| self.merge(who, "refs/incoming"));
                }
            }
            if matches!(step, Commits(Theirs) | MergesTrunk(Theirs) | Cross) {
                report();
            }
        }
    }

    /// The gravest forecast in each scene, for trunk and for their branch.
    fn forecasts(&self) -> [Vec<&'static str>; 2] {
        let world = &self.0[Ours as usize];
        let answer = world.agentmash(&self.top(Ours), &["check", "--json"]).ok().json();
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

    fn disagreements(&self, steps: &[Step], unknown: &[(&str, usize)]) -> Vec<String> {
        let our_world = &self.0[Ours as usize];
        self.sh(Ours, "git fetch -q && agentmash check --json nothing");
        our_world.receive_from(&self.0[Theirs as usize]);
        let [trunk, footprints] = self.forecasts();
        our_world.room().execute("DELETE FROM records WHERE origin = 2", []).unwrap();
        self.fetch(Ours, Theirs, "refs/remotes/origin/theirs");
        let [_, branch] = self.forecasts();
        self.sh(Ours, "git worktree add -q -b theirs ../theirs origin/theirs");
        let [_, worktree] = self.forecasts();

        let (with_trunk, with_them) =
            (self.conflicts("HEAD", "origin/main"), self.conflicts("HEAD", "theirs"));
        // A side's quarrel with what the other has taken from trunk is not a conflict of the two.
        let mut quarrels = self.conflicts("HEAD", "$(git merge-base theirs origin/main)");
        quarrels.extend(self.conflicts("$(git merge-base HEAD origin/main)", "theirs"));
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
                let right = if unknown.contains(&(evidence, scene)) { "unknown" } else { git };
                if said != right && (evidence == "trunk" || !quarrels.contains(&scene)) {
                    let changes = |span: String| {
                        self.sh(Ours, &format!("git diff -M --raw --abbrev=4 {span} -- {scene}"))
                            .replace('\n', " ")
                    };
                    wrong.push(format!(
                        "scene {scene}, {evidence}: {said}, not {right}; git says {git}\n  ours {}\n  theirs {}\n{}",
                        changes(format!("{other}...HEAD")),
                        changes(format!("HEAD...{other}")),
                        self.sh(Ours, &format!("git log --all --graph --full-history -m -M --raw --abbrev=4 --format=%s -- {scene}")),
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
