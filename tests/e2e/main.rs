//! End-to-end tests: the real binary, real git and real agents, each in a sealed throwaway world.

mod accuracy;
mod advice;
mod branch_memory;
mod check;
mod commits;
mod footprints;
mod forecast;
mod live;
mod quiet;
mod support;
mod watch;
