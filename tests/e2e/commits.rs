//! What the git client reports.

use crate::git_client::{Client, Git, has};
use crate::support::World;

const MORE: &str = "echo more >>notes.txt && git commit -qam More";
const ONE_LINE: &[&str] = &["main notes.txt +1/-0"];
/// Leaves HEAD on main, which has moved on since `topic` left it with two commits.
const DIVERGE: &str = "git switch -qc topic && sed -i 's/^line 3$/three/' notes.txt && git commit -qam Three
    echo new >new.txt && git add new.txt && git commit -qm New
    git switch -q main && echo more >>notes.txt && git commit -qam More";

fn diverged() -> Client {
    let client = Client::installed();
    client.sh(DIVERGE);
    client
}

fn without_hook() -> Client {
    let client = Client::installed();
    client.sh("rm .git/hooks/post-commit");
    client
}

#[test]
fn a_plain_commit_shows_as_a_commit() {
    let world = World::new();
    let shop = world.shop();
    let bob = world.teammate(&shop, "bob");
    bob.read("notes.txt").is_quiet();
    world.sh(&shop, "sed -i 's/^line 7$/by hand/' notes.txt && git -c user.email=carol@example.com commit -qam 'Fix seven'");
    bob.set_line(30, "bob")
        .notes(&["STALE READ", "carol@example.com committed", "Fix seven"])
        .lacks(&["agent"]);
    let commit = &world.edits(&shop)[0];
    assert_eq!((&commit["tool"], &commit["task_hint"]), (&"git-commit".into(), &"Fix seven".into()));
}

#[test]
fn each_file_is_an_edit_and_then_the_session_ends() {
    let client = Client::installed();
    client.reports(
        r"sed -i '1,2d; s/^line 9$/nine/' notes.txt && git rm -q src/cart.ts && git mv src/user.ts 'src/pérson x.ts'
          printf 'a\000b' >logo.png && git add . && git commit -qm 'Tidy up' -m 'The body is private.'",
        &[
            "main logo.png binary file",
            "main notes.txt +1/-3",
            "main src/cart.ts deleted",
            "main src/pérson x.ts +0/-0",
            "main src/user.ts deleted",
        ],
    );
    let records = client.records();
    let (end, edits) = records.split_last().unwrap();
    assert_eq!((&end["event_type"], edits.len()), (&"session_end".into(), 5));
    assert!(
        edits.iter().all(|edit| edit["task_hint"] == "Tidy up" && edit["session_id"] == end["session_id"])
    );
    assert_eq!(client.world.status(&client.repo)["sessions"][0]["ended"], true);
}

#[test]
fn the_subject_is_masked_or_withheld() {
    let client = Client::installed();
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    client.sh(&format!("echo more >>notes.txt && git commit -qam 'Rotate {secret}'"));
    client.sh("echo more >>notes.txt && AGENTMASH_HINTS=0 git commit -qam Withheld");
    let stored = serde_json::to_string(&client.records()).unwrap();
    assert_eq!(client.records().len(), 4);
    assert!(
        stored.contains("Rotate") && !stored.contains(&secret) && !stored.contains("Withheld"),
        "{stored}"
    );
}

#[test]
fn a_large_commit_lists_fifty_files_and_says_how_many_it_has() {
    let client = Client::installed();
    let listed =
        client.reported_by("for n in $(seq 60); do echo $n >f$n; done; git add . && git commit -qm Many");
    assert_eq!(listed.len(), 50);
    listed.iter().for_each(|line| has(line, &["60 files in this commit"]));
    assert_eq!(client.records().last().unwrap()["event_type"], "session_end");
}

#[test]
fn a_detached_head_goes_by_its_commit() {
    let client = Client::installed();
    let reported = client.reported_by(&format!("git switch -q --detach && {MORE}"));
    assert_eq!(reported, [client.sh("git rev-parse --short=7 HEAD") + " notes.txt +1/-0"]);
}

