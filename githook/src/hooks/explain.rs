//! Putting a survey into words.

use super::config::Entry;
use super::manager;
use super::survey::Survey;
use super::way::Obstacle;

impl Survey<'_> {
    /// The hooks directory, and the config that chose it.
    pub fn describe_dir(&self) -> String {
        let setting = self.config.hooks_path();
        let source = setting.map_or("git's default".to_owned(), |entry| {
            let file = self.checkout.top.join(&entry.file);
            let file = if file.exists() { file.display().to_string() } else { entry.file.clone() };
            format!("set by core.hooksPath in {} config, {file}", entry.scope)
        });
        match &self.hooks {
            Some(folder) => format!("{} ({source})", folder.dir.display()),
            None => format!("{:?} ({source})", setting.map_or("hooks", |entry| &entry.value)),
        }
    }

    /// Why there is no way in, and what the user can do about it.
    pub fn explain(&self, obstacle: Obstacle) -> (String, String) {
        let problem = match obstacle {
            Obstacle::OptedOut => "is left alone, because the hook is switched off in git's config",
            Obstacle::HooksOff => "is not a folder, so git runs no hook file",
            Obstacle::WorkingTree => "is inside the working tree",
            Obstacle::Shared => "may be shared with other repositories",
            Obstacle::Tracked => "has a post-commit that is tracked by git",
            Obstacle::Visible => {
                "is inside the working tree, and an ignore rule would show the shim in `git status`"
            }
            Obstacle::ManagerOff => "has a manager's post-commit that is not executable",
            Obstacle::LocalTaken => "already has a post-commit.local",
            Obstacle::OldTaken => "has a post-commit.old, so a shim would make `lefthook install` fail",
            Obstacle::Unchainable => "has a post-commit that would not work under another name",
        };
        let first = match (obstacle, self.config.opt_out()) {
            (Obstacle::OptedOut, Some(Entry { key, file, scope, .. })) => {
                &format!("Remove {key} from {file} ({scope} config), then install again.\n")
            }
            (Obstacle::HooksOff, _) => "Unset core.hooksPath or point it at a folder, then install again.\n",
            (Obstacle::LocalTaken, _) => "Move post-commit.local out of the way, then install again.\n",
            (Obstacle::ManagerOff, _) => "Make post-commit executable, then install again.\n",
            _ => "",
        };
        let last = match obstacle {
            Obstacle::OptedOut => "",
            Obstacle::WorkingTree | Obstacle::Shared => {
                "\nOr pass --force-hooks-path, or install with git 2.54 or later, which needs no hook file."
            }
            _ => "\nOr install with git 2.54 or later, which needs no hook file.",
        };
        let dir = self.hooks.as_ref().map_or_else(|| self.default_dir(), |folder| folder.dir.clone());
        let by_hand = manager::advice(self.manager, &dir.join("post-commit"));
        (format!("The hooks directory {} {problem}.", self.describe_dir()), format!("{first}{by_hand}{last}"))
    }
}
