use super::*;

/// A guess ends in a question mark.
fn spelt(tickets: Vec<Ticket>) -> String {
    let spell = |it: Ticket| {
        format!("{}{}{}", it.repository.unwrap_or_default(), it.id, if it.is_guess { "?" } else { "" })
    };
    tickets.into_iter().map(spell).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_task_names_tickets_in_many_ways() {
    for (text, tickets) in [
        ("Fix #482.", "#482"),
        (
            "The crash (#482), then GH-17 and issue 93; fixes:#94, `#95`, #96/#97",
            "#482 #17 #93 #94 #95 #96 #97",
        ),
        ("修复#482的问题", "#482"),
        ("Work on #7, and close #123456", "#7 #123456"),
        ("Fix the background sync (#482), and the sort order (#483)", "#482 #483"),
        ("See Acme/Shop#482 and vercel/next.js#9", "acme/shop#482 vercel/next.js#9"),
        ("[ABC-123] log in, as in abc-124. Fix abc-125", "ABC-123 ABC-124? ABC-125"),
        ("<https://github.com/acme/shop/issues/482#issuecomment-77>", "acme/shop#482"),
        ("[it](https://gitlab.example.com/a/b/shop/-/issues/482?x=1)", "a/b/shop#482"),
        ("https://acme.atlassian.net/browse/ABC-123.", "ABC-123"),
        ("https://acme.atlassian.net/jira/software/projects/ABC/boards/1?selectedIssue=ABC-9&a=b", "ABC-9"),
        ("linear.app/acme/issue/ENG-42/fix-login-2", "ENG-42"),
        ("```\n#11\n```\nA stray ` and then #12", "#12"),
    ] {
        assert_eq!(spelt(in_task(text)), tickets, "{text}");
    }
}

#[test]
fn much_only_looks_like_a_ticket() {
    for text in [
        "Use UTF-8, SHA-256, ISO-8601, AES-256-GCM, RFC-3339, GPT-4 and CVE-2024-12345 at UTC-5",
        "Make it #fff, #123456, #333, #012 or #12ab34",
        "Set the border to #482, and color:#123",
        "Do step #1 and item #12. We are #1",
        "Review PR #482 and merge request #483 at https://github.com/acme/shop/pull/482",
        "See docs/guide.md#12, https://example.com/page#12, &#123; and LIB-1.2.3",
        "```\nfixes #482\n``` ~~~ ABC-123 ~~~ `grep #482 log`",
        "#12 0x00007f in main",
        "password=ABC-123",
        "It was cut at #48…",
    ] {
        assert_eq!(spelt(in_task(text)), "", "{text}");
    }
}

#[test]
fn a_commit_does_not_name_the_pull_request_that_it_was() {
    for (message, tickets) in [
        ("Stop the crash (#123)\n\nFixes #482\n* An earlier one (#99)\n    log of #55", "#482"),
        ("fix: the crash (fix #482) (#123)", "#482"),
        ("Revert \"Stop the crash (#123)\"", ""),
        ("Merge pull request #12 from a/ABC-1", ""),
        ("Release\n\n#11 #12 #13 #14 #15 #16 #17", ""),
    ] {
        assert_eq!(spelt(in_commit(message)), tickets, "{message}");
    }
}

#[test]
fn a_branch_names_tickets_but_not_in_versions_or_dates() {
    for (name, tickets) in [
        ("fix/482-crash", "#482"),
        ("issue-482", "#482"),
        ("alice/gh482_crash", "#482"),
        ("fix-#482", "#482"),
        ("fix/482-2fa", "#482"),
        ("7-log-in", "#7?"),
        ("abc-123-login", "ABC-123"),
        ("feature/ABC-12", "ABC-12?"),
        ("fix/login-crash-482", "CRASH-482? #482?"),
    ] {
        assert_eq!(spelt(in_branch(name)), tickets, "{name}");
    }
    let others = "release/482 v1.2.3 fix/1.2.3 bump-1-22-3 backup/2024-01-15 wip/2024/11/15 20240115-notes patch-1 fix-2 \
                  utf-8 use-sha-256 node-18 upgrade-python-312 es2022 dependabot/npm/left-pad-482";
    for name in others.split_whitespace() {
        assert_eq!(spelt(in_branch(name)), "", "{name}");
    }
}

#[test]
fn a_bare_number_is_of_this_repository() {
    let is =
        |one: &str, other: &str, remote: &str| in_task(one)[0].is(&in_task(other)[0], &[remote.to_owned()]);
    assert!(is("#482", "acme/shop#482", "git@github.com:fork/Shop.git"));
    assert!(!is("#482", "acme/till#482", "https://github.com/acme/shop/"));
    assert!(is("#482", "acme/till#482", "/srv/origin.git"));
    assert!(!is("acme/shop#482", "acme/till#482", "/srv/origin.git"));
    assert!(is("retry-20", "RETRY-20", "") && !is("retry-20", "retry-20", ""));
}
