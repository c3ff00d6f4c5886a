//! Commands and tools in a sandbox that can write the checkout and not the home.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use super::rivals;
use crate::support::{Mcp, Ran, World, set_line};

/// The home is read-only for as long as this lives.
struct Sandbox<'a>(&'a World);

impl<'a> Sandbox<'a> {
    fn of(world: &'a World) -> Self {
        world.sh(&world.root, "chmod -R a-w ~");
        let sandbox = Self(world);
        assert_ne!(sandbox.run(&world.root, "touch ~/probe", b"").code, Some(0));
        sandbox
    }

    fn command(&self, dir: &Path, script: &str) -> Command {
        // Permissions stop root only once it has given up the right to override them.
        let as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"];
        let mut command = self.0.command("env", dir);
        command.args(as_a_user.iter().filter(|_| rustix::process::geteuid().is_root()));
        command.args(["sh", "-c", script]);
        command
    }

    fn run(&self, dir: &Path, script: &str, stdin: &[u8]) -> Ran {
        self.0.run(&mut self.command(dir, script), stdin)
    }
}

impl Drop for Sandbox<'_> {
    fn drop(&mut self) {
        self.0.sh(&self.0.root, "chmod -R u+w ~");
    }
}

#[test]
fn check_status_and_mcp_answer_and_leave_nothing_behind() {
    for has_a_room in [true, false] {
        let world = World::new();
        let shop = rivals(&world);
        world.sh(&shop, &set_line(5, "bob"));
        if !has_a_room {
            fs::remove_dir_all(world.home.join(".agentmash")).unwrap();
        }
        let sandbox = Sandbox::of(&world);
        for check in ["agentmash check --exit-code", "TMPDIR=~ agentmash check --exit-code"] {
            let ran = sandbox.run(&shop, check, b"");
            assert!(
                ran.code == Some(1) && ran.stdout.contains("conflict") && ran.stdout.contains("rival"),
                "{ran:?}"
            );
        }
        sandbox.run(&shop, "agentmash check --exit-code src/cart.ts", b"").ok();
        let status = sandbox.run(&shop, "agentmash status", b"").ok().stdout;
        assert!(status.contains("rival") && status.contains("alice@example.com") == has_a_room, "{status}");
        let mcp = Mcp::start(sandbox.command(&shop, "exec agentmash mcp"));
        mcp.says("forecast_paths", json!({"paths": ["notes.txt"]}), &["conflict"]);
        mcp.fails("claim_work", json!({"task": "Tidy", "paths": ["notes.txt"]}), &["AGENTMASH_HOME"]);
        assert_eq!(world.sh(&world.root, "find . -name '*stand-in*'"), "");
    }
}

#[test]
fn status_can_be_watched() {
    let world = World::new();
    let shop = rivals(&world);
    world.sh(&shop, &set_line(5, "bob"));
    let sandbox = Sandbox::of(&world);
    let mut watch =
        sandbox.command(&shop, "exec agentmash status --watch").stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(watch.stdout.take().unwrap()).lines().next();
    watch.kill().and_then(|()| watch.wait()).unwrap();
    assert_eq!(first.unwrap().unwrap(), "1 conflict forecast");
    assert_eq!(world.sh(&world.root, "find . -name '*stand-in*'"), "");
}

#[test]
fn rescue_puts_work_back() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    world.sh(&shop, "git checkout -q notes.txt");
    let sandbox = Sandbox::of(&world);
    let listed = sandbox.run(&shop, "agentmash rescue --json", b"").ok().json();
    sandbox.run(&shop, &format!("agentmash rescue {}", listed["lost"][0]["id"]), b"").ok();
    assert_eq!(world.sh(&shop, "sed -n 5p notes.txt"), "alice");
}

#[test]
fn a_hook_says_so_once_and_still_warns_of_a_conflict() {
    let world = World::new();
    world.expects_fault("readonly database");
    let shop = rivals(&world);
    let sandbox = Sandbox::of(&world);
    let input = json!({"file_path": "notes.txt", "old_string": "line 5\n", "new_string": "bob\n"});
    let payload = json!({"session_id": "bob", "tool_name": "Edit", "tool_input": input}).to_string();
    let hook = "AGENTMASH_HOLD=1 agentmash hook pre_edit --client claude";
    for is_first in [true, false] {
        let printed = sandbox.run(&shop, hook, payload.as_bytes()).ok().stdout;
        assert!(printed.contains("conflict") && !printed.contains("deny"), "{printed}");
        assert_eq!(printed.contains("AGENTMASH_HOME"), is_first, "{printed}");
    }
}
