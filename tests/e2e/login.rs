//! `login`, `logout`, `tools`, `init --tools`, and what `doctor` says of them.

use std::fs;

use serde_json::Value;

use crate::support::World;

const INVENTORY: &str =
    "find . -name .agentmash -prune -o -name .git -prune -o -type f -exec cksum {} + -o -print | sort";

/// The machine's own agents stay out of sight.
fn world() -> World {
    let mut world = World::new();
    for program in ["git", "sh", "find", "cksum", "sort", "mkdir", "seq", "sed", "cat", "grep", "rm"] {
        let found = world.sh(&world.root, &format!("command -v {program}"));
        std::os::unix::fs::symlink(found, world.bin.join(program)).unwrap();
    }
    world.set("PATH", world.bin.clone());
    world.recipe("shop", &[]);
    world
}

fn row(list: &Value, key: &str, name: &str) -> Value {
    list.as_array().unwrap().iter().find(|row| row[key] == name).cloned().unwrap_or_default()
}

fn state(world: &World, id: &str) -> Value {
    row(&world.agentmash(&world.root.join("shop"), &["tools", "--json"]).ok().json()["tools"], "id", id)["state"].take()
}

#[test]
fn login_connects_what_it_finds_and_logout_restores_the_bytes() {
    let world = world();
    let mine = r#"mkdir -p .codex .cursor .continue .config/zed .gemini/antigravity-cli; : >../bin/qwen
        printf 'model = "x" # mine' >.codex/config.toml; printf 'name: mine # why\r\n' >.continue/config.yaml
        printf '// mine\n{\n\t"theme": "One",\n}\n' >.config/zed/settings.json"#;
    world.sh(&world.home, mine);
    let original = world.sh(&world.home, INVENTORY);
    let said = world.agentmash(&world.home, &["login", "--skip", "cursor"]).ok().stdout;
    assert!(said.contains("approve the hooks") && said.contains("tools add antigravity"), "{said}");
    for (id, expected) in [
        ("codex", "connected"),
        ("qwen", "connected"),
        ("zed", "connected"),
        ("continue", "connected"),
        ("cursor", "not connected"),
        ("antigravity", "not connected"),
        ("kiro", "not found"),
    ] {
        assert_eq!(state(&world, id), expected, "{id}");
    }
    assert!(!world.agentmash(&world.home, &["login", "--skip", "cursor"]).ok().stdout.contains("wrote"));

    let all: Vec<_> = agents::ALL.iter().map(|agent| agent.id).collect();
    world.agentmash(&world.home, &["tools", "add", &all.join(",")]).ok();
    world.agentmash(&world.home, &["tools", "remove", "codex"]).ok();
    assert_eq!([state(&world, "codex"), state(&world, "antigravity")], ["not connected", "connected"]);
    world.agentmash(&world.home, &["logout"]).ok();
    assert_eq!(world.sh(&world.home, INVENTORY), original);
}

