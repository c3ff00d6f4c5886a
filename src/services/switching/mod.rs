//! Taking over from the Node client.
//!
//! Its entries in agents' settings are known to `agents::install::node`, and its git shim to `githook::hooks`.

pub mod outbox;
pub mod scripts;
