//! Every kind of repository, for a commit and for the check before an edit.

use super::{Client, Git, has};

impl Client {
    /// Nothing counts as changed at first, a commit on `branch` is reported, and an agent is told of it.
    #[track_caller]
    fn works_on(&self, branch: &str) {
        self.agentmash("init").ok();
        let bob = self.world.teammate(&self.repo, "bob");
        bob.read("notes.txt").is_quiet();
        assert_eq!(self.world.edits(&self.repo), [] as [serde_json::Value; 0]);

        let commit = "sed -i 's/^line 7/by hand/' notes.txt && git -c user.email=carol@example.com commit -qam 'Fix seven'";
        self.reports(commit, &[&format!("{branch} notes.txt +1/-1")]);
        bob.edit("notes.txt", "line 30", "bob").notes(&[
            "STALE READ",
            "carol@example.com committed",
            "line 7",
        ]);
        let edits = self.world.edits(&self.repo);
        assert!(edits.iter().all(|edit| edit["file_path"] == "notes.txt"), "{edits:#?}");
    }
}

/// `change` starts in `shop`, and leaves the checkout under test at `checkout`.
#[track_caller]
fn changed(git: Git, change: &str, checkout: &str) -> Client {
    let mut client = Client::from(git, "shop");
    client.sh(change);
    client.repo = client.world.root.join(checkout);
    client
}

#[track_caller]
fn check(change: &str, checkout: &str) {
    changed(Git::Machine, change, checkout).works_on("main");
}

#[test]
fn a_linked_worktree_is_read_and_no_other_repository() {
    let mut client = Client::from(Git::Machine, "worktree-beside-another-clone");
    client.sh("cd ../other && agentmash status");
    client.repo = client.world.root.join("linked");
    client.works_on("linked");
    let states =
        "for repo in shop other; do git -C ../$repo config core.bare; git -C ../$repo status -s; done";
    assert_eq!(client.sh(states), "false\nfalse");
    let holders = client.world.holders(&client.world.root.join("other"), "notes.txt");
    assert!(!holders.is_empty() && holders.iter().all(|holder| holder["branch"] == "linked"), "{holders:#?}");
}

#[test]
fn a_worktree_of_a_bare_repository() {
    Client::from(Git::Machine, "worktree-of-bare-repository").works_on("main");
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn a_worktree_with_relative_paths_on_new_git() {
    changed(Git::New, "git worktree add -q --relative-paths ../linked", "linked").works_on("linked");
}

#[test]
fn a_submodule() {
    check(
        "git init -q ../outer && cd ../outer && git submodule -q add ../shop inner && git commit -qm Add",
        "outer/inner",
    );
}

#[test]
fn many_files() {
    Client::from(Git::Machine, "many-files-index").works_on("main");
}

#[test]
fn alternates_and_a_multi_pack_index() {
    check("git repack -qd && git multi-pack-index write && git clone -q --shared . ../borrower", "borrower");
}

#[test]
fn worktree_config() {
    check(
        "git config extensions.worktreeConfig true && git config --worktree core.hooksPath .git/mine",
        "shop",
    );
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn reftable_on_new_git() {
    let client = Client::from(Git::New, "reftable-refs");
    client.works_on("topic");
    client.reports("git commit -q --amend -m Reworded", &[]);
    client.reports("git add -u && git commit -q --amend -m More", &["topic notes.txt +1/-1"]);
    client.reports("git switch -q main && git merge -q --squash topic && git commit -qm All", &[]);
    check_included(Git::New, "reftable-refs", "onbranch:topic");
}

#[test]
fn sha256() {
    let client = Client::new(Git::Machine, &[]);
    client.world.recipe("shop", &["--object-format=sha256"]);
    client.works_on("main");
}

#[test]
fn a_sparse_checkout_with_either_index() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let client = Client::new(Git::Machine, &[]);
        client.world.recipe("sparse-checkout", &[index]);
        client.works_on("main");
        assert!(client.world.holders(&client.repo, "docs/guide.md").is_empty());
    }
}

#[test]
fn a_split_index() {
    Client::from(Git::Machine, "split-index").works_on("main");
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let clone = "echo more >>notes.txt && git commit -qam More && git config uploadpack.allowFilter true
                 git clone -q --filter=blob:none \"file://$PWD\" ../partial";
    let client = changed(Git::Machine, clone, "partial");
    // Older gits marked a partial clone with this key.
    client.sh("git config extensions.partialClone origin");
    let packs = client.sh("ls .git/objects/pack");
    client.works_on("main");
    assert_eq!(client.sh("ls .git/objects/pack"), packs);
}

