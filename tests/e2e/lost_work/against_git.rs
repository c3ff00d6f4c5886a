//! The guard's word on what a command discards, against what the command then really does.

use super::{ask, text};
use crate::support::World;

/// Alice's work, one kind in each file, so that a refusal's list says which of them it foresaw.
const FILES: [&str; 5] = ["notes.txt", "src/user.ts", "src/added.ts", "src/new.ts", "gen/deep.ts"];

const COMMANDS: [&str; 26] = [
    "git reset --hard",
    "git reset --merge",
    "git reset --keep HEAD",
    "git checkout .",
    "git checkout HEAD -- .",
    "git checkout -f other",
    "git checkout other -- src",
    "git switch -f other",
    "git restore --staged .",
    "git restore -SW src",
    "git restore --source=other .",
    "cd src && git checkout -- ':/*.txt'",
    "git restore . ':!notes.txt'",
    "git clean -f",
    "git clean -fd",
    "cd gen && git clean -f",
    "git clean -fd -e gen",
    "git reset -q && git clean -fq src",
    "git rm -rf src",
    "git nuke",
    "git checkout-index -af",
    "git diff | git apply -R",
    "rm -f */*.ts",
    "find . -name '*.ts' -not -path './gen/*' -delete",
    "git ls-files -o --exclude-standard | xargs rm",
    "for f in $(git diff --name-only HEAD); do rm \"$f\"; done",
];

#[test]
fn a_refusal_names_exactly_the_files_whose_work_the_command_destroys() {
    let world = World::new();
    let shop = world.shop();
    world.sh(
        &shop,
        "git config alias.nuke '!git reset -q --hard && git clean -fdq'
         git switch -qc other && echo theirs >src/new.ts && git add . && git commit -qm Other && git switch -q main",
    );
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.set_line(5, "alice's");
    alice.edit("src/user.ts", "remove(id);", "remove(id); // alice's");
    FILES[2..].iter().for_each(|path| drop(alice.write(path, &format!("// alice's {path}\n"))));
    alice.bash("git add src/user.ts src/added.ts");
    // Once she has gone, only discarding is refused.
    alice.end("other");
    for command in COMMANDS {
        let said = ask(&bob, command);
        // An advisory about the other branch may follow.
        let refusal = said.note.split("\n\n").find(|note| note.contains("WORK AT RISK")).unwrap_or_default();
        let named: Vec<&str> = FILES.into_iter().filter(|path| refusal.contains(path)).collect();
        // The command runs on a copy, which no hook knows of.
        world.sh(
            &world.root,
            &format!("rm -rf copy; cp -a shop copy; cd copy; git update-index -q --refresh; {command}"),
        );
        let copy = world.root.join("copy");
        let destroyed: Vec<&str> =
            FILES.into_iter().filter(|path| !text(&copy, path).contains("alice's")).collect();
        assert_eq!(named, destroyed, "{command}: {said:?}");
        assert_eq!(said.refused, !destroyed.is_empty(), "{command}");
    }
}
