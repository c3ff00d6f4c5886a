//! What each release promised, in a folder for each, and the checks that this version still keeps it.
//!
//! docs/compatibility.md says what is promised, and how a release is recorded.

mod dump;
mod facts;
mod installed;
mod interface;
mod lines;
mod stored;
mod story;

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::support::{PROJECT, Postgres};
use facts::Facts;
use story::Story;

/// Each folder of migrations, and the name under which the fixtures know it.
const MIGRATIONS: [(&str, &str); 2] = [
    ("src/store/room/migrations", "src/room/migrations"),
    ("src/frontends/server/store/migrations", "src/server/store/migrations"),
];

fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn folder() -> PathBuf {
    Path::new(PROJECT).join("tests/e2e/released")
}

fn releases() -> Vec<PathBuf> {
    let releases: Vec<_> = listing(&folder()).into_iter().filter(|path| path.is_dir()).collect();
    assert!(!releases.is_empty(), "no release has been recorded");
    releases
}

/// Each migration, with a digest of its text.
fn migrations() -> Facts {
    let mut facts = Facts::default();
    for (folder, name) in MIGRATIONS {
        for file in listing(&Path::new(PROJECT).join(folder)) {
            let digest = Sha256::digest(fs::read_to_string(&file).unwrap().replace("\r\n", "\n"));
            let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
            facts.add(&format!("{name}/{}", file.file_name().unwrap().display()), &digest);
        }
    }
    facts
}

/// Writes all of this version's fixtures into a folder.
fn record(release: &Path) {
    let (story, cluster) = (Story::tell("server.db"), Postgres::start());
    let parts = interface::of(&story).into_iter().chain([("migrations", migrations())]);
    parts.for_each(|(name, facts)| facts.save(release, name));
    stored::record(story, release);
    installed::record(release);
    stored::record_postgres(&Story::tell(&cluster.url()), &cluster, release);
    for file in listing(release) {
        let text = fs::read_to_string(&file).unwrap();
        assert!(
            !text.contains("agentmash-test-") && !text.contains(PROJECT),
            "a path is in {}",
            file.display()
        );
    }
}

/// What the changelog gives an upgrade step for since `version`: the code spans in the first cell of each row that
/// starts with "Removed:" and has a second cell.
fn removals_since<'a>(changelog: &'a str, version: &str) -> Vec<&'a str> {
    let is_its_heading = |line: &str| line.split(' ').take(2).eq(["##", version]);
    let newer = changelog.lines().take_while(|line| !is_its_heading(line));
    let rows = newer.filter_map(|line| line.strip_prefix("| Removed:")?.split_once(" |"));
    let with_step = rows.filter(|(_, step)| step.contains(char::is_alphabetic));
    with_step.flat_map(|(what, _)| what.split('`').skip(1).step_by(2)).collect()
}

#[test]
fn only_a_later_removal_with_a_step_counts() {
    let changelog = "## Unreleased\n| Removed: `a` and `b --c` | Use `d` |\n| Removed: `e` | |\n| `f` changed | Wait |\n\
                     ## 0.2.0\n| Removed: `g` | Drop it |\n## 0.1.0";
    assert_eq!(removals_since(changelog, "0.2.0"), ["a", "b --c"]);
    assert_eq!(removals_since(changelog, "0.1.0"), ["a", "b --c", "g"]);
}

#[test]
fn the_interface_has_lost_only_what_the_changelog_gives_a_step_for() {
    let changelog = fs::read_to_string(Path::new(PROJECT).join("CHANGELOG.md")).unwrap();
    let current = interface::of(&Story::tell("server.db"));
    for release in releases() {
        let removals = removals_since(&changelog, release.file_name().unwrap().to_str().unwrap());
        let breaks = current.iter().flat_map(|(name, facts)| {
            let released = Facts::load(&release, name).without(&removals, facts);
            // A line may change if the released one still works and is replaced, which `lines` checks.
            let may_change = |subject: &str| *name == "commands" && subject != "git: pre-receive gate";
            released.only_naming(may_change).broken_by(facts)
        });
        let breaks = breaks.collect::<Vec<_>>().join("\n");
        assert!(
            breaks.is_empty(),
            "this breaks {} (see docs/compatibility.md):\n{breaks}",
            release.display()
        );
    }
}

#[test]
fn no_released_migration_was_edited_and_each_format_has_a_fixture() {
    let (current, released) =
        (migrations(), releases().into_iter().map(|release| Facts::load(&release, "migrations")));
    let released: Vec<_> = released.collect();
    for release in &released {
        assert_eq!(release.broken_by(&current), [""; 0], "A change to a format is one more migration.");
    }
    assert!(released.contains(&current), "This format has no fixture: see docs/compatibility.md.");
}

#[test]
fn released_lines_still_warn_and_are_replaced() {
    releases().iter().for_each(|release| lines::check(release));
}

#[test]
fn rooms_and_settings_open_whole() {
    releases().iter().for_each(|release| stored::check(release));
}

#[test]
#[ignore = "needs Node.js; run tests/run"]
fn plugins_memos_and_trust_outlast_an_upgrade() {
    releases().iter().for_each(|release| installed::check(release));
}

#[test]
fn caches_in_another_form_do_no_harm() {
    releases().iter().for_each(|release| stored::check_with_strange_caches(release));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn servers_open_whole_on_postgres() {
    releases().iter().for_each(|release| stored::check_postgres(release));
}

/// `AGENTMASH_RECORD=new` keeps the recording as this version's, and `again` replaces one that is not yet released.
#[test]
#[ignore = "needs PostgreSQL and Node.js"]
fn recording_works_on_postgres_on_sqlite_and_for_plugins() {
    let (draft, release) = (tempfile::tempdir().unwrap(), folder().join(env!("CARGO_PKG_VERSION")));
    let keeps = std::env::var("AGENTMASH_RECORD").ok();
    let is_allowed = keeps.as_deref().is_none_or(|how| how == "again" || (how == "new" && !release.exists()));
    assert!(is_allowed, "AGENTMASH_RECORD is `new` for a version that has no fixtures yet, or else `again`");
    record(draft.path());
    stored::check(draft.path());
    installed::check(draft.path());
    stored::check_postgres(draft.path());
    if keeps.is_some() {
        fs::create_dir_all(&release).unwrap();
        for file in listing(draft.path()) {
            fs::copy(&file, release.join(file.file_name().unwrap())).unwrap();
        }
    }
}
