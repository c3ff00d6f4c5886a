//! Whose each checkout is.

use anyhow::Result;

use super::Store;
use super::rooms::RoomId;
use super::sql::params;

impl Store {
    /// Whether the writer may speak for the checkout with this digest. It belongs to the first member who does, and
    /// to their machine, whose owner may change names.
    pub fn owns_checkout(
        &self,
        room: RoomId,
        checkout: &str,
        (member, machine): (Option<&str>, Option<&str>),
        now: i64,
    ) -> Result<bool> {
        if member.is_none() {
            let sql =
                "SELECT count(*) FROM checkouts WHERE room = $1 AND id = $2 AND coalesce(machine, '') != $3";
            let foreign =
                self.read(|db| db.number(sql, params![room.0, checkout, machine.unwrap_or("none")]))?;
            return Ok(foreign == Some(0));
        }
        let sql = "INSERT INTO checkouts VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (room, id) DO UPDATE SET member = $3, machine = coalesce($4, checkouts.machine), seen = $5
                   WHERE checkouts.member = $3 OR checkouts.machine = $4";
        self.writer.write(|db, _| Ok(db.run(sql, params![room.0, checkout, member, machine, now])? > 0))
    }
}
