//! Codex, Copilot CLI and Gemini CLI, which every CI run drives beside Claude Code.

use serde_json::json;

use super::journey::{self, Cli, PROMPT};
use super::offline::offline;
use super::script::Step;
use super::{codex_approval, lost_work, models, one_rule};

const CODEX: Cli = Cli {
    id: "codex",
    model: models::responses,
    launch: |at, command| {
        let config = format!(
            "model = 'gpt-5.5'\nmodel_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
             [analytics]\nenabled = false\n\
             [features]\nplugins = false\napps = false\ndaemon_auto_start = false\ndaemon_updates = false\n\
             [model_providers.scripted]\nname = 'scripted'\nbase_url = '{}/v1'\nenv_key = 'SCRIPTED_KEY'\nwire_api = 'responses'\n\
             [projects.'{}']\ntrust_level = 'trusted'\n",
            at.url,
            at.repo.display()
        );
        at.put(".codex/config.toml", config);
        // The `login` that comes before every run is then a second one, which must keep the approval.
        at.world.agentmash(&at.world.home, &["login"]).ok();
        codex_approval::give(at);
        command.args(["exec", "--sandbox", "workspace-write", PROMPT]).env("SCRIPTED_KEY", "dummy");
    },
    read: |path| Step::new("exec_command", json!({"cmd": format!("cat {}", path.display())})),
    edit: |path, old, new| {
        let patch = format!(
            "*** Begin Patch\n*** Update File: {}\n@@\n-{old}\n+{new}\n*** End Patch\n",
            path.display()
        );
        Step::new("apply_patch", json!(patch))
    },
    shell: |command| Step::new("exec_command", json!({"cmd": command})),
};

const COPILOT: Cli = Cli {
    id: "copilot",
    model: models::chat,
    launch: |at, command| {
        at.put(".copilot/config.json", json!({"trustedFolders": [at.repo]}));
        command.args(["-p", PROMPT, "--allow-all-tools", "--no-auto-update"]).envs([
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_AUTO_UPDATE", "false"),
            ("COPILOT_MODEL", "claude-sonnet-4.5"),
            ("COPILOT_PROVIDER_BASE_URL", &format!("{}/v1", at.url)),
            ("COPILOT_PROVIDER_API_KEY", "dummy"),
        ]);
    },
    read: |path| Step::new("view", json!({"path": path})),
    edit: |path, old, new| Step::new("edit", json!({"path": path, "old_str": old, "new_str": new})),
    shell: |command| Step::new("bash", json!({"command": command, "description": "Write a file"})),
};

const GEMINI: Cli = Cli {
    id: "gemini",
    model: models::gemini,
    launch: |at, command| {
        let settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
            "privacy": {"usageStatisticsEnabled": false},
            "telemetry": {"enabled": false},
        });
        at.put(".gemini/settings.json", settings);
        at.put(".gemini/trustedFolders.json", json!({at.repo.to_str().unwrap(): "TRUST_FOLDER"}));
        command.args(["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", PROMPT]);
        command.envs([("GEMINI_API_KEY", "dummy"), ("GOOGLE_GEMINI_BASE_URL", at.url)]);
    },
    read: |path| Step::new("read_file", json!({"file_path": path})),
    edit: |path, old, new| {
        Step::new(
            "replace",
            json!({"file_path": path, "instruction": PROMPT, "old_string": old, "new_string": new}),
        )
    },
    shell: |command| Step::new("run_shell_command", json!({"command": command})),
};

#[test]
#[ignore = "needs Codex and a network namespace; run tests/run"]
fn codex() {
    offline(|offline| journey::run(offline, &CODEX, "true"));
}

#[test]
#[ignore = "needs Copilot CLI and a network namespace; run tests/run"]
fn copilot() {
    offline(|offline| journey::run(offline, &COPILOT, "true"));
}

#[test]
#[ignore = "needs Gemini CLI and a network namespace; run tests/run"]
fn gemini() {
    offline(|offline| journey::run(offline, &GEMINI, "true"));
}

#[test]
#[ignore = "needs Copilot CLI and a network namespace; run tests/run"]
fn copilot_is_heard_once_through_its_own_entries_the_projects_and_claude_codes() {
    let prepare = "agentmash init --no-git-hook --tools claude,copilot; git add .; git commit -qm Connect";
    offline(|offline| journey::run(offline, &COPILOT, prepare));
}

#[test]
#[ignore = "needs Codex and a network namespace; run tests/run"]
fn one_rule_refuses_in_codex() {
    offline(|offline| one_rule::run(offline, &CODEX));
}

#[test]
#[ignore = "needs Codex and a network namespace; run tests/run"]
fn work_wiped_in_codex_is_guarded_and_rescued() {
    let rescue = |input| Step::new("mcp__agentmash.rescue_lost_work", input);
    // Codex keeps `.git` read-only unless the person names it. The home is read-only too, unless it is under /tmp.
    let sandbox = ["--add-dir", ".git", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"];
    offline(|offline| lost_work::run(offline, &CODEX, rescue, &sandbox));
}

#[test]
#[ignore = "needs Gemini CLI and a network namespace; run tests/run"]
fn one_rule_refuses_in_gemini() {
    offline(|offline| one_rule::run(offline, &GEMINI));
}
