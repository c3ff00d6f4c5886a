//! Installing and removing the hook where no manager is involved.

use super::{Client, Git, has};

const REGISTERED: &str = "git config --local hook.agentmash.event";

#[test]
fn a_free_folder_gets_the_shim() {
    let client = Client::from(Git::Old, "shop");
    client.round_trip("install", "client");
    has(&client.hook("install").ok().stdout, &["the shim", ".git/hooks/post-commit"]);
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn a_free_folder_gets_the_shim_on_new_git() {
    let client = Client::from(Git::New, "shop");
    // With only this folder on PATH, the machine's git-lfs is out of sight.
    has(&client.sh("PATH=${PATH%%:*} agentmash git-hook install"), &["the shim"]);
    assert_eq!(client.try_sh(REGISTERED).code, Some(1));
    client.commit_runs("client");
}

#[test]
fn an_existing_hook_runs_first_and_cannot_tell_that_it_moved() {
    let client = Client::from(Git::Old, "own-post-commit-hook");
    let observe = || {
        let by_git = client.try_sh("git commit -q --allow-empty -m Empty").ok();
        let by_hand = client.try_sh(".git/hooks/post-commit one 'two words'");
        (by_git.stdout, by_git.stderr, by_hand.stdout, by_hand.stderr, by_hand.code)
    };
    let before = observe();
    client.round_trip("install", "team client");
    client.hook("install").ok();
    assert_eq!(observe(), before);
    has(&client.sh("ls -l .git/hooks/post-commit.local"), &["-rwxr-x---"]);
}

#[test]
fn a_hook_that_is_a_link_or_switched_off_stays_so() {
    let client = Client::from(Git::Old, "own-post-commit-hook");
    client.sh("mv .git/hooks/post-commit ~/mine && ln -s ~/mine .git/hooks/post-commit");
    client.round_trip("install", "team client");
    client.sh(
        "rm .git/hooks/post-commit && cp ~/mine .git/hooks/post-commit && chmod 640 .git/hooks/post-commit",
    );
    client.round_trip("install", "client");
}

#[test]
fn a_hook_is_never_lost_or_chained_to_itself() {
    let client = Client::from(Git::Old, "own-post-commit-hook");
    client.sh("echo precious >.git/hooks/post-commit.local");
    refuses(&client, "install --force-hooks-path", &["already has a post-commit.local"]);

    client.sh("rm .git/hooks/post-commit.local && agentmash git-hook install");
    client.sh("cp .git/hooks/post-commit .git/hooks/post-commit.local && agentmash git-hook install");
    client.commit_runs("client");
}

#[test]
fn an_edited_shim_is_left_to_its_editor() {
    let client = Client::installed();
    client.sh("sed -i '2a echo team >>~/ran' .git/hooks/post-commit");
    client.hook("install").ok();
    has(&client.hook("uninstall").ok().stdout, &["Left the line"]);
    client.commit_runs("team client");
}

#[test]
fn the_node_clients_shim_is_replaced() {
    let client = Client::from(Git::Old, "own-post-commit-hook");
    client.sh("mv .git/hooks/post-commit .git/hooks/post-commit.local");
    client.script(&client.repo.join(".git/hooks/post-commit"), "# agentmash-git-hook");
    has(&client.check("git-hook-node-shim"), &["fail", "Node client"]);
    client.fix();
    client.commit_runs("team client");
}

#[track_caller]
fn refuses(client: &Client, install: &str, parts: &[&str]) -> String {
    let (before, ran) = (client.snapshot(), client.hook(install));
    assert_eq!((ran.code, client.snapshot()), (Some(1), before), "{ran:?}");
    has(&ran.stdout, parts);
    ran.stdout
}

#[test]
fn a_global_folder_is_refused_and_the_printed_line_works() {
    let client = Client::from(Git::Old, "global-hooks-path");
    let said = refuses(
        &client,
        "install",
        &["home/hooks", "global config", "home/.gitconfig", "--force-hooks-path"],
    );
    client.commit_runs("team");

    let line = said.lines().find(|line| line.starts_with("  ")).unwrap();
    client.sh(&format!("cat >>~/hooks/post-commit <<'END'\n{line}\nEND"));
    client.commit_runs("team client");
}

#[test]
fn a_folder_from_system_config_is_refused_and_init_goes_on() {
    let mut client = Client::from(Git::Old, "global-hooks-path");
    client.sh("git config --global --unset core.hooksPath && git config -f ~/system core.hooksPath ~/hooks");
    client.world.env.remove("GIT_CONFIG_NOSYSTEM");
    client.world.set("GIT_CONFIG_SYSTEM", client.world.home.join("system"));
    has(
        &client.agentmash("init").ok().stdout,
        &["skipped", "system config", "home/system", "now see each other"],
    );
    has(&client.check("claude-hooks"), &["ok"]);
    assert_eq!(client.sh("ls ~/hooks"), "post-commit");
}

#[test]
fn only_the_repository_that_forced_a_shared_hook_removes_it() {
    let client = Client::from(Git::Old, "global-hooks-path");
    client.round_trip("install --force-hooks-path", "team client");
    client.hook("install --force-hooks-path").ok();
    let said = client.sh("cd ../other && agentmash git-hook install && agentmash git-hook uninstall");
    has(&said, &["another repository put it there"]);
    client.commit_runs("team client");
    client.hook("uninstall").ok();
    client.commit_runs("team");
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn a_global_folder_is_untouched_on_new_git() {
    let client = Client::from(Git::New, "global-hooks-path");
    client.round_trip("install", "client team");
    client.hook("install").ok();
    assert_eq!(client.sh(REGISTERED), "post-commit");
    client.sh("rm ~/.agentmash/bin/agentmash");
    let elsewhere = ": >~/ran && git -C ../other commit -q --allow-empty -m Other && ls ~/hooks && cat ~/ran";
    assert_eq!(client.sh(elsewhere), "post-commit\nteam");
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn an_existing_hook_is_untouched_on_new_git() {
    let client = Client::from(Git::New, "own-post-commit-hook");
    client.round_trip("install", "client team");
    client.sh("git config core.hooksPath /dev/null");
    client.round_trip("install", "client");
    client.hook("install").ok();
    is_inert(&client);
}

#[test]
fn a_folder_in_the_working_tree_takes_force_and_never_shows() {
    let client = Client::from(Git::Old, "shop");
    client.sh("git config core.hooksPath 'my hooks' && rm -r .git/info");
    refuses(&client, "install", &["shop/my hooks", "inside the working tree", "local config"]);
    client.round_trip("install --force-hooks-path", "client");

    client.sh("echo '!post-commit' >>.gitignore");
    refuses(&client, "install --force-hooks-path", &["git status"]);
    client.sh("mkdir 'my hooks' && echo : >'my hooks/post-commit' && git add . && git commit -qm Hooks");
    refuses(&client, "install --force-hooks-path", &["tracked by git"]);
}

#[test]
fn a_folder_that_local_config_names_elsewhere_gets_the_shim() {
    let client = Client::from(Git::Old, "shop");
    client.sh("mkdir ~/hooks && git config core.hooksPath '~/hooks'");
    client.round_trip("install", "client");
    has(&client.hook("status").ok().stdout, &["home/hooks", "set by: local config"]);
    client.sh("git config core.hooksPath ''");
    refuses(&client, "install", &["runs no hook file"]);
}

#[test]
fn a_worktree_of_a_bare_repository_uses_the_common_hooks() {
    let client = Client::from(Git::Old, "worktree-of-bare-repository");
    has(&client.agentmash("init").ok().stdout, &["shop.git/hooks/post-commit"]);
    client.commit_runs("client");
    client.hook("uninstall").ok();
    assert_eq!(client.sh("test ! -e ../shop.git/hooks && git -C ../shop.git config core.bare"), "true");
}

/// A commit is silent with the binary, with one that crashes, and with none.
#[track_caller]
fn is_inert(client: &Client) {
    let commit = || {
        let ran = client.try_sh("echo more >>notes.txt && git commit -qam More").ok();
        assert_eq!((&*ran.stdout, &*ran.stderr), ("", ""));
    };
    commit();
    let reported = client.records();
    client.script(&client.world.bin.join("agentmash"), "echo out; echo err >&2; kill -KILL $$");
    client.sh("rm ~/.agentmash/bin/agentmash");
    commit();
    client.sh("rm ../bin/agentmash");
    commit();
    assert_eq!(client.records(), reported);
}

#[test]
fn the_shim_prints_nothing_and_is_inert_without_the_binary() {
    is_inert(&Client::installed());
}
