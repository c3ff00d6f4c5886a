//! When each credential was last used. That is gathered in memory, so that no request waits for a commit of it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use analysis::time::MINUTE;
use anyhow::Result;

use super::call::Call;
use super::store::{Credential, Kind, Use};
use super::{App, journal, lock};

const SAVE_EVERY: Duration = Duration::from_secs(20);

/// By the credential's hash.
#[derive(Default)]
pub struct Uses(Mutex<HashMap<String, Use>>);

pub fn note(call: &Call, credential: &Credential) {
    let version = call.version();
    let is_news = credential.used < Some(call.now - MINUTE)
        || version.is_some_and(|it| Some(it) != credential.version.as_deref());
    if is_news && credential.kind != Kind::Key {
        let mut uses = lock(&call.app.uses.0);
        let last = uses.entry(credential.hash.clone()).or_insert(Use { ts: 0, version: String::new() });
        last.ts = call.now;
        version.into_iter().for_each(|version| version.clone_into(&mut last.version));
    }
}

pub fn save(app: &App) -> Result<()> {
    let uses: Vec<_> = lock(&app.uses.0).drain().collect();
    if uses.is_empty() { Ok(()) } else { app.store.note_uses(&uses) }
}

pub async fn keep_saving(app: &Arc<App>) {
    loop {
        tokio::time::sleep(SAVE_EVERY).await;
        if let Err(error) = app.blocking(|app| save(app)).await.flatten() {
            journal::error("cannot note when credentials were used", &error);
        }
    }
}
