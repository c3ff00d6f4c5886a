//! Keeping a checkout with its team when its own files do not say how: on a branch from before the set-up, with a
//! broken `config.json`, or with credentials that cannot be read.

use anyhow::Result;
use githook::Repo;

use super::state::State;
use super::{Link, credentials};
use crate::base::failure::next_step;
use crate::base::home::Home;
use crate::base::settings::{CONFIG_PATH, Settings, named_server};
use crate::base::trouble::Trouble;
use crate::store::room::Room;

const COST: &str = "so teammates on other machines are not seen from here";

/// The checkout's link, or else what has cut it off from its team.
pub fn find(
    home: &Home,
    repo: &Repo,
    room: &Room,
    settings: &mut Settings,
) -> Result<(Option<Link>, Option<Trouble>)> {
    if named_server(settings).is_none()
        && let Ok(Some(accepted)) = credentials::link_of(home, &room.id)
        && let Err(trouble) = fill_from_trunk(repo, &accepted, settings)
    {
        return Ok((None, Some(trouble)));
    }
    let found = match super::accepted_link(home, room, settings) {
        Ok(link) => (link, None),
        Err(error) => {
            let Err(unreadable) = credentials::link_of(home, &room.id) else { return Err(error) };
            // The room has followed a server, so what is done meanwhile can wait for it as in an outage.
            if State::of(room)?.heard > 0 {
                room.send_new_records();
            }
            let cause = format!("This machine's keys cannot be read, {COST}: {unreadable:#}.");
            (None, Some(Trouble::new(cause, next_step(&unreadable).unwrap_or_default()).blinding()))
        }
    };
    if settings.sends_nothing {
        room.keep_new_records_here();
    }
    Ok(found)
}

/// Takes what the checkout's settings leave unset from trunk's config, if that names the accepted server. What the
/// team keeps back there is then kept back here too.
fn fill_from_trunk(repo: &Repo, accepted: &Link, settings: &mut Settings) -> Result<(), Trouble> {
    let of_trunk = || {
        let trunk = repo.trunk(settings.trunk.as_deref()).ok()??;
        let config = repo.content(Some(trunk.tip), CONFIG_PATH).ok()?;
        Some(Settings::with_trunks_config(&repo.checkout, config.bytes()?))
    };
    let borrowed = of_trunk().filter(|borrowed| named_server(borrowed) == Some(&accepted.url));
    // Taking the server out of the config, or deleting the file, is a way to keep one checkout to oneself.
    let never_had_one = || {
        let head = repo.head_of(&repo.checkout).ok().and_then(|head| head.commit);
        !settings.configured && matches!(repo.blob_id(head, CONFIG_PATH), Ok(None))
    };
    match borrowed {
        Some(borrowed) if settings.config_is_broken || never_had_one() => *settings = borrowed,
        // The file may well name the server. Listening to it gives nothing away.
        None if settings.config_is_broken => {
            (settings.url, settings.sends_nothing) = (Some(accepted.url.clone()), true)
        }
        borrowed => {
            let cause = format!(
                "This machine has joined the team server {}, but this checkout's settings do not name it, {COST} \
                 and nothing is sent.",
                accepted.url
            );
            let fix = match borrowed {
                Some(_) => format!("Take {CONFIG_PATH} from trunk."),
                None => format!("Bring back the {CONFIG_PATH} that names it, or run `agentmash leave`."),
            };
            let has_team_left = borrowed.is_none() && settings.configured;
            return Err(Trouble { blinds: !has_team_left, ..Trouble::new(cause, fix) });
        }
    }
    Ok(())
}
