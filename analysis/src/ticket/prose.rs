//! Tickets in what people write: prompts and commit messages.

use super::{CLOSING_WORDS, TICKET_WORDS, Ticket, add, is_number};
use crate::text::among;

/// Of a prompt's tickets, the first so many are read.
const MAX_IN_TASK: usize = 16;
/// A commit that names more is a list of other people's work, such as release notes.
const MAX_IN_COMMIT: usize = 6;

/// After these, a small number counts something else.
const COUNTED: &str = "step steps item items point option rule line row column case test example attempt try take round \
    phase part stage question answer comment finding suggestion note number no priority rank worker thread frame build \
    run job order invoice page figure table slide chapter section";
/// A pull request is work that exists, and not work to do.
const PULLS: &str = "pr prs pull mr";
const OF_COLOURS: &str =
    "color colors colour colours background bg foreground border fill stroke shadow solid hex grey gray";
/// Words that hand over a piece of work.
const ASSIGNING: &str = "on do for at tackle handle finish investigate about see";

pub fn in_task(text: &str) -> Vec<Ticket> {
    read(text, MAX_IN_TASK)
}

pub fn in_commit(message: &str) -> Vec<Ticket> {
    let written = message.lines().filter(|line| !line.starts_with("    ") && !line.starts_with('\t'));
    let written: Vec<&str> = written.map(without_pull_number).collect();
    let tickets = read(&written.join("\n"), MAX_IN_COMMIT + 1);
    if tickets.len() > MAX_IN_COMMIT || message.starts_with("Merge ") { Vec::new() } else { tickets }
}

/// A squash ends its subject with the number of the pull request that it was, and lists earlier ones likewise.
fn without_pull_number(mut line: &str) -> &str {
    while let Some((start, number)) =
        line.trim_end().trim_end_matches('"').strip_suffix(')').and_then(|it| it.rsplit_once("(#"))
        && is_number(number)
    {
        line = start;
    }
    line
}

fn read(text: &str, most: usize) -> Vec<Ticket> {
    // Other scripts put no space around a number. An ellipsis stays on its word, which may have been cut short.
    let is_gap = |c: char| c.is_whitespace() || ",;()[]{}<>\"'*|".contains(c) || !(c.is_ascii() || c == '…');
    let mut tickets = Vec::new();
    for line in outside_code(text).lines().filter(|line| line.contains(|c: char| c.is_ascii_digit())) {
        let words: Vec<&str> = line.split(is_gap).filter(|word| !word.is_empty()).collect();
        for (at, word) in words.iter().enumerate().filter(|(_, it)| it.contains(|c: char| c.is_ascii_digit()))
        {
            let plain = |word: &&str| word.trim_end_matches([':', '.']).to_ascii_lowercase();
            let before: Vec<String> = words[..at].iter().rev().take(4).map(plain).collect();
            let is_a_frame = words.get(at + 1).is_some_and(|next| next.starts_with("0x"));
            for ticket in in_word(word.trim_end_matches(['.', ':', '!', '?']), &before) {
                if !is_a_frame && tickets.len() < most {
                    add(&mut tickets, ticket);
                }
            }
        }
    }
    tickets
}

/// The text less its fenced blocks, and less code spans of several words. A stored task has lost its line ends, so a
/// fence counts anywhere.
fn outside_code(text: &str) -> String {
    let unfenced = text.split("```").step_by(2).flat_map(|part| part.split("~~~").step_by(2));
    let mut prose = String::new();
    for line in unfenced.flat_map(str::lines) {
        let spans = line.matches('`').count() / 2;
        let is_code = |at: usize, part: &str| at % 2 == 1 && at / 2 < spans && part.contains(' ');
        for (_, part) in line.split('`').enumerate().filter(|(at, part)| !is_code(*at, part)) {
            prose.extend([part, " "]);
        }
        prose.push('\n');
    }
    prose
}

