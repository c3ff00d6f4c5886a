//! The agents that only `tests/run --all-agents` drives.

use std::process::Command;

use serde_json::json;

use super::journey::{self, Cli, Launch, PROMPT};
use super::offline::offline;
use super::script::{Script, Step};
use super::{models, session};

const QWEN: Cli = Cli {
    id: "qwen",
    model: models::chat,
    launch: |at, command| {
        let settings = json!({
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": false},
            "privacy": {"usageStatisticsEnabled": false},
            "telemetry": {"enabled": false},
            "memory": {"enableManagedAutoMemory": false},
        });
        at.put(".qwen/settings.json", settings);
        command
            .args(["--approval-mode", "yolo", "-p", PROMPT])
            .env("OPENAI_BASE_URL", format!("{}/v1", at.url));
        command.envs([("OPENAI_API_KEY", "dummy"), ("OPENAI_MODEL", "scripted")]);
    },
    read: |path| Step::new("read_file", json!({"file_path": path})),
    edit: |path, old, new| {
        Step::new("edit", json!({"file_path": path, "old_string": old, "new_string": new}))
    },
    shell: |command| Step::new("run_shell_command", json!({"command": command, "is_background": false})),
};

const OPENCODE: Cli = Cli {
    id: "opencode",
    model: models::chat,
    launch: |at, command| {
        // With any plugin it first installs this package, unless that looks done, and offline it waits a minute.
        at.put(".config/opencode/node_modules/.keep", "");
        at.put(
            ".config/opencode/package-lock.json",
            json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}),
        );
        like_opencode("opencode", at, command);
    },
    read: |path| Step::new("read", json!({"filePath": path})),
    edit: |path, old, new| Step::new("edit", json!({"filePath": path, "oldString": old, "newString": new})),
    shell: |command| Step::new("bash", json!({"command": command, "description": "Write a file"})),
};

const KILO: Cli = Cli {
    id: "kilo",
    launch: |at, command| {
        like_opencode("kilo", at, command.envs([("KILO_TELEMETRY_LEVEL", "off"), ("KILO_NO_DAEMON", "1")]))
    },
    ..OPENCODE
};

