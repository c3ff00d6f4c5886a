//! The local view's address. It is the same at each start, so that a page that was left open finds the view again.

use std::fs::{self, File, TryLockError};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::failure::failure;
use crate::base::{disk, ids};
use crate::workspace::Workspace;

const TOKEN_CHARS: usize = 32;
/// A checkout remembers its token for this many ports.
const MAX_PORTS: usize = 8;
/// How long a browser may take to start.
const TICKET_LIFE: Duration = Duration::from_secs(120);

#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    port: u16,
    token: String,
    #[serde(skip)]
    ticket_file: PathBuf,
}

/// A port that this process listens on. Other starts know that for as long as this is kept.
pub struct Listening {
    pub listener: TcpListener,
    pub _lock: File,
}

pub struct Start {
    pub address: Address,
    /// Nothing if a view of this checkout is running at the address already.
    pub listening: Option<Listening>,
    /// The port of last time, if it could not be had.
    pub lost_port: Option<u16>,
}

/// Takes the checkout's address at `port`, or else the one that it used last.
pub fn take(workspace: &Workspace, port: Option<u16>) -> Result<Start> {
    // A checkout that is gone loses the files in `run/` that begin with its id.
    let (home, name) = (&workspace.home, format!("{}-view", workspace.id));
    let _turn = home.lock(&name)?;
    let (run, lock_of) = (home.folder("run")?, |port: u16| home.lock_file(&format!("{name}-{port}")));
    let file = run.join(format!("{name}.json"));
    let save = |known: &[Address]| {
        disk::write_whole(&file, &serde_json::to_vec(known)?)
            .with_context(|| format!("cannot write {}", file.display()))
    };
    let placed = |it: Address| Address { ticket_file: run.join(format!("{name}-{}.ticket", it.port)), ..it };
    let read = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut known: Vec<Address> = read.unwrap_or_default();
    let last = known.iter().position(|it| port.is_none_or(|port| it.port == port)).map(|at| known.remove(at));
    if let Some(last) = &last
        && matches!(lock_of(last.port)?.try_lock(), Err(TryLockError::WouldBlock))
    {
        return Ok(Start { address: placed(last.clone()), listening: None, lost_port: None });
    }

    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let wanted = port.or(last.as_ref().map(|it| it.port)).unwrap_or(0);
    let (listener, token, lost_port) = match bind(wanted) {
        Ok(listener) => (listener, last.map(|it| it.token), None),
        Err(error) => {
            // Whoever has the port may have been sent the token, so that is never used again.
            save(&known)?;
            let refused =
                || failure(format!("cannot listen on port {wanted}: {error}"), "Choose another with --port.");
            (port.is_none().then(|| bind(0).ok()).flatten().ok_or_else(refused)?, None, Some(wanted))
        }
    };
    let token = token.map_or_else(|| ids::random(TOKEN_CHARS), Ok)?;
    let address = placed(Address { port: listener.local_addr()?.port(), token, ticket_file: PathBuf::new() });
    let lock = lock_of(address.port)?;
    lock.lock()?;
    known.retain(|it| it.port != address.port);
    known.insert(0, address.clone());
    known.truncate(MAX_PORTS);
    save(&known)?;
    Ok(Start { address, listening: Some(Listening { listener, _lock: lock }), lost_port })
}

/// Hashes are compared, since the time that comparing takes would say how much of a guess was right.
fn is_same(secret: &str, guess: &str) -> bool {
    Sha256::digest(secret) == Sha256::digest(guess)
}

impl Address {
    fn url(&self, path: &str) -> String {
        format!("http://{}:{}{path}", Ipv4Addr::LOCALHOST, self.port)
    }

    pub fn path(&self) -> String {
        format!("/v/{}", self.token)
    }

    pub fn link(&self) -> String {
        self.url(&self.path())
    }

    pub fn is_at(&self, path: &str) -> bool {
        is_same(&self.path(), path)
    }

    /// Shows a page that this is its view, before it sends the token. While no view runs, anyone may take the port.
    pub fn proof(&self, challenge: &str) -> Result<String> {
        let mac = Hmac::<Sha256>::new_from_slice(self.token.as_bytes())?;
        Ok(ids::hex(&mac.chain_update(challenge).finalize().into_bytes()))
    }

    /// A link that leads to the page once. A browser gets this, since other users can read a program's arguments.
    pub fn ticket(&self) -> Result<String> {
        let ticket = ids::random(TOKEN_CHARS)?;
        disk::write_whole(&self.ticket_file, ticket.as_bytes())?;
        Ok(self.url(&format!("/open/{ticket}")))
    }

    pub fn redeems(&self, ticket: &str) -> bool {
        fs::metadata(&self.ticket_file).is_ok_and(|found| !disk::is_older(&found, TICKET_LIFE))
            && fs::read_to_string(&self.ticket_file).is_ok_and(|issued| is_same(&issued, ticket))
            && fs::remove_file(&self.ticket_file).is_ok()
    }
}
