//! The collision engine: who collides with whom, and whether their changes will merge.
//!
//! There are two questions. "Who else is in this file?" is asked from one checkout, and is answered with a [`Holder`]
//! for each teammate. "Where does anyone meet anyone?" is asked of a whole room, and is answered with a [`Contest`]
//! for each file, which is made of holders and of what the log says. Every verdict between two trees comes from
//! [`judge::Merge::judge`]. Hooks, commands, MCP, the view and the server only filter, group and word these answers.

pub mod clash;
mod contest;
pub mod duplicates;
pub mod finding;
mod footprints;
pub mod forecast;
pub mod holder;
pub mod judge;
pub mod margin;
pub mod past;
pub mod placement;
pub mod reported;
pub mod resolutions;
pub mod same_tree;
pub mod teammate;
#[cfg(test)]
pub(crate) mod tests;

pub use contest::{Collision, Contest, Side, worst_first};
pub use forecast::Verdict;
pub use holder::{Act, Author, Holder, Level, Place, Sight, Source, Urgency};
pub use teammate::Asker;
