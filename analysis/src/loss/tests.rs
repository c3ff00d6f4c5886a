use super::*;
use crate::blame::{Marks, blame};
use crate::fingerprint::tests::print;

const BASE: &str = "a b c d e f g h";
/// Two edits: one wrote X and Y, and a later one replaced g.
const STEPS: [&str; 3] = [BASE, "a X Y b c d e f g h", "a X Y b c d e f Z h"];

/// The first lines of the pieces that count as lost when the file becomes `now`.
fn lost(now: &str, hand: Hand<'_>) -> Vec<u32> {
    let [base, first, was] = STEPS.map(print);
    let marks = [Marks::of(&first, &was), Marks::of(&base, &first)];
    let (pieces, now) = (blame(&base, &was, &[&marks[0], &marks[1]]), print(now));
    let transition = Transition { base: &base, was: &was, now: &now };
    let by_hand: Vec<_> = pieces.iter().map(|piece| (piece, hand)).collect();
    transition.lost(&by_hand, now == base).into_iter().map(|at| pieces[at].lines.start).collect()
}

const THEIR_COMMAND: Hand<'_> = Hand::Command { own: false, discards: false };

#[test]
fn a_wipe_loses_everything_unless_its_author_edited_it_away() {
    assert_eq!(lost(BASE, Hand::Unknown), [1, 8]);
    assert_eq!(lost(BASE, Hand::Command { own: true, discards: true }), [1, 8]);
    assert_eq!(lost(BASE, Hand::Edit { own: true, knew: None, quoted: &[] }), [0; 0]);
}

#[test]
fn a_person_who_trims_or_rewrites_loses_nothing_and_a_stale_save_does() {
    assert_eq!(lost("a X b c d e f Z h", Hand::Unknown), [0; 0]);
    assert_eq!(lost("a X Y b c d e f BETTER h", Hand::Unknown), [0; 0]);
    assert_eq!(lost("a X Y b c MINE e f g h", Hand::Unknown), [8]);
    assert_eq!(lost("one two", Hand::Unknown), [1, 8]);
}

#[test]
fn a_teammates_edit_loses_only_what_it_had_not_read() {
    let (old, current) = (print(BASE), print(STEPS[2]));
    let rewritten = "a X Y b c d e f THEIRS h";
    assert_eq!(lost(rewritten, Hand::Edit { own: false, knew: Some(&old), quoted: &[] }), [8]);
    assert_eq!(lost(rewritten, Hand::Edit { own: false, knew: Some(&current), quoted: &[] }), [0; 0]);
    assert_eq!(lost(rewritten, Hand::Edit { own: false, knew: None, quoted: &[7..8, 8..9] }), [0; 0]);
}

#[test]
fn a_command_that_rewrites_or_moves_lines_loses_nothing() {
    assert_eq!(lost("a X2 Y b c d e f Z h", THEIR_COMMAND), [0; 0]);
    assert_eq!(lost("a b c d e X Y f Z h", THEIR_COMMAND), [0; 0]);
    assert_eq!(lost("a b c d e f Z h", THEIR_COMMAND), [1]);
}

#[test]
fn a_deletion_is_lost_when_its_lines_come_back() {
    let (base, was) = (print("a b c"), print("a c"));
    let has = |now: &str| Transition { base: &base, was: &was, now: &print(now) }.has(&[1..1, 0..1]);
    assert_eq!([has("a b c"), has("a NEW c"), has("a c MORE")], [false, true, true]);
}

fn merged(base: &str, was: &str, now: &str, lost: Option<&[Lines]>) -> Option<String> {
    let [base, was, now] = [base, was, now].map(|text| text.replace(' ', "\n"));
    let bytes = put_back(base.as_bytes(), was.as_bytes(), now.as_bytes(), lost)?;
    Some(String::from_utf8(bytes).unwrap().replace('\n', " "))
}

#[test]
fn lost_lines_go_back_beside_newer_work_and_never_over_it() {
    assert_eq!(merged("a b c d ", "a X c d ", "a b c NEW ", None).unwrap(), "a X c NEW ");
    assert_eq!(merged("a b c d ", "a X c d ", "a NEW c d ", None), None);
    assert_eq!(merged("a b c d ", "a b X c d ", "a d ", None), None);
    assert_eq!(merged("a b c d ", "a X c d ", "a X NEW c d ", None).unwrap(), "a X NEW c d ");
}

#[test]
fn only_the_lost_lines_go_back() {
    let lost = [1..2, 0..0];
    assert_eq!(merged("a b c d e ", "a X c d Y ", "a b c d Y2 ", Some(&lost)).unwrap(), "a X c d Y2 ");
    assert_eq!(merged("a b ", "a X Y b ", "a Y b ", Some(&lost)).unwrap(), "a X Y b ");
}

#[test]
fn line_ends_stay_as_they_are_on_disk() {
    assert_eq!(merged("a b c d ", "X\r b\r c\r d\r ", "a\r b\r c\r N\r ", None).unwrap(), "X\r b\r c\r N\r ");
    assert_eq!(merged("a b c", "a b c X", "N b c", None).unwrap(), "N b c X");
}

#[test]
fn a_rescue_keeps_every_newer_line() {
    let mut random = fastrand::Rng::with_seed(14);
    let mut merges = 0;
    for _ in 0..2000 {
        let base: Vec<String> = (0..random.usize(1..12)).map(|at| format!("b{at}")).collect();
        let mut edit = |tag: &str| {
            let mut lines = base.clone();
            for at in 0..random.usize(1..3) {
                let from = random.usize(..=lines.len());
                let to = (from + random.usize(..2)).min(lines.len());
                lines.splice(from..to, [format!("{tag}{at}")]);
            }
            lines
        };
        let (was, now) = (edit("lost"), edit("new"));
        let Some(all) = merged(&base.join(" "), &was.join(" "), &now.join(" "), None) else { continue };
        let all: Vec<&str> = all.split(' ').collect();
        for line in was.iter().chain(&now).filter(|line| !line.starts_with('b')) {
            assert!(all.contains(&line.as_str()), "{line} in {all:?} from {was:?} and {now:?}");
        }
        for line in base.iter().filter(|line| !now.contains(line)) {
            assert!(!all.contains(&line.as_str()), "{line} is back in {all:?} from {was:?} and {now:?}");
        }
        merges += 1;
    }
    assert!(merges > 500, "{merges}");
}
