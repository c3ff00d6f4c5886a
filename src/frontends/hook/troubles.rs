//! Telling the person, once, what keeps hooks from seeing, by whichever way their agent leaves open.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use agents::{Agent, Answer, Event, Invocation, Kind, Moment, Tool};
use analysis::text::printable;
use serde_json::Value;

use super::call::Call;
use super::delivery::Way;
use super::whereabouts::Whereabouts;
use crate::base::trouble::Trouble;
use crate::base::{failure, faults};
use crate::services::trouble;
use crate::services::trouble::ledger::{Due, Intermittent, Ledger};
use crate::store::room;

/// Any more wait for the next hook.
const MAX_AT_ONCE: usize = 3;
/// A fresh room is no news to a person who comes back after this long.
const FRESH_START_IS_NEWS: i64 = 7 * analysis::time::DAY;

/// All that is wrong with one subject, as far as this hook has seen.
#[derive(Clone)]
struct Finding {
    subject: String,
    troubles: Vec<Trouble>,
    /// Whatever else was told about the subject has healed.
    is_whole: bool,
}

/// It owns all that it needs, because the watchdog answers from a clone when the hook overruns.
#[derive(Clone)]
pub struct Teller {
    agent: &'static Agent,
    event: Event,
    /// The event that the entry names, which the payload may overrule.
    entry_event: Event,
    payload: Arc<Value>,
    /// Nobody reads the answer of a worker, of a session's end, or of a hook that is run in the background.
    is_read: bool,
    is_subagent: bool,
    is_in_a_checkout: bool,
    git_dir: PathBuf,
    findings: Vec<Finding>,
}

impl Teller {
    pub fn new(
        agent: &'static Agent,
        entry: &Invocation,
        moment: &Moment,
        payload: &Arc<Value>,
        at: &Whereabouts,
        is_late: bool,
    ) -> Self {
        let (event, is_subagent) = (moment.kind.event(), moment.agent_id.is_some());
        let is_after_command = matches!(moment.kind, Kind::AfterTool { tool: Tool::Shell { .. }, .. });
        let may_be_dropped = is_late
            || is_after_command
            || event == Event::SessionEnd
            || (is_subagent && event == Event::Stop);

        let git_dir = at.checkout().map_or(&at.cwd, |checkout| &checkout.common_dir).clone();
        let payload = if entry.native(payload).is_null() { Arc::default() } else { payload.clone() };
        let mut teller = Self {
            agent,
            event,
            entry_event: entry.event,
            payload,
            is_read: !may_be_dropped,
            is_subagent,
            is_in_a_checkout: at.checkout().is_some(),
            git_dir,
            findings: Vec::new(),
        };
        if let Some((checkout, settings)) = at.checkout().zip(at.settings()) {
            // Whoever switched agentmash off wants no word from it, unless that was itself the mistake.
            let is_wanted = |it: &&Trouble| !settings.disabled || it.cause.to_lowercase().contains("disable");
            let troubles = settings.troubles.iter().filter(is_wanted);
            let (exported, written): (Vec<_>, Vec<_>) =
                troubles.cloned().partition(crate::base::settings::is_exported);
            teller.found(&format!("files of {}", checkout.top.display()), written, true);
            // Another session may have another environment, and one session's never changes.
            teller.found("variables", exported, event == Event::SessionStart);
        }
        teller
    }

    fn found(&mut self, subject: &str, troubles: impl IntoIterator<Item = Trouble>, is_whole: bool) {
        self.findings.push(Finding { subject: subject.into(), troubles: Vec::from_iter(troubles), is_whole });
    }

    /// Takes in a call that ran to its end.
    pub fn look_at(&mut self, call: &Call) -> anyhow::Result<()> {
        let Some(workspace) = self.is_in_a_checkout.then(|| call.own()).flatten() else { return Ok(()) };
        if faults::are_untold() {
            workspace.room.require_in_place()?;
        }
        // A full disk lets a hook through that has nothing to write.
        self.found("room", Vec::new(), workspace.room.has_written());
        let fresh = trouble::of_fresh_start(&workspace.room, call.began - FRESH_START_IS_NEWS)?;
        self.found("fresh start", fresh, true);
        self.found(&format!("link of {}", workspace.id), trouble::of_link(&workspace), true);
        if matches!(self.event, Event::SessionStart | Event::Prompt) {
            self.found(&format!("trunk of {}", workspace.id), trouble::of_trunk(&workspace), true);
        }
        // Each spell of failure has a key of its own, so finding none need not heal anything.
        let server = trouble::of_server(&workspace, Some(call.began))?;
        self.found("server", server.clone(), server.is_some());
        Ok(())
    }

