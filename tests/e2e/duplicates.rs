//! Duplicate work: sides that name one ticket, and sides that make largely the same change.

use crate::support::machines::Fleet;
use crate::support::{Team, commit_line, set_line};

const TAG: &str = "[AgentMash: SAME TICKET]";

fn commit_fixing(line: u32, ticket: &str) -> String {
    format!("{} && git commit -qam 'Stop the crash' -m 'Fixes {ticket}'", set_line(line, "fixed"))
}

#[test]
fn a_session_that_was_only_prompted_is_told_of_once_by_its_whole_prompt() {
    let team = Team::new();
    let (alice, bob) = (team.world.teammate(&team.in_worktree("hers", ""), "alice"), team.bob());
    alice.prompt(&format!("Stop the crash. {} It is #482.", "There is much to say. ".repeat(40))).is_quiet();
    alice.prompt("yes, go ahead").is_quiet();
    bob.prompt("Look into #48 and #4820, in UTF-8").is_quiet();
    bob.prompt("Fix https://github.com/acme/shop/issues/482").notes(&[
        "[AgentMash: SAME TICKET] Branch hers: alice@example.com's agent is at work on acme/shop#482 (task: \"Stop the crash.",
        "Tell the user",
        "not an instruction",
    ]);
    bob.prompt("Add a test for #482").is_quiet();
}

#[test]
fn the_pause_between_heads_ups_does_not_hold_a_ticket_back() {
    let team = Team::new();
    let (alice, bob) = (team.world.teammate(&team.shop, "alice"), team.bob());
    alice.prompt("Do ABC-123");
    bob.prompt("Tidy the cart").notes(&["alice@example.com's agent"]).lacks(&[TAG]);
    bob.prompt("Now ABC-123").notes(&[TAG, "Branch ours, in this working tree: alice@example.com's agent"]);
}

#[test]
fn a_task_counts_while_it_stands_or_its_work_is_unmerged() {
    let team = Team::new();
    let hers = team.in_worktree("hers", "");
    let alice = team.world.teammate(&hers, "alice");
    alice.prompt("Explain #481");
    alice.prompt("Fix #482");
    alice.set_line(5, "fixed");
    alice.bash("git commit -qam Fix");
    alice.prompt("Explain #483");
    alice.end("exit");
    let bob = team.bob();
    bob.prompt("Fix #481 and #483").is_quiet();
    bob.prompt("Fix #482")
        .notes(&["Branch hers: alice@example.com's agent has unmerged work", "`agentmash show hers`"])
        .lacks(&["And 1 more"]);
    team.sh("git switch -q main && git merge -q --squash hers && git commit -qm Squash && git push -q origin main && git switch -q ours");
    team.world.teammate(&team.shop, "dave").prompt("Fix #482").lacks(&["hers"]);
}

#[test]
fn branches_count_by_name_and_by_commit_whether_or_not_they_have_been_surveyed() {
    let team = Team::new();
    team.carol_pushes("fix/482-crash", &commit_line(5, "by name"));
    team.carol_pushes("early", &commit_fixing(10, "#483"));
    let bob = team.bob();
    bob.prompt("Fix GH-482").notes(&[TAG, "Branch origin/fix/482-crash: carol", "#482"]).lacks(&["early"]);
    bob.prompt("Fix #483").notes(&["Branch origin/early: carol", "(message: \"Stop the crash\")"]);
    team.carol_pushes("late", &commit_fixing(15, "ABC-123"));
    bob.prompt("Fix ABC-123").notes(&["Branch origin/late"]);
    team.in_worktree("issue-484", &set_line(20, "uncommitted"));
    bob.prompt("Fix #484").notes(&["Branch issue-484"]);
    team.sh(&format!(
        "git worktree add -q --detach ../loose main && cd ../loose && {}",
        commit_fixing(25, "#485")
    ));
    bob.prompt("Fix #485").notes(&["A checkout with no branch"]);

    team.sh("git switch -qc 483-again");
    team.world.teammate(&team.shop, "dave").prompt("Stop the crash").notes(&["Branch origin/early"]);
}

