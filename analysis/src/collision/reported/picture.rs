//! The whole picture for one who has nothing but the log, as a server does.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Log, MAX_TREES, Reported, by_tree, checkout_of};
use crate::collision::finding::{self, Against, Finding};
use crate::collision::resolutions::is_closed;
use crate::collision::{Place, Verdict, footprints};
use crate::diff;
use crate::generated::{Generated, is_lock_file};
use crate::merge::Rules;
use crate::picture::{Meeting, Pair, Picture, Side, naming};
use crate::presence::Presence;
use crate::record::{AuthorKind, Record};

impl<'a> Log<'a> {
    pub fn picture(&self) -> Picture {
        let files: Vec<(&str, Vec<Reported<'a>>, &[Record])> = self
            .files
            .iter()
            .map(|(path, (records, resolutions))| (*path, self.open_trees(records), &resolutions[..]))
            .collect();
        let (mut sides, mut places) = (Vec::<Side>::new(), BTreeMap::new());
        let tree_of = |tree: &Reported<'a>| (checkout_of(tree.newest), &tree.newest.branch);
        for tree in files.iter().flat_map(|(_, trees, _)| trees) {
            let at = *places.entry(tree_of(tree)).or_insert(sides.len());
            sides.extend((at == sides.len()).then(Side::default));
            self.add_to_side(&mut sides[at], tree);
        }
        let findings = files.iter().flat_map(|(_, trees, _)| trees).flat_map(|tree| &tree.file.verdicts);
        let mut trunks = BTreeMap::new();
        for Finding { against, .. } in findings {
            if let Against::Trunk(name) = against
                && !trunks.contains_key(name)
            {
                trunks.insert(name, sides.len());
                sides.push(Side { branch: Some(name.clone()), place: Place::Trunk, ..Side::default() });
            }
        }

        let mut pairs = BTreeMap::<[usize; 2], Vec<Meeting>>::new();
        for (path, trees, resolutions) in &files {
            let generated = is_lock_file(path).then_some(Generated::Lock);
            let meeting =
                |verdict, kind, lines| Meeting { lines, generated, ..Meeting::new(path, verdict, kind) };
            let found = |it: &Finding| meeting(it.verdict, it.kind, it.lines.clone());
            for (nth, tree) in trees.iter().enumerate().take(MAX_TREES) {
                let at = places[&tree_of(tree)];
                for finding in &tree.file.verdicts {
                    if let Against::Trunk(name) = &finding.against {
                        pairs.entry([at, trunks[name]]).or_default().push(found(finding));
                    }
                }
                for other in trees[..nth]
                    .iter()
                    .filter(|other| !is_closed(resolutions, &other.edit.editor(), &tree.edit.editor()))
                {
                    let by_footprints = || {
                        let (verdict, lines) = footprints::merge(Rules::default(), other, tree)?;
                        let numbered = lines.iter().map(|lines| diff::numbered(lines, u32::MAX)).collect();
                        Some(meeting(verdict, finding::kind_of([other, tree], &lines), numbered))
                    };
                    let meeting = finding::between(other, tree).map(found).or_else(by_footprints);
                    if let Some(meeting) = meeting.filter(|meeting| meeting.verdict != Verdict::Clean) {
                        let other = places[&tree_of(other)];
                        pairs.entry([at.min(other), at.max(other)]).or_default().push(meeting);
                    }
                }
            }
        }
        let shorts: Vec<Option<String>> = sides.iter().map(|side| side.branch.clone()).collect();
        naming::name(&mut sides, &shorts);
        Picture {
            sides,
            pairs: pairs.into_iter().map(|(sides, files)| Pair { sides, files, ..Pair::default() }).collect(),
        }
    }

    /// The newest first.
    pub(super) fn open_trees(&self, records: &[&'a Record]) -> Vec<Reported<'a>> {
        let mut trees = by_tree(records.iter().copied());
        trees.retain(|tree| self.is_open(tree));
        trees.sort_by_key(|tree| Reverse(tree.edit.ts));
        trees
    }

    /// A side goes by the agent that last worked there, since that knows the task.
    fn add_to_side(&self, side: &mut Side, tree: &Reported<'_>) {
        let agents = tree.edits.iter().copied().rfind(|edit| edit.author_kind() == AuthorKind::Agent);
        let (author, ts) = (self.author(agents.unwrap_or(tree.edit)), side.author.ts.max(tree.edit.ts));
        if side.files == 0
            || (author.kind == AuthorKind::Agent, tree.edit.ts)
                > (side.author.kind == AuthorKind::Agent, side.author.ts)
        {
            side.author = author;
        }
        side.author.ts = ts;
        side.is_active =
            side.author.presence.map_or(self.now - ts <= Presence::SILENT_AFTER, Presence::is_here);
        (side.branch, side.checkout) = (tree.newest.branch.clone(), tree.newest.checkout_id.clone());
        (side.place, side.files) = (Place::Elsewhere, side.files + 1);
    }
}
