//! A checkout's rules at work: what happened, which rules that concerns, and what each comes to.

pub mod files;
pub mod in_force;
mod process;
pub mod trust;

use std::path::Path;
use std::time::{Duration, Instant};

use analysis::rules::{self, On, Rule};
use analysis::text;
use anyhow::Result;
use serde_json::{Value, json};

use crate::base::failure::failure;
use crate::base::home::env;
use crate::base::settings::CONFIG_PATH;
use process::Ending;

/// Set for a rule's command. An agent that the command starts runs no commands of rules, or it would never end.
const INSIDE: &str = "AGENTMASH_IN_RULE";
const MAX_OUTPUT_CHARS: usize = 300;

/// The rules of a config file, each one's pattern checked.
pub fn checked(written: &Value) -> Result<Vec<Rule>> {
    let parsed =
        rules::parse(written).and_then(|rules| rules.iter().try_for_each(Rule::check).map(|()| rules));
    parsed.map_err(|error| {
        failure(format!("{CONFIG_PATH}, {error}"), "Mend that rule, then run `agentmash trust`.")
    })
}

/// A moment, as rules see it in every agent.
#[derive(Debug, Clone)]
pub struct Happening<'a> {
    pub on: &'a [On],
    pub command: Option<&'a str>,
    /// The files that are written, as [`Rule::covers`] takes them.
    pub files: Vec<String>,
    /// An object with the rest of what a rule's command is told.
    pub facts: Value,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Holds,
    /// With what to say.
    Broken(String),
    /// Its command gave no answer, for this reason, and the rule fails open.
    Undecided(String),
}

/// Tries the rules that are about this moment, those without a command first, up to the first that refuses.
pub fn judge<'r>(
    rules: &'r [Rule],
    happening: &Happening<'_>,
    top: &Path,
    since: Instant,
) -> Result<Vec<(&'r Rule, Outcome)>> {
    let mut due: Vec<_> = rules.iter().filter(|rule| happening.on.contains(&rule.on)).collect();
    due.sort_by_key(|rule| rule.run.is_some());
    let mut outcomes = Vec::new();
    for rule in due {
        let matched = match rule.on {
            On::Shell => rule.commands_in(happening.command.unwrap_or_default())?,
            _ => happening.files.iter().filter(|path| rule.covers(path)).cloned().collect(),
        };
        if matched.is_empty() && matches!(rule.on, On::Shell | On::Edit | On::AfterEdit) {
            continue;
        }
        let outcome = match &rule.run {
            None => Outcome::Broken(rule.message(None)),
            Some(command) => ask(rule, command, &input(rule, happening, &matched, top), top, since),
        };
        let is_final = rule.on.refuses() && matches!(outcome, Outcome::Broken(_));
        outcomes.push((rule, outcome));
        if is_final {
            break;
        }
    }
    Ok(outcomes)
}

fn input(rule: &Rule, happening: &Happening<'_>, matched: &[String], top: &Path) -> Value {
    let mut input = json!({
        "on": rule.on.name(),
        "repo": top.to_string_lossy(),
        "command": happening.command,
        "files": happening.files,
        "matched": matched,
    });
    for (key, value) in happening.facts.as_object().into_iter().flatten() {
        input[key] = value.clone();
    }
    input
}

fn ask(rule: &Rule, command: &str, input: &Value, top: &Path, since: Instant) -> Outcome {
    let left = Duration::from_millis(rule.on.time_ms()).saturating_sub(since.elapsed());
    let allowed = left.min(Duration::from_millis(rule.timeout_ms));
    let ending = if env(INSIDE).is_some() {
        Err(std::io::Error::other("a rule's command started this agent"))
    } else {
        process::run(command, top, format!("{input}\n"), allowed)
    };
    let why = match ending {
        Ok(Ending::Passed) => return Outcome::Holds,
        Ok(Ending::Failed(output)) => {
            let output = text::clean(&output, usize::MAX);
            let from = output.char_indices().rev().nth(MAX_OUTPUT_CHARS).map_or(0, |(at, _)| at);
            let cut = if from > 0 { "…" } else { "" };
            let detail =
                (!output.is_empty()).then(|| format!("Its check printed: \"{cut}{}\"", &output[from..]));
            return Outcome::Broken(rule.message(detail.as_deref()));
        }
        Ok(Ending::NotStarted(said)) => {
            let last = said.lines().next_back().unwrap_or("its program is missing");
            format!("could not run ({})", text::clean(last, MAX_OUTPUT_CHARS))
        }
        Ok(Ending::Killed) => "was ended by a signal".to_owned(),
        Ok(Ending::TimedOut) => format!("did not finish in {} ms", allowed.as_millis()),
        Err(error) => format!("could not run ({error})"),
    };
    if rule.fails_closed {
        Outcome::Broken(rule.message(Some(&format!("Its check {why}."))))
    } else {
        Outcome::Undecided(format!("the check of {} {why}, so it was passed over", rule.label()))
    }
}
