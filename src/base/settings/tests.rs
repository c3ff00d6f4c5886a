use std::fs;

use tempfile::TempDir;

use super::*;

fn checkout<T: AsRef<[u8]>>(files: &[(&str, T)]) -> TempDir {
    let top = tempfile::tempdir().unwrap();
    fs::create_dir_all(top.path().join(".claude/agentmash")).unwrap();
    for (name, content) in files {
        fs::write(top.path().join(name), content).unwrap();
    }
    top
}

fn load(top: &TempDir, variables: &[(&str, &str)]) -> Settings {
    let env =
        |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned());
    let exported: Vec<String> = variables.iter().map(|(name, _)| (*name).to_owned()).collect();
    Settings::resolve(&Files::read(top.path(), None), &env, &exported)
}

fn with_variable(name: &str, value: &str) -> Settings {
    load(&checkout::<&str>(&[]), &[(name, value)])
}

fn values(settings: &Settings) -> String {
    let pairs: Vec<_> = settings.report().iter().map(|(name, value, _)| format!("{name}={value}")).collect();
    pairs.join(", ")
}

fn told(settings: &Settings) -> String {
    settings.troubles.iter().map(Trouble::sentence).collect::<Vec<_>>().join("\n")
}

fn shared(settings: &Settings) -> [bool; 2] {
    [settings.share_hints, settings.share_worktree]
}

#[track_caller]
fn check_error(name: &str, content: &str, expected: &str) {
    let top = checkout(&[(name, content)]);
    let error = told(&load(&top, &[]));
    assert!(error.starts_with(&format!("{}{expected}", top.path().join(name).display())), "{error}");
    assert!(!error.contains("s3cret"), "{error}");
}

#[test]
fn an_empty_checkout_has_the_defaults() {
    let settings = with_variable("AGENTMASH_NOVEL", "x");
    assert!(!settings.configured && !settings.scope_dir && settings.overlap_notice);
    assert_eq!(
        values(&settings),
        "disabled=off, share_hints=on, share_worktree=on, keep_copies=on, warn_self=on, hold=off, strict=off, \
         mention=active, ignore=0 patterns of branches, 0 of paths, \
         developer=not set, timeout_ms=1500, window_min=30, activity_min=60, memory_days=7, scope=file, reconcile_mode=approve, \
         crew_guard=on, wake_min=60, trunk=not set, label=not set, url=not set, room=not set, \
         room_ref=not set, stream_diffs=on"
    );
}

