//! Tickets in the room's log: in sessions' tasks and branches, and in the commits that other machines have reported.

use std::collections::HashSet;

use analysis::collision::{Author, Holder};
use analysis::presence::Presence;
use analysis::record::{AuthorKind, Record, SessionId, Tag};
use analysis::text::is_follow_up;
use analysis::ticket::{Naming, Rival, Ticket, in_branch, in_commit, in_task};
use anyhow::Result;

use super::{Search, is_on};
use crate::base::clock;

/// A session that names a ticket, and where.
struct Lead<'a> {
    session: SessionId,
    ticket: &'a Ticket,
    naming: Naming,
    /// The task or the branch that names it.
    text: Option<String>,
    /// Set where the ticket is from the whole of this prompt.
    prompt_id: Option<String>,
}

pub fn gather(search: &mut Search<'_>) -> Result<()> {
    for lead in leads(search)? {
        if search.goes_on() && search.asker.session_id.as_ref() != Some(&lead.session) {
            follow(search, lead)?;
        }
    }
    Ok(())
}

fn leads<'a>(search: &Search<'a>) -> Result<Vec<Lead<'a>>> {
    let (room, mut leads) = (&search.workspace.room, Vec::new());
    for ticket in search.tickets {
        for (id, session, named) in room.prompts_near(ticket)? {
            if named.iter().any(|it| ticket.is(it, &search.remotes)) {
                leads.push(Lead { session, ticket, naming: Naming::Task, text: None, prompt_id: Some(id) });
            }
        }
    }
    let digits: Vec<&str> = search.tickets.iter().map(Ticket::digits).collect();
    for record in room.records_near(&digits, search.workspace.settings.horizon())? {
        let (hint, branch) = (record.hint(), record.branch.as_deref());
        let of_hint = match record.author_kind() {
            AuthorKind::Commit => (Naming::Commit, hint, hint.map(in_commit)),
            _ => (Naming::Task, hint, hint.map(in_task)),
        };
        for (naming, text, named) in [of_hint, (Naming::Branch, branch, branch.map(in_branch))] {
            for ticket in named.iter().flatten().filter_map(|it| search.ours(it)) {
                let (session, text) = (record.session_id.clone(), text.map(str::to_owned));
                leads.push(Lead { session, ticket, naming, text, prompt_id: None });
            }
        }
    }
    let mut seen = HashSet::new();
    leads
        .retain(|it| seen.insert((it.session.clone(), &it.ticket.id, it.text.clone(), it.prompt_id.clone())));
    leads.sort_by_key(|lead| lead.naming != Naming::Task);
    Ok(leads)
}

fn follow(
    search: &mut Search<'_>,
    Lead { session, ticket, naming, text, prompt_id }: Lead<'_>,
) -> Result<()> {
    let (workspace, room) = (search.workspace, &search.workspace.room);
    let mut names = vec![session.to_string()];
    if !search.is_news(ticket, &names) {
        return Ok(());
    }
    let story = room.story_of(&session, workspace.settings.horizon())?;
    // A follow-up is a new prompt with the same task, so it is the task that says what a record was for.
    let prompt = story
        .iter()
        .filter_map(|it| it.task())
        .find(|task| prompt_id.is_some() && task.prompt_id == prompt_id);
    let Some(text) = text.as_deref().or_else(|| prompt?.hint.as_deref()) else { return Ok(()) };
    let is_for_it =
        |it: &&Record| Some(text) == if naming == Naming::Branch { it.branch.as_deref() } else { it.hint() };
    let edits: Vec<&Record> = story.iter().filter(|it| it.tag() == Tag::Edit).filter(is_for_it).collect();
    let task = story.iter().find(|it| it.tag() == Tag::Prompt && !it.hint().is_some_and(is_follow_up));
    let Some(newest) = edits.first().copied().or(story.first()) else { return Ok(()) };
    let presence = room.presence(&session, clock::now())?;
    let mut author = Author::of(newest, presence);
    let (short, is_here) = (newest.branch.as_deref(), newest.checkout_id.as_ref() == Some(&workspace.id));
    let is_topic = short.map_or(Ok(false), |short| search.is_topic(short))?;
    // What is on our own branch is ours to go on with, unless another agent is at it this minute.
    let is_on_ours = search.is_our_branch(short) && (is_topic || is_here);
    names.extend(short.filter(|_| is_topic && !is_on_ours).map(str::to_owned));
    if search.asker.owns(&author)
        || workspace.lines.ignores(short)
        || (is_on_ours && (naming != Naming::Task || !author.is_here()))
        || !search.is_news(ticket, &names)
    {
        return Ok(());
    }
    let mut branch = newest.branch.clone();
    if edits.is_empty() {
        let stands =
            task.is_some_and(|task| is_for_it(&if naming == Naming::Branch { newest } else { task }));
        if !stands || !presence.is_some_and(Presence::is_here) {
            return Ok(());
        }
        author.hint = task.and_then(|task| task.hint()).map(str::to_owned);
    } else {
        let mut seen = HashSet::new();
        let paths = edits.iter().filter_map(|edit| edit.path()).filter(|path| seen.insert(*path));
        let is_it = |holder: &Holder| {
            holder.author.session_id.as_ref() == Some(newest.acting_session())
                || (holder.author.commit.is_some() && holder.author.commit.as_deref() == newest.commit())
                || (is_topic && short.is_some_and(|short| is_on(holder, short)))
        };
        let Some(holder) = search.holder(&Vec::from_iter(paths.map(str::to_owned)), None, is_it)? else {
            return Ok(());
        };
        // The work may have been taken to a new branch since it was written.
        if !short.is_some_and(|short| is_on(&holder, short)) {
            branch = holder.branch.or(branch);
            if let Some(short) = &branch
                && search.is_topic(short)?
            {
                names.push(short.clone());
            }
        }
    }
    if search.is_news(ticket, &names) {
        let (ticket, has_work) = (ticket.clone(), !edits.is_empty());
        let is_here = is_here && branch == workspace.head.label();
        search.add(Rival { ticket, naming, branch, author, has_work, is_here }, &names);
    }
    Ok(())
}
