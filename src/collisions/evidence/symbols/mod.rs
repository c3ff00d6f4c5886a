//! Holders whose work meets the asker's in a name, in this file or in another.
//!
//! The index says which other files are worth a look. Who holds those is decided as for any file, so work that
//! is undone, merged, the asker's own or too old is never spoken of, and the names come from the file as it is.

mod comparison;
mod leads;
mod mending;
mod neighbours;
mod ours;
mod remembered;
pub mod uses;

use analysis::collision::{Act, Holder, Sight, Verdict};
use analysis::content::Content;
use analysis::symbols::Language;
use analysis::symbols::migration::Migration;
use analysis::symbols::overlap::{self, Confidence, Overlap};
use anyhow::Result;

use self::leads::Leads;
use self::ours::Ours;
use super::theirs::TheirTree;
use super::{PathQuery, Pending};
use crate::workspace::resolve::Tree;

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
    let leads = Leads::find(query, next)?;
    if leads.by_path.is_empty() && holders.is_empty() {
        return Ok(());
    }
    let outliner = |path: &str, content: &Content| workspace.outlines.of(path, content, query.deadline);
    let assumed = leads.by_path.keys().chain([&file.path]).cloned().collect();
    let resolver = Tree::Disk(&workspace.checkout().top)
        .resolver(assumed, &outliner)
        .sharing(&workspace.outlines.packages);
    let sharers =
        holders.iter().filter(|holder| holder.act != Act::Neighbour).map(|holder| holder.key.clone());
    let is_used = leads.by_path.values().any(|lead| lead.is_using || !lead.using.is_empty());
    let ours = Ours::new(query, next, &resolver, &leads.hits, is_used, (sharers.collect(), versions));
    for holder in holders.iter_mut().filter(|holder| language.is_some() && holder.act != Act::Neighbour) {
        let overlaps = ours.meet(file, holder, versions.iter().find(|version| version.key == holder.key))?;
        confirm(holder, overlaps);
    }
    neighbours::find(&ours, &leads, |holder, mut overlaps| {
        // A name that may be another's is not worth an agent's attention unless neighbours are.
        let wants_all = query.deadline.is_none() || workspace.settings.scope_dir;
        overlaps.retain(|overlap| wants_all || overlap.confidence > Confidence::Low);
        if !overlaps.is_empty() {
            holders.retain(|known| {
                !(known.act == Act::Neighbour
                    && known.overlaps.is_empty()
                    && known.file_path == holder.file_path)
            });
            holders.push(from_afar(holder, overlaps));
        }
    })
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
