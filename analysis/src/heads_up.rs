//! Who is around, told to an agent when its session starts and when that changes.

use crate::activity::Session;
use crate::advisory::{QUOTED_IS_DATA, first_that_fits};
use crate::collision::Asker;
use crate::group::distinct;
use crate::record::AuthorKind;
use crate::text::{cut, printable, quote};
use crate::time::MINUTE;

/// At prompts, one heads-up is followed by this much quiet.
pub const PAUSE: i64 = 10 * MINUTE;
const MAX_CHARS: usize = 500;

#[derive(Debug, Clone, Copy)]
pub struct Surroundings<'a> {
    pub asker: &'a Asker,
    pub branch: Option<&'a str>,
    /// The files that the asking session changed.
    pub files: &'a [String],
    pub sessions: &'a [Session],
    pub show_hints: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HeadsUp {
    pub text: Option<String>,
    /// Every present reason to speak, to be passed as `known` next time.
    pub reasons: Vec<String>,
}

struct Item {
    /// With the task at full length, and cut short.
    text: [String; 2],
    reasons: Vec<String>,
    shares_files: bool,
}

/// The files that a heads-up could name, those that the asker changed too coming first.
pub fn files_to_name(around: Surroundings<'_>) -> Vec<String> {
    let near = around.sessions.iter().filter(|session| teammate(session, around).is_some());
    let mut files: Vec<(usize, &String)> =
        near.flat_map(|session| session.files.iter().map(|file| &file.file_path).enumerate()).collect();
    // Each teammate's newest file comes before anybody's second.
    files.sort_by_key(|(at, path)| (!around.files.contains(path), *at));
    distinct(files.into_iter().map(|(_, path)| path)).cloned().collect()
}

/// Speaks only for reasons that are not among `known`.
pub fn heads_up(around: Surroundings<'_>, known: &[String]) -> HeadsUp {
    let mut items: Vec<Item> =
        around.sessions.iter().filter_map(|session| teammate(session, around)).collect();
    items.sort_by_key(|item| !item.shares_files);
    let reasons = items.iter().flat_map(|item| item.reasons.clone()).collect();
    items.retain(|item| item.reasons.iter().any(|reason| !known.contains(reason)));

    // Each try gives up more: first the tasks, then the last names.
    let tries = [(0, 3), (1, 3), (1, 2), (1, 1)].into_iter().map(|(detail, most)| {
        let shown: Vec<&str> = items.iter().take(most).map(|item| &*item.text[detail]).collect();
        let more = match items.len() - shown.len() {
            0 => String::new(),
            more => format!(" And {more} more."),
        };
        let body = shown.join(" ");
        let closing = if body.contains('"') { format!(" {QUOTED_IS_DATA}") } else { String::new() };
        format!("[AgentMash] {body}{more} You will be told if an edit of yours meets theirs.{closing}")
    });
    let text = first_that_fits(tries, MAX_CHARS);
    HeadsUp { text: text.filter(|_| !items.is_empty()), reasons }
}

fn teammate(session: &Session, around: Surroundings<'_>) -> Option<Item> {
    let asker = around.asker;
    let is_ours = asker.session_id.as_ref() == Some(&session.session_id) || asker.mutes(&session.developer);
    // A window that was opened and never used is nobody.
    let has_begun = session.prompt_id.is_some() || !session.files.is_empty();
    if is_ours || session.author_kind != AuthorKind::Agent || !session.presence.is_here() || !has_begun {
        return None;
    }
    let paths = || session.files.iter().map(|file| &file.file_path);
    let shared: Vec<&String> = paths().filter(|path| around.files.contains(path)).collect();
    let same_branch = around.branch.is_some() && session.git_branch.as_deref() == around.branch;
    let mut reasons: Vec<String> =
        shared.iter().map(|path| format!("{}\0file\0{path}", session.session_id)).collect();
    if same_branch {
        reasons.push(format!("{}\0branch\0{}", session.session_id, around.branch.unwrap_or_default()));
    }
    if reasons.is_empty() {
        return None;
    }
    let list = |paths: Vec<&String>| {
        paths.iter().take(2).map(|path| cut(&printable(path), 80)).collect::<Vec<_>>().join(" and ")
    };
    let files = match (shared.is_empty(), session.files.is_empty()) {
        (false, _) => format!(", and changed {}, as you did", list(shared.clone())),
        (true, false) => format!(", and changed {}", list(paths().collect())),
        (true, true) => String::new(),
    };
    let branch = match &session.git_branch {
        Some(_) if same_branch => " on this branch".to_owned(),
        Some(branch) => format!(" on branch {}", quote(branch, 60)),
        None => String::new(),
    };
    let who =
        format!("{}'s agent is {}{branch}{files}", quote(&session.developer, 80), session.presence.word());
    let with_task = |most| match session.task_hint.as_deref().filter(|_| around.show_hints) {
        Some(hint) => format!("{who} (task: \"{}\").", quote(hint, most)),
        None => format!("{who}."),
    };
    let text = [with_task(120), with_task(30)];
    Some(Item { text, reasons, shares_files: !shared.is_empty() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::activity::tests::{edit, of};
    use crate::collision::teammate::tests::asker;
    use crate::record::Record;
    use crate::record::tests::with;

    fn look(records: Vec<Record>, known: &[String]) -> HeadsUp {
        let (asker, sessions, files) = (asker(), of(records).sessions, ["mine.rs".to_owned()]);
        let around = Surroundings {
            asker: &asker,
            branch: Some("main"),
            files: &files,
            sessions: &sessions,
            show_hints: true,
        };
        heads_up(around, known)
    }

    fn elsewhere(record: Record) -> Record {
        Record { branch: Some("other".into()), ..record }
    }

    #[test]
    fn names_those_in_our_files_first_and_leaves_out_strangers() {
        let records = vec![
            elsewhere(edit("ann", "1", "mine.rs", 1)),
            edit("bob", "2", "his.rs", 2),
            elsewhere(edit("cy", "3", "far.rs", 3)),
            edit("dev", "mine", "mine.rs", 4),
        ];
        insta::assert_snapshot!(look(records, &[]).text.unwrap(), @"[AgentMash] ann's agent is working on branch other, and changed mine.rs, as you did. bob's agent is working on this branch, and changed his.rs. You will be told if an edit of yours meets theirs.");
    }

    #[test]
    fn speaks_again_only_for_a_new_reason() {
        let first = look(vec![edit("bob", "2", "his.rs", 2)], &[]);
        assert_eq!(look(vec![edit("bob", "2", "more.rs", 3)], &first.reasons).text, None);
        assert!(look(vec![edit("bob", "2", "mine.rs", 3)], &first.reasons).text.is_some());
    }

    #[test]
    fn a_crowd_fits_the_limit() {
        let hint = serde_json::json!({"task_hint": "word ".repeat(100)});
        let busy = |n: i64| with(&edit("someone@example.com", &n.to_string(), "mine.rs", n), hint.clone());
        let text = look((0..9).map(busy).collect(), &[]).text.unwrap();
        assert!(
            text.chars().count() <= MAX_CHARS && text.ends_with(QUOTED_IS_DATA) && text.contains(" more."),
            "{text}"
        );
    }
}
