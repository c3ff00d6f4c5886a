//! `agentmash rules`

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use agents::{ALL, Agent, Event, Tool};
use analysis::rules::{On, Rule, guard};
use analysis::text::printable;
use anyhow::Result;
use githook::Checkout;
use serde_json::json;

use super::{RepoArg, crew, print_json, style};
use crate::base::home::Home;
use crate::base::settings::CONFIG_PATH;
use crate::services::crew::manifest::Manifest;
use crate::services::rules::files::{names, written_by};
use crate::services::rules::trust::{HOW_TO_TRUST, Standing, Trust};
use crate::services::rules::{Happening, Outcome, checked, judge};
use crate::workspace::settings_of;

/// List this repository's rules, or try them on a sample. The list says which agents can enforce each
#[derive(clap::Args)]
pub struct Args {
    /// Try the rules on this shell line, or with --on on this path. The line is not run. It exits 1 if a rule objects
    #[arg(long = "try", value_name = "SAMPLE", allow_hyphen_values = true, num_args = 0..=1, default_missing_value = "")]
    sample: Option<String>,
    /// The moment to try [default: shell]
    #[arg(long, requires = "sample", value_parser = On::ALL.map(On::name))]
    on: Option<String>,
    /// Try it as this crew member, to whom the guard applies too
    #[arg(long = "as", value_name = "MEMBER", requires = "sample")]
    member: Option<String>,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "sample")]
    json: bool,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let checkout = repo_arg.checkout()?;
    let settings = settings_of(&checkout)?;
    let rules = settings.rules.as_ref().map(checked).transpose()?.unwrap_or_default();
    let trust = Trust::of(&Home::find()?, &checkout);
    let standing = settings.rules.as_ref().map(|written| trust.standing(written));
    let obstacle = standing.and_then(Standing::obstacle);
    let trusted = settings.rules.as_ref().map(|written| trust.accepted(written)).unwrap_or_default();
    let has_crew = Manifest::load(&checkout.top).is_ok_and(|manifest| !manifest.teams.is_empty());
    let guards = if has_crew && settings.crew_guard { &guard::GUARDS[..] } else { &[] };
    let mut objects = false;
    if let Some(sample) = &args.sample {
        let member = args.member.as_deref().map(crew::member).transpose()?.map(|member| member.name);
        let on = args.on.as_deref().and_then(On::from_name).unwrap_or(On::Shell);
        let is_guarded = on == On::Shell && member.is_some() && settings.crew_guard;
        objects = match guard::against(sample, Some(&checkout.top)).filter(|_| is_guarded) {
            Some(guard) => writeln!(out, "{} {}", style::bad("refused"), guard.message()).map(|()| true)?,
            None => Trial { repo_arg, checkout: &checkout, on, sample, member }.run(rules, &trusted, out)?,
        };
    } else if args.json {
        let rule = |rule: &Rule| {
            json!({
                "number": rule.number, "name": rule.name, "on": rule.on.name(), "match": rule.pattern, "run": rule.run,
                "reason": rule.reason, "fail": if rule.fails_closed { "closed" } else { "open" },
                "timeout_ms": rule.timeout_ms, "trusted": trusted.contains(rule), "agents": agents_that(rule.on, true),
            })
        };
        let (rules, guards): (Vec<_>, Vec<_>) =
            (rules.iter().map(rule).collect(), guards.iter().map(|guard| guard.name).collect());
        let list = json!({"trust": standing, "rules": rules, "crew_guard": guards});
        return print_json(out, &list).map(|()| ExitCode::SUCCESS);
    } else {
        list(&rules, &trusted, guards, out)?;
    }
    if let Some(obstacle) = obstacle {
        writeln!(out, "\n{} {HOW_TO_TRUST}", style::caution(obstacle))?;
    }
    Ok(super::exit_code(!objects))
}

fn can_enforce(agent: &Agent, on: On) -> bool {
    match on {
        On::Shell => agent.can.refuse && agent.shows_commands(),
        On::Edit => agent.can.refuse,
        On::AfterEdit => agent.reports(Event::PostEdit),
        On::SessionStart => agent.reports(Event::SessionStart),
        On::Stop => agent.reports(Event::Stop),
        On::SessionEnd => agent.reports(Event::SessionEnd),
    }
}

