//! An open repository, and its configuration.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::PathBuf;
use std::time::SystemTime;

use gix::ObjectId;

use crate::history::History;
use crate::objects::Blobs;
use crate::{Branch, Checkout, Error, Git, Reflog, Result, relink};

/// How many bytes of objects gix keeps. Teammates' branches share most of their commits and trees.
const OBJECT_CACHE: usize = 1 << 20;

/// A repository as seen from one of its checkouts. It lives as long as one hook or command, and remembers
/// the objects it has read.
pub struct Repo {
    pub checkout: Checkout,
    pub(crate) gix: gix::Repository,
    pub(crate) history: History,
    /// With the bytes that they take.
    pub(crate) trees: RefCell<(HashMap<ObjectId, Vec<u8>>, usize)>,
    pub(crate) commit_trees: RefCell<HashMap<ObjectId, ObjectId>>,
    pub(crate) blobs: RefCell<Blobs>,
    /// All branches, for a ref store that only the git program reads.
    pub(crate) listed: OnceCell<Vec<Branch>>,
    /// HEAD's reflog, and when its file had last been written.
    pub(crate) reflog: RefCell<Option<(SystemTime, Reflog)>>,
    /// The ref files that could not be read, and whether each has been told of.
    pub(crate) damaged: RefCell<BTreeMap<String, bool>>,
}

impl Repo {
    /// Refuses another owner's repository, as git does.
    pub fn open(checkout: Checkout) -> Result<Self> {
        let options = gix::open::Options::default().open_path_as_is(true).bail_if_untrusted(true);
        // gix would ask who owns the place that the worktree has been moved from.
        let is_owned =
            |path: &PathBuf| gix::sec::identity::is_path_owned_by_current_user(path).unwrap_or(false);
        let has_moved = relink::named_top(&checkout.git_dir).is_some_and(|named| !named.exists());
        let is_ours =
            has_moved && [&checkout.top, &checkout.git_dir, &checkout.common_dir].into_iter().all(is_owned);
        let options = if is_ours { options.with_enforced_trust(gix::sec::Trust::Full) } else { options };
        let mut gix = gix::open_opts(&checkout.git_dir, options).map_err(|error| fault(&checkout, error))?;
        // A linked worktree's git directory still names the place that it was moved from.
        if checkout.git_dir != checkout.common_dir && gix.workdir() != Some(&checkout.top) {
            gix.set_workdir(checkout.top.clone()).map_err(|error| fault(&checkout, error))?;
        }
        gix.object_cache_size(OBJECT_CACHE);
        let (trees, commit_trees, blobs, listed, reflog, damaged) = Default::default();
        Ok(Self {
            history: History::of(&checkout),
            checkout,
            gix,
            trees,
            commit_trees,
            blobs,
            listed,
            reflog,
            damaged,
        })
    }

    pub(crate) fn fault(&self, error: impl Display) -> Error {
        fault(&self.checkout, error)
    }

    pub(crate) fn git(&self) -> Git {
        self.checkout.git()
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.gix
            .config_snapshot()
            .string(key)
            .map(|value| value.to_string())
            .filter(|value| !value.is_empty())
    }

    pub fn user_email(&self) -> Option<String> {
        // gix cannot see the branch under reftable, and would miss an `includeIf "onbranch:"`.
        if self.checkout.uses_reftable() {
            return self.git().args(["config", "user.email"]).optional_text().ok().flatten();
        }
        self.config("user.email")
    }

    /// The folders that `.gitmodules` names, read without starting git.
    pub fn listed_submodules(&self) -> Vec<String> {
        let Ok(Some(modules)) = self.gix.open_modules_file() else { return Vec::new() };
        modules.names().filter_map(|name| Some(modules.path(name).ok()?.to_string())).collect()
    }

    /// The address that the repository's own configuration gives, as against the user's or the system's.
    pub fn own_email(&self) -> Option<String> {
        let is_own =
            |from: &gix::config::file::Metadata| from.source.kind() == gix::config::source::Kind::Repository;
        let config = self.gix.config_snapshot();
        config
            .plumbing()
            .string_filter("user.email", is_own)
            .map(|value| value.to_string())
            .filter(|value| !value.is_empty())
    }

    /// The remote that the repository was cloned from: `origin`, else the first by name.
    pub fn remote(&self) -> Option<String> {
        let names: Vec<String> = self.gix.remote_names().iter().map(ToString::to_string).collect();
        names.iter().find(|name| *name == "origin").or(names.first()).cloned()
    }

    /// The address that git fetches from, with `url.<base>.insteadOf` applied.
    pub fn remote_url(&self) -> Option<String> {
        let (written, config) = (self.written_url()?, self.gix.config_snapshot());
        let mut longest: Option<(usize, String)> = None;
        for section in config.plumbing().sections_by_name("url").into_iter().flatten() {
            let Some(base) = section.header().subsection_name() else { continue };
            for prefix in section.values("insteadOf") {
                if written.as_bytes().starts_with(&prefix)
                    && longest.as_ref().is_none_or(|(known, _)| prefix.len() > *known)
                {
                    longest = Some((prefix.len(), base.to_string()));
                }
            }
        }
        longest.and_then(|(length, base)| Some(base + written.get(length..)?)).or(Some(written))
    }

    /// The remote's address as its configuration spells it. Any after the first are only pushed to.
    pub fn written_url(&self) -> Option<String> {
        let key = format!("remote.{}.url", self.remote()?);
        let urls = self.gix.config_snapshot().plumbing().strings(key.as_str())?;
        urls.iter().find(|url| !url.is_empty()).map(ToString::to_string)
    }
}

fn fault(checkout: &Checkout, error: impl Display) -> Error {
    Error::Repository { path: checkout.top.clone(), message: error.to_string() }
}
