//! What a run left behind, its figures, and all that is wrong with it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use super::conflicts::{Forecast, How, Judge, Pair, Warning, warnings_in};
use super::ledger::{Advice, Ledger};
use super::office::files_in;
use super::records::Logs;
use super::{leaver, processes};

/// A home may hold this much, and [`DISK_PER_RECORD`] for each record of the room.
const DISK_AT_REST: u64 = 8 << 20;
const DISK_PER_RECORD: u64 = 4 << 10;
/// A room's file once all its records have expired, when it holds only a fresh survey of the team's branches.
const EMPTY_ROOM: u64 = 1 << 20;

#[derive(Clone)]
pub struct Outcome {
    pub ledger: Ledger,
    pub logs: Logs,
    pub pairs: Vec<Pair>,
    /// What `agentmash check` said in every checkout, before their last fetch.
    pub forecasts: Vec<Forecast>,
    pub checked: BTreeSet<Warning>,
    pub container_errors: Vec<String>,
    /// What still worked for the member who was removed.
    pub ways_back: Vec<String>,
    /// The faults in the homes' logs, which is where a hook notes that it failed or ran out of time.
    pub faults: Vec<String>,
    /// Whether hooks are also held to their budgets by the soak's own clock.
    pub is_timed: bool,
    pub leftovers: Vec<String>,
    /// The largest room's file after its retention has passed.
    pub expired_room: u64,
}

/// The git locks and the processes in a world, beyond as many sync processes as it may have.
pub fn leftovers(root: &Path, most_syncs: usize) -> Vec<String> {
    let (syncs, others): (Vec<_>, Vec<_>) =
        processes::within(root).into_iter().partition(|process| process.is("--sync"));
    let processes =
        syncs.into_iter().skip(most_syncs).chain(others).map(|process| format!("process: {process:?}"));
    let files = files_in(root).into_iter().map(|(path, _)| path.display().to_string());
    let locks = files.filter(|path| path.contains(".git/") && path.ends_with(".lock"));
    processes.chain(locks.map(|path| format!("lock: {path}"))).collect()
}

