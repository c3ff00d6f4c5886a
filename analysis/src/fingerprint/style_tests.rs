//! What counts as formatting, and what as a change.

use super::*;
use crate::blame::{Marks, blame, rewrapped};

const SCRIPT: &str = "export {};\n";
const PYTHON: &str = "def main():\n";
const RUST: &str = "fn main() {}\n";
const GO: &str = "package main\n";

fn of(text: &str) -> Fingerprint {
    Fingerprint::of(&Content::text(text))
}

#[track_caller]
fn check(differ: bool, cases: &[(&str, &str, &str)]) {
    let is_wrong = |(head, one, other): &&(&str, &str, &str)| {
        let [one, other] = [one, other].map(|text| of(&format!("{head}{text}\n")));
        let stored = Fingerprint::from_bytes(&one.to_bytes());
        stored.changes(&other).is_empty() == differ || other.changes(&one).is_empty() == differ
    };
    assert_eq!(cases.iter().filter(is_wrong).collect::<Vec<_>>(), [&("", "", ""); 0]);
}

#[test]
fn what_formatters_do_is_no_change() {
    check(
        false,
        &[
            ("", "f('a', [\n1,\n2\n])", "f(\"a\", [1, 2,]);"),
            (SCRIPT, r"f('it\'s', `${g('a')}`); g()", "f(\"it's\", `${g(\"a\")}`);\ng();"),
            (SCRIPT, "f(x => a && b || c, new A)", "f((x) => (a && b) || c, new A());"),
            (SCRIPT, "return a +\n b", "return (\n a +\n b\n);"),
            (
                SCRIPT,
                "x = {'a': 0XAB, b: .50, c: 1E+5, d: /'(/}",
                "x = { a: 0xab, b: 0.5, c: 1e5, d: /'(/ };",
            ),
            (
                SCRIPT,
                "interface A { a: B, c: D }\ntype E = F | G",
                "interface A {\na: B;\nc: D;\n}\ntype E =\n| F\n| G;",
            ),
            (SCRIPT, "f(a // why\n)", "f(\na, // why\n);"),
            (
                SCRIPT,
                "import {b, a} from 'x'\nimport c from 'c'",
                "import c from \"c\";\nimport {\na,\nb,\n} from \"x\";",
            ),
            (PYTHON, "if (a // 2): return (u'x', F'\\xAB')", "if a // 2:\n return \"x\", f\"\\xab\""),
            (PYTHON, "x = a + \\\n b\n'''Doc.\n'''", "x = (\n a + b\n)\n\"\"\"Doc.\"\"\""),
            (SCRIPT, "x = `${f(a => a)}`.split(/a/mg)", "x = `${f((a) => a)}`.split(/a/gm);"),
            (PYTHON, "x = a % \\\n (b, c)", "x = a % (\nb,\nc,\n)"),
            (PYTHON, "from a import c, \\\n b", "from a import b, c"),
            (PYTHON, "from a import c, b", "from a import (\nb,\nc,\n)"),
            (RUST, "use b::{d, c};\nuse e;\nuse a::{f};", "use a::f;\nuse b::{c, d};\nuse e;"),
            (RUST, "match a { B => { c() }, D => { return e } }", "match a {\nB => c(),\nD => return e,\n}"),
            (RUST, "fn f<'a>(a: &'a A) where A: B {}", "fn f<'a>(\na: &'a A,\n)\nwhere\nA: B,\n{\n}"),
            (
                GO,
                "import (\n\"os\"\n\"io\"\nf \"fmt\"\n)\nif (a) { b(); }",
                "import (\nf \"fmt\"\n\"io\"\n\"os\"\n)\nif a {\nb()\n}",
            ),
        ],
    );
}

