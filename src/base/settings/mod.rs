//! Settings for one checkout.
//!
//! For each setting the first of these that has a value wins: the process environment, the repository's
//! `.env`, `.claude/agentmash/.env`, and `.claude/agentmash/config.json`. An empty value is no value.
//!
//! Reading them never fails. A mistake costs the setting or the file that it is in, and errs towards sharing less.

mod dotenv;
mod files;
mod ignore;
mod mistakes;
mod resolver;
mod server;
mod spelling;
mod team;
mod times;

use std::fmt;
use std::path::{Path, PathBuf};

use agents::install::wake::MAX_MINUTES;
use analysis::ignore::Ignore;
use analysis::interest::Mention;
use files::Files;
use githook::Checkout;
pub use mistakes::is_unknown_name;
use resolver::{Name, Resolver, switch_word};
pub use server::{HOW_TO_MOVE, is_hosted, named_server, split_link};

use crate::base::failure::failure;
use crate::base::home::env;
use crate::base::trouble::Trouble;

pub const CONFIG_PATH: &str = ".claude/agentmash/config.json";
/// The person's own settings, which may hold a key.
pub const DOTENV_PATH: &str = ".claude/agentmash/.env";
/// Where the Node client's first releases kept those two. They are not read there, but they may ask to share less
/// or hold a key, so each counts as a broken file until it is moved.
const STRANDED_CONFIG_PATH: &str = ".claude/agentmesh/config.json";
pub const STRANDED_DOTENV_PATH: &str = ".claude/agentmesh/.env";

const DISABLE: &str = "AGENTMASH_DISABLE";
const CREW_GUARD: &str = "AGENTMASH_CREW_GUARD";
const YEAR_MINUTES: u32 = 365 * 24 * 60;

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
    pub mention: Mention,
    pub ignore: Ignore,
    pub developer: Option<String>,
    /// The name under which the team's server files this machine's records, which takes the place of any other.
    pub filed_as: Option<String>,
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
    /// It was found, and nothing of it could be read.
    pub config_is_broken: bool,
    /// A file that may hold `AGENTMASH_DISABLE` cannot be read, so what happens here stays on this machine.
    pub sends_nothing: bool,
    /// `memory_days` may have been meant to be longer, so nothing is deleted by it.
    pub memory_is_in_doubt: bool,
    pub troubles: Vec<Trouble>,
    report: Vec<(String, String, String)>,
}

impl Settings {
    /// For what would write to the room or send it.
    pub fn require_enabled(&self) -> anyhow::Result<()> {
        let fix = "Unset AGENTMASH_DISABLE, then try again.";
        if self.disabled { Err(failure("agentmash is switched off here", fix)) } else { Ok(()) }
    }

    pub fn of(checkout: &Checkout) -> Self {
        Self::resolve(&files_of(checkout), &env, &spelling::exported())
    }

    /// With the text of trunk's config standing in for what the checkout's own leaves unset.
    pub fn with_trunks_config(checkout: &Checkout, config: &[u8]) -> Self {
        let mut files = files_of(checkout);
        files.borrow(config);
        Self::resolve(&files, &env, &spelling::exported())
    }

