//! How two pieces of work meet in a name, and how sure that is.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::fit::{self, Break, Manner};
use super::shape::Reshaper;
use super::words::{has_member, name_cue};
use super::{Change, How, Outline, split_member};
use crate::content::Content;
use crate::diff;
use crate::group::distinct;

/// Only `High` raises a level or interrupts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Meets {
    /// Our file uses what they changed in this way.
    WeUse(How),
    /// Their work has begun to use what we change in this way.
    TheyUse(How),
    /// We change a declaration that they changed in this way.
    BothChanged(How),
    BothAdded,
    SameMigration,
    SameDocument,
    /// They changed a name that our side mentions. A server of protocol 1 knows no more than that.
    Named,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overlap {
    /// The name before the change, or the number of a migration or a document.
    pub name: String,
    pub meets: Meets,
    pub confidence: Confidence,
    /// Where and why a use does not fit a new signature, if both are known.
    pub broken: Option<Break>,
}

/// What is known of one use of an export.
#[derive(Clone, Copy)]
pub struct User<'a> {
    /// The text of its file, unless that is on another machine.
    pub text: Option<&'a [u8]>,
    pub needs_value: bool,
    pub manner: Option<Manner<'a>>,
}

impl Overlap {
    pub fn new(name: &str, meets: Meets, confidence: Confidence) -> Self {
        Self { name: name.to_owned(), meets, confidence, broken: None }
    }

    /// A use of the export that a change at `path` is about. It is `High` if the use breaks. A method's change matters
    /// only to a file that reaches for a member of that name, and a lost value only to a use that needs one.
    pub fn of_use((path, change): (&str, &Change), user: User<'_>, meets: fn(How) -> Meets) -> Option<Self> {
        let User { text, needs_value, manner } = user;
        let judged = change.shape.as_deref().zip(manner);
        if let Some((shape, manner)) = judged
            && let broken @ Some(_) = fit::breaks(path, &change.name, shape, manner).into_iter().next()
        {
            return Some(Self { broken, ..Self::new(&change.name, meets(How::Signature), Confidence::High) });
        }
        let (owner, member) = split_member(&change.name);
        let confidence = match (&change.how, member) {
            _ if change.is_indirect() => return None,
            (How::Added, _) => return None,
            (_, Some(member)) if !text.is_some_and(|text| has_member(path, text, member)) => return None,
            (How::Removed | How::Renamed(_), Some(member))
                if manner.is_some_and(|it| !it.touches(owner, member)) =>
            {
                Confidence::Medium
            }
            // Another machine does not say how it uses a name.
            (How::TypeOnly, _) if text.is_none() => Confidence::Medium,
            (How::TypeOnly, _) if !needs_value => return None,
            (How::Body, _) => Confidence::Medium,
            (How::Signature, _) if judged.is_some() => Confidence::Medium,
            _ => Confidence::High,
        };
        Some(Self::new(&change.name, meets(change.how.clone()), confidence))
    }

    /// For a use that may not be broken after all.
    pub fn unsure(self) -> Self {
        Self { confidence: self.confidence.min(Confidence::Medium), broken: None, ..self }
    }

    /// Whether it is of a use that no longer fits, whatever the types of its values are.
    pub fn is_certain_break(&self) -> bool {
        self.broken.as_ref().is_some_and(|broken| broken.why.is_certain())
    }

    /// Tells it from every other overlap with one holder, so that each is said once.
    pub fn spot(&self) -> u32 {
        // Our own edit may go on to change the same export in other ways, which is no news.
        let kind = match &self.meets {
            Meets::WeUse(how) => format!("{how:?}"),
            Meets::TheyUse(_) => "used".to_owned(),
            _ => "both".to_owned(),
        };
        name_cue(format!("{} {kind} {:?}", self.name, self.confidence))
    }
}

/// The declarations of one file that both sides changed or added.
pub fn shared(ours: &[Change], theirs: &[Change]) -> Vec<Overlap> {
    let [ours, theirs] = [ours, theirs].map(|all| all.iter().filter(|change| !change.is_indirect()));
    // A class's body holds its methods, which are compared one by one.
    let classes: HashSet<&str> = ours
        .clone()
        .chain(theirs.clone())
        .filter_map(|change| Some(change.name.split_once('.')?.0))
        .collect();
    let ours: HashMap<&str, &Change> =
        ours.flat_map(|it| [(it.name.as_str(), it), (it.new_name(), it)]).collect();
    let overlap = |their: &Change| {
        let our = ours.get(their.name.as_str()).or(ours.get(their.new_name()))?;
        let both = |how: How| our.how == how && their.how == how;
        let (name, meets) = match our.name == their.name {
            true if both(How::Removed) => return None,
            true if both(How::Body) && classes.contains(their.name.as_str()) => return None,
            true if !both(How::Added) => (their.name.as_str(), Meets::BothChanged(their.how.clone())),
            _ if our.new_name() == their.new_name() => (their.new_name(), Meets::BothAdded),
            _ => (their.new_name(), Meets::BothChanged(their.how.clone())),
        };
        Some(Overlap::new(name, meets, Confidence::High))
    };
    theirs.filter_map(overlap).collect()
}

