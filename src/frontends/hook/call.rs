//! One hook call: who is acting, and in which checkouts.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use agents::{Agent, Event, Kind as MomentKind, Moment, Tool};
use analysis::edit::Change;
use analysis::record::{CheckoutId, Kind, Provenance, Record, SessionId};
use analysis::shell::{self, Effect};
use analysis::text;
use analysis::time::MINUTE;
use anyhow::Result;
use githook::{Checkout, resolve_links};

use super::guard::Guard;
use super::turns::Unheard;
use super::whereabouts::Whereabouts;
use crate::base::home::env;
use crate::base::settings::Settings;
use crate::base::{clock, faults};
use crate::observe;
use crate::services::survey::Reach;
use crate::services::worker::{self, Job};
use crate::store::room::{Actor, Origin, aliases};
use crate::workspace::{Workspace, nested};

/// A report, which the agent does not wait on for advice, gets at least this long.
const REPORT_BUDGET_MS: u64 = 2500;

pub struct Call<'a> {
    pub agent: &'static Agent,
    pub moment: &'a Moment,
    /// What relative paths start from.
    pub cwd: PathBuf,
    /// When the hook began, by the clock that files are stamped with.
    pub began: i64,
    /// A worker is handling the event. Nobody hears its answer, so nothing may be noted as said.
    pub is_late: bool,
    /// What is about to be said. It is opened by the first advice, and locked from then on.
    pub unheard: RefCell<Option<Unheard>>,
    /// The checkout that the session is in, if any.
    own: Option<Rc<Workspace>>,
    /// That one, and the others that this call has met.
    workspaces: RefCell<Vec<Rc<Workspace>>>,
    surveys: RefCell<Vec<(Rc<Workspace>, Reach)>>,
    checks_branches: Cell<bool>,
    guard: &'a Guard,
}

/// A file in a checkout that agentmash follows.
#[derive(Clone)]
pub struct Target {
    pub workspace: Rc<Workspace>,
    pub path: String,
}

impl<'a> Call<'a> {
    pub fn open(
        agent: &'static Agent,
        moment: &'a Moment,
        Whereabouts { began, cwd, own }: Whereabouts,
        guard: &'a Guard,
        is_late: bool,
    ) -> Result<Self> {
        let is_awaited = matches!(moment.kind.event(), Event::PreEdit | Event::Prompt | Event::SessionStart);
        let least = if is_awaited { 0 } else { REPORT_BUDGET_MS };
        if let Some((_, settings)) = own.as_ref().filter(|_| !is_late) {
            guard.allow(Duration::from_millis(settings.timeout_ms.max(least)));
        }
        let own =
            own.map(|(checkout, settings)| Workspace::open(checkout, settings)).transpose()?.map(Rc::new);
        let workspaces = RefCell::new(Vec::from_iter(own.clone()));
        let (unheard, surveys, checks_branches) = Default::default();
        Ok(Self {
            agent,
            moment,
            cwd,
            began,
            is_late,
            unheard,
            own,
            workspaces,
            surveys,
            checks_branches,
            guard,
        })
    }

    /// When to stop waiting for a server, which leaves time to look at what this machine knows.
    pub fn server_deadline(&self) -> Instant {
        Instant::now() + self.deadline().saturating_duration_since(Instant::now()) * 3 / 4
    }

    pub fn deadline(&self) -> Instant {
        self.guard.deadline()
    }

    pub fn has_time_to_spare(&self) -> bool {
        self.guard.has_time_to_spare()
    }

    /// The session's own workspace, of the checkout that it is in. Without one, there is nothing to do.
    pub fn own(&self) -> Option<Rc<Workspace>> {
        if self.own.is_none() {
            faults::skipped(format!("{} is not in a git repository", self.cwd.display()));
        }
        self.own.clone()
    }

    /// The same, for a step that is no reason to run a hook.
    pub fn own_if_any(&self) -> Option<Rc<Workspace>> {
        self.own.clone()
    }

    /// The workspace of a checkout that this session may report in: a worktree of its own repository, a submodule or
    /// other repository inside one, or any repository that has been set up.
    pub fn workspace_of(&self, checkout: Option<Checkout>) -> Result<Option<Rc<Workspace>>> {
        let Some(checkout) = checkout else { return Ok(None) };
        if let Some(known) = self.workspaces.borrow().iter().find(|known| *known.checkout() == checkout) {
            return Ok(Some(known.clone()));
        }
        let is_sibling = self.own.as_ref().is_none_or(|own| own.checkout().common_dir == checkout.common_dir);
        let outer = self.own_around(&checkout);
        if let Some(outer) = outer
            && let Some(folder) = outer.checkout().relative(&checkout.top)
            && !aliases::has_room(&outer.home, &checkout)
            && !self.works_in(&checkout.top)
            && outer.repo.is_excluded(&format!("{folder}/any"))?
        {
            // Using a dependency is no work in it.
            return Ok(None);
        }
        let settings = Settings::of(&checkout);
        if settings.disabled || !(is_sibling || outer.is_some() || settings.configured) {
            return Ok(None);
        }
        let workspace = Rc::new(Workspace::open(checkout, settings)?);
        self.workspaces.borrow_mut().push(workspace.clone());
        Ok(Some(workspace))
    }

