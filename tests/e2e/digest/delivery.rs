//! The digest in Slack and Telegram.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::stand_in::{SECRET, StandIn, slack, telegram};
use crate::support::{Ran, World};

/// A room in which people on other machines, whose every word is markup, each edit the same 20 files.
fn crowded(world: &World, edits: i64) -> PathBuf {
    let shop = world.shop();
    let markup =
        format!("` <!channel> @here </code><a href=x> https://x.test \u{1b}[2J\n*_~{}", "&𝄞".repeat(30));
    let room = world.room();
    room.execute_batch("BEGIN").unwrap();
    let now = jiff::Timestamp::now().as_millisecond();
    for n in 0..edits {
        let [developer, path, branch] = [n / 20, n % 20, n % 4].map(|n| format!("{n}{markup}"));
        let body = json!({"event_type": "edit", "developer": developer, "file_path": path, "git_branch": branch, "task_hint": markup});
        let sql = "INSERT INTO records (id, kind, ts, session, origin, stored, body) VALUES (?1, 'edit', ?2, ?1, 2, ?2, ?3)";
        room.execute(sql, (n.to_string(), now - 1000 - n, body.to_string())).unwrap();
    }
    room.execute_batch("COMMIT").unwrap();
    shop
}

fn bodies(ran: &Ran) -> Vec<Value> {
    serde_json::Deserializer::from_str(&ran.stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
fn a_crowded_and_hostile_room_stays_within_the_limits_and_inert() {
    let world = World::new();
    let shop = crowded(&world, 600);
    for (service, verdict) in [("slack", slack as fn(&Value) -> _), ("telegram", telegram)] {
        let args = ["digest", "--to", service, "--chat-id", "-100", "--include-hints", "--dry-run"];
        let tried = world.agentmash(&shop, &args).ok();
        bodies(&tried).iter().for_each(|body| assert_eq!(verdict(body), Ok(()), "{body}"));
        assert_eq!(bodies(&tried).len() > 1, service == "telegram");
        assert!(
            tried.stdout.contains("Hot zones") && tried.stdout.contains("&lt;!channel&gt;"),
            "{}",
            tried.stdout
        );
    }
    assert!(!world.agentmash(&shop, &["digest", "--include-hints"]).ok().stdout.contains("[2J\n"));
}

#[test]
fn a_digest_arrives_as_the_dry_run_showed() {
    let mut world = World::new();
    // Telegram takes one message a second, so this room needs only a few.
    let shop = crowded(&world, 80);
    world.set("AGENTMASH_DIGEST_CHAT_ID", "-100");
    for (service, path) in [("slack", "services/"), ("telegram", "bot1:")] {
        let stand_in = StandIn::start();
        world.set("AGENTMASH_DIGEST_WEBHOOK", stand_in.webhook(path));
        world.set("AGENTMASH_DIGEST_NOW", jiff::Timestamp::now().to_string());
        let tried = world.agentmash(&shop, &["digest", "--to", service, "--include-hints", "--dry-run"]).ok();
        assert!(stand_in.accepted().is_empty());
        let sent = world.agentmash(&shop, &["digest", "--to", service, "--include-hints"]).ok();
        assert_eq!(stand_in.accepted(), bodies(&tried));
        assert_eq!(stand_in.accepted().len() > 1, service == "telegram");
        assert!(!format!("{}{}", tried.stdout, sent.stdout).contains(SECRET));
    }
}

#[test]
fn a_rate_limit_is_waited_out_and_the_digest_arrives_once() {
    let world = World::new();
    let shop = world.shop();
    for (service, path) in [
        ("slack", "limited/seconds/services/"),
        ("slack", "limited/date/services/"),
        ("telegram", "limited/body/bot1:"),
    ] {
        let stand_in = StandIn::start();
        let webhook = stand_in.webhook(path);
        world.agentmash(&shop, &["digest", "--to", service, "--webhook", &webhook, "--chat-id", "-100"]).ok();
        assert_eq!((stand_in.refusals.load(Ordering::Relaxed), stand_in.accepted().len()), (1, 1), "{path}");
    }
}

#[test]
fn a_failed_delivery_exits_1_with_the_reason_and_without_the_secret() {
    let (world, stand_in) = (World::new(), StandIn::start());
    let shop = world.shop();
    for (service, path, timeout, reason) in [
        ("slack", "gone/", "9000", "(404): Cannot POST /gone/…"),
        ("slack", "moved/", "9000", "never follows a redirect"),
        ("telegram", "declining/bot1:", "9000", "chat not found"),
        ("telegram", "services/", "9000", "(404)"),
        ("slack", "limited/hour/services/", "9000", "(429), and asks for a wait of 3600 s"),
        ("slack", "silent/", "500", "no answer from Slack"),
    ] {
        let webhook = stand_in.webhook(path);
        let args =
            ["digest", "--to", service, "--webhook", &webhook, "--chat-id", "-100", "--timeout", timeout];
        let Ran { code, stderr, .. } = world.agentmash(&shop, &args);
        assert!(code == Some(1) && stderr.contains(reason), "{stderr}");
        assert!(
            !stderr.contains(SECRET) && !stderr.contains('\u{1b}') && !world.log().contains(SECRET),
            "{stderr}"
        );
    }
    assert!(stand_in.accepted().is_empty());
}

#[test]
fn a_wrong_command_exits_2_and_quotes_no_secret() {
    let world = World::new();
    for args in [
        &["--to", "slack"][..],
        &["--to", "slack", "--webhook", SECRET],
        &["--to", "slack", SECRET],
        &["--to", "telegram", "--webhook", SECRET],
        &["--webhook", SECRET],
        &["--room", SECRET],
        &["--to", "fax"],
        &["--since", "soon"],
        &["--unknown"],
    ] {
        let ran = world.agentmash(&world.root, &[&["digest"], args].concat());
        assert!(ran.code == Some(2) && !ran.stderr.contains(SECRET), "{ran:?}");
    }
}
