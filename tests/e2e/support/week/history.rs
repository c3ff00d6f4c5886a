//! A mirror's commits and pull requests, and which of those were in flight together.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::support::World;

pub const WEEK: i64 = 7 * 86_400;
/// How long a branch counts by default, less a margin so that none grows too old while it is replayed.
pub const HORIZON: i64 = WEEK - 3600;
/// A pull request with more commits that trunk lacks is taken to be for another line.
const MOST_COMMITS: usize = 50;

/// A commit is known by its place in [`History::commits`], where parents come first.
pub struct Commit {
    pub id: String,
    pub tree: String,
    pub parents: Vec<usize>,
    pub time: i64,
    /// `Name <address>`.
    pub author: String,
    pub subject: String,
    authored: i64,
    /// The first place in [`History::trunk`] that holds it.
    arrival: Option<usize>,
}

impl Commit {
    /// What a rebase or a cherry-pick leaves as it was.
    fn identity(&self) -> (i64, &str) {
        (self.authored, &self.subject)
    }

    /// The pull request that it lands, by the subjects that GitHub gives to a squash and to a merge.
    fn lands(&self) -> Option<u32> {
        let squashed = || self.subject.strip_suffix(')')?.rsplit_once("(#").map(|(_, number)| number);
        let merged =
            self.subject.strip_prefix("Merge pull request #").and_then(|rest| rest.split(' ').next());
        merged.or_else(squashed)?.parse().ok()
    }
}

struct Pull {
    number: u32,
    /// The place in [`History::trunk`] that merged, squashed or rebased it.
    landing: Option<usize>,
    /// The commits of its final head that trunk lacked.
    own: BTreeSet<usize>,
    /// Each commit that was its tip, newest first, with the place in [`History::trunk`] that holds its base.
    versions: Vec<(usize, usize)>,
    is_stacked: bool,
}

/// A pull request to redo, and what a fetch would have brought while it was written.
pub struct Moment {
    pub number: u32,
    pub time: i64,
    pub tip: usize,
    /// The subject of its first commit.
    pub task: String,
    pub trunk: usize,
    /// The number and the tip of each other pull request.
    pub others: Vec<(u32, usize)>,
}

/// A person's pull request as it was in the end.
pub struct Finished {
    pub number: u32,
    pub tip: usize,
    pub fork: usize,
    /// Its commits, oldest first.
    pub own: Vec<usize>,
    /// The commit of trunk that took it in.
    pub landing: Option<usize>,
}

pub struct History {
    pub objects: PathBuf,
    pub commits: Vec<Commit>,
    /// The default branch's first parents, oldest first.
    trunk: Vec<usize>,
    /// Those that are for trunk.
    pulls: Vec<Pull>,
}

impl History {
    pub fn read(mirror: &Path) -> Self {
        let world = World::new();
        let ask = |args: &str| world.sh(mirror, &format!("GIT_NO_LAZY_FETCH=1 git {args}"));
        let log =
            ask("log --topo-order --reverse --format='%H%x00%T%x00%P%x00%ct%x00%at%x00%an <%ae>%x00%s' \
             HEAD --branches --glob='refs/pull/*/head'");
        let (mut places, mut commits) = (HashMap::new(), Vec::new());
        for line in log.lines() {
            let [id, tree, parents, time, authored, author, subject] =
                line.split('\0').collect::<Vec<_>>()[..]
            else {
                panic!("{line}")
            };
            places.insert(id, commits.len());
            commits.push(Commit {
                id: id.to_owned(),
                tree: tree.to_owned(),
                parents: parents.split_whitespace().map(|parent| places[parent]).collect(),
                time: time.parse().unwrap_or(0),
                author: author.to_owned(),
                subject: subject.to_owned(),
                authored: authored.parse().unwrap_or(0),
                arrival: None,
            });
        }
        let head = places[&*ask("rev-parse HEAD")];
        let objects = ask("rev-parse --path-format=absolute --git-path objects").into();
        let mut history = Self { objects, commits, trunk: Vec::new(), pulls: Vec::new() };
        history.trunk = history.first_parents(head).collect();
        history.trunk.reverse();
        history.note_arrivals();

        let heads = ask("for-each-ref --format='%(refname:lstrip=2) %(objectname)' 'refs/pull/*/head'");
        let heads = heads.lines().map(|line| line.split_once("/head ").unwrap());
        let heads: Vec<_> = heads.map(|(number, id)| (number.parse().unwrap(), places[id])).collect();
        let tags = ask("for-each-ref --format='%(objectname) %(*objectname)' refs/tags");
        let tagged = tags.split_whitespace().filter_map(|id| places.get(id).copied()).collect();
        history.pulls = history.pulls_for_trunk(&heads, &tagged);
        history
    }