fn agents_that(on: On, can: bool) -> Vec<&'static str> {
    ALL.iter().filter(|agent| can_enforce(agent, on) == can).map(|agent| agent.id).collect()
}

fn list(rules: &[Rule], trusted: &[Rule], guards: &[guard::Guard], out: &mut dyn Write) -> Result<()> {
    if rules.is_empty() {
        writeln!(out, "There are no `rules` in {CONFIG_PATH}.")?;
    }
    for rule in rules {
        print_rule(rule, out)?;
        if !trusted.contains(rule) {
            writeln!(out, "  {}", style::caution("not trusted, so it does not run"))?;
        }
        writeln!(out, "  agents  {}", agents_that(rule.on, true).join(", "))?;
        writeln!(out, "  {}", style::faint(format!("not in  {}", agents_that(rule.on, false).join(", "))))?;
    }
    if !guards.is_empty() {
        let names = guards.iter().map(|guard| guard.name).collect::<Vec<_>>().join(", ");
        writeln!(out, "{}, for crew members only\n  {names}", style::strong("The crew's guard"))?;
    }
    Ok(())
}

/// Nothing is cut short or hidden, since a person decides by this whether the rule may run.
pub fn print_rule(rule: &Rule, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{}, on {}", style::strong(rule.label()), rule.on.name())?;
    let fails = if rule.fails_closed { "closed" } else { "open" };
    let limit = rule.run.as_ref().map(|_| format!("{fails}, after {} ms", rule.timeout_ms));
    let rows = [("match", &rule.pattern), ("run", &rule.run), ("fail", &limit), ("reason", &rule.reason)];
    for (key, value) in rows {
        for line in value.iter().flat_map(|value| value.split('\n')) {
            writeln!(out, "  {key:6}  {}", printable(line))?;
        }
    }
    Ok(())
}

struct Trial<'a> {
    repo_arg: &'a RepoArg,
    checkout: &'a Checkout,
    on: On,
    sample: &'a str,
    member: Option<&'a str>,
}

impl Trial<'_> {
    /// Tells whether a rule objects. The commands of rules that are not trusted are not run here either.
    fn run(&self, mut rules: Vec<Rule>, trusted: &[Rule], out: &mut dyn Write) -> Result<bool> {
        let Self { checkout, on, sample, .. } = *self;
        let cwd = self.repo_arg.dir()?;
        let (moments, paths) = match on {
            On::Shell => {
                let tool = Tool::Shell { name: String::new(), command: sample.to_owned() };
                (vec![On::Shell, On::Edit], written_by(Some(&tool), &cwd))
            }
            On::Edit | On::AfterEdit => (vec![on], vec![cwd.join(sample)]),
            _ => (vec![on], Vec::new()),
        };
        let happening = Happening {
            on: &moments,
            command: (on == On::Shell).then_some(sample),
            files: names(&paths, checkout),
            facts: json!({
                "client": null, "session_id": null, "agent_id": null, "agent_type": self.member,
                "cwd": cwd.to_string_lossy(), "tool": null,
            }),
        };
        let mut lines = Vec::new();
        for mut rule in rules.extract_if(.., |rule| !trusted.contains(rule) && rule.run.is_some()) {
            rule.run = None;
            if !judge(std::slice::from_ref(&rule), &happening, &checkout.top, Instant::now())?.is_empty() {
                let line = format!("{} applies, and its command was not run", rule.label());
                lines.push(format!("{} {line}", style::caution("untrusted")));
            }
        }
        let outcomes = judge(&rules, &happening, &checkout.top, Instant::now())?;
        lines.extend(outcomes.iter().map(|(rule, outcome)| match outcome {
            Outcome::Holds => format!("{} {}", style::good("holds"), rule.label()),
            Outcome::Undecided(why) => format!("{} {why}", style::caution("undecided")),
            Outcome::Broken(message) => {
                format!("{} {message}", style::bad(if on.refuses() { "refused" } else { "broken" }))
            }
        }));
        writeln!(out, "{}", if lines.is_empty() { "No rule applies.".to_owned() } else { lines.join("\n") })?;
        Ok(outcomes.iter().any(|(_, outcome)| matches!(outcome, Outcome::Broken(_))))
    }
}
