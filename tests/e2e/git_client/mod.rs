//! The git client under every hook set-up and in every kind of repository, and what `doctor` says about it.

mod doctor;
mod husky;
mod install;
mod kinds;
mod managers;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Ran, World, binary, tool};

/// Which git a test runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Git {
    Machine,
    /// The machine's, giving an old version number if it is new enough to have config hooks.
    Old,
    /// The pinned one that has config hooks.
    New,
}

/// A world and the repository under test, which is `shop` unless a test says otherwise.
pub struct Client {
    pub world: World,
    pub repo: PathBuf,
}

impl Client {
    pub fn new(git: Git, tools: &[&str]) -> Self {
        let world = World::new();
        for name in tools.iter().chain((git == Git::New).then_some(&"git")) {
            symlink(tool(name), world.bin.join(name)).unwrap();
        }
        let client = Self { repo: world.root.join("shop"), world };
        // Hooks find this stand-in on PATH, so that every call is counted.
        let spy =
            format!("[ \"$2\" != post_commit ] || echo client >>~/ran\nexec '{}' \"$@\"", binary().display());
        fs::remove_file(client.world.bin.join("agentmash")).unwrap();
        client.script(&client.world.bin.join("agentmash"), &spy);
        if git == Git::Old && client.has_config_hooks() {
            let real = client.world.sh(&client.world.root, "command -v git");
            let old = format!("[ \"$1\" != version ] || exec echo git version 2.47.0\nexec '{real}' \"$@\"");
            client.script(&client.world.bin.join("git"), &old);
        }
        client
    }

    /// The repository of a recipe, not yet set up.
    pub fn from(git: Git, recipe: &str) -> Self {
        let client = Self::new(git, &[]);
        client.world.recipe(recipe, &[]);
        client
    }

    /// `shop` with the shim in it.
    pub fn installed() -> Self {
        let client = Self::from(Git::Old, "shop");
        client.hook("install").ok();
        client
    }

