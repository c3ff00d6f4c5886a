//! The server's variables and `digest`'s flags, which join nothing.

use super::privacy::is_stored;
use super::team;
use crate::support::machines::{Machine, link_in};
use crate::support::relay::Relay;

fn export(machine: &mut Machine, link: &str) {
    let (url, key) = link.split_once("/r/").unwrap();
    machine.world.set("AGENTMASH_URL", url);
    machine.world.set("AGENTMASH_ROOM", key);
}

#[test]
fn the_variables_share_the_rooms_own_repository_for_as_long_as_they_are_set() {
    let (team, _server) = team();
    let (_alice, link) = team.founder(&[]);
    let mut cloud = team.machine("cloud");
    export(&mut cloud, &link);
    cloud.session().prompt("With the variables");
    cloud.sync();
    cloud.world.env.retain(|name, _| !name.starts_with("AGENTMASH_"));
    cloud.session().prompt("Plan the party");
    cloud.session().write("party.txt", "x\n");
    assert!(cloud.run(&["sync"]).stderr.contains("has not accepted") && !is_stored(&cloud, "mash_"));
    export(&mut cloud, &link);
    cloud.session().set_line(3, "cloud");
    cloud.sync();
    let traffic = team.relay.traffic();
    assert!(
        traffic.contains("With the variables") && traffic.contains("notes.txt") && !traffic.contains("party")
    );
}

#[test]
fn the_variables_share_no_other_repository_and_replace_no_joined_room() {
    let (team, _server) = team();
    let (alice, first) = team.founder(&[]);
    let mut carol = team.machine("carol");
    export(&mut carol, &first);
    carol.sh("git init -q ../hobby; git -C ../hobby commit -q --allow-empty -m Start");
    let refused = carol.world.agentmash(&carol.world.root.join("hobby"), &["sync"]);
    assert!(refused.code == Some(1) && !team.relay.traffic().contains("carol@"), "{refused:?}");

    let second = link_in(&alice.run(&["init", "--server", &team.relay.url(), "--force"]).ok().stdout);
    alice.sh("git commit -qam 'Another room'; git push -q");
    carol.sh("git pull -q");
    carol.session().prompt("For the second room");
    assert!(carol.run(&["sync"]).stderr.contains("another room"));
    assert!(!team.relay.traffic().contains("carol@"));

    carol.run(&["join", &second]).ok();
    carol.session().prompt("After joining it");
    carol.sync();
    alice.sync();
    assert_eq!(alice.count("body LIKE '%After joining it%'"), 1);
}

#[test]
fn a_digest_from_a_server_leaves_nothing_behind() {
    let (team, _server) = team();
    let (alice, link) = team.founder(&[]);
    alice.session().prompt("Renumber the notes");
    alice.session().set_line(3, "alice");
    alice.sync();
    let ((url, key), job) = (link.split_once("/r/").unwrap(), team.machine("job"));
    assert!(job.run(&["digest", "--server", url, "--room", key]).ok().stdout.contains("alice"));
    job.session().set_line(9, "job");
    assert!(job.run(&["sync"]).stderr.contains("has not accepted"));
    assert!(!is_stored(&job, key) && !is_stored(&job, "Renumber") && !team.relay.traffic().contains("job@"));
}

#[test]
fn one_variable_connects_many_fresh_containers_and_goes_to_no_other_server() {
    let (team, server) = team();
    let (alice, _) = team.founder(&[]);
    let link = link_in(&alice.sh("agentmash secure any; agentmash invite --ci --for builds"));
    let mut jobs = ["one", "two", "three"].map(|name| team.machine(name));
    jobs.iter_mut().for_each(|job| job.world.set("AGENTMASH_ROOM", &link));
    let elsewhere = Relay::to(&server);
    jobs[0].sh(&format!(
        "sed -i 's|{}|{}|' .claude/agentmash/config.json",
        team.relay.url(),
        elsewhere.url()
    ));
    std::thread::scope(|scope| {
        for job in &jobs {
            scope.spawn(move || {
                job.session().write("built.txt", "x\n");
                job.sync();
            });
        }
    });
    alice.sync();
    assert_eq!(alice.count("kind = 'edit' AND path = 'built.txt' AND body ->> '$.developer' = 'builds'"), 3);
    assert!(elsewhere.connections() == 0 && !is_stored(&jobs[1], "mash_"));
    assert!(jobs[1].run(&["invite", "--me"]).stderr.contains("takes an admin"));
}
