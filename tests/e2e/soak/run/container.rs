//! A container with a shallow clone, which is thrown away in mid-run and built again on the same branch.
//!
//! It works in a file of its own, since the ledger has no place for work that is lost.

use super::office::Office;
use super::processes;
use crate::support::World;

pub const DEVELOPER: &str = "container@example.com";
pub const PATH: &str = "container.txt";
const BRANCH: &str = "container";

/// The first is pushed, the second is lost with the container, and the third is written after the rebuild.
const LINES: [u32; 3] = [5, 15, 25];

fn set_line(number: u32, text: &str) -> String {
    format!("sed -i '{number}s/.*/{text}/' {PATH}")
}

pub struct Container(World);

impl Container {
    fn build(office: &Office, checkout: &str) -> Self {
        let container = Self(World::new());
        let (world, origin) = (&container.0, office.origin());
        let clone = format!("git clone -q --depth 1 --no-single-branch 'file://{}' shop", origin.display());
        let trunk = office.trunk.lock().unwrap();
        world.sh(&world.root, &format!("git config --global user.email {DEVELOPER} && {clone}"));
        drop(trunk);
        container.sh(checkout);
        office.with_server(|link| world.agentmash(&world.root.join("shop"), &["join", link]).ok());
        container
    }

    fn sh(&self, script: &str) {
        self.0.sh(&self.0.root.join("shop"), script);
    }

    fn report(&self, office: &Office) {
        office.with_server(|_| self.sh("agentmash status >/dev/null && agentmash sync"));
    }

    pub fn start(office: &Office) -> Self {
        let container = Self::build(office, &format!("git switch -qc {BRANCH}"));
        container.sh(&format!(
            "{} && git commit -qam Begin && git push -qu origin HEAD",
            set_line(LINES[0], "pushed")
        ));
        container.sh(&format!("{} && git commit -qam More", set_line(LINES[1], "lost")));
        container.report(office);
        container
    }

    pub fn rebuild(self, office: &Office) -> Self {
        self.vanish();
        office.ledger().note("container", "is rebuilt");
        let container = Self::build(office, &format!("git switch -q {BRANCH} && git fetch -q --deepen 300"));
        container.sh(&set_line(LINES[2], "afterwards"));
        container.report(office);
        office.ledger().counts.rebuilds += 1;
        container
    }

    pub fn vanish(self) {
        processes::within(&self.0.root).iter().for_each(|process| _ = process.kill());
    }
}

/// What is wrong with the container's work as a home sees it: one holder, who has all the lines but the lost one.
pub fn errors(home: &World) -> Vec<String> {
    let shop = home.root.join("shop");
    let wrong = LINES.into_iter().zip(["conflict", "clean", "conflict"]).filter_map(|(line, expected)| {
        home.sh(&shop, &set_line(line, "ours"));
        let mut holders = home.holders(&shop, PATH);
        home.sh(&shop, &format!("git checkout -q {PATH}"));
        holders.retain(|holder| holder["developer"] == DEVELOPER);
        let is_right = matches!(&holders[..], [holder] if holder["forecast"] == expected);
        (!is_right).then(|| format!("container: at line {line}, {} finds {holders:?}", shop.display()))
    });
    wrong.collect()
}
