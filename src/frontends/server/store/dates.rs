//! Keeping a wrong clock from harming the logs.

use analysis::reckoning::{PROBATION, Reading, Reckoning, SLACK};
use anyhow::Result;
use serde_json::Value;

use super::Store;
use super::sql::{Row, params};

impl Store {
    /// Updates the server's estimate of the true time, or makes the first one. If the clock ran ahead and has
    /// been corrected, the records that were received meanwhile are redated to `now`.
    pub fn reckon(&self, last: Option<Reckoning>, now: Reading) -> Result<Reckoning> {
        let (reckoning, came_back) = match last {
            Some(last) => (last.at(now), now.wall < last.wall() - SLACK && !last.at(now).is_clock_behind()),
            None => {
                // The clock may have been wrong before this start too, so the latest records prove nothing.
                let doubted = now.wall - PROBATION;
                let known = self.newest_receipt(doubted)?.unwrap_or(doubted);
                // Records from the future mean that the clock is behind now, or was ahead before. In the second
                // case there are records before `now` and none shortly after it.
                let (before, soon) =
                    (self.newest_receipt(now.wall)?, self.newest_receipt(now.wall + PROBATION)?);
                (Reckoning::starting_from(known, now), before.is_some() && before == soon)
            }
        };
        if came_back {
            self.mend_dates(now.wall)?;
        }
        Ok(reckoning)
    }

    fn newest_receipt(&self, until: i64) -> Result<Option<i64>> {
        let sql = "SELECT received FROM records WHERE received <= $1 ORDER BY received DESC LIMIT 1";
        self.read(|db| db.number(sql, params![until]))
    }

    fn mend_dates(&self, now: i64) -> Result<()> {
        let sql = "SELECT room, seq, received, body FROM records WHERE received > $1";
        let row = |row: &mut Row| Ok((row.int()?, row.int()?, row.int()?, row.text()?));
        for (room, seq, received, body) in self.read(|db| db.all(sql, params![now + SLACK], row))? {
            let (lead, mut body) = (received - now, serde_json::from_str::<Value>(&body)?);
            for time in ["/ts", "/claim/created_ts", "/claim/expires_ts"] {
                if let Some(time) = body.pointer_mut(time) {
                    *time = time.as_i64().map(|time| time.saturating_sub(lead)).into();
                }
            }
            let sql = "UPDATE records SET ts = ts - $1, received = received - $1, body = $2
                       WHERE room = $3 AND seq = $4 AND received = $5";
            let body = body.to_string();
            self.writer.write(|db, _| db.run(sql, params![lead, body.as_str(), room, seq, received]))?;
        }
        Ok(())
    }
}
