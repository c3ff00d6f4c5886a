//! The verdicts that a member's machine sends with a footprint, where a server could not work them out or would be wrong.
//!
//! A server has no repository. It cannot relate two different bases, and knows nothing of trunk or of merge drivers.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::reported::Reported;
use super::{Act, Holder, Place, Verdict, clash, footprints};
use crate::diff;
use crate::footprint::Shape;
use crate::merge::Rules;
use crate::picture::Kind;

/// The most findings of one record, and the most ranges of one finding.
pub const MAX_FINDINGS: usize = 32;
const MAX_RANGES: usize = 16;

/// It holds for as long as its record is the file's newest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub against: Against,
    pub verdict: Verdict,
    pub kind: Kind,
    /// One-based and inclusive.
    pub lines: Vec<[u32; 2]>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Against {
    /// By its short name.
    Trunk(String),
    /// Stands for another checkout's footprint, so that the finding lapses when that changes.
    Work(String),
}

impl Against {
    pub fn work(tree: &Reported<'_>) -> Self {
        let state = format!(
            "{:?} {:?} {:?}",
            tree.newest.checkout_id.as_deref(),
            tree.moved_to(),
            tree.bases().last()
        );
        Self::Work(format!("{:016x}", xxh3_64(state.as_bytes())))
    }
}

impl Finding {
    /// With no `holder` there is nothing to merge. `line_count` is that of our file.
    fn of(against: Against, holder: Option<&Holder>, line_count: u32) -> Self {
        let Some(holder) = holder else {
            return Self { against, verdict: Verdict::Clean, kind: Kind::SameLines, lines: Vec::new() };
        };
        let kind = match (&holder.act, holder.clash.kind) {
            _ if holder.act == Act::Deleted || holder.clash.we_delete => Kind::Delete,
            (Act::Created, _) | (_, Some(clash::Kind::BothAdd)) => Kind::BothAdd,
            (Act::Moved(_), None) => Kind::Move,
            _ => Kind::SameLines,
        };
        let lines =
            holder.clash.at.iter().take(MAX_RANGES).map(|lines| diff::numbered(lines, line_count)).collect();
        Self { against, verdict: holder.verdict, kind, lines }
    }
}

/// What a server has to be told about `ours`, given the `others` that it knows of and the `holders` that this machine finds.
pub fn findings(
    ours: &Reported<'_>,
    others: &[Reported<'_>],
    holders: &[Holder],
    trunk: Option<&str>,
    line_count: u32,
) -> Vec<Finding> {
    let on_trunk =
        holders.iter().find(|holder| holder.place == Place::Trunk && holder.verdict == Verdict::Conflict);
    let mut found = Vec::from_iter(
        trunk
            .zip(on_trunk)
            .map(|(name, it)| Finding::of(Against::Trunk(name.to_owned()), Some(it), line_count)),
    );
    for other in others {
        let is_its_branch = |label: &String| {
            let short = label.split_once('/').map(|(_, short)| short);
            other.newest.branch.as_deref().is_some_and(|branch| label == branch || short == Some(branch))
        };
        let elsewhere =
            || holders.iter().filter(|holder| !matches!(holder.place, Place::Here | Place::Trunk));
        let on_its_branch = |holder: &&Holder| holder.branch.iter().chain(&holder.also_on).any(is_its_branch);
        let in_its_checkout = |holder: &&Holder| {
            holder.checkout == other.newest.checkout_id
                && (on_its_branch(holder) || other.newest.branch.is_none())
        };
        let holder = elsewhere().find(in_its_checkout).or_else(|| elsewhere().find(on_its_branch));
        let finding = Finding::of(Against::work(other), holder, line_count);
        let by_itself =
            footprints::merge(Rules::default(), ours, other).map_or(Verdict::Clean, |(verdict, _)| verdict);
        found
            .extend((finding.verdict != by_itself && finding.verdict != Verdict::Unknown).then_some(finding));
    }
    found.truncate(MAX_FINDINGS);
    found
}

/// What either tree's machine has found about the two. The graver counts, since it may have seen more of trunk.
pub(super) fn between<'a>(a: &Reported<'a>, b: &Reported<'a>) -> Option<&'a Finding> {
    let of = |one: &Reported<'a>, other: &Reported<'a>| {
        let against = (!one.file.verdicts.is_empty()).then(|| Against::work(other))?;
        one.file.verdicts.iter().find(|finding| finding.against == against)
    };
    of(b, a).into_iter().chain(of(a, b)).max_by_key(|finding| finding.verdict)
}

/// The kind of a conflict that footprints show at these `lines` of their base.
pub(super) fn kind_of(trees: [&Reported<'_>; 2], lines: &[diff::Lines]) -> Kind {
    let is_deleted = |tree: &&Reported<'_>| {
        tree.moved_to().is_none() && tree.bases().last().is_some_and(|base| base.shape == Shape::Deleted)
    };
    match lines {
        _ if trees.iter().any(is_deleted) => Kind::Delete,
        [] if trees.iter().any(|tree| tree.moved_to().is_some()) => Kind::Move,
        [_, ..] if lines.iter().all(|lines| lines.is_empty()) => Kind::BothAdd,
        _ => Kind::SameLines,
    }
}
