mod fits;
mod javascript;
mod sketches;

use super::overlap::{Meets, shared};
use super::words::{has_member, module_word, name_cue, spelled};
use super::*;
use crate::content::Content;

fn outline(path: &str, text: &str) -> Outline {
    Outline::of(Language::of(path).unwrap(), text.as_bytes(), &mut || true).unwrap()
}

fn spell(target: &Reference) -> String {
    format!("{}:{}", target.module, target.path.join("."))
}

#[track_caller]
fn exports(path: &str, text: &str, expected: &str) {
    let found = outline(path, text);
    let links = found.links.iter().map(|link| format!("{}={}", link.name, spell(&link.target)));
    let names: Vec<String> = found.declarations.iter().map(|found| found.name.clone()).chain(links).collect();
    assert_eq!(names.join(" "), expected);
}

#[track_caller]
fn uses(path: &str, text: &str, expected: &str) {
    let found: Vec<String> = outline(path, text).uses.iter().map(|found| spell(&found.target)).collect();
    assert_eq!(found.join(" "), expected);
}

#[track_caller]
fn changes(path: &str, before: &str, after: &str, expected: &str) {
    let found = compare(&outline(path, before), &outline(path, after));
    let found: Vec<String> = found.iter().map(|change| format!("{} {:?}", change.name, change.how)).collect();
    assert_eq!(found.join(", ").replace('"', ""), expected);
}

#[test]
fn an_import_holds_in_its_own_scope() {
    uses("a.ts", "[import('m').then(x => x.a), import('n').then(x => x.b)];", "m:a n:b");
    uses("a.js", "{ const x = require('m'); x.a; }\n{ const x = require('n'); x.b; }", "m:a n:b");
    uses("a.js", "try { var x = require('m'); } catch {}\nx.a;", "m:a");
    uses("a.js", "function f() { let x; g(() => { x = require('m'); }); x.a; }\nx.b;", "m:a");
    uses("a.ts", "import * as x from 'm';\nfunction f(x: x.T) { x.a; }\n({ x }) => x.b;", "m:T");
    uses("a.ts", "import * as x from 'm';\nfunction f() { let g: (x: T) => void; x.a; }", "m:a");
    uses("a.py", "def f():\n  import m as x\n  x.a\ndef g():\n  import n as x\n  x.b", "m:a n:b");
    uses("a.rs", "fn f() { use m as x; x::a() }\nfn g() { use n as x; x::b() }", ":m :m.a :n :n.b");
}

#[test]
fn what_cannot_break_a_user_is_no_new_signature() {
    let class = "export class C { constructor(private a: A) {} }";
    changes("a.ts", class, &class.replace("private", "@Inject() private readonly"), "C Body");
    changes("a.tsx", "export function A(p) {}", "export const A = memo((p) => {});", "A Body");
    changes("a.ts", "export function f(a = 1) {}", "export function f(a = 2) {}", "f Body");
    changes("a.ts", "export function f(a = 1) {}", "export function f(a) {}", "f Signature");
    changes("a.py", "def f(a=1): pass", "def f(a=2): pass", "f Body");
    changes("a.rs", "pub fn f(a: u8) {}", "pub fn f(mut a: u8) {}", "f Body");
    changes("a.rs", "pub fn f(a: &u8) {}", "pub fn f(a: &mut u8) {}", "f Signature");
    changes("a.rs", "pub struct S { pub a: u8 }", "#[derive(C)] pub struct S { #[b] pub a: u8 }", "");
    let go = |before: &str, after: &str, expected| {
        changes("a.go", &format!("package a\n{before}\n"), &format!("package a\n{after}\n"), expected);
    };
    go("func (s S) M() {}", "func (t S) M() {}", "S.M Body");
    go("type S struct { A int }", "type S struct { A int; b int }", "S Body, S.b Added");
    go("type S struct { b int }", "type S struct { b bool }", "S Body, S.b Signature");
    go("type S struct { A int }", "type S struct { A bool }", "S Signature");
}

