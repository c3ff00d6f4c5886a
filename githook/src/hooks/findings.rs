//! What `doctor` says about the git hook.

use super::config::Registration;
use super::file::HookFile;
use super::folder::{Folder, Local};
use super::ledger::Deed;
use super::manager::Manager;
use super::shim::{Shim, renewed};
use super::survey::Survey;
use super::way::{self, Way};
use super::{Finding, Report, Severity, exclude, husky, version};
use crate::{Checkout, Result};

const INSTALL: &str = "Run `agentmash git-hook install`.";
const REPAIR: &str = "Run `agentmash doctor --fix`.";

/// Changes nothing, and runs no hook.
pub fn inspect(checkout: &Checkout) -> Result<Report> {
    let survey = Survey::take(checkout)?;
    let ways = survey.running_ways();
    let way = way::choose(&survey.facts(false));
    let mut doctor = Doctor { survey: &survey, way, runs: !ways.is_empty(), findings: Vec::new() };
    doctor.directory();
    doctor.running(&ways);
    doctor.config_hook();
    for dir in survey.nearby_dirs() {
        let folder = Folder::read(&dir);
        doctor.shim(&folder)?;
        doctor.displaced(&folder);
        doctor.local(&folder);
    }
    doctor.hiding()?;
    doctor.lfs();
    Ok(Report {
        hooks_dir: survey.hooks.as_ref().map(|folder| folder.dir.clone()),
        scope: survey.config.hooks_path().map(|entry| entry.scope.clone()),
        manager: survey.manager.map(|manager| manager.name().to_owned()),
        how: ways.into_iter().next(),
        findings: doctor.findings,
    })
}

enum Remedy {
    Nothing,
    /// A repair does it, whether or not there is a way in.
    Tidy,
    /// Installing again does it, where there is a way in.
    Install,
    ByHand(String),
}

struct Doctor<'a> {
    survey: &'a Survey<'a>,
    way: Way,
    runs: bool,
    findings: Vec<Finding>,
}

