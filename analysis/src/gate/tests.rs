use serde_json::json;

use super::*;

fn named(name: &str, command: &str) -> Check {
    Check { name: name.into(), command: command.into() }
}

fn evidence() -> Evidence {
    let statement = Statement {
        subject: "Land topic".into(),
        trunk: "refs/heads/main".into(),
        onto: "a1".into(),
        merges: "b2".into(),
        tree: "c3".into(),
        signer: "dev@example.com".into(),
        checks: vec![named("test", "make test"), named("odd: \"one\"", "true\nAgentmash-Signature: é")],
    };
    Evidence::new(
        statement,
        "-----BEGIN SSH SIGNATURE-----\r\nU1NI\r\nU0lH\r\n-----END SSH SIGNATURE-----\r\n",
    )
}

/// Judges the landing after `old` in its message has been replaced with `new`.
#[track_caller]
fn check(old: &str, new: &str, expected: Flaw) {
    let message = evidence().message().replacen(old, new, 1);
    let commit = Commit { tree: "c3".into(), parents: vec!["a1".into(), "b2".into()], message };
    let verdict = Evidence::read(&commit.message).and_then(|evidence| {
        evidence.statement.vouches_for(&commit, "refs/heads/main", &[named("test", "make test")])
    });
    assert_eq!(verdict, Err(expected));
}

#[test]
fn evidence_reads_back_as_it_was_written() {
    assert_eq!(Evidence::read(&evidence().message()), Ok(evidence()));
    assert!(evidence().armoured().contains("-\nU1NIU0lH\n-"));
}

#[test]
fn evidence_for_anything_else_is_refused() {
    check("Tree: c3", "Tree: c4", Flaw::OtherTree);
    check("Onto: a1", "Onto: a0", Flaw::OtherParents);
    check("Merges: b2", "Merges: b0", Flaw::OtherParents);
    check("heads/main", "heads/next", Flaw::OtherTrunk("refs/heads/next".into()));
    check("make test", "true", Flaw::Unchecked(named("test", "make test")));
    check("[\"test\"", "[\"lint\"", Flaw::Unchecked(named("test", "make test")));
}

#[test]
fn evidence_has_one_spelling() {
    check("Agentmash-Gate: 1\n", "", Flaw::Absent);
    check("Gate: 1", "Gate: 2", Flaw::Malformed);
    check("Agentmash-Tree", "Agentmash-Onto", Flaw::Malformed);
    check("Tree: c3\n", "Tree: c3\nAgentmash-Tree: c4\n", Flaw::Malformed);
    check("Tree: c3\n", "Tree: c3\r\n", Flaw::Malformed);
    check("U0lH\n", "U0lH\nReviewed-by: nobody\n", Flaw::Malformed);
}

#[test]
fn no_part_of_a_message_is_evidence() {
    let message = evidence().message();
    for (end, _) in message.char_indices() {
        assert!(Evidence::read(&message[..end]).is_err(), "{end}");
    }
}

#[test]
fn settings_that_would_require_less_than_was_meant_are_errors() {
    for (gate, cause) in [
        (json!(null), "an object"),
        (json!({"checks": {}}), "at least one"),
        (json!({"checks": ["make"]}), "at least one"),
        (json!({"checks": {"test": " "}}), "must be a command"),
        (json!({"checks": {"test": "make"}, "signer": "keys"}), "unknown key"),
        (json!({"checks": {"test": "make"}, "signers": "../keys"}), "a path"),
        (json!({"checks": {"test": "make"}, "signers": "/etc/keys"}), "a path"),
    ] {
        assert!(Policy::read(&gate).unwrap_err().contains(cause), "{gate}");
    }
}

#[test]
fn a_changed_check_is_required_in_both_forms() {
    let policy = |test| Policy::read(&json!({"checks": {"lint": "lint", "test": test}})).unwrap();
    let expected = [named("lint", "lint"), named("test", "old"), named("test", "new")];
    assert_eq!(required([&policy("old"), &policy("new")]), expected);
}

#[test]
fn a_comment_is_no_key() {
    assert!(lists_a_key("# The team\ndev@example.com ssh-ed25519 AAAAC3Nz\n"));
    assert!(!lists_a_key("# dev@example.com ssh-ed25519 AAAAC3Nz\n\nssh-ed25519 AAAAC3Nz dev\n"));
}
