//! A team's day in miniature, while processes are killed under it. docs/internals/soak.md has the method.

mod agent;
mod code;
pub mod conflicts;
mod container;
mod desk;
mod dialect;
mod leaver;
pub mod ledger;
mod office;
pub mod outcome;
mod processes;
mod records;
pub mod shared;

use std::fs;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use fastrand::Rng;

use agent::Agent;
use container::Container;
use desk::Desk;
use leaver::Leaver;
use office::Office;
use outcome::{Outcome, leftovers};
use records::Logs;

/// How many work at once where the clock does not pace them.
const AT_ONCE: usize = 3;

pub struct Plan {
    /// Fixes what everyone chooses to do. How their processes interleave is up to the system.
    pub seed: u64,
    pub length: Length,
}

#[allow(dead_code, reason = "the test and the benchmark each use one")]
#[derive(Debug, Clone, Copy)]
pub enum Length {
    /// Everyone takes this many steps.
    Steps(u64),
    /// Everyone works at once, at a real agent's pace, and with the default budgets.
    Seconds(u64),
}

/// A number from `AGENTMASH_SOAK_<name>`.
pub fn asked(name: &str, default: u64) -> u64 {
    let name = format!("AGENTMASH_SOAK_{name}");
    std::env::var(&name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} takes a number")))
}

impl Plan {
    fn is_paced_by_steps(&self) -> bool {
        matches!(self.length, Length::Steps(_))
    }

    fn steps_between_outages(&self) -> usize {
        if self.is_paced_by_steps() { 60 } else { 200 }
    }

    /// Prints the figures, and panics if a check fails. The homes are then kept.
    pub fn run(&self) -> Outcome {
        println!("Soak with AGENTMASH_SOAK_SEED={}, for {:?}\n", self.seed, self.length);
        let mut office = Office::open(self);
        let outcome = self.live_through(&office);
        println!("{}", outcome.figures());
        let failures = outcome.failures();
        if !failures.is_empty() {
            let records: String =
                outcome.logs.server.iter().map(|entry| format!("{}\n", entry.body)).collect();
            fs::write(office.hub.root.join("records.jsonl"), records).unwrap();
            fs::write(office.hub.root.join("journal.txt"), &outcome.ledger.journal).unwrap();
            let worlds = std::iter::once(&mut office.hub).chain(&mut office.homes);
            let kept: Vec<_> = worlds.map(|world| world.keep().display().to_string()).collect();
            panic!(
                "{}\n\n{} failures with AGENTMASH_SOAK_SEED={}. See journal.txt and records.jsonl in {}, and the homes in {}",
                failures[..failures.len().min(40)].join("\n"),
                failures.len(),
                self.seed,
                kept[0],
                kept[1..].join(", ")
            );
        }
        outcome
    }

    fn live_through(&self, office: &Office) -> Outcome {
        let mut random = Rng::with_seed(self.seed);
        let desks = &mut desk::furnish(office, &mut random)[..];
        each(desks, AT_ONCE, |desk| desk.take_up_work(0));
        let container = Container::start(office);
        let leaver = Leaver::join(office);
        let (container, ways_back) = match self.length {
            Length::Steps(steps) => {
                let mut take = |steps| {
                    for _ in 0..steps {
                        random.shuffle(desks);
                        each(desks, AT_ONCE, Desk::step);
                    }
                };
                take(steps / 2);
                let halfway = (container.rebuild(office), leaver.remove(office));
                take(steps - steps / 2);
                halfway
            }
            Length::Seconds(seconds) => std::thread::scope(|scope| {
                let (started, leaver) = (Instant::now(), &leaver);
                let rebuilt = scope.spawn(move || {
                    std::thread::sleep(Duration::from_secs(seconds / 2));
                    (container.rebuild(office), leaver.remove(office))
                });
                each(desks, desks.len(), |desk| {
                    while desk.think(started, seconds) {
                        desk.step();
                    }
                });
                rebuilt.join().unwrap()
            }),
        };
        container.vanish();
        leaver.vanish();

        office.end_outage();
        office.ledger().note("everyone", "commits and fetches, and nothing more is killed");
        each(desks, AT_ONCE, Desk::finish);
        settle(office);
        let forecasts = Mutex::new(Vec::new());
        each(desks, AT_ONCE, |desk| {
            let found = conflicts::forecasts_at(desk);
            forecasts.lock().unwrap().extend(found);
        });
        let forecasts = forecasts.into_inner().unwrap();
        each(desks, AT_ONCE, Desk::wind_down);
        settle(office);
        let pairs = conflicts::pairs(office, desks);
        office.ledger().note("everyone", "comes back to their files");
        each(desks, AT_ONCE, |desk| {
            desk.revisit();
            desk.agent.iter_mut().for_each(Agent::end);
        });
        let people = desks.iter().filter(|desk| desk.agent.is_none());
        let checked = people.flat_map(conflicts::checked_by).collect();
        let container_errors = container::errors(&office.homes[0]);
        let logs = settle(office);
        office.homes.iter().for_each(|home| office.measure_disk(home));
        let log: String = office.homes.iter().map(|home| home.log()).collect();
        let faults =
            log.lines().filter(|line| line.contains(r#""kind":"fault""#)).map(str::to_owned).collect();
        let (leftovers, expired_room) = close(office);
        let (ledger, is_timed) = (office.ledger().clone(), !self.is_paced_by_steps());
        Outcome {
            ledger,
            logs,
            pairs,
            forecasts,
            checked,
            container_errors,
            ways_back,
            faults,
            is_timed,
            leftovers,
            expired_room,
        }
    }
}

fn each<'a>(desks: &mut [Desk<'a>], at_once: usize, work: impl Fn(&mut Desk<'a>) + Sync) {
    let waiting = Mutex::new(desks.iter_mut());
    let next = || waiting.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..at_once {
            scope.spawn(|| std::iter::from_fn(next).for_each(&work));
        }
    });
}

/// Tries until there is nothing to complain of, or for longer than any retry of a sync process takes.
fn patiently<T>(mut look: impl FnMut() -> T, is_good: impl Fn(&T) -> bool) -> T {
    let started = Instant::now();
    loop {
        let found = look();
        if is_good(&found) || started.elapsed() > Duration::from_secs(60) {
            return found;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Waits for the workers to end and for the sync processes to catch up. It runs no command that would help them.
fn settle(office: &Office) -> Logs {
    patiently(|| office.homes.iter().flat_map(|home| leftovers(&home.root, 1)).count(), |left| *left == 0);
    patiently(|| Logs::read(office), |logs| logs.differences().is_empty())
}

/// Lets the records expire and leaves the room. Gives what is left behind, and the size of the largest room.
fn close(office: &Office) -> (Vec<String>, u64) {
    let (mut left, mut largest) = (Vec::new(), 0);
    for home in &office.homes {
        left.extend(leftovers(&home.root, 1));
        if left.is_empty() {
            let shop = home.root.join("shop");
            home.age(15 * 24 * 60);
            home.status(&shop);
            let room = home.room();
            let pragma = |name| room.pragma_query_value(None, name, |row| row.get::<_, u32>(0)).unwrap();
            largest = largest.max(u64::from(pragma("page_count")) * u64::from(pragma("page_size")));
            // The sync process would stay for a quarter of an hour, unless it is left with no room to follow.
            home.agentmash(&shop, &["leave"]).ok();
            left.extend(patiently(|| leftovers(&home.root, 0), Vec::is_empty));
        }
    }
    (left, largest)
}
