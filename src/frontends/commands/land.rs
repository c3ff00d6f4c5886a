//! `agentmash land`

use std::io::Write;
use std::time::Duration;

use analysis::gate::{self, Statement};
use analysis::text::printable;
use anyhow::{Result, ensure};
use githook::gate::{Merge, Scratch, Signer, Store, Upstream};
use githook::{ObjectId, Repo};

use super::{RepoArg, style};
use crate::base::failure::failure;
use crate::services::gate::checks::{self, Interrupt};
use crate::services::gate::symbols::Merged;
use crate::services::gate::{Judge, Terms, short};
use crate::workspace::settings_of;

/// How many times a landing is made before trunk counts as too busy.
const MAX_ATTEMPTS: usize = 5;
/// How long a push that holds the lock on trunk is given to finish moving it.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

struct Landing {
    repo: Repo,
    store: Store,
    upstream: Upstream,
    head: ObjectId,
    label: String,
    interrupt: Interrupt,
}

/// A closed pipe must not end a landing, least of all as a success.
fn say(out: &mut dyn Write, line: impl std::fmt::Display) {
    let _ = writeln!(out, "{line}").and_then(|()| out.flush());
}

pub fn run(repo_arg: &RepoArg, out: &mut dyn Write) -> Result<()> {
    let checkout = repo_arg.checkout()?;
    let (settings, store) = (settings_of(&checkout)?, Store::at(&checkout.top));
    let repo = Repo::open(checkout)?;
    let head = repo.head_of(&repo.checkout)?;
    let (Some(commit), Some(label)) = (head.commit, head.label()) else {
        return Err(failure("there is no commit to land", "Commit your work first."));
    };
    let upstream = upstream(&repo, settings.trunk.as_deref())?;
    if store.has_uncommitted_changes()? {
        say(out, style::caution("Your uncommitted changes are not part of this landing."));
    }
    Landing { repo, store, upstream, head: commit, label, interrupt: Interrupt::watch()? }.land(out)
}

fn upstream(repo: &Repo, configured: Option<&str>) -> Result<Upstream> {
    let remote = repo.remote();
    let remote =
        remote.ok_or_else(|| failure("there is no remote to land on", "Add one with `git remote add`."))?;
    // A trunk that was named but never fetched must not give way to the usual one.
    let found = repo.trunk(configured)?;
    let found = found.filter(|trunk| {
        configured.is_none_or(|name| [&trunk.name, trunk.label(), trunk.short()].contains(&name))
    });
    let tracked =
        found.as_ref().filter(|trunk| trunk.is_remote()).and_then(|trunk| trunk.label().split_once('/'));
    let remote = tracked.map_or(remote, |(remote, _)| remote.to_owned());
    let branch = found.as_ref().map(|trunk| trunk.short()).or(configured);
    let branch = branch.ok_or_else(|| failure("no trunk was found", "Name it with AGENTMASH_TRUNK."))?;
    Ok(Upstream { remote, branch: branch.trim_start_matches("refs/heads/").to_owned() })
}

impl Landing {
    fn trunk(&self) -> String {
        format!("{}/{}", self.upstream.remote, self.upstream.branch)
    }

    fn land(&self, out: &mut dyn Write) -> Result<()> {
        let (label, trunk) = (printable(&self.label), printable(&self.trunk()));
        let mut onto = self.store.fetch(&self.upstream)?;
        for attempt in 1..=MAX_ATTEMPTS {
            if self.store.is_in(self.head, onto)? {
                say(out, format!("Nothing to land: {trunk} has all of {label}."));
                return Ok(());
            }
            if attempt > 1 {
                say(out, format!("{trunk} moved. Starting over, attempt {attempt} of {MAX_ATTEMPTS}."));
            }
            say(out, format!("Merging {label} into {trunk} at {}.", short(onto)));
            let commit = self.prepare(onto, out)?;
            self.interrupt.check()?;
            if let Err(refusal) = self.store.push(&self.upstream, commit) {
                // Git words a lost race in many ways and languages, and a push can arrive though its answer is lost.
                let moved = || self.store.fetch(&self.upstream).ok().filter(|now| *now != onto);
                let moved_later = || {
                    std::thread::sleep(LOCK_PATIENCE);
                    moved()
                };
                match moved().or_else(moved_later) {
                    Some(now) if self.store.is_in(commit, now)? => {}
                    Some(now) => {
                        onto = now;
                        continue;
                    }
                    None => return Err(refused(&trunk, refusal)),
                }
            }
            say(out, format!("{} {label} on {trunk} as {}.", style::good("Landed"), short(commit)));
            return Ok(());
        }
        let cause = format!("{trunk} moved during each of {MAX_ATTEMPTS} attempts, and nothing was landed");
        Err(failure(cause, "Run `agentmash land` again when it is quieter."))
    }

