//! The agents and the person in the one checkout, and the steps that they take.

use std::collections::BTreeSet;
use std::sync::Mutex;

use fastrand::Rng;
use serde_json::Value;

use super::super::agent::Agent;
use super::super::dialect::DIALECTS;
use super::super::ledger::Ledger as Hooks;
use super::commands::Kind;
use super::ledger::{AGENTS, Act, Ledger, PERSON, RESCUED, Sight, Who};
use super::tree::{Tree, lines_of};
use super::writing::Writing;
use crate::support::{World, tick};

/// The first of the dialects, which have a hook after a tool as well as before it.
const REPORTING: usize = 7;

pub struct Crowd<'a> {
    tree: Tree<'a>,
    /// Takes the journal and the hooks' faults.
    hooks: &'a Mutex<Hooks>,
    pub agents: Vec<Agent<'a>>,
    pub ledger: Ledger,
    pub random: Rng,
}

impl<'a> Crowd<'a> {
    pub fn gather(world: &'a World, hooks: &'a Mutex<Hooks>, seed: u64) -> Self {
        let (tree, mut random) = (Tree { world, dir: world.root.join("shop") }, Rng::with_seed(seed));
        for file in 0..9 {
            let text: String =
                (0..12).map(|line| format!("export const start{file}x{line} = {line};\n")).collect();
            tree.write(&format!("src/{}/base{file}.ts", ["api", "core", "view"][file % 3]), &text);
        }
        tree.write("README.md", "The shop\n");
        tree.sh("git init -q && git add . && git commit -qm Start && git switch -qc topic");
        let mut dialects = DIALECTS[..REPORTING].to_vec();
        random.shuffle(&mut dialects);
        let names: Vec<_> = dialects[..AGENTS].iter().map(|dialect| dialect.name).collect();
        world.agentmash(&tree.dir, &["login", "--tools", &names.join(",")]).ok();
        world.agentmash(&tree.dir, &["git-hook", "install"]).ok();

        let join = |who: Who| {
            let mut agent = Agent::new(hooks, world, dialects[who], tree.dir.clone(), Rng::with_seed(seed));
            // What a killed hook had seen is anybody's guess, and this ledger has to be exact.
            agent.is_in_danger = false;
            agent.start(&format!("agent-{who}"));
            agent
        };
        let (agents, mut ledger) = ((0..AGENTS).map(join).collect(), Ledger::default());
        ledger.state = tree.state();
        Self { tree, hooks, agents, ledger, random }
    }

    fn note(&self, what: &str) {
        self.hooks.lock().unwrap().note(&format!("step {}", self.ledger.step), what);
    }

    /// Enters the notes of a loss that have come, and gives one agent's refusals.
    fn read_inboxes(&mut self, of: Who) -> Vec<String> {
        let mut refusals = Vec::new();
        for (who, agent) in self.agents.iter_mut().enumerate() {
            for answer in agent.inbox.drain(..) {
                if answer.text.contains("[AgentMash: WORK LOST]") {
                    self.ledger.told(who);
                }
                refusals.extend((who == of && answer.refused).then_some(answer.text));
            }
        }
        refusals
    }

    /// These members each write a line, all at once. Each has a file to itself, so the outcome is known.
    pub fn write(&mut self, writers: &[Who]) {
        self.ledger.step += 1;
        let mut files: Vec<String> = self.ledger.state.disk.keys().cloned().collect();
        self.random.shuffle(&mut files);
        let mut plans = Vec::new();
        for &who in writers {
            let file = files.pop().filter(|_| self.random.u8(..3) > 0);
            let plan = Writing::plan(&mut self.ledger, who, file, writers.len() == 1, &mut self.random);
            self.note(&match &plan {
                Writing::Edit(edit) => format!("{who} edits {}: {} to {}", edit.path, edit.old, edit.new),
                Writing::Append { path, line } => format!("{who} appends to {path}: {line}"),
            });
            plans.push((who, plan));
        }
        let (tree, mut agents) = (&self.tree, self.agents.iter_mut().map(Some).collect::<Vec<_>>());
        tick();
        std::thread::scope(|scope| {
            for (who, plan) in &plans {
                let agent = agents.get_mut(*who).and_then(Option::take);
                scope.spawn(move || plan.carry_out(tree, agent));
            }
        });
        tick();
        self.read_inboxes(PERSON);
        self.ledger.state = self.tree.state();
    }

