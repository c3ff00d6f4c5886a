//! Settings for one checkout.
//!
//! For each setting the first of these that has a value wins: the process environment, the repository's
//! `.env`, `.claude/agentmash/.env`, and `.claude/agentmash/config.json`. An empty value is no value.

mod dotenv;
mod files;
mod resolver;
mod team;

use std::fmt;
use std::path::{Path, PathBuf};

use files::Files;
use githook::Checkout;
use resolver::{Name, Resolver, switch_word};

pub const CONFIG_PATH: &str = ".claude/agentmash/config.json";
/// Where the Node client's first releases kept it. It is read until `init` moves it.
pub const FORMER_CONFIG_PATH: &str = ".claude/agentmesh/config.json";

const DISABLE: &str = "AGENTMASH_DISABLE";
const CREW_GUARD: &str = "AGENTMASH_CREW_GUARD";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    pub disabled: bool,
    /// Prompts and commit subjects go to the room as task hints.
    pub share_hints: bool,
    /// Files found changed at a prompt go to the room.
    pub share_worktree: bool,
    /// A copy of each uncommitted file is kept on this machine, for `agentmash rescue`.
    pub keep_copies: bool,
    /// The developer's own other sessions count as teammates.
    pub warn_self: bool,
    /// An edit that would conflict is refused once, even in an agent that takes notes.
    pub hold: bool,
    /// Such an edit is blocked until the agent has given its reason.
    pub strict: bool,
    pub developer: Option<String>,
    pub timeout_ms: u64,
    pub window_min: u32,
    pub activity_min: u32,
    pub memory_days: u32,
    /// Edits to other files in the same folder are mentioned too.
    pub scope_dir: bool,
    /// The person is told about overlapping work when a turn ends.
    pub overlap_notice: bool,
    pub trunk: Option<String>,
    pub label: Option<String>,
    pub url: Option<String>,
    pub team: team::Team,
    /// The `rules` of the config as they are written, unless there are none.
    pub rules: Option<serde_json::Value>,
    /// Crew members are refused destructive commands.
    pub crew_guard: bool,
    /// How long a paused session can be woken, where the person has turned that on.
    pub wake_min: u32,
    /// A `config.json` was found.
    pub configured: bool,
    report: Vec<(String, String, String)>,
}

impl Settings {
    /// For what would write to the room or send it.
    pub fn require_enabled(&self) -> anyhow::Result<()> {
        match self.disabled {
            true => Err(crate::failure::failure(
                "agentmash is switched off here",
                "Unset AGENTMASH_DISABLE, then try again.",
            )),
            false => Ok(()),
        }
    }

