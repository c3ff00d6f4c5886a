//! Help, completions, man pages, errors, and the command lines of people who come from the Node client.

use std::fs;

use crate::support::machines::Fleet;
use crate::support::{World, binary};

#[test]
fn help_shows_the_examples_of_the_command_that_was_asked_about() {
    let world = World::new();
    for args in [&["token", "create", "--help"][..], &["help", "token", "create"], &["token", "create", "-h"]]
    {
        let help = world.agentmash(&world.root, args).ok().stdout;
        let examples = help.split_once("Examples:").expect(&help).1;
        assert!(
            examples.contains("agentmash token create --name") && !examples.contains("token list"),
            "{help}"
        );
        assert!(!help.contains('\x1b'));
    }
    assert!(world.agentmash(&world.root, &["hook", "--help"]).ok().stdout.contains("Examples:"));
}

#[test]
fn what_only_the_node_client_has_is_one_line_and_a_failure_whatever_follows() {
    let world = World::new();
    for (line, named) in [
        ("connect", "`connect` needs"),
        ("connect acme/shop --replace", "`connect` needs"),
        ("--repo /nowhere disconnect --help", "`disconnect` needs"),
        ("ask alice hello --session s --ttl=5", "`ask` needs"),
        ("inbox accept 7", "`inbox` needs"),
        ("help inbox", "`inbox` needs"),
        ("observe log -n 5", "`observe` is"),
        ("logout --all", "`logout --all` needs"),
        ("secure github --retention-days never", "`secure github` needs"),
        ("secure --retention-days 3 sign-in", "`secure sign-in` needs"),
        ("secure key-only", "`secure key-only` needs"),
        ("scan . --contribute --unknown", "`scan --contribute` needs"),
        ("scan --card --show-repo", "`scan --card` is"),
        ("scan --share", "`scan --share` is"),
    ] {
        let ran = world.agentmash(&world.root, &line.split(' ').collect::<Vec<_>>());
        assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.lines().count()), (Some(1), "", 1), "{ran:?}");
        assert!(ran.stderr.contains(named) && ran.stderr.contains("Node client"), "{ran:?}");
    }
    assert!(!world.home.join(".agentmash").exists());
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let world = World::new();
    for (typed, expected) in [
        ("doc", "doctor"),
        ("check --ex", "--exit-code"),
        ("git-hook --force", "--force-hooks-path"),
        ("token create --read", "--read-only"),
        ("digest --to sl", "slack"),
    ] {
        let script = format!(
            r#"eval "$(agentmash completions bash)"; COMP_WORDS=(agentmash {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _agentmash agentmash "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let ran = world.run(world.command("bash", &world.root).args(["-c", &script]), b"").ok();
        assert_eq!(ran.stdout.trim(), expected, "{ran:?}");
    }
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(world.agentmash(&world.root, &["completions", shell]).ok().stdout.contains("exit-code"));
    }
    assert_eq!(world.sh(&world.root, "(agentmash completions zsh | head -c 8) 2>&1"), "#compdef");
}

#[test]
fn every_man_page_has_examples_and_names_only_pages_that_exist() {
    let world = World::new();
    world.agentmash(&world.root, &["manpages", "man/man1"]).ok();
    let folder = world.root.join("man/man1");
    assert!(folder.join("agentmash-token-create.1").exists());
    for entry in fs::read_dir(&folder).unwrap() {
        let page = fs::read_to_string(entry.unwrap().path()).unwrap().replace("\\-", "-");
        assert!(page.contains(".SH EXAMPLES\n.TP\n\\fBagentmash "), "{page}");
        for named in page.lines().filter_map(|line| line.strip_suffix("(1)")) {
            assert!(folder.join(format!("{named}.1")).exists(), "{named}");
        }
    }
}

#[test]
fn an_error_says_what_to_do_next() {
    let mut world = World::new();
    let shop = world.shop();
    let check = |world: &World, line: &str, fix: &str| {
        let ran = world.run(world.command(binary(), &shop).args(line.split(' ')), b"");
        assert_eq!(ran.code, Some(1), "{ran:?}");
        assert!(ran.stderr.split_once('\n').is_some_and(|(_, rest)| rest.contains(fix)), "{ran:?}");
    };
    check(&world, "status --repo nowhere", "give the path of one");
    check(&world, "manpages notes.txt/man", "Move it aside");
    check(&world, "--repo . hook stop --client claude", "Put it first");
    check(&world, "hook --print-command --client claude --event lunch", "hook --help");
    check(&world, "why HEAD --repo ..", "git status");
    world.set("PATH", world.bin.clone());
    world.expects_fault("could not start git");
    for line in ["why HEAD", "status", "scan", "demo"] {
        check(&world, line, "Install git");
    }
}

#[test]
fn a_newcomer_is_told_what_is_so() {
    let world = World::new();
    world.recipe("shop", &[]);
    let said = |args: &[&str]| world.agentmash(&world.root.join("shop"), args).ok().stdout;
    assert!(said(&["status"]).contains("Run `agentmash login`"));
    said(&["login", "--tools", "codex"]);
    assert!(!said(&["status"]).contains("Run "));
    assert!(said(&["check", "ntoes.txt"]).contains("no such file"));
    assert!(!said(&["check", "notes.txt"]).contains("no such file"));
    assert!(said(&["leave"]).contains("nothing to leave"));
}

#[test]
fn a_digest_takes_a_server_and_a_room_and_a_token_takes_a_folder() {
    let (fleet, _server) = Fleet::on("server.db");
    let ((alice, link), url) = (fleet.founder(&[]), fleet.relay.url());
    let key = link.rsplit('/').next().unwrap();
    alice.session().set_line(3, "alice");
    alice.sync();

    let job = fleet.machine("job");
    assert!(job.run(&["digest", "--room", key]).stderr.contains("Give both"));
    assert!(job.run(&["digest", "--server", &url, "--room", key]).ok().stdout.contains("alice"));
    let other = alice.run(&["digest", "--server", &url, "--room", "mash_0123456789abcdef"]);
    assert!(other.code == Some(2) && other.stderr.contains("another room"), "{other:?}");
    alice.sync();

    alice.run(&["token", "create", "--name", "by path", "--repo", "."]).ok();
    let listed = alice.world.agentmash(&alice.world.root, &["--repo", "shop", "token", "create", "--json"]);
    assert!(listed.ok().json()["token"].is_string());
}
