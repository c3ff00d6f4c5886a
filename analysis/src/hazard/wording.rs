//! The refusal of a command: whose work it would cost, and the narrower command that spares it.

use std::collections::{BTreeSet, HashSet};

use super::{Entry, Fate, Part};
use crate::advisory::{MAX_CHARS, QUOTED_IS_DATA, REFUSED_ONCE, first_that_fits};
use crate::collision::Author;
use crate::group::grouped;
use crate::text::{count, cut, paths, printable, quote, shell_word};

/// What one command would do to other people's work.
#[derive(Debug, Clone)]
pub struct Risk {
    pub command: String,
    pub subject: Subject,
    pub holdings: Vec<Holding>,
    /// The files that it acts on which hold only the caller's work.
    pub own: Vec<(Entry, Fate, Part)>,
    /// Some file holds the caller's work as well as a teammate's.
    pub shares_a_file: bool,
    /// The checkout, unless paths already start from where the caller's shell is.
    pub elsewhere: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Files(Fate),
    Worktree,
    Amend,
    Uncommit,
    Switch { from: Option<String>, to: Option<String>, creates: bool },
    Rebase { branch: Option<String> },
    PopStash { entry: usize, branch: Option<String> },
    DropStash { entry: usize },
}

impl Subject {
    pub fn discards(&self) -> bool {
        matches!(self, Self::Files(fate) if fate.discards())
            || matches!(self, Self::Worktree | Self::DropStash { .. })
    }
}

/// One teammate's work among what is at risk.
#[derive(Debug, Clone)]
pub struct Holding {
    pub author: Author,
    pub paths: Vec<String>,
    /// Those of `paths` in which their work is that they deleted the file.
    pub deleted: Vec<String>,
}

/// How much room the parts get: teammates, files of each, the length of a task and of a command.
type Budget = (usize, usize, usize, usize);
const BUDGETS: [Budget; 5] =
    [(3, 6, 100, 300), (3, 3, 60, 220), (2, 3, 40, 160), (2, 2, 0, 120), (1, 1, 0, 80)];

