//! One file for each command. They gather, call `analysis`, and print.

pub mod ack;
pub mod check;
pub mod claim;
mod connection;
pub mod crew;
pub mod demo;
pub mod digest;
pub mod doctor;
pub mod gate;
pub mod git_hook;
pub mod history;
pub mod hook_command;
pub mod init;
pub mod land;
pub mod login;
mod places;
pub mod rescue;
pub mod rules;
pub mod scan;
pub mod serve;
pub mod status;
mod status_watch;
pub mod style;
mod takeover;
pub mod team;
pub mod tools;
pub mod trust;
pub mod uninstall;
pub mod view;
pub mod wake;
pub mod watch;
pub mod why;

use std::io::Write;

use anyhow::Result;

use crate::services::repo_arg::RepoArg;

fn print_json(out: &mut dyn Write, value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string_pretty(value)?)?)
}
