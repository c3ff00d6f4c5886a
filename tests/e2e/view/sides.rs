//! What the local view says of sides and their conflicts, while the repository changes under it.

use std::path::Path;

use serde_json::{Value, json};

use super::Running;
use crate::support::machines::{Fleet, eventually};
use crate::support::{Api, Team, World, commit_line, set_line};

/// A running view, with a page listening, since only then does it look at the repository.
pub struct Page {
    api: Api,
    path: String,
    _kept: Option<(Box<dyn Iterator<Item = String>>, Running)>,
}

impl Page {
    pub fn local(world: &World, dir: &Path) -> Self {
        let view = Running::start(world, dir, &["view", "--no-open"]);
        let (address, path) = view.link();
        let api = Api::new(&format!("http://{address}"));
        let events = api.try_lines(&format!("{path}?part=events")).unwrap();
        Self { api, path, _kept: Some((Box::new(events), view)) }
    }

    pub fn at_join_link(api: Api, link: &str) -> Self {
        Self { api, path: link[link.find("/r/").unwrap()..].to_owned(), _kept: None }
    }

    fn room(&self) -> Value {
        self.api.get(&format!("{}?part=snapshot", self.path)).is(200)["room"].take()
    }

    /// Each file of each pair, after the names of its sides in the order of the alphabet. `None` before the first look.
    pub fn files(&self) -> Option<Vec<(String, Value)>> {
        let (overview, mut files) = (self.room()["overview"].take(), Vec::new());
        for pair in overview["pairs"]["items"].as_array()? {
            let name = |at: usize| {
                text(&overview["sides"]["items"][pair["sides"][at].as_u64().unwrap() as usize]["name"])
            };
            let mut names = [name(0), name(1)];
            names.sort();
            files.extend(items(&pair["files"]).iter().map(|file| (names.join(" "), file.clone())));
        }
        Some(files)
    }

    #[track_caller]
    fn comes_to_show(&self, expected: &[&str]) {
        let words = |(sides, file): (String, Value)| {
            format!("{sides} {} {}", text(&file["path"]), text(&file["trouble"]))
        };
        eventually(&format!("a page with {expected:?}"), || {
            self.files().is_some_and(|files| {
                let mut shown = Vec::from_iter(files.into_iter().map(words));
                shown.sort();
                shown == expected
            })
        });
    }

