//! A real `agentmash serve` on a free port of loopback.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{Api, World, binary};

pub struct Server {
    pub url: String,
    child: Child,
    /// Starts it again on the same address.
    again: Command,
    log: PathBuf,
}

impl Server {
    /// On the SQLite file `server.db` in the world's root.
    pub fn start(world: &World) -> Self {
        Self::with(world, "server.db", &[])
    }

    pub fn with(world: &World, database: &str, args: &[&str]) -> Self {
        let log = tempfile::Builder::new().suffix(".log").tempfile_in(&world.root).unwrap().keep().unwrap().1;
        let command = |address: &str| {
            let mut command = world.command(binary(), &world.root);
            command.args(["serve", "--listen", address, "--database", database]).args(args);
            command.stdout(Stdio::piped()).stderr(File::options().append(true).open(&log).unwrap());
            command
        };
        let (child, url) = spawn(&mut command("127.0.0.1:0"));
        let url =
            url.unwrap_or_else(|| panic!("the server did not start: {}", fs::read_to_string(&log).unwrap()));
        Self { again: command(url.trim_start_matches("http://")), url, child, log }
    }

    /// A client with no credential.
    pub fn anonymous(&self) -> Api {
        Api::new(&self.url)
    }

    /// A client that has the key of a new room.
    pub fn room(&self) -> Api {
        let created = self.anonymous().post("/rooms", json!({"label": "shop"})).is(201);
        self.anonymous().with("x-agentmash-room", created["room"].as_str().unwrap())
    }

    /// The same for a room that has an admin, and one member's own credential for each number up to `members`.
    #[allow(dead_code, reason = "the benchmarks use it")]
    pub fn company(&self, members: u64) -> (Api, Vec<String>) {
        let created = self.anonymous().post("/rooms", json!({"label": "shop", "developer": "lead"})).is(201);
        let room = self.anonymous().with("x-agentmash-room", created["room"].as_str().unwrap());
        let join = |number| {
            room.post("/rooms/join", json!({"developer": format!("dev{number}@example.com")})).is(201)
        };
        let tokens = (0..members).map(|number| join(number)["token"].as_str().unwrap().to_owned()).collect();
        (room, tokens)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        self.child.wait().unwrap();
    }

    /// SIGTERM.
    pub fn stop(&mut self) -> ExitStatus {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.child.wait().unwrap()
    }

    /// After [`Self::kill`] or [`Self::stop`]. Another test's connection may have the port for a moment.
    pub fn resume(&mut self) {
        self.child = eventually("the server to start again", || match spawn(&mut self.again) {
            (child, Some(_)) => Some(child),
            (mut child, None) => child.wait().ok().and(None),
        });
    }
}

fn spawn(command: &mut Command) -> (Child, Option<String>) {
    let (mut child, mut line) = (command.spawn().unwrap(), String::new());
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    (child, line.trim().strip_prefix("listening on ").map(str::to_owned))
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Tries until there is an answer. The deadline only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(answer) = attempt() {
            return answer;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
