//! What a team server tells someone who has not joined yet.

use serde_json::json;

use super::browser::Browser;
use crate::support::machines::Fleet;
use crate::support::{Server, World};

#[test]
fn the_front_page_is_for_browsers_and_no_route_to_programs() {
    let world = World::new();
    let server = Server::start(&world);
    let anyone = server.anonymous();
    let page = anyone.with("accept", "text/html,*/*;q=0.8").get("/");
    assert!(page.status == 200 && page.text.contains("agentmash join LINK"), "{page:?}");
    assert!(page.headers.contains_key("content-security-policy"));
    for program in [anyone.clone(), anyone.with("accept", "application/json"), server.room()] {
        assert_eq!(program.get("/").is(404), anyone.get("/nowhere").is(404));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_the_front_and_join_pages_say_what_joining_does() {
    let (fleet, server) = Fleet::on("server.db");
    let front = &mut Browser::at(&fleet.hub, &server.url);
    front.sees("h2", "Join a room");
    front.assert_accessible("front");
    front.assert_well_behaved();

    let (_alice, link) = fleet.founder(&[]);
    front.evaluate(&format!("location.href = {}; 0", json!(link.replace(&fleet.relay.url(), &server.url))));
    let printed = fleet.member("bob", &link).run(&["join", &link]).ok().stdout;
    let plain = server.anonymous().get(&link[link.find("/r/").unwrap()..]).text.replace('\n', " ");
    for words in ["Claude Code", "symbol names, line ranges", "start of each prompt", "agentmash diffs on"] {
        assert!(printed.contains(words) && plain.contains(words), "{words} in {printed} and {plain}");
        front.sees("#now", words);
    }
    front.sees("#now", "For any other agent, run agentmash login");
    front.assert_accessible("join");
}
