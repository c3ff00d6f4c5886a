//! The repository's rules and the crew's guard. They come before the room is opened, and do not depend on it.

use std::path::{Path, PathBuf};

use agents::{Agent, Answer, Kind, Moment, Tool};
use analysis::edit::{Change, FileChange};
use analysis::rules::{self, On};
use analysis::shell;
use anyhow::Result;
use githook::{Checkout, resolve_links};
use serde_json::{Value, json};

use super::call::Whereabouts;
use super::guard::Guard;
use crate::home::Home;
use crate::rules::trust::{HOW_TO_TRUST, Trust};
use crate::rules::{Happening, Outcome, judge};
use crate::site::settings_of;
use crate::{crew, faults};

/// What the rules have to say. A fault in them is logged, and stops nothing else.
///
/// `at` is `None` when the settings are broken. Only the guard can then be applied.
pub fn enforce(
    agent: &Agent,
    moment: &Moment,
    at: Option<&Whereabouts>,
    home: &Home,
    guard: &Guard,
) -> Answer {
    let own = at.and_then(|at| at.home.as_ref());
    if let Kind::BeforeTool(Tool::Shell { command, .. }) = &moment.kind
        && crew::acting(moment.agent_type.as_deref()).is_some()
        && own.map_or_else(
            || crate::settings::crew_guard_by(&crate::home::env),
            |(_, settings)| settings.crew_guard,
        )
        && let Some(found) = rules::guard::against(command, own.map(|(checkout, _)| checkout.top.as_path()))
    {
        return Answer { note: Some(found.message()), refuse: true, ..Answer::default() };
    }
    let Some(at) = at else { return Answer::default() };
    let mut inquiry = Inquiry { agent, moment, at, home, guard, answer: Answer::default() };
    if let Some((checkout, written)) =
        own.and_then(|(checkout, settings)| Some((checkout, settings.rules.as_ref()?)))
    {
        inquiry.apply(checkout, written, true).unwrap_or_else(faults::fault);
    }
    for checkout in other_repositories(moment, at) {
        let applied = settings_of(&checkout).and_then(|settings| match settings.rules {
            Some(written) if !settings.disabled && !inquiry.answer.refuse => {
                inquiry.apply(&checkout, &written, false)
            }
            _ => Ok(()),
        });
        applied.unwrap_or_else(faults::fault);
    }
    inquiry.answer
}

/// The repositories outside the session's own that an edit reaches into. Their rules count for their files.
fn other_repositories(moment: &Moment, at: &Whereabouts) -> Vec<Checkout> {
    let Some(Tool::Edit { files, .. }) = moment.kind.tool() else { return Vec::new() };
    let own = at.home.as_ref().map(|(checkout, _)| checkout);
    let is_inside = |path: &PathBuf| {
        own.is_some_and(|own| path.starts_with(&own.top)) && !path.iter().any(|part| part == "..")
    };
    let mut found = Vec::new();
    for path in files.iter().map(|file| at.cwd.join(&file.path)).filter(|path| !is_inside(path)) {
        let other = resolve_links(&path).parent().and_then(Checkout::containing);
        let is_new = |other: &Checkout| {
            own.is_none_or(|own| own.common_dir != other.common_dir) && !found.contains(other)
        };
        if let Some(other) = other.filter(is_new) {
            found.push(other);
        }
    }
    found
}

struct Inquiry<'a> {
    agent: &'a Agent,
    moment: &'a Moment,
    at: &'a Whereabouts,
    home: &'a Home,
    guard: &'a Guard,
    answer: Answer,
}

impl Inquiry<'_> {
    fn apply(&mut self, checkout: &Checkout, written: &Value, is_own: bool) -> Result<()> {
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
        if let Some(obstacle) = Trust::of(self.home, checkout).standing(written).obstacle() {
            // The model is not told, or it would accept them on the person's behalf.
            if on == [On::SessionStart] {
                self.answer.tell_person = Some(format!("agentmash: {obstacle} {HOW_TO_TRUST}"));
            }
            return Ok(());
        }
        let mut rules = rules::parse(written)?;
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
                Outcome::Broken(message) => self.say(rule.on, message),
            }
        }
        Ok(())
    }

    /// Nothing here makes an agent go on after it has stopped, so no rule can loop.
    fn say(&mut self, on: On, message: String) {
        let (note, tell_person) = match on {
            On::Shell | On::Edit => (Some(message), None),
            On::AfterEdit if self.agent.can.note_after_read => (Some(message), None),
            On::SessionStart => (Some(message.clone()), Some(message)),
            On::AfterEdit | On::Stop => (None, Some(message)),
            On::SessionEnd => return faults::fault(message),
        };
        let more = Answer { note, tell_person, refuse: on.refuses(), ..Answer::default() };
        self.answer = std::mem::take(&mut self.answer).and(more);
    }
}

/// The files that a tool writes, moves or deletes, as far as its input shows.
pub fn written_by(tool: Option<&Tool>, cwd: &Path) -> Vec<PathBuf> {
    let changes = match tool {
        Some(Tool::Edit { files, .. }) => files.clone(),
        Some(Tool::Shell { command, .. }) => {
            let script = shell::analyse(command, &resolve_links(cwd), std::env::home_dir().as_deref());
            [super::shell::writes(&script), script.writes, wildcard_writes(command)].concat()
        }
        _ => Vec::new(),
    };
    let paths = changes.into_iter().flat_map(|change| std::iter::once(change.path).chain(change.move_to));
    paths.map(|path| cwd.join(path)).collect()
}

/// Operands that the shell has yet to expand. A rule's glob is matched against them as they are spelled.
fn wildcard_writes(line: &str) -> Vec<FileChange> {
    let writes = |words: &Vec<String>| match words.first().map(String::as_str) {
        Some("rm" | "mv") => true,
        Some("sed") => words.iter().any(|word| word.starts_with("-i")),
        _ => false,
    };
    let operands =
        shell::plain_commands(line).into_iter().filter(writes).flat_map(|words| words.into_iter().skip(1));
    operands
        .filter(|word| word.contains(['*', '?']))
        .map(|word| FileChange::new(word, Change::Delete))
        .collect()
}

/// Each path as globs see it: from the top of its worktree, or whole if it is outside the repository. A link goes
/// by its own name and by its target's.
pub fn names(paths: &[PathBuf], checkout: &Checkout) -> Vec<String> {
    let name = |path: PathBuf| {
        let worktree =
            path.parent().and_then(Checkout::containing).filter(|it| it.common_dir == checkout.common_dir);
        let top = worktree.as_ref().map_or(&checkout.top, |worktree| &worktree.top);
        path.strip_prefix(top).unwrap_or(&path).to_string_lossy().into_owned()
    };
    let spellings = paths.iter().flat_map(|path| {
        let link = path.parent().zip(path.file_name()).map(|(folder, name)| resolve_links(folder).join(name));
        link.into_iter().chain([resolve_links(path)])
    });
    spellings.map(name).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