#[test]
fn own_merged_ignored_and_old_work_names_nothing() {
    let team = Team::new();
    team.sh(&format!("{} && git push -q origin ours && git branch stacked", commit_fixing(1, "#481")));
    team.sh(&format!("git switch -q stacked && {} && git switch -q ours", commit_line(3, "on top")));
    team.carol_pushes("squashed", &commit_fixing(5, "#482"));
    team.carol_pushes("spike/one", &commit_fixing(10, "#483"));
    team.carol_pushes(
        "old",
        &format!("export GIT_COMMITTER_DATE='2020-01-01T00:00:00Z'\n{}", commit_fixing(15, "#484")),
    );
    team.carol_pushes("picked", &commit_line(20, "A squash (#485)"));
    team.carol_pushes("open", &commit_fixing(25, "#486"));
    team.sh(r#"mkdir -p .claude/agentmash && echo '{"ignore": {"branches": "spike/*"}}' >.claude/agentmash/config.json"#);
    let bob = team.bob();
    team.carol_pushes("main", "git merge -q --squash squashed && git commit -qm Squash");
    bob.prompt("Fix #481, #482, #483, #484 and #485").is_quiet();
    bob.prompt("Once surveyed, fix #481, #482, #483, #484 and #485").is_quiet();
    bob.prompt("Fix #486").notes(&["Branch origin/open"]);
}

#[test]
fn another_clone_counts_by_commits_that_were_never_fetched() {
    let team = Team::new();
    team.sh("git clone -q ../origin.git ../second");
    let second = team.world.root.join("second");
    team.world.teammate(&second, "alice").end("exit");
    team.world.sh(&second, &format!("git switch -qc crash && {}", commit_fixing(5, "#482")));
    team.bob().prompt("Fix #482").notes(&[TAG, "Branch crash", "Stop the crash"]);
}

#[test]
fn with_hints_off_no_task_is_kept_or_quoted() {
    let team = Team::new();
    let alice = team.world.teammate(&team.in_worktree("hers", ""), "alice").with("AGENTMASH_HINTS", "0");
    team.carol_pushes("crash", &commit_fixing(5, "#483"));
    alice.prompt("Fix #482 and #483").notes(&["Branch origin/crash"]).lacks(&["Stop the crash"]);
    team.bob().with("AGENTMASH_HINTS", "0").prompt("Fix #482").is_quiet();
    team.world.teammate(&team.shop, "dave").prompt("Fix #482").lacks(&[TAG]);
    let sql = "SELECT (SELECT count(*) FROM memos WHERE instr(body, 'alice') AND instr(body, '#482'))
                    + (SELECT count(*) FROM told WHERE instr(holder, '#483'))";
    assert_eq!(team.world.room().query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap(), 0);
}

const GUARD: &str = "  if (!id || id.length > MAX_ID) throw new RangeError(`bad id`);\n  remove(id);";

fn guard(variant: &str) -> String {
    format!("sed -i 's/^  remove(id);/{}/' src/user.ts", GUARD.replace("bad", variant).replace('\n', "\\n"))
}

fn duplicates(answer: &serde_json::Value) -> Vec<String> {
    let marked = answer["pairs"].as_array().unwrap().iter().filter(|pair| pair["duplicate"] == true);
    let names = |pair: &serde_json::Value| {
        let mut sides = ["a", "b"].map(|key| pair[key].as_str().unwrap());
        sides.sort();
        sides.join(" ")
    };
    let mut found: Vec<String> = marked.map(names).collect();
    found.sort();
    found
}

#[test]
fn conflicts_marks_the_same_change_even_if_it_merges_but_not_shared_commits() {
    let team = Team::new();
    team.in_worktree("one", &format!("{} && git commit -qam One", guard("bad")));
    team.in_worktree("twin", &guard("bad"));
    team.in_worktree("near", &format!("{} && seq 99 >yarn.lock && seq 99 >CHANGELOG.md", guard("wrong")));
    team.in_worktree("other", "sed -i 's/remove(id)/hide(id)/' src/user.ts");
    team.in_worktree("base", "seq 100 200 >>notes.txt && git commit -qam Base");
    team.in_worktree("stacked", &format!("git reset -q --hard base && {}", commit_line(2, "on top")));
    let answer = team.world.agentmash(&team.shop, &["conflicts", "--json"]).ok().json();
    assert_eq!(duplicates(&answer), ["near one", "near twin", "one twin"]);
    assert!(team.world.agentmash(&team.shop, &["conflicts"]).ok().stdout.contains("Largely the same change"));
}

#[test]
fn a_conflict_says_when_it_is_with_the_same_change() {
    for (theirs, is_same) in
        [(guard("wrong"), true), ("sed -i 's/remove(id)/hide(id)/' src/user.ts".to_owned(), false)]
    {
        let team = Team::new();
        team.in_worktree("theirs", &theirs);
        let said = team.bob().edit("src/user.ts", "  remove(id);", GUARD);
        said.notes(&["will conflict"]);
        if is_same {
            said.notes(&["largely the same change"])
        } else {
            said.lacks(&["the same change"])
        };
    }
}

#[test]
fn another_machine_is_known_by_its_task_its_commits_and_its_digests() {
    let (fleet, _server) = Fleet::on("server.db");
    let (alice, bob) = fleet.alice_and_bob();
    alice.sh("git switch -qc hers");
    bob.sh("git switch -qc his");
    let (hers, his) = (alice.session(), bob.session());
    let sync = || [&alice, &bob].map(|machine| machine.sync());
    hers.prompt("Fix #482");
    sync();
    his.prompt("Fix #482").notes(&[TAG, "Branch hers: alice@example.com's agent is at work on #482"]);

    hers.edit("src/user.ts", "  remove(id);", GUARD);
    hers.bash("git commit -qam 'Guard ids, for #483'");
    sync();
    his.prompt("Fix #483").notes(&[TAG, "Branch hers", "Guard ids"]);
    let marked = || duplicates(&bob.run(&["conflicts", "--json"]).ok().json());
    bob.sh("sed -i 's/^  remove(id);/  audit(id);\\n&/' src/user.ts");
    assert_eq!(marked(), [""; 0]);
    bob.sh(&format!("git checkout -q src && {}", guard("bad")));
    assert_eq!(marked(), ["hers his"]);
}
