//! Who or what changed a file.

use std::ops::RangeInclusive;

use analysis::credit::{Command, credit};
use analysis::record::{Edit, Record};
use analysis::shell::Effect;
use anyhow::Result;

use crate::store::room::{Origin, Run};
use crate::workspace::Workspace;

/// Why a file is being looked at.
#[derive(Debug, Clone, Copy)]
pub enum Cause<'a> {
    /// Any change is of unknown origin. It is recorded with `origin`, and `more` changes went unlisted.
    Found { origin: Origin, more: usize },
    /// An actor says that it has just made this edit.
    Reported { actor: i64, record: &'a Record<Edit>, call: Option<&'a str> },
}

impl Cause<'_> {
    pub const FOUND: Self = Self::Found { origin: Origin::Here, more: 0 };
}

/// The command that changed `path` within `when`, and whether it plainly writes it. A command that plainly
/// writes it may also have run as long ago as `earliest`.
pub fn credited(
    workspace: &Workspace,
    path: &str,
    when: &RangeInclusive<i64>,
    earliest: i64,
) -> Result<Option<(Run, bool)>> {
    let mut runs = workspace.room.runs_during(&workspace.id, earliest.min(*when.start()), *when.end())?;
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    let hashes: Vec<u32> = folders.chain([path]).map(Run::hash).collect();
    let among = |list: &[u32]| hashes.iter().any(|hash| list.contains(hash));
    let command = |run: &Run| {
        let writes = among(&run.writes);
        let may_be_earlier = writes && earliest < *when.start();
        let ended = run.ended.map(|ended| if may_be_earlier { ended.max(*when.start()) } else { ended });
        let Run { actor, started, effect, .. } = *run;
        Command { actor, started, ended, effect, writes, names: among(&run.names) }
    };
    let commands: Vec<Command> = runs.iter().map(command).collect();
    Ok(credit(&commands, when)
        .map(|at| (runs.swap_remove(at), commands[at].writes && commands[at].effect != Effect::Git)))
}
