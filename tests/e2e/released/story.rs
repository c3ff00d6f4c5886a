//! A short day of two machines around a server, which leaves every kind of record behind.
//!
//! Each release's fixtures are of this story, and are checked against what it tells. So it may only be added to.

use std::fs;

use serde_json::{Value, json};

use crate::support::machines::{Machine, link_in};
use crate::support::{Api, Server, World, set_line};

/// The same commit on every machine and every day, so that a stored footprint finds its base. The remote only
/// names the room.
const REPOSITORY: &str = r"git init -q shop; cd shop; mkdir src
    seq 1 40 | sed 's/^/line /' >notes.txt; printf '/.claude/\n/.mcp.json\n' >.gitignore
    printf 'export function createUser() {}\n' >src/user.ts; echo 'export const items = [];' >src/cart.ts
    git add .; export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
    git commit -qm Start; git remote add origin git@example.invalid:shop.git";

/// Each key of `config.json`, with a value that is not its default where the story allows.
pub fn config() -> Value {
    json!({"label": "The shop", "share_hints": true, "share_worktree": true, "warn_self": true, "hold": false,
        "strict": false, "scope": "file", "window_min": 45, "activity_min": 90, "memory_days": 14,
        "reconcile_mode": "auto", "timeout_ms": 4000, "trunk": "main", "stream_diffs": false,
        "rules": [{"name": "generated", "on": "edit", "match": "dist/**", "reason": "It is generated"}]})
}

pub fn machine(name: &str) -> Machine {
    let world = World::new();
    world.sh(&world.root, &format!("{REPOSITORY}; git config user.email {name}@example.com"));
    Machine { shop: world.root.join("shop"), world, name: name.to_owned() }
}

/// What Alice's working tree has at the end, on top of the first commit.
pub fn alices_work() -> String {
    format!("git switch -qc tidy; {}", set_line(5, "five by alice"))
}

pub struct Story {
    pub alice: Machine,
    pub server: Server,
    /// Holds the server's files.
    pub hub: World,
    /// The room's key and ref, the key that it replaced, and an API token.
    pub secrets: Value,
}

impl Story {
    pub fn tell(database: &str) -> Self {
        let (hub, alice, bob) = (World::new(), machine("alice"), machine("bob"));
        let server = Server::with(&hub, database, &[]);
        fs::create_dir_all(alice.shop.join(".claude/agentmash")).unwrap();
        fs::write(alice.shop.join(".claude/agentmash/config.json"), format!("{:#}\n", config())).unwrap();
        let key_in = |said: String| link_in(&said).rsplit('/').next().unwrap().to_owned();
        let former_key = key_in(alice.sh(&format!("agentmash init --no-git-hook --server {}", server.url)));
        let key = key_in(alice.sh("agentmash purge prompts --yes; agentmash rotate"));
        alice.sh("agentmash login --room; agentmash secure --retention-days 30; agentmash trust");
        let api_token = alice.sh("agentmash token create --name reader --read-only --expires 30d");
        let room = server.anonymous().with("x-agentmash-room", &key);
        let room_ref = room.get("/rooms/self").is(200)["room_ref"].take();

        bob.run(&["join", "--no-git-hook", &format!("{}/r/{key}", server.url)]).ok();
        bob_works(&bob);
        carol_reports(&room);
        alice.sh("agentmash invite --ci --for builds");
        alice_works(&alice);
        let secrets =
            json!({"key": key, "former_key": former_key, "api_token": api_token, "room_ref": room_ref});
        Self { alice, server, hub, secrets }
    }
}

fn bob_works(bob: &Machine) {
    bob.sh(
        "git switch -qc soft; echo 'export const total = 0;' >>src/cart.ts; git commit -qam 'Add a total'",
    );
    let session = bob.session();
    session.prompt("Add soft deletes");
    session.set_line(5, "five by bob");
    session.set_line(30, "thirty by bob");
    session.set_line(35, "thirty-five by bob");
    session.edit("src/user.ts", "createUser", "addUser");
    bob.world.session(&bob.shop, "idle").prompt("Think it over");
    bob.sh("agentmash claim docs/plan.md --symbol plan -m 'Write the plan'; agentmash sync");
}

/// She uses protocol 1.
fn carol_reports(room: &Api) {
    let from_carol = |mut body: Value| {
        (body["developer"], body["session_id"]) = (json!("carol@example.com"), json!("carol"));
        body
    };
    let edit = json!({"event_type": "edit", "tool": "Edit", "file_path": "notes.txt", "git_branch": "old", "task_hint": "Ünïcode, and 'quotes'"});
    room.post("/events", from_carol(edit)).is(201);
    room.post("/events", from_carol(json!({"event_type": "novel"}))).is(201);
    room.post("/branches/settled", from_carol(json!({"state": "gone", "branch": "old"}))).is(200);
}

fn alice_works(alice: &Machine) {
    alice.sh("git switch -qc brief; echo a >a.txt; git add a.txt; git commit -qm 'Add a'
        agentmash claim a.txt --until-merged -m 'A brief branch'; git switch -q main; git branch -qD brief
        agentmash claim b.txt -m 'A second thought'; agentmash release; git switch -qc tidy; agentmash sync");
    let earlier = alice.world.session(&alice.shop, "earlier");
    earlier.member("helper", "flex-frontend").bash("echo b >>src/cart.ts");
    earlier.bash("git checkout -q src/cart.ts");
    earlier.end("exit");

    let session = alice.session();
    session.prompt("Tidy the notes");
    session.set_line(5, "five by alice").notes(&["bob@example.com", "conflict"]);
    alice.world.room().execute_batch("UPDATE actors SET body = json_set(body, '$.reported', 0)").unwrap();
    session.read("src/user.ts");
    let mcp = session.mcp();
    let resolution = json!({"file_path": "notes.txt", "outcome": "dismissed", "note": "We have talked"});
    mcp.says("mark_resolved", resolution, &["bob@example.com"]);
    mcp.close();
    alice.sync();
}
