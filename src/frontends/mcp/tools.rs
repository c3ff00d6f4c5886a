//! The tools, and what agents are told of them. The comments on a tool's arguments are told to agents too.

use anyhow::Result;
use rmcp::model::{ToolAnnotations, object};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Call, arguments, claims, collisions, picture, rescue, room};

type Run<A> = fn(&Call<'_>, A) -> Result<String>;
type RunWithJson = dyn Fn(&Call<'_>, Value) -> Result<String>;

pub struct Tool {
    pub name: &'static str,
    about: &'static str,
    /// It adds a record to the room, or lost lines to a file. No tool takes anything away.
    pub writes: bool,
    pub schema: fn() -> Value,
    pub run: Box<RunWithJson>,
}

impl Tool {
    fn new<A: JsonSchema + DeserializeOwned + 'static>(
        name: &'static str,
        about: &'static str,
        run: Run<A>,
    ) -> Self {
        let run = Box::new(move |call: &Call<'_>, given| run(call, serde_json::from_value(given)?));
        Self { name, about, writes: false, schema: arguments::schema::<A>, run }
    }

    fn writing(self) -> Self {
        Self { writes: true, ..self }
    }

    /// Without these hints some agents ask the person before every call.
    pub fn listing(&self) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new().read_only(!self.writes).destructive(false).open_world(false);
        rmcp::model::Tool::new(self.name, self.about, object((self.schema)())).with_annotations(hints)
    }
}

pub fn all() -> [Tool; 12] {
    [
        Tool::new(
            "who_is_working_on_what",
            "The other sessions in this repository with their branch, task and files, then claims, files that \
             several have changed, and unmerged branches. Call it before planning a larger change.",
            room::who_is_working_on_what,
        ),
        Tool::new(
            "has_anyone_touched",
            "Who has edited a file or anything in a folder, when and for which task, with the unmerged work \
             and claims there.",
            room::has_anyone_touched,
        ),
        Tool::new(
            "list_contested_files",
            "The files that two or more sessions or people have edited lately.",
            room::list_contested_files,
        ),
        Tool::new(
            "claim_work",
            "Tell teammates and their agents which files or folders you are about to work in, and learn whose \
             claims overlap. A claim advises and locks nothing. Claim only what the task needs.",
            claims::claim_work,
        ).writing(),
        Tool::new(
            "release_claim",
            "End a claim when its work is done or dropped. Give claim_id or paths, or neither to end all of \
             this session's claims.",
            claims::release_claim,
        ).writing(),
        Tool::new(
            "list_claims",
            "The claims that stand in this repository: who, where, for which task and for how long.",
            claims::list_claims,
        ),
        Tool::new(
            "get_collisions",
            "The files that you changed and a teammate changed too, each with a forecast of whether the two \
             will conflict. Call it before you report that your work is done.",
            collisions::get_collisions,
        ),
        Tool::new(
            "mark_resolved",
            "Record that a collision in a file has been dealt with, so that it is not raised again until \
             either side edits the file.",
            collisions::mark_resolved,
        ).writing(),
        Tool::new(
            "forecast_paths",
            "Before you edit: who else is in these files, on which lines, and whether their work conflicts \
             with this checkout's. It sees other checkouts and unmerged branches, and a folder stands for the \
             changed files in it.",
            collisions::forecast_paths,
        ),
        Tool::new(
            "list_conflicts",
            "Which branches and checkouts conflict with each other or with trunk, in which files and lines, \
             and the order of merging that lands the most before any conflict. It includes uncommitted work.",
            picture::list_conflicts,
        ),
        Tool::new(
            "show_side",
            "What another branch or checkout has changed, as a diff, uncommitted work included. Call it to \
             see the other side of a conflict.",
            picture::show_side,
        ),
        Tool::new(
            rescue::NAME,
            "List the uncommitted work that was wiped here, as by `git reset --hard` or `rm`, or put some \
             back. Putting back merges with the file as it is now, and never overwrites newer work.",
            rescue::rescue_lost_work,
        ).writing(),
    ]
}