#[test]
fn a_field_breaks_its_readers_by_its_type_or_by_going() {
    let check = |path, before: &str, after: &str, expected: &str| {
        let class = |inside| {
            if path == "a.py" {
                format!("class C:\n  {inside}")
            } else {
                format!("export class C {{ {inside} }}")
            }
        };
        changes(path, &class(before), &class(after), format!("C Body, {expected}").trim_end_matches(", "));
    };
    check("a.py", "a: str", "a: str = ''", "C.a Body");
    check("a.py", "a = False", "a: bool = False", "C.a Body");
    check("a.py", "a = 1", "@property\n  def a(self): pass", "C.a Body");
    check("a.js", "a;", "a = 0;", "C.a Body");
    check("a.js", "a = 0;", "get a() {}", "C.a Body");
    check("a.js", "a = 0; constructor() {}", "constructor() { this.a = 0; }", "");
    check("a.ts", "a: T;", "a: U;", "C.a Signature");
    check("a.ts", "a: T; constructor(a: T) {}", "constructor(public a: T) {}", "");
    check("a.ts", "constructor(public a: T) {}", "constructor(private a: T) {}", "C.a Removed");
    assert!(has_member("a.go", b"T{a: 1}", "a") && !has_member("a.go", b"T{ba: a}", "a"));
    assert!(!has_member("a.ts", b"({a: 1})", "a"));
}

#[test]
fn a_member_that_may_come_another_way_is_not_removed() {
    changes("a.ts", "export class C { m() {} }", "export class C {}", "C Body, C.m Removed");
    changes(
        "a.ts",
        "export class C implements I { m() {} }",
        "export class C implements I {}",
        "C Body, C.m Removed",
    );
    changes("a.ts", "export class C extends B { m() {} }", "export class C extends B {}", "C Body");
    let bare = "class C(abc.ABC, Generic[T], metaclass=M):\n  ";
    changes("a.py", &format!("{bare}def m(self): pass"), &format!("{bare}pass"), "C Body, C.m Removed");
    changes("a.py", "class C(B):\n  def m(self): pass", "class C(B):\n  pass", "C Body");
    changes(
        "a.py",
        "class C:\n  a = 1",
        "class C:\n  def __new__(self): self.a = 1",
        "C Body, C.__new__ Added",
    );
    changes("a.rs", "impl S { pub fn m() {} }", "impl T for S { fn m() {} }", "");
    changes("a.rs", "impl S { pub fn m() {} }", "impl super::S { fn m() {} }", "S.m Removed");
}

#[test]
fn kinds_of_change() {
    let f = "export function f(a: string) { return f(a); }";
    changes("a.ts", f, "", "f Removed");
    changes("a.ts", f, "export function g(a: string) { return g(a); }", "f Renamed(g)");
    changes("a.ts", f, "export function g(a: string) { return 1; }", "f Renamed(g)");
    changes("a.ts", f, "export function f(a: number) { return f(a); }", "f Signature");
    changes("a.ts", f, "export function f(a: string) { return a; }\nexport let b;", "f Body, b Added");
    changes("a.ts", "export const f = (a) => 1;", "export const f = (a, b) => 1;", "f Signature");
    changes("a.ts", "export const a = (1 + 2) * 3;", "export const a = 1 + 2 * 3;", "a Body");
    changes("a.ts", "export const a = 1;", "export const b = 2;", "a Removed, b Added");
    changes("a.ts", "export interface I { a: 1 }", "export interface I { a: 2 }", "I Signature");
    changes("a.ts", "export class C { m(a) {} }", "export class C { m() {} }", "C Body, C.m Signature");
    changes("a.ts", "export class C { m() {} }", "export class D { m() {} }", "C Renamed(D)");
    changes(
        "a.js",
        "export class C { constructor(a) {} }",
        "export class C { constructor() {} }",
        "C Signature",
    );
    changes("a.ts", "export { a } from './b';", "export { a as c } from './b';", "a Renamed(c)");
    changes("a.js", "exports.a = function (x) {};", "exports.a = function (x, y) {};", "a Signature");
}

