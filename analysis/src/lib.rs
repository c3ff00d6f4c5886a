//! The rules of agentmash, as pure functions.
//!
//! Nothing here touches git, the disk or the network, reads a clock, or knows an agent's name. Hooks,
//! commands and servers gather facts and pass them in, so all of them give the same answer.

pub mod edit;
pub mod shell;
pub mod text;
