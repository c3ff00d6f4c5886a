//! Random branches that left a moving trunk at different commits, with `git merge-tree` as the judge.

use std::collections::BTreeSet;

use super::{pairs, strings};
use crate::support::World;

/// One random change, as a script that does nothing where it does not apply.
fn change(rng: &mut fastrand::Rng, mark: &str) -> String {
    let file = ["a/one", "a/two", "b/three", "b/four", "five"][rng.usize(..5)];
    let (line, name) = (rng.u32(1..=14), rng.u32(..3));
    let script = match rng.u32(..24) {
        0..=9 => format!("sed -i '{line}s/$/ {mark}/' {file}"),
        10..=13 => format!("sed -i '{line}a {mark}' {file}"),
        14..=15 => format!("sed -i {line}d {file}"),
        16 => format!("git rm -q {file}"),
        17..=18 => format!("git mv {file} moved-{name}"),
        19 => "git mv a c".to_owned(),
        20 => format!("chmod +x {file}"),
        _ => format!("seq 20 | sed 's/^/{mark} /' >{}/new-{name}", ["a", "b", "."][rng.usize(..3)]),
    };
    format!("({script}) 2>/dev/null || true; git add -A; git commit -q --allow-empty -m {mark}\n")
}

#[test]
fn the_pairs_and_the_order_agree_with_git() {
    let (mut conflicts, mut clean) = (0, 0);
    for seed in 0..6 {
        let (world, mut rng) = (World::new(), fastrand::Rng::with_seed(seed));
        let mut script = "git init -q shop && cd shop && mkdir a b
            for f in a/one a/two b/three b/four five; do seq 14 | sed \"s|^|line of $f number |\" >$f; done
            git add -A && git commit -qm Start\n"
            .to_owned();
        for branch in 0..10 {
            script += &format!("git switch -qc topic{branch}\n");
            (0..rng.u32(1..4)).for_each(|nth| script += &change(&mut rng, &format!("t{branch}c{nth}")));
            script += "git switch -q main\n";
            script +=
                &if rng.u32(..3) == 0 { change(&mut rng, &format!("main{branch}")) } else { String::new() };
        }
        world.sh(&world.root, &script);
        let shop = world.root.join("shop");
        let merges = |a: &str, b: &str| {
            world.run(world.command("git", &shop).args(["merge-tree", "--write-tree", a, b]), b"").code
                == Some(0)
        };

        let found = world.agentmash(&shop, &["conflicts", "--json"]).ok().json();
        let named = |pair: &String| pair.split(' ').take(2).map(str::to_owned).collect::<Vec<_>>();
        let forecast: BTreeSet<_> =
            pairs(&found).iter().filter(|pair| pair.contains(" conflict ")).map(named).collect();
        let mut sides = strings(&found["sides"], "name");
        sides.sort();
        // Git also counts a branch's quarrel with the trunk that another has taken in, so those are held to trunk alone.
        let is_at_peace: Vec<bool> = sides.iter().map(|side| merges(side, "main")).collect();
        for (b, a) in (0..sides.len()).flat_map(|b| (0..b).map(move |a| (b, a))) {
            if sides[a] == "main" || (is_at_peace[a] && is_at_peace[b]) {
                let is_conflict = !merges(&sides[a], &sides[b]);
                let pair = vec![sides[a].clone(), sides[b].clone()];
                assert_eq!(forecast.contains(&pair), is_conflict, "seed {seed}, {pair:?}:\n{script}");
                *if is_conflict { &mut conflicts } else { &mut clean } += 1;
            }
        }
        let first = strings(&found["order"], "").len() - found["rebases"].as_array().unwrap().len();
        strings(&found["order"], "")[..first]
            .iter()
            .for_each(|side| drop(world.sh(&shop, &format!("git merge -q --no-edit {side}"))));
    }
    assert!(conflicts >= 30 && clean >= 30, "{conflicts} and {clean}");
}
