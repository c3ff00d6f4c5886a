//! The checks on a repository's rules and crew. One that has neither gets none.

use analysis::text::count;
use anyhow::Result;
use githook::Checkout;

use super::Check;
use crate::base::home::Home;
use crate::base::settings::Settings;
use crate::frontends::commands::connection::is_in_project;
use crate::frontends::commands::crew::is_connected;
use crate::frontends::commands::init::DEFAULT_AGENT;
use crate::services::crew::manifest::{self, Manifest};
use crate::services::crew::plan::{Options, Step, plan};
use crate::services::rules::checked;
use crate::services::rules::trust::{HOW_TO_TRUST, Trust};

pub fn checks(checkout: &Checkout, settings: Option<&Settings>) -> Vec<Check> {
    let written = settings.and_then(|settings| settings.rules.as_ref());
    let has_crew = checkout.top.join(manifest::PATH).exists();
    let rules =
        written.map(|it| rules(checkout, it).unwrap_or_else(|error| Check::of_error("rules", &error)));
    let crew = has_crew.then(|| crew(checkout).unwrap_or_else(|error| Check::of_error("crew", &error)));
    rules.into_iter().chain(crew).collect()
}

fn rules(checkout: &Checkout, written: &serde_json::Value) -> Result<Check> {
    let number = checked(written)?.len();
    Ok(match Trust::of(&Home::find()?, checkout).standing(written).obstacle() {
        Some(obstacle) => Check::warn("rules", obstacle, HOW_TO_TRUST),
        None => Check::ok("rules", format!("{}, trusted on this machine.", count(number, "rule"))),
    })
}

fn crew(checkout: &Checkout) -> Result<Check> {
    let (top, manifest) = (&checkout.top, Manifest::load(&checkout.top)?);
    let teams = count(manifest.teams.len(), "team");
    let steps = plan(top, manifest, Options { force: false, is_guarded: is_in_project(DEFAULT_AGENT, top) })?;
    let drift = |(path, step): &(String, Step)| match step {
        _ if path == manifest::PATH => None,
        Step::Create(_) => Some(format!("{path} is missing")),
        Step::Update(_) | Step::Delete => Some(format!("{path} is out of date")),
        Step::KeepEdited | Step::Disown => Some(format!("{path} was edited")),
    };
    let drift: Vec<_> = steps.iter().filter_map(drift).collect();
    Ok(if !drift.is_empty() {
        let rest = if drift.len() > 3 { format!("; and {} more", drift.len() - 3) } else { String::new() };
        let fix = "`agentmash crew update` rewrites all but your edits, and with --force those too.";
        Check::warn("crew", format!("{}{rest}.", drift[..drift.len().min(3)].join("; ")), fix)
    } else if !is_connected(top) {
        Check::warn("crew", "No hooks run for the crew, so it has no guard.", "Run `agentmash init`.")
    } else {
        Check::ok("crew", format!("{teams}, with every file as this version writes it."))
    })
}
