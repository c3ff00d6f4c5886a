//! The primitives, answered by the git program.

use std::cell::Cell;

use analysis::scan;
use gix::ObjectId;

use super::Changed;
use super::library::MAX_COMPARED;
use super::reflog::{MAX_MOVES, Move};
use super::source::{Detail, Node, Pair, Source};
use crate::{Error, Git, Result, object_id};

/// Each run of git reads twice as many commits ahead as the last, between these bounds.
const FIRST_PAGE: usize = 128;
const MAX_PAGE: usize = 8192;

pub struct Program {
    git: Box<dyn Fn() -> Git>,
    page: Cell<usize>,
}

impl Program {
    pub fn new(git: impl Fn() -> Git + 'static) -> Self {
        Self { git: Box::new(git), page: Cell::new(FIRST_PAGE) }
    }

    fn git(&self) -> Git {
        (self.git)()
    }
}

impl Source for Program {
    fn commits(&self, tips: &[ObjectId], hidden: &[ObjectId]) -> Result<Vec<Node>> {
        let hiding = hidden.iter().map(|id| format!("^{id}\n"));
        let input: String = tips.iter().map(|id| format!("{id}\n")).chain(hiding).collect();
        let run = |extent: Option<String>| {
            let git = self.git().args(["rev-list", "--timestamp", "--parents"]).args(extent);
            git.args(["--stdin"]).input(input.as_str()).text()
        };
        let page = self.page.replace(MAX_PAGE.min(self.page.get() * 2));
        let extent = hidden.is_empty().then(|| format!("--max-count={page}"));
        // A fetch that was cut short leaves commits without their parents, and git will not walk those.
        let listing = run(extent).or_else(|_| run(Some("--no-walk".to_owned())))?;
        let node = |line: &str| {
            let mut words = line.split(' ');
            let (time, id) = (words.next()?.parse().ok()?, object_id(words.next()?)?);
            Some(Node { id, time, parents: words.filter_map(object_id).collect() })
        };
        Ok(listing.lines().filter_map(node).collect())
    }

    fn diff_trees(&self, pairs: &[Pair], detail: Detail) -> Result<Vec<Option<Vec<Changed>>>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let line = |(base, tip): &Pair| base.map_or(format!("{tip}\n"), |base| format!("{tip} {base}\n"));
        let run = |options: &[&str]| {
            // Git counts no lines of a larger file, which for one of 50 MB would take most of a gigabyte.
            let git = self.git().args(["-c", &format!("core.bigFileThreshold={MAX_COMPARED}")]);
            let git = git.args(["diff-tree", "--stdin", "-r", "-z", "--raw", "--root", "--always"]);
            git.args(["--no-abbrev", "--no-ext-diff", "--no-textconv"])
                .args((detail > Detail::Entries).then_some("--ignore-submodules=all"))
                .args(options)
                .input(pairs.iter().map(line).collect::<String>())
                .bytes()
        };
        // A partial clone may lack the blobs that likeness and counts are worked out from.
        let by_ids = |_| run(&["-M100%"]).or_else(|_| run(&["--no-renames"]));
        let lists = parse_changes(&match detail {
            Detail::Entries | Detail::Files => run(&["--no-renames"]),
            Detail::Renames => run(&["-M"]).or_else(by_ids),
            Detail::Counts => run(&["-M", "--numstat"]).or_else(by_ids),
        }?);
        if lists.len() != pairs.len() {
            let message = format!("git diff-tree answered for {} of {} commits", lists.len(), pairs.len());
            return Err(Error::Repository { path: self.git().dir().to_owned(), message });
        }
        Ok(lists.into_iter().map(Some).collect())
    }

    fn reflog(&self, name: &str) -> Result<Vec<Move>> {
        let git = self.git().args(["log", "--walk-reflogs", "--no-show-signature", "--date=unix"]);
        let git = git.args(["--format=%H %gd %gs%x00%s", &format!("--max-count={MAX_MOVES}"), name, "--"]);
        let parse = |line: &str| {
            let (id, rest) = line.split_once(' ')?;
            let (time, message) = rest.split_once("@{")?.1.split_once('}')?;
            let (message, subject) = message.split_once('\0')?;
            let (message, subject) = (message.trim().to_owned(), subject.to_owned());
            Some(Move { to: object_id(id)?, time: time.parse().ok()?, message, subject })
        };
        // Git fails for a ref that has no commit yet.
        Ok(git.text().unwrap_or_default().lines().filter_map(parse).collect())
    }

    /// Only plumbing is run, since a person's settings for `git log` would change what has to be parsed.
    fn log(&self, tip: ObjectId, since: i64) -> Result<Vec<scan::Commit>> {
        let format = "--format=%x00%H%x00%P%x00%at%x00%aN%x00%aE%x00%cN%x00%cE%x00%B%x00";
        let (age, tip) = (format!("--max-age={since}"), tip.to_string());
        let listing = self.git().args(["rev-list", "--encoding=UTF-8", format, &age, &tip, "--"]).text()?;
        let fields: Vec<&str> = listing.split('\0').collect();
        let read =
            |&[_, id, parents, time, name, email, committer, address, message]: &[&str; 9]| scan::Commit {
                id: id.to_owned(),
                parents: parents.split_whitespace().map(str::to_owned).collect(),
                ts: time.parse::<i64>().unwrap_or(0).saturating_mul(1000),
                author_name: name.to_owned(),
                author_email: email.to_owned(),
                committer_name: committer.to_owned(),
                committer_email: address.to_owned(),
                message: message.to_owned(),
                ..scan::Commit::default()
            };
        Ok(fields.as_chunks().0.iter().map(read).collect())
    }
}

/// Each commit's id is followed by its raw entries, then by their counts in the same order.
fn parse_changes(output: &[u8]) -> Vec<Vec<Changed>> {
    let mut fields = output.split(|&byte| byte == 0).map(String::from_utf8_lossy);
    let mut lists: Vec<Vec<Changed>> = Vec::new();
    let mut counted = 0;
    while let Some(field) = fields.next() {
        let mut path = || fields.next().unwrap_or_default().into_owned();
        if let (Some(raw), Some(list)) = (field.strip_prefix(':'), lists.last_mut()) {
            let words: Vec<&str> = raw.split(' ').collect();
            let id = |at: usize| words.get(at).and_then(|hex| object_id(hex)).filter(|id| !id.is_null());
            let from = words.get(4).is_some_and(|status| status.starts_with('R')).then(&mut path);
            list.push(Changed { path: path(), from, old: id(2), new: id(3), counts: None });
        } else if let [added, removed, name] = field.splitn(3, '\t').collect::<Vec<_>>()[..] {
            if name.is_empty() {
                let _both_paths = (path(), path());
            }
            if let Some(entry) = lists.last_mut().and_then(|list| list.get_mut(counted)) {
                entry.counts = added.parse().ok().zip(removed.parse().ok());
            }
            counted += 1;
        } else if object_id(&field).is_some() {
            lists.push(Vec::new());
            counted = 0;
        }
    }
    lists
}