/// The gravest of `risks` in full, and the files of the others. `passes_on_repeat` is false where the call is not
/// refused, or is blocked until it is acknowledged.
pub fn warning(risks: &[Risk], show_hints: bool, passes_on_repeat: bool) -> Option<String> {
    let first = risks.iter().find(|risk| risk.subject.discards()).or(risks.first())?;
    let draft = |(people, files, hint, command): Budget| {
        let hint = if show_hints { hint } else { 0 };
        let mut whose: Vec<String> =
            first.holdings.iter().take(people).map(|it| it.words(files, hint)).collect();
        let others = first.holdings.len() - whose.len();
        whose.extend((others > 0).then(|| format!("and the work of {}", count(others, "other"))));
        let whose = whose.join("; ");
        let named: HashSet<&String> = first.holdings.iter().flat_map(|it| &it.paths).collect();
        let all = risks.iter().flat_map(|risk| &risk.holdings).flat_map(|holding| &holding.paths);
        let more = Vec::from_iter(BTreeSet::from_iter(all.filter(|path| !named.contains(path))));
        let parts = [
            Some(format!("[AgentMash: WORK AT RISK] `{}` {}: {whose}.", first.spelled(), first.what())),
            (!more.is_empty()).then(|| {
                format!("The rest of the line puts others' work in {} at risk too.", paths(&more, files))
            }),
            Some(first.instead(command)),
            first.shares_a_file.then(|| first.about_shared_files().to_owned()),
            passes_on_repeat.then(|| REFUSED_ONCE.to_owned()),
            whose.contains('"').then(|| QUOTED_IS_DATA.to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    first_that_fits(BUDGETS.into_iter().map(draft), MAX_CHARS)
}

impl Holding {
    fn words(&self, files: usize, hint: usize) -> String {
        let author = &self.author;
        let facts = [
            author.short_commit().map(|id| format!("commit {id}")),
            author.presence.map(|presence| presence.word().to_owned()),
            author.quoted_hint(hint).filter(|_| hint > 0),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let facts = if facts.is_empty() { facts } else { format!(" ({facts})") };
        let deleted: HashSet<&String> = self.deleted.iter().collect();
        let changed: Vec<&String> = self.paths.iter().filter(|path| !deleted.contains(path)).collect();
        let what = [
            (!changed.is_empty()).then(|| paths(&changed, files)),
            (!self.deleted.is_empty()).then(|| format!("the deletion of {}", paths(&self.deleted, files))),
        ];
        let what = what.into_iter().flatten().collect::<Vec<_>>().join(" and ");
        format!("{what}, by {}{facts}", author.noun())
    }
}

impl Risk {
    fn spelled(&self) -> String {
        cut(&printable(&self.command.split_whitespace().collect::<Vec<_>>().join(" ")).replace('`', "'"), 80)
    }

    fn what(&self) -> String {
        let on = |branch: &Option<String>| {
            branch.as_deref().map(|name| format!(" on branch {}", quote(name, 80))).unwrap_or_default()
        };
        let outcome = match &self.subject {
            Subject::Files(Fate::Deleted) => "delete files that hold others' uncommitted work",
            Subject::Files(Fate::Reverted) => "discard others' uncommitted work",
            Subject::Files(Fate::Stashed) => "stash a teammate's work away while they are at it",
            Subject::Files(Fate::Staged) => "stage a teammate's unfinished work with yours",
            Subject::Files(Fate::Committed) => "commit a teammate's unfinished work as yours",
            Subject::Worktree => "delete a checkout that holds others' uncommitted work",
            Subject::Amend => "rewrite a teammate's commit",
            Subject::Uncommit => "take a teammate's commit off the branch",
            Subject::Switch { from, .. } => {
                &format!("switch this checkout under a teammate who is at work{}", on(from))
            }
            Subject::Rebase { branch } => {
                &format!("rebase this checkout under a teammate who is at work{}", on(branch))
            }
            Subject::PopStash { entry, branch } => {
                &format!("take stash@{{{entry}}}, which a teammate made in another worktree{}", on(branch))
            }
            Subject::DropStash { entry } => {
                &format!("discard stash@{{{entry}}}, which holds others' uncommitted work")
            }
        };
        format!("would {outcome}")
    }

    fn instead(&self, longest: usize) -> String {
        match &self.subject {
            Subject::Files(fate) if self.own.is_empty() && !self.shares_a_file => match fate.discards() {
                true => "None of it is yours, so leave it or ask the user.".to_owned(),
                false => "None of it is yours, so leave it to them.".to_owned(),
            },
            Subject::Files(_) if self.own.is_empty() => "Leave their work as it is.".to_owned(),
            Subject::Files(fate) => {
                let fits = |most: &usize| self.narrower(*fate, *most).chars().count() <= longest;
                let most = (1..=self.own.len().min(40)).rev().find(fits).unwrap_or(1);
                let rest = match self.own.len() - most {
                    0 => String::new(),
                    rest => format!(", and the same for {}", count(rest, "more file")),
                };
                format!("To touch only your own files, run `{}`{rest}.", self.narrower(*fate, most))
            }
            Subject::Worktree => "Leave it until that work is committed, or ask the user.".to_owned(),
            Subject::Amend => "Make a new commit of your own files instead.".to_owned(),
            Subject::Uncommit => "Leave their commit, and undo one of your own with `git revert`.".to_owned(),
            Subject::Switch { to: Some(to), creates, .. } => {
                let (branch, folder) = (shell_word(to), shell_word(&format!("../{}", to.replace('/', "-"))));
                let flag = if *creates { "-b " } else { "" };
                format!("Work in a checkout of your own instead: `git worktree add {folder} {flag}{branch}`.")
            }
            Subject::Switch { .. } | Subject::Rebase { .. } => {
                "Wait until they have finished, or work in a checkout of your own (`git worktree add`)."
                    .to_owned()
            }
            Subject::PopStash { .. } | Subject::DropStash { .. } => {
                "All worktrees share one stash list. Find your own entry with `git stash list`, and name it."
                    .to_owned()
            }
        }
    }

    /// The command for the first `most` of the caller's own files.
    fn narrower(&self, fate: Fate, most: usize) -> String {
        let own = &self.own[..most];
        let is_special = own.iter().any(|(entry, ..)| entry.path.contains(['*', '?', '[', ':', '\\']));
        let folder = self.elsewhere.as_deref().map(|top| format!(" -C {}", shell_word(top)));
        let literal = if is_special { " --literal-pathspecs" } else { "" };
        let git = format!("git{}{literal}", folder.unwrap_or_default());
        let command = |(entry, own_fate, part): &(Entry, Fate, Part)| match (fate, own_fate) {
            (Fate::Staged, _) => format!("{git} add"),
            (Fate::Committed, _) => format!("{git} commit -m MESSAGE"),
            (Fate::Stashed, _) if own.iter().any(|(it, ..)| it.untracked) => format!("{git} stash push -u"),
            (Fate::Stashed, _) => format!("{git} stash push"),
            (_, Fate::Deleted) if entry.staged && entry.new => format!("{git} rm -f"),
            (_, Fate::Deleted) if self.elsewhere.is_none() => "rm".to_owned(),
            _ if entry.untracked => format!("{git} clean -f"),
            (_, Fate::Deleted) => format!("{git} rm -f"),
            _ if *part == Part::Unstaged => format!("{git} restore"),
            _ => format!("{git} restore --staged --worktree"),
        };
        // A stash finds its paths in the index, which a staged deletion has left.
        let unindexed = own.iter().filter(|(it, ..)| fate == Fate::Stashed && it.missing && !it.unstaged);
        let unstaging = unindexed.map(|(entry, ..)| (format!("{git} restore --staged"), entry));
        let steps = unstaging.chain(own.iter().map(|file| (command(file), &file.0)));
        let spell = |steps: &Vec<(String, &Entry)>| {
            let paths: Vec<String> = steps.iter().map(|(_, entry)| shell_word(&entry.path)).collect();
            format!("{} -- {}", steps[0].0, paths.join(" "))
        };
        grouped(steps, |(command, _)| command.clone()).iter().map(spell).collect::<Vec<_>>().join(" && ")
    }

    fn about_shared_files(&self) -> &'static str {
        match self.subject.discards() {
            true => "Where a file holds your lines as well as theirs, undo yours by editing it.",
            false => "Where a file holds your lines as well as theirs, tell the user.",
        }
    }
}
