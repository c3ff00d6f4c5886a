//! The benchmark of renames, on a small workspace.

use crate::support::World;
use crate::support::renames::Truth;

#[test]
#[ignore = "needs the TypeScript compiler, which tests/run installs"]
fn every_rename_reaches_the_files_that_the_compiler_names() {
    let world = World::new();
    world.recipe("modules", &[]);
    let repo = world.root.join("modules");
    let truth = Truth::of_typescript(&world, &repo);
    let score = truth.score(&world, &repo, &truth.exports.iter().collect::<Vec<_>>());
    assert_eq!((score.false_alarms, score.missed), (Vec::new(), Vec::new()));
    assert!(score.right >= 14, "the compiler found only {} uses", score.right);
}
