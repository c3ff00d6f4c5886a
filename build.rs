//! How the binary is linked. A hook is a new process every time, so the loader's work is paid at each edit.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=AGENTMASH_PIE");
    // Windows gives the main thread 1 MB, and the limits on nesting are set for the 8 MB of the other systems.
    match env::var("TARGET").unwrap_or_default().rsplit_once("-windows-") {
        Some((_, "msvc")) => println!("cargo::rustc-link-arg-bins=/STACK:8388608"),
        Some(_) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608"),
        None => {}
    }
    let is_glibc = env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu"));
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if !is_glibc || is_static {
        return;
    }
    // With the unwinder linked in, the binary needs no libgcc_s, and so no library but glibc.
    println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    // A position-independent binary of this size has some 40,000 pointers that the loader rewrites at each start,
    // which takes about as long as the rest of starting it. The stack, the heap and libraries still get random
    // addresses. Someone who builds only a server may prefer to set `AGENTMASH_PIE`.
    if env::var_os("AGENTMASH_PIE").is_none() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