    /// One side's half of what opens under a pair's file.
    fn half(&self, sides: &str, path: &str, side: &str) -> Value {
        let files = self.files().unwrap();
        let (_, file) = files.iter().find(|(names, file)| names == sides && file["path"] == path).unwrap();
        let halves = self.api.get(&format!("{}?part=comparison&id={}", self.path, text(&file["id"]))).is(200);
        halves.as_array().unwrap().iter().find(|half| half["side"] == side).unwrap().clone()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn items(few: &Value) -> &[Value] {
    few["items"].as_array().unwrap()
}

/// The changed rows of a half, with a `!` before those that are marked.
fn changed(half: &Value) -> Vec<String> {
    let rows = half["changes"].as_array().unwrap().iter().flat_map(|change| items(&change["rows"]));
    let words = |row: &Value| {
        format!(
            "{}{} {}",
            if row["is_marked"] == true { "!" } else { "" },
            text(&row["sign"]),
            text(&row["text"])
        )
    };
    rows.filter(|row| row["sign"] != "same").map(words).collect()
}

#[test]
fn a_side_that_cannot_be_read_is_said_to_be_missing_until_it_can() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    team.in_worktree("broken", &set_line(5, "mine"));
    team.sh("mv .git/worktrees/broken/index ../index && echo damaged >.git/worktrees/broken/index");
    team.world.expects_fault("index file");
    let page = Page::local(&team.world, &team.shop);
    let warnings =
        || page.api.get(&format!("{}?part=snapshot", page.path)).is(200)["about"]["warnings"].to_string();
    eventually("a warning", || {
        warnings().contains("passed over the checkout") && warnings().contains("broken")
    });
    team.sh("mv ../index .git/worktrees/broken/index");
    page.comes_to_show(&["broken topic notes.txt conflict"]);
    eventually("no warning", || warnings() == "[]");
}

const GROW_TRUNK: &str = "seq 1 10 | cat - notes.txt >new && mv new notes.txt && git commit -qam Grow";

#[test]
fn conflicts_are_found_and_marked_across_fork_points_and_with_trunk() {
    let team = Team::new();
    team.carol_pushes("early", &format!("{} && {}", set_line(15, "apart"), commit_line(5, "early")));
    team.carol_pushes("stale", &commit_line(30, "stale"));
    team.carol_pushes("main", &format!("{} && {GROW_TRUNK}", set_line(30, "trunk")));
    team.sh("git branch -f main origin/main");
    // Line 15 is now what was line 5, and line 5 is one that `early` never had.
    team.in_worktree("late", &format!("{} && {}", set_line(15, "late"), set_line(5, "fresh")));
    let page = Page::local(&team.world, &team.shop);
    page.comes_to_show(&["early late notes.txt conflict", "main stale notes.txt conflict"]);

    let rows = |sides, side| changed(&page.half(sides, "notes.txt", side));
    assert_eq!(
        rows("early late", "early"),
        ["!removed line 5", "!added early", "removed line 15", "added apart"]
    );
    assert_eq!(rows("early late", "late"), ["removed 5", "added fresh", "!removed line 5", "!added late"]);
    assert_eq!(rows("main stale", "stale"), ["!removed line 30", "!added stale"]);
    assert_eq!(rows("main stale", "main")[9..], ["added 10", "!removed line 30", "!added trunk"]);

    let said = team.world.agentmash(&team.shop, &["conflicts", "--json"]).ok().json();
    let order =
        Vec::from_iter(items(&page.room()["overview"]["sides"]).iter().map(|side| side["name"].clone()));
    assert_eq!((&order[0], json!(order[1..])), (&json!("main"), said["order"].clone()));
}

#[test]
fn a_conflict_follows_a_renamed_branch_and_leaves_when_its_work_is_undone_deleted_or_merged() {
    let team = Team::new();
    team.sh("echo 'src/cart.ts merge=union' >.git/info/attributes");
    let bob = team.bob();
    for line in [5, 10, 15, 20] {
        bob.set_line(line, "bob");
    }
    bob.bash("echo '// bob' >>src/cart.ts && git commit -qam Notes");
    let [named, _, deleted, merged] =
        [("named", 5), ("undone", 10), ("deleted", 15), ("merged", 20)].map(|(name, line)| {
            let session = team
                .world
                .teammate(&team.in_worktree(name, &format!("echo '// {name}' >>src/cart.ts")), name);
            session.set_line(line, name);
            session
        });
    let page = Page::local(&team.world, &team.shop);
    let against = |names: &[&str]| {
        let pair = |name: &&str| format!("{} {} notes.txt conflict", name.min(&"ours"), name.max(&"ours"));
        let pairs = Vec::from_iter(names.iter().map(pair));
        page.comes_to_show(&Vec::from_iter(pairs.iter().map(String::as_str)));
    };
    against(&["deleted", "merged", "named", "undone"]);

    named.bash("git commit -qam Named");
    team.sh("git branch -m named renamed");
    against(&["deleted", "merged", "renamed", "undone"]);
    team.sh("git -C ../undone checkout -q notes.txt");
    against(&["deleted", "merged", "renamed"]);
    deleted.bash("git commit -qam Deleted");
    team.sh("git worktree remove --force ../deleted && git branch -qD deleted");
    against(&["merged", "renamed"]);

    // Once one side has landed, the other's conflict is with trunk, until it has merged that.
    merged.bash("git commit -qam Merged && git push -q origin merged:main");
    against(&["main", "renamed"]);
    team.sh("git merge -q -X ours origin/main -m Merge");
    against(&["renamed"]);
}

#[test]
fn a_resolved_conflict_leaves_until_the_file_is_edited_again() {
    let team = Team::new();
    let alice = team.world.teammate(&team.in_worktree("hers", ""), "alice");
    alice.set_line(5, "hers");
    team.carol_pushes("pushed", &commit_line(5, "pushed"));
    let bob = team.bob();
    bob.set_line(5, "his");
    let page = Page::local(&team.world, &team.shop);
    let all =
        ["hers ours notes.txt conflict", "hers pushed notes.txt conflict", "ours pushed notes.txt conflict"];
    page.comes_to_show(&all);
    bob.mcp().says(
        "mark_resolved",
        json!({"file_path": "notes.txt", "outcome": "dismissed"}),
        &["settled with"],
    );
    page.comes_to_show(&all[1..2]);
    alice.set_line(30, "more");
    page.comes_to_show(&all[..2]);
}

#[test]
fn a_comparison_is_bounded_masked_and_only_of_what_is_in_the_picture() {
    let team = Team::new();
    let (token, key) = (format!("ghp_{}", "a1B2c3D4e5F6".repeat(3)), "RSA PRIVATE KEY");
    let secrets = format!(
        r"token = {token}\n-----BEGIN {key}-----\nMIIEowIBAAKCAQEA\nc2hvcnQ=\n-----END {key}-----\nlast"
    );
    let long = "seq 1 5000 | cat - notes.txt >new && mv new notes.txt && echo private >other.txt";
    team.in_worktree("long", &format!("{} && {long}", set_line(30, &secrets)));
    team.in_worktree("short", &set_line(30, &"wide ".repeat(2000)));
    let page = Page::local(&team.world, &team.shop);
    page.comes_to_show(&["long short notes.txt conflict"]);

    let [long, short] = ["long", "short"].map(|side| page.half("long short", "notes.txt", side));
    let rows = changed(&long);
    assert_eq!(
        (items(&long["changes"][0]["rows"]).len(), rows.last().unwrap().as_str()),
        (300, "!added last")
    );
    assert!(rows.contains(&"!added [hidden]".to_owned()), "{rows:?}");
    for kept_back in [&token, "MIIEow", "c2hvcnQ", "private"] {
        assert!(!long.to_string().contains(kept_back), "{kept_back}");
    }
    assert!(short.to_string().len() < 2000);
    let asked = page.api.try_lines(&format!("{}?part=comparison&id=0&side=long&path=other.txt", page.path));
    assert!(asked.is_none());
}

#[test]
fn another_machines_work_opens_as_ranges_and_a_broken_name_as_both_files() {
    let team = Team::new();
    let far = team.far_machine("far");
    let alice = far.teammate(&far.root.join("shop"), "alice");
    alice.edit("notes.txt", "line 2\n", "line 2\nand\nmore\n");
    alice.edit("notes.txt", "line 20\n", "hers\n");
    team.bob().set_line(20, "his");
    team.world.receive_from(&far);
    team.carol_pushes("renames", "sed -i s/findUser/getUser/ src/user.ts && git commit -qam Rename");
    team.in_worktree(
        "uses",
        r#"printf "import { findUser } from './user';\n\nfindUser('a');\n" >src/find.ts"#,
    );
    let page = Page::local(&team.world, &team.shop);
    page.comes_to_show(&["far ours notes.txt conflict", "renames uses src/find.ts break"]);

    let [far, ours] = ["far", "ours"].map(|side| page.half("far ours", "notes.txt", side));
    assert_eq!(changed(&far), ["range 2 lines added after line 2", "!range line 20 replaced by 1 line"]);
    assert!(text(&far["limit"]).contains("has not been pushed") && ours["limit"].is_null());
    assert_eq!(changed(&ours), ["!removed line 20", "!added his"]);
    let rows = |side| changed(&page.half("renames uses", "src/find.ts", side));
    assert_eq!(rows("uses")[1..], ["added ", "!added findUser('a');"]);
    assert_eq!(rows("renames")[0], "!removed export function findUser(id: string) {");
}

#[test]
fn agents_in_one_working_tree_are_one_side_and_are_listed_apart() {
    let team = Team::new();
    team.world.teammate(&team.shop, "alice").set_line(5, "hers");
    team.bob().set_line(20, "his");
    let page = Page::local(&team.world, &team.shop);
    page.comes_to_show(&[]);
    let room = page.room();
    let writers = items(&room["shared"]["items"][0]["writers"]).iter();
    let lines = Vec::from_iter(writers.map(|it| format!("{} {}", text(&it["developer"]), it["lines"])));
    assert_eq!(lines, ["alice@example.com [[5,5]]", "bob@example.com [[20,20]]"]);
    assert_eq!(room["overview"]["sides"]["total"], 2);
}

#[test]
fn the_server_shows_what_members_found_across_fork_points_and_with_trunk_until_it_is_resolved() {
    let (fleet, server) = Fleet::on("server.db");
    let (alice, link) = fleet.founder(&[]);
    let bob = fleet.member("bob", &link);
    alice.sh("git switch -qc soft");
    bob.sh(&format!("{} && {GROW_TRUNK} && git push -q && git switch -qc audit", set_line(30, "trunk")));
    alice.sh("git fetch -q");
    let (hers, his) = (alice.session(), bob.session());
    his.edit("notes.txt", "line 5\n", "his\n");
    bob.sync();
    alice.sync();
    for line in [5, 20, 30] {
        hers.set_line(line, "hers");
    }
    let page = Page::at_join_link(server.anonymous(), &link);
    page.comes_to_show(&["audit soft notes.txt conflict", "main soft notes.txt conflict"]);
    let marked = |sides| {
        Vec::from_iter(
            changed(&page.half(sides, "notes.txt", "soft")).into_iter().filter(|row| row.starts_with('!')),
        )
    };
    eventually("her machine's word on her hunks", || {
        marked("audit soft") == ["!range line 5 replaced by 1 line"]
    });
    assert_eq!(marked("main soft"), ["!range line 30 replaced by 1 line"]);
    assert!(text(&page.half("main soft", "notes.txt", "main")["limit"]).contains("stores no code"));

    hers.mcp().says(
        "mark_resolved",
        json!({"file_path": "notes.txt", "outcome": "dismissed"}),
        &["settled with"],
    );
    alice.sync();
    page.comes_to_show(&[]);
}
