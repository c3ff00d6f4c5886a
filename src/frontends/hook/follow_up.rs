//! Telling an agent, at its next hook, of a conflict that no edit of its own could be warned of: one that a teammate
//! made later, or that came of a command.

use std::rc::Rc;
use std::time::{Duration, Instant};

use agents::{Answer, Kind, Tool};
use analysis::advisory::Occasion;
use analysis::collision::{Act, Holder, Place, Urgency};
use analysis::ledger::{Channel, Delivery};
use analysis::record::Party;
use anyhow::Result;
use githook::resolve_links;

use super::advise::{MAX_FILES, Subject};
use super::call::{Call, Target};
use super::delivery::Way;
use super::told;
use crate::base::clock;
use crate::collisions::evidence::{PathQuery, since_written};
use crate::collisions::{follow_up, resolutions};
use crate::observe::cause::Cause;
use crate::observe::file::observe;
use crate::store::copies::watchlist::Watchlist;
use crate::store::room::Actor;
use crate::workspace::Workspace;
use crate::workspace::caller::asker;

/// One hook begins no further file after this long. The rest stay due, as after a codemod.
const TIME_SLICE: Duration = Duration::from_millis(100);
const MAX_LOOKED_AT: u32 = 200;

/// `way` is how the agent can be told at this hook, if at all.
pub fn tell(call: &Call, way: Option<Way>) -> Result<Answer> {
    let Some(own) = call.own_if_any().filter(|_| !call.is_late) else { return Ok(Answer::default()) };
    let Some(actor) = own.room.actor(&call.session_id(), call.moment.agent_id.as_deref())? else {
        return Ok(Answer::default());
    };
    let channel = match way {
        Some(Way::Note) => Some(Channel { note: true, refuse: false, hold: false }),
        Some(Way::Refusal) => Some(Channel { note: false, refuse: true, hold: false }),
        Some(Way::Person) | None => None,
    };
    let (mut answer, mut files_told, began) = (Answer::default(), 0, Instant::now());
    for (home, actor) in call.everywhere(&own, &actor)? {
        follow_up::catch_up(&home, &actor, matches!(call.moment.kind, Kind::Prompt(_)))?;
        let Some(channel) = channel.filter(|_| home.room.has_due(&actor.session_id).unwrap_or(true)) else {
            continue;
        };
        let (mut done, mut has_begun) = (Vec::new(), false);
        for due in home.room.due(&actor, MAX_LOOKED_AT)? {
            if files_told == MAX_FILES
                || !call.has_time_to_spare()
                || (has_begun && began.elapsed() > TIME_SLICE)
            {
                break;
            }
            let news = match call.workspace_by_id(&home, &due.checkout)? {
                Some(workspace) if is_at_hand(call, &workspace, &due.path) => continue,
                Some(workspace) => news_in(call, workspace, &actor, &due.path, channel)?,
                None => None,
            };
            has_begun = true;
            match news {
                // It stays due for one more look, in case this hook does not live to say it.
                Some(news) => (answer, files_told) = (answer.and(news), files_told + 1),
                None => done.push(due),
            }
        }
        if !done.is_empty() {
            home.room.write(|| done.iter().try_for_each(|due| home.room.clear_due(due)))?;
        }
    }
    Ok(answer)
}

/// Whether the call's own advice is about this file. Its edit may be the one that ends the conflict.
fn is_at_hand(call: &Call, workspace: &Workspace, path: &str) -> bool {
    let paths: Vec<_> = match call.moment.kind.tool() {
        Some(Tool::Edit { files, .. }) => {
            files.iter().flat_map(|it| it.move_to.iter().chain([&it.path])).collect()
        }
        Some(Tool::Read { paths, .. }) => paths.iter().collect(),
        _ => Vec::new(),
    };
    let full = workspace.checkout().top.join(path);
    paths.into_iter().any(|path| resolve_links(&call.cwd.join(path)) == full)
}

fn news_in(
    call: &Call,
    workspace: Rc<Workspace>,
    actor: &Actor,
    path: &str,
    channel: Channel,
) -> Result<Option<Answer>> {
    let file = workspace.outlines.in_a_hurry(|| observe(&workspace, path, Cause::FOUND))?;
    let asker = asker(&workspace, actor)?;
    let query = PathQuery {
        deadline: Some(call.deadline()),
        ..PathQuery::at_rest(&workspace, &asker, Some(actor.key), &file)
    };
    let mut holders = since_written(&query)?;
    let target = Target { workspace: workspace.clone(), path: path.to_owned() };
    let subject = Subject { target, actor: actor.clone(), file, pending: None, is_guarded: false };
    told::note_ended(&subject, &holders)?;

    // Work that was lost has a notice of its own.
    let is_lost =
        || Watchlist::of(&workspace.home, &actor.session_id).news.iter().any(|news| news.path == path);
    let matters = |holder: &Holder| match holder.place {
        Place::Here if holder.act != Act::Neighbour => holder.replaces_ours && !is_lost(),
        _ => holder.urgency() >= Urgency::Inform,
    };
    holders.retain(matters);
    let written = workspace.changed_at(path).map_or_else(clock::now, |when| *when.start());
    let ours = (Party::session(&actor.developer, &actor.session_id), written);
    resolutions::drop_settled(&workspace.room, path, &ours, &mut holders)?;

    let weighed = holders.into_iter().map(|holder| (holder.urgency(), holder)).collect();
    let news = told::decide(call, &subject, weighed, channel)?;
    let refuse = news.iter().any(|it| it.delivery == Delivery::Refusal);
    let note = told::words(&subject, &news, if refuse { Occasion::Refusal } else { Occasion::Look });
    Ok(note.map(|note| Answer { note: Some(note), refuse, ..Answer::default() }))
}