fn like_opencode(name: &str, at: &Launch, command: &mut Command) {
    let options = json!({"baseURL": format!("{}/v1", at.url), "apiKey": "dummy"});
    let provider = json!({"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {"tool_call": true}}});
    let config = json!({
        "autoupdate": false, "share": "disabled", "model": "fake/scripted", "enabled_providers": ["fake"],
        "provider": {"fake": provider}, "permission": {"edit": "allow", "bash": "allow"},
    });
    at.put(&format!(".config/{name}/{name}.json"), config);
    let off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE"];
    command
        .args(["run", PROMPT])
        .envs(off.map(|what| (format!("{}_DISABLE_{what}", name.to_uppercase()), "1")));
}

const CLINE: Cli = Cli {
    id: "cline",
    model: models::chat,
    launch: |at, command| {
        const NAME: &str = "openai-compatible";
        let settings = json!({"provider": NAME, "apiKey": "dummy", "model": "scripted", "baseUrl": format!("{}/v1", at.url)});
        let provider =
            json!({"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"});
        at.put(
            ".cline/data/settings/providers.json",
            json!({"version": 1, "lastUsedProvider": NAME, "providers": {NAME: provider}}),
        );
        at.put(
            ".cline/data/settings/global-settings.json",
            json!({"telemetryOptOut": true, "autoUpdateEnabled": false}),
        );
        command.args(["--act", "--auto-approve", "true", PROMPT]).envs([
            ("CLINE_NO_AUTO_UPDATE", "1"),
            ("CLINE_TELEMETRY_DISABLED", "1"),
            ("CLINE_SESSION_BACKEND_MODE", "local"),
            // It gives a plugin four seconds to load, which a busy machine can overrun.
            ("CLINE_PLUGIN_IMPORT_TIMEOUT_MS", "60000"),
        ]);
    },
    read: |path| Step::new("read_files", json!({"files": [{"path": path}]})),
    edit: |path, old, new| Step::new("editor", json!({"path": path, "old_text": old, "new_text": new})),
    shell: |command| Step::new("run_commands", json!({"commands": [command]})),
};

const DROID: Cli = Cli {
    id: "droid",
    model: models::chat,
    launch: |at, command| {
        let model = json!({
            "model": "scripted", "id": "custom:scripted", "baseUrl": format!("{}/v1", at.url), "apiKey": "dummy",
            "provider": "generic-chat-completion-api",
        });
        at.put(".factory/settings.json", json!({"customModels": [model]}));
        command
            .args(["exec", "--auto", "high", "--model", "custom:scripted", PROMPT])
            .env("FACTORY_API_KEY", "dummy");
    },
    read: |path| Step::new("Read", json!({"file_path": path})),
    edit: |path, old, new| Step::new("Edit", json!({"file_path": path, "old_str": old, "new_str": new})),
    shell: |command| {
        Step::new(
            "Execute",
            json!({"command": command, "summary": "Write", "riskLevel": "low", "riskLevelReason": "It writes a file"}),
        )
    },
};

const GOOSE: Cli = Cli {
    id: "goose",
    model: models::chat,
    launch: |at, command| {
        at.put(
            ".config/goose/config.yaml",
            "GOOSE_PROVIDER: openai\nGOOSE_MODEL: scripted\nGOOSE_MODE: auto\n",
        );
        command.args(["run", "--with-builtin", "developer", "-t", PROMPT]).envs([
            ("OPENAI_HOST", at.url),
            ("OPENAI_API_KEY", "dummy"),
            ("GOOSE_DISABLE_KEYRING", "1"),
            ("GOOSE_TELEMETRY_OFF", "1"),
        ]);
    },
    read: |path| Step::new("shell", json!({"command": format!("cat {}", path.display())})),
    edit: |path, old, new| Step::new("edit", json!({"path": path, "before": old, "after": new})),
    shell: |command| Step::new("shell", json!({"command": command})),
};

const GROK: Cli = Cli {
    id: "grok",
    model: models::chat,
    launch: |at, command| {
        let model = format!("model = 'scripted'\nbase_url = '{}/v1'\nenv_key = 'SCRIPTED_KEY'", at.url);
        at.put(".grok/config.toml", format!("[models]\ndefault = 'scripted'\n[model.scripted]\n{model}\n"));
        command.args(["--always-approve", "-p", PROMPT]).env("SCRIPTED_KEY", "dummy");
    },
    read: |path| Step::new("read_file", json!({"target_file": path})),
    edit: |path, old, new| {
        Step::new("search_replace", json!({"file_path": path, "old_string": old, "new_string": new}))
    },
    shell: |command| Step::new("run_terminal_command", json!({"command": command, "description": "Write"})),
};

const OPENHANDS: Cli = Cli {
    id: "openhands",
    model: models::chat,
    launch: |at, command| {
        // Its terminal is a tmux server, which it would otherwise share with the person's own OpenHands.
        command.env("TMUX_TMPDIR", &at.world.root);
        command.args(["--headless", "--override-with-envs", "--task", PROMPT]).envs([
            ("LLM_BASE_URL", format!("{}/v1", at.url).as_str()),
            ("LLM_API_KEY", "dummy"),
            ("LLM_MODEL", "openai/scripted"),
            ("LITELLM_LOCAL_MODEL_COST_MAP", "True"),
        ]);
    },
    read: |path| Step::new("file_editor", json!({"command": "view", "path": path, "security_risk": "LOW"})),
    edit: |path, old, new| {
        Step::new(
            "file_editor",
            json!({"command": "str_replace", "path": path, "old_str": old, "new_str": new, "security_risk": "LOW"}),
        )
    },
    shell: |command| Step::new("terminal", json!({"command": command, "security_risk": "LOW"})),
};

fn launch_continue(at: &Launch, command: &mut Command) {
    let model = format!(
        "  - name: scripted\n    provider: openai\n    model: scripted\n    apiKey: dummy\n    apiBase: {}/v1\n",
        at.url
    );
    at.put(".continue/config.yaml", format!("name: Mine\nversion: 1.0.0\nschema: v1\nmodels:\n{model}"));
    command.args(["--auto", "-p", PROMPT]);
}

#[test]
#[ignore = "needs Continue and a network namespace; run tests/run --all-agents"]
fn continue_asks_the_room_and_claims() {
    offline(|offline| {
        let world = journey::world_for("continue");
        let repo = world.root.join("shop");
        journey::contest(&world, &repo);
        let steps = vec![
            Step::new("has_anyone_touched", json!({"path": "notes.txt"})),
            Step::new("claim_work", json!({"task": "Fill the cart", "paths": ["src/cart.ts"]})),
            Step::new("list_claims", json!({"include_self": true})),
        ];
        let transcript = session::run(offline, &world, Script::new(PROMPT, steps), models::chat, |url| {
            journey::connected("continue", launch_continue, &Launch { world: &world, repo: &repo, url })
        });
        assert_eq!(transcript.first_with("alice@example.com"), Some(transcript.result_of(0)));
        let claims = transcript.new_in(transcript.result_of(2));
        assert!(claims.iter().any(|text| text.contains("Fill the cart")), "{claims:#?}");
    });
}

#[test]
#[ignore = "needs Grok Build and a network namespace; run tests/run --all-agents"]
fn grok() {
    offline(|offline| journey::run(offline, &GROK, "true"));
}

#[test]
#[ignore = "needs Grok Build and a network namespace; run tests/run --all-agents"]
fn grok_is_heard_once_through_its_own_entries_and_claude_codes() {
    offline(|offline| journey::run(offline, &GROK, "agentmash login --tools claude"));
}

#[test]
#[ignore = "needs OpenHands and a network namespace; run tests/run --all-agents"]
fn openhands() {
    offline(|offline| journey::run(offline, &OPENHANDS, "true"));
}

#[test]
#[ignore = "needs goose and a network namespace; run tests/run --all-agents"]
fn goose() {
    offline(|offline| journey::run(offline, &GOOSE, "true"));
}

#[test]
#[ignore = "needs Factory Droid and a network namespace; run tests/run --all-agents"]
fn droid() {
    offline(|offline| journey::run(offline, &DROID, "true"));
}

#[test]
#[ignore = "needs Qwen Code and a network namespace; run tests/run --all-agents"]
fn qwen() {
    offline(|offline| journey::run(offline, &QWEN, "true"));
}

#[test]
#[ignore = "needs OpenCode and a network namespace; run tests/run --all-agents"]
fn opencode() {
    offline(|offline| journey::run(offline, &OPENCODE, "true"));
}

#[test]
#[ignore = "needs Kilo Code and a network namespace; run tests/run --all-agents"]
fn kilo() {
    offline(|offline| journey::run(offline, &KILO, "true"));
}

#[test]
#[ignore = "needs Cline and a network namespace; run tests/run --all-agents"]
fn cline() {
    offline(|offline| journey::run(offline, &CLINE, "true"));
}
