//! One file for each agent.

mod amp;
mod antigravity;
mod claude;
mod cline;
mod cline_vscode;
mod codex;
mod continue_dev;
mod copilot;
mod crush;
mod cursor;
mod deepseek;
mod devin;
mod droid;
mod gemini;
mod goose;
mod grok;
mod junie;
mod kilo;
mod kiro;
mod opencode;
mod openhands;
mod qwen;
mod zed;

pub use claude::CLAUDE;

/// Every supported agent.
pub const ALL: &[&crate::Agent] = &[
    &CLAUDE,
    &codex::CODEX,
    &cursor::CURSOR,
    &copilot::COPILOT,
    &devin::DEVIN,
    &gemini::GEMINI,
    &qwen::QWEN,
    &opencode::OPENCODE,
    &kilo::KILO,
    &cline::CLINE,
    &cline_vscode::CLINE_VSCODE,
    &crush::CRUSH,
    &amp::AMP,
    &antigravity::ANTIGRAVITY,
    &droid::DROID,
    &goose::GOOSE,
    &junie::JUNIE,
    &kiro::KIRO,
    &openhands::OPENHANDS,
    &grok::GROK,
    &deepseek::DEEPSEEK,
    &continue_dev::CONTINUE,
    &zed::ZED,
];

/// The words that adapters are written in.
mod prelude {
    pub use analysis::edit::{CellEdit, CellMode, Change, FileChange, Reach};
    pub use serde_json::{Value, json};

    pub(crate) use crate::agent::Borrows;
    pub(crate) use crate::answers::{Reply, like_claude, object, only_specific};
    pub(crate) use crate::decode::{Wire, between};
    pub(crate) use crate::install::{
        Content, Entry, Guard, Hooks, Part, Server, Setting, Shells, WRITTEN_BY_US,
    };
    pub(crate) use crate::plugin;
    pub(crate) use crate::tools::Shape::*;
    pub(crate) use crate::tools::{Shape, Tools};
    pub(crate) use crate::usual::*;
    pub(crate) use crate::wire::{field, optional, required, text};
    pub use crate::{
        Agent, Capabilities, Checked, DecodeError, Event, HostEnv, Kind, Moment, StartCause, Tool,
    };
}