#[test]
fn a_root_commit_amends_nothing_and_brings_no_history_back() {
    let client = Client::installed();
    client.reports("git switch -q --orphan pages && agentmash status", &[]);
    client.reports("echo hi >index.html && git add . && git commit -qm Pages", &["pages index.html +1/-0"]);
}

#[test]
fn an_amend_reports_only_what_it_changed() {
    let client = Client::installed();
    client.reports("git commit -q --amend -m 'From before agentmash'", &[]);
    client.reports(MORE, ONE_LINE);
    client.reports("git commit -q --amend -m Reworded", &[]);
    client
        .reports("echo more >>src/cart.ts && git commit -qa --amend --no-edit", &["main src/cart.ts +1/-0"]);
    client.reports("git commit -q --allow-empty -m Empty", &[]);
}

#[test]
fn a_commit_that_is_reworded_before_anyone_looks_is_not_its_own_squash() {
    without_hook()
        .reports(&format!("{MORE} && git commit -q --amend -m Reworded && agentmash status"), ONE_LINE);
}

#[test]
fn a_revert_of_a_revert_is_reported() {
    let client = Client::installed();
    client.reports(MORE, ONE_LINE);
    client.reports("git revert --no-edit HEAD", &["main notes.txt +0/-1"]);
    client.reports("git revert --no-edit HEAD", ONE_LINE);
}

#[test]
fn no_merge_is_new_work() {
    let client = diverged();
    client.reports("git merge -q topic && agentmash status", &[]);
    client.reports("git switch -q topic && git merge -q main && agentmash status", &[]);
    client.sh(
        "echo a >new.txt && git commit -qam A && git switch -q main && echo b >new.txt && git commit -qam B",
    );
    client.reports("! git merge -q topic; echo c >new.txt && git commit -qam Merge && agentmash status", &[]);
}

#[test]
fn a_rebase_of_a_hundred_commits_starts_no_worker() {
    let client = Client::from(Git::Machine, "hundred-commits-to-rebase");
    client.hook("install").ok();
    // Every worker takes a lock on this file, and creates it if need be.
    let lock = "~/.agentmash/run/workers.lock";
    // The stand-in on PATH, which counts the calls, is run only while the kept binary is away.
    client.sh("rm -r ~/.agentmash/bin");
    client.reports(&format!("rm -f {lock} && git rebase -q main && test ! -e {lock}"), &[]);
    assert_eq!(client.sh("grep -c client ~/ran"), "100");
    client.reports("agentmash status", &[]);
    client.reports(&format!("{MORE} && test -e {lock}"), &["topic notes.txt +1/-0"]);
}

#[test]
fn only_what_is_added_at_an_edit_stop_is_new() {
    let client = diverged();
    client.reports(
        "git switch -q topic && GIT_SEQUENCE_EDITOR='sed -i 1s/pick/edit/' git rebase -qi main",
        &[],
    );
    client.reports("echo a >>src/cart.ts && git commit -qa --amend --no-edit", &["topic src/cart.ts +1/-0"]);
    client.reports("echo b >>src/user.ts && git commit -qam Between", &["topic src/user.ts +1/-0"]);
    client.reports("git rebase --continue && agentmash status", &[]);
    client
        .reports("GIT_SEQUENCE_EDITOR='sed -i 2s/pick/fixup/' git rebase -qi main && agentmash status", &[]);
}

#[test]
fn each_cherry_pick_is_reported() {
    let client = diverged();
    client.reports("git cherry-pick main..topic", &["main new.txt +1/-0", "main notes.txt +1/-1"]);
}

#[test]
fn a_squash_settles_its_branch_and_has_no_author() {
    let client = diverged();
    assert_eq!(client.world.holders(&client.repo, "new.txt")[0]["branch"], "topic");
    client.reports("git merge -q --squash topic && git commit -qm 'Any subject at all'", &[]);
    assert!(client.world.holders(&client.repo, "new.txt").is_empty());
    client.reports("git commit -q --amend -m Reworded", &[]);
}

