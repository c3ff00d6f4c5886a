//! Installing, removing and inspecting the post-commit client.
//!
//! Every call surveys the repository afresh, because hook managers rewrite hooks without telling anyone.
//! One pure rule then picks the way in, so that installing and diagnosing cannot disagree.

mod apply;
mod chain;
mod config;
mod exclude;
mod explain;
mod file;
mod findings;
mod folder;
pub mod gate;
mod husky;
mod ledger;
mod manager;
mod shim;
mod survey;
mod template;
mod version;
mod way;

use std::path::PathBuf;

pub use apply::{install, keep_up, repair, uninstall};
pub use file::path_from_bytes;
pub use findings::inspect;
pub(crate) use version::{Version, on_path as programs_named};

/// Every text that goes into other people's repositories, by its name. Each is still recognised after it has changed.
pub const FROZEN: [(&str, &str); 4] = [
    ("post-commit shim", shim::TEMPLATE.text),
    ("config hook", shim::COMMAND),
    ("line to add by hand", shim::LINE),
    ("pre-receive gate", gate::TEMPLATE.text),
];

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Lets [`install`] write to a hooks directory that is shared or inside the working tree when there is no
    /// other way, and lets [`uninstall`] remove a shared shim that another repository put there.
    pub force_hooks_path: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Installation {
    /// `how` is one sentence.
    Done { changed: bool, how: String },
    /// `why` names the folder and the config that chose it; `advice` has the line to add by hand.
    Refused { why: String, advice: String },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    /// Absent when `core.hooksPath` turns hook files off.
    pub hooks_dir: Option<PathBuf>,
    /// The config scope that sets `core.hooksPath`, if any does.
    pub scope: Option<String>,
    pub manager: Option<String>,
    /// How the git on `PATH` runs the client after a commit in this checkout, in one sentence. Absent if it does not.
    pub how: Option<String>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub name: &'static str,
    pub severity: Severity,
    pub message: String,
    pub fix: Option<String>,
    /// Whether [`repair`] deals with it.
    pub repairable: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Ok,
    Warn,
    Fail,
}
