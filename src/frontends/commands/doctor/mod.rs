//! `agentmash doctor`. Every way in which hooks can be blind has a check here.

mod entries;
mod guards;
mod machine;
mod node_client;
mod outdated;
mod post_commit;
mod server;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use analysis::text::printable;
use analysis::time::DAY;
use anyhow::Result;
use githook::{Checkout, Git};
use serde::Serialize;
use serde_json::json;

use super::{RepoArg, exit_code, git_hook, print_json, print_section, style};
use crate::base::clock;
use crate::base::failure::fix_of;
use crate::base::program;
use crate::base::settings::{CONFIG_PATH, Settings, is_unknown_name};
use crate::base::trouble::Trouble;
use crate::services::trouble;
use crate::workspace::Workspace;

/// Check the set-up, and say how to mend what is wrong
#[derive(clap::Args)]
pub struct Args {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
    /// Apply the fixes that are safe, then check
    #[arg(long)]
    fix: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Warn,
    Fail,
}

#[derive(Debug, Serialize)]
struct Check {
    name: String,
    status: Status,
    message: String,
    fix: Option<String>,
}

impl Check {
    fn ok(name: &str, message: impl Into<String>) -> Self {
        Self { name: name.to_owned(), status: Status::Ok, message: message.into(), fix: None }
    }

    fn warn(name: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Warn, fix: Some(fix.into()), ..Self::ok(name, message) }
    }

    fn fail(name: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Fail, ..Self::warn(name, message, fix) }
    }

    fn of_error(name: &str, error: &anyhow::Error) -> Self {
        let fix = fix_of(error).unwrap_or("Mend that, then run `agentmash doctor` again.");
        Self::fail(name, format!("{error:#}"), fix)
    }

    fn of_trouble(name: &str, Trouble { cause, fix, .. }: &Trouble, fails: bool) -> Self {
        if fails { Self::fail(name, cause, fix) } else { Self::warn(name, cause, fix) }
    }
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let (mut checks, mut fixed, mut shown) = (Vec::new(), Vec::new(), None);
    if args.fix && machine::binary().status != Status::Ok {
        match program::keep() {
            Ok(()) => fixed.push("Put this binary in ~/.agentmash/bin.".to_owned()),
            Err(error) => checks.push(Check::of_error("fix", &error)),
        }
    }
    let project = repo_arg.project().ok();
    if args.fix {
        checks.extend(outdated::renew(project.as_ref(), &mut fixed));
    }
    match repo_arg.checkout() {
        Err(_) if repo_arg.repo.is_none() && entries::is_logged_in() => {
            checks.push(Check::ok("repository", "This is no repository, so only this machine is checked."));
            checks.extend(entries::checks(None));
            checks.extend(node_client::checks(None, None));
            checks.push(machine::binary());
        }
        Err(error) if repo_arg.repo.is_none() => checks.push(Check::fail(
            "repository",
            format!("{error:#}, and no agent is connected"),
            "Run `agentmash login` to connect this machine's agents, or run this inside a repository.",
        )),
        Err(error) => checks.push(Check::of_error("repository", &error)),
        Ok(checkout) => {
            checks.push(git(&checkout));
            let settings = Settings::of(&checkout);
            checks.extend(settings_checks(&settings));
            let open = || Workspace::open_carefully(checkout.clone(), settings.clone());
            let mut workspace = open();
            let mut soundness = room(&workspace);
            if workspace.as_ref().is_ok_and(|workspace| !workspace.room.is_in_place()) {
                workspace = open();
                soundness = room(&workspace);
            }
            checks.push(soundness);
            checks.extend(workspace.iter().flat_map(server::checks));
            shown = Some(settings);
            let workspace = workspace.ok();
            let declined =
                workspace.as_ref().is_some_and(|workspace| git_hook::is_declined(workspace).unwrap_or(false));
            let configured = shown.as_ref().is_some_and(|settings| settings.configured);
            if args.fix {
                match post_commit::repair(&checkout, configured && !declined) {
                    Ok(done) => fixed.extend(done),
                    Err(error) => checks.push(Check::of_error("fix", &error)),
                }
            }
            checks.extend(entries::checks(Some(&checkout)));
            checks.extend(guards::checks(&checkout, shown.as_ref()));
            checks.extend(node_client::checks(Some(&checkout), workspace.as_ref()));
            checks.push(machine::binary());
            checks.extend(post_commit::checks(&checkout, configured, declined));
        }
    }
    checks.extend(outdated::checks(project.as_ref()));
    checks.extend(machine::network_home());
    checks.push(machine::recent_faults());

    let settings = shown.map(|settings| settings.report()).unwrap_or_default();
    if args.json {
        let setting = |(name, value, source)| json!({ "name": name, "value": value, "source": source });
        let settings: Vec<_> = settings.into_iter().map(setting).collect();
        print_json(out, &json!({ "checks": checks, "fixed": fixed, "settings": settings }))?;
    } else {
        print_checks(&checks, &fixed, out)?;
        let width = settings.iter().map(|(name, ..)| name.len()).max().unwrap_or(0);
        let rows = settings.iter().map(|(name, value, source)| {
            format!("{name:width$}  {}  {}", printable(value), style::faint(printable(source)))
        });
        print_section(out, &style::strong("Settings"), rows)?;
    }
    Ok(exit_code(checks.iter().all(|check| check.status != Status::Fail)))
}

