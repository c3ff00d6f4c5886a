//! The sync process: one for each room and machine, started by hooks, and gone once they have been quiet.

use std::path::Path;
use std::time::{Duration, Instant};

use analysis::time::MINUTE;
use anyhow::Result;
use githook::Checkout;

use super::diffs::Diff;
use super::exchange::{Exchange, follow_rotation};
use super::http::Server;
use super::waking::{MAX_MESSAGE, lock_name, socket_path};
use crate::base::platform::{Datagram, widen};
use crate::base::refusal::Refusal;
use crate::base::settings::Settings;
use crate::base::{clock, faults};
use crate::store::link::state::{MAX_SILENCE, State};
use crate::store::link::{Link, credentials, guest};
use crate::workspace::Workspace;

/// It exits when no hook has called for this long, by which time every session here counts as silent.
const QUIET: i64 = 15 * MINUTE;
/// How often it looks around without being woken.
const TICK: Duration = Duration::from_millis(500);
/// A stream is renewed this often, which bounds how long a dead connection can go unnoticed.
const STREAM_LIFE: Duration = Duration::from_millis(2 * MAX_SILENCE as u64);
/// A connection that lasted this long was sound, so the waits between tries start short again.
const SOUND_CONNECTION: Duration = Duration::from_secs(3);
const MAX_DIFFS: usize = 60;

/// How long the log's news is gathered before anything is made of it.
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);

/// What to do about the log's records after some place in it.
pub type OnNews = fn(&Workspace, i64) -> Result<()>;

pub fn run(top: &Path, on_news: OnNews) -> Result<()> {
    let open = |top: &Path| -> Result<Option<Workspace>> {
        let Some(checkout) = Checkout::at(top) else { return Ok(None) };
        let settings = Settings::of(&checkout);
        Ok(Some(Workspace::open(checkout, settings)?).filter(|workspace| workspace.link.is_some()))
    };
    let Some(workspace) = open(top)? else { return Ok(()) };
    let _ = std::fs::remove_file(socket_path(&workspace));
    let socket = Datagram::bind(socket_path(&workspace))
        .and_then(|socket| {
            widen(&socket, MAX_MESSAGE).and(socket.set_read_timeout(Some(TICK))).map(|()| socket)
        })
        .ok();
    let top = top.to_owned();
    let follower = std::thread::spawn(move || open(&top)?.map_or(Ok(()), |workspace| follow(&workspace)));

    let sent = send(&workspace, socket.as_ref(), on_news, || follower.is_finished());
    drop(socket);
    let _ = std::fs::remove_file(socket_path(&workspace));
    if follower.is_finished() {
        follower.join().unwrap_or(Ok(()))?;
    }
    sent
}

/// The room's link as it is now. A `join` or a `rotate` may have changed it, and the room itself may be gone.
fn current_link(workspace: &Workspace) -> Result<Option<Link>> {
    match &workspace.link {
        _ if !workspace.room.is_in_place() => Ok(None),
        Some(link) if link.is_guest => match guest::is_current(&workspace.room, link)? {
            true => credentials::with_token(&workspace.home, link.clone()).map(Some),
            false => Ok(None),
        },
        _ => credentials::link_of(&workspace.home, &workspace.room.id),
    }
}

/// Waits longer after each failure, with some chance in it so that a team does not come back all at once.
fn backoff(failures: u32, error: &anyhow::Error) -> Duration {
    let doubled = Duration::from_millis(100 << failures.min(6));
    let asked = Refusal::of(error).and_then(|refusal| refusal.retry_after);
    asked.unwrap_or_else(|| doubled.mul_f64(0.5 + (clock::now() % 100) as f64 / 200.0))
}

