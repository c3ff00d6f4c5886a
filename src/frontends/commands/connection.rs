//! Connecting agents and telling how they stand, for `login`, `logout`, `tools`, `init` and `doctor`.

use std::io::Write;
use std::path::{Path, PathBuf};

use agents::install::file::{FileError, Outcome};
use agents::install::{Installed, Machine, Setting};
use agents::{ALL, Agent};
use analysis::text::{ago, printable};
use anyhow::{Context, Result, ensure};

use super::{places, print_lines, style};
use crate::base::failure::failure;
use crate::base::home::{Home, env};
use crate::base::program;
use crate::frontends::hook::turns;

const WHAT_IS_KEPT: &str = "agentmash keeps which files each session changes, on which branch, and the start of each prompt \
    with secrets masked.\nSet AGENTMASH_HINTS=0 to keep prompts out. Nothing leaves this machine until you accept a team's server.";

/// Reads an agent's id on the command line.
pub fn agent_named(id: &str) -> Result<&'static Agent, String> {
    let ids = || ALL.iter().map(|agent| agent.id).collect::<Vec<_>>().join(", ");
    agents::by_id(id).ok_or_else(|| format!("there is no such agent. The ids are: {}", ids()))
}

/// Where the original bytes of edited settings are kept.
pub fn memo_dir(home: &Home) -> Result<PathBuf> {
    home.folder("installs")
}

/// What we put in this file.
pub fn purpose(setting: &Setting) -> &'static str {
    if setting.has_hooks() { "hooks" } else { "MCP server" }
}

/// The word that begins the line about a file.
pub fn wrote_or_kept(changed: bool) -> String {
    if changed { style::good("wrote") } else { style::faint("kept ") }
}

/// How much of these files is in place. Where there are hooks, `hooks_only` leaves the MCP server out.
pub fn state_of(settings: &[Setting], hooks_only: bool) -> Result<Installed, FileError> {
    let hooks_only = hooks_only && settings.iter().any(Setting::has_hooks);
    let counted = settings.iter().filter(|setting| setting.has_hooks() || !hooks_only);
    let states = counted.map(|setting| Ok((setting.path.display().to_string(), setting.state()?)));
    Ok(Installed::of_all(states.collect::<Result<Vec<_>, FileError>>()?))
}

pub fn is_whole(settings: &[Setting], hooks_only: bool) -> bool {
    matches!(state_of(settings, hooks_only), Ok(Installed::Complete))
}

/// Whether the checkout at `top` has committed hooks for this agent, whole or not.
pub fn is_in_project(agent: &'static Agent, top: &Path) -> bool {
    state_of(&agent.project_settings(top), true).is_ok_and(|state| state != Installed::Absent)
}

/// The person's own settings on this machine.
pub struct Personal {
    /// The directory that agents keep their settings under, whatever `AGENTMASH_HOME` says.
    dir: PathBuf,
    home: Home,
}

impl Personal {
    pub fn find() -> Result<Self> {
        let dir = std::env::home_dir().filter(|dir| dir.is_absolute());
        Ok(Self { dir: dir.context("there is no home directory; set HOME")?, home: Home::find()? })
    }

