//! Reading history: how commits relate, what they changed, and where refs have been.
//!
//! Everything is written once, over the primitives of [`source::Source`]. libgit2 answers them in this process, and
//! the git program answers what libgit2 cannot.

mod changes;
mod graph;
mod library;
mod likeness;
mod paths;
mod program;
mod reach;
mod reflog;
mod scan;
mod source;
mod squash;
#[cfg(all(test, unix))]
mod tests;
mod trees;

use std::cell::RefCell;

pub use changes::Changed;
pub use likeness::Likeness;
pub use paths::{Gained, Revision};
pub use reach::{Fork, MAX_COMMITS, Reach};
pub use reflog::{Logged, Made, Reflog};
pub use scan::HistoryScan;

use crate::Checkout;

/// What a [`crate::Repo`] has read of its history. Making one opens nothing.
pub(crate) struct History {
    sources: source::Sources,
    graph: RefCell<graph::Graph>,
    paths: RefCell<paths::PathLog>,
}

impl History {
    pub(crate) fn of(checkout: &Checkout) -> Self {
        let own = checkout.clone();
        let sources = source::Sources::new(&checkout.git_dir, &checkout.common_dir, move || own.git());
        Self { sources, graph: RefCell::default(), paths: RefCell::default() }
    }
}
