//! The tools that say who is at work, and where.

use std::slice::from_ref;

use analysis::activity::{MAX_RECORDS, Session, activity};
use analysis::collision::Author;
use analysis::path::{EVERYTHING, covers};
use analysis::record::AuthorKind;
use analysis::text::{ago, listed, quote};
use analysis::time::MINUTE;
use analysis::unmerged::Work;
use analysis::view::contested::ContestedFile;
use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{MAX_MINUTES, MAX_NAME};
use super::claims::claim_section;
use super::{Call, prose, section};
use crate::base::clock;
use crate::collisions::contests;
use crate::observe::unmerged;
use crate::team::claims::claimable;

impl Call<'_> {
    /// The path in an argument, relative to the top of the repository that it lies in.
    pub(super) fn path(&self, given: &str) -> Result<String> {
        Ok(claimable(self.workspace.checkout(), &self.top, &[given])?.concat())
    }

    /// The sessions that the caller asked to see.
    fn sessions(&self, minutes: i64, include_self: bool) -> Result<Vec<Session>> {
        let mut records = self.workspace.room.window(clock::now() - minutes * MINUTE, MAX_RECORDS)?;
        records.retain(|(_, record)| include_self || !self.caller.asker.owns(&Author::of(record, None)));
        Ok(activity(records, clock::now()).sessions)
    }

    fn task(&self, hint: Option<&str>) -> String {
        let hint = hint.filter(|_| self.workspace.settings.share_hints);
        hint.map(|hint| format!(" (task: \"{}\")", quote(hint, 200))).unwrap_or_default()
    }

    fn who(&self, session: &Session) -> String {
        let name = quote(&session.developer, 80);
        let who = match session.author_kind {
            _ if session.session_id == self.caller.session_id => "You".to_owned(),
            AuthorKind::Agent => format!("{name}'s agent ({})", session.presence.word()),
            AuthorKind::Commit => format!("{name}, committed"),
            AuthorKind::Person => format!("{name}, by hand"),
            AuthorKind::Unknown => {
                format!("Someone in {name}'s checkout, by hand or with a tool that does not report")
            }
        };
        let branch =
            session.git_branch.as_deref().map(|branch| format!(", on branch {}", quote(branch, 120)));
        who + &branch.unwrap_or_default()
    }

    fn unmerged_section(&self, under: &str, include_self: bool) -> Result<Option<String>> {
        let workspace = &self.workspace;
        let line = |work: Work| {
            let paths = work.files.iter().map(|file| &file.file_path).filter(|path| covers(under, path));
            let paths: Vec<&String> = paths.collect();
            let is_ours = work.checkout_id.as_ref() == Some(&workspace.id);
            (!paths.is_empty() && (include_self || !is_ours)).then(|| {
                let (branch, name) = (quote(&work.branch, 120), quote(&work.developer, 80));
                let (when, task) = (ago(clock::now() - work.last_ts), self.task(work.task_hint.as_deref()));
                format!("{branch} by {name}, {when}{task}: {}", listed(&paths, 8, 200))
            })
        };
        let lines = unmerged::work(workspace, &unmerged::checkouts(workspace)?)?.into_iter().filter_map(line);
        Ok(section("Unmerged branches:", lines, 8))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Who {
    /// How far back to look. Default 60.
    #[schemars(range(min = 1, max = MAX_MINUTES))]
    minutes: Option<i64>,
    /// List this session's own too. Default false.
    #[serde(default)]
    include_self: bool,
}

pub fn who_is_working_on_what(call: &Call<'_>, Who { minutes, include_self }: Who) -> Result<String> {
    let minutes = minutes.unwrap_or(60);
    let line = |session: &Session| {
        let paths: Vec<&String> = session.files.iter().map(|file| &file.file_path).collect();
        let files = if paths.is_empty() { "no edits yet".to_owned() } else { listed(&paths, 8, 200) };
        let (when, task) =
            (ago(clock::now() - session.last_seen_ts), call.task(session.task_hint.as_deref()));
        format!("{}, {when}{task}: {files}", call.who(session))
    };
    let mut sessions = call.sessions(minutes, include_self)?;
    sessions.sort_by_key(|session| session.presence);
    let sections = [
        section(&format!("At work in the last {minutes} min:"), sessions.iter().map(line), 12),
        claim_section(call, include_self, |_| true, 8)?,
        contested_section(call, minutes, 5)?,
        call.unmerged_section(EVERYTHING, include_self)?,
    ];
    let nothing = format!(
        "Nobody else has reported work in the last {minutes} min, and no claim or unmerged branch is known."
    );
    Ok(prose(sections, &nothing))
}

#[derive(Deserialize, JsonSchema)]
pub struct Touched {
    /// A file or folder, relative to the top of the repository.
    #[schemars(length(min = 1, max = MAX_NAME))]
    path: String,
    /// How far back to look. Default 480.
    #[schemars(range(min = 1, max = MAX_MINUTES))]
    minutes: Option<i64>,
    /// List this session's own too. Default false.
    #[serde(default)]
    include_self: bool,
}

pub fn has_anyone_touched(call: &Call<'_>, asked: Touched) -> Result<String> {
    let Touched { path, minutes, include_self } = asked;
    let (path, minutes) = (call.path(&path)?, minutes.unwrap_or(480));
    let mut edits = Vec::new();
    for session in call.sessions(minutes, include_self)? {
        for file in session.files.iter().filter(|file| covers(&path, &file.file_path)) {
            let summary =
                file.change_summary.as_deref().map(|summary| format!(": \"{}\"", quote(summary, 300)));
            let (when, task) = (ago(clock::now() - file.ts), call.task(file.task_hint.as_deref()));
            let (what, who) = (quote(&file.file_path, 200), call.who(&session));
            edits.push((file.ts, format!("{what}: {who}, {when}{task}{}", summary.unwrap_or_default())));
        }
    }
    edits.sort_by_key(|(ts, _)| std::cmp::Reverse(*ts));
    let sections = [
        section(&format!("Edits in the last {minutes} min:"), edits.into_iter().map(|(_, line)| line), 20),
        call.unmerged_section(&path, include_self)?,
        claim_section(call, include_self, |claim| claim.meeting(from_ref(&path), &[]).is_some(), 8)?,
    ];
    let path = quote(&path, 200);
    let nothing = format!(
        "Nobody else has edited {path} in the last {minutes} min, and no claim or unmerged branch is known there."
    );
    Ok(prose(sections, &nothing))
}

#[derive(Deserialize, JsonSchema)]
pub struct Lately {
    /// How far back to look. Default 60.
    #[schemars(range(min = 1, max = MAX_MINUTES))]
    pub minutes: Option<i64>,
}

pub fn list_contested_files(call: &Call<'_>, Lately { minutes }: Lately) -> Result<String> {
    let minutes = minutes.unwrap_or(60);
    let nothing = format!(
        "No file has a conflict, or was changed by more than one teammate in the last {minutes} min."
    );
    Ok(contested_section(call, minutes, 20)?.unwrap_or(nothing))
}

fn contested_section(call: &Call<'_>, minutes: i64, most: usize) -> Result<Option<String>> {
    let line = |file: &ContestedFile| format!("{}: {}", quote(&file.file_path, 200), file.facts());
    let files =
        ContestedFile::all(&contests::in_repository(&call.workspace, clock::now() - minutes * MINUTE)?, &[]);
    Ok(section("Changed by more than one:", files.iter().map(line), most))
}
