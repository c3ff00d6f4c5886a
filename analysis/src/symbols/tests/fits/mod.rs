//! Tables of changed declarations, each with uses that still fit and uses that break.
//!
//! In a declaration, `«old¦new»` is what changes. Below it, a use follows `ok`, or the name of the reason why it
//! breaks. `¶` stands for a line break.

mod go;
mod python;
mod rust;
mod scripts;
mod wire;

use super::outline;
use crate::symbols::fit::{Manner, Why};
use crate::symbols::overlap::{Confidence, Meets, Overlap, User};
use crate::symbols::shape::Site;
use crate::symbols::{Change, Outline, compare, split_member};

/// The old and the new text.
fn versions(text: &str) -> [String; 2] {
    [0, 1].map(|side| {
        let parts = text.split(['«', '»']).enumerate();
        let pick = |(at, part): (usize, &'_ str)| match at % 2 {
            0 => part.to_owned(),
            _ => part.split('¦').nth(side).expect("a change has two sides").to_owned(),
        };
        parts.map(pick).collect::<String>().replace('¶', "\n")
    })
}

fn changes_in(path: &str, text: &str) -> Vec<Change> {
    let [before, after] = versions(text).map(|text| outline(path, &text));
    assert_eq!((before.flaws, after.flaws), (None, None), "{text}");
    compare(&before, &after)
}

/// The sites of every use that spells this export.
fn sites_of(user: &Outline, name: &str) -> Vec<Site> {
    let sites = user.uses.iter().filter_map(|found| {
        let at = found.target.path.iter().position(|own| own == name)?;
        user.handling.as_ref()?.sites(&found.target, found.target.path.len() - at - 1)
    });
    sites.flatten().collect()
}

fn broken(path: &str, changes: &[Change], (user, text): (&str, &str)) -> Option<Overlap> {
    let found = outline(user, text);
    assert_eq!(found.flaws, None, "{text}");
    let overlaps = changes.iter().filter_map(|change| {
        let sites = sites_of(&found, split_member(&change.name).0);
        let manner =
            Manner { path: user, sites: &sites, loose: &found.handling.as_ref()?.loose, is_veiled: false };
        let user = User { text: Some(text.as_bytes()), needs_value: true, manner: Some(manner) };
        Overlap::of_use((path, change), user, Meets::WeUse).filter(|_| !sites.is_empty())
    });
    overlaps.into_iter().find(|overlap| overlap.confidence == Confidence::High)
}

/// `frames` are the two files, each with `@` where the table's text goes.
#[track_caller]
fn check([path, user]: [&str; 2], frames: [&str; 2], table: &str) {
    let (mut declaration, mut changes, mut wrong) = ("", Vec::new(), Vec::new());
    for line in table.lines().filter(|line| !line.trim().is_empty()) {
        let Some(row) = line.strip_prefix("  ") else {
            (declaration, changes) = (line, changes_in(path, &frames[0].replacen('@', line, 1)));
            continue;
        };
        let (expected, code) = row.split_once(' ').unwrap();
        let text = frames[1].replace('@', code.trim()).replace('¶', "\n");
        let found = broken(path, &changes, (user, &text)).map_or("ok".to_owned(), |overlap| {
            overlap.broken.map_or(format!("{:?}", overlap.meets), |broken| match broken.why {
                Why::In(_, why) => format!("{why:?}"),
                why => format!("{why:?}"),
            })
        });
        if found.split(['(', ' ']).next() != Some(expected) {
            wrong.push(format!("{declaration}\n{line}\n  but is {found}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_break_is_worded_with_its_line() {
    let said = |change: &str, text: &str| {
        let overlap = broken("a.ts", &changes_in("a.ts", change), ("b.ts", text)).unwrap();
        crate::symbols::wording::what(&[overlap], 80).unwrap()
    };
    assert_eq!(
        said("export function f(a«¦, b») {}", "import { f } from './a';\nf(1, 2);\nf(1);"),
        "They changed the signature of `f`: it now needs 2 arguments, and line 3 passes 1."
    );
    assert_eq!(
        said("export interface T { «¦b: 1» }", "import { T } from './a';\nlet t: T = {};"),
        "They changed the signature of `T`: it now needs `b`, and line 2 leaves that out."
    );
    assert_eq!(
        said("export interface T { «b: 1¦» }", "import { T } from './a';\nfunction g(t: T) {\n  t.b;\n}"),
        "They changed the signature of `T`: `b` is gone, and line 3 uses that."
    );
    assert_eq!(
        said("export interface T { m(«¦a: 1»): 1 }", "import { T } from './a';\nlet t: T;\nt.m();"),
        "They changed the signature of `T`: as to `m`, it now needs 1 argument, and line 3 passes 0."
    );
}

#[test]
fn a_use_that_was_there_before_is_no_concern_of_later_work() {
    let change = &changes_in("a.ts", "export enum T { A«, B¦» }")[0];
    let count = |text: &str| {
        let [before, after] =
            versions(text).map(|text| outline("b.ts", &format!("import {{ T }} from './a';\n{text}")));
        let fresh = after.handling.as_ref().unwrap().since(before.handling.as_ref().unwrap());
        let sites = sites_of(&Outline { handling: Some(fresh.clone().into()), ..after }, "T");
        let manner = Manner { path: "b.ts", sites: &sites, loose: &fresh.loose, is_veiled: false };
        crate::symbols::fit::breaks("a.ts", "T", change.shape.as_ref().unwrap(), manner).len()
    };
    assert_eq!(count("«¦use(T.A);¶»use(T.B);"), 0);
    assert_eq!(count("use(T.B);«¦¶use(T.B);»"), 1);
}

#[test]
fn hostile_types_and_uses_are_read_in_bounds() {
    let nested = |open: &str, close: &str| format!("{}a{}", open.repeat(450), close.repeat(450));
    for kind in [nested("(", ")"), nested("Array<", ">"), nested("() => ", ""), nested("a | ", "")] {
        let changes = changes_in("a.ts", &format!("export function f(a: {kind}«¦, b: 1») {{}}"));
        let text = format!("import {{ f }} from './a';\nf({}){};", nested("[", "]"), ".a".repeat(50));
        assert!(broken("a.ts", &changes, ("b.ts", &text)).unwrap().is_certain_break());
    }
}
