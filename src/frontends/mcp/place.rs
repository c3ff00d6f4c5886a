//! Which repository a call is about. Editors start a user-level server in the home folder, far from any.

use std::path::{Path, PathBuf};
use std::time::Duration;

use githook::resolve_links;
use rmcp::{Peer, RoleServer};
use serde_json::{Map, Value};

use crate::base::home::env;
use crate::services::repo_arg::RepoArg;

/// A client may announce roots and then never answer.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Place {
    /// What the command line and the working directory say.
    given: RepoArg,
    /// The folders that the host named when it started the server.
    hints: Vec<PathBuf>,
}

impl Place {
    pub fn new(given: RepoArg, workspace: Option<String>) -> Self {
        let hints = workspace.into_iter().chain(agents::caller::project_variables().filter_map(env));
        Self { given, hints: hints.filter_map(|hint| folder(&hint)).collect() }
    }

    /// Roots are asked for at each call, since the person may have opened another folder. Of several, the one that
    /// holds a path in the arguments is taken, or else the first.
    pub async fn of_call(&self, client: &Peer<RoleServer>, arguments: &Map<String, Value>) -> RepoArg {
        // A home that is kept in git is no sign of the project.
        if self.given.repo.is_some() || self.given.project().is_ok() {
            return self.given.clone();
        }
        let in_repository = |folder: &PathBuf| RepoArg { repo: Some(folder.clone()) }.checkout().is_ok();
        let folders: Vec<_> =
            roots(client).await.into_iter().chain(self.hints.clone()).filter(in_repository).collect();
        let named = ["path", "file_path", "paths"].iter().filter_map(|key| arguments.get(*key));
        let paths =
            named.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        let holder = paths
            .filter_map(Value::as_str)
            .find_map(|path| folders.iter().find(|folder| holds(folder, path)));
        RepoArg { repo: holder.or(folders.first()).cloned() }
    }
}

fn holds(folder: &Path, path: &str) -> bool {
    let full = resolve_links(&folder.join(path));
    full.starts_with(resolve_links(folder)) && (Path::new(path).is_absolute() || full.exists())
}

#[allow(deprecated, reason = "every version of the protocol that this server speaks has roots")]
async fn roots(client: &Peer<RoleServer>) -> Vec<PathBuf> {
    if client.peer_info().is_none_or(|info| info.capabilities.roots.is_none()) {
        return Vec::new();
    }
    let answer = tokio::time::timeout(PATIENCE, client.list_roots()).await.ok().and_then(Result::ok);
    answer.iter().flat_map(|answer| &answer.roots).filter_map(|root| folder(&root.uri)).collect()
}

/// A `file:` URL or an absolute path. A variable that the editor did not expand is neither.
fn folder(text: &str) -> Option<PathBuf> {
    let path = match text.strip_prefix("file://") {
        Some(url) => {
            percent_encoding::percent_decode_str(url.trim_start_matches("localhost")).decode_utf8().ok()?
        }
        None => text.into(),
    };
    // On Windows a URL has a slash before the drive, and a variable may stand for a path under `~`.
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let spellings = [&*path, path.trim_start_matches('/')].map(PathBuf::from);
    in_home.into_iter().chain(spellings).find(|path| path.is_absolute())
}
