//! The examples, held against the grammar.

use std::ffi::OsString;

use clap::Command;
use clap::error::ErrorKind;

use super::{examples, help, node_only};

/// Every command and subcommand, with the words that name it.
fn commands() -> Vec<(Vec<String>, Command)> {
    let mut found = vec![(Vec::new(), help::command())];
    let mut next = 0;
    while let Some((path, command)) = found.get(next).cloned() {
        let named = |inner: &Command| ([&path[..], &[inner.get_name().to_owned()]].concat(), inner.clone());
        found.extend(command.get_subcommands().map(named));
        next += 1;
    }
    found
}

/// The arguments that a shell would pass for `agentmash LINE`.
fn arguments(line: &str) -> Vec<OsString> {
    let line = line.split(['<', '>']).next().unwrap();
    let words = line.split('"').enumerate().flat_map(|(at, part)| match at % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    ["agentmash"].into_iter().chain(words).map(Into::into).collect()
}

#[track_caller]
fn check_is_accepted(line: &str) {
    assert_eq!(node_only::explain(&arguments(line)), None);
    if let Err(error) = help::command().try_get_matches_from(arguments(line)) {
        assert!(
            matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion),
            "{line}: {error}"
        );
    }
}

#[test]
fn every_command_has_examples_and_explains_its_arguments() {
    help::command().debug_assert();
    for (path, command) in commands() {
        assert!(!examples::of(&path).is_empty(), "{path:?} has no example in src/frontends/cli/examples.rs");
        assert!(command.get_about().is_some(), "{path:?} has no summary");
        for argument in command.get_arguments().filter(|argument| !argument.is_hide_set()) {
            assert!(argument.get_help().is_some(), "{path:?} does not explain {}", argument.get_id());
        }
    }
}

#[test]
fn every_example_parses() {
    examples::all().chain(examples::of(&[])).for_each(|(line, _)| check_is_accepted(line));
}

#[test]
fn help_lists_each_command_once() {
    let text = help::command().render_help().to_string();
    for command in help::command().get_subcommands() {
        let row = format!("\n  {} ", command.get_name());
        assert_eq!(text.matches(&row).count(), 1, "{row}");
    }
}

#[test]
fn the_node_clients_command_lines_are_accepted() {
    let lines = "\n help\n --help\n -h\n version\n --version\n -v\n status --repo .\n --repo=. doctor
        init --server=URL --label x --force --no-git-hook --no-open --allow-public-key
        join KEY --server URL --no-git-hook --no-open --allow-public-key
        git-hook\n git-hook install --force-hooks-path\n git-hook uninstall --force-hooks-path\n git-hook status
        uninstall --force-hooks-path\n init --force-hooks-path\n join KEY --force-hooks-path
        login --skip claude,codex\n login --tools cursor,zed\n login --room --developer x\n logout
        tools\n tools add claude\n tools remove claude
        rotate --grace-minutes 5 --allow-public-key\n revoke\n revoke --developer x
        secure\n secure off --retention-days 365\n secure any --retention-days default
        reconcile\n reconcile approve\n reconcile auto\n reconcile off\n diffs\n diffs on\n diffs off
        audit\n purge prompts --yes\n purge events --yes\n delete --yes
        token create --name x --read-only --expires never --json --server URL
        token create --expires 90d\n token list --json --server URL\n token revoke x --json --server URL
        mcp --repo .\n hook --print-command --client x --event prompt --dialect json --input auto --json
        digest --since 7 --to telegram --webhook x --chat-id -1 --dry-run --include-hints --link --server URL --room KEY
        digest --hot-min-devs 2 --hot-min-edits 4 --hot-window 48h --pair-min-files 2 --stall-days 3 --timeout 10000
        scan . --days 90 --window 24h --branch main --json --agent-bot x
        crew add x --agents all --slug y --dry-run --force\n crew remove x --agents flex --dry-run --force
        crew update --dry-run --force\n crew list --json\n team list";
    lines.lines().for_each(check_is_accepted);
}

#[test]
fn a_name_of_the_node_client_counts_only_in_its_place() {
    for line in
        ["check observe", "--repo inbox status", "secure --repo github", "scan -- --card", "ack x --all"]
    {
        check_is_accepted(line);
    }
}
