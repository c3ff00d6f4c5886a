//! Processor time and memory of a call, with every process that it starts, detached ones too.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

#[derive(Debug, Clone, Default)]
pub struct Cost {
    pub milliseconds: f64,
    /// The largest resident size of any one process.
    pub peak_megabytes: f64,
    pub stdout: String,
}

/// Has the processes that outlive their parents become this one's children, so that [`of`] can wait for them.
pub fn adopt_orphans() {
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).unwrap();
}

/// Runs a command, and waits until it and all that it started have ended.
pub fn of(command: &mut Command, stdin: &str) -> Cost {
    of_the_rest();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    #[allow(clippy::zombie_processes, reason = "`of_the_rest` waits for it")]
    let mut child = command.spawn().unwrap();
    // A process that needs no input may be gone already.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    let mut stdout = String::new();
    child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
    Cost { stdout, ..of_the_rest() }
}

/// Waits for every child that is left.
#[allow(unsafe_code)]
pub fn of_the_rest() -> Cost {
    let mut cost = Cost::default();
    loop {
        // SAFETY: all zeroes is a valid `rusage`, and `wait4` writes only to it.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, std::ptr::null_mut(), 0, &mut usage), usage)
        };
        if pid < 0 {
            return cost;
        }
        let times = [usage.ru_utime, usage.ru_stime];
        cost.milliseconds +=
            times.iter().map(|it| it.tv_sec as f64 * 1e3 + it.tv_usec as f64 / 1e3).sum::<f64>();
        cost.peak_megabytes = cost.peak_megabytes.max(usage.ru_maxrss as f64 / 1e3);
    }
}

impl Cost {
    pub fn add(&mut self, more: &Self) {
        self.milliseconds += more.milliseconds;
        self.peak_megabytes = self.peak_megabytes.max(more.peak_megabytes);
    }

    /// The median time, with the highest peak.
    pub fn median(mut costs: Vec<Self>) -> Self {
        costs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        let peak_megabytes = costs.iter().map(|cost| cost.peak_megabytes).fold(0.0, f64::max);
        Self { peak_megabytes, ..costs.swap_remove(costs.len() / 2) }
    }
}
