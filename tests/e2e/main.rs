//! End-to-end tests: the real binary, real git and real agents, each in a sealed throwaway world.

mod accuracy;
mod advice;
mod commits;
mod forecast;
mod live;
mod support;
