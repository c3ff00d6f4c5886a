//! Who is a side, and what is found between two.

use serde_json::json;

use super::{answer, pairs, strings};
use crate::support::{Team, World, commit_line, set_line};

#[test]
fn it_needs_no_set_up_and_sees_across_fork_points_and_into_working_trees() {
    let world = World::new();
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    let edit = |from: &str, to: &str| format!("sed -i 's/{from}/{to}/' src/user.ts");
    world.sh(
        &shop,
        &format!(
            "git switch -qc early && {} && git commit -qam Soften && git switch -q main",
            edit("remove(id)", "hide(id)")
        ),
    );
    world.sh(&shop, "sed -i '1i // The users.' src/user.ts && git commit -qam Comment");
    world.sh(
        &shop,
        &format!("git worktree add -q -b late ../late && cd ../late && {}", edit("remove(id)", "audit(id)")),
    );
    world.sh(
        &shop,
        &format!(
            "git switch -qc apart && {} && git commit -qam Apart && git switch -q main",
            edit("load", "fetch")
        ),
    );

    let found = world.agentmash(&shop, &["conflicts", "--json"]).ok().json();
    assert_eq!(pairs(&found), ["early late src/user.ts conflict same_lines"]);
    let (pair, file) = (&found["pairs"][0], &found["pairs"][0]["files"][0]);
    assert_eq!(
        (&pair["a"], &file["lines"], &file["declarations"]),
        (&json!("late"), &json!([[9, 9]]), &json!(["deleteUser"]))
    );
    let mut sides = strings(&found["sides"], "name");
    sides.sort();
    assert_eq!(sides, ["apart", "early", "late", "main"]);
    assert_eq!(strings(&found["order"], "").last().unwrap(), "late");
    assert_eq!(
        found["rebases"],
        json!([{"side": "late", "files": [{"path": "src/user.ts", "against": ["early"]}]}])
    );
    assert_eq!(world.agentmash(&shop, &["conflicts", "--exit-code"]).code, Some(1));
    assert_eq!(world.agentmash(&shop, &["conflicts", "apart", "--exit-code"]).code, Some(0));
    assert_eq!(world.sh(&shop, "git status --porcelain"), "");
}

#[test]
fn each_kind_of_conflict_has_its_name() {
    let team = Team::new();
    let commit = |script: &str| format!("{script} && git add -A && git commit -qm Work");
    team.carol_pushes("adds", &commit("echo one >>notes.txt && echo one >new.txt"));
    team.carol_pushes("adds-too", &commit("echo two >>notes.txt && echo two >new.txt"));
    team.carol_pushes("edits", &commit("echo '// more' >>src/cart.ts"));
    team.in_worktree("deletes", "rm src/cart.ts");
    team.carol_pushes("moves", &commit("git mv .gitignore one.ignore"));
    team.in_worktree("moves-too", "mv .gitignore two.ignore");
    team.in_worktree("file", "echo file >docs");
    team.carol_pushes("folder", &commit("mkdir docs && echo inside >docs/a.md"));
    assert_eq!(
        pairs(&answer(&team)),
        [
            "adds adds-too new.txt conflict both_add",
            "adds adds-too notes.txt conflict both_add",
            "deletes edits src/cart.ts conflict delete",
            "file folder docs conflict both_add",
            "moves moves-too two.ignore conflict move",
        ]
    );
}

#[test]
fn a_quarrel_with_trunk_is_trunks_and_a_stacked_branch_comes_after_its_base() {
    let team = Team::new();
    team.carol_pushes("stale", &commit_line(5, "hers"));
    team.carol_pushes("main", &commit_line(5, "trunk"));
    team.carol_pushes("base", &commit_line(20, "first"));
    team.carol_pushes("stacked", &format!("git merge -q base && {}", commit_line(20, "second")));
    let found = answer(&team);
    assert_eq!(pairs(&found), ["main stale notes.txt conflict same_lines"]);
    assert_eq!(strings(&found["order"], ""), ["base", "stacked", "stale"]);
}

