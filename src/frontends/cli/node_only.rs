//! The Node client's commands and flags that this one does not have.
//!
//! They are found before the line is parsed, so that whatever follows them the answer is the same.

use std::ffi::OsString;

const HOSTED: &str = "needs the Node client's hosted service, which this agentmash does not use";
const LEFT_OUT: &str = "is part of the Node client only";

/// A command, the words after it of which any one is meant (or none, for all of it), why, and what to do instead.
#[rustfmt::skip]
const ABSENT: &[(&str, &[&str], &str, &str)] = &[
    ("connect", &[], HOSTED, "`agentmash init --server URL` makes a room on your own server"),
    ("disconnect", &[], HOSTED, "`agentmash leave` stops sharing a room"),
    ("ask", &[], HOSTED, "`agentmash claim` tells teammates' agents what you are about to do"),
    ("inbox", &[], HOSTED, "`agentmash status` shows teammates' tasks and claims"),
    ("observe", &[], LEFT_OUT, "`agentmash history` shows past work, with no model"),
    ("logout", &["--all"], HOSTED, "`agentmash logout` disconnects this machine's agents"),
    ("secure", &["github", "sign-in", "key-only"], HOSTED, "the modes here are `off` and `any`"),
    ("scan", &["--contribute"], HOSTED, "`agentmash scan --json` prints the figures"),
    ("scan", &["--card", "--show-repo", "--share"], LEFT_OUT, "`agentmash scan --json` prints the figures"),
];

/// One line to say if these arguments, the program's name first, ask for such a thing.
pub fn explain(args: &[OsString]) -> Option<String> {
    let mut given = args.iter().skip(1).map(|word| word.to_str().unwrap_or_default());
    let mut words = Vec::new();
    while let Some(word) = given.next() {
        match word {
            "--" => break,
            "--repo" => drop(given.next()),
            "help" if words.is_empty() => {}
            _ if word.starts_with("--repo=") => {}
            _ if word.starts_with("--") => words.extend(word.split('=').next()),
            _ => words.push(word),
        }
    }
    let (command, rest) = words.split_first()?;
    ABSENT.iter().filter(|(name, ..)| name == command).find_map(|(_, marks, why, instead)| {
        let what = match marks {
            [] => (*command).to_owned(),
            _ => format!("{command} {}", marks.iter().find(|mark| rest.contains(mark))?),
        };
        Some(format!("`{what}` {why}; {instead}."))
    })
}
