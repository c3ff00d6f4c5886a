//! A checkout with the agent or the person who works in it, and the steps that they take.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::agent::{Agent, Used, session_on};
use super::code::{self, Rewrite};
use super::dialect::{DIALECTS, Dialect, Tool};
use super::ledger::{Branch, Commit, Edit, Report, now};
use super::office::{Office, PEOPLE, Repository};
use super::processes;
use crate::support::{World, tick};

pub const AGENTS: usize = 20;

/// What can be done to a checkout from within a tool call.
#[derive(Clone)]
pub struct Checkout<'a> {
    office: &'a Office,
    pub world: &'a World,
    pub dir: PathBuf,
    repository: Arc<Repository>,
    pub branch: String,
}

impl Checkout<'_> {
    /// Whether the script succeeded, and all that it printed.
    fn attempt(&self, script: &str, kill_after: Option<Duration>) -> (bool, String) {
        self.office.ledger().note(&self.branch, script.lines().next().unwrap());
        let mut command = self.world.command("sh", &self.dir);
        let (output, was_killed) = processes::run(command.args(["-ec", script]), "", kill_after);
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let mut ledger = self.office.ledger();
        ledger.counts.killed_hooks += usize::from(was_killed);
        ledger.note(
            &self.branch,
            &format!("done{} {printed}", if was_killed { ", its hook KILLED" } else { "" }),
        );
        (output.status.success(), printed)
    }

    /// A lock that agentmash took in the repository would fail this.
    pub fn sh(&self, script: &str) -> String {
        let (succeeded, printed) = self.attempt(script, None);
        assert!(succeeded, "{script} failed in {}: {printed}", self.dir.display());
        printed.trim().to_owned()
    }

    /// Runs a script that talks to the remote.
    fn online(&self, script: &str) {
        let trunk = self.office.trunk.lock().unwrap();
        self.sh(script);
        self.repository.fetched.store(*trunk, SeqCst);
    }

    fn will_rest_on(&self, squashes: usize) {
        self.office.ledger().branch_mut(&self.branch).bases.push((now(), squashes));
    }
}

pub struct Desk<'a> {
    pub at: Checkout<'a>,
    /// `None` for a person.
    pub agent: Option<Agent<'a>>,
    number: usize,
    random: Rng,
    branches: usize,
    edits: usize,
    /// The files that the branch has changed, each with one of its changed functions.
    changed: BTreeMap<String, usize>,
    uncommitted: BTreeSet<String>,
}

/// The people work in their homes' first clones. Half of the agents get worktrees of those, and half get clones.
pub fn furnish<'a>(office: &'a Office, random: &mut Rng) -> Vec<Desk<'a>> {
    let shops: [Arc<Repository>; PEOPLE.len()] = Default::default();
    let mut dialects: Vec<Dialect> = DIALECTS.into_iter().cycle().take(AGENTS).collect();
    random.shuffle(&mut dialects);
    let desk = |number: usize| {
        let (home, dialect) = (number % PEOPLE.len(), dialects.get(number));
        let (world, mut repository) = (&office.homes[home], shops[home].clone());
        let dir = world.root.join(dialect.map_or("shop".to_owned(), |_| format!("desk{number}")));
        if dialect.is_some() && number.is_multiple_of(2) {
            world.sh(&world.root, &format!("git -C shop worktree add -q --detach ../desk{number}"));
        } else if dialect.is_some() {
            let clone = format!("git clone -q '{}' desk{number}", office.origin().display());
            world.sh(&world.root, &format!("{clone} && cd desk{number} && agentmash git-hook install"));
            repository = Arc::default();
        }
        let agent =
            dialect.map(|dialect| Agent::new(&office.ledger, world, *dialect, dir.clone(), random.fork()));
        let at = Checkout { office, world, dir, repository, branch: String::new() };
        let (changed, uncommitted) = Default::default();
        Desk { at, agent, number, random: random.fork(), branches: 0, edits: 0, changed, uncommitted }
    };
    (0..AGENTS + PEOPLE.len()).map(desk).collect()
}

