//! Feeds the collision engine of `analysis` with what git and the room know.

pub mod checking;
pub mod contests;
pub mod evidence;
pub mod follow_up;
pub mod picture;
pub mod resolutions;
pub mod show;
pub mod tickets;
