//! Our entries going into a settings text and out of it again.

use std::path::Path;
use std::sync::LazyLock;

use agents::install::{Installed, Machine, Setting};
use serde_json::Value;

use super::values::{self, holds, pruned};
use super::{Target, pick, texts};

/// An agent and the name of one of its files, and that file's text. The same goes for the other formats.
pub const JSON: Target = Target {
    name: "json",
    check: |input| edit(input, &JSON_FILES, values::of_json),
    words: "\"hooks\":¦\"Stop\":¦\"PreToolUse\":¦\"pre_tool_use\":¦\"matcher\":¦\"command\":¦\"mcpServers\":¦\
            \"agentmash\":¦\"plugin\":¦\"version\":1¦\"disableAllHooks\":true¦/* , */¦// ,\n¦//¦\r¦{}¦[]¦,¦1e999¦\
            agentmash hook ¦node /.agentmash/hooks/a.mjs¦/.agentmash/bin/agentmash\"¦mcp_server.mjs",
};

pub const TOML: Target = Target {
    name: "toml",
    check: |input| edit(input, &TOML_FILES, values::of_toml),
    words: "[mcp_servers]\n¦[mcp_servers.x]\n¦[mcp_servers.agentmash]\n¦[[a]]\n¦mcp_servers¦.agentmash¦a.b = 1\n¦\
            command = ¦args = ¦ = {¦\"\"\"¦'''¦ # c¦mcp_server.mjs¦/.agentmash/bin/agentmash\"",
};

pub const YAML: Target = Target {
    name: "yaml",
    check: |input| edit(input, &YAML_FILES, values::of_yaml),
    words: "mcpServers:¦\n  - ¦\n- ¦name: ¦agentmash¦: |\n  ¦: >+\n  ¦&a ¦*a¦!!str ¦? ¦---\n¦...\n¦%YAML 1.2\n¦\
             # c-¦[]¦{}¦null¦\r¦mcp_server.mjs¦/.agentmash/bin/agentmash\"",
};

type Files = LazyLock<Vec<(String, Setting)>>;

static JSON_FILES: Files = LazyLock::new(|| files(&["json", "jsonc"]));
static TOML_FILES: Files = LazyLock::new(|| files(&["toml"]));
static YAML_FILES: Files = LazyLock::new(|| files(&["yaml", "yml"]));

/// Every agent's files with these extensions, under a home that does not exist.
fn files(extensions: &[&str]) -> Vec<(String, Setting)> {
    let machine = Machine { home: Path::new("/none"), env: &|_| None };
    let mut files = Vec::new();
    for &agent in agents::ALL {
        for setting in [machine.possible_settings(agent), agent.project_settings(machine.home)].concat() {
            let name = format!("{} {}", agent.id, setting.path.file_name().unwrap().display());
            // A file that is all ours is replaced without being read.
            let is_edited = setting.add(Some("[\"")).is_err();
            if is_edited && extensions.iter().any(|extension| name.ends_with(extension)) {
                files.push((name, setting));
            }
        }
    }
    files
}

fn edit(input: &[u8], files: &Files, read: fn(&str) -> Option<Value>) {
    let [name, text] = texts(input);
    let (name, setting) = pick(files, &name);
    let (state, without_ours) = (setting.inspect(&text), setting.remove(&text));
    let added = match setting.add(Some(&text)) {
        Ok(added) => added,
        Err(error) => return assert!(error.line <= text.split('\n').count(), "{name}: {error}"),
    };
    // A file that the agent cannot read has no meaning to keep.
    let Some(before) = read(&text) else { return };
    let story = format!("{name}\n{text:?}\nbecame\n{added:?}");
    assert!(state.is_ok() && without_ours.is_ok(), "{story}");
    assert!(matches!(setting.inspect(&added), Ok(Installed::Complete | Installed::Disabled)), "{story}");
    assert_eq!(setting.add(Some(&added)).as_ref(), Ok(&added), "installing twice: {story}");
    let after = read(&added).unwrap_or_else(|| panic!("it no longer parses: {story}"));
    let is_strict = |text: &str| serde_json::from_str::<Value>(text).is_ok();
    assert!(is_strict(&added) || !is_strict(&text) || !name.ends_with("json"), "no longer strict: {story}");

    let removed = setting.remove(&added).expect(&story);
    let story = format!("{story}\nand then\n{removed:?}");
    let left = read(&removed).unwrap_or_else(|| panic!("it no longer parses: {story}"));
    let (theirs, is_all_theirs) = not_ours(&before);
    assert!(holds(&after, &theirs), "installing lost a value: {story}");
    let (theirs, left) = (pruned(&unversioned(theirs)), pruned(&unversioned(left)));
    assert!(holds(&left, &theirs), "removing lost a value: {story}");
    if is_all_theirs && !text.contains("agent") {
        assert_eq!(left, theirs, "removing left something: {story}");
        let mut rest = added.bytes();
        assert!(text.bytes().all(|byte| rest.any(|kept| kept == byte)), "installing lost a byte: {story}");
        // The text cannot tell whether an empty holder, a version or its last line end was there before us.
        let gained_version = removed.contains("version") && before.get("version").is_none();
        let is_ended = text.ends_with('\n') || name.contains(".json");
        if theirs == before && !before.is_null() && !gained_version && is_ended {
            assert_eq!(removed, text, "{story}");
        }
    }
}

/// The value less the top-level items that may hold our entries or the Node client's, and whether that is all of it.
fn not_ours(value: &Value) -> (Value, bool) {
    let is_theirs = |text: String| !text.contains("agentm");
    let mut theirs = value.clone();
    match &mut theirs {
        Value::Object(fields) => fields.retain(|key, value| is_theirs(format!("{key}{value}"))),
        Value::Array(items) => items.retain(|item| is_theirs(item.to_string())),
        _ => {}
    }
    let is_all = theirs == *value;
    (theirs, is_all)
}

fn unversioned(mut value: Value) -> Value {
    value.as_object_mut().map(|fields| fields.remove("version"));
    value
}
