//! `week REPOSITORY [OPTIONS]`: how much of what an agent is told matters, in a week of a real project.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::support::binary;
use crate::support::week::{History, Redone, Replay, Score, Share, WEEK};

const USAGE: &str = "Usage: cargo bench -- week REPOSITORY [--week YYYY-MM-DD]… [--weeks N] [--pulls N] [--seed N] \
                     [--only NUMBER]… [--against BINARY] [--compile COMMAND] [--dry] [--keep] [--verbose]";

#[derive(Default)]
struct Options {
    starts: Vec<i64>,
    weeks: i64,
    pulls: usize,
    seed: u64,
    only: Vec<u32>,
    binaries: Vec<PathBuf>,
    compiler: Option<String>,
    is_dry: bool,
    is_kept: bool,
    is_verbose: bool,
}

impl Options {
    fn parse(args: &[String]) -> Option<Self> {
        let binaries = vec![binary().canonicalize().ok()?];
        let mut options = Self { weeks: 1, pulls: 12, binaries, ..Self::default() };
        let mut args = args.iter();
        while let Some(flag) = args.next() {
            match flag.as_str() {
                "--week" => {
                    let start: Timestamp = format!("{}T00:00:00Z", args.next()?).parse().ok()?;
                    options.starts.push(start.as_second());
                }
                "--weeks" => options.weeks = args.next()?.parse().ok()?,
                "--pulls" => options.pulls = args.next()?.parse().ok()?,
                "--seed" => options.seed = args.next()?.parse().ok()?,
                "--only" => options.only.push(args.next()?.parse().ok()?),
                "--against" => options.binaries.push(Path::new(args.next()?).canonicalize().ok()?),
                "--compile" => options.compiler = Some(args.next()?.clone()),
                "--dry" => options.is_dry = true,
                "--keep" => options.is_kept = true,
                "--verbose" => options.is_verbose = true,
                _ => return None,
            }
        }
        Some(options)
    }
}

pub fn run(args: &[String]) {
    let Some((mirror, mut options)) =
        args.split_first().and_then(|(mirror, rest)| Some((mirror, Options::parse(rest)?)))
    else {
        eprintln!("{USAGE}");
        std::process::exit(1)
    };
    let history = History::read(Path::new(mirror));
    if options.starts.is_empty() {
        options.starts.push(history.busiest_week());
    }
    let mut replay = Replay::new(&history, if options.is_dry { &[] } else { &options.binaries });
    (replay.compiler, replay.only) = (options.compiler, options.only);
    if options.is_kept {
        eprintln!("Keeping {}", replay.keep().display());
    }
    let mut all = Vec::new();
    for start in options.starts.iter().flat_map(|first| (0..options.weeks).map(move |nth| first + nth * WEEK))
    {
        let redone = replay.week(start, options.pulls, options.seed);
        println!(
            "The week from {:.10}: {}",
            Timestamp::from_second(start).unwrap().to_string(),
            facts(&redone)
        );
        for Redone { number, commits, edits, conflicting_files, .. } in
            redone.iter().filter(|_| options.is_verbose)
        {
            println!(
                "  Pull request {number} is {commits}: {edits} edits, conflicts in {conflicting_files:?}"
            );
        }
        all.extend(redone);
    }
    if options.starts.len() > 1 || options.weeks > 1 {
        println!("In all: {}", facts(&all));
    }
    if !options.is_dry {
        print_table(&replay.scores);
    }
    for (binary, score) in &replay.scores {
        let remarks = score.remarks.iter().filter(|_| options.is_verbose);
        score.faults.iter().chain(remarks).for_each(|line| println!("\n{}: {line}", name(binary)));
    }
}

fn facts(redone: &[Redone]) -> String {
    let sum = |of: fn(&Redone) -> usize| redone.iter().map(of).sum::<usize>();
    format!(
        "{} pull requests redone in {} edits, beside {} branches on average. {} of them conflict, in {} files.",
        redone.len(),
        sum(|it| it.edits),
        sum(|it| it.branches.len()) / redone.len().max(1),
        sum(|it| usize::from(!it.conflicting_files.is_empty())),
        sum(|it| it.conflicting_files.len()),
    )
}

fn name(binary: &Path) -> String {
    binary.file_name().unwrap().display().to_string()
}

fn ratio(part: usize, whole: usize) -> String {
    if whole == 0 { "-".to_owned() } else { format!("{:.2}", part as f64 / whole as f64) }
}

fn print_table(scores: &[(PathBuf, Score)]) {
    let names: String = scores.iter().map(|(binary, _)| format!(" {} |", name(binary))).collect();
    println!("\n| |{names} Target |\n|---|{}---|", "--:|".repeat(scores.len()));
    let row = |title: &str, target: &str, cell: &dyn Fn(&Score) -> String| {
        let cells: String = scores.iter().map(|(_, score)| format!(" {} |", cell(score))).collect();
        println!("| {title} |{cells} {target} |");
    };
    let of = |Share(part, whole)| format!("{part} of {whole}");
    row("Advisories", "", &|it| it.advisories().1.to_string());
    row("About a conflict, and confirmed by git", "", &|it| of(it.conflicts));
    row("About a name, and confirmed by the compiler", "", &|it| of(it.breaks));
    row("About neither", "", &|it| it.others.to_string());
    row("Share confirmed", "At least 0.9", &|it| ratio(it.advisories().0, it.advisories().1));
    row("Conflicting files told", "All", &|it| of(it.files));
    row("Their branches named", "", &|it| of(it.pairs));
    row("Heads-ups", "", &|it| format!("{}, of {} characters", it.heads_ups, it.heads_up_characters));
    row("Characters told", "", &|it| it.characters().to_string());
    if let [_, .., (binary, other)] = scores {
        let title = format!("Characters against {}", name(binary));
        row(&title, "At most 0.25 of 0.1.0's", &|it| ratio(it.characters(), other.characters()));
    }
    row("Faults and overruns", "None", &|it| it.faults.len().to_string());
}
