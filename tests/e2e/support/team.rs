//! A shop with a remote, and a teammate who has installed nothing.

use std::path::PathBuf;

use serde_json::Value;

use super::{Session, World};

/// A command that rewrites one line of `notes.txt`.
pub fn set_line(number: u32, text: &str) -> String {
    format!("sed '{number}s/.*/{text}/' notes.txt >notes.new && mv notes.new notes.txt")
}

/// The same, committed with the text as its message.
pub fn commit_line(number: u32, text: &str) -> String {
    format!("{} && git commit -qam '{text}'", set_line(number, text))
}

pub struct Team {
    pub world: World,
    /// Set up for agentmash, and on the branch `ours`.
    pub shop: PathBuf,
    pub carol: PathBuf,
}

impl Team {
    pub fn new() -> Self {
        let world = World::new();
        let (shop, carol) = (world.shop_with_entries(), world.root.join("far/carol"));
        world.recipe("team", &[]);
        world.sh(&shop, "git switch -qc ours");
        Self { world, shop, carol }
    }

    /// A second home, with a clone of the team's remote on `branch`.
    pub fn far_machine(&self, branch: &str) -> World {
        let far = World::new();
        let origin = self.world.root.join("origin.git");
        far.sh(
            &far.root,
            &format!("git clone -q '{}' shop && git -C shop checkout -qB {branch}", origin.display()),
        );
        far
    }

    /// A started session in the shop.
    pub fn bob(&self) -> Session<'_> {
        self.world.teammate(&self.shop, "bob")
    }

    pub fn sh(&self, script: &str) -> String {
        self.world.sh(&self.shop, script)
    }

    /// Runs a script in a new linked worktree, whose branch has the same name.
    pub fn in_worktree(&self, name: &str, script: &str) -> PathBuf {
        self.sh(&format!("git worktree add -q -b {name} ../{name} main && cd ../{name}\n{script}"));
        self.world.root.join(name)
    }

    /// Carol runs a script on a branch, which starts from main if it is new, and pushes. The shop fetches.
    pub fn carol_pushes(&self, branch: &str, script: &str) {
        let switch = format!("git switch -q {branch} 2>/dev/null || git switch -qc {branch} main");
        self.world.sh(&self.carol, &format!("{switch}\n{script}\ngit push -qf origin {branch}"));
        self.sh("git fetch -q --prune");
    }

    /// Each holder in another tree that `agentmash check` finds in a file, as its forecast, source and branch.
    #[track_caller]
    pub fn holders(&self, path: &str) -> Vec<String> {
        let words = |holder: &Value| {
            ["forecast", "source", "branch"].map(|key| holder[key].as_str().unwrap_or("-")).join(" ")
        };
        let found = self.world.holders(&self.shop, path);
        let holders = found.iter().filter(|holder| holder["same_tree"] == false).map(words).collect();
        self.world.assert_no_faults();
        holders
    }

    /// Neither an agent that edits this line of `notes.txt` nor `agentmash check` afterwards finds anybody.
    #[track_caller]
    pub fn assert_nobody_at(&self, session: &Session<'_>, line: u32) {
        let old = self.sh(&format!("sed -n {line}p notes.txt"));
        session.edit("notes.txt", &format!("{old}\n"), "bob's line\n").is_quiet();
        assert_eq!(self.holders("notes.txt"), [""; 0]);
    }
}
