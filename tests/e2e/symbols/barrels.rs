//! Changes to what a barrel passes on, in which no declaration changes.

use super::refactors::RESET;
use super::{alice_apart, checked, team_with};
use crate::support::Team;

const GLOB: &str = "export * from './user';\n";
const CALL: &str = "import { createUser } from './index';\ncreateUser('a');\n";
const REMOVED: &str = "removed `createUser`";
const BARREL: &str =
    "printf \"export * from './user';\\nexport * from 'react';\\nexport * from './cart';\\n\" >src/index.ts";
const DROP: &str = "sed -i /user/d src/index.ts";

/// Main has what `start` writes. Gives a check of what the file `user` is told once another worktree, starting from
/// main each time, has run `change`.
fn starting_with(start: &str) -> impl Fn(&str, &str, &[&str]) + use<> {
    let team = team_with(start);
    let soft = team.in_worktree("soft", "");
    move |change, user, expected| {
        team.world.sh(&soft, &format!("{RESET}\n{change}"));
        assert_eq!(checked(&team, user), expected, "{user} after {change}");
    }
}

#[test]
fn a_lost_glob_is_seen_from_every_source() {
    let commit = format!("git pull -q origin main\n{DROP}\ngit commit -qam Drop");
    type Change<'a> = &'a dyn Fn(&Team);
    let sources: [(&str, Change); 6] = [
        ("alice@example.com", &|team| drop(alice_apart(team).edit("src/index.ts", GLOB, ""))),
        ("another checkout (wt)", &|team| drop(team.in_worktree("wt", DROP))),
        ("another checkout (twin)", &|team| {
            drop(team.sh(&format!("git clone -q ../origin.git ../twin && cd ../twin\n{commit}")))
        }),
        ("origin/topic", &|team| team.carol_pushes("topic", &commit)),
        ("(trunk)", &|team| team.carol_pushes("main", &commit)),
        ("alice@example.com", &|team| {
            let far = team.far_machine("soft");
            team.bob().read("src/cart.ts").is_quiet();
            far.teammate(&far.root.join("shop"), "alice").edit("src/index.ts", GLOB, "");
            team.world.receive_from(&far);
        }),
    ];
    for (place, change) in sources {
        let team = team_with(BARREL);
        change(&team);
        let bob = team.bob();
        bob.write("src/signup.ts", CALL).notes(&["PARALLEL EDIT", place, "src/index.ts", REMOVED]);
        bob.write("src/direct.ts", &CALL.replace("./index", "./user")).is_quiet();
    }
}

#[test]
fn in_one_tree_it_is_told_of_whoever_removed_the_line() {
    let team = team_with(BARREL);
    let [alice, carol] = ["alice", "carol"].map(|name| team.world.teammate(&team.shop, name));
    alice.edit("src/index.ts", GLOB, "");
    alice.bash("rm src/user.ts");
    carol.edit("src/index.ts", "'./cart';\n", "'./cart';\nexport const limit = 1;\n");
    team.bob()
        .write("src/signup.ts", CALL)
        .notes(&["ACTIVE COLLISION", "alice@example.com", REMOVED])
        .lacks(&["carol"]);
}

#[test]
fn removing_a_glob_that_a_teammate_has_begun_to_use() {
    let team = team_with(BARREL);
    let (alice, bob) = (alice_apart(&team), team.bob());
    alice.write("src/signup.ts", CALL).is_quiet();
    bob.edit("src/index.ts", "export * from './cart';\n", "").is_quiet();
    bob.edit("src/index.ts", GLOB, "").notes(&["begun to use `createUser`", REMOVED]);
}

#[test]
fn what_takes_a_globs_place() {
    let start = format!(
        "{BARREL}\nprintf \"{CALL}\" >src/signup.ts\necho \"export * from './src';\" >outer.ts
         echo \"import {{ createUser }} from './outer';\" >app.ts"
    );
    let high = ["high src/index.ts [createUser]"];
    let replace = |line: &str| format!("sed -i \"s|.*user.*|{line}|\" src/index.ts");
    let check = starting_with(&start);
    check(DROP, "app.ts", &high);
    check("rm src/index.ts", "src/signup.ts", &high);
    check(&replace("export { findUser } from './user';"), "src/signup.ts", &high);
    check(&replace("export { createUser } from './user';"), "src/signup.ts", &[]);
    let copy = format!("cp src/user.ts src/people.ts && {}", replace("export * from './people';"));
    check(&copy, "src/signup.ts", &[]);
    check(&format!("{copy} && sed -i s/createUser/addUser/ src/people.ts"), "src/signup.ts", &high);
    // Nothing is known of a package, of a file that is yet to be written, or of a half-typed barrel.
    for line in ["export * from 'users';", "export * from './soon';", "export * fro"] {
        check(&replace(line), "src/signup.ts", &[]);
    }
    let lifted = format!("{DROP} && echo \"export * from './src/user';\" >>outer.ts");
    check(&lifted, "app.ts", &[]);
}

