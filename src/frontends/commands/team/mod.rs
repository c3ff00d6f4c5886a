//! The commands that talk to a team server.

pub mod admin;
pub mod connect;
pub mod invite;
pub mod leaving;
pub mod members;
mod purge;
pub mod sync;
pub mod token;

use anyhow::Result;
use serde_json::Value;

use super::RepoArg;
use crate::base::failure::failure;
use crate::base::settings::named_server;
use crate::store::link::Link;
use crate::team;
use crate::team::http::{PATIENCE, Server};
use crate::workspace::{Workspace, settings_of};

fn workspace(repo_arg: &RepoArg) -> Result<Workspace> {
    let checkout = repo_arg.checkout()?;
    let settings = settings_of(&checkout)?;
    Workspace::open_carefully(checkout, settings)
}

/// A checkout whose server has been accepted.
pub struct Connected {
    workspace: Workspace,
    link: Link,
    server: Server,
}

impl Connected {
    pub fn at(repo_arg: &RepoArg) -> Result<Self> {
        Self::of(workspace(repo_arg)?)
    }

    fn of(workspace: Workspace) -> Result<Self> {
        let Some(link) = workspace.link.clone() else {
            return Err(match named_server(&workspace.settings) {
                Some(_) => failure(
                    "this machine has not accepted the server that the repository names",
                    team::how_to_accept(&workspace.settings),
                ),
                None => failure(
                    "this repository has no team server",
                    "Create a room with `agentmash init --server URL`, or run `agentmash join LINK`.",
                ),
            });
        };
        Ok(Self { server: Server::of(&link)?, link, workspace })
    }

    fn get(&self, route: &str) -> Result<Value> {
        self.server.get(route, PATIENCE)
    }

    fn post(&self, route: &str, body: &Value) -> Result<Value> {
        self.server.post(route, body, PATIENCE)
    }
}

/// A field of a server's answer, fit for a terminal.
fn shown(value: &Value) -> String {
    match value {
        Value::Null => "never".to_owned(),
        Value::String(text) => analysis::text::quote(text, 200),
        other => analysis::text::cut(&analysis::text::printable(&other.to_string()), 200),
    }
}

/// The items of a list in a server's answer. Anything else has none.
fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
