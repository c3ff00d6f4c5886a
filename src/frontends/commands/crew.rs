//! `agentmash crew`

use std::io::Write;
use std::path::Path;

use analysis::text::printable;
use anyhow::{Result, ensure};
use serde_json::json;

use super::connection::{Personal, is_in_project, is_whole};
use super::init::DEFAULT_AGENT;
use super::{RepoArg, print_json, print_section, style};
use crate::base::failure::failure;
use crate::services::crew::manifest::Manifest;
use crate::services::crew::plan::{self, Options, Step};
use crate::services::crew::team::{Team, slug_of};
use crate::services::crew::{self, CONDUCTOR, MEMBERS, Member};

/// Write teams of ready-made Claude Code agents into this repository
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Create a team, or add members to one. mash is always on it
    Add {
        /// The team's name, by which you call it in a session
        name: String,
        /// Full or short names, or `all`
        #[arg(long, required = true, value_name = "NAMES", value_delimiter = ',')]
        agents: Vec<String>,
        /// What follows `/team-` in its command [default: made from the name]
        #[arg(long)]
        slug: Option<String>,
        #[command(flatten)]
        how: How,
    },
    /// Remove a team or some of its members, and the files that no team needs
    Remove {
        /// The team's name or slug
        name: String,
        /// Only these members
        #[arg(long, value_name = "NAMES", value_delimiter = ',')]
        agents: Vec<String>,
        #[command(flatten)]
        how: How,
    },
    /// Rewrite the teams' files to this version's
    Update(How),
    /// Show the teams, and every member that there is
    List {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
struct How {
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Overwrite files that were edited or are not the crew's. They are never deleted
    #[arg(long)]
    force: bool,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let top = repo_arg.project()?.top;
    let mut manifest = Manifest::load(&top)?;
    let (how, outcome) = match args.action.as_ref().unwrap_or(&Action::List { json: false }) {
        Action::List { json } => return list(&manifest.teams, *json, out),
        Action::Add { name, agents, slug, how } => {
            (how, add(&mut manifest.teams, name.trim(), slug.as_deref(), &members(agents)?)?)
        }
        Action::Remove { name, agents, how } => (how, remove(&mut manifest.teams, name.trim(), agents)?),
        Action::Update(_) if manifest.teams.is_empty() => return Ok(writeln!(out, "{NO_TEAM}")?),
        Action::Update(how) => (how, "Every file that you have not edited is up to date.".to_owned()),
    };
    let needs_hooks = !manifest.teams.is_empty() && !is_connected(&top);
    let options = Options { force: how.force, is_guarded: is_in_project(DEFAULT_AGENT, &top) };
    for (path, step) in plan::plan(&top, manifest, options)? {
        if !how.dry_run {
            plan::apply(&top, &path, &step)?;
        }
        let tense = |done, planned| style::good(if how.dry_run { planned } else { done });
        let (verb, why) = match step {
            Step::Create(_) | Step::Update(_) => (tense("wrote", "would write"), ""),
            Step::Delete => (tense("deleted", "would delete"), ""),
            Step::KeepEdited => (style::caution("kept"), " (edited here; --force overwrites it)"),
            Step::Disown => (style::caution("kept"), " (edited here; no team needs it any more)"),
        };
        writeln!(out, "{verb} {path}{why}")?;
    }
    writeln!(out, "{}", if how.dry_run { "Nothing was changed." } else { &outcome })?;
    if needs_hooks {
        let step = "Run `agentmash init`. Until then the crew has no claims, forecasts or built-in guard.";
        writeln!(out, "{} {step}", style::caution("to do"))?;
    }
    Ok(())
}

const NO_TEAM: &str = "This repository has no team. `agentmash crew add NAME --agents flex,pipe` writes one.";

/// Whether the crew's agent runs our hooks here, from the repository's entries or the person's.
pub fn is_connected(top: &Path) -> bool {
    let has_own = |personal: Personal| {
        personal.has_plugin(DEFAULT_AGENT) || is_whole(&personal.machine().settings(DEFAULT_AGENT), true)
    };
    is_in_project(DEFAULT_AGENT, top) || Personal::find().is_ok_and(has_own)
}

pub fn member(word: &str) -> Result<&'static Member> {
    let fix = "`agentmash crew list` shows the members.";
    crew::named(word).ok_or_else(|| failure(format!("the crew has no `{word}`"), fix))
}

