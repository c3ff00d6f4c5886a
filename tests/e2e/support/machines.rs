//! Machines, each a world of its own with a clone of one remote, around one server.

use std::path::PathBuf;

use serde_json::Value;

use super::relay::Relay;
use super::{Ran, Server, Session, World};

pub struct Machine {
    pub world: World,
    pub shop: PathBuf,
    pub name: String,
}

impl Machine {
    pub fn run(&self, args: &[&str]) -> Ran {
        self.world.agentmash(&self.shop, args)
    }

    pub fn sh(&self, script: &str) -> String {
        self.world.sh(&self.shop, script)
    }

    pub fn session(&self) -> Session<'_> {
        self.world.teammate(&self.shop, &self.name)
    }

    pub fn sync(&self) {
        self.run(&["sync"]).ok();
    }

    /// The records in this machine's copy that match an SQL condition. No command runs, so nothing catches up.
    pub fn count(&self, condition: &str) -> u32 {
        self.world
            .room()
            .query_row(&format!("SELECT count(*) FROM records WHERE {condition}"), [], |row| row.get(0))
            .unwrap()
    }

    pub fn check(&self, name: &str) -> Value {
        let checks = self.run(&["doctor", "--json"]).json()["checks"].take();
        checks.as_array().unwrap().iter().find(|check| check["name"] == name).cloned().unwrap_or_default()
    }
}

/// Waits for what a background process brings about.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    super::eventually(what, || happened().then_some(()));
}

pub struct Fleet {
    pub relay: Relay,
    /// Holds the remote, `origin.git`.
    pub hub: World,
}

impl Fleet {
    /// With a new server on `database`, behind the relay.
    pub fn on(database: &str) -> (Self, Server) {
        let hub = World::new();
        hub.recipe("shop", &[]);
        hub.sh(&hub.root, "git clone -q --bare shop origin.git");
        let server = Server::with(&hub, database, &[]);
        (Self { relay: Relay::to(&server), hub }, server)
    }

    /// The file of a server on `server.db`.
    pub fn database(&self) -> String {
        self.hub.root.join("server.db").display().to_string()
    }

    /// A new home with a fresh clone, and nothing set up.
    pub fn machine(&self, name: &str) -> Machine {
        let mut world = World::new();
        // Tests may run in a container or not, and must come out the same.
        world.set("container", "test");
        let clone = format!(
            "git config --global user.email {name}@example.com && git clone -q '{}/origin.git' shop",
            self.hub.root.display()
        );
        world.sh(&world.root, &clone);
        Machine { shop: world.root.join("shop"), world, name: name.to_owned() }
    }

    /// Alice creates the room, and pushes what `init` wrote. Gives the join link too.
    pub fn founder(&self, flags: &[&str]) -> (Machine, String) {
        let alice = self.machine("alice");
        let printed = alice.run(&[&["init", "--server", &self.relay.url()], flags].concat()).ok().stdout;
        alice.sh("git add . && git commit -qm 'Add agentmash' && git push -q");
        (alice, link_in(&printed))
    }

    pub fn member(&self, name: &str, link: &str) -> Machine {
        let machine = self.machine(name);
        machine.run(&["join", link]).ok();
        machine
    }

    pub fn alice_and_bob(&self) -> (Machine, Machine) {
        let (alice, link) = self.founder(&[]);
        (alice, self.member("bob", &link))
    }
}

#[track_caller]
pub fn link_in(printed: &str) -> String {
    printed.split_whitespace().find(|word| word.contains("/r/mash_")).expect(printed).to_owned()
}
