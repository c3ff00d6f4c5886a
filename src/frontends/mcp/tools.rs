//! The tools: their names, what agents are told of them, and their parameters.

use analysis::claims::{MAX_PATHS, MAX_SYMBOLS, MAX_TASK_CHARS, MAX_TTL_MINUTES, SHORTEST_TTL_MINUTES};
use analysis::collision::resolutions::MAX_NOTE_CHARS;
use analysis::record::Outcome;
use anyhow::Result;
use rmcp::model::ToolAnnotations;

use super::arguments::{Parameter, Shape, schema};
use super::{Call, claims, collisions, rescue, room};

pub struct Tool {
    pub name: &'static str,
    about: &'static str,
    /// It adds a record to the room, or lost lines to a file. No tool takes anything away.
    pub writes: bool,
    pub parameters: &'static [Parameter],
    pub run: fn(&Call<'_>) -> Result<String>,
}

impl Tool {
    /// Without these hints some agents ask the person before every call.
    pub fn listing(&self) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new().read_only(!self.writes).destructive(false).open_world(false);
        rmcp::model::Tool::new(self.name, self.about, schema(self.parameters)).with_annotations(hints)
    }
}

const fn required(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter { name, shape, required: true, about }
}

const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter { name, shape, required: false, about }
}

const UP_TO_A_WEEK: Shape = Shape::Number(1, 10_080);
const PATH: Shape = Shape::Text(1, 1000);
const MINUTES: Parameter = optional("minutes", UP_TO_A_WEEK, "How far back to look. Default 60.");
const INCLUDE_SELF: Parameter =
    optional("include_self", Shape::Switch, "List this session's own too. Default false.");
const PATHS: Parameter =
    required("paths", Shape::List(1, MAX_PATHS), "Files or folders, relative to the top of the repository.");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "who_is_working_on_what",
        about: "The other sessions in this repository with their branch, task and files, then claims, files that \
                several have changed, and unmerged branches. Call it before planning a larger change.",
        writes: false,
        parameters: &[MINUTES, INCLUDE_SELF],
        run: room::who_is_working_on_what,
    },
    Tool {
        name: "has_anyone_touched",
        about: "Who has edited a file or anything in a folder, when and for which task, with the unmerged work \
                and claims there.",
        writes: false,
        parameters: &[
            required("path", PATH, "A file or folder, relative to the top of the repository."),
            optional("minutes", UP_TO_A_WEEK, "How far back to look. Default 480."),
            INCLUDE_SELF,
        ],
        run: room::has_anyone_touched,
    },
    Tool {
        name: "list_contested_files",
        about: "The files that two or more sessions or people have edited lately.",
        writes: false,
        parameters: &[MINUTES],
        run: room::list_contested_files,
    },
    Tool {
        name: "claim_work",
        about: "Tell teammates and their agents which files or folders you are about to work in, and learn whose \
                claims overlap. A claim advises and locks nothing. Claim only what the task needs.",
        writes: true,
        parameters: &[
            required(
                "task",
                Shape::Text(3, MAX_TASK_CHARS),
                "What the work is, in a sentence for teammates.",
            ),
            PATHS,
            optional("symbols", Shape::List(0, MAX_SYMBOLS), "Functions or types that the work will change."),
            optional(
                "ttl_minutes",
                Shape::Number(SHORTEST_TTL_MINUTES, MAX_TTL_MINUTES),
                "How long the claim lasts, unless it lasts until a merge. Default 120.",
            ),
            optional(
                "until_merged",
                Shape::Switch,
                "On a branch other than trunk, keep the claim until the branch is merged. Default true.",
            ),
        ],
        run: claims::claim_work,
    },
    Tool {
        name: "release_claim",
        about: "End a claim when its work is done or dropped. Give claim_id or paths, or neither to end all of \
                this session's claims.",
        writes: true,
        parameters: &[
            optional("claim_id", Shape::Text(1, 200), "The id that claim_work gave."),
            optional("paths", Shape::List(1, MAX_PATHS), "End your claims that lie wholly inside these."),
        ],
        run: claims::release_claim,
    },
    Tool {
        name: "list_claims",
        about: "The claims that stand in this repository: who, where, for which task and for how long.",
        writes: false,
        parameters: &[INCLUDE_SELF],
        run: claims::list_claims,
    },
    Tool {
        name: "get_collisions",
        about: "The files that you changed and a teammate changed too, each with a forecast of whether the two \
                will conflict. Call it before you report that your work is done.",
        writes: false,
        parameters: &[MINUTES],
        run: collisions::get_collisions,
    },
    Tool {
        name: "mark_resolved",
        about: "Record that a collision in a file has been dealt with, so that it is not raised again until \
                either side edits the file.",
        writes: true,
        parameters: &[
            required("file_path", PATH, "The file, relative to the top of the repository."),
            required("outcome", Shape::Choice(&Outcome::WORDS), "How it was dealt with."),
            optional(
                "url",
                Shape::Text(0, MAX_NOTE_CHARS),
                "The pull request's address. The outcome pr needs it.",
            ),
            optional("note", Shape::Text(0, MAX_NOTE_CHARS), "Anything that teammates should know."),
        ],
        run: collisions::mark_resolved,
    },
    Tool {
        name: "forecast_paths",
        about: "Before you edit: who else is in these files, on which lines, and whether their work conflicts \
                with this checkout's. It sees other checkouts and unmerged branches, and a folder stands for the \
                changed files in it.",
        writes: false,
        parameters: &[PATHS],
        run: collisions::forecast_paths,
    },
    Tool {
        name: super::rescue::NAME,
        about: "List the uncommitted work that was wiped here, as by `git reset --hard` or `rm`, or put some \
                back. Putting back merges with the file as it is now, and never overwrites newer work.",
        writes: true,
        parameters: &[optional(
            "target",
            PATH,
            "What to put back: ids from the list, or a file or folder relative to the top of the repository. \
             Without it, nothing is changed.",
        )],
        run: rescue::rescue_lost_work,
    },
];
