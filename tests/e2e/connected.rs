//! Every agent with hooks, driven through the command lines that `login` and `init` really wrote, with the
//! payloads of `agents/tests-data/contract.json`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use agents::{Agent, Tier};
use serde_json::{Value, json};

use crate::support::{PROJECT, World, tick};

/// A repository in which Alice has changed `hello`, in both places that the payloads name, in another worktree.
pub fn contested() -> (World, PathBuf) {
    let world = World::new();
    let files = r"mkdir src; printf 'hello\nworld\n' | tee app.txt >src/app.txt";
    world.sh(
        &world.root,
        &format!("git init -q project; cd project; {files}; git add .; git commit -qm Start"),
    );
    let repo = world.root.join("project");
    let report = json!({"agentmash": 1, "session_id": "alice", "files": ["app.txt", "src/app.txt"]});
    let script = format!(
        "sed -i s/hello/hi/ app.txt src/app.txt; echo '{report}' | AGENTMASH_DEV=alice@example.com agentmash hook post_edit --client script"
    );
    world.sh(&world.worktree(&repo, "alices"), &script);
    (world, repo)
}

struct Driver<'a> {
    world: &'a World,
    repo: &'a Path,
    id: &'a str,
    /// The agents whose entries it runs.
    runs: &'a [&'a str],
}

#[derive(Debug, Default)]
struct Heard {
    text: String,
    refused: bool,
}

impl Driver<'_> {
    fn case(&self, step: &str) -> Option<String> {
        let read =
            |name: &str| fs::read_to_string(format!("{PROJECT}/agents/tests-data/{name}.json")).unwrap();
        let value = serde_json::from_str::<Value>(&read("contract")).unwrap()[self.id].get(step)?.clone();
        let text = value.as_str().map_or(value.to_string(), |name| read(&format!("{}/{name}", self.id)));
        Some(text.replace("/home/dev/project", self.repo.to_str().unwrap()))
    }

    /// The lines in any settings file that run this event. An agent with a plugin has the line that the plugin runs.
    fn commands(&self, event: &str) -> Vec<String> {
        let mut commands = Vec::new();
        for id in self.runs {
            let search = format!(
                "grep -rhF --exclude-dir=.agentmash 'hook {event} --client {id} ' \"$HOME\" . | sort -u"
            );
            for line in self.world.sh(self.repo, &search).lines() {
                let quoted = line.split_once("\"command\": ").map(|(_, rest)| rest.trim_end_matches(','));
                commands.push(quoted.map_or(line.to_owned(), |quoted| serde_json::from_str(quoted).unwrap()));
            }
        }
        if commands.is_empty() {
            assert!(["amp", "cline", "kilo", "opencode"].contains(&self.id), "{} has no {event}", self.id);
            commands.push(format!("agentmash hook {event} --client {} --global 2>/dev/null", self.id));
        }
        commands
    }

    /// Runs every entry for the event, and does not wait for background work.
    fn send(&self, event: &str, payload: Option<String>) -> Heard {
        let (Some(payload), mut heard) = (payload, Heard::default()) else { return Heard::default() };
        let vars: Value = self.case("env").map_or(json!({}), |vars| serde_json::from_str(&vars).unwrap());
        for line in self.commands(event) {
            let mut command = self.world.command("sh", self.repo);
            command
                .envs(vars.as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap())));
            command.args(["-c", &self.world.unmasked(&line)]);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.spawn().unwrap();
            child.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
            let output = child.wait_with_output().unwrap();
            let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            let by_status = output.status.code() == Some(2) && self.id == "kiro";
            assert!(output.status.success() || by_status, "{line}");
            heard.refused |=
                by_status || ["\"deny\"", "\"block\"", "\"refusal\""].iter().any(|word| text.contains(word));
            if text.contains("[AgentMash:") {
                assert_eq!(heard.text, "", "{} was told twice", self.id);
                heard.text = text;
            }
        }
        heard
    }

    fn file(&self) -> &'static str {
        let payload = self.case("before").or(self.case("after")).unwrap();
        if payload.contains("src/app.txt") { "src/app.txt" } else { "app.txt" }
    }

    fn reports(&self) -> Vec<Value> {
        self.world.settle();
        self.world
            .edits(self.repo)
            .into_iter()
            .filter(|edit| edit["developer"] == "dev@example.com")
            .collect()
    }

    /// The warning arrives as the agent's tier says, and the edit is reported once under its name.
    fn check(&self) {
        let (id, tier) = (self.id, agents::by_id(self.id).unwrap().can.tier());
        let first = self.send("pre_edit", self.case("before"));
        assert_eq!(first.refused, tier == Tier::RefuseOnce, "{id}: {first:?}\n{}", self.world.log());
        assert_eq!(
            first.text.contains("alice@example.com"),
            matches!(tier, Tier::Note | Tier::RefuseOnce),
            "{id}"
        );
        if first.refused {
            let retry = self.send("pre_edit", self.case("before"));
            assert!(!retry.refused && retry.text.is_empty(), "{id}: {retry:?}");
        }
        tick();
        fs::write(self.repo.join(self.file()), "goodbye\nworld\n").unwrap();
        let after = self.send("post_edit", self.case("after"));
        assert_eq!(after.text.contains("alice@example.com"), tier == Tier::Afterwards, "{id}: {after:?}");

        self.world.settle();
        let recorded =
            "SELECT count(*) FROM records WHERE kind = 'edit' AND json_extract(body, '$.client') = ?";
        let count = self.world.room().query_row(recorded, [id], |row| row.get::<_, i64>(0));
        assert_eq!(count, Ok(1), "{id} was not reported before anyone looked");
        let reports = self.reports();
        assert!(reports.len() == 1 && reports[0]["file_path"] == self.file(), "{id}: {reports:#?}");
    }
}

