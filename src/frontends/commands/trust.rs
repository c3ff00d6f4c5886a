//! `agentmash trust`

use std::io::Write;

use anyhow::Result;

use super::RepoArg;
use super::rules::print_rule;
use crate::base::home::Home;
use crate::services::rules::checked;
use crate::services::rules::trust::Trust;
use crate::workspace::settings_of;

/// Let this repository's rules, as they are now, run on this machine
#[derive(clap::Args)]
pub struct Args {
    /// Take back everything that was accepted in this repository
    #[arg(long)]
    revoke: bool,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let checkout = repo_arg.checkout()?;
    let trust = Trust::of(&Home::find()?, &checkout);
    if args.revoke {
        let was_trusted = trust.revoke()?;
        let said =
            if was_trusted { "This repository's rules no longer run." } else { "Nothing was trusted here." };
        return Ok(writeln!(out, "{said}")?);
    }
    let Some(written) = settings_of(&checkout)?.rules else {
        return Ok(writeln!(out, "This repository has no rules, so there is nothing to trust.")?);
    };
    let rules = checked(&written)?;
    rules.iter().try_for_each(|rule| print_rule(rule, out))?;
    trust.accept(&written)?;
    trust.note_seen(&checkout.top, &written)?;
    let number = analysis::text::count(rules.len(), "rule");
    writeln!(out, "\nTrusted {number}. A rule that is added or changed needs `agentmash trust` again.")?;
    if rules.iter().any(|rule| rule.run.is_some()) {
        writeln!(
            out,
            "Their commands run as you, outside any agent's sandbox. A script that one calls can change unnoticed."
        )?;
    }
    Ok(())
}
