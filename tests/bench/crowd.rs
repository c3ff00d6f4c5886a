//! `cargo bench -- crowd [--agents N] [--files N] [--only WORD]`: how agents at work fare while one of them floods the room.
//!
//! Half of the agents share the flooded checkout, and the others have a worktree each. Hooks have their usual budget.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::cost;
use crate::support::{Session, World};
use crate::timing::{self, Sample};

/// How long a model takes to think of its next tool call. Real ones take several times as long.
const THINKING: Duration = Duration::from_millis(1000);
/// How long the agents go on after the flood's command has ended, at least.
const AFTERWARDS: Duration = Duration::from_secs(5);

/// What a hook logs when it ran out of time, gave up waiting, or had to leave part of its work undone.
const OVERRUNS: [&str; 4] = ["its budget", "keeps the room", "still recording", "had time to guard"];

/// Each flood as its name and its commands.
const FLOODS: [(&str, &[&str]); 4] = [
    ("Nothing", &[]),
    (
        "A codemod, and its commit",
        &["find lib -name '*.ts' | xargs sed -i s/legacy/modern/", "git commit -qm Codemod lib"],
    ),
    (
        "A 50 MB generated file, and its commit",
        &["seq 6400000 >data.txt", "git commit -qm Generate data.txt"],
    ),
    (
        "A generated source file just under 2 MiB, twice",
        &[
            "seq 52000 | sed 's/.*/export const entry& = { id: & };/' >table.ts",
            "seq 52000 | sed 's/.*0$/export const other& = { id: 1 };/; s/^[0-9]*$/export const entry& = { id: & };/' >table.ts",
        ],
    ),
];

struct Agent<'a> {
    session: Session<'a>,
    hooks: Vec<Sample>,
}

impl Agent<'_> {
    fn hook(&mut self, event: &str, fields: &Value) {
        for entry in self.session.entries(event, fields["tool_name"].as_str()) {
            let payload = self.session.payload(event, fields).to_string();
            self.hooks.push(timing::time(&mut self.session.command(&entry), &payload));
        }
    }

    fn tool(&mut self, name: &str, input: Value, carry_out: impl FnOnce(&Session<'_>)) {
        let fields = json!({"tool_name": name, "tool_input": input, "tool_use_id": format!("call_{}", self.hooks.len())});
        self.hook("PreToolUse", &fields);
        carry_out(&self.session);
        self.hook("PostToolUse", &fields);
        std::thread::sleep(THINKING.mul_f64(0.5 + fastrand::f64()));
    }

    fn shell(&mut self, command: &str) {
        self.tool("Bash", json!({"command": command}), |session| {
            assert!(session.command(command).status().unwrap().success(), "{command}");
        });
    }

    /// Reads, edits and tests a file of its own, again and again.
    fn work(&mut self, number: usize, is_over: &AtomicBool) {
        let file = self.session.dir.join(format!("src/part{number}.ts"));
        for round in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
            self.tool("Read", json!({"file_path": file}), |_| ());
            let [old, new] = [round, round + 1].map(|round| format!("return {round};"));
            self.tool("Edit", json!({"file_path": file, "old_string": old, "new_string": new}), |_| {
                fs::write(&file, fs::read_to_string(&file).unwrap().replacen(&old, &new, 1)).unwrap();
            });
            self.shell("sh /dev/null");
        }
    }
}

fn lay_out(world: &World, agents: usize, files: usize) -> Vec<std::path::PathBuf> {
    let shop = world.shop();
    for number in 0..files {
        let body =
            |at| format!("export function f{number}_{at}(a: number) {{\n  return legacy(a, {at});\n}}\n\n");
        fs::create_dir_all(shop.join(format!("lib/{}", number / 100))).unwrap();
        fs::write(
            shop.join(format!("lib/{}/{number}.ts", number / 100)),
            String::from_iter((0..10).map(body)),
        )
        .unwrap();
    }
    for number in 0..agents {
        let text = format!("export function part{number}() {{\n  return 0;\n}}\n");
        fs::write(shop.join(format!("src/part{number}.ts")), text).unwrap();
    }
    world.sh(&shop, "touch data.txt && git add . && git -c core.hooksPath=/dev/null commit -qm Grow && git switch -qc work");
    let top =
        |number| if number % 2 == 0 { shop.clone() } else { world.worktree(&shop, &format!("tree{number}")) };
    let tops: Vec<_> = (0..agents).map(top).collect();
    // Git reads a file in full until the index is newer than it.
    world.sh(
        &shop,
        "sleep 1; git worktree list | while read top rest; do git -C $top status -s; done; agentmash status",
    );
    tops
}

