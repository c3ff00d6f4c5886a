use super::*;
use crate::time::HOUR;

const ACME: Signature<'_> = Signature {
    trailers: &["acme-thread:"],
    name_suffix: Some("(acme)"),
    markers: &["generated with acme"],
    branch_prefix: Some("acme/"),
    ..Signature::new("Acme", &["agent@acme.test", "acme[bot]"])
};
const KNOWN: [Signature<'_>; 2] = [ACME, Signature::new("Zed", &["zed[bot]"])];

fn commit(author: &str, message: &str) -> Commit {
    let (name, email) = author.split_once('|').unwrap_or((author, author));
    Commit {
        author_name: name.into(),
        author_email: email.into(),
        committer_name: name.into(),
        committer_email: email.into(),
        message: message.into(),
        ..Commit::default()
    }
}

#[track_caller]
fn check(author: &str, message: &str, maker: Maker<'_>, person: &str) {
    let credit = credits(&[commit(author, message)], &KNOWN).remove(0);
    assert_eq!((credit.maker, &*credit.person), (maker, person));
}

#[test]
fn the_strongest_trace_names_the_agent() {
    let acme = |trace| Maker::Agent("Acme", trace);
    check("Al", "x\n\nCo-Authored-By: A <Agent@acme.test>", acme(Trace::Trailer), "al");
    check("al", "x\n\nAcme-Thread: 7", acme(Trace::Trailer), "al");
    check("zed[bot]", "x\n\nAcme-Thread: 7", acme(Trace::Trailer), "zed[bot]");
    check(
        "A|1+acme[bot]@users.noreply.github.com",
        "x\n\nCo-authored-by: B <b@x>",
        acme(Trace::Author),
        "b@x",
    );
    check("Al (acme)|al@x", "x", acme(Trace::Author), "al@x");
    check("al", "x\n\n🤖 Generated with Acme", acme(Trace::Marker), "al");
    check("zed[bot]", "Generated with Acme", Maker::Agent("Zed", Trace::Author), "zed[bot]");
}

#[test]
fn namesakes_mentions_and_other_bots_are_no_agents() {
    check("Acme|acme@x", "x\n\nCo-authored-by: Acme <person@acme.test>", Maker::Unattributed, "acme@x");
    check("talbot", "Drop the line 'Generated with Acme'", Maker::Unattributed, "talbot");
    check("dependabot[bot]", "Bump", Maker::Automation, "dependabot[bot]");
}

#[test]
fn a_merged_branch_credits_only_the_commits_that_it_brought() {
    let agents = |subject: &str| {
        let graph = [
            ("m", "b,y", subject),
            ("y", "x,b", "Merge branch 'main'"),
            ("x", "a", ""),
            ("b", "a", ""),
            ("a", "", ""),
        ];
        let commits = graph.map(|(id, parents, message)| Commit {
            id: id.into(),
            parents: parents.split_terminator(',').map(String::from).collect(),
            ..commit("al", message)
        });
        let credited = commits.iter().zip(credits(&commits, &KNOWN));
        credited
            .filter(|(_, credit)| credit.agent().is_some())
            .map(|(commit, _)| &*commit.id)
            .collect::<String>()
    };
    assert_eq!(agents("Merge pull request #1 from org/acme/fix"), "yx");
    assert_eq!(agents("Merge remote-tracking branch 'origin/acme/fix'"), "yx");
    assert_eq!(agents("Merge branch 'acme/fix' into main"), "yx");
    assert_eq!(agents("Merge pull request #1 from acme/fix"), "");
    assert_eq!(agents("Merge branch 'main' into acme/fix"), "");
}

/// Each change is an hour and an author, with `+` for one made with an agent.
#[track_caller]
fn check_overlaps(path: &str, changes: &[(i64, &str)], [agent_agent, agent_human, human_human]: [usize; 3]) {
    let made = |&(hour, who): &(i64, &str)| Commit {
        ts: hour * HOUR,
        files: vec![path.into()],
        ..commit(who.trim_end_matches('+'), if who.ends_with('+') { "Acme-Thread: 1" } else { "" })
    };
    let commits: Vec<Commit> = changes.iter().map(made).collect();
    let found = scan(&commits, &KNOWN, &HashSet::from(["marked".to_owned()]), 24 * HOUR).overlaps;
    assert_eq!(found, Overlaps { agent_agent, agent_human, human_human });
}

#[test]
fn a_change_overlaps_once_with_other_sessions_inside_the_window() {
    check_overlaps("a", &[(0, "al+"), (1, "al+")], [0, 0, 0]);
    check_overlaps("a", &[(0, "al+"), (24, "bo+"), (49, "al+")], [1, 0, 0]);
    check_overlaps("a", &[(0, "al+"), (1, "bo+"), (2, "bo+"), (3, "bo+")], [3, 0, 0]);
    check_overlaps("a", &[(0, "al"), (1, "bo"), (2, "cy+"), (3, "al+")], [1, 1, 1]);
    check_overlaps("a", &[(0, "al+"), (1, "renovate[bot]")], [0, 0, 0]);
}

#[test]
fn lockfiles_changelogs_and_generated_files_are_left_out() {
    for path in ["a/Cargo.lock", "pnpm-lock.yaml", "CHANGELOG.md", "x_generated.go", "x.gen.ts", "marked"] {
        check_overlaps(path, &[(0, "al+"), (1, "bo")], [0, 0, 0]);
    }
    for path in ["src/history.rs", "lock.rs", "general.ts"] {
        check_overlaps(path, &[(0, "al+"), (1, "bo")], [0, 1, 0]);
    }
}

#[test]
fn a_huge_commit_is_counted_and_overlaps_with_nothing() {
    let files: Vec<String> = (0..=MAX_FILES).map(|n| n.to_string()).collect();
    let commits = ["al", "bo"].map(|who| Commit { files: files.clone(), ..commit(who, "") });
    let found = scan(&commits, &KNOWN, &HashSet::new(), HOUR);
    assert_eq!((found.commits.total, found.commits.too_large, found.overlaps.total()), (2, 2, 0));
}
