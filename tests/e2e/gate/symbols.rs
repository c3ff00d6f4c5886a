//! Landings that would merge cleanly and still break.

use super::Gated;

const USE: &str = r#"echo 'import { findUser } from "./user"; findUser("1");' >src/page.ts"#;
const RENAME: &str = "sed -i s/findUser/lookUp/ src/user.ts";

#[track_caller]
fn alice_lands(gated: &Gated, refusal: Option<&str>) {
    match refusal {
        Some(reason) => gated.refuses(reason, || gated.land("alice")),
        None => drop(gated.land("alice").ok()),
    }
}

/// Bob lands `theirs`. Then Alice, who has not seen it, lands `ours`.
#[track_caller]
fn check(theirs: &str, ours: &str, refusal: Option<&str>) -> Gated {
    let gated = Gated::new();
    gated.commit("bob", theirs);
    gated.land("bob").ok();
    gated.commit("alice", ours);
    alice_lands(&gated, refusal);
    gated
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_break_by_either_side_is_refused() {
    check(
        RENAME,
        USE,
        Some("origin/main renamed `findUser` to `lookUp` in src/user.ts, and src/page.ts has"),
    );
    check(USE, RENAME, Some("alice renamed `findUser`"));
    check("git mv src/user.ts src/people.ts", USE, Some("removed `findUser`"));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_new_signature_is_accepted_once_the_branch_has_it() {
    let widen = "sed -i 's/findUser(id: string/&, all: boolean/' src/user.ts";
    let gated = check(widen, USE, Some("changed the signature of `findUser`"));
    gated.sh("alice", "git merge -q origin/main; agentmash land");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn what_still_works_is_no_break() {
    check("sed -i s/load/fetch/ src/user.ts", USE, None);
    check("mkdir src/user; git mv src/user.ts src/user/index.ts", USE, None);
    let namesake =
        format!("echo 'export const findUser = String;' >src/own.ts; {}", USE.replace("./user", "./own"));
    check(RENAME, &namesake, None);
    check(
        "sed -i 's/export function findUser/function findUser/' src/user.ts",
        "echo 'findUser(\"1\");' >>src/user.ts",
        None,
    );
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_type_only_export_breaks_a_use_that_has_become_one_of_its_value() {
    for (line, refusal) in
        [("let a = new Cart();", Some("made `Cart` a type-only")), ("let a: Cart, b: Cart;", None)]
    {
        let gated = Gated::new();
        let page =
            |line: &str| format!(r#"printf 'import {{ Cart }} from "./till";\n{line}\n' >src/page.ts"#);
        gated.commit(
            "bob",
            &format!("echo 'class Cart {{}} export {{ Cart }};' >src/till.ts; {}", page("let a: Cart;")),
        );
        gated.land("bob").ok();
        gated.sh("alice", "git pull -q origin main");
        gated.commit("bob", "sed -i 's/export/& type/' src/till.ts");
        gated.land("bob").ok();
        gated.commit("alice", &page(line));
        alice_lands(&gated, refusal);
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_partial_clone_sees_a_break_in_a_file_that_it_has_not_fetched() {
    let gated = Gated::new();
    gated.sh(
        "",
        "git -C origin.git config uploadpack.allowFilter true
        git clone -q --filter=blob:none -c user.email=alice@example.com -c user.signingKey=$PWD/keys/alice \
            file://$PWD/origin.git thin",
    );
    gated.commit("bob", RENAME);
    gated.land("bob").ok();
    gated.commit("thin", USE);
    gated.refuses("renamed `findUser`", || gated.land("thin"));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_barrel_that_stops_passing_a_name_on_is_a_break() {
    for (line, refusal) in
        [("{ createUser }", Some("removed `findUser` in src/index.ts")), ("{ findUser }", None)]
    {
        let gated = Gated::new();
        gated.commit("bob", r#"echo 'export * from "./user";' >src/index.ts"#);
        gated.land("bob").ok();
        gated.sh("alice", "git fetch -q && git merge -q origin/main");
        gated.commit("bob", &format!(r#"echo 'export {line} from "./user";' >src/index.ts"#));
        gated.land("bob").ok();
        gated.commit("alice", &USE.replace("./user", "./index"));
        alice_lands(&gated, refusal);
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_new_signature_is_refused_only_if_the_new_use_breaks() {
    // Each row has a declaration before and after, a use of it, and whether that breaks.
    let table = [
        ("ts", "export function f(a: string) {}", "export function f(a: string, b?: 1) {}", "f('a');", false),
        ("ts", "export function f(a: string) {}", "export function f(key: string | 1) {}", "f(x);", false),
        ("ts", "export function f(): 1 {}", "export async function f(): Promise<1> {}", "f();", false),
        (
            "ts",
            "export interface f { a: 1 }",
            "export interface f { a: 1; b?: 1 }",
            "let t: f = { a: 1 };",
            false,
        ),
        ("ts", "export function f(a: string) {}", "export function f(a: string, b: 1) {}", "f('a');", true),
        (
            "ts",
            "export interface f { a: 1 }",
            "export interface f { a: 1; b: 1 }",
            "let t: f = { a: 1 };",
            true,
        ),
        ("js", "export function f(a) {}", "export function f(a, b = 1) {}", "f(1);", false),
        ("js", "export function f({ a, b }) {}", "export function f({ a }) {}", "f({ b: 1 });", true),
        ("py", "def f(a): pass", "def f(key: str, b=1): pass", "f(1)", false),
        ("py", "def f(a): pass", "def f(key): pass", "f(a=1)", true),
        ("rs", "pub fn f(a: &String) {}", "pub fn f(mut key: &str) {}", "fn g() { f(x) }", false),
        ("rs", "pub enum f { A }", "pub enum f { A, B }", "fn g() { h(f::A) }", false),
        ("rs", "pub enum f { A }", "pub enum f { A, B }", "fn g() { match x { f::A => 1 } }", true),
        ("go", "type f struct { A int }", "type f struct { A, B int }", "var v = f{A: 1}", false),
        ("go", "type f struct { A int }", "type f struct { A, B int }", "var v = f{1}", true),
    ];
    let gated = Gated::new();
    let write = |who: &str, name: &str, part: &dyn Fn(usize) -> Option<String>| {
        for (row, (language, ..)) in table.iter().enumerate() {
            let folder = gated.dir(who).join(format!("row{row}/src"));
            let package = if *language == "go" { "package src\n" } else { "" };
            if let Some(text) = part(row) {
                std::fs::create_dir_all(&folder).unwrap();
                std::fs::write(folder.join(format!("{name}.{language}")), format!("{package}{text}\n"))
                    .unwrap();
            }
        }
        gated.commit(who, ":");
    };
    let use_of = |row: usize| {
        let import = match table[row].0 {
            "py" => "from .api import f",
            "rs" => "use crate::api::f;",
            "go" => "",
            _ => "import { f } from './api';",
        };
        format!("{import}\n{}", table[row].3)
    };
    write("bob", "lib", &|row| (table[row].0 == "rs").then(|| "mod api;\nmod page;".into()));
    write("bob", "api", &|row| Some(table[row].1.into()));
    gated.land("bob").ok();
    gated.sh("alice", "git pull -q origin main");
    write("bob", "api", &|row| Some(table[row].2.into()));
    gated.land("bob").ok();
    write("alice", "page", &|row| (!table[row].4).then(|| use_of(row)));
    for row in (0..table.len()).filter(|row| table[*row].4) {
        write("alice", "page", &|other| (other == row).then(|| use_of(row)));
        let refusal = format!("row{row}/src/page.{} has begun to use it: ", table[row].0);
        gated.refuses(&refusal, || gated.land("alice"));
        gated.sh("alice", "git reset -q --hard HEAD^");
    }
    gated.land("alice").ok();
}
