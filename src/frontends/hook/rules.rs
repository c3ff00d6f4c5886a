//! The repository's rules and the crew's guard. They come before the room is opened, and do not depend on it.

use std::path::PathBuf;

use agents::{About, Agent, Answer, Kind, Moment, Tool};
use analysis::rules::{self, On};
use anyhow::{Context, Result};
use githook::{Checkout, resolve_links};
use serde_json::json;

use super::guard::Guard;
use super::turns::{self, Kept};
use super::whereabouts::Whereabouts;
use crate::base::faults;
use crate::base::home::{Home, env};
use crate::base::settings::{self, Settings};
use crate::services::crew;
use crate::services::rules::files::{names, written_by};
use crate::services::rules::in_force::in_force;
use crate::services::rules::trust::{HOW_TO_TRUST, Trust};
use crate::services::rules::{Happening, Outcome, judge};
use crate::workspace::settings_of;

/// What the rules have to say. A fault in them is logged, and stops nothing else.
///
/// `is_heard` tells whether anything of an answer would reach the agent or its person now.
pub fn enforce(
    agent: &Agent,
    moment: &Moment,
    at: &Whereabouts,
    home: &Home,
    guard: &Guard,
    is_heard: &dyn Fn(&Answer) -> bool,
) -> Answer {
    if let Kind::BeforeTool(Tool::Shell { command, .. }) = &moment.kind
        && crew::acting(moment.agent_type.as_deref()).is_some()
        && at.settings().map_or_else(|| settings::crew_guard_by(&env), |settings| settings.crew_guard)
        && let Some(found) = rules::guard::against(command, at.checkout().map(|own| own.top.as_path()))
    {
        return refusal(found.message());
    }
    let mut inquiry = Inquiry { agent, moment, at, home, guard, is_heard, answer: Answer::default() };
    if let Some(own) = at.checkout() {
        inquiry.apply(own, at.settings(), true).unwrap_or_else(faults::fault);
    }
    for other in other_repositories(moment, at) {
        let settings = settings_of(&other).map_err(faults::fault).ok();
        if !inquiry.answer.refuse {
            inquiry.apply(&other, settings.as_ref(), false).unwrap_or_else(faults::fault);
        }
    }
    inquiry.answer
}

/// A refusal that repeating the call does not lift.
fn refusal(message: String) -> Answer {
    let about = About { strict: true, ..About::default() };
    Answer { about, ..Answer::refusal(message) }
}

/// The repositories outside the session's own that an edit reaches into. Their rules count for their files.
fn other_repositories(moment: &Moment, at: &Whereabouts) -> Vec<Checkout> {
    let Some(Tool::Edit { files, .. }) = moment.kind.tool() else { return Vec::new() };
    let own = at.checkout();
    let is_inside = |path: &PathBuf| {
        own.is_some_and(|own| path.starts_with(&own.top)) && !path.iter().any(|part| part == "..")
    };
    let mut found = Vec::new();
    for path in files.iter().map(|file| at.cwd.join(&file.path)).filter(|path| !is_inside(path)) {
        let other = resolve_links(&path).parent().and_then(Checkout::containing);
        let is_new = |other: &Checkout| {
            own.is_none_or(|own| own.common_dir != other.common_dir) && !found.contains(other)
        };
        found.extend(other.filter(is_new));
    }
    found
}

struct Inquiry<'a> {
    agent: &'a Agent,
    moment: &'a Moment,
    at: &'a Whereabouts,
    home: &'a Home,
    guard: &'a Guard,
    is_heard: &'a dyn Fn(&Answer) -> bool,
    answer: Answer,
}

