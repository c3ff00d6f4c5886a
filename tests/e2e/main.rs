//! End-to-end tests: the real binary, real git and real agents, each in a sealed throwaway world.

mod accuracy;
mod advice;
mod bad_input;
mod branch_memory;
mod check;
mod claims;
mod commits;
mod faults;
mod footprints;
mod forecast;
mod git_client;
mod install;
mod layout;
mod life_cycle;
mod live;
mod mcp;
mod quiet;
mod room;
mod scripts;
mod settings;
mod shell;
mod status;
mod strict;
mod support;
mod symbols;
mod watch;
