//! A change that only moves things about is quiet, and the same move with a real break in it is not.

use super::{alice_apart, checked, team_with};
use crate::support::Team;

/// `w PATH LINE…` writes a file.
const WRITE: &str = r#"w() { mkdir -p "$(dirname "$1")"; f=$1; shift; printf '%s\n' "$@" >"$f"; }"#;
const SHOP: &str = r#"w a.ts 'export function f(a) {}'; w b.ts 'export const b = 1;'
    w mid.ts 'export * from "./a";' 'export * from "./b";'; w index.ts 'export * from "./mid";'"#;
const USE: &str = r#"w app.ts 'import { f } from "./index"; f(1);'"#;

/// Changes to `SHOP` after which `USE` still works, and then those after which it does not.
const HARMLESS: [&str; 7] = [
    r#"sed -i 's/ f(/ h(/' a.ts; w index.ts 'export { h as f } from "./a";'"#,
    r#"rm mid.ts; w index.ts 'export * from "./a";'"#,
    "cat a.ts >>b.ts; w a.ts 'export {};'",
    "mkdir -p new/place; mv a.ts new/place/index.ts; sed -i s,./a,./new/place, mid.ts",
    "w a.ts 'export function h(a) {}' 'export const f = h;'",
    r#"w index.ts 'import * as mid from "./mid";' 'export const { f } = mid;'"#,
    r#"rm mid.ts; w mid/index.ts 'export * from "../a";'"#,
];
const BREAKING: [&str; 5] = [
    "w a.ts 'export {};'; w other/x.ts 'export function f(a) {}'",
    "echo 'export function f(a, b) {}' >>b.ts; w a.ts 'export {};'",
    "echo 'export function f(a, b) {}' >>index.ts",
    "rm a.ts; sed -i 1d mid.ts",
    "rm a.ts; w new/n.ts 'export function f(a, b) {}'; sed -i s,./a,./new/n, mid.ts",
];

pub fn script(text: &str) -> String {
    format!("{WRITE}\n{text}\n")
}

fn is_loud(team: &Team, paths: &[&str]) -> bool {
    paths.iter().flat_map(|path| checked(team, path)).any(|holder| holder.starts_with("high"))
}

/// Tries every change, each time from main.
fn each_change(is_told: impl Fn(&str) -> bool) {
    for (changes, breaks) in [(&HARMLESS[..], false), (&BREAKING[..], true)] {
        for change in changes {
            assert_eq!(is_told(&script(change)), breaks, "after {change}");
        }
    }
}

pub const RESET: &str = "git reset -q --hard origin/main && git clean -qfd";

#[test]
fn in_another_worktree() {
    let team = team_with(&script(&format!("{SHOP}\n{USE}")));
    let soft = team.in_worktree("soft", "");
    each_change(|change| {
        team.world.sh(&soft, &format!("{RESET}\n{change}"));
        is_loud(&team, &["app.ts"])
    });
}

#[test]
fn on_a_branch_whose_files_are_on_no_disk() {
    let team = team_with(&script(&format!("{SHOP}\n{USE}")));
    each_change(|change| {
        team.carol_pushes("topic", &format!("git fetch -q\n{RESET}\n{change}git add .\ngit commit -qm Move"));
        is_loud(&team, &["app.ts"])
    });
}

#[test]
fn by_us_once_a_teammate_has_begun_to_use_it() {
    let team = team_with(&script(SHOP));
    team.in_worktree("soft", &script(USE));
    each_change(|change| {
        team.sh(&format!("{RESET}\n{change}"));
        is_loud(&team, &["a.ts", "mid.ts", "index.ts"])
    });
}

#[test]
fn between_machines() {
    let team = team_with(&script(SHOP));
    let far = team.far_machine("soft");
    let (alice, bob) = (far.teammate(&far.root.join("shop"), "alice"), team.bob());
    alice.bash(&script(USE));
    team.world.receive_from(&far);
    for (change, breaks) in [(HARMLESS[0], false), (HARMLESS[2], false), (BREAKING[0], true)] {
        team.sh(&format!("{RESET}\n{}", script(change)));
        assert_eq!(is_loud(&team, &["a.ts"]), breaks, "after {change}");
    }

    team.sh(RESET);
    alice.bash(&script(&format!("rm app.ts; {}", HARMLESS[0])));
    team.world.receive_from(&far);
    bob.bash(&script(USE));
    assert_eq!(checked(&team, "app.ts"), ["medium a.ts [f]"]);
}

#[test]
fn each_tree_is_followed_as_it_is_now() {
    let team = team_with(&script(&format!("{SHOP}\n{USE}")));
    let point = "cp a.ts n.ts; sed -i s,./a,./n, mid.ts; git add .; git commit -qm Point";
    let soft = team.in_worktree("soft", point);
    assert_eq!(checked(&team, "app.ts"), [""; 0]);
    team.world.sh(&soft, "sed -i 's/ f(/ h(/' n.ts");
    assert_eq!(checked(&team, "app.ts"), ["high mid.ts [f]"]);
}

#[test]
fn the_old_name_kept_as_an_alias_is_what_the_advisory_asks_for() {
    let team = team_with(super::SERVICE);
    let alice = alice_apart(&team);
    alice.edit("src/service.ts", "class Service", "class Worker");
    alice.bash("echo 'export const Service = Worker;' >>src/service.ts");
    team.bob().write("src/call.ts", "import { Service } from './service';\nnew Service().run();\n");
    assert_eq!(checked(&team, "src/call.ts"), ["medium src/service.ts [Service]"]);
}

