//! Verdicts across machines: bases that a clone lacks, work that has landed, and checkouts that vanish.

mod bases;
mod landings;
mod vanished;

use serde_json::Value;

use crate::support::machines::{Fleet, Machine};
use crate::support::{Server, set_line};

/// A server and a remote, whose room Alice has made.
struct Office {
    fleet: Fleet,
    server: Server,
    link: String,
    alice: Machine,
}

impl Office {
    fn open() -> Self {
        let (fleet, server) = Fleet::on("server.db");
        let (alice, link) = fleet.founder(&[]);
        fleet.hub.sh(&fleet.hub.root, "git clone -q origin.git forge");
        Self { fleet, server, link, alice }
    }

    fn member(&self, name: &str) -> Machine {
        self.fleet.member(name, &self.link)
    }

    /// A member whose clone has nothing but the newest commit.
    fn shallow_member(&self, name: &str) -> Machine {
        let machine = self.fleet.machine(name);
        let clone = format!(
            "rm -rf shop && git clone -q --depth 1 'file://{}/origin.git' shop",
            self.fleet.hub.root.display()
        );
        machine.world.sh(&machine.world.root, &clone);
        machine.run(&["join", &self.link]).ok();
        machine
    }

    /// Runs a script on the newest trunk, in a clone where nothing reports.
    fn forge(&self, script: &str) {
        let hub = &self.fleet.hub;
        hub.sh(
            &hub.root.join("forge"),
            &format!("git fetch -q -p && git checkout -qB main origin/main\n{script}"),
        );
    }
}

/// Runs a script, and sends what comes of it.
fn does(machine: &Machine, script: &str) {
    machine.sh(&format!("{script}\nagentmash status >/dev/null && agentmash sync"));
}

/// Each holder of `notes.txt` elsewhere, as its branch and its forecast for a change to one line.
fn at_line(machine: &Machine, line: u32) -> Vec<String> {
    machine.sh(&format!("cp notes.txt ../kept && {}", set_line(line, "mine")));
    let found = machine.world.holders(&machine.shop, "notes.txt");
    machine.sh("cp ../kept notes.txt && agentmash status >/dev/null");
    let words =
        |holder: &Value| ["branch", "forecast"].map(|key| holder[key].as_str().unwrap_or("-")).join(" ");
    let mut holders: Vec<_> = found.iter().filter(|holder| holder["same_tree"] == false).map(words).collect();
    holders.sort();
    holders
}

const NOBODY: [&str; 0] = [];