impl Outcome {
    fn judge(&self) -> Judge<'_> {
        let told = self.ledger.advice.iter().flat_map(warnings_in).collect();
        Judge { ledger: &self.ledger, logs: &self.logs, told, checked: &self.checked }
    }

    fn warned(&self) -> BTreeMap<How, usize> {
        let (judge, mut warned) = (self.judge(), BTreeMap::new());
        self.pairs
            .iter()
            .flat_map(|pair| judge.verdict(pair))
            .for_each(|how| *warned.entry(how).or_default() += 1);
        warned
    }

    /// What every run must have had some of.
    fn activity(&self) -> [(&'static str, usize); 14] {
        let Ledger { edits, commits, counts, .. } = &self.ledger;
        [
            ("Edits", edits.len()),
            ("Commits", commits.len()),
            ("Rebases", counts.rebases),
            ("Squashes", self.ledger.squashes()),
            ("Refusals", counts.refusals),
            ("Hooks killed", counts.killed_hooks),
            ("Workers killed", counts.killed_workers),
            ("Sync processes killed", counts.killed_syncs),
            ("Server kills and restarts", counts.restarts),
            ("Containers rebuilt", counts.rebuilds),
            ("Members removed", counts.removals),
            (
                "Forecasts across machines that were held to git",
                self.judge().across_machines(&self.forecasts, &self.pairs).len(),
            ),
            ("Records", self.logs.server.len()),
            ("Conflicting pairs, for each file", self.pairs.len()),
        ]
    }

    /// Each begins with the name of its check.
    pub fn failures(&self) -> Vec<String> {
        let (ledger, judge) = (&self.ledger, self.judge());
        let mut found = [self.logs.differences(), self.logs.errors(ledger), self.leftovers.clone()].concat();
        let slow = ledger.hooks.iter().filter(|hook| self.is_timed && hook.took > hook.budget);
        found.extend(slow.map(|hook| format!("overrun: {hook:?}")));
        if ledger.peak_disk > DISK_AT_REST + DISK_PER_RECORD * self.logs.server.len() as u64 {
            found.push(format!("disk: a home held {} bytes", ledger.peak_disk));
        }
        if self.expired_room > EMPTY_ROOM {
            found.push(format!("disk: a room kept {} bytes after its records expired", self.expired_room));
        }
        found.extend(self.pairs.iter().filter_map(|pair| judge.verdict(pair).err()));
        found.extend(judge.false_alarms());
        found.extend(self.container_errors.iter().chain(&self.ways_back).cloned());
        found.extend(leaver::errors(&self.logs));
        for (forecast, git) in judge.across_machines(&self.forecasts, &self.pairs) {
            found.extend(
                (![git, "unknown"].contains(&forecast.1.as_str()))
                    .then(|| format!("wrong: {forecast:?}, but git says {git}")),
            );
        }

        let warned = self.warned();
        let in_time = [How::InTimeOnOneMachine, How::InTimeAcrossMachines]
            .map(|how| (how.describe(), warned.get(&how).copied().unwrap_or(0)));
        let missing = self.activity().into_iter().chain(in_time).filter(|(_, count)| *count == 0);
        found.extend(missing.map(|(what, _)| format!("empty: the run shows nothing without any of: {what}")));
        // On a busy machine there are hundreds of these, which would hide the rest.
        found.extend(ledger.misbehaved.iter().chain(&self.faults).map(|fault| format!("hook: {fault}")));
        found
    }

    pub fn figures(&self) -> String {
        let (ledger, judge) = (&self.ledger, self.judge());
        let mut table = "| Figure | Value |\n|---|--:|\n".to_owned();
        let mut row =
            |name: &str, value: &dyn std::fmt::Display| writeln!(table, "| {name} | {value} |").unwrap();
        self.activity().iter().for_each(|(name, count)| row(name, count));
        self.warned().iter().for_each(|(how, count)| row(&format!("Warned {}", how.describe()), count));
        row("Conflicts named to agents", &judge.told.len());
        row("False alarms", &judge.false_alarms().len());
        let unknown = ledger.advice.iter().filter(|advice| advice.text.contains("Forecast: unknown"));
        row(
            "Advisories that lead with an `unknown` forecast",
            &format!("{} of {}", unknown.clone().count(), ledger.advice.len()),
        );
        let is_before_sed = |advice: &&Advice| {
            let mut edits = ledger.edits.iter().filter(|edit| edit.is_opaque && edit.branch == advice.branch);
            edits.any(|edit| (edit.began..=edit.writing).contains(&advice.at))
        };
        row("Those that came before a `sed -i`", &unknown.filter(is_before_sed).count());
        let across = judge.across_machines(&self.forecasts, &self.pairs);
        row(
            "Forecasts across machines that were `unknown`",
            &across.iter().filter(|(it, _)| it.1 == "unknown").count(),
        );
        row("Rebases given up at a conflict", &ledger.counts.aborted_rebases);
        row("Edits with a killed hook", &ledger.edits.iter().filter(|edit| edit.has_killed_hook).count());
        let superseded = self.logs.server.iter().filter(|entry| self.logs.is_superseded(entry, ledger));
        row("Those also sent with no author", &superseded.count());
        let mut hooks: Vec<_> = ledger.hooks.iter().collect();
        hooks.sort_by_key(|hook| hook.took);
        let [median, high, slowest] = [50, 99, 100].map(|percent| hooks[(hooks.len() - 1) * percent / 100]);
        row("Hooks timed", &hooks.len());
        row(
            "Median hook, and 99th percentile",
            &format!("{} ms, {} ms", median.took.as_millis(), high.took.as_millis()),
        );
        row(&format!("Slowest hook ({})", slowest.what), &format!("{} ms", slowest.took.as_millis()));
        let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6);
        row("Most disk in one home", &megabytes(ledger.peak_disk));
        row("Longest write-ahead log", &megabytes(ledger.peak_wal));
        row("A room after its records expire", &megabytes(self.expired_room));
        table
    }
}
