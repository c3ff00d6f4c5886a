//! Footprints: made from two texts or taken from the wire, rebuilt, and merged with our own version.

use analysis::collision::Verdict;
use analysis::collision::forecast::{self, Ours, Theirs};
use analysis::content::Version;
use analysis::diff;
use analysis::footprint::{Footprint, Shape};
use analysis::merge::Rules;

use super::{Target, parts};

/// The base, their version, ours, ours after an edit, and a footprint as JSON. In a version a byte is a line.
pub const FOOTPRINT: Target = Target {
    name: "footprint",
    check: footprint,
    words: "\"state\":¦\"text\"¦\"deleted\"¦\"unchanged\"¦\"hunks\":¦[0,0,1,\"\"],¦\"echoes\":¦[0,0,1],¦4294967295¦2097153",
};

const KEY: &[u8] = b"tree";

fn version(lines: &[u8]) -> Version {
    match lines {
        b"-" => Version::Absent,
        [b'#', identity] => Version::Opaque((*identity).into()),
        _ => Version::Lines(lines.iter().copied().map(u64::from).collect()),
    }
}

fn footprint(input: &[u8]) {
    let [base, theirs, now, next, json] = parts(input);
    let [base, theirs, now, next] = [base, theirs, now, next].map(version);
    let merge = |theirs: &Version| {
        let ours = Ours { start: &base, now: &now, next: &next, certain: true };
        let found = forecast::forecast(Rules::default(), &base, ours, Theirs { start: &base, now: theirs });
        let fits = |lines: &diff::Lines, version: &Version| {
            lines.start <= lines.end && lines.end as usize <= version.lines().len()
        };
        assert!(found.lines.iter().chain(&found.conflicts).all(|lines| fits(lines, &now)), "{found:?}");
        assert!(found.their_side.iter().all(|lines| fits(lines, theirs)), "{found:?}");
        found.verdict
    };

    for received in serde_json::from_slice::<Footprint>(json).unwrap_or_default().bases.iter().take(3) {
        // A few bytes may stand for two million lines, and merging those would take all the fuzzer's time.
        let rebuilt = received.shape.rebuild(&base, KEY, &[&next]);
        rebuilt.filter(|version| version.lines().len() < 10_000).as_ref().map(merge);
    }

    let shape = Shape::of(&base, &theirs, KEY);
    assert_eq!(serde_json::from_str::<Shape>(&serde_json::to_string(&shape).unwrap()).unwrap(), shape);
    if shape == Shape::Opaque {
        return assert_eq!(shape.rebuild(&base, KEY, &[&next]), None);
    }
    let rebuild = |donor| shape.rebuild(&base, KEY, &[donor]).expect("a footprint does not fit its own base");
    assert_eq!(rebuild(&theirs), theirs, "the same change is not recognised");
    let blind = rebuild(&base);
    assert_eq!(blind.lines().len(), theirs.lines().len());
    let (real, forecast) = (merge(&theirs), merge(&rebuild(&next)));
    if theirs.lines().len() < 1000 {
        let diff = |version: &Version| Rules::default().diff(base.lines(), version.lines());
        assert_eq!(diff(&blind), diff(&theirs));
        assert!(real != Verdict::Conflict || forecast != Verdict::Clean, "a conflict is forecast as clean");
    }
}
