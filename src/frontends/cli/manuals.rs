//! `agentmash completions` and `agentmash manpages`, which the grammar writes.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::grammar::Cli;
use super::{examples, help};

pub fn completions(shell: Shell, out: &mut dyn Write) -> Result<()> {
    // The generator panics when it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut help::command(), "agentmash", &mut script);
    Ok(out.write_all(&script)?)
}

pub fn man_pages(folder: &Path, out: &mut dyn Write) -> Result<()> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let written = fs::create_dir_all(folder)
        .and_then(|()| write_pages(&root, &[], folder))
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    Ok(writeln!(out, "Wrote {written} pages in {}.", folder.display())?)
}

/// The page of a command and those of the commands inside it. Tells how many that is.
fn write_pages(command: &Command, path: &[String], folder: &Path) -> std::io::Result<usize> {
    let man = Man::new(command.clone()).source(concat!("agentmash ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    man.render(&mut page)?;
    let mut rest = Roff::new();
    rest.control("SH", ["EXAMPLES"]);
    for (line, meaning) in examples::of(path) {
        rest.control("TP", []).text([bold(format!("agentmash {line}"))]).text([roman(meaning)]);
    }
    rest.to_writer(&mut page)?;
    fs::write(folder.join(man.get_filename()), page)?;
    command.get_subcommands().try_fold(1, |written, inner| {
        Ok(written + write_pages(inner, &[path, &[inner.get_name().to_owned()]].concat(), folder)?)
    })
}
