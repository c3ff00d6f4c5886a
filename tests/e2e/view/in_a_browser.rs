//! The page, in Chromium, while real hooks report.

use serde_json::json;

use super::browser::Browser;
use super::{HOSTILE, Running, edit, hostile_records, now, receive};
use crate::support::machines::{Fleet, eventually};
use crate::support::relay::{Mode, Relay};
use crate::support::{Team, World, commit_line};

/// The page has only the elements that it makes itself, and no character that hides or reorders text.
#[track_caller]
fn assert_inert(page: &mut Browser) {
    assert_eq!(page.evaluate("document.querySelectorAll('main img, main script, [onerror]').length"), 0);
    assert_eq!(page.evaluate(r"/[\x1b\x07\x9b\u202e]/.test(document.body.textContent)"), false);
}

/// The page says that it is out of date while the relay is down, and then shows what happened meanwhile.
#[track_caller]
fn check_outage(page: &mut Browser, relay: &Relay, meanwhile: impl FnOnce(&str)) {
    relay.set(Mode::Down);
    page.sees("#link", "Out of date");
    page.sees(".notice", "This is the room as it was at");
    meanwhile("Show deleted users to admins only");
    relay.set(Mode::Forward);
    page.sees("#link", "Live");
    page.sees(".session", "Show deleted users to admins only");
}

#[test]
#[ignore = "needs Chromium"]
fn the_local_view_follows_hooks_and_the_repository() {
    let team = Team::new();
    let (world, shop) = (&team.world, &team.shop);
    let view = Running::start(world, shop, &["view", "--no-open"]);
    let (address, path) = view.link();
    let relay = Relay::to_url(&format!("http://{address}"));
    let page = &mut Browser::open(world, &format!("{}{path}", relay.url()));
    page.sees(".welcome", "agentmash init");
    page.assert_accessible("empty");

    let alice = world.teammate(&team.in_worktree("soft-deletes", ""), "alice");
    alice.prompt("Add soft deletes for users");
    page.sees(".session", "Add soft deletes for users");
    alice.edit("src/user.ts", "  remove(id);", "  markDeleted(id);");
    alice.set_line(30, "soft deletes");
    page.sees(".session", "src/user.ts");
    let bob = team.bob();
    bob.prompt("Write an audit entry whenever a user is changed");
    bob.edit("src/user.ts", "  save(user);", "  save(audited(user));");
    page.sees(".contest.clean", "src/user.ts");
    bob.edit("src/user.ts", "  remove(id);", "  remove(audited(id));");
    page.sees(".contest.conflict:first-child", "Conflict at line 8");

    // Carol has installed nothing, so only the repository knows of her.
    bob.set_line(6, "audits");
    team.carol_pushes("roles", &commit_line(18, "Describe roles"));
    page.sees(".contest.clean .party:has-text('carol')", "line 18");
    page.sees(".glimpse:has-text('carol')", "Seen only through a branch");
    world.agentmash(shop, &["claim", "src/cart.ts", "-m", "Move the cart to the server"]).ok();
    page.sees(".claim", "Move the cart to the server");
    page.assert_accessible("now");

    // An update leaves the keyboard where it was, and a name leads to that person's history.
    page.evaluate("document.querySelector('.session .person[href*=alice]').focus()");
    check_outage(page, &relay, |task| drop(alice.prompt(task)));
    page.act(json!(["press", "Enter"]));
    page.sees(".block", "Add soft deletes for users");
    assert_eq!(page.evaluate("document.querySelectorAll('.block').length"), 2);
    page.act(json!(["fill", "[name=person]", ""]));
    page.sees(".block", "Write an audit entry");
    page.assert_accessible("history");
    page.act(json!(["fill", "[name=path]", "src"]));
    page.act(json!(["misses", ".block", "admins only"]));

    page.act(json!(["fill", "[name=path]", "evil"]));
    receive(world, hostile_records());
    page.sees(".block", "evil/<img src=x onerror=alert(1)>");
    page.act(json!(["click", "nav a", "Now"]));
    page.sees(".contest.conflict", "evil/<img src=x onerror=alert(1)>");
    page.sees(".session .task", "onerror=alert(1)");
    assert_inert(page);
    page.assert_accessible("hostile");
    page.assert_well_behaved();
}

#[test]
#[ignore = "needs Chromium"]
fn the_join_link_follows_hooks_on_other_machines() {
    let (fleet, server) = Fleet::on("server.db");
    let (alice, link) = fleet.founder(&[]);
    let bob = fleet.member("bob", &link);
    let relay = Relay::to(&server);
    let page = &mut Browser::open(&fleet.hub, &link.replace(&fleet.relay.url(), &relay.url()));
    page.sees(".welcome", "agentmash join http");

    alice.run(&["diffs", "on"]).ok();
    alice.sync();
    let (hers, his) = (alice.session().with("AGENTMASH_DIFFS", "1"), bob.session());
    hers.prompt("Add soft deletes for users");
    page.sees(".session", "Add soft deletes for users");
    hers.edit("src/user.ts", "  remove(id);", &format!("  markDeleted(id); // {HOSTILE}"));
    his.edit("src/user.ts", "  remove(id);", "  remove(audited(id));");
    page.sees(".contest.conflict", "Conflict at line 8");
    page.act(json!(["click", ".diff summary", "alice@example.com"]));
    bob.run(&["claim", "src/cart.ts", "-m", &format!("Move the cart {HOSTILE}")]).ok();
    bob.sync();
    page.sees(".claim", "Move the cart");
    page.sees(".diff .added", "markDeleted(id); // <img src=x onerror=alert(1)>");
    assert_inert(page);

    let carol = fleet.member("carol", &link);
    carol.sh(&format!("git switch -qc roles && {}", commit_line(18, "Describe roles")));
    carol.sync();
    page.sees(".glimpse:has-text('carol')", "Seen only through commits");
    page.assert_accessible("team");
    check_outage(page, &relay, |task| {
        hers.prompt(task);
        eventually("the prompt's sending", || fleet.relay.traffic().contains(task));
    });
    page.act(json!(["click", "nav a", "History"]));
    page.sees(".block", "Describe roles");

    alice.run(&["rotate", "--grace-minutes", "0"]).ok();
    page.sees(".notice", "This link no longer opens it");
    page.assert_well_behaved();
}

#[test]
#[ignore = "needs Chromium"]
fn a_crowded_room_makes_a_bounded_page_that_changes_only_where_it_must() {
    let world = World::new();
    let shop = world.shop();
    world.status(&shop);
    let began = now();
    let record = |n: i64| {
        edit(&format!("dev{:02}", n % 100), began - n * 30, &format!("src/{}.ts", n % 997), n % 300 + 1)
    };
    receive(&world, (0..100_000).rev().map(record));
    let view = Running::start(&world, &shop, &["view", "--no-open"]);
    let (address, path) = view.link();
    let page = &mut Browser::open(&world, &format!("http://{address}{path}"));
    assert_eq!(page.evaluate("(window.cards = [...document.querySelectorAll('.session')]).length"), 100);
    assert!(page.evaluate("document.querySelectorAll('*').length").as_u64().unwrap() < 8000);

    world.teammate(&shop, "alice").prompt("Add soft deletes for users");
    page.sees(".session", "Add soft deletes for users");
    assert_eq!(page.evaluate("cards.every((card) => card.isConnected)"), true);
    page.act(json!(["click", "nav a", "History"]));
    page.sees("#timeline", "Only the newest records were read");
    page.assert_well_behaved();
}
