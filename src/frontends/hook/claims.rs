//! Telling an agent of teammates' claims on a file, once for each claimed path.

use analysis::advisory::Occasion;
use analysis::claims::words::advisory;
use analysis::collision::Asker;
use analysis::ledger::{Channel, Delivery, Told};
use anyhow::Result;

use super::advise::Subject;
use super::call::Target;
use crate::team::claims;

/// A claim is a note, or one refusal for an agent that takes none. Neither `hold` nor strict mode changes that.
pub fn tell(subject: &Subject, asker: &Asker, channel: Channel) -> Result<Option<(Delivery, String)>> {
    let Subject { target: Target { workspace, path }, actor, pending, .. } = subject;
    let (delivery, occasion) = match channel {
        Channel { note: true, .. } if pending.is_some() => (Delivery::Note, Occasion::Edit),
        Channel { note: true, .. } => (Delivery::Note, Occasion::Look),
        Channel { refuse: true, .. } => (Delivery::Refusal, Occasion::Refusal),
        _ => return Ok(None),
    };
    let matches = claims::on_path(workspace, asker, &claims::live(&workspace.room)?, path);
    if matches.is_empty() {
        return Ok(None);
    }
    let (room, id) = (&workspace.room, &workspace.id);
    let news = room.write(|| {
        let mut news = Vec::new();
        for found in matches {
            // The ledger goes by the claimed path, so a folder's claim is not told again for each file in it.
            let claimed = found.overlap.paths.first().unwrap_or(path);
            let key = |delivery| format!("claim {delivery:?} {}", found.claim.terms.id);
            if room.told(actor.key, id, claimed)?.iter().all(|(told, _)| *told != key(delivery)) {
                for told in [Delivery::Note, delivery] {
                    room.set_told(actor.key, id, claimed, &key(told), &Told::default())?;
                }
                news.push(found);
            }
        }
        Ok(news)
    })?;
    Ok(advisory(&news, subject.context(occasion)).map(|text| (delivery, text)))
}
