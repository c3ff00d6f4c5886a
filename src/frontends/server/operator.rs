//! What whoever runs the server does to its database directly.

use std::sync::Arc;

use analysis::protocol::body::Body;
use analysis::protocol::members::{Role, name_in};
use analysis::text::quote;
use analysis::time::DAY;
use anyhow::Result;

use super::store::{AuditContext, Credential, Database, Denied, Kind, Room, Store};
use crate::base::failure::failure;
use crate::base::{clock, ids};

pub struct Named {
    /// The room's ref and label.
    pub room: String,
    /// The host names of the admin's machines.
    pub machines: Vec<String>,
    /// An invitation for one more, which works once within a day.
    pub invitation: String,
}

/// Makes `name` an admin of the room with this ref, or of the only room. Servers may be running meanwhile.
pub fn name_admin(database: &Database, room_ref: Option<&str>, name: &str) -> Result<Named> {
    let asked = Body([("NAME".to_owned(), name.into())].into_iter().collect());
    let name = name_in(&asked, "NAME")
        .map_err(|why| failure(why, "Give their name as git has it in user.email."))?;
    if matches!(database, Database::Sqlite(path) if !path.exists()) {
        return Err(failure(
            format!("there is no database at {database}"),
            "Give the server's own --database.",
        ));
    }
    let store = Store::open(database, Arc::new(|_| {}))?;
    let rooms = store.rooms()?;
    let shown =
        |room: &Room| format!("{} ({})", room.id, quote(room.label.as_deref().unwrap_or("no label"), 80));
    let meant: Vec<_> =
        rooms.iter().filter(|room| room_ref.is_none_or(|it| it == room.id.to_string())).collect();
    let [room] = meant[..] else {
        let cause =
            if meant.is_empty() { "the database has no such room" } else { "the database has several rooms" };
        let list: String = rooms.iter().map(|room| format!("\n  {}", shown(room))).collect();
        return Err(failure(
            cause,
            format!("Give --room, with the `room_ref` from the repository's config.json.{list}"),
        ));
    };
    let (secret, now) = (format!("mash_{}", ids::random(32)?), clock::now());
    let invitation = Credential {
        role: Some(Role::Admin),
        expires: Some(now + DAY),
        ..Credential::new(Kind::Invitation, &secret, now)
    };
    let explain = |error: anyhow::Error| match error.is::<Denied>() {
        true => failure(error, "Spell the name as the room has it, or choose another."),
        false => error,
    };
    let machines =
        store.name_admin(AuditContext::new(room.id, "operator", now), &name, invitation).map_err(explain)?;
    Ok(Named { room: shown(room), machines, invitation: secret })
}
