//! Who met whom in the past. Footprints are gone by then, so edits meet when they are in one file and close in time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::presence::Presence;
use crate::record::{AuthorKind, CheckoutId, Record, SessionId, Tag};

/// Who changed which file when: all that a digest needs of an edit, and all that outlives its record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Touch {
    pub ts: i64,
    pub developer: String,
    pub path: String,
    pub branch: Option<String>,
    #[serde(skip)]
    pub agent: Option<Agent>,
}

impl Touch {
    /// The commit of what a session has already reported is no second edit.
    pub fn of(record: &Record) -> Option<Self> {
        let is_repeat = record.author_kind() == AuthorKind::Commit && record.owner().is_some();
        let path = record.edit().filter(|_| !is_repeat)?.file.path.clone();
        let (developer, branch) = (record.developer.to_lowercase(), record.branch.clone());
        Some(Self { ts: record.ts, developer, path, branch, agent: Agent::of(record) })
    }

    pub(crate) fn directory(&self) -> &str {
        crate::path::folder(&self.path)
    }
}

/// A session or one of its subagents, in one checkout.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Agent {
    pub(crate) session: SessionId,
    pub(crate) subagent: Option<String>,
    checkout: Option<CheckoutId>,
}

impl Agent {
    fn of(record: &Record) -> Option<Self> {
        let subagent = record.edit().and_then(|edit| edit.by.agent_id.clone());
        Some(Self { session: record.owner()?.clone(), subagent, checkout: record.checkout_id.clone() })
    }
}

/// When each agent was first and last heard from, and whether the last was its end.
pub struct Lives(BTreeMap<Agent, (i64, (i64, bool))>);

impl Lives {
    pub fn of(records: &[Record], touches: &[Touch]) -> Self {
        let heard = records.iter().filter(|record| record.tag().is_work());
        let heard = heard.filter_map(|it| Some((Agent::of(it)?, it.ts, it.tag() == Tag::SessionEnd)));
        let edited = touches.iter().filter_map(|touch| Some((touch.agent.clone()?, touch.ts, false)));
        let mut lives = BTreeMap::new();
        for (agent, ts, ended) in heard.chain(edited) {
            let (first, last) = lives.entry(agent).or_insert((ts, (ts, ended)));
            (*first, *last) = (ts.min(*first), (ts, ended).max(*last));
        }
        Self(lives)
    }

    /// Whether `one` had not gone when `other` began.
    fn lasted_until(&self, one: &Agent, other: &Agent) -> bool {
        let (Some(&(_, (last, ended))), Some(&(began, _))) = (self.0.get(one), self.0.get(other)) else {
            return false;
        };
        // A subagent's end is not in the log, and a session's is missing when its program was killed.
        let may_linger = !ended && one.subagent.is_none();
        began < last || (may_linger && Presence::of(Tag::Heartbeat, last, began).is_here())
    }

    /// An agent that takes over a checkout, as after `/clear`, is no teammate of the agent before it. Nor is a
    /// subagent a teammate of its own session.
    fn are_teammates(&self, one: &Agent, other: &Agent) -> bool {
        let side_by_side = self.lasted_until(one, other) && self.lasted_until(other, one);
        if one.session == other.session {
            side_by_side && matches!((&one.subagent, &other.subagent), (Some(a), Some(b)) if a != b)
        } else {
            side_by_side || one.checkout != other.checkout
        }
    }

    /// The pairs of teammates who changed one file within `window` of each other, each by two such edits.
    /// `touches` are that file's, oldest first.
    pub fn meetings<'a>(&self, touches: &[&'a Touch], window: i64) -> Vec<[&'a Touch; 2]> {
        let (mut latest, mut met) = (BTreeMap::new(), BTreeMap::new());
        let who = |touch: &'a Touch| (&touch.developer, &touch.agent);
        for &touch in touches {
            latest.insert(who(touch), touch);
            latest.retain(|_, other| touch.ts - other.ts <= window);
            for &other in latest.values() {
                let agents = touch.agent.as_ref().zip(other.agent.as_ref());
                if other.developer != touch.developer || agents.is_some_and(|(a, b)| self.are_teammates(a, b))
                {
                    met.insert([who(other), who(touch)], [other, touch]);
                }
            }
        }
        met.into_values().collect()
    }
}
