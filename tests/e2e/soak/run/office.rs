//! Three homes around one server and one remote, and the harm that is done to them between steps.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, MutexGuard};

use fastrand::Rng;

use super::dialect::Dialect;
use super::ledger::{Commit, Ledger};
use super::{Plan, code, container, processes};
use crate::support::machines::link_in;
use crate::support::{Api, Server, World};

pub const PEOPLE: [&str; 3] = ["alice", "bob", "carol"];

/// A repository, which may have several worktrees.
#[derive(Default)]
pub struct Repository {
    /// How many of trunk's squashes it has fetched.
    pub fetched: AtomicUsize,
}

struct Harm {
    server: Server,
    random: Rng,
    steps: usize,
    /// The step at which the server comes back, while it is down.
    outage_until: Option<usize>,
    /// Kills that are due, and wait for a process of that role.
    due: Vec<&'static str>,
}

pub struct Office {
    harm: Mutex<Harm>,
    pub homes: Vec<World>,
    /// Holds the remote and the server's database.
    pub hub: World,
    pub api: Api,
    /// The container's credential, which outlasts the teammates' link.
    link: String,
    pub teammates_link: String,
    /// How many squashes trunk has. It is held for every fetch and push, as git fails those that race.
    pub trunk: Mutex<usize>,
    pub ledger: Mutex<Ledger>,
    steps_between_outages: usize,
}

impl Office {
    pub fn open(plan: &Plan) -> Self {
        let hub = World::new();
        fs::create_dir_all(hub.root.join("start/src")).unwrap();
        for file in 0..code::FILES {
            fs::write(hub.root.join("start").join(code::path(file)), code::first_version()).unwrap();
        }
        let lines: String = (1..=30).map(|line| format!("line {line}\n")).collect();
        fs::write(hub.root.join("start").join(container::PATH), lines).unwrap();
        let first_commit =
            "git init -q && git add . && git commit -qm Start && git clone -q --bare . ../origin.git";
        hub.sh(&hub.root.join("start"), first_commit);
        let server = Server::start(&hub);

        let (mut link, mut ledger) = (None, Ledger::default());
        let mut move_in = |person: &str| {
            let mut home = World::new();
            if !plan.is_paced_by_steps() {
                // The long soak holds its hooks to the default budget.
                home.env.remove("AGENTMASH_TIMEOUT_MS");
            }
            let (origin, shop) = (hub.root.join("origin.git"), home.root.join("shop"));
            home.sh(&home.root, &format!("git config --global user.email {person}@example.com"));
            home.sh(&home.root, &format!("git clone -q '{}' shop", origin.display()));
            home.agentmash(&shop, &["login", "--tools", &Dialect::installed()]).ok();
            if let Some(link) = link.as_deref() {
                home.agentmash(&shop, &["join", link]).ok();
            } else {
                link = Some(link_in(&home.agentmash(&shop, &["init", "--server", &server.url]).ok().stdout));
                home.sh(&shop, "git add . && git commit -qm 'Add agentmash' && git push -q");
                let shown = home.sh(&shop, "git show --format=%H --name-only -- . ':!.claude/agentmash'");
                let mut words = shown.split_whitespace().map(str::to_owned);
                ledger.commits.push(Commit { id: words.next().unwrap(), paths: words.collect() });
            }
            home.agentmash(&shop, &["git-hook", "install"]).ok();
            home
        };
        let homes: Vec<World> = PEOPLE.map(&mut move_in).into();
        let invite = |how: &str| {
            link_in(&homes[0].sh(&homes[0].root.join("shop"), &format!("agentmash invite {how}")))
        };
        let (teammates_link, link) = (link.unwrap(), invite(&format!("--ci --for {}", container::DEVELOPER)));
        let api =
            server.anonymous().with("x-agentmash-room", invite("--role viewer").rsplit('/').next().unwrap());
        let harm =
            Harm { server, random: Rng::with_seed(plan.seed), steps: 0, outage_until: None, due: Vec::new() };
        let (harm, trunk, ledger) = (Mutex::new(harm), Mutex::new(0), Mutex::new(ledger));
        Self {
            harm,
            homes,
            hub,
            api,
            link,
            teammates_link,
            trunk,
            ledger,
            steps_between_outages: plan.steps_between_outages(),
        }
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap()
    }

    pub fn origin(&self) -> PathBuf {
        self.hub.root.join("origin.git")
    }

    /// Kills what is due after one more step of anyone's.
    pub fn after_step(&self) {
        let mut harm = self.harm.lock().unwrap();
        harm.steps += 1;
        let (step, period) = (harm.steps, self.steps_between_outages);
        if harm.outage_until.is_some_and(|until| step >= until) {
            self.restart(&mut harm);
        } else if step % period == period / 2 {
            harm.server.kill();
            harm.outage_until = Some(step + harm.random.usize(period / 20..period / 4));
            self.ledger().note("server", "killed");
        }
        for (role, period) in [("--worker", 7), ("--sync", 29)] {
            if step % period == 0 && !harm.due.contains(&role) {
                harm.due.push(role);
            }
        }
        for role in std::mem::take(&mut harm.due) {
            if !self.kill_one(role, &mut harm.random) {
                harm.due.push(role);
            }
        }
        self.measure_disk(&self.homes[step % self.homes.len()]);
    }

    fn kill_one(&self, role: &str, random: &mut Rng) -> bool {
        let running = self.homes.iter().flat_map(|home| processes::within(&home.root));
        let victim = random
            .choice(running.filter(|process| process.is(role) && process.is_detached()).collect::<Vec<_>>());
        let Some(victim) = victim.filter(processes::Process::kill) else { return false };
        let mut ledger = self.ledger();
        ledger.note("killed", &victim.args[1..].join(" "));
        *if role == "--sync" {
            &mut ledger.counts.killed_syncs
        } else {
            &mut ledger.counts.killed_workers
        } += 1;
        true
    }

    fn restart(&self, harm: &mut Harm) {
        if harm.outage_until.take().is_some() {
            harm.server.resume();
            let mut ledger = self.ledger();
            ledger.counts.restarts += 1;
            ledger.note("server", "started again");
        }
    }

    /// Keeps the server up for `work`, which is given the link to join by.
    pub fn with_server<T>(&self, work: impl FnOnce(&str) -> T) -> T {
        let mut harm = self.harm.lock().unwrap();
        self.restart(&mut harm);
        work(&self.link)
    }

    pub fn end_outage(&self) {
        self.restart(&mut self.harm.lock().unwrap());
    }

    pub fn measure_disk(&self, home: &World) {
        let files =
            [home.home.join(".agentmash"), home.root.join("tmp")].map(|folder| files_in(&folder)).concat();
        let wal = files
            .iter()
            .filter(|(path, _)| path.to_string_lossy().ends_with("-wal"))
            .map(|(_, size)| *size)
            .max();
        let mut ledger = self.ledger();
        ledger.peak_disk = ledger.peak_disk.max(files.iter().map(|(_, size)| size).sum());
        ledger.peak_wal = ledger.peak_wal.max(wal.unwrap_or(0));
    }
}

/// Every file under a folder, with its size. Links are not followed.
pub fn files_in(folder: &Path) -> Vec<(PathBuf, u64)> {
    let of_entry = |entry: fs::DirEntry| match entry.metadata() {
        Ok(found) if found.is_dir() => files_in(&entry.path()),
        Ok(found) => vec![(entry.path(), found.len())],
        Err(_) => Vec::new(),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().flat_map(of_entry).collect()
}
