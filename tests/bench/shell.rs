//! The hook before a shell command, in a checkout that has uncommitted work to guard.

use serde_json::json;

use crate::speed::{Project, TARGET, timed};
use crate::support::Session;
use crate::timing::{Case, Sample};

const RESET: &str = "git reset --hard";

/// A project in whose first checkout one session has edited three files and made a fourth.
pub struct Busy {
    pub project: Project,
    /// A binary from before the guard, timed for comparison, refuses nothing.
    has_guard: bool,
}

impl Busy {
    pub fn new() -> Self {
        let project = Project::new(3000, 8, 20);
        let has_guard = project.world.agentmash(&project.shop, &["rescue", "--help"]).code == Some(0);
        let author = project.world.session(&project.shop, "author");
        author.start("startup");
        author.prompt("Scale step fifty by the configured factor");
        author.edit(TARGET, "input * 50;", "input * factor(50);");
        for file in [1802, 1803] {
            author.edit(&format!("src/area2/part60/file{file}.ts"), "export", "/** Scaled. */\nexport");
        }
        author.write("src/factor.ts", "export const factor = (step: number) => step * 2;\n");
        Self { project, has_guard }
    }

    /// The command is not carried out, so every round has the same work at stake.
    fn before(&self, session: &Session<'_>, round: usize, command: &str, is_refused: bool) -> Sample {
        let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": format!("call-{round}")});
        let sample = timed(session, "PreToolUse", &fields);
        self.project.world.settle();
        if is_refused {
            assert!(
                sample.stdout.contains("WORK AT RISK") && sample.stdout.contains(TARGET),
                "{}",
                sample.stdout
            );
        } else {
            assert_eq!(sample.stdout, "");
            session.hook("PostToolUse", &fields);
        }
        sample
    }

    /// Each is of a new session, so that no refusal counts as a repeat.
    fn by_a_teammate(&self, name: &'static str, command: &'static str) -> Case<'_> {
        Case::new(name, move |round| {
            let id = format!("{}-{round}", command.replace(' ', "-"));
            let session = self.project.world.session(&self.project.shop, &id);
            session.start("startup");
            let sample = self.before(&session, round, command, self.has_guard && command == RESET);
            session.end("other");
            sample
        })
    }

    pub fn cases(&self) -> [Case<'_>; 6] {
        let author = self.project.world.session(&self.project.shop, "author");
        [
            self.by_a_teammate("Before `ls`, beside a teammate's work", "ls"),
            self.by_a_teammate("Before `cargo test`, beside a teammate's work", "cargo test"),
            self.by_a_teammate("Before `git status`, beside a teammate's work", "git status"),
            Case::new("Before `git reset --hard`, over only its own work", move |round| {
                self.before(&author, round, RESET, false)
            }),
            self.by_a_teammate("Before `git reset --hard`, over a teammate's work", RESET),
            Case::new("`git status` itself, in that checkout", |_| self.project.program("git", &["status"])),
        ]
    }
}
