//! Puts our entries into an agent's settings and takes them out again, as edits to the text.
//!
//! The text alone cannot tell whether an empty `hooks` object or event array was there before our entries,
//! so [`Setting::remove`] drops what it empties. [`file`] remembers the original and restores it exactly.

pub(crate) mod bundle;
mod document;
mod entry;
pub mod extra;
pub mod file;
mod former;
mod hooks;
mod line;
mod lock;
mod member;
pub mod node;
mod owner;
mod part;
mod server;
mod splice;
mod switch;
mod toml;
pub mod wake;
mod yaml;

use std::path::PathBuf;

pub use bundle::has_plugin;
pub(crate) use entry::{Entry, Guard, command};
pub(crate) use hooks::Hooks;
pub(crate) use line::Shells;
pub(crate) use part::{Content, Part};
pub use part::{Machine, Scope};
pub(crate) use server::Server;
pub use switch::switched_off;
pub use yaml::yaml_list;

use crate::Agent;
pub use crate::jsonc::SettingsError;
use crate::jsonc::split_bom;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Installed {
    Complete,
    /// What is missing or altered. Hooks go by the agent's names for their events.
    Partial(Vec<String>),
    Absent,
    /// The settings turn every hook off.
    Disabled,
}

impl Installed {
    /// The state of several parts together.
    pub fn of_all(parts: impl IntoIterator<Item = (String, Self)>) -> Self {
        let (mut lacking, mut is_there) = (Vec::new(), false);
        for (name, state) in parts {
            is_there |= state != Self::Absent;
            match state {
                Self::Complete => (),
                Self::Partial(names) => lacking.extend(names),
                Self::Absent => lacking.push(name),
                Self::Disabled => return state,
            }
        }
        match (is_there, lacking.is_empty()) {
            (false, _) => Self::Absent,
            (true, true) => Self::Complete,
            (true, false) => Self::Partial(lacking),
        }
    }
}

/// One file of one agent, and all that we put in it.
#[derive(Debug, Clone)]
pub struct Setting {
    pub path: PathBuf,
    pub(crate) agent: &'static Agent,
    pub(crate) scope: Scope,
    pub(crate) server: Server,
    parts: Vec<&'static Part>,
}

impl Setting {
    /// Whether the agent's hooks depend on this file, and not only its MCP server.
    pub fn has_hooks(&self) -> bool {
        self.contents().any(|content| !content.is_server())
    }

    /// Whether the agent runs these hooks only after the person has approved their text.
    pub fn needs_approval(&self) -> bool {
        self.contents().any(|content| matches!(content, Content::Hooks(hooks) if hooks.pinned))
    }

    /// The text with everything present once. `None` stands for a file that does not exist.
    pub fn add(&self, text: Option<&str>) -> Result<String, SettingsError> {
        let (bom, body) = split_bom(text.unwrap_or_default());
        let added =
            self.contents().try_fold(body.to_owned(), |text, content| self.add_one(content, &text))?;
        Ok(format!("{bom}{added}"))
    }

    /// The text without our entries and the Node client's. Wrappers stay.
    pub fn remove(&self, text: &str) -> Result<String, SettingsError> {
        let (bom, body) = split_bom(text);
        let rest = self
            .contents()
            .rev()
            .try_fold(body.to_owned(), |text, content| self.remove_one(content, &text))?;
        Ok(if rest.is_empty() && self.contents().any(Content::is_whole) {
            rest
        } else {
            format!("{bom}{rest}")
        })
    }

    /// Entries that an earlier release wrote count as present: see [`Self::is_outdated`].
    pub fn inspect(&self, text: &str) -> Result<Installed, SettingsError> {
        let body = split_bom(text).1;
        let mut states = Vec::new();
        for content in self.contents() {
            let name = if content.is_server() { "the MCP server" } else { "the hooks" };
            let state = match content {
                Content::Hooks(hooks) => hooks.inspect(self, body)?,
                _ if content.is_whole() && !self.owns_whole(body) => Installed::Absent,
                _ if self.add_one(content, body)? == body || self.has_former(content, body)? => {
                    Installed::Complete
                }
                _ if content.is_whole() && !body.is_empty() && !node::names_personal_scripts(body) => {
                    Installed::Partial(vec![name.to_owned()])
                }
                _ => Installed::Absent,
            };
            states.push((name.to_owned(), state));
        }
        Ok(Installed::of_all(states))
    }

    fn contents(&self) -> impl DoubleEndedIterator<Item = &'static Content> {
        self.parts.iter().map(|&part| &part.content)
    }

    fn add_one(&self, content: &Content, text: &str) -> Result<String, SettingsError> {
        match content {
            Content::Hooks(hooks) => hooks.add(self, text),
            Content::Server(key, shape) => member::add_server(text, key, &shape(&self.server)),
            Content::Listed(key, file) => member::list(text, key, &self.path.with_file_name(file)),
            Content::Toml => toml::add(text, &self.server),
            Content::Yaml(key, item) => yaml::add(text, *key, &item(self)),
            Content::Whole(write) | Content::Script(write) if self.owns_whole(text) => Ok(write(self)),
            Content::Whole(_) | Content::Script(_) => {
                let cause = "it holds a hook of your own, where agentmash needs the whole file";
                Err(SettingsError::at(text, 0, cause))
            }
        }
    }

    fn remove_one(&self, content: &Content, text: &str) -> Result<String, SettingsError> {
        match content {
            Content::Hooks(hooks) => hooks.remove(self, text),
            Content::Server(key, _) => member::remove_server(text, key),
            Content::Listed(key, file) => member::unlist(text, key, file),
            Content::Toml => toml::remove(text),
            Content::Yaml(key, _) => yaml::remove(text, *key),
            Content::Whole(_) | Content::Script(_) if self.owns_whole(text) => Ok(String::new()),
            Content::Whole(_) | Content::Script(_) => Ok(text.to_owned()),
        }
    }

    /// Whether a file that we write whole is ours to replace: by its name, or because we or the Node client wrote it.
    fn owns_whole(&self, text: &str) -> bool {
        self.parts.iter().any(|part| part.usual_path().contains("agentmash"))
            || text.is_empty()
            || text.contains(WRITTEN_BY_US)
            || node::names_personal_scripts(text)
    }
}

/// Marks a whole file of ours whose name is not our choice.
pub(crate) const WRITTEN_BY_US: &str = "Written by `agentmash login`, which replaces this file.";

#[cfg(test)]
mod format_tests;
#[cfg(test)]
mod tests;
