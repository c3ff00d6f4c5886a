//! The command lines that are written into settings, run against stand-ins for a binary that has gone wrong.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use super::{DATA, with_hooks};
use crate::install::Scope;
use crate::{Agent, Event, Invocation};

/// Agents whose hooks are plugins have no command lines.
fn commands() -> Vec<(&'static Agent, Event, String)> {
    let mut commands = Vec::new();
    for agent in with_hooks().filter(|agent| !["amp", "cline", "kilo", "opencode"].contains(&agent.id)) {
        for scope in [Scope::User, Scope::Project].into_iter().filter(|scope| !agent.parts(*scope).is_empty())
        {
            commands.extend(
                agent.wire.entries.iter().map(|entry| (agent, entry.event, entry.command_at(agent, scope))),
            );
        }
    }
    for dialect in ["json", "plain", "claude", "deny-once"] {
        let generic = Invocation::parse(&["pre_edit", "--client", "acme", "--dialect", dialect]).unwrap();
        commands.push((generic.agent, generic.event, generic.command()));
    }
    commands.dedup_by(|one, other| one.2 == other.2);
    commands
}

/// The lines of one agent differ only in their event, so the file has Claude Code's and one of each other shape.
#[test]
fn the_command_lines_are_frozen() {
    let file = format!("{DATA}/commands.txt");
    let claudes =
        commands().into_iter().filter(|(agent, _, line)| agent.id == "claude" && !line.contains("--global"));
    let others =
        shapes().into_iter().filter(|(agent, _, line)| agent.id != "claude" || line.contains("--wake"));
    let written: String = claudes.chain(others).map(|(.., command)| format!("{command}\n")).collect();
    assert!(
        written == fs::read_to_string(file).unwrap(),
        "A line that has to change goes to former.rs first. Then commands.txt becomes:\n{written}"
    );
}

/// Every line, the wake entry's included.
pub(super) fn all_lines() -> Vec<(&'static Agent, Event, String)> {
    [commands(), vec![(&crate::CLAUDE, Event::Stop, crate::install::wake::command(&crate::CLAUDE))]].concat()
}

/// The first of the lines that differ only in the binary's arguments.
pub(super) fn shapes() -> Vec<(&'static Agent, Event, String)> {
    let (mut lines, mut seen) = (all_lines(), std::collections::HashSet::new());
    lines.retain(|(.., line)| seen.insert(line.replace(arguments(line), "")));
    lines
}

pub(super) fn arguments(line: &str) -> &str {
    let from = &line[line.rfind("agentmash hook ").unwrap() + "agentmash ".len()..];
    from.split_once(" 2>").unwrap().0
}

/// A home whose `bin` holds this script as the binary, or no binary.
pub(super) fn home_with(script: Option<&str>) -> TempDir {
    let home = tempfile::tempdir().unwrap();
    let bin = home.path().join("bin");
    fs::create_dir(&bin).unwrap();
    for name in ["sleep", "pkill", "cat", "dirname"] {
        let folders = std::env::var_os("PATH").unwrap();
        let found =
            std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.exists());
        std::os::unix::fs::symlink(found.expect(name), bin.join(name)).unwrap();
    }
    if let Some(script) = script {
        fs::write(bin.join("agentmash"), format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(bin.join("agentmash"), fs::Permissions::from_mode(0o755)).unwrap();
    }
    home
}

/// Runs a line as an agent does, until its streams close. Also gives the id of its process group.
fn run(shell: &str, home: &TempDir, line: &str) -> (Output, u32) {
    run_with(Command::new(shell), home, line, "payload\n")
}