fn commit_entries(world: &World, repo: &Path, id: &str) {
    world.sh(repo, &format!("agentmash init --no-git-hook --tools {id}; git add .; git -c user.email=setup@example.com commit -qm Connect"));
}

#[test]
fn every_agent_is_warned_once_and_reported_once_through_both_levels_of_entry() {
    for Agent { id, .. } in agents::ALL.iter().filter(|agent| agent.can.tier() != Tier::Mcp) {
        let (world, repo) = contested();
        world.agentmash(&repo, &["login", "--tools", id]).ok();
        if agents::by_id(id).unwrap().has_project_hooks() {
            commit_entries(&world, &repo, id);
        }
        Driver { world: &world, repo: &repo, id, runs: &[id] }.check();
    }
}

#[test]
fn strict_mode_blocks_the_retry_too_in_every_agent_that_can_refuse() {
    for Agent { id, .. } in agents::ALL.iter().filter(|agent| agent.can.refuse) {
        let (mut world, repo) = contested();
        world.set("AGENTMASH_STRICT", "1");
        world.agentmash(&repo, &["login", "--tools", id]).ok();
        let agent = Driver { world: &world, repo: &repo, id, runs: &[id] };
        for _ in 0..2 {
            let heard = agent.send("pre_edit", agent.case("before"));
            assert!(heard.refused && !heard.text.contains("will pass"), "{id}: {heard:?}");
        }
    }
}

impl Driver<'_> {
    /// The payload before an edit, made into one before a shell command.
    fn before_command(&self, command: &str) -> Option<String> {
        let tool = match self.id {
            "cursor" => "Shell",
            "devin" => "exec",
            "gemini" | "qwen" => "run_shell_command",
            "opencode" | "kilo" | "crush" | "deepseek" => "bash",
            "cline" => "execute_command",
            "droid" => "Execute",
            "goose" | "kiro" => "shell",
            "openhands" => "terminal",
            "grok" => "run_terminal_command",
            _ => "Bash",
        };
        let mut payload: Value = serde_json::from_str(&self.case("before")?).unwrap();
        let names = ["/tool_name", "/toolName", "/tool", "/toolCall/toolName", "/input/tool"];
        let inputs = ["/tool_input", "/toolInput", "/output/args", "/input"];
        let has_args = payload.pointer("/output/args").is_some();
        let inputs = inputs.into_iter().filter(|input| !has_args || *input != "/input");
        let inputs = inputs.map(|input| (input, json!({"command": command})));
        for (place, value) in names.map(|name| (name, json!(tool))).into_iter().chain(inputs) {
            if let Some(field) = payload.pointer_mut(place) {
                *field = value;
            }
        }
        Some(payload.to_string())
    }
}

