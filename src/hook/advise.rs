//! From holders to an answer: what is new to this actor, and whether it is said or refused.

use agents::Answer;
use analysis::advisory::{Context, Occasion, advisory};
use analysis::holder::Holder;
use analysis::ledger::{Channel, Delivery};
use anyhow::Result;

use super::call::{Call, Target, asker};
use crate::clock;
use crate::evidence::{Pending, Question};
use crate::observe::file::Look;
use crate::room::Actor;

/// The most files of one call that get advice.
pub const MOST_FILES: usize = 8;

/// One file of a call.
pub struct Subject {
    pub target: Target,
    pub actor: Actor,
    pub look: Look,
    /// `None` when the file is only being read.
    pub pending: Option<Pending>,
}

pub fn advise(call: &Call<'_>, subjects: &[Subject]) -> Result<Answer> {
    let can = call.agent.can;
    let mut news = Vec::new();
    for subject in subjects {
        let Subject { target: Target { site, path }, actor, look, pending } = subject;
        call.watch_branches();
        let (asker, deadline) = (asker(site, actor)?, Some(call.deadline()));
        let question = Question {
            site,
            asker: &asker,
            actor: Some(actor.key),
            shown: pending.is_none(),
            look,
            pending: pending.as_ref().unwrap_or(&Pending::Nothing),
            deadline,
        };
        let holders = question.holders();
        if holders.is_empty() {
            continue;
        }
        let channel = match pending {
            Some(_) => Channel { note: can.note_before_tool, refuse: can.refuse, hold: site.settings.hold },
            None => Channel { note: can.note_after_read, refuse: false, hold: false },
        };
        // A refusal is written down before it is given. Otherwise the retry would be refused as well.
        let told = site.room.write(|| {
            let ledger = site.room.told(actor.key, &site.id, path)?;
            let mut told = Vec::new();
            for holder in holders {
                let mut entry = ledger
                    .iter()
                    .find(|(key, _)| *key == holder.key)
                    .map(|(_, entry)| entry.clone())
                    .unwrap_or_default();
                if let Some(delivery) = entry.decide(&holder, channel) {
                    site.room.set_told(actor.key, &site.id, path, &holder.key, &entry)?;
                    told.push((delivery, holder));
                }
            }
            Ok(told)
        })?;
        news.push((subject, told));
    }

    let refuse = news.iter().flat_map(|(_, told)| told).any(|(delivery, _)| *delivery == Delivery::Refusal);
    let text = |(subject, mut told): (&Subject, Vec<(Delivery, Holder)>)| {
        told.sort_by_key(|(delivery, _)| *delivery != Delivery::Refusal);
        let occasion = match told.first()? {
            (Delivery::Refusal, _) => Occasion::Refusal,
            _ if subject.pending.is_some() => Occasion::Edit,
            _ => Occasion::Look,
        };
        let line_count = subject.look.content.lines().count() as u32;
        let show_hints = subject.target.site.settings.share_hints;
        let context =
            Context { path: &subject.target.path, line_count, occasion, now: clock::now(), show_hints };
        advisory(&told.iter().map(|(_, holder)| holder).collect::<Vec<_>>(), context)
    };
    let texts: Vec<String> = news.into_iter().filter_map(text).collect();
    Ok(Answer { note: (!texts.is_empty()).then(|| texts.join("\n\n")), refuse, tell_person: None })
}
