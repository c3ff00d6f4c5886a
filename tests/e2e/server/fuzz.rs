//! Schemathesis makes up requests from the OpenAPI document, and checks the answers against it.

use super::*;
use crate::support::{Postgres, tool};

fn check(world: &World, database: &str) {
    let server = Server::with(world, database, &["--rate-scale", "1000"]);
    let room = server.room();
    for developer in ["alice", "bob"] {
        room.post("/events", edit(developer, "0", json!({"git_branch": developer}))).is(201);
    }
    // Schemathesis reads each answer to its end, which a stream does not have.
    let mut document = room.get("/api/v1/openapi.json").is(200);
    document["paths"].as_object_mut().unwrap().remove("/api/v1/stream").unwrap();
    let parameters = document["paths"]["/api/v1/log"]["get"]["parameters"].as_array_mut().unwrap();
    parameters.retain(|parameter| parameter["name"] != "follow");
    std::fs::write(world.root.join("openapi.json"), document.to_string()).unwrap();

    let mut command = world.command(tool("schemathesis"), &world.root);
    command.args([
        "run",
        "openapi.json",
        "--url",
        &server.url,
        "--header",
        &format!("x-agentmash-room:{}", room.key()),
    ]);
    command.args([
        "--checks",
        "not_a_server_error,response_schema_conformance",
        "--phases",
        "coverage,fuzzing",
    ]);
    command.args(["--max-examples", "25", "--seed", "1", "--generation-with-security-parameters", "false"]);
    command.args([
        "--suppress-health-check",
        "all",
        "--request-timeout",
        "60",
        "--max-redirects",
        "0",
        "--no-color",
    ]);
    world.run(&mut command, b"").ok();
    let metrics = room.at(&server.url).get("/metrics").text;
    assert!(!metrics.contains("status=\"5"), "{metrics}\n{}", server.log());
    for route in ["/claims", "/resolutions"] {
        assert!(
            metrics.contains(&format!("route=\"{route}\",status=\"201\"")),
            "nothing got through: {metrics}"
        );
    }
}

#[test]
#[ignore = "needs Schemathesis, which tests/run installs"]
fn finds_no_server_error() {
    check(&World::new(), "server.db");
}

#[test]
#[ignore = "needs Schemathesis and PostgreSQL, which tests/run installs"]
fn finds_no_server_error_on_postgres() {
    let postgres = Postgres::start();
    check(&World::new(), &postgres.url());
}
