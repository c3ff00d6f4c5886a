//! An open repository, and its configuration.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fmt::Display;
use std::time::SystemTime;

use analysis::content::Content;
use gix::ObjectId;

use crate::{Branch, Checkout, Error, Git, Reflog, Result};

/// How many bytes of objects gix keeps. Each teammate's history is walked, and they share most of their commits.
const OBJECT_CACHE: usize = 1 << 20;

/// A repository as seen from one of its checkouts. It lives as long as one hook or command, and remembers
/// the objects it has read.
pub struct Repo {
    pub checkout: Checkout,
    pub(crate) gix: gix::Repository,
    pub(crate) trees: RefCell<HashMap<ObjectId, Vec<u8>>>,
    pub(crate) commit_trees: RefCell<HashMap<ObjectId, ObjectId>>,
    pub(crate) blobs: RefCell<HashMap<ObjectId, Content>>,
    /// All branches, for a ref store that only the git program reads.
    pub(crate) listed: OnceCell<Vec<Branch>>,
    /// HEAD's reflog, and when its file had last been written.
    pub(crate) reflog: RefCell<Option<(SystemTime, Reflog)>>,
}

impl Repo {
    /// Refuses another owner's repository, as git does.
    pub fn open(checkout: Checkout) -> Result<Self> {
        let options = gix::open::Options::default().open_path_as_is(true).bail_if_untrusted(true);
        let mut gix = gix::open_opts(&checkout.git_dir, options).map_err(|error| fault(&checkout, error))?;
        gix.object_cache_size(OBJECT_CACHE);
        let (trees, commit_trees, blobs, listed, reflog) = Default::default();
        Ok(Self { checkout, gix, trees, commit_trees, blobs, listed, reflog })
    }

    pub(crate) fn fault(&self, error: impl Display) -> Error {
        fault(&self.checkout, error)
    }

    pub(crate) fn git(&self) -> Git {
        Git::at(&self.checkout.top)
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

    pub fn remote_url(&self) -> Option<String> {
        self.config(&format!("remote.{}.url", self.remote()?))
    }
}

fn fault(checkout: &Checkout, error: impl Display) -> Error {
    Error::Repository { path: checkout.top.clone(), message: error.to_string() }
}
