//! A digest in words. Teammates' text is kept apart from ours, so that each medium can make it inert.

use std::collections::BTreeSet;

use super::{Area, Digest, Person, Zone, ZoneKind};
use crate::text::{count, cut, printable};
use crate::time::{iso, span};

const MAX_PEOPLE: usize = 20;
const MAX_ZONES: usize = 15;
/// Of names within one line.
const MAX_NAMED: usize = 3;
const MAX_NAME_CHARS: usize = 160;

#[derive(Debug, Clone)]
pub(super) enum Piece {
    Ours(String),
    /// One printable line, which may still hold any markup.
    Theirs(String),
}

#[derive(Debug, Clone, Default)]
pub struct Line(pub(super) Vec<Piece>);

impl Line {
    pub fn ours(mut self, text: impl Into<String>) -> Self {
        self.0.push(Piece::Ours(text.into()));
        self
    }

    pub fn theirs(mut self, text: &str) -> Self {
        self.0.push(Piece::Theirs(printable(&cut(text, MAX_NAME_CHARS))));
        self
    }

    fn list(mut self, lead: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut names = names.into_iter();
        for (at, name) in names.by_ref().take(MAX_NAMED).enumerate() {
            self = self.ours(if at == 0 { lead } else { ", " }).theirs(name.as_ref());
        }
        match names.count() {
            0 => self,
            more => self.ours(format!(" and {more} more")),
        }
    }

    pub fn render(&self, ours: impl Fn(&str) -> String, theirs: impl Fn(&str) -> String) -> String {
        let piece = |piece: &Piece| match piece {
            Piece::Ours(text) => ours(text),
            Piece::Theirs(text) => theirs(text),
        };
        self.0.iter().map(piece).collect()
    }
}

#[derive(Debug)]
pub struct Section {
    pub heading: &'static str,
    pub lines: Vec<Line>,
}

#[derive(Debug)]
pub struct Page {
    pub title: Line,
    /// It holds only our own words.
    pub headline: String,
    pub sections: Vec<Section>,
}

fn line() -> Line {
    Line::default()
}

fn people(n: usize) -> String {
    format!("{n} {}", if n == 1 { "person" } else { "people" })
}

fn at_most(most: usize, lines: impl ExactSizeIterator<Item = Line>) -> Vec<Line> {
    let more = lines.len().checked_sub(most).filter(|more| *more > 0);
    let more = more.map(|more| line().ours(format!("and {more} more, in the JSON digest")));
    lines.take(most).chain(more).collect()
}

fn directory(path: &str) -> String {
    format!("{path}/")
}

fn place(zone: &Zone) -> String {
    if zone.kind == ZoneKind::Directory { directory(&zone.path) } else { zone.path.clone() }
}

impl Digest {
    /// `notes` go at the end, after those about the room's history.
    pub fn page(&self, label: &str, notes: Vec<Line>) -> Page {
        let (period, totals) = (&self.period, self.totals);
        let dates = format!("{:.10} to {:.10} UTC", period.from, period.to);
        let headline = match totals.edits {
            0 if period.complete => format!("No edits in the last {} ({dates}).", span(period.length_ms)),
            0 => format!("No edits since {:.10}, where the room's history begins.", period.known_since),
            edits => {
                let (edits, files) = (count(edits, "edit"), count(totals.files, "file"));
                format!("{} made {edits} in {files} ({dates}).", people(totals.people))
            }
        };
        let is_full = totals.edits > 0 && !self.thin;
        let comparison = if totals.edits > 0 { self.comparison_lines() } else { Vec::new() };
        let sections = [
            ("Edits", self.edit_lines()),
            ("People", self.people_lines()),
            ("Where work concentrated", if is_full { self.area_lines() } else { Vec::new() }),
            ("Hot zones", self.zone_lines(is_full)),
            ("Stalled", self.stalled_lines()),
            ("Against the period before", comparison),
            ("Notes", self.gaps().into_iter().chain(notes).collect()),
        ];
        let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        Page {
            title: line().ours("agentmash digest: ").theirs(label),
            headline,
            sections: sections.map(|(heading, lines)| Section { heading, lines }).collect(),
        }
    }

    fn name<'a>(&'a self, developer: &'a String) -> &'a str {
        self.names.get(developer).unwrap_or(developer)
    }