    /// The session's own workspace, if `checkout` is nested in its repository.
    fn own_around(&self, checkout: &Checkout) -> Option<&Workspace> {
        self.own
            .as_deref()
            .filter(|own| own.checkout() != checkout && nested::is_within(checkout, own.checkout()))
    }

    /// Whether this call may change files under `top`, as against reading, running or throwing away what is there.
    fn works_in(&self, top: &Path) -> bool {
        let script = match self.moment.kind.tool() {
            Some(Tool::Read { .. }) => return false,
            Some(Tool::Shell { command, .. }) => {
                shell::analyse(command, &self.cwd, std::env::home_dir().as_deref())
            }
            _ => return true,
        };
        let writes = observe::writes::writes(&script);
        let written = writes.iter().filter(|write| write.change != Change::Delete).map(|write| &write.path);
        script.effect != Effect::ReadOnly
            && written.chain(&script.dirs).any(|path| resolve_links(path).starts_with(top))
    }

    /// A workspace for each other room that knows this session from a checkout nested in its own.
    pub fn nested_workspaces(&self, own: &Workspace) -> Result<Vec<Rc<Workspace>>> {
        let session_id = self.session_id();
        let (mut waiting, mut found) =
            (nested::visited(&own.room, &session_id)?, Vec::<Rc<Workspace>>::new());
        while let Some(top) = waiting.pop() {
            // Trouble in one of them must not cost the session its own room.
            let opened = self.workspace_of(Checkout::at(&top)).map_err(faults::fault);
            let Ok(Some(workspace)) = opened else { continue };
            let room = &workspace.room;
            if room.id != own.room.id && found.iter().all(|known| known.room.id != room.id) {
                waiting.extend(nested::visited(room, &session_id)?);
                found.push(workspace);
            }
        }
        Ok(found)
    }

    /// An actor of the session's own room, and then the same actor in each nested room that knows it.
    pub fn everywhere(&self, own: &Rc<Workspace>, actor: &Actor) -> Result<Vec<(Rc<Workspace>, Actor)>> {
        let mut all = vec![(own.clone(), actor.clone())];
        for workspace in self.nested_workspaces(own)? {
            let there = workspace.room.actor(&actor.session_id, actor.agent_id.as_deref())?;
            all.extend(there.map(|actor| (workspace, actor)));
        }
        Ok(all)
    }

    /// The workspace of a checkout that the room of `own` knows by this id, if it is still there.
    pub fn workspace_by_id(&self, own: &Rc<Workspace>, id: &CheckoutId) -> Result<Option<Rc<Workspace>>> {
        if *id == own.id {
            return Ok(Some(own.clone()));
        }
        let known = own.room.checkouts()?.into_iter().find(|(known, _)| known == id);
        self.workspace_of(known.and_then(|(_, top)| Checkout::at(&top)))
    }

