//! Whether one side's change reaches a use on the other side.

use std::sync::Arc;

use analysis::content::Content;
use analysis::symbols::fit::Manner;
use analysis::symbols::overlap::{Confidence, Meets, Overlap, User};
use analysis::symbols::shape::Handling;
use analysis::symbols::words::{Cue, addition_cue, kept_cue};
use analysis::symbols::{Change, DEFAULT, Export, Family, How, Reference, Use, Used, Work, split_member};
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

    /// What it makes of a change to the file at `path`, if its own file is this one.
    pub fn overlap(
        &self,
        changed: (&str, &Change),
        file: &UsingFile<'_>,
        meets: fn(How) -> Meets,
    ) -> Option<Overlap> {
        let handling = changed.1.needs_handling().then(file.handling).flatten();
        let sites = handling.as_ref().and_then(|handling| match self.content {
            Some(_) => handling.sites(&self.target, self.trace.left_over()),
            None => handling.sites(&Reference { module: self.path.clone(), ..self.target.clone() }, 0),
        });
        let manner = sites.as_ref().zip(handling.as_ref()).map(|(sites, handling)| Manner {
            path: file.path,
            sites,
            loose: &handling.loose,
            is_veiled: file.text.is_none(),
        });
        Overlap::of_use(changed, User { text: file.text, needs_value: self.needs_value, manner }, meets)
    }
}

/// The file that has some uses.
#[derive(Clone, Copy)]
pub struct UsingFile<'a> {
    pub path: &'a str,
    /// None on another machine.
    pub text: Option<&'a [u8]>,
    /// It may cost a parse, so it is asked for only when a change needs it.
    pub handling: &'a dyn Fn() -> Option<Arc<Handling>>,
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
    /// What is left of a break, once the side that made the change may have seen to the use itself.
    pub mended: &'a dyn Fn(&Change, &Usage, Overlap) -> Overlap,
}

impl Changed<'_> {
    /// The surest overlap of `change` with any of the `usages`, which are in this `file`.
    pub fn overlap(
        &self,
        change: &Change,
        usages: &[Usage],
        file: &UsingFile<'_>,
    ) -> Result<Option<Overlap>> {
        let export = Export { path: self.path.to_owned(), name: split_member(&change.name).0.to_owned() };
        let mut reaching = usages.iter().filter(|usage| usage.trace.exports.contains(&export)).peekable();
        let by_name = User { text: file.text, needs_value: true, manner: None };
        let by_name = Overlap::of_use((self.path, change), by_name, self.meets);
        if reaching.peek().is_none() {
            let may_be_it = |usage: &Usage| usage.trace.is_lost && usage.target.path.contains(&export.name);
            let is_namesake = export.name != DEFAULT && usages.iter().any(may_be_it);
            return Ok(by_name
                .filter(|_| is_namesake)
                .map(|found| Overlap { confidence: Confidence::Low, ..found }));
        }
        let mut found = Vec::new();
        for usage in reaching.filter(|_| by_name.is_some() || change.shape.is_some()) {
            let of_use = |change: &Change| {
                let overlap = usage.overlap((self.path, change), file, self.meets)?;
                Some(if overlap.confidence == Confidence::High {
                    (self.mended)(change, usage, overlap)
                } else {
                    overlap
                })
            };
            match self.outcome(change, &export, usage) {
                Outcome::Becomes(changes) => found.extend(changes.iter().filter_map(of_use)),
                outcome => {
                    let Some(overlap) = of_use(change) else { continue };
                    let is_unsure =
                        matches!(outcome, Outcome::Unsure) && self.may_get_past(change, &export, usage)?;
                    found.push(if is_unsure || self.has_moved_member(change)? {
                        overlap.unsure()
                    } else {
                        overlap
                    });
                }
            }
            if found.iter().any(|overlap| overlap.confidence == Confidence::High) {
                break;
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
pub fn received(work: &Work, tree: &Resolver<'_>, has_time: &dyn Fn() -> bool) -> Vec<Usage> {
    let usage = |export: &Used| {
        let target = Reference::new("", &[&export.name]);
        let trace = tree.file(&export.path, None).trace(&target);
        Usage { path: export.path.clone(), content: None, target, needs_value: true, trace }
    };
    let inside = work.uses.iter().filter(|export| super::is_inside(&export.path));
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

/// What another machine says that it does with those, each under the path of its export.
pub fn received_handling(work: &Work) -> Handling {
    let known = |used: &Used| Some((Reference::new(&used.path, &[&used.name]), used.sites.clone()?));
    let mut uses: Vec<_> = work.uses.iter().filter_map(known).collect();
    uses.sort_by(|one, other| one.0.cmp(&other.0));
    // Without the rest, the sites that spell a name are not all that is done with it.
    work.loose.clone().map(|loose| Handling { uses, loose }).unwrap_or_default()
}

/// The same for the files that one import can lead to, such as `a.js`, `a.ts` and `a/index.ts`.
fn module_of(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    ["/index", "/__init__", "/mod"].iter().find_map(|entry| stem.strip_suffix(entry)).unwrap_or(stem)
}
