//! What git's config says about hooks, and our own section of it.

use super::manager::Manager;
use super::shim::{COMMAND, calls_client, renewed};
use crate::{Checkout, Git, Result};

const SECTION: &str = "hook.agentmash";
const COMMAND_KEY: &str = "hook.agentmash.command";
const EVENT_KEY: &str = "hook.agentmash.event";
const EVENT: &str = "post-commit";

#[derive(Debug)]
pub struct Entry {
    pub scope: String,
    pub file: String,
    pub key: String,
    pub value: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Registration {
    #[default]
    Absent,
    Complete,
    /// Half there, or changed. An event with no command stops git altogether.
    Damaged,
}

/// The entries in the order git reads them, so the last for a key wins.
#[derive(Debug)]
pub struct Config(Vec<Entry>);

impl Config {
    pub fn read(checkout: &Checkout) -> Result<Self> {
        let keys = r"^(core\.hookspath$|hook\.|filter\.lfs\.)";
        let list = ["config", "-z", "--show-scope", "--show-origin", "--get-regexp", keys];
        Ok(Self::parse(&Git::at(&checkout.top).args(list).optional_text()?.unwrap_or_default()))
    }

    fn parse(listing: &str) -> Self {
        let fields: Vec<_> = listing.split('\0').collect();
        let entries = fields.as_chunks().0.iter().map(|&[scope, origin, setting]| {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            let file = origin.strip_prefix("file:").unwrap_or("the environment");
            Entry { scope: scope.into(), file: file.into(), key: key.into(), value: value.into() }
        });
        Self(entries.collect())
    }

    fn last(&self, key: &str) -> Option<&Entry> {
        self.0.iter().rfind(|entry| entry.key == key)
    }

    pub fn hooks_path(&self) -> Option<&Entry> {
        self.last("core.hookspath")
    }

    pub fn has_local_lfs(&self) -> bool {
        self.0.iter().any(|entry| entry.scope == "local" && entry.key.starts_with("filter.lfs."))
    }

    pub fn registration(&self) -> Registration {
        let local = |key| self.0.iter().rfind(|entry| entry.scope == "local" && entry.key == key);
        match (local(COMMAND_KEY), local(EVENT_KEY)) {
            (None, None) => Registration::Absent,
            (Some(command), Some(event)) if renewed(&command.value) == COMMAND && event.value == EVENT => {
                Registration::Complete
            }
            _ => Registration::Damaged,
        }
    }

    /// Whether our config hook is as an earlier release wrote it.
    pub fn is_outdated(&self) -> bool {
        self.registration() == Registration::Complete
            && self.last(COMMAND_KEY).is_some_and(|it| renewed(&it.value) != it.value)
    }

    /// The setting by which the user turned our config hook off.
    pub fn opt_out(&self) -> Option<&Entry> {
        self.switch_off(SECTION)
    }

    fn switch_off(&self, section: &str) -> Option<&Entry> {
        [section, "hook.post-commit"]
            .into_iter()
            .filter_map(|section| self.last(&format!("{section}.enabled")))
            .find(|entry| ["false", "no", "off", "0", ""].contains(&entry.value.to_lowercase().as_str()))
    }

    /// The command entries that git runs after a commit, less our own.
    fn other_commands(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().enumerate().filter_map(|(index, entry)| {
            let section = entry.key.strip_suffix(".event").filter(|_| entry.value == EVENT)?;
            let reset = self.0[index..].iter().any(|later| later.key == entry.key && later.value.is_empty());
            let ours = section == SECTION && self.registration() != Registration::Absent;
            let runs = !reset && !ours && self.switch_off(section).is_none();
            self.last(&format!("{section}.command")).filter(|_| runs)
        })
    }

    /// A config hook of the user's own that runs the client.
    pub fn by_hand(&self) -> Option<&Entry> {
        self.other_commands().find(|entry| calls_client(&entry.value))
    }

    /// Whether prek is registered for commits, as it is in place of a hook file on a git that allows it.
    pub fn manager(&self) -> Option<Manager> {
        self.other_commands().any(|entry| entry.key.starts_with("hook.prek")).then_some(Manager::Prek)
    }
}

/// The command goes first, because git cannot run while there is an event without one.
pub fn register(checkout: &Checkout) -> Result<()> {
    edit(checkout, &["--replace-all", COMMAND_KEY, COMMAND])?;
    edit(checkout, &["--replace-all", EVENT_KEY, EVENT])
}

/// The whole section goes at once, for the same reason.
pub fn unregister(checkout: &Checkout) -> Result<()> {
    edit(checkout, &["--remove-section", SECTION])
}

fn edit(checkout: &Checkout, args: &[&str]) -> Result<()> {
    Git::at(&checkout.top).args(["config", "--local"]).args(args).bytes().map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(settings: &[(&str, &str)]) -> Config {
        let listing =
            settings.iter().map(|(key, value)| format!("local\0file:.git/config\0{key}\n{value}\0"));
        Config::parse(&listing.collect::<String>())
    }

    #[test]
    fn a_registration_needs_both_halves() {
        assert_eq!(config(&[]).registration(), Registration::Absent);
        assert_eq!(config(&[(EVENT_KEY, EVENT)]).registration(), Registration::Damaged);
        assert_eq!(config(&[(COMMAND_KEY, COMMAND)]).registration(), Registration::Damaged);
        assert_eq!(
            config(&[(COMMAND_KEY, COMMAND), (EVENT_KEY, EVENT)]).registration(),
            Registration::Complete
        );
    }

    #[test]
    fn a_users_config_hook_counts_only_while_it_is_on() {
        let (command, event) = (("hook.mine.command", COMMAND), ("hook.mine.event", EVENT));
        assert!(config(&[command, event]).by_hand().is_some());
        assert!(config(&[command, ("hook.mine.event", "pre-push")]).by_hand().is_none());
        assert!(config(&[command, event, ("hook.mine.event", "")]).by_hand().is_none());
        assert!(config(&[command, event, ("hook.mine.enabled", "Off")]).by_hand().is_none());
        assert!(config(&[(COMMAND_KEY, COMMAND), (EVENT_KEY, EVENT)]).by_hand().is_none());
    }
}
