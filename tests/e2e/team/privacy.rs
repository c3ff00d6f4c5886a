//! Exactly what leaves a machine.

use std::fs;

use super::team;
use crate::support::PROJECT;
use crate::support::machines::{Machine, eventually};

const SECRET: &str = "ghp_0123456789abcdefghijABCDEFGHIJ012345";

/// Whether any file under the machine's `~/.agentmash` holds the text.
pub fn is_stored(machine: &Machine, text: &str) -> bool {
    let mut grep = machine.world.command("grep", &machine.world.home);
    machine.world.run(grep.args(["-rqF", "--devices=skip", text, ".agentmash"]), b"").code == Some(0)
}

#[test]
fn no_code_no_absolute_path_and_no_secret_crosses_the_wire() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    let session = alice.session();
    alice.sh("git switch -qc payments");
    session.prompt(&format!("fix {}/src/user.ts and ~/x using token {SECRET}", alice.shop.display()));
    session.edit(
        "src/user.ts",
        "createUser(name: string)",
        "createMember(fullName: string, plantedParameter: number)",
    );
    session
        .write("src/pay.ts", &format!("export function pay() {{\n  return chargePlanted('{SECRET}');\n}}\n"));
    session.bash("echo 'plantedShellLine();' >> src/cart.ts");
    fs::write(alice.shop.join("notes.txt"), "plantedByHand\n").unwrap();
    session.prompt("commit it");
    session.bash(&format!("git add . && git commit -qm 'Pay with {SECRET}'"));
    alice.run(&["claim", "src/pay.ts", "--task", "Take payments"]).ok();
    alice.run(&["release"]).ok();
    session.end("other");
    alice.sync();

    let room = alice.world.room();
    let keys = "SELECT DISTINCT part.key FROM records, json_tree(body) part WHERE typeof(part.key) = 'text'";
    let fields: Vec<String> =
        room.prepare(keys).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    assert!(
        ["hunks", "changes", "paths", "released"].iter().all(|deep| fields.iter().any(|one| one == deep))
    );
    let page = fs::read_to_string(format!("{PROJECT}/docs/internals/privacy.md")).unwrap();
    for field in fields {
        assert!(page.contains(&format!("`{field}`")), "docs/internals/privacy.md does not name {field}");
    }

    let traffic = team.relay.traffic();
    for sent in [
        "src/user.ts",
        "src/pay.ts",
        "src/cart.ts",
        "notes.txt",
        "payments",
        "footprint",
        "Pay with [hidden]",
        "fix ./src/user.ts",
    ] {
        assert!(traffic.contains(sent), "{sent} is missing from {traffic}");
    }
    for kept in [
        "lanted",
        "fullName",
        "name: string",
        "save(user)",
        "line 1",
        &SECRET[4..],
        alice.world.root.to_str().unwrap(),
    ] {
        assert!(!traffic.contains(kept), "{kept} is in {traffic}");
    }
}

#[test]
fn a_diff_takes_both_consents_is_masked_and_is_stored_nowhere() {
    let (team, _server) = team();
    let (mut alice, bob) = team.alice_and_bob();
    // The copy of an uncommitted file would hold the text too.
    alice.world.set("AGENTMASH_COPIES", "0");
    let session = alice.session();
    let all_sent = || eventually("the edit being sent", || alice.count("server_seq <= 0") == 0);
    all_sent();
    session.set_line(1, "roomSaidNo");
    all_sent();
    alice.run(&["members", "role", "bob@example.com", "admin"]).ok();
    bob.run(&["diffs", "on"]).ok();
    alice.sync();
    // A repository's files can set an agent's environment, so the variable is no consent.
    session.clone().with("AGENTMASH_DIFFS", "1").set_line(2, "nobodyAskedAndOwnerSaidNo");
    all_sent();
    alice.run(&["diffs", "on"]).ok();
    session.clone().with("AGENTMASH_DIFFS", "0").set_line(3, "developerSaidNo");
    session.set_line(5, &format!("bothSaidYes {SECRET}"));
    all_sent();
    bob.sync();

    let traffic = team.relay.traffic();
    assert!(
        traffic.contains("bothSaidYes [hidden]") && !traffic.contains("SaidNo") && !traffic.contains(SECRET),
        "{traffic}"
    );
    assert!(!is_stored(&alice, "bothSaidYes") && !is_stored(&bob, "bothSaidYes"));
    for suffix in ["", "-wal"] {
        let bytes = fs::read(format!("{}{suffix}", team.database())).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("bothSaidYes"));
    }
}

#[test]
fn a_subject_kept_back_at_the_commit_is_not_sent_by_another_process() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    alice.sh("agentmash git-hook install");
    alice.world.settle();
    // With its worker held back, it is `status` that finds the commit.
    let running = alice.world.hold_workers();
    let script = "echo a >a.txt; git add .; AGENTMASH_HINTS=0 git commit -qm Secret
        echo b >b.txt; git add .; git commit -qm Public; agentmash status";
    assert!(alice.world.command("sh", &alice.shop).args(["-ec", script]).output().unwrap().status.success());
    drop(running);
    alice.world.settle();
    alice.sync();
    bob.sync();
    let count = |condition: &str| bob.count(&format!("kind = 'edit' AND {condition}"));
    assert_eq!(["path = 'a.txt'", "body LIKE '%Secret%'", "body LIKE '%Public%'"].map(count), [1, 0, 1]);
}

#[test]
fn nothing_of_a_nested_repository_goes_to_the_outer_ones_server() {
    let (team, _server) = team();
    let (alice, link) = team.founder(&[]);
    alice.sh("git init -q service && git -C service commit -q --allow-empty -m Start");
    let exported = [
        ("AGENTMASH_URL", team.relay.url()),
        ("AGENTMASH_ROOM", link.rsplit(['/', '#', '=']).next().unwrap().to_owned()),
    ];
    let session = exported.iter().fold(alice.session(), |session, (name, value)| session.with(name, value));
    session.write("service/planted.txt", "inner\n");
    session.write("outer.txt", "outer\n");
    alice.sync();
    assert_ne!(alice.world.run(&mut session.command("cd service && agentmash sync"), b"").code, Some(0));
    assert_eq!(alice.world.credits(&alice.shop.join("service")), ["alice planted.txt"]);
    let bob = team.member("bob", &link);
    bob.sync();
    assert!(is_stored(&bob, "outer.txt") && !is_stored(&bob, "planted"));
}
