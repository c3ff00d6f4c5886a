//! One contract, which both databases keep.

use analysis::protocol::draft::Draft;
use analysis::protocol::policy::Scope;
use analysis::time::DAY;
use serde_json::{Map, Value, json};

use super::*;

#[allow(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../../../../tests/e2e/support/postgres.rs"]
mod cluster;
#[path = "../../../../tests/e2e/support/tools.rs"]
mod tools;
mod world {
    pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
}

const NOW: i64 = 1000 * DAY;

#[test]
fn the_contract_holds_on_sqlite() {
    let dir = tempfile::tempdir().unwrap();
    check(&Database::Sqlite(dir.path().join("server.db")));
}

#[test]
#[ignore = "needs PostgreSQL, which tests/run installs"]
fn the_contract_holds_on_postgres() {
    let cluster = cluster::Postgres::start();
    check(&Database::Postgres(cluster.url()));
}

#[test]
fn a_clock_that_jumps_ahead_prunes_nothing_and_leaves_no_future_dates() {
    let dir = tempfile::tempdir().unwrap();
    let store = open(&Database::Sqlite(dir.path().join("server.db"))).unwrap();
    let (audit, ahead) = (new_room(&store, "jump"), NOW + 30 * DAY);
    let round = |last, wall, uptime| {
        let reckoning = store.reckon(last, analysis::reckoning::Reading { wall, uptime }).unwrap();
        store.prune(7, reckoning.trusted()).unwrap();
        Some(reckoning)
    };
    store.append(audit, vec![edit("before", "x", NOW)]).unwrap();
    let running = round(round(None, NOW, 0), ahead, 0);
    store.append(AuditContext { now: ahead, ..audit }, vec![edit("meanwhile", "x", ahead)]).unwrap();
    // A server that starts under the wrong clock is no less careful.
    round(None, ahead + 1, 0);
    assert_eq!(logged(&store, audit, "ts"), json!([NOW, ahead]));
    let running = round(running, NOW + 5, 5);
    assert_eq!(logged(&store, audit, "ts"), json!([NOW, NOW + 5]));
    round(running, NOW + 8 * DAY, 8 * DAY);
    assert_eq!(logged(&store, audit, "ts"), json!([]));
}

fn open(database: &Database) -> Result<Store> {
    Store::open(database, Arc::new(|_| {}))
}

fn check(database: &Database) {
    let (store, other) = (open(database).unwrap(), open(database).unwrap());
    numbers_have_no_gaps_whoever_writes(&store, &other);
    rooms_that_share_a_commit_keep_their_own_numbers(&store, &other);
    queries_find_their_records(&store);
    a_purge_holds_against_resends(&store);
    keys_rotate_and_tokens_end(&store);
    an_erasure_takes_one_developers_records(&store);
    a_change_needs_its_credential_to_the_last(&store);
    retention_keeps_what_a_late_copy_needs(&store);
    migrations_are_all_or_none(&store, database);
}

fn new_room(store: &Store, key: &str) -> AuditContext<'static> {
    AuditContext::new(store.create_room(key, Some("shop"), "admin", None, NOW).unwrap().unwrap(), "test", NOW)
}

fn edit(id: &str, path: &str, ts: i64) -> Draft {
    Draft::new(id.to_owned(), "edit", ts, json!({"file_path": path, "task_hint": "Why\0"}))
}

fn field(entries: &[Entry], name: &str) -> Value {
    entries.iter().map(|entry| serde_json::from_str::<Value>(&entry.json).unwrap()[name].take()).collect()
}

fn logged(store: &Store, audit: AuditContext<'_>, name: &str) -> Value {
    field(&store.page(audit.room, 0, 1000).unwrap().entries, name)
}

fn numbers_have_no_gaps_whoever_writes(store: &Store, other: &Store) {
    let audit = new_room(store, "racing");
    let write = |store: &Store| {
        let outcomes = (0..25).flat_map(|id| {
            store.append(audit, (0..10).map(|n| edit(&format!("{id}-{n}"), "a", NOW)).collect()).unwrap()
        });
        outcomes.filter(|outcome| matches!(outcome, Outcome::Stored { .. })).count()
    };
    let stored: usize = std::thread::scope(|scope| {
        [store, other, store, other]
            .map(|store| scope.spawn(move || write(store)))
            .map(|writer| writer.join().unwrap())
            .iter()
            .sum()
    });
    assert_eq!((stored, logged(other, audit, "seq")), (250, (1..=250).collect()));
    let page = store.page(audit.room, 10, 230).unwrap();
    assert_eq!((page.entries.len(), page.cursor, page.more), (230, 240, true));
    let epoch = store.room(audit.room).unwrap().unwrap().epoch;
    let knows = |epoch: &str, after, last| store.recognises(audit.room, epoch, after, last).unwrap();
    assert!(knows(&epoch, 1, Some("0-0")) && knows(&epoch, 250, None) && knows(&epoch, 0, Some("x")));
    assert!(!knows(&epoch, 1, Some("0-1")) && !knows(&epoch, 251, None) && !knows("other", 1, None));
}

