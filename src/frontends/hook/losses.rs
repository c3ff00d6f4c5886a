//! Telling a session, at its next hook, that work of its own has vanished by another hand.

use agents::{Answer, Kind, Tool};
use analysis::loss::{How, Notice, notice};
use analysis::record::SessionId;
use analysis::time::MINUTE;
use anyhow::Result;
use githook::Checkout;

use super::call::Call;
use super::delivery::Way;
use super::guard;
use crate::base::home::Home;
use crate::base::{clock, faults};
use crate::observe::cause::Cause;
use crate::observe::file::observe;
use crate::observe::lost::{self, Review, Standing};
use crate::store::copies::watchlist::{News, Watchlist, stamp};
use crate::store::copies::{Loss, Shelf, Who};
use crate::workspace::Workspace;

pub fn tell(call: &Call, home: &Home, way: Option<Way>) -> Result<Answer> {
    let session_id = call.session_id();
    let mut list = Watchlist::of(home, &session_id);
    let Some(way) = way.filter(|_| list != Watchlist::default()) else {
        return Ok(Answer::default());
    };
    if look_again(call, home, &session_id, &list)? {
        list = Watchlist::of(home, &session_id);
    }
    let agent_id = call.moment.agent_id.as_deref();
    list.news.retain(|news| agent_id.is_none() || news.agent_id.as_deref() == agent_id);
    list.news.retain(|news| way != Way::Person || !news.person_knows);
    if list.news.is_empty() {
        return Ok(Answer::default());
    }
    let (notices, dealt_with) = gather(call, home, list.news)?;
    if dealt_with.is_empty() {
        return Ok(Answer::default());
    }
    let show_hints = call.own().is_some_and(|workspace| workspace.settings.share_hints);
    let words = notice(&notices, clock::now(), show_hints, way == Way::Person);
    let home = home.clone();
    guard::once_said(move || {
        let _ = Watchlist::update(&home, &session_id, |list| match way {
            Way::Person => {
                list.news.iter_mut().for_each(|news| news.person_knows |= dealt_with.contains(news))
            }
            Way::Note | Way::Refusal => list.news.retain(|news| !dealt_with.contains(news)),
        });
    });
    Ok(words.map(|words| way.answer(words)).unwrap_or_default())
}

/// Under this key the room remembers when a stash was dropped, and by whom.
pub fn dropped_key(stash: &str) -> String {
    format!("dropped stash {stash}")
}

/// A session that pops or drops a stash itself is not to hear that its stash is gone.
pub fn forget_own_stashes(call: &Call, home: &Home) -> Result<()> {
    let session_id = call.session_id();
    if Watchlist::of(home, &session_id).news.iter().all(|news| news.own_stash.is_none()) {
        return Ok(());
    }
    Watchlist::update(home, &session_id, |list| list.news.retain(|news| news.own_stash.is_none()))
}

/// Looks at the session's files that have been written since it last did, as by a person, whose commands run no hook.
fn look_again(call: &Call, home: &Home, session_id: &SessionId, list: &Watchlist) -> Result<bool> {
    // What this hook reports is for the report to record.
    let is_reported = |full: &std::path::Path| match &call.moment.kind {
        Kind::AfterTool { tool: Tool::Edit { files, .. }, .. } => {
            let paths = files.iter().flat_map(|file| file.move_to.iter().chain([&file.path]));
            paths.map(|path| githook::resolve_links(&call.cwd.join(path))).any(|path| path == full)
        }
        _ => false,
    };
    let mut looked = Vec::new();
    for file in &list.files {
        let full = file.top.join(&file.path);
        let now = stamp(&full);
        if now == file.stamp || is_reported(&full) || !call.has_time_to_spare() {
            continue;
        }
        let checkout = Checkout::at(&file.top);
        if checkout.is_none() {
            call.own().map(|workspace| lost::sweep_removed(&workspace)).transpose()?;
        }
        let is_dirty = match call.workspace_of(checkout)? {
            Some(workspace) => observe(&workspace, &file.path, Cause::FOUND)?.is_dirty(),
            None => false,
        };
        looked.push((file, is_dirty, now));
    }
    if !looked.is_empty() {
        Watchlist::update(home, session_id, |list| {
            for (file, is_dirty, now) in &looked {
                match list.files.iter_mut().find(|it| it == file) {
                    Some(it) if *is_dirty => it.stamp = *now,
                    Some(_) => list.unwatch(&file.top, &file.path),
                    None => (),
                }
            }
        })?;
    }
    Ok(!looked.is_empty())
}

