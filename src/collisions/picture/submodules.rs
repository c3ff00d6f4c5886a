//! Sides that point one submodule at different commits.

use std::collections::BTreeMap;

use analysis::collision::Verdict;
use analysis::picture::{Kind, Meeting};
use anyhow::Result;
use githook::{Checkout, ObjectId, Repo};

use super::found::Found;
use super::merges::Ancestry;
use super::work::Work;
use crate::workspace::Workspace;

pub fn compare(
    workspace: &Workspace,
    works: &[Work],
    ancestry: &Ancestry<'_>,
    found: &mut Found,
) -> Result<()> {
    let mut holders = BTreeMap::<&String, Vec<usize>>::new();
    for (at, work) in works.iter().enumerate() {
        work.submodules.iter().for_each(|change| holders.entry(&change.path).or_default().push(at));
    }
    for (path, mut holders) in holders {
        holders.extend(works.iter().position(|work| work.side.is_trunk()));
        let inner = Checkout::at(&workspace.checkout().top.join(path)).and_then(|it| Repo::open(it).ok());
        for (nth, &b) in holders.iter().enumerate() {
            for &a in &holders[..nth] {
                if let Some(kind) = clash([&works[a], &works[b]], path, ancestry, inner.as_ref())? {
                    found.add([a, b], Meeting::new(path, Verdict::Conflict, kind));
                }
            }
        }
    }
    Ok(())
}

/// Git takes the later of two commits if it has the submodule, as `inner`, and finds there that one follows the other.
fn clash(
    [a, b]: [&Work; 2],
    path: &str,
    ancestry: &Ancestry<'_>,
    inner: Option<&Repo>,
) -> Result<Option<Kind>> {
    let Some((one, other)) = a.tip.zip(b.tip) else { return Ok(None) };
    let base = ancestry.bases((&a.repo, one), (&b.repo, other))?.first().copied();
    let base = a.repo.submodule_at(base, path)?;
    let (ours, theirs) = (a.repo.submodule_at(a.tip, path)?, b.repo.submodule_at(b.tip, path)?);
    let leads_to = |from: ObjectId, to: ObjectId| {
        let inner = inner.filter(|inner| inner.has(from) && inner.has(to));
        inner.is_some_and(|inner| inner.merge_bases(&[from], inner, to).is_ok_and(|bases| bases == [from]))
    };
    Ok(match (base, ours, theirs) {
        _ if ours == theirs || base == ours || base == theirs => None,
        (None, ..) => Some(Kind::BothAdd),
        (Some(base), Some(ours), Some(theirs)) => {
            let goes_on = |first, last| leads_to(base, first) && leads_to(first, last);
            (!goes_on(ours, theirs) && !goes_on(theirs, ours)).then_some(Kind::SameLines)
        }
        _ => Some(Kind::Delete),
    })
}