/// A file's path, from the top of the checkout if it is in one.
fn shown(path: &Path, checkout: Option<&Checkout>) -> String {
    checkout.and_then(|checkout| path.strip_prefix(&checkout.top).ok()).unwrap_or(path).display().to_string()
}

fn git(checkout: &Checkout) -> Check {
    let git = |args: &[&str]| Git::at(&checkout.top).args(args).text();
    match git(&["rev-parse", "--git-dir"]).and_then(|_| git(&["--version"])) {
        Ok(version) => Check::ok("repository", format!("{}, with {version}", checkout.top.display())),
        Err(error) => {
            Check::fail("repository", error.to_string(), "Make `git status` work in this folder first.")
        }
    }
}

fn settings_checks(settings: &Settings) -> Vec<Check> {
    if !settings.troubles.is_empty() {
        let check = |trouble| Check::of_trouble("settings", trouble, !is_unknown_name(trouble));
        return settings.troubles.iter().map(check).collect();
    }
    vec![if settings.disabled {
        let message = "AGENTMASH_DISABLE is on, so hooks neither advise nor report.";
        Check::warn("settings", message, "Unset it where the list below says that it is set.")
    } else if settings.configured {
        Check::ok("settings", format!("{CONFIG_PATH} reads well."))
    } else if entries::is_logged_in() {
        Check::ok("settings", format!("There is no {CONFIG_PATH}, so the defaults apply."))
    } else {
        Check::warn("settings", format!("There is no {CONFIG_PATH}."), "Run `agentmash init`.")
    }]
}

fn room(workspace: &Result<Workspace>) -> Check {
    let room = match workspace {
        Ok(workspace) => &workspace.room,
        Err(error) => return Check::of_error("room", error),
    };
    match room.verify().map(|format| (format, trouble::of_fresh_start(room, clock::now() - DAY))) {
        Ok((_, Ok(Some(trouble)))) => Check::of_trouble("room", &trouble, false),
        Ok((format, _)) => Check::ok("room", format!("{} is sound (format {format}).", room.path.display())),
        Err(error) => Check::of_error("room", &error),
    }
}

fn print_checks(checks: &[Check], fixed: &[String], out: &mut dyn Write) -> Result<()> {
    for sentence in fixed {
        writeln!(out, "{} {}", style::good("fixed"), printable(sentence))?;
    }
    let width = checks.iter().map(|check| check.name.len()).max().unwrap_or(0);
    for check in checks {
        let status = match check.status {
            Status::Ok => style::good("ok  "),
            Status::Warn => style::caution("warn"),
            Status::Fail => style::bad("fail"),
        };
        // A message may quote several lines from git.
        let message =
            check.message.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>();
        writeln!(out, "{status}  {:width$}  {}", check.name, printable(&message.join(" ")))?;
        for line in check.fix.iter().filter(|_| check.status != Status::Ok).flat_map(|fix| fix.lines()) {
            writeln!(out, "      {:width$}  {}", "", style::strong(printable(line)))?;
        }
    }
    Ok(())
}