    fn resolve(files: &Files, env: &dyn Fn(&str) -> Option<String>, exported: &[String]) -> Self {
        let mut from = Resolver::new(env, exported, files);
        let name = Name::new;
        let url = name("url", "AGENTMASH_URL").not_inherited();
        let memory = name("memory_days", "AGENTMASH_MEMORY_DAYS");
        let reconcile = name("reconcile_mode", "AGENTMASH_RECONCILE");
        // A word that is neither on nor off errs towards sharing less, and otherwise changes nothing.
        let settings = Self {
            disabled: from.switch_as_written(disabled(), false, true),
            share_hints: from.switch(name("share_hints", "AGENTMASH_HINTS"), true, false),
            share_worktree: from.switch(name("share_worktree", "AGENTMASH_WORKTREE"), true, false),
            keep_copies: from.switch(name("keep_copies", "AGENTMASH_COPIES"), true, true),
            warn_self: from.switch(name("warn_self", "AGENTMASH_WARN_SELF"), true, true),
            hold: from.switch(name("hold", "AGENTMASH_HOLD"), false, false),
            strict: from.switch(name("strict", "AGENTMASH_STRICT"), false, false),
            mention: match from.choice(name("mention", "AGENTMASH_MENTION"), &["active", "conflicts", "all"])
            {
                "conflicts" => Mention::Conflicts,
                "all" => Mention::All,
                _ => Mention::Active,
            },
            ignore: from.structure(Name::shared("ignore").not_inherited(), ignore::read, ignore::show),
            developer: from.text(Name::personal("developer", "AGENTMASH_DEV")),
            timeout_ms: from.number(name("timeout_ms", "AGENTMASH_TIMEOUT_MS"), 1500, 50..=4000).into(),
            window_min: from.number(name("window_min", "AGENTMASH_WINDOW_MIN"), 30, 1..=YEAR_MINUTES),
            activity_min: from.number(name("activity_min", "AGENTMASH_ACTIVITY_MIN"), 60, 1..=YEAR_MINUTES),
            memory_days: from.number(memory, 7, 1..=365),
            scope_dir: from.choice(name("scope", "AGENTMASH_SCOPE"), &["file", "dir"]) == "dir",
            overlap_notice: from.choice(reconcile, &["approve", "auto", "off"]) != "off",
            rules: files.rules(),
            crew_guard: from.switch(Name::personal("crew_guard", CREW_GUARD), true, true),
            wake_min: from.number(Name::personal("wake_min", "AGENTMASH_WAKE_MIN"), 60, 0..=MAX_MINUTES),
            trunk: from.text(name("trunk", "AGENTMASH_TRUNK").not_inherited()),
            label: from.text(Name::shared("label").not_inherited()),
            url: from.url(url),
            team: team::Team::resolve(&mut from, url, !files.outer.is_empty()),
            filed_as: None,
            configured: files.config.is_some(),
            config_is_broken: files.config.as_ref().is_some_and(|(_, read)| read.is_err()),
            sends_nothing: from.broken_before(disabled()).is_some(),
            memory_is_in_doubt: from.is_in_doubt(memory),
            troubles: from.troubles(),
            report: from.into_report(),
        };
        Self { url: settings.team.url_in_link.clone().or(settings.url.clone()), ..settings }
    }

    /// Each setting's name, value and source, then any file that was not read in full. It holds no secret.
    pub fn report(&self) -> Vec<(String, String, String)> {
        self.report.clone()
    }
}

/// The files of a checkout, with those that it lacks from the main worktree, and those of the checkouts around it.
fn files_of(checkout: &Checkout) -> Files {
    let read = |checkout: &Checkout| Files::read(&checkout.top, checkout.main_top());
    Files { outer: checkout.around().iter().map(read).collect(), ..read(checkout) }
}

/// Whether a trouble lies in the process's environment, and not in a file.
pub fn is_exported(trouble: &Trouble) -> bool {
    trouble.cause.starts_with(&Source::Variable(String::new()).to_string())
}

fn disabled() -> Name {
    Name::personal("disabled", DISABLE)
}

/// Whether the process environment alone turns agentmash off, which a hook asks before it opens any file.
pub fn disabled_by(env: &dyn Fn(&str) -> Option<String>) -> bool {
    Resolver::new(env, &spelling::exported(), &Files::default()).switch(disabled(), false, true)
}

/// Whether the environment does so with a valid word, so that there is no mistake to tell of.
pub fn plainly_disabled_by(env: &dyn Fn(&str) -> Option<String>) -> bool {
    env(DISABLE).is_some_and(|word| switch_word(word.trim()) == Some(true))
}

/// The `rules` of a checkout whose other settings cannot be read, and whether what can be read turns agentmash off.
pub fn rules_alone(
    top: &Path,
    fallback_top: Option<&Path>,
    env: &dyn Fn(&str) -> Option<String>,
) -> (Option<serde_json::Value>, bool) {
    let files = Files::read(top, fallback_top);
    (files.rules(), Resolver::new(env, &[], &files).switch_as_written(disabled(), false, true))
}

/// Whether the checkout has a config that cannot be read.
pub fn is_config_broken(top: &Path, fallback_top: Option<&Path>) -> bool {
    Files::read(top, fallback_top).config.is_some_and(|(_, read)| read.is_err())
}

/// Whether the crew's guard is on where no settings can be read.
pub fn crew_guard_by(env: &dyn Fn(&str) -> Option<String>) -> bool {
    env(CREW_GUARD).and_then(|word| switch_word(word.trim())).unwrap_or(true)
}

/// Where a value came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    Variable(String),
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

#[cfg(test)]
mod tests;