impl Desk<'_> {
    /// Starts a branch, and an agent's session on it, at trunk as it is after that many squashes.
    pub fn take_up_work(&mut self, squashes: usize) {
        self.branches += 1;
        self.changed.clear();
        let name = format!("topic-{}-{}", self.number, self.branches);
        self.at.office.ledger().branches.push(Branch {
            name: name.clone(),
            desk: self.number,
            home: self.number % PEOPLE.len(),
            session: self.agent.as_ref().map(|_| session_on(&name)),
            bases: vec![(0, squashes)],
            landed: None,
        });
        self.at.branch.clone_from(&name);
        self.at.sh(&format!("git switch -qc {name}"));
        if let Some(agent) = &mut self.agent {
            agent.start(&name);
        }
    }

    /// Waits as long as a model takes over its next call, and tells whether there is time left for that.
    pub fn think(&mut self, started: Instant, seconds: u64) -> bool {
        std::thread::sleep(Duration::from_millis(self.random.u64(1000..7000)));
        started.elapsed().as_secs() < seconds
    }

    pub fn step(&mut self) {
        match if self.changed.is_empty() { 0 } else { self.random.u32(..100) } {
            0..45 => {
                let (file, function) =
                    (self.random.usize(..code::FILES), self.random.usize(..code::FUNCTIONS));
                self.read(&code::path(file));
                let how = self.random.u32(..8);
                self.edit(&code::path(file), function, how);
            }
            45..60 => self.commit(),
            60..68 => self.fetch(),
            68..74 => self.push(),
            74..84 => self.rebase(),
            84..92 => self.squash(),
            _ => self.agent.iter_mut().for_each(Agent::next_turn),
        }
        self.at.office.after_step();
    }

    /// An agent does this through a tool, and a person just does it.
    fn act(&mut self, tool: impl FnOnce(&Dialect) -> Tool, act: impl FnOnce(&Checkout<'_>)) -> Option<Used> {
        let Some(agent) = &mut self.agent else {
            act(&self.at);
            return None;
        };
        Some(agent.use_tool(tool(&agent.dialect), || act(&self.at)))
    }

    fn shell(&mut self, script: &str, act: impl FnOnce(&Checkout<'_>)) -> Option<Used> {
        self.act(|dialect| dialect.run(script), act)
    }

    fn read(&mut self, path: &str) {
        let dir = self.at.dir.clone();
        self.act(|dialect| dialect.read(&dir, path), |_| ());
    }

    /// `how` is 0 for `sed`, 1 for a here-document, and more for the agent's own tool.
    fn edit(&mut self, path: &str, function: usize, how: u32) {
        self.edits += 1;
        let (name, dir) = (format!("edit-{}-{}", self.number, self.edits), self.at.dir.clone());
        let body = code::body(function, &name, self.random.usize(1..=3));
        let rewrite = Rewrite::of(path, &fs::read_to_string(dir.join(path)).unwrap(), function, body);
        let (began, fetched) = (now(), self.at.repository.fetched.load(SeqCst));
        self.at.office.ledger().note(&self.at.branch, &format!("{name} of {path}, step{function}"));
        let used = match how {
            0 | 1 if self.agent.is_some() => {
                let script = if how == 0 { rewrite.as_sed() } else { rewrite.as_heredoc() };
                self.shell(&script, |at| drop(at.sh(&script)))
            }
            _ => self.act(
                |dialect| dialect.edit(&dir, &rewrite),
                |_| {
                    tick();
                    fs::write(dir.with_extension("saved"), &rewrite.result).unwrap();
                    fs::rename(dir.with_extension("saved"), dir.join(path)).unwrap();
                },
            ),
        };
        assert_eq!(fs::read_to_string(dir.join(path)).unwrap(), rewrite.result);
        let report = match used {
            None => Report::None,
            Some(Used { killed: [true, _], .. }) => Report::Perhaps,
            Some(Used { killed: [_, true], .. }) if how == 0 => Report::Perhaps,
            Some(Used { killed: [_, true], .. } | Used { has_report: false, .. }) => Report::Later,
            Some(_) => Report::AtOnce,
        };
        let has_killed_hook = used.as_ref().is_some_and(|used| used.killed.contains(&true));
        let (branch, writing) = (self.at.branch.clone(), used.map_or(began, |used| used.running));
        let (path, ended, is_opaque) = (path.to_owned(), now(), how == 0);
        self.changed.insert(path.clone(), function);
        self.uncommitted.insert(path.clone());
        let edit = Edit {
            name,
            branch,
            path,
            function,
            began,
            writing,
            ended,
            fetched,
            report,
            has_killed_hook,
            is_opaque,
        };
        self.at.office.ledger().edits.push(edit);
    }

    fn commit(&mut self) {
        let kill_after = (self.random.u32(..10) == 0).then_some(Duration::ZERO);
        self.commit_under_fire(kill_after);
    }

    fn commit_under_fire(&mut self, kill_after: Option<Duration>) {
        let paths = Vec::from_iter(std::mem::take(&mut self.uncommitted));
        if paths.is_empty() {
            return;
        }
        let script = format!("git commit -qam 'Finish part {}' && git rev-parse HEAD", self.edits);
        self.shell(&script, |at| {
            let (succeeded, printed) = at.attempt(&script, kill_after);
            assert!(succeeded, "{script} failed in {}: {printed}", at.dir.display());
            at.office.ledger().commits.push(Commit { id: printed.lines().next().unwrap().to_owned(), paths });
        });
    }

    fn fetch(&mut self) {
        let script = "git fetch -q --prune";
        self.shell(script, |at| at.online(script));
    }

    fn push(&mut self) {
        self.commit();
        let script = "git fetch -q --prune && git push -qfu origin HEAD";
        self.shell(script, |at| at.online(script));
    }

    /// Half of the rebases settle conflicts in the branch's favour. The others stop at one, and are then given up.
    fn rebase(&mut self) {
        self.commit();
        let strategy = if self.random.bool() { "-X theirs " } else { "" };
        let (script, mut is_done) =
            (format!("git fetch -q --prune && git rebase -q {strategy}origin/main"), false);
        self.shell(&script, |at| {
            let trunk = at.office.trunk.lock().unwrap();
            at.will_rest_on(*trunk);
            let printed;
            (is_done, printed) = at.attempt(&script, None);
            assert!(
                is_done || printed.contains("CONFLICT"),
                "{script} failed in {}: {printed}",
                at.dir.display()
            );
            at.repository.fetched.store(*trunk, SeqCst);
        });
        if !is_done {
            self.shell("git rebase --abort", |at| drop(at.sh("git rebase --abort")));
        }
        let counts = &mut self.at.office.ledger().counts;
        *if is_done { &mut counts.rebases } else { &mut counts.aborted_rebases } += 1;
    }

    fn squash(&mut self) {
        self.commit();
        let (branch, mut squashes) = (&self.at.branch, 0);
        let script = format!(
            "git fetch -q --prune && git rebase -q -X theirs origin/main && git switch -q --detach origin/main && \
             git merge -q --squash {branch} && git commit -qm 'Close ticket {}' && \
             git push -q origin HEAD:main :refs/heads/{branch} && git branch -qD {branch}",
            self.edits
        );
        self.shell(&script, |at| {
            let mut trunk = at.office.trunk.lock().unwrap();
            *trunk += 1;
            at.will_rest_on(*trunk);
            at.office.ledger().branch_mut(&at.branch).landed = Some(now());
            at.sh(&script);
            at.repository.fetched.store(*trunk, SeqCst);
            squashes = *trunk;
        });
        self.agent.iter_mut().for_each(Agent::end);
        self.take_up_work(squashes);
    }

    /// Commits, out of danger, and catches up on whatever a killed worker had left undone.
    pub fn finish(&mut self) {
        self.agent.iter_mut().for_each(|agent| agent.is_in_danger = false);
        self.commit_under_fire(None);
        self.at.sh("agentmash check --json nothing >/dev/null");
    }

    /// Fetches. A person also looks at the room, which catches up on whatever a killed
    /// worker of theirs had left undone, as an agent's next command does.
    pub fn wind_down(&mut self) {
        self.fetch();
        match self.agent {
            // Without a hook after a command, only the next call shows that it has ended.
            Some(_) => self.read(&code::path(0)),
            None => drop(self.at.sh("agentmash status >/dev/null")),
        }
    }

    /// Comes back to each file that the branch has changed. An agent that is told nothing on reading rewrites
    /// lines that it wrote before, which makes no new conflict.
    pub fn revisit(&mut self) {
        let Some(dialect) = self.agent.as_ref().map(|agent| agent.dialect) else { return };
        for (path, function) in self.changed.clone() {
            if dialect.is_told_on_reading { self.read(&path) } else { self.edit(&path, function, 2) }
        }
    }
}
