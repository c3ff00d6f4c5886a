//! Telling an agent, at its next hook, of a conflict that no edit of its own could be warned of: one that a teammate
//! made later, or that came of a command.

use std::rc::Rc;
use std::time::{Duration, Instant};

use agents::{Answer, Kind, Tool};
use analysis::advisory::{Occasion, also_in};
use analysis::collision::{Act, Holder, Place, Urgency, Verdict};
use analysis::ledger::Channel;
use analysis::record::Party;
use analysis::time::MINUTE;
use anyhow::Result;
use githook::resolve_links;

use super::advise::Subject;
use super::call::{Call, Target};
use super::delivery::Way;
use super::told::{self, News};
use crate::base::clock;
use crate::collisions::evidence::{PathQuery, moved_by_us, since_written};
use crate::collisions::{follow_up, resolutions};
use crate::observe::cause::Cause;
use crate::observe::file::observe;
use crate::store::copies::watchlist::Watchlist;
use crate::store::room::{Actor, Due, Reason};
use crate::workspace::Workspace;
use crate::workspace::caller::asker;

/// One hook begins no further file after this long. The rest stay due, as after a codemod.
const TIME_SLICE: Duration = Duration::from_millis(100);
const MAX_LOOKED_AT: u32 = 200;
/// The most files of one hook that get an advisory of their own.
const MAX_IN_FULL: usize = 4;
/// An agent that has had a call held to be told something goes on for this long, so that its repeat passes.
const BETWEEN_HOLDS: i64 = MINUTE;

/// `way` is how the agent can be told at this hook, if at all.
pub fn tell(call: &Call, way: Option<Way>) -> Result<Answer> {
    let Some((own, actor)) = acting(call)? else { return Ok(Answer::default()) };
    let everywhere = call.everywhere(&own, &actor)?;
    for (home, actor) in &everywhere {
        follow_up::catch_up(home, actor, matches!(call.moment.kind, Kind::Prompt(_)))?;
    }
    let held = format!("held {}", actor.key);
    let was_just_held = || {
        anyhow::Ok(own.room.recall::<i64>(&held)?.is_some_and(|at| (clock::now() - at).abs() < BETWEEN_HOLDS))
    };
    let way = match way {
        Some(way @ Way::Note) => way,
        Some(way @ Way::Refusal) if !was_just_held()? => way,
        _ => return Ok(Answer::default()),
    };
    let channel = Channel { note: way == Way::Note, refuse: way == Way::Refusal, hold: false };
    let Some(words) = look(call, &everywhere, channel, TIME_SLICE, |_| true)? else {
        return Ok(Answer::default());
    };
    if way == Way::Refusal {
        own.room.remember(&held, &clock::now())?;
    }
    Ok(way.answer(words))
}

/// The conflicts that the turn's last commands have made, for an agent that can be told as it stops. It may have no
/// next hook. Nothing else is worth the request to its model that this starts.
pub fn tell_at_stop(call: &Call) -> Result<Answer> {
    let Some((own, actor)) = acting(call)?.filter(|_| call.agent.can.note_at_stop) else {
        return Ok(Answer::default());
    };
    let channel = Channel { note: true, refuse: false, hold: false };
    let is_its_own = |due: &Due| due.reason == Reason::Written;
    Ok(Answer::for_model(look(call, &call.everywhere(&own, &actor)?, channel, 5 * TIME_SLICE, is_its_own)?))
}

fn is_stop(call: &Call) -> bool {
    matches!(call.moment.kind, Kind::Stop { .. })
}

fn acting(call: &Call) -> Result<Option<(Rc<Workspace>, Actor)>> {
    let Some(own) = call.own_if_any().filter(|_| !call.is_late) else { return Ok(None) };
    Ok(own.room.actor(&call.session_id(), call.moment.agent_id.as_deref())?.map(|actor| (own, actor)))
}

