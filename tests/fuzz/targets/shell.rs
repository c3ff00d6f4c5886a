//! Shell lines, which are only ever read, and the rules that are tried on them.

use std::collections::HashSet;
use std::path::{Component, Path};

use analysis::edit::{Change, FileChange};
use analysis::rules::{self, On, guard};
use analysis::shell::{self, Effect, Script};

use super::{Target, edits, texts};

/// A command line.
pub const SHELL: Target = Target {
    name: "shell",
    check: line,
    words: "$(¦${¦$((¦))¦`¦$'¦<(¦>(¦<<E\n¦<<-'E'\n¦\nE\n¦<<<¦>>¦&>¦2>&1¦>|¦<>¦ && ¦ || ¦ | ¦;;¦if ¦; then ¦; fi¦\
            for x in ¦; do ¦; done¦case a in ¦ esac¦{ ¦; }¦[[ ¦ ]]¦\\\n¦cd ¦../¦~/¦sudo ¦env -C ¦bash -c ¦eval ¦\
            echo ¦printf ¦%s¦cat ¦tee ¦sed -i ¦rm -rf ¦mv ¦cp -t ¦git -C ¦git apply ¦git commit ¦patch -p1 ¦\
            apply_patch ¦python3 -c ¦perl -pi -e ¦xargs ¦pwsh ¦/dev/null¦/dev/../¦ -- ",
};

/// The `rules` of a config file, and a command line or path.
pub const RULES: Target = Target {
    name: "rules",
    check: rule_list,
    words: "\"on\":¦\"match\":¦\"run\":¦\"reason\":¦\"name\":¦\"fail\":¦\"timeout_ms\":¦\"shell\"¦\"edit\"¦\"stop\"¦\
            \"session_end\"¦\"closed\"¦**/¦[!a-¦[[:alpha:]]¦(?i)¦{9,99}¦\\\\b¦\\u001b",
};

fn analyse(line: &str) -> Script {
    shell::analyse(line, Path::new("/r"), Some(Path::new("/h")))
}

fn line(input: &[u8]) {
    let [line] = texts(input);
    let script = analyse(&line);
    let written: HashSet<_> = script.writes.iter().map(|file| &file.path).collect();
    let named: HashSet<_> = script.named.iter().collect();
    assert_eq!(written.len(), script.writes.len(), "a file is written twice");
    assert!(written.is_subset(&named) && script.guesses.iter().all(|path| !written.contains(path)));
    assert!(
        script.effect == Effect::Any || (written.is_empty() && script.transfers.is_empty()),
        "{script:?}"
    );
    let moved = script.transfers.iter().flat_map(|moved| moved.sources.iter().chain([&moved.destination]));
    for path in script.named.iter().chain(&script.reads).chain(&script.dirs).chain(moved) {
        assert!(path.is_absolute() && path.components().all(|part| part != Component::ParentDir), "{path:?}");
    }
    for file in script.writes.iter().take(8) {
        edits::applied(&file.change, Some(b"a\nb\n"));
    }
    let commands = shell::commands(&line);
    assert!(commands.iter().take(64).all(|command| line.contains(command)), "{commands:?}");
    guard::against(&line, Some(Path::new("/r")));

    // Whatever the line holds, it is mere text once it is quoted, and the same line to an inner shell.
    let quoted = format!("'{}'", line.replace('\'', r"'\''"));
    if quoted.len() + 100 > shell::MAX_LINE_BYTES {
        return;
    }
    assert_eq!(shell::words(&format!(": {quoted}")), [[":", line.as_str()]]);
    let write = |text: String| [FileChange::new("/r/f", Change::Write(text))];
    assert_eq!(analyse(&format!("printf %s {quoted} > f")).writes, write(line.clone()));
    if !line.contains("END") {
        assert_eq!(analyse(&format!("cat > f <<'END'\n{line}\nEND")).writes, write(format!("{line}\n")));
    }
    assert!(analyse(&format!("sh -c -- {quoted}")).effect >= script.effect);
}

fn rule_list(input: &[u8]) {
    let [json, subject] = texts(input);
    let Ok(value) = serde_json::from_str(&json) else { return };
    let is_one_line = |text: String| assert!(!text.contains(char::is_control), "{text:?}");
    for rule in rules::parse(&value).map_err(|error| is_one_line(error.to_string())).into_iter().flatten() {
        assert!((1..=rule.on.time_ms()).contains(&rule.timeout_ms));
        is_one_line(rule.message(None));
        match (rule.on, &rule.pattern) {
            (On::Shell, _) => assert_eq!(rule.commands_in(&subject).is_ok(), rule.check().is_ok()),
            (_, Some(glob))
                if rule.covers(&subject) && !glob.starts_with(&subject) && !glob.starts_with(['.', '/']) =>
            {
                assert!(rule.covers(&format!("{subject}/inside")), "a folder stands for all that is in it");
            }
            _ => {}
        }
    }
}
