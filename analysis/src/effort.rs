//! Lets a debug build see that slow work was done where others are kept waiting. A release build notes nothing.

use std::cell::Cell;

/// Work whose time grows with the size of a file or a repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Diff,
    Parse,
    GitProcess,
}

thread_local! {
    static FIRST: Cell<Option<Effort>> = const { Cell::new(None) };
}

impl Effort {
    pub fn note(self) {
        if cfg!(debug_assertions) && FIRST.get().is_none() {
            FIRST.set(Some(self));
        }
    }

    /// Runs `work`, and gives the first effort that it made on this thread.
    pub fn during<T>(work: impl FnOnce() -> T) -> (T, Option<Self>) {
        let earlier = FIRST.take();
        let value = work();
        let made = FIRST.get();
        FIRST.set(earlier.or(made));
        (value, made)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Content;
    use crate::fingerprint::Fingerprint;
    use crate::merge::Rules;
    use crate::symbols::{Language, Outline};

    #[track_caller]
    fn check<T>(expected: Option<Effort>, work: impl FnOnce() -> T) {
        assert_eq!(Effort::during(work).1, expected.filter(|_| cfg!(debug_assertions)));
    }

    #[test]
    fn each_kind_of_diff_and_parse_is_seen_and_only_while_it_runs() {
        check(Some(Effort::Diff), || crate::diff::diff(b"ab", b"ac"));
        check(Some(Effort::Diff), || Rules::default().diff(&[1, 2], &[1, 3]));
        check(Some(Effort::Parse), || Outline::of(Language::of("a.py").unwrap(), b"a = 1", &mut || true));
        let print = Fingerprint::of(&Content::text("a = 1\n"));
        check(Some(Effort::Parse), || print.ready_to_store());
        check(None, || print.clone().to_bytes());
    }
}
