//! Which of one person's agents got in each other's way.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Touch;
use crate::presence::Presence;
use crate::record::{Kind, Record};

/// A session or one of its subagents, in one checkout.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Agent {
    session: String,
    subagent: Option<String>,
    checkout: Option<String>,
}

impl Agent {
    pub(super) fn of(record: &Record) -> Option<Self> {
        let (subagent, checkout) = (record.agent_id.clone(), record.checkout_id.clone());
        Some(Self { session: record.owner()?.to_owned(), subagent, checkout })
    }
}

/// When each agent was first and last heard from, and whether the last was its end.
pub struct Lives(BTreeMap<Agent, (i64, (i64, bool))>);

impl Lives {
    pub(super) fn of(records: &[Record], touches: &[Touch]) -> Self {
        let heard = records.iter().filter(|record| record.event_type.is_work());
        let heard = heard.filter_map(|it| Some((Agent::of(it)?, it.ts, it.event_type == Kind::SessionEnd)));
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
        began < last || (may_linger && Presence::of(Kind::Heartbeat, last, began).is_here())
    }

    /// One that takes over a checkout from another, as after `/clear`, is no rival. Nor is a session's subagent.
    fn are_rivals(&self, one: &Agent, other: &Agent) -> bool {
        let side_by_side = self.lasted_until(one, other) && self.lasted_until(other, one);
        if one.session == other.session {
            one.subagent.is_some()
                && other.subagent.is_some()
                && one.subagent != other.subagent
                && side_by_side
        } else {
            side_by_side || one.checkout != other.checkout
        }
    }

    /// For each person, how many of their agents changed a file within `window` of a rival of theirs.
    /// `touches` are that file's, oldest first.
    pub(super) fn met<'a>(&self, touches: &[&'a Touch], window: i64) -> BTreeMap<&'a str, usize> {
        let (mut latest, mut met) = (BTreeMap::new(), BTreeMap::<_, BTreeSet<_>>::new());
        for (touch, agent) in touches.iter().filter_map(|touch| Some((touch, touch.agent.as_ref()?))) {
            let person = &*touch.developer;
            latest.insert((person, agent), touch.ts);
            latest.retain(|_, ts| touch.ts - *ts <= window);
            for &(_, other) in latest.keys().filter(|it| it.0 == person && self.are_rivals(agent, it.1)) {
                met.entry(person).or_default().extend([agent, other].map(|it| (&it.session, &it.subagent)));
            }
        }
        met.into_iter().map(|(person, agents)| (person, agents.len())).collect()
    }
}
