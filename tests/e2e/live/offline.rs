//! Moves a test into a network namespace of its own, by running it again under `unshare`.

use std::process::{Command, Stdio};
use std::{env, fs};

/// Set in the second run, to the namespace of the first.
const OUTER_NAMESPACE: &str = "AGENTMASH_TEST_OUTER_NAMESPACE";

/// Proof that this process can reach nothing but loopback. No agent starts without it.
pub struct Offline(());

/// Runs `body` with no network. It must be a closure written directly in the test function, and the call
/// must be all that the test does.
pub fn offline(body: impl FnOnce(&Offline)) {
    let namespace = fs::read_link("/proc/self/ns/net").expect("live tests need Linux network namespaces");
    let mut path = env::var_os("PATH").unwrap();
    path.push(":/usr/sbin:/sbin");

    if let Some(outer) = env::var_os(OUTER_NAMESPACE) {
        assert_ne!(namespace.as_os_str(), outer, "unshare left the test in the machine's own network");
        let up = Command::new("ip").args(["link", "set", "lo", "up"]).env("PATH", path).status();
        assert!(up.expect("ip is missing; tests/run installs it").success());
        return body(&Offline(()));
    }

    // A closure's type is named after its function. The thread's name would not do with one test thread.
    let (_crate, closure) = std::any::type_name_of_val(&body).split_once("::").unwrap();
    let test = closure.trim_end_matches("::{{closure}}");
    let output = Command::new("unshare")
        .arg(if rustix::process::geteuid().is_root() { "-n" } else { "-rn" })
        .arg(env::current_exe().unwrap())
        .args([test, "--exact", "--include-ignored", "--nocapture", "--color=never"])
        .env_clear()
        .envs(
            ["AGENTMASH_TEST_TOOLS", "TMPDIR", "RUST_BACKTRACE"]
                .iter()
                .filter_map(|name| Some((name, env::var_os(name)?))),
        )
        .env("PATH", path)
        .env(OUTER_NAMESPACE, namespace)
        .stdin(Stdio::null())
        .output()
        .expect("unshare is missing; tests/run installs it");
    let stdout = String::from_utf8_lossy(&output.stdout);
    print!("{stdout}{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{test} failed in its network namespace");
    assert!(stdout.contains("ok. 1 passed"), "the second run found no test named {test}");
}
