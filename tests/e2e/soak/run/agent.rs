//! An agent's side of its hooks: it runs the installed command strings around each tool, and repeats a refused call.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use super::dialect::{Answer, Dialect, Entry, Event, Tool};
use super::ledger::{self, Advice, HookRun, Ledger, now};
use super::processes;
use crate::support::{World, tick};

/// One hook in this many is set to be killed.
const DOOMED: u32 = 12;
/// A repeated call is refused again only for news that came in between.
const MAX_TRIES: usize = 6;

pub struct Agent<'a> {
    ledger: &'a Mutex<Ledger>,
    world: &'a World,
    pub dialect: Dialect,
    entries: Vec<Entry>,
    dir: PathBuf,
    branch: String,
    calls: usize,
    random: Rng,
    /// How long its last hook took, which is the span that a kill is aimed at.
    pace: Duration,
    pub is_in_danger: bool,
    /// All that its hooks have told it, until somebody takes it out.
    pub inbox: Vec<Answer>,
}

/// What became of the hooks of one event.
#[derive(Default)]
struct Heard {
    ran: bool,
    refused: bool,
    was_killed: bool,
}

/// A tool call that has run.
pub struct Used {
    /// A moment after the last hook before the tool.
    pub running: i64,
    /// Whether a hook was killed before the tool, and after it.
    pub killed: [bool; 2],
    pub has_report: bool,
}

pub fn session_on(branch: &str) -> String {
    branch.replace("topic", "session")
}

impl<'a> Agent<'a> {
    pub fn new(
        ledger: &'a Mutex<Ledger>,
        world: &'a World,
        dialect: Dialect,
        dir: PathBuf,
        random: Rng,
    ) -> Self {
        let (entries, pace) = (dialect.entries(world), Duration::from_millis(10));
        Self {
            ledger,
            world,
            dialect,
            entries,
            dir,
            branch: String::new(),
            calls: 0,
            random,
            pace,
            is_in_danger: true,
            inbox: Vec::new(),
        }
    }

    fn ledger(&self) -> MutexGuard<'a, Ledger> {
        self.ledger.lock().unwrap()
    }

    /// Each branch gets a session of its own.
    pub fn start(&mut self, branch: &str) {
        branch.clone_into(&mut self.branch);
        self.announce(Event::Start, "session_start", json!({"source": "startup"}));
        self.prompt();
    }

    fn prompt(&mut self) {
        self.calls += 1;
        self.announce(Event::Prompt, "prompt", json!({"prompt": format!("Work on ticket {}", self.calls)}));
    }

    pub fn next_turn(&mut self) {
        self.fire(Event::Stop, json!({"stop_hook_active": false}));
        self.prompt();
    }

    pub fn end(&mut self) {
        self.announce(Event::End, "session_end", json!({"reason": "other"}));
    }

    fn announce(&mut self, event: Event, kind: &'static str, fields: Value) {
        let prompt = fields["prompt"].as_str().map(str::to_owned);
        if let Heard { ran: true, was_killed, .. } = self.fire(event, fields) {
            let session = session_on(&self.branch);
            self.ledger().events.push(ledger::Event { kind, session, prompt, was_killed });
        }
    }

    /// Carries a tool call out with `act`, between its hooks.
    pub fn use_tool(&mut self, (name, input): Tool, act: impl FnOnce()) -> Used {
        let (mut fields, mut was_killed) = (json!({"tool_name": name, "tool_input": input}), false);
        let is_let_through = (0..MAX_TRIES).any(|_| {
            self.calls += 1;
            fields["tool_use_id"] = json!(format!("call_{}", self.calls));
            let heard = self.fire(Event::Before, fields.clone());
            was_killed |= heard.was_killed;
            self.ledger().counts.refusals += usize::from(heard.refused);
            !heard.refused
        });
        if !is_let_through {
            self.ledger().misbehaved.push(format!("{} was refused {MAX_TRIES} times: {fields}", self.branch));
        }
        let running = now() + 1;
        tick();
        act();
        let after = self.fire(Event::After, fields);
        tick();
        Used { running, killed: [was_killed, after.was_killed], has_report: after.ran }
    }

    fn fire(&mut self, event: Event, mut fields: Value) -> Heard {
        (fields["session_id"], fields["cwd"]) = (json!(session_on(&self.branch)), json!(self.dir));
        let (trigger, payload) = self.dialect.payload(event, fields);
        let tool = payload["tool_name"].as_str();
        let mut heard = Heard::default();
        for entry in self.entries.iter().filter(|entry| entry.fires_for(trigger, tool)) {
            let age = self.pace.mul_f32(self.random.f32());
            let kill_after = (self.random.u32(..DOOMED) == 0 && self.is_in_danger).then_some(age);
            let mut command = self.world.command("sh", &self.dir);
            let started = Instant::now();
            let (output, was_killed) =
                processes::run(command.args(["-c", &entry.command]), &payload.to_string(), kill_after);
            let took = started.elapsed();

            let what =
                format!("{trigger} {} of {} on {}", tool.unwrap_or_default(), self.dialect.name, self.branch);
            let answer = self.dialect.answer(event, &String::from_utf8_lossy(&output.stdout));
            let mut ledger = self.ledger();
            // A shell says so when its child is killed.
            if answer.is_none() || !output.status.success() || !(output.stderr.is_empty() || was_killed) {
                ledger.misbehaved.push(format!("{what}: {output:?}"));
            }
            let answer = answer.unwrap_or_default();
            let fate = if was_killed {
                "KILLED"
            } else if answer.refused {
                "REFUSED"
            } else {
                "ran"
            };
            ledger.note(&what, &format!("{fate} in {} ms {}", took.as_millis(), answer.text));
            self.inbox.extend((!answer.text.is_empty()).then(|| answer.clone()));
            if matches!(event, Event::Before | Event::After) && !answer.text.is_empty() {
                ledger.advice.push(Advice { at: now(), branch: self.branch.clone(), text: answer.text });
            }
            ledger.counts.killed_hooks += usize::from(was_killed);
            if kill_after.is_none() {
                let is_awaited = matches!(event, Event::Start | Event::Prompt | Event::Before);
                let budget = Duration::from_millis(if is_awaited { 1500 } else { 2500 });
                ledger.hooks.push(HookRun { what, took, budget });
                self.pace = took;
            }
            heard = Heard {
                ran: true,
                refused: heard.refused || answer.refused,
                was_killed: heard.was_killed || was_killed,
            };
        }
        heard
    }
}
