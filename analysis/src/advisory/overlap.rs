//! The advisory for all but a conflict with another tree: a change in this one, a name that breaks, or no forecast.

use super::Occasion;
use super::words::Words;
use crate::collision::{Act, Holder, Place, Sight, Urgency, Verdict};
use crate::symbols::wording;
use crate::text::quote;

impl Words<'_> {
    /// The sentences about a `group` that made one change, and whether they quote a teammate.
    pub(super) fn overlap(&self, group: &[&Holder]) -> (Vec<Option<String>>, bool) {
        let holder = group[0];
        let side = self.side(group).map(|side| format!("{side}: ")).unwrap_or_default();
        let consequence = match holder.place {
            // The hook at hand may be about a third file.
            _ if holder.act == Act::Neighbour => {
                let is_unclear = holder.is_breaking() && self.context.occasion != Occasion::Edit;
                is_unclear.then(|| format!("Your file is {}.", self.path(self.context.path)))
            }
            Place::Here => self.effect_here(holder),
            _ => self.forecast(holder).map(str::to_owned),
        };
        let parts = vec![
            Some(format!("{} {side}{}", self.tag(holder), self.account(holder, &self.deed(holder)))),
            wording::what(holder.overlaps_to_tell(), self.budget.name / 2),
            consequence,
            self.what_to_do(holder).map(str::to_owned),
        ];
        (parts, self.hint(holder).is_some())
    }

    fn effect_here(&self, holder: &Holder) -> Option<String> {
        let unread = match holder.sight {
            _ if holder.replaces_ours => Some("That replaced lines that you wrote.".to_owned()),
            Sight::Stale => Some("That came after you read the file.".to_owned()),
            Sight::Unseen if self.context.occasion != Occasion::Look => {
                Some("You have not read that change.".to_owned())
            }
            _ => None,
        };
        let within =
            holder.declaration.as_deref().map(|name| format!(", in {}", quote(name, self.budget.name / 2)));
        let at =
            self.lines(&holder.conflicts).map(|lines| format!(" ({lines}{})", within.unwrap_or_default()));
        let (at, is_gone) = (at.unwrap_or_default(), matches!(holder.act, Act::Deleted | Act::Moved(_)));
        let effect = match holder.verdict {
            _ if holder.erases => Some(format!("Your edit would erase their uncommitted work{at}.")),
            Verdict::Conflict if !is_gone => Some(format!("Your edit rewrites what they wrote{at}.")),
            _ => None,
        };
        unread.into_iter().chain(effect).reduce(|first, second| format!("{first} {second}"))
    }

    /// A clean forecast comes here only for someone who asked.
    fn forecast(&self, holder: &Holder) -> Option<&'static str> {
        Some(match (holder.verdict, &holder.act) {
            (Verdict::Clean, _) if holder.is_breaking() => return None,
            (Verdict::Clean, Act::Deleted) => "Any edit to it here will collide with that.",
            (Verdict::Clean, Act::Created) => "A different file at that path will collide with it.",
            (Verdict::Clean, _) => "Forecast: clean, as long as you keep away from their lines.",
            _ => "Forecast: unknown, since the two versions cannot be compared.",
        })
    }

    fn what_to_do(&self, holder: &Holder) -> Option<&'static str> {
        let here = holder.place == Place::Here;
        let by_name = holder
            .breaks()
            .next()
            .filter(|_| holder.verdict == Verdict::Clean && holder.sight == Sight::Read);
        Some(match &holder.act {
            Act::Neighbour | Act::Changed if let Some(overlap) = by_name => wording::advice(overlap, here),
            Act::Neighbour => return None,
            Act::Deleted if here => "Do not bring it back without asking the user.",
            Act::Moved(_) if here => "Work on it at its new path, and do not recreate the old one.",
            Act::Deleted => {
                "Put lasting work somewhere else if you can, and tell the user about the deletion."
            }
            Act::Moved(_) => "Keep your change small so that it can follow the move, and tell the user.",
            _ if holder.urgency() <= Urgency::Mention => {
                return here.then_some("Keep their work when you edit.");
            }
            _ if here => match (self.context.occasion, holder.sight) {
                (Occasion::Look, _) => "Read the file as it is now, and keep their work.",
                (Occasion::Refusal | Occasion::Block, _) => {
                    "Read the file again, then rebuild your edit so that it keeps their work."
                }
                (Occasion::Edit, Sight::Read) => {
                    "Keep what their change was for, and tell the user about the overlap."
                }
                (Occasion::Edit, _) => {
                    "Read the file again, make sure that their work is intact and fits yours, and mention any overlap to the user."
                }
            },
            _ => {
                "Their version is not in this tree, so reading again will not show it. Stay off their lines if you can, add \
                 rather than rename or reformat, and tell the user about the overlap."
            }
        })
    }
}
