//! The base that git makes up where two histories have several.

use super::{Driver, Rules};
use crate::content::Content;
use crate::diff::{self, Changed, Region};

/// Conflicts with no more lines than this between them get one pair of markers.
const JOINED_GAP: u32 = 3;

/// The merge of two merge bases, whose own base is `root`. Its conflicts stay in it, between markers.
pub fn common_base(rules: Rules, root: &Content, older: &Content, newer: &Content) -> Content {
    if older == newer || newer == root {
        return older.clone();
    }
    if older == root {
        return newer.clone();
    }
    let is_text = |content: &Content| content.bytes().is_some();
    if rules.driver == Driver::Binary || !is_text(older) || !is_text(newer) || root.version().is_opaque() {
        return root.clone();
    }
    let versions = [root, older, newer].map(Content::version);
    let [base, ours, theirs] = [0, 1, 2].map(|at| versions[at].lines());
    let (our_text, their_text): (Vec<&[u8]>, Vec<&[u8]>) = (older.lines().collect(), newer.lines().collect());
    let (mut text, mut copied) = (Vec::new(), 0);
    for region in narrowed(rules, rules.regions(base, ours, theirs), ours, theirs) {
        let [ours, theirs] = [(&our_text, &region.ours), (&their_text, &region.theirs)]
            .map(|(all, it)| diff::slice(all, it).concat());
        text.extend(diff::slice(&our_text, &(copied..region.ours.start)).concat());
        copied = region.ours.end;
        text.extend(match region.changed {
            Changed::Ours | Changed::Alike => ours,
            Changed::Theirs => theirs,
            Changed::Both if rules.driver == Driver::Union => [ours, theirs].concat(),
            Changed::Both => [&b"<<<<<<<<<\n"[..], &ours, b"=========\n", &theirs, b">>>>>>>>>\n"].concat(),
        });
    }
    text.extend(our_text[copied as usize..].concat());
    Content::text(text)
}

/// Leaves out of each conflict the lines that its sides share, unless they are a short gap between two conflicts.
fn narrowed(rules: Rules, regions: Vec<Region>, ours: &[u64], theirs: &[u64]) -> Vec<Region> {
    let mut all: Vec<Region> = Vec::new();
    for region in regions {
        if region.changed != Changed::Both || rules.shows_base {
            all.push(region);
            continue;
        }
        for hunk in rules.diff(diff::slice(ours, &region.ours), diff::slice(theirs, &region.theirs)) {
            let ours = region.ours.start + hunk.before.start..region.ours.start + hunk.before.end;
            let theirs = region.theirs.start + hunk.after.start..region.theirs.start + hunk.after.end;
            match all.last_mut() {
                Some(last) if last.changed == Changed::Both && ours.start - last.ours.end <= JOINED_GAP => {
                    (last.ours.end, last.theirs.end) = (ours.end, theirs.end)
                }
                _ => all.push(Region { ours, theirs, ..region.clone() }),
            }
        }
    }
    all
}
