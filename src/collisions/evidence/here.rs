//! Holders in the asker's own working tree.

use std::collections::hash_map::{Entry, HashMap};

use analysis::collision::same_tree::{self, Tree};
use analysis::collision::{Act, Author, Holder, Sight, Source};
use analysis::content::Content;
use analysis::declaration::enclosing;
use analysis::record::AuthorKind;
use anyhow::Result;

use super::{PathQuery, Pending, authors, moves};
use crate::observe::file::baseline;
use crate::store::room::View;

pub fn gather(query: &PathQuery<'_>, holders: &mut Vec<Holder>) -> Result<()> {
    let PathQuery { workspace, file, .. } = query;
    let view = match query.actor {
        _ if query.shown => Some(View { seq: i64::MAX, head: file.head, print: file.print.clone() }),
        Some(actor) => workspace.room.view(actor, &workspace.id, &file.path)?,
        None => None,
    };
    if !file.is_dirty() && view.as_ref().is_none_or(|view| view.print == file.print) {
        return Ok(());
    }
    let edits = workspace.room.marked_in(&workspace.id, &file.path)?;
    let head = baseline(workspace, file)?;
    let pending = match query.pending {
        Pending::Nothing => same_tree::Pending::Nothing,
        Pending::Known { print, quoted, .. } => same_tree::Pending::Becomes { next: print, quoted },
        Pending::Unknown => same_tree::Pending::Unknown,
    };
    let seen_up_to = view.as_ref().map_or(i64::MAX, |view| view.seq);
    let tree = Tree {
        head: &head,
        now: &file.print,
        view: view.as_ref().map(|view| &view.print),
        edits: &edits.iter().map(|edit| &edit.marks).collect::<Vec<_>>(),
        since_view: edits.iter().take_while(|edit| edit.seq > seen_up_to).count(),
        pending,
    };

    let mut authors: HashMap<Option<usize>, Option<Author>> = HashMap::new();
    let mut changes = Vec::new();
    for change in tree.changes() {
        // Lines that no edit accounts for were put there by git. They matter only if a commit brought them.
        let index = change.piece.author;
        if index.is_none() && (change.uncommitted || change.sight != Sight::Stale) {
            continue;
        }
        let author = match (authors.entry(index), index) {
            (Entry::Occupied(known), _) => known.get().clone(),
            (Entry::Vacant(new), Some(at)) => new.insert(query.author_at(edits[at].seq)?).clone(),
            (Entry::Vacant(new), None) => new.insert(arrived_commit(query, view.as_ref())?).clone(),
        };
        changes.extend(author.map(|author| (change, author)));
    }

    let horizon = workspace.settings.horizon();
    for mut holder in same_tree::holders(&file.path, changes, query.asker, pending, horizon) {
        let is_whole = holder.lines.iter().any(|lines| lines.len() as u32 == file.print.line_count());
        holder.act = match file.content {
            Content::Absent => {
                let before = view.as_ref().filter(|_| file.head.is_none()).map_or(&head, |view| &view.print);
                moves::here(workspace, &file.path, before, holder.author.commit.as_deref())?
                    .map_or(Act::Deleted, Act::Moved)
            }
            _ if file.head.is_none() && is_whole => Act::Created,
            _ => Act::Changed,
        };
        if holder.author.kind == AuthorKind::Unknown {
            holder.source = Source::Worktree;
        }
        holder.declaration = holder.conflicts.first().and_then(|lines| enclosing(&file.content, lines.start));
        if file.content.bytes().is_none() {
            holder.lines.clear();
            holder.conflicts.clear();
        }
        holder.checkout = Some(workspace.id.clone());
        holder.branch = workspace.head.label();
        holders.push(holder);
    }
    Ok(())
}

/// The author of the commit that changed the file under the asker, if one did.
fn arrived_commit(query: &PathQuery<'_>, view: Option<&View>) -> Result<Option<Author>> {
    let PathQuery { workspace, file, .. } = query;
    let (Some(view), Some(head)) = (view, workspace.head.commit) else { return Ok(None) };
    if view.head == file.head {
        return Ok(None);
    }
    // The history must lead from what was read to what is there. A checkout of an older state brings no commit.
    let revisions = workspace.history.revisions(&workspace.repo, None, head, &file.path)?;
    let was_read = revisions.iter().any(|revision| revision.blob == view.head) || view.head.is_none();
    // A rebase or an amend brings commits too, though what was read is no longer in the history.
    let is_brought = || was_read || workspace.repo.reflog().last_brought_commits();
    let Some(newest) = revisions.first().filter(|_| is_brought()) else { return Ok(None) };
    let id = newest.commit.to_string();
    if let Some(record) = workspace.edits_of(&file.path)?.iter().find(|it| it.commit() == Some(&id)) {
        return query.author(record).map(Some);
    }
    Ok(Some(authors::of_commit(&workspace.recorder, workspace.repo.commit(newest.commit)?)?))
}
