//! The checks of each agent's entries. User-level hooks do as well as a project's.

use agents::install::{Installed, Setting, has_plugin, switched_off};
use agents::{ALL, Agent};
use analysis::text::count;
use githook::Checkout;

use super::Check;
use crate::frontends::commands::connection::{Personal, is_in_project, is_whole, state_of};
use crate::frontends::commands::init::DEFAULT_AGENT;

/// Whether some agent is connected for every repository, so that this one needs no `init`.
pub fn is_logged_in() -> bool {
    let is_connected = |personal: Personal| {
        ALL.iter()
            .any(|agent| personal.has_plugin(agent) || is_whole(&personal.machine().settings(agent), true))
    };
    Personal::find().is_ok_and(is_connected)
}

pub fn checks(checkout: Option<&Checkout>) -> Vec<Check> {
    let personal = match Personal::find() {
        Ok(personal) => personal,
        Err(error) => return vec![Check::of_error("agents", &error)],
    };
    let is_set_up = |checkout: &Checkout| ALL.iter().any(|agent| is_in_project(agent, &checkout.top));
    let is_bare = !is_logged_in() && !checkout.is_some_and(is_set_up);
    let of = |&agent: &&'static Agent| {
        of_agent(agent, checkout, &personal, is_bare && agent.id == DEFAULT_AGENT.id)
    };
    ALL.iter().flat_map(of).collect()
}

/// `is_needed` makes it a failure that the agent is not connected.
fn of_agent(
    agent: &'static Agent,
    checkout: Option<&Checkout>,
    personal: &Personal,
    is_needed: bool,
) -> Vec<Check> {
    let Agent { id, name: title, .. } = agent;
    let name = format!("{id}-hooks");
    let project = checkout.map(|checkout| agent.project_settings(&checkout.top)).unwrap_or_default();
    let user = personal.machine().settings(agent);
    let tools = if *id == DEFAULT_AGENT.id { String::new() } else { format!(" --tools {id}") };
    let init = format!("agentmash init{tools}");
    let add = format!("agentmash tools add {id}");
    let levels = [(&project, &init), (&user, &add)];
    let file_of = |settings: &[Setting]| {
        let setting = settings.iter().find(|setting| setting.has_hooks()).or(settings.first());
        setting.map(|setting| super::shown(&setting.path, checkout)).unwrap_or_default()
    };
    let serving = levels.iter().find(|(settings, _)| is_whole(settings, true));
    let by_plugin = has_plugin(project.iter().chain(&user));

    let fault = levels.iter().find_map(|(settings, mend)| {
        let file = file_of(settings);
        let (message, fix) = match state_of(settings, true) {
            Ok(Installed::Disabled) => (
                format!("{file} turns all hooks off."),
                "Remove that setting, such as `disableAllHooks`.".into(),
            ),
            Ok(Installed::Partial(parts)) if serving.is_none() && !by_plugin => (
                format!("Of the hooks in {file}, these are missing or altered: {}.", parts.join(", ")),
                format!("Run `{mend}`."),
            ),
            Err(error) => (error.to_string(), format!("Mend the file, then run `{mend}`.")),
            Ok(_) => return None,
        };
        Some(Check::fail(&name, message, fix))
    });
    let fault = fault.or_else(|| {
        let (file, how) = serving.and(switched_off(project.iter().chain(&user)))?;
        let message =
            format!("{} turns all of {title}'s hooks off, with {how}.", super::shown(&file, checkout));
        Some(Check::fail(&name, message, "Remove that setting."))
    });
    if by_plugin && fault.is_none() {
        let message = format!("{title}'s hooks come from its agentmash plugin ({}).", personal.heard(agent));
        return vec![Check::ok(&name, message)];
    }
    let Some((settings, mend)) = serving.filter(|_| fault.is_none()) else {
        let absent = if is_needed {
            let message =
                format!("{} has no agentmash hooks, so {title} gets no advice here.", file_of(&project));
            let fix = "Run `agentmash init`, or `agentmash login` for all your repositories.";
            Some(Check::fail(&name, message, fix))
        } else {
            let message = format!("{title} is on this machine and is not connected.");
            (personal.machine().has(agent) && !agent.by_name_only)
                .then(|| Check::warn(&name, message, format!("Run `{add}`.")))
        };
        return Vec::from_iter(fault.or(absent));
    };

    let has_hooks = settings.iter().any(Setting::has_hooks);
    let spots = agent.blind.join(" ");
    let blind = if spots.is_empty() { spots } else { format!(" Blind spots: {spots}") };
    let what = if has_hooks { "hooks are" } else { "MCP server is" };
    let heard = if has_hooks { format!("; {}", personal.heard(agent)) } else { String::new() };
    let tier = agent.can.tier().name();
    let message = format!("{title}'s {what} in {} (tier: {tier}{heard}).{blind}", file_of(settings));
    // A hook that has run shows that the steps were taken, but an approval lapses when the lines change.
    let changed_within = |setting: &Setting, ms: i64| {
        let age =
            setting.path.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
        setting.needs_approval() && age.is_some_and(|age| (age.as_millis() as i64) < ms)
    };
    let is_unheard =
        personal.last_heard_ms(agent).is_none_or(|ms| settings.iter().any(|it| changed_within(it, ms)));
    let has_steps_left = has_hooks && !agent.steps.is_empty() && is_unheard;
    let mut checks = vec![match has_steps_left {
        true => Check::warn(&name, message, agent.steps.join(" ")),
        false => Check::ok(&name, message),
    }];
    if !is_whole(&project, false) && !is_whole(&user, false) {
        let message = format!("{title} does not have the MCP server in all its settings.");
        checks.push(Check::warn(&format!("{id}-mcp"), message, format!("Run `{mend}`.")));
    }
    if let Some(checkout) = checkout.filter(|_| !is_whole(&user, true)) {
        checks.extend(other_worktrees(agent, checkout, &file_of(settings), mend));
    }
    checks
}

fn other_worktrees(agent: &'static Agent, checkout: &Checkout, file: &str, init: &str) -> Option<Check> {
    let lacks_them =
        |other: &&Checkout| other.exists() && !is_whole(&agent.project_settings(&other.top), true);
    let bare: Vec<_> =
        checkout.siblings().iter().filter(lacks_them).map(|other| other.top.display().to_string()).collect();
    let (worktrees, tops) = (count(bare.len(), "worktree"), bare.join(", "));
    let message = format!("{} sessions get no advice in {worktrees} without the hooks: {tops}.", agent.name);
    let fix = format!("Commit {file} and bring it into their branches, or run `{init}` in each.");
    (!bare.is_empty()).then(|| Check::warn(&format!("{}-hooks-worktrees", agent.id), message, fix))
}
