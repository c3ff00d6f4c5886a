//! The plugins that `login` writes, loaded by Node.js under a stand-in for each host.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::connected::contested;
use crate::support::World;

/// Makes each plugin ask about one edit, and prints whether it refused.
const HOSTS: &str = r#"
import { copyFileSync } from "node:fs";
const [directory, path] = [process.cwd(), `${process.cwd()}/app.txt`];
const load = (name, file) => (copyFileSync(`${process.env.HOME}/${file}`, `../${name}.mjs`), import(`${directory}/../${name}.mjs`));
const opencode = async (name, file) => {
  const [plugin, ...others] = Object.values(await load(name, file));
  if (others.length) throw new Error("every export is taken for a plugin");
  const args = { filePath: path, oldString: "hello", newString: "goodbye" };
  const before = (await plugin({ directory }))["tool.execute.before"];
  return before({ tool: "edit", sessionID: name, callID: "c" }, { args }).then(() => "ran", () => "refused");
};
const cline = async () => {
  const call = { snapshot: { conversationId: "cline" }, toolCall: { toolName: "editor" }, input: { path, old_text: "hello", new_text: "goodbye" } };
  const answer = await (await load("cline", ".cline/plugins/agentmash.js")).default.hooks.beforeTool(call);
  return answer?.skip ? "refused" : answer?.appendContext ? "noted" : "ran";
};
const amp = async (name, settings) => {
  const on = {};
  const helpers = { filesModifiedByToolCall: () => [path], filePathFromURI: (uri) => uri };
  const host = { on: (event, handler) => (on[event] = handler), helpers, system: { workspaceRoot: directory }, configuration: { get: async () => settings } };
  await (await load(name, ".config/amp/plugins/agentmash.ts")).default(host);
  const answer = await on["tool.call"]?.({ thread: { id: name }, tool: "edit_file", input: { path, old_str: "hello", new_str: "goodbye" } });
  return { allow: "ran", "reject-and-continue": "refused" }[answer?.action] ?? "not asked";
};
console.log(JSON.stringify(await Promise.all([
  opencode("opencode", ".config/opencode/plugin/agentmash.js"), opencode("kilo", ".config/kilo/agentmash.js"),
  cline(), amp("amp", {}), amp("ruled", { "amp.permissions": [] }),
])));
"#;

/// The outcomes where somebody else is in the file.
pub const WARNED: [&str; 5] = ["refused", "refused", "noted", "refused", "not asked"];

pub fn outcomes(world: &World, repo: &Path) -> Value {
    world.run(world.command("node", repo).arg("--input-type=module"), HOSTS.as_bytes()).ok().json()
}

#[test]
#[ignore = "needs Node.js; run tests/run"]
fn they_pass_answers_on_and_refuse_nothing_when_the_binary_is_missing_crashes_or_hangs() {
    let (world, repo) = contested();
    world.agentmash(&repo, &["login", "--tools", "opencode,kilo,cline,amp"]).ok();
    fs::remove_file(world.bin.join("agentmash")).unwrap();
    assert_eq!(outcomes(&world, &repo), json!(WARNED));

    let unhindered = json!(["ran", "ran", "ran", "ran", "not asked"]);
    fs::remove_file(world.home.join(".agentmash/bin/agentmash")).unwrap();
    assert_eq!(outcomes(&world, &repo), unhindered);
    for script in [r#"echo '{"refusal":"no"}'; exit 101"#, "kill -9 $$", "echo null", "exec sleep 600"] {
        fs::write(world.bin.join("agentmash"), format!("#!/bin/sh\n{script}\n")).unwrap();
        world.sh(&world.bin, "chmod +x agentmash");
        assert_eq!(outcomes(&world, &repo), unhindered, "{script}");
    }
}
