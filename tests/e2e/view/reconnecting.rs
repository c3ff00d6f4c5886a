//! The page's connection: through a restart, and beside many other tabs.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::json;

use super::Running;
use super::browser::Browser;
use crate::support::relay::Relay;
use crate::support::{Server, World};

/// More than the six connections that a browser makes to one host.
const MORE_TABS: usize = 7;

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_many_tabs_outlive_a_restart_and_tell_no_stranger_their_token() {
    let world = World::new();
    let shop = world.shop();
    let view = Running::start(&world, &shop, &["view", "--no-open"]);
    let (address, path) = view.link();
    let page = &mut Browser::open(&world, &format!("http://{address}{path}"));
    page.act(json!(["duplicate", MORE_TABS]));
    let alice = world.teammate(&shop, "alice");
    alice.prompt("Add soft deletes for users");
    page.act(json!(["allSee", "#now", "Add soft deletes for users"]));

    drop(view);
    page.act(json!(["allSee", ".notice", "If agentmash view has stopped, run it again"]));
    page.assert_accessible("stopped");
    let stranger = TcpListener::bind(address).unwrap();
    let mut asked = 0;
    while asked < 3 * MORE_TABS {
        let (mut stream, _) = stranger.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let request: String = lines.take_while(|line| !line.is_empty()).collect();
        assert!(!request.contains(&path[3..]), "{request}");
        asked += usize::from(!request.is_empty());
        let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 2\r\n\r\n{}");
    }
    drop(stranger);

    alice.prompt("Show deleted users to admins only");
    let _view = Running::start(&world, &shop, &["view", "--no-open"]);
    page.act(json!(["allSee", "#now", "Show deleted users to admins only"]));
    page.act(json!(["allSee", "#link", "Live"]));
    page.assert_well_behaved();
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_many_tabs_follow_a_server() {
    let world = World::new();
    let server = Server::start(&world);
    let (room, relay) = (server.room(), Relay::to(&server));
    let report = |task: &str| {
        let event =
            json!({"event_type": "prompt", "developer": "alice", "session_id": "a", "task_hint": task});
        assert!(room.post("/events", event).status < 300);
    };
    let page = &mut Browser::open(&world, &format!("{}/r/{}", relay.url(), room.key()));
    page.act(json!(["duplicate", MORE_TABS]));
    report("Add soft deletes for users");
    page.act(json!(["allSee", "#now", "Add soft deletes for users"]));
    assert!(relay.traffic().contains("Upgrade: websocket"));

    // A hidden tab hangs up. This one then finds no way for a WebSocket, as behind some proxies, and still follows.
    let hide = |is_hidden: bool| {
        format!(
            "Object.defineProperty(document, 'hidden', {{value: {is_hidden}, configurable: true}});
             document.dispatchEvent(new Event('visibilitychange'))"
        )
    };
    page.evaluate("WebSocket.prototype.close = new Proxy(WebSocket.prototype.close, {apply: (close, it) => { window.hungUp = true; close.call(it); }}); 0");
    page.evaluate(&hide(true));
    assert_eq!(page.evaluate("window.hungUp"), true);
    page.evaluate("WebSocket = class extends WebSocket { constructor(url) { super(url.replace('events', 'none')); } }; 0");
    page.evaluate(&hide(false));
    for task in ["Show deleted users to admins only", "Write an audit entry"] {
        report(task);
        page.sees("#now", task);
    }
    page.sees("#link", "Live");
    page.assert_well_behaved();

    // After an upgrade the page is the new version's, with the real WebSocket again.
    page.evaluate("Headers.prototype.get = () => '999.0.0'; document.body.append(Object.assign(document.createElement('aside'), {id: 'old', textContent: 'old'}))");
    page.act(json!(["misses", "#old", "old"]));
    page.sees("#link", "Live");
}
