//! Runs one agent process to its end, serving its model on loopback meanwhile.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use super::offline::Offline;
use super::script::{Script, Transcript};
use crate::support::World;

/// Only a hung agent comes near this.
const GIVE_UP_AFTER: Duration = Duration::from_secs(600);

/// `agent` builds the command from the model's URL, and `reply` speaks that model's protocol.
/// The agent must exit with 0, having sent back a result for every step.
pub fn run(
    _: &Offline,
    world: &World,
    mut script: Script,
    reply: fn(&mut Script, &Value, usize) -> String,
    agent: impl FnOnce(&str) -> Command,
) -> Transcript {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let log = tempfile::NamedTempFile::new_in(&world.root).unwrap();
    let output = || String::from_utf8_lossy(&fs::read(log.path()).unwrap()).into_owned();
    let stream = || log.as_file().try_clone().unwrap();
    let mut command = agent(&format!("http://{}", listener.local_addr().unwrap()));
    let mut process = Process(command.stdout(stream()).stderr(stream()).process_group(0).spawn().unwrap());

    // Threads only read requests. Answers come from this one, so that a step's action can borrow and panic.
    let (sender, arrivals) = mpsc::channel();
    let (started, mut requests) = (Instant::now(), Vec::new());
    let status = loop {
        while let Ok((connection, _)) = listener.accept() {
            let sender = sender.clone();
            thread::spawn(move || sender.send((read_body(&connection).ok(), connection)));
        }
        if let Ok((body, mut connection)) = arrivals.recv_timeout(Duration::from_millis(5)) {
            let mut answer = ("404 Not Found", String::new());
            if let Some(request) = body {
                answer = ("200 OK", reply(&mut script, &request, requests.len()));
                requests.push(request);
            }
            let (status, events) = answer;
            let kind = if events.starts_with('{') { "application/json" } else { "text/event-stream" };
            let head = format!("Content-Type: {kind}\r\nContent-Length: {}", events.len());
            // An agent may drop a request that it no longer needs.
            let _ = connection.write_all(
                format!("HTTP/1.1 {status}\r\n{head}\r\nConnection: close\r\n\r\n{events}").as_bytes(),
            );
        }
        if let Some(status) = process.0.try_wait().unwrap() {
            break status;
        }
        assert!(started.elapsed() < GIVE_UP_AFTER, "the agent did not finish:\n{}", output());
    };
    world.settle();

    assert!(status.success(), "the agent ended with {status}:\n{}", output());
    let transcript = Transcript { requests };
    for id in script.call_ids() {
        assert!(transcript.first_with(&id).is_some(), "the agent never finished {id}:\n{}", output());
    }
    transcript
}

/// Fails for anything but a request with a JSON body, such as a connectivity probe.
fn read_body(connection: &TcpStream) -> io::Result<Value> {
    let mut reader = BufReader::new(connection);
    let mut length = 0;
    for line in reader.by_ref().lines() {
        let line = line?.to_ascii_lowercase();
        if line.is_empty() {
            break;
        } else if let Some(value) = line.strip_prefix("content-length:") {
            length = value.trim().parse().map_err(io::Error::other)?;
        }
    }
    Ok(serde_json::from_reader(reader.take(length))?)
}

/// Ends the agent and its children when a test fails while it is still running.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}
