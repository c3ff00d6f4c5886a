//! A clock that jumps ahead, and comes back.

use crate::support::{Team, World, commit_line};

const MONTH: i64 = 30 * 24 * 60;

/// Ages the room, and the ends of its claims with it.
fn age(world: &World, minutes: i64) {
    let sql =
        "UPDATE records SET body = json_set(body, '$.claim.expires_ts', (body ->> '$.claim.expires_ts') - ?)
               WHERE kind = 'claim'";
    world.age(minutes);
    world.room().execute(sql, [minutes * 60_000]).unwrap();
}

/// Makes it seem that the clock has just been put forward, while the machine's uptime stood still.
fn jump(world: &World, minutes: i64) {
    let ms = minutes * 60_000;
    let shift = |field: &str| format!("'$.{field}', (value ->> '$.{field}') - {ms}");
    let sql = format!(
        "UPDATE meta SET value = json_set(value, {}, {}) WHERE key = 'reckoning'",
        shift("believed"),
        shift("last.wall")
    );
    age(world, minutes);
    assert_eq!(world.room().execute(&sql, []).unwrap(), 1);
}

#[test]
fn a_jump_prunes_nothing_and_leaves_no_dates_in_the_future() {
    let team = Team::new();
    let world = &team.world;
    let alice = world.teammate(&team.shop, "alice");
    alice.prompt("add soft deletes");
    alice.set_line(5, "alice");
    jump(world, MONTH);
    let bob = team.bob();
    bob.set_line(30, "bob");
    team.sh("agentmash claim src --task Meanwhile --minutes 30 && agentmash status");
    jump(world, -MONTH);

    let carol = world.teammate(&team.shop, "carol");
    carol.read("notes.txt").notes(&["bob@example.com", "alice@example.com"]);
    assert!(team.sh("agentmash status").contains("Meanwhile"));
    age(world, 40);
    assert_eq!(world.session_status(&team.shop, "bob")["presence"], "stale");
    assert_eq!(world.session_status(&team.shop, "alice")["task_hint"], "add soft deletes");
    assert!(!team.sh("agentmash status").contains("Meanwhile"));
}

#[test]
#[ignore = "needs faketime; run tests/run"]
fn wrong_clocks_cost_no_record_and_no_survey() {
    let team = Team::new();
    let world = &team.world;
    let (alice, bob) = (world.teammate(&team.shop, "alice"), team.bob());
    alice.prompt("add soft deletes");
    alice.edit("src/user.ts", "remove(id)", "markDeleted(id)");
    team.carol_pushes("roles", &commit_line(7, "roles"));
    let library = crate::support::tool("libfaketime.so");
    let ahead = world
        .session(&team.shop, "ahead")
        .with("LD_PRELOAD", library.to_str().unwrap())
        .with("FAKETIME", "+30d")
        .with("DONT_FAKE_MONOTONIC", "1");
    ahead.prompt("work under a wrong clock");
    ahead.bash("echo x >new.txt && agentmash status");

    bob.set_line(7, "bob").notes(&["roles", "conflict"]);
    bob.read("src/user.ts").notes(&["add soft deletes"]);
    world.age(20);
    assert_eq!(world.session_status(&team.shop, "ahead")["presence"], "stale");
}
