//! HEAD, branches and trunk. Under reftable, which gix cannot read, the git program answers.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use gix::ObjectId;
use gix::refs::file::loose;
use serde::{Deserialize, Serialize};

use crate::{Checkout, Error, Repo, Result, object_id, short_id};

const LOCAL: &str = "refs/heads/";
const REMOTE: &str = "refs/remotes/";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Head {
    /// Without `refs/heads/`. During a rebase, the branch being rebased.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<ObjectId>,
}

impl Head {
    /// The branch, or the short id of a detached HEAD.
    pub fn label(&self) -> Option<String> {
        self.branch.clone().or_else(|| self.commit.map(short_id))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Branch {
    /// The full name of the ref.
    pub name: String,
    pub tip: ObjectId,
}

impl Branch {
    pub fn remote_ref(remote: &str, short: &str) -> String {
        format!("{REMOTE}{remote}/{short}")
    }

    pub fn local_ref(short: &str) -> String {
        format!("{LOCAL}{short}")
    }

    pub fn is_remote(&self) -> bool {
        self.name.starts_with(REMOTE)
    }

    /// `topic` or `origin/topic`.
    pub fn label(&self) -> &str {
        self.name.strip_prefix(LOCAL).or(self.name.strip_prefix(REMOTE)).unwrap_or(&self.name)
    }

    /// `topic`, whichever remote has it.
    pub fn short(&self) -> &str {
        let label = self.label();
        label.split_once('/').filter(|_| self.is_remote()).map_or(label, |(_, short)| short)
    }
}

impl Checkout {
    /// HEAD read from plain files. `resolve` is asked for a branch whose ref is packed.
    ///
    /// gix parses a ref only once it knows the repository's kind of hash, which takes reading the configuration.
    fn head_with(&self, resolve: impl FnOnce(&str) -> Result<Option<ObjectId>>) -> Result<Head> {
        let file = self.git_dir.join("HEAD");
        let text = fs::read_to_string(&file).map_err(Error::io(file))?;
        let mut head = match text.trim().strip_prefix("ref: ") {
            Some("refs/heads/.invalid") => self.head_from_git()?,
            Some(name) => {
                let loose =
                    fs::read_to_string(self.common_dir.join(name)).ok().and_then(|hex| object_id(&hex));
                let commit = if loose.is_some() { loose } else { resolve(name)? };
                Head { branch: name.strip_prefix(LOCAL).map(str::to_owned), commit }
            }
            None => Head { branch: None, commit: object_id(&text) },
        };
        if head.branch.is_none() {
            let rebased = self.rebase_dir().and_then(|dir| fs::read_to_string(dir.join("head-name")).ok());
            head.branch = rebased.and_then(|name| name.trim().strip_prefix(LOCAL).map(str::to_owned));
        }
        Ok(head)
    }

    /// HEAD without opening the repository. This is quick just after a commit, when its ref is sure to be loose.
    pub fn head(&self) -> Result<Head> {
        self.head_with(|_| Ok(self.head_from_git()?.commit))
    }

    fn head_from_git(&self) -> Result<Head> {
        let branch = |name: &str| name.strip_prefix(LOCAL).map(str::to_owned);
        match self.git().args(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]).text() {
            Ok(text) => {
                let (id, name) = text.split_once('\n').unwrap_or((&text, ""));
                Ok(Head { branch: branch(name), commit: object_id(id) })
            }
            Err(_) => {
                Ok(Head { branch: branch(&self.git().args(["symbolic-ref", "HEAD"]).text()?), commit: None })
            }
        }
    }
}

impl Repo {
    /// HEAD of this checkout or of one of its siblings.
    pub fn head_of(&self, checkout: &Checkout) -> Result<Head> {
        let mut head = checkout.head_with(|name| self.tip(name))?;
        // A crash can leave HEAD empty, or its branch at a commit that was never written.
        match &head.branch {
            _ if head.commit.is_some_and(|id| self.has(id)) => (),
            Some(branch) if head.commit.is_some() => head.commit = self.tip(&Branch::local_ref(branch))?,
            Some(_) => (),
            None => head.commit = self.last_logged(&checkout.git_dir.join("logs/HEAD")),
        }
        Ok(head)
    }

