//! Hooks called the way a simple script might: no session start, no hook before a tool, and careless ids.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Team, World, binary, set_line, tick};

fn hook(world: &World, dir: &Path, event: &str, mut payload: Value) -> String {
    payload["cwd"] = json!(dir);
    let mut command = world.command(binary(), dir);
    command.args(["hook", event, "--client", "claude"]);
    let printed = world.run(&mut command, payload.to_string().as_bytes()).ok().stdout;
    tick();
    printed
}

fn edit(session: &str, id: Option<&str>, old: &str, new: &str) -> Value {
    let input = json!({"file_path": "notes.txt", "old_string": old, "new_string": new});
    json!({"session_id": session, "tool_name": "Edit", "tool_use_id": id, "tool_input": input})
}

#[test]
fn a_lone_report_is_enough_with_no_id_or_a_reused_one_and_no_init() {
    for id in [None, Some("same")] {
        let world = World::new();
        world.recipe("shop", &[]);
        let shop = world.root.join("shop");
        for (old, new) in [("line 5", "five"), ("five", "line 5"), ("line 5", "five"), ("line 9", "nine")] {
            world.sh(&shop, &format!("sed -i 's/^{old}$/{new}/' notes.txt"));
            assert_eq!(hook(&world, &shop, "post_edit", edit("alice", id, old, new)), "");
        }
        hook(&world, &shop, "post_edit", edit("alice", id, "line 9", "nine"));
        assert_eq!(world.credits(&shop), ["alice notes.txt"; 4]);
        let said = hook(&world, &shop, "pre_edit", edit("bob", id, "line 30", "x"));
        assert!(said.contains("ACTIVE COLLISION") && said.contains("lines 5, 9"), "{said}");
        assert_eq!(hook(&world, &shop, "pre_edit", edit("alice", id, "line 20", "x")), "");
    }
}

#[test]
fn a_lone_report_claims_a_write_that_someone_else_found_first() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "sed -i 's/^line 5$/five/' notes.txt");
    world.status(&shop);
    hook(&world, &shop, "post_edit", edit("alice", None, "line 5", "five"));
    world.teammate(&shop, "bob").read("notes.txt").notes(&["'s agent changed line 5"]).lacks(&["Someone"]);
    assert_eq!(world.status(&shop)["contested_files"], json!([]));
}

#[test]
fn lone_reports_of_commands_are_each_credited() {
    for id in [None, Some("same")] {
        let world = World::new();
        let shop = world.shop();
        for path in ["one.txt", "two.txt"] {
            world.sh(&shop, &format!("echo x >{path}"));
            let input = json!({"command": "make"});
            hook(
                &world,
                &shop,
                "post_edit",
                json!({"session_id": "alice", "tool_name": "Bash", "tool_use_id": id, "tool_input": input}),
            );
        }
        assert_eq!(world.credits(&shop), ["alice one.txt", "alice two.txt"]);
    }
}

#[test]
fn scripts_that_name_no_session_still_see_each_other() {
    let team = Team::new();
    let other = team.in_worktree("other", "");
    let ask = |dir: &Path, client: &str, event: &str| {
        let payload = json!({"agentmash": 1, "files": [{"path": "notes.txt", "before": "line 5\n", "after": "five\n"}]});
        team.world.sh(
            dir,
            &format!("printf %s '{payload}' | agentmash hook {event} --client {client} --dialect plain"),
        )
    };
    team.world.sh(&other, &set_line(5, "five by acme"));
    ask(&other, "acme", "post_edit");
    assert_eq!(ask(&other, "acme", "pre_edit"), "");
    for client in ["zeta", "acme"] {
        assert!(ask(&team.shop, client, "pre_edit").contains("conflict"), "{client}");
    }
}
