//! Erasing prompts and events: everyone's, or one developer's.

use analysis::protocol::policy::Scope;
use anyhow::Result;
use rusqlite::params;

use super::Room;
use super::sync::EVENTS;
use super::upkeep::MUST_SCRUB;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Whose<'a> {
    Everyone,
    /// Those under the name that this machine writes under, and all that was written here.
    Ours(&'a str),
    Theirs(&'a str),
}

impl<'a> Whose<'a> {
    /// The condition on a row whose developer is `column`. It takes [`Self::name`] as `?2`.
    fn condition(self, column: &str) -> String {
        let written_here = if self.covers_this_machine() { "origin != 2 OR" } else { "" };
        format!("(?2 IS NULL OR {written_here} lower({column}) = lower(?2))")
    }

    fn name(self) -> Option<&'a str> {
        match self {
            Self::Everyone => None,
            Self::Ours(name) | Self::Theirs(name) => Some(name),
        }
    }

    fn covers_this_machine(self) -> bool {
        !matches!(self, Self::Theirs(_))
    }
}

const DEVELOPER: &str = "body ->> '$.developer'";

impl Room {
    pub fn purge(&self, scope: Scope, ts: i64, whose: Whose<'_>) -> Result<usize> {
        match scope {
            Scope::Prompts => self.purge_prompts(ts, whose),
            Scope::Events => self.purge_events(ts, whose),
        }
    }

    /// Erases every prompt and the text of every claim and resolution up to `ts`, wherever this machine keeps one,
    /// and gives the number of records.
    pub fn purge_prompts(&self, ts: i64, whose: Whose<'_>) -> Result<usize> {
        let (meant, values) = (whose.condition(DEVELOPER), params![ts, whose.name()]);
        self.erase_set_aside()?;
        self.erasing(|| {
            if whose.covers_this_machine() {
                self.run("UPDATE commands SET body = json_set(body, '$.author.task_hint', NULL) WHERE ts <= ?", [ts])?;
                self.run("UPDATE intents SET body = json_set(body, '$.record.task_hint', NULL) WHERE ts <= ?", [ts])?;
                let newer = "SELECT session FROM records WHERE ts > ? AND kind = 'prompt'";
                self.run(&format!("UPDATE actors SET body = json_replace(body, '$.task.hint', NULL) WHERE session NOT IN ({newer})"), [ts])?;
            }
            // Later edits carry the prompt that they were made for.
            let purged = format!("SELECT body ->> '$.prompt_id' FROM records WHERE kind = 'prompt' AND ts <= ?1 AND {meant}");
            self.run(&format!("UPDATE records SET body = json_set(body, '$.task_hint', NULL) WHERE ts > ?1 AND {meant} AND body ->> '$.prompt_id' IN ({purged})"), values)?;
            let sql = format!(
                "UPDATE records SET body = json_remove(json_replace(body, '$.task_hint', NULL, '$.claim.task', ''), '$.resolution.note', '$.resolution.url')
                 WHERE ts <= ?1 AND {meant} AND coalesce(body ->> '$.task_hint', nullif(body ->> '$.claim.task', ''), body ->> '$.resolution.note', body ->> '$.resolution.url') IS NOT NULL"
            );
            self.run_counting(&sql, values)
        })
    }

    /// Erases every event up to `ts`, and gives their number. Claims and resolutions stay, less their text.
    pub fn purge_events(&self, ts: i64, whose: Whose<'_>) -> Result<usize> {
        self.purge_prompts(ts, whose)?;
        let values = params![ts, whose.name()];
        self.erasing(|| {
            let purged =
                format!("FROM records WHERE ts <= ?1 AND {EVENTS} AND {}", whose.condition(DEVELOPER));
            self.run(&format!("DELETE FROM marks WHERE seq IN (SELECT seq {purged})"), values)?;
            if whose.covers_this_machine() {
                self.run("DELETE FROM footprints WHERE ts <= ?", [ts])?;
            }
            self.run("DELETE FROM memos WHERE key GLOB 'prompt tickets *' AND ts <= ?", [ts])?;
            match whose {
                Whose::Everyone => self.forget_past(ts)?,
                _ => self.run(
                    &format!("DELETE FROM past_edits WHERE ts <= ?1 AND {}", whose.condition("developer")),
                    values,
                )?,
            }
            self.run_counting(&format!("DELETE {purged}"), values)
        })
    }

    /// Has the next tidying rebuild the file, so that nothing of what `work` deletes stays in its free space.
    fn erasing<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.write(|| self.set_meta(MUST_SCRUB, &true).and_then(|()| work()))
    }
}
