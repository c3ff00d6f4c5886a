//! The checkout that a session is in, and its settings.

use std::path::{Path, PathBuf};

use agents::{Agent, Moment};
use anyhow::Result;
use githook::{Checkout, resolve_links};

use crate::base::checkout_ids::CheckoutIds;
use crate::base::clock;
use crate::base::home::{Home, env};
use crate::base::settings::Settings;

/// Where a session is. Finding that out does not open the room.
#[derive(Clone)]
pub struct Whereabouts {
    pub began: i64,
    pub cwd: PathBuf,
    pub own: Option<(Checkout, Settings)>,
}

/// Gives a script that names no session one for its client and checkout, so that two such scripts see each other.
pub fn name_session(agent: &Agent, moment: &mut Moment) -> Result<()> {
    if moment.session_id == Moment::NO_SESSION {
        let at = Whereabouts::find(agent, moment)?;
        let top = at.as_ref().and_then(Whereabouts::checkout).map(|checkout| checkout.top.as_path());
        let ids = CheckoutIds::of_home(&Home::find()?)?;
        let id = top.map(|top| ids.of(top)).unwrap_or_default();
        moment.session_id = format!("{}-{}-{id}", Moment::NO_SESSION, agent.id);
    }
    Ok(())
}

/// The session's working directory, and its project if the agent names one.
pub fn folders(agent: &Agent, moment: &Moment) -> Result<(PathBuf, Option<PathBuf>)> {
    let project = agent.env.project_dir.and_then(env).map(PathBuf::from).or(moment.project.clone());
    let cwd = moment.cwd.clone().filter(|cwd| cwd.is_absolute()).or(project.clone());
    Ok((cwd.map_or_else(std::env::current_dir, Ok)?, project))
}

impl Whereabouts {
    /// `None` when agentmash is switched off here.
    pub fn find(agent: &Agent, moment: &Moment) -> Result<Option<Self>> {
        Ok(Some(Self::of(agent, moment)?).filter(|at| !at.is_disabled()))
    }

    pub fn is_disabled(&self) -> bool {
        self.settings().map_or_else(|| crate::base::settings::disabled_by(&env), |settings| settings.disabled)
    }

    pub fn of(agent: &Agent, moment: &Moment) -> Result<Self> {
        let began = clock::file_now();
        let (cwd, project) = folders(agent, moment)?;
        let checkout_of = |dir: &Path| Checkout::containing(&resolve_links(dir));
        // The shell's directory says which worktree the session is in, but a `cd` does not change its repository.
        let project = project.filter(|project| *project != cwd).and_then(|project| checkout_of(&project));
        let own = match (checkout_of(&cwd), project) {
            (Some(current), Some(project)) if current.common_dir != project.common_dir => Some(project),
            (current, project) => current.or(project),
        };
        let settings = own.as_ref().map(Settings::of);
        Ok(Self { began, cwd, own: own.zip(settings) })
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        self.own.as_ref().map(|(checkout, _)| checkout)
    }

    pub fn settings(&self) -> Option<&Settings> {
        self.own.as_ref().map(|(_, settings)| settings)
    }
}
