//! The end of a turn, when the person is told of files that others changed too.

use std::rc::Rc;
use std::time::Instant;

use agents::Answer;
use analysis::forecast::Verdict;
use analysis::holder::{Author, Holder, Place, Source};
use analysis::ledger::Told;
use analysis::notice::{Overlap, concerns_the_person, notice};
use analysis::record::Maker;
use analysis::same_tree::session_key;
use analysis::shell::Effect;
use analysis::teammate::Asker;
use analysis::time::MINUTE;
use anyhow::Result;

use super::call::{Call, asker};
use super::session::close_open_work;
use crate::evidence::Question;
use crate::observe::file::{Cause, observe};
use crate::room::Actor;
use crate::site::Site;
use crate::{clock, observe, resolutions};

/// The session's newest files that are checked.
const MOST_FILES: u32 = 40;

pub fn run(call: &Call<'_>, continued: bool) -> Result<Answer> {
    let Some(site) = call.home() else { return Ok(Answer::default()) };
    let actor = call.actor(&site)?;
    close_open_work(call, &site, &actor)?;
    if actor.agent_id.is_some() {
        site.room.update_actor(&actor, |actor| actor.stopped = Some(call.began))?;
        return Ok(Answer::default());
    }
    if continued || call.is_late || !site.settings.overlap_notice {
        return Ok(Answer::default());
    }
    // The turn's last command may have written files that no worker has found yet.
    let compared = site.room.checkout(&site.id)?.and_then(|known| known.compared).unwrap_or(actor.began);
    if site
        .room
        .runs_during(&site.id, compared, clock::now())?
        .iter()
        .any(|run| run.actor == actor.key && run.effect != Effect::ReadOnly)
    {
        observe::checkout(&site, None)?;
    }

    let mut news = Vec::new();
    for (site, mut overlap) in overlaps(call, &site, &actor, MOST_FILES)? {
        site.room.write(|| {
            let known = site.room.told(actor.key, &site.id, &overlap.file_path)?;
            // A forecast that turns into a conflict is news again.
            let key = |holder: &Holder| {
                format!(
                    "notice {} {}",
                    holder.place != Place::Here && holder.verdict == Verdict::Conflict,
                    holder.key
                )
            };
            overlap.theirs.retain(|holder| !known.iter().any(|(told, _)| *told == key(holder)));
            overlap.theirs.iter().try_for_each(|holder| {
                site.room.set_told(actor.key, &site.id, &overlap.file_path, &key(holder), &Told::default())
            })
        })?;
        news.extend((!overlap.theirs.is_empty()).then_some(overlap));
    }
    Ok(Answer { tell_person: notice(news, clock::now(), site.settings.share_hints), ..Answer::default() })
}

/// The session's `most` newest files that others have changed too, as far as there is time to look.
pub fn overlaps(
    call: &Call<'_>,
    home: &Rc<Site>,
    actor: &Actor,
    most: u32,
) -> Result<Vec<(Rc<Site>, Overlap)>> {
    let mut overlaps = Vec::new();
    for edit in home
        .room
        .files_of(&actor.session_id, most)?
        .into_iter()
        .take_while(|_| Instant::now() < call.deadline())
    {
        let (Some(path), Some(checkout)) = (edit.file_path, edit.checkout_id) else { continue };
        let Some(site) = call.site_by_id(home, &checkout)? else { continue };
        let (line_count, mut theirs) = others_in(&site, &asker(&site, actor)?, Some(actor.key), &path)?;
        let ours = (resolutions::party(&actor.developer, &actor.session_id), edit.ts);
        resolutions::drop_settled(&site, &path, &ours, &mut theirs)?;
        if !theirs.is_empty() {
            overlaps.push((site, Overlap { file_path: path, line_count, mine: edit.change_summary, theirs }));
        }
    }
    Ok(overlaps)
}

/// A file's length in lines, and the others in it whom the person should hear of.
pub fn others_in(site: &Site, asker: &Asker, actor: Option<i64>, path: &str) -> Result<(u32, Vec<Holder>)> {
    let look = observe(site, path, Cause::FOUND)?;
    let question = Question::at_rest(site, asker, actor, &look);
    let mut theirs = question.holders();
    if look.is_dirty() {
        add_overwritten(site, asker, path, &mut theirs)?;
    }
    theirs.retain(concerns_the_person);
    Ok((look.content.lines().count() as u32, theirs))
}

/// Adds the sessions whose uncommitted edits in this tree have no line left. They hold nothing any more, which
/// is just what the person needs to hear.
fn add_overwritten(site: &Site, asker: &Asker, path: &str, holders: &mut Vec<Holder>) -> Result<()> {
    let now = clock::now();
    let edits = site.room.edits_of(path, now - i64::from(site.settings.activity_min) * MINUTE)?;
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
