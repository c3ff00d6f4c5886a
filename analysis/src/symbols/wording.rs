//! The sentences of an advisory that are about names.

use super::overlap::{Confidence, Meets, Overlap};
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

fn sentence(overlap: &Overlap, room: usize) -> String {
    let name = code(&overlap.name, room);
    let did = |how: &How| deed(&overlap.name, how, room);
    match &overlap.meets {
        Meets::WeUse(how) if overlap.confidence == Confidence::Low => {
            format!("They {}; this file imports that name from a module that could not be found.", did(how))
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
