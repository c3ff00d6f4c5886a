//! Each situation that `doctor` names, and what `--fix` does about it.

use super::{Client, Git, has};

#[test]
fn a_sound_set_up_is_named_and_left_alone() {
    let client = Client::from(Git::Old, "shop");
    client.agentmash("init").ok();
    has(&client.check("git-hooks-directory"), &["ok", "shop/.git/hooks", "git's default", "no hook manager"]);
    has(&client.check("git-hook"), &["ok", "is installed"]);
    assert!(!client.agentmash("doctor").ok().stdout.contains("\nwarn "));
    assert!(client.fix().is_empty());
}

#[test]
fn a_teammate_who_pulled_the_settings_gets_the_hook() {
    let mut client = Client::from(Git::Old, "shop");
    client.sh("agentmash init && git add . && git commit -qm 'Add agentmash' && git clone -q . ../pulled");
    client.repo = client.world.root.join("pulled");
    has(&client.check("git-hook"), &["warn", "a git hook does not", "agentmash git-hook install"]);
    client.commit_runs("");
    client.fix();
    client.commit_runs("client");
}

#[test]
fn a_hook_that_was_declined_or_never_asked_for_is_not_added() {
    let client = Client::from(Git::Old, "shop");
    client.fix();
    client.commit_runs("");
    client.agentmash("init --no-git-hook").ok();
    client.sh("git config core.hooksPath .git/mine && echo precious >.git/hooks/post-commit.local");
    has(&client.check("git-hook"), &["by your choice"]);
    assert!(client.fix().is_empty());
    client.commit_runs("");
}

#[test]
fn an_overwritten_shim_is_put_back_after_the_new_hook() {
    let client = Client::installed();
    client.script(&client.repo.join(".git/hooks/post-commit"), "echo team >>~/ran");
    has(&client.check("git-hook-overwritten"), &["fail", "overwrote the shim"]);
    client.commit_runs("team");
    client.fix();
    client.commit_runs("team client");
}

#[test]
fn an_unreachable_shim_is_moved() {
    let client = Client::installed();
    client.sh("git config core.hooksPath .git/mine");
    has(&client.check("git-hook-unreachable"), &["fail", "never runs", ".git/mine", "local config"]);
    client.commit_runs("");
    client.fix();
    client.commit_runs("client");
    client.sh("test ! -e .git/hooks/post-commit");
}

#[test]
fn a_stranded_hook_runs_again_unless_another_has_its_place() {
    let client = Client::from(Git::Old, "own-post-commit-hook");
    client.sh("agentmash git-hook install && rm .git/hooks/post-commit");
    has(&client.check("git-hook-stranded"), &["warn", "post-commit.local no longer runs", "--fix"]);
    client.fix();
    client.commit_runs("team client");

    client.script(&client.repo.join(".git/hooks/post-commit"), "echo new >>~/ran");
    let before = client.snapshot();
    has(&client.check("git-hook-stranded"), &["Nothing runs", "Call it from"]);
    assert!(client.fix().is_empty());
    assert_eq!(client.snapshot(), before);
}

#[test]
fn a_shim_with_no_run_bit_gets_it_back() {
    let client = Client::installed();
    client.sh("chmod -x .git/hooks/post-commit");
    has(&client.check("git-hook-run-bit"), &["fail", "not executable"]);
    assert!(!client.agentmash("doctor").stdout.contains("installed"));
    client.commit_runs("");
    client.fix();
    client.commit_runs("client");
}

#[test]
fn a_binary_that_a_bare_path_would_miss_is_linked() {
    let client = Client::installed();
    let commit = "git=$(command -v git); echo more >>notes.txt; PATH=/usr/bin:/bin \"$git\" commit -qam More";
    client.sh("rm ~/.agentmash/bin/agentmash");
    has(&client.check("binary"), &["warn", "bare PATH", "--fix"]);
    client.reports(commit, &[]);
    client.reports("agentmash status", &["main notes.txt +1/-0"]);
    client.fix();
    has(&client.check("binary"), &["ok"]);
    client.reports(commit, &["main notes.txt +1/-0"]);
}

#[test]
fn a_failed_hook_is_silent_and_then_named() {
    let client = Client::installed();
    client.world.expects_fault("not valid JSON");
    has(&client.check("hook-faults"), &["ok"]);
    let commit = "mkdir -p .claude/agentmash && echo '{' >.claude/agentmash/config.json && git commit -q --allow-empty -m Any";
    assert_eq!(client.try_sh(commit).ok().stderr, "");
    has(&client.check("hook-faults"), &["warn", "1 fault", "config.json", "hooks.jsonl"]);
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn a_config_hook_that_an_older_git_ignores_is_named_on_new_git() {
    let mut client = Client::from(Git::New, "own-post-commit-hook");
    client.hook("install").ok();
    let (old, path) = (client.world.root.join("old"), client.sh("echo \"$PATH\""));
    client.sh("mkdir ../old");
    client.script(
        &old.join("git"),
        "[ \"$1\" != version ] || exec echo git version 2.39.5\nexec ~/../bin/git \"$@\"",
    );
    client.world.set("PATH", format!("{path}:{}", old.display()));
    has(&client.check("git-hook-older-git"), &["warn", "old/git (2.39)", "next agentmash run"]);
    assert!(client.fix().is_empty());

    client.world.set("PATH", format!("{}:{path}", old.display()));
    has(&client.check("git-hook-older-git"), &["fail", "ignores the config hook"]);
    assert!(!client.check("git-hook").contains("installed"));
    client.fix();
    client.commit_runs("team client");
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn a_damaged_config_hook_is_mended_and_a_disabled_one_respected_on_new_git() {
    let client = Client::from(Git::New, "own-post-commit-hook");
    client.sh("agentmash init && git config --unset hook.agentmash.command");
    has(&client.check("git-hook-config"), &["fail", "--fix"]);
    client.fix();
    client.commit_runs("client team");

    client.sh("git config hook.agentmash.enabled false");
    has(&client.check("git-hook"), &["warn", "switched off"]);
    assert!(client.fix().is_empty());
    client.commit_runs("team");
}

#[test]
fn a_shim_that_no_longer_fits_or_is_no_longer_needed_is_mended() {
    let client = Client::from(Git::Old, "own-post-commit-hook");
    client.sh("agentmash git-hook install && sed -i '1s/$/ -e/' .git/hooks/post-commit.local");
    has(&client.check("git-hook-outdated"), &["warn", "has changed"]);
    client.fix();
    client.commit_runs("team client");

    client.sh("sed -i '2i agentmash hook post_commit --client git' .git/hooks/post-commit.local");
    has(&client.check("git-hook-duplicate"), &["warn", "more than once"]);
    client.commit_runs("client team client");
    client.fix();
    client.commit_runs("client team");
}