#[test]
fn one_piece_of_work_is_one_side_and_leaves_when_it_is_merged_undone_or_deleted() {
    let team = Team::new();
    let dir = team.in_worktree("soft", &format!("{} && git push -q origin soft", commit_line(5, "pushed")));
    let alice = team.world.teammate(&dir, "alice");
    alice.prompt("Add soft deletes");
    alice.set_line(9, "unpushed");
    team.carol_pushes("topic", &commit_line(9, "hers"));
    team.carol_pushes("gone", &commit_line(5, "gone"));
    let found = answer(&team);
    assert_eq!(
        pairs(&found),
        ["gone soft notes.txt conflict same_lines", "soft topic notes.txt conflict same_lines"]
    );
    let soft = found["sides"].as_array().unwrap().iter().find(|side| side["name"] == "soft").unwrap();
    let facts = ["developer", "task", "presence"].map(|key| soft[key].as_str().unwrap());
    assert_eq!(facts, ["alice@example.com", "Add soft deletes", "active"]);

    alice.edit("notes.txt", "unpushed\n", "line 9\n");
    team.sh("git push -q origin :gone");
    team.carol_pushes("main", "git fetch -q && git merge -q --squash origin/soft && git commit -qm Squash");
    let found = answer(&team);
    assert_eq!((pairs(&found), strings(&found["order"], "")), (vec![], vec!["topic".to_owned()]));
}

#[test]
fn clones_and_other_machines_are_sides_and_meet_each_other() {
    let team = Team::new();
    let [one, two] = ["one", "two"].map(|branch| team.far_machine(branch));
    team.carol_pushes("main", "sed -i '1i a new first line' notes.txt && git commit -qam Top");
    two.sh(&two.root.join("shop"), "git pull -q origin main");
    one.teammate(&one.root.join("shop"), "alice").set_line(5, "one");
    two.teammate(&two.root.join("shop"), "dave").set_line(6, "two");
    team.sh(&format!(
        "git clone -q ../origin.git ../twin && cd ../twin && git switch -qc twin && {} && agentmash check",
        set_line(5, "twin")
    ));
    team.bob();
    [&one, &two].iter().for_each(|far| team.world.receive_from(far));
    let found = answer(&team);
    assert_eq!(
        pairs(&found),
        ["one twin notes.txt conflict same_lines", "one two notes.txt conflict same_lines"]
    );

    // Once it is pushed and fetched, it is still one side.
    one.teammate(&one.root.join("shop"), "alice").bash("git commit -qam One && git push -q origin one");
    team.sh("git fetch -q");
    team.world.receive_from(&one);
    assert_eq!(pairs(&answer(&team)), pairs(&found));
}

#[test]
fn a_name_that_breaks_is_found_between_branches_and_with_trunk() {
    let team = Team::new();
    let commit = |script: &str| format!("{script} && git add -A && git commit -qm Work");
    let user = |name: &str, call: &str| {
        commit(&format!("printf \"import {{ {name} }} from './user';\\n{name}({call});\\n\" >src/{name}.ts"))
    };
    team.carol_pushes("finds", &user("findUser", "'a'"));
    team.carol_pushes("deletes", &user("deleteUser", "'a'"));
    team.carol_pushes("creates", &user("createUser", "'a'"));
    team.carol_pushes("requires", &commit("sed -i 's/findUser(id: string/&, deep: boolean/' src/user.ts"));
    team.carol_pushes("offers", &commit("sed -i 's/createUser(name: string/&, role?: string/' src/user.ts"));
    team.carol_pushes("main", &commit("sed -i s/deleteUser/dropUser/ src/user.ts"));
    for (branch, name) in [("first", "roles"), ("second", "audit")] {
        team.carol_pushes(
            branch,
            &commit(&format!("mkdir -p migrations && echo {name} >migrations/0002_{name}.sql")),
        );
    }
    let found = answer(&team);
    let kinds: Vec<String> = pairs(&found).iter().map(|pair| pair.replace("audit", "roles")).collect();
    assert_eq!(
        kinds,
        [
            "deletes main src/deleteUser.ts clean symbol",
            "finds requires src/findUser.ts clean symbol",
            "first second migrations/0002_roles.sql clean symbol"
        ]
    );
    assert!(
        found.to_string().contains("main renamed `deleteUser` to `dropUser` in src/user.ts"),
        "{found:#}"
    );
    assert_eq!(team.world.agentmash(&team.shop, &["conflicts", "--exit-code"]).code, Some(0));
}

#[test]
fn a_union_file_merges_and_what_is_ignored_is_left_out() {
    let team = Team::new();
    team.sh("echo 'notes.txt merge=union' >.git/info/attributes");
    for branch in ["one", "two", "renovate/three"] {
        team.carol_pushes(
            branch,
            &format!("echo {branch} | tee -a src/cart.ts >>notes.txt && git commit -qam Add"),
        );
    }
    team.sh(r#"mkdir -p .claude/agentmash && echo '{"ignore": {"branches": "renovate/*"}}' >.claude/agentmash/config.json"#);
    assert_eq!(pairs(&answer(&team)), ["one two src/cart.ts conflict both_add"]);
}