    /// What a full ref name points to, or pointed to before it was damaged.
    pub fn tip(&self, name: &str) -> Result<Option<ObjectId>> {
        if self.checkout.uses_reftable() {
            return Ok(self.listed()?.iter().find(|branch| branch.name == name).map(|branch| branch.tip));
        }
        let Ok(full) = gix::refs::FullName::try_from(name) else { return Ok(None) };
        let Ok(found) = self.gix.try_find_reference(full.as_bstr()) else { return Ok(self.salvage(name)) };
        let id = found.and_then(|mut found| found.follow_to_object().ok()).map(gix::Id::detach);
        Ok(id.and_then(|id| if self.has(id) { Some(id) } else { self.salvage(name) }))
    }

    /// The commit that a revision such as `HEAD~2` or `@{u}` names.
    pub fn commit_named(&self, revision: &str) -> Option<ObjectId> {
        if self.checkout.uses_reftable() {
            return self.git().commit_named(revision).ok()?;
        }
        let object = self.gix.rev_parse_single(revision).ok()?.object().ok()?;
        Some(object.peel_to_commit().ok()?.id)
    }

    /// Whether a remote has a branch of this name, which `git checkout` would make a local one from.
    pub fn has_remote_branch(&self, name: &str) -> bool {
        let has = |remote: String| matches!(self.tip(&format!("{REMOTE}{remote}/{name}")), Ok(Some(_)));
        self.gix.remote_names().iter().map(ToString::to_string).any(has)
    }

    /// Every local and fetched branch.
    pub fn branches(&self) -> Result<Vec<Branch>> {
        if self.checkout.uses_reftable() {
            let branches = self.listed()?.iter().filter(|branch| !branch.name.ends_with("/HEAD"));
            return Ok(branches.cloned().collect());
        }
        if let Some(branches) = self.sound_branches() {
            return Ok(branches);
        }
        let names = self.names_on_disk([LOCAL, REMOTE]).into_iter();
        let names = names.filter(|name| !name.ends_with("/HEAD") && self.symbolic_target(name).is_none());
        Ok(names.filter_map(|name| Some(Branch { tip: self.tip(&name).ok()??, name })).collect())
    }

    /// `None` if any of them is damaged.
    fn sound_branches(&self) -> Option<Vec<Branch>> {
        let (platform, mut branches) = (self.gix.references().ok()?, Vec::new());
        for found in platform.local_branches().ok()?.chain(platform.remote_branches().ok()?) {
            let found = found.ok()?;
            // A symbolic ref is another branch over again.
            let Some(tip) = found.try_id().map(gix::Id::detach) else { continue };
            branches.push(self.has(tip).then(|| Branch { name: found.name().to_string(), tip })?);
        }
        Some(branches)
    }

    fn listed(&self) -> Result<&[Branch]> {
        if let Some(listed) = self.listed.get() {
            return Ok(listed);
        }
        let text =
            self.git().args(["for-each-ref", "--format=%(objectname) %(refname)", LOCAL, REMOTE]).text()?;
        let parse = |line: &str| {
            line.split_once(' ')
                .and_then(|(id, name)| Some(Branch { name: name.into(), tip: object_id(id)? }))
        };
        Ok(self.listed.get_or_init(|| text.lines().filter_map(parse).collect()))
    }

    fn first_branch(&self, names: impl IntoIterator<Item = String>) -> Result<Option<Branch>> {
        for name in names {
            if let Some(tip) = self.tip(&name)? {
                return Ok(Some(Branch { name, tip }));
            }
        }
        Ok(None)
    }

    /// The HEAD of `remote`, else its branch with the `likely` name, else its `main` or `master`.
    pub fn default_branch(&self, remote: &str, likely: &str) -> Result<Option<Branch>> {
        let usual = [likely, "main", "master"].map(|short| Branch::remote_ref(remote, short));
        self.first_branch(self.symbolic_target(&Branch::remote_ref(remote, "HEAD")).into_iter().chain(usual))
    }

