//! Keeping a wrong clock from harming the room: which time to prune by, and dates that it left in the future.

use analysis::reckoning::{Reckoning, SLACK};
use anyhow::Result;

use super::Room;
use crate::base::clock;
use crate::base::settings::Settings;

const RECKONING: &str = "reckoning";

/// Where each table keeps times: its columns, and the fields of its `body`.
const TIMES: [(&str, &[&str], &[&str]); 11] = [
    ("records", &["ts", "stored"], &["ts", "claim.created_ts"]),
    ("actors", &["ts"], &["began", "stopped", "reported", "heads_up_at", "started[0]"]),
    ("commands", &["ts", "ended"], &["author.ts"]),
    ("intents", &["ts"], &["record.ts"]),
    ("checkouts", &[], &["since", "compared"]),
    ("past_edits", &["ts"], &[]),
    ("views", &["ts"], &[]),
    ("told", &["ts"], &[]),
    ("footprints", &["ts"], &[]),
    ("memos", &["ts"], &[]),
    ("symbols", &["ts"], &[]),
];

impl Room {
    /// The horizon for what a survey stores, which must still be there if the clock turns out to be ahead.
    pub fn kept_since(&self, settings: &Settings) -> Result<i64> {
        Ok(self.trusted_time()? - settings.memory())
    }

    fn reckoning(&self) -> Result<Reckoning> {
        let now = clock::reading();
        if let Some(last) = self.cached::<Reckoning>(RECKONING)? {
            return Ok(last.at(now));
        }
        let first = || self.value("SELECT stored FROM records ORDER BY seq LIMIT 1", []);
        let known = self.meta("pruned")?.map_or_else(first, |pruned| Ok(Some(pruned)))?;
        Ok(Reckoning::starting_from(known.unwrap_or(now.wall), now))
    }

    /// The present, as far as it may be trusted with deleting things.
    pub fn trusted_time(&self) -> Result<i64> {
        Ok(self.reckoning()?.trusted())
    }

    /// The same, noting what the clock says, so that it is believed once it has kept to that for long enough.
    pub fn reckon(&self) -> Result<i64> {
        self.write(|| {
            let reckoning = self.reckoning()?;
            self.set_meta(RECKONING, &reckoning).map(|()| reckoning.trusted())
        })
    }

    /// The latest time that the room has been given, if that is still to come by a clock that seems right.
    fn future_date(&self, now: i64) -> Result<Option<i64>> {
        let newest = self.value::<i64>("SELECT max(ts) FROM records", [])?;
        let latest = newest.max(self.cached::<Reckoning>(RECKONING)?.map(|last| last.wall()));
        match latest.filter(|latest| *latest > now + SLACK) {
            Some(_) if self.reckoning()?.is_clock_behind() => Ok(None),
            found => Ok(found),
        }
    }

    /// Moves what was dated while the clock was ahead into the past. It keeps its order, and stays after the rest.
    pub fn mend_dates(&self) -> Result<()> {
        if self.future_date(clock::now())?.is_none() {
            return Ok(());
        }
        self.write(|| {
            let now = clock::now();
            let Some(latest) = self.future_date(now)? else { return Ok(()) };
            let last_sound = self.value("SELECT max(ts) FROM records WHERE ts <= ?", [now])?.unwrap_or(0_i64);
            let (limit, lead) = (now + SLACK, latest - now);
            let mended = |time: &str| format!("min(max({time} - {lead}, {last_sound}), {now})");
            // A claim's end is rightly in the future, and moves with the record that made it.
            let expiry = format!(
                "UPDATE records SET body = json_set(body, '$.claim.expires_ts', (body ->> '$.claim.expires_ts') - ts + {})
                 WHERE kind = 'claim' AND ts > {limit}",
                mended("ts")
            );
            let mut statements = vec![expiry];
            for (table, columns, fields) in TIMES {
                statements.extend(fields.iter().map(|field| {
                    let time = format!("(body ->> '$.{field}')");
                    let set = format!("body = json_set(body, '$.{field}', {})", mended(&time));
                    format!("UPDATE {table} SET {set} WHERE json_valid(body) AND {time} > {limit}")
                }));
                statements.extend(columns.iter().map(|column| {
                    format!("UPDATE OR REPLACE {table} SET {column} = {} WHERE {column} > {limit}", mended(column))
                }));
            }
            // A file is compared again only if it was written after its snapshot, so these get the earliest date.
            statements.push(format!("UPDATE snapshots SET ts = {last_sound} WHERE ts > {limit}"));
            statements.iter().try_for_each(|sql| self.run(sql, []))?;
            self.reckon().map(drop)
        })
    }
}
