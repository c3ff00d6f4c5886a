//! Putting the gate in a bare repository, and taking it out.

use super::{Gated, assert_has};

const INSTALL: &str = "agentmash gate install";

#[test]
#[ignore = "needs ssh-keygen"]
fn an_existing_hook_keeps_its_input_its_name_and_its_veto() {
    let gated = Gated::without_hook(&[]);
    let own = "#!/bin/sh\n[ -n \"$BASH\" ] || exec bash \"$0\"\ncat >\"$(basename \"$0\").input\"\ntest ! -e closed\n";
    std::fs::write(gated.dir("origin.git/hooks/pre-receive"), own).unwrap();
    gated.sh("origin.git", "chmod +x hooks/pre-receive");
    for _ in 0..2 {
        assert_has(&gated.sh("origin.git", INSTALL), &["guards refs/heads/main", "pre-receive.local"]);
    }
    let before = gated.trunk();
    gated.commit("alice", "echo a >a");
    let landing = gated.craft("alice", "origin/main", "");
    gated.sh("alice", &format!("git push -q origin {landing}:main {landing}:refs/heads/side"));
    assert_eq!(
        std::fs::read_to_string(gated.dir("origin.git/pre-receive.input")).unwrap(),
        format!("{before} {landing} refs/heads/main\n{} {landing} refs/heads/side\n", "0".repeat(40))
    );
    gated.sh("origin.git", "touch closed");
    gated.commit("alice", "echo b >b");
    gated.refuses("pre-receive hook declined", || gated.land("alice"));

    gated.sh(
        "origin.git",
        "agentmash gate uninstall; agentmash gate uninstall; test ! -e hooks/pre-receive.local",
    );
    assert_eq!(std::fs::read_to_string(gated.dir("origin.git/hooks/pre-receive")).unwrap(), own);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_missing_program_closes_trunk_and_no_other_branch() {
    let gated = Gated::new();
    gated.commit("alice", "echo a >a");
    gated.sh(
        "origin.git",
        "sed -i \"s|^agentmash_program=.*|agentmash_program='$PWD/gone'|\" hooks/pre-receive",
    );
    gated.refuses("gone is missing", || gated.land("alice"));
    let others = "git push -q origin HEAD:main2 HEAD:refs/tags/main; git push -q origin +HEAD^:main2; \
                  git push -q origin :main2 :refs/tags/main";
    assert_eq!(gated.run("alice", others).ok().stderr, "");
    gated.sh("origin.git", INSTALL);
    gated.land("alice").ok();
}

#[test]
#[ignore = "needs ssh-keygen"]
fn the_gate_is_installed_only_where_it_can_work() {
    let gated = Gated::without_hook(&[]);
    let refused = |name, script: &str, reason| gated.refuses(reason, || gated.run(name, script));
    refused("alice", INSTALL, "not a bare repository");
    refused("origin.git", &format!("git branch old main^; {INSTALL} --trunk old"), "has no usable gate");
    refused("origin.git", &format!("{INSTALL} --trunk absent"), "there is no refs/heads/absent");
    refused(
        "origin.git",
        &format!("git config core.hooksPath ../common-hooks; {INSTALL}"),
        "outside the repository",
    );
    gated.sh(
        "origin.git",
        "git config --unset core.hooksPath; test ! -e hooks/pre-receive; test ! -e ../common-hooks",
    );
    refused("origin.git", &format!("touch hooks/pre-receive hooks/pre-receive.local; {INSTALL}"), "is taken");
    gated
        .sh("origin.git", &format!("rm hooks/pre-receive*; {INSTALL}; echo 'echo mine' >>hooks/pre-receive"));
    refused("origin.git", "agentmash gate uninstall", "has been edited");
    refused("origin.git", INSTALL, "has been edited");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn another_branch_can_be_trunk_and_uninstalling_opens_it() {
    let gated = Gated::without_hook(&[]);
    gated.sh("", "git -C origin.git branch next; agentmash --repo origin.git gate install --trunk next");
    gated.commit("alice", "echo a >a");
    gated.refuses_push("alice", "HEAD:next", "has no evidence");
    let before = gated.trunk();
    assert_has(&gated.sh("alice", "AGENTMASH_TRUNK=next agentmash land"), &["Landed alice on origin/next"]);
    assert_eq!(gated.trunk(), before);
    gated.sh("origin.git", "agentmash gate uninstall");
    gated.sh("alice", "git push -q origin +HEAD:next");
}
