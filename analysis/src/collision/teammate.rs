//! Whose work counts as somebody else's.

use crate::collision::Author;
use crate::presence::Presence;
use crate::record::same_developer;

/// Who is asking: an agent session, or a person at the command line.
#[derive(Debug, Clone)]
pub struct Asker {
    pub developer: String,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    /// When the session was first heard from. For a person, now.
    pub began: i64,
    /// A person, whose own agents in this tree work for them.
    pub is_person: bool,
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
            return self.mutes(&author.developer) && !author.author_kind.is_handwork();
        }
        match (&self.agent_id, &author.agent_id) {
            (Some(ours), Some(theirs)) => ours == theirs || self.earlier_subagents.contains(theirs),
            _ => true,
        }
    }

    /// Work that the developer left in this tree before the session began, by hand or through a session that
    /// is gone. It is what the session was started on, not a collision. To a person, neither is what their agents are
    /// doing here now.
    pub fn inherits(&self, author: &Author) -> bool {
        same_developer(&author.developer, &self.developer)
            && (self.is_person
                || (author.ts <= self.began && !author.presence.is_some_and(Presence::is_here)))
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::record::AuthorKind;

    pub(crate) fn asker() -> Asker {
        let (developer, session_id) = ("dev".into(), Some("mine".into()));
        Asker {
            developer,
            session_id,
            agent_id: None,
            began: 100,
            is_person: false,
            warn_self: true,
            earlier_subagents: Vec::new(),
        }
    }

    pub(crate) fn session(id: &str, ts: i64, presence: Presence) -> Author {
        let unknown = Author::unknown("dev".into(), ts);
        Author {
            author_kind: AuthorKind::Agent,
            session_id: Some(id.into()),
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
    fn a_persons_own_agent_is_a_teammate_only_in_another_tree() {
        let (person, agent) =
            (Asker { is_person: true, ..asker() }, session("running", 150, Presence::Working));
        assert!(person.inherits(&agent) && !person.owns(&agent));
        assert!(!person.inherits(&Author { developer: "alice".into(), ..agent }));
    }

    #[test]
    fn an_address_in_another_case_is_the_same_person() {
        let earlier = Author { developer: "Dev".into(), ..session("cleared", 50, Presence::Ended) };
        assert!(asker().inherits(&earlier) && Asker { warn_self: false, ..asker() }.owns(&earlier));
    }
}
