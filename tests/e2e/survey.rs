//! The survey of branches does no more than what changed calls for, and finds what a survey from nothing would.

use crate::support::{Team, commit_line};

fn rows(team: &Team, sql: &str) -> Vec<String> {
    let room = team.world.room();
    room.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Each listed file after its branch, once a survey has run.
fn listed(team: &Team) -> Vec<String> {
    team.world.status(&team.shop);
    rows(team, "SELECT replace(name, 'refs/remotes/origin/', '') || ' ' || path FROM branch_files ORDER BY 1")
}

/// The branches whose rows the survey after `step` writes again.
fn redone(team: &Team, step: impl FnOnce()) -> Vec<String> {
    listed(team);
    let mark = "INSERT OR IGNORE INTO branch_files SELECT repo, '/mark', name FROM branches";
    team.world.room().execute(mark, []).unwrap();
    step();
    listed(team);
    let sql =
        "SELECT substr(name, 21) FROM branches WHERE name GLOB 'refs/remotes/*' AND name NOT GLOB '*/main'
               AND name NOT IN (SELECT name FROM branch_files WHERE path = '/mark') ORDER BY 1";
    rows(team, sql)
}

/// Fetched branches from `many/0` on, oldest last, that each add the file `own/NUMBER` and a line to `shared`.
fn fetch_many(team: &Team, range: std::ops::Range<usize>, shared: Option<&str>) {
    let (now, mut stream) = (team.sh("date +%s").parse::<usize>().unwrap(), String::new());
    let text = shared.map(|path| (path, team.sh(&format!("git show origin/main:{path}"))));
    let trunk = team.sh("git rev-parse origin/main");
    for at in range {
        stream += &format!(
            "commit refs/remotes/origin/many/{at}\ncommitter D <d@example.com> {} +0000\n",
            now - at
        );
        stream += &format!("data 1\nW\nfrom {trunk}\nM 644 inline own/{at}\ndata <<END\n{at}\nEND\n");
        stream.extend(
            text.iter().map(|(path, text)| format!("M 644 inline {path}\ndata <<END\n{text}\n{at}\nEND\n")),
        );
    }
    team.world
        .run(team.world.command("git", &team.shop).args(["fast-import", "--quiet"]), stream.as_bytes())
        .ok();
}

#[test]
fn going_on_finds_what_starting_over_does() {
    let team = Team::new();
    team.carol_pushes("main", "seq 500 560 >list; seq 600 660 >other; git add .; git commit -qm Lists");
    team.carol_pushes("develop", "echo d >develop; git add .; git commit -qm Develop");
    team.carol_pushes("both", &format!("{}; echo 1 >>list; git commit -qam List", commit_line(5, "both")));
    team.carol_pushes("merged", &format!("{} && {}", commit_line(9, "one"), commit_line(12, "two")));
    team.carol_pushes(
        "feature",
        &format!("git merge -q develop; {}; {}", commit_line(16, "a"), commit_line(18, "b")),
    );
    team.carol_pushes("lost", "echo 1 >>other; git commit -qam Other");
    team.carol_pushes("local", &commit_line(20, "local"));
    let mut before = listed(&team);
    let mut check = |what: &str| {
        let went_on = listed(&team);
        assert_ne!(went_on, before, "{what} changed nothing");
        team.world
            .room()
            .execute("DELETE FROM meta WHERE key GLOB 'forks *' OR key GLOB 'survey *'", [])
            .unwrap();
        assert_eq!(went_on, listed(&team), "after {what}");
        before = went_on;
    };
    for (line, script) in [
        ("main", "git cherry-pick -x both~"),
        ("main", "git mv list moved; git commit -qm Move"),
        ("main", "git mv moved again; echo 0 >>again; git commit -qam Again"),
        ("main", "git merge -q --no-edit merged~; git merge -q --squash merged; git commit -qm Rest"),
        ("develop", "git merge -q --no-ff --no-edit feature"),
    ] {
        team.carol_pushes(line, script);
        check(script);
    }
    team.carol_pushes("main", "git rm -q other; git commit -qm Delete");
    listed(&team);
    team.carol_pushes("main", "seq 600 662 >found; git add .; git commit -qm Found");
    check("a deleted file came back under another name");
    team.sh("git switch -q main; git merge -q origin/main; git merge -q --squash origin/local; git commit -qm Local");
    check("a squash that is not pushed");
    team.sh("git reset -q --hard origin/main");
    check("that squash was given up");
    team.carol_pushes("main", "git reset -q --hard both~2");
    check("trunk was rewritten");
}

#[test]
fn only_what_trunk_took_in_is_surveyed_again() {
    let team = Team::new();
    for (name, line) in [("squashed", 5), ("merged", 12), ("waiting", 20)] {
        team.carol_pushes(name, &commit_line(line, name));
    }
    let after = |script: &str| redone(&team, || team.carol_pushes("main", script));
    assert_eq!(after("echo '// more' >>src/cart.ts && git commit -qam Elsewhere"), [""; 0]);
    assert_eq!(after("git merge -q --squash squashed && git commit -qm Squash"), ["squashed"]);
    assert_eq!(after("git merge -q --no-edit merged"), ["merged"]);
    assert_eq!(redone(&team, || drop(team.sh("git switch -q main; git merge -q origin/main"))), [""; 0]);
    assert_eq!(after("git commit -q --amend -m Rewritten"), ["merged", "squashed", "waiting"]);
}

#[test]
fn a_survey_that_stops_has_saved_the_branches_in_our_files_and_goes_on_from_there() {
    let team = Team::new();
    team.sh("mkdir own; echo ours >own/120; git add own; git commit -qm Ours");
    team.world.settle();
    fetch_many(&team, 0..130, None);
    // The oldest branch comes last, and its tree is missing for now.
    let hidden = team.sh(
        "tree=$(printf '100644 blob %s\\tlast\\n' $(git rev-parse HEAD:notes.txt) | git mktree)
         date=\"$(($(date +%s) - 900)) +0000\"
         git update-ref refs/remotes/origin/last $(GIT_COMMITTER_DATE=$date git commit-tree -p origin/main -m Last $tree)
         file=.git/objects/$(echo $tree | sed 's,..,&/,'); mv $file ../hidden; echo $file",
    );
    team.world.expects_fault("diff-tree");
    team.world.agentmash(&team.shop, &["status"]);
    assert_eq!(
        rows(&team, "SELECT path FROM branch_files WHERE path GLOB 'own/*' AND name GLOB '*/many/*'"),
        ["own/120"]
    );
    team.world
        .room()
        .execute("INSERT INTO branch_files SELECT repo, '/mark', name FROM branches", [])
        .unwrap();
    team.sh(&format!("mv ../hidden {hidden}"));
    let all = listed(&team);
    assert!(all.contains(&"many/120 /mark".to_owned()), "it was surveyed again");
    assert_eq!(all.iter().filter(|row| row.starts_with("many/") && row.contains(" own/")).count(), 130);
}

#[test]
fn more_branches_take_no_more_runs_of_git_and_a_move_no_more_walks() {
    let costs = [3, 12].map(|branches| {
        let team = Team::new();
        team.holders("notes.txt");
        for at in 0..branches {
            team.world.sh(&team.carol, &format!("git switch -q main; git commit -q --allow-empty -m {at}; git push -q"));
            team.sh("git fetch -q");
            fetch_many(&team, at..at + 1, Some("notes.txt"));
        }
        let runs = team.sh("GIT_TRACE=$PWD/../trace agentmash check notes.txt >/dev/null || :; grep -c built-in ../trace");
        let walks = || {
            assert_eq!(team.holders("notes.txt").len(), branches);
            let kinds = "key GLOB 'bases *' OR key GLOB 'commons *' OR key GLOB '* revisions *' OR key GLOB '* drift *'";
            rows(&team, &format!("SELECT key FROM memos WHERE {kinds}"))
        };
        let before = walks();
        team.world.sh(&team.carol, "echo '// more' >>src/cart.ts; git commit -qam Elsewhere; git push -q");
        team.sh("git fetch -q; echo ours >ours; git add ours; git commit -qm Ours");
        team.world.settle();
        (runs, Vec::from_iter(walks().into_iter().filter(|key| !before.contains(key))))
    });
    let [few, many] = costs.each_ref().map(|(runs, walks)| (runs, walks.len()));
    assert_eq!(few, many, "{costs:#?}");
}
