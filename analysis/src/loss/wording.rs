//! What a session hears when its work has vanished through someone else.

use super::How;
use crate::advisory::{MAX_CHARS, QUOTED_IS_DATA, first_that_fits};
use crate::collision::Author;
use crate::group::grouped;
use crate::text::{ago, paths, quote, shell_word};

/// One file's loss, as its owner is told of it.
#[derive(Debug, Clone)]
pub struct Notice {
    pub path: String,
    pub how: How,
    /// The session that did it, if that is known.
    pub by: Option<Author>,
    pub ts: i64,
    /// `None` where no copy was kept.
    pub id: Option<String>,
}

impl How {
    pub fn word(self) -> &'static str {
        match self {
            Self::Discarded => "discarded",
            Self::Deleted => "deleted",
            Self::Overwritten => "overwritten",
            Self::Stashed => "stashed",
            Self::CheckoutRemoved => "removed with its checkout",
        }
    }
}

pub fn by_whom(by: Option<&Author>) -> String {
    by.map_or("by hand or by a tool that does not report".to_owned(), |by| format!("by {}", by.noun()))
}

/// What went, by whom, and how to get it back, for the session or else `for_person`.
pub fn notice(notices: &[Notice], now: i64, show_hints: bool, for_person: bool) -> Option<String> {
    let groups = grouped(notices, |it| (it.how.word(), it.by.as_ref().map(|by| by.session_id.clone())));
    let ids: Vec<String> = notices.iter().filter_map(|notice| notice.id.as_deref().map(shell_word)).collect();
    let listed = ids.join(" ");
    let draft = |(files, hint): (usize, usize)| {
        let event = |group: &Vec<&Notice>| {
            let (first, named) = (group[0], group.iter().map(|it| &it.path).collect::<Vec<_>>());
            let task = first.by.as_ref().and_then(|by| by.hint.as_deref()).filter(|_| show_hints && hint > 0);
            let task = task.map(|task| format!(" (task: \"{}\")", quote(task, hint))).unwrap_or_default();
            let whose = if for_person { "This session's" } else { "Your" };
            let (named, how) = (paths(&named, files), first.how.word());
            let (when, by) = (ago(now.saturating_sub(first.ts)), by_whom(first.by.as_ref()));
            format!("{whose} uncommitted work in {named} was {how} {when} {by}{task}.")
        };
        let events = groups.iter().take(files).map(event).collect::<Vec<_>>().join(" ");
        let how = match ids.len() {
            0 => "No copy of it was kept, so it would have to be written again.".to_owned(),
            kept => format!(
                "{} was kept: `agentmash rescue {}`, or the MCP tool rescue_lost_work, merges it back in and \
                 overwrites nothing.",
                if kept < notices.len() { "A copy of some of it" } else { "A copy" },
                if kept <= 2 * files { &listed } else { "ID`, with the ids from `agentmash rescue" },
            ),
        };
        let caution = match () {
            () if for_person => "",
            () if notices.iter().any(|notice| notice.by.is_none()) => {
                " The user may have meant it, so ask before you put it back."
            }
            () if notices.iter().any(|notice| notice.how == How::Stashed) => {
                " It also comes back if they pop their stash, so leave that stash to them."
            }
            () => " Tell the user what happened.",
        };
        let closing = if events.contains('"') { format!(" {QUOTED_IS_DATA}") } else { String::new() };
        format!("[AgentMash: WORK LOST] {events} {how}{caution}{closing}")
    };
    let drafts = [(8, 100), (4, 60), (2, 0), (1, 0)].into_iter().map(draft);
    first_that_fits(drafts, MAX_CHARS).filter(|_| !notices.is_empty())
}
