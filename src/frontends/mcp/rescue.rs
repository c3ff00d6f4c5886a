//! The tool that lists lost work and puts it back.

use analysis::text::printable;
use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::MAX_NAME;
use super::{Call, section};
use crate::base::failure::fix_of;
use crate::services::rescue::{self, Listed};
use crate::store::copies::KEPT_DAYS;

pub const NAME: &str = "rescue_lost_work";

#[derive(Deserialize, JsonSchema)]
pub struct Rescue {
    /// What to put back: ids from the list, or a file or folder relative to the top of the repository.
    /// Without it, nothing is changed.
    #[schemars(length(min = 1, max = MAX_NAME))]
    target: Option<String>,
}

pub fn rescue_lost_work(call: &Call<'_>, Rescue { target }: Rescue) -> Result<String> {
    let Some(target) = target else {
        let line = |listed: &Listed| {
            let id = if listed.loss.can_be_rescued() { &listed.loss.id } else { "no copy was kept" };
            format!("{} ({id}): {}", printable(&listed.path), listed.facts())
        };
        let lost = rescue::list(&call.workspace)?;
        let title = "Lost work. Give an id or a path as `target` to put it back:";
        let nothing =
            format!("No uncommitted work is known to have been lost here in the last {KEPT_DAYS} days.");
        return Ok(section(title, lost.iter().map(line), 40).unwrap_or(nothing));
    };
    let is_ids = target.split_whitespace().all(|word| word.bytes().all(|it| it.is_ascii_hexdigit()));
    let wanted = if is_ids { target.split_whitespace().map(str::to_owned).collect() } else { vec![target] };
    let line = |(listed, rescued): (Listed, Result<_>)| match rescued {
        Ok(rescued) => listed.outcome(&rescued),
        Err(error) => printable(&format!("Failed: {error:#}. {}", fix_of(&error).unwrap_or_default())),
    };
    let done = rescue::rescue(&call.workspace, &call.workspace.checkout().top, &wanted)?;
    Ok(section("Done:", done.into_iter().map(line), 40).unwrap_or_default())
}
