//! libgit2 and the git program answer the same questions about the same repositories, and git itself is the judge.

use std::path::{Path, PathBuf};
use std::process::Command;

use gix::ObjectId;

use super::source::{Detail, Source};
use crate::{Changed, Checkout, Git, Repo, object_id};

/// Every kind of change, merges that cross, an orphan, and clocks that are wrong.
const RECIPE: &str = r#"
    now=1700000000
    commit() { now=$((now + 60)); git add -A; GIT_COMMITTER_DATE="${2:-$now} +0000" git commit -q --allow-empty -m "$1"; }
    merge() { git merge -q -s ours --no-ff --no-commit --allow-unrelated-histories "$@" 2>/dev/null; commit Merge; }
    mkdir -p src/deep a; seq 100 >src/long; seq 200 260 >src/deep/other; seq 300 340 >a/x; echo 1 >a.b; echo 2 >a0
    seq 400 440 >twin1; cp twin1 twin2; : >empty; printf 'a\0b' >binary; ln -s src/long link; seq 9 >lock
    printf 'x\0\n' >forced; printf 'lock -diff\nforced diff\n' >.gitattributes; commit 'First
of all'
    git branch early
    git mv src/long src/moved; commit 'Move unchanged'
    git mv src/moved src/again; seq 45 >>src/again; commit 'Move and change'
    git mv src/again src/far; seq 1000 1120 >>src/far; commit 'Move and change too much'
    git rm -q src/deep/other; seq 700 760 >unlike; commit 'Delete one and add another'
    git rm -q twin1 twin2; seq 400 440 >src/twin2; commit 'Move one of two twins'
    git mv empty void; git mv link src/link; commit 'Move an empty file and a link'
    sed 's/$/\r/' unlike >crlf; rm unlike; commit 'Move and change line ends'
    git branch middle
    rm -r a; echo file >a; chmod +x a0; printf c >>binary; seq 12 >lock; commit 'A folder becomes a file'
    rm a.b; ln -s a0 a.b; echo é >'é "q"'; printf 'y\n' >>forced; commit 'A file becomes a link'
    mkdir module; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; commit Submodule
    git checkout -qb one; echo 1 >one; commit One
    git checkout -qb two main; echo 2 >two; commit Two
    merge one; git checkout -q one; merge two~; echo more >>one; commit 'After crossing'
    git checkout -q main; echo s >skew; commit 'Before the wrong clock'; git branch skewed
    for at in 1 2 3 4 5 6 7 8; do commit "Wrong clock $at" $((1000000000 + at)); done
    git merge -q --no-ff --no-commit one 2>/dev/null; commit 'Take one in'
    git checkout -q skewed; commit 'From the future' 1900000000; commit 'On skewed'
    git checkout -q early; echo e >early; commit Early; merge middle; commit Later; merge two
    git checkout -q --orphan orphan; commit Orphan
    git checkout -q main; seq 3 >>src/far; commit Last; git commit -q --amend -m 'Last, amended'
"#;

/// Runs the calling test again in a throwaway home and a cleared environment, where both libraries read their settings.
fn sealed(test: impl FnOnce(&Path)) {
    if let Some(home) = std::env::var_os("SEALED_HOME") {
        return test(Path::new(&home));
    }
    let home = tempfile::tempdir().unwrap();
    let settings = "[user]\nname = Ann Lee Jr.\nemail = Ann@example.com\n[uploadpack]\nallowFilter = true\n";
    std::fs::write(home.path().join(".gitconfig"), settings).unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
        .env_clear()
        .envs([("HOME", home.path()), ("SEALED_HOME", home.path())])
        .envs([("PATH", std::env::var("PATH").unwrap().as_str()), ("GIT_CONFIG_NOSYSTEM", "1")])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
}

