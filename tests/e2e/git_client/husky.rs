//! Sharing a repository with husky on a git without config hooks.

use super::{Client, Git, has};

const TEAM_HOOK: &str = "echo 'echo team >>~/ran' >.husky/post-commit";

fn under_husky() -> Client {
    let client = Client::new(Git::Old, &["husky"]);
    client.world.recipe("shop", &[]);
    client.sh("husky && agentmash init && git add . && git commit -qm Start");
    client
}

/// Puts the shim where release 0.1.0 had it.
fn as_released(client: &Client) {
    client.sh("agentmash git-hook uninstall; git config core.hooksPath .husky
         agentmash git-hook install --force-hooks-path; git config core.hooksPath .husky/_");
    has(&client.sh("cat .git/info/exclude"), &["\n/.husky/post-commit\n"]);
}

#[test]
#[ignore = "needs husky, which tests/run installs"]
fn the_teams_first_hook_shows_at_once_and_the_shim_outlives_a_reinstall() {
    let client = under_husky();
    client.commit_runs("client");
    assert_eq!(client.sh(&format!("{TEAM_HOOK}; git status --porcelain -uall")), "?? .husky/post-commit");
    client.commit_runs("team client");
    client.sh("husky");
    client.world.session(&client.repo, "bob").start("startup");
    client.commit_runs("team client");

    client.sh("agentmash git-hook uninstall; husky");
    client.world.session(&client.repo, "bob").start("startup");
    client.commit_runs("team");
}

#[test]
#[ignore = "needs husky, which tests/run installs"]
fn a_shim_and_an_entry_from_the_first_release_make_way() {
    let client = under_husky();
    let by_doctor: &dyn Fn() = &|| drop(client.fix());
    for mend in [by_doctor, &|| drop(client.world.session(&client.repo, "bob").start("startup"))] {
        for is_overwritten in [false, true] {
            as_released(&client);
            if is_overwritten {
                client.sh(TEAM_HOOK);
            }
            has(&client.check("git-hook-hiding"), &["hide"]);
            mend();
            assert_eq!(client.check("git-hook-hiding"), "");
            client.commit_runs(if is_overwritten { "team client" } else { "client" });
            assert_eq!(
                client.sh(&format!("{TEAM_HOOK}; git status --porcelain -uall")),
                "?? .husky/post-commit"
            );
            client.sh("rm .husky/post-commit");
        }
    }
}

#[test]
fn a_hook_that_replaces_a_forced_shim_shows_in_git_status() {
    let client = Client::from(Git::Old, "shop");
    client.sh("agentmash init --no-git-hook && git add . && git commit -qm Start
         git config core.hooksPath hooks && agentmash git-hook install --force-hooks-path");
    client.world.session(&client.repo, "bob").bash("echo true >hooks/post-commit");
    assert_eq!(client.sh("git status --porcelain -uall"), "?? hooks/post-commit");
}
