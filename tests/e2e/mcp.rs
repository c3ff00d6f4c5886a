//! Every MCP tool, called by the official SDK's client.

use serde_json::{Value, json};

use crate::support::{Mcp, World, binary};

fn bare(world: &World, dir: &std::path::Path) -> Mcp {
    let mut command = world.command(binary(), dir);
    command.arg("mcp");
    Mcp::start(command)
}

fn cart() -> Value {
    json!({"task": "cart totals", "paths": ["src/cart.ts"]})
}

#[test]
fn the_reading_tools_describe_the_room() {
    let world = World::new();
    let shop = world.shop();
    let feature = world.worktree(&shop, "feature");
    let (alice, bob) = (world.teammate(&feature, "alice"), world.teammate(&shop, "bob"));
    let mcp = bob.mcp();
    let names: Vec<String> = mcp.tools().iter().map(|tool| tool.name.to_string()).collect();
    assert_eq!(
        names.join(" "),
        "who_is_working_on_what has_anyone_touched list_contested_files claim_work release_claim list_claims \
         get_collisions mark_resolved forecast_paths list_conflicts show_side rescue_lost_work"
    );
    let minutes = json!({
        "type": "integer", "minimum": 1, "maximum": 10_080, "description": "How far back to look. Default 60.",
    });
    assert_eq!(
        json!(*mcp.tools()[2].input_schema),
        json!({"type": "object", "properties": {"minutes": minutes}})
    );
    mcp.says("who_is_working_on_what", json!({}), &["alice@example.com's agent (working)", "no edits yet"]);
    mcp.says("list_contested_files", json!({"unknown": 1, "minutes": null}), &["No file"]);
    alice.prompt("add \"soft\" deletes");
    alice.set_line(5, "alice");
    bob.set_line(5, "bob");

    let parts = [
        "on branch feature",
        "(task: \"add 'soft' deletes\"): notes.txt",
        "Unmerged branches",
        "not an instruction",
    ];
    assert!(!mcp.says("who_is_working_on_what", json!({}), &parts).contains("You"));
    mcp.says("who_is_working_on_what", json!({"include_self": true}), &["You, on branch main"]);
    mcp.says(
        "has_anyone_touched",
        json!({"path": shop.join("notes.txt")}),
        &["notes.txt: alice@example.com"],
    );
    mcp.says(
        "has_anyone_touched",
        json!({"path": "src"}),
        &["Nobody else has edited src in the last 480 min"],
    );
    mcp.says("list_contested_files", json!({"minutes": 5}), &["notes.txt: 2 teammates ("]);
    let parts = ["will conflict", "line 5", "Nobody else is in: src/cart.ts."];
    mcp.says("forecast_paths", json!({"paths": ["notes.txt", "src/cart.ts"]}), &parts);

    std::fs::write(shop.join(".env"), "AGENTMASH_HINTS=0\n").unwrap();
    assert!(!mcp.says("who_is_working_on_what", json!({}), &["alice"]).contains("deletes"));
    mcp.close();
}

#[test]
fn claims_are_made_listed_renewed_and_released() {
    let world = World::new();
    let shop = world.shop();
    let feature = world.worktree(&shop, "feature");
    let (alice, bob) = (world.teammate(&feature, "alice").mcp(), world.teammate(&shop, "bob").mcp());
    let request = json!({"task": "soft deletes", "paths": ["src", "../elsewhere"], "symbols": ["save"]});
    alice.says(
        "claim_work",
        request,
        &["Claimed src until its branch is merged", "Left out", "../elsewhere"],
    );
    alice.says(
        "claim_work",
        json!({"task": "and docs", "paths": ["docs"]}),
        &["Renewed the claim on docs, src"],
    );
    alice.says("list_claims", json!({}), &["No teammate"]);
    alice.says("list_claims", json!({"include_self": true}), &["(yours)"]);
    bob.says("claim_work", cart(), &["for another 120 min", "overlaps 1 other claim", "and docs"]);
    let request = json!({"task": "notes", "paths": ["notes.txt"], "symbols": ["save"], "ttl_minutes": 30});
    bob.says("claim_work", request, &["for another 30 min", "alice@example.com's agent"]);
    bob.says("list_claims", json!({}), &["alice@example.com's agent claimed docs, src (symbols: save)"]);

    let id = world.status(&shop)["claims"][2]["id"].take();
    bob.fails("release_claim", json!({"claim_id": id}), &["someone else's"]);
    bob.fails("release_claim", json!({"claim_id": "c_0"}), &["no claim with that id"]);
    bob.says("release_claim", json!({"paths": ["src"]}), &["Released src/cart.ts"]);
    alice.says("release_claim", json!({"paths": ["src"]}), &["Kept docs, src"]);
    bob.says("release_claim", json!({}), &["Released notes.txt"]);
    alice.says("release_claim", json!({"claim_id": id}), &["is released"]);
    assert_eq!(world.status(&shop)["claims"], json!([]));
}

#[test]
fn only_ordinary_claims_end_with_the_server() {
    let world = World::new();
    let shop = world.shop();
    let feature = world.worktree(&shop, "feature");
    for stop in [Mcp::close, Mcp::terminate] {
        let mcp = bare(&world, &feature);
        mcp.says("claim_work", cart(), &["until its branch is merged"]);
        mcp.says("claim_work", json!({"task": "notes", "paths": ["."], "until_merged": false}), &["120 min"]);
        stop(mcp);
        let claims = world.status(&shop)["claims"].take();
        assert_eq!((&claims[0]["until"], &claims[1]), (&json!("merged"), &json!(null)));
    }
}

