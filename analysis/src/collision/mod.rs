//! Who collides with whom.

pub mod forecast;
pub mod holder;
pub mod resolutions;
pub mod rivals;
pub mod same_tree;
pub mod teammate;

pub use forecast::Verdict;
pub use holder::{Act, Author, Holder, Level, Place, Sight, Source, Urgency};
pub use teammate::Asker;