/// Whether a worker has yet to look at a file that the flood changed, or at its commit.
fn is_behind(world: &World, since: i64) -> bool {
    let sql = "SELECT min(body ->> '$.compared') < ? FROM checkouts WHERE CAST(top AS TEXT) GLOB '*/shop'";
    world.room().query_row(sql, [since], |row| row.get(0)).unwrap()
}

fn flood(name: &str, commands: &[&str], agents: usize, files: usize) {
    let mut world = World::new();
    world.env.remove("AGENTMASH_TIMEOUT_MS");
    let tops = lay_out(&world, agents, files);
    let start = |(number, top): (usize, &std::path::PathBuf)| Agent {
        session: world.teammate(top, &format!("agent{number}")),
        hooks: Vec::new(),
    };
    let mut crowd: Vec<Agent<'_>> = tops.iter().enumerate().map(start).collect();
    let (log, is_over, mut longest) = (world.room_file().with_extension("db-wal"), AtomicBool::new(false), 0);
    cost::of_the_rest();
    let (flooder, others) = crowd.split_first_mut().unwrap();
    let began = Instant::now();
    std::thread::scope(|scope| {
        let (is_over, world) = (&is_over, &world);
        for (number, agent) in (1..).zip(others) {
            scope.spawn(move || {
                std::thread::sleep(THINKING.mul_f64(3.0 * fastrand::f64()));
                agent.work(number, is_over);
            });
        }
        let flooding = scope.spawn(move || {
            for command in commands {
                std::thread::sleep(AFTERWARDS);
                flooder.shell(command);
                let ended = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
                while is_behind(world, ended) {
                    std::thread::sleep(THINKING / 4);
                }
            }
            std::thread::sleep(AFTERWARDS);
        });
        while !flooding.is_finished() {
            longest = longest.max(fs::metadata(&log).map_or(0, |found| found.len()));
            std::thread::sleep(Duration::from_millis(5));
        }
        is_over.store(true, Ordering::Relaxed);
    });
    let (background, took) = (cost::of_the_rest(), began.elapsed());
    let mut hooks: Vec<Sample> = crowd.into_iter().flat_map(|agent| agent.hooks).collect();
    hooks.sort_by_key(|hook| hook.time);
    let time = |percent: usize| hooks[(hooks.len() - 1) * percent / 100].time.as_secs_f64() * 1e3;
    let peak =
        hooks.iter().map(|hook| hook.peak_bytes as f64 / 1e6).fold(background.peak_megabytes, f64::max);
    let faults = world.log();
    let is_overrun = |line: &&str| OVERRUNS.iter().any(|it| line.contains(it));
    let overruns: Vec<&str> = faults.lines().filter(is_overrun).collect();
    println!(
        "| {name} | {:.0} s | {} | {:.0} ms | {:.0} ms | {} | {:.1} MB | {peak:.0} MB |",
        took.as_secs_f64(),
        hooks.len(),
        time(50),
        time(100),
        overruns.len(),
        longest as f64 / 1e6
    );
    overruns.iter().take(3).for_each(|line| eprintln!("{line}"));
    // They have been counted, and the next flood is still to run.
    OVERRUNS.iter().for_each(|it| world.may_race_into_fault(it));
}

pub fn run(args: &[String]) {
    let given = |flag: &str| args.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1].as_str());
    let number = |flag, default| given(flag).map_or(default, |it| it.parse().expect("a number"));
    let (agents, files) = (number("--agents", 20), number("--files", 5000));
    cost::adopt_orphans();
    println!("{agents} agents in {} checkouts of {files} source files.\n", 1 + agents / 2);
    println!("| Flood | Time | Hooks | Median | Slowest | Overruns | Longest log | Peak memory |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (name, commands) in
        FLOODS.iter().filter(|(name, _)| name.contains(given("--only").unwrap_or_default()))
    {
        flood(name, commands, agents, files);
    }
}