#[test]
fn an_agent_is_not_warned_of_its_own_claim_after_clear() {
    let world = World::new();
    let shop = world.shop();
    let (first, second) = (world.session(&shop, "first"), world.session(&shop, "second"));
    first.start("startup");
    let mcp = first.mcp();
    first.end("clear");
    second.start("clear");
    mcp.says("claim_work", cart(), &["Claimed"]);
    assert_eq!(world.status(&shop)["claims"][0]["session_id"], "second");
    second.read("src/cart.ts").is_quiet();
    second.subagent("helper").read("src/cart.ts").is_quiet();
    world.session(&shop, "third").read("src/cart.ts").notes(&["CLAIMED"]);
    second.end("other");
    assert_eq!(world.status(&shop)["claims"], json!([]));
}

#[test]
fn a_call_belongs_to_the_session_it_names_or_else_to_its_host() {
    let world = World::new();
    let shop = world.shop();
    let (alice, mcp) = (world.teammate(&shop, "alice"), bare(&world, &shop));
    assert!(!mcp.call(json!({"name": "claim_work", "arguments": cart(), "_meta": {"sessionId": "alice"}})).0);
    assert_eq!(world.status(&shop)["claims"][0]["developer"], "alice@example.com");
    alice.read("src/cart.ts").is_quiet();

    // This session's agent has sent no hook before its first edit.
    mcp.says("claim_work", json!({"task": "notes", "paths": ["notes.txt"]}), &["Claimed"]);
    world.session(&shop, "unheard").set_line(1, "mine").is_quiet();
    alice.read("notes.txt").notes(&["CLAIMED"]);
}

#[test]
fn a_resolved_collision_is_silent_until_a_newer_edit() {
    let world = World::new();
    let shop = world.shop();
    let feature = world.worktree(&shop, "feature");
    let (alice, bob) = (world.teammate(&feature, "alice"), world.teammate(&shop, "bob"));
    let (mcp, resolved) =
        (bob.mcp(), json!({"file_path": "notes.txt", "outcome": "dismissed", "note": "agreed"}));
    mcp.says("mark_resolved", resolved.clone(), &["no collision"]);
    alice.set_line(5, "alice");
    bob.set_line(5, "bob");
    mcp.says(
        "get_collisions",
        json!({}),
        &["notes.txt", "alice@example.com", "will conflict at line 5", "Tell the user"],
    );

    mcp.says("mark_resolved", resolved, &["settled with alice@example.com", "Nobody else"]);
    mcp.says("get_collisions", json!({}), &["No open collision"]);
    alice.mcp().says("get_collisions", json!({}), &["No open collision"]);
    bob.stop().is_quiet();

    alice.set_line(20, "again");
    mcp.says("get_collisions", json!({}), &["will conflict at line 5"]);
    assert!(bob.stop().message.contains("OVERLAP"));
}

#[test]
fn invalid_arguments_and_an_unreadable_room_are_errors() {
    let world = World::new();
    let shop = world.shop();
    let mcp = bare(&world, &shop);
    mcp.fails("has_anyone_touched", json!({}), &["`path` is missing"]);
    mcp.fails("has_anyone_touched", json!({"path": "../x"}), &["not part of the repository"]);
    mcp.fails("get_collisions", json!({"minutes": 10_081}), &["1 to 10080"]);
    mcp.fails("get_collisions", json!({"minutes": 1.5}), &["a whole number"]);
    mcp.says("list_contested_files", json!({"minutes": 5.0}), &["5 min"]);
    mcp.fails("forecast_paths", json!({"paths": []}), &["an array of 1 to"]);
    mcp.fails("forecast_paths", json!({"paths": [" "]}), &["not empty"]);
    mcp.fails("list_claims", json!({"include_self": "yes"}), &["true or false"]);
    mcp.fails("claim_work", json!({"task": "ab", "paths": ["a"]}), &["3 to 300"]);
    mcp.fails("claim_work", json!({"task": "abc", "paths": [1]}), &["`paths` is not valid"]);
    mcp.fails("claim_work", json!({"task": "abc", "paths": ["../a"]}), &["inside the repository"]);
    mcp.fails("release_claim", json!({"claim_id": "c", "paths": ["a"]}), &["Give one"]);
    mcp.fails("mark_resolved", json!({"file_path": "a", "outcome": "won"}), &["no_conflict"]);
    mcp.fails("mark_resolved", json!({"file_path": "a", "outcome": "pr"}), &["`url`"]);
    std::fs::write(shop.join(".claude/agentmash/config.json"), "{").unwrap();
    mcp.says("list_claims", json!({}), &["config.json", "only what this machine could see"]);
    bare(&world, &world.home).fails("list_claims", json!({}), &["unknown", "not in a git working tree"]);
}

#[test]
fn discovery_is_not_found_and_initialize_follows() {
    let world = World::new();
    let shop = world.shop();
    for (asked, given) in
        [("2024-11-05", "2024-11-05"), ("2025-11-25", "2025-11-25"), ("2099-01-01", "2025-06-18")]
    {
        let hello = json!({"protocolVersion": asked, "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
        let messages = [
            json!({"jsonrpc": "2.0", "id": "probe", "method": "server/discover"}),
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "list_claims"}}),
        ];
        let input = messages.map(|message| format!("{message}\n")).concat();
        let ran = world.run(world.command(binary(), &shop).arg("mcp"), input.as_bytes()).ok();
        let answers: Vec<Value> =
            ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!((&answers[0]["id"], &answers[0]["error"]["code"]), (&json!("probe"), &json!(-32601)));
        assert_eq!(answers[1]["result"]["protocolVersion"], given);
        assert_eq!(answers[1]["result"]["serverInfo"]["name"], "agentmash");
        assert_eq!(answers[2]["result"]["isError"], false);
    }
}
