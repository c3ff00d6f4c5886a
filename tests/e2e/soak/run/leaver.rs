//! A member who is removed in mid-run, and keeps trying. Everyone else has to carry on without a step.
//!
//! He works in files of his own, since the ledger has no place for work that must never arrive.

use super::office::Office;
use super::processes;
use super::records::Logs;
use crate::support::World;

const DEVELOPER: &str = "dave@example.com";
pub const BEFORE: &str = "before-removal.txt";
pub const AFTER: &str = "after-removal.txt";

pub struct Leaver(World);

impl Leaver {
    /// The commit starts his sync process, which follows the server from then on.
    fn commit(&self, path: &str) {
        self.0.sh(
            &self.0.root.join("shop"),
            &format!("echo x >{path} && git add {path} && git commit -qm Add"),
        );
    }

    pub fn join(office: &Office) -> Self {
        let leaver = Self(World::new());
        let (world, trunk) = (&leaver.0, office.trunk.lock().unwrap());
        let clone =
            format!("git clone -q '{}' shop && git -C shop switch -qc leaving", office.origin().display());
        world.sh(&world.root, &format!("git config --global user.email {DEVELOPER} && {clone}"));
        drop(trunk);
        office.with_server(|_| {
            let shop = world.root.join("shop");
            world.agentmash(&shop, &["join", &office.teammates_link]).ok();
            leaver.commit(BEFORE);
            world.agentmash(&shop, &["sync"]).ok();
        });
        leaver
    }

    /// Gives each way by which he got back in.
    pub fn remove(&self, office: &Office) -> Vec<String> {
        let (admin, shop) = (&office.homes[0], self.0.root.join("shop"));
        let ways = office.with_server(|_| {
            admin.agentmash(&admin.root.join("shop"), &["members", "remove", DEVELOPER]).ok();
            self.commit(AFTER);
            let tries = [
                &["sync"][..],
                &["join", &office.teammates_link],
                &["login", "--room", "--developer", "david"],
            ];
            let worked = tries.into_iter().filter(|command| self.0.agentmash(&shop, command).code == Some(0));
            worked.map(|command| format!("removal: `{}` still works", command[0])).collect()
        });
        let mut ledger = office.ledger();
        ledger.note(DEVELOPER, "is removed");
        ledger.counts.removals += 1;
        ways
    }

    pub fn vanish(self) {
        processes::within(&self.0.root).iter().for_each(|process| _ = process.kill());
    }
}

pub fn errors(logs: &Logs) -> Vec<String> {
    let is_logged = |path| logs.server.iter().any(|entry| entry.text("file_path") == path);
    let wrong = [(BEFORE, true), (AFTER, false)].into_iter().filter(|(path, due)| is_logged(*path) != *due);
    wrong
        .map(|(path, due)| format!("removal: the server {} {path}", if due { "lacks" } else { "has" }))
        .collect()
}
