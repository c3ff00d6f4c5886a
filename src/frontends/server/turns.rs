//! Taking turns at the answers that are worked out from many records, so that memory does not grow with their number.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::lock;
use super::refusal::Refusal;
use crate::base::platform;

const MAX_AT_ONCE: u64 = 2;
/// Each has a thread while it waits, and writes need threads too.
const MAX_WAITING: u64 = 64;

/// Turns are given in the order in which they were asked for.
#[derive(Default)]
pub struct Turns {
    counts: Mutex<Counts>,
    ended: Condvar,
}

#[derive(Default)]
struct Counts {
    asked: u64,
    ended: u64,
}

/// It lasts until it is dropped.
pub struct Turn(Arc<Turns>);

impl Turns {
    pub fn wait(self: &Arc<Self>) -> Result<Turn, Refusal> {
        let mut counts = lock(&self.counts);
        let number = counts.asked;
        if number - counts.ended >= MAX_AT_ONCE + MAX_WAITING {
            return Err(Refusal::busy("the server is reading too much at once; try again"));
        }
        counts.asked += 1;
        let is_early = |counts: &mut Counts| number >= counts.ended + MAX_AT_ONCE;
        drop(self.ended.wait_while(counts, is_early).unwrap_or_else(PoisonError::into_inner));
        Ok(Turn(self.clone()))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // The next turn is another thread's, which would not use what this one has freed.
        platform::give_memory_back();
        lock(&self.0.counts).ended += 1;
        self.0.ended.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn those_who_come_late_wait_for_a_turn_to_end_and_too_many_are_refused() {
        let turns = Arc::new(Turns::default());
        let mut running: Vec<Turn> = (0..MAX_AT_ONCE).filter_map(|_| turns.wait().ok()).collect();
        std::thread::scope(|scope| {
            let late: Vec<_> = (0..MAX_WAITING).map(|_| scope.spawn(|| turns.wait().is_ok())).collect();
            while lock(&turns.counts).asked < MAX_AT_ONCE + MAX_WAITING {
                std::thread::yield_now();
            }
            let (is_refused, ended) = (turns.wait().is_err(), lock(&turns.counts).ended);
            running.pop();
            assert!(late.into_iter().all(|thread| thread.join().unwrap()));
            assert_eq!((is_refused, ended), (true, 0));
        });
    }
}
