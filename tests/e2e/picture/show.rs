//! `agentmash show`

use crate::support::{Team, commit_line, set_line};

#[test]
fn its_patch_rebuilds_a_worktree_exactly_uncommitted_work_and_all() {
    let team = Team::new();
    let script = format!(
        r#"{} && git mv src/user.ts src/people.ts && git commit -qm Move && {}
        printf '// more\r\nno end' >>src/people.ts && chmod +x notes.txt && rm src/cart.ts
        printf 'caf\351 \033[31m\n' >'a "new" file' && : >empty && ln -s notes.txt link && mv .gitignore ignored"#,
        commit_line(5, "committed"),
        set_line(30, "uncommitted"),
    );
    team.in_worktree("soft", &script);
    team.sh("agentmash show soft >../soft.patch && git apply ../soft.patch && git add -A && git -C ../soft add -A");
    assert_eq!(team.sh("git write-tree"), team.sh("git -C ../soft write-tree"));
}

#[test]
fn it_leaves_out_what_the_side_took_from_trunk_or_from_us_and_can_be_narrowed() {
    let team = Team::new();
    team.sh(&format!("{} && git push -q origin ours", commit_line(2, "shared")));
    team.carol_pushes("main", &commit_line(10, "trunks"));
    team.carol_pushes(
        "topic",
        &format!("{} && echo '// hers' >>src/cart.ts && git commit -qam Cart", commit_line(20, "hers")),
    );
    team.carol_pushes(
        "stacked",
        &format!("git fetch -q && git reset -q --hard origin/ours && {}", commit_line(30, "on top")),
    );
    let added = |args: &str| team.sh(&format!("{args} | grep '^+[^+]' | tr '\\n' ,"));
    assert_eq!(added("agentmash show topic"), "+hers,+// hers,");
    assert_eq!(added("agentmash show origin/topic src"), "+// hers,");
    assert_eq!(added("cd src && agentmash show topic cart.ts"), "+// hers,");
    assert_eq!(added("cd src && agentmash show topic src/cart.ts"), "+// hers,");
    assert_eq!(added("agentmash show stacked"), "+on top,");
    assert_eq!(added("agentmash show main"), "+trunks,");
    assert_eq!(added("agentmash show ours"), "+shared,");

    let unknown = team.world.agentmash(&team.shop, &["show", "nobody"]);
    assert!(
        unknown.code == Some(1) && unknown.stderr.contains("no side is called nobody"),
        "{}",
        unknown.stderr
    );
    let nothing = team.world.agentmash(&team.shop, &["show", "topic", "README.md"]).ok();
    assert!(nothing.stdout.is_empty() && nothing.stderr.contains("topic has no change there"));
}

#[test]
fn another_machines_unpushed_work_is_line_ranges_and_the_reason() {
    let team = Team::new();
    let far = team.far_machine("far");
    let alice = far.teammate(&far.root.join("shop"), "alice");
    alice.edit("src/cart.ts", "[]", "['pushed']");
    alice.bash("git commit -qam Cart && git push -q origin far");
    alice.set_line(5, "a secret\nplan");
    team.sh("git fetch -q");
    team.bob();
    team.world.receive_from(&far);
    let shown = team.sh("agentmash show far");
    let parts = [
        "No code leaves a machine",
        "# notes.txt: changed",
        "line 5 replaced by 2 lines",
        "+export const items = ['pushed'];",
    ];
    assert!(parts.iter().all(|part| shown.contains(part)) && !shown.contains("secret"), "{shown}");
}

#[test]
fn the_command_that_an_advisory_gives_shows_the_other_side() {
    let team = Team::new();
    team.carol_pushes("fix/topic", &commit_line(5, "fetched"));
    team.sh(&format!(
        "git worktree add -q --detach ../loose main && cd ../loose && {}",
        set_line(20, "detached")
    ));
    let bob = team.bob();
    for (line, theirs) in [(5, "+fetched"), (20, "+detached")] {
        let note = bob.set_line(line, "mine").note;
        let command = note.split("See `").nth(1).and_then(|rest| rest.split('`').next()).expect(&note);
        assert!(team.sh(command).contains(theirs), "{command}");
    }
}