#[test]
fn every_agent_that_can_refuse_is_refused_a_wipe_once_and_hears_of_its_own_loss() {
    for Agent { id, .. } in agents::ALL.iter().filter(|agent| agent.can.refuse) {
        let (world, repo) = contested();
        world.agentmash(&repo, &["login", "--tools", id]).ok();
        let agent = Driver { world: &world, repo: &repo, id, runs: &[id] };
        while agent.send("pre_edit", agent.case("before")).refused {}
        tick();
        fs::write(repo.join(agent.file()), "goodbye\nworld\n").unwrap();
        agent.send("post_edit", agent.case("after"));
        world.settle();
        tick();
        world.sh(&repo, "git checkout .");
        // An agent that takes notes only after a tool gets this one there.
        let next = agent.send("pre_edit", agent.before_command("ls")).text
            + &agent.send("post_edit", agent.case("after")).text;
        assert!(next.contains("WORK LOST"), "{id}: {next}\n{}", world.log());

        let wipe = || agent.send("pre_edit", agent.before_command("git -C ../alices reset --hard"));
        let (first, repeat) = (wipe(), wipe());
        assert!(
            first.refused && first.text.contains("WORK AT RISK") && !repeat.refused,
            "{id}: {first:?} {repeat:?}"
        );
    }
}

#[test]
fn a_claim_is_one_refusal_where_a_note_would_come_after_the_edit() {
    let (world, repo) = contested();
    world.agentmash(&repo, &["login", "--tools", "qwen"]).ok();
    world.sh(&repo, "AGENTMASH_DEV=carol@example.com agentmash claim new.txt -m 'Write it'");
    let qwen = Driver { world: &world, repo: &repo, id: "qwen", runs: &["qwen"] };
    let ask =
        || qwen.send("pre_edit", qwen.case("before").map(|payload| payload.replace("app.txt", "new.txt")));
    assert_eq!([ask().refused, ask().refused], [true, false]);
}

#[test]
fn an_agent_that_runs_claude_codes_entries_is_served_under_its_own_name() {
    for (id, runs) in [
        ("copilot", &["claude"][..]),
        ("devin", &["claude", "devin"]),
        ("grok", &["cursor", "claude", "grok"]),
    ] {
        let (world, repo) = contested();
        world.agentmash(&repo, &["login", "--tools", &runs.join(",")]).ok();
        Driver { world: &world, repo: &repo, id, runs }.check();
    }
}

#[test]
fn without_a_hook_after_the_tool_a_declined_edit_is_never_reported() {
    let (mut world, repo) = contested();
    world.set("AGENTMASH_CRUSH_WATCH_MS", "300");
    world.agentmash(&repo, &["login", "--tools", "crush"]).ok();
    let crush = Driver { world: &world, repo: &repo, id: "crush", runs: &["crush"] };
    crush.send("pre_edit", crush.case("before"));
    fs::write(repo.join("app.txt"), "hello\nworld\nby hand\n").unwrap();
    let reports = crush.reports();
    assert!(reports.iter().all(|edit| edit["client"] != "crush"), "{reports:#?}");
}

#[test]
fn without_a_hook_after_the_tool_a_commands_writes_are_watched_until_the_next_call() {
    let (world, repo) = contested();
    world.agentmash(&repo, &["login", "--tools", "crush"]).ok();
    let crush = Driver { world: &world, repo: &repo, id: "crush", runs: &["crush"] };
    let (line, room) = (crush.commands("pre_edit").remove(0), world.room());
    // Unlike `world.sh`, this does not wait for the watcher to end.
    let run =
        |script: &str| assert!(world.command("sh", &repo).args(["-ec", script]).status().unwrap().success());
    let announce = |command: &str| {
        let input = json!({"command": command});
        let payload = json!({"session_id": "s1", "cwd": repo, "tool_name": "bash", "tool_input": input});
        run(&format!("echo '{payload}' | ({line}) >/dev/null"));
    };
    let leads_to = |script: &str, expected: &str| {
        run(script);
        let sql =
            "SELECT coalesce(group_concat(path || ' ' || (body ->> 'git_branch'), ', ' ORDER BY path), '')
            FROM records WHERE kind = 'edit' AND body ->> 'client' = 'crush'";
        let recorded = || room.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap();
        let _ =
            (0..600).take_while(|_| recorded() != expected).map(|_| sleep(Duration::from_millis(50))).count();
        assert_eq!(recorded(), expected);
    };
    announce("git switch -qc later && rm -r src && generate >app.txt && sed -i s/a/b/ app.txt");
    leads_to("sleep 0.5; git switch -qc later; : >app.txt; rm -r src", "src/app.txt later");
    leads_to("sleep 3", "src/app.txt later");
    leads_to("echo a >app.txt", "app.txt later, src/app.txt later");
    leads_to("sed -i s/a/b/ app.txt", "app.txt later, app.txt later, src/app.txt later");
    announce("ls");
    let workers = fs::File::open(world.home.join(".agentmash/run/workers.lock")).unwrap();
    let has_ended = |_| {
        sleep(Duration::from_millis(50));
        workers.try_lock().is_ok()
    };
    assert!((0..600).any(has_ended), "the watcher outlived its command");
}

