//! Finding a repository's long-lived lines. A survey notes them, so that a hook need not list its branches.

mod proven;
pub mod trunk;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use githook::{Branch, Head, Repo, Role, object_id};

use super::history::History;
use crate::base::checkout_ids::CheckoutIds;
use crate::base::settings::Settings;
use crate::base::{faults, once};
use crate::store::room::{NotedLine, Room, Surveyed};

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub branch: Branch,
    pub role: Role,
    /// The time of the newest commit that it shares with the first line, or any later time.
    pub parted: i64,
}

impl Line {
    pub fn noted(&self) -> NotedLine {
        let Self { branch, role, parted } = self.clone();
        NotedLine { name: branch.name, tip: branch.tip.to_string(), role, parted }
    }

    fn of(noted: &NotedLine) -> Option<Self> {
        let branch = Branch { name: noted.name.clone(), tip: object_id(&noted.tip)? };
        Some(Line { branch, role: noted.role, parted: noted.parted })
    }
}

/// The lines of a checkout's repository, and which of them is trunk. Each is found when it is first asked for.
pub struct Lines {
    repo: Rc<Repo>,
    room: Rc<Room>,
    head: Head,
    history: Rc<History>,
    settings: Rc<Settings>,
    ids: Rc<CheckoutIds>,
    all: OnceCell<Vec<Line>>,
    trunk: OnceCell<Option<Branch>>,
}

impl Lines {
    pub(super) fn new(history: Rc<History>, settings: Rc<Settings>, ids: Rc<CheckoutIds>) -> Self {
        let (repo, room, head) = (history.repo.clone(), history.room.clone(), history.head.clone());
        Self { repo, room, head, history, settings, ids, all: OnceCell::new(), trunk: OnceCell::new() }
    }

    pub fn is_configured(&self, branch: &Branch) -> bool {
        let names = [&branch.name, branch.label(), branch.short()];
        self.settings.trunk.as_deref().is_some_and(|name| names.contains(&name))
    }

    /// Whether the settings say that the work on a branch of this short name is nobody's. Our own always counts.
    pub fn ignores(&self, short: Option<&str>) -> bool {
        short.is_some_and(|short| self.ignores_any(&[short]))
    }

    /// The same for a ref, which a pattern may also name with its remote.
    pub fn ignores_branch(&self, branch: &Branch) -> bool {
        self.ignores_any(&[branch.short(), branch.label()])
    }

    fn ignores_any(&self, names: &[&str]) -> bool {
        self.head.branch.as_deref() != Some(names[0]) && self.settings.ignore.has_branch(names)
    }

    /// The repository's lines. The first is the configured or the default branch.
    pub fn all(&self) -> Result<&[Line]> {
        Ok(once::get_or_try(&self.all, || self.find())?)
    }

    fn find(&self) -> Result<Vec<Line>> {
        let (noted, trunk) = (self.noted_lines()?, self.default_branches()?);
        let is_same = |line: &Line| trunk.first() == Some(&line.branch);
        let lines = match noted.first().is_some_and(is_same) && self.is_surveyed()? {
            true => noted,
            false => self.lines_among(&self.repo.branches()?, trunk, &noted, &[]),
        };
        self.repo.take_damage().into_iter().for_each(faults::fault);
        Ok(lines)
    }

    /// Whether no branch has moved since the last survey.
    pub fn is_surveyed(&self) -> Result<bool> {
        let survey = self.room.survey(&self.ids.of_repo(&self.repo.checkout))?;
        Ok(survey.is_some_and(|survey| survey.stamp.is_current(&self.repo.checkout.common_dir)))
    }

    /// Whether this is the short name of a line.
    pub fn is_line(&self, short: &str) -> Result<bool> {
        Ok(self.all()?.iter().any(|line| line.branch.short() == short))
    }

    fn noted_lines(&self) -> Result<Vec<Line>> {
        let survey = self.room.survey(&self.ids.of_repo(&self.repo.checkout))?;
        Ok(survey.iter().flat_map(|survey| &survey.lines).filter_map(Line::of).collect())
    }

    /// The configured or the default branch. A fork has two, and upstream's comes first unless it lags behind.
    fn default_branches(&self) -> Result<Vec<Branch>> {
        let Some(own) = self.repo.trunk(self.settings.trunk.as_deref())? else { return Ok(Vec::new()) };
        let remote = self.repo.forked_remote(own.short()).filter(|_| !self.is_configured(&own));
        let upstream = remote.map_or(Ok(None), |remote| self.repo.default_branch(&remote, own.short()))?;
        let Some(upstream) = upstream.filter(|upstream| *upstream != own) else { return Ok(vec![own]) };
        let leads = match self.history.merge_base(own.tip, &self.repo, upstream.tip)? {
            Some(base) => base != upstream.tip || base == own.tip,
            None => self.repo.checkout.is_shallow(),
        };
        Ok(if leads { vec![upstream, own] } else { vec![own, upstream] })
    }