impl Inquiry<'_> {
    fn apply(&mut self, checkout: &Checkout, settings: Option<&Settings>, is_own: bool) -> Result<()> {
        let (moment, tool) = (self.moment, self.moment.kind.tool());
        let on: &[On] = match &moment.kind {
            Kind::BeforeTool(Tool::Shell { .. }) => &[On::Shell, On::Edit],
            Kind::BeforeTool(Tool::Edit { .. }) => &[On::Edit],
            Kind::AfterTool { tool: Tool::Edit { .. } | Tool::Shell { .. }, failed: false, .. } => {
                &[On::AfterEdit]
            }
            Kind::SessionStart(_) => &[On::SessionStart],
            Kind::Stop { .. } if moment.agent_id.is_none() => &[On::Stop],
            Kind::SessionEnd { .. } => &[On::SessionEnd],
            _ => return Ok(()),
        };
        // A mistake in some other setting does not switch the rules off.
        let (written, disabled) = match settings {
            Some(settings) => (settings.rules.clone(), settings.disabled),
            None => settings::rules_alone(&checkout.top, checkout.main_top(), &env),
        };
        if disabled {
            return Ok(());
        }
        let trust = Trust::of(self.home, checkout);
        let at_start = written.as_ref().filter(|_| on == [On::SessionStart]);
        if let Some(obstacle) = at_start.and_then(|written| trust.standing(written).obstacle()) {
            // The model is not told, or it would accept them on the person's behalf.
            self.answer.tell_person = Some(format!("agentmash: {obstacle} {HOW_TO_TRUST}"));
        }
        let mut rules = in_force(&trust, checkout, written.as_ref());
        if on.contains(&On::Edit)
            && rules.iter().any(|rule| rule.on == On::AfterEdit)
            && self.tell_what_was_kept()
        {
            return Ok(());
        }
        rules.retain(|rule| on.contains(&rule.on));
        if rules.is_empty() {
            return Ok(());
        }
        let needs_files = rules.iter().any(|rule| rule.on != On::Shell);
        let mut files = names(&written_by(tool.filter(|_| needs_files), &self.at.cwd), checkout);
        files.retain(|name| is_own || !name.starts_with('/'));
        let command = match tool {
            Some(Tool::Shell { command, .. }) => Some(command.as_str()),
            _ => None,
        };
        let facts = json!({
            "client": self.agent.id,
            "session_id": moment.session_id,
            "agent_id": moment.agent_id,
            "agent_type": moment.agent_type,
            "cwd": self.at.cwd.to_string_lossy(),
            "tool": tool.and_then(Tool::name),
        });
        let happening = Happening { on, command, files, facts };
        for (rule, outcome) in self.guard.aside(|since| judge(&rules, &happening, &checkout.top, since))? {
            match outcome {
                Outcome::Holds => (),
                Outcome::Undecided(why) => faults::fault(why),
                Outcome::Broken(message) => self.say(rule.on, message)?,
            }
        }
        Ok(())
    }

    /// Nothing here makes an agent go on after it has stopped, so no rule can loop.
    fn say(&mut self, on: On, message: String) -> Result<()> {
        let to = |note, tell_person| Answer { note, tell_person, ..Answer::default() };
        let more = match on {
            On::Shell | On::Edit => refusal(message),
            On::AfterEdit if self.agent.can.surely_takes_notes() => to(Some(message), None),
            On::AfterEdit if self.agent.can.refuse && !(self.is_heard)(&to(None, Some(message.clone()))) => {
                return turns::keep(self.home, self.moment, Kept::Reason, &message)
                    .context("cannot keep a rule's reason for the next tool");
            }
            On::SessionStart => to(Some(message.clone()), Some(message)),
            On::AfterEdit | On::Stop => to(None, Some(message)),
            On::SessionEnd => {
                faults::fault(message);
                return Ok(());
            }
        };
        self.answer = std::mem::take(&mut self.answer).and(more);
        Ok(())
    }

    /// An agent that hears nothing after a tool learns of a broken `after_edit` rule by one refusal of its next.
    /// Tells whether this is that call.
    fn tell_what_was_kept(&mut self) -> bool {
        if self.agent.can.surely_takes_notes() || !self.agent.can.refuse {
            return false;
        }
        let reasons = turns::take(self.home, self.moment, Kept::Reason).unwrap_or_default();
        if reasons.is_empty() {
            return false;
        }
        let held = "That is about your last edit. This call was held only to tell you, so repeat it.";
        self.answer = Answer::refusal(reasons + held);
        true
    }
}
