//! Managing a room: `rotate`, `revoke`, `secure`, `reconcile`, `diffs`, `audit`, `purge` and `delete`.

use std::io::Write;

use analysis::text::count;
use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use super::purge::{self, Scope};
use super::{Connected, items, shown, workspace};
use crate::base::failure::failure;
use crate::base::ids::is_key;
use crate::base::refusal::Refusal;
use crate::base::settings::CONFIG_PATH;
use crate::frontends::commands::RepoArg;
use crate::store::link::{credentials, diff_consent};
use crate::team::{self, config, exchange};

#[derive(Subcommand)]
pub enum Command {
    /// Replace the teammates' link. The old one works for a grace period, and members carry on
    Rotate {
        /// How long the old key still works; 0 ends it now [default: three days]
        #[arg(long, value_name = "N")]
        grace_minutes: Option<u32>,
        /// Commit the new key
        #[arg(long)]
        allow_public_key: bool,
    },
    /// End old room keys now, or revoke one developer's tokens
    Revoke {
        /// Revoke this developer's tokens, and leave the keys alone
        #[arg(long, value_name = "NAME")]
        developer: Option<String>,
    },
    /// Demand developer tokens, or set how long the room keeps records. Alone, list its tokens
    Secure {
        /// With `any`, the room key alone can no longer write
        #[arg(value_parser = ["off", "any"])]
        mode: Option<String>,
        /// 1 to 365, or `default`
        #[arg(long, value_name = "DAYS", value_parser = retention)]
        retention_days: Option<Value>,
    },
    /// Show or set whether people hear of overlaps when a turn ends
    Reconcile {
        /// `approve` and `auto` both turn the notice on
        #[arg(value_parser = ["approve", "auto", "off"])]
        mode: Option<String>,
    },
    /// Show or set whether edits' text is streamed to the live view. Each person turns it on for their own
    Diffs {
        /// Without this, it shows the setting
        #[arg(value_parser = ["on", "off"])]
        mode: Option<String>,
    },
    /// Print what has been done to the team's room
    Audit,
    /// Delete the room's prompts or its events on every machine, or this machine's copies of files
    Purge {
        /// What to delete
        #[arg(value_enum)]
        scope: Scope,
        /// Only your own, which takes no admin
        #[arg(long)]
        mine: bool,
        /// Confirm that this cannot be undone
        #[arg(long)]
        yes: bool,
    },
    /// Delete the team's room from its server
    Delete {
        /// Confirm that this cannot be undone
        #[arg(long)]
        yes: bool,
    },
}

fn retention(text: &str) -> Result<Value, &'static str> {
    match text.parse::<u32>() {
        Ok(days @ 1..=365) => Ok(days.into()),
        _ if text == "default" => Ok(Value::Null),
        _ => Err("give a number from 1 to 365, or `default`"),
    }
}

