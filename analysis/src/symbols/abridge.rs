//! Source without the bodies of its functions, which are most of what a parse costs.
//!
//! It goes by indentation, and so may cut wrongly. What is found in an abridged text is only a reason to parse the whole.

use super::layout::{Cut, Layout};
use super::{Family, sketch};
use crate::content::Content;
use crate::diff::{self, Lines};

/// A file with every function's body left out.
pub fn bare(path: &str, content: &Content) -> Content {
    keeping(path, content, &[], Cut::Functions)
}

/// A file without what is in its functions and types, which leaves the names that it declares and passes on.
pub fn headings(path: &str, content: &Content) -> Content {
    keeping(path, content, &[], Cut::Types)
}

/// The later of two versions, without the functions and types that the change does not touch.
pub fn excerpt(path: &str, [old, new]: [&Content; 2]) -> Content {
    let Some(family) = Family::of(path).filter(|_| new.bytes().is_some()) else { return new.clone() };
    let layout = Layout { lines: new.lines().collect(), family };
    let hunks = sketch::hunks(&Vec::from_iter(old.lines()), &layout.lines);
    let (mut text, mut copied) = (Vec::new(), 0);
    for whole in layout.declarations() {
        let is_touched =
            hunks.iter().any(|it| diff::overlaps(&it.after, &(whole.start as u32..whole.end as u32)));
        if !is_touched && !leaves_a_string_open(&layout.lines[whole.clone()]) {
            layout.lines[copied..whole.start].iter().for_each(|line| text.extend_from_slice(line));
            copied = whole.end;
        }
    }
    layout.lines[copied..].iter().for_each(|line| text.extend_from_slice(line));
    Content::text(text)
}

/// Two versions of a file, each with the bodies of only those functions that the change touches.
pub fn change(path: &str, versions: [&Content; 2]) -> [Content; 2] {
    let [old, new] = versions.map(|content| Vec::from_iter(content.lines()));
    let (before, after): (Vec<_>, Vec<_>) =
        sketch::hunks(&old, &new).into_iter().map(|hunk| (hunk.before, hunk.after)).unzip();
    [keeping(path, versions[0], &before, Cut::Functions), keeping(path, versions[1], &after, Cut::Functions)]
}

fn keeping(path: &str, content: &Content, changed: &[Lines], cut: Cut) -> Content {
    let Some(family) = Family::of(path).filter(|_| content.bytes().is_some()) else { return content.clone() };
    let layout = Layout { lines: content.lines().collect(), family };
    let (mut text, mut copied) = (Vec::new(), 0);
    for (first, body) in layout.bodies(cut) {
        let lines = &layout.lines[body.clone()];
        if changed.iter().any(|it| diff::touches(it, &(first as u32..body.end as u32)))
            || leaves_a_string_open(lines)
        {
            continue;
        }
        layout.lines[copied..body.start].iter().for_each(|line| text.extend_from_slice(line));
        if family == Family::Python {
            let heading = layout.lines[first];
            text.extend_from_slice(&heading[..heading.len() - heading.trim_ascii_start().len()]);
            text.extend_from_slice(b"    pass\n");
        }
        copied = body.end;
    }
    layout.lines[copied..].iter().for_each(|line| text.extend_from_slice(line));
    Content::text(text)
}

/// The text of a string that spans lines may begin anywhere, and so seem to end the body that it is in.
fn leaves_a_string_open(lines: &[&[u8]]) -> bool {
    let text = lines.concat();
    ["\"\"\"", "'''", "`"].iter().any(|quote| memchr::memmem::find_iter(&text, quote).count() % 2 == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(path: &str, source: &str, expected: &str) {
        let found = bare(path, &Content::text(source));
        assert_eq!(String::from_utf8_lossy(found.bytes().unwrap()), expected);
    }

    #[test]
    fn bodies_go_and_all_that_declares_stays() {
        check(
            "a.py",
            "class A:\n    x: int\n    def f(\n        self,\n    ) -> int:\n        if a:\n            b()\n\nB = 1\n",
            "class A:\n    x: int\n    def f(\n        self,\n    ) -> int:\n        pass\nB = 1\n",
        );
        check(
            "a.ts",
            "export class A {\n  f(a: number) {\n    g()\n  }\n}\ninterface B {\n  f(a): {\n    b: 1\n  }\n}\n",
            "export class A {\n  f(a: number) {\n  }\n}\ninterface B {\n  f(a): {\n    b: 1\n  }\n}\n",
        );
        check(
            "a.rs",
            "impl A {\n    fn f() {\n        g();\n    }\n}\n",
            "impl A {\n    fn f() {\n    }\n}\n",
        );
        check(
            "a.go",
            "func F() {\n\tg()\n}\ntype A struct {\n\tb int\n}\n",
            "func F() {\n}\ntype A struct {\n\tb int\n}\n",
        );
    }

    #[test]
    fn headings_have_no_members_and_an_excerpt_no_other_declarations() {
        let source = |line: &str| {
            Content::text(format!(
                "import a\n@mark(\n    1,\n)\nclass A:\n    x: int\nB = 1\ndef f():\n    {line}\n"
            ))
        };
        let (old, new) = (source("one()"), source("two()"));
        assert_eq!(
            headings("a.py", &new),
            Content::text("import a\n@mark(\n    1,\n)\nclass A:\n    pass\nB = 1\ndef f():\n    pass\n")
        );
        assert_eq!(excerpt("a.py", [&old, &new]), Content::text("import a\nB = 1\ndef f():\n    two()\n"));
    }

    #[test]
    fn headings_keep_the_types_that_are_passed_on() {
        let barrel = Content::text("export type {\n  A,\n} from './a'\nimport type {\n  B,\n} from './b'\n");
        assert_eq!(headings("index.ts", &barrel), barrel);
    }

    #[test]
    fn a_body_with_an_unindented_string_stays() {
        let source = "def f():\n    run(\"\"\"\nx = 1\n\"\"\")\n";
        check("a.py", source, source);
    }

    #[test]
    fn a_change_keeps_the_functions_that_it_touches() {
        let source = |call: &str| format!("fn a() {{\n    one();\n}}\n\nfn b() {{\n    two();\n{call}}}\n");
        let versions = ["", "    three();\n"].map(|call| Content::text(source(call)));
        let expected =
            ["", "    three();\n"].map(|call| Content::text(source(call).replace("    one();\n", "")));
        assert_eq!(change("a.rs", versions.each_ref()), expected);
    }
}
