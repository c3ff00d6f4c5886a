//! What a person kept back is not sent later, by any process or in any copy of the commit.

use std::fs;

use super::team;
use crate::support::machines::{Fleet, Machine};

const OFF: &str = "export AGENTMASH_DISABLE=1";

/// Does some open work and sends all that is due, of which nothing may hold one of the `secrets`.
#[track_caller]
fn assert_kept_back(team: &Fleet, machine: &Machine, secrets: &[&str]) {
    let marker = format!("open{}.txt", team.relay.traffic().len());
    machine.session().write(&marker, "open\n");
    machine.sync();
    let traffic = team.relay.traffic();
    assert!(traffic.contains(&marker), "open work was not sent");
    for secret in secrets {
        assert!(!traffic.contains(secret), "{secret} is in {traffic}");
    }
}

#[test]
fn a_commit_made_while_off_stays_back_through_an_amend_a_rebase_a_pick_and_a_revert() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    alice.sh(&format!(
        "{OFF}; git switch -qc aside; echo terms >offer.md; echo 'export function buyOut() {{}}' >>src/user.ts
         git add .; git commit -qm 'Draft the takeover'; git switch -q main"
    ));
    let secrets = ["offer.md", "src/user.ts", "buyOut", "takeover"];
    assert_kept_back(&team, &alice, &[&secrets[..], &["aside"]].concat());
    for step in [
        "git add .; git commit -qm Onwards; git switch -q aside; echo more >>offer.md; git commit -qa --amend --no-edit",
        "git rebase -q main",
        "git switch -qc picked main; git cherry-pick -x aside",
        "git revert --no-edit HEAD",
    ] {
        alice.sh(step);
        assert_kept_back(&team, &alice, &secrets);
    }
    assert!(
        team.relay.traffic().contains("Onwards") && alice.count("path = 'offer.md' AND kind = 'edit'") > 0
    );
}

#[test]
fn an_agents_work_while_off_stays_back_and_is_still_protected_here() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    let off = alice.world.session(&alice.shop, "off").with("AGENTMASH_DISABLE", "1");
    off.write("plan.md", "layoffs\n");
    off.bash("echo 'export const severance = 1;' >>src/cart.ts");
    // Nothing that is switched on sees these files before the stash takes them away.
    alice.sh("git stash -qu");
    off.set_line(3, "off");
    let secrets = ["plan.md", "src/cart.ts", "severance", "notes.txt"];
    assert_kept_back(&team, &alice, &secrets);
    alice.sh("git stash pop -q");
    assert_kept_back(&team, &alice, &secrets);
    alice.session().bash("git checkout -- notes.txt").refuses(&["notes.txt"]);
    alice.sh("git add .; git commit -qm Everything");
    assert_kept_back(&team, &alice, &secrets);
    assert!(team.relay.traffic().contains("Everything"));
}

#[test]
fn withheld_work_stays_back_when_its_file_is_moved() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    let off = alice.world.session(&alice.shop, "off").with("AGENTMASH_DISABLE", "1");
    off.write("plan.ts", "export function dismiss() {}\n");
    off.bash(
        "echo 'export function buyOut() {}' >offer.ts; echo 'export const severance = 1;' >>src/cart.ts",
    );
    off.bash("git add offer.ts src/cart.ts; git commit -qm Takeover");
    let secrets = ["plan.ts", "dismiss", "offer.ts", "buyOut", "severance"];
    assert_kept_back(&team, &alice, &secrets);
    assert!(!alice.session().bash("mv plan.ts src/plan.ts").refused);
    alice.sh("git mv offer.ts src; git mv src/cart.ts src/basket.ts; git commit -qm Move");
    assert_kept_back(&team, &alice, &secrets);

    alice.sh("git push -q origin HEAD; git mv src/offer.ts src/public.ts; git commit -qm Rename");
    alice.sync();
    assert!(team.relay.traffic().contains("src/public.ts"));
}

#[test]
fn a_file_switches_off_as_well_even_if_nothing_ran_meanwhile() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    alice.sh("sleep 0.1; echo AGENTMASH_DISABLE=1 >.claude/agentmash/.env; echo x >unseen.md; rm .claude/agentmash/.env");
    assert_kept_back(&team, &alice, &["unseen.md"]);
    alice.sh("echo AGENTMASH_DISABLE=1 >.env; echo x >offer.md; git add offer.md; git commit -qm Takeover; rm .env");
    assert_kept_back(&team, &alice, &["offer.md", "Takeover"]);
    alice.sh("echo x >by-hand.md");
    alice.sync();
    assert!(team.relay.traffic().contains("by-hand.md"));
}

