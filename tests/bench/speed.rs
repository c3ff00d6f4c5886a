//! `cargo bench -- speed [--rounds N] [--quick|--shell]`: what the installed hook commands cost an agent.
//! `--quick` leaves out the two cases that take minutes to build. `--shell` times only shell commands.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::shell::Busy;
use crate::support::{Session, World};
use crate::timing::{Case, Sample, compare, rounds, time};

pub const TARGET: &str = "src/target.ts";

/// `repos/large.sh` after `agentmash init`.
pub struct Project {
    pub world: World,
    pub shop: PathBuf,
}

impl Project {
    pub fn new(files: u32, worktrees: u32, branches: u32) -> Self {
        eprintln!("Building {files} files, {worktrees} worktrees and {branches} branches");
        let world = World::new();
        world.recipe("large", &[&files.to_string(), &worktrees.to_string(), &branches.to_string()]);
        let shop = world.root.join("shop");
        world.agentmash(&shop, &["init"]).ok();
        Self { world, shop }
    }

    /// An agent in another worktree has changed the line that the timed edit changes.
    fn with_conflict(self) -> Self {
        let alice = self.world.teammate(&self.world.root.join("tree-1"), "alice");
        alice.prompt("Scale step fifty by the configured factor");
        alice.edit(TARGET, "input * 50;", "input * factor(50);").is_quiet();
        self
    }

    /// Another worktree has renamed 200 exports, one in each of as many files.
    fn with_symbols(self) -> Self {
        let rename = r#"for file in $(git ls-files src/area1/part3[0-6] | head -n 200); do sed -i 's/ value/ renamed/' "$file"; done"#;
        self.world.sh(&self.world.root.join("tree-2"), rename);
        self.world.teammate(&self.shop, "surveyor").end("other");
        self
    }

    /// The edit begins to use one of those exports. Its text is new each time, so no outline of it is remembered.
    fn overlapping_edit(&self, round: usize) -> Sample {
        let old = "export function step50(";
        let new = format!("import {{ value900 as used{round} }} from './area1/part30/file900';\n{old}");
        let input = json!({"file_path": self.shop.join(TARGET), "old_string": old, "new_string": new});
        self.hook(round, "PreToolUse", "Edit", &input, "renamed `value900`")
    }

    /// A week of a large team's work on the same files, half of it from other machines, and all of it merged.
    fn with_records(self, count: u32) -> Self {
        eprintln!("Adding {count} records");
        let earlier = self.world.teammate(&self.shop, "earlier");
        earlier.prompt("Scale step nine by the configured factor");
        earlier.edit(TARGET, "input * 9;", "input * 99;").is_quiet();
        earlier.edit(TARGET, "input * 99;", "input * 9;").is_quiet();
        let copies = format!(
            "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}),
             model AS (SELECT * FROM records WHERE kind = 'edit' ORDER BY seq DESC LIMIT 1),
             copies AS (SELECT n, n / 3000 % 2 AS far, 'session-' || (n / 200) AS who, 'topic-' || (n / 2000) AS topic,
                 iif(n % 3000 = 0, '{TARGET}', printf('src/area%d/part%d/file%d.ts', n % 3000 / 900, n % 3000 / 30, n % 3000)) AS file FROM numbers)
             INSERT INTO records (id, kind, ts, session, checkout, branch, path, counter, origin, stored, emptied, body)
             SELECT 'copy-' || n, kind, ts - ({count} - n) * 500, who, iif(far, 'co_far' || (n % 47), checkout), topic, file, n, 2 * far, stored, emptied,
                 json_set(body, '$.report_id', 'copy-' || n, '$.session_id', who, '$.git_branch', topic, '$.file_path', file, '$.counter', n,
                     '$.checkout_id', iif(far, 'co_far' || (n % 47), checkout))
             FROM copies, model;
             INSERT OR IGNORE INTO marks SELECT seq, seq, randomblob(24) FROM records WHERE origin = 0 AND kind = 'edit'"
        );
        self.world.room().execute_batch(&format!("PRAGMA synchronous = OFF; {copies}")).unwrap();
        self
    }

    /// Times one hook of a new session that has read the file, so that nothing is saved by having been said before.
    /// `says` is part of the answer expected, or empty for none.
    fn hook(&self, round: usize, event: &str, tool: &str, input: &Value, says: &str) -> Sample {
        let session = self.world.session(&self.shop, &format!("{event}-{tool}-{round}"));
        session.hook(
            "PostToolUse",
            &json!({"tool_name": "Read", "tool_input": {"file_path": self.shop.join(TARGET)}}),
        );
        let fields = json!({"tool_name": tool, "tool_input": input, "tool_use_id": format!("call-{round}")});
        let sample = timed(&session, event, &fields);
        assert!(
            sample.stdout.contains(says) && sample.stdout.is_empty() == says.is_empty(),
            "{}",
            sample.stdout
        );
        self.world.settle();
        session.end("other");
        sample
    }

