//! The forecast held to `git merge-tree` on seeded random edits, from full text and from footprints alone.

use std::fs;
use std::path::Path;

use fastrand::Rng;

use crate::support::World;
use crate::support::merges::Source;
use crate::support::replay::LAYOUTS;

const FILES: usize = 80;

/// Like source code, the text is mostly unique lines with a few that repeat, which lets hunks slide.
fn line(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0 => "\n".to_owned(),
        1 => "}\n".to_owned(),
        _ => format!("call({});\n", rng.u32(..)),
    }
}

fn edit(lines: &mut Vec<String>, rng: &mut Rng) {
    let start = rng.usize(..=lines.len());
    let end = (start + rng.usize(..3)).min(lines.len());
    let new: Vec<String> = (0..rng.usize(usize::from(start == end)..4)).map(|_| line(rng)).collect();
    lines.splice(start..end, new);
}

fn commit(world: &World, repo: &Path, files: &[Vec<String>]) {
    for (at, lines) in files.iter().enumerate() {
        match &lines[..] {
            [] => drop(fs::remove_file(repo.join(at.to_string()))),
            _ => fs::write(repo.join(at.to_string()), lines.concat()).unwrap(),
        }
    }
    world.sh(repo, "git add -A && git commit -qm Change");
}

#[test]
fn the_forecast_agrees_with_git_in_every_layout() {
    let (world, mut rng) = (World::new(), Rng::with_seed(1));
    let repo = world.root.join("random");
    world.sh(&world.root, "git init -q random");
    let mut first: Vec<Vec<String>> = (0..FILES).map(|_| (0..30).map(|_| line(&mut rng)).collect()).collect();
    commit(&world, &repo, &first);
    world.sh(&repo, "for _ in $(seq 9); do git commit -q --allow-empty -m Wait; done");
    first.iter_mut().for_each(|lines| edit(lines, &mut rng));
    commit(&world, &repo, &first);
    world.sh(&repo, "git branch second");

    let mut second = first.clone();
    first.iter_mut().step_by(2).for_each(|lines| edit(lines, &mut rng));
    commit(&world, &repo, &first);
    for (at, (first, second)) in first.iter_mut().zip(&mut second).enumerate() {
        // Some files get one change on both sides, and some are deleted on one.
        if at % 6 == 1 {
            edit(first, &mut rng.clone());
            edit(second, &mut rng);
        }
        for lines in [first, second] {
            (0..rng.u8(1..3)).for_each(|_| edit(lines, &mut rng));
            if rng.u8(..30) == 0 {
                lines.clear();
            }
        }
    }
    commit(&world, &repo, &first);
    world.sh(&repo, "git switch -q second");
    commit(&world, &repo, &second);
    world.sh(&repo, "git switch -q main && git merge -q -s ours -m Merge second");

    let source = Source::open(&repo);
    let merge = source.merge(&source.newest(1)[0]).unwrap();
    for layout in LAYOUTS {
        let outcomes = layout.replay(&source, std::slice::from_ref(&merge));
        let conflicts = outcomes.iter().filter(|outcome| outcome.conflicts).count();
        assert!(conflicts >= 15 && outcomes.len() - conflicts >= 15, "{conflicts} of {}", outcomes.len());
        let wrong: Vec<_> =
            outcomes.iter().filter(|outcome| !outcome.is_right(0) || !outcome.is_right(1)).collect();
        assert!(wrong.is_empty(), "{}: {wrong:#?}", layout.name);
    }
}