impl Doctor<'_> {
    fn add(&mut self, name: &'static str, severity: Severity, message: String, remedy: Remedy) {
        let (fix, repairable) = match (remedy, self.way) {
            (Remedy::Nothing, _) => (None, false),
            (Remedy::Tidy, _) => (Some(REPAIR.to_owned()), true),
            (Remedy::Install, Way::Refuse(obstacle)) => (Some(self.survey.explain(obstacle).1), false),
            (Remedy::Install, _) => (Some(INSTALL.to_owned()), true),
            (Remedy::ByHand(fix), _) => (Some(fix), false),
        };
        self.findings.push(Finding { name, severity, message, fix, repairable });
    }

    /// A broken way in is only clutter while another one works.
    fn broken(&self) -> Severity {
        if self.runs { Severity::Warn } else { Severity::Fail }
    }

    fn directory(&mut self) {
        let dir = self.survey.describe_dir();
        let message = match (&self.survey.hooks, self.survey.manager) {
            (None, _) => format!("Git runs no hook file, because the hooks directory is {dir}."),
            (Some(folder), _) if !folder.dir.exists() => format!("The hooks directory {dir} does not exist."),
            (Some(_), Some(manager)) => {
                format!("The hooks directory is {dir}, managed by {}.", manager.name())
            }
            (Some(_), None) => format!("The hooks directory is {dir}, with no hook manager."),
        };
        self.add("git-hooks-directory", Severity::Ok, message, Remedy::Nothing);
    }

    fn running(&mut self, ways: &[String]) {
        if let Some(how) = ways.first() {
            self.add("git-hook", Severity::Ok, format!("The git hook is installed. {how}"), Remedy::Nothing);
        } else {
            let mut message = "Git does not run agentmash after a commit here.".to_owned();
            if let Way::Refuse(obstacle) = self.way {
                message = format!("{message} {}", self.survey.explain(obstacle).0);
            }
            self.add("git-hook", Severity::Warn, message, Remedy::Install);
        }
        if ways.len() > 1 {
            let message = format!("Each commit runs agentmash more than once. {}", ways.join(" "));
            let shim_dir = self.survey.running_shim().and_then(|shim| shim.path.parent());
            let remedy =
                if self.survey.config_hook_runs() || shim_dir.is_some_and(|dir| self.survey.owns(dir)) {
                    Remedy::Install
                } else {
                    Remedy::ByHand("Remove the line that was added by hand.".to_owned())
                };
            self.add("git-hook-duplicate", Severity::Warn, message, remedy);
        }
    }

    fn config_hook(&mut self) {
        let survey = self.survey;
        match survey.config.registration() {
            Registration::Absent => {}
            Registration::Damaged => {
                let message =
                    "The hook.agentmash section of the repository's config is incomplete or was changed.";
                self.add("git-hook-config", Severity::Fail, message.to_owned(), Remedy::Tidy);
            }
            Registration::Complete if !survey.version.has_config_hooks() => {
                let message =
                    format!("The git on PATH is {}, which ignores the config hook.", survey.version);
                self.add("git-hook-older-git", self.broken(), message, Remedy::Install);
            }
            Registration::Complete if survey.config.is_outdated() => {
                let message = "The config hook is from an earlier release.".to_owned();
                self.add("git-hook-outdated", Severity::Warn, message, Remedy::Install);
            }
            Registration::Complete => {
                let older = version::older_gits();
                let gits: Vec<_> =
                    older.iter().map(|(git, version)| format!("{} ({version})", git.display())).collect();
                if !gits.is_empty() && survey.config_hook_runs() {
                    let message = format!(
                        "Git before 2.54 ignores the config hook, so a commit made with {} is seen only at the next \
                         agentmash run.",
                        gits.join(" or ")
                    );
                    let fix = "Point your editor and git clients at git 2.54 or later, or run `agentmash git-hook \
                               install` with the older git first on PATH to use a hook file.";
                    self.add("git-hook-older-git", Severity::Warn, message, Remedy::ByHand(fix.to_owned()));
                }
            }
        }
    }

    /// A hook in the place where git or a manager would run it.
    fn shim(&mut self, folder: &Folder) -> Result<()> {
        let survey = self.survey;
        let slot = folder.slot();
        let path = slot.path.display();
        let reachable = survey.hooks.iter().chain(&survey.husky).any(|used| used.dir == folder.dir);
        let is_run = survey.running_files().iter().any(|file| file.path == slot.path);
        let changeable = survey.owns(&folder.dir) && !(slot.is_ours() && survey.is_tracked(&slot.path));
        let chmod = |file: &HookFile| format!("Run `chmod +x {}`.", file.path.display());
        let remedy = |by_hand: String| if changeable { Remedy::Install } else { Remedy::ByHand(by_hand) };
        if reachable && slot.calls_client() && !is_run && !slot.executable {
            let message = format!("{path} has the agentmash line, but is not executable, so git skips it.");
            self.add("git-hook-run-bit", self.broken(), message, Remedy::ByHand(chmod(slot)));
        } else if !slot.is_ours() {
            return Ok(());
        } else if !reachable {
            let message =
                format!("Git never runs the shim {path}: the hooks directory is {}.", survey.describe_dir());
            self.add("git-hook-unreachable", self.broken(), message, remedy(format!("Remove {path}.")));
        } else if slot.shim == Some(Shim::Node) {
            let message = format!("{path} is the Node client's shim, which does not run this agentmash.");
            let by_hand = "Run `agentmash git-hook install --force-hooks-path`.".to_owned();
            self.add("git-hook-node-shim", self.broken(), message, remedy(by_hand));
        } else if !is_run {
            let culprit = if slot.executable { &folder.hook } else { slot };
            let message = format!("{} is not executable, so git skips it.", culprit.path.display());
            self.add("git-hook-run-bit", self.broken(), message, remedy(chmod(culprit)));
        } else if changeable && slot.text != folder.wanted_shim() {
            let message = match renewed(&slot.text) == slot.text {
                true => format!("post-commit.local has changed since the shim {path} was fitted to it."),
                false => format!("The shim {path} is from an earlier release."),
            };
            self.add("git-hook-outdated", Severity::Warn, message, Remedy::Install);
        } else if survey.shows_in_status(&slot.path)? {
            let fix = format!("Remove the .gitignore rule that brings {path} back, then install again.");
            let message = format!("{path} shows in `git status`.");
            self.add("git-hook-visible", Severity::Warn, message, Remedy::ByHand(fix));
        }
        Ok(())
    }

    /// A shim that something moved, overwrote or deleted.
    fn displaced(&mut self, folder: &Folder) {
        let slot = folder.slot();
        let culprit = folder.hook.manager().map_or("Something", Manager::name);
        let stray = folder.shims().find(|shim| shim.path != slot.path);
        if let Some(stray) = stray.filter(|_| self.survey.owns(&folder.dir)) {
            let message =
                format!("{culprit} moved the shim to {}, where it does not run.", stray.path.display());
            self.add("git-hook-moved", self.broken(), message, Remedy::Tidy);
        } else if !slot.is_ours() && !self.runs && self.survey.ledger.has(Deed::Placed, &folder.dir) {
            let deed = if slot.is_foreign() { "overwrote" } else { "deleted" };
            let message = format!("{culprit} {deed} the shim {}.", slot.path.display());
            self.add("git-hook-overwritten", Severity::Fail, message, Remedy::Install);
        }
    }

    fn local(&mut self, folder: &Folder) {
        let path = folder.local.path.display();
        let is_run = self.survey.running_files().iter().any(|file| file.path == folder.local.path);
        let (message, remedy) = match folder.local_state(&self.survey.ledger) {
            Local::Absent => return,
            Local::Chained if folder.local.executable => return,
            Local::Chained => {
                let message = format!("Your own hook {path} is not executable, so it does not run.");
                return self.add("git-hook-local-run-bit", Severity::Ok, message, Remedy::Nothing);
            }
            // A hook may have a `.local` convention of its own.
            Local::Taken if folder.hook.is_foreign() && folder.hook.text.contains(".local") => return,
            Local::Superseded if is_run => (format!("{path} runs its manager a second time."), Remedy::Tidy),
            Local::Superseded => {
                (format!("{path} is a leftover of a hook that its manager has written afresh."), Remedy::Tidy)
            }
            Local::Orphaned => {
                (format!("Your own hook {path} no longer runs: the shim is gone."), Remedy::Tidy)
            }
            Local::Taken => {
                let fix =
                    format!("Call it from {} or move it there, or delete it.", folder.hook.path.display());
                (format!("Nothing runs {path}."), Remedy::ByHand(fix))
            }
        };
        self.add("git-hook-stranded", Severity::Warn, message, remedy);
    }

    /// An entry of ours in `info/exclude` that keeps a hook of the team's from git, or will.
    fn hiding(&mut self) -> Result<()> {
        let survey = self.survey;
        let is_in_the_way = |scripts: &&Folder| {
            scripts.hook.is_ours()
                && husky::was_placed_among_scripts(&scripts.dir, &survey.ledger)
                && !survey.is_tracked(&scripts.hook.path)
        };
        if exclude::lists_more_than(&survey.checkout.common_dir, &survey.files_to_hide())? {
            let list = survey.checkout.common_dir.join("info/exclude");
            let message = format!("{} hides a post-commit hook that is no longer the shim.", list.display());
            self.add("git-hook-hiding", Severity::Fail, message, Remedy::Tidy);
        } else if let Some(scripts) = survey.husky.as_ref().filter(is_in_the_way) {
            let path = scripts.hook.path.display();
            let message = format!("The shim {path} would hide a husky script of that name from git.");
            self.add("git-hook-hiding", Severity::Warn, message, Remedy::Install);
        }
        Ok(())
    }

    fn lfs(&mut self) {
        let Some(hook) = self.survey.hooks.as_ref().map(|folder| &folder.hook) else { return };
        if !self.survey.uses_lfs || !hook.is_ours() {
            return;
        }
        let path = hook.path.display();
        let message =
            format!("This repository uses git-lfs, and `git lfs install` fails while the shim is at {path}.");
        let fix = "Run `agentmash git-hook uninstall`, `git lfs install`, then `agentmash git-hook install`; both \
                   hooks then run. Git 2.54 or later has no such clash.";
        let remedy = if self.way == Way::Config { Remedy::Install } else { Remedy::ByHand(fix.to_owned()) };
        self.add("git-hook-lfs", Severity::Warn, message, remedy);
    }
}
