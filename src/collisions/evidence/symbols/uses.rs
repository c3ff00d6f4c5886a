//! Whether one side's change reaches a use on the other side.

use analysis::content::Content;
use analysis::symbols::overlap::{Confidence, Meets, Overlap};
use analysis::symbols::words::{Cue, addition_cue, kept_cue};
use analysis::symbols::{Change, DEFAULT, Export, Family, How, Reference, Use, split_member};
use anyhow::Result;

use crate::store::room::Room;
use crate::workspace::resolve::{Outcome, Resolver, Trace};

/// A use, and the exports that it leads through in its own tree.
pub struct Usage {
    pub path: String,
    /// None when it is not the using file that is known, but an export on the way.
    pub content: Option<Content>,
    pub target: Reference,
    pub needs_value: bool,
    pub trace: Trace,
}

impl Usage {
    pub fn of(tree: &Resolver<'_>, path: &str, content: &Content, found: &Use) -> Self {
        let trace = tree.trace(path, content, &found.target);
        let (path, content) = (path.to_owned(), Some(content.clone()));
        Self { path, content, target: found.target.clone(), needs_value: found.values > 0, trace }
    }
}

/// One side's changes to one file.
pub struct Changed<'a> {
    pub room: &'a Room,
    pub path: &'a str,
    pub is_gone: bool,
    /// A tree without the changes, and theirs unless it is on another machine.
    pub before: &'a Resolver<'a>,
    pub after: Option<&'a Resolver<'a>>,
    pub meets: fn(How) -> Meets,
    /// Whether the side that made a change has seen to a use itself.
    pub is_mended: &'a dyn Fn(&Change, &Usage) -> bool,
}

impl Changed<'_> {
    /// The surest overlap of `change` with any of the `usages`, which are in a file with this `text`.
    pub fn overlap(&self, change: &Change, usages: &[Usage], text: Option<&[u8]>) -> Result<Option<Overlap>> {
        let of_use = |change: &Change, needs_value| {
            Overlap::of_use((self.path, change), text, needs_value, self.meets)
        };
        let Some(overlap) = of_use(change, true) else { return Ok(None) };
        let export = Export { path: self.path.to_owned(), name: split_member(&change.name).0.to_owned() };
        let mut found = Vec::new();
        let mut reaching = usages.iter().filter(|usage| usage.trace.exports.contains(&export)).peekable();
        if reaching.peek().is_none() {
            let may_be_it = |usage: &Usage| usage.trace.is_lost && usage.target.path.contains(&export.name);
            let is_namesake = export.name != DEFAULT && usages.iter().any(may_be_it);
            return Ok(is_namesake.then_some(Overlap { confidence: Confidence::Low, ..overlap }));
        }
        let unsure =
            |overlap: Overlap| Overlap { confidence: overlap.confidence.min(Confidence::Medium), ..overlap };
        for usage in reaching {
            let is_mended = || change.how.breaks() && (self.is_mended)(change, usage);
            match self.outcome(change, &export, usage) {
                Outcome::Becomes(changes) => {
                    let overlaps = changes.iter().filter_map(|change| of_use(change, usage.needs_value));
                    found.extend(overlaps.map(|found| if is_mended() { unsure(found) } else { found }));
                }
                _ if of_use(change, usage.needs_value).is_none() => (),
                Outcome::Unsure if self.may_get_past(change, &export, usage)? => {
                    found.push(unsure(overlap.clone()))
                }
                _ if self.has_moved_member(change)? || is_mended() => found.push(unsure(overlap.clone())),
                _ => return Ok(Some(overlap)),
            }
        }
        Ok(found.into_iter().max_by_key(|overlap| overlap.confidence))
    }

    /// Nothing lies between the use and the file. A Go import names a package, and so no file.
    fn is_direct(&self, export: &Export, usage: &Usage) -> bool {
        usage.trace.exports[0] == *export && !self.path.ends_with(".go")
    }

    fn outcome(&self, change: &Change, export: &Export, usage: &Usage) -> Outcome {
        let Some(after) = self.after else { return Outcome::Unsure };
        if self.is_direct(export, usage) && !(self.is_gone && change.how == How::Removed) {
            return Outcome::Stands;
        }
        let [before, after] = [self.before, after].map(|tree| tree.file(&usage.path, usage.content.as_ref()));
        after.outcome(&before, &usage.target, export)
    }

    /// In Rust and Go, a method that has turned up in another file is still its type's.
    fn has_moved_member(&self, change: &Change) -> Result<bool> {
        Ok(matches!(Family::of(self.path), Some(Family::Rust | Family::Go))
            && change.how == How::Removed
            && split_member(&change.name).1.is_some()
            && self
                .room
                .paths_cued(&[addition_cue(&change.name)])?
                .iter()
                .any(|(other, _)| other != self.path))
    }

    /// Going by the index alone: a barrel on the way now comes by the name otherwise, or it has turned up in
    /// another file, and so may have moved behind the same barrel.
    fn may_get_past(&self, change: &Change, export: &Export, usage: &Usage) -> Result<bool> {
        let barrels = usage.trace.exports.iter().take_while(|earlier| *earlier != export);
        let cues: Vec<Cue> = barrels.map(|barrel| kept_cue(&barrel.path, &barrel.name)).collect();
        if !cues.is_empty() && !self.room.paths_cued(&cues)?.is_empty() {
            return Ok(true);
        }
        let may_stand_in = |(other, _): &(String, Cue)| {
            other != self.path && (!self.is_direct(export, usage) || module_of(other) == module_of(self.path))
        };
        Ok(change.how == How::Removed
            && self.room.paths_cued(&[addition_cue(&change.name)])?.iter().any(may_stand_in))
    }
}

/// Another machine names the exports that a file's uses lead through, in no order. Each use begins at one that
/// none of the others leads to in `tree`.
pub fn received(exports: &[Export], tree: &Resolver<'_>, has_time: &dyn Fn() -> bool) -> Vec<Usage> {
    let usage = |export: &Export| {
        let target = Reference::new("", &[&export.name]);
        let trace = tree.file(&export.path, None).trace(&target);
        Usage { path: export.path.clone(), content: None, target, needs_value: true, trace }
    };
    let inside = exports.iter().filter(|export| super::is_inside(&export.path));
    let mut usages: Vec<Usage> = inside.take_while(|_| has_time()).map(usage).collect();
    let inner: Vec<Export> =
        usages.iter().flat_map(|usage| usage.trace.exports.iter().skip(1)).cloned().collect();
    // A search through a Go package visits its files in one order, wherever it begins.
    let is_first = |usage: &Usage| {
        let own = Export { path: usage.path.clone(), name: usage.target.path[0].clone() };
        !inner.contains(&own) || usage.trace.exports.iter().skip(1).any(|later| *later == own)
    };
    usages.retain(is_first);
    usages
}

/// The same for the files that one import can lead to, such as `a.js`, `a.ts` and `a/index.ts`.
fn module_of(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    ["/index", "/__init__", "/mod"].iter().find_map(|entry| stem.strip_suffix(entry)).unwrap_or(stem)
}
