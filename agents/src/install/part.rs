//! Where an agent keeps its settings, and what we put there.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Hooks, Server, Setting};
use crate::{Agent, Env};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    User,
    /// Files that are committed.
    Project,
}

impl Scope {
    /// What tells the binary that an entry is at this level.
    pub(super) fn flags(self) -> &'static str {
        if self == Self::User { " --global" } else { "" }
    }
}

/// What decides where user-level settings are.
#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub home: &'a Path,
    pub env: Env<'a>,
}

#[derive(Debug)]
pub(crate) struct Part {
    /// Alternatives joined by `|`, of which the first that applies is taken. `$NAME` applies when that variable
    /// holds an absolute path, `mac:` on macOS, and `~` always. In a project it is a plain relative path.
    folder: &'static str,
    /// Alternatives joined by `|`: the first that exists, or else the last.
    files: &'static str,
    pub content: Content,
    needs: Needs,
    /// What a new file starts from, given its folder.
    pub start: fn(&Path) -> Option<String>,
    /// The agent rewrites the file while it runs, under a [`super::lock::Lock`].
    pub has_lock: bool,
}

#[derive(Debug, Clone, Copy)]
enum Needs {
    Nothing,
    Folder,
    File,
}

#[derive(Debug)]
pub(crate) enum Content {
    Hooks(Hooks),
    /// Our MCP server, in the JSON object under this key.
    Server(&'static str, fn(&Server) -> Value),
    /// The URL of a file beside this one, in the JSON list under this key.
    Listed(&'static str, &'static str),
    /// Our MCP server, as the TOML table `mcp_servers.agentmash`.
    Toml,
    /// An item of the YAML list under this key, or of the list that the file is.
    Yaml(Option<&'static str>, fn(&Setting) -> Value),
    Whole(fn(&Setting) -> String),
    /// A whole file that has to be executable.
    Script(fn(&Setting) -> String),
}

impl Content {
    pub const TYPED_MCP: Self = Self::Server("mcpServers", Server::typed);

    pub fn is_whole(&self) -> bool {
        matches!(self, Self::Whole(_) | Self::Script(_))
    }

    pub fn is_server(&self) -> bool {
        matches!(self, Self::Server(..) | Self::Toml | Self::Yaml(Some(_), _))
    }
}

impl Part {
    pub const fn new(folder: &'static str, files: &'static str, content: Content) -> Self {
        Self { folder, files, content, needs: Needs::Nothing, start: |_| None, has_lock: false }
    }

    pub const fn hooks(folder: &'static str, files: &'static str, hooks: Hooks) -> Self {
        Self::new(folder, files, Content::Hooks(hooks))
    }

    /// The MCP server's entry in the form that most agents take.
    pub const fn mcp(folder: &'static str, files: &'static str) -> Self {
        Self::new(folder, files, Content::Server("mcpServers", Server::plain))
    }

    pub const fn if_folder_exists(self) -> Self {
        Self { needs: Needs::Folder, ..self }
    }

    pub const fn if_file_exists(self) -> Self {
        Self { needs: Needs::File, ..self }
    }

    pub const fn under_its_lock(self) -> Self {
        Self { has_lock: true, ..self }
    }

    pub const fn starting_from(self, start: fn(&Path) -> Option<String>) -> Self {
        Self { start, ..self }
    }

    /// Its path on Linux when no variable moves it.
    pub fn usual_path(&self) -> String {
        let last = |list: &'static str| list.rsplit('|').next().unwrap_or(list);
        Path::new(last(self.folder)).join(last(self.files)).display().to_string()
    }

    fn chosen(&self, folder: &Path) -> Option<PathBuf> {
        let paths = || self.files.split('|').map(|file| folder.join(file));
        // A list in one file hides those in the others, so we join the list that is in force.
        let has_list = |path: &PathBuf| {
            let Content::Listed(key, _) = self.content else { return false };
            let members =
                std::fs::read_to_string(path).ok().and_then(|text| crate::jsonc::members(&text).ok());
            members.is_some_and(|members| members.iter().any(|member| member.name == key))
        };
        let existing = paths().find(has_list).or_else(|| paths().find(|path| path.exists()));
        match self.needs {
            Needs::File => existing,
            Needs::Folder if !folder.is_dir() => None,
            _ => existing.or_else(|| paths().next_back()),
        }
    }
}

impl Machine<'_> {
    fn resolve(&self, alternatives: &str) -> Option<PathBuf> {
        alternatives.split('|').find_map(|place| {
            let place = match place.strip_prefix("mac:") {
                Some(place) => cfg!(target_os = "macos").then_some(place)?,
                None => place,
            };
            let (root, rest) = place.split_once('/').unwrap_or((place, ""));
            let root = match root {
                "~" => self.home.to_owned(),
                "" => "/".into(),
                _ => {
                    Some(PathBuf::from((self.env)(root.strip_prefix('$')?)?)).filter(|it| it.is_absolute())?
                }
            };
            Some(root.join(rest))
        })
    }

    /// Whether the agent seems to be installed.
    pub fn has(&self, agent: &Agent) -> bool {
        let path = (self.env)("PATH").unwrap_or_default();
        let is_on_path =
            |name| std::env::split_paths(&path).any(|dir| dir.is_absolute() && dir.join(name).is_file());
        agent.programs.iter().any(is_on_path)
            || agent.traces.iter().filter_map(|trace| self.resolve(trace)).any(|path| path.exists())
    }

    /// The files that connect an agent at user level, in the order to write them.
    pub fn settings(&self, agent: &'static Agent) -> Vec<Setting> {
        let paths =
            |part: &Part| Vec::from_iter(self.resolve(part.folder).and_then(|folder| part.chosen(&folder)));
        agent.settings(Some(self.home), paths)
    }

    /// Every file that may hold our user-level entries, in the order to clear them.
    pub fn possible_settings(&self, agent: &'static Agent) -> Vec<Setting> {
        let paths = |part: &Part| {
            let folder = self.resolve(part.folder);
            part.files.split('|').filter_map(|file| Some(folder.as_ref()?.join(file))).collect()
        };
        agent.settings(Some(self.home), paths).into_iter().rev().collect()
    }
}

impl Agent {
    /// The files that connect it in the checkout at `top`, in the order to write them.
    pub fn project_settings(&'static self, top: &Path) -> Vec<Setting> {
        self.settings(None, |part| Vec::from_iter(part.chosen(&top.join(part.folder))))
    }

    pub(crate) fn parts(&self, scope: Scope) -> &'static [Part] {
        match scope {
            Scope::User => self.user,
            Scope::Project => self.project,
        }
    }

    /// The user-level files under `home`, or without one the project's.
    fn settings(&'static self, home: Option<&Path>, paths: impl Fn(&Part) -> Vec<PathBuf>) -> Vec<Setting> {
        let scope = if home.is_some() { Scope::User } else { Scope::Project };
        let server = || home.map_or_else(Server::portable, Server::linked);
        let mut settings: Vec<Setting> = Vec::new();
        for part in self.parts(scope) {
            for path in paths(part) {
                match settings.iter_mut().find(|setting| setting.path == path) {
                    Some(setting) => setting.parts.push(part),
                    None => settings.push(Setting {
                        path,
                        agent: self,
                        scope,
                        server: server(),
                        parts: vec![part],
                    }),
                }
            }
        }
        settings
    }
}
