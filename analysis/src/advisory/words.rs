//! The phrases that every kind of advisory is made of.

use super::{Context, lines_phrase};
use crate::collision::{Act, Holder, Place, Verdict};
use crate::diff::Lines;
use crate::group::{distinct, grouped};
use crate::record::AuthorKind;
use crate::symbols::overlap;
use crate::text::{ago, listed, printable, quote};

/// A branch's name is cut last, since nothing else tells one person's agents apart.
const MIN_BRANCH_CHARS: usize = 60;

/// How much room the parts get.
#[derive(Clone, Copy)]
pub struct Budget {
    pub excerpt: usize,
    pub hint: usize,
    pub name: usize,
    /// How many of the other holders are described.
    pub others: usize,
    /// How many branches are named in one list.
    pub branches: usize,
}

pub struct Words<'a> {
    pub context: Context<'a>,
    pub budget: Budget,
    /// What to say of a holder that counts as being in the asker's own tree.
    pub here: &'a str,
}

/// Holders in groups that each made one change, in the order of their first members.
pub fn by_change<'a>(holders: &[&'a Holder]) -> Vec<Vec<&'a Holder>> {
    let change = |(at, holder): &(usize, &'a Holder)| {
        let is_on_a_branch = holder.branch.is_some() && !matches!(holder.place, Place::Here | Place::Trunk);
        let is_plain_conflict =
            is_on_a_branch && holder.verdict == Verdict::Conflict && !holder.is_breaking();
        let breaks: Vec<u32> = holder.breaks().map(|overlap| overlap.spot()).collect();
        match (holder.clash.their_change, &holder.act) {
            (Some(change), _) if is_plain_conflict => (None, change, Vec::new()),
            (None, Act::Deleted) if is_plain_conflict => (None, 0, Vec::new()),
            (_, Act::Neighbour) if is_on_a_branch && !breaks.is_empty() => (None, 0, breaks),
            _ => (Some(*at), 0, Vec::new()),
        }
    };
    let groups = grouped(holders.iter().copied().enumerate(), |it| (change(it), &it.1.file_path));
    groups.into_iter().map(|group| group.into_iter().map(|(_, holder)| holder).collect()).collect()
}

/// The branches that these holders' work is on, unless that is the asker's own tree.
pub fn branches<'a>(holders: &[&'a Holder]) -> Vec<&'a String> {
    let elsewhere = holders.iter().filter(|holder| holder.place != Place::Here);
    distinct(elsewhere.flat_map(|holder| holder.branch.iter().chain(&holder.also_on))).collect()
}

