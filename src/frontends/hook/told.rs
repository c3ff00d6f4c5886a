//! What is news to an actor about one file, by the room's ledger of what it has been told.

use analysis::advisory::{Occasion, advisory, mention};
use analysis::collision::{Holder, Place, Urgency, Verdict};
use analysis::ledger::{Channel, Delivery};
use anyhow::{Context, Result};

use super::advise::Subject;
use super::call::{Call, Target};
use super::turns::Unheard;
use crate::base::ids;

const CANNOT_NOTE: &str = "cannot note what is about to be said";
/// Stands for all the holders of a generated file, since one thing is to be done whoever they are.
const GENERATED: &str = "generated";

pub struct News {
    pub delivery: Delivery,
    pub urgency: Urgency,
    pub holder: Holder,
}

fn key(holder: &Holder) -> &str {
    if holder.generated.is_some() { GENERATED } else { &holder.key }
}

/// The holders that are news to the subject's actor and how each is told, with any refusal first.
pub fn decide(
    call: &Call,
    subject: &Subject,
    holders: Vec<(Urgency, Holder)>,
    channel: Channel,
) -> Result<Vec<News>> {
    let Subject { target: Target { workspace, path }, actor, .. } = subject;
    if holders.is_empty() {
        return Ok(Vec::new());
    }
    let mut unheard = call.unheard.borrow_mut();
    let unheard = match &mut *unheard {
        Some(unheard) => unheard,
        none => none.insert(Unheard::open(&workspace.home, call.moment).context(CANNOT_NOTE)?),
    };
    // A refusal is written down before it is given. Otherwise the retry would be refused as well.
    let mut news = workspace.room.write(|| {
        let ledger = workspace.room.told(actor.key, &workspace.id, path)?;
        let mut news = Vec::<News>::new();
        for (urgency, mut holder) in holders {
            let key = key(&holder).to_owned();
            if let Some(first) = news.iter().find(|it| key == GENERATED && it.holder.generated.is_some()) {
                news.push(News { delivery: first.delivery, urgency, holder });
                continue;
            }
            let name = ids::derived(&[&workspace.id, path, &key]);
            let was_lost = unheard.take(&name);
            let known = ledger.iter().find(|(known, _)| *known == key && !was_lost);
            let mut entry = known.map(|(_, entry)| entry.clone()).unwrap_or_default();
            let delivery = entry.decide(&mut holder, urgency, channel);
            if delivery.is_some() || was_lost {
                unheard.add(&name).context(CANNOT_NOTE)?;
                workspace.room.set_told(actor.key, &workspace.id, path, &key, &entry)?;
            }
            news.extend(delivery.map(|delivery| News { delivery, urgency, holder }));
        }
        Ok(news)
    })?;
    news.sort_by_key(|it| (it.delivery != Delivery::Refusal, it.urgency <= Urgency::Mention));
    Ok(news)
}

/// Notes which conflicts with other trees are over, given all the file's `holders`.
pub fn note_ended(subject: &Subject, holders: &[Holder]) -> Result<()> {
    let Subject { target: Target { workspace, path }, actor, .. } = subject;
    for (known, mut entry) in workspace.room.told(actor.key, &workspace.id, path)? {
        let may_stand =
            |it: &Holder| key(it) == known && (it.verdict != Verdict::Clean || it.place == Place::Here);
        if entry.is_of_a_conflict() && known != GENERATED && !holders.iter().any(may_stand) {
            entry.conflict_has_ended();
            workspace.room.set_told(actor.key, &workspace.id, path, &known, &entry)?;
        }
    }
    Ok(())
}

pub fn words(subject: &Subject, news: &[News], occasion: Occasion) -> Option<String> {
    let holders: Vec<&Holder> = news.iter().map(|it| &it.holder).collect();
    let is_slight = news.first()?.urgency <= Urgency::Mention;
    if is_slight {
        mention(&holders, subject.context(occasion))
    } else {
        advisory(&holders, subject.context(occasion))
    }
}
