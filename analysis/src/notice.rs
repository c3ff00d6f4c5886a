//! The overlap notice: what the person is told when their agent's turn ends.

use std::cmp::Reverse;

use crate::advisory::lines_phrase;
use crate::collision::{Act, Holder, Place, Verdict};
use crate::record::AuthorKind;
use crate::text::{ago, count, cut, printable, quote};

const MAX_FILES: usize = 4;
const MAX_PARTIES: usize = 2;

/// A file that the session and teammates both changed.
#[derive(Debug, Clone)]
pub struct Overlap {
    pub file_path: String,
    pub line_count: u32,
    /// The size of what is left of the session's own work in it.
    pub mine: Option<String>,
    pub theirs: Vec<Holder>,
}

/// Whether a holder is worth interrupting the person for. Their own handwork is not, and neither is trunk
/// moving on harmlessly.
pub fn concerns_the_person(holder: &Holder) -> bool {
    let own_handwork = holder.place == Place::Here && holder.author.kind.is_handwork();
    let routine = holder.place == Place::Trunk && holder.verdict == Verdict::Clean;
    let is_slight = routine || matches!(holder.act, Act::Neighbour | Act::AboutToWrite);
    !own_handwork && (holder.is_confirmed() || !is_slight)
}

pub fn notice(mut overlaps: Vec<Overlap>, now: i64, show_hints: bool) -> Option<String> {
    overlaps.sort_by_key(|overlap| Reverse(overlap.theirs.iter().map(|holder| holder.verdict).max()));
    let files = count(overlaps.len(), "file");
    let mut lines =
        vec![format!("[AgentMash: OVERLAP] Others also changed {files} that this session changed:")];
    for overlap in overlaps.iter().take(MAX_FILES) {
        let mine = overlap.mine.as_deref().map(|summary| format!(" (this session: {})", quote(summary, 160)));
        lines.push(format!("  {}{}", cut(&printable(&overlap.file_path), 300), mine.unwrap_or_default()));
        for holder in overlap.theirs.iter().take(MAX_PARTIES) {
            lines.push(format!("    {}", party(holder, overlap.line_count, now, show_hints)));
        }
        if overlap.theirs.len() > MAX_PARTIES {
            lines.push(format!("    and {} more", overlap.theirs.len() - MAX_PARTIES));
        }
    }
    if overlaps.len() > MAX_FILES {
        lines.push(format!("  and {}", count(overlaps.len() - MAX_FILES, "more file")));
    }
    lines.push("`agentmash check` shows the details.".to_owned());
    (!overlaps.is_empty()).then(|| lines.join("\n"))
}

/// One teammate's part in an overlap, in a line.
pub fn party(holder: &Holder, line_count: u32, now: i64, show_hints: bool) -> String {
    let name = quote(&holder.author.developer, 80);
    let who = match holder.author.kind {
        AuthorKind::Agent => format!("{name}'s {}", holder.author.agent_noun()),
        AuthorKind::Commit => format!("{name}, committed"),
        AuthorKind::Person | AuthorKind::Unknown => format!("{name}, uncommitted"),
    };
    let place = match (&holder.place, &holder.branch) {
        (Place::Here, _) => "in this working tree".to_owned(),
        (_, Some(branch)) => format!("on {}", quote(branch, 120)),
        (_, None) => "in another checkout".to_owned(),
    };
    let outcome = match (holder.verdict, lines_phrase(&holder.conflicts, line_count)) {
        (Verdict::Clean, _) if holder.is_confirmed() => {
            let names = crate::symbols::overlap::names(&holder.overlaps);
            let names: Vec<String> = names.iter().take(5).map(|name| quote(name, 60)).collect();
            format!("overlaps in {} ({})", names.join(", "), cut(&printable(&holder.file_path), 300))
        }
        _ if holder.place == Place::Here => {
            lines_phrase(&holder.lines, line_count).unwrap_or("since rewritten".to_owned())
        }
        (Verdict::Conflict, Some(lines)) => format!("will conflict at {lines}"),
        (Verdict::Conflict, None) => "will conflict".to_owned(),
        (Verdict::Unknown, _) => "cannot be compared".to_owned(),
        (Verdict::Clean, _) => "no clash".to_owned(),
    };
    let hint = holder.author.hint.as_deref().filter(|_| show_hints);
    let hint = hint.map(|hint| format!(", \"{}\"", quote(hint, 80))).unwrap_or_default();
    format!("{who} {place}, {}: {outcome}{hint}", ago(now.saturating_sub(holder.author.ts)))
}
