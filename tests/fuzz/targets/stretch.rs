//! Long and deep inputs, which a fuzzer would never grow by itself: they overflow stacks and show quadratic time.

use super::{Target, named};

/// Another target's name and an input for it, in which the part between `«` and `»` is repeated.
pub const STRETCH: Target =
    Target { name: "stretch", check: stretch, words: "«¦»¦(¦[¦{¦$(¦- ¦\"a\":¦a." };

const BYTES: usize = 64 << 10;

fn stretch(input: &[u8]) {
    let parts = || {
        let (name, rest) = str::from_utf8(input).ok()?.split_once('\x0C')?;
        let (head, rest) = rest.split_once('«')?;
        let (unit, tail) = rest.split_once('»').filter(|(unit, _)| !unit.is_empty())?;
        Some((
            named(name).filter(|_| name != STRETCH.name)?,
            [head, &unit.repeat(BYTES / unit.len()), tail].concat(),
        ))
    };
    if let Some((target, text)) = parts() {
        (target.check)(text.as_bytes());
    }
}
