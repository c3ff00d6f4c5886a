//! `load [--rooms 100] [--followers 10] [--rate 2000] [--seconds 20] [--only sqlite|postgres] [--pages 0]`
//!
//! Servers on loopback take records at a steady rate, one to a request, and push each to every follower of its
//! room. A record's latency runs from when it was due to be sent, so a server that falls behind cannot hide that
//! by slowing the sender. The same is then run with a tenth of the rooms and a tenth of the rate.
//!
//! Every follower and writer has a member's own credential. With `--pages`, the first room starts with 200,000 records,
//! and that many pages keep loading it as a browser would.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::support::{Api, Postgres, Server, World};

const RECORDS_UNDER_PAGES: i64 = 200_000;

/// Records of the first second are delivered and counted, but not timed.
const WARM_UP: Duration = Duration::from_secs(1);
/// How long after the last record was due the run waits for what is missing.
const PATIENCE: Duration = Duration::from_secs(30);
/// Each room's records come from this many connections in turn, as from so many machines.
const WRITERS: u64 = 4;

#[derive(Clone, Copy)]
struct Load {
    rooms: u64,
    /// In each room.
    followers: u64,
    /// Records a second, in all rooms together.
    rate: u64,
    seconds: u64,
    pages: u64,
}

impl Load {
    fn records(self) -> u64 {
        self.rate * (self.seconds + WARM_UP.as_secs())
    }

    /// When the record with this number is to be sent. It goes to room `number % rooms`.
    fn due(self, number: u64) -> Duration {
        Duration::from_micros(number * 1_000_000 / self.rate)
    }
}

#[derive(Default)]
struct Tally {
    acknowledged: Vec<Duration>,
    delivered: Vec<Duration>,
    deliveries: u64,
    refused: u64,
}

#[derive(Clone)]
struct Run {
    load: Load,
    start: Instant,
    tally: Arc<Mutex<Tally>>,
}

impl Run {
    fn latency(&self, number: u64) -> Option<Duration> {
        let due = self.load.due(number);
        (due >= WARM_UP).then(|| self.start.elapsed().saturating_sub(due))
    }
}

pub fn run(args: &[String]) {
    let given = |name: &str| args.iter().position(|arg| arg == name).map(|at| args[at + 1].as_str());
    let number = |name: &str, default: u64, most: u64| {
        let number = given(name).map_or(Some(default), |text| text.parse().ok());
        number
            .filter(|number| (1..=most).contains(number))
            .unwrap_or_else(|| panic!("{name} takes 1 to {most}"))
    };
    let full = Load {
        rooms: number("--rooms", 100, 200),
        followers: number("--followers", 10, 20),
        rate: number("--rate", 2000, 10_000),
        seconds: number("--seconds", 20, 120),
        pages: given("--pages").map_or(0, |_| number("--pages", 0, 100)),
    };
    let tenth = Load { rooms: full.rooms.div_ceil(10), rate: full.rate.div_ceil(10), ..full };
    let files = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let _ = rustix::process::setrlimit(
        rustix::process::Resource::Nofile,
        rustix::process::Rlimit { current: files.maximum, ..files },
    );
    println!(
        "| Database | Followers | Records/s | Delivered p50 | p99 | max | Acknowledged p99 | Lost | Refused | Peak memory | CPU | Page load p50 |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|---|---|");
    for database in
        ["sqlite", "postgres"].into_iter().filter(|name| given("--only").is_none_or(|only| only == *name))
    {
        measure(database, full);
        measure(database, tenth);
    }
}

