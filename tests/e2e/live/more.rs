//! Qwen Code, OpenCode, Kilo Code, Cline, Factory Droid and goose, which `tests/run --all-agents` drives.

use std::process::Command;

use serde_json::json;

use super::journey::{self, Cli, Launch, PROMPT};
use super::models;
use super::offline::offline;
use super::script::Step;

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
