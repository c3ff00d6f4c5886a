//! `agentmash why`

use super::{Gated, LIST_MALLORY, SIGNERS, assert_has};

#[test]
#[ignore = "needs ssh-keygen"]
fn a_plain_clone_tells_who_signed_for_which_checks() {
    let gated = Gated::new();
    gated.commit("alice", "echo a >a");
    gated.land("alice").ok();
    gated.commit("bob", &format!("sed -i /^alice/d {SIGNERS}"));
    gated.land("bob").ok();
    gated.sh("", "git clone -q --no-local origin.git plain");
    let key = gated.sh("keys", "ssh-keygen -lf alice.pub | cut -d' ' -f2");
    let told = ["Land alice", "passed  test: sh check.sh", "signer  alice@example.com", "Verified", &key];
    for name in ["plain", "origin.git"] {
        assert_has(&gated.sh(name, "agentmash why main^"), &told);
        assert_has(&gated.sh(name, "agentmash why main^^2"), &[&told[..], &["came to"]].concat());
        assert_has(&gated.sh(name, "agentmash why main"), &["signer  bob@example.com"]);
    }
    let older = gated.run("plain", "agentmash why main~2");
    assert!(older.code == Some(1) && older.stdout.contains("has no evidence"), "{older:#?}");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn evidence_that_vouches_for_itself_is_not_believed() {
    let gated = Gated::without_hook(&[]);
    gated.commit("mallory", &format!("{LIST_MALLORY}; git commit -qam List; touch m"));
    let aside = gated.craft("mallory", "HEAD^", "");
    gated.refuses("is not on origin/main", || gated.run("mallory", &format!("agentmash why {aside}")));
    let forged = gated.craft("mallory", "origin/main", "s/mallory@/alice@/");
    let ran = gated.run("mallory", &format!("git push -q origin {forged}:main; agentmash why {forged}"));
    assert!(ran.code == Some(1) && !ran.stdout.contains("passed"), "{ran:#?}");
    assert_has(&ran.stdout, &["claims  alice@example.com", "Not verified", "no valid signature"]);
}
