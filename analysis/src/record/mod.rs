//! The entries of a room's log.

mod agreements;
mod ids;
mod kinds;
#[cfg(test)]
pub(crate) mod tests;
mod wire;

pub use agreements::{Ending, Outcome, Party, Resolution, Ruling, Settled, Terms, Until, same_developer};
pub use ids::{CheckoutId, RecordId, SessionId};
pub use kinds::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use wire::{Body, Tag, WireRecord};

/// Who said something, where and when, and what they said.
///
/// A plain `Record` may be of any [`Kind`]. A `Record<Edit>` is known to be an edit, and a `Record<()>` has yet to
/// be given its body. The body's fields and methods can be used on the record itself.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record<B = Kind> {
    pub id: RecordId,
    /// Epoch milliseconds.
    pub ts: i64,
    pub developer: String,
    pub session_id: SessionId,
    pub checkout_id: Option<CheckoutId>,
    pub branch: Option<String>,
    /// The id of the agent program.
    pub client: Option<String>,
    pub body: B,
}

impl<B> Record<B> {
    pub fn map<New>(self, change: impl FnOnce(B) -> New) -> Record<New> {
        let Self { id, ts, developer, session_id, checkout_id, branch, client, body } = self;
        Record { id, ts, developer, session_id, checkout_id, branch, client, body: change(body) }
    }

    pub fn with<New>(self, body: New) -> Record<New> {
        self.map(|_| body)
    }
}

impl Record<Provenance> {
    /// The edit that this writer made of the file at `path`.
    pub fn editing(self, path: &str, summary: Option<String>) -> Record<Edit> {
        self.map(|by| Edit { file: FileState::at(path), by, summary, moved_to: None })
    }
}

impl Record {
    /// Whether this is word from another checkout that the work in `other` is over.
    pub fn ends(&self, other: &Self) -> bool {
        self.ending().zip(other.file()).is_some_and(|(ending, file)| {
            other.checkout_id.as_ref() == Some(&ending.checkout)
                && other.branch == self.branch
                && file.counter.is_some_and(|counter| counter <= ending.counter)
                && ending.paths.contains(&file.path)
        })
    }
}

impl From<Record<Edit>> for Record {
    fn from(edit: Record<Edit>) -> Self {
        edit.map(|edit| Kind::Edit(Box::new(edit)))
    }
}

impl<B: Body> Record<B> {
    pub fn author_kind(&self) -> AuthorKind {
        self.body.provenance().map_or(AuthorKind::Agent, Provenance::author_kind)
    }

    /// The full id of the commit that it is part of.
    pub fn commit(&self) -> Option<&str> {
        self.body.provenance()?.commit.as_deref()
    }

    /// The agent session whose work this is, if any.
    pub fn owner(&self) -> Option<&SessionId> {
        match self.author_kind() {
            AuthorKind::Agent => Some(&self.session_id),
            AuthorKind::Commit => self.body.provenance()?.author_session.as_ref(),
            AuthorKind::Person | AuthorKind::Unknown => None,
        }
    }

    /// The session that its work is counted under: its owner, or else the stand-in that it was recorded with.
    pub fn acting_session(&self) -> &SessionId {
        self.owner().unwrap_or(&self.session_id)
    }

    pub fn to_wire(&self) -> WireRecord {
        let (Self { id, ts, developer, session_id, checkout_id, branch, client, body }, mut wire) =
            (self.clone(), WireRecord::default());
        body.write(&mut wire);
        (wire.report_id, wire.ts, wire.developer, wire.session_id) = (id, ts, developer, session_id);
        (wire.checkout_id, wire.git_branch, wire.client) = (checkout_id, branch, client);
        wire
    }
}

impl<B> std::ops::Deref for Record<B> {
    type Target = B;

    fn deref(&self) -> &B {
        &self.body
    }
}

impl<B: Body> Serialize for Record<B> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.to_wire().serialize(to)
    }
}

impl<'de, B: Body> Deserialize<'de> for Record<B> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut wire = WireRecord::deserialize(from)?;
        let body = B::read(&mut wire).ok_or_else(|| serde::de::Error::custom("a record of another kind"))?;
        let WireRecord { report_id, ts, developer, session_id, checkout_id, git_branch, client, .. } = wire;
        Ok(Self { id: report_id, ts, developer, session_id, checkout_id, branch: git_branch, client, body })
    }
}
