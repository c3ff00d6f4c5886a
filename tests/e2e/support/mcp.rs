//! `agentmash mcp`, driven by the client of the official MCP SDK.

use std::process::{Command, Stdio};

use rmcp::model::{CallToolRequestParams, Tool};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::process::Child;
use tokio::runtime::Runtime;

use super::Session;

pub struct Mcp {
    client: RunningService<RoleClient, ()>,
    server: Child,
    runtime: Runtime,
}

impl Session<'_> {
    /// The server as Claude Code starts it, with this session's id in its environment.
    pub fn mcp(&self) -> Mcp {
        Mcp::start(self.command("exec agentmash mcp"))
    }
}

impl Mcp {
    pub fn start(command: Command) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let (client, server) = runtime.block_on(async {
            let mut command = tokio::process::Command::from(command);
            let mut server =
                command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
            (().serve((server.stdout.take().unwrap(), server.stdin.take().unwrap())).await.unwrap(), server)
        });
        Self { client, server, runtime }
    }

    pub fn tools(&self) -> Vec<Tool> {
        self.runtime.block_on(self.client.list_all_tools()).unwrap()
    }

    /// Whether the answer to these `tools/call` parameters is an error, and its one block of text.
    pub fn call(&self, parameters: Value) -> (bool, String) {
        let parameters: CallToolRequestParams = serde_json::from_value(parameters).unwrap();
        let result = self.runtime.block_on(self.client.call_tool(parameters)).unwrap();
        assert_eq!(result.content.len(), 1);
        (result.is_error == Some(true), result.content[0].as_text().unwrap().text.clone())
    }

    #[track_caller]
    fn expect(&self, is_error: bool, name: &str, arguments: Value, parts: &[&str]) -> String {
        let (failed, text) = self.call(json!({"name": name, "arguments": arguments}));
        assert!(failed == is_error && parts.iter().all(|part| text.contains(part)), "{parts:?} in {text}");
        text
    }

    /// An answer that holds all of `parts`.
    #[track_caller]
    pub fn says(&self, name: &str, arguments: Value, parts: &[&str]) -> String {
        self.expect(false, name, arguments, parts)
    }

    #[track_caller]
    pub fn fails(&self, name: &str, arguments: Value, parts: &[&str]) {
        self.expect(true, name, arguments, parts);
    }

    /// Closes the server's input, and waits for it to exit cleanly.
    pub fn close(self) {
        let Self { client, mut server, runtime } = self;
        runtime.block_on(client.cancel()).unwrap();
        assert!(runtime.block_on(server.wait()).unwrap().success());
    }

    /// Stops the server as agents do when they quit.
    pub fn terminate(mut self) {
        let pid = rustix::process::Pid::from_raw(self.server.id().unwrap() as i32).unwrap();
        rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
        assert!(self.runtime.block_on(self.server.wait()).unwrap().success());
    }
}
