//! Real agent CLIs, run against a scripted model in a network namespace that has loopback alone.

mod anthropic;
mod claude;
mod codex_approval;
mod journey;
mod lost_work;
mod models;
mod more;
mod offline;
mod one_rule;
mod script;
mod session;
mod usual;