pub fn run(repo_arg: &RepoArg, command: Command, out: &mut dyn Write) -> Result<()> {
    let connected = || Connected::at(repo_arg);
    match command {
        Command::Purge { yes: false, .. } | Command::Delete { yes: false } => {
            Err(failure("this cannot be undone", "Add --yes if you mean it."))
        }
        Command::Purge { scope, mine, .. } => purge::run(repo_arg, scope, mine, out),
        Command::Delete { .. } => delete(&connected()?, out),
        Command::Rotate { grace_minutes, allow_public_key } => {
            rotate(&connected()?, grace_minutes, allow_public_key, out)
        }
        Command::Revoke { developer: None } => {
            let answer = connected()?.post("/rooms/revoke", &json!({}))?;
            Ok(writeln!(out, "Ended {}.", count(number(&answer["revoked"]), "old key"))?)
        }
        Command::Revoke { developer: Some(name) } => {
            let answer = connected()?.post("/rooms/tokens/revoke", &json!({ "developer": name }))?;
            Ok(match number(&answer["revoked"]) {
                0 => writeln!(out, "That name has no token. `agentmash secure` lists those that have."),
                revoked => writeln!(out, "Revoked {}.", count(revoked, "token")),
            }?)
        }
        Command::Secure { mode, retention_days } => secure(&connected()?, mode, retention_days, out),
        Command::Reconcile { mode } => reconcile(repo_arg, mode, out),
        Command::Diffs { mode } => diffs(&connected()?, mode.map(|mode| mode == "on"), out),
        Command::Audit => {
            for entry in items(&connected()?.get("/audit")?["entries"]) {
                let when = entry["ts"].as_i64().map_or_else(|| shown(&entry["ts"]), analysis::time::iso);
                let facts = ["action", "actor", "detail"].map(|name| &entry[name]);
                let facts: Vec<String> =
                    facts.into_iter().filter(|fact| !fact.is_null()).map(shown).collect();
                writeln!(out, "{when}  {}", facts.join("  "))?;
            }
            Ok(())
        }
    }
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

/// One of the room's settings, after changing it if a value is given.
fn setting(connected: &Connected, name: &str, value: Option<Value>) -> Result<Value> {
    let Some(value) = value else { return Ok(connected.get("/rooms/self")?[name].take()) };
    let mut answer = connected.post("/rooms/settings", &json!({ name: value }))?;
    // The change is made. If this copy cannot learn of it now, the sync process brings it.
    let _ = exchange::once(&connected.workspace, &connected.link, None);
    Ok(answer[name].take())
}

fn diffs(connected: &Connected, wanted: Option<bool>, out: &mut dyn Write) -> Result<()> {
    let workspace = &connected.workspace;
    // Taking consent back must not wait on the server.
    if wanted == Some(false) {
        diff_consent::set(&workspace.room, false)?;
    }
    // A member gives or takes back only their own consent.
    let was_on = setting(connected, "stream_diffs", None)? == true;
    let is_on = match wanted
        .filter(|wanted| *wanted != was_on)
        .map(|on| setting(connected, "stream_diffs", Some(on.into())))
    {
        Some(Err(error)) if was_on && Refusal::of(&error).is_some_and(|refusal| refusal.status == 403) => {
            true
        }
        changed => changed.transpose()?.map_or(was_on, |is_on| is_on == true),
    };
    if wanted == Some(true) {
        diff_consent::set(&workspace.room, true)?;
    }
    let state = match (is_on, team::diffs::has_consent(workspace)?, workspace.settings.team.stream_diffs) {
        (false, ..) => "off: no code leaves anyone's machine.",
        (true, true, _) => {
            "on: the text of each of your edits is streamed, masked and never stored. A teammate's is once they \
             run `agentmash diffs on` too."
        }
        (true, false, true) => "on in the room, and off for you until you run `agentmash diffs on`.",
        (true, false, false) => "on in the room, and off for you by AGENTMASH_DIFFS or `stream_diffs`.",
    };
    Ok(writeln!(out, "Diffs are {state}")?)
}

fn rotate(
    connected: &Connected,
    grace_minutes: Option<u32>,
    allow_public_key: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let body = grace_minutes.map_or(json!({}), |minutes| json!({ "grace_minutes": minutes }));
    let answer = connected.post("/rooms/rotate", &body)?;
    take_new_key(connected, &answer, allow_public_key, out)?;
    let until = shown(&answer["previous_expires_at"]);
    match number(&answer["grace_minutes"]) {
        0 => writeln!(out, "The old key has stopped working.")?,
        _ => writeln!(out, "The old key works until {until}, or until you run `agentmash revoke`.")?,
    }
    let review = "If the key leaked, review `agentmash members` and `agentmash token list`.";
    Ok(writeln!(out, "Members, their links and API tokens still work. {review}")?)
}

/// Shows the key that an answer holds, and has this machine and the repository's config follow it.
pub(super) fn take_new_key(
    connected: &Connected,
    answer: &Value,
    commits_it: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let Connected { workspace, link, server } = connected;
    let key = answer["room"].as_str().filter(|key| is_key(key)).ok_or_else(|| server.garbled())?;
    let rotated = link.rotated(key.to_owned());
    // The key is shown before anything else can fail, since the server will not tell it again.
    writeln!(out, "The room has a new key. New teammates run:\n  agentmash join {}", rotated.join_link())?;
    if !link.is_guest {
        credentials::set_link(&workspace.home, &workspace.room.id, &rotated)?;
    }
    if config::set(&workspace.checkout().top, &[("room", commits_it.then_some(key))])? {
        let holds = if commits_it { "holds the new key" } else { "no longer holds a key" };
        writeln!(out, "Commit {CONFIG_PATH}, which {holds}.")?;
    }
    Ok(())
}

fn secure(
    connected: &Connected,
    mode: Option<String>,
    retention_days: Option<Value>,
    out: &mut dyn Write,
) -> Result<()> {
    if let Some(days) = retention_days {
        match setting(connected, "retention_days", Some(days))? {
            Value::Null => writeln!(out, "Records are kept for the server's default time.")?,
            days => writeln!(out, "Records are kept for {}.", count(number(&days), "day"))?,
        }
    }
    mode.map(|mode| setting(connected, "token_mode", Some(mode.into()))).transpose()?;
    let answer = connected.get("/rooms/tokens")?;
    let rule = match answer["token_mode"].as_str() {
        Some("off") => {
            "The room key alone can write too. Once the room has an admin, that is never under a member's name."
        }
        _ => "Writing takes a credential of one's own, which `agentmash join` gets.",
    };
    writeln!(out, "{rule}")?;
    for token in items(&answer["tokens"]) {
        let last_used = format!("last used {}", shown(&token["last_used"]));
        let state = if token["revoked"] == true { "revoked" } else { &last_used };
        writeln!(out, "  {}  {state}", shown(&token["developer"]))?;
    }
    Ok(())
}

/// Without a server, the repository's config is the room's setting.
fn reconcile(repo_arg: &RepoArg, mode: Option<String>, out: &mut dyn Write) -> Result<()> {
    let workspace = workspace(repo_arg)?;
    let is_on = match (&workspace.link, mode) {
        (Some(_), mode) => {
            setting(&Connected::of(workspace)?, "reconcile_mode", mode.map(Value::from))? != "off"
        }
        (None, Some(mode)) => config::set(&repo_arg.project()?.top, &[("reconcile_mode", Some(&mode))])
            .map(|_| mode != "off")?,
        (None, None) => workspace.settings.overlap_notice,
    };
    Ok(writeln!(out, "The overlap notice is {}.", if is_on { "on" } else { "off" })?)
}

fn delete(connected: &Connected, out: &mut dyn Write) -> Result<()> {
    let (answer, workspace) = (connected.server.delete("/rooms")?, &connected.workspace);
    // The key stays, because it still opens the audit trail.
    workspace.room.write(|| workspace.room.leave_server())?;
    let events = count(number(&answer["events_removed"]), "event");
    writeln!(out, "Deleted the room and {events}. `agentmash audit` still works for a while.")?;
    Ok(writeln!(out, "`agentmash leave` goes back to the room on this machine.")?)
}
