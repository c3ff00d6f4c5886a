//! End-to-end tests: the real binary, real git and real agents, each in a sealed throwaway world.

mod live;
mod support;
