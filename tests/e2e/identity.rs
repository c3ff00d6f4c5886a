//! One repository, one machine and one person, however each is named.

use std::path::Path;

use crate::support::{Team, World, commit_line};

#[test]
fn an_address_that_git_rewrites_leads_to_the_same_room() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "git remote add origin https://example.com/team/shop.git");
    let room = world.status(&shop)["room_ref"].clone();
    let clone = |name: &str, url: &str| {
        world.sh(
            &world.root,
            &format!("git clone -q shop tmp/{name} && git -C tmp/{name} remote set-url origin {url}"),
        );
        world.root.join("tmp").join(name)
    };

    // Until git knows what the shorthand stands for, the clone has a room of its own.
    let short = clone("short", "work:shop");
    world.teammate(&short, "alice").set_line(5, "alice");
    assert_ne!(world.status(&short)["room_ref"], room);
    world.sh(&short, "git config url.git@example.com:team/.insteadOf work: && git config url.https://other.example/.insteadOf w");
    assert_eq!(world.status(&short)["room_ref"], room);
    assert_eq!(world.holders(&shop, "notes.txt")[0]["developer"], "alice@example.com");

    let mirrored = clone("mirrored", "https://example.com/team/shop");
    world.sh(&mirrored, "git config url.https://mirror.example/.insteadOf https://example.com/");
    assert_eq!(world.status(&mirrored)["room_ref"], room);

    let stranger = clone("stranger", "work:shop");
    world.sh(&stranger, "git config url.https://other.example/.insteadOf work:");
    assert_ne!(world.status(&stranger)["room_ref"], room);
}

/// The checkout id that a change gets in namespaces that `setup` has altered.
fn id_after(world: &World, shop: &Path, setup: &str, file: &str) -> String {
    let script = format!("{setup} && agentmash status >&2 && echo new >{file} && agentmash status --json");
    let status =
        world.run(world.command("unshare", shop).args(["-rum", "sh", "-ec", &script]), b"").ok().json();
    let event = status["events"].as_array().unwrap().iter().find(|event| event["file_path"] == file).unwrap();
    event["checkout_id"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs a mount namespace; tests/run checks for one"]
fn mounted_or_renamed_a_checkout_keeps_its_id_and_on_another_machine_it_has_its_own() {
    let world = World::new();
    let shop = world.shop();
    let id = world.checkout_id(&shop);
    assert_eq!(id_after(&world, &shop, "hostname at-home", "renamed"), id);
    // The first release noted no machine.
    assert_eq!(id_after(&world, &shop, "rm -r ~/.agentmash/machines && hostname at-work", "upgraded"), id);
    let mounted = "mkdir ../mount && mount --bind . ../mount && cd ../mount";
    assert_eq!(id_after(&world, &shop, mounted, "mounted"), id);
    let copied = "cp -a ~ ../copied && export HOME=$PWD/../copied && hostname twin";
    assert_ne!(id_after(&world, &shop, copied, "copied"), id);
    if Path::new("/etc/machine-id").exists() {
        let shared = "echo 1234 >../id && mount --bind ../id /etc/machine-id && hostname other";
        assert_ne!(id_after(&world, &shop, shared, "shared"), id);
    }
}

#[test]
fn a_picked_commit_is_its_authors_everywhere() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    let picked = team.in_worktree("picked", "echo '// more' >>src/cart.ts && git commit -qam Prepare");
    let alice = team.world.teammate(&picked, "alice");
    alice.bash("git cherry-pick origin/topic && git push -q origin :topic");
    let status = team.world.status(&team.shop);
    let edits = team.world.edits(&team.shop);
    let named = [
        &team.world.holders(&team.shop, "notes.txt")[0],
        &status["unmerged"][0],
        edits.iter().find(|edit| edit["file_path"] == "notes.txt").unwrap(),
    ];
    assert_eq!(named.map(|it| &it["developer"]), ["carol@example.com"; 3]);
}

#[test]
fn a_commit_under_a_chosen_name_has_it_everywhere() {
    let team = Team::new();
    let theirs = team.in_worktree("theirs", "");
    team.world.sh(
        &theirs,
        &format!(
            "export AGENTMASH_DEV=Ann && agentmash status && {} && agentmash status",
            commit_line(5, "hers")
        ),
    );
    assert_eq!(team.world.status(&team.shop)["unmerged"][0]["developer"], "Ann");
    assert_eq!(team.world.holders(&team.shop, "notes.txt")[0]["developer"], "Ann");
}
