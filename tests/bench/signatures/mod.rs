//! `signatures REPOSITORY`: real changes of declarations from history, with `tsc` or `rustc` as the judge of which
//! unchanged users they break, against the users that `agentmash check` warns.

mod history;
mod labels;
mod outline;
mod predict;
mod rustc;
mod tsc;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Parser;

use self::history::{Checkout, History};
use self::labels::{Compiler, Labelled};
use self::outline::Language;
use self::predict::{Prediction, predict};
use crate::support::{World, binary};

#[derive(Parser)]
#[command(name = "signatures", bin_name = "cargo bench -- signatures", no_binary_name = true)]
struct Options {
    /// A TypeScript or Rust project. It is only read, but labelling Rust runs its build scripts and macros.
    repository: PathBuf,
    /// Keeps the compiler's labels in this file, and takes them from it next time.
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Labels older commits until there are this many changes. The default is 100, or those in the file if it has any.
    #[arg(long, value_name = "N")]
    changes: Option<usize>,
    /// The newest commit to label.
    #[arg(long, value_name = "COMMIT", default_value = "HEAD")]
    from: String,
    /// Looks for declarations and users only here. It may be given several times.
    #[arg(long, value_name = "PATHSPEC")]
    path: Vec<String>,
    /// Keeps what cargo builds in this folder.
    #[arg(long, value_name = "FOLDER")]
    target_dir: Option<PathBuf>,
    /// Also measures this build of agentmash.
    #[arg(long, value_name = "BINARY")]
    against: Option<PathBuf>,
    /// Lists each miss and false alarm.
    #[arg(long)]
    verbose: bool,
}

pub fn run(args: &[String]) {
    let options = Options::parse_from(args);
    let source = options.repository.canonicalize().expect("the repository exists");
    let against = options.against.as_ref().map(|path| path.canonicalize().expect("the other binary exists"));
    let stored =
        options.labels.as_ref().filter(|file| file.exists()).map(|file| fs::read_to_string(file).unwrap());
    let mut changes: Vec<Labelled> =
        stored.unwrap_or_default().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let wanted = options.changes.unwrap_or(if changes.is_empty() { 100 } else { changes.len() });
    if changes.len() < wanted {
        label(&options, &source, &mut changes, wanted);
    }
    changes.truncate(wanted);
    assert!(changes.iter().any(|change| !change.trials.is_empty()), "the compiler labelled no user");

    let (newest, oldest) = (&changes[0].commit, &changes[changes.len() - 1].commit);
    println!("{}: {} changes, from {oldest:.10} to {newest:.10}", source.display(), changes.len());
    let mut reasons = BTreeMap::<&str, usize>::new();
    for reason in changes.iter().flat_map(|change| change.left_out.values()) {
        *reasons.entry(reason).or_default() += 1;
    }
    reasons.iter().for_each(|(reason, count)| println!("Users left out because {reason}: {count}"));
    for binary in [binary().canonicalize().unwrap()].into_iter().chain(against) {
        println!("\n{}\n", binary.display());
        report(&predict(&binary, &source, &changes), options.verbose);
    }
}

/// Goes on through history from the last of `changes`.
fn label(options: &Options, source: &Path, changes: &mut Vec<Labelled>, wanted: usize) {
    let world = World::new();
    let checkout = Checkout::new(&world, source, "compiled");
    let tip = world.run(world.command("git", source).args(["rev-parse", &options.from]), b"").ok().stdout;
    let files = checkout.git(&["ls-tree", "-rz", "--name-only", tip.trim()]);
    let count = |language| files.split('\0').filter(|path| Language::of(path) == Some(language)).count();
    let language = [Language::TypeScript, Language::Rust].into_iter().max_by_key(|one| count(*one)).unwrap();
    let target =
        std::path::absolute(options.target_dir.clone().unwrap_or(world.root.join("target"))).unwrap();
    let mut compiler: Box<dyn Compiler> = match language {
        Language::TypeScript => Box::new(tsc::Tsc::new(&world, &checkout.path)),
        Language::Rust => Box::new(rustc::Rustc::new(&checkout.path, target)),
    };
    let file =
        options.labels.as_ref().map(|file| File::options().create(true).append(true).open(file).unwrap());

    let mut history = History::new(&checkout, language, options.path.iter().map(String::as_str).collect());
    let commits = history.commits(tip.trim());
    let done = changes.last().map_or(0, |last| {
        1 + commits.iter().position(|commit| *commit == last.commit).expect("the labels are of this history")
    });
    for commit in &commits[done..] {
        for change in history.changes(commit) {
            let labelled = labels::label(&change, &checkout, compiler.as_mut());
            if let Some(mut file) = file.as_ref() {
                writeln!(file, "{}", serde_json::to_string(&labelled).unwrap()).unwrap();
            }
            changes.push(labelled);
            eprintln!("Labelled {} of {wanted}: {commit:.10} {}", changes.len(), change.file);
        }
        if changes.len() >= wanted {
            break;
        }
    }
}

fn report(predictions: &[Prediction<'_>], verbose: bool) {
    println!(
        "| Users of | Samples | Updated by the commit | Breaks | False alarms | Missed | Precision | Recall |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (title, removal) in [("Changed declarations", false), ("Removed or renamed ones as well", true)] {
        let row = || predictions.iter().filter(|one| one.sample.removal == removal);
        let count = |breaks, warned| row().filter(|one| outcome(one) == (breaks, warned)).count();
        let (right, false_alarms, missed) = (count(true, true), count(false, true), count(true, false));
        let share = |wrong| match right + wrong {
            0 => "none".to_owned(),
            all => format!("{:.3}", right as f64 / all as f64),
        };
        println!(
            "| {title} | {} | {} | {} | {false_alarms} | {missed} | {} | {} |",
            row().count(),
            row().filter(|one| one.sample.updated).count(),
            right + missed,
            share(false_alarms),
            share(missed)
        );
    }
    for prediction @ Prediction { change, sample, warnings } in predictions.iter().filter(|_| verbose) {
        let (kind, detail) = match outcome(prediction) {
            (true, false) => ("missed", sample.error.clone().unwrap()),
            (false, true) => ("false alarm", format!("warned of {}", warnings.join(", "))),
            _ => continue,
        };
        let (row, names) = (if sample.removal { " (removal)" } else { "" }, sample.names.join(", "));
        println!(
            "\n{kind}{row}: {:.10} {} uses {names} of {}\n  {detail}",
            change.commit, sample.user, change.file
        );
    }
}

/// Whether the user breaks, and whether it was warned.
fn outcome(prediction: &Prediction<'_>) -> (bool, bool) {
    (prediction.sample.error.is_some(), !prediction.warnings.is_empty())
}
