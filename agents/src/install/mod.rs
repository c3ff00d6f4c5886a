//! Puts our hook entries into an agent's settings and takes them out again, as edits to the text.
//!
//! The text alone cannot tell whether an empty `hooks` object or event array was there before our entries,
//! so [`remove`] drops what it empties. [`file`] remembers the original and restores it exactly.

mod document;
mod entry;
pub mod file;
mod splice;

use document::Document;
pub(crate) use entry::Entry;
use entry::Owner;

use crate::Agent;
pub use crate::jsonc::SettingsError;
use crate::jsonc::split_bom;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Installed {
    Complete,
    /// The events whose entries are missing or altered, by the agent's names for them.
    Partial(Vec<String>),
    Absent,
    /// The settings turn every hook off with `disableAllHooks`.
    Disabled,
}

/// The settings with every entry present once. `None` stands for a file that does not exist.
pub fn add(agent: &Agent, text: Option<&str>) -> Result<String, SettingsError> {
    let text = text.unwrap_or_default();
    // A wrong shape is looked for first, while line numbers are still those of the user's file.
    let original = Document::parse(agent, split_bom(text).1)?;
    agent.entries.iter().try_for_each(|entry| original.insert(entry).map(drop))?;
    rewrite(agent, text, |document| {
        match agent.entries.iter().find(|entry| document.serving(entry).is_none()) {
            Some(missing) => document.insert(missing).map(Some),
            None => Ok(document.outdated().next().map(|handler| document.remove(handler))),
        }
    })
}

/// The settings without our entries. Wrappers and the Node client's entries stay.
pub fn remove(agent: &Agent, text: &str) -> Result<String, SettingsError> {
    rewrite(agent, text, |document| {
        let ours = document.handlers.iter().rfind(|handler| handler.owner == Owner::Us);
        Ok(ours.map(|handler| document.remove(handler)))
    })
}

pub fn inspect(agent: &Agent, text: &str) -> Result<Installed, SettingsError> {
    let document = Document::parse(agent, split_bom(text).1)?;
    if document.disables_hooks() {
        return Ok(Installed::Disabled);
    }
    if document.handlers.iter().all(|handler| handler.owner == Owner::NodeClient) {
        return Ok(Installed::Absent);
    }
    let missing = agent.entries.iter().filter(|entry| document.serving(entry).is_none());
    let mut events: Vec<_> = missing.map(|entry| entry.trigger.to_owned()).collect();
    events.dedup();
    Ok(if events.is_empty() { Installed::Complete } else { Installed::Partial(events) })
}

/// Applies `step` until it has nothing left to do. The last parse also proves that the result is valid.
fn rewrite(
    agent: &Agent,
    text: &str,
    step: impl Fn(&Document) -> Result<Option<String>, SettingsError>,
) -> Result<String, SettingsError> {
    let (bom, body) = split_bom(text);
    let mut edited = body.to_owned();
    loop {
        let next = step(&Document::parse(agent, &edited)?)?;
        match next {
            Some(next) => edited = next,
            None => return Ok(format!("{bom}{edited}")),
        }
    }
}

#[cfg(test)]
mod tests;