#[test]
fn claude_code_is_left_to_its_plugin_only_while_that_is_on() {
    let (world, settings) = (world(), ".claude/settings.json");
    let shop = world.root.join("shop");
    let with = |plugins: &str| {
        world.sh(
            &world.home,
            &format!("mkdir -p .claude; echo '{{\"enabledPlugins\": {plugins}}}' >{settings}"),
        );
    };
    let login_writes = || {
        world.agentmash(&shop, &["login"]).ok();
        fs::read_to_string(world.home.join(settings)).unwrap().contains("agentmash hook")
    };
    let doctor =
        || row(&world.agentmash(&shop, &["doctor", "--json"]).json()["checks"], "name", "claude-hooks");

    with(r#"{"agentmash@old": false, "agentmash@ours": true}"#);
    assert!(!login_writes());
    assert_eq!(state(&world, "claude"), "connected by its plugin");
    assert_eq!(doctor()["status"], "ok");
    assert!(world.agentmash(&shop, &["logout"]).ok().stdout.contains("stays connected"));

    world.sh(
        &shop,
        &format!(r#"mkdir .claude; echo '{{"enabledPlugins": {{"agentmash@ours": false}}}}' >{settings}"#),
    );
    assert_ne!(doctor()["status"], "ok", "this repository turns the plugin off");

    with(r#"{"agentmash@ours": false, "other@agentmash": true}"#);
    assert_eq!(state(&world, "claude"), "not connected");
    assert!(login_writes());
}

#[test]
fn logout_finds_the_folders_that_variables_named_at_login() {
    let world = world();
    let script = "CODEX_HOME=$PWD/other agentmash login --tools codex; agentmash login --tools codex";
    let connected = "grep -rl 'agentmash hook' other home/.codex | sort";
    assert_eq!(world.sh(&world.root, &format!("{{ {script}; }} >&2; {connected}")).lines().count(), 2);
    world.sh(&world.root, "CODEX_HOME=$PWD/third agentmash logout");
    assert_eq!(world.sh(&world.root, connected), "");
}

#[test]
fn a_broken_file_is_named_and_left_alone_while_the_others_are_connected() {
    let world = world();
    world.sh(&world.home, r"mkdir .cursor .qwen; printf '{\n oops' >.cursor/hooks.json");
    let ran = world.agentmash(&world.home, &["login"]);
    assert!(
        ran.code == Some(1) && ran.stdout.contains("hooks.json, line 2") && ran.stderr.contains("Cursor"),
        "{ran:?}"
    );
    assert_eq!(fs::read_to_string(world.home.join(".cursor/hooks.json")).unwrap(), "{\n oops");
    assert_eq!([state(&world, "cursor"), state(&world, "qwen")], ["settings unreadable", "connected"]);
    assert!(world.agentmash(&world.home, &["tools", "add", "nobody"]).stderr.contains("claude, codex"));
}

#[test]
fn doctor_takes_user_level_hooks_and_asks_for_the_persons_step_until_the_agent_is_heard() {
    let world = world();
    let shop = world.root.join("shop");
    let check =
        |name| row(&world.agentmash(&shop, &["doctor", "--json"]).ok().json()["checks"], "name", name);
    assert_eq!(world.agentmash(&shop, &["doctor"]).code, Some(1));
    world.agentmash(&shop, &["login", "--tools", "codex"]).ok();
    let waiting = check("codex-hooks");
    assert!(waiting["status"] == "warn" && waiting["fix"].as_str().unwrap().contains("approve"), "{waiting}");
    assert_eq!(check("claude-hooks"), Value::Null);

    world.sh(&shop, r#"echo '{"session_id": "s"}' | agentmash hook session_start --client codex --global"#);
    let heard = check("codex-hooks");
    assert!(
        heard["status"] == "ok"
            && heard["message"].as_str().unwrap().contains("tier: note; last heard from just now"),
        "{heard}"
    );
    assert!(world.agentmash(&shop, &["tools"]).ok().stdout.contains("last heard from just now"));
}

#[test]
fn init_commits_entries_for_the_named_agents_and_uninstall_takes_them_out() {
    let world = world();
    let shop = world.root.join("shop");
    let original = world.sh(&shop, INVENTORY);
    let all: Vec<_> =
        agents::ALL.iter().filter(|agent| agent.has_project_hooks()).map(|agent| agent.id).collect();
    world.agentmash(&shop, &["init", "--tools", &all.join(",")]).ok();
    assert_eq!(state(&world, "cursor"), "connected in this repository");
    assert!(!world.agentmash(&shop, &["init"]).ok().stdout.contains("wrote"));
    world.sh(&shop, &format!("! grep -r --exclude-dir=.git {} .", world.root.display()));

    world.agentmash(&shop, &["uninstall", "--tools", "copilot"]).ok();
    assert!(shop.join(".mcp.json").exists() && !shop.join(".github").exists());
    world.agentmash(&shop, &["uninstall"]).ok();
    assert_eq!(world.sh(&shop, INVENTORY), original);
    assert!(world.agentmash(&shop, &["init", "--tools", "zed"]).stderr.contains("tools add zed"));
}

#[test]
fn the_registered_mcp_commands_find_the_binary_with_a_bare_path() {
    let world = world();
    let shop = world.root.join("shop");
    world.sh(
        &shop,
        "agentmash init; agentmash login --tools claude; rm ../bin/agentmash ~/.agentmash/bin/agentmash",
    );
    let link = world.home.join(".agentmash/bin/agentmash");
    std::os::unix::fs::symlink("/bin/echo", link).unwrap();
    for file in [shop.join(".mcp.json"), world.home.join(".claude.json")] {
        let server =
            serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap()["mcpServers"]["agentmash"]
                .take();
        let mut command = world.command(server["command"].as_str().unwrap(), &shop);
        command.args(server["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
        assert_eq!(world.run(&mut command, b"").ok().stdout, "mcp\n");
    }
}

#[test]
fn doctor_checks_and_mends_the_machine_outside_a_repository() {
    let world = World::new();
    world.sh(&world.home, "mkdir .claude && agentmash login && agentmash tools add antigravity");
    world.sh(&world.home, "rm .agentmash/bin/agentmash");
    let statuses = |flags: &[&str]| {
        let report = world.agentmash(&world.home, &[&["doctor", "--json"], flags].concat()).ok().json();
        let of =
            |name| report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).cloned();
        ["claude-hooks", "antigravity-hooks", "binary"].map(|name| of(name).unwrap()["status"].take())
    };
    assert_eq!(statuses(&[]), ["ok", "ok", "warn"]);
    assert_eq!(statuses(&["--fix"]), ["ok"; 3]);
}
