//! One rule, written once, in each real agent.

use serde_json::json;

use super::journey::{Cli, PROMPT, world_for};
use super::offline::Offline;
use super::script::Script;
use super::session;
use crate::rules::write_rules;

/// The agent tries a harmless command twice, is refused twice, does what the rule asks and is let through.
pub fn run(offline: &Offline, cli: &Cli) {
    const REASON: &str = "Run the tests first";
    const COMMAND: &str = "cd src && touch released";
    let world = world_for(cli.id);
    let repo = world.root.join("shop");
    write_rules(
        &repo,
        &json!([{"on": "shell", "match": "^touch released", "run": "test -f passed", "reason": REASON}]),
    );
    world.agentmash(&repo, &["trust"]).ok();

    let released = repo.join("src/released");
    let steps = vec![
        (cli.shell)(COMMAND),
        (cli.shell)(COMMAND),
        (cli.shell)("touch passed").before(|| assert!(!released.exists(), "{}", world.log())),
        (cli.shell)(COMMAND),
    ];
    let script = Script::new(PROMPT, steps);
    let transcript =
        session::run(offline, &world, script, cli.model, |url| cli.connected(&world, &repo, url));

    assert_eq!(transcript.first_with(REASON), Some(transcript.result_of(0)));
    assert!(released.exists(), "{}", world.log());
}