    /// Writes an executable from a child process, as another test's fork could keep a file of ours busy.
    pub fn script(&self, path: &Path, body: &str) {
        let mut write = self.world.command("sh", &self.world.root);
        write.args(["-ec", r#"cat >"$0" && chmod 755 "$0""#]).arg(path);
        self.world.run(&mut write, format!("#!/bin/sh\n{body}\n").as_bytes()).ok();
    }

    pub fn has_config_hooks(&self) -> bool {
        let version = self.world.sh(&self.world.root, "git version");
        let numbers = version.split([' ', '.']).filter_map(|word| word.parse().ok());
        numbers.take(2).collect::<Vec<u32>>() >= vec![2, 54]
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.world.sh(&self.repo, script)
    }

    pub fn try_sh(&self, script: &str) -> Ran {
        self.world.run(self.world.command("sh", &self.repo).args(["-ec", script]), b"")
    }

    pub fn agentmash(&self, args: &str) -> Ran {
        self.world.agentmash(&self.repo, &args.split(' ').collect::<Vec<_>>())
    }

    pub fn hook(&self, args: &str) -> Ran {
        self.agentmash(&format!("git-hook {args}"))
    }

    /// The records of commits, in the order they were stored. They are read from the rooms' files, because
    /// any command would first pick up what a blind hook had missed.
    pub fn records(&self) -> Vec<Value> {
        let rooms = fs::read_dir(self.world.home.join(".agentmash/rooms")).unwrap();
        let files =
            rooms.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("db".as_ref()));
        let read = |file| {
            let room = rusqlite::Connection::open(file).unwrap();
            let sql = "SELECT body FROM records WHERE session LIKE 'commit-%' ORDER BY seq";
            let mut query = room.prepare(sql).unwrap();
            let bodies = query.query_map([], |row| row.get::<_, String>(0)).unwrap();
            bodies.map(|body| serde_json::from_str(&body.unwrap()).unwrap()).collect::<Vec<Value>>()
        };
        files.flat_map(read).collect()
    }

    /// Runs a script, and gives each edit that it had reported as `branch path change`, sorted.
    #[track_caller]
    pub fn reported_by(&self, script: &str) -> Vec<String> {
        let before = self.records();
        self.sh(script);
        let line = |record: &Value| {
            let change = record["change_summary"].as_str()?.split_once(" · ")?.1.replace(" lines", "");
            Some(format!("{} {} {change}", record["git_branch"].as_str()?, record["file_path"].as_str()?))
        };
        let new = self.records().into_iter().filter(|record| !before.contains(record));
        let mut lines: Vec<_> =
            new.filter(|record| record["event_type"] == "edit").map(|edit| line(&edit).unwrap()).collect();
        lines.sort();
        lines
    }

    #[track_caller]
    pub fn reports(&self, script: &str, expected: &[&str]) {
        assert_eq!(self.reported_by(script), expected, "{script}");
    }

    /// Makes a commit, and checks who ran after it, in order. It is reported once if `client` is among them,
    /// and exactly then the hook is said to be installed.
    #[track_caller]
    pub fn commit_runs(&self, expected: &str) {
        let commit = ": >~/ran; echo more >>notes.txt; git add notes.txt
            # The stand-in on PATH is run only while the kept binary is away.
            mkdir -p ~/.agentmash/bin; mv ~/.agentmash/bin ~/kept; git commit -qm More; mv ~/kept ~/.agentmash/bin";
        let (reported, runs) = (self.reported_by(commit), expected.contains("client"));
        assert_eq!(self.sh("xargs <~/ran"), expected);
        assert_eq!(reported.len(), usize::from(runs), "{reported:?}");
        let status = self.hook("status").ok().stdout;
        assert_eq!(status.contains("is installed"), runs, "{status}");
        if !runs {
            // The missed commit is picked up now, so that it does not count towards the next one.
            assert_eq!(self.reported_by("agentmash status").len(), 1);
        }
    }

    /// The names, modes and bytes of everything that installing may touch.
    pub fn snapshot(&self) -> Vec<String> {
        let list = "find . ~/hooks \\( -name objects -o -name logs -o -name refs -o -name lfs \\) -prune -o -print || :";
        let is_churn = |path: &&str| {
            ["/index", "/COMMIT_EDITMSG", "/notes.txt", "/AUTO_MERGE"].iter().any(|end| path.ends_with(end))
        };
        let describe = |path: &str| {
            let file = self.repo.join(path);
            let mode = fs::symlink_metadata(&file).unwrap().permissions().mode();
            format!(
                "{path} {mode:o} {:?}",
                fs::read(file).ok().map(|bytes| xxhash_rust::xxh3::xxh3_64(&bytes))
            )
        };
        let mut files: Vec<_> = self.sh(list).lines().filter(|path| !is_churn(path)).map(describe).collect();
        files.sort();
        files
    }

    /// Installs twice, commits, and uninstalls, checking that git's status and then every byte are unchanged.
    #[track_caller]
    pub fn round_trip(&self, install: &str, runs: &str) {
        let (before, status) = (self.snapshot(), self.sh("git status --porcelain"));
        self.hook(install).ok();
        let once = self.snapshot();
        assert!(self.hook(install).ok().stdout.starts_with("kept"));
        assert_eq!(self.snapshot(), once);
        self.commit_runs(runs);
        assert_eq!(self.sh("git status --porcelain"), status);
        self.hook("uninstall").ok();
        assert_eq!(self.snapshot(), before);
    }

    /// One check of `doctor` as `status: message fix`, or nothing if it is not listed.
    pub fn check(&self, name: &str) -> String {
        let ran = self.agentmash("doctor --json");
        let checks = ran.json()["checks"].as_array().unwrap().clone();
        assert_eq!(ran.code, Some(checks.iter().any(|check| check["status"] == "fail").into()));
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let named = checks.iter().filter(|check| check["name"] == name);
        named
            .map(|check| {
                format!("{}: {} {}", text(&check["status"]), text(&check["message"]), text(&check["fix"]))
            })
            .collect()
    }

    /// Runs `doctor --fix`, after which a second one has nothing to do.
    #[track_caller]
    pub fn fix(&self) -> Vec<Value> {
        let run = || self.agentmash("doctor --fix --json").json()["fixed"].as_array().unwrap().clone();
        let fixed = run();
        assert_eq!(run(), [] as [Value; 0]);
        fixed
    }
}

#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in {text:?}");
}
