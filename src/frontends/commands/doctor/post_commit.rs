//! The checks of the post-commit hook, which `githook` makes, put in terms of what the person has chosen.

use anyhow::Result;
use githook::Checkout;
use githook::hooks::{self, Finding, Severity};

use super::{Check, Status, entries};

/// The finding that says whether the hook runs at all.
const OVERALL: &str = "git-hook";

/// A hook that is only absent is added only when it `is_wanted`.
pub fn repair(checkout: &Checkout, is_wanted: bool) -> Result<Vec<String>> {
    let is_damage = |finding: &Finding| finding.repairable && finding.name != OVERALL;
    let is_due = is_wanted || hooks::inspect(checkout)?.findings.iter().any(is_damage);
    Ok(if is_due { hooks::repair(checkout)? } else { Vec::new() })
}

pub fn checks(checkout: &Checkout, configured: bool, declined: bool) -> Vec<Check> {
    let report = match hooks::inspect(checkout) {
        Ok(report) => report,
        Err(error) => return vec![Check::of_error(OVERALL, &error.into())],
    };
    let is_only_absent =
        report.findings.iter().all(|finding| finding.severity == Severity::Ok || finding.name == OVERALL);
    let is_optional = || declined || (!configured && is_only_absent && entries::is_logged_in());
    let check = |mut finding: Finding| {
        if finding.name == OVERALL && report.how.is_none() && is_optional() {
            let why = if declined { ", by your choice" } else { "" };
            let message = format!(
                "There is no post-commit hook{why}. Commits are noticed the next time agentmash runs."
            );
            return Check::warn(OVERALL, message, "`agentmash git-hook install` adds it.");
        }
        if finding.name == OVERALL && configured && is_only_absent && finding.repairable {
            finding.message += " The settings come with a clone or a pull, but a git hook does not.";
        }
        let status = match finding.severity {
            Severity::Ok => Status::Ok,
            Severity::Warn => Status::Warn,
            Severity::Fail => Status::Fail,
        };
        Check { name: finding.name.to_owned(), status, message: finding.message, fix: finding.fix }
    };
    report.findings.iter().cloned().map(check).collect()
}
