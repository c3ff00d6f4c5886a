//! The merge's diffs held to git's, line for line, on seeded random files.

use std::fs;
use std::os::unix::fs::symlink;

use analysis::merge::{Algorithm, Rules};
use fastrand::Rng;

use crate::histories::seeds;
use crate::support::scenes::scramble;
use crate::support::{World, tool};

const ALGORITHMS: [(Algorithm, &str); 4] = [
    (Algorithm::Histogram, "histogram"),
    (Algorithm::Myers, "myers"),
    (Algorithm::Patience, "patience"),
    (Algorithm::Minimal, "minimal"),
];

/// How many files, their lines, how many of those differ, and how many edits. The longer ones repeat enough for
/// histogram to give up, and change enough for Myers' short cuts.
const SIZES: [(usize, usize, u64, usize); 6] = [
    (400, 10, 4, 3),
    (200, 40, 8, 8),
    (40, 300, 3, 20),
    (20, 400, 60, 150),
    (2, 2500, 12, 500),
    (1, 4000, 900, 250),
];

fn pairs(rng: &mut Rng) -> Vec<[Vec<u64>; 2]> {
    let mut pairs = Vec::new();
    for (files, lines, distinct, edits) in SIZES {
        for _ in 0..files {
            let before: Vec<u64> = (0..lines).map(|_| rng.u64(..distinct)).collect();
            let (mut after, fresh) = (before.clone(), rng.u8(..4));
            for _ in 0..edits {
                scramble(&mut after, rng, |rng| {
                    if rng.u8(..4) < fresh { rng.u64(..) } else { rng.u64(..distinct) }
                });
            }
            // A long new passage with a few common lines in it, which Myers leaves unmatched.
            if lines > 100 && rng.bool() {
                let at = rng.usize(..after.len());
                after.splice(at..at, (0..60).map(|_| if rng.u8(..7) == 0 { before[0] } else { rng.u64(..) }));
            }
            pairs.extend((before != after).then_some([before, after]));
        }
    }
    pairs
}

/// A mark for each line, as in a patch with all of the file for context.
fn marks(rules: Rules, [before, after]: &[Vec<u64>; 2]) -> String {
    let (mut marks, mut done) = (String::new(), 0);
    for hunk in rules.diff(before, after) {
        marks += &" ".repeat(hunk.before.start as usize - done);
        marks += &("-".repeat(hunk.before.len()) + &"+".repeat(hunk.after.len()));
        done = hunk.before.end as usize;
    }
    marks + &" ".repeat(before.len() - done)
}

fn compare(world: &World) {
    let version = world.sh(&world.root, "git version");
    let minor: u32 = version.split('.').nth(1).unwrap().parse().unwrap();
    for seed in seeds() {
        let pairs = pairs(&mut Rng::with_seed(seed));
        world.sh(&world.root, "rm -rf 0 1 && mkdir 0 1");
        for (at, pair) in pairs.iter().enumerate() {
            for (side, lines) in pair.iter().enumerate() {
                let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
                fs::write(world.root.join(format!("{side}/{at:04}")), text).unwrap();
            }
        }
        // No merge of a git before 2.50 is minimal, and its diff of that name is another.
        for (algorithm, name) in ALGORITHMS.into_iter().filter(|(_, name)| *name != "minimal" || minor >= 50)
        {
            let diff =
                format!("git diff --no-index --no-indent-heuristic -U99999 --diff-algorithm={name} 0 1 || :");
            let patches = world.sh(&world.root, &diff);
            let patches: Vec<&str> = patches.split("diff --git").skip(1).collect();
            assert_eq!(patches.len(), pairs.len());
            let rules = Rules { algorithm, rediffs: minor >= 54, ..Rules::default() };
            for (pair, patch) in pairs.iter().zip(patches) {
                let lines = patch.lines().skip_while(|line| !line.starts_with("@@")).skip(1);
                let gits: String = lines.map(|line| &line[..1]).collect();
                assert_eq!(marks(rules, pair), gits, "{name}, seed {seed}: {pair:?}");
            }
        }
    }
}

#[test]
fn every_algorithm_gives_gits_hunks() {
    compare(&World::new());
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn every_algorithm_gives_gits_hunks_on_new_git() {
    let world = World::new();
    symlink(tool("git"), world.bin.join("git")).unwrap();
    compare(&world);
}
