//! Timing whole processes in interleaved rounds, so that a busy machine slows all of them alike.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

pub struct Sample {
    pub time: Duration,
    /// The largest resident size of the process or any child that it waited for.
    pub peak_bytes: u64,
    pub stdout: String,
}

/// From the start of a process until it has exited and its output has closed, which is what an agent waits for.
pub fn time(command: &mut Command, stdin: &str) -> Sample {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (mut stdout, started) = (String::new(), Instant::now());
    #[allow(clippy::zombie_processes, reason = "`wait4` waits for it")]
    let mut child = command.spawn().unwrap();
    // A process that needs no input may be gone already.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
    let usage = child.wait4().unwrap().rusage;
    Sample { time: started.elapsed(), peak_bytes: usage.maxrss, stdout }
}

/// Something to time. Whatever it does besides its one call of [`time`] is not counted.
pub struct Case<'a> {
    pub name: &'static str,
    run: Box<dyn FnMut(usize) -> Sample + 'a>,
    samples: Vec<Sample>,
}

impl<'a> Case<'a> {
    pub fn new(name: &'static str, run: impl FnMut(usize) -> Sample + 'a) -> Self {
        Self { name, run: Box::new(run), samples: Vec::new() }
    }

    /// In milliseconds.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut times: Vec<Duration> = self.samples.iter().map(|sample| sample.time).collect();
        times.sort();
        times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0
    }
}

const WARM_UP: usize = 3;

/// The number after `--rounds`, or `default`.
pub fn rounds(args: &[String], default: usize) -> usize {
    let given = args
        .iter()
        .position(|arg| arg == "--rounds")
        .map(|at| args[at + 1].parse().expect("--rounds takes a number"));
    given.unwrap_or(default)
}

/// Runs every case once in each round, in a new order each time, and prints a table. The first case is the unit.
pub fn compare(cases: &mut [Case<'_>], rounds: usize) {
    let (mut order, mut random): (Vec<usize>, _) = ((0..cases.len()).collect(), fastrand::Rng::with_seed(1));
    for round in 0..WARM_UP + rounds {
        random.shuffle(&mut order);
        for &at in &order {
            let sample = (cases[at].run)(round);
            cases[at].samples.extend((round >= WARM_UP).then_some(sample));
        }
    }
    let unit = cases[0].percentile(50);
    println!("| Case | Median | In G | 10th to 90th percentile | Peak memory |\n|---|--:|--:|--:|--:|");
    for case in cases {
        let (low, median, high) = (case.percentile(10), case.percentile(50), case.percentile(90));
        let peak = case.samples.iter().map(|sample| sample.peak_bytes).max().unwrap_or(0) as f64 / 1e6;
        println!(
            "| {} | {median:.2} ms | {:.1} | {low:.2} to {high:.2} ms | {peak:.0} MB |",
            case.name,
            median / unit
        );
    }
}