#[test]
fn what_users_cannot_see_is_no_change() {
    changes("a.ts", "export interface Q { \"a\": string }", "export interface Q { a: string }", "");
    changes("a.ts", "export const { a } = s.actions;", "export const { a, b } = s.actions;", "b Added");
    changes(
        "a.js",
        "function f() {}\nmodule.exports = { f };",
        "function f() {}\nmodule.exports = Object.freeze({ f });",
        "",
    );
    changes(
        "a.ts",
        "export const f = a => g('x', [1])",
        "/** Hi. */\nexport const f = (a) =>\n  g(\"x\", [1,], /* b */);",
        "",
    );
    changes("a.ts", "export type T = 'a' | 'b'", "export type T =\n  | \"a\"\n  | \"b\";", "");
    changes(
        "a.tsx",
        "export const V = () => <a>b c</a>",
        "export const V = () => (\n <a>\n  b\n  c\n </a>\n);",
        "",
    );
    changes("a.ts", "export function f() {}", "function f() {}\nexport { f };", "");
    changes("a.ts", "export function f() {}", "export { f } from './moved';", "");
    changes("a.ts", "export function f() {}", "export * from './moved';", "");
    changes("a.ts", "export default function a() {}", "export default function b() {}", "");
    changes(
        "a.py",
        "def f(a): return 'x'",
        "def f(\n    a,\n):\n    \"\"\"Hi.\"\"\"\n    return \"x\"  # b\n",
        "",
    );
    changes("a.rs", "pub fn f(a: u8) { g(a) }", "/// Hi.\npub fn f(\n    a: u8,\n) {\n    g(a) // b\n}", "");
    changes(
        "a.go",
        "package a\nfunc F(a int) { g(a) }",
        "package a\n// Hi.\nfunc F(a int) {\n\tg(a)\n}\n",
        "",
    );
}

#[test]
fn python() {
    exports(
        "a.py",
        "from .b import c as d\nX = 1\n@e\ndef f(): pass\nclass C:\n  def m(s): pass",
        "X f C C.m d=.b:c",
    );
    uses("a.py", "import a.b\nimport c.d as e\nfrom . import f\na.b.g(); e.h; f.i", ".:f .:f.i a:b.g c.d:h");
    uses("a.py", "from m import *\ndef f(a): return a + b", ":b");
    changes("a.py", "def f(a):\n  if a:\n    g()\n  h()", "def f(a):\n  if a:\n    g()\n    h()", "f Body");
    changes("a.py", "def f(a): pass", "def f(a, b): pass", "f Signature");
    exports("a.py", "type A[T] = list[T]\nB = C = 1\nwith f():\n  D = 1", "A B C D");
    changes("a.py", "A = 1\nB = 1", "A = B = 1", "");
    changes("a.py", "class C(Enum):\n  A = 1", "class C(Enum):\n  B = 1", "C Body, C.A Renamed(C.B)");
    changes("a.py", "class C:\n  a: int", "class C:\n  a: str", "C Body, C.a Signature");
}

#[test]
fn rust() {
    exports("a.rs", "pub use b::C as D;\npub struct S;\nfn p() {}\nimpl S { pub fn m() {} }", "S S.m D=:b.C");
    uses(
        "a.rs",
        "use crate::a::{self, B};\nfn f() { m!(a::c()); super::d(); }",
        ":crate.a :crate.a.B :crate.a.c :super.d",
    );
    changes("a.rs", "pub struct S { a: u8 }", "pub struct S { a: u8, b: u8 }", "");
    changes("a.rs", "pub struct S { pub a: u8 }", "pub struct S { pub a: u8, b: u8 }", "S Body");
    changes("a.rs", "pub fn f() {}", "fn f() {}", "f Removed");
    changes("a.rs", "pub fn f() {}", "use Kind::*;", "f Removed");
}

#[test]
fn go() {
    exports("a.go", "package a\nconst (A = 1; b = 2)\ntype T struct{}\nfunc (t *T) M() {}\n", "A b T T.M");
    uses(
        "a.go",
        "package a\nimport \"x/go-m/v2\"\nfunc f(a m.T) { b := G(a); U{K: b} }\n",
        ":G :U x/go-m/v2:T",
    );
    changes("a.go", "package a\nfunc F() {}\n", "package a\nfunc G() {}\n", "F Renamed(G)");
}

