//! Judging commits by the gate's settings, which are always read from git and never from a working tree.

pub mod checks;
pub mod symbols;

use analysis::gate::{self, Evidence, Policy};
use anyhow::{Context, Result, anyhow, ensure};
use githook::gate::{Store, Verifier};
use githook::{ObjectId, object_id};

use crate::base::failure::failure;
use crate::base::settings::CONFIG_PATH;

/// What one commit requires of whatever lands on it.
#[derive(Clone)]
pub struct Terms {
    pub policy: Policy,
    /// The text of its allowed-signers file.
    pub signers: String,
}

impl Terms {
    /// `tree` may be a commit.
    pub fn of(store: &Store, tree: ObjectId) -> Result<Self> {
        let file = |path: &str| store.file(tree, path)?.ok_or_else(|| anyhow!("there is no file {path}"));
        let members = agents::jsonc::members(&file(CONFIG_PATH)?).context(CONFIG_PATH)?;
        let gate = members.iter().rfind(|member| member.name == "gate");
        let gate = gate.ok_or_else(|| anyhow!("{CONFIG_PATH} has no `gate`"))?;
        let policy = Policy::read(&gate.value).map_err(|cause| anyhow!("{CONFIG_PATH}: {cause}"))?;
        let signers = file(&policy.signers)?;
        ensure!(gate::lists_a_key(&signers), "{} lists no key", policy.signers);
        Ok(Self { policy, signers })
    }

    /// The terms of trunk, for a command that cannot go on without them.
    pub fn of_trunk(store: &Store, trunk: &str, tip: ObjectId) -> Result<Self> {
        Self::of(store, tip).map_err(|cause| {
            let fix = format!("Put `gate` in {CONFIG_PATH} and list the signers, and push both to trunk before the gate is installed.");
failure(format!("{trunk} has no usable gate at {}: {cause:#}", short(tip)), fix)
        })
    }
}

pub fn short(id: ObjectId) -> String {
    id.to_hex_with_len(10).to_string()
}

/// A landing whose evidence holds.
pub struct Passed {
    pub signer: String,
    pub key: String,
    /// What it requires of the next one.
    pub terms: Terms,
}

pub struct Judge<'a> {
    pub store: &'a Store,
    /// The full name of trunk's ref.
    pub trunk: &'a str,
    /// When the signer's key has to be valid. A commit's own date is the pusher's word, so the gate uses now.
    pub time: Option<String>,
}

impl Judge<'_> {
    /// Whether one commit meets all of `earlier` terms. It also has to pass any check that it adds, and to leave
    /// usable settings, so that it cannot close trunk to everyone.
    pub fn landing(&self, id: ObjectId, earlier: &[&Terms]) -> Result<Passed> {
        let name = short(id);
        let commit = self.store.commit(id)?;
        let evidence = Evidence::read(&commit.message).map_err(|flaw| anyhow!("{name} {flaw}"))?;
        let vouches = |policies: Vec<&Policy>| {
            let verdict = evidence.statement.vouches_for(&commit, self.trunk, &gate::required(policies));
            verdict.map_err(|flaw| anyhow!("{name} {flaw}"))
        };
        vouches(earlier.iter().map(|terms| &terms.policy).collect())?;
        let (verifier, signer) = (Verifier::of(self.store)?, &evidence.statement.signer);
        let mut key = None;
        for (at, terms) in earlier.iter().enumerate() {
            if at == 0 || terms.signers != earlier[0].signers {
                let list = &terms.policy.signers;
                let unsigned = || {
                    anyhow!("{name} has no valid signature by a key that trunk's {list} listed for {signer}")
                };
                key = Some(
                    verifier.verify(&evidence, &terms.signers, self.time.as_deref())?.ok_or_else(unsigned)?,
                );
            }
        }
        let terms =
            Terms::of(self.store, id).with_context(|| format!("{name} would leave no usable gate"))?;
        vouches(vec![&terms.policy])?;
        Ok(Passed { signer: signer.clone(), key: key.context("no list of signers applies")?, terms })
    }

    /// Whether trunk may move from `before`, which has the terms `first`, to `after`. Gives each landing with its
    /// signer.
    pub fn push(&self, first: &Terms, before: ObjectId, after: ObjectId) -> Result<Vec<(ObjectId, String)>> {
        let is_forward = self.store.is_in(before, after)?;
        ensure!(is_forward, "{} lacks commits that trunk has, and trunk is never rewound", short(after));
        let (mut tip, mut latest, mut landed) = (before, first.clone(), Vec::new());
        for id in self.store.line(before, after)? {
            let parent = self.store.commit(id)?.parents.first().and_then(|parent| object_id(parent));
            ensure!(parent == Some(tip), "{} was not made on top of trunk's {}", short(id), short(tip));
            let passed = self.landing(id, &[first, &latest])?;
            landed.push((id, passed.signer));
            (tip, latest) = (id, passed.terms);
        }
        ensure!(tip == after, "the commits that lead to {} could not be listed", short(after));
        Ok(landed)
    }
}
