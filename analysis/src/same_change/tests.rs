use std::convert::Infallible;

use super::*;
use crate::footprint::Shape;

const USERS: &str = "export function deleteUser(id: string) {\n  remove(id);\n}\n\n\
                     export function findUser(id: string) {\n  return load(id);\n}\n";
const GUARD: &str = "  if (!id || id.length > MAX_ID) throw new RangeError('bad id');\n  remove(id);";

/// Each side is its files, each with the text that it puts in place of some text of [`USERS`].
fn same(sides: [&[(&str, &str, &str)]; 2]) -> bool {
    let paths = sides.map(|files| files.iter().map(|file| file.0).collect());
    let change = |side: usize, path: &str| {
        let (_, old, new) = sides[side].iter().find(|file| file.0 == path).unwrap();
        let after = Content::text(USERS.replacen(old, new, 1));
        Ok::<_, Infallible>(Rc::new(FileChange::of(path, &Content::text(USERS), &after)))
    };
    is_same(paths.each_ref(), change).unwrap()
}

fn same_edit(ours: [&str; 2], theirs: [&str; 2]) -> bool {
    same([&[("a.ts", ours[0], ours[1])], &[("a.ts", theirs[0], theirs[1])]])
}

#[test]
fn one_fix_is_the_same_in_another_style_and_with_other_tests() {
    let restyled = "  // Callers pass anything at all here, as the report shows.\n  \
                    if (!id || id.length > MAX_ID) {\n    throw new RangeError(\"bad id\")\n  }\n  remove(id);";
    assert!(same([
        &[
            ("a.ts", "  remove(id);", GUARD),
            ("a.test.ts", "", "one two three four five six seven eight nine\n")
        ],
        &[("a.ts", "  remove(id);", restyled), ("CHANGELOG.md", "", "ten eleven twelve and so on and on\n")],
    ]));
}

#[test]
fn the_same_lines_or_the_same_pattern_are_not_the_same_change() {
    assert!(!same_edit(["remove", "hide"], ["remove", "audit"]));
    assert!(!same_edit([USERS, "alice\n"], [USERS, "bob\n"]));
    let [archive, restore] = ["archive", "restore"]
        .map(|it| format!("export function {it}User(id: string) {{\n  return load(id).{it}();\n}}\n"));
    assert!(!same_edit(["", &archive], ["", &restore]));
}

#[test]
fn a_slight_change_has_to_be_in_one_place() {
    let [first, second] = ["  remove(id);\n", "  return load(id);\n"];
    let [logged_first, logged_second] = [first, second].map(|line| format!("  trace(id);\n{line}"));
    assert!(same_edit([first, &logged_first], [first, &logged_first]));
    assert!(!same_edit([first, &logged_first], [second, &logged_second]));
    assert!(same_edit([first, ""], [first, ""]));
    assert!(same_edit(["export ", ""], ["export ", ""]));
    assert!(same_edit([first, &format!("{GUARD}\n")], [second, &format!("{GUARD}\n{second}")]));
}

#[test]
fn a_common_part_or_a_common_lock_file_does_not_decide() {
    let import = ("a.ts", "", "import { log } from './log';\n");
    assert!(!same([
        &[import, ("b.ts", "  remove(id);", GUARD)],
        &[import, ("c.ts", "  remove(id);", GUARD)]
    ]));
    for path in ["Cargo.lock", "docs/CHANGELOG.md", ".changeset/one.md"] {
        assert!(!same([&[(path, "", GUARD)]; 2]), "{path}");
    }
    assert!(same([&[("src/history.ts", "", GUARD)]; 2]));
}

#[test]
fn a_footprint_shows_the_same_change_only_where_its_digests_are_ours() {
    let [base, ours] = [USERS, &USERS.replace("  remove(id);", GUARD)].map(Content::text);
    let is_same_as = |theirs: &Content| {
        let shape = Shape::of(&base.version(), &theirs.version(), b"tree");
        let rebuilt = shape.rebuild(&base.version(), b"tree", &[&ours.version()]).unwrap();
        is_same_in("a.ts", [[&base, &ours], [&base, &readable(&rebuilt, &[&base, &ours])]])
    };
    assert!(is_same_as(&ours));
    assert!(!is_same_as(&Content::text(USERS.replace("  remove(id);", "  audit(id);\n  remove(id);"))));
}