fn rooms_that_share_a_commit_keep_their_own_numbers(store: &Store, other: &Store) {
    let deeds = [1, 2, 3, 4, 5, 6].map(|size| (size, new_room(store, &format!("sharing-{size}"))));
    let write = |store: &Store, (size, audit): (i64, AuditContext<'_>)| {
        for round in 0..10 {
            store
                .append(audit, (0..size).map(|n| edit(&format!("{round}-{n}"), "a", NOW)).collect())
                .unwrap();
        }
    };
    std::thread::scope(|scope| {
        for audit in deeds {
            [store, other].into_iter().for_each(|store| drop(scope.spawn(move || write(store, audit))));
        }
    });
    for (size, audit) in deeds {
        assert_eq!(logged(store, audit, "seq"), (1..=10 * size).collect::<Value>());
        assert_eq!(store.room(audit.room).unwrap().unwrap().seq, 10 * size);
    }
}

fn queries_find_their_records(store: &Store) {
    let (audit, long) = (new_room(store, "queries"), "\0é😀".repeat(1000));
    store
        .append(audit, vec![edit("a", "x", 30), edit("b", &long, 10), edit("c", "x", 30), edit("d", "x", 5)])
        .unwrap();
    let newest = |before| field(&store.newest(audit.room, &["edit"], 10, before, 2).unwrap(), "report_id");
    assert_eq!([newest(None), newest(Some((30, 3)))], [json!(["c", "a"]), json!(["a", "b"])]);
    let (places, mut about) = (store.places_about(audit.room, &long, 0, 10).unwrap(), Vec::new());
    store.visit(audit.room, &places, |entry| about.push(entry)).unwrap();
    assert_eq!(field(&about, "file_path"), json!([long]));
    assert_eq!(store.places_about(audit.room, "x", 10, 10).unwrap().len(), 2);
}

fn a_purge_holds_against_resends(store: &Store) {
    let audit = new_room(store, "purges");
    let append = |drafts| store.append(audit, drafts).unwrap();
    let outcomes =
        append(vec![edit("a", "x", 10), edit("b", "x", 30), Draft::purge("p".into(), Scope::Prompts, 20)]);
    assert_eq!(outcomes[2], Outcome::Stored { seq: 3, affected: 1 });
    append(vec![edit("c", "x", 20)]);
    assert_eq!(logged(store, audit, "task_hint"), json!([null, "Why\0", null, null]));
    assert_eq!(
        append(vec![Draft::purge("q".into(), Scope::Events, 20)]),
        [Outcome::Stored { seq: 5, affected: 2 }]
    );
    assert_eq!(
        append(vec![edit("a", "x", 10), edit("b", "x", 30)]),
        [Outcome::Purged, Outcome::Duplicate { seq: 2 }]
    );
    assert_eq!(logged(store, audit, "report_id"), json!(["b", "p", "q"]));

    for scope in [Scope::Prompts, Scope::Events] {
        let audit = new_room(store, scope.name());
        let claim =
            |id: &str, ts| Draft::new(id.into(), "claim", ts, json!({"claim": {"task": "Why\0", "id": id}}));
        let said = json!({"resolution": {"outcome": "pr", "note": "Because", "url": "there"}});
        let before = vec![claim("a", 10), Draft::new("b".into(), "resolution", 10, said), claim("c", 30)];
        for drafts in [before, vec![Draft::purge("p".into(), scope, 20)], vec![claim("late", 10)]] {
            store.append(audit, drafts).unwrap();
        }
        let claims = logged(store, audit, "claim");
        assert_eq!([0, 2, 4].map(|at| &claims[at]["task"]), ["", "Why\0", ""]);
        assert_eq!(logged(store, audit, "resolution")[1], json!({"outcome": "pr"}));
    }
}

