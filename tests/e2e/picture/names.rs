//! Sides whose text merges, and whose names or numbers clash.

use super::{answer, pairs};
use crate::support::Team;

fn commit(script: &str) -> String {
    format!("{script} && git add -A && git commit -qm Work")
}

#[test]
fn one_name_that_is_added_in_two_places_is_found_with_branches_trunk_and_other_machines() {
    let team = Team::new();
    let far = team.far_machine("far");
    let top = |name: &str| format!("sed -i '1i export function {name}() {{ return 1; }}' src/user.ts");
    let end = |name: &str| format!("echo 'export function {name}() {{ return 2; }}' >>src/user.ts");
    team.carol_pushes("top", &commit(&top("audit")));
    team.carol_pushes("on-top", &format!("git merge -q top && {}", commit("echo more >more.txt")));
    team.in_worktree("end", &end("audit"));
    let found = answer(&team);
    assert_eq!(pairs(&found), ["end on-top src/user.ts clean symbol", "end top src/user.ts clean symbol"]);
    assert_eq!(found["pairs"][0]["files"][0]["cause"], "both add an export named `audit`");

    team.sh("git push -q origin :on-top :top");
    team.carol_pushes("main", &commit(&top("audit")));
    assert_eq!(pairs(&answer(&team)), ["end main src/user.ts clean symbol"]);

    team.sh("git worktree remove --force ../end");
    far.teammate(&far.root.join("shop"), "alice").bash(&end("purge"));
    team.carol_pushes("purges", &commit(&top("purge")));
    team.bob();
    team.world.receive_from(&far);
    assert_eq!(pairs(&answer(&team)), ["far purges src/user.ts clean symbol"]);
}

#[test]
fn one_number_is_found_in_folders_at_the_top_and_after_a_renumbering() {
    let team = Team::new();
    let folder = |name: &str| format!("mkdir -p migrations/{name} && echo {name} >migrations/{name}/up.sql");
    team.carol_pushes("main", &commit(&folder("0001_users")));
    team.carol_pushes("folder", &commit(&folder("0002_roles")));
    team.carol_pushes("flyway", &commit("echo roles >V7__roles.sql"));
    team.carol_pushes("renumbers", &commit("git mv migrations/0001_users migrations/0003_users"));
    team.in_worktree("third", &folder("0003_tags"));
    team.carol_pushes("main", &commit(&format!("{} && echo audit >V7__audit.sql", folder("0002_audit"))));
    assert_eq!(
        pairs(&answer(&team)),
        [
            "flyway main V7__roles.sql clean symbol",
            "folder main migrations/0002_roles/up.sql clean symbol",
            "renumbers third migrations/0003_users/up.sql clean symbol"
        ]
    );
}

/// Each use lies in one function of several, so that a skim leaves the others out.
#[test]
fn a_break_inside_a_function_is_found_in_each_language_and_an_old_use_is_none() {
    let team = Team::new();
    let files = [
        ("app/lib.py", "def keep():\n    return 1\n\n\ndef find(a):\n    return a\n"),
        (
            "app/use.py",
            "from app.lib import find\n\n\ndef one():\n    return 1\n\n\ndef two():\n    pass #USE\n",
        ),
        ("app/old.py", "from app.lib import find\n\n\ndef one():\n    find(1)\n    pass #NOTE\n"),
        ("web/lib.ts", "export function find(a: number) {\n  return a\n}\n"),
        ("web/index.ts", "export * from \"./lib\"\n"),
        (
            "web/use.ts",
            "import * as web from \".\"\nfunction one() {\n  two()\n}\n\nfunction two() {\n  //USE\n}\n",
        ),
        ("go.mod", "module shop\n"),
        ("pkg/lib.go", "package pkg\n\nfunc find(a int) int {\n\treturn a\n}\n"),
        ("pkg/use.go", "package pkg\n\nfunc one() {\n\ttwo()\n}\n\nfunc two() {\n\t//USE\n}\n"),
        ("rs/Cargo.toml", "[package]\nname = \"shop\"\n"),
        ("rs/src/lib.rs", "mod user;\n\npub fn find(a: u8) -> u8 {\n    a\n}\n"),
        ("rs/src/user.rs", "use crate::find;\n\nfn one() {\n    two();\n}\n\nfn two() {\n    //USE\n}\n"),
    ];
    let writes = files.map(|(path, text)| format!("printf %s '{text}' >{path}")).join(" && ");
    team.carol_pushes("main", &commit(&format!("mkdir -p app web pkg rs/src && {writes}")));
    let uses = "sed -i 's|pass #USE|find(1)|; s|pass #NOTE|print(\"find\")|' app/*.py
        sed -i 's|//USE|web.find(1)|' web/use.ts && sed -i 's|//USE|find(1);|' pkg/use.go rs/src/user.rs";
    team.carol_pushes("uses", &commit(uses));
    let changes = r"sed -i -E 's/find\(a([^)]*)\)/find(a\1, b\1)/' */lib.* rs/src/lib.rs";
    team.carol_pushes("changes", &commit(changes));
    let broken = ["app/use.py", "pkg/use.go", "rs/src/user.rs", "web/use.ts"];
    assert_eq!(pairs(&answer(&team)), broken.map(|path| format!("changes uses {path} clean symbol")));
}
