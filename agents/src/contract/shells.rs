//! Every line in every shell that its host may use, with stand-ins for the binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::commands::{all_lines, arguments, home_with, run_with, shapes};
use crate::install::Shells;
use crate::{Agent, Event};

const PAYLOAD: &str = r#"{"text": "it's $HOME `\\` café"}"#;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Binary {
    /// It says its arguments and its input, behind the mark if its line has one. A launcher on `PATH` would fail.
    Kept,
    /// It is only on `PATH`, and has nothing to say.
    Quiet,
    Crashing,
    Missing,
}

const STATES: [Binary; 4] = [Binary::Kept, Binary::Quiet, Binary::Crashing, Binary::Missing];

impl Binary {
    fn home(self) -> TempDir {
        let answers = r#"case "$*" in *--wake*) mark=wake: ;; *"pre_edit --client kiro"*) mark=refuse: ;; esac
                         printf '%s\n' "$mark$* $(cat)""#;
        let home = home_with(match self {
            Self::Kept => Some(answers),
            Self::Quiet => Some("exit 0"),
            Self::Crashing => Some("echo panic >&2; exit 2"),
            Self::Missing => None,
        });
        if self == Self::Kept {
            let (launcher, kept) = (home.path().join("bin/agentmash"), home.path().join(".agentmash/bin"));
            fs::create_dir_all(&kept).and_then(|()| fs::rename(&launcher, kept.join("agentmash"))).unwrap();
            std::os::unix::fs::symlink("/bin/false", launcher).unwrap();
        }
        home
    }

    /// The exit status, standard output and standard error that the host must get.
    fn expected(self, agent: &Agent, event: Event, line: &str) -> Value {
        let answer = format!("{} {PAYLOAD}", arguments(line));
        match self {
            Self::Kept if line.contains("exit 2") => json!([2, "", answer]),
            Self::Kept => json!([0, answer, ""]),
            Self::Missing if line.contains("systemMessage") => {
                let notice = "This repository uses agentmash, which is missing on this machine: \
                              install agentmash (see its README), then run `agentmash init`";
                json!([0, json!({"systemMessage": notice}).to_string(), ""])
            }
            _ => json!([0, agent.silence(event).unwrap_or_default(), ""]),
        }
    }
}

fn outcome(output: &Output) -> Value {
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
    json!([output.status.code(), text(&output.stdout), text(&output.stderr)])
}

fn tool(name: &str) -> PathBuf {
    let tools = std::env::var_os("AGENTMASH_TEST_TOOLS").expect("tests/run installs the shells");
    Path::new(&tools).join("bin").join(name).canonicalize().expect(name)
}

fn powershell() -> Command {
    let mut command = Command::new(tool("pwsh"));
    command.args(["-NoProfile", "-NonInteractive"]);
    command
}

#[test]
#[ignore = "needs zsh and fish"]
fn the_payload_and_the_answer_pass_and_no_failure_does_in_every_shell() {
    let homes = STATES.map(|state| (state, state.home()));
    for (shell, is_posix) in
        [("/bin/sh".into(), true), ("/bin/bash".into(), true), (tool("zsh"), true), (tool("fish"), false)]
    {
        for (state, home) in &homes {
            // Lines of one shape differ only in plain words, which cannot change what a failure does.
            let lines = if *state == Binary::Kept { all_lines() } else { shapes() };
            for (agent, event, line) in
                lines.iter().filter(|(agent, ..)| is_posix || agent.shells != Shells::Posix)
            {
                let ran = |line: &str, input| {
                    let mut command = Command::new(&shell);
                    command.args((!is_posix).then_some("--no-config"));
                    outcome(&run_with(command, home, line, input).0)
                };
                let expected = state.expected(agent, *event, line);
                assert_eq!(ran(line, PAYLOAD), expected, "{shell:?}, {state:?}: {line}");
                if is_posix && agent.shells != Shells::Posix {
                    let appended = format!("{line} <<'PAYLOAD'\n{PAYLOAD}\nPAYLOAD");
                    assert_eq!(ran(&appended, ""), expected, "{shell:?}, {state:?}: {appended}");
                }
            }
        }
    }
}

/// PowerShell is slow to start, so one process runs all the lines, each as a script that its `exit` ends.
/// They get the payload as Cursor gives it on Windows, and no `/bin/sh`.
#[test]
#[ignore = "needs PowerShell"]
fn a_piped_payload_passes_in_powershell_as_in_every_shell() {
    const DRIVER: &str = r#"
        foreach ($file in Get-ChildItem *.ps1 | Sort-Object Name) {
            $errors = [IO.StringWriter]::new(); [Console]::SetError($errors); $global:LASTEXITCODE = $null
            $said = & $file 2>&1
            ConvertTo-Json -Compress @($LASTEXITCODE, "$said", "$errors".TrimEnd())
        }"#;
    for state in STATES {
        let (home, mut lines) = (state.home(), if state == Binary::Kept { all_lines() } else { shapes() });
        lines.retain(|(agent, ..)| agent.shells != Shells::Posix);
        fs::write(home.path().join("payload"), PAYLOAD).unwrap();
        for (index, (.., line)) in lines.iter().enumerate() {
            let own_part = line.split_once(r"\''").unwrap().1.split_once(r"'\'").unwrap().0;
            assert!(
                !own_part.contains("&&") && !own_part.contains("||"),
                "Windows PowerShell 5.1 has neither: {line}"
            );
            let script = format!(
                "Get-Content payload -Raw | & {{ $input | {} }}",
                line.replace("/bin/sh", "/absent/sh")
            );
            fs::write(home.path().join(format!("{index:03}.ps1")), script).unwrap();
        }
        let output = run_with(powershell(), &home, DRIVER, "").0;
        let outcomes = String::from_utf8_lossy(&output.stdout);
        assert_eq!(outcomes.lines().count(), lines.len(), "{output:?}");
        for (outcome, (agent, event, line)) in outcomes.lines().zip(&lines) {
            assert_eq!(
                serde_json::from_str::<Value>(outcome).unwrap(),
                state.expected(agent, *event, line),
                "{state:?}: {line}"
            );
        }
    }
}

/// The other hosts give PowerShell the line as its command, and the payload on its standard input.
#[test]
#[ignore = "needs PowerShell"]
fn standard_input_and_the_status_pass_in_powershell_as_in_every_shell() {
    let lines = all_lines();
    for (state, id) in [(Binary::Kept, "claude"), (Binary::Kept, "kiro"), (Binary::Crashing, "claude")] {
        let (agent, event, line) =
            lines.iter().find(|(agent, event, _)| agent.id == id && *event == Event::PreEdit).unwrap();
        let output = run_with(powershell(), &state.home(), line, PAYLOAD).0;
        assert_eq!(outcome(&output), state.expected(agent, *event, line), "{state:?}: {line}");
    }
}

#[test]
fn no_line_has_a_variable_that_a_host_would_replace_or_miss() {
    for (_, _, line) in all_lines() {
        for rest in line.replace("${PATH:+:$PATH}", "").split('$').skip(1) {
            let name: String = rest.chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect();
            let is_assigned = ["; ", "& "].iter().any(|start| line.contains(&format!("{start}{name}=")));
            assert!(name.is_empty() || is_assigned, "${name} in {line}");
        }
    }
}
