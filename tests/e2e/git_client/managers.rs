//! Real commits through the real hook managers, before and after each one's reinstall.

use super::{Client, Git, has};

struct Manager {
    name: &'static str,
    recipe: &'static str,
    reinstall: &'static str,
    /// Who runs, in order, on a git without config hooks.
    with_shim: &'static str,
    /// The check that fails there once the manager has displaced the shim, if it does.
    displaced: Option<&'static str>,
}

const LEFTHOOK: Manager = Manager {
    name: "lefthook",
    recipe: "lefthook-with-team-hook",
    reinstall: "lefthook install",
    with_shim: "team client",
    displaced: Some("git-hook-moved"),
};
const PRE_COMMIT: Manager = Manager {
    name: "pre-commit",
    recipe: "pre-commit-with-team-hook",
    reinstall: "pre-commit install -t post-commit",
    with_shim: "client team",
    displaced: None,
};
const PREK: Manager = Manager { name: "prek", reinstall: "prek install -t post-commit", ..PRE_COMMIT };
const SIMPLE_GIT_HOOKS: Manager = Manager {
    name: "simple-git-hooks",
    recipe: "simple-git-hooks-with-team-hook",
    reinstall: "simple-git-hooks",
    with_shim: "team client",
    displaced: Some("git-hook-overwritten"),
};
const HUSKY: Manager =
    Manager { name: "husky", recipe: "husky-with-team-hook", reinstall: "husky", ..SIMPLE_GIT_HOOKS };

impl Manager {
    fn client(&self, git: Git) -> Client {
        let client = Client::new(git, &[self.name]);
        client.world.recipe(self.recipe, &[self.name]);
        // Some managers write files of their own at their first commit.
        client.sh("git commit -q --allow-empty -m First");
        client
    }

    fn check(&self, git: Git) {
        let client = self.client(git);
        let by_config = client.has_config_hooks();
        // prek makes way for no file on new git: it is a config hook, and ours is registered after it.
        let runs = if !by_config {
            self.with_shim
        } else if self.name == "prek" {
            "team client"
        } else {
            "client team"
        };
        has(&client.check("git-hooks-directory"), &[&format!("managed by {}", self.name)]);
        client.round_trip("install", runs);

        client.hook("install").ok();
        for _ in 0..2 {
            client.sh(self.reinstall);
            if let Some(check) = self.displaced.filter(|_| !by_config) {
                client.commit_runs("team");
                has(&client.check(check), &["fail", self.name]);
                client.fix();
            }
            // A config hook that is registered again may change places with ours.
            let registered = client.try_sh("git hook list post-commit").stdout;
            let is_first = by_config && registered.starts_with("agentmash");
            client.commit_runs(if is_first { "client team" } else { runs });
            assert_eq!(client.sh("git status --porcelain"), "");
        }
        client.hook("uninstall").ok();
        client.commit_runs("team");
    }

    /// Gives the indented lines of a refusal to `apply`, a script that reads them from `~/advice`.
    fn check_advice(&self, obstruct: &str, apply: &str, runs: &str) {
        let client = self.client(Git::Old);
        client.sh(obstruct);
        let ran = client.hook("install");
        assert_eq!(ran.code, Some(1), "{ran:?}");
        client.commit_runs("team");
        let lines = ran.stdout.lines().filter_map(|line| line.strip_prefix("  "));
        std::fs::write(
            client.world.home.join("advice"),
            lines.flat_map(|line| [line, "\n"]).collect::<String>(),
        )
        .unwrap();
        client.sh(&format!("{apply} && {} && git add . && git commit -qm Advice", self.reinstall));
        assert!(client.hook("install").ok().stdout.starts_with("kept"));
        client.commit_runs(runs);
    }
}

macro_rules! on_both_gits {
    ($($name:ident: $check:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            #[ignore = "needs the hook manager, which tests/run installs"]
            fn on_the_machines_git() {
                $check(Git::Machine);
            }

            #[test]
            #[ignore = "needs the hook manager and git 2.56, which tests/run installs"]
            fn on_new_git() {
                $check(Git::New);
            }
        }
    )*};
}