/// `before` has the words that lead up to it, nearest first.
fn in_word(word: &str, before: &[String]) -> Vec<Ticket> {
    let last = before.first().map_or("", String::as_str);
    if word.contains("://") || (word.contains('.') && word.matches('/').count() > 1) {
        return Vec::from_iter(in_address(word));
    } else if word.starts_with('#') {
        let numbers = word.split('/').filter_map(|part| part.strip_prefix('#'));
        return numbers.filter(|digits| is_meant(digits, before)).map(Ticket::numbered).collect();
    }
    let ticket = match word.split_once('#') {
        Some((_, digits)) if !is_number(digits) => None,
        Some((start, digits)) if is_cue(&start.trim_end_matches(':').to_ascii_lowercase()) => {
            Some(Ticket::numbered(digits))
        }
        Some((start, digits)) => of_repository(start, digits).filter(|_| !is_file(start)),
        None if is_number(word) => {
            (word.len() > 1 && among("issue ticket", last)).then(|| Ticket::numbered(word))
        }
        None => return word.split('/').filter_map(|key| of_key(key, is_cue(last))).collect(),
    };
    Vec::from_iter(ticket)
}

fn is_cue(word: &str) -> bool {
    among(TICKET_WORDS, word) || among(CLOSING_WORDS, word)
}

/// Whether `#` and these digits are a ticket, and not a colour or a place in a list.
fn is_meant(digits: &str, before: &[String]) -> bool {
    let last = before.first().map_or("", String::as_str);
    let is_a_pull =
        among(PULLS, last) || (last == "request" && before.get(1).is_some_and(|it| among("pull merge", it)));
    if !is_number(digits) || is_a_pull || (digits.len() < 3 && among(COUNTED, last)) {
        return false;
    }
    let is_of_colours = || before.iter().flat_map(|word| word.split('-')).any(|word| among(OF_COLOURS, word));
    let is_a_value =
        among("to is be as with of from", last) || among(OF_COLOURS, last.rsplit('-').next().unwrap_or(last));
    let is_grey = digits.bytes().all(|digit| digit == digits.as_bytes()[0]);
    is_cue(last)
        || match digits.len() {
            1 => among(ASSIGNING, last),
            3 | 4 => !(is_a_value && is_of_colours()) && (!is_grey || among(ASSIGNING, last)),
            6 => !is_of_colours() && among(ASSIGNING, last),
            _ => true,
        }
}

/// `docs/guide.md#12` is a place in a file, though `vercel/next.js#12` is a ticket.
fn is_file(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, ending)| among("md html txt ts tsx py rs go c h java rb css json", ending))
}

fn of_repository(path: &str, digits: &str) -> Option<Ticket> {
    let is_name = |part: &str| {
        !part.is_empty() && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-".contains(&it))
    };
    (path.contains('/') && path.len() <= 140 && path.split('/').all(is_name) && is_number(digits))
        .then(|| Ticket { repository: Some(path.to_ascii_lowercase()), ..Ticket::numbered(digits) })
}

fn of_key(word: &str, is_sure: bool) -> Option<Ticket> {
    let (project, digits) = word.split_once('-')?;
    if among(TICKET_WORDS, &project.to_ascii_lowercase()) && project != "BUG" {
        return is_number(digits).then(|| Ticket::numbered(digits));
    }
    let is_guess = !is_sure && project.contains(|c: char| c.is_ascii_lowercase());
    Ticket::keyed(project, digits).map(|ticket| Ticket { is_guess, ..ticket })
}

/// An issue's page on GitHub, GitLab, Jira, Linear and those that lay out their addresses alike.
fn in_address(url: &str) -> Option<Ticket> {
    if let Some((_, key)) = url.split_once("selectedIssue=") {
        return of_key(key.split(['&', '#']).next()?, true);
    }
    let path = url.rsplit("://").next()?.split(['?', '#']).next()?;
    let parts: Vec<&str> = path.split('/').skip(1).filter(|part| *part != "-").collect();
    let at = parts.windows(2).rposition(|pair| among("issues issue work_items browse", pair[0]))?;
    of_key(parts[at + 1], true).or_else(|| of_repository(&parts[..at].join("/"), parts[at + 1]))
}