fn send(
    workspace: &Workspace,
    socket: Option<&Datagram>,
    on_news: OnNews,
    must_stop: impl Fn() -> bool,
) -> Result<()> {
    let lock = workspace.home.lock_file(&lock_name(&workspace.room))?;
    let (mut diffs, mut buffer) = (Vec::new(), vec![0; MAX_MESSAGE]);
    let (mut called, mut failures, mut not_before) = (clock::now(), 0, Instant::now());
    let mut connected: Option<(Link, Server)> = None;
    let (mut seen, mut looked) = (workspace.room.last_seq()?.saturating_sub(1), Instant::now());
    while let Some(link) = current_link(workspace)?.filter(|_| !must_stop()) {
        let server = match connected.take().filter(|(known, _)| *known == link) {
            Some((_, server)) => server,
            None => {
                // Diffs were allowed for the room of the former link, and a new key or token may be the cure.
                (diffs, not_before) = (Vec::new(), Instant::now());
                Server::of(&link)?
            }
        };
        // Reading comes first, so that nothing is sent which a purge during an outage has erased.
        if Instant::now() >= not_before && State::of(&workspace.room)?.is_current(clock::now()) {
            match Exchange::new(workspace, server.clone(), None).send(&mut diffs) {
                Ok(_) => failures = 0,
                Err(error) => {
                    (not_before, failures) = (Instant::now() + backoff(failures, &error), failures + 1)
                }
            }
        }
        connected = Some((link, server));
        if looked.elapsed() >= BETWEEN_LOOKS {
            let since = std::mem::replace(&mut seen, workspace.room.last_seq()?);
            if seen > since {
                on_news(workspace, since).unwrap_or_else(|error| faults::skipped(format!("{error:#}")));
            }
            looked = Instant::now();
        }
        if workspace.room.needs_tidying() || workspace.room.must_scrub() {
            workspace.room.tidy().unwrap_or_else(faults::skipped);
        }
        let touched = lock.metadata()?.modified()?.elapsed().map_or(0, |age| age.as_millis() as i64);
        if (clock::now() - called).abs().min(touched) > QUIET {
            break;
        }
        let Some(socket) = socket else {
            std::thread::sleep(TICK / 10);
            continue;
        };
        let mut received = socket.recv(&mut buffer);
        socket.set_nonblocking(true)?;
        while let Ok(length) = received {
            called = clock::now();
            diffs.extend(serde_json::from_slice::<Diff>(&buffer[..length]));
            received = socket.recv(&mut buffer);
        }
        socket.set_nonblocking(false)?;
        diffs.drain(..diffs.len().saturating_sub(MAX_DIFFS));
    }
    Ok(())
}

fn follow(workspace: &Workspace) -> Result<()> {
    let mut failures = 0;
    while let Some(link) = current_link(workspace)? {
        let exchange = Exchange::new(workspace, Server::of(&link)?, None);
        let started = Instant::now();
        let Err(error) = follow_once(workspace, &link, &exchange) else {
            failures = 0;
            continue;
        };
        exchange.note_failure(&error).unwrap_or_else(faults::skipped);
        if !matches!(follow_rotation(workspace, &link, &error, None), Ok(Some(_))) {
            failures = if started.elapsed() > SOUND_CONNECTION { 0 } else { failures + 1 };
            std::thread::sleep(backoff(failures, &error));
        }
    }
    Ok(())
}

/// Follows the server for the life of one stream.
fn follow_once(workspace: &Workspace, link: &Link, exchange: &Exchange<'_>) -> Result<()> {
    exchange.catch_up()?;
    // What the server accepted and does not have in its log was lost with a restore.
    workspace.room.resend_accepted()?;
    if link.room_ref.is_none() && !link.is_guest {
        let room_ref = exchange.room_ref()?;
        if room_ref.is_some() && current_link(workspace)?.as_ref() == Some(link) {
            let link = Link { room_ref, ..link.clone() };
            return credentials::set_link(&workspace.home, &workspace.room.id, &link);
        }
    }
    let started = Instant::now();
    for page in exchange.server.follow(&format!("{}&follow=1", exchange.log_route()?), STREAM_LIFE)? {
        if current_link(workspace)?.as_ref() != Some(link) {
            return Ok(());
        }
        match page {
            Ok(page) => drop(exchange.take_page(page)?),
            Err(_) if started.elapsed() >= STREAM_LIFE => return Ok(()),
            Err(error) => return Err(error),
        }
    }
    // A proxy may end streams early. That is no failure, as long as the log can be read again.
    std::thread::sleep(TICK.saturating_sub(started.elapsed()));
    Ok(())
}
