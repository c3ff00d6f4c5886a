//! Input and output: hooks, the command line, MCP and the team server.

pub mod cli;
pub mod commands;
pub mod hook;
pub mod mcp;
pub mod server;
