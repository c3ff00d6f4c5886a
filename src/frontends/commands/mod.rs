//! One file for each command. They gather, call `analysis`, and print.

pub mod ack;
pub mod check;
pub mod claim;
pub mod conflicts;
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
pub mod show;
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

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

use crate::services::repo_arg::RepoArg;

fn print_json(out: &mut dyn Write, value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string_pretty(value)?)?)
}

fn print_lines(out: &mut dyn Write, lines: impl IntoIterator<Item = impl Display>) -> Result<()> {
    Ok(lines.into_iter().try_for_each(|line| writeln!(out, "{line}"))?)
}

/// Indented rows under a title, or nothing where there are no rows.
fn print_section(out: &mut dyn Write, title: &str, rows: impl Iterator<Item = String>) -> Result<()> {
    let mut rows = rows.map(|row| format!("  {row}")).peekable();
    print_lines(out, rows.peek().map(|_| format!("\n{title}")))?;
    print_lines(out, rows)
}

fn warn(message: impl Display) -> Result<()> {
    Ok(writeln!(anstream::stderr(), "{} {}", style::caution("warning:"), style::plain(message))?)
}

fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