pub(super) fn run_with(mut command: Command, home: &TempDir, line: &str, input: &str) -> (Output, u32) {
    command
        .args(["-c", line])
        .env_clear()
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
        .env("POWERSHELL_UPDATECHECK", "Off");
    command.env("HOME", home.path()).env("PATH", home.path().join("bin"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.current_dir(home.path()).process_group(0).spawn().unwrap();
    // The line may have ended already.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let (group, (sender, ended)) = (child.id(), mpsc::channel());
    thread::spawn(move || sender.send(child.wait_with_output().unwrap()));
    let Ok(output) = ended.recv_timeout(Duration::from_secs(120)) else {
        Command::new("kill").args(["-9", "--", &format!("-{group}")]).status().unwrap();
        panic!("it never ended: {line}");
    };
    (output, group)
}

#[track_caller]
fn assert_harmless(agent: &Agent, event: Event, output: &Output) {
    assert!(output.status.success(), "{} {event:?}: {output:?}", agent.id);
    if let Some(silence) = agent.silence(event) {
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim_end(), silence, "{}", agent.id);
    }
}

fn assert_all_ended(groups: &[u32]) {
    let listed = Command::new("ps").args(["-A", "-o", "pgid=,stat=,args="]).output().unwrap();
    assert!(listed.status.success());
    for process in String::from_utf8_lossy(&listed.stdout).lines() {
        let mut fields = process.split_whitespace();
        let is_ours = groups.contains(&fields.next().unwrap().parse().unwrap());
        // One that was killed may still wait for its turn to die, but no longer sleeps and is not stopped.
        assert!(!is_ours || !fields.next().unwrap().starts_with(['S', 'T']), "left behind: {process}");
    }
}

#[test]
fn a_missing_or_crashing_binary_refuses_nothing() {
    let crashes =
        ["echo usage >&2; exit 2", "echo refuse:no; echo panic >&2; exit 101", "kill -KILL $$", "exit 0"];
    for home in crashes.map(Some).into_iter().chain([None]).map(home_with) {
        for (agent, event, line) in commands() {
            if event == Event::PreEdit || agent.silence(event).is_some() {
                assert_harmless(agent, event, &run("/bin/sh", &home, &line).0);
            }
        }
    }
}

fn timed() -> Vec<(&'static Agent, Event, String)> {
    let is_timed = |agent: &Agent| agent.can.fails_closed || agent.needs_timer;
    commands().into_iter().filter(|(agent, _, line)| is_timed(agent) && line.contains("--global")).collect()
}

#[test]
fn a_hanging_binary_is_ended_by_the_line_itself_wherever_a_timeout_might_refuse() {
    let homes = ["exec sleep 600", "sleep 600; echo refuse:no", "kill -STOP $$"].map(Some).map(home_with);
    let lines = timed();
    let groups: Vec<_> = thread::scope(|scope| {
        let mut runs = Vec::new();
        for (home, shell) in homes.iter().flat_map(|home| [(home, "/bin/sh"), (home, "/bin/bash")]) {
            for (agent, event, line) in &lines {
                runs.push(scope.spawn(move || {
                    let (output, group) = run(shell, home, line);
                    assert_harmless(agent, *event, &output);
                    assert!(output.stderr.is_empty(), "{line}: {output:?}");
                    group
                }));
            }
        }
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert_all_ended(&groups);
}

#[test]
fn an_interrupt_does_not_disarm_the_timer() {
    let (home, lines) = (home_with(Some("kill -INT 0; exec sleep 600")), timed());
    assert_all_ended(&[run("/bin/sh", &home, &lines[0].2).1]);
}

#[test]
fn a_timed_line_passes_the_payload_and_the_answer_and_takes_its_timer_away() {
    let home = home_with(Some("cat"));
    for (agent, event, line) in timed() {
        let (output, group) = run("/bin/sh", &home, &line);
        // Before a tool, such an agent hears nothing but a refusal.
        let is_mute = agent.guard == crate::install::Guard::RefusesByStatus && event == Event::PreEdit;
        assert_eq!(output.stdout, if is_mute { "" } else { "payload\n" }.as_bytes(), "{line}");
        assert_all_ended(&[group]);
    }
}