/// Looks at those of the files that are due which are `wanted`, for about so long.
fn look(
    call: &Call,
    everywhere: &[(Rc<Workspace>, Actor)],
    channel: Channel,
    time: Duration,
    wanted: impl Fn(&Due) -> bool,
) -> Result<Option<String>> {
    let (mut found, began) = (Vec::new(), Instant::now());
    for (home, actor) in everywhere {
        if !home.room.has_due(&actor.session_id)? {
            continue;
        }
        let mut done = Vec::new();
        for due in home.room.due(actor, MAX_LOOKED_AT)?.into_iter().filter(&wanted) {
            if !call.has_time_to_spare() || (!done.is_empty() && began.elapsed() > time) {
                break;
            }
            let news = match call.workspace_by_id(home, &due.checkout)? {
                Some(workspace) if is_at_hand(call, &workspace, &due.path) => continue,
                Some(workspace) => Some(news_in(call, workspace, actor, &due, channel)?),
                None => None,
            };
            let news = news.filter(|(_, news)| !news.is_empty());
            // It gets one more look if this hook may not live to say it, or could not say all.
            done.push((due, news.is_some() || is_stop(call)));
            found.extend(news);
        }
        if !done.is_empty() {
            let settle = |(due, again): &(Due, bool)| {
                if *again { home.room.put_off(due) } else { home.room.clear_due(due) }
            };
            home.room.write(|| done.iter().try_for_each(settle))?;
        }
    }
    Ok(words(&found))
}

/// One file is described for each teammate, and its other files are listed.
fn words(found: &[(Subject, Vec<News>)]) -> Option<String> {
    let (mut texts, mut described, mut listed) = (Vec::new(), Vec::<&str>::new(), Vec::new());
    for (subject, news) in found {
        let is_known =
            |it: &News| it.holder.verdict == Verdict::Conflict && described.contains(&it.holder.key.as_str());
        if news.iter().all(is_known)
            || (texts.len() >= MAX_IN_FULL && news.iter().all(|it| it.holder.verdict == Verdict::Conflict))
        {
            listed.extend(news.iter().map(|it| (subject.target.path.as_str(), &it.holder)));
        } else {
            described.extend(news.iter().map(|it| it.holder.key.as_str()));
            texts.extend(told::words(subject, news, Occasion::Look));
        }
    }
    texts.extend(found.first().and_then(|(subject, _)| also_in(&listed, subject.context(Occasion::Look))));
    (!texts.is_empty()).then(|| texts.join("\n\n"))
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
    due: &Due,
    channel: Channel,
) -> Result<(Subject, Vec<News>)> {
    let take = |path: &str| workspace.outlines.in_a_hurry(|| observe(&workspace, path, Cause::FOUND));
    let file = take(&due.path)?;
    // At its old path, a file that was moved would seem to be deleted.
    let file = moved_by_us(&workspace, &file)?.map_or(Ok(file), |to| take(&to))?;
    let (asker, path) = (asker(&workspace, actor)?, file.path.clone());
    let query = PathQuery {
        deadline: Some(call.deadline()),
        ..PathQuery::at_rest(&workspace, &asker, Some(actor.key), &file)
    };
    let mut holders = since_written(&query)?;
    let target = Target { workspace: workspace.clone(), path: path.clone() };
    let subject = Subject { target, actor: actor.clone(), file, pending: None, is_guarded: false };
    told::note_ended(&subject, &holders)?;
    follow_up::note_moves(&workspace, &path, &holders)?;

    // Work that was lost has a notice of its own.
    let is_lost =
        || Watchlist::of(&workspace.home, &actor.session_id).news.iter().any(|news| news.path == path);
    let matters = |holder: &Holder| match holder.place {
        Place::Here if holder.act != Act::Neighbour => holder.replaces_ours && !is_lost(),
        _ => holder.urgency() >= if is_stop(call) { Urgency::Warn } else { Urgency::Inform },
    };
    holders.retain(matters);
    let written = workspace.changed_at(&path).map_or_else(clock::now, |when| *when.start());
    let ours = (Party::session(&actor.developer, &actor.session_id), written);
    resolutions::drop_settled(&workspace.room, &path, &ours, &mut holders)?;
    for holder in holders.iter_mut().filter(|_| due.reason == Reason::Written) {
        holder.clash.attempt = holder.clash.our_change;
    }

    let weighed = holders.into_iter().map(|holder| (holder.urgency(), holder)).collect();
    let news = told::decide(call, &subject, weighed, channel)?;
    Ok((subject, news))
}