    /// The file that a write to `path` would change, or why agentmash does not follow it.
    pub fn target(&self, path: &Path) -> Result<Result<Target, &'static str>> {
        let full = resolve_links(&self.cwd.join(path));
        let Some(checkout) = full.parent().and_then(Checkout::containing) else {
            return Ok(Err("is outside any repository"));
        };
        let Some(path) = checkout.relative(&full) else {
            return Ok(Err("is inside .git, or its name is not UTF-8"));
        };
        let Some(workspace) = self.workspace_of(Some(checkout))? else {
            return Ok(Err("is in another repository"));
        };
        Ok(if workspace.ignores(&path)? { Err("is ignored") } else { Ok(Target { workspace, path }) })
    }

    /// A file of the checkout at `top` as the session would name it.
    pub fn shown(&self, top: &Path, path: &str) -> String {
        let full = top.join(path);
        let within = self.own.as_ref().and_then(|own| own.checkout().relative(&full));
        within.unwrap_or_else(|| full.to_string_lossy().into_owned())
    }

    pub fn session_id(&self) -> SessionId {
        SessionId::new(text::cut(&self.moment.session_id, 200))
    }

    /// The acting session or subagent in a workspace's room. A sign of life goes into the log once a minute.
    pub fn actor(&self, workspace: &Workspace) -> Result<Actor> {
        let (session_id, agent_id) =
            (self.session_id(), self.moment.agent_id.as_deref().map(|id| text::cut(id, 200)));
        let now = clock::now();
        let known = workspace.room.actor(&session_id, agent_id.as_deref())?;
        if let Some(actor) = known.filter(|actor| is_current(actor, now)) {
            return Ok(actor);
        }
        if let Some(own) = self.own_around(workspace.checkout()) {
            self.actor(own)?;
            nested::admit(own, workspace, &session_id, agent_id.as_deref())?;
            observe::nested::note(own, Vec::from_iter(own.checkout().relative(&workspace.checkout().top)))?;
        }
        let actor = self.sign_in(workspace, agent_id.as_deref())?;
        // The session still stands behind its work in a nested repository while it is busy elsewhere.
        for inner in self.nested_workspaces(workspace)? {
            if inner.room.presence(&session_id, now)?.is_some() {
                self.sign_in(&inner, None)?;
            }
        }
        Ok(actor)
    }

    fn sign_in(&self, workspace: &Workspace, agent_id: Option<&str>) -> Result<Actor> {
        let (session_id, now) = (&self.session_id(), clock::now());
        // Finding the name can take a git process.
        let known = workspace.room.actor(session_id, agent_id)?;
        let developer = known.map_or_else(|| workspace.recorder.developer(), |actor| actor.developer);
        workspace.room.write(|| {
            let mut actor = workspace.room.actor(session_id, agent_id)?.unwrap_or_else(|| Actor {
                agent_type: crate::services::crew::acting(self.moment.agent_type.as_deref())
                    .map(|member| member.name.to_owned()),
                client: self.agent.id.to_owned(),
                developer,
                began: self.began,
                session_id: session_id.to_owned(),
                agent_id: agent_id.map(str::to_owned),
                ..Actor::default()
            });
            let is_ending = matches!(self.moment.kind, MomentKind::SessionEnd { .. });
            if !is_current(&actor, now) && !is_ending {
                workspace.room.append(&self.record(workspace, &actor, Kind::Heartbeat)?, Origin::Here)?;
                (actor.reported, actor.stopped) = (now, None);
            }
            workspace.room.save_actor(&mut actor)?;
            Ok(actor)
        })
    }

    pub fn record<B>(&self, workspace: &Workspace, actor: &Actor, body: B) -> Result<Record<B>> {
        let record = workspace.recorder.record(&actor.developer, &actor.session_id, body)?;
        Ok(Record { client: Some(actor.client.clone()), ..record })
    }

    /// The start of an edit's record, with the task that it is for.
    pub fn edit_record(
        &self,
        workspace: &Workspace,
        actor: &Actor,
        tool: &str,
        writes: bool,
    ) -> Result<Record<Provenance>> {
        let mut task = actor.task.clone();
        if task.is_none() && actor.agent_id.is_some() {
            task = workspace.room.actor(&actor.session_id, None)?.and_then(|session| session.task);
            if task.is_some() && writes {
                workspace.room.update_actor(actor, |actor| actor.task = task.clone())?;
            }
        }
        let mut task = task.unwrap_or_default();
        task.hint = task.hint.filter(|_| workspace.settings.share_hints);
        let (agent_id, agent_type) = (actor.agent_id.clone(), actor.agent_type.clone());
        let by_tool = Provenance::of_tool(&text::clean(tool, 100));
        self.record(workspace, actor, Provenance { task, agent_id, agent_type, ..by_tool })
    }

    /// Has a worker survey this workspace once the hook's own work is done.
    pub fn survey_later(&self, workspace: &Rc<Workspace>, reach: Reach) {
        self.surveys.borrow_mut().push((workspace.clone(), reach));
    }

    /// Has a worker survey any workspace whose branches have moved.
    pub fn watch_branches(&self) {
        self.checks_branches.set(true);
    }

    /// Starts the background work that this call has shown to be due.
    pub fn finish(&self) {
        self.unheard.take().into_iter().for_each(Unheard::clear_once_said);
        for workspace in self.workspaces.borrow().iter() {
            crate::team::waking::wake(workspace, None).unwrap_or_else(faults::fault);
            let surveys = self.surveys.borrow();
            let asked =
                surveys.iter().filter(|(known, _)| Rc::ptr_eq(known, workspace)).map(|(_, reach)| *reach);
            let have_moved = || self.checks_branches.get() && !workspace.lines.is_surveyed().unwrap_or(true);
            let reach = asked.chain(workspace.outlines.wants_survey.get().then_some(Reach::Repository)).max();
            let survey = reach.or_else(|| have_moved().then_some(Reach::Checkout)).map(Job::Survey);
            let tidy = worker::is_tidying_due(workspace, survey.is_some()).then_some(Job::Tidy);
            for job in survey.iter().chain(&tidy) {
                worker::start(&workspace.home, &workspace.checkout().top, job).unwrap_or_else(faults::fault);
            }
        }
    }
}

/// Whether the log has heard of an actor lately enough.
fn is_current(actor: &Actor, now: i64) -> bool {
    (now - actor.reported).abs() < MINUTE && actor.stopped.is_none()
}

/// Whether a person is watching this agent.
pub fn has_a_terminal(agent: &Agent) -> bool {
    agent
        .env
        .interactive
        .is_some_and(|(name, values)| env(name).is_some_and(|value| values.contains(&value.as_str())))
}
