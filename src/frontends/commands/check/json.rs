//! The answer of `agentmash check --json`. Scripts depend on these names.

use analysis::claims::Match;
use analysis::collision::{Act, Holder, Place, Source, Verdict};
use analysis::diff::{self, Lines};
use analysis::presence::Presence;
use analysis::symbols::overlap::{self, Confidence};
use analysis::text::clean;
use analysis::time::iso;
use anyhow::Result;
use serde::Serialize;

use super::Checked;
use crate::base::clock;
use crate::services::trouble::Caveats;
use crate::workspace::Workspace;

#[derive(Serialize)]
pub struct Answer<'a> {
    files: Vec<WireFile<'a>>,
    /// Present with a team server.
    #[serde(skip_serializing_if = "Option::is_none")]
    sync: Option<crate::store::link::state::Freshness>,
    #[serde(flatten)]
    caveats: &'a Caveats,
}

pub fn answer<'a>(workspace: &Workspace, files: &'a [Checked], caveats: &'a Caveats) -> Result<Answer<'a>> {
    let files = files.iter().map(|file| wire(workspace, file)).collect();
    Ok(Answer { files, sync: workspace.freshness()?, caveats })
}

#[derive(Serialize)]
struct WireFile<'a> {
    path: &'a str,
    level: Option<&'static str>,
    advisory: Option<String>,
    holders: Vec<WireHolder<'a>>,
    claims: &'a [Match],
}

#[derive(Serialize)]
struct WireHolder<'a> {
    developer: &'a str,
    source: Source,
    branch: Option<&'a str>,
    also_on: &'a [String],
    active: bool,
    file_path: &'a str,
    forecast: Verdict,
    lines: Vec<[u32; 2]>,
    symbols: Vec<&'a str>,
    confidence: Confidence,
    level: &'static str,
    same_tree: bool,
    change: &'static str,
    moved_to: Option<&'a str>,
    conflict_lines: Vec<[u32; 2]>,
    declaration: Option<&'a str>,
    session_id: Option<&'a str>,
    agent_id: Option<&'a str>,
    commit: Option<&'a str>,
    task_hint: Option<String>,
    presence: Option<Presence>,
    last_touched: String,
}

fn wire<'a>(workspace: &Workspace, file: &'a Checked) -> WireFile<'a> {
    let (now, show_hints) = (clock::now(), workspace.settings.share_hints);
    let numbered =
        |ranges: &[Lines]| ranges.iter().map(|lines| diff::numbered(lines, file.line_count)).collect();
    let holder = |holder: &'a Holder| {
        let (change, moved_to) = match &holder.act {
            Act::Changed | Act::Neighbour => ("changed", None),
            Act::Created => ("created", None),
            Act::Deleted => ("deleted", None),
            Act::Moved(to) => ("moved", Some(to.as_str())),
            Act::AboutToWrite => ("pending", None),
        };
        WireHolder {
            developer: &holder.author.developer,
            source: holder.source,
            branch: holder.branch.as_deref(),
            also_on: &holder.also_on,
            active: holder.is_active,
            file_path: &holder.file_path,
            forecast: holder.verdict,
            lines: numbered(&holder.lines),
            symbols: overlap::names(&holder.overlaps),
            confidence: holder.confidence(),
            level: holder.level(now).tag(),
            same_tree: holder.place == Place::Here,
            change,
            moved_to,
            conflict_lines: numbered(&holder.conflicts),
            declaration: holder.declaration.as_deref(),
            session_id: holder.author.session_id.as_deref(),
            agent_id: holder.author.agent_id.as_deref(),
            commit: holder.author.commit.as_deref(),
            task_hint: holder.author.hint.as_deref().filter(|_| show_hints).map(|hint| clean(hint, 500)),
            presence: holder.author.presence,
            last_touched: iso(holder.author.ts),
        }
    };
    let own = |agent: &'a Holder| WireHolder { level: "YOUR AGENT", ..holder(agent) };
    WireFile {
        path: &file.path,
        level: file.level(),
        advisory: file.advisory(&workspace.settings),
        holders: file.holders.iter().map(holder).chain(file.own.iter().map(own)).collect(),
        claims: &file.claims,
    }
}
