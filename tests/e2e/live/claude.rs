//! The real Claude Code CLI, set up by `agentmash init` alone or by `agentmash login` alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::journey::{self, Cli, PROMPT};
use super::offline::{Offline, offline};
use super::script::{Script, Step, Transcript};
use super::{anthropic, lost_work, one_rule, session};
use crate::support::{World, tool};

const ALICE: &str = "alice@example.com";
const BOB: &str = "bob@example.com";

/// Runs one `claude -p` session in `repo` as this developer.
fn claude(offline: &Offline, world: &World, repo: &Path, developer: &str, script: Script) -> Transcript {
    let prompt = script.prompt();
    session::run(offline, world, script, anthropic::reply, |url| {
        let mut command = world.command(tool("claude"), repo);
        launch(command.env("AGENTMASH_DEV", developer), url, prompt);
        command
    })
}

fn launch(command: &mut Command, url: &str, prompt: &str) {
    command.args(["-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__agentmash"]);
    command.args(["--output-format", "stream-json", "--verbose"]).envs([
        ("ANTHROPIC_BASE_URL", url),
        ("ANTHROPIC_API_KEY", "dummy"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("DISABLE_AUTOUPDATER", "1"),
        ("DISABLE_TELEMETRY", "1"),
        ("SHELL", "/bin/bash"),
    ]);
}

const CLAUDE: Cli = Cli {
    id: "claude",
    model: anthropic::reply,
    launch: |at, command| launch(command, at.url, PROMPT),
    read,
    edit,
    shell: |command| Step::new("Bash", json!({"command": command})),
};

fn repository(world: &World) -> PathBuf {
    let files = r"printf 'hello\nworld\n' > greeting.txt; echo notes > notes.txt";
    world.sh(
        &world.root,
        &format!("git init -q project; cd project; {files}; git add .; git commit -qm Start"),
    );
    let repo = world.root.join("project");
    world.agentmash(&repo, &["init"]).ok();
    repo
}

fn read<'a>(path: &Path) -> Step<'a> {
    Step::new("Read", json!({"file_path": path}))
}

fn edit<'a>(path: &Path, old: &str, new: &str) -> Step<'a> {
    Step::new("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
}

/// The files that the room credits to a developer's sessions, sorted.
fn files_of(world: &World, repo: &Path, developer: &str) -> Vec<String> {
    let status = world.agentmash(repo, &["status", "--json"]).ok().json();
    let sessions =
        status["sessions"].as_array().unwrap().iter().filter(|session| session["developer"] == developer);
    let path = |file: &Value| file["file_path"].as_str().unwrap().to_owned();
    let mut files: Vec<_> =
        sessions.flat_map(|session| session["files"].as_array().unwrap()).map(path).collect();
    files.sort();
    files
}

#[test]
#[ignore = "needs Claude Code and a network namespace; run tests/run"]
fn a_teammates_edit_reaches_the_model_before_its_own_edit_which_reaches_the_room() {
    offline(|offline| {
        let mut world = World::new();
        // Her session has ended before his begins, and by default that is not worth a word.
        world.set("AGENTMASH_MENTION", "all");
        let repo = repository(&world);
        let greeting = repo.join("greeting.txt");

        let steps = vec![read(&greeting), edit(&greeting, "hello", "good morning")];
        let alice = claude(offline, &world, &repo, ALICE, Script::new("Make the greeting formal", steps));
        assert_eq!(alice.first_with("[AgentMash:"), None, "Alice was alone in the repository");

        let shell = Step::new("Bash", json!({"command": "echo more >> notes.txt"}));
        let steps = vec![shell, read(&greeting), edit(&greeting, "world", "everyone")];
        let bob = claude(offline, &world, &repo, BOB, Script::new("Greet more people", steps));

        // Only what came with the read counts, so that a heads-up at session start cannot pass for advice.
        let (after_read, after_edit) = (bob.result_of(1), bob.result_of(2));
        let news = bob.new_in(after_read);
        let advised = news.iter().any(|text| text.contains("[AgentMash:") && text.contains(ALICE));
        assert!(advised, "no advisory came with the read: {news:#?}\n{}", world.log());
        assert!(after_read < after_edit);
        assert_eq!(fs::read_to_string(&greeting).unwrap(), "good morning\neveryone\n");
        assert_eq!(files_of(&world, &repo, ALICE), ["greeting.txt"], "{}", world.log());
        assert_eq!(files_of(&world, &repo, BOB), ["greeting.txt", "notes.txt"], "{}", world.log());
    });
}

#[test]
#[ignore = "needs Claude Code and a network namespace; run tests/run"]
fn a_subagents_edit_counts_under_its_session() {
    offline(|offline| {
        let world = World::new();
        let repo = repository(&world);
        let task = "Write the farewell";
        let delegate = json!({"description": "Farewell", "prompt": task, "subagent_type": "general-purpose"});
        let write = Step::new("Write", json!({"file_path": repo.join("farewell.txt"), "content": "bye\n"}));
        let script = Script::new("Delegate some work", vec![Step::new("Agent", delegate)]);

        claude(offline, &world, &repo, BOB, script.subagent(task, vec![write]));

        assert_eq!(files_of(&world, &repo, BOB), ["farewell.txt"], "{}", world.log());
    });
}

#[test]
#[ignore = "needs Claude Code and a network namespace; run tests/run"]
fn an_edit_goes_through_after_the_binary_is_removed() {
    offline(|offline| {
        let world = World::new();
        let repo = repository(&world);
        let greeting = repo.join("greeting.txt");
        let remove_binary = || {
            world.sh(&world.root, r#"rm -f bin/agentmash "$HOME/.agentmash/bin/agentmash""#);
        };
        let steps = vec![read(&greeting), edit(&greeting, "hello", "hi").before(remove_binary)];

        claude(offline, &world, &repo, BOB, Script::new("Shorten the greeting", steps));

        assert_eq!(fs::read_to_string(&greeting).unwrap(), "hi\nworld\n");
    });
}

#[test]
#[ignore = "needs Claude Code and a network namespace; run tests/run"]
fn a_claim_over_mcp_is_bound_to_its_session_by_the_agents_process() {
    offline(|offline| {
        let world = World::new();
        let repo = repository(&world);
        world.sh(&repo, &format!("AGENTMASH_DEV={ALICE} agentmash claim notes.txt -m 'Sort the notes'"));
        // Without the variable the server knows as little as it does after `/clear`.
        let server = json!({"command": "env", "args": ["-u", "CLAUDE_CODE_SESSION_ID", "agentmash", "mcp"]});
        fs::write(repo.join(".mcp.json"), json!({"mcpServers": {"agentmash": server}}).to_string()).unwrap();
        let claim = json!({"task": "Reword the greeting", "paths": ["greeting.txt"]});
        let is_bound = || {
            let status = world.status(&repo);
            assert_eq!(status["claims"][0]["client"], "claude", "{status}");
        };
        let steps = vec![
            Step::new("mcp__agentmash__claim_work", claim),
            read(&repo.join("greeting.txt")).before(is_bound),
            read(&repo.join("notes.txt")),
        ];

        let bob = claude(offline, &world, &repo, BOB, Script::new("Greet more people", steps));

        assert_eq!(bob.first_with("Claimed greeting.txt"), Some(bob.result_of(0)));
        assert_eq!(bob.first_with("[AgentMash: CLAIMED]"), Some(bob.result_of(2)));
        assert_eq!(world.status(&repo)["claims"].as_array().unwrap().len(), 1);
    });
}

#[test]
#[ignore = "needs Claude Code and a network namespace; run tests/run"]
fn login_alone_is_enough() {
    offline(|offline| journey::run(offline, &CLAUDE, "true"));
}

#[test]
#[ignore = "needs Claude Code and a network namespace; run tests/run"]
fn one_rule_refuses_in_claude_code() {
    offline(|offline| one_rule::run(offline, &CLAUDE));
}

#[test]
#[ignore = "needs Claude Code and a network namespace; run tests/run"]
fn work_wiped_in_claude_code_is_guarded_and_rescued() {
    let rescue = |input| Step::new("mcp__agentmash__rescue_lost_work", input);
    offline(|offline| lost_work::run(offline, &CLAUDE, rescue, &[]));
}

#[test]
#[ignore = "needs Claude Code and a network namespace; run tests/run"]
fn a_written_team_is_loaded_and_its_member_is_named_and_guarded() {
    offline(|offline| {
        let world = World::new();
        let repo = repository(&world);
        world.agentmash(&repo, &["crew", "add", "Web", "--agents", "all"]).ok();
        let task = "Write the farewell page";
        let delegate = json!({"description": "Farewell", "prompt": task, "subagent_type": "flex-frontend"});
        let member = vec![
            // The guard counts this as bulk staging, and it would change nothing if it ran.
            Step::new("Bash", json!({"command": "git add --dry-run ."})),
            Step::new("Write", json!({"file_path": repo.join("farewell.html"), "content": "bye\n"})),
        ];
        let script = Script::new("/team-web say goodbye", vec![Step::new("Agent", delegate)]);

        let sent = claude(offline, &world, &repo, BOB, script.subagent(task, member));

        let offered = world.agentmash(&repo, &["crew", "list", "--json"]).json();
        let first = sent.first_with("The task for the team Web: say goodbye").expect("the team's skill");
        let request = sent.requests[first].to_string();
        for agent in offered["agents"].as_array().unwrap() {
            let line = format!("{}: {}", agent["name"].as_str().unwrap(), agent["job"].as_str().unwrap());
            assert!(request.contains(&format!("- {line}")), "{line} was not offered");
        }
        for text in
            ["You build what runs in the browser", "Other members, other agents", "guard (bulk staging)"]
        {
            assert!(sent.first_with(text).is_some(), "{text}\n{}", world.log());
        }
        let edits = world.edits(&repo);
        let page = edits.iter().find(|edit| edit["file_path"] == "farewell.html").unwrap();
        assert_eq!(page["agent_type"], "flex-frontend");
    });
}