    /// An agent runs a command of this kind, aimed at a file with uncommitted work if there is one.
    pub fn risk(&mut self, who: Who, kind: Kind) {
        let files = || self.ledger.state.disk.keys();
        let busy: Vec<_> = files().filter(|path| !self.ledger.owners([*path]).is_empty()).collect();
        let Some(file) = self.random.choice(busy).or(files().next()) else { return };
        let command = kind.spell(file, self.ledger.step, &self.ledger.state, &mut self.random);
        self.run(who, kind, &command);
    }

    /// An agent runs a command, again if it is refused, while another begins a turn and looks around.
    pub fn run(&mut self, who: Who, kind: Kind, command: &str) {
        self.ledger.step += 1;
        // A text that was refused before would pass as a repeat.
        let command = format!("{command} # {}", self.ledger.step);
        let succeeded = self.call(who, &command);
        let (refusals, after) = (self.read_inboxes(who), self.tree.state());
        self.ledger.judge(&Act { who, kind, command: &command, succeeded, refusals: &refusals }, &after);
        self.ledger.advance(who, after);
    }

    fn call(&mut self, who: Who, command: &str) -> bool {
        self.note(&format!("{who} runs {command}"));
        let other = (who + self.random.usize(1..AGENTS)) % AGENTS;
        let [agent, bystander] = self.agents.get_disjoint_mut([who, other]).unwrap();
        let mut output = None;
        std::thread::scope(|scope| {
            scope.spawn(|| {
                bystander.next_turn();
                bystander.use_tool(bystander.dialect.run("ls"), || ());
            });
            agent.use_tool(agent.dialect.run(command), || output = Some(self.tree.attempt(command)));
        });
        self.note(&format!("{output:?}"));
        output.unwrap().status.success()
    }

    /// The person runs a command, and no hook fires.
    pub fn by_hand(&mut self, command: &str) {
        self.ledger.step += 1;
        tick();
        let output = self.tree.attempt(command);
        self.note(&format!("the person runs {command}: {output:?}"));
        tick();
        self.ledger.advance(PERSON, self.tree.state());
    }

    /// An agent begins a turn, and all background work ends. Whatever is on disk has then been seen.
    pub fn pause(&mut self) {
        self.agents[self.random.usize(..AGENTS)].next_turn();
        self.tree.world.settle();
        self.read_inboxes(PERSON);
        self.ledger.promote(Sight::Unseen, Sight::Due);
        self.ledger.promote(Sight::Due, Sight::Seen);
    }

    /// The ids that `rescue` offers, newest first.
    fn offered(&self) -> Vec<String> {
        let listed: Value = serde_json::from_str(&self.tree.sh("agentmash rescue --json")).unwrap();
        let ids =
            listed["lost"].as_array().unwrap().iter().map(|lost| &lost["id"]).filter(|id| !id.is_null());
        ids.map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned)).collect()
    }

    /// An agent, or the person, puts one piece of work back.
    fn rescue(&mut self, who: Who, id: &str) {
        self.ledger.step += 1;
        let (command, missing) = (format!("agentmash rescue {id}"), self.ledger.missing());
        if who == PERSON {
            let output = self.tree.attempt(&command);
            self.note(&format!("the person runs {command}: {output:?}"));
        } else {
            self.call(who, &command);
            self.read_inboxes(who);
        }
        let after = self.tree.state();
        self.ledger
            .count(RESCUED, lines_of(&after.disk).iter().filter(|line| missing.contains(**line)).count());
        self.ledger.judge_rescue(&command, &after);
        self.ledger.advance(who, after);
    }

    pub fn rescue_the_newest(&mut self, who: Who) {
        if let Some(id) = self.offered().first() {
            self.rescue(who, id);
        }
    }

    /// Every missing line must come back to the disk. The person then commits, so the next pass starts clean.
    pub fn audit(&mut self) {
        self.by_hand("git stash clear");
        self.pause();
        for agent in &mut self.agents {
            agent.next_turn();
            agent.use_tool(agent.dialect.run("ls"), || ());
        }
        self.read_inboxes(PERSON);
        self.ledger.judge_notes();

        let mut tried = BTreeSet::new();
        while !self.ledger.missing().is_empty() {
            let Some(id) = self.offered().into_iter().find(|id| tried.insert(id.clone())) else { break };
            self.rescue(PERSON, &id);
        }
        self.ledger.missing().iter().for_each(|line| self.ledger.give_up(line));
        self.by_hand(
            "git add -A; git commit -qm 'Keep everything'
             git rm -q --ignore-unmatch '*.rescued*' && git commit -qm 'Drop the rescued versions'",
        );
    }
}
