//! Work blocks around commits, and the history's filters, in the terminal and in the page.

use serde_json::json;

use super::browser::Browser;
use super::{Running, edit, now, receive};
use crate::support::{Server, World};

const DAY: i64 = 86_400_000;

#[test]
fn a_commit_stays_in_its_agents_block_however_it_is_reported() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    alice.prompt("Add soft deletes for users");
    alice.set_line(3, "first");
    alice.bash("git commit -qam 'By the agent'");
    alice.set_line(6, "second");
    world.sh(&shop, "git commit -qam 'Heard of only from the git hook'");
    alice.set_line(9, "third");
    world.sh(
        &shop,
        "echo new >new.txt && git add . && git -c core.hooksPath=/dev/null commit -qm 'Found later'",
    );
    world.status(&shop);
    alice.set_line(12, "fourth");
    alice.bash("git commit -qam 'Under another name' --author 'Bot <bot@example.com>'");
    alice.set_line(15, "fifth");

    let found = world.agentmash(&shop, &["history", "--json"]).ok().json();
    let blocks = found["blocks"]["items"].as_array().unwrap().iter();
    let words: Vec<_> =
        blocks.map(|it| json!([it["kind"], it["task"], it["edits"], it["commits"]])).collect();
    assert_eq!(words, [json!(["agent", "Add soft deletes for users", 5, 4])], "{found:#}");
}

#[test]
fn history_takes_part_of_a_path_and_says_what_is_not_kept() {
    let world = World::new();
    let shop = world.shop();
    world.status(&shop);
    receive(&world, [edit("ann", now(), "src/user.ts", 1), edit("bo", now(), "lib/src/Users.ts", 1)]);
    let history =
        |dir: &str, args: &[&str]| world.agentmash(&shop.join(dir), &[&["history"], args].concat()).ok();
    for (dir, path, blocks) in
        [(".", "user", 2), (".", "./src", 1), ("src", ".", 1), (".", ".", 2), (".", "x", 0)]
    {
        assert_eq!(history(dir, &["--json", "--path", path]).json()["blocks"]["total"], blocks, "{path}");
    }
    for (since, exceeds) in [("7d", false), ("8d", true), ("2001-01-01", true)] {
        assert_eq!(history(".", &["--since", since]).stdout.contains("The room keeps 7 days"), exceeds);
        assert_eq!(history(".", &["--since", since, "--json"]).json()["exceeds_kept"], exceeds);
    }
}

#[test]
fn a_servers_history_says_how_long_that_room_keeps_records() {
    let world = World::new();
    let server = Server::start(&world);
    let room = server.room();
    room.post("/rooms/settings", json!({"retention_days": 3})).is(200);
    assert_eq!(room.get(&format!("/r/{}?part=history", room.key())).is(200)["kept_days"], 3);
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_the_period_outlasts_the_choice_of_a_name_or_a_path() {
    let world = World::new();
    let shop = world.shop();
    world.status(&shop);
    let then = now() - 3 * DAY;
    receive(&world, [edit("ann", then, "src/billing/tax.ts", 1), edit("bo", then - DAY, "src/user.ts", 1)]);
    let view = Running::start(&world, &shop, &["view", "--no-open"]);
    let (address, path) = view.link();
    let page = &mut Browser::open(&world, &format!("http://{address}{path}#history"));
    page.sees(".nothing", "No work matches");
    let form = |page: &mut Browser| page.evaluate("[...new FormData(document.forms.filters).values()]");

    page.act(json!(["choose", "[name=minutes]", "The last 7 days"]));
    page.act(json!(["click", ".block .person", "ann"]));
    page.act(json!(["misses", ".block", "user.ts"]));
    assert_eq!(form(page), json!(["ann", "", "10080"]));
    page.act(json!(["click", "nav a", "Now"]));
    page.act(json!(["click", "nav a", "History"]));
    page.act(json!(["click", ".block .path", "user.ts"]));
    page.act(json!(["misses", ".block", "tax.ts"]));
    assert_eq!(form(page), json!(["", "src/user.ts", "10080"]));
    assert_eq!(page.evaluate("document.querySelectorAll('#timeline .notice').length"), 0);

    page.act(json!(["fill", "[name=path]", "BILL"]));
    page.sees(".block", "tax.ts");
    page.act(json!(["choose", "[name=minutes]", "The last 30 days"]));
    page.sees("#timeline .notice", "The room keeps 7 days");
    page.assert_accessible("not-kept");
    page.assert_well_behaved();
}