    /// The `configured` branch, else the remote's HEAD, else its `main` or `master`, else the local one.
    pub fn trunk(&self, configured: Option<&str>) -> Result<Option<Branch>> {
        let remote = self.remote();
        let on_remote = |short: &str| remote.as_ref().map(|remote| Branch::remote_ref(remote, short));
        let spellings = |name: &str| [REMOTE, LOCAL, ""].map(|prefix| format!("{prefix}{name}"));
        let chosen =
            configured.into_iter().flat_map(|name| on_remote(name).into_iter().chain(spellings(name)));
        let default = on_remote("HEAD").and_then(|name| self.symbolic_target(&name));
        let usual = [default, on_remote("main"), on_remote("master")].into_iter().flatten();
        let names = chosen.chain(usual).chain(["main", "master"].map(Branch::local_ref));
        self.first_branch(names.filter(|name| name.starts_with("refs/")))
    }

    fn symbolic_target(&self, name: &str) -> Option<String> {
        if self.checkout.uses_reftable() {
            return self.git().args(["symbolic-ref", "-q", name]).optional_text().ok().flatten();
        }
        // Asked to find the ref, gix would try four more places when it is missing.
        let bytes = fs::read(self.checkout.common_dir.join(name)).ok()?;
        let found =
            loose::Reference::try_from_path(name.try_into().ok()?, &bytes, self.gix.object_hash()).ok()?;
        Some(found.target.try_name()?.to_string())
    }

    /// The branch of this name on the remote, or else the one that it follows.
    pub fn upstream(&self, branch: &str) -> Result<Option<Branch>> {
        let followed = self.config(&format!("branch.{branch}.merge")).and_then(|merge| {
            match self.config(&format!("branch.{branch}.remote"))?.as_str() {
                "." => Some(merge),
                remote => Some(format!("{REMOTE}{remote}/{}", merge.strip_prefix(LOCAL)?)),
            }
        });
        let namesake = self.remote().map(|remote| format!("{REMOTE}{remote}/{branch}"));
        self.first_branch([namesake, followed].into_iter().flatten())
    }
}

/// The modification times of the few places that change whenever a branch does, so that a stale survey can be
/// noticed without reading any ref.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RefsStamp(Vec<(PathBuf, u64)>);

fn modified(path: &Path) -> u64 {
    let time = fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    time.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map_or(0, |time| time.as_nanos() as u64)
}

impl RefsStamp {
    /// Take it before reading the refs that it is to vouch for.
    pub fn take(common_dir: &Path) -> Self {
        Self::of(common_dir, &["refs/heads", "refs/remotes"])
    }

    /// The same for tags.
    pub fn of_tags(common_dir: &Path) -> Self {
        Self::of(common_dir, &["refs/tags"])
    }

    fn of(common_dir: &Path, folders: &[&str]) -> Self {
        let mut pending: Vec<PathBuf> =
            ["packed-refs", "reftable"].iter().chain(folders).map(PathBuf::from).collect();
        let mut stamp = Vec::new();
        while let Some(name) = pending.pop() {
            let path = common_dir.join(&name);
            stamp.push((name.clone(), modified(&path)));
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            let names = folders.map(|entry| name.join(entry.file_name()));
            pending.extend(names.filter(|name| name.to_str().is_some()));
        }
        Self(stamp)
    }

    /// Whether any later change is sure to show. One that follows within a tick of the file system's clock may not.
    pub fn is_settled(&self) -> bool {
        const SECOND: u64 = 1_000_000_000;
        let now = UNIX_EPOCH.elapsed().map_or(0, |now| now.as_nanos() as u64);
        let tick = |time: u64| if time.is_multiple_of(SECOND) { 2 * SECOND } else { SECOND / 20 };
        self.0.iter().all(|(_, time)| now.abs_diff(*time) > tick(*time))
    }

    pub fn is_current(&self, common_dir: &Path) -> bool {
        !self.0.is_empty() && self.0.iter().all(|(name, time)| modified(&common_dir.join(name)) == *time)
    }
}