/// Whether `ours` has the outcome of a change already. `theirs` is known only for a version on this machine.
pub fn is_had(change: &Change, ours: &Outline, theirs: Option<&Outline>) -> bool {
    let our = ours.declaration(&change.name);
    let pair = our.zip(theirs.and_then(|theirs| theirs.declaration(&change.name)));
    // What neither version declares is had if both pass it on in the same way.
    let owner = split_member(&change.name).0;
    let is_passed_on = |outline: &Outline| outline.declaration(owner).is_none();
    let has_their_way = theirs.is_some_and(|theirs| match (ours.link(owner), theirs.link(owner)) {
        _ if !is_passed_on(ours) || !is_passed_on(theirs) => false,
        (Some(our), Some(their)) => our.lead() == their.lead(),
        (None, None) => ours.globs_beyond(theirs).next().is_none(),
        _ => false,
    });
    match change.how {
        _ if has_their_way => ours.flaws.is_none(),
        How::Removed | How::Renamed(_) => {
            let may_pass_it_on =
                ours.link(owner).is_some() || is_passed_on(ours) && ours.globs().next().is_some();
            ours.flaws.is_none() && our.is_none() && !may_pass_it_on
        }
        How::Signature | How::Body
            if let Some(((our, their), theirs)) = pair.zip(theirs).filter(|_| change.shape.is_some())
                && Reshaper::new(ours, theirs).reshaping(our, their).is_some() =>
        {
            false
        }
        How::Signature => pair.is_some_and(|(our, their)| our.signature == their.signature),
        How::TypeOnly => {
            our.map_or(ours.link(owner).is_some_and(|link| link.is_type_only), |our| our.is_type_only)
        }
        How::Body | How::Added => {
            pair.is_some_and(|(our, their)| (our.signature, our.body) == (their.signature, their.body))
        }
    }
}

/// Whether two sides added a name at different places of `start`, so that a merge has it twice.
pub fn is_added_apart(name: &str, start: &Content, sides: [(&Content, &Outline); 2]) -> bool {
    let [one, other] = sides.map(|(content, outline)| {
        let declared =
            outline.declaration(name).map(|found| found.listed.as_ref().unwrap_or(&found.lines).start);
        let line = declared.or(outline.link(name).map(|link| link.line))?;
        let hunks = diff::diff(start.version().lines(), content.version().lines());
        hunks.into_iter().find(|hunk| hunk.after.contains(&line)).map(|hunk| hunk.before)
    });
    one.zip(other).is_some_and(|(one, other)| !diff::touches(&one, &other))
}

/// Puts the surest first, and keeps one overlap for each name.
pub fn settle(overlaps: &mut Vec<Overlap>) {
    overlaps.sort_by_key(|overlap| Reverse(overlap.confidence));
    // Hooks say nothing of a declaration that both sides changed, so that must not hide a use that breaks.
    let is_shared = |overlap: &Overlap| matches!(overlap.meets, Meets::BothChanged(_));
    let loud =
        overlaps.iter().filter(|overlap| overlap.confidence == Confidence::High && !is_shared(overlap));
    let loud: HashSet<String> = loud.map(|overlap| overlap.name.clone()).collect();
    overlaps.retain(|overlap| !is_shared(overlap) || !loud.contains(&overlap.name));
    let mut seen = HashSet::new();
    overlaps.retain(|overlap| seen.insert(overlap.name.clone()));
}

/// The exports that the surest of these settled overlaps are about.
pub fn names(overlaps: &[Overlap]) -> Vec<&str> {
    let surest = overlaps.iter().take_while(|overlap| overlap.confidence == overlaps[0].confidence);
    let names = surest.map(|overlap| match overlap.meets {
        Meets::SameMigration | Meets::SameDocument => &overlap.name,
        _ => split_member(&overlap.name).0,
    });
    distinct(names).collect()
}