fn members(words: &[String]) -> Result<Vec<&'static str>> {
    if words.iter().any(|word| word == "all") {
        return Ok(MEMBERS[1..].iter().map(|member| member.name).collect());
    }
    words.iter().map(|word| Ok(member(word)?.name)).collect()
}

fn position(teams: &[Team], name: &str) -> Option<usize> {
    let by_name = teams.iter().position(|team| team.name.to_lowercase() == name.to_lowercase());
    by_name.or_else(|| teams.iter().position(|team| team.slug == name))
}

fn add(teams: &mut Vec<Team>, name: &str, slug: Option<&str>, added: &[&str]) -> Result<String> {
    let mut team = position(teams, name).map(|at| teams.remove(at)).unwrap_or_else(|| Team {
        slug: slug.map_or_else(|| slug_of(name), str::to_owned),
        name: name.to_owned(),
        members: Vec::new(),
    });
    team.check()?;
    if slug.is_some_and(|slug| slug != team.slug) {
        let cause = format!("the team {} has the slug {}", team.name, team.slug);
        return Err(failure(cause, "Leave --slug out, or remove the team first."));
    }
    if let Some(other) = teams.iter().find(|other| other.slug == team.slug) {
        let cause = format!("the team {} has the slug {} already", other.name, other.slug);
        return Err(failure(cause, "Choose another with --slug."));
    }
    team.choose(|team, member| team.has(member) || added.contains(&member.name));
    let fix = "Name one with --agents.";
    ensure!(team.members.len() >= 2, failure("a team needs a member besides mash", fix));
    let Team { name, slug, members } = &team;
    let usage = format!("In a new session, say \"{name}, <task>\" or /team-{slug}.");
    let outcome = format!("{name} is {}.\nCommit these files. {usage}", members.join(", "));
    teams.push(team);
    Ok(outcome)
}

fn remove(teams: &mut Vec<Team>, name: &str, words: &[String]) -> Result<String> {
    let fix = "`agentmash crew list` shows the teams.";
    let at = position(teams, name).ok_or_else(|| failure(format!("there is no team `{name}`"), fix))?;
    if words.is_empty() {
        return Ok(format!("Removed the team {}.", teams.remove(at).name));
    }
    let (team, dropped) = (&mut teams[at], members(words)?);
    let whole = "Leave --agents out to remove the whole team.";
    ensure!(!dropped.contains(&CONDUCTOR.name), failure("mash is on every team", whole));
    team.choose(|team, member| team.has(member) && !dropped.contains(&member.name));
    ensure!(team.members.len() >= 2, failure("that would leave mash alone", whole));
    Ok(format!("{} is {}.", team.name, team.members.join(", ")))
}

fn list(teams: &[Team], as_json: bool, out: &mut dyn Write) -> Result<()> {
    if as_json {
        let agent =
            |member: &Member| json!({"name": member.name, "short": member.short_name(), "job": member.job()});
        let agents: Vec<_> = MEMBERS.iter().map(agent).collect();
        return print_json(out, &json!({"teams": teams, "agents": agents}));
    }
    if teams.is_empty() {
        writeln!(out, "{NO_TEAM}")?;
    }
    for Team { name, slug, members } in teams {
        writeln!(out, "{}  /team-{slug}\n  {}", style::strong(printable(name)), members.join(", "))?;
    }
    let rows = MEMBERS.iter().map(|member| format!("{:18}  {}", member.name, style::faint(member.job())));
    print_section(out, &style::strong("The crew"), rows)
}