    fn edit_lines(&self) -> Vec<Line> {
        let edit = |edit: &super::Touch| {
            let start = line().ours(format!("{:.16} ", iso(edit.ts).replace('T', " ")));
            let who = start.theirs(self.name(&edit.developer));
            who.ours(" changed ").theirs(&edit.path).list(" on ", &edit.branch)
        };
        self.edits.iter().map(edit).collect()
    }

    /// A plain list of edits says all there is about people, but for their tasks.
    fn people_lines(&self) -> Vec<Line> {
        let shown: Vec<_> = self.people.iter().filter(|person| !self.thin || person.hint.is_some()).collect();
        at_most(MAX_PEOPLE, shown.into_iter().map(|person| self.person(person)))
    }

    fn person(&self, person: &Person) -> Line {
        let (edits, files) = (count(person.edits, "edit"), count(person.files, "file"));
        line()
            .theirs(self.name(&person.developer))
            .ours(format!(": {edits} in {files} over {}", count(person.active_days, "day")))
            .list(", mostly in ", person.directories.iter().map(|area| directory(&area.path)))
            .list("; on ", &person.branches)
            .list("; latest task: ", &person.hint)
    }

    fn area_lines(&self) -> Vec<Line> {
        let area = |area: &Area| {
            let facts = format!(": {}% of edits, by {}", area.percent, people(area.people));
            line().theirs(&directory(&area.path)).ours(facts)
        };
        self.areas.iter().filter(|_| self.areas.len() > 1).map(area).collect()
    }

    fn zone_lines(&self, says_none: bool) -> Vec<Line> {
        let zone = |zone: &Zone| {
            let trend = zone.trend.map(|trend| format!(" ({trend})")).unwrap_or_default();
            let start = line().theirs(&place(zone)).ours(format!("{trend}: {}", count(zone.edits, "edit")));
            let by = start.list(" by ", zone.developers.iter().map(|name| self.name(name)));
            if zone.agents == 0 { by } else { by.ours(format!(", with {} agents in parallel", zone.agents)) }
        };
        let mut lines = at_most(MAX_ZONES, self.hot_zones.iter().map(zone));
        lines.extend((lines.is_empty() && says_none).then(|| line().ours("None.")));
        lines.extend(self.pairs.iter().map(|pair| {
            let [one, other] = pair.developers.each_ref().map(|name| self.name(name));
            let met = format!(" met in {}", count(pair.files.len(), "file"));
            line().theirs(one).ours(" and ").theirs(other).ours(met).list(": ", &pair.files)
        }));
        lines
    }

    fn stalled_lines(&self) -> Vec<Line> {
        let branches = self.stalled.branches.iter().map(|branch| {
            let (edits, idle) = (count(branch.edits, "edit"), count(branch.idle_days as usize, "day"));
            let start =
                line().theirs(&branch.branch).ours(format!(": unmerged and idle for {idle}, after {edits}"));
            start.list(" by ", branch.developers.iter().map(|name| self.name(name)))
        });
        let sessions = &self.stalled.sessions;
        let whose: BTreeSet<&str> = sessions.iter().map(|session| self.name(&session.developer)).collect();
        let fruitless = line().ours(format!("{} had a prompt and no edit", count(sessions.len(), "session")));
        branches.chain((!sessions.is_empty()).then(|| fruitless.list(": ", whose))).collect()
    }

    fn comparison_lines(&self) -> Vec<Line> {
        let Some(before) = &self.comparison else {
            let since = &self.period.known_since;
            let note = format!("No comparison: the room's history goes back only to {since:.10}.");
            return vec![line().ours(note)];
        };
        let change = before.edits_change_percent.map(|change| format!(" ({change:+}%)")).unwrap_or_default();
        let mut lines = vec![
            line().ours(format!("Edits: {}, from {}{change}", self.totals.edits, before.previous.edits)),
            line().ours(format!("People: {}, from {}", self.totals.people, before.previous.people)),
            line().ours(format!("Hot zones: {}, from {}", self.hot_zones.len(), before.previous_hot_zones)),
        ];
        let cooled = line().list("Cooled: ", before.cooled.iter().map(place));
        lines.extend((!before.cooled.is_empty()).then_some(cooled));
        lines
    }

    fn gaps(&self) -> Option<Line> {
        let why = if self.truncated {
            "Only the newest records were read"
        } else {
            "The room knows nothing earlier"
        };
        let note = format!("{why}, so these figures begin on {:.10}.", self.period.known_since);
        (!self.period.complete && self.totals.edits > 0).then(|| line().ours(note))
    }
}