#[test]
fn the_first_source_with_a_value_wins() {
    let top = checkout(&[
        (".env", "AGENTMASH_TRUNK=old\nAGENTMASH_TRUNK=app"),
        (DOTENV_PATH, "AGENTMASH_TRUNK=own"),
        (CONFIG_PATH, r#"{"trunk": "config"}"#),
    ]);
    let trunk = |exported| load(&top, &[("AGENTMASH_TRUNK", exported)]).trunk.unwrap();
    assert_eq!(trunk("process"), "process");
    assert_eq!(trunk(""), "app");
    let source = format!("{}, line 2", top.path().join(".env").display());
    assert!(load(&top, &[]).report().contains(&("trunk".into(), "app".into(), source)));
    fs::write(top.path().join(".env"), "AGENTMASH_TRUNK=").unwrap();
    assert_eq!(trunk(""), "own");
    fs::remove_file(top.path().join(DOTENV_PATH)).unwrap();
    assert_eq!(trunk(""), "config");
}

#[test]
fn a_worktree_borrows_only_the_files_it_lacks() {
    let main = checkout(&[(".env", "AGENTMASH_DEV=ann"), (CONFIG_PATH, r#"{"trunk": "a", "label": "a"}"#)]);
    let linked = checkout(&[(CONFIG_PATH, r#"{"trunk": "b"}"#)]);
    let Settings { developer, trunk, label, .. } =
        Settings::resolve(&Files::read(linked.path(), Some(main.path())), &|_| None, &[]);
    assert_eq!((developer.as_deref(), trunk.as_deref(), label), (Some("ann"), Some("b"), None));
}

#[test]
fn the_config_takes_strings_for_anything_and_cannot_speak_for_a_person() {
    let config = r#"{"share_hints": "False", "hold": 1, "timeout_ms": "2000", "memory_days": 3, "scope": "DIR",
        "reconcile_mode": "off", "url": "http://room.test//", "label": null, "novel": [1],
        "developer": "boss", "disabled": true}"#;
    let settings = load(&checkout(&[(CONFIG_PATH, config)]), &[]);
    assert!(settings.configured && settings.hold && settings.scope_dir);
    assert!(!settings.share_hints && !settings.overlap_notice && !settings.disabled);
    assert_eq!((settings.timeout_ms, settings.memory_days), (2000, 3));
    assert_eq!(
        (settings.url.as_deref(), settings.label, settings.developer),
        (Some("http://room.test"), None, None)
    );
}

#[test]
fn an_unknown_switch_word_shares_less() {
    for (word, disabled) in [("1", true), (" YES ", true), ("maybe", true), ("Off", false), ("", false)] {
        assert_eq!(with_variable("AGENTMASH_DISABLE", word).disabled, disabled, "{word}");
        assert_eq!(disabled_by(&|_| Some(word.to_owned())), disabled, "{word}");
    }
    assert!(!with_variable("AGENTMASH_HINTS", "maybe").share_hints);
    assert!(!with_variable("AGENTMASH_WORKTREE", "maybe").share_worktree);
    assert!(!with_variable("AGENTMASH_HOLD", "maybe").hold);
    assert!(!with_variable("AGENTMASH_RECONCILE", "0").overlap_notice);
}

#[test]
fn numbers_are_brought_into_range() {
    for (text, expected) in [("-1", 50), ("700", 700), ("99999999999999999999999", 4000)] {
        assert_eq!(with_variable("AGENTMASH_TIMEOUT_MS", text).timeout_ms, expected);
    }
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let savers: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in savers {
        let dotenv = save("export AGENTMASH_DEV = 'Zoë'\n# note\nAGENTMASH_HOLD=1\n");
        let top =
            checkout(&[(".env", dotenv), (CONFIG_PATH, save("// note\n{\"label\": \"é\", /* x */\n}\n"))]);
        let Settings { developer, label, hold, .. } = load(&top, &[]);
        assert_eq!((developer.as_deref(), label.as_deref(), hold), (Some("Zoë"), Some("é"), true));
    }
}

#[test]
fn errors_name_the_file_and_line_and_quote_nothing() {
    check_error(CONFIG_PATH, "{\n\"room\": s3cret\n}", ", line 2: not valid JSON");
    check_error(CONFIG_PATH, "\n[\"s3cret\"]", ", line 2: the settings must be a JSON object");
    check_error(
        CONFIG_PATH,
        "{\"a\": 1,\n\n\"timeout_ms\": \"s3cret\"}",
        ", line 3: timeout_ms must be a number",
    );
    check_error(CONFIG_PATH, "{\"trunk\": [\"s3cret\"]}", ", line 1: trunk must be text");
    check_error(CONFIG_PATH, &" ".repeat(files::SIZE_LIMIT as usize + 1), ": it is larger than the limit");
    check_error(".env", "A=1\nAGENTMASH_ROOM=\"s3cret", ", line 2: the quote is not closed");
    check_error(DOTENV_PATH, "AGENTMASH_ROOM s3cret", ", line 1: an AGENTMASH_ line must");
    check_error(DOTENV_PATH, "AGENTMASH_SCOPE=s3cret", ", line 1: scope must be one of: file, dir");
}

#[test]
fn each_mistake_is_one_trouble_and_only_a_broken_config_blinds() {
    for (file, text, words, blinds) in [
        (CONFIG_PATH, "{\n<<<<<<< HEAD\n}", "line 2: not valid JSON", true),
        (CONFIG_PATH, r#"{"window_min": "1h"}"#, "window_min must be a number", false),
        (CONFIG_PATH, r#"{"share_hint": 0}"#, "no setting share_hint. The nearest is share_hints.", false),
        (".env", "<<<<<<< HEAD\nAGENTMASH_HINTS=0\n=======\n>>>>>>> a\n", "a merge conflict", false),
    ] {
        let troubles = load(&checkout(&[(file, text)]), &[]).troubles;
        assert!(
            matches!(&troubles[..], [it] if it.sentence().contains(words) && it.blinds == blinds),
            "{text}"
        );
    }
}

#[test]
fn a_bad_setting_costs_only_itself() {
    let config = r#"{"window_min": "1h", "activity_min": 5, "memory_days": "a month", "share_worktree": []}"#;
    let top = checkout(&[(CONFIG_PATH, config), (DOTENV_PATH, "AGENTMASH_DEV=\"ann\nAGENTMASH_HOLD=1")]);
    let settings = load(&top, &[]);
    assert_eq!((settings.window_min, settings.activity_min, settings.hold), (30, 5, true));
    assert_eq!((shared(&settings), settings.troubles.len()), ([true, false], 4));
    assert!(settings.memory_is_in_doubt && !settings.sends_nothing);
    assert!(told(&settings).contains("window_min must be a number from 1 to 525600, so it is taken as 30."));
}

#[test]
fn what_a_broken_file_may_have_switched_off_is_off_unless_a_nearer_source_decides() {
    let top = checkout(&[(CONFIG_PATH, "{ <<<<<<<")]);
    assert_eq!(shared(&load(&top, &[])), [false, false]);
    assert_eq!(shared(&load(&top, &[("AGENTMASH_HINTS", "1")])), [true, false]);

    let top = checkout(&[(DOTENV_PATH, "A\0G\0"), (CONFIG_PATH, r#"{"share_hints": true, "strict": true}"#)]);
    let settings = load(&top, &[]);
    assert_eq!(shared(&settings), [false, false]);
    assert!(settings.sends_nothing && settings.strict && !settings.disabled);
}

#[test]
fn a_misspelt_name_is_given_with_the_nearest_and_shares_less() {
    for (file, text, nearest, shares_hints) in [
        (CONFIG_PATH, r#"{"share_hint": false}"#, "share_hints", false),
        (CONFIG_PATH, r#"{"shareHints": true}"#, "share_hints", true),
        (CONFIG_PATH, r#"{"hints": "off"}"#, "share_hints", false),
        (CONFIG_PATH, r#"{"rule": []}"#, "rules", true),
        (CONFIG_PATH, r#"{"developer": "ann"}"#, "the variable AGENTMASH_DEV,", true),
        (".env", "AGENTMASH_SHARE_HINTS=0", "AGENTMASH_HINTS", false),
        (".env", "agentmash_hints=0", "AGENTMASH_HINTS", false),
        (DOTENV_PATH, "AGENTMASH_TIMEOUT=100", "AGENTMASH_TIMEOUT_MS", true),
    ] {
        let settings = load(&checkout(&[(file, text)]), &[]);
        assert!(
            told(&settings).contains(&format!("The nearest is {nearest}")),
            "{text}: {}",
            told(&settings)
        );
        assert_eq!(settings.share_hints, shares_hints, "{text}");
    }
    let settings = with_variable("AGENTMASH_DISABLED", "1");
    assert!(settings.disabled && told(&settings).contains("The nearest is AGENTMASH_DISABLE."));
    let top = checkout(&[(CONFIG_PATH, r#"{"$schema": "x", "//": "ours", "gate": {}, "rules": []}"#)]);
    assert_eq!(told(&load(&top, &[("AGENTMASH_HOME", "/x"), ("AGENTMASH_CHAINED", "1")])), "");
}

#[test]
fn a_variable_that_our_own_file_cannot_set_is_named() {
    let told_of = |file| told(&load(&checkout(&[(file, "AGENTMASH_TOKEN=s3cret")]), &[]));
    let said = told_of(DOTENV_PATH);
    assert!(said.contains("AGENTMASH_TOKEN is read only from the environment") && !said.contains("s3cret"));
    assert_eq!(told_of(".env"), "");
}

#[test]
fn the_report_holds_no_secret() {
    let top = checkout(&[(".env", "AGENTMASH_TOKEN=s3cret"), (CONFIG_PATH, r#"{"room": "s3cret"}"#)]);
    let slashed = load(&top, &[("AGENTMASH_URL", "https://s3cret:1/2@room.test")]);
    assert!(values(&slashed).contains("url=https://room.test, "));
    let settings = load(&top, &[("AGENTMASH_URL", "https://me:s3cret@room.test/r?key=s3cret")]);
    assert!(values(&settings).contains("url=https://room.test/..., room=set,"));
    assert!(!format!("{:?}", settings.report()).contains("s3cret"));
}

#[test]
fn an_odd_dotenv_of_the_applications_is_no_error() {
    let huge = [&b"A=\xFF\nAGENTMASH_HOLD=1\n"[..], &b"AGENTMASH_X=\"a\"\n".repeat(70_000)].concat();
    let settings = load(&checkout(&[(".env", huge)]), &[]);
    assert!(settings.hold && values(&settings).ends_with(".env=only the first 1 MiB is read"));

    for program in ["mkdir", "mkfifo"] {
        let top = checkout::<&str>(&[]);
        let make = |name| std::process::Command::new(program).arg(top.path().join(name)).status().unwrap();
        assert!(make(".env").success());
        assert!(values(&load(&top, &[])).ends_with(".env=not read: not a regular file"));
        assert!(make(CONFIG_PATH).success());
        assert!(load(&top, &[]).config_is_broken);
    }
}

#[test]
fn a_file_left_in_the_agentmesh_folder_shares_less_until_it_is_moved() {
    for (stranded, moved, text) in
        [(STRANDED_CONFIG_PATH, CONFIG_PATH, "{}"), (STRANDED_DOTENV_PATH, DOTENV_PATH, "")]
    {
        let top = checkout::<&str>(&[]);
        fs::create_dir(top.path().join(".claude/agentmesh")).unwrap();
        fs::write(top.path().join(stranded), text).unwrap();
        let settings = load(&top, &[]);
        assert_eq!((shared(&settings), settings.team.stream_diffs), ([false; 2], false));
        assert!(settings.sends_nothing || settings.config_is_broken);
        assert!(told(&settings).contains("no longer read"));
        fs::rename(top.path().join(stranded), top.path().join(moved)).unwrap();
        assert_eq!(shared(&load(&top, &[])), [true; 2]);
    }
}