    /// The checked and signed merge of this branch into `onto`.
    fn prepare(&self, onto: ObjectId, out: &mut dyn Write) -> Result<ObjectId> {
        let (store, trunk) = (&self.store, self.upstream.ref_name());
        let terms = Terms::of_trunk(store, &self.trunk(), onto)?;
        let signer = self.signer(&terms)?;
        let tree = match store.merge(onto, self.head)? {
            Merge::Tree(tree) => tree,
            Merge::Conflicts(paths) => {
                let cause = format!("{} conflicts with {} in {}", self.label, self.trunk(), paths.join(", "));
                return Err(failure(cause, self.merge_first()));
            }
        };
        let next = Terms::of(store, tree).map_err(|cause| {
            let cause = format!("the merge would leave no usable gate: {cause:#}");
            failure(cause, "Mend the gate's settings on your branch. Only the server can take the gate away.")
        })?;
        let (subject, parents) = (format!("Land {}", self.label), [onto, self.head]);
        let merge = store.write_merge(tree, parents, &subject)?;
        self.refuse_breaks(onto, merge)?;
        let required = gate::required([&terms.policy, &next.policy]);
        for check in &required {
            self.interrupt.check()?;
            let (name, command) = (printable(&check.name), printable(&check.command));
            say(out, format!("Checking {}: {command}", style::strong(name)));
            // Each check gets a tree of its own, so that none passes on what another left behind.
            checks::run(check, &Scratch::of(&self.repo.checkout, merge)?, &self.interrupt)?;
        }
        let evidence = signer.sign(Statement {
            subject,
            trunk: trunk.clone(),
            onto: onto.to_string(),
            merges: self.head.to_string(),
            tree: tree.to_string(),
            signer: signer.name.clone(),
            checks: required,
        })?;
        let commit = store.write_landing(tree, parents, &evidence.message())?;
        // A hosted remote has no hook, and would accept evidence that its CI then rejects.
        let verdict = Judge { store, trunk: &trunk, time: None }.landing(commit, &[&terms]);
        verdict.map_err(|cause| failure(format!("{cause:#}"), ask_to_be_listed(&terms)))?;
        Ok(commit)
    }

    fn refuse_breaks(&self, onto: ObjectId, merge: ObjectId) -> Result<()> {
        let base = self.store.merge_base(onto, self.head)?;
        self.store.fill_in(base, onto)?;
        self.store.fill_in(base, self.head)?;
        let merged = Merged::new(&self.repo, base, merge);
        let mut breaks = Vec::new();
        for (name, side, other) in [(&self.trunk(), onto, self.head), (&self.label, self.head, onto)] {
            breaks.extend(merged.broken_by(name, side, other)?);
        }
        breaks.dedup();
        let cause = format!("the merge is clean, but would break: {}", breaks.join("; "));
        ensure!(breaks.is_empty(), failure(cause, self.merge_first()));
        Ok(())
    }

    fn merge_first(&self) -> String {
        format!("Merge {} into your branch, mend that, and land again.", printable(&self.trunk()))
    }

    fn signer(&self, terms: &Terms) -> Result<Signer> {
        let signer = Signer::of(&self.store)?.ok_or_else(|| {
            let fix =
                "Set user.email, and run `git config user.signingKey ~/.ssh/id_ed25519.pub` for your key.";
            failure("git has no SSH key and email address to sign with", fix)
        })?;
        if signer.is_missing_from(&terms.signers)? {
            let cause = format!("{} on {} does not list {}", terms.policy.signers, self.trunk(), signer.name);
            return Err(failure(cause, ask_to_be_listed(terms)));
        }
        Ok(signer)
    }
}

fn ask_to_be_listed(terms: &Terms) -> String {
    let list = printable(&terms.policy.signers);
    format!("Ask someone who is listed to land a line with your user.email and public key in {list}.")
}

fn refused(trunk: &str, error: githook::Error) -> anyhow::Error {
    let githook::Error::Failed { message, .. } = &error else { return error.into() };
    let lines: Vec<String> = message.lines().map(|line| printable(line.trim_end())).collect();
    failure(format!("the push to {trunk} failed"), lines.join("\n"))
}