#[test]
fn open_work_beside_withheld_lines_is_sent_bare_until_they_are_pushed() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    alice.run(&["diffs", "on"]).ok();
    alice.sh(&format!(
        "{OFF}; git switch -qc aside; echo 'export function buyOut() {{}}' | tee -a src/user.ts >src/offer.ts
         git add .; git commit -qm Takeover"
    ));
    let hers = alice.session();
    hers.edit("src/user.ts", "createUser(name: string)", "createUser(planted: string)");
    hers.clone()
        .with("AGENTMASH_DIFFS", "0")
        .write("src/page.ts", "import { buyOut } from './offer';\nbuyOut();\n");
    assert_kept_back(&team, &alice, &["buyOut", "planted", "offer.ts"]);
    assert_eq!(bob.world.holders(&bob.shop, "src/user.ts")[0]["forecast"], "unknown");

    alice.sh("git push -q origin aside");
    hers.edit("src/user.ts", "planted", "title");
    alice.sync();
    bob.sync();
    assert_eq!(bob.count("path = 'src/user.ts' AND kind = 'edit' AND body LIKE '%hunks%'"), 1);
}

#[test]
fn an_unhinted_subject_stays_back_in_every_copy_of_its_commit() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    alice.sh("git switch -qc fix; echo 1 >fix.txt; git add .; AGENTMASH_HINTS=0 git commit -qm 'Close the embargoed hole'
        echo 2 >fix.txt; git commit -qa --amend --no-edit
        echo 3 >fix.txt; git commit -qa --fixup HEAD
        git switch -qc picked main; git cherry-pick -x fix~; git revert --no-edit HEAD");
    assert_kept_back(&team, &alice, &["embargoed"]);

    alice.sh("agentmash git-hook uninstall; echo 1 >late.txt; git add .; AGENTMASH_HINTS=0 git commit -qm Unwitnessed
        agentmash git-hook install; echo 2 >late.txt; git commit -qa --amend --no-edit");
    assert_kept_back(&team, &alice, &["Unwitnessed"]);
    assert!(["fix.txt", "late.txt"].iter().all(|name| team.relay.traffic().contains(name)));
}

#[test]
fn nothing_typed_or_changed_before_a_join_follows_later() {
    let (team, _server) = team();
    let (_alice, link) = team.founder(&[]);
    let bob = team.machine("bob");
    let his = bob.session();
    his.prompt("Word my resignation");
    his.write("letter.txt", "x\n");
    bob.sh(
        "echo x >>src/cart.ts; echo x >unfound.txt; git add unfound.txt; git commit -qm Earlier; sleep 0.1",
    );
    bob.run(&["join", &link]).ok();
    his.subagent("helper").set_line(3, "bob");
    his.prompt("yes");
    his.set_line(9, "bob");
    bob.sh("git commit -qm Notes notes.txt; git switch -qc next");
    assert_kept_back(&team, &bob, &["resignation", "letter.txt", "src/cart.ts", "unfound.txt", "Earlier"]);
    his.prompt("Number the notes again");
    bob.sync();
    assert!(team.relay.traffic().contains("Number the notes again"));
}

#[test]
fn an_amend_does_not_send_a_subject_from_before_a_join() {
    let (team, _server) = team();
    let (_alice, link) = team.founder(&[]);
    let bob = team.machine("bob");
    bob.sh("agentmash git-hook install; echo 1 >letter.txt; git add letter.txt; git commit -qm Resignation; sleep 0.1");
    bob.run(&["join", &link]).ok();
    bob.sh("echo 2 >letter.txt; git commit -q --amend --no-edit letter.txt");
    assert_kept_back(&team, &bob, &["Resignation"]);
    assert!(team.relay.traffic().contains("letter.txt"));
}

#[test]
fn a_digest_for_a_chat_leaves_withheld_work_out() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    alice.session().set_line(3, "alice");
    alice.sh(&format!("{OFF}; git switch -qc takeover; mkdir offers; echo x >offers/a.md; git add offers; git commit -qm Bid"));
    assert!(alice.run(&["digest"]).ok().stdout.contains("offers"));
    let body = alice.run(&["digest", "--to", "slack", "--dry-run"]).ok().stdout;
    assert!(body.contains("alice") && !body.contains("offers") && !body.contains("takeover"), "{body}");
}

#[test]
fn the_personal_env_is_never_staged() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    let (bob, write) = (team.machine("bob"), "echo AGENTMASH_HINTS=0 >.claude/agentmash/.env");
    assert_eq!(bob.sh(&format!("{write}; git add -A; git status --porcelain")), "");
    fs::remove_file(alice.shop.join(".claude/agentmash/.gitignore")).unwrap();
    let staged = alice.sh(&format!("{write}; agentmash status >&2; git add -A; git status --porcelain"));
    assert_eq!(staged, "D  .claude/agentmash/.gitignore");
}
