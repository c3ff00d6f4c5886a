//! The live view, history and `status --watch`.

mod agreement;
mod browser;
mod front;
mod history;
mod in_a_browser;
mod reconnecting;
mod routes;
mod sides;
mod terminal;

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Child;

use serde_json::{Value, json};

use crate::support::machines::eventually;
use crate::support::{World, binary};

/// Markup, a terminal's escapes and a change of direction.
const HOSTILE: &str = "<img src=x onerror=alert(1)>\u{1b}]0;owned\u{7}\u{1b}[31m\u{9b}2J\u{202e}\"'&amp;";

/// A command that runs until it is dropped.
struct Running {
    child: Child,
    output: PathBuf,
}

impl Running {
    fn start(world: &World, dir: &Path, args: &[&str]) -> Self {
        let output = world.root.join(format!("{}.out", args[0]));
        let mut command = world.command(binary(), dir);
        command.args(args).stdout(File::create(&output).unwrap());
        let child = command.stderr(File::create(output.with_extension("err")).unwrap()).spawn().unwrap();
        Self { child, output }
    }

    /// All that it has printed, once that includes `text`.
    #[track_caller]
    fn printed(&self, text: &str) -> String {
        let output = || fs::read_to_string(&self.output).unwrap();
        eventually(text, || output().contains(text));
        output()
    }

    /// The address and the path of the link that `view` prints.
    fn link(&self) -> (SocketAddr, String) {
        let printed = self.printed("\n");
        let link = printed.lines().next().unwrap().split_once("http://").unwrap().1;
        let (address, path) = link.split_at(link.find('/').unwrap());
        (address.parse().unwrap(), path.to_owned())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64
}

/// Stores records as if a server had sent them, without the cleaning that hooks do.
fn receive(world: &World, records: impl IntoIterator<Item = Value>) {
    let mut room = world.room();
    let batch = room.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate).unwrap();
    let sql = "INSERT INTO records (id, kind, ts, session, checkout, path, origin, stored, body)
               VALUES (hex(randomblob(12)), ?1 ->> 'event_type', ?1 ->> 'ts', ?1 ->> 'session_id',
                       ?1 ->> 'checkout_id', ?1 ->> 'file_path', 2, ?1 ->> 'ts', ?1)";
    for record in records {
        batch.prepare_cached(sql).unwrap().execute([record.to_string()]).unwrap();
    }
    batch.commit().unwrap();
}

/// An edit of one line, with a footprint.
fn edit(who: &str, ts: i64, path: &str, line: i64) -> Value {
    let base = json!({"commit": "1".repeat(40), "state": "text", "hunks": [[line - 1, 1, 1, who]]});
    json!({
        "event_type": "edit", "ts": ts, "developer": who, "session_id": who, "checkout_id": who,
        "file_path": path, "footprint": {"bases": [base]},
    })
}

/// Two sessions in conflict, whose every text is hostile.
fn hostile_records() -> [Value; 2] {
    ["mallory", "trudy"].map(|who| {
        let mut record = edit(&format!("{who}{HOSTILE}"), now(), &format!("evil/{HOSTILE}"), 3);
        for field in ["task_hint", "git_branch", "client", "change_summary"] {
            record[field] = format!("{field} {HOSTILE}").into();
        }
        record
    })
}