    fn first_parents(&self, tip: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tip), |&at| self.commits[at].parents.first().copied())
    }

    fn note_arrivals(&mut self) {
        for (place, &tip) in self.trunk.iter().enumerate() {
            let mut waiting = vec![tip];
            while let Some(commit) = waiting.pop().map(|at| &mut self.commits[at]) {
                if commit.arrival.is_none() {
                    commit.arrival = Some(place);
                    waiting.extend(&commit.parents);
                }
            }
        }
    }

    /// The commits of `tip` that trunk lacked before `landing`, and the newest place in trunk that they build on.
    fn work(&self, tip: usize, landing: Option<usize>) -> Option<(BTreeSet<usize>, usize)> {
        let (mut own, mut fork, mut waiting) = (BTreeSet::new(), None, vec![tip]);
        while let Some(at) = waiting.pop() {
            match self.commits[at].arrival.filter(|&place| landing.is_none_or(|landing| place < landing)) {
                Some(place) => fork = fork.max(Some(place)),
                None if own.len() > MOST_COMMITS => return None,
                None if own.insert(at) => waiting.extend(&self.commits[at].parents),
                None => (),
            }
        }
        Some((own, fork?))
    }

    fn pulls_for_trunk(&self, heads: &[(u32, usize)], tagged: &HashSet<usize>) -> Vec<Pull> {
        let (numbers, tips): (HashSet<u32>, HashSet<usize>) = heads.iter().copied().unzip();
        let (mut by_number, mut by_identity) = (HashMap::new(), HashMap::new());
        for commit in &self.commits {
            if let Some(number) = commit.lands() {
                let landing = by_number.entry(number).or_insert(commit.arrival);
                *landing = landing.or(commit.arrival);
            }
            if let Some(place) = commit.arrival {
                by_identity.entry(commit.identity()).or_insert(place);
            }
        }
        let pull = |&(number, head): &(u32, usize)| {
            let (tip, named) = (&self.commits[head], by_number.get(&number).copied());
            let rebased = by_identity.get(&tip.identity()).copied();
            let landing = [tip.arrival, named.flatten(), rebased].into_iter().flatten().min();
            let (own, _) = self.work(head, landing)?;
            // A mirror does not say what a pull request was for. Another line shows by its releases and landings.
            let is_of_a_line = |at: &usize| {
                let lands = self.commits[*at].lands().filter(|other| *other != number);
                self.commits[*at].arrival.is_none()
                    && (tagged.contains(at) || lands.is_some_and(|other| numbers.contains(&other)))
            };
            if (named.is_some() && landing.is_none()) || own.iter().any(is_of_a_line) {
                return None;
            }
            let versions = self.first_parents(head).take_while(|at| own.contains(at));
            let versions = versions.filter_map(|at| Some((at, self.work(at, landing)?.1))).collect();
            let is_stacked = own.iter().any(|at| *at != head && tips.contains(at));
            Some(Pull { number, landing, own, versions, is_stacked })
        };
        heads.iter().filter_map(pull).collect()
    }

    /// Those that got their last commit in trunk's last `weeks`, in that order, and each two of them that were in
    /// flight together and have no commit in common.
    pub fn contemporaries(&self, weeks: i64) -> (Vec<Finished>, Vec<[usize; 2]>) {
        let time = |at: usize| self.commits[at].time;
        let start = time(*self.trunk.last().unwrap()) - weeks * WEEK;
        let finished = |pull: &Pull| {
            let (tip, _) = *pull.versions.first()?;
            // Where trunk was once fast-forwarded to another line, the merge base is not among its first parents.
            let parents = pull.own.iter().flat_map(|&at| &self.commits[at].parents);
            let fork = *parents.filter(|at| !pull.own.contains(at)).max()?;
            let (own, landing) = (pull.own.iter().copied().collect(), pull.landing.map(|at| self.trunk[at]));
            // One that has other pull requests' landings was for a line that trunk has taken in since.
            let lands =
                |at: &usize| self.commits[*at].lands().filter(|_| self.commits[*at].arrival.is_some());
            let is_for_trunk = pull.own.iter().filter_map(lands).all(|number| number == pull.number);
            (is_for_trunk && time(tip) >= start && !self.commits[tip].author.contains("[bot]"))
                .then_some(Finished { number: pull.number, tip, fork, own, landing })
        };
        let mut pulls: Vec<Finished> = self.pulls.iter().filter_map(finished).collect();
        pulls.sort_by_key(|pull| time(pull.tip));
        let identities = |pull: &Finished| pull.own.iter().map(|&at| self.commits[at].identity()).collect();
        let identities: Vec<HashSet<_>> = pulls.iter().map(identities).collect();
        let mut pairs = Vec::new();
        for (later, now) in pulls.iter().map(|pull| time(pull.tip)).enumerate() {
            let recent = (0..later).rev().take_while(|&at| time(pulls[at].tip) > now - HORIZON);
            let open = recent.filter(|&at| pulls[at].landing.is_none_or(|landing| time(landing) > now));
            pairs.extend(
                open.filter(|&at| identities[at].is_disjoint(&identities[later])).map(|at| [at, later]),
            );
        }
        (pulls, pairs)
    }

    /// The Monday of the week in which most pull requests got their last commit, in trunk's last year.
    pub fn busiest_week(&self) -> i64 {
        const A_MONDAY: i64 = 4 * 86_400;
        let end = self.commits[*self.trunk.last().unwrap()].time;
        let last_commits =
            self.pulls.iter().filter_map(|pull| Some(self.commits[pull.versions.first()?.0].time));
        let mut counts = HashMap::<i64, usize>::new();
        for time in last_commits.filter(|time| *time > end - 52 * WEEK) {
            *counts.entry(time - (time - A_MONDAY) % WEEK).or_default() += 1;
        }
        let busiest = counts.into_iter().max_by_key(|&(monday, count)| (count, monday));
        busiest.expect("the repository has no recent pull request under refs/pull/*/head").0
    }

    /// One for each person's pull request that got a commit in the week from `start`, and is not built on another.
    pub fn moments(&self, start: i64) -> Vec<Moment> {
        let newest = |pull: &Pull, trunk: usize| {
            let fits = |&(at, fork): &(usize, usize)| self.commits[at].time < start + WEEK && fork <= trunk;
            pull.versions.iter().copied().find(fits)
        };
        let identities =
            |pull: &Pull| -> HashSet<_> { pull.own.iter().map(|&at| self.commits[at].identity()).collect() };
        let moment = |pull: &Pull| {
            let (tip, fork) = newest(pull, usize::MAX)?;
            let Commit { time, ref author, .. } = self.commits[tip];
            if time < start || pull.is_stacked || author.contains("[bot]") {
                return None;
            }
            let before_landing = &self.trunk[..pull.landing.unwrap_or(self.trunk.len())];
            let trunk = before_landing.iter().rposition(|&at| self.commits[at].time <= time)?.max(fork);
            let ours = identities(pull);
            let in_flight = |other: &Pull| {
                let (tip, _) = newest(other, trunk)?;
                let counts = self.commits[tip].time > time - HORIZON
                    && other.landing.is_none_or(|landing| landing > trunk)
                    && identities(other).is_disjoint(&ours);
                counts.then_some((other.number, tip))
            };
            Some(Moment {
                number: pull.number,
                time,
                tip,
                task: self.commits[pull.versions.last()?.0].subject.clone(),
                trunk: self.trunk[trunk],
                others: self.pulls.iter().filter_map(in_flight).collect(),
            })
        };
        self.pulls.iter().filter_map(moment).collect()
    }
}
