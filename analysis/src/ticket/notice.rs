//! Telling an agent, at its prompt, that somebody else's work names the same ticket.

use super::Ticket;
use crate::advisory::{QUOTED_IS_DATA, first_that_fits};
use crate::collision::Author;
use crate::text::{ago, quote, shell_word};

const MAX_CHARS: usize = 600;

/// Where a side names a ticket.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Task,
    Branch,
    Commit,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rival {
    /// As the asker spelt it.
    pub ticket: Ticket,
    pub naming: Naming,
    pub branch: Option<String>,
    pub author: Author,
    /// It has changed something, and is not only about to.
    pub has_work: bool,
    /// It is in the asker's own working tree.
    pub is_here: bool,
}

pub fn notice(rivals: &[Rival], now: i64, show_hints: bool) -> Option<String> {
    let with_work = rivals.iter().filter(|rival| rival.has_work && !rival.is_here);
    // A name that had to be cut or cleaned would be no command to run.
    let is_plain = |name: &&str| quote(name, 100) == *name && !name.contains('`') && !name.starts_with('-');
    let look = with_work.filter_map(|rival| rival.branch.as_deref()).find(is_plain);
    let look = look.map(|side| format!(" See `agentmash show {}`.", shell_word(side))).unwrap_or_default();
    let tries = [(100, 3), (60, 2), (60, 1), (0, 1)].into_iter().map(|(hint, most)| {
        let hint = if show_hints { hint } else { 0 };
        let told: Vec<String> = rivals.iter().take(most).map(|rival| sentence(rival, now, hint)).collect();
        let more = match rivals.len() - told.len() {
            0 => String::new(),
            more => format!(" And {more} more."),
        };
        let body = told.join(" ");
        let closing = if body.contains('"') { format!(" {QUOTED_IS_DATA}") } else { String::new() };
        format!("[AgentMash: SAME TICKET] {body}{more} Tell the user before you do the same work again.{look}{closing}")
    });
    first_that_fits(tries, MAX_CHARS).filter(|_| !rivals.is_empty())
}

fn sentence(
    Rival { ticket, naming, branch, author, has_work, is_here }: &Rival,
    now: i64,
    most: usize,
) -> String {
    let side = match (branch, is_here) {
        (Some(branch), false) => format!("Branch {}", quote(branch, 100)),
        (Some(branch), true) => format!("Branch {}, in this working tree", quote(branch, 100)),
        (None, false) => "A checkout with no branch".to_owned(),
        (None, true) => "This working tree".to_owned(),
    };
    let who = if author.session_id.is_some() { author.noun() } else { quote(&author.developer, 80) };
    let state = match (has_work, author.is_here()) {
        (false, _) => "is at work on".to_owned(),
        (true, true) => "is at work, with unmerged changes, on".to_owned(),
        (true, false) => format!("has unmerged work from {} on", ago(now.saturating_sub(author.ts))),
    };
    let repository = ticket.repository.as_deref().unwrap_or_default();
    let evidence = match (author.quoted_hint(most).filter(|_| most > 0), naming) {
        (Some(hint), _) => format!(" ({hint})"),
        (None, Naming::Task) => ", going by its task".to_owned(),
        (None, Naming::Branch) => ", going by its name".to_owned(),
        (None, Naming::Commit) => ", going by a commit".to_owned(),
    };
    format!("{side}: {who} {state} {repository}{}{evidence}.", ticket.id)
}
