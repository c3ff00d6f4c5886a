//! The fuzz targets, on their seeds and on a few mutations of those. `tests/fuzz/run` does the real fuzzing.

#[path = "../fuzz/targets/mod.rs"]
mod targets;

use std::panic::catch_unwind;

use fastrand::Rng;

use crate::support::PROJECT;

const MUTATIONS: usize = 400;

/// A seed with a few stretches of it replaced by nothing, a byte, a word or a piece of another seed.
fn mutated(seeds: &[Vec<u8>], words: &[&str], rng: &mut Rng) -> Vec<u8> {
    let mut input = rng.choice(seeds).unwrap().clone();
    for _ in 0..rng.usize(1..4) {
        let other = rng.choice(seeds).unwrap();
        let new = match rng.u8(..4) {
            0 => Vec::new(),
            1 => vec![rng.u8(..)],
            2 => rng.choice(words).unwrap().as_bytes().to_vec(),
            _ => other.iter().copied().skip(rng.usize(..=other.len())).take(rng.usize(..20)).collect(),
        };
        let start = rng.usize(..=input.len());
        input.splice(start..input.len().min(start + rng.usize(..3)), new);
    }
    input
}

#[test]
fn every_target_holds_for_its_seeds_and_their_mutations() {
    for target in targets::ALL {
        let (seeds, words) = (target.seeds(PROJECT.as_ref()), Vec::from_iter(target.words()));
        let mut rng = Rng::with_seed(7);
        // Stretched inputs are too slow to try in numbers.
        let count = if target.name == "stretch" { 0 } else { MUTATIONS };
        for input in seeds.iter().cloned().chain((0..count).map(|_| mutated(&seeds, &words, &mut rng))) {
            let holds = catch_unwind(|| (target.check)(&input)).is_ok();
            assert!(holds, "{} fails on {}", target.name, input.escape_ascii());
        }
    }
}
