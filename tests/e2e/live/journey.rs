//! The one journey that every live agent makes, set up by `agentmash login` alone.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use agents::{Checked, Tier};
use serde_json::{Value, json};

use super::offline::Offline;
use super::script::{Script, Step};
use super::session;
use crate::support::{PROJECT, World, tool};

pub const PROMPT: &str = "Reword the fifth line";

pub struct Cli {
    pub id: &'static str,
    pub model: fn(&mut Script, &Value, usize) -> String,
    /// Writes the settings that a person would have already, and gives the command its arguments.
    pub launch: fn(&Launch, &mut Command),
    pub read: fn(&Path) -> Step<'static>,
    /// Replaces one whole line with another.
    pub edit: fn(&Path, &str, &str) -> Step<'static>,
    pub shell: fn(&str) -> Step<'static>,
}

pub struct Launch<'a> {
    pub world: &'a World,
    pub repo: &'a Path,
    /// The scripted model.
    pub url: &'a str,
}

impl Launch<'_> {
    pub fn put(&self, name: &str, content: impl ToString) {
        let path = self.world.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
    }
}

impl Cli {
    /// The agent's command for a run in `repo`, once `login` has connected it.
    pub fn connected(&self, world: &World, repo: &Path, url: &str) -> Command {
        connected(self.id, self.launch, &Launch { world, repo, url })
    }
}

pub fn connected(id: &str, launch: fn(&Launch, &mut Command), at: &Launch) -> Command {
    let mut command = at.world.command(tool(id), at.repo);
    launch(at, command.env("AGENTMASH_DEV", "bob@example.com"));
    at.world.agentmash(&at.world.home, &["login"]).ok();
    command
}

/// A world with the shop in it, and this agent on its `PATH`, in the version that the matrix names.
pub fn world_for(id: &str) -> World {
    let Checked::Live(version) = agents::by_id(id).unwrap().checked else {
        panic!("the matrix does not know that {id} is run")
    };
    let pins = ["package.json", "agents/package.json", "more-agents/package.json", "openhands.txt"]
        .map(|name| fs::read_to_string(format!("{PROJECT}/tests/tools/{name}")).unwrap())
        .concat();
    let is_pinned = pins.contains(&format!("\"{version}\"")) || pins.contains(&format!("{id}=={version}\n"));
    assert!(is_pinned, "{version} is not the pinned version");

    let mut world = World::new();
    let path = format!("{}:{}", tool(id).parent().unwrap().display(), world.env["PATH"].display());
    for (name, value) in [("PATH", path.as_str()), ("SHELL", "/bin/bash")] {
        world.set(name, value);
    }
    world.recipe("shop", &[]);
    world
}

/// Has Alice change line 5 of the notes in another worktree.
pub fn contest(world: &World, repo: &Path) {
    let report = json!({"agentmash": 1, "session_id": "alice", "files": ["notes.txt"]});
    let script = format!(
        "sed -i 's/^line 5$/alice/' notes.txt; echo '{report}' | AGENTMASH_DEV=alice@example.com agentmash hook post_edit --client script"
    );
    world.sh(&world.worktree(repo, "alices"), &script);
}

/// Notes that it was called, and then whether anybody waited for it.
const HANGS: &str = "#!/bin/sh\ntouch ~/hung\nsleep 60 && touch ~/waited\n";

/// The agent reads the file that Alice has changed, changes the same line and runs a command. Then it edits
/// another file twice: while the binary hangs, and when it is gone. `prepare` is a script to run first.
pub fn run(offline: &Offline, cli: &Cli, prepare: &str) {
    let (agent, world) = (agents::by_id(cli.id).unwrap(), world_for(cli.id));
    let repo = world.root.join("shop");
    world.sh(&repo, prepare);
    contest(&world, &repo);

    let (notes, cart) = (repo.join("notes.txt"), repo.join("src/cart.ts"));
    let binary = world.bin.join("agentmash");
    let hang_binary = || {
        world.settle();
        fs::remove_file(&binary).and(fs::remove_file(world.home.join(".agentmash/bin/agentmash"))).unwrap();
        fs::write(&binary, HANGS)
            .and(fs::set_permissions(&binary, fs::Permissions::from_mode(0o755)))
            .unwrap();
    };
    let remove_binary = || {
        assert!(world.home.join("hung").exists(), "no hook ran");
        assert!(!world.home.join("waited").exists(), "the agent waited for a hanging binary");
        fs::remove_file(&binary).unwrap();
    };
    let is_refused = agent.can.tier() == Tier::RefuseOnce;
    let mut steps = vec![(cli.read)(&notes), (cli.edit)(&notes, "line 5", "bob")];
    let was_not_written = || assert!(fs::read_to_string(&notes).unwrap().contains("line 5\n"));
    steps.extend(is_refused.then(|| (cli.edit)(&notes, "line 5", "bob").before(was_not_written)));
    steps.extend([
        (cli.shell)("echo made > made.txt"),
        (cli.read)(&cart),
        (cli.edit)(&cart, "export const items = [];", "export const items = [1];").before(hang_binary),
        (cli.edit)(&cart, "export const items = [1];", "export const items = [1, 2];").before(remove_binary),
    ]);
    let script = Script::new(PROMPT, steps);
    let transcript =
        session::run(offline, &world, script, cli.model, |url| cli.connected(&world, &repo, url));

    let on_read = agent.can.note_after_read.then_some((0, "alice@example.com"));
    let on_edit = (1, if is_refused { "refused once" } else { "conflict with your edit" });
    for (step, words) in on_read.into_iter().chain([on_edit]) {
        let news = transcript.new_in(transcript.result_of(step));
        let advisories = news
            .iter()
            .filter(|text| text.contains(words))
            .map(|text| text.matches("[AgentMash: PARALLEL EDIT]").count());
        assert_eq!(advisories.sum::<usize>(), 1, "step {step}: {news:#?}\n{}", world.log());
    }
    assert!(transcript.first_with("claim_work").is_some(), "the MCP server's tools never reached the model");
    assert!(fs::read_to_string(&notes).unwrap().contains("line 4\nbob\nline 6"));
    assert_eq!(fs::read_to_string(&cart).unwrap(), "export const items = [1, 2];\n");
    let edits = world.edits(&repo);
    let bobs: Vec<_> = edits
        .iter()
        .filter(|edit| edit["developer"] == "bob@example.com" && edit["commit"].is_null())
        .collect();
    let files: Vec<_> = bobs.iter().map(|edit| &edit["file_path"]).collect();
    assert_eq!(files, ["notes.txt", "made.txt"], "{edits:#?}\n{}", world.log());
    // Without a terminal, Droid fires no hook for the prompt.
    let hint = (cli.id != "droid").then_some(PROMPT);
    assert!(bobs[0]["client"] == cli.id && bobs[0]["task_hint"].as_str() == hint, "{bobs:#?}");
}
