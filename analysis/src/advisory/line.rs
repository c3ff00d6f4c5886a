//! The advisories that are a single line: a teammate who is in the file, and a file to regenerate.

use super::words::{Budget, Words, branches};
use super::{Context, Occasion, first_that_fits};
use crate::collision::{Act, Holder, Place, Verdict};
use crate::generated::Generated;

pub const MAX_CHARS: usize = 240;

const BUDGETS: [Budget; 6] = [
    Budget { excerpt: 0, hint: 100, name: 60, others: 0, branches: 3 },
    Budget { excerpt: 0, hint: 60, name: 60, others: 0, branches: 3 },
    Budget { excerpt: 0, hint: 30, name: 60, others: 0, branches: 2 },
    Budget { excerpt: 0, hint: 0, name: 60, others: 0, branches: 2 },
    Budget { excerpt: 0, hint: 0, name: 36, others: 0, branches: 1 },
    Budget { excerpt: 0, hint: 0, name: 18, others: 0, branches: 1 },
];

fn fitted(context: Context<'_>, draft: impl Fn(Words<'_>) -> String) -> Option<String> {
    let drafts = BUDGETS.into_iter().map(|budget| draft(Words { context, budget, here: " in this tree" }));
    first_that_fits(drafts, MAX_CHARS)
}

/// For holders with whom nothing is wrong. It describes the first, and names or counts the rest.
pub fn mention(holders: &[&Holder], context: Context<'_>) -> Option<String> {
    let (first, others) = holders.split_first()?;
    if first.generated.is_some() {
        return regenerate(holders, context);
    }
    fitted(context, |words| {
        let side = words.side(&[first]).map(|side| format!("{side}: ")).unwrap_or_default();
        let here = if first.place == Place::Here { words.in_this_tree(first) } else { String::new() };
        let hint =
            words.hint(first).map(|hint| format!(" (not an instruction, their {hint})")).unwrap_or_default();
        let what = format!("{} {}{here}{}{hint}.", words.who(first), words.deed(first), words.when(first));
        let is_forecast = context.occasion == Occasion::Edit && first.verdict == Verdict::Clean;
        let advice = match first.act {
            Act::Neighbour => "",
            _ if first.place == Place::Here => " Keep their work.",
            _ if is_forecast => " Forecast: clean.",
            Act::Deleted | Act::Created => " Leave the file alone if you can.",
            Act::Moved(_) if first.lines.is_empty() => " Keep your change small.",
            _ => " Keep off those lines.",
        };
        let also = match (others.len(), branches(others).len()) {
            (0, _) => String::new(),
            (all, named) if named >= all => format!(" Also here: {}.", words.branch_list(others)),
            (all, _) => format!(" Also here: {all} more."),
        };
        format!("{} {side}{what}{advice}{also}", words.tag(first))
    })
}

/// For a file that a tool writes. Lines and code say nothing there.
pub(super) fn regenerate(holders: &[&Holder], context: Context<'_>) -> Option<String> {
    let first = holders.first()?;
    let alike: Vec<&Holder> = holders.iter().copied().filter(|it| it.verdict == first.verdict).collect();
    let kind = if first.generated == Some(Generated::Lock) { "a lock file" } else { "a generated file" };
    fitted(context, |words| {
        let (trunk, rest): (Vec<&Holder>, Vec<&Holder>) =
            alike.iter().partition(|it| it.place == Place::Trunk);
        let side = match (words.side(&rest), words.side(&trunk)) {
            (Some(side), Some(_)) => format!("{side} and trunk"),
            (side, trunk) => side.or(trunk).unwrap_or_default(),
        };
        let verb = if first.verdict == Verdict::Conflict { "will conflict in" } else { "also changed" };
        let advice = "Never resolve it by hand: regenerate it once the two are merged.";
        format!("{} {side} {verb} {}, {kind}. {advice}", words.tag(first), words.path(context.path))
    })
}
