//! Where people's work met. Edits come oldest first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Thresholds, developers, grouped};
use crate::collision::past::{Lives, Touch};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ZoneKind {
    File,
    Directory,
}

#[derive(Debug, Clone, Serialize)]
pub struct Zone {
    pub path: String,
    pub kind: ZoneKind,
    pub developers: Vec<String>,
    /// How many agents met another of the same person's in the file.
    pub agents: usize,
    pub edits: usize,
    pub last_ts: i64,
    /// `new` or `repeat`, where the period before is known.
    pub trend: Option<&'static str>,
}

/// Two people, and the files that both changed within the hot window.
#[derive(Debug, Serialize)]
pub struct Pair {
    pub developers: [String; 2],
    pub files: Vec<String>,
}

pub fn hot(touches: &[&Touch], lives: &Lives, limits: &Thresholds) -> Vec<Zone> {
    let zone = |kind, (path, inside): (&str, Vec<&Touch>)| {
        let (developers, edits) = (developers(&inside), inside.len());
        let met =
            if kind == ZoneKind::File { lives.meetings(&inside, limits.hot_window_ms) } else { Vec::new() };
        // One person's agents that met count as so many people.
        let alike = || met.iter().filter(|[a, b]| a.developer == b.developer).flatten();
        let agents = alike().filter_map(|it| Some((&it.developer, it.agent.as_ref()?)));
        let agents = BTreeSet::from_iter(agents.map(|(owner, it)| (owner, &it.session, &it.subagent))).len();
        let owners = BTreeSet::from_iter(alike().map(|it| &it.developer)).len();
        let is_hot = developers.len() - owners + agents >= limits.hot_min_devs
            && edits >= limits.hot_min_edits
            && (!met.is_empty()
                || (kind == ZoneKind::Directory && has_neighbours(&inside, limits.hot_window_ms)));
        let last_ts = inside.last().filter(|_| is_hot)?.ts;
        Some(Zone { path: path.to_owned(), kind, developers, agents, edits, last_ts, trend: None })
    };
    let files = grouped(touches, |touch| Some(&touch.path)).into_iter();
    let mut zones: Vec<Zone> = files.filter_map(|file| zone(ZoneKind::File, file)).collect();
    let taken: BTreeSet<String> =
        zones.iter().map(|file| crate::path::folder(&file.path).to_owned()).collect();
    let directories = grouped(touches, |touch| Some(touch.directory()).filter(|path| !path.is_empty()));
    let free = directories.into_iter().filter(|(path, _)| !taken.contains(*path));
    zones.extend(free.filter_map(|directory| zone(ZoneKind::Directory, directory)));
    zones.sort_by_key(|zone| Reverse((zone.developers.len(), zone.edits, zone.last_ts)));
    zones
}

/// Whether two people changed different files of one directory within `window`.
fn has_neighbours(touches: &[&Touch], window: i64) -> bool {
    // Each person's latest edits of two different files stand for all of theirs, which keeps a busy folder cheap.
    let mut latest: BTreeMap<&str, [&Touch; 2]> = BTreeMap::new();
    touches.iter().any(|&touch| {
        let [last, before] = latest.entry(&touch.developer).or_insert([touch; 2]);
        if last.path != touch.path {
            *before = *last;
        }
        *last = touch;
        latest.values().flatten().any(|other| {
            touch.ts - other.ts <= window && other.developer != touch.developer && other.path != touch.path
        })
    })
}

/// Gives each zone its trend, and returns the hottest of those that have cooled.
pub fn compare(zones: &mut [Zone], mut previous: Vec<Zone>) -> Vec<Zone> {
    for zone in zones {
        let was = previous.iter().position(|old| old.path == zone.path && old.kind == zone.kind);
        zone.trend = Some(was.map(|at| previous.remove(at)).map_or("new", |_| "repeat"));
    }
    previous.truncate(3);
    previous
}

pub fn pairs(touches: &[&Touch], lives: &Lives, limits: &Thresholds) -> Vec<Pair> {
    let mut met: BTreeMap<[&str; 2], BTreeSet<&str>> = BTreeMap::new();
    for (path, inside) in grouped(touches, |touch| Some(&touch.path)) {
        for meeting in lives.meetings(&inside, limits.hot_window_ms) {
            let [a, b] = meeting.map(|touch| touch.developer.as_str());
            if a != b {
                met.entry([a.min(b), a.max(b)]).or_default().insert(path);
            }
        }
    }
    let mut met: Vec<_> = met.into_iter().filter(|(_, files)| files.len() >= limits.pair_min_files).collect();
    met.sort_by_key(|(_, files)| Reverse(files.len()));
    let pair = |(names, files): ([&str; 2], BTreeSet<&str>)| Pair {
        developers: names.map(str::to_owned),
        files: files.into_iter().map(str::to_owned).collect(),
    };
    met.into_iter().take(4).map(pair).collect()
}