fn keys_rotate_and_tokens_end(store: &Store) {
    let audit = new_room(store, "first");
    let is_live = |secret: &str, now| {
        store.credential(&hash(secret)).unwrap().is_some_and(|found| found.credential.is_live(now))
    };
    assert_eq!(store.create_room("first", None, "admin", None, NOW).unwrap(), None);
    store.rotate(audit, "second", NOW + DAY).unwrap();
    assert!(is_live("first", NOW) && !is_live("first", NOW + DAY) && is_live("second", NOW + DAY));
    assert_eq!(store.revoke_old_keys(audit).unwrap(), 1);
    assert!(!is_live("first", NOW) && is_live("second", NOW));

    let token =
        |secret| Credential { kind: Kind::Developer, name: "ann".into(), ..Credential::key(secret, NOW) };
    assert_eq!(
        ["one", "two"].map(|secret| store.mint(audit, &token(secret)).unwrap()),
        [Minted::Yes, Minted::NameTaken]
    );
    assert_eq!(store.revoke_developer(audit, "ann").unwrap(), 1);
    assert_eq!(store.mint(audit, &token("two")).unwrap(), Minted::Yes);
    assert!(!is_live("one", NOW) && is_live("two", NOW));

    store.delete_room(audit).unwrap();
    assert_eq!(store.append(audit, vec![edit("a", "x", NOW)]).unwrap(), [Outcome::RoomDeleted]);
    assert!(!is_live("two", NOW));
    assert_eq!(store.audit(audit.room).unwrap()[0].action, "delete");
    store.prune(7, NOW + 91 * DAY).unwrap();
    assert!(store.room(audit.room).unwrap().is_none() && !is_live("second", NOW));
}

fn an_erasure_takes_one_developers_records(store: &Store) {
    let (audit, name) = (new_room(store, "erasures"), r"Zoë_%\x");
    let by = |id: &str, developer: &str, ts| {
        let fields = json!({"developer": developer, "task_hint": "Why", "about": {"developer": name}});
        Draft::new(id.into(), "edit", ts, fields)
    };
    let append = |drafts| store.append(audit, drafts).unwrap();
    append(vec![
        by("a", name, 10),
        by("b", &name.to_uppercase(), 10),
        by("c", r"Zoë-ab\x", 10),
        by("d", name, 30),
    ]);
    append(vec![Draft::erasure("p".into(), Scope::Prompts, name, 20)]);
    assert_eq!(logged(store, audit, "task_hint"), json!([null, null, "Why", "Why", null]));
    append(vec![Draft::erasure("q".into(), Scope::Events, name, 20)]);
    append(vec![by("a", name, 10), by("e", "ann", 10)]);
    assert_eq!(logged(store, audit, "report_id"), json!(["c", "d", "p", "q", "e"]));
}

fn a_change_needs_its_credential_to_the_last(store: &Store) {
    let (audit, key) = (new_room(store, "lapsing"), hash("lapsing"));
    let late =
        AuditContext { admitted: Some(Admitted { hash: &key, role: None, has_admin: false }), ..audit };
    store.rotate(late, "taken over", NOW).unwrap();
    assert_eq!(store.rotate(late, "taken back", NOW).unwrap_err().downcast_ref(), Some(&Denied::Lapsed));
    assert!(store.credential(&hash("taken back")).unwrap().is_none());

    let used = |ts, version: &str| {
        store.note_uses(&[(key.clone(), Use { ts, version: version.to_owned() })]).unwrap();
        let found = store.credential(&key).unwrap().unwrap().credential;
        (found.used.unwrap(), found.version.unwrap())
    };
    assert_eq!([used(1, "0.2.0"), used(2, "")], [(1, "0.2.0".to_owned()), (2, "0.2.0".to_owned())]);
}

fn retention_keeps_what_a_late_copy_needs(store: &Store) {
    let audit = new_room(store, "retention");
    let days = |id: &str, days: i64| {
        Draft::settings(id.into(), Map::from_iter([("retention_days".into(), days.into())]), NOW)
    };
    let old = (0..600).map(|id| edit(&id.to_string(), "x", NOW));
    store
        .append(
            audit,
            old.chain([days("s1", 1), days("s2", 2), Draft::purge("p".into(), Scope::Prompts, 0)]).collect(),
        )
        .unwrap();
    store.append(AuditContext { now: NOW + 2 * DAY, ..audit }, vec![edit("late", "x", 0)]).unwrap();
    assert_eq!(store.prune(7, NOW + 2 * DAY).unwrap(), 0);
    assert_eq!(store.prune(7, NOW + 3 * DAY).unwrap(), 601);
    assert_eq!(logged(store, audit, "report_id"), json!(["s2", "p", "late"]));
    store.prune(7, NOW + 5 * DAY).unwrap();
    assert_eq!(store.page(audit.room, 0, 10).unwrap().cursor, 604);
}

fn migrations_are_all_or_none(store: &Store, database: &Database) {
    let migrate =
        |more: &[&str]| store.writer.write(|db, _| sql::migrate(db, &[sql::MIGRATIONS, more].concat()));
    let next = "CREATE TABLE later (id BIGINT)";
    assert!(migrate(&[next, "NOT SQL"]).is_err());
    open(database).unwrap();
    migrate(&[next]).unwrap();
    migrate(&[next]).unwrap();
    assert!(open(database).err().unwrap().to_string().contains("knows formats up to"));
}