    /// A line keeps the role that it has in `noted`, and `proven` gives more of them by short name.
    fn lines_among(
        &self,
        branches: &[Branch],
        defaults: Vec<Branch>,
        noted: &[Line],
        proven: &[(String, Role)],
    ) -> Vec<Line> {
        let flow = self.repo.config("gitflow.branch.develop");
        let before = |branch: &Branch| noted.iter().find(|line| line.branch.name == branch.name);
        let role_of = |branch: &Branch| {
            let short = branch.short();
            Role::of(short)
                .or_else(|| (flow.as_deref() == Some(short)).then_some(Role::Develop))
                .or_else(|| proven.iter().find(|(name, _)| name == short).map(|(_, role)| *role))
                .or_else(|| before(branch).map(|line| line.role).filter(|role| *role != Role::Main))
        };
        let mut found: Vec<(Role, usize, &Branch)> = Vec::new();
        for branch in branches.iter().filter(|branch| !defaults.iter().any(|it| it.name == branch.name)) {
            let Some(role) = role_of(branch) else { continue };
            let is_copy = |it: &Branch| it.short() == branch.short() && kept_with(&defaults, it).is_some();
            match kept_with(&defaults, branch) {
                Some(rank) => found.push((role, rank, branch)),
                None if branch.is_remote() && role.flows_to_main() => (),
                None if !defaults.is_empty() && role != Role::Main && !branches.iter().any(is_copy) => {
                    found.push((role, defaults.len(), branch))
                }
                None => (),
            }
        }
        found.sort_by_key(|(role, rank, _)| (*role, *rank));
        let is_same_trunk =
            noted.first().map(|line| &line.branch.name) == defaults.first().map(|it| &it.name);
        let line = |role, branch: &Branch| {
            let parted = before(branch).filter(|_| is_same_trunk).map(|line| line.parted);
            let parted = parted.unwrap_or_else(|| self.repo.commit(branch.tip).map_or(0, |tip| tip.ts));
            Line { branch: branch.clone(), role, parted }
        };
        let first = defaults.iter().map(|branch| {
            line(Role::of(branch.short()).filter(|role| role.flows_to_main()).unwrap_or(Role::Main), branch)
        });
        first.chain(found.into_iter().map(|(role, _, branch)| line(role, branch))).collect()
    }

    /// The lines among `branches`, with the looks at history that only a survey has time for. `known` is where
    /// the last survey found each branch.
    pub fn survey(&self, branches: &[Branch], known: &HashMap<String, Surveyed>) -> Result<Vec<Line>> {
        let (noted, defaults) = (self.noted_lines()?, self.default_branches()?);
        let named = self.lines_among(branches, defaults.clone(), &noted, &[]);
        let is_line = |branch: &Branch| named.iter().any(|line| line.branch.short() == branch.short());
        let others: Vec<&Branch> =
            branches.iter().filter(|it| kept_with(&defaults, it).is_some() && !is_line(it)).collect();
        let proven = self.proven(&named, &others, known).map_err(faults::fault).unwrap_or_default();

        let mut lines = self.lines_among(branches, defaults, &noted, &proven);
        let Some((first, rest)) = lines.split_first_mut() else { return Ok(lines) };
        // A line that has lain still is not about to be merged into the first.
        let was_noted = |line: &Line| noted.iter().any(|known| known.branch == line.branch);
        let is_at_rest =
            |line: &Line| self.repo.commit(line.branch.tip).is_ok_and(|tip| tip.ts < self.settings.horizon());
        let is_same_trunk = noted.first().is_some_and(|line| line.branch.name == first.branch.name);
        let is_known =
            |line: &Line| is_same_trunk && was_noted(line) && (was_noted(first) || is_at_rest(line));
        for line in rest.iter_mut().filter(|line| line.role != Role::Pages && !is_known(line)) {
            let fork = self.history.fork_from(first.branch.tip, &self.repo, line.branch.tip)?;
            line.parted = fork.map_or(Ok(i64::MIN), |fork| self.repo.commit(fork).map(|fork| fork.ts))?;
        }
        Ok(lines)
    }
}

/// Which of `defaults` is on the same remote as `branch`. The branches of any other remote are one person's.
fn kept_with(defaults: &[Branch], branch: &Branch) -> Option<usize> {
    let folder = branch.name.strip_suffix(branch.short());
    defaults.iter().position(|default| default.name.strip_suffix(default.short()) == folder)
}
