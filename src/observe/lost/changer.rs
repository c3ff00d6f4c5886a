//! Who made a change that is being recorded.

use analysis::collision::{Asker, Author};
use analysis::content::Content;
use analysis::diff::Lines;
use analysis::fingerprint::Fingerprint;
use analysis::loss::Hand;
use analysis::shell::Effect;
use anyhow::Result;

use crate::base::clock;
use crate::observe::cause::{Cause, credited};
use crate::store::room::Run;
use crate::workspace::Workspace;
use crate::workspace::caller::asker;
use crate::workspace::working_file::WorkingFile;

pub struct Changer {
    pub author: Author,
    asker: Option<Asker>,
    means: Means,
}

enum Means {
    /// With the file as the session knew it, and the lines that the edit quoted.
    Edit(Option<Fingerprint>, Vec<Lines>),
    Command {
        discards: bool,
    },
}

impl Changer {
    /// The session behind the change from `was`, last seen at `since`, to `file`. `None` for a person, and where
    /// several sessions could have made it.
    pub fn of(
        workspace: &Workspace,
        file: &WorkingFile,
        was: &Fingerprint,
        since: i64,
        cause: Cause<'_>,
    ) -> Result<Option<Self>> {
        let mut intents = workspace.room.intents_in(&workspace.id, &file.path)?.into_iter();
        let (actor, record, quoted) = match cause {
            Cause::Reported { actor, record, .. } => {
                let own = intents.find(|intent| intent.actor == actor);
                // With no hook before the edit, nothing shows that it was blind.
                let all = std::iter::once(0..was.line_count()).collect();
                (actor, record.clone(), own.map_or(all, |intent| intent.quoted))
            }
            Cause::Found { .. } => match intents.find(|it| !it.landed && it.state == file.content.state()) {
                Some(intent) => (intent.actor, intent.record, intent.quoted),
                None => {
                    let run = Self::command(workspace, file, since)?;
                    return run.map(|run| Self::of_run(workspace, &run)).transpose();
                }
            },
        };
        let knew = || workspace.room.view(actor, &workspace.id, &file.path);
        let means = match file.content {
            Content::Absent => Means::Command { discards: true },
            _ => Means::Edit(knew()?.map(|view| view.print), quoted),
        };
        Self::new(workspace, Author::of(&record, None), means).map(Some)
    }

    pub fn of_run(workspace: &Workspace, run: &Run) -> Result<Self> {
        Self::new(workspace, Author::of(&run.author, None), Means::Command { discards: run.discards })
    }

    fn new(workspace: &Workspace, author: Author, means: Means) -> Result<Self> {
        let session_id = author.session_id.clone().unwrap_or_default();
        let actor = workspace.room.actor(&session_id, author.agent_id.as_deref())?;
        Ok(Self { asker: actor.map(|actor| asker(workspace, &actor)).transpose()?, author, means })
    }

    fn command(workspace: &Workspace, file: &WorkingFile, since: i64) -> Result<Option<Run>> {
        let now = clock::now();
        let when = workspace.changed_at(&file.path).unwrap_or(now..=now);
        // A missing file has only its folder's time, so it may have gone at any time before that.
        let earliest = if file.content == Content::Absent { since.min(*when.start()) } else { *when.start() };
        let mut runs = workspace.room.runs_during(&workspace.id, earliest, *when.end())?;
        runs.retain(|run| run.effect != Effect::ReadOnly);
        let hash = Run::hash(&file.path);
        let sole = |wanted: &dyn Fn(&Run) -> bool| {
            let last = runs.iter().filter(|run| wanted(run)).max_by_key(|run| run.started)?;
            runs.iter().filter(|run| wanted(run)).all(|run| run.actor == last.actor).then(|| last.clone())
        };
        if let Some(expected) = sole(&|run| run.threatens.contains(&hash)) {
            return Ok(Some(expected));
        }
        // The command that wrote a file is not the one that deleted it after that command had ended.
        let is_able = |run: &Run| run.discards || run.ended.is_none_or(|ended| ended >= *when.start());
        let likely = credited(workspace, &file.path, &when, earliest)?.map(|(run, _)| run).filter(is_able);
        Ok(likely.or_else(|| sole(&|run| run.discards && run.threatens.len() >= Run::MAX_THREATENED)))
    }

    pub fn owns(&self, author: &Author) -> bool {
        self.asker.as_ref().map_or(author.session_id == self.author.session_id, |asker| asker.owns(author))
    }

    pub fn discards(&self) -> bool {
        matches!(self.means, Means::Command { discards: true })
    }

    pub fn hand(&self, author: &Author) -> Hand<'_> {
        let own = self.owns(author);
        match &self.means {
            Means::Edit(knew, quoted) => Hand::Edit { own, knew: knew.as_ref(), quoted },
            Means::Command { discards } => Hand::Command { own, discards: *discards },
        }
    }
}
