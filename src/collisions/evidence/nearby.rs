//! Recent edits to other files in the same folder, for a room whose scope is `dir`.

use analysis::collision::{Act, Holder, Place, Source, Verdict};
use analysis::record::AuthorKind;
use anyhow::Result;

use super::PathQuery;

pub fn gather(query: &PathQuery<'_>, holders: &mut Vec<Holder>) -> Result<()> {
    let PathQuery { workspace, file, asker, .. } = query;
    let folder = file.path.rfind('/').map_or("", |at| &file.path[..=at]);
    for record in workspace.room.edits_beside(folder, workspace.settings.window_start())? {
        let key = format!("near:{}", record.acting_session());
        let path = &record.file.path;
        if *path == file.path || holders.iter().any(|holder| holder.key == key) {
            continue;
        }
        let (author, is_here) = (query.author(&record)?, record.checkout_id.as_ref() == Some(&workspace.id));
        let commit = record.commit().and_then(githook::object_id);
        let is_in_head = commit.map_or(Ok(false), |commit| workspace.history.is_in_head(commit))?;
        if asker.owns(&author)
            || (!is_here && workspace.ignores_work(record.branch.as_deref(), path))
            || is_in_head
            || (is_here && (asker.inherits(&author) || author.kind == AuthorKind::Unknown))
        {
            continue;
        }
        let place = if is_here { Place::Here } else { Place::Elsewhere };
        let holder = Holder::new(key, author, Source::Room, place, path);
        let branch = record.branch.clone();
        holders.push(Holder { branch, act: Act::Neighbour, verdict: Verdict::Clean, ..holder });
    }
    Ok(())
}