#[test]
fn what_changes_the_meaning_is_a_change() {
    check(
        true,
        &[
            ("", "f('a')", "f(\"b\")"),
            ("", "f('a,')", "f('a')"),
            ("", "f('(a);')", "f('a')"),
            ("", "x = (a,)", "x = (a)"),
            ("", "echo '$a'", "echo \"$a\""),
            ("", "python: 3.1", "python: 3.10"),
            ("", "cd a; ls", "cd a ls"),
            (SCRIPT, "x = (a + b) * c", "x = a + b * c"),
            (SCRIPT, "x = a - (b - c)", "x = a - b - c"),
            (SCRIPT, "x = !(a && b)", "x = !a && b"),
            (SCRIPT, "x = (a || b) && c", "x = a || b && c"),
            (SCRIPT, "x = (await a).b", "x = await a.b"),
            (SCRIPT, "x = (a ? b : c) ? d : e", "x = a ? b : c ? d : e"),
            (SCRIPT, "x = a == b", "x = a === b"),
            (SCRIPT, "x = f()", "x = f"),
            (SCRIPT, "x = 'a'", "x = a"),
            (SCRIPT, "x = '${a}'", "x = `${a}`"),
            (SCRIPT, "// a, b;", "// a, b"),
            (SCRIPT, "import 'a'\nimport 'b'", "import 'b'\nimport 'a'"),
            (SCRIPT, "import {a} from 'x'\nimport {b} from 'y'", "import {b} from 'x'\nimport {a} from 'y'"),
            (SCRIPT, "import {\na,\n} from 'x'", "import {\na,\nb,\n} from 'x'"),
            (SCRIPT, "a()\nb()", "b()\na()"),
            (PYTHON, "return (a,)", "return (a)"),
            (PYTHON, "x = y[a,]", "x = y[a]"),
            (PYTHON, "f((a, b))", "f(a, b)"),
            (PYTHON, "x = ['a', 'b']", "x = ['a' 'b']"),
            (PYTHON, " import a\n f()\n g()", " f()\n g()\nimport a"),
            (PYTHON, "x = 1.0", "x = 1"),
            (PYTHON, "x = f'{a}'", "x = '{a}'"),
            (RUST, "fn f() { a() }", "fn f() { a(); }"),
            (RUST, "f('a');", "f(\"a\");"),
        ],
    );
}

#[test]
fn changes_are_found_among_formatted_lines() {
    let before = of("a('1')\nb('2')\nc('3', d)\ne('4')\nf('5')\n");
    let after = of("a(\"1\");\nb(\"X\");\nc(\n\"3\",\nd,\n);\ne(\"Y\");\nf(\"5\");\n");
    assert_eq!(
        before.changes(&after),
        [Hunk { before: 1..2, after: 1..2 }, Hunk { before: 3..4, after: 6..7 }]
    );
}

#[test]
fn neighbours_keep_their_own_lines_through_a_formatter() {
    let [head, first, second] = ["a('1')\n", "a('1')\nb('2', c)\n", "a('1')\nb('2', c)\nd('3', e)\n"].map(of);
    let neat = of("a(\"1\");\nb(\n\"2\",\nc,\n);\nd(\n\"3\",\ne,\n);\n");
    let marks = [&Marks::of(&first, &second), &Marks::of(&head, &first)];
    let grown = rewrapped(&neat, &second.rewraps(&neat), &blame(&head, &second, &marks), &marks);
    let pieces = blame(&head, &neat, &[&Marks::of(&second, &neat), &grown[&0], &grown[&1]]);
    let found: Vec<_> = pieces.into_iter().map(|piece| (piece.author, piece.lines)).collect();
    assert_eq!(found, [(Some(2), 1..5), (Some(1), 5..9)]);
}

#[test]
fn formatting_unread_lines_does_not_read_them() {
    let after = of("mine();\na(\"1\");\ntheirs(\n\"2\",\n);\n");
    let view = of("a('1')\n").after_own_change(&of("a('1')\ntheirs('2')\n"), &after, &[]);
    assert_eq!(view.changes(&after), [Hunk { before: 2..2, after: 2..5 }]);
}

#[test]
fn what_the_first_release_stored_is_still_understood() {
    let old = Fingerprint::from_bytes(&[b'a', 0, 0, 0, 1, 0, 0, 0]);
    assert!(old.is_outdated() && old == of("a\n") && old.changes(&of("\n a\n")).is_empty());
    assert_eq!(old.changes(&of("b\n")).len(), 1);
    assert_eq!(old.updated(&[&of("b\na\n")]).changes(&of("a;\n")), []);
}

#[test]
fn any_two_texts_give_ordered_changes_that_miss_no_new_word() {
    const PARTS: [&str; 24] = [
        "\n", "\n", "\n", "\n", "a", "b ", "(", ")", "{", "}", ",", ";", "'", "\"", "`", "\\", "/", "1.",
        "e+", "import ", "use a::", "=>", "#", "é",
    ];
    let mut seed = 1;
    for round in 0..4000 {
        let mut next = || {
            seed = mix(seed, round);
            seed as usize
        };
        let mut parts: Vec<&str> = (0..40).map(|_| PARTS[next() % PARTS.len()]).collect();
        parts[0] = [SCRIPT, PYTHON, RUST, GO, ""][next() % 5];
        let before = of(&parts.concat());
        (0..3).for_each(|_| parts[1 + next() % 39] = PARTS[next() % PARTS.len()]);
        parts.insert(1 + next() % 39, " novel ");
        let after = of(&parts.concat());
        let hunks = before.changes(&after);
        assert!(!hunks.is_empty(), "{:?}", parts.concat());
        assert!(hunks.is_sorted_by(|a, b| a.before.end <= b.before.start && a.after.end <= b.after.start));
        assert_eq!(before.after_own_change(&before, &after, &[]), after);
        after.after_own_change(&before, &after, &[0..1, 2..3]);
    }
}
