//! `agentmash land`

use super::{CONFIG, Gated, LIST_MALLORY, assert_has};

#[test]
#[ignore = "needs ssh-keygen"]
fn checks_run_on_the_merged_tree_and_the_working_tree_is_left_alone() {
    let gated = Gated::new();
    gated.commit("bob", "echo b >b");
    gated.land("bob").ok();
    gated.commit("alice", "echo a >a");
    gated.sh(
        "alice",
        "git sparse-checkout set .claude; touch broken; echo more >>a; git add a; echo again >>a",
    );
    let state = "cksum .git/index a; ls -A . .git; git rev-parse HEAD; git branch; git worktree list";
    let before = gated.sh("alice", state);
    let check =
        r#"cat a b src/cart.ts >"$ROOT/seen"; git status -s >>"$ROOT/seen"; git write-tree >"$ROOT/tree""#;
    assert_has(
        &gated.land_while("alice", check).ok().stdout,
        &["uncommitted", "Landed alice on origin/main"],
    );
    assert_eq!(gated.sh("alice", state), before);
    assert_eq!(gated.sh("", "cat seen; ls -A tmp"), "a\nb\nexport const items = [];");
    assert_eq!(gated.sh("", "cat tree"), gated.sh("origin.git", "git rev-parse main^{tree}"));
    assert_has(&gated.land("alice").ok().stdout, &["Nothing to land"]);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn of_two_racing_landings_one_starts_over_and_both_land() {
    let gated = Gated::new();
    let said = std::thread::scope(|scope| {
        let gated = &gated;
        let racers = [("alice", "bob"), ("bob", "alice")].map(|(name, other)| {
            gated.commit(name, &format!("touch {name}"));
            // Neither check ends until both have begun, so both merges are onto the same commit.
            let meet = format!(
                r#"touch "$ROOT/{name}.in"; timeout 120 sh -c 'until [ -e "$ROOT/{other}.in" ]; do sleep 0.05; done'"#
            );
            scope.spawn(move || gated.land_while(name, &meet).ok().stdout)
        });
        racers.map(|racer| racer.join().unwrap()).concat()
    });
    assert_eq!(said.matches("Starting over").count(), 1, "{said}");
    assert_eq!(said.matches("Checking test").count(), 3, "{said}");
    gated.sh(
        "origin.git",
        "git cat-file -e main:alice; git cat-file -e main:bob; agentmash gate verify main~2",
    );
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_trunk_that_keeps_moving_is_given_up_on_and_never_overwritten() {
    let gated = Gated::without_hook(&[]);
    gated.commit("alice", "echo a >a");
    let overtake = r#"cd "$ROOT/bob"; git commit -q --allow-empty -m Overtake; git push -q origin HEAD:main"#;
    let ran = gated.land_while("alice", overtake);
    assert_eq!(ran.code, Some(1));
    assert_has(&ran.stderr, &["moved during each of 5 attempts"]);
    assert_eq!(gated.sh("origin.git", "git log -6 --format=%s | grep -c Overtake"), "5");
    assert_eq!(gated.trunk(), gated.sh("bob", "git rev-parse HEAD"));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_conflict_or_a_failed_check_lands_nothing() {
    let gated = Gated::new();
    for name in ["alice", "bob"] {
        gated.commit(name, &format!("sed -i 's/^line 5$/{name}/' notes.txt"));
    }
    gated.land("bob").ok();
    gated.refuses("alice conflicts with origin/main in notes.txt", || gated.land("alice"));
    gated.commit("bob", "touch broken");
    gated.refuses("the check `test` failed", || gated.land("bob"));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_check_that_changes_the_tree_gets_no_evidence() {
    let gated = Gated::new();
    gated.commit("alice", "echo a >a");
    for change in
        ["echo b >a", "rm a", "chmod +x a", "echo b >a; git commit -qam Hide", "echo b >a; rm -rf .git"]
    {
        gated.refuses("the check `test` changed a,", || gated.land_while("alice", change));
    }
    gated.land_while("alice", "touch a left-over; mkdir -p build/x; chmod a-w build").ok();
    assert_eq!(gated.sh("origin.git", "git diff --name-only main^ main; ls -A ../tmp"), "a");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn an_interrupted_landing_cleans_up() {
    let gated = Gated::new();
    gated.commit("alice", "echo a >a");
    let signal = r#"kill -TERM "$(cat "$ROOT/pid")"; sleep 600"#;
    let script = format!("echo $$ >../pid; ROOT=$PWD/.. DURING_CHECK='{signal}' exec agentmash land");
    gated.refuses("interrupted", || gated.run("alice", &script));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn settings_change_through_a_landing_that_meets_the_old_and_the_new() {
    let gated = Gated::new();
    gated.commit("mallory", "touch m");
    gated.refuses("does not list mallory@example.com", || gated.land("mallory"));
    gated.commit("bob", &format!("rm {CONFIG}"));
    gated.refuses("would leave no usable gate", || gated.land("bob"));

    gated.commit("alice", &format!("{LIST_MALLORY}; sed -i 's/sh check.sh/test -e ready/' {CONFIG}"));
    gated.refuses("the check `test` failed", || gated.land_while("alice", "touch ready"));
    gated.commit("alice", "touch ready");
    assert_has(&gated.land("alice").ok().stdout, &["test: sh check.sh", "test: test -e ready"]);
    assert!(!gated.land("mallory").ok().stdout.contains("check.sh"));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn the_key_is_the_one_that_git_would_sign_with() {
    let gated = Gated::without_hook(&[]);
    gated.commit("alice", "touch one; git config --unset user.signingKey");
    gated.refuses("no SSH key", || gated.land("alice"));
    gated.sh("alice", "git config user.signingKey ../keys/bob");
    gated.refuses("no valid signature", || gated.land("alice"));

    let with_agent = "ssh-agent -a ../agent sh -c 'ssh-add -q ../keys/alice && agentmash land'";
    gated.sh("alice", &format!("git config user.signingKey \"key::$(cat ../keys/alice.pub)\"; {with_agent}"));
    gated.commit("alice", "touch two; git config --unset user.signingKey; rm -f ../agent");
    let with_agent = with_agent.replace("../agent", "../other-agent");
    gated.sh("alice", &format!("git config gpg.ssh.defaultKeyCommand 'ssh-add -L'; {with_agent}"));

    gated.commit("alice", "touch three");
    gated.sh(
        "alice",
        r#"printf '#!/bin/sh\necho "$2" >>~/calls\nexec ssh-keygen "$@"\n' >~/signer; chmod +x ~/signer
        git config gpg.ssh.program ~/signer; git config user.signingKey '~/../keys/alice.pub'
        git config gpg.format ssh; git config commit.gpgSign true; agentmash land
        git -c gpg.ssh.allowedSignersFile=.claude/agentmash/allowed_signers verify-commit origin/main"#,
    );
    assert_eq!(gated.sh("home", "grep -cx sign calls"), "2");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn shallow_partial_and_sha256_clones_land_from_a_linked_worktree() {
    for (init, clone) in
        [(&[][..], "--depth=1"), (&[], "--filter=blob:none"), (&["--object-format=sha256"], "")]
    {
        let gated = Gated::without_hook(init);
        gated.sh("origin.git", "git config uploadpack.allowFilter true; agentmash gate install");
        gated.sh(
            "",
            &format!(
                "git clone -q {clone} -c user.email=alice@example.com -c user.signingKey=$PWD/keys/alice \
                 file://$PWD/origin.git thin; git -C thin worktree add -q ../topic"
            ),
        );
        gated.commit("bob", "echo b >b");
        gated.land("bob").ok();
        gated.commit("topic", "echo a >a");
        gated.land_while("topic", "test -s a && test -s b && git log >/dev/null").ok();
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn the_persons_hooks_run_as_under_their_own_git() {
    let gated = Gated::new();
    gated.commit("alice", "touch a");
    gated.sh(
        "alice",
        r#"cat >.git/hooks/pre-push <<'HOOK'
#!/bin/sh
env | grep -E '^(GIT|LC)_' | sort >../hook-env
read _ new _ old
git diff --quiet $old $new -- '*.pem' || { echo No keys; exit 1; }
HOOK
        printf '#!/bin/sh\necho "$GIT_INDEX_FILE" >>"$HOME/indexes"' >.git/hooks/post-index-change
        chmod +x .git/hooks/*; git push -q --dry-run origin HEAD:main; mv ../hook-env ../own-env"#,
    );
    gated.land("alice").ok();
    gated.sh("", "diff own-env hook-env; test ! -e ~/indexes");
    gated.commit("alice", "mkdir certs; touch certs/server.pem");
    gated.refuses("No keys", || gated.land("alice"));
}