    /// Takes in the faults that were logged since they were last taken.
    pub fn note_faults(&self, deadline: Instant) {
        match faults::take().first() {
            Some(_) if Instant::now() > deadline => self.note_slowness(),
            Some(message) => Ledger::of(&self.git_dir).note(Intermittent::Fault, &Trouble::of_fault(message)),
            None => (),
        }
    }

    /// A report that is late is finished by a worker, so only the hooks that advise count.
    pub fn note_slowness(&self) {
        if matches!(self.event, Event::SessionStart | Event::Prompt | Event::PreEdit) {
            let trouble = Trouble::new(
                "Hooks keep running out of time here, so edits go ahead unchecked.",
                "Raise AGENTMASH_TIMEOUT_MS (4000 at most), or run `agentmash doctor` to see what they wait for.",
            );
            Ledger::of(&self.git_dir).note(Intermittent::Slowness, &trouble);
        }
    }

    pub fn note_bug(&self) {
        let trouble = Trouble::of_fault("a hook met a bug in agentmash");
        Ledger::of(&self.git_dir).note(Intermittent::Fault, &trouble);
    }

    /// Takes in an error that ended the call.
    pub fn note_failure(&mut self, error: &anyhow::Error) {
        let trouble = Trouble::of_error(error);
        if room::is_busy(error) {
            Ledger::of(&self.git_dir).note(Intermittent::Slowness, &trouble);
        } else if failure::fix_of(error).is_some() || failure::is_unwritable(error) {
            self.found("room", vec![trouble], false);
        } else {
            Ledger::of(&self.git_dir).note(Intermittent::Fault, &trouble);
        }
    }

    /// The line that gives `answer` and whatever is due.
    pub fn encode(&self, answer: Answer) -> Option<String> {
        self.line(self.event, &self.added_to(answer))
    }

    fn line(&self, event: Event, answer: &Answer) -> Option<String> {
        match event == self.event {
            true => self.agent.encode(self.entry_event, &self.payload, answer),
            false => self.agent.encode(event, &Value::Null, answer),
        }
    }

    fn added_to(&self, answer: Answer) -> Answer {
        let mut ledger = Ledger::of(&self.git_dir);
        if self.event == Event::SessionStart {
            ledger.remind();
        }
        let mut due = ledger.due_intermittent();
        for Finding { subject, troubles, is_whole } in &self.findings {
            if *is_whole {
                ledger.heal(subject, troubles);
            }
            due.extend(ledger.untold(subject, troubles));
        }
        let Some(way) = (!due.is_empty()).then(|| self.way(&answer)).flatten() else { return answer };
        // With nowhere to note that it was told, it is told at each start, and holds no call.
        let mut claim = |due: &Due| ledger.claim(due).unwrap_or(self.event == Event::SessionStart);
        let is_new = |due: &Due| {
            way != Way::Person || answer.tell_person.as_ref().is_none_or(|said| !said.contains(&due.words))
        };
        let due = due.into_iter().filter(|due| way != Way::Refusal || due.blinds).take(MAX_AT_ONCE);
        let words: Vec<String> =
            due.filter(|due| claim(due) && is_new(due)).map(|due| printable(&due.words)).collect();
        if words.is_empty() { answer } else { with(answer, way, &words) }
    }

    fn way(&self, answer: &Answer) -> Option<Way> {
        let reaches = |event, answer: &Answer, way| {
            (way != Way::Person || self.agent.shows_messages_at.contains(&event))
                && self.line(event, &with(answer.clone(), way, &["words".to_owned()]))
                    != self.line(event, answer)
        };
        let will_reach = |way| {
            let mut each_turn = [Event::Prompt, Event::PreEdit, Event::PostEdit, Event::Stop].into_iter();
            each_turn.any(|event| self.agent.reports(event) && reaches(event, &Answer::default(), way))
        };
        for way in [Way::Person, Way::Note, Way::Refusal] {
            // What a subagent is told stays with it.
            if self.is_read && (way == Way::Person || !self.is_subagent) && reaches(self.event, answer, way) {
                return Some(way);
            } else if will_reach(way) {
                break;
            }
        }
        None
    }
}

fn with(answer: Answer, way: Way, words: &[String]) -> Answer {
    // Where the host shows the person nothing, the model is asked to pass it on.
    let pass_on = "[AgentMash] Tell the user this, and leave the fix to them:";
    let start = if way == Way::Person { "agentmash:" } else { pass_on };
    let words: Vec<_> = words.iter().map(|words| format!("{start} {words}")).collect();
    let way = if way == Way::Refusal && answer.refuse { Way::Note } else { way };
    let about = answer.about.clone();
    answer.and(Answer { about, ..way.answer(words.join("\n\n")) })
}
