//! `agentmash status --watch`

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use anyhow::Result;

use super::{RepoArg, style};
use crate::services::view::survey::rest_after;
use crate::store::stand_in::StandIn;
use crate::workspace::Workspace;

const POLL: Duration = Duration::from_millis(250);

type Print<'a> = &'a dyn Fn(&Workspace, &mut dyn Write) -> Result<()>;

/// Shows what `status` prints, again whenever that changes.
pub fn run(repo_arg: &RepoArg, out: &mut dyn Write, status: Print<'_>) -> Result<()> {
    let mut shown = None;
    loop {
        let began = Instant::now();
        let (workspace, frame) = match look(repo_arg, status) {
            Ok(looked) => looked,
            Err(error) if shown.is_none() => return Err(error),
            Err(error) => (None, format!("{} {}\n", style::bad("Out of date:"), style::plain(error))),
        };
        // A terminal is drawn each time, which also mends it after a change of size.
        if std::io::stdout().is_terminal() {
            draw(&frame)?;
        } else if shown.as_ref() != Some(&frame) {
            writeln!(out, "{frame}")?;
            out.flush()?;
        }
        shown = Some(frame);

        let last_seq = || workspace.as_ref().and_then(|(workspace, _)| workspace.room.last_seq().ok());
        let (pause, next) = (POLL.max(began.elapsed()), Instant::now() + rest_after(began));
        std::thread::sleep(pause);
        while Instant::now() < next && last_seq() == workspace.as_ref().map(|(_, seq)| *seq) {
            std::thread::sleep(POLL);
        }
    }
}

/// The workspace with the end of its log, and what there is to show.
///
/// A copy of the home hears of nothing new, and Ctrl-C would leave it behind, so it lasts for one look.
fn look(repo_arg: &RepoArg, status: Print<'_>) -> Result<(Option<(Workspace, i64)>, String)> {
    let stand_in = StandIn::if_needed(&repo_arg.checkout()?)?;
    let (workspace, mut frame) = (repo_arg.surveyed_workspace()?, Vec::new());
    let last_seq = workspace.room.last_seq()?;
    status(&workspace, &mut frame)?;
    Ok((stand_in.is_none().then_some((workspace, last_seq)), String::from_utf8(frame)?))
}

/// Lines are cut at the right edge, and moving the cursor down never scrolls, so the top stays in sight on a
/// terminal of any size. No mode outlasts the frame, so Ctrl-C leaves nothing to restore.
fn draw(frame: &str) -> Result<()> {
    let mut screen = String::from("\x1b[?7l\x1b[H");
    let is_plain = AutoStream::choice(&std::io::stdout()) == ColorChoice::Never;
    for line in frame.lines().chain(["", style::faint("Watching. Ctrl-C stops.").as_str()]) {
        let line = if is_plain { anstream::adapter::strip_str(line).to_string() } else { line.to_owned() };
        screen += &format!("\x1b[2K{line}\r\x1b[B");
    }
    screen += "\x1b[J\x1b[?7h";
    let mut terminal = std::io::stdout().lock();
    terminal.write_all(screen.as_bytes())?;
    Ok(terminal.flush()?)
}
