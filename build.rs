//! Links the binary at a fixed address on Linux.
//!
//! A hook is a new process every time. A position-independent binary of this size has some 40,000 pointers that
//! the loader rewrites at each start, which takes about as long as the rest of starting it. The stack, the heap
//! and libraries still get random addresses. Set `AGENTMASH_PIE` while building to do without this, as someone
//! who builds only a server may prefer.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=AGENTMASH_PIE");
    let is_glibc = env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu"));
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is_glibc && !is_static && env::var_os("AGENTMASH_PIE").is_none() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
