//! Tickets in a branch's name, where they have no `#` and are often in lower case.

use super::{CLOSING_WORDS, NO_PROJECTS, TICKET_WORDS, Ticket, add, is_number};
use crate::text::among;

/// The numbers in branches under these are versions.
const OF_VERSIONS: &str = "release releases dependabot renovate";
/// Words that say what kind of work a branch is, and so are no tracker's project.
const KINDS: &str = "feat feature task chore docs refactor test perf";

/// `name` is without its remote.
pub fn in_branch(name: &str) -> Vec<Ticket> {
    let (name, mut tickets) = (name.to_ascii_lowercase(), Vec::new());
    let mut folder = "";
    for part in name.split('/').take_while(|part| !among(OF_VERSIONS, part)) {
        let words: Vec<&str> =
            part.split(['-', '_', '#', '+', ',']).filter(|word| !word.is_empty()).collect();
        for ticket in (0..words.len()).flat_map(|at| at_word(folder, &words, at)).flatten() {
            add(&mut tickets, ticket);
        }
        folder = part;
    }
    tickets
}

fn at_word(folder: &str, words: &[&str], at: usize) -> [Option<Ticket>; 2] {
    let digits = words[at].trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let glued = &words[at][..words[at].len() - digits.len()];
    let before = if glued.is_empty() { at.checked_sub(1).map_or(folder, |at| words[at]) } else { glued };
    let is_numeric =
        |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) && !word.ends_with(char::is_alphabetic);
    if !is_number(digits) {
        return [None, None];
    } else if among(TICKET_WORDS, before) {
        return [Some(Ticket::numbered(digits)), None];
    } else if is_numeric(before) || words.get(at + 1).is_some_and(|it| is_numeric(it)) {
        // It is a part of a date or a version.
        return [None, None];
    }
    let is_year = digits.len() == 4 && digits.starts_with("20");
    if is_year && words.len() == 1 && !among(CLOSING_WORDS, before) {
        return [None, None];
    }
    let is_guess = digits.len() < 3 || is_year || among("400 401 403 404 429 500 502 503", digits);
    if among(CLOSING_WORDS, before) || among(KINDS, before) || (at == 0 && glued.is_empty()) {
        // `fix-2` is a second try.
        let is_count = digits.len() == 1 && at > 0;
        return [(!is_count).then(|| Ticket { is_guess, ..Ticket::numbered(digits) }), None];
    } else if !glued.is_empty() {
        return [None, None];
    }
    // A short word before it is likelier a project than the end of a description.
    let is_suffix = at + 1 == words.len() && digits.len() > 2 && before.len() > 4 && !is_year;
    let is_suffix = is_suffix && !among(NO_PROJECTS, before);
    [
        Ticket::keyed(before, digits).map(|ticket| Ticket { is_guess: is_guess || at > 1, ..ticket }),
        is_suffix.then(|| Ticket { is_guess: true, ..Ticket::numbered(digits) }),
    ]
}
