//! The part of a long file that a small change is in, so that the rest need not be read for its gists.

use super::dialect::Dialect;
use super::{Fingerprint, gist};
use crate::content::Content;

/// A shorter file is read whole.
const MIN_LINES: usize = 200;

impl Fingerprint {
    /// Both states, less the top-level statements that they begin and end with alike. `None` if nothing is gained.
    pub fn around_change(&self, after: &Self) -> Option<[Self; 2]> {
        let texts = [self.text.as_ref()?, after.text.as_ref()?];
        let [old, new] = texts.map(|text| Vec::from_iter(text.lines()));
        if old.len().min(new.len()) < MIN_LINES {
            return None;
        }
        let same = |(old, new): &(&&[u8], &&[u8])| old == new;
        let start = old.iter().zip(&new).take_while(same).count();
        let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
        let is_a_start =
            |at: &usize| old[*at][0].is_ascii_alphabetic() && old[at - 1].trim_ascii().is_empty();
        // A line on either side stays, since a mark names its neighbours.
        let from = (1..start.saturating_sub(1)).rfind(is_a_start).unwrap_or(0);
        let left_out = (old.len() - end + 2..old.len()).find(is_a_start).map_or(0, |at| old.len() - at);
        let skipped = &texts[0].bytes()?[..old[..from].iter().map(|line| line.len()).sum()];
        let count = |mark: &str| memchr::memmem::find_iter(skipped, mark).count();
        let may_be_in_a_string = ["`", "\"\"\"", "'''"].iter().any(|mark| count(mark) % 2 == 1);
        let part = |whole: &Self, lines: &[&[u8]]| {
            let kept = from..lines.len() - left_out;
            let (text, dialect) = (lines[kept.clone()].concat(), Dialect::of(whole.text.as_ref()?.bytes()?));
            let gists = gist::gists(&text, kept.len(), dialect).into();
            Some(Self { lines: whole.lines[kept].to_vec(), gists, text: Some(Content::text(text)) })
        };
        if may_be_in_a_string { None } else { Some([part(self, &old)?, part(after, &new)?]) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blame::Marks;

    #[test]
    fn the_part_gives_the_marks_of_the_whole() {
        let text: String = (0..80)
            .map(|at| format!("export function f{at}(a) {{\n  return g(a, 'x{at}',);\n}}\n\n"))
            .collect();
        for (old, new) in
            [("'x0'", "\"y\""), ("f40(a)", "f40(a, b)"), ("  return g(a, 'x41',);\n", ""), ("'x79'", "2")]
        {
            let [before, after] =
                [&text, &text.replace(old, new)].map(|it| Fingerprint::of(&Content::text(it)));
            let [from, to] = before.around_change(&after).unwrap();
            assert!(from.line_count() <= 12);
            assert_eq!(Marks::of(&from, &to), Marks::of(&before, &after), "{old}");
        }
    }
}
