//! The sentences of an advisory that are about names.

use super::fit::{Break, Why};
use super::overlap::{Confidence, Meets, Overlap};
use super::shape::Word;
use super::{DEFAULT, How};
use crate::text::{count, quote};

/// The most overlaps that are spelled out.
const MAX_NAMED: usize = 3;

/// What the surest of these settled overlaps are. Each name gets at most `room` characters.
pub fn what(overlaps: &[Overlap], room: usize) -> Option<String> {
    let confidence = overlaps.first()?.confidence;
    let surest: Vec<&Overlap> = overlaps.iter().filter(|overlap| overlap.confidence == confidence).collect();
    let most = if confidence == Confidence::High && room >= 40 { MAX_NAMED } else { 1 };
    let mut sentences: Vec<String> =
        surest.iter().take(most).map(|overlap| sentence(overlap, room)).collect();
    if surest.len() > most {
        sentences.push(format!("The two overlap in {}.", count(surest.len() - most, "more name")));
    }
    Some(sentences.join(" "))
}

fn code(name: &str, room: usize) -> String {
    match name {
        DEFAULT => "the default export".to_owned(),
        name => format!("`{}`", quote(name, room).replace('`', "'")),
    }
}

/// What somebody did to the export `name`, such as "removed `total`".
pub fn deed(name: &str, how: &How, room: usize) -> String {
    let name = code(name, room);
    match how {
        How::Removed => format!("removed {name}"),
        How::Renamed(to) => format!("renamed {name} to {}", code(to, room)),
        How::Signature => format!("changed the signature of {name}"),
        How::TypeOnly => format!("made {name} a type-only export"),
        How::Body => format!("changed the body of {name}"),
        How::Added => format!("added {name}"),
    }
}

/// Why a use breaks, such as "it now needs 2 arguments, and line 12 passes 1". `whose` goes before "line".
pub fn reason(Break { line, why }: &Break, whose: &str, room: usize) -> String {
    // Another machine sends only the digest of a name.
    let named = |word: &Word, otherwise: &str| {
        let text = word.text().filter(|text| !text.is_empty());
        text.map_or(otherwise.to_owned(), |text| format!("`{}`", quote(text, room).replace('`', "'")))
    };
    let (now, deed) = match why {
        Why::In(name, why) => {
            let inner = reason(&Break { line: *line, why: Why::clone(why) }, whose, room);
            return format!("as to {}, {inner}", named(name, "one member"));
        }
        Why::TooFew { needed, given } => {
            (format!("it now needs {}", count(*needed, "argument")), format!("passes {given}"))
        }
        Why::TooMany { taken, given } => {
            (format!("it now takes {}", count(*taken, "argument")), format!("passes {given}"))
        }
        Why::Results { given, taken } => {
            (format!("it now gives {}", count(*given, "result")), format!("takes {taken}"))
        }
        Why::Missing(name) => {
            (format!("it now needs {}", named(name, "one more name")), "leaves that out".into())
        }
        Why::Gone(name) => (format!("{} is gone", named(name, "one of its names")), "uses that".into()),
        Why::Moved(place) => (format!("argument {place} now means something else"), "passes it".into()),
        Why::ArgumentType(place) => (format!("argument {place} has another type"), "passes it".into()),
        Why::MemberType(name) => (format!("{} has another type", named(name, "a member")), "uses it".into()),
        Why::ReadOnly(name) => (format!("{} is now read-only", named(name, "a member")), "sets it".into()),
        Why::Lost(name) => {
            (format!("it is no longer {}", named(name, "all that it was")), "may need that".into())
        }
        Why::Unmatched(name) => {
            (format!("it has gained {}", named(name, "a case")), "matches without that".into())
        }
        Why::Unimplemented(name) => (
            format!("it now requires {}", named(name, "another member")),
            "implements it without that".into(),
        ),
        Why::Implemented(name) => {
            (format!("{} has changed", named(name, "a member")), "implements the old one".into())
        }
        Why::TypeArguments => ("its type parameters have changed".into(), "gives the old ones".into()),
        Why::Result => ("its result has another type".into(), "uses the result".into()),
        Why::NowAsync => ("it is now async".into(), "does not await it".into()),
        Why::NoLongerAsync => ("it is no longer async".into(), "treats it so".into()),
        Why::Receiver => ("what it is called on has changed".into(), "calls it the old way".into()),
        Why::Unsafe => ("it is now unsafe".into(), "calls it as safe".into()),
        Why::NotConstant => ("it is no longer const".into(), "needs it to be".into()),
        Why::Fields => ("its fields have changed".into(), "has to name them all".into()),
        Why::Bases => ("it requires more of what implements it".into(), "implements it".into()),
        Why::Hidden => ("it is less visible".into(), "can no longer reach it".into()),
        Why::Value => ("not every old call fits".into(), "does not show its arguments".into()),
        Why::Type => ("it has another type".into(), "uses it".into()),
    };
    format!("{now}, and {whose}line {} {deed}", line.saturating_add(1))
}

fn sentence(overlap: &Overlap, room: usize) -> String {
    let name = code(&overlap.name, room);
    let did = |how: &How| deed(&overlap.name, how, room);
    match &overlap.meets {
        Meets::WeUse(how) if overlap.confidence == Confidence::Low => {
            format!("They {}; this file imports that name from a module that could not be found.", did(how))
        }
        Meets::WeUse(how) if let Some(broken) = &overlap.broken => {
            format!("They {}: {}.", did(how), reason(broken, "", room))
        }
        Meets::TheyUse(how) if let Some(broken) = &overlap.broken => {
            format!(
                "Their work has begun to use {name}, and your version has {}: {}.",
                did(how),
                reason(broken, "their ", room)
            )
        }
        Meets::WeUse(how @ How::TypeOnly) => format!("They {}, and this file uses its value.", did(how)),
        Meets::WeUse(how) => format!("They {}, which this file uses.", did(how)),
        Meets::TheyUse(how) => {
            format!("Their work has begun to use {name}, and your version has {}.", did(how))
        }
        Meets::BothChanged(how) => format!("They {}, and your version changes it too.", did(how)),
        Meets::Named => format!("They changed {name}, which your edit touches or uses."),
        Meets::BothAdded => format!("You both add an export named {name}."),
        Meets::SameMigration => format!("You both add a migration numbered {name}."),
        Meets::SameDocument => format!("You both add a document numbered {name}."),
    }
}

/// What to do about a confirmed overlap. `is_here` when their version is in the asker's own tree.
pub fn advice(overlap: &Overlap, is_here: bool) -> &'static str {
    match (&overlap.meets, is_here) {
        (Meets::SameMigration | Meets::SameDocument, _) => {
            "Give yours the next free number, and tell the user."
        }
        (Meets::BothAdded, _) => "Choose another name or agree on one version, and tell the user.",
        (Meets::TheyUse(_), _) => "Keep the old name and shape working beside the new, and tell the user.",
        (_, true) => "Read their file as it is now, and keep their names and shapes.",
        (_, false) => {
            "Their version is not in this tree, and the two can merge cleanly and still break. Keep your change \
             additive and easy to adapt, and tell the user."
        }
    }
}