on_both_gits! {
    husky: |git| HUSKY.check(git);
    lefthook: |git| LEFTHOOK.check(git);
    pre_commit: |git| PRE_COMMIT.check(git);
    prek: |git| PREK.check(git);
    simple_git_hooks: |git| SIMPLE_GIT_HOOKS.check(git);
    husky_arriving_later: check_husky_arriving_later;
    real_lfs_first: check_lfs_first;
    real_lfs_later: check_lfs_later;
}

#[test]
#[ignore = "needs the hook managers, which tests/run installs"]
fn the_lines_that_a_refusal_prints_work() {
    HUSKY.check_advice(
        "touch .husky/_/post-commit.local",
        "cat ~/advice >>.husky/post-commit",
        "team client",
    );
    LEFTHOOK.check_advice(
        "touch .git/hooks/post-commit.old",
        "cp ~/advice lefthook-local.yml",
        "client team",
    );
    let taken = "touch .git/hooks/post-commit.local";
    PRE_COMMIT.check_advice(taken, "sed 's/^/  /' ~/advice >>.pre-commit-config.yaml", "team client");
}

fn check_husky_arriving_later(git: Git) {
    let client = Client::new(git, &["husky"]);
    client.world.recipe("shop", &[]);
    // On a machine with git-lfs, new git begins with the config hook, which husky cannot disturb.
    if client.sh("agentmash git-hook install && husky").contains("the shim") {
        client.commit_runs("");
        has(&client.check("git-hook-unreachable"), &["fail", ".git/hooks/post-commit", ".husky/_"]);
        client.fix();
    }
    client.commit_runs("client");
    assert_eq!(client.sh("husky && git status --porcelain"), "");
    client.fix();
    client.commit_runs("client");
}

#[test]
#[ignore = "needs husky, which tests/run installs"]
fn doctor_promises_no_repair_that_would_show_under_husky() {
    let client = HUSKY.client(Git::Old);
    client.sh("printf '\\n!post-commit\\n' >>.husky/_/.gitignore");
    has(&client.agentmash("init").ok().stdout, &["skipped"]);
    has(&client.check("git-hook"), &["warn", "Add this line to .husky/post-commit"]);
    assert!(client.fix().is_empty());
}

/// A commit passes through the hook of Git LFS once and ours once, and `git lfs install` works or is explained.
fn check_beside_lfs(client: &Client) {
    let commit = || {
        client.commit_runs("client");
        let trace = client.try_sh("GIT_TRACE=1 git commit -q --allow-empty -m Traced").ok().stderr;
        assert_eq!(trace.matches("exec: git-lfs post-commit").count(), 1, "{trace}");
    };
    if client.has_config_hooks() {
        client.sh("git lfs install --local");
        assert_eq!(client.check("git-hook-lfs"), "");
    } else {
        assert_eq!(client.try_sh("git lfs install --local").code, Some(2));
        has(&client.check("git-hook-lfs"), &["warn", "`git lfs install` fails", "git-hook uninstall"]);
        client.sh("agentmash git-hook uninstall && git lfs install --local && agentmash git-hook install");
    }
    commit();
    client.sh("git lfs update --force");
    client.fix();
    commit();
}

fn check_lfs_first(git: Git) {
    let client = Client::new(git, &["git-lfs"]);
    client.world.recipe("committed-lfs-file", &[]);
    has(&client.check("git-hooks-directory"), &["managed by git-lfs"]);
    client.round_trip("install", "client");
    client.hook("install").ok();
    client.commit_runs("client");
    check_beside_lfs(&client);
}

fn check_lfs_later(git: Git) {
    let client = Client::new(git, &["git-lfs"]);
    client.world.recipe("shop", &[]);
    client.hook("install").ok();
    client.commit_runs("client");
    check_beside_lfs(&client);
}
