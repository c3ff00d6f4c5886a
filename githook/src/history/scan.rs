//! Reading a long history in bulk, and replaying its merges.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use analysis::scan::Commit;

use super::source::{Detail, Sources};
use crate::hooks::Version;
use crate::merge::Merge;
use crate::{Error, Git, Result, object_id};

/// Enough commits for the repository to be worth opening, and few enough to share out and to show progress.
const BATCH: usize = 1000;
const MAX_THREADS: usize = 8;

/// Is told how many are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// The history of a repository, which may be bare.
pub struct HistoryScan {
    dir: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    objects: PathBuf,
    pub is_shallow: bool,
}

impl HistoryScan {
    pub fn containing(dir: &Path) -> Result<Self> {
        let git =
            Git::at(dir).args(["rev-parse", "--is-shallow-repository", "--git-dir", "--git-common-dir"]);
        let answer = git.args(["--git-path", "objects", "--show-cdup"]).text()?;
        let mut lines = answer.lines();
        let is_shallow = lines.next() == Some("true");
        let mut next = || dir.join(lines.next().unwrap_or_default());
        Ok(Self { is_shallow, git_dir: next(), common_dir: next(), objects: next(), dir: next() })
    }

    fn git(&self) -> Git {
        offline_git(&self.dir)
    }

    /// Each thread needs its own.
    fn sources(&self) -> Sources {
        let dir = self.dir.clone();
        Sources::new(&self.git_dir, &self.common_dir, move || offline_git(&dir))
    }

    pub fn commit_named(&self, name: &str) -> Result<Option<String>> {
        Ok(self.git().commit_named(name)?.map(|id| id.to_string()))
    }

    /// What `tip` gained since `since`, beginning with the tip, and the files of all but the merges.
    pub fn commits(&self, tip: &str, since: i64, progress: Progress<'_>) -> Result<Vec<Commit>> {
        let Some(tip) = object_id(tip) else { return Ok(Vec::new()) };
        let mut commits = self.sources().ask(|source| source.log(tip, since.max(0) / 1000))?;
        in_batches(&mut commits, BATCH, progress, |batch| self.add_files(batch))?;
        Ok(commits)
    }

    fn add_files(&self, commits: &mut [Commit]) -> Result<()> {
        // The oldest commits of a shallow clone would seem to add every file.
        let wanted = commits.iter_mut().filter(|commit| match commit.parents.len() {
            0 => !self.is_shallow,
            parents => parents == 1,
        });
        let (pairs, wanted): (Vec<_>, Vec<_>) =
            wanted.filter_map(|commit| Some(((None, object_id(&commit.id)?), commit))).unzip();
        for (commit, changes) in wanted.into_iter().zip(self.sources().changes(&pairs, Detail::Entries)?) {
            commit.files = changes.into_iter().map(|change| change.path).collect();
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

/// An older git knows no other way to keep a partial clone from fetching what it lacks.
fn offline_git(dir: &Path) -> Git {
    Git::at(dir).args(["-c", "protocol.allow=never"])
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