    /// Reads the files of the checkout at `top`, and those it lacks from `fallback_top`, the main worktree.
    /// What they leave unset comes from the `outer` checkouts that it lies in.
    pub fn load(
        top: &Path,
        fallback_top: Option<&Path>,
        outer: &[Checkout],
        env: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, SettingsError> {
        let outer = outer.iter().map(|outer| Files::read(&outer.top, outer.main_top()));
        let files = Files { outer: outer.collect::<Result<_, _>>()?, ..Files::read(top, fallback_top)? };
        let mut from = Resolver::new(env, &files);
        let name = Name::new;
        let url = name("url", "AGENTMASH_URL").not_inherited();
        // A word that is neither on nor off errs towards sharing less, and otherwise changes nothing.
        Ok(Self {
            disabled: from.switch(Name::personal("disabled", DISABLE), false, true),
            share_hints: from.switch(name("share_hints", HINTS), true, false),
            share_worktree: from.switch(name("share_worktree", "AGENTMASH_WORKTREE"), true, false),
            keep_copies: from.switch(name("keep_copies", "AGENTMASH_COPIES"), true, true),
            warn_self: from.switch(name("warn_self", "AGENTMASH_WARN_SELF"), true, true),
            hold: from.switch(name("hold", "AGENTMASH_HOLD"), false, false),
            strict: from.switch(name("strict", "AGENTMASH_STRICT"), false, false),
            developer: from.text(Name::personal("developer", "AGENTMASH_DEV"))?,
            timeout_ms: from.number(name("timeout_ms", "AGENTMASH_TIMEOUT_MS"), 1500, 50..=4000)?.into(),
            window_min: from.number(name("window_min", "AGENTMASH_WINDOW_MIN"), 30, 1..=YEAR_MINUTES)?,
            activity_min: from.number(
                name("activity_min", "AGENTMASH_ACTIVITY_MIN"),
                60,
                1..=YEAR_MINUTES,
            )?,
            memory_days: from.number(name("memory_days", "AGENTMASH_MEMORY_DAYS"), 7, 1..=365)?,
            scope_dir: from.choice(name("scope", "AGENTMASH_SCOPE"), &["file", "dir"])? == "dir",
            overlap_notice: from
                .choice(name("reconcile_mode", "AGENTMASH_RECONCILE"), &["approve", "auto", "off"])?
                != "off",
            rules: files.rules(),
            crew_guard: from.switch(Name::personal("crew_guard", CREW_GUARD), true, true),
            wake_min: from.number(
                Name::personal("wake_min", "AGENTMASH_WAKE_MIN"),
                60,
                0..=agents::install::wake::LONGEST_MINUTES,
            )?,
            trunk: from.text(name("trunk", "AGENTMASH_TRUNK").not_inherited())?,
            label: from.text(Name::shared("label").not_inherited())?,
            url: from.url(url)?,
            team: team::Team::resolve(&mut from, url, !files.outer.is_empty())?,
            configured: files.config.is_some(),
            report: from.into_report(),
        })
    }

    /// Each setting's name, value and source, then any file that was not read in full. It holds no secret.
    pub fn report(&self) -> Vec<(String, String, String)> {
        self.report.clone()
    }
}

const HINTS: &str = "AGENTMASH_HINTS";
const YEAR_MINUTES: u32 = 365 * 24 * 60;

/// Whether the process environment alone turns agentmash off, which a hook asks before it opens any file.
pub fn disabled_by(env: &dyn Fn(&str) -> Option<String>) -> bool {
    overrides(env, DISABLE, false)
}

/// Whether a switch's variable is set to anything but a word for its `default`.
fn overrides(env: &dyn Fn(&str) -> Option<String>, name: &str, default: bool) -> bool {
    env(name).is_some_and(|word| !word.trim().is_empty() && switch_word(word.trim()) != Some(default))
}

/// The `rules` of a checkout whose other settings cannot be read, and whether what can be read turns agentmash off.
pub fn rules_alone(
    top: &Path,
    fallback_top: Option<&Path>,
    env: &dyn Fn(&str) -> Option<String>,
) -> (Option<serde_json::Value>, bool) {
    let files = Files::readable(top, fallback_top).0;
    let disabled = Resolver::new(env, &files).switch(Name::personal("disabled", DISABLE), false, true);
    (files.rules(), disabled)
}

/// Whether the checkout has a config that cannot be read.
pub fn is_config_broken(top: &Path, fallback_top: Option<&Path>) -> bool {
    let has_one = |top: &Path| [CONFIG_PATH, FORMER_CONFIG_PATH].iter().any(|name| top.join(name).exists());
    (has_one(top) || fallback_top.is_some_and(has_one))
        && Files::readable(top, fallback_top).0.config.is_none()
}

/// Whether the crew's guard is on where no settings can be read.
pub fn crew_guard_by(env: &dyn Fn(&str) -> Option<String>) -> bool {
    env(CREW_GUARD).and_then(|word| switch_word(word.trim())).unwrap_or(true)
}

/// Where a value came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    Variable(&'static str),
    File(PathBuf),
    Line(PathBuf, usize),
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(out, "environment variable {name}"),
            Self::File(path) => write!(out, "{}", path.display()),
            Self::Line(path, line) => write!(out, "{}, line {line}", path.display()),
        }
    }
}

/// The cause never quotes what was written, which could be a secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingsError {
    pub place: Source,
    pub cause: String,
}

impl fmt::Display for SettingsError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.place, self.cause)
    }
}

impl std::error::Error for SettingsError {}

#[cfg(test)]
mod tests;
