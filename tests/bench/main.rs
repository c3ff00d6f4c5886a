//! Benchmarks of the whole product: `cargo bench -- NAME [ARGUMENTS]`. They print figures and assert no time.

mod accuracy;
mod commit;
#[cfg(target_os = "linux")]
mod cost;
#[cfg(target_os = "linux")]
mod crowd;
mod duplicates;
mod load;
#[cfg(target_os = "linux")]
mod pairs;
mod reads;
#[cfg(target_os = "linux")]
mod real;
mod scan;
mod shell;
mod signatures;
#[cfg(target_os = "linux")]
mod soak;
mod speed;
#[path = "../e2e/support/mod.rs"]
mod support;
mod symbols;
mod sync;
mod timing;
mod week;

use std::process::ExitCode;

type Benchmark = fn(&[String]);

const BENCHMARKS: &[(&str, Benchmark)] = &[
    // One line for each benchmark.
    ("speed", speed::run),
    #[cfg(target_os = "linux")]
    ("real", real::run),
    #[cfg(target_os = "linux")]
    ("crowd", crowd::run),
    #[cfg(target_os = "linux")]
    ("pairs", pairs::run),
    ("commit", commit::run),
    ("scan", scan::run),
    ("sync", sync::run),
    ("accuracy", accuracy::run),
    ("week", week::run),
    ("duplicates", duplicates::run),
    ("symbols", symbols::run),
    ("signatures", signatures::run),
    ("load", load::run),
    ("reads", reads::run),
    #[cfg(target_os = "linux")]
    ("soak", soak::run),
];

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let Some((_, run)) = BENCHMARKS.iter().find(|(name, _)| args.first().is_some_and(|asked| asked == name))
    else {
        let names: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
        eprintln!("Name a benchmark, as in `cargo bench -- NAME`: {}", names.join(", "));
        return ExitCode::FAILURE;
    };
    run(&args[1..]);
    ExitCode::SUCCESS
}
