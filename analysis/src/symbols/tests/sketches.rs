//! A sketch may name too much. It must name all that a parse finds, and call no other change a body's.

use super::super::sketch::{Sketch, may_rename};
use super::*;

/// The changes that a parse finds and the sketch does not lead to.
fn missed(path: &str, before: &str, after: &str) -> Vec<Change> {
    let sketch = Sketch::of(path, &Content::text(before), &Content::text(after))
        .with_dependants(path, &Content::text(after));
    let is_missed = |change: &Change| {
        let owner = split_member(&change.name).0;
        let cue = name_cue(if owner == DEFAULT { module_word(path) } else { owner });
        match change.how {
            How::Added => false,
            How::Body => !sketch.altered.contains(&cue) && !sketch.bodies.contains(&cue),
            _ => !sketch.altered.contains(&cue),
        }
    };
    compare(&outline(path, before), &outline(path, after)).into_iter().filter(is_missed).collect()
}

const SAMPLES: [(&str, &str); 5] = [
    (
        "a.ts",
        "import { dep } from './dep'
export interface Options {
  run: (a: A) => {
    ok: boolean
  }
}
export async function build(
  root: string,
  deep: boolean,
): Promise<{
  done: number
}> {
  const text = `
unindented prose
`
  if (root) {
    BODY
  }
}
@Decorated()
export class Shop extends mixin(Base) {
  private size: number
  add(item: Item): void {
    BODY
    run(`
export function inner() {
}
const a = 1
`)
  }
  remove(
    item: Item,
  ) {
    log(item)
  }
}
test('one', async () => {
  BODY
})
export const type = 1
export const first = 1, second = (a: A) => a
function hidden(a: A) {
  BODY
}
export {
  hidden as shown,
  dep,
}
export default function (
  options: Options,
) {
  BODY
}
",
    ),
    (
        "lib/tools.js",
        "function one(a) {
  BODY
}
module.exports = {
  uno: one,
  two(a, b) {
    BODY
  },
}
exports.three = function (a) {
  BODY
}
",
    ),
    (
        "a.py",
        "from dep import (
    kept,
    other as renamed,
)
LIMIT: int = 1
@decorated
class Shop(Base):
    '''A shop.

Unindented prose.
    '''
    size: int
    def add(
        self,
        item,
    ):
        BODY
if supported():
    def open_shop(name):
        BODY
",
    ),
    (
        "a.rs",
        "pub use dep::{
    kept,
    other as renamed,
};
#[derive(Clone)]
pub struct Shop {
    pub size: u32,
}
impl<T: Send + Sync> Shop {
    pub fn add(
        &self,
        item: T,
    ) -> u32
    where
        T: Clone,
    {
        BODY
    }
}
pub(crate) mod inner {
    pub fn deep(a: u8) {
        BODY
    }
}
",
    ),
    (
        "a.go",
        "package shop
const (
\tLimit = 1
\tName string = \"a\"
)
type Shop struct {
\tSize int
}
func (s *Shop) Add(
\titem Item,
) error {
\tBODY
}
func Open(name string) (*Shop, error) {
\tBODY
}
",
    ),
];

#[test]
fn no_word_can_be_changed_and_no_line_deleted_unnoticed() {
    let (mut found, mut unnoticed) = (0, Vec::new());
    for (path, text) in SAMPLES {
        let words = crate::symbols::words::words(text.as_bytes());
        let ends = words.map(|word| word.as_ptr() as usize - text.as_ptr() as usize + word.len());
        let renamed = ends.map(|end| format!("{}2{}", &text[..end], &text[end..]));
        // Without the line that opens a block, what is left is no program.
        let shortened = text
            .lines()
            .filter(|line| !line.ends_with(':'))
            .map(|line| text.replacen(&format!("{line}\n"), "", 1));
        for after in renamed.chain(shortened).filter(|after| outline(path, after).flaws.is_none()) {
            found += compare(&outline(path, text), &outline(path, &after)).len();
            let line = text.lines().zip(after.lines()).find(|(old, new)| old != new);
            unnoticed.extend(missed(path, text, &after).iter().map(|change| format!("{line:?} {change:?}")));
        }
    }
    assert!(unnoticed.is_empty(), "{unnoticed:#?}");
    assert!(found > 100, "only {found} changes were made");
}

#[test]
fn a_body_is_known_for_one() {
    for (path, text) in SAMPLES {
        let sketch = Sketch::of(path, &Content::text(text), &Content::text(text.replace("BODY", "work")));
        assert!(!sketch.bodies.is_empty() && !sketch.changes_more_than_bodies(), "{path}");
    }
}

#[test]
fn two_changes_meet_in_a_declaration() {
    let base = "function a() {\n  one;\n  two;\n}\nfunction b() {\n  three;\n}\n";
    let sketch = |old, new| Sketch::of("a.js", &Content::text(base), &Content::text(base.replace(old, new)));
    assert!(sketch("one", "1").may_meet(&sketch("two", "2")));
    assert!(sketch("one", "b()").may_meet(&sketch("three", "3")));
    assert!(!sketch("one", "1").may_meet(&sketch("three", "3")));
    assert!(!sketch("one", "b()").may_break(&sketch("three", "3")));
    assert!(sketch("one", "b()").may_break(&sketch("b()", "b(x)")));
}

#[test]
fn only_a_file_that_may_rename_is_worth_a_parse() {
    let renames = |path, text: &str| may_rename(path, &Content::text(text), &[name_cue("user")]);
    assert!(renames("a.ts", "export {\n  user as person,\n} from './b'\n"));
    assert!(renames("a.ts", "import Person from './user'\nexport { Person }\n"));
    assert!(renames("a.py", "from b import user as person\n"));
    assert!(!renames("a.ts", "export { user } from './b'\n"));
    assert!(!renames("a.ts", "import { user as person } from './b'\nexport const a = person\n"));
}
