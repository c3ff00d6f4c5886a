//! Runs every command of docs/team.md, in order, behind a proxy that speaks TLS.
//!
//! Each block's first line says whose machine it is for. A word in capitals stands for what an earlier one printed.

use std::collections::BTreeMap;
use std::fs;

use super::https::proxy;
use crate::support::machines::{Fleet, Machine, link_in};
use crate::support::{PROJECT, Server};

#[test]
#[ignore = "needs OpenSSL, which tests/run installs"]
fn the_guide_to_rolling_out_works_as_written() {
    let guide = fs::read_to_string(format!("{PROJECT}/docs/team.md")).unwrap();
    // The guide starts a server of its own.
    let (mut team, _) = Fleet::on("unused.db");
    let (mut server, mut machines) = (None::<Server>, BTreeMap::<&str, Machine>::new());
    let (mut words, mut printed) = (BTreeMap::<&str, String>::new(), String::new());
    for block in guide.split("```sh\n# ").skip(1) {
        let (place, script) = block.split("```").next().unwrap().split_once('\n').unwrap();
        let script =
            words.iter().fold(script.to_owned(), |script, (word, value)| script.replace(word, value));
        let root = &team.hub.root.clone();
        let hub = &mut team.hub;
        let said = match (place, script.split_once("agentmash serve --database ")) {
            ("The server", Some((before, arguments))) => {
                let token = hub.sh(root, &format!("{before}printenv AGENTMASH_ADMIN_TOKEN"));
                hub.set("AGENTMASH_ADMIN_TOKEN", &token);
                let arguments: Vec<&str> = arguments.split_whitespace().collect();
                let started = server.insert(Server::with(hub, arguments[0], &arguments[1..]));
                words
                    .insert("https://mash.example.com", format!("https://127.0.0.1:{}", proxy(hub, started)));
                words.insert("=TOKEN", format!("={token}"));
                String::new()
            }
            ("The server", None) => hub.sh(root, &script),
            ("The server, stopped", _) => {
                server.as_mut().unwrap().stop();
                let said = hub.sh(root, &script);
                server.as_mut().unwrap().resume();
                said
            }
            _ => {
                let name = place.split(['\'', ' ']).next().unwrap().to_lowercase();
                let machine = machines.entry(place).or_insert_with(|| team.machine(&name));
                machine.world.set("SSL_CERT_FILE", root.join("ours.pem"));
                machine.sh(&script)
            }
        };
        if said.contains("/r/mash_") {
            words.insert("LINK", link_in(&said));
        }
        printed += &said;
    }
    assert_eq!(
        guide.matches("```sh").count(),
        guide.matches("```sh\n# ").count(),
        "a block names no machine"
    );

    for said in
        ["as bob@example.com, with the role member", "Removed bob@example.com", "remove  alice@example.com"]
    {
        assert!(printed.contains(said), "no {said} in {printed}");
    }
    for gone in ["Bob", "Bob's desktop"] {
        assert!(machines[gone].run(&["sync"]).stderr.contains("you were removed"));
    }
    let (alice, carol) = (&machines["Alice"], &machines["Carol"]);
    carol.sh("agentmash claim notes.txt -m 'After the restore'; agentmash rotate");
    assert_eq!(alice.world.status(&alice.shop)["claims"][0]["developer"], "carol@example.com");
    assert!(!super::privacy::is_stored(&machines["A job"], "mash_"));
}