    pub fn pre_edit(&self, round: usize, says: &str) -> Sample {
        let input = json!({"file_path": self.shop.join(TARGET), "old_string": "input * 50;", "new_string": "input * 51 + 1;"});
        self.hook(round, "PreToolUse", "Edit", &input, says)
    }

    fn report(&self, round: usize) -> Sample {
        let (session, file) =
            (self.world.session(&self.shop, "reporter"), self.shop.join("src/area1/part30/file900.ts"));
        let original = std::fs::read_to_string(&file).unwrap();
        let input = json!({"file_path": file, "old_string": original, "new_string": format!("export const value900 = {};\n", round + 1)});
        let fields =
            json!({"tool_name": "Edit", "tool_input": input, "tool_use_id": format!("call-{round}")});
        session.hook("PreToolUse", &fields);
        std::fs::write(&file, input["new_string"].as_str().unwrap()).unwrap();
        let sample = timed(&session, "PostToolUse", &fields);
        self.world.settle();
        sample
    }

    pub fn program(&self, program: &str, args: &[&str]) -> Sample {
        time(self.world.command(program, &self.shop).args(args), "")
    }

    fn unit(&self) -> Case<'_> {
        Case::new("`git rev-parse HEAD` (G)", |_| self.program("git", &["rev-parse", "HEAD"]))
    }

    fn has(&self, program: &str) -> bool {
        let found = self.world.command(program, &self.shop).arg("--version").output().is_ok();
        if !found {
            eprintln!("`{program}` is not on PATH, so it is left out");
        }
        found
    }
}

pub fn timed(session: &Session<'_>, event: &str, fields: &Value) -> Sample {
    let [entry] = &session.entries(event, fields["tool_name"].as_str())[..] else {
        panic!("one entry for {event}")
    };
    time(&mut session.command(entry), &session.payload(event, fields).to_string())
}

pub fn run(args: &[String]) {
    let busy = Busy::new();
    if args.iter().any(|arg| arg == "--shell") {
        let mut cases = vec![busy.project.unit()];
        cases.extend(busy.cases());
        compare(&mut cases, rounds(args, 100));
        return busy.project.world.assert_no_faults();
    }
    let (quiet, conflict) = (Project::new(3000, 8, 20), Project::new(3000, 8, 20).with_conflict());
    let crowded = Project::new(3000, 32, 500).with_conflict();
    let symbols = Project::new(3000, 8, 20).with_symbols();
    let is_full = !args.iter().any(|arg| arg == "--quick");
    let large =
        is_full.then(|| (Project::new(100_000, 8, 20), Project::new(3000, 8, 20).with_records(1_000_000)));
    let (read, shell) = (
        json!({"file_path": quiet.shop.join("src/area2/part60/file1801.ts")}),
        json!({"command": "npm test -- --run"}),
    );

    let mut cases = vec![
        quiet.unit(),
        Case::new("Nobody else in the file, 8 worktrees", |round| quiet.pre_edit(round, "")),
        Case::new("A conflict in a 500-line file, 8 worktrees", |round| conflict.pre_edit(round, "conflict")),
        Case::new("The same, 32 worktrees and 500 fetched branches", |round| {
            crowded.pre_edit(round, "conflict")
        }),
        Case::new("Nobody else, 200 changed symbols in the room", |round| symbols.pre_edit(round, "")),
        Case::new("The same, with a confirmed overlap in a 500-line file", |round| {
            symbols.overlapping_edit(round)
        }),
    ];
    if let Some((files, records)) = &large {
        cases.push(Case::new("Nobody else, 100,000 files", |round| files.pre_edit(round, "")));
        cases.push(Case::new("Nobody else, 1,000,000 records", |round| records.pre_edit(round, "")));
    }
    cases.push(Case::new("A read", |round| quiet.hook(round, "PostToolUse", "Read", &read, "")));
    cases.push(Case::new("A shell command that names no file", |round| {
        quiet.hook(round, "PreToolUse", "Bash", &shell, "")
    }));
    cases.extend(busy.cases());
    cases.push(Case::new("The report after an edit", |round| quiet.report(round)));
    if quiet.has("node") {
        cases.push(Case::new("`node -e 0`", |_| quiet.program("node", &["-e", "0"])));
    }
    if quiet.has("clash") {
        cases
            .push(Case::new("`clash check`, 8 worktrees", |_| conflict.program("clash", &["check", TARGET])));
    }
    compare(&mut cases, rounds(args, 100));
    for project in [&quiet, &conflict, &crowded, &symbols, &busy.project]
        .into_iter()
        .chain(large.iter().flat_map(|(files, records)| [files, records]))
    {
        project.world.assert_no_faults();
    }
}
