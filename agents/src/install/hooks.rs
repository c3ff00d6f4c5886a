//! Hook entries in a JSON file: the ways in which agents lay them out, and adding and removing them.

use serde_json::{Value, json};

use super::document::Document;
use super::owner::Owner;
use super::{Entry, Installed, Setting, SettingsError, member};
use crate::wire::Keys;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Hooks {
    /// The key of the map of events, or `None` where the file is that map.
    pub under: Option<&'static str>,
    /// Whether an entry's handler stands in its event's list by itself, and not in a group.
    pub is_flat: fn(&Entry) -> bool,
    /// Adds the agent's own fields to a handler.
    pub finish: fn(&Entry, &mut Value),
    /// The file needs `"version": 1`.
    pub versioned: bool,
    /// The agent approves a hook by its text and its position, so neither ours nor the person's may change.
    pub pinned: bool,
    /// The agent takes several spellings of the file but no mix of them, so the one that is there is followed.
    pub follows_style: bool,
    /// A setting, and the value with which it turns every hook off.
    pub switch: (Keys, bool),
    /// A TOML file beside this one, a table in it, and the keys there that turn every hook off when false.
    pub feature: Option<(&'static str, &'static str, &'static [&'static str])>,
}

impl Hooks {
    /// `hooks`, then events, then groups with a matcher, then handlers.
    pub const GROUPED: Self = Self {
        under: Some("hooks"),
        is_flat: |_| false,
        finish: |_, _| (),
        versioned: false,
        pinned: false,
        follows_style: false,
        switch: ("disableAllHooks", true),
        feature: None,
    };
    pub const FLAT: Self = Self { is_flat: |_| true, ..Self::GROUPED };

    pub(super) fn handler(&self, setting: &Setting, entry: &Entry) -> Value {
        let mut handler = json!({"type": "command", "command": entry.command(setting), "timeout": entry.timeout(setting.agent)});
        if entry.background {
            handler["async"] = true.into();
        }
        if let Some(matcher) = entry.matcher.filter(|_| (self.is_flat)(entry)) {
            handler["matcher"] = matcher.into();
        }
        (self.finish)(entry, &mut handler);
        handler
    }

    /// What stands for an entry in its event's list.
    pub(super) fn item(&self, setting: &Setting, entry: &Entry) -> Value {
        let handler = self.handler(setting, entry);
        match entry.matcher {
            _ if (self.is_flat)(entry) => handler,
            Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
            None => json!({"hooks": [handler]}),
        }
    }

    pub(super) fn add(&self, setting: &Setting, text: &str) -> Result<String, SettingsError> {
        let entries = setting.agent.wire.entries;
        // A wrong shape is looked for first, while line numbers are still those of the user's file.
        let original = Document::parse(setting, self, text)?;
        entries.iter().try_for_each(|entry| original.insert(entry).map(drop))?;
        let text = if self.versioned { member::add_version(text)? } else { text.to_owned() };
        self.rewrite(setting, text, |document| {
            match entries.iter().find(|entry| document.serving(entry).is_none()) {
                Some(missing) => document.insert(missing).map(Some),
                None => Ok(document.outdated().next().map(|handler| document.remove(handler))),
            }
        })
    }

    pub(super) fn remove(&self, setting: &Setting, text: &str) -> Result<String, SettingsError> {
        let rest = self.rewrite(setting, text.to_owned(), |document| {
            let ours = document.handlers.iter().rfind(|handler| handler.owner != Owner::Wrapper);
            Ok(ours.map(|handler| document.remove(handler)))
        })?;
        if self.versioned && rest != text { member::remove_lone_version(&rest) } else { Ok(rest) }
    }

    pub(super) fn inspect(&self, setting: &Setting, text: &str) -> Result<Installed, SettingsError> {
        let document = Document::parse(setting, self, text)?;
        if document.disables_hooks() {
            return Ok(Installed::Disabled);
        }
        if document.handlers.iter().all(|handler| handler.owner == Owner::NodeClient) {
            return Ok(Installed::Absent);
        }
        let missing = setting.agent.wire.entries.iter().filter(|entry| !document.is_served(entry));
        let mut events: Vec<_> = missing.map(|entry| entry.trigger.to_owned()).collect();
        events.dedup();
        Ok(if events.is_empty() { Installed::Complete } else { Installed::Partial(events) })
    }

    /// Applies `step` until it has nothing left to do. The last parse also proves that the result is valid.
    fn rewrite(
        &self,
        setting: &Setting,
        mut text: String,
        step: impl Fn(&Document) -> Result<Option<String>, SettingsError>,
    ) -> Result<String, SettingsError> {
        loop {
            let Some(next) = step(&Document::parse(setting, self, &text)?)? else { return Ok(text) };
            text = next;
        }
    }
}
