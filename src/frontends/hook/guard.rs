//! Keeps a hook or a worker harmless: it survives any failure, and is gone when its time is up.

use std::cell::Cell;
use std::io::{Write, stdout};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::faults;
use crate::store::room;

/// The budget in milliseconds.
static BUDGET: AtomicU64 = AtomicU64::new(0);
/// Set by whichever of the work and the watchdog ends first, so that an answer is printed whole or not at all.
static ENDING: AtomicBool = AtomicBool::new(false);

/// What the watchdog does before it ends the process.
static ON_OVERRUN: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

/// Gives the line to print when the work is cut short before it has one.
type Fallback = Box<dyn FnOnce(Cut) -> Option<String> + Send>;
static FALLBACK: Mutex<Option<Fallback>> = Mutex::new(None);

/// What cut the work short.
pub enum Cut {
    Overrun,
    Panic,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn fallback_line(cut: Cut) -> Option<String> {
    let fallback = lock(&FALLBACK).take()?;
    panic::catch_unwind(AssertUnwindSafe(|| fallback(cut))).ok()?
}

/// What is done once the work's answer has been printed.
static ONCE_SAID: Mutex<Vec<Box<dyn FnOnce() + Send>>> = Mutex::new(Vec::new());

/// The line for a host that must get an answer even when there is none.
pub static SILENCE: OnceLock<String> = OnceLock::new();

/// The longest that a hook with rules takes. Agents end it after five seconds.
const MAX_BUDGET: Duration = Duration::from_millis(4500);

/// Prints an answer, or else the line that stands for none. Tells whether that went well.
fn say(line: Option<&String>) -> bool {
    line.or(SILENCE.get()).is_none_or(|line| stdout().write_all(format!("{line}\n").as_bytes()).is_ok())
}

/// Has `act` run after the answer is printed, and never if the hook fails, overruns or is killed before that.
/// Nothing watches the time by then, so it may not wait for anything.
pub fn once_said(act: impl FnOnce() + Send + 'static) {
    lock(&ONCE_SAID).push(Box::new(act));
}

/// Drops what was to be done once said, for an answer that is being given up.
pub fn unsay() {
    lock(&ONCE_SAID).clear();
}

pub struct Guard {
    started: Instant,
    /// The time that rules have taken.
    set_aside: Cell<Duration>,
    watchdog: Option<std::thread::Thread>,
}

impl Guard {
    /// Changes the budget, which counts from the start of the process.
    pub fn allow(&self, budget: Duration) {
        room::set_patience(budget / 2);
        let budget = (budget + self.set_aside.get()).min(budget.max(MAX_BUDGET));
        let is_shorter =
            (budget.as_millis() as u64) < BUDGET.swap(budget.as_millis() as u64, Ordering::Relaxed);
        if let (true, Some(watchdog)) = (is_shorter, &self.watchdog) {
            watchdog.unpark();
        }
    }

    /// Allows this much from now on.
    pub fn renew(&self, budget: Duration) {
        self.allow(self.started.elapsed() + budget);
    }

    /// Runs work that keeps to a limit of its own, counted from the instant that it is given, outside the budget.
    pub fn aside<T>(&self, work: impl FnOnce(Instant) -> T) -> T {
        BUDGET.fetch_max(MAX_BUDGET.as_millis() as u64, Ordering::Relaxed);
        let began = Instant::now();
        let done = work(self.started);
        self.set_aside.set(self.set_aside.get() + began.elapsed());
        done
    }

    /// Has `act` run if the budget is used up.
    pub fn on_overrun(&self, act: impl FnOnce() + Send + 'static) {
        *lock(&ON_OVERRUN) = Some(Box::new(act));
    }

    /// Has `fallback` give the answer if the work panics or overruns. It takes the place of any earlier one.
    pub fn if_cut_short(&self, fallback: impl FnOnce(Cut) -> Option<String> + Send + 'static) {
        *lock(&FALLBACK) = Some(Box::new(fallback));
    }

    /// Whether less than half of the time for looking has gone.
    pub fn has_time_to_spare(&self) -> bool {
        self.started.elapsed()
            < self.deadline().saturating_duration_since(Instant::now()) + self.set_aside.get()
    }

    /// When to stop looking, so that what has been found can still be said.
    pub fn deadline(&self) -> Instant {
        let (budget, aside) = (Duration::from_millis(BUDGET.load(Ordering::Relaxed)), self.set_aside.get());
        self.started + aside + budget.saturating_sub(aside) * 2 / 3
    }
}

/// Runs `work`, prints the line that it returns, and exits with 0 whatever happens.
pub fn run(budget: Duration, work: impl FnOnce(&Guard) -> Result<Option<String>>) -> ! {
    let started = Instant::now();
    BUDGET.store(budget.as_millis() as u64, Ordering::Relaxed);
    room::set_patience(budget / 2);
    panic::set_hook(Box::new(|panic| faults::fault(format!("a bug in agentmash: {panic}"))));
    let watchdog = std::thread::Builder::new().stack_size(128 << 10).spawn(move || watch(started));
    let watchdog = watchdog.ok().map(|handle| handle.thread().clone());
    let guard = Guard { started, set_aside: Cell::default(), watchdog };

    let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(&guard)));
    if ENDING.swap(true, Ordering::SeqCst) {
        loop {
            std::thread::park();
        }
    }
    match outcome {
        Ok(Ok(line)) => {
            if say(line.as_ref()) {
                lock(&ONCE_SAID).drain(..).for_each(|act| act());
            }
        }
        Ok(Err(error)) => {
            faults::fault(error);
            say(None);
        }
        // A panic has been logged already.
        Err(_) => _ = say(fallback_line(Cut::Panic).as_ref()),
    }
    std::process::exit(0)
}

fn watch(started: Instant) {
    let budget = || Duration::from_millis(BUDGET.load(Ordering::Relaxed));
    while let Some(left) = budget().checked_sub(started.elapsed()) {
        std::thread::park_timeout(left);
    }
    if !ENDING.swap(true, Ordering::SeqCst) {
        say(fallback_line(Cut::Overrun).as_ref());
        faults::fault(format!(
            "gave up after its budget of {} ms, waiting for its input, for git or for the disk",
            budget().as_millis()
        ));
        if let Some(act) = lock(&ON_OVERRUN).take() {
            let _ = panic::catch_unwind(AssertUnwindSafe(act));
        }
        std::process::exit(0);
    }
}
