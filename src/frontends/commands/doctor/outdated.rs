//! Entries that an earlier release wrote. They still run, but not in every shell.

use agents::install::Setting;
use agents::{ALL, Agent};
use anyhow::Result;
use githook::Checkout;

use super::{Check, shown};
use crate::base::home::Home;
use crate::frontends::commands::connection::{Personal, memo_dir};

struct Outdated {
    agent: &'static Agent,
    setting: Setting,
    is_committed: bool,
}

/// Each such file once, though several agents may read it. A missing home is another check's to report.
fn find(checkout: Option<&Checkout>) -> Vec<Outdated> {
    let (personal, mut found) = (Personal::find().ok(), Vec::<Outdated>::new());
    for &agent in ALL {
        let project = checkout.into_iter().flat_map(|checkout| agent.project_settings(&checkout.top));
        let user = personal.iter().flat_map(|personal| personal.machine().settings(agent));
        for (setting, is_committed) in project.map(|it| (it, true)).chain(user.map(|it| (it, false))) {
            if setting.is_outdated() && found.iter().all(|known| known.setting.path != setting.path) {
                found.push(Outdated { agent, setting, is_committed });
            }
        }
    }
    found
}

pub fn checks(checkout: Option<&Checkout>) -> Vec<Check> {
    let check = |Outdated { agent, setting, is_committed }| {
        let file = shown(&setting.path, checkout);
        let harm = match (setting.has_hooks(), is_committed) {
            (true, true) => {
                "hook lines that only a POSIX shell can run. Where an agent uses PowerShell or fish they fail, and \
                 may refuse every tool of a teammate who never installed agentmash"
            }
            (true, false) => {
                "hook lines that fail in PowerShell and fish, and may run a launcher in place of the binary"
            }
            (false, true) => "an MCP server that cannot start on Windows",
            (false, false) => "an MCP server that may not find the open repository",
        };
        let then = if is_committed { format!(", and commit {file}") } else { String::new() };
        Check::warn(
            &format!("{}-outdated", agent.id),
            format!("{file} has, from an earlier release, {harm}."),
            format!("Run `agentmash doctor --fix`{then}."),
        )
    };
    find(checkout).into_iter().map(check).collect()
}

/// Replaces them, says so in `fixed`, and gives a failed check for each file that had to be left alone.
pub fn renew(checkout: Option<&Checkout>, fixed: &mut Vec<String>) -> Vec<Check> {
    let mut renew = |Outdated { agent, setting, is_committed }| -> Result<()> {
        setting.renew(&memo_dir(&Home::find()?)?)?;
        let mut sentences =
            vec![format!("Replaced the outdated entries in {}.", shown(&setting.path, checkout))];
        sentences.extend(is_committed.then(|| "Commit it, so that your teammates get them.".to_owned()));
        sentences.extend(setting.needs_approval().then(|| agent.steps.join(" ")));
        fixed.push(sentences.join(" "));
        Ok(())
    };
    find(checkout)
        .into_iter()
        .filter_map(|file| renew(file).err())
        .map(|error| Check::of_error("fix", &error))
        .collect()
}