#[test]
fn half_typed_source_removes_nothing() {
    let samples = [
        (
            "a.ts",
            "export function a(x: T) {\n  return [x];\n}\nexport class B { m() {} }\nexport const c = `d`;\n",
        ),
        ("a.py", "def a(x):\n    return [x]\n\nclass B:\n    def m(self): pass\n"),
        ("a.rs", "pub fn a(x: T) {\n    g(x)\n}\npub struct B { pub c: u8 }\n"),
        ("a.go", "package a\nfunc A(x T) {\n\tg(x)\n}\ntype B struct{ C int }\n"),
    ];
    for (path, text) in samples {
        let (whole, mut flawed) = (outline(path, text), 0);
        let cuts = (0..text.len()).map(|at| text[..at].to_owned());
        let typos = (0..text.len())
            .flat_map(|at| ["(", "{", "\""].map(|key| [&text[..at], key, &text[at..]].concat()));
        for broken in cuts.chain(typos).map(|text| outline(path, &text)).filter(|found| found.flaws.is_some())
        {
            flawed += 1;
            assert!(compare(&whole, &broken).iter().all(|change| change.how != How::Removed), "{broken:?}");
        }
        assert!(flawed > text.len(), "{path}");
    }
}

#[test]
fn hostile_source_gives_what_can_be_read() {
    let nested = format!("{}{}", "[".repeat(10_000), "]".repeat(10_000));
    changes(
        "a.ts",
        "export let a, b;",
        &format!("export let a: T;\nexport let c = {nested};"),
        "a Signature",
    );
    assert!(outline("a.py", &"(".repeat(10_000)).flaws.is_some());
    let bundle: String = (0..2000).map(|n| format!("export function f{n}(a){{return a+{n}}}")).collect();
    assert_eq!(outline("a.js", &bundle).declarations.len(), 2000);
    let language = Language::of("a.js").unwrap();
    assert_eq!(Outline::of(language, bundle.as_bytes(), &mut || false), None);
    assert_eq!(Outline::of(language, &vec![b' '; SIZE_LIMIT + 1], &mut || true), None);
    assert!(Outline::of(language, b"export let \xff\xfe = 1", &mut || true).is_some());
}

#[test]
fn both_sides_meet_in_a_declaration() {
    let meets = |ours: &str, theirs: &str| {
        let side = |text| compare(&outline("a.ts", "export let a = 1;"), &outline("a.ts", text));
        shared(&side(ours), &side(theirs)).into_iter().map(|overlap| overlap.meets).collect::<Vec<_>>()
    };
    assert_eq!(meets("export let a = 2;", "export let a = 3;"), [Meets::BothChanged(How::Body)]);
    assert_eq!(meets("export let a = 1, b = 2;", "export let a = 1, b = 3;"), [Meets::BothAdded]);
    assert_eq!(meets("export let a = 1, b = 2;", "export let b = 1;"), [Meets::BothAdded]);
    assert_eq!(meets("export let a = 2;", "export let a = 1, b;"), []);
    assert_eq!(meets("", ""), []);
}

#[test]
fn work_on_the_wire_is_names_alone() {
    let changes =
        compare(&outline("a.ts", "export let a = 1, c = 2;"), &outline("a.ts", "export let b = 1;"));
    let json = serde_json::to_string(&changes).unwrap();
    assert_eq!(json, r#"[{"name":"a","change":"renamed","to":"b"},{"name":"c","change":"removed"}]"#);
    assert_eq!(serde_json::from_str::<Vec<Change>>(&json).unwrap(), changes);
}

#[test]
fn plain_text_tests() {
    assert_eq!(spelled(b"createUsers(user)", &[name_cue("createUser")]), [0; 0]);
    assert_eq!(spelled(b"a.createUser(1)", &[name_cue("createUser")]), [name_cue("createUser")]);
    assert_eq!(["src/user-card.tsx", "ui/card/index.ts"].map(module_word), ["card", "card"]);
}
