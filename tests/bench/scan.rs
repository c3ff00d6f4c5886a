//! `cargo bench -- scan [--rounds N]`: `agentmash scan` on 20,000 commits, beside git's own listing of them.

use crate::support::{World, binary};
use crate::timing::{Case, compare, rounds, time};

const COMMITS: u64 = 20_000;

pub fn run(args: &[String]) {
    let world = World::new();
    world.recipe("long-history", &[&COMMITS.to_string()]);
    let dir = world.root.join("history");
    let git = |args: &[&str]| time(world.command("git", &dir).args(args), "");
    let scan = |args: &[&str]| {
        let sample = time(world.command(binary(), &dir).args(["scan", "--json"]).args(args), "");
        let report: serde_json::Value = serde_json::from_str(&sample.stdout).unwrap();
        let read = ["commits", "merges"].map(|part| report[part]["total"].as_u64().unwrap());
        assert_eq!(read[0] + read[1], COMMITS);
        sample
    };
    let mut cases = [
        Case::new("`git log` (G)", |_| git(&["log"])),
        Case::new("`git log --name-only`", |_| git(&["log", "--name-only"])),
        Case::new("`agentmash scan --no-merges`", |_| scan(&["--no-merges"])),
        Case::new("`agentmash scan`, replaying 400 merges", |_| scan(&[])),
    ];
    compare(&mut cases, rounds(args, 5));
    let [plain, with_files, scan, _] = cases.map(|case| case.percentile(50));
    println!(
        "\n{COMMITS} commits take {:.2} s without the replay: {:.1} times `git log`, and {:.2} times `git log --name-only`.",
        scan / 1000.0,
        scan / plain,
        scan / with_files
    );
}
