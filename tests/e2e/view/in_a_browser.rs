//! The page, in Chromium, while real hooks report.

use std::path::Path;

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
    page.sees(".side:has-text('ours')", "Write an audit entry");
    page.sees(".summary", "No conflict");
    bob.edit("src/user.ts", "  remove(id);", "  remove(audited(id));");
    page.sees(".meeting.conflict", "line 8 in deleteUser");

    // Carol has installed nothing, so only the repository knows of her.
    bob.set_line(6, "audits");
    team.carol_pushes("roles", &commit_line(18, "Describe roles"));
    page.sees(".side:has-text('carol')", "Describe roles");
    let dave = world.teammate(shop, "dave");
    dave.prompt("Explain the audit log");
    dave.set_line(24, "explains");
    page.sees(".shared .party:has-text('Explain the audit log')", "line 24");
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
    page.act(json!(["click", ".opener", "evil/<img src=x onerror=alert(1)>"]));
    page.sees(".half", "line 3 replaced by 1 line");
    page.sees(".session .task", "onerror=alert(1)");
    assert_inert(page);
    page.assert_accessible("hostile");
    page.assert_well_behaved();
}

fn open_view(world: &World, dir: &Path) -> (Running, Browser) {
    let view = Running::start(world, dir, &["view", "--no-open"]);
    let (address, path) = view.link();
    (view, Browser::open(world, &format!("http://{address}{path}")))
}

/// The top of its picture `five-sides-light-1280` is the README's.
#[test]
#[ignore = "needs Chromium"]
fn one_persons_agents_are_told_apart_and_a_conflict_opens_by_keyboard_and_stays_open() {
    let team = Team::new();
    let agent = |branch: &str, task: &str| {
        let session = team.world.session(&team.in_worktree(branch, ""), branch);
        session.prompt(task);
        session
    };
    let deletes = agent("soft-deletes", "Add soft deletes for users");
    deletes.edit("src/user.ts", "  remove(id);", "  update(id, { deletedAt: now() });");
    deletes.bash("git commit -qam 'Keep deleted users'");
    let audit = agent("audit-log", "Write an audit entry whenever a user is removed");
    audit.edit("src/user.ts", "  remove(id);", "  const user = remove(id);\n  audit('user.deleted', user);");
    let cart = agent("cart-on-server", "Move the cart to the server");
    cart.write("src/cart.ts", "export const items = await fetchCart();\n");
    let (_view, mut page) = open_view(&team.world, &team.shop);
    page.sees(".summary", "3 sides");
    page.assert_accessible("three-sides");

    page.evaluate("document.querySelector('.chip').focus()");
    page.act(json!(["press", "Enter"]));
    page.sees(".half:has-text('soft-deletes') .marked.is-added", "deletedAt");
    page.sees(".half:has-text('audit-log') .marked.is-added", "user.deleted");
    let places = "[...document.querySelectorAll('.half')].map((it) => it.getBoundingClientRect())";
    assert_eq!(page.evaluate(&format!("(([a, b]) => a.top === b.top && a.right < b.left)({places})")), true);

    cart.bash("git commit -qam 'Fetch the cart'");
    let rename = agent("rename-cart-items", "Call the cart's contents lines everywhere");
    rename.edit("src/cart.ts", "items", "lines");
    let checkout = agent("checkout-page", "Show the order's total at the checkout");
    checkout
        .write("src/checkout.ts", "import { items } from './cart';\n\nexport const total = sum(items);\n");
    audit.edit("src/user.ts", "user.deleted", "user.removed");
    page.sees(".pair .verdict", "Broken name");
    page.sees(".half .marked", "user.removed");
    assert_eq!(page.evaluate("document.activeElement.ariaExpanded"), "true");
    assert_eq!(page.evaluate("document.getElementById('now').innerText.includes('@example.com')"), false);
    page.evaluate("(window.opened = document.activeElement).blur(), scrollTo(0, 0)");
    page.assert_accessible("five-sides");
    page.act(json!(["look", "light", 375, 700]));
    assert_eq!(
        page.evaluate(&format!("(([a, b]) => a.left === b.left && a.bottom < b.top)({places})")),
        true
    );

    page.evaluate("opened.focus()");
    page.act(json!(["press", "Space"]));
    page.act(json!(["misses", ".half", "user.removed"]));

    // The same change merges, and opens all the same.
    for branch in ["stock", "stock-again"] {
        team.in_worktree(branch, "seq 1 20 | sed 's/.*/export const shelf& = countStock(&);/' >src/stock.ts");
    }
    page.act(json!(["click", ".chip", "Largely the same change"]));
    page.sees(".pair:focus-within:has-text('stock-again') .verdict", "Largely the same change");
    page.sees(".half:has-text('stock-again') .row", "countStock(20)");
    page.assert_accessible("duplicate");
    page.assert_well_behaved();
}

#[test]
#[ignore = "needs Chromium"]
fn twenty_sides_are_all_drawn_and_three_hundred_are_searched() {
    let rows = "document.querySelectorAll('.side').length";
    for sides in [20, 300] {
        let world = World::new();
        let shop = world.shop();
        world.recipe("sides", &[&sides.to_string()]);
        let pairs =
            world.agentmash(&shop, &["conflicts", "--json"]).ok().json()["pairs"].as_array().unwrap().len();
        let (_view, mut page) = open_view(&world, &shop);
        page.sees(".summary", &format!("{sides} sides"));
        page.sees(".summary", &format!("{pairs} pairs in conflict"));
        assert_eq!(page.evaluate(rows), (sides + 1).min(30));
        if sides == 20 {
            assert_eq!(page.evaluate("document.querySelectorAll('.lanes .sign').length"), pairs);
        }
        let is_cut = "(name) => name.scrollWidth > name.clientWidth";
        assert_eq!(
            page.evaluate(&format!("[...document.querySelectorAll('.side .name')].some({is_cut})")),
            false
        );
        page.assert_accessible(&format!("{sides}-sides"));

        page.act(json!(["click", ".alarm", ""]));
        assert_eq!(page.evaluate("document.activeElement.matches('.pair:first-child .opener')"), true);
        let last = format!("ticket-{}", 99 + sides);
        page.act(json!(["fill", ".find", last]));
        page.act(json!(["click", ".lanes .sign", ""]));
        page.sees(".half", &last);
        assert!(page.evaluate(rows).as_u64().unwrap() < 12);
        page.assert_well_behaved();
    }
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
    page.act(json!(["click", ".meeting.conflict .opener", "line 8"]));
    page.sees(".half:has-text('Add soft deletes') .marked", "line 8 replaced by 1 line");
    page.sees(".limit", "stores no code");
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
        edit(&format!("dev{:02}", n % 100), began - n * 30, &format!("src/{}.ts", n % 125), n % 300 + 1)
    };
    receive(&world, (0..100_000).rev().map(record));
    let (_view, mut page) = open_view(&world, &shop);
    page.sees(".summary", "100 sides");
    assert_eq!(page.evaluate("(window.cards = [...document.querySelectorAll('.session')]).length"), 100);
    assert!(page.evaluate("document.querySelectorAll('*').length").as_u64().unwrap() < 8000);

    world.teammate(&shop, "alice").prompt("Add soft deletes for users");
    page.sees(".session", "Add soft deletes for users");
    assert_eq!(page.evaluate("cards.every((card) => card.isConnected)"), true);
    page.act(json!(["click", "nav a", "History"]));
    page.sees("#timeline", "Only the newest records were read");
    page.assert_well_behaved();
}
