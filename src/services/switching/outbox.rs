//! The reports that the Node client could not deliver, a file each in `~/.agentmash/outbox`.
//!
//! Each keeps its id, so neither a room nor a server stores one twice, whoever sends it and however often.

use std::fs;
use std::path::{Path, PathBuf};

use analysis::protocol::body::Body;
use analysis::protocol::intake::{self, Sender};
use analysis::protocol::joined;
use analysis::record::Record;
use anyhow::{Context, Result};
use githook::Checkout;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::clock;
use crate::base::settings::{Settings, is_hosted, named_server};
use crate::store::room::Origin;
use crate::team::exchange::is_about_the_record;
use crate::team::http::{PATIENCE, Server};
use crate::workspace::Workspace;

#[derive(Deserialize)]
struct Report {
    #[serde(skip)]
    file: PathBuf,
    /// The folder that the agent worked in.
    project: PathBuf,
    /// The server and room that it was meant for.
    url: String,
    room_ref: Option<String>,
    /// A body for `POST /events`.
    body: Value,
}

impl Report {
    fn read(file: &Path) -> Option<Self> {
        let fields = Body::parse(&fs::read(file).ok()?).ok()?.0;
        Some(Self { file: file.to_owned(), ..Self::deserialize(Value::Object(fields)).ok()? })
    }

    fn record(&self) -> Option<Record> {
        let (body, sender) = (Body(self.body.as_object()?.clone()), Sender::anyone(clock::now()));
        let draft = intake::event(&body, sender, String::new()).ok().filter(|draft| !draft.id.is_empty())?;
        let fields = joined(serde_json::from_str(&draft.body()).ok()?, json!({"task_hint": draft.hint}));
        serde_json::from_value(fields).ok()
    }

    /// Whether it was meant for the room that the checkout names, on a server that we may talk to.
    fn is_for(&self, settings: &Settings) -> bool {
        let refs = self.room_ref.as_ref().zip(settings.team.room_ref.as_ref());
        named_server(settings) == Some(self.url.trim_end_matches('/'))
            && refs.is_none_or(|(meant, named)| meant == named)
            && !is_hosted(&self.url)
    }
}

/// This repository's reports, oldest first. A file that cannot be read as one is left where it is.
fn reports(workspace: &Workspace) -> Vec<(Report, Record)> {
    let is_from_here = |report: &Report| {
        // Of a worktree that is gone, only the room that it named tells whose it was.
        let is_orphan = !report.project.exists()
            && report.room_ref.is_some()
            && report.room_ref == workspace.settings.team.room_ref;
        is_orphan
            || Checkout::containing(&report.project)
                .is_some_and(|from| from.common_dir == workspace.checkout().common_dir)
    };
    let entries = fs::read_dir(workspace.home.dir.join("outbox")).into_iter().flatten().flatten();
    let files =
        entries.map(|entry| entry.path()).filter(|file| file.extension().is_some_and(|end| end == "json"));
    let reports = files.filter_map(|file| Report::read(&file).filter(is_from_here));
    let mut found: Vec<_> = reports.filter_map(|it| it.record().map(|record| (it, record))).collect();
    found.sort_by_key(|(_, record)| record.ts);
    found
}

pub fn waiting(workspace: &Workspace) -> usize {
    reports(workspace).len()
}

/// Puts this repository's reports into this machine's room, and gives the number that have left the outbox.
///
/// One that was meant for the checkout's server stays until that is accepted and has taken it. No other is sent.
pub fn take_over(workspace: &Workspace) -> Result<usize> {
    let link = workspace.link.as_ref().filter(|_| !workspace.settings.disabled);
    let (mut server, mut taken) = (link.map(Server::of).transpose()?, 0);
    for (report, record) in reports(workspace) {
        if !workspace.room.has_own_account_of(&record)? {
            workspace.room.without_sending(|| workspace.room.append(&record, Origin::Here))?;
        }
        if report.is_for(&workspace.settings) {
            match server.as_ref().map(|server| server.post("/events", &report.body, PATIENCE)) {
                Some(Ok(_)) => (),
                Some(Err(error)) if is_about_the_record(&error) => (),
                // `doctor` names the server's trouble, and the reports that still wait.
                _ => {
                    server = None;
                    continue;
                }
            }
        }
        fs::remove_file(&report.file).with_context(|| format!("cannot remove {}", report.file.display()))?;
        taken += 1;
    }
    Ok(taken)
}
