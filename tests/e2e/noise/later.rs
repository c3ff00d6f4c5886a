//! Conflicts that no edit of the agent's own could be warned of.

use serde_json::{Value, json};

use super::{alice, elsewhere};
use crate::support::{Team, commit_line, set_line};

const AT_LINE_5: &str = "will conflict with your work at line 5 of notes.txt";

#[test]
fn the_first_mover_hears_once_at_its_next_hook_and_again_if_the_conflict_comes_back() {
    let team = Team::new();
    let (alice, bob) = (alice(&team), team.bob());
    alice.set_line(5, "hers");
    bob.set_line(30, "harmless");
    elsewhere(&alice).is_quiet();
    bob.set_line(5, "his");
    elsewhere(&alice).notes(&["Branch ours", AT_LINE_5, "bob@example.com", "```\nhis\n```"]);
    bob.set_line(20, "more");
    alice.prompt("Go on with it").lacks(&["conflict"]);
    alice.read("notes.txt").is_quiet();

    bob.edit("notes.txt", "his\n", "line 5\n");
    elsewhere(&alice).is_quiet();
    bob.set_line(5, "his again");
    alice.bash("true").notes(&[AT_LINE_5]);
}

#[test]
fn a_conflict_that_is_over_by_the_next_hook_is_not_told() {
    let team = Team::new();
    let (alice, bob) = (alice(&team), team.bob());
    alice.set_line(5, "hers");
    bob.set_line(5, "his");
    alice.edit("notes.txt", "hers\n", "line 5\n").lacks(&["conflict"]);
    elsewhere(&alice).is_quiet();
}

#[test]
fn a_fetch_a_commit_by_hand_and_another_machine_are_all_heard_of() {
    let team = Team::new();
    let bob = team.bob();
    bob.set_line(5, "mine");
    bob.bash("git commit -qam Mine");
    for (branch, side) in [("topic", "Branch origin/topic"), ("main", "Branch origin/main (trunk)")] {
        team.carol_pushes(branch, &commit_line(5, branch));
        // The first hook has the branches surveyed.
        let said = [elsewhere(&bob), elsewhere(&bob)].map(|said| said.note).concat();
        assert!(
            said.contains(&format!("{side} {AT_LINE_5}")) && said.matches("conflict").count() == 1,
            "{said}"
        );
    }

    let far = team.far_machine("far");
    far.teammate(&far.root.join("shop"), "alice").edit("notes.txt", "line 4\n", "far\n");
    team.world.receive_from(&far);
    elsewhere(&bob).notes(&["Branch far will conflict with your work"]);

    team.in_worktree("by-hand", &set_line(5, "typed"));
    bob.prompt("Finish the notes").notes(&["Branch by-hand", AT_LINE_5]);
}

#[test]
fn a_break_that_comes_later_reaches_the_user_of_the_name() {
    let team = Team::new();
    let (alice, bob) = (alice(&team), team.bob());
    bob.write("src/app.ts", "import { findUser } from './user';\nfindUser('a');\n").is_quiet();
    alice.edit("src/user.ts", "findUser", "getUser");
    elsewhere(&bob).notes(&["soft-deletes", "renamed `findUser` to `getUser`", "src/app.ts"]);
    elsewhere(&bob).is_quiet();
}

#[test]
fn a_teammate_who_replaces_our_lines_in_this_tree_is_heard_of() {
    let team = Team::new();
    let (alice, bob) = (team.world.teammate(&team.shop, "alice"), team.bob());
    alice.set_line(5, "hers");
    bob.read("notes.txt");
    bob.set_line(30, "harmless");
    elsewhere(&alice).is_quiet();
    bob.edit("notes.txt", "hers\n", "his\n");
    let said = elsewhere(&alice);
    assert_eq!(
        said.notes(&["bob@example.com", "notes.txt"]).note.matches("[AgentMash").count(),
        1,
        "{said:?}"
    );
    elsewhere(&alice).is_quiet();
}

#[test]
fn what_a_script_or_a_formatter_makes_conflict_reaches_the_model() {
    let scripts = [
        "sed -i 's/^line 5$/mine/' notes.txt",
        "sed -i 's/^line/  line/' notes.txt",
        "sed -i 's/^line 5$/mine/' notes.txt && git commit -qam Mine",
        "rm notes.txt",
    ];
    for script in scripts {
        let team = Team::new();
        team.carol_pushes("topic", &commit_line(5, "hers"));
        std::fs::write(team.world.root.join("tool.sh"), script).unwrap();
        let bob = team.bob();
        bob.bash("sh ../tool.sh").is_quiet();
        let said = elsewhere(&bob).note;
        assert!(
            said.contains("Branch origin/topic will conflict with your") && said.contains("notes.txt"),
            "{script}: {said}"
        );
        elsewhere(&bob).is_quiet();
    }
}