fn sh(dir: &Path, script: &str) {
    let output = Command::new("sh").args(["-ec", script]).current_dir(dir).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The recipe's repository, after `then` has run in it.
fn built(home: &Path, options: &str, then: &str) -> PathBuf {
    sh(home, &format!("git init -q -b main {options} made; cd made\n{RECIPE}\n{then}"));
    home.join("made")
}

/// The repository as callers get it, and as it is with the git program alone.
fn both(dir: &Path, has_library: bool) -> [Repo; 2] {
    let repos = [(); 2].map(|()| Repo::open(Checkout::at(&dir.canonicalize().unwrap()).unwrap()).unwrap());
    assert!(repos[0].history.sources.library.get().is_none(), "libgit2 was opened before any question");
    assert_eq!(repos[0].history.sources.library().is_some(), has_library);
    assert!(repos[1].history.sources.library.set(None).is_ok());
    repos
}

fn git(dir: &Path, args: &str) -> String {
    Git::at(dir).args(args.split(' ')).optional_text().unwrap().unwrap_or_default()
}

fn ids(dir: &Path, args: &str) -> Vec<ObjectId> {
    sorted(git(dir, args).lines().filter_map(object_id))
}

fn sorted(ids: impl IntoIterator<Item = ObjectId>) -> Vec<ObjectId> {
    std::collections::BTreeSet::from_iter(ids).into_iter().collect()
}

/// As `git diff-tree -z --numstat` prints them.
fn numstat(changes: &[Changed]) -> String {
    let line = |change: &Changed| {
        let counts =
            change.counts.map_or("-\t-".to_owned(), |(added, removed)| format!("{added}\t{removed}"));
        let from = change.from.as_ref().map(|from| format!("\0{from}\0")).unwrap_or_default();
        format!("{counts}\t{from}{}\0", change.path)
    };
    changes.iter().map(line).collect()
}

fn check_relations(dir: &Path, repos: &[Repo; 2]) {
    let tips = ids(dir, "for-each-ref --format=%(objectname)");
    for ours in &tips {
        let mut shared = repos.each_ref().map(|repo| repo.reach(&[*ours]).unwrap());
        for theirs in &tips {
            let bases = ids(dir, &format!("merge-base --all {ours} {theirs}"));
            // Git's own `ours..theirs` goes by dates, and so can be wrong here.
            let had = ids(dir, &format!("rev-list {ours}"));
            let mut gained = ids(dir, &format!("rev-list {theirs}"));
            gained.retain(|id| !had.contains(id));
            for (repo, shared) in repos.iter().zip(&mut shared) {
                assert_eq!(sorted(repo.merge_bases(&[*ours], repo, *theirs).unwrap()), bases);
                assert_eq!(sorted(shared.fork(*theirs).unwrap().bases), bases);
                let commits = repo.commits_between(&[*ours], *theirs).unwrap();
                assert_eq!(sorted(commits.iter().map(|(id, _)| *id)), gained);
            }
        }
    }
}

fn check_changes(dir: &Path, repos: &[Repo; 2], has_blobs: bool) {
    let commits = ids(dir, "rev-list --all --no-merges");
    for commit in commits.iter().filter(|_| has_blobs) {
        let asked = "diff-tree -r -z -M --numstat --root --no-commit-id --ignore-submodules=all";
        let expected = git(dir, &format!("{asked} {commit}"));
        for repo in repos {
            assert_eq!(numstat(&repo.commit_changes(None, *commit).unwrap()), expected);
        }
    }
    let head = ids(dir, "rev-parse HEAD")[0];
    let pairs: Vec<_> = commits.iter().map(|id| (None, *id)).collect();
    let spans: Vec<_> = commits.iter().map(|id| (Some(*id), head)).collect();
    for detail in [Detail::Entries, Detail::Files, Detail::Renames] {
        for pairs in [&pairs, &spans].into_iter().filter(|_| has_blobs || detail < Detail::Renames) {
            let [ours, gits] =
                repos.each_ref().map(|repo| repo.history.sources.changes(pairs, detail).unwrap());
            assert_eq!(ours, gits);
        }
    }
    for repo in repos {
        let commits = repo.commits_between(&[], head).unwrap();
        let paths = ["src/far", "one", "a", "link"];
        let one_by_one = paths.map(|path| repo.revisions(&commits, path).unwrap());
        let gained = repo.gained(&[], head).unwrap();
        assert_eq!(paths.map(|path| gained.revisions(path)), one_by_one);
        let logged = ids(dir, "rev-list --full-history --no-merges HEAD -- src/far");
        assert_eq!(sorted(one_by_one[0].iter().map(|revision| revision.commit)), logged);
    }
}

fn check_logs(dir: &Path, repos: &[Repo; 2]) {
    let head = ids(dir, "rev-parse HEAD")[0];
    let [ours, gits] = repos.each_ref().map(|repo| {
        let sources = &repo.history.sources;
        let log = |since| format!("{:?}", sources.ask(|source| source.log(head, since)).unwrap());
        (sources.ask(|source| source.reflog("HEAD")).unwrap(), log(0), log(1_700_000_500))
    });
    assert_eq!(ours, gits);
    assert_eq!(ours.0.len(), git(dir, "reflog").lines().count());
}

fn check(dir: &Path, has_library: bool) {
    let repos = both(dir, has_library);
    check_relations(dir, &repos);
    check_changes(dir, &repos, true);
    check_logs(dir, &repos);
}

#[test]
fn loose_objects() {
    sealed(|home| check(&built(home, "", ""), true));
}

#[test]
fn a_linked_worktree_with_packs_a_commit_graph_and_a_mailmap() {
    let then = "git gc -q; git worktree add -q ../linked; cd ../linked; git commit -q --allow-empty -m Linked
                echo 'Ann <ann@new.example> <ann@example.com>' >.mailmap";
    sealed(|home| check(&built(home, "", then).with_file_name("linked"), true));
}

#[test]
fn a_shallow_clone() {
    let then = "git clone -q --depth 3 --no-single-branch file://$PWD ../cut";
    sealed(|home| check(&built(home, "", then).with_file_name("cut"), true));
}

#[test]
fn sha256() {
    sealed(|home| check(&built(home, "--object-format=sha256", ""), false));
}

#[test]
fn reftable() {
    // An older git ignores the variable, and then the repository is an ordinary one.
    sealed(|home| {
        sh(home, &format!("GIT_DEFAULT_REF_FORMAT=reftable git init -q -b main made; cd made\n{RECIPE}"));
        check(&home.join("made"), !home.join("made/.git/reftable").exists());
    });
}

#[test]
fn replaced_commits() {
    sealed(|home| {
        let dir = built(home, "", "git replace --graft two early~4");
        check_relations(&dir, &both(&dir, false));
    });
}

#[test]
fn a_partial_clone_fetches_nothing_and_still_shows_exact_moves() {
    sealed(|home| {
        let dir =
            built(home, "", "git clone -q --filter=blob:none file://$PWD ../thin").with_file_name("thin");
        let (repos, objects) = (both(&dir, true), git(&dir, "count-objects -v"));
        check_relations(&dir, &repos);
        check_changes(&dir, &repos, false);
        let moved = ids(&dir, "rev-list HEAD --grep=unchanged")[0];
        for repo in &repos {
            assert_eq!(repo.commit_changes(None, moved).unwrap()[0].from.as_deref(), Some("src/long"));
        }
        assert_eq!(git(&dir, "count-objects -v"), objects);
    });
}

#[test]
fn git_is_asked_only_where_a_changed_file_may_have_moved() {
    sealed(|home| {
        let dir = built(home, "", "");
        let [repo, _] = both(&dir, true);
        let commits = ids(&dir, "rev-list main");
        let pairs: Vec<_> = commits.iter().map(|id| (None, *id)).collect();
        let lists = repo.history.sources.library().unwrap().diff_trees(&pairs, Detail::Counts).unwrap();
        let open = commits.iter().zip(lists).filter(|(_, list)| list.is_none());
        let mut open: Vec<String> = open.map(|(id, _)| repo.commit(*id).unwrap().subject).collect();
        open.sort();
        let moves = ["and change", "and change line ends", "and change too much", "one of two twins"];
        assert_eq!(open, moves.map(|rest| format!("Move {rest}")));
    });
}

#[test]
fn reading_a_reflog_does_not_create_it() {
    sealed(|home| {
        let dir = built(home, "", "rm -r .git/logs");
        assert!(both(&dir, true).iter().all(|repo| repo.reflog().mark().is_none()));
        assert!(!dir.join(".git/logs").exists());
    });
}

#[test]
fn two_clones_share_a_base_that_neither_could_find_alone() {
    sealed(|home| {
        let then = "git clone -q file://$PWD ../other; git commit -q --allow-empty -m Ours
                    git -C ../other commit -q --allow-empty -m Theirs";
        let dirs = [built(home, "", then), home.join("other")];
        let [ours, theirs] = dirs.each_ref().map(|dir| ids(dir, "rev-parse HEAD")[0]);
        for (repo, other) in both(&dirs[0], true).iter().zip(&both(&dirs[1], true)) {
            assert_eq!(repo.merge_bases(&[ours], other, theirs).unwrap(), ids(&dirs[0], "rev-parse HEAD~"));
        }
    });
}
