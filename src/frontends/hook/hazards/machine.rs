//! What the shell parser asks of this machine.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use analysis::shell::Machine;
use githook::{Checkout, Repo, resolve_links};

use crate::base::faults;
use crate::frontends::hook::call::Call;
use crate::workspace::Workspace;

pub struct ThisMachine<'a>(pub &'a Call<'a>);

impl ThisMachine<'_> {
    fn workspace(&self, dir: &Path) -> Option<Rc<Workspace>> {
        self.0.workspace_of(Checkout::containing(&resolve_links(dir))).map_err(faults::fault).ok()?
    }
}

impl Machine for ThisMachine<'_> {
    /// The agent's shell inherits the environment that its hooks get.
    fn variable(&self, name: &str) -> Option<String> {
        crate::base::home::env(name)
    }

    fn real(&self, path: &Path) -> PathBuf {
        resolve_links(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn top(&self, dir: &Path) -> Option<PathBuf> {
        Checkout::containing(&resolve_links(dir)).map(|checkout| checkout.top)
    }

    fn git_config(&self, dir: &Path, key: &str) -> Option<String> {
        self.workspace(dir)?.repo.config(key)
    }

    fn is_revision(&self, dir: &Path, name: &str) -> bool {
        self.workspace(dir).is_some_and(|workspace| {
            workspace.repo.commit_named(name).is_some()
                || (!dir.join(name).exists() && workspace.repo.has_remote_branch(name))
        })
    }

    fn submodules(&self, dir: &Path) -> Vec<PathBuf> {
        self.workspace(dir).map(|workspace| submodules(&workspace.repo)).unwrap_or_default()
    }
}

/// The tops of the submodules that are checked out, at any depth.
pub(super) fn submodules(repo: &Repo) -> Vec<PathBuf> {
    let tops = repo.listed_submodules().into_iter().map(|path| repo.checkout.top.join(path));
    // A link could lead back to this checkout.
    let inner = tops.filter(|top| *top == resolve_links(top) && *top != repo.checkout.top);
    let with_its_own = |checkout: Checkout| {
        let (top, has_more) = (checkout.top.clone(), checkout.top.join(".gitmodules").exists());
        let more = has_more.then(|| Repo::open(checkout).ok()).flatten().map(|repo| submodules(&repo));
        [top].into_iter().chain(more.unwrap_or_default())
    };
    inner.filter_map(|top| Checkout::at(&top)).flat_map(with_its_own).collect()
}