#[test]
fn a_squash_is_known_after_a_rename_and_with_its_branch_gone() {
    let client = diverged();
    client.sh("git mv notes.txt moved.txt && git commit -qm Move && rm .git/hooks/post-commit");
    client.reports(
        "git merge -q --squash topic && git commit -qm All && git branch -qD topic && agentmash status",
        &[],
    );

    let client = Client::installed();
    client.sh(&format!("git clone -q . ../fork && cd ../fork && {DIVERGE}"));
    client.reports("git pull -q --squash ../fork topic && git commit -qm All", &[]);
}

#[test]
fn work_that_is_squashed_before_anyone_looks_is_reported_on_its_branch() {
    let squash =
        "git switch -q main && git merge -q --squash topic && git commit -qm All && git branch -qD topic";
    without_hook().reports(
        &format!("git switch -qc topic && {MORE} && {squash} && agentmash status"),
        &["topic notes.txt +1/-0"],
    );
}

#[test]
fn neither_a_subject_nor_a_near_match_makes_a_squash() {
    let client = diverged();
    client.reports(
        "echo more >>notes.txt && git commit -qam 'Squashed commit of the following: topic (#1)'",
        ONE_LINE,
    );
    let near = "git merge -q --squash topic && echo mine >>new.txt && git commit -qam Squash";
    client.reports(near, &["main new.txt +2/-0", "main notes.txt +1/-1"]);
}

#[test]
fn git_am_is_picked_up_once() {
    let client = diverged();
    client.reports("git format-patch --stdout -1 topic | git am -q", &[]);
    client.reports("agentmash status", &["main new.txt +1/-0"]);
    client.reports("agentmash status", &[]);
}

#[test]
fn commits_that_no_hook_saw_are_picked_up_once_on_their_branches() {
    let client = without_hook();
    client.reports(DIVERGE, &[]);
    client.reports(
        "agentmash status",
        &["main notes.txt +1/-0", "topic new.txt +1/-0", "topic notes.txt +1/-1"],
    );
    client.reports("agentmash status && agentmash git-hook install", &[]);
    client.reports(MORE, ONE_LINE);
}

#[test]
fn an_agents_next_prompt_picks_a_commit_up() {
    let client = Client::from(Git::Machine, "shop");
    client.agentmash("init --no-git-hook").ok();
    let bob = client.world.teammate(&client.repo, "bob");
    client.reports(MORE, &[]);
    bob.prompt("go on");
    assert_eq!(client.records().len(), 2);
}

#[test]
fn commits_are_seen_with_no_reflog() {
    let client = Client::installed();
    client.sh("git config core.logAllRefUpdates false && rm -r .git/logs");
    client.reports(MORE, ONE_LINE);
    client.reports("git commit -q --amend -m Reworded", &[]);
    client.reports("echo a >>src/cart.ts && git commit -qa --amend --no-edit", &["main src/cart.ts +1/-0"]);
    client.reports(
        "git switch -qc topic HEAD~ && echo b >b && git add b && git commit -qm B",
        &["topic b +1/-0"],
    );
    client.reports("git rebase -q main && agentmash status", &[]);
    client.reports("git switch -q main && agentmash status && git merge -q topic && agentmash status", &[]);
    client.reports(&format!("rm .git/hooks/post-commit && {MORE} && agentmash status"), ONE_LINE);
}

#[test]
fn a_replaced_reflog_action_hides_no_commit_and_makes_none() {
    let mut client = diverged();
    client.world.set("GIT_REFLOG_ACTION", "release");
    client.reports(MORE, ONE_LINE);
    client.reports("git commit -q --amend -m Reworded", &[]);
    client.reports(&format!("rm .git/hooks/post-commit && {MORE} && agentmash status"), ONE_LINE);
    client.reports(
        "git rebase -q main topic && git switch -q main && git merge -q topic && agentmash status",
        &[],
    );
}

