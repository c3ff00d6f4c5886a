//! The invariants of docs/architecture.md that the compiler does not hold.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::PROJECT;

pub fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// No code under `folder`, its comments and tests aside, has any of these words.
#[track_caller]
fn check(folder: &str, banned: &[&str]) {
    let files = sources(&Path::new(PROJECT).join(folder));
    for file in files.iter().filter(|file| !file.ends_with("tests.rs")) {
        let text = fs::read_to_string(file).unwrap();
        let code = text
            .lines()
            .take_while(|line| *line != "#[cfg(test)]" || text.contains("#[cfg(test)]\nmod tests;"));
        for line in code.filter(|line| !line.trim_start().starts_with("//")) {
            assert!(!banned.iter().any(|word| line.contains(word)), "{}: {line}", file.display());
        }
    }
}

#[test]
fn analysis_touches_nothing_outside_itself() {
    check(
        "analysis/src",
        &["std::fs", "std::env", "std::process", "std::net", "SystemTime", "Instant", "println!"],
    );
    check("analysis/Cargo.toml", &["githook", "agents", "rusqlite"]);
}

#[test]
fn githook_and_agents_know_neither_each_other_nor_the_store() {
    check("githook/Cargo.toml", &["agents", "rusqlite"]);
    check("agents/Cargo.toml", &["githook", "rusqlite"]);
    check(
        "agents/src",
        &["analysis::collision::holder", "analysis::ledger", "analysis::collision::forecast"],
    );
    // The word is part of the generic JSON dialect, and of a line that is only recognised.
    let is_exempt = |file: &PathBuf| file.ends_with("generic.rs") || file.ends_with("former.rs");
    for file in sources(&Path::new(PROJECT).join("agents/src")).iter().filter(|file| !is_exempt(file)) {
        check(file.to_str().unwrap(), &["\"allow\""]);
    }
}

#[test]
fn only_the_platform_module_needs_unix() {
    let files = sources(&Path::new(PROJECT).join("src"));
    for path in files.iter().filter(|path| !path.parent().unwrap().ends_with("platform")) {
        check(path.to_str().unwrap(), &["os::unix", "signal::unix", "rustix", "\"/proc"]);
    }
}

#[test]
fn the_hook_flow_names_no_agent_and_holds_no_sql() {
    for folder in ["src/frontends/hook", "src/observe", "src/collisions"] {
        check(folder, &["CLAUDE", "\"claude\"", "rusqlite", "println!", "tokio"]);
    }
}

/// A verdict is made in one place, so that no two answers can differ.
#[test]
fn only_the_engine_merges() {
    check("src", &["forecast(rules", "forecast::forecast", "modes_conflict", ".regions("]);
    for folder in ["src/frontends", "src/services", "analysis/src/view", "analysis/src/digest"] {
        check(folder, &[".judge()", "diff::touches"]);
    }
}

#[test]
fn handlers_hold_no_sql_and_hooks_start_no_runtime() {
    check("src/frontends/server/routes", &["SELECT ", "INSERT ", "UPDATE ", "rusqlite", "postgres"]);
    check("src/frontends/hook", &["tokio", "frontends::server"]);
}