#[test]
fn a_shallow_clone_never_reports_its_whole_tree() {
    let clone = "git commit -q --allow-empty -m Second && git clone -q --depth 1 \"file://$PWD\" ../shallow";
    let client = changed(Git::Machine, clone, "shallow");
    client.works_on("main");
    let amend =
        "git reset -q --hard origin/main && echo more >>src/cart.ts && git commit -qa --amend -m Amended";
    client.reports(amend, &["main src/cart.ts +1/-0"]);
}

#[test]
fn an_unborn_head() {
    let client = changed(Git::Machine, "git init -q ../new", "new");
    client.agentmash("init").ok();
    let (alice, bob) =
        (client.world.teammate(&client.repo, "alice"), client.world.teammate(&client.repo, "bob"));
    alice.write("a.txt", "one\ntwo\n").is_quiet();
    bob.edit("a.txt", "two", "three").notes(&["alice@example.com"]);
    client.reports("git add a.txt && git commit -qm First", &["main a.txt +2/-0"]);
}

/// The developer's name comes from a config file that is included on this `condition`.
#[track_caller]
fn check_included(git: Git, recipe: &str, condition: &str) {
    let client = Client::from(git, recipe);
    client.sh(&format!(
        "git remote add origin https://example.com/shop.git && git config -f ~/work user.email work@example.com
         git config --global 'includeIf.{condition}.path' ~/work"
    ));
    check_developer(&client, "work@example.com");
}

#[track_caller]
fn check_developer(client: &Client, email: &str) {
    assert_eq!(client.sh("agentmash init >/dev/null && git config user.email"), email);
    client.world.session(&client.repo, "one").set_line(3, "three").is_quiet();
    client.sh("git commit -qam Three");
    let edits = client.world.edits(&client.repo);
    assert_eq!(edits.iter().map(|edit| &edit["developer"]).collect::<Vec<_>>(), [email; 2]);
}

#[test]
fn conditional_includes() {
    for condition in
        ["gitdir:shop/", "gitdir/i:SHOP/", "onbranch:main", "hasconfig:remote.*.url:https://example.com/**"]
    {
        check_included(Git::Machine, "shop", condition);
    }
}

#[test]
fn config_from_the_environment() {
    let mut client = Client::from(Git::Machine, "shop");
    client.sh("cp ~/.gitconfig ~/other && git config -f ~/other user.email global@example.com");
    client.world.set("GIT_CONFIG_GLOBAL", client.world.home.join("other"));
    check_developer(&client, "global@example.com");

    let mut client = Client::from(Git::Machine, "shop");
    for (name, value) in [("COUNT", "1"), ("KEY_0", "user.email"), ("VALUE_0", "env@example.com")] {
        client.world.set(&format!("GIT_CONFIG_{name}"), value);
    }
    check_developer(&client, "env@example.com");
}

#[test]
fn converted_line_ends() {
    check("git config core.autocrlf true && rm -r notes.txt src && git checkout -q .", "shop");
}

#[test]
#[ignore = "needs git-lfs, which tests/run installs"]
fn a_touched_file_of_real_lfs_is_not_edited() {
    let client = Client::new(Git::Machine, &["git-lfs"]);
    client.world.recipe("committed-lfs-file", &[]);
    client.sh("touch logo.bin");
    client.works_on("main");
    let bob = client.world.teammate(&client.repo, "bob");
    bob.bash("touch logo.bin").is_quiet();
    bob.read("logo.bin").is_quiet();
    assert!(client.world.edits(&client.repo).iter().all(|edit| edit["file_path"] != "logo.bin"));
}

/// After `spoil`, git refuses the repository: hooks stay harmless, and `doctor` gives git's reason.
#[track_caller]
fn check_refused(spoil: &str, reason: &str) -> Client {
    let client = Client::from(Git::Machine, "shop");
    client.agentmash("init").ok();
    client.sh(spoil);
    client.world.teammate(&client.repo, "bob").set_line(3, "three").is_quiet();
    has(&client.check("repository"), &["fail", reason]);
    client
}

#[test]
fn an_unknown_extension_is_explained() {
    let spoil = "git config core.repositoryFormatVersion 1 && git config extensions.future true";
    check_refused(spoil, "future").world.expects_fault("unknown repository extension");
}

#[test]
#[ignore = "needs root, which tests/run checks for"]
fn another_owners_repository_is_read_only_when_git_would_as_root() {
    let client = check_refused("chown -R 65534 .", "safe.directory");
    let sql = "SELECT count(*) FROM records WHERE session = 'bob'";
    assert_eq!(client.world.room().query_row(sql, [], |row| row.get(0)), Ok(0));
    has(&client.check("hook-faults"), &["warn", "not owned by the current user"]);
    assert!(!client.agentmash("doctor").stdout.contains('\u{fffd}'));
    client.world.expects_fault("not owned by the current user");
    client.sh("git config --global safe.directory \"$PWD\" && git checkout -q notes.txt");
    client.works_on("main");
}
