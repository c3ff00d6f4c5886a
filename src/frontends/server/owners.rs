//! Keeping one member from writing in the name of another's checkout, whose work that would replace.

use std::collections::HashSet;
use std::sync::Mutex;

use analysis::protocol::draft::Draft;
use analysis::time::DAY;
use anyhow::Result;

use super::access::Access;
use super::call::Call;
use super::lock;
use super::store::hash;

const MAX_REMEMBERED: usize = 50_000;
pub const NOT_THEIRS: &str = "that checkout_id belongs to another member";

/// The writers and checkouts that the store has passed today.
#[derive(Default)]
pub struct Owners(Mutex<HashSet<String>>);

pub fn may_write(call: &Call, access: &Access, draft: &Draft) -> Result<bool> {
    let Some(checkout) = draft.text("checkout_id") else { return Ok(true) };
    let (room, member) = (access.room().id, access.member().map(|member| member.id.as_str()));
    if member.is_none() && !access.has_admin() {
        return Ok(true);
    }
    let passed =
        hash(&format!("{room} {} {member:?} {:?} {checkout}", call.now / DAY, call.header(Call::MACHINE)));
    if lock(&call.app.owners.0).contains(&passed) {
        return Ok(true);
    }
    let is_theirs =
        call.app.store.owns_checkout(room, &hash(checkout), (member, call.machine().as_deref()), call.now)?;
    let mut remembered = lock(&call.app.owners.0);
    if remembered.len() >= MAX_REMEMBERED {
        remembered.clear();
    }
    remembered.extend(is_theirs.then_some(passed));
    Ok(is_theirs || !access.has_admin())
}
