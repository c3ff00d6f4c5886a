//! `agentmash why`

use std::io::Write;
use std::process::ExitCode;

use analysis::gate::{Evidence, Statement};
use analysis::text::printable;
use anyhow::{Context, Result};
use githook::gate::Store;
use githook::{ObjectId, Repo};

use super::{RepoArg, style};
use crate::base::failure::failure;
use crate::services::gate::{Judge, Passed, Terms, short};
use crate::workspace::settings_of;

/// Show which checks passed when a commit landed, and who signed
#[derive(clap::Args)]
pub struct Args {
    /// A landing, or any commit that one brought to trunk
    commit: String,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let store = Store::at(&repo_arg.dir()?);
    let (trunk, tip) = trunk(repo_arg, &store)?;
    let unknown =
        || failure(format!("there is no commit {} here", args.commit), "Fetch it, or check its name.");
    let asked = store.resolve(&args.commit)?.ok_or_else(unknown)?;
    // Off trunk's own line, anyone can make a commit whose parent lists their key.
    let landing = store.arrival(asked, tip)?.ok_or_else(|| {
        failure(format!("{} is not on {trunk}", short(asked)), "Fetch, if it has landed since you last did.")
    })?;
    if landing != asked {
        writeln!(out, "{} came to {} with {}.", short(asked), printable(&trunk), short(landing))?;
    }
    let statement = match Evidence::read(&store.commit(landing)?.message) {
        Ok(evidence) => evidence.statement,
        Err(flaw) => {
            writeln!(out, "{} {flaw}.", short(landing))?;
            return Ok(ExitCode::FAILURE);
        }
    };
    let verdict = verify(&store, landing, &statement);
    let (checked, signed) = if verdict.is_ok() { ("passed", "signer") } else { ("claims", "claims") };
    let Statement { subject, trunk, onto, tree, signer, checks, .. } = &statement;
    writeln!(out, "{} {}", style::strong(short(landing)), printable(subject))?;
    let mut rows = vec![("onto", format!("{trunk} at {onto}")), ("tree", tree.clone())];
    rows.extend(checks.iter().map(|check| (checked, format!("{}: {}", check.name, check.command))));
    rows.push((signed, signer.clone()));
    for (name, value) in rows {
        writeln!(out, "  {name:<7} {}", printable(&value))?;
    }
    match &verdict {
        Ok(passed) => writeln!(out, "{} with {}.", style::good("Verified"), printable(&passed.key))?,
        Err(cause) => writeln!(out, "{} {}.", style::bad("Not verified:"), style::plain(cause))?,
    }
    Ok(super::exit_code(verdict.is_ok()))
}

fn trunk(repo_arg: &RepoArg, store: &Store) -> Result<(String, ObjectId)> {
    let found = if store.is_bare()? {
        Some(store.target("HEAD")?).zip(store.resolve("HEAD")?)
    } else {
        let checkout = repo_arg.checkout()?;
        let configured = settings_of(&checkout)?.trunk;
        Repo::open(checkout)?.trunk(configured.as_deref())?.map(|trunk| (trunk.label().to_owned(), trunk.tip))
    };
    found.ok_or_else(|| failure("no trunk was found", "Fetch it, or name it with AGENTMASH_TRUNK."))
}

/// Judges a landing as of its own day, since keys expire and trunks are renamed.
fn verify(store: &Store, landing: ObjectId, statement: &Statement) -> Result<Passed> {
    let parent = store.resolve(&format!("{landing}^"))?;
    let parent = parent.context("its parent, which lists the signers, is not in this clone")?;
    let terms = Terms::of(store, parent).context("its parent has no usable gate")?;
    Judge { store, trunk: &statement.trunk, time: Some(store.time_of(landing)?) }.landing(landing, &[&terms])
}
