//! Each kind of bad evidence, pushed to a gated repository.

use super::{CONFIG, Gated, LIST_MALLORY, SIGNERS, assert_has};

const UNSIGNED: &str = "has no valid signature";

fn to_trunk(commit: &str) -> String {
    format!("{commit}:refs/heads/main")
}

#[test]
#[ignore = "needs ssh-keygen"]
fn absent_and_incomplete_evidence_is_refused() {
    let gated = Gated::new();
    gated.commit("alice", "echo a >a");
    gated.refuses_push("alice", "HEAD:main", "has no evidence");
    for (edit, reason) in [
        ("/Check/d", "no evidence that the check `test` passed"),
        ("s/sh check.sh/true/", "no evidence that the check `test` passed as `sh check.sh`"),
        ("s|heads/main|heads/next|", "refs/heads/next, which is another branch"),
        ("/Signer/d", "cannot be read"),
    ] {
        gated.refuses_push("alice", &to_trunk(&gated.craft("alice", "origin/main", edit)), reason);
    }
    gated.sh("alice", &format!("git push origin {}", to_trunk(&gated.craft("alice", "origin/main", ""))));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn forged_evidence_is_refused() {
    let mut gated = Gated::new();
    gated.commit("mallory", "touch broken");
    for edit in ["", "s/mallory@/alice@/"] {
        gated.refuses_push("mallory", &to_trunk(&gated.craft("mallory", "origin/main", edit)), UNSIGNED);
    }
    gated.commit("alice", "touch broken");
    let weak = gated.craft("alice", "origin/main", "s/sh check.sh/true/");
    let reword = "sed 's/\"true\"/\"sh check.sh\"/' ../statement | git commit-tree -p origin/main -p HEAD";
    gated.refuses_push(
        "alice",
        &to_trunk(&gated.sh("alice", &format!("{reword} {weak}^{{tree}}"))),
        UNSIGNED,
    );
    gated.world.set("NAMESPACE", "git");
    gated.refuses_push("alice", &to_trunk(&gated.craft("alice", "origin/main", "")), UNSIGNED);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn replayed_evidence_is_refused() {
    let gated = Gated::new();
    gated.commit("alice", "echo a >a");
    gated.land("alice").ok();
    gated.commit("mallory", "git pull -q origin main; touch broken");
    for (tree, reason) in [("HEAD", "another tree"), ("origin/main", "a merge of other commits")] {
        let copy = "git cat-file commit origin/main | sed '1,/^$/d' | git commit-tree -p origin/main -p HEAD";
        let replay = gated.sh("mallory", &format!("{copy} {tree}^{{tree}}"));
        gated.refuses_push("mallory", &to_trunk(&replay), reason);
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_push_cannot_excuse_itself() {
    let gated = Gated::new();
    gated.commit("mallory", LIST_MALLORY);
    gated.refuses_push("mallory", &to_trunk(&gated.craft("mallory", "origin/main", "")), UNSIGNED);

    gated.commit("alice", &format!("sed -i 's/sh check.sh/true/' {CONFIG}"));
    let weakened = gated.craft("alice", "origin/main", "s/sh check.sh/true/");
    gated.refuses_push("alice", &to_trunk(&weakened), "passed as `sh check.sh`");
    gated.refuses_push("alice", &to_trunk(&gated.craft("alice", "origin/main", "")), "passed as `true`");

    for wreck in [format!("rm {CONFIG}"), format!("echo {{}} >{CONFIG}"), format!("echo >{SIGNERS}")] {
        gated.commit("bob", &format!("git reset -q --hard origin/main; {wreck}"));
        gated.refuses_push("bob", "HEAD:main", "has no evidence");
        gated.refuses_push("bob", &to_trunk(&gated.craft("bob", "origin/main", "")), "no usable gate");
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_replace_ref_does_not_change_who_is_listed() {
    let gated = Gated::new();
    gated.commit("mallory", LIST_MALLORY);
    let replace =
        format!("$(git rev-parse HEAD:{SIGNERS}):refs/replace/$(git rev-parse origin/main:{SIGNERS})");
    gated.sh("mallory", &format!("git push origin {replace}"));
    assert_has(&gated.sh("origin.git", &format!("git show main:{SIGNERS}")), &["mallory"]);
    gated.refuses_push("mallory", &to_trunk(&gated.craft("mallory", "origin/main", "")), UNSIGNED);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn every_new_commit_on_trunks_line_needs_evidence() {
    let gated = Gated::new();
    gated.commit("alice", "echo a >a; git add a; git commit -qm Unchecked; echo b >b");
    gated.refuses_push("alice", &to_trunk(&gated.craft("alice", "HEAD^", "")), "has no evidence");
    let first = gated.craft("alice", "origin/main", "");
    gated.commit("alice", "echo c >c");
    let second = gated.craft("alice", &first, "");
    let pushed = gated.run("alice", &format!("git push origin {}", to_trunk(&second))).ok();
    assert_eq!(pushed.stderr.matches("passed the gate, signed by alice@example.com").count(), 2);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_signer_counts_from_the_next_push_and_stops_counting_at_once() {
    let gated = Gated::new();
    gated.commit("alice", &format!("{LIST_MALLORY}; sed -i /^bob/d {SIGNERS}"));
    let listing = gated.craft("alice", "origin/main", "");
    gated.sh("alice", &format!("git push origin {listing}:refs/heads/listing"));
    for name in ["mallory", "bob"] {
        gated.commit(name, &format!("git fetch -q; touch {name}"));
        gated.refuses_push(name, &to_trunk(&gated.craft(name, &listing, "")), UNSIGNED);
    }
    gated.sh("alice", &format!("git push origin {}", to_trunk(&listing)));
    gated.land("mallory").ok();
}

#[test]
#[ignore = "needs ssh-keygen"]
fn trunk_is_never_deleted_rewound_or_reached_by_another_name() {
    let gated = Gated::new();
    gated.refuses_push("alice", ":main", "cannot be deleted");
    gated.refuses_push("alice", "+HEAD^:main", "never rewound");
    gated.commit("alice", "git reset -q --hard HEAD^; echo a >a");
    gated.sh("alice", "git merge -q origin/main");
    gated.refuses_push("alice", "HEAD:main", "was not made on top of trunk's");
    gated.sh(
        "origin.git",
        "git symbolic-ref refs/heads/master refs/heads/main; git config core.ignoreCase true",
    );
    gated.refuses_push("alice", "HEAD:master", "the gate of refs/heads/main refuses");
    gated.refuses_push("alice", "HEAD:refs/heads/MAIN", "is gated");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn unreadable_settings_or_no_way_to_verify_close_trunk() {
    let gated = Gated::new();
    gated.commit("alice", "echo a >a");
    gated.sh("origin.git", "git config gpg.ssh.program ./absent");
    gated.refuses("could not start ./absent", || gated.land("alice"));
    gated.sh("origin.git", "git config --unset gpg.ssh.program");
    gated.commit("bob", &format!("echo '{{' >{CONFIG}"));
    gated.sh("origin.git", "git fetch -q ../bob bob:main");
    gated.sh("alice", "git fetch -q");
    gated.refuses_push("alice", &to_trunk(&gated.craft("alice", "origin/main", "")), "not valid JSON");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn verify_judges_a_push_in_a_clone_as_the_hook_would() {
    let gated = Gated::without_hook(&[]);
    let before = gated.trunk();
    gated.commit("alice", "echo a >a");
    gated.land("alice").ok();
    let verify = format!("git pull -q; agentmash gate verify {before}");
    gated.sh("", "git clone -q origin.git ci");
    assert_has(&gated.sh("ci", &verify), &["passed the gate, signed by alice@example.com"]);
    gated.commit("bob", "git pull -q origin main; echo b >b");
    gated.sh("bob", "git push -q origin HEAD:main");
    gated.refuses("has no evidence", || gated.run("ci", &verify));
    gated.refuses("there is no commit", || gated.run("ci", "agentmash gate verify nowhere"));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn an_expired_or_revoked_key_is_refused_whatever_date_its_commit_has() {
    let mut gated = Gated::new();
    gated.commit("alice", &format!("sed -i 's/^bob@example.com/& valid-before=\"20200101\"/' {SIGNERS}"));
    gated.land("alice").ok();
    gated.sh("origin.git", "git config gpg.ssh.revocationFile ../keys/alice.pub");
    gated.world.set("GIT_COMMITTER_DATE", "2019-01-01T00:00:00Z");
    for name in ["alice", "bob"] {
        gated.commit(name, &format!("git fetch -q; touch {name}"));
        gated.refuses_push(name, &to_trunk(&gated.craft(name, "origin/main", "")), UNSIGNED);
    }
}
