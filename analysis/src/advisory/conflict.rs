//! The advisory for work in another tree that git will not merge: the branch, what to do, and then who and why.

use super::Occasion;
use super::words::Words;
use crate::collision::clash::Kind;
use crate::collision::placement::Placement;
use crate::collision::{Act, Holder, Place};
use crate::path::are_nested;
use crate::record::AuthorKind;
use crate::symbols::wording;
use crate::text::{count, cut, fenced, mask, printable, quote, shell_word};

const SAME_CHANGE: &str = "They made largely the same change to this file, so this may be duplicate work.";

impl Words<'_> {
    /// The sentences about a `group` that made one change, and whether they quote a teammate.
    pub(super) fn conflict(&self, group: &[&Holder]) -> (Vec<Option<String>>, bool) {
        let holder = group[0];
        let is_fresh = !holder.clash.is_repeat;
        let excerpt = holder.excerpt.as_deref().filter(|_| is_fresh && self.budget.excerpt > 0);
        let excerpt = excerpt.and_then(|code| fenced("Their side", code, self.budget.excerpt));
        let is_quoting = excerpt.is_some() || (is_fresh && self.hint(holder).is_some());
        let verb = match (&holder.act, holder.author.kind) {
            (Act::AboutToWrite, _) => "is about to write that",
            (_, AuthorKind::Commit) => "committed that",
            _ => "did that",
        };
        let names = wording::what(&holder.overlaps, self.budget.name / 2).filter(|_| holder.is_breaking());
        let parts = vec![
            Some(self.headline(group)),
            self.cause(holder),
            Some(self.remedy(holder)),
            (is_fresh && holder.clash.is_duplicate && holder.generated.is_none())
                .then(|| SAME_CHANGE.to_owned()),
            names.filter(|_| is_fresh),
            is_fresh.then(|| self.account(holder, verb)),
            excerpt,
            self.pointer(holder).filter(|_| is_fresh),
        ];
        (parts, is_quoting)
    }

    /// Their version is not in this tree, so reading the file again would not show it.
    fn pointer(&self, holder: &Holder) -> Option<String> {
        let side = match (&holder.branch, &holder.place) {
            (Some(side), _) | (None, Place::Checkout(side)) => side,
            _ => return None,
        };
        // A name that had to be cut or cleaned would be no command to run.
        let word = |name: &str| {
            (quote(name, self.budget.name) == name && !name.contains('`') && !name.starts_with('-'))
                .then(|| shell_word(name))
        };
        let path = word(&holder.file_path).map(|path| format!(" {path}")).unwrap_or_default();
        Some(format!("See `agentmash show {}{path}`.", word(side)?))
    }

    fn ours(&self, holder: &Holder) -> &'static str {
        let is_older = holder.clash.kind.is_some() && holder.clash.attempt.is_none();
        if is_older || self.context.occasion == Occasion::Look { "your work" } else { "your edit" }
    }

    fn headline(&self, group: &[&Holder]) -> String {
        let (holder, path) = (group[0], self.path(self.context.path));
        let within =
            holder.declaration.as_deref().map(|name| format!(", in {}", quote(name, self.budget.name / 2)));
        let place = match self.lines(&holder.clash.at) {
            Some(lines) => format!("at {lines} of {path}{}", within.unwrap_or_default()),
            None => format!("in {path}"),
        };
        let still = if holder.clash.is_repeat { "still " } else { "" };
        let side = self.side(group).unwrap_or_default();
        format!("{} {side} will {still}conflict with {} {place}.", self.tag(holder), self.ours(holder))
    }

    fn cause(&self, holder: &Holder) -> Option<String> {
        let path = self.path(&holder.file_path);
        let of_lines = holder.clash.kind.map(|kind| match kind {
            Kind::BothAdd => "You both only add lines at one place.",
            Kind::Touching => "The two changes touch, and git needs an unchanged line between them.",
            Kind::SameLines => "You both rewrite the same lines.",
        });
        let of_file = match &holder.act {
            Act::Deleted => Some(format!("They deleted {path}.")),
            Act::Moved(to) => Some(format!("They moved {path} to {}.", self.path(to))),
            _ if holder.clash.we_delete
                && holder.act == Act::Changed
                && !are_nested(&holder.file_path, self.context.path) =>
            {
                Some(format!(
                    "You delete it, and they changed {}.",
                    self.lines(&holder.lines).map_or(path.clone(), |lines| format!("{lines} of {path}"))
                ))
            }
            _ if are_nested(&holder.file_path, self.context.path) => {
                Some(format!("They have {path}, and one path cannot be both a file and a folder."))
            }
            Act::Created if self.context.line_count == 0 && self.context.occasion == Occasion::Look => {
                Some(format!("They created {path}, and this checkout has moved its folder."))
            }
            Act::Created => Some(format!("They created {path} too, differently.")),
            _ if of_lines.is_some() && holder.file_path == self.context.path => None,
            _ => Some(self.lines(&holder.lines).map_or_else(
                || format!("They changed {path}."),
                |lines| format!("They changed {lines} of {path}."),
            )),
        };
        of_file
            .into_iter()
            .chain(of_lines.map(str::to_owned))
            .reduce(|first, second| format!("{first} {second}"))
    }

    fn remedy(&self, holder: &Holder) -> String {
        if let Some(Placement { is_higher, distance, beside }) = &holder.clash.way_out {
            let (direction, side) = if *is_higher { ("higher", "above") } else { ("lower", "below") };
            // The line is the agent's own, and has to be spelt exactly or not at all.
            let beside =
                beside.as_deref().filter(|line| !line.contains(['`', '<']) && !line.contains("[AgentMash"));
            let beside = beside.map(|line| cut(&printable(&mask(line)), self.budget.name / 2));
            let beside = beside.map(|line| format!(", {side} `{line}`")).unwrap_or_default();
            let distance = count(*distance, "line");
            return format!(
                "Your new lines would merge {distance} {direction}{beside}: put them there if they fit."
            );
        }
        let advice = match (&holder.act, holder.clash.kind) {
            (Act::Deleted, _) => {
                "Put lasting work somewhere else if you can, and tell the user about the deletion."
            }
            (Act::Created, _) => {
                "Use another path if you can. Otherwise keep their work in mind, and tell the user."
            }
            _ if holder.clash.we_delete => {
                "Keep the file if you can. Otherwise tell the user that their change needs a new home."
            }
            (_, Some(Kind::BothAdd)) => {
                "Add yours somewhere else if you can. Otherwise tell the user to keep both."
            }
            (_, Some(Kind::Touching)) => {
                "Leave such a line if you can. Otherwise tell the user to keep both changes."
            }
            (_, Some(Kind::SameLines)) => {
                "Leave those to them if you can. Otherwise keep their change too, and tell the user."
            }
            (_, None) => {
                "Leave the file to them if you can. Otherwise keep their work in mind, and tell the user."
            }
        };
        advice.to_owned()
    }
}
