//! The command that starts `agentmash mcp`, and the shapes in which agents take it.

use std::path::Path;

use serde_json::{Value, json};

/// The server's name in every agent.
pub const NAME: &str = "agentmash";
const LINK: &str = ".agentmash/bin/agentmash";
const ALIAS: &str = "agentmash-mcp";

#[derive(Debug, Clone)]
pub(crate) struct Server {
    pub command: String,
    pub args: Vec<String>,
}

impl Server {
    /// Through the link in the home directory, which needs no `PATH` and outlives a move of the binary.
    pub fn linked(home: &Path) -> Self {
        Self { command: home.join(LINK).to_string_lossy().into_owned(), args: vec!["mcp".into()] }
    }

    /// For committed files, which can name nobody's home or system. Agents start a server with no shell, and git is
    /// the one program that finds a POSIX shell everywhere, Windows included.
    pub fn portable() -> Self {
        let script = format!(r#"test -x "$HOME/{LINK}" && exec "$HOME/{LINK}" mcp; exec agentmash mcp"#);
        Self {
            command: "git".into(),
            args: vec!["-c".into(), format!("alias.{ALIAS}=!{script}"), ALIAS.into()],
        }
    }

    /// The same, told the editor's open folder by a variable that the editor expands.
    pub fn in_workspace(&self, variable: &str) -> Self {
        Self {
            command: self.command.clone(),
            args: [&self.args[..], &["--workspace".into(), variable.into()]].concat(),
        }
    }

    pub fn plain(&self) -> Value {
        json!({"command": self.command, "args": self.args})
    }

    pub fn typed(&self) -> Value {
        json!({"type": "stdio", "command": self.command, "args": self.args})
    }
}

/// Whether the source of a server's entry is one that we wrote, perhaps under another home.
pub fn is_ours(source: &str) -> bool {
    ["\"", "'"].iter().any(|quote| source.contains(&format!("{LINK}{quote}")))
        || source.contains(&format!("alias.{ALIAS}=!"))
        // These two are how release 0.1.0 wrote a committed entry.
        || source.contains("/.agentmash/bin\\\"; exec agentmash mcp\"")
        || source.contains("/.agentmash/bin\"; exec agentmash mcp'")
}

/// Whether an entry may be overwritten or removed. Any other under our name is the person's own way of starting the server.
pub fn is_replaceable(source: &str) -> bool {
    is_ours(source) || super::node::is_server(source)
}