#[test]
fn lesser_news_reaches_an_agent_that_can_only_refuse_after_its_edit() {
    let (world, repo) = contested();
    world.sh(&repo, "seq 9 >>app.txt; git commit -qam Longer");
    world.agentmash(&repo, &["login", "--tools", "qwen"]).ok();
    let qwen = Driver { world: &world, repo: &repo, id: "qwen", runs: &["qwen"] };
    let far_away = |step| qwen.case(step).map(|payload| payload.replace("\"hello\"", "\"9\""));
    let before = qwen.send("pre_edit", far_away("before"));
    assert!(!before.refused && before.text.is_empty(), "{before:?}");
    world.sh(&repo, "sed -i s/9/goodbye/ app.txt");
    assert!(qwen.send("post_edit", far_away("after")).text.contains("alice@example.com"));
}

#[test]
fn cursor_gets_notes_after_a_tool_and_is_still_refused_a_conflict() {
    let (world, repo) = contested();
    world.sh(&repo, "seq 9 >>src/app.txt; git commit -qam Longer");
    world.agentmash(&repo, &["login", "--tools", "cursor"]).ok();
    let cursor = Driver { world: &world, repo: &repo, id: "cursor", runs: &["cursor"] };
    let tool = |event: &str, name: &str, input: Value| {
        let payload = json!({"hook_event_name": event, "conversation_id": "s1", "workspace_roots": [repo], "tool_name": name, "tool_input": input});
        Some(payload.to_string())
    };
    let read = cursor.send("post_edit", tool("postToolUse", "Read", json!({"path": "app.txt"})));
    assert!(read.text.starts_with(r#"{"additional_context":"#) && read.text.contains("alice@"), "{read:?}");
    assert!(cursor.send("pre_edit", cursor.case("before")).refused);

    // The report of an edit has no place for a note, so lesser news waits for the next tool.
    let far_away = json!({"file_path": repo.join("src/app.txt"), "old_string": "9", "new_string": "nine"});
    assert!(!cursor.send("pre_edit", tool("preToolUse", "StrReplace", far_away.clone())).refused);
    world.sh(&repo, "sed -i s/9/nine/ src/app.txt");
    cursor.send("post_edit", tool("afterFileEdit", "afterFileEdit", far_away));
    let next = cursor.send("post_edit", tool("postToolUse", "Shell", json!({"command": "ls"})));
    assert!(next.text.contains("src/app.txt"), "{next:?}");
}

#[test]
fn an_edit_in_a_new_format_is_still_reported_and_shows_in_doctor() {
    for (old, new) in [("file_path", "novel"), ("\"edit\"", "\"edit_anew\""), ("ToolUse", "Tool")] {
        let (world, repo) = contested();
        world.expects_fault("could not read the input of edit");
        world.agentmash(&repo, &["login", "--tools", "qwen"]).ok();
        let qwen = Driver { world: &world, repo: &repo, id: "qwen", runs: &["qwen"] };
        let changed = |step| qwen.case(step).map(|payload| payload.replace(old, new));
        qwen.send("pre_edit", changed("before"));
        tick();
        fs::write(repo.join("app.txt"), "goodbye\nworld\n").unwrap();
        qwen.send("post_edit", changed("after"));
        assert_eq!(qwen.reports()[0]["client"], "qwen", "{new}");
        assert!(
            world.agentmash(&repo, &["doctor"]).stdout.contains("could not read the input of edit"),
            "{new}"
        );
    }
}

#[test]
fn an_agent_with_no_session_hooks_is_not_told_of_its_own_claim() {
    let (world, repo) = contested();
    world.agentmash(&repo, &["login", "--tools", "crush"]).ok();
    let crush = Driver { world: &world, repo: &repo, id: "crush", runs: &["crush"] };
    let edit = crush.case("before").unwrap().replace("app.txt", "new.txt");
    let (mut shell, claim): (Value, _) =
        (serde_json::from_str(&edit).unwrap(), "agentmash claim src new.txt -m 'Write it'");
    (shell["tool_name"], shell["tool_input"]) = (json!("bash"), json!({"command": claim}));
    crush.send("pre_edit", Some(shell.to_string()));
    world.sh(&repo, claim);
    assert_eq!(world.status(&repo)["claims"].as_array().unwrap().len(), 1);
    assert_eq!(crush.send("pre_edit", Some(edit)).text, "");
}

#[test]
fn the_generic_hook_answers_in_each_dialect() {
    let (world, repo) = contested();
    let run = |dialect: &str, input: &str| {
        let print =
            ["hook", "--print-command", "--client", "acme", "--event", "pre_edit", "--dialect", dialect];
        let line = world.agentmash(&repo, &print).ok().stdout;
        world.run(world.command("sh", &repo).args(["-c", &line]), input.as_bytes()).ok()
    };
    let ask = |dialect: &str| {
        let file = json!({"path": "app.txt", "before": "hello", "after": "goodbye"});
        run(
            dialect,
            &json!({"agentmash": 1, "session_id": dialect, "cwd": repo, "files": [file]}).to_string(),
        )
    };
    let mut answer = ask("json").json();
    assert!(answer["text"].take().as_str().unwrap().contains("conflict"));
    let files = [repo.join("app.txt")];
    let expected = json!({"agentmash": 1, "event": "pre_edit", "action": "advise", "level": "parallel", "text": null, "files": files, "strict": false});
    assert_eq!(answer, expected);
    assert!(ask("plain").stdout.starts_with("[AgentMash: PARALLEL EDIT]"));
    assert!(ask("claude").json()["hookSpecificOutput"]["additionalContext"].is_string());
    assert_eq!(ask("deny-once").json()["decision"], "deny");
    assert_eq!(ask("deny-once").json(), json!({}));
    world.expects_fault("not a JSON object");
    assert_eq!(
        (run("json", "junk").json()["action"].take(), run("plain", "junk").stdout),
        (json!("allow"), String::new())
    );

    world.expects_fault("unknown input `other`");
    let wrong = ["hook", "pre_edit", "--client", "acme", "--dialect", "json", "--input", "other"];
    assert_eq!(world.agentmash(&repo, &wrong).ok().json()["action"], "allow");

    let printed = world
        .agentmash(&repo, &["hook", "--print-command", "--client=acme", "--event=stop", "--json"])
        .ok()
        .json();
    assert_eq!((&printed["dialect"], &printed["installed"]), (&json!("claude"), &json!(false)));
    let ran = world.agentmash(&repo, &["hook", "--print-command", "--client", "a;b", "--event", "stop"]);
    assert!(ran.code == Some(1) && ran.stdout.is_empty(), "{ran:?}");
}

#[test]
fn the_binary_itself_answers_cursor_whatever_happens() {
    let mut world = World::new();
    world.expects_fault("the input is empty");
    world.expects_fault("gave up after its budget");
    let no_opinion = json!({});
    let args = ["hook", "pre_edit", "--client", "cursor"];
    assert_eq!(world.agentmash(&world.root, &args).ok().json(), no_opinion);
    // Its input stays open and empty, so only the watchdog can answer.
    let mut command = world.command(crate::support::binary(), &world.root);
    let mut child = command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    assert_eq!(
        serde_json::from_slice::<Value>(&child.wait_with_output().unwrap().stdout).unwrap(),
        no_opinion
    );
    world.set("AGENTMASH_DISABLE", "1");
    assert_eq!(world.agentmash(&world.root, &args).ok().json(), no_opinion);
}