fn measure(database: &str, load: Load) {
    let (world, postgres) = (World::new(), (database == "postgres").then(Postgres::start));
    let start = |database: &str| {
        Server::with(&world, database, &["--rate-scale", "100", "--max-connections", "8192"])
    };
    let servers = match &postgres {
        Some(postgres) => vec![start(&postgres.url()), start(&postgres.url())],
        None => vec![start("server.db")],
    };
    let members = load.followers.max(crate::reads::MEMBERS);
    let rooms: Vec<_> = (0..load.rooms).map(|_| servers[0].company(members)).collect();
    let headers = |(room, tokens): &(Api, Vec<String>)| {
        let of_member = |token| {
            format!(
                "x-agentmash-room: {}\r\nx-agentmash-token: {token}\r\nx-agentmash-hooks: 1.0.0",
                room.key()
            )
        };
        tokens.iter().map(of_member).collect()
    };
    let keys: Vec<Vec<String>> = rooms.iter().map(headers).collect();
    let backlog = if load.pages > 0 { RECORDS_UNDER_PAGES } else { 0 };
    crate::reads::fill(&rooms[0].0, &rooms[0].1, backlog);
    let addresses: Vec<&str> =
        servers.iter().map(|server| server.url.trim_start_matches("http://")).collect();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let is_over = AtomicBool::new(false);
    let ((mut tally, cores), mut loads) = std::thread::scope(|scope| {
        let pages: Vec<_> = (0..load.pages).map(|_| scope.spawn(|| watch(&rooms[0].0, &is_over))).collect();
        let driven = runtime.block_on(drive(load, &keys, backlog, &addresses, &servers));
        is_over.store(true, Ordering::Relaxed);
        (driven, Vec::from_iter(pages.into_iter().flat_map(|page| page.join().unwrap())))
    });

    let memory: Vec<String> =
        servers.iter().map(|server| format!("{} MB", peak_kilobytes(server) / 1024)).collect();
    println!(
        "| {} | {} in {} rooms | {} | {} | {} | {} | {} | {} | {} | {} | {cores:.2} cores | {} |",
        if postgres.is_some() { "PostgreSQL, two servers" } else { "SQLite" },
        load.rooms * load.followers,
        load.rooms,
        load.rate,
        percentile(&mut tally.delivered, 50),
        percentile(&mut tally.delivered, 99),
        percentile(&mut tally.delivered, 100),
        percentile(&mut tally.acknowledged, 99),
        load.records() * load.followers - tally.deliveries,
        tally.refused,
        memory.join(" + "),
        percentile(&mut loads, 50),
    );
}

/// Loads a room that never rests at the pace of the page's own script, and gives how long each load took.
fn watch(room: &Api, is_over: &AtomicBool) -> Vec<Duration> {
    let (page, mut loads) = (room.at(&room.url), Vec::new());
    while !is_over.load(Ordering::Relaxed) {
        let began = std::time::Instant::now();
        assert_eq!(page.get(&format!("/r/{}?part=snapshot", room.key())).status, 200);
        loads.push(began.elapsed());
        std::thread::sleep((2 * began.elapsed()).clamp(Duration::from_millis(250), Duration::from_secs(5)));
    }
    loads
}

/// Gives the tally, and how many cores the servers kept busy.
async fn drive(
    load: Load,
    keys: &[Vec<String>],
    backlog: i64,
    addresses: &[&str],
    servers: &[Server],
) -> (Tally, f64) {
    let connect = async |index: u64| {
        let stream = TcpStream::connect(addresses[index as usize % addresses.len()]).await.unwrap();
        stream.set_nodelay(true).unwrap();
        BufReader::new(stream)
    };
    let (mut followers, mut writers) = (Vec::new(), Vec::new());
    for (room, keys) in (0..).zip(keys) {
        let after = if room == 0 { backlog } else { 0 };
        for (index, key) in (0..load.followers).zip(keys) {
            let mut stream = connect(room + index).await;
            let request =
                format!("GET /api/v1/log?follow=1&after={after} HTTP/1.1\r\nhost: bench\r\n{key}\r\n\r\n");
            stream.write_all(request.as_bytes()).await.unwrap();
            assert_eq!(head(&mut stream).await.map(|(ok, _)| ok), Some(true), "a follower was refused");
            followers.push(stream);
        }
    }
    for (room, keys) in (0..).zip(keys) {
        for (index, key) in (0..WRITERS).zip(keys) {
            writers.push((connect(room + index).await, key.clone(), room + index * load.rooms));
        }
    }
    let run = Run { load, start: Instant::now() + Duration::from_millis(200), tally: Arc::default() };
    let busy = || servers.iter().map(cpu_seconds).sum::<f64>();
    let before = busy();
    followers.into_iter().for_each(|stream| drop(tokio::spawn(follow(stream, run.clone()))));
    writers
        .into_iter()
        .for_each(|(stream, key, first)| drop(tokio::spawn(write(stream, key, first, run.clone()))));
    let all_delivered = async {
        while run.tally.lock().unwrap().deliveries < load.records() * load.followers {
            sleep(Duration::from_millis(20)).await;
        }
    };
    let _ = timeout(load.due(load.records()) + PATIENCE, all_delivered).await;
    let cores = (busy() - before) / run.start.elapsed().as_secs_f64();
    (std::mem::take(&mut run.tally.lock().unwrap()), cores)
}