#[test]
fn a_reexport_that_points_elsewhere_changes_as_much_as_the_declarations_differ() {
    let start = format!(
        "echo \"export {{ createUser }} from './user'; export * as users from './user';\" >src/index.ts
         printf \"{CALL}\" >src/signup.ts
         echo \"import {{ users }} from './index'; users.findUser('1');\" >src/page.ts"
    );
    let point = |edit: &str| {
        format!(
            "sed '{edit}' src/user.ts >src/next.ts && sed -i s,./user,./next,g src/index.ts
             git add . && git commit -qm Next"
        )
    };
    let told = |confidence: &str, name: &str| format!("{confidence} src/index.ts [{name}]");
    let check = starting_with(&start);
    check(&point(""), "src/signup.ts", &[]);
    check(&point("s/active: true/active: false/"), "src/signup.ts", &[&told("medium", "createUser")]);
    check(&point("s/name: string/name: Name/"), "src/signup.ts", &[&told("high", "createUser")]);
    check(&point("s/createUser/addUser/"), "src/signup.ts", &[&told("high", "createUser")]);
    check(&point("s/createUser/addUser/"), "src/page.ts", &[]);
    check(&point("s/findUser/getUser/"), "src/page.ts", &[&told("high", "users")]);
}

#[test]
fn a_file_that_is_written_after_the_reexport_of_it_is_followed() {
    let team = team_with("echo \"export { createUser } from './user';\" >src/index.ts");
    let (alice, bob) = (alice_apart(&team), team.bob());
    alice.edit("src/index.ts", "./user", "./next");
    bob.write("src/a.ts", CALL).is_quiet();
    alice.write("src/next.ts", "export function createUser(name: string, role: Role) {}\n");
    bob.write("src/b.ts", CALL).notes(&["changed the signature of `createUser`"]);
}

#[test]
fn a_declaration_that_moves_behind_a_glob_is_not_removed() {
    let start = format!(
        "printf \"export * from './cart';\\nexport function createUser(name) {{}}\\n\" >src/index.ts
         printf \"{CALL}\" >src/signup.ts"
    );
    let take = "sed -i /createUser/d src/index.ts";
    let put = "echo 'export function createUser(name) {}' >>src/cart.ts";
    let check = starting_with(&start);
    check(&format!("{take} && {put}"), "src/signup.ts", &[]);
    let new_glob = "echo \"export * from './empty';\" >>src/index.ts && : >src/empty.ts";
    check(&format!("{take} && {new_glob}"), "src/signup.ts", &["high src/index.ts [createUser]"]);
}

#[test]
fn both_sides_add_one_name_to_a_barrel() {
    let team = team_with("printf \"export * from './cart';\\n\\n\\n\\n// The end.\\n\" >src/index.ts");
    let (alice, bob) = (alice_apart(&team), team.bob());
    alice.edit("src/index.ts", "export *", "export { findUser as load } from './user';\nexport *");
    bob.edit("src/index.ts", "end.\n", "end.\nexport { deleteUser as load } from './user';\n")
        .notes(&["both add an export named `load`"]);
}

#[test]
fn python_and_rust_globs() {
    let python = "mkdir p && echo 'from .cart import *' >p/__init__.py
        printf 'def total(a): pass\\ndef tax(a): pass\\n' >p/cart.py && echo 'from p import total' >a.py";
    let write = |text: &str, path: &str| format!("echo '{text}' >{path}");
    let check = starting_with(python);
    check(&write("from .cart import tax", "p/__init__.py"), "a.py", &["high p/__init__.py [total]"]);
    check(&write("from .cart import total", "p/__init__.py"), "a.py", &[]);
    let rust = "echo 'mod a; mod cart; pub use cart::*;' >src/lib.rs
        echo 'pub fn total() {} pub fn tax() {}' >src/cart.rs && echo 'fn f() { crate::total() }' >src/a.rs";
    let root = |rest: &str| write(&format!("mod a; mod cart; pub use {rest};"), "src/lib.rs");
    let check = starting_with(rust);
    check(&root("cart::tax"), "src/a.rs", &["high src/lib.rs [total]"]);
    check(&root("cart::total"), "src/a.rs", &[]);
    check(&root("another_crate::*"), "src/a.rs", &[]);
}
