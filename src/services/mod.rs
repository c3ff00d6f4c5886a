//! Whole jobs, which any frontend can ask for.

pub mod check;
pub mod crew;
pub mod gate;
pub mod repo_arg;
pub mod rescue;
pub mod rules;
pub mod survey;
pub mod switching;
pub mod trouble;
pub mod verdicts;
pub mod view;
pub mod worker;
