//! Makes up for what an agent's hooks cannot do. Everything here follows from its capabilities.

use agents::{Answer, Capabilities, Kind, Tool};
use analysis::edit::FileChange;
use analysis::ledger::Channel;
use anyhow::{Context, Result};

use super::call::Call;
use super::session;
use super::turns::{self, Kept};
use crate::base::home::Home;

/// How a warning about an edit can reach this agent: by a note if it takes one beforehand, else by one refusal,
/// else afterwards. `hold` is the person's wish for a refusal.
pub fn channel(can: Capabilities, hold: bool) -> Channel {
    Channel {
        note: can.note_before_tool || can.note_after_read,
        refuse: can.refuse,
        hold: hold || !can.note_before_tool,
    }
}

/// How a hook tells of something other than the edit at hand.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// The host shows it to the person.
    Person,
    /// The model gets a note.
    Note,
    /// The agent takes no notes, so one call is held to tell it.
    Refusal,
}

impl Way {
    /// Who can hear at this hook, and how. When a turn is over that is the person, and the agent hears later.
    /// `is_heard` tells whether anything of an answer would reach the agent or its person now.
    pub fn of(call: &Call, is_heard: &dyn Fn(&Answer) -> bool) -> Option<Self> {
        let can = call.agent.can;
        let if_heard = |way: Self| is_heard(&way.answer("words".to_owned())).then_some(way);
        match &call.moment.kind {
            // Some agents run the hook after a command in the background, and may drop what it says.
            _ if call.is_late => None,
            Kind::AfterTool { tool: Tool::Shell { .. }, .. } | Kind::SessionEnd { .. } => None,
            Kind::BeforeTool(_) if can.surely_takes_notes() => Some(Self::Note),
            Kind::BeforeTool(_) => can.refuse.then_some(Self::Refusal),
            Kind::Stop { .. } if call.moment.agent_id.is_some() => None,
            Kind::Stop { .. } => if_heard(Self::Person),
            _ => if_heard(Self::Note).filter(|_| !can.may_drop_notes),
        }
    }

    pub fn answer(self, words: String) -> Answer {
        match self {
            Self::Person => Answer::for_person(Some(words)),
            Self::Note => Answer::for_model(Some(words)),
            Self::Refusal => {
                Answer::refusal(words + "\n\nThis call was held only to tell you that, so repeat it.")
            }
        }
    }
}

/// Where no hook follows a tool, the next tool call is the first sign that a command has ended.
pub fn prepare(call: &Call) -> Result<()> {
    if !call.agent.can.reports_after_tool
        && matches!(call.moment.kind, Kind::BeforeTool(_))
        && let Some(workspace) = call.own()
    {
        session::close_open_runs(call, &workspace, &call.actor(&workspace)?)?;
    }
    Ok(())
}

/// Moves a note that the agent would drop before a tool to the hook after it, and says which files it is about.
pub fn deliver(
    call: &Call,
    home: &Home,
    mut answer: Answer,
    is_heard: &dyn Fn(&Answer) -> bool,
) -> Result<Answer> {
    let (can, moment) = (call.agent.can, call.moment);
    if !can.note_before_tool && can.note_after_read && !call.is_late {
        match moment.kind {
            Kind::BeforeTool(_) if !answer.refuse => {
                let kept = answer.note.take().map(|note| turns::keep(home, moment, Kept::Note, &note));
                kept.transpose().context("cannot keep a note for after the tool")?;
            }
            // The hook after an edit may have no place for a note, which then waits for the next tool.
            Kind::AfterTool { .. } if is_heard(&Way::Note.answer("words".to_owned())) => {
                let kept =
                    turns::take(home, moment, Kept::Note).context("cannot read the notes that were kept")?;
                let notes = kept + answer.note.as_deref().unwrap_or_default();
                answer.note = Some(notes.trim_end().to_owned()).filter(|notes| !notes.is_empty());
            }
            _ => (),
        }
    }
    if let (Some(note), Some(Tool::Edit { files, .. })) = (&answer.note, moment.kind.tool()) {
        let is_named = |file: &&FileChange| {
            file.path.file_name().is_some_and(|name| note.contains(&*name.to_string_lossy()))
        };
        answer.about.files = files.iter().filter(is_named).map(|file| call.cwd.join(&file.path)).collect();
    }
    Ok(answer)
}