/// Reads an answer's head, and gives whether it is a 200 and the length of its body.
async fn head(stream: &mut BufReader<TcpStream>) -> Option<(bool, usize)> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        stream.read_line(&mut head).await.ok().filter(|read| *read > 0)?;
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    Some((head.starts_with("HTTP/1.1 200"), length.unwrap_or(0)))
}

async fn write(mut stream: BufReader<TcpStream>, key: String, first: u64, run: Run) -> Option<()> {
    for number in (first..run.load.records()).step_by((run.load.rooms * WRITERS) as usize) {
        let hunks = json!([[40, 3, 5, "9f86d081884c7d65"], [88, 0, 12, "2c26b46b68ffc68f"]]);
        let record = json!({
            "report_id": format!("{number:022}"), "event_type": "edit", "developer": format!("dev{first}@example.com"),
            "session_id": format!("{first:036}"), "tool": "Edit", "file_path": format!("src/module{}/index.ts", number % 97),
            "git_branch": "soft-deletes", "task_hint": "Add soft deletes to users, and keep the old endpoints working",
            "checkout_id": format!("co_{first:022}"), "change_summary": "+17/-3 lines, touching createUser", "counter": number,
            "footprint": {"bases": [{"commit": format!("{first:040x}"), "state": "text", "hunks": hunks}]},
        });
        let body = json!({"records": [record]}).to_string();
        let request = format!(
            "POST /api/v1/log HTTP/1.1\r\nhost: bench\r\n{key}\r\ncontent-type: application/json\r\n\
             content-length: {}\r\n\r\n{body}",
            body.len()
        );
        sleep_until(run.start + run.load.due(number)).await;
        stream.write_all(request.as_bytes()).await.ok()?;
        let (ok, length) = head(&mut stream).await?;
        stream.read_exact(&mut vec![0; length]).await.ok()?;
        let mut tally = run.tally.lock().unwrap();
        tally.refused += u64::from(!ok);
        tally.acknowledged.extend(run.latency(number));
    }
    Some(())
}

/// The driver shares the cores with the server, so it picks the ids out of each page and parses nothing else.
/// A page is one chunk, and the lines that frame chunks hold no id.
async fn follow(mut stream: BufReader<TcpStream>, run: Run) -> Option<()> {
    let mut line = String::new();
    loop {
        line.clear();
        stream.read_line(&mut line).await.ok().filter(|read| *read > 0)?;
        for rest in line.split("\"report_id\":\"").skip(1) {
            let mut tally = run.tally.lock().unwrap();
            tally.deliveries += 1;
            tally.delivered.extend(run.latency(rest[..22].parse().unwrap()));
        }
    }
}

fn percentile(times: &mut [Duration], percent: usize) -> String {
    times.sort_unstable();
    let time = times.get(times.len().saturating_sub(1) * percent / 100);
    time.map_or("none".to_owned(), |time| format!("{:.1} ms", time.as_secs_f64() * 1000.0))
}

fn proc_file(server: &Server, name: &str) -> String {
    std::fs::read_to_string(format!("/proc/{}/{name}", server.id())).expect("this benchmark needs Linux")
}

pub fn peak_kilobytes(server: &Server) -> u64 {
    let status = proc_file(server, "status");
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok())
        .unwrap()
}

/// User and system time, which Linux gives in hundredths of a second.
fn cpu_seconds(server: &Server) -> f64 {
    let stat = proc_file(server, "stat");
    stat.rsplit(") ")
        .next()
        .unwrap()
        .split(' ')
        .skip(11)
        .take(2)
        .map(|ticks| ticks.parse::<f64>().unwrap() / 100.0)
        .sum()
}