#[test]
fn the_one_conflict_of_a_wide_codemod_is_told_first_and_to_the_session_of_a_finished_subagent() {
    let team = Team::new();
    team.carol_pushes(
        "main",
        "for n in $(seq 250); do echo line 5 >$n.txt; done; git add .; git commit -qm Many",
    );
    team.sh("git merge -q origin/main");
    team.carol_pushes("topic", &commit_line(5, "hers"));
    std::fs::write(team.world.root.join("tool.sh"), "sed -i 's/^line 5$/five/' notes.txt [0-9]*.txt")
        .unwrap();
    let bob = team.bob();
    elsewhere(&bob).is_quiet();
    let helper = bob.subagent("helper");
    helper.bash("sh ../tool.sh").is_quiet();
    elsewhere(&bob).is_quiet();
    helper.stop();
    elsewhere(&bob).notes(&["origin/topic", "will conflict", "line 5 of notes.txt"]);
}

#[test]
fn an_agent_that_can_only_refuse_has_one_call_held() {
    let team = Team::new();
    let hook = |event: &str, path: &str, old: &str| -> String {
        let input = json!({"file_path": team.shop.join(path), "old_string": old, "new_string": "mine\n"});
        let payload = json!({"session_id": "s", "cwd": team.shop, "tool_name": "Edit", "tool_input": input});
        team.sh(&format!("printf %s '{payload}' | agentmash hook {event} --client droid"))
    };
    hook("pre_edit", "notes.txt", "line 5\n");
    team.sh(&set_line(5, "mine"));
    hook("post_edit", "notes.txt", "line 5\n");
    alice(&team).set_line(5, "hers");
    let held: Value = serde_json::from_str(&hook("pre_edit", ".gitignore", "*.log\n")).unwrap();
    assert!(held.to_string().contains(AT_LINE_5) && held.to_string().contains("deny"), "{held}");
    assert!(!hook("pre_edit", ".gitignore", "*.log\n").contains("deny"));
}

#[test]
fn a_conflict_of_the_turns_last_command_is_told_as_it_stops_and_no_other_is() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    let (alice, bob) = (alice(&team), team.bob());
    bob.bash("sed -i 's/^line 30$/harmless/' notes.txt").is_quiet();
    alice.set_line(30, "hers");
    assert_eq!(bob.stop().note.matches("conflict").count(), 1, "its own command has a part in that one");
    bob.prompt("Now line five");
    bob.bash("sed -i 's/^line 5$/mine/' notes.txt");
    let said = bob.stop();
    assert!(said.notes(&["origin/topic will conflict"]).message.contains("notes.txt"), "{said:?}");
    bob.bash("sed -i 's/^line 12$/far from both/' notes.txt");
    assert_eq!(bob.stop().note, "");

    bob.prompt("And the cart");
    bob.edit("src/cart.ts", "[]", "[1]");
    alice.edit("src/cart.ts", "[]", "[2]");
    assert_eq!(bob.stop().note, "");
}

#[test]
fn a_move_is_no_deletion_and_each_side_follows_the_others() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(20, "hers"));
    let (alice, bob) = (alice(&team), team.bob());
    bob.bash("git mv notes.txt moved.txt");
    elsewhere(&bob).is_quiet();
    bob.bash("git commit -qm Move && git mv moved.txt notes.txt && git commit -qm Back");
    elsewhere(&bob).is_quiet();

    bob.set_line(5, "mine");
    alice.bash("git mv notes.txt hers.txt");
    elsewhere(&bob).is_quiet();
    alice.edit("hers.txt", "line 5\n", "hers\n");
    elsewhere(&bob).notes(&[AT_LINE_5, "moved notes.txt to hers.txt"]);

    bob.edit("src/cart.ts", "[]", "[1]");
    alice.edit("src/cart.ts", "[]", "[2]");
    elsewhere(&bob).notes(&["same lines"]);
    alice.bash("rm src/cart.ts");
    elsewhere(&bob).notes(&["They deleted src/cart.ts"]);
}

#[test]
fn a_session_after_a_clear_follows_what_the_one_before_left() {
    let team = Team::new();
    let (alice, bob) = (alice(&team), team.bob());
    bob.set_line(5, "mine");
    bob.end("clear");
    let next = team.world.session(&team.shop, "next").with("AGENTMASH_DEV", "bob@example.com");
    next.start("clear");
    elsewhere(&next).is_quiet();
    alice.set_line(5, "hers");
    elsewhere(&next).notes(&[AT_LINE_5]);
}

#[test]
fn a_codemods_conflicts_with_one_branch_are_described_once_and_then_listed() {
    let team = Team::new();
    team.carol_pushes("main", "for n in $(seq 6); do echo old >$n.txt; done; git add .; git commit -qm Many");
    team.sh("git merge -q origin/main");
    team.carol_pushes("topic", "sed -i s/old/hers/ [0-9].txt && git commit -qam Hers");
    let bob = team.bob();
    bob.bash("sed -i s/old/mine/ [0-9].txt");
    let said: Vec<String> = (0..7).map(|_| elsewhere(&bob).note).collect();
    assert!(said.iter().all(|note| note.matches("Their side").count() <= 1), "{said:#?}");
    assert!((1..=6).all(|n| said.concat().matches(&format!("{n}.txt")).count() >= 1), "{said:#?}");
}
