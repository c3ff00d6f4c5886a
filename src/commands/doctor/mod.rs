//! `agentmash doctor`. Hooks are silent by design, so every way in which they can be blind has a check here.

mod entries;
mod guards;
mod server;

use std::io::Write;
use std::process::{Command, ExitCode, Stdio};

use analysis::text::{ago, count, printable};
use analysis::time::DAY;
use anyhow::Result;
use githook::hooks::{self, Severity};
use githook::{Checkout, Git};
use serde::Serialize;

use super::{Place, git_hook, hooks_site, print_json, style};
use crate::failure::fix_of;
use crate::home::Home;
use crate::settings::{CONFIG_PATH, Settings};
use crate::site::{Site, settings_of};
use crate::{clock, faults};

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
        Self::fail(
            name,
            format!("{error:#}"),
            fix_of(error).unwrap_or("Mend that, then run `agentmash doctor` again."),
        )
    }
}

pub fn run(place: &Place, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let (mut checks, mut fixed, mut shown) = (Vec::new(), Vec::new(), None);
    match place.checkout() {
        Err(error) => checks.push(Check::of_error("repository", &error)),
        Ok(checkout) => {
            checks.push(git(&checkout));
            let settings = settings_of(&checkout);
            checks.push(
                settings.as_ref().map_or_else(|error| Check::of_error("settings", error), settings_check),
            );
            shown = settings.ok();
            let site = shown.clone().map(|settings| Site::open_carefully(checkout.clone(), settings));
            checks.extend(site.as_ref().map(room));
            checks.extend(site.iter().flatten().flat_map(server::checks));
            let declined =
                site.and_then(Result::ok).is_some_and(|site| git_hook::is_declined(&site).unwrap_or(false));
            let configured = shown.as_ref().is_some_and(|settings| settings.configured);
            if args.fix {
                match fix(&checkout, configured && !declined) {
                    Ok(done) => fixed = done,
                    Err(error) => checks.push(Check::of_error("fix", &error)),
                }
            }
            checks.extend(entries::checks(&checkout));
            checks.extend(guards::checks(&checkout, shown.as_ref()));
            checks.push(binary());
            checks.extend(git_hook_checks(&checkout, configured, declined));
        }
    }
    checks.push(recent_faults());

    let settings = shown.map(|settings| settings.report()).unwrap_or_default();
    if args.json {
        let setting =
            |(name, value, source)| serde_json::json!({ "name": name, "value": value, "source": source });
        print_json(
            out,
            &serde_json::json!({ "checks": checks, "fixed": fixed, "settings": settings.into_iter().map(setting).collect::<Vec<_>>() }),
        )?;
    } else {
        print(&checks, &fixed, &settings, out)?;
    }
    Ok(if checks.iter().any(|check| check.status == Status::Fail) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn fix(checkout: &Checkout, wants_git_hook: bool) -> Result<Vec<String>> {
    let mut fixed = Vec::new();
    if binary().status != Status::Ok {
        Home::keep_link()?;
        fixed.push("Linked this binary into ~/.agentmash/bin.".to_owned());
    }
    let site = hooks_site(checkout);
    // A hook that is only absent is not added against the person's choice, or where nothing is set up.
    let is_damage = |finding: &hooks::Finding| finding.repairable && finding.name != "git-hook";
    if wants_git_hook || hooks::inspect(&site)?.findings.iter().any(is_damage) {
        fixed.extend(hooks::repair(&site)?);
    }
    Ok(fixed)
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

fn settings_check(settings: &Settings) -> Check {
    if settings.disabled {
        Check::warn(
            "settings",
            "AGENTMASH_DISABLE is on, so hooks neither advise nor report.",
            "Unset it where the list below says that it is set.",
        )
    } else if !settings.configured && entries::is_logged_in() {
        Check::ok("settings", format!("There is no {CONFIG_PATH}, so the defaults apply."))
    } else if !settings.configured {
        Check::warn("settings", format!("There is no {CONFIG_PATH}."), "Run `agentmash init`.")
    } else {
        Check::ok("settings", format!("{CONFIG_PATH} reads well."))
    }
}

fn room(site: &Result<Site>) -> Check {
    match site.as_ref().map(|site| (site, site.room.verify())) {
        Ok((site, Ok(format))) => {
            Check::ok("room", format!("{} is sound (format {format}).", site.room.path.display()))
        }
        Ok((_, Err(error))) => Check::of_error("room", &error),
        Err(error) => Check::of_error("room", error),
    }
}

/// Editors and git clients that are started from a desktop have a bare `PATH`, and find the binary by its link.
fn binary() -> Check {
    let fix = "Run `agentmash doctor --fix`.";
    let Some(link) = Home::link() else {
        return Check::fail("binary", "There is no home directory.", "Set HOME.");
    };
    let version = Command::new(&link).arg("--version").stdin(Stdio::null()).output();
    match version.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned()) {
        Ok(version) if version == concat!("agentmash ", env!("CARGO_PKG_VERSION")) => {
            Check::ok("binary", format!("Hooks find it at {}, even with a bare PATH.", link.display()))
        }
        Ok(version) => Check::warn(
            "binary",
            format!("{} is not this binary: it says \"{version}\".", link.display()),
            fix,
        ),
        Err(error) => {
            let message = format!(
                "{} does not run ({error}), so an editor or git client with a bare PATH would miss agentmash.",
                link.display()
            );
            Check::warn("binary", message, fix)
        }
    }
}

fn git_hook_checks(checkout: &Checkout, configured: bool, declined: bool) -> Vec<Check> {
    let report = match hooks::inspect(&hooks_site(checkout)) {
        Ok(report) => report,
        Err(error) => return vec![Check::of_error("git-hook", &error.into())],
    };
    let is_only_absent =
        report.findings.iter().all(|finding| finding.severity == Severity::Ok || finding.name == "git-hook");
    let check = |mut finding: hooks::Finding| {
        let status = match finding.severity {
            Severity::Ok => Status::Ok,
            Severity::Warn => Status::Warn,
            Severity::Fail => Status::Fail,
        };
        if declined && finding.name == "git-hook" && !report.runs {
            let message = "There is no post-commit hook, by your choice. Commits are noticed the next time agentmash runs.";
            return Check::warn(finding.name, message, "`agentmash git-hook install` adds it.");
        }
        if !configured
            && is_only_absent
            && finding.name == "git-hook"
            && !report.runs
            && entries::is_logged_in()
        {
            let message = "There is no post-commit hook. Commits are noticed the next time agentmash runs.";
            return Check::warn(finding.name, message, "`agentmash git-hook install` adds it.");
        }
        if configured && is_only_absent && finding.name == "git-hook" && finding.repairable {
            finding.message += " The settings come with a clone or a pull, but a git hook does not.";
        }
        Check { name: finding.name.to_owned(), status, message: finding.message, fix: finding.fix }
    };
    report.findings.iter().cloned().map(check).collect()
}

fn recent_faults() -> Check {
    let now = clock::now();
    let faults = faults::since(now - DAY);
    let Some((file, last)) = faults.last() else {
        return Check::ok("hook-faults", "No hook has failed in the last day.");
    };
    let message = format!(
        "Hooks logged {} in the last day, so advice or reports may be missing. The last was `{}` in {}, {}: {}",
        count(faults.len(), "fault"),
        last.hook,
        last.dir.display(),
        ago(now - last.ts),
        last.message
    );
    Check::warn(
        "hook-faults",
        message,
        format!("Mend the cause. All of them are in {}, which you may then delete.", file.display()),
    )
}

fn print(
    checks: &[Check],
    fixed: &[String],
    settings: &[(String, String, String)],
    out: &mut dyn Write,
) -> Result<()> {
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
    if !settings.is_empty() {
        writeln!(out, "\n{}", style::strong("Settings"))?;
    }
    let width = settings.iter().map(|(name, ..)| name.len()).max().unwrap_or(0);
    for (name, value, source) in settings {
        writeln!(out, "  {name:width$}  {}  {}", printable(value), style::faint(printable(source)))?;
    }
    Ok(())
}
