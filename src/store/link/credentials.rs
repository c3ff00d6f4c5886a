//! `~/.agentmash/credentials.json`: the servers that this machine has accepted, and its keys and tokens for them.
//!
//! `tokens` is the Node client's table. Members that this version does not know are kept.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::failure::failure;
use crate::base::home::{Home, env};
use crate::base::{clock, ids};

/// How to reach one room on a server. It has no `Debug`, so that it cannot end up in a log.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub url: String,
    /// Unknown until the server has been asked.
    pub room_ref: Option<String>,
    pub key: String,
    /// Digests of the keys that rotations have replaced. Settings that still name one mean this room.
    #[serde(default)]
    pub former_keys: Vec<String>,
    /// This machine's own credential, which is stored apart.
    #[serde(skip)]
    pub token: Option<String>,
    /// Only the environment gives it, so it is never stored.
    #[serde(skip)]
    pub is_guest: bool,
}

impl Link {
    pub fn new(url: &str, room_ref: Option<String>, key: String) -> Self {
        Self { url: url.to_owned(), room_ref, key, former_keys: Vec::new(), token: None, is_guest: false }
    }

    pub fn has_had(&self, key: &str) -> bool {
        self.key == key || self.former_keys.contains(&ids::derived(&[key]))
    }

    pub fn rotated(&self, key: String) -> Self {
        let former_keys = self.former_keys.iter().cloned().chain([ids::derived(&[&self.key])]).collect();
        Self { key, former_keys, ..self.clone() }
    }

    pub fn join_link(&self) -> String {
        format!("{}/r/{}", self.url, self.key)
    }

    fn token_name(&self) -> String {
        format!("{}|{}", self.url, self.room_ref.as_deref().unwrap_or_default())
    }
}

fn path(home: &Home) -> PathBuf {
    home.dir.join("credentials.json")
}

fn read(home: &Home) -> Result<Value> {
    let path = path(home);
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(json!({ "version": 1, "tokens": {} }));
        }
        other => other.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let is_table = |table: &Value| table.is_object() || table.is_null();
    let is_sound = |all: &Value| all.is_object() && is_table(&all["tokens"]) && is_table(&all["servers"]);
    // A parser's message could quote a key.
    let broken = |line: usize| {
        let cause = format!("{}, line {line}: this is not a credentials file", path.display());
        failure(cause, "Mend it, or move it aside and run `agentmash join` again.")
    };
    let all = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|it| broken(it.line()))?;
    if is_sound(&all) { Ok(all) } else { Err(broken(1)) }
}

fn update<T>(home: &Home, change: impl FnOnce(&mut Value) -> T) -> Result<T> {
    let lock = home.lock_file("credentials")?;
    lock.lock().context("cannot lock the credentials")?;
    let mut all = read(home)?;
    let value = change(&mut all);
    // A temporary file is readable by its owner alone.
    let mut file = tempfile::NamedTempFile::new_in(home.folder("")?)?;
    writeln!(file, "{all:#}")?;
    file.as_file().sync_all()?;
    file.persist(path(home)).map(|_| value).with_context(|| format!("cannot write {}", path(home).display()))
}

/// The server that the local room `room` has accepted.
pub fn link_of(home: &Home, room: &str) -> Result<Option<Link>> {
    let all = read(home)?;
    Ok(Link::deserialize(&all["servers"][room]).ok().map(|link| add_token(&all, link)))
}

pub fn with_token(home: &Home, link: Link) -> Result<Link> {
    Ok(add_token(&read(home)?, link))
}

/// A secret by which one server knows this machine again, after it has left or lost its credentials. It is made when
/// a server is first spoken to, so that an image in which agentmash was only set up gives no two people the same.
pub fn machine_secret(home: &Home, url: &str) -> Result<String> {
    let path = home.dir.join("machine-key");
    if !path.exists() {
        let mut file = tempfile::NamedTempFile::new_in(home.folder("")?)?;
        writeln!(file, "{}", ids::hex(&ids::random_bytes()?))?;
        // Of two processes that make one at once, both read the winner's.
        let _ = file.persist_noclobber(&path);
    }
    let key = fs::read_to_string(&path)?;
    ensure!(key.trim().len() >= 64, "{} is damaged", path.display());
    Ok(ids::derived(&[key.trim(), url]))
}

fn add_token(all: &Value, link: Link) -> Link {
    let stored = || all["tokens"][link.token_name()]["token"].as_str().map(str::to_owned);
    Link { token: env("AGENTMASH_TOKEN").or_else(stored), ..link }
}

pub fn set_link(home: &Home, room: &str, link: &Link) -> Result<()> {
    let link = serde_json::to_value(link)?;
    update(home, |all| all["servers"][room] = link)
}

pub fn forget_link(home: &Home, room: &str) -> Result<()> {
    update(home, |all| all.get_mut("servers")?.as_object_mut()?.remove(room)).map(drop)
}

/// Forgets the developer token for a link's room, unless another repository here has joined that room too. Gives
/// the name that the token was for.
pub fn forget_token(home: &Home, link: &Link) -> Result<Option<String>> {
    let name = link.token_name();
    let forgotten = update(home, |all| {
        let others = all["servers"].as_object().into_iter().flat_map(|servers| servers.values());
        let is_shared = others.flat_map(Link::deserialize).any(|other| other.token_name() == name);
        all.get_mut("tokens").filter(|_| !is_shared)?.as_object_mut()?.remove(&name)
    })?;
    Ok(forgotten.and_then(|token| Some(token["developer"].as_str()?.to_owned())))
}

/// For a token that the server no longer takes.
pub fn drop_token(home: &Home, link: &Link) -> Result<()> {
    update(home, |all| all.get_mut("tokens")?.as_object_mut()?.remove(&link.token_name())).map(drop)
}

/// The name that the stored token was given for.
pub fn developer_of(home: &Home, link: &Link) -> Result<Option<String>> {
    Ok(read(home)?["tokens"][link.token_name()]["developer"].as_str().map(str::to_owned))
}

pub fn set_token(home: &Home, link: &Link, token: &str, developer: &str) -> Result<()> {
    let created_at = analysis::time::iso(clock::now());
    let entry = json!({ "token": token, "developer": developer, "alias": developer, "source": "room-key", "created_at": created_at });
    update(home, |all| all["tokens"][link.token_name()] = entry)
}
