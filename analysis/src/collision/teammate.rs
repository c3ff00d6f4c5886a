//! Whose work counts as somebody else's.

use crate::collision::Author;
use crate::presence::Presence;
use crate::record::{SessionId, same_developer};

/// Who is asking: an agent session, or a person at the command line.
#[derive(Debug, Clone, Default)]
pub struct Asker {
    pub developer: String,
    pub session_id: Option<SessionId>,
    pub agent_id: Option<String>,
    /// When the session was first heard from. For a person, now.
    pub began: i64,
    /// The developer's own other sessions count as teammates.
    pub warn_self: bool,
    /// The session's subagents that had finished before the asking one began.
    pub earlier_subagents: Vec<String>,
}

impl Asker {
    /// Whether the asker wants to hear nothing of this developer's other sessions.
    pub fn mutes(&self, developer: &str) -> bool {
        !self.warn_self && same_developer(developer, &self.developer)
    }

    /// The asker's own work, in any tree. Subagents work for their session, and are teammates only to one
    /// another, when they run side by side.
    pub fn owns(&self, author: &Author) -> bool {
        if author.session_id.is_none() || author.session_id != self.session_id {
            return self.mutes(&author.developer) && !author.kind.is_handwork();
        }
        match (&self.agent_id, &author.agent_id) {
            (Some(ours), Some(theirs)) => ours == theirs || self.earlier_subagents.contains(theirs),
            _ => true,
        }
    }

    /// Work that the developer left in this tree before the session began, by hand or through a session that
    /// is gone. It is what the session was started on, not a collision.
    pub fn inherits(&self, author: &Author) -> bool {
        author.is_by(&self.developer) && author.ts <= self.began && !author.is_here()
    }

    /// An asker with no work of their own, to whom everyone in a file is a holder.
    pub fn onlooker(developer: String) -> Self {
        Self { developer, began: i64::MIN, warn_self: true, ..Self::default() }
    }
}

impl Author {
    pub fn is_by(&self, developer: &str) -> bool {
        same_developer(&self.developer, developer)
    }

    pub fn is_here(&self) -> bool {
        self.presence.is_some_and(Presence::is_here)
    }

    /// What tells this writer from the others in one working tree.
    pub(super) fn writer(&self) -> (&str, Option<&str>) {
        (self.session_id.as_deref().unwrap_or(&self.developer), self.agent_id.as_deref())
    }

    /// Whether two writers in one working tree are teammates: the rules of [`Asker`], with neither of them asking.
    pub(super) fn works_beside(&self, other: &Self) -> bool {
        if self.session_id.is_some() && self.session_id == other.session_id {
            return self.agent_id.is_some() && other.agent_id.is_some() && self.agent_id != other.agent_id;
        }
        let (earlier, later) = if self.ts <= other.ts { (self, other) } else { (other, self) };
        !earlier.is_by(&later.developer) || earlier.is_here()
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::record::AuthorKind;

    pub(crate) fn asker() -> Asker {
        Asker { session_id: Some(SessionId::new("mine")), began: 100, ..Asker::onlooker("dev".into()) }
    }

    pub(crate) fn session(id: &str, ts: i64, presence: Presence) -> Author {
        let unknown = Author::unknown("dev".into(), ts);
        Author {
            kind: AuthorKind::Agent,
            session_id: Some(SessionId::new(id)),
            presence: Some(presence),
            ..unknown
        }
    }

    #[test]
    fn ones_own_other_sessions_are_teammates_unless_switched_off() {
        let other = session("other", 200, Presence::Working);
        assert!(!asker().owns(&other));
        assert!(Asker { warn_self: false, ..asker() }.owns(&other));
        assert!(!Asker { warn_self: false, ..asker() }.owns(&Author { developer: "alice".into(), ..other }));
    }

    #[test]
    fn subagents_are_teammates_only_side_by_side() {
        let sibling = Author { agent_id: Some("a".into()), ..session("mine", 200, Presence::Working) };
        let subagent = Asker { agent_id: Some("b".into()), ..asker() };
        assert!(asker().owns(&sibling));
        assert!(subagent.owns(&session("mine", 200, Presence::Working)));
        assert!(!subagent.owns(&sibling));
        assert!(Asker { earlier_subagents: vec!["a".into()], ..subagent }.owns(&sibling));
    }

    #[test]
    fn earlier_work_is_inherited_once_its_session_is_gone() {
        assert!(asker().inherits(&session("cleared", 50, Presence::Ended)));
        assert!(!asker().inherits(&session("running", 50, Presence::Idle)));
        assert!(!asker().inherits(&session("later", 150, Presence::Ended)));
        assert!(
            !asker().inherits(&Author { developer: "alice".into(), ..session("hers", 50, Presence::Ended) })
        );
    }

    #[test]
    fn in_one_tree_a_person_is_beside_only_their_sessions_that_are_still_there() {
        let (later, earlier) =
            (session("later", 200, Presence::Working), |presence| session("earlier", 100, presence));
        assert!(
            later.works_beside(&earlier(Presence::Idle)) && !later.works_beside(&earlier(Presence::Ended))
        );
        assert!(later.works_beside(&Author { developer: "alice".into(), ..earlier(Presence::Ended) }));
    }

    #[test]
    fn an_address_in_another_case_is_the_same_person() {
        let earlier = Author { developer: "Dev".into(), ..session("cleared", 50, Presence::Ended) };
        assert!(asker().inherits(&earlier) && Asker { warn_self: false, ..asker() }.owns(&earlier));
    }
}