#[test]
fn a_use_that_their_own_work_has_mended_is_loud_only_when_we_add_one() {
    let team = team_with(&script(
        r#"w a.ts 'export function f(a) {}' 'export class S { m() {} }'
        w app.ts 'import { f, S } from "./a";' '' 'f(new S().m());' '' '' 'let end = 1;'"#,
    ));
    let soft = team.in_worktree("soft", "");
    for (change, added, is_mended) in [
        ("sed -i 's/\\bf\\b/g/' a.ts app.ts", "f(2);", true),
        ("git mv a.ts b.ts; sed -i s,./a,./b, app.ts", "f(2);", true),
        ("sed -i 's/f(/f(b, /' a.ts app.ts", "f(2);", true),
        ("sed -i 's/m()/n()/' a.ts app.ts", "other.m();", true),
        ("sed -i 's/ f(/ g(/' a.ts; sed -i '1i // Soon.' app.ts", "f(2);", false),
        (
            "sed -i '2s/export \\(.*\\)/\\1 export type { S };/' a.ts; sed -i '1i // Soon.' app.ts",
            "f(2);",
            false,
        ),
    ] {
        team.world.sh(&soft, &format!("{RESET}\n{change}"));
        team.sh(&format!("{RESET}; sed -i s/1/2/ app.ts"));
        assert_eq!(is_loud(&team, &["app.ts"]), !is_mended, "after {change}");
        team.sh(&format!("echo '{added}' >>app.ts"));
        assert!(is_loud(&team, &["app.ts"]), "after {change} and {added}");
    }
}

#[test]
fn another_machine_is_taken_to_have_mended_the_files_that_it_changed() {
    let team = team_with(&script(&format!("{SHOP}\n{USE}; printf '\\n\\n\\n' >>app.ts")));
    let far = team.far_machine("soft");
    team.bob();
    far.teammate(&far.root.join("shop"), "alice").bash("sed -i 's/\\bf\\b/g/g' a.ts app.ts");
    team.world.receive_from(&far);
    team.sh("echo 'let end;' >>app.ts");
    assert!(checked(&team, "app.ts").contains(&"medium a.ts [f]".to_owned()));
    team.sh("echo 'f(2);' >>app.ts");
    assert!(is_loud(&team, &["app.ts"]));
}

#[test]
fn the_same_addition_breaks_only_at_another_place() {
    let team = team_with(&script(&format!("{SHOP}; printf '\\n\\nlet end;\\n' >>b.ts; w b.py a=1 b=2 c=3")));
    let soft = team.in_worktree("soft", "");
    for line in ["export function h() {}", r#"export { f } from "./a";"#] {
        team.world.sh(&soft, &format!("{RESET}; sed -i -e '1i {line}' -e '2a // Theirs.' b.ts"));
        team.sh(&format!("{RESET}; sed -i '1i {line}' b.ts"));
        assert!(!is_loud(&team, &["b.ts"]), "{line}");
        team.sh(&format!("{RESET}; echo '{line}' >>b.ts"));
        assert!(is_loud(&team, &["b.ts"]), "{line}");
    }
    team.world.sh(&soft, "sed -i '1i log = logger()' b.py");
    team.sh("echo 'log = logger()' >>b.py");
    assert_eq!(checked(&team, "b.py"), ["medium b.py []"]);
}

#[test]
fn what_other_module_systems_allow() {
    let team = team_with(&script(
        r#"w p/a.py 'def load(x): pass'; w p/b.py 'def load(x, y): pass'
        w p/__init__.py 'from . import a' 'from .a import *' 'from .b import *'; w app.py 'from p import a, load' 'load(1, 2)'
        w u.js 'exports.f = function (a) {};'; w all.js 'module.exports = { ...require("./u") };'
        w app.js 'const { f } = require("./all");'
        w src/lib.rs 'mod a; pub struct S;' 'impl S { pub fn m(&self) {} }'
        w src/a.rs 'fn f(s: crate::S) { s.m() }'
        w go.mod 'module shop'; w g/use.go 'package g' 'var x = open()' 'var y = T{}.M()'
        w g/t.go 'package g' 'type T struct{}' 'func (t T) M() int { return 1 }'
        for os in linux windows; do w g/open_$os.go 'package g' 'func open() int { return 1 }'; done"#,
    ));
    let soft = team.in_worktree("soft", "");
    for (change, user, breaks) in [
        ("sed -i 1,2d p/__init__.py", "app.py", false),
        ("sed -i 3d p/__init__.py", "app.py", true),
        ("sed -i s/open/start/ g/open_linux.go", "g/use.go", true),
        ("sed -i 3d g/t.go", "g/use.go", true),
        ("sed 2d g/t.go >g/m.go; sed -i 3d g/t.go", "g/use.go", false),
        ("mv g/open_linux.go g/file_linux.go", "g/use.go", false),
        (r#"w all.js 'module.exports = Object.assign({}, require("./u"));'"#, "app.js", false),
        (
            "sed -i 's/pub struct S;/mod s; pub use s::S;/' src/lib.rs; w src/s.rs 'pub struct S;'",
            "src/a.rs",
            false,
        ),
    ] {
        team.world.sh(&soft, &format!("{RESET}\n{}", script(change)));
        assert_eq!(is_loud(&team, &[user]), breaks, "after {change}");
    }
}