impl Words<'_> {
    pub fn tag(&self, holder: &Holder) -> String {
        format!("[AgentMash: {}]", holder.level(self.context.now).tag())
    }

    pub fn path(&self, path: &str) -> String {
        // The end of a long path says more than its start.
        let (path, most) = (printable(path), 2 * self.budget.name);
        match path.char_indices().rev().nth(most) {
            Some((at, _)) => format!("…{}", &path[at..]),
            None => path,
        }
    }

    pub fn lines(&self, ranges: &[Lines]) -> Option<String> {
        lines_phrase(ranges, self.context.line_count).filter(|_| self.context.line_count > 0)
    }

    pub fn branch_list(&self, holders: &[&Holder]) -> String {
        listed(&branches(holders), self.budget.branches, self.budget.name.max(MIN_BRANCH_CHARS))
    }

    /// Where a group's work is, to begin a sentence with. `None` for the asker's own tree.
    pub fn side(&self, group: &[&Holder]) -> Option<String> {
        let names = self.branch_list(group);
        Some(match (&group.first()?.place, branches(group).len()) {
            (Place::Here, _) => return None,
            (Place::Trunk, _) => format!("Branch {names} (trunk)"),
            (_, 0) => "Another checkout".to_owned(),
            (_, 1) => format!("Branch {names}"),
            _ => format!("Branches {names}"),
        })
    }

    pub fn who(&self, holder: &Holder) -> String {
        let name = quote(&holder.author.developer, self.budget.name.min(80));
        match holder.author.kind {
            AuthorKind::Agent => format!("{name}'s {}", holder.author.agent_noun()),
            AuthorKind::Commit | AuthorKind::Person => name,
            AuthorKind::Unknown if holder.place == Place::Here => "Someone".to_owned(),
            AuthorKind::Unknown => format!("Someone ({name}'s checkout)"),
        }
    }

    pub fn deed(&self, holder: &Holder) -> String {
        let path = self.path(&holder.file_path);
        let part =
            self.lines(&holder.lines).map_or_else(|| path.clone(), |lines| format!("{lines} of {path}"));
        match (&holder.act, holder.author.kind == AuthorKind::Commit) {
            (Act::AboutToWrite, _) => format!("is about to change {part}"),
            (Act::Changed, false) => format!("changed {part}"),
            (Act::Changed, true) => format!("committed a change to {part}"),
            (Act::Created, false) => format!("created {path}"),
            (Act::Created, true) => format!("committed a new file, {path},"),
            (Act::Deleted, false) => format!("deleted {path}"),
            (Act::Deleted, true) => format!("deleted {path} and committed that"),
            (Act::Moved(to), false) => format!("moved {path} to {}", self.path(to)),
            (Act::Moved(to), true) => format!("moved {path} to {} and committed that", self.path(to)),
            (Act::Neighbour, false) if !holder.overlaps.is_empty() => format!("changed {path}"),
            (Act::Neighbour, true) if !holder.overlaps.is_empty() => format!("committed {path}"),
            (Act::Neighbour, false) => format!("changed {path}, next to {},", self.path(self.context.path)),
            (Act::Neighbour, true) => format!("committed {path}, next to {},", self.path(self.context.path)),
        }
    }

    pub fn when(&self, holder: &Holder) -> String {
        match holder.act {
            Act::AboutToWrite => String::new(),
            _ => format!(" {}", ago(self.context.now.saturating_sub(holder.author.ts))),
        }
    }

    pub fn hint(&self, holder: &Holder) -> Option<String> {
        let is_shown = self.context.show_hints && self.budget.hint > 0;
        holder.author.quoted_hint(self.budget.hint).filter(|_| is_shown)
    }

    pub fn in_this_tree(&self, holder: &Holder) -> String {
        let branch =
            holder.branch.as_deref().map(|branch| format!(" on branch {}", quote(branch, self.budget.name)));
        format!("{}{}", self.here, branch.unwrap_or_default())
    }

    /// Who did the `deed`, in which checkout, when and for which task.
    pub fn account(&self, holder: &Holder, deed: &str) -> String {
        let place = match &holder.place {
            Place::Here => self.in_this_tree(holder),
            Place::Checkout(folder) => {
                format!(" in another checkout ({})", quote(folder, self.budget.name / 2))
            }
            Place::Elsewhere => " in another checkout".to_owned(),
            Place::Branch | Place::Trunk => String::new(),
        };
        let author = &holder.author;
        let tail = match (author.kind, author.short_commit(), author.presence) {
            (AuthorKind::Commit, Some(id), _) => format!(", as {id}"),
            (.., Some(presence)) if holder.act != Act::AboutToWrite => format!(", and {}", presence.label()),
            (AuthorKind::Person, ..) => ", by hand".to_owned(),
            (AuthorKind::Unknown, ..) => ", by hand or with a tool that does not report".to_owned(),
            _ => String::new(),
        };
        let hint = self.hint(holder).map(|hint| format!(" ({hint})")).unwrap_or_default();
        format!("{} {deed}{place}{}{tail}{hint}.", self.who(holder), self.when(holder))
    }

    pub fn others(&self, groups: &[Vec<&Holder>]) -> Option<String> {
        let describe = |group: &Vec<&Holder>| {
            let holder = group[0];
            let is_conflict = holder.verdict == Verdict::Conflict;
            let facts = [
                match &holder.act {
                    Act::Deleted => Some("deleted it".to_owned()),
                    Act::Moved(to) => Some(format!("moved it to {}", self.path(to))),
                    Act::Neighbour => Some(self.path(&holder.file_path)),
                    _ => self.lines(&holder.clash.at).or_else(|| self.lines(&holder.lines)),
                },
                overlap::names(&holder.overlaps)
                    .first()
                    .filter(|_| !is_conflict || holder.is_breaking())
                    .map(|name| quote(name, self.budget.name / 2)),
                is_conflict.then(|| "conflict".to_owned()),
            ];
            let name = if branches(group).is_empty() { self.who(holder) } else { self.branch_list(group) };
            match facts.into_iter().flatten().collect::<Vec<_>>().join(", ") {
                facts if facts.is_empty() => name,
                facts => format!("{name} ({facts})"),
            }
        };
        let mut named: Vec<String> = groups.iter().take(self.budget.others).map(describe).collect();
        let mut rest = groups[named.len()..].concat();
        if !rest.is_empty() {
            // All of them count as told, so a conflict must not hide in the number.
            let number = rest.len();
            rest.retain(|holder| holder.verdict == Verdict::Conflict);
            let among = (!branches(&rest).is_empty())
                .then(|| format!(" (conflict with {})", self.branch_list(&rest)));
            named.push(format!("{number} more{}", among.unwrap_or_default()));
        }
        (!named.is_empty()).then(|| format!("Also here: {}.", named.join("; ")))
    }
}
