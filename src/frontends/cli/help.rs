//! What `--help` adds to the grammar: examples, and a list of the commands by topic.

use clap::builder::StyledStr;
use clap::{Command, CommandFactory};

use super::examples::{self, Example, TOPICS};
use super::grammar::Cli;
use crate::frontends::commands::style;

/// The grammar as people see it.
pub fn command() -> Command {
    let command = with_examples(Cli::command(), &[]);
    let lists = by_topic(&command) + &heading("Options");
    let template = format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{lists}\n{{options}}{{after-help}}");
    command.help_template(template)
}

fn heading(text: &str) -> String {
    let style = *clap::builder::Styles::default().get_header();
    format!("{style}{text}:{style:#}")
}

fn with_examples(command: Command, path: &[String]) -> Command {
    let example =
        |(line, meaning)| format!("\n  {}\n  agentmash {line}", style::faint(format!("# {meaning}")));
    let examples: String = examples::of(path).into_iter().map(example).collect();
    command.after_help(StyledStr::from(heading("Examples") + &examples)).mut_subcommands(|inner| {
        let path = [path, &[inner.get_name().to_owned()]].concat();
        with_examples(inner, &path)
    })
}

fn by_topic(root: &Command) -> String {
    let row = |name: &str| {
        let about = root.find_subcommand(name)?.get_about()?.to_string();
        Some(format!("  {}  {}\n", style::strong(format!("{name:11}")), about.split(". ").next()?))
    };
    let topic = |(title, examples): &(&str, &[Example])| {
        let rows: String = examples::commands(examples).into_iter().filter_map(row).collect();
        format!("{}\n{rows}\n", heading(title))
    };
    TOPICS.iter().map(topic).collect()
}
