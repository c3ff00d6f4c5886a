//! Taking turns at the answers that are worked out from many records, so that memory does not grow with their number.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::lock;
use super::refusal::Refusal;
use crate::base::platform;

/// The records of all the answers that are being worked out. An answer from more has the server to itself.
const MAX_RECORDS: u64 = 20_000;
/// The answers that have a turn or wait for one. Each has a thread, and writes need threads too.
const MAX_OPEN: usize = 64;

/// Turns are given in the order in which they were asked for.
#[derive(Default)]
pub struct Turns {
    counts: Mutex<Counts>,
    ended: Condvar,
}

#[derive(Default)]
struct Counts {
    /// The records of all turns that were ever asked for, and of those that have ended.
    asked: u64,
    ended: u64,
    open: usize,
}

/// It lasts until it is dropped.
pub struct Turn {
    turns: Arc<Turns>,
    records: u64,
}

impl Turns {
    pub fn wait(self: &Arc<Self>, records: usize) -> Result<Turn, Refusal> {
        let (mut counts, records) = (lock(&self.counts), MAX_RECORDS.min(records as u64));
        if counts.open == MAX_OPEN {
            return Err(Refusal::busy("the server is reading too much at once; try again"));
        }
        counts.open += 1;
        counts.asked += records;
        let end = counts.asked;
        let is_early = |counts: &mut Counts| end > counts.ended + MAX_RECORDS;
        drop(self.ended.wait_while(counts, is_early).unwrap_or_else(PoisonError::into_inner));
        Ok(Turn { turns: self.clone(), records })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // The next turn is another thread's, which would not use what this one has freed.
        platform::give_memory_back();
        let mut counts = lock(&self.turns.counts);
        counts.open -= 1;
        counts.ended += self.records;
        self.turns.ended.notify_all();
    }
}

/// Does `work` with the processor time that reports and streams leave over. That takes a thread of its own, because one
/// that has given way cannot have its priority back.
pub fn at_leisure<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let runtime = tokio::runtime::Handle::current();
    let work = || {
        let _inside = runtime.enter();
        platform::give_way();
        work()
    };
    std::thread::scope(|scope| scope.spawn(work).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_answers_share_the_server_and_large_ones_wait_until_too_many_do() {
        let turns = Arc::new(Turns::default());
        let running = [turns.wait(5000).ok(), turns.wait(5000).ok()];
        std::thread::scope(|scope| {
            let late: Vec<_> = (2..MAX_OPEN).map(|_| scope.spawn(|| turns.wait(60_000).is_ok())).collect();
            while lock(&turns.counts).open < MAX_OPEN {
                std::thread::yield_now();
            }
            let (is_refused, ended) = (turns.wait(1).is_err(), lock(&turns.counts).ended);
            drop(running);
            assert!(late.into_iter().all(|thread| thread.join().unwrap()));
            assert_eq!((is_refused, ended), (true, 0));
        });
    }
}
