//! One real agent wipes another's uncommitted work, and the other gets it back.

use std::fs;

use serde_json::{Value, json};

use super::journey::{Cli, PROMPT, world_for};
use super::offline::Offline;
use super::script::{Script, Step, Transcript};
use super::session;

/// Nothing that tidies line endings, tabs or encodings on the way would give these bytes back.
const NOTES: &str =
    "line 1\r\n\tna\u{ef}ve caf\u{e9} \u{65e5}\u{672c}\u{8a9e} \r\nbare\n\r\n\tno final newline";
const ITEMS: &str = "export const items = [\t'cr\u{e8}me'];";
const RESET: &str = "git reset --hard";

/// Alice's session stays open while Bob's runs from start to end. She then rescues one file with the MCP tool, which
/// `mcp` calls, and the other with the command. With `sandbox` arguments, commands can write only in the repository.
pub fn run(offline: &Offline, cli: &Cli, mcp: fn(Value) -> Step<'static>, sandbox: &[&str]) {
    let world = world_for(cli.id);
    let repo = world.root.join("shop");
    // A login shell, which Codex uses, takes its `PATH` from the profiles.
    fs::write(world.home.join(".profile"), format!("PATH='{}':$PATH\n", world.bin.display())).unwrap();
    let (notes, cart) = (repo.join("notes.txt"), repo.join("src/cart.ts"));
    let on_disk = || [&notes, &cart].map(|file| fs::read_to_string(file).unwrap());
    let (committed, written) = (on_disk(), [NOTES.to_owned(), format!("{ITEMS}\n")]);

    let bob_wipes = || {
        let is_untouched = || assert_eq!(on_disk(), written, "{}", world.log());
        let steps = vec![(cli.shell)(RESET).before(is_untouched), (cli.shell)(RESET).before(is_untouched)];
        let bob = session::run(offline, &world, Script::new(PROMPT, steps), cli.model, |url| {
            let mut command = cli.connected(&world, &repo, url);
            command.args(sandbox);
            command
        });
        let heading = "[AgentMash: WORK AT RISK]";
        heard_once(&bob, 0, heading, &["notes.txt", "cart.ts", "alice@example.com"]);
        assert_eq!(on_disk(), committed, "{:#?}", bob.new_in(bob.result_of(1)));
    };
    let escaped = NOTES.replace('\r', r"\r").replace('\n', r"\n").replace('\t', r"\t");
    let steps = vec![
        (cli.shell)(&format!("printf '{escaped}' >notes.txt")),
        (cli.read)(&cart),
        (cli.edit)(&cart, "export const items = [];", ITEMS),
        (cli.shell)("ls").before(bob_wipes),
        mcp(json!({"target": "src/cart.ts"})),
        (cli.shell)("agentmash rescue notes.txt").before(|| assert_eq!(on_disk()[0], committed[0])),
    ];
    let alice = session::run(offline, &world, Script::new(PROMPT, steps), cli.model, |url| {
        let mut command = cli.connected(&world, &repo, url);
        command.args(sandbox).env("AGENTMASH_DEV", "alice@example.com");
        command
    });

    let parts = ["notes.txt", "cart.ts", "bob@example.com", "agentmash rescue"];
    heard_once(&alice, 3, "[AgentMash: WORK LOST]", &parts);
    assert_eq!(on_disk(), written, "{:#?}", [4, 5].map(|step| alice.new_in(alice.result_of(step))));
    assert_eq!(world.agentmash(&repo, &["rescue", "--json"]).ok().json()["lost"], json!([]));
}

/// The model got one text under this heading, with the result of this step, and it holds all of `parts`.
#[track_caller]
fn heard_once(transcript: &Transcript, step: usize, heading: &str, parts: &[&str]) {
    let news = transcript.new_in(transcript.result_of(step));
    let is_whole = |text: &&str| text.contains(heading) && parts.iter().all(|part| text.contains(part));
    assert!(news.iter().any(is_whole), "{heading} with {parts:?} in {news:#?}");
    let whole_conversation = transcript.requests.last().unwrap().to_string();
    assert_eq!(whole_conversation.matches(heading).count(), 1, "{heading}");
}
