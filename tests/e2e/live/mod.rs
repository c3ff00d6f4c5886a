//! Real agent CLIs, run against a scripted model in a network namespace that has loopback alone.

mod anthropic;
mod claude;
mod offline;
mod script;
mod session;
