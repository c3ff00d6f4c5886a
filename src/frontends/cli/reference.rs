//! Writes docs/commands.md from the grammar and the examples, and holds the page to them.

use clap::{Arg, Command, CommandFactory};

use super::examples::{self, TOPICS};
use super::grammar::Cli;

const MARK: &str =
    "<!-- The rest is generated: AGENTMASH_UPDATE_DOCS=1 cargo test --bin agentmash reference -->\n";

fn row(argument: &Arg) -> String {
    let names = argument.get_value_names().unwrap_or_default().iter().map(ToString::to_string);
    let values = names.filter(|_| argument.get_action().takes_values());
    let words: Vec<String> =
        argument.get_long().map(|flag| format!("--{flag}")).into_iter().chain(values).collect();
    let mut help = argument.get_help().expect("another test demands it").to_string();
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        let choices =
            choices.iter().filter(|choice| !choice.is_hide_set() && !argument.is_hide_possible_values_set());
        let choices: Vec<String> = choices.map(|choice| format!("`{}`", choice.get_name())).collect();
        if !choices.is_empty() {
            help += &format!(". It is one of {}", choices.join(", "));
        }
        if let [default] = argument.get_default_values() {
            help += &format!(". The default is `{}`", default.display());
        }
    }
    format!("| `{}` | {} |\n", words.join(" "), help.replace('|', "\\|"))
}

fn options(command: &Command) -> String {
    let shown = command.get_arguments().filter(|argument| !argument.is_hide_set());
    let rows: String = shown.map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn about(command: &Command) -> String {
    let text = command.get_long_about().or(command.get_about()).expect("another test demands it").to_string();
    format!("{}.", text.trim_end_matches('.'))
}

fn section(command: &Command) -> String {
    let name = command.get_name();
    let example = |(line, meaning)| format!("# {meaning}\nagentmash {line}\n");
    let examples: String = examples::of(&[name.to_owned()]).into_iter().map(example).collect();
    let inner =
        |inner: &Command| format!("\n`{name} {}`: {}\n{}", inner.get_name(), about(inner), options(inner));
    let inner: String = command.get_subcommands().map(inner).collect();
    format!("\n### {name}\n\n{}\n\n```sh\n{examples}```\n{}{inner}", about(command), options(command))
}

#[test]
fn the_reference_is_current() {
    let root = Cli::command();
    let mut generated = String::new();
    for (title, examples) in TOPICS {
        generated += &format!("\n## {title}\n");
        generated.extend(
            examples::commands(examples).into_iter().filter_map(|it| root.find_subcommand(it)).map(section),
        );
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
    let page = std::fs::read_to_string(path).unwrap();
    let current = format!("{}{MARK}{generated}", page.split_once(MARK).unwrap().0);
    if std::env::var_os("AGENTMASH_UPDATE_DOCS").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/commands.md is stale. {MARK}");
}
