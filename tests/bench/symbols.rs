//! `symbols REPOSITORY [--exports N] [--truth FILE]`: renames exports, and compares the files that are warned with
//! those that use them. The oracle is the TypeScript compiler, or a file of answers in the shape that it prints.

use std::path::Path;

use crate::support::World;
use crate::support::renames::{Export, Truth};

pub fn run(args: &[String]) {
    let Some(source) = args.first().and_then(|path| Path::new(path).canonicalize().ok()) else {
        eprintln!("Usage: cargo bench -- symbols REPOSITORY [--exports N] [--truth FILE]");
        std::process::exit(2);
    };
    let option = |name: &str| args.iter().skip_while(|arg| *arg != name).nth(1);
    let world = World::new();
    let repo = world.root.join("ours");
    world.run(world.command("git", &world.root).args(["clone", "-q"]).args([&source, &repo]), b"").ok();
    let head = world.sh(&repo, "git rev-parse --short HEAD");
    // The source's other branches are nobody's work here.
    world.sh(&repo, "git remote remove origin && git checkout -qB main");
    let truth = match option("--truth") {
        Some(file) => serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap(),
        None => Truth::of_typescript(&world, &repo),
    };
    let mut sample: Vec<&Export> = truth.exports.iter().collect();
    fastrand::Rng::with_seed(5).shuffle(&mut sample);
    sample
        .truncate(option("--exports").map_or(300, |count| count.parse().expect("--exports takes a number")));
    let score = truth.score(&world, &repo, &sample);

    println!("{} at {head}\n", source.display());
    println!(
        "| Files | Exports | Renamed | Uses | False alarms | Missed | Precision | Recall |\n|---|---|---|---|---|---|---|---|"
    );
    println!(
        "| {} | {} | {} | {} | {} | {} | {:.3} | {:.3} |\n",
        truth.files.len(),
        truth.exports.len(),
        sample.len(),
        score.right + score.missed.len(),
        score.false_alarms.len(),
        score.missed.len(),
        score.precision(),
        score.recall()
    );
    for (kind, entries) in [("false alarm", &score.false_alarms), ("missed", &score.missed)] {
        entries.iter().for_each(|[user, path, name]| println!("{kind}: {user} uses {name} of {path}"));
    }
    print!("{}", world.log());
}
