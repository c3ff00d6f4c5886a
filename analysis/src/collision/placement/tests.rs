use super::*;

/// The places on offer, as distances that are negative upwards. `+` begins each line that the edit adds.
fn offers(path: &str, marked: &str) -> Vec<isize> {
    let lines = || marked.split_inclusive('\n');
    let now = Content::text(lines().filter(|line| !line.starts_with('+')).collect::<String>());
    let next = Content::text(lines().map(|line| line.strip_prefix('+').unwrap_or(line)).collect::<String>());
    let everywhere = 0..99;
    let found = nearby(path, &now, &next, &[everywhere]).into_iter();
    found.map(|(place, _)| place.distance as isize * if place.is_higher { -1 } else { 1 }).collect()
}

#[test]
fn new_lines_change_places_with_their_own_kind() {
    let cases: &[(&str, &str, &[isize])] = &[
        (
            "a.ts",
            "\"use client\";\nimport a from 'a';\n+import n from 'n';\nimport b from 'b';\n\nrun();\n",
            &[-1, 1],
        ),
        ("a.ts", "import {\n  a,\n+  n,\n} from 'a';\n", &[-1]),
        ("a.ts", "export const a = 1;\nexport const b = 2;\n+export const n = 3;\n", &[-1, -2]),
        ("a.ts", "interface A {\n  a: string;\n+  n: number;\n  b?: string;\n}\n", &[-1, 1]),
        ("a.ts", "const routes = [\n  'a',\n+  'n',\n  'b',\n];\n", &[-1, 1]),
        (
            "a.ts",
            "describe('a', () => {\n  it('a', () => {\n    a();\n  });\n+  it('n', () => {\n+    n();\n+  });\n});\n",
            &[-3],
        ),
        ("a.rs", "fn z() {}\n\n/// A.\nfn a() {\n    1\n}\n+\n+fn new() {\n+    2\n+}\n", &[-5]),
        ("a.py", "+def new():\n+    pass\n+\n@cached\ndef a():\n    one\n\ndef b():\n    pass\n", &[4]),
        ("a.py", "from __future__ import annotations\nimport a\n+import n\n", &[-1]),
        ("a.go", "package a\n\nimport (\n\t\"fmt\"\n+\t\"io\"\n\t\"os\"\n)\n", &[-1, 1]),
        ("Cargo.toml", "[dependencies]\na = \"1\"\n+n = \"1\"\n\n[features]\nb = []\n", &[-1]),
        ("package.json", "{\n  \"a\": \"1\",\n+  \"n\": \"1\",\n  \"z\": \"1\"\n}\n", &[-1]),
        ("CHANGELOG.md", "## Unreleased\n\n+- New\n- One\n  and more\n\n## 1.0\n\n- Old\n", &[2]),
        ("notes.txt", "one\r\n+new\r\ntwo\r\n", &[-1, 1]),
    ];
    for (path, marked, places) in cases {
        assert_eq!(offers(path, marked), *places, "{marked}");
    }
}

#[test]
fn nothing_is_offered_where_order_matters() {
    let cases = [
        ("a.py", "def a():\n    b = load(a)\n+    check(b)\n    return a\n"),
        ("a.py", "def a(\n    a,\n+    force=False,\n):\n    pass\n"),
        ("a.py", "if a:\n    b\nelse:\n    c\n+new()\n"),
        ("a.py", "BASE = 1\n+NEXT = BASE + 1\n"),
        ("a.py", "class Base:\n    pass\n+class New(Base):\n+    pass\n"),
        ("a.py", "#!/usr/bin/env python\nimport a\n+import n\n"),
        ("a.ts", "app.use(a);\n+app.use(n);\n"),
        ("a.ts", "type A =\n+  | \"m\"\n  | \"z\";\n"),
        ("a.ts", "function a() {\n  const b = 1;\n+  const n = 2;\n}\n"),
        ("a.rs", "match a {\n    1 => 1,\n+    2 => 2,\n    _ => 0,\n}\n"),
        ("a.go", "package a\n+import \"n\"\n"),
        ("a.go", "const (\n\tA = iota\n\tB\n+\tN\n)\n"),
        ("ci.yml", "steps:\n- uses: checkout\n+- run: mine\n"),
        ("a.md", "# Title\n+More words.\nSome words.\n"),
        ("a.txt", "+new\nlast"),
    ];
    for (path, marked) in cases {
        assert_eq!(offers(path, marked), [0; 0], "{marked}");
    }
    let everywhere = 0..3;
    assert_eq!(nearby("a.txt", &Content::text("a\nb\nc\n"), &Content::text("a\nN\nc\n"), &[everywhere]), []);
}

#[test]
fn the_file_on_offer_has_the_lines_moved_and_nothing_else() {
    let (now, next, everywhere) = (Content::text("a\nb\nc\n"), Content::text("a\nb\nc\nN\nM\n"), 0..9);
    let (place, moved) = nearby("a.txt", &now, &next, &[everywhere]).remove(1);
    assert_eq!((place.beside.as_deref(), moved), (Some("b"), Content::text("a\nN\nM\nb\nc\n")));
}
