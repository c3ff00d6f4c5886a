//! Everything that a program or a settings file can depend on, as this binary has it.

use std::fs;

use serde_json::{Value, json};

use super::facts::{Facts, Role};
use super::story::Story;
use crate::support::World;

const DIALECTS: [&str; 4] = ["json", "plain", "claude", "deny-once"];
/// The switches that the help leaves out, which scripts for the Node client give.
const HIDDEN: [[&str; 2]; 1] = [["init", "--no-open"]];

/// Each part, by the name of its file in a release's folder.
pub fn of(story: &Story) -> [(&'static str, Facts); 5] {
    let mut cli = Facts::default();
    add_command(&mut cli, &story.alice.world, &[]);
    assert!(
        cli.note("agentmash token create --name").contains("takes a value"),
        "the help has another layout"
    );
    for [command, flag] in HIDDEN {
        story.alice.run(&[command, flag, "-h"]).ok();
        cli.add(&format!("agentmash {command} {flag}"), "a switch");
    }
    [
        ("cli", cli),
        ("commands", commands()),
        ("answers", answers(story)),
        ("routes", routes(story)),
        ("mcp", mcp(story)),
    ]
}

/// Adds a command's flags and arguments as its help lists them, and then its subcommands.
fn add_command(facts: &mut Facts, world: &World, words: &[&str]) {
    let help = world.agentmash(&world.root, &[words, &["-h"]].concat()).ok().stdout;
    let command = [&["agentmash"], words].concat().join(" ");
    facts.note(&command);
    let (mut section, mut place) = ("", 0);
    for line in help.lines() {
        let Some(item) = line.strip_prefix("  ").filter(|_| section.ends_with(':')) else {
            section = line;
            continue;
        };
        let (head, about) = item.trim_start().split_once("  ").unwrap_or((item.trim_start(), ""));
        let list = about.split_once("[possible values: ").and_then(|(_, rest)| rest.split_once(']'));
        let values =
            list.into_iter().flat_map(|(list, _)| list.split(", ")).map(|value| format!("= {value}"));
        if head.starts_with('-') {
            let kind = if head.contains('<') { "takes a value" } else { "a switch" };
            let flags = head.split([' ', ',']).filter(|name| name.starts_with('-'));
            for flag in flags.filter(|flag| words.is_empty() || !["-h", "--help", "--repo"].contains(flag)) {
                facts.note(&format!("{command} {flag}")).extend(values.clone().chain([kind.to_owned()]));
            }
        } else if section == "Arguments:" && head.starts_with(['<', '[']) {
            place += 1;
            let required = head.starts_with('<').then(|| "required".to_owned());
            facts.note(&format!("{command}.argument {place}")).extend(values.chain(required));
        } else if !["Options:", "Arguments:", "Examples:"].contains(&section) && head != "help" {
            add_command(facts, world, &[words, &[head]].concat());
        }
    }
}

/// The lines that go into agents' settings and git's hooks, and those that `--print-command` gives.
fn commands() -> Facts {
    fn add_strings(facts: &mut Facts, subject: &str, value: &Value) {
        match value {
            Value::String(text) if runs_us(text) => facts.add(subject, text),
            Value::Array(items) => items.iter().for_each(|item| add_strings(facts, subject, item)),
            Value::Object(fields) => {
                fields
                    .iter()
                    .for_each(|(name, field)| add_strings(facts, &format!("{subject}.{name}"), field));
            }
            _ => (),
        }
    }
    fn runs_us(text: &str) -> bool {
        text.contains(".agentmash/bin")
    }

    let (world, mut facts) = (World::new(), Facts::default());
    let ids = |fits: fn(&agents::Agent) -> bool| {
        agents::ALL.iter().filter(|agent| fits(agent)).map(|agent| agent.id).collect::<Vec<_>>().join(",")
    };
    let (all, committed) = (ids(|_| true), ids(|agent| agent.has_project_hooks()));
    let files = world.sh(&world.root, &format!(
        "mkdir -p ~/.continue ~/.config/Code/User; : >~/.continue/config.yaml; git init -q repository; cd repository
         {{ agentmash login --tools {all}; agentmash wake on; agentmash init --no-git-hook --tools {committed}; }} >&2
         cd ..; find home repository -name .git -prune -o -name .agentmash -prune -o -type f ! -name '*.[jt]s' -print"
    ));
    for file in files.lines() {
        let text =
            fs::read_to_string(world.root.join(file)).unwrap().replace(world.home.to_str().unwrap(), "~");
        match serde_json::from_str(&text) {
            Ok(settings) => add_strings(&mut facts, &format!("{file} "), &settings),
            Err(_) => text.lines().filter(|line| runs_us(line)).for_each(|line| facts.add(file, line.trim())),
        }
    }
    for event in ["session_start", "prompt", "pre_edit", "post_edit", "stop", "session_end"] {
        let flags = DIALECTS.map(|dialect| format!("acme --dialect {dialect}"));
        for flags in flags.into_iter().chain(["acme --input normalized", "cursor", "kiro"].map(str::to_owned))
        {
            let line = format!("agentmash hook --print-command --event {event} --client {flags}");
            facts.add(&line, &world.sh(&world.root, &line));
        }
    }
    githook::hooks::FROZEN.iter().for_each(|(name, text)| facts.add(&format!("git: {name}"), text));
    facts
}

/// The JSON that commands and the generic hook print.
fn answers(story: &Story) -> Facts {
    let (alice, mut facts) = (&story.alice, Facts::default());
    alice.world.recipe("agents-history", &[]);
    // The story's own subagent has had its work discarded, so `status` lists no file of it.
    alice.world.session(&alice.shop, "later").member("helper", "flex-frontend").write("later.txt", "later\n");
    // The help does not list this alias of `crew`.
    alice.run(&["team", "add", "Web", "--agents", "flex"]).ok();
    for line in [
        "status",
        "check notes.txt src/user.ts docs/plan.md",
        "history",
        "digest --include-hints",
        "scan ../history --days 36500",
        "claim docs -m Documenting",
        "tools",
        "rules",
        "crew list",
        "doctor",
        "token create --name spare",
        "token list",
        "members",
        "token revoke spare",
        "hook --print-command --client acme --event stop",
    ] {
        let words: Vec<_> = line.split(' ').chain(["--json"]).collect();
        let name = words[..if ["token", "crew"].contains(&words[0]) { 2 } else { 1 }].join(" ");
        facts.add_sample(&format!("{name} --json "), &alice.run(&words).ok().json());
    }
    // Only later on has anything stalled, or is there a period before.
    for (hours_later, since) in [(96, "5d"), (2, "1h")] {
        let now = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(hours_later);
        let digest = alice.sh(&format!("AGENTMASH_DIGEST_NOW={now} agentmash digest --json --since {since}"));
        facts.add_sample("digest --json ", &serde_json::from_str(&digest).unwrap());
    }
    for dialect in DIALECTS {
        for (case, file, strict) in
            [("quiet", "new.txt", 0), ("conflict", "notes.txt", 0), ("strict", "notes.txt", 1)]
        {
            let edit = json!({"path": file, "before": "line 30", "after": "thirty"});
            let payload = json!({"agentmash": 1, "session_id": format!("{dialect} {case}"), "cwd": alice.shop, "files": [edit]});
            let hook = format!(
                "AGENTMASH_STRICT={strict} agentmash hook pre_edit --client acme --dialect {dialect}"
            );
            let (subject, said) =
                (format!("hook {dialect}, {case} "), alice.sh(&format!("echo '{payload}' | {hook}")));
            match serde_json::from_str(&said) {
                Ok(answer) => facts.add_sample(&subject, &answer),
                Err(_) => facts.add(&subject, if said.is_empty() { "nothing" } else { "text" }),
            }
        }
    }
    facts
}

fn routes(story: &Story) -> Facts {
    let (document, mut facts) =
        (story.server.anonymous().get("/api/v1/openapi.json").is(200), Facts::default());
    let schema_of = |part: &Value| part["content"]["application/json"]["schema"].clone();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let route = format!("{} {path}", method.to_uppercase());
            let mut parameters = json!({"properties": {}, "required": []});
            for parameter in operation["parameters"].as_array().into_iter().flatten() {
                parameters["properties"][parameter["name"].as_str().unwrap()] = parameter["schema"].clone();
                let required = (parameter["required"] == true).then(|| parameter["name"].clone());
                parameters["required"].as_array_mut().unwrap().extend(required);
            }
            let answers = &operation["responses"];
            for (subject, schema, role) in [
                (format!("{route} ?"), parameters, Role::Input),
                (format!("{route} body"), schema_of(&operation["requestBody"]), Role::Input),
                (format!("{route} answer"), schema_of(&answers["2XX"]), Role::Output),
                ("any refusal".to_owned(), schema_of(&answers["default"]), Role::Output),
            ] {
                facts.add_schema(&subject, &schema, &document, role);
            }
        }
    }
    facts
}

fn mcp(story: &Story) -> Facts {
    let (server, mut facts) =
        (story.alice.world.session(&story.alice.shop, "lister").mcp(), Facts::default());
    for tool in server.tools() {
        facts.add_schema(&tool.name, &json!(*tool.input_schema), &Value::Null, Role::Input);
    }
    server.close();
    facts
}
