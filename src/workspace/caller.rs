//! Who is behind a command or an MCP call: an agent's session, or a person.

use std::path::PathBuf;

use analysis::collision::Asker;
use analysis::presence::Presence;
use analysis::record::{Record, SessionId};
use anyhow::Result;

use crate::base::home::env;
use crate::base::{clock, ids};
use crate::store::room::Actor;
use crate::workspace::{Workspace, host};

/// The `client` of an agent that is known only through MCP.
const MCP_CLIENT: &str = "mcp";

#[derive(Clone)]
pub struct Caller {
    pub asker: Asker,
    /// The session, where hooks know it.
    pub actor: Option<Actor>,
    pub session_id: SessionId,
    /// A person, whose own agents in this tree work for them.
    pub is_person: bool,
    client: Option<String>,
}

impl Caller {
    /// An agent that runs a command in its shell asks as its session. Anyone else is the person in this checkout.
    pub fn of_command(workspace: &Workspace) -> Result<Self> {
        for session_id in named_sessions() {
            if let Some(actor) = workspace.room.actor(&session_id, None)? {
                return Self::of_actor(workspace, actor);
            }
        }
        let running = workspace.room.runs_during(&workspace.id, clock::now(), clock::now())?;
        for hosted in host::sessions(&workspace.room)? {
            let runs_this =
                |actor: &Actor| running.iter().any(|run| run.actor == actor.key && run.ended.is_none());
            if let Some(actor) = workspace.room.actors_of(&hosted.session_id)?.into_iter().find(runs_this) {
                return Self::of_actor(workspace, actor);
            }
        }
        Ok(Self::without_hooks(workspace, SessionId::new(format!("person-{}", workspace.id)), None))
    }

    /// The session behind an MCP call, and the checkout that it has moved to, if any. `named` is the session that
    /// the call itself names, and `spare` stands in where nothing else does.
    pub fn of_tool_call(
        workspace: &Workspace,
        named: Option<&str>,
        spare: &str,
    ) -> Result<(Self, Option<PathBuf>)> {
        let (room, here) = (&workspace.room, &workspace.checkout().top);
        let (hosted, from_env) = (host::sessions(room)?, named_sessions());
        let is_live = |id: &SessionId| room.presence(id, clock::now()).map(|it| it != Some(Presence::Ended));
        let was_ours = hosted.iter().any(|known| from_env.contains(&known.session_id));
        let mut candidates = Vec::new();
        for known in hosted.iter().filter(|_| named.is_none()) {
            let (is_named, is_here) = (from_env.contains(&known.session_id), known.top == *here);
            let actor = room.actor(&known.session_id, None)?;
            let is_same_person = actor.is_some_and(|actor| actor.developer == workspace.recorder.developer());
            if (is_named || (is_same_person && (is_here || was_ours))) && is_live(&known.session_id)? {
                candidates.push((!is_named, !is_here, known.session_id.as_str()));
            }
        }
        // The sort is stable, so the newest of equals stays first.
        candidates.sort_by_key(|&(unnamed, elsewhere, _)| (unnamed, elsewhere));
        let mut session_id = named.or(candidates.first().map(|&(.., id)| id));
        for id in &from_env {
            // A session that hooks know, and not in this host, may be that of an agent whose shell started ours.
            if session_id.is_none() && is_live(id)? && (hosted.is_empty() || room.actor(id, None)?.is_none())
            {
                session_id = Some(id);
            }
        }
        let session_id = SessionId::new(analysis::text::cut(session_id.unwrap_or(spare), 200));
        let top = hosted.iter().find(|known| known.session_id == session_id).map(|known| known.top.clone());
        let caller = match room.actor(&session_id, None)? {
            Some(actor) => Self::of_actor(workspace, actor)?,
            None => Self::without_hooks(workspace, session_id, Some(MCP_CLIENT.to_owned())),
        };
        Ok((caller, top.filter(|top| top != here)))
    }

    /// The same caller in the room of a nested checkout.
    pub fn within(&self, workspace: &Workspace) -> Result<Self> {
        if let Some(actor) = &self.actor
            && let Some(known) = workspace.room.actor(&actor.session_id, actor.agent_id.as_deref())?
        {
            return Self::of_actor(workspace, known);
        }
        let mut asker = Asker { earlier_subagents: Vec::new(), ..self.asker.clone() };
        if self.is_person {
            asker.developer = workspace.recorder.developer();
        }
        Ok(Self { asker, actor: None, ..self.clone() })
    }

    fn of_actor(workspace: &Workspace, actor: Actor) -> Result<Self> {
        Ok(Self {
            asker: asker(workspace, &actor)?,
            session_id: actor.session_id.clone(),
            client: Some(actor.client.clone()),
            actor: Some(actor),
            is_person: false,
        })
    }

    fn without_hooks(workspace: &Workspace, session_id: SessionId, client: Option<String>) -> Self {
        let asker = Asker {
            developer: workspace.recorder.developer(),
            session_id: Some(session_id.clone()),
            began: clock::now(),
            warn_self: workspace.settings.warn_self,
            ..Asker::default()
        };
        // An agent that no hook has reported still gives itself away by its environment.
        let is_person = client.is_none() && named_sessions().is_empty();
        Self { asker, actor: None, session_id, is_person, client }
    }

    pub fn key(&self) -> Option<i64> {
        self.actor.as_ref().map(|actor| actor.key)
    }

    /// The start of a record in the caller's name.
    pub fn record(&self, workspace: &Workspace) -> Result<Record<()>> {
        let record = workspace.recorder.record(&self.asker.developer, &self.session_id, ())?;
        Ok(Record { client: self.client.clone(), ..record })
    }
}

fn named_sessions() -> Vec<SessionId> {
    agents::caller::session_variables().filter_map(env).map(SessionId::new).collect()
}

/// A session id for an MCP server that can find no other. It names the host, so that a hook of the same host
/// knows the server's claims for its own.
pub fn spare_session_id() -> Result<String> {
    Ok(format!("mcp-{}-{}", host::id().unwrap_or_default(), ids::random(8)?))
}

pub fn is_spare_of_this_host(session_id: &SessionId) -> bool {
    session_id.strip_prefix("mcp-").is_some_and(|rest| host::id().is_some_and(|host| rest.starts_with(&host)))
}

/// An actor as the rules about teammates see it.
pub fn asker(workspace: &Workspace, actor: &Actor) -> Result<Asker> {
    let (mut began, mut earlier_subagents) = (actor.began, Vec::new());
    if actor.agent_id.is_some() {
        for other in workspace.room.actors_of(&actor.session_id)? {
            began = began.min(other.began);
            let had_stopped = other.stopped.is_some_and(|stopped| stopped <= actor.began);
            earlier_subagents.extend(other.agent_id.filter(|_| had_stopped));
        }
    }
    Ok(Asker {
        developer: actor.developer.clone(),
        session_id: Some(actor.session_id.clone()),
        agent_id: actor.agent_id.clone(),
        began,
        warn_self: workspace.settings.warn_self,
        earlier_subagents,
    })
}
