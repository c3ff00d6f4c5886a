//! `cargo bench -- sync [--rounds N]`: what a distant server costs a hook, and how soon an edit is seen elsewhere.

use std::time::{Duration, Instant};

use crate::speed::{Project, TARGET};
use crate::support::machines::{Fleet, eventually};
use crate::support::relay::Relay;
use crate::support::{Server, World};
use crate::timing::{Case, compare, rounds};

const ROUND_TRIPS_MS: [u64; 2] = [100, 600];

pub fn run(args: &[String]) {
    let (hub, rounds) = (World::new(), rounds(args, 100));
    hook_cost(&Server::start(&hub), rounds);
    println!(
        "\n| Round trip | From the report to the other machine: median | 90th percentile |\n|--:|--:|--:|"
    );
    for round_trip in ROUND_TRIPS_MS {
        visibility(Duration::from_millis(round_trip), rounds.min(30));
    }
}

fn hook_cost(server: &Server, rounds: usize) {
    let alone = Project::new(3000, 8, 20);
    let [near, far] = ROUND_TRIPS_MS.map(|round_trip| {
        let (project, relay) = (Project::new(3000, 8, 20), Relay::to(server));
        project.world.agentmash(&project.shop, &["init", "--server", &relay.url()]).ok();
        relay.set_round_trip(Duration::from_millis(round_trip));
        project.world.teammate(&project.shop, "first").read(TARGET);
        (project, relay)
    });
    let mut cases = [
        Case::new("`git rev-parse HEAD` (G)", |_| alone.program("git", &["rev-parse", "HEAD"])),
        Case::new("Before an edit, no server", |round| alone.pre_edit(round, "")),
        Case::new("The same, 100 ms round trip", |round| near.0.pre_edit(round, "")),
        Case::new("The same, 600 ms round trip", |round| far.0.pre_edit(round, "")),
    ];
    compare(&mut cases, rounds);
    let [_, without, near, far] = cases.map(|case| case.percentile(50));
    println!(
        "\nWith a server, the check costs {:.2} and {:.2} times as much.",
        near / without,
        far / without
    );
}

/// From just before the hook after an edit starts, until the record is in the other machine's copy.
fn visibility(round_trip: Duration, rounds: usize) {
    let (team, _server) = Fleet::on("server.db");
    let (alice, bob) = team.alice_and_bob();
    team.relay.set_round_trip(round_trip);
    let (hers, _his, copy) = (alice.session(), bob.session(), bob.world.room());
    let measure = |round: usize| {
        let path = format!("file-{round}.txt");
        let call =
            hers.begin("Write", serde_json::json!({"file_path": alice.shop.join(&path), "content": "new\n"}));
        std::fs::write(alice.shop.join(&path), "new\n").unwrap();
        eventually("the earlier records being sent", || alice.count("server_seq <= 0") == 0);
        let started = Instant::now();
        call.finish(serde_json::json!({}));
        while copy.query_row("SELECT 1 FROM records WHERE path = ?", [&path], |_| Ok(())).is_err() {
            assert!(started.elapsed() < Duration::from_secs(30), "{path} never arrived");
            std::thread::sleep(Duration::from_millis(1));
        }
        started.elapsed().as_millis()
    };
    let mut times: Vec<u128> = (0..rounds).map(measure).collect();
    times.sort_unstable();
    println!(
        "| {} ms | {} ms | {} ms |",
        round_trip.as_millis(),
        times[rounds / 2],
        times[(rounds - 1) * 9 / 10]
    );
}