/// The losses that still stand, and all the news that need not be looked at again.
fn gather(call: &Call, home: &Home, mut all: Vec<News>) -> Result<(Vec<Notice>, Vec<News>)> {
    let (mut notices, mut dealt_with) = (Vec::new(), Vec::new());
    all.sort_by(|a, b| a.checkout_id.cmp(&b.checkout_id));
    for group in all.chunk_by(|a, b| a.checkout_id == b.checkout_id) {
        let Some(shelf) = Shelf::by_id(home, &group[0].checkout_id) else {
            dealt_with.extend_from_slice(group);
            continue;
        };
        let workspace = call.workspace_of(Checkout::at(&shelf.top))?.or_else(|| call.own());
        let review = workspace.as_deref().map(Review::of);
        for news in group.iter().take_while(|_| call.has_time_to_spare()) {
            let mut loss = shelf.losses_of(&news.path).into_iter().find(|loss| loss.id == news.loss_id);
            if let (Some(stash), Some(loss), Some(workspace)) = (&news.own_stash, &mut loss, &workspace) {
                if githook::object_id(stash).is_some_and(|id| workspace.repo.has_stash(id)) {
                    continue;
                }
                let dropped = workspace.room.recall::<(i64, Who)>(&dropped_key(stash))?;
                loss.lost_ts = dropped.as_ref().map_or_else(clock::now, |(ts, _)| *ts);
                (loss.how, loss.by) = (How::Discarded, dropped.map(|(_, who)| who));
            }
            let is_new = |loss: &Loss| notices.iter().all(|it: &Notice| it.id.as_ref() != Some(&loss.id));
            if let Some(loss) = loss.filter(is_new) {
                let standing =
                    review.as_ref().and_then(|it| it.judge(&shelf, &loss).map_err(faults::fault).ok());
                if workspace.as_ref().map_or(Ok(false), |workspace| may_come_back(workspace, &loss))? {
                    continue;
                }
                if standing.is_none_or(|standing| standing == Standing::Lost) {
                    notices.push(of_loss(call, workspace.as_deref(), &shelf, loss)?);
                }
            }
            dealt_with.push(news.clone());
        }
    }
    Ok((notices, dealt_with))
}

/// Whether the command that stashed the work is still running, as `git stash && git pull && git stash pop` may be.
fn may_come_back(workspace: &Workspace, loss: &Loss) -> Result<bool> {
    let now = clock::now();
    Ok(loss.how == How::Stashed
        && now - loss.lost_ts < MINUTE
        && workspace.room.runs_during(&workspace.id, loss.lost_ts, loss.lost_ts)?.iter().any(|run| {
            run.ended.is_none()
                && loss.by.as_ref().and_then(|by| by.session_id.as_ref()) == Some(&run.author.session_id)
        }))
}

fn of_loss(call: &Call, workspace: Option<&Workspace>, shelf: &Shelf, loss: Loss) -> Result<Notice> {
    let by = |who| {
        workspace.map_or(Ok(Who::author(who, 0)), |workspace| lost::author(workspace, who, loss.lost_ts))
    };
    Ok(Notice {
        path: call.shown(&shelf.top, &loss.file.path),
        how: loss.how,
        by: loss.by.as_ref().map(by).transpose()?,
        ts: loss.lost_ts,
        id: loss.can_be_rescued().then(|| loss.id.clone()),
    })
}
