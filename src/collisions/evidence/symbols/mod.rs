//! Holders whose work meets the asker's in a name, in this file or in another.
//!
//! The index says which other files are worth a look. Who holds those is decided as for any file, so work that
//! is undone, merged, the asker's own or too old is never spoken of, and the names come from the file as it is.

mod comparison;
mod mending;
mod ours;
mod uses;

use analysis::collision::{Act, Holder, Sight, Verdict};
use analysis::content::Content;
use analysis::symbols::Language;
use analysis::symbols::migration::Migration;
use analysis::symbols::overlap::{self, Confidence, Meets, Overlap};
use analysis::symbols::words::{Cue, file_cue, migration_cue, spelled};
use anyhow::Result;

use self::ours::Ours;
use super::theirs::TheirTree;
use super::{PathQuery, Pending};
use crate::workspace::resolve::Tree;
use crate::workspace::working_file::WorkingFile;

/// With more files than this to look at, parsing the asker's file first is the cheaper way to rule them out.
const MAX_UNFILTERED: usize = 2;

/// Adds to the `holders` of the file what they share with the asker, and adds the holders of other files.
pub fn gather(query: &PathQuery<'_>, versions: &[TheirTree], holders: &mut Vec<Holder>) -> Result<()> {
    let PathQuery { workspace, file, .. } = query;
    let (language, migration) = (Language::of(&file.path), Migration::of(&file.path));
    if language.is_none() && migration.is_none() {
        return Ok(());
    }
    let next = match query.pending {
        Pending::Known { content, exact: true, .. } => content,
        _ => &file.content,
    };
    crate::observe::symbols::catch_up(workspace)?;
    let cues = workspace.room.cues()?;
    let known = |cue: &Cue| cues.binary_search(cue).is_ok();
    let text = next.bytes().filter(|_| language.is_some() && !cues.is_empty());
    let hits = text.map(|text| spelled(text, &cues)).unwrap_or_default();
    let place_hits: Vec<Cue> =
        migration.iter().map(migration_cue).chain([file_cue(&file.path)]).filter(known).collect();
    if hits.is_empty() && place_hits.is_empty() && holders.is_empty() {
        return Ok(());
    }
    let cued = |cues: &[Cue]| -> Result<Vec<String>> {
        let mut paths = if cues.is_empty() { Vec::new() } else { workspace.room.paths_cued(cues)? };
        paths.retain(|path| *path != file.path && is_inside(path));
        Ok(paths)
    };
    let (mut changed, using) = (cued(&hits)?, cued(&place_hits)?);

    let outliner = |path: &str, content: &Content| workspace.outlines.of(path, content, query.deadline);
    let assumed = changed.iter().chain(&using).chain([&file.path]).cloned().collect();
    let resolver = Tree::Disk(&workspace.checkout().top).resolver(assumed, &outliner);
    let sharers =
        holders.iter().filter(|holder| holder.act != Act::Neighbour).map(|holder| holder.key.clone());
    let ours = Ours::new(query, next, &resolver, &hits, !using.is_empty(), (sharers.collect(), versions));
    for holder in holders.iter_mut().filter(|holder| language.is_some() && holder.act != Act::Neighbour) {
        let overlaps = ours.meet(file, holder, versions)?;
        confirm(holder, overlaps);
    }

    if changed.len() > MAX_UNFILTERED {
        changed.retain(|path| ours.may_use(path));
    }
    changed.extend(using.into_iter().filter(|path| !changed.contains(path)).collect::<Vec<_>>());
    for path in changed {
        query.in_time()?;
        let theirs = WorkingFile::take(workspace, &path)?;
        let about = PathQuery { file: &theirs, pending: &Pending::Nothing, shown: false, ..*query };
        let (found, versions) = about.file_holders();
        for holder in found {
            let mut overlaps = ours.meet(&theirs, &holder, &versions)?;
            overlaps.extend(same_number(query, migration, &theirs, &holder)?);
            // A name that may be another's is not worth an agent's attention unless neighbours are.
            let wants_all = query.deadline.is_none() || workspace.settings.scope_dir;
            overlaps.retain(|overlap| wants_all || overlap.confidence > Confidence::Low);
            if !overlaps.is_empty() {
                holders.retain(|known| {
                    !(known.act == Act::Neighbour && known.overlaps.is_empty() && known.file_path == path)
                });
                holders.push(from_afar(holder, overlaps));
            }
        }
    }
    Ok(())
}

/// Paths in the index may come from another machine's records.
fn is_inside(path: &str) -> bool {
    path.split('/').all(|part| !["", ".", "..", ".git"].contains(&part))
}

fn confirm(holder: &mut Holder, mut overlaps: Vec<Overlap>) {
    overlap::settle(&mut overlaps);
    let is_neighbour = holder.act == Act::Neighbour;
    let told = overlaps.iter().filter(|overlap| is_neighbour || overlap.confidence == Confidence::High);
    holder.spots.extend(told.map(|overlap| vec![overlap.spot()]));
    holder.overlaps = overlaps;
}

/// The holder of another file, as it concerns the asker's: its lines and its forecast are not about this one.
fn from_afar(holder: Holder, overlaps: Vec<Overlap>) -> Holder {
    let key = format!("{} in {}", holder.key, holder.file_path);
    let mut afar = Holder {
        branch: holder.branch,
        act: Act::Neighbour,
        verdict: Verdict::Clean,
        sight: Sight::Read,
        ..Holder::new(key, holder.author, holder.source, holder.place, &holder.file_path)
    };
    confirm(&mut afar, overlaps);
    afar
}

fn same_number(
    query: &PathQuery<'_>,
    ours: Option<Migration<'_>>,
    theirs: &WorkingFile,
    holder: &Holder,
) -> Result<Option<Overlap>> {
    let PathQuery { workspace, file, pending, .. } = query;
    let Some((ours, their)) = ours.zip(Migration::of(&theirs.path)) else { return Ok(None) };
    let is_leaving = matches!(pending, Pending::Known { content: Content::Absent, .. });
    if !ours.clashes_with(&their) || is_leaving || matches!(holder.act, Act::Deleted | Act::Moved(_)) {
        return Ok(None);
    }
    let fork = workspace.lines.own_fork()?.or(workspace.head.commit);
    let are_new = workspace.repo.blob_id(fork, &file.path)?.is_none()
        && workspace.repo.blob_id(fork, &theirs.path)?.is_none();
    Ok(are_new.then(|| Overlap {
        name: their.number.to_owned(),
        meets: if their.is_document { Meets::SameDocument } else { Meets::SameMigration },
        confidence: Confidence::High,
    }))
}