#[test]
fn quick_commits_are_each_reported_once() {
    let client = Client::installed();
    let script = "for n in 1 2 3 4 5 6; do echo $n >f$n && git add . && git commit -qm $n && git commit -q --amend -m Again; done";
    assert_eq!(client.reported_by(script), (1..=6).map(|n| format!("main f{n} +1/-0")).collect::<Vec<_>>());
}

#[test]
fn two_checkouts_report_apart() {
    let client = Client::installed();
    client.world.worktree(&client.repo, "side");
    let both = format!("(cd ../side && echo a >>src/cart.ts && git commit -qam Side) & {MORE}; wait");
    client.reports(&both, &["main notes.txt +1/-0", "side src/cart.ts +1/-0"]);
    let checkouts: std::collections::HashSet<_> =
        client.records().iter().map(|record| record["checkout_id"].to_string()).collect();
    assert_eq!(checkouts.len(), 2);
    client.reports("agentmash status && cd ../side && agentmash status", &[]);
}

#[test]
fn nobody_is_warned_about_a_commit_of_their_own_work() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    alice.set_line(5, "five").is_quiet();
    alice.bash("git commit -qam Five").is_quiet();
    alice.set_line(6, "six").is_quiet();
    world.sh(&shop, "git -c user.email=carol@example.com commit -qam Six");
    alice.set_line(7, "seven").is_quiet();
    alice.bash("echo '// more' >>src/cart.ts && git commit -qam Cart").is_quiet();
    alice.edit("src/cart.ts", "more", "less").is_quiet();

    let commits: Vec<_> =
        world.edits(&shop).into_iter().filter(|edit| edit["tool"] == "git-commit").collect();
    assert_eq!(commits.iter().map(|edit| &edit["author_session"]).collect::<Vec<_>>(), ["alice"; 4]);
}

#[test]
fn reporting_takes_no_lock_and_writes_nothing_in_the_repository() {
    let client = diverged();
    client.sh("mv .git/hooks/post-commit ~/shim && git merge -q --squash topic && git commit -qm All");
    // A stale index entry tempts `git status` to write, and a near match takes a trial merge that makes objects.
    client.sh("git switch -qc near main~ && sed -i 's/^line 3$/other/' notes.txt && git commit -qam Near && touch src/*");
    // Taking a lock changes the time of its folder.
    let state = "find . -type d ! -path './.git/objects/*' -printf '%p %T@\\n' -o -type f -printf '%p %s\\n' | sort; cksum .git/index";
    let before = client.sh(state);
    client.reports("~/shim", &["near notes.txt +1/-1"]);
    assert_eq!(client.sh(state), before);
}

#[test]
fn a_replay_that_conflicted_is_no_new_work_however_it_is_committed() {
    let client = diverged();
    client.sh("sed -i 's/^line 3$/drei/' notes.txt && git commit -qam Drei && git branch again topic");
    let resolve = "git checkout -q --theirs notes.txt && git add notes.txt";
    let finish = "git rebase --continue && agentmash status";
    client.reports(&format!("! git rebase -q main topic; {resolve} && {finish}"), &[]);
    let by_hand = format!(
        "! git rebase -q main again; {resolve} && echo x >>notes.txt && git commit -qam Three && {finish}"
    );
    client.reports(&by_hand, &[]);
    client.reports(MORE, &["again notes.txt +1/-0"]);
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn the_config_hook_serves_rebases_and_other_worktrees_on_new_git() {
    let client = Client::from(Git::New, "hundred-commits-to-rebase");
    has(&client.sh("git config core.hooksPath /dev/null && agentmash git-hook install"), &["config hook"]);
    let lock = "~/.agentmash/run/workers.lock";
    client
        .reports(&format!("rm -f {lock} && git rebase -q main && test ! -e {lock} && agentmash status"), &[]);
    client
        .reports(&format!("git worktree add -q ../side && cd ../side && {MORE}"), &["side notes.txt +1/-0"]);
}
