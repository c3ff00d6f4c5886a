//! What this machine keeps: rooms, copies of uncommitted files, and its link to a team.

pub mod copies;
pub mod link;
pub mod pauses;
pub mod room;
pub mod stand_in;
pub mod turns;
