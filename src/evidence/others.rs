//! The others in a file that the asker has changed, as a person should hear of them.

use std::time::Instant;

use analysis::forecast::Verdict;
use analysis::holder::{Author, Holder, Place, Source};
use analysis::notice::concerns_the_person;
use analysis::record::Maker;
use analysis::same_tree::session_key;
use analysis::teammate::Asker;
use anyhow::Result;

use super::Question;
use crate::clock;
use crate::observe::file::{Cause, observe};
use crate::site::Site;

/// A file's length in lines, and the others in it whom the person should hear of.
pub fn others_in(
    site: &Site,
    asker: &Asker,
    actor: Option<i64>,
    path: &str,
    deadline: Option<Instant>,
) -> Result<(u32, Vec<Holder>)> {
    let look = observe(site, path, Cause::FOUND)?;
    let question = Question { deadline, ..Question::at_rest(site, asker, actor, &look) };
    let mut theirs = question.holders();
    if look.is_dirty() {
        add_overwritten(site, asker, path, &mut theirs)?;
    }
    theirs.retain(concerns_the_person);
    Ok((look.line_count(), theirs))
}

/// Adds the sessions whose uncommitted edits in this tree have no line left. They hold nothing any more, which
/// is just what the person needs to hear.
fn add_overwritten(site: &Site, asker: &Asker, path: &str, holders: &mut Vec<Holder>) -> Result<()> {
    let now = clock::now();
    let edits = site.room.edits_of(path, site.activity_start())?;
    let here = edits.iter().filter(|edit| edit.checkout_id.as_ref() == Some(&site.id));
    for edit in here.take_while(|edit| edit.commit.is_none()).filter(|edit| edit.maker() == Maker::Agent) {
        let author = Author::of(edit, site.room.presence(&edit.session_id, now)?);
        let was_undone = edit.footprint.as_ref().is_some_and(|footprint| footprint.bases.is_empty());
        if was_undone {
            break;
        }
        if !asker.owns(&author)
            && !asker.inherits(&author)
            && !holders.iter().any(|holder| holder.author.session_id == author.session_id)
        {
            let key = session_key(&edit.session_id, edit.agent_id.as_deref());
            holders.push(Holder {
                verdict: Verdict::Conflict,
                ..Holder::new(key, author, Source::Room, Place::Here, path)
            });
        }
    }
    Ok(())
}
