//! `agentmash gate`

use std::io::Write;

use analysis::text::printable;
use anyhow::{Result, bail};
use githook::gate::Store;
use githook::hooks::{self, Installation};
use githook::{Branch, ObjectId, Repo, object_id};

use super::RepoArg;
use crate::base::failure::failure;
use crate::services::gate::{Judge, Terms, short};

/// Keep whatever lacks signed evidence of its checks off trunk
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add the gate to a bare repository, beside any pre-receive hook that it has
    Install {
        /// The branch to guard [default: the repository's HEAD]
        #[arg(long, value_name = "BRANCH")]
        trunk: Option<String>,
    },
    /// Remove the gate, and put back the hook that was there
    Uninstall,
    /// Judge one move of trunk, as the hook does
    Verify {
        /// Trunk's commit before the push, whose settings and signers apply
        before: String,
        /// Trunk's commit after the push
        #[arg(default_value = "HEAD")]
        after: String,
        /// The branch that was pushed to [default: the remote's HEAD, or a bare repository's own]
        #[arg(long, value_name = "BRANCH")]
        trunk: Option<String>,
    },
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let store = Store::receiving(&repo_arg.dir()?);
    let outcome = match &args.action {
        Action::Verify { before, after, trunk } => {
            return verify(&store, &trunk_ref(repo_arg, &store, trunk.as_deref())?, [before, after], out);
        }
        _ if !store.is_bare()? => {
            let cause = format!("{} is not a bare repository", repo_arg.dir()?.display());
            bail!(failure(cause, "Run this in the repository that people push to, or name it with --repo."));
        }
        Action::Install { trunk } => {
            let trunk = store.target(&trunk_ref(repo_arg, &store, trunk.as_deref())?)?;
            let tip = store.resolve(&trunk)?;
            let tip =
                tip.ok_or_else(|| failure(format!("there is no {trunk}"), "Push it, or use --trunk."))?;
            // The hook makes no exception for a first push, so trunk has to be ready for it.
            Terms::of_trunk(&store, &trunk, tip)?;
            let program = crate::base::program::lasting_path()?;
            hooks::gate::install(&store, &program, &trunk)?
        }
        Action::Uninstall => hooks::gate::uninstall(&store)?,
    };
    match outcome {
        Installation::Done { how, .. } => Ok(writeln!(out, "{}", printable(&how))?),
        Installation::Refused { why, advice } => Err(failure(why, advice)),
    }
}

/// The `trunk` setting is not asked, because in CI the working tree is the very thing being judged.
fn trunk_ref(repo_arg: &RepoArg, store: &Store, named: Option<&str>) -> Result<String> {
    match named {
        Some(name) if name.starts_with("refs/") => Ok(name.to_owned()),
        Some(name) => Ok(Branch::local_ref(name)),
        None if store.is_bare()? => Ok(store.target("HEAD")?),
        None => match Repo::open(repo_arg.checkout()?)?.trunk(None)? {
            Some(trunk) => Ok(Branch::local_ref(trunk.short())),
            None => Err(failure("no trunk was found", "Name it with --trunk.")),
        },
    }
}

fn verify(store: &Store, trunk: &str, [before, after]: [&str; 2], out: &mut dyn Write) -> Result<()> {
    let commit = |revision: &str, never: &str| -> Result<ObjectId> {
        if object_id(revision).is_some_and(|id| id.is_null()) {
            let fix = "To do that on purpose, run `agentmash gate uninstall` on the server first.";
            return Err(failure(format!("{trunk} is gated, and cannot be {never}"), fix));
        }
        let unknown =
            || failure(format!("there is no commit {revision} here"), "Fetch trunk's whole history.");
        store.resolve(revision)?.ok_or_else(unknown)
    };
    let (after, before) = (commit(after, "deleted")?, commit(before, "created by a push")?);
    let terms = Terms::of_trunk(store, trunk, before)?;
    let landed = Judge { store, trunk, time: None }.push(&terms, before, after).map_err(|cause| {
        let cause = format!("the gate of {trunk} refuses this push: {cause:#}");
        failure(cause, "Land your branch with `agentmash land`.")
    })?;
    if landed.is_empty() {
        writeln!(out, "{trunk} has not moved.")?;
    }
    for (id, signer) in landed {
        writeln!(out, "{} passed the gate, signed by {}.", short(id), printable(&signer))?;
    }
    Ok(())
}
