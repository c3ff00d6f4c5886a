//! The jobs that wait for a room's worker, as small files in the home.
//!
//! The environment has a say in what a job records and sends, so a worker may only serve those who were started with its
//! own settings. Some of those are secrets, and are never written down: a digest of them names the queue.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::home::Home;
use crate::base::{disk, ids};

const FOLDER: &str = "run/jobs";
/// A job that nobody has taken for this long is dropped. Any survey finds what it would have.
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

/// The variables that go along with a job, since they differ from agent to agent and are no secret.
const CARRIED: [&str; 2] = ["AGENTMASH_DEV", "PATH"];

/// Whether a variable must be the same in a worker as in whoever asked for the job.
fn must_agree(name: &str) -> bool {
    let only_says_who_called = ["AGENTMASH_CHAINED", "AGENTMASH_IN_RULE"].contains(&name);
    let is_setting = name.starts_with("AGENTMASH_") && !only_says_who_called && !CARRIED.contains(&name);
    is_setting || name.starts_with("GIT_CONFIG") || ["HOME", "XDG_CONFIG_HOME", "USER"].contains(&name)
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The arguments of the worker that was started for it.
    pub args: Vec<OsString>,
    carried: [Option<OsString>; CARRIED.len()],
}

impl Request {
    pub fn of_this_process(args: &[OsString]) -> Self {
        Self { args: args.to_vec(), carried: CARRIED.map(env::var_os) }
    }

    /// Gives this process, and the git that it starts, the variables of whoever asked.
    #[allow(unsafe_code)]
    pub fn adopt_variables(&self) {
        for (name, value) in CARRIED.into_iter().zip(&self.carried) {
            // SAFETY: a worker's only other thread is its watchdog, which reads variables through `std::env` alone.
            unsafe {
                match value {
                    Some(value) => env::set_var(name, value),
                    None => env::remove_var(name),
                }
            }
        }
    }
}

pub struct Queue<'a> {
    home: &'a Home,
    name: String,
}

impl<'a> Queue<'a> {
    pub fn of(home: &'a Home, room: &str) -> Self {
        let mut settings: Vec<_> =
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(must_agree)).collect();
        settings.sort();
        Self { home, name: format!("{room}-{}", &ids::derived(&[&format!("{settings:?}")])[..12]) }
    }

    pub fn add(&self, request: &Request) -> Result<()> {
        let time = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let file =
            self.home.dir.join(FOLDER).join(format!("{}-{time:020}-{}", self.name, std::process::id()));
        disk::write_whole(&file, &serde_json::to_vec(request)?).context("cannot queue a background job")
    }

    /// The one place in which to wait for the running worker, unless another has it.
    pub fn wait_in_line(&self) -> Result<Option<File>> {
        let place = self.home.lock_file(&format!("{}-waiting", self.name))?;
        Ok(place.try_lock().is_ok().then_some(place))
    }

    /// Each job that is waiting, oldest first, with the files of all who asked for just that.
    pub fn jobs(&self) -> Vec<(Request, Vec<PathBuf>)> {
        let mut files: Vec<PathBuf> = disk::paths(&self.home.dir.join(FOLDER)).collect();
        files.sort();
        let mut jobs: Vec<(Request, Vec<PathBuf>)> = Vec::new();
        for file in files {
            let is_ours = file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&self.name));
            let read = || serde_json::from_slice::<Request>(&fs::read(&file).ok()?).ok();
            if file.metadata().is_ok_and(|found| disk::is_older(&found, MAX_AGE)) {
                let _ = fs::remove_file(file);
            } else if let Some(request) = is_ours.then(read).flatten() {
                match jobs.iter_mut().find(|(known, _)| *known == request) {
                    Some((_, files)) => files.push(file),
                    None => jobs.push((request, vec![file])),
                }
            }
        }
        jobs
    }
}
