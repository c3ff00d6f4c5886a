//! Reading a long history in bulk, and replaying its merges.
//!
//! Only plumbing is run, since a person's settings for `git log` would change what has to be parsed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use analysis::scan::Commit;

use crate::hooks::Version;
use crate::merge::Merge;
use crate::{Error, Git, Result};

/// Enough commits for one git to be worth starting, and few enough to share out and to show progress.
const BATCH: usize = 1000;
const MAX_THREADS: usize = 8;

/// Is told how many are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// The history of a repository, which may be bare.
pub struct HistoryScan {
    dir: PathBuf,
    objects: PathBuf,
    pub is_shallow: bool,
}

impl HistoryScan {
    pub fn containing(dir: &Path) -> Result<Self> {
        let asked = ["rev-parse", "--is-shallow-repository", "--git-path", "objects", "--show-cdup"];
        let answer = Git::at(dir).args(asked).text()?;
        let mut lines = answer.lines();
        let mut next = || lines.next().unwrap_or_default();
        Ok(Self { is_shallow: next() == "true", objects: dir.join(next()), dir: dir.join(next()) })
    }

    /// An older git knows no other way to keep a partial clone from fetching what it lacks.
    fn git(&self) -> Git {
        Git::at(&self.dir).args(["-c", "protocol.allow=never"])
    }

    pub fn commit_named(&self, name: &str) -> Result<Option<String>> {
        Ok(self.git().commit_named(name)?.map(|id| id.to_string()))
    }

    /// What `tip` gained since `since`, beginning with the tip, and the files of all but the merges.
    pub fn commits(&self, tip: &str, since: i64, progress: Progress<'_>) -> Result<Vec<Commit>> {
        let format = "--format=%x00%H%x00%P%x00%at%x00%aN%x00%aE%x00%cN%x00%cE%x00%B%x00";
        let age = format!("--max-age={}", since.max(0) / 1000);
        let listing = self.git().args(["rev-list", "--encoding=UTF-8", format, &age, tip, "--"]).text()?;
        let fields: Vec<&str> = listing.split('\0').collect();
        let read = |&[_, id, parents, time, name, email, committer, address, message]: &[&str; 9]| Commit {
            id: id.to_owned(),
            parents: parents.split_whitespace().map(str::to_owned).collect(),
            ts: time.parse::<i64>().unwrap_or(0).saturating_mul(1000),
            author_name: name.to_owned(),
            author_email: email.to_owned(),
            committer_name: committer.to_owned(),
            committer_email: address.to_owned(),
            message: message.to_owned(),
            ..Commit::default()
        };
        let mut commits: Vec<Commit> = fields.as_chunks().0.iter().map(read).collect();
        in_batches(&mut commits, BATCH, progress, |batch| self.add_files(batch))?;
        Ok(commits)
    }

    fn add_files(&self, commits: &mut [Commit]) -> Result<()> {
        // The oldest commits of a shallow clone would seem to add every file.
        let wanted = commits.iter().filter(|commit| match commit.parents.len() {
            0 => !self.is_shallow,
            parents => parents == 1,
        });
        let ids: String = wanted.flat_map(|commit| [&*commit.id, "\n"]).collect();
        let asked = ["diff-tree", "--stdin", "-r", "-z", "--raw", "--root", "--no-renames"];
        let listing = self.git().args(asked).input(ids).text()?;
        let mut files: HashMap<&str, Vec<String>> = HashMap::new();
        let (mut fields, mut id) = (listing.split('\0'), "");
        while let Some(field) = fields.next() {
            match field.starts_with(':') {
                true => files.entry(id).or_default().extend(fields.next().map(str::to_owned)),
                false => id = field,
            }
        }
        for commit in commits {
            commit.files = files.remove(&*commit.id).unwrap_or_default();
        }
        Ok(())
    }

    /// Those of `paths` that the attributes at `tip` mark as `linguist-generated`.
    pub fn generated(&self, tip: &str, paths: &HashSet<&str>) -> Result<HashSet<String>> {
        let input: String = paths.iter().flat_map(|path| [*path, "\0"]).collect();
        let ask = |source: &[&str]| {
            let git = self.git().args(["check-attr", "--stdin", "-z"]).args(source);
            git.args(["linguist-generated"]).input(input.as_str()).text()
        };
        // Before 2.40, git can read attributes only from the working tree.
        let answer = ask(&["--source", tip]).or_else(|_| ask(&[]))?;
        let fields: Vec<&str> = answer.split('\0').collect();
        let marked = fields.as_chunks().0.iter().filter(|[_, _, value]| matches!(*value, "set" | "true"));
        Ok(marked.map(|[path, ..]| (*path).to_owned()).collect())
    }

    pub fn can_replay(&self) -> Result<bool> {
        Ok(Version::current(&self.dir)?.has_merge_tree())
    }

    /// Merges the two parents of each merge again. New objects go to a temporary folder. A merge whose objects or
    /// common history are missing is left as it was.
    pub fn replay(&self, commits: &mut [Commit], progress: Progress<'_>) -> Result<()> {
        let scratch = tempfile::tempdir().map_err(Error::io(std::env::temp_dir()))?;
        let mut merges: Vec<&mut Commit> =
            commits.iter_mut().filter(|commit| commit.parents.len() == 2).collect();
        in_batches(&mut merges, 1, progress, |batch| {
            for merge in batch {
                let git = self.git().objects_in(scratch.path(), &self.objects);
                merge.conflicts = match git.merge(&merge.parents[0], &merge.parents[1]) {
                    Ok(Some(Merge::Tree(_))) => Some(Vec::new()),
                    Ok(Some(Merge::Conflicts(paths))) => Some(paths),
                    Ok(None) | Err(Error::Failed { .. }) => None,
                    Err(error) => return Err(error),
                };
            }
            Ok(())
        })
    }
}

/// Shares `items` out among the processor's cores.
fn in_batches<T: Send>(
    items: &mut [T],
    size: usize,
    progress: Progress<'_>,
    work: impl Fn(&mut [T]) -> Result<()> + Sync,
) -> Result<()> {
    let (total, done) = (items.len(), AtomicUsize::new(0));
    let batches = Mutex::new(items.chunks_mut(size));
    let next = || batches.lock().ok()?.next();
    let worker = || {
        while let Some(batch) = next() {
            work(batch)?;
            progress(done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len(), total);
        }
        Ok(())
    };
    progress(0, total);
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
