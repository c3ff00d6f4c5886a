//! Renaming many exports in one worktree, and asking `agentmash check` in another which files use them.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;

use super::{World, tool};

/// What an oracle says of a code base.
#[derive(Deserialize)]
pub struct Truth {
    pub files: Vec<String>,
    pub exports: Vec<Export>,
}

#[derive(Deserialize)]
pub struct Export {
    pub path: String,
    pub name: String,
    /// The other files that use it.
    pub users: Vec<String>,
}

/// Each entry is a user, an export's file and its name.
pub struct Score {
    pub right: usize,
    pub false_alarms: Vec<[String; 3]>,
    pub missed: Vec<[String; 3]>,
}

impl Score {
    pub fn precision(&self) -> f64 {
        self.right as f64 / (self.right + self.false_alarms.len()) as f64
    }

    pub fn recall(&self) -> f64 {
        self.right as f64 / (self.right + self.missed.len()) as f64
    }
}

impl Truth {
    /// Asks the TypeScript compiler, in a copy of `repo` with its workspace packages linked.
    pub fn of_typescript(world: &World, repo: &Path) -> Self {
        world.sh(repo, "git clone -q . \"$TMPDIR/oracle\"");
        let node = tool("node");
        let script = node.ancestors().nth(2).unwrap().join("npm/users.mjs");
        let mut command = world.command(&node, &world.root.join("tmp/oracle"));
        serde_json::from_value(world.run(command.arg(script), b"").ok().json()).unwrap()
    }

    /// Renames `exports` in their own files, by hand and uncommitted, and counts only warnings of high confidence.
    pub fn score(&self, world: &World, repo: &Path, exports: &[&Export]) -> Score {
        let theirs = world.worktree(repo, "renames");
        for Export { path, name, .. } in exports {
            let text = std::fs::read_to_string(theirs.join(path)).unwrap();
            std::fs::write(theirs.join(path), rename(&text, name)).unwrap();
        }
        let entry = |user: &str, path: &str, name: &str| [user, path, name].map(str::to_owned);
        let expected: BTreeSet<_> = exports
            .iter()
            .flat_map(|export| export.users.iter().map(|user| entry(user, &export.path, &export.name)))
            .collect();
        let args: Vec<&str> =
            ["check", "--json", "--"].into_iter().chain(self.files.iter().map(String::as_str)).collect();
        let answer = world.agentmash(repo, &args).ok().json();
        let mut found = BTreeSet::new();
        for file in answer["files"].as_array().unwrap() {
            for holder in
                file["holders"].as_array().unwrap().iter().filter(|holder| holder["confidence"] == "high")
            {
                let (user, path) = (file["path"].as_str().unwrap(), holder["file_path"].as_str().unwrap());
                // A rename also changes the signatures that spell the name, which the oracle was not asked about.
                let renamed = exports.iter().filter(|export| export.path == path && user != path);
                let named = renamed.filter(|export| {
                    holder["symbols"].as_array().unwrap().contains(&export.name.as_str().into())
                });
                found.extend(named.map(|export| entry(user, path, &export.name)));
            }
        }
        Score {
            right: found.intersection(&expected).count(),
            false_alarms: found.difference(&expected).cloned().collect(),
            missed: expected.difference(&found).cloned().collect(),
        }
    }
}

fn rename(text: &str, name: &str) -> String {
    let is_edge = |c: char| !(c.is_alphanumeric() || c == '_' || c == '$');
    let renamed = |piece: &str| match piece.trim_end_matches(is_edge) == name {
        true => piece.replacen(name, &format!("{name}Renamed"), 1),
        false => piece.to_owned(),
    };
    text.split_inclusive(is_edge).map(renamed).collect()
}
