//! What sides are called. A name is a side's branch, with no more added than tells it from the others.

use super::Side;
use crate::collision::Place;

/// Ever longer names for a side. The first is its branch without the remote.
fn names(side: &Side, short: Option<&str>) -> Vec<String> {
    let whose = match &side.place {
        Place::Checkout(folder) => Some(folder.as_str()),
        Place::Elsewhere => side.author.developer.split('@').next(),
        _ => None,
    };
    let Some(short) = short else { return Vec::from_iter(whose.map(str::to_owned)) };
    let full = side.branch.as_deref().unwrap_or(short);
    [short.to_owned(), full.to_owned()]
        .into_iter()
        .chain(whose.map(|whose| format!("{full}@{whose}")))
        .collect()
}

/// Names each side. `shorts` are their branches without the remotes.
pub fn name(sides: &mut [Side], shorts: &[Option<String>]) {
    let ladders: Vec<Vec<String>> =
        sides.iter().zip(shorts).map(|(side, short)| names(side, short.as_deref())).collect();
    let mut current: Vec<String> =
        ladders.iter().map(|names| names.first().cloned().unwrap_or_default()).collect();
    for rung in 1..3 {
        let counts = crate::group::counts(current.clone());
        for (at, name) in current.iter_mut().enumerate().filter(|(_, name)| counts[&**name] > 1) {
            // The asker's own work keeps the plain name against another checkout's, though not against trunk.
            let is_trunks =
                sides.iter().zip(&ladders).any(|(side, names)| side.is_trunk() && names.last() == Some(name));
            if let Some(longer) = ladders[at].get(rung).filter(|_| !sides[at].is_ours || is_trunks) {
                name.clone_from(longer);
            }
        }
    }
    for at in 0..sides.len() {
        let earlier = current[..at].iter().filter(|name| **name == current[at]).count();
        sides[at].name =
            if earlier == 0 { current[at].clone() } else { format!("{}~{}", current[at], earlier + 1) };
    }
}

/// The sides that someone may mean by `asked`: the one of that name, or else all on that branch or in that folder.
pub fn find<'a>(sides: impl Iterator<Item = &'a Side> + Clone, asked: &str) -> Vec<usize> {
    let places = |fits: &dyn Fn(&Side) -> bool| -> Vec<usize> {
        sides.clone().enumerate().filter(|(_, side)| fits(side)).map(|(at, _)| at).collect()
    };
    let without_remote = |name: &'a str| name.split_once('/').map(|(_, short)| short);
    let asked_short = asked.split_once('/').map(|(_, short)| short);
    let tries: [&dyn Fn(&Side) -> bool; 4] = [
        &|side| side.name == asked,
        &|side| side.branch.as_deref() == Some(asked),
        &|side| {
            matches!(&side.place, Place::Checkout(folder) if folder == asked)
                || (side.is_trunk() && asked == "trunk")
        },
        // An advisory may name a fetched copy that a checkout or another machine has since gone on from.
        &|side| side.branch.is_some() && side.branch.as_deref() == asked_short,
    ];
    let found = tries.into_iter().map(places).find(|found| !found.is_empty());
    let fetched = sides
        .clone()
        .enumerate()
        .filter(|(_, side)| side.branch.as_deref().and_then(without_remote) == Some(asked));
    found.unwrap_or_else(|| fetched.map(|(at, _)| at).collect())
}