    pub fn machine(&self) -> Machine<'_> {
        Machine { home: &self.dir, env: &env }
    }

    /// Whether the agent gets our hooks from our plugin, in every repository.
    pub fn has_plugin(&self, agent: &'static Agent) -> bool {
        agents::install::has_plugin(&self.machine().settings(agent))
    }

    /// The agent's files that still run the Node client.
    pub fn with_node_entries(&self, agent: &'static Agent) -> Vec<Setting> {
        self.machine().possible_settings(agent).into_iter().filter(Setting::has_node_entries).collect()
    }

    pub fn last_heard_ms(&self, agent: &Agent) -> Option<i64> {
        turns::last_heard(&self.home, agent).map(|age| age.as_millis() as i64)
    }

    pub fn heard(&self, agent: &Agent) -> String {
        self.last_heard_ms(agent)
            .map_or("not heard from yet".into(), |ms| format!("last heard from {}", ago(ms)))
    }

    /// Connects each agent as far as it can, and fails afterwards if some file had to be left alone.
    pub fn connect(&self, agents: &[&'static Agent], out: &mut dyn Write) -> Result<()> {
        program::keep()?;
        let (memos, mut failed) = (memo_dir(&self.home)?, Vec::new());
        for &agent in agents {
            writeln!(out, "{}", style::titled(agent.name, format!("({})", agent.can.tier().name())))?;
            places::note(&memos, &self.dir, agent)?;
            let settings = self.machine().settings(agent);
            for setting in &settings {
                match setting.install(&memos) {
                    Ok(outcome) => self.say(wrote_or_kept(outcome != Outcome::Unchanged), setting, out)?,
                    Err(error) => failed.push(complain(agent, &error, out)?),
                }
            }
            // Some agents merge several files, and the Node client may have chosen another than we do.
            let is_passed_over = |other: &Setting| settings.iter().all(|setting| setting.path != other.path);
            for other in self.with_node_entries(agent).into_iter().filter(is_passed_over) {
                match other.uninstall(&memos) {
                    Ok(_) => self.say("Removed the Node client's entries from".to_owned(), &other, out)?,
                    Err(error) => failed.push(complain(agent, &error, out)?),
                }
            }
            print_steps(agent, !self.machine().settings(agent).is_empty(), out)?;
        }
        // Few agents can show this in a session.
        writeln!(out, "\n{WHAT_IS_KEPT}")?;
        conclude("connect", failed)
    }

    /// Tells whether anything was there to remove.
    pub fn disconnect(&self, agents: &[&'static Agent], out: &mut dyn Write) -> Result<bool> {
        let (memos, mut failed, mut removed) = (memo_dir(&self.home)?, Vec::new(), false);
        // Folders that agents share go with the first that needed them, which is therefore cleared last.
        for &agent in agents.iter().rev() {
            for setting in self.settings_anywhere(agent, &memos) {
                match setting.set_wake(false).and_then(|woke| Ok(setting.uninstall(&memos)? || woke)) {
                    Ok(false) => (),
                    Ok(true) => {
                        removed = true;
                        self.say(format!("Removed {}'s entries from", agent.name), &setting, out)?;
                    }
                    Err(error) => failed.push(complain(agent, &error, out)?),
                }
            }
        }
        conclude("disconnect", failed).map(|()| removed)
    }

    /// The agent's files by today's variables, by those of each earlier `login`, and by none.
    fn settings_anywhere(&self, agent: &'static Agent, memos: &Path) -> Vec<Setting> {
        let mut settings = self.machine().possible_settings(agent);
        for variables in places::known(memos).into_iter().chain([places::Variables::new()]) {
            let mut more = Machine { home: &self.dir, env: &|name| variables.get(name).cloned() }
                .possible_settings(agent);
            more.retain(|other| settings.iter().all(|known| known.path != other.path));
            settings.append(&mut more);
        }
        settings
    }

    fn say(&self, what: String, setting: &Setting, out: &mut dyn Write) -> Result<()> {
        let path = &setting.path;
        let short = path.strip_prefix(&self.dir).map_or(path.clone(), |rest| Path::new("~").join(rest));
        Ok(writeln!(out, "  {what} {}", printable(&short.to_string_lossy()))?)
    }
}

pub fn print_steps(agent: &Agent, is_connected: bool, out: &mut dyn Write) -> Result<()> {
    let steps = agent.to_do(is_connected);
    print_lines(out, steps.iter().map(|step| format!("  {} {step}", style::caution("to do"))))
}

fn complain(agent: &Agent, error: &FileError, out: &mut dyn Write) -> Result<&'static str> {
    writeln!(out, "  {} {}", style::bad("error"), printable(&error.to_string()))?;
    Ok(agent.name)
}

fn conclude(verb: &str, mut failed: Vec<&str>) -> Result<()> {
    failed.dedup();
    let cause = format!("could not fully {verb} {}", failed.join(", "));
    ensure!(failed.is_empty(), failure(cause, "Mend the files named above, then run this again."));
    Ok(())
}
